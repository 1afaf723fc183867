rule "aws-ce-anomaly-topic-frequency" {
  resource      = "aws_ce_anomaly_subscription"
  for_each      = self.subscriber
  when          = each.value.type == "SNS"
  condition     = !contains(["DAILY", "WEEKLY"], self.frequency)
  error_message = "the subscription will be refused: a ${self.frequency} report goes only to email addresses, and this subscriber is a topic"
  help          = "set frequency = \"IMMEDIATE\", or give the topic a subscription of its own"
  at            = self.frequency
  kind          = "refused"
  summary       = "A daily or weekly report of cost anomalies is sent to a topic."
  source = [
    "botocore 1.45.8, ce: AnomalySubscription, Frequency",
    "AWS's error, as public repositories quote it: Daily or weekly frequencies only support Email subscriptions",
  ]

  fails {
    resource "aws_ce_anomaly_subscription" "costs" {
      frequency = "DAILY"
      subscriber {
        type = "SNS"
      }
    }
  }
  passes {
    resource "aws_ce_anomaly_subscription" "costs" {
      frequency = "IMMEDIATE"
      subscriber {
        type = "SNS"
      }
    }
  }
  passes "by email" {
    resource "aws_ce_anomaly_subscription" "costs" {
      frequency = "DAILY"
      subscriber {
        type = "EMAIL"
      }
    }
  }
}
