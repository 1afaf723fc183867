rule "aws-sns-topic-name" {
  resource = "aws_sns_topic"
  when     = is_set(self.name)
  condition = (
    endswith(self.name, ".fifo") == (self.fifo_topic == true) &&
    !matches(self.name, "[^A-Za-z0-9_.-]|\\.[^f]")
  )
  error_message = "the topic will be refused: \"${self.name}\" is not a valid name for a ${self.fifo_topic == true ? "FIFO" : "standard"} topic"
  help          = "use letters, digits, - and _, and end with .fifo just if fifo_topic is true"
  at            = self.name
  kind          = "refused"
  summary       = "A topic's name is malformed, or does not fit its type."
  source        = "botocore 1.45, sns: CreateTopic, Name"

  fails {
    resource "aws_sns_topic" "orders" {
      name       = "orders"
      fifo_topic = true
    }
  }
  passes {
    resource "aws_sns_topic" "orders" {
      name       = "orders.fifo"
      fifo_topic = true
    }
  }
}

rule "aws-sns-fifo-setting" {
  resource      = "aws_sns_topic"
  when          = self.fifo_topic != true
  condition     = self.content_based_deduplication != true && !is_set(self.fifo_throughput_scope)
  error_message = "the topic will be refused: deduplication and throughput settings are only for FIFO topics"
  help          = "remove content_based_deduplication and fifo_throughput_scope, or set fifo_topic = true"
  kind          = "refused"
  summary       = "A standard topic has a setting of FIFO topics."
  source = [
    "botocore 1.45, sns: CreateTopic, Attributes",
    "aws-cdk-lib 2.275, the validation in aws-sns",
  ]

  fails {
    resource "aws_sns_topic" "orders" {
      content_based_deduplication = true
    }
  }
  passes {
    resource "aws_sns_topic" "orders" {
      content_based_deduplication = true
      fifo_topic                  = true
    }
  }
}

rule "aws-sns-fifo-subscriber" {
  resource      = "aws_sns_topic_subscription"
  condition     = local.is_fifo ? self.protocol == "sqs" : target(self.endpoint, "aws_sqs_queue").fifo_queue != true
  error_message = "the subscription will be refused: a FIFO topic delivers only to queues, and a FIFO queue subscribes only to a FIFO topic"
  help          = local.is_fifo ? "subscribe a queue, or use a standard topic" : "subscribe a standard queue, or use a FIFO topic"
  at            = self.endpoint
  kind          = "refused"
  summary       = "A subscription joins a FIFO topic or queue with what it cannot be joined to."
  source = [
    "Amazon SNS Developer Guide, Message delivery for FIFO topics",
    "AWS's error message, as quoted in public code: FIFO SQS Queues can not be subscribed to standard SNS topics",
  ]

  locals {
    is_fifo = target(self.topic_arn, "aws_sns_topic").fifo_topic == true
  }

  fails {
    resource "aws_sns_topic" "orders" {}
    resource "aws_sqs_queue" "orders" {
      fifo_queue = true
    }
    resource "aws_sns_topic_subscription" "orders" {
      topic_arn = aws_sns_topic.orders.arn
      protocol  = "sqs"
      endpoint  = aws_sqs_queue.orders.arn
    }
  }
  passes {
    resource "aws_sns_topic" "orders" {
      fifo_topic = true
    }
    resource "aws_sqs_queue" "orders" {
      fifo_queue = true
    }
    resource "aws_sns_topic_subscription" "orders" {
      topic_arn = aws_sns_topic.orders.arn
      protocol  = "sqs"
      endpoint  = aws_sqs_queue.orders.arn
    }
  }
}

rule "aws-sns-subscription" {
  resource = "aws_sns_topic_subscription"
  for_each = {
    "takes no raw_message_delivery" = {
      is_so = self.raw_message_delivery == true && !contains(["sqs", "http", "https", "firehose"], self.protocol)
      help  = "remove raw_message_delivery"
    }
    "needs a subscription_role_arn" = {
      is_so = self.protocol == "firehose" && !is_set(self.subscription_role_arn)
      help  = "set subscription_role_arn to a role that may write to the stream"
    }
    "needs an endpoint that starts with ${self.protocol}://" = {
      is_so = contains(["http", "https"], self.protocol) && matches(self.endpoint, self.protocol == "http" ? "^https:" : "^http:|^[^h]")
      help  = "make protocol and the endpoint's scheme agree"
    }
    "cannot deliver to a function" = {
      is_so = local.receiver == "aws_lambda_function" && self.protocol != "lambda"
      help  = "set protocol = \"lambda\""
    }
    "cannot deliver to a queue" = {
      is_so = local.receiver == "aws_sqs_queue" && self.protocol != "sqs"
      help  = "set protocol = \"sqs\""
    }
    "takes one address" = {
      is_so = startswith(self.protocol, "email") && (self.endpoint == "" || matches(self.endpoint, "@.*[,; ].*@"))
      help  = "write one subscription for each address"
    }
  }
  condition     = !each.value.is_so
  error_message = "the subscription will be refused: the protocol ${self.protocol} ${each.key}"
  help          = each.value.help
  at            = self.protocol
  kind          = "refused"
  summary       = "A subscription's endpoint or settings do not fit its protocol."
  source = [
    "botocore 1.45, sns: Subscribe",
    "aws-cdk-lib 2.275, the validation in aws-sns",
  ]

  locals {
    receiver = attribute_of(self.endpoint).type
  }

  fails {
    resource "aws_sns_topic_subscription" "worker" {
      protocol             = "lambda"
      raw_message_delivery = true
    }
  }
  passes {
    resource "aws_sns_topic_subscription" "worker" {
      protocol             = "sqs"
      raw_message_delivery = true
    }
  }
}

rule "aws-sns-filter-policy-size" {
  resource      = "aws_sns_topic_subscription"
  when          = is_set(self.filter_policy) && is_set(local.policy)
  condition     = length(local.policy) <= 5
  error_message = "the filter policy will be refused: it has ${length(local.policy)} keys, and 5 are allowed"
  help          = "filter on fewer keys, and test the rest in the subscriber"
  at            = self.filter_policy
  kind          = "refused"
  summary       = "A filter policy has more than five keys."
  source = [
    "Amazon SNS Developer Guide, Filter policy constraints",
    "aws-cdk-lib 2.275, the validation in aws-sns",
  ]

  locals {
    policy = try(jsondecode(self.filter_policy), {})
  }

  fails {
    resource "aws_sns_topic_subscription" "worker" {
      filter_policy = jsonencode({ a = [1], b = [1], c = [1], d = [1], e = [1], f = [1] })
    }
  }
  passes {
    resource "aws_sns_topic_subscription" "worker" {
      filter_policy = jsonencode({ a = [1], b = [1], c = [1], d = [1], e = [1] })
    }
  }
}

rule "aws-sns-statements-without-ids" {
  resource      = ["aws_sns_topic", "aws_sns_topic_policy"]
  when          = is_set(self.policy)
  condition     = length([for it in flatten([jsondecode(self.policy).Statement]) : it if try(it.Sid, "") == ""]) < 2
  error_message = "the policy will be refused: SNS wants every statement to have an id of its own"
  help          = "give each statement a Sid"
  at            = self.policy
  level         = "warning"
  kind          = "refused"
  summary       = "A topic's policy has several statements without a Sid."
  source = [
    "https://github.com/Bayer-Group/cloudformation-template-generator/issues/138",
    "https://github.com/govuk-one-login/authentication-api/pull/363",
  ]

  fails {
    resource "aws_sns_topic_policy" "alerts" {
      policy = jsonencode({ Statement = [{ Effect = "Allow" }, { Effect = "Allow" }] })
    }
  }
  passes {
    resource "aws_sns_topic_policy" "alerts" {
      policy = jsonencode({ Statement = [{ Sid = "Events", Effect = "Allow" }, { Sid = "Alarms", Effect = "Allow" }] })
    }
  }
}

rule "aws-sns-chat-webhook" {
  resource      = "aws_sns_topic_subscription"
  condition     = !matches(self.endpoint, "^https://(hooks\\.slack\\.com/services|discord(app)?\\.com/api/webhooks|[^/]*\\.webhook\\.office\\.com)/")
  error_message = "the subscription stays pending: a chat's incoming webhook neither confirms it nor reads SNS's messages"
  help          = "put a function or AWS Chatbot in between"
  level         = "warning"
  kind          = "broken"
  summary       = "A chat's webhook is subscribed to a topic, and never confirms."
  source        = "botocore 1.45.8, sns: Subscribe"

  fails {
    resource "aws_sns_topic_subscription" "chat" {
      endpoint = "https://hooks.slack.com/services/alerts"
    }
  }
  passes {
    resource "aws_sns_topic_subscription" "chat" {
      endpoint = "https://example.com/alerts"
    }
  }
}

rule "aws-sns-scope-without-filter" {
  resource      = "aws_sns_topic_subscription"
  when          = is_set(self.filter_policy_scope) && !ignores_changes(self, "filter_policy")
  condition     = is_set(self.filter_policy)
  error_message = "the plan will fail: the subscription has a filter_policy_scope, and no filter_policy"
  help          = "make the scope null where there is no policy"
  at            = self.filter_policy_scope
  kind          = "invalid"
  summary       = "A subscription has the scope of a filter, and no filter."
  source        = "the AWS provider 6.46.0, whose plan refuses it"

  fails {
    resource "aws_sns_topic_subscription" "orders" {
      filter_policy_scope = "MessageBody"
    }
  }
  passes {
    resource "aws_sns_topic_subscription" "orders" {
      filter_policy_scope = "MessageBody"
      filter_policy       = jsonencode({ state = ["paid"] })
    }
  }
}

rule "aws-sns-archive-of-standard-topic" {
  resource      = "aws_sns_topic"
  when          = self.fifo_topic != true
  condition     = !is_set(self.archive_policy)
  error_message = "the plan will fail: only a FIFO topic has an archive"
  help          = "remove archive_policy"
  at            = self.archive_policy
  kind          = "invalid"
  summary       = "A standard topic has an archive policy."
  source        = "the AWS provider 6.46.0, whose plan refuses it"

  fails {
    resource "aws_sns_topic" "orders" {
      archive_policy = jsonencode({ MessageRetentionPeriod = 7 })
    }
  }
  passes {
    resource "aws_sns_topic" "orders" {
      fifo_topic     = true
      archive_policy = jsonencode({ MessageRetentionPeriod = 7 })
    }
  }
}
