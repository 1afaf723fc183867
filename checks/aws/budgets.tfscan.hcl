rule "aws-budgets-subscribers" {
  resource = "aws_budgets_budget"
  for_each = self.notification
  condition = (
    length_between(concat(value_or(each.value.subscriber_email_addresses, []), value_or(each.value.subscriber_sns_topic_arns, [])), 1, 11) &&
    length_between(value_or(each.value.subscriber_sns_topic_arns, []), 0, 1)
  )
  error_message = "the budget will be refused: a notification needs a subscriber, and takes up to 10 addresses and one topic"
  help = (
    local.has_any ? "keep one topic, and subscribe the others to it" :
    "set subscriber_email_addresses or subscriber_sns_topic_arns"
  )
  at      = each.value
  kind    = "refused"
  summary = "A budget's notification has no subscriber, or too many."
  source  = "botocore 1.45, budgets: CreateNotification, Subscribers"

  locals {
    has_any = is_set(each.value.subscriber_email_addresses) || is_set(each.value.subscriber_sns_topic_arns)
  }

  fails {
    resource "aws_budgets_budget" "monthly" {
      notification {
        subscriber_email_addresses = []
      }
    }
  }
  passes {
    resource "aws_budgets_budget" "monthly" {
      notification {
        subscriber_email_addresses = ["ops@example.com"]
      }
    }
  }
}

rule "aws-budgets-without-limit" {
  resource = "aws_budgets_budget"
  when     = contains(["COST", "USAGE"], self.budget_type)
  condition = (
    is_written(self.limit_amount) ||
    is_written(self.planned_limit) ||
    is_written(self.auto_adjust_data)
  )
  error_message = "the budget will be refused: it has no limit_amount"
  help          = "set limit_amount and limit_unit"
  at            = self.budget_type
  kind          = "refused"
  summary       = "A cost or usage budget has no limit."
  source        = "botocore 1.45.8, budgets: Budget, BudgetLimit"

  fails {
    resource "aws_budgets_budget" "monthly" {
      budget_type = "COST"
    }
  }
  passes {
    resource "aws_budgets_budget" "monthly" {
      budget_type  = "COST"
      limit_amount = "100"
    }
  }
}
