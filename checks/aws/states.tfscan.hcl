rule "aws-states-logging-without-destination" {
  resource      = "aws_sfn_state_machine"
  for_each      = self.logging_configuration
  when          = value_or(each.value.level, "OFF") != "OFF"
  condition     = is_set(each.value.log_destination)
  error_message = "the state machine will be refused: the log level ${each.value.level} needs a log_destination"
  help          = "set log_destination to a log group's arn followed by :*"
  at            = each.value.level
  kind          = "refused"
  summary       = "A state machine logs to nowhere."
  source        = "botocore 1.45, stepfunctions: LoggingConfiguration, destinations"

  fails {
    resource "aws_sfn_state_machine" "ship" {
      logging_configuration {
        level = "ALL"
      }
    }
  }
  passes {
    resource "aws_sfn_state_machine" "ship" {
      logging_configuration {
        level = "OFF"
      }
    }
  }
}
