rule "aws-sqs-name" {
  resource = "aws_sqs_queue"
  when     = is_set(self.name)
  condition = (
    endswith(self.name, ".fifo") == (self.fifo_queue == true) &&
    !matches(self.name, "[^A-Za-z0-9_.-]|\\.[^f]") &&
    length_between(self.name, 1, 80)
  )
  error_message = "the queue will be refused: \"${self.name}\" is not a valid name for a ${self.fifo_queue == true ? "FIFO" : "standard"} queue"
  help          = "use up to 80 letters, digits, - and _, and end with .fifo just if fifo_queue is true"
  at            = self.name
  kind          = "refused"
  summary       = "A queue's name is malformed, or does not fit its type."
  source        = "botocore 1.45, sqs: CreateQueue, QueueName"

  fails {
    resource "aws_sqs_queue" "jobs" {
      name       = "jobs"
      fifo_queue = true
    }
  }
  passes {
    resource "aws_sqs_queue" "jobs" {
      name       = "jobs.fifo"
      fifo_queue = true
    }
  }
}

rule "aws-sqs-fifo-setting" {
  resource = "aws_sqs_queue"
  when     = self.fifo_queue != true
  condition = (
    self.content_based_deduplication != true &&
    !is_set(self.deduplication_scope) &&
    !is_set(self.fifo_throughput_limit)
  )
  error_message = "the queue will be refused: deduplication and throughput settings are only for FIFO queues"
  help          = "remove them, or set fifo_queue = true and end the name with .fifo"
  kind          = "refused"
  summary       = "A standard queue has a setting of FIFO queues."
  source        = "cfn-lint 1.64, aws_sqs_queue/properties.json"

  fails {
    resource "aws_sqs_queue" "jobs" {
      content_based_deduplication = true
    }
  }
  passes {
    resource "aws_sqs_queue" "jobs" {
      content_based_deduplication = true
      fifo_queue                  = true
    }
  }
}

rule "aws-sqs-high-throughput" {
  resource      = "aws_sqs_queue"
  when          = value_or(self.fifo_throughput_limit, "perQueue") == "perMessageGroupId"
  condition     = value_or(self.deduplication_scope, "queue") == "messageGroup"
  error_message = "the queue will be refused: perMessageGroupId needs deduplication_scope = \"messageGroup\""
  at            = self.fifo_throughput_limit
  kind          = "refused"
  summary       = "A FIFO queue limits throughput by group, and deduplicates by queue."
  source        = "botocore 1.45, sqs: CreateQueue, Attributes"

  fails {
    resource "aws_sqs_queue" "jobs" {
      fifo_throughput_limit = "perMessageGroupId"
    }
  }
  passes {
    resource "aws_sqs_queue" "jobs" {
      fifo_throughput_limit = "perMessageGroupId"
      deduplication_scope   = "messageGroup"
    }
  }
}

rule "aws-sqs-wait-time" {
  resource      = "aws_sqs_queue"
  condition     = value_or(self.receive_wait_time_seconds, 0) <= 20
  error_message = "the queue will be refused: receive_wait_time_seconds is at most 20"
  kind          = "refused"
  summary       = "A queue's long polling waits more than 20 seconds."
  source        = "botocore 1.45, sqs: CreateQueue, Attributes"

  fails {
    resource "aws_sqs_queue" "jobs" {
      receive_wait_time_seconds = 30
    }
  }
  passes {
    resource "aws_sqs_queue" "jobs" {
      receive_wait_time_seconds = 20
    }
  }
}

rule "aws-sqs-dead-letter-type" {
  resource      = ["aws_sqs_queue", "aws_sqs_queue_redrive_policy"]
  when          = is_set(self.redrive_policy)
  condition     = (local.queue.fifo_queue == true) == (local.dead_letters.fifo_queue == true)
  error_message = "the redrive policy will be refused: a queue and its dead-letter queue, ${local.dead_letters}, must both be FIFO or both standard"
  help          = "give both queues the same fifo_queue"
  at            = self.redrive_policy
  kind          = "refused"
  summary       = "A queue and its dead-letter queue are not of the same type."
  source = [
    "botocore 1.45, sqs: CreateQueue, Attributes",
    "cfn-lint 1.64, aws_sqs_queue/queue_dlq.json",
  ]

  locals {
    queue        = type_of(self) == "aws_sqs_queue" ? self : target(self.queue_url, "aws_sqs_queue")
    dead_letters = target(try(jsondecode(self.redrive_policy).deadLetterTargetArn, null), "aws_sqs_queue")
  }

  fails {
    resource "aws_sqs_queue" "dead" {}
    resource "aws_sqs_queue" "jobs" {
      fifo_queue     = true
      redrive_policy = jsonencode({ deadLetterTargetArn = aws_sqs_queue.dead.arn, maxReceiveCount = 3 })
    }
  }
  passes {
    resource "aws_sqs_queue" "dead" {
      fifo_queue = true
    }
    resource "aws_sqs_queue" "jobs" {
      fifo_queue     = true
      redrive_policy = jsonencode({ deadLetterTargetArn = aws_sqs_queue.dead.arn, maxReceiveCount = 3 })
    }
  }
}

rule "aws-sqs-redrive-policy" {
  resource = ["aws_sqs_queue", "aws_sqs_queue_redrive_policy"]
  when     = is_set(self.redrive_policy) && is_set(local.policy)
  condition = (
    toset(keys(local.policy)) == toset(["deadLetterTargetArn", "maxReceiveCount"]) &&
    (local.count == null || (local.count >= 1 && local.count <= 1000))
  )
  error_message = "the redrive policy will be refused: it holds just deadLetterTargetArn and a maxReceiveCount from 1 to 1000"
  at            = self.redrive_policy
  kind          = "refused"
  summary       = "A redrive policy has wrong keys, or a count out of range."
  source        = "cdk-preflight 0.0.143, pf-sqs-redrive-policy"

  locals {
    policy = try(jsondecode(self.redrive_policy), {})
    count  = try(tonumber(local.policy.maxReceiveCount), 1)
  }

  fails {
    resource "aws_sqs_queue" "jobs" {
      redrive_policy = jsonencode({ deadLetterTargetArn = "arn:aws:sqs:eu-west-1:111122223333:dead", maxReceiveCount = 0 })
    }
  }
  passes {
    resource "aws_sqs_queue" "jobs" {
      redrive_policy = jsonencode({ deadLetterTargetArn = "arn:aws:sqs:eu-west-1:111122223333:dead", maxReceiveCount = 3 })
    }
  }
}

rule "aws-sqs-redrive-allow-policy" {
  resource = ["aws_sqs_queue", "aws_sqs_queue_redrive_allow_policy"]
  when     = is_set(self.redrive_allow_policy) && is_set(local.policy)
  condition = (
    local.permission == "byQueue" ? length_between(local.sources, 1, 10) :
    contains(["allowAll", "denyAll"], local.permission) && !is_set(local.sources)
  )
  error_message = "the policy will be refused: redrivePermission is allowAll or denyAll, or byQueue with 1 to 10 sourceQueueArns"
  at            = self.redrive_allow_policy
  kind          = "refused"
  summary       = "A redrive allow policy's permission and its sources do not fit."
  source        = "botocore 1.45, sqs: SetQueueAttributes, Attributes"

  locals {
    policy     = try(jsondecode(self.redrive_allow_policy), {})
    permission = try(local.policy.redrivePermission, "")
    sources    = try(local.policy.sourceQueueArns, [])
  }

  fails {
    resource "aws_sqs_queue" "dead" {
      redrive_allow_policy = jsonencode({ redrivePermission = "byQueue" })
    }
  }
  passes {
    resource "aws_sqs_queue" "dead" {
      redrive_allow_policy = jsonencode({ redrivePermission = "allowAll" })
    }
  }
}

rule "aws-sqs-dead-letter-url" {
  resource      = ["aws_sqs_queue", "aws_sqs_queue_redrive_policy", "aws_sns_topic_subscription"]
  when          = is_set(self.redrive_policy)
  condition     = attribute_of(local.target).type != "aws_sqs_queue" || attribute_of(local.target).name == "arn"
  error_message = "the redrive policy will be refused: deadLetterTargetArn takes the queue's arn, and is given its ${attribute_of(local.target).name}"
  help          = "use the queue's arn"
  at            = self.redrive_policy
  kind          = "refused"
  summary       = "A redrive policy names its dead-letter queue by URL or name."
  source        = "botocore 1.45.8, sqs: CreateQueue, Attributes, deadLetterTargetArn"

  locals {
    target = jsondecode(self.redrive_policy).deadLetterTargetArn
  }

  fails {
    resource "aws_sqs_queue" "dead" {}
    resource "aws_sqs_queue" "jobs" {
      redrive_policy = jsonencode({ deadLetterTargetArn = aws_sqs_queue.dead.id })
    }
  }
  passes {
    resource "aws_sqs_queue" "dead" {}
    resource "aws_sqs_queue" "jobs" {
      redrive_policy = jsonencode({ deadLetterTargetArn = aws_sqs_queue.dead.arn })
    }
  }
}

rule "aws-sqs-policy-without-version" {
  resource      = ["aws_sqs_queue", "aws_sqs_queue_policy"]
  when          = is_set(self.policy)
  condition     = contains(keys(jsondecode(self.policy)), "Version")
  error_message = "the apply may hang: SQS adds a Version, and the provider waits to read back a policy without one"
  help          = "add Version = \"2012-10-17\""
  at            = self.policy
  level         = "warning"
  kind          = "refused"
  summary       = "A queue's policy has no Version, so the provider waits for it until it times out."
  source        = "the AWS provider's documentation of aws_sqs_queue_policy"

  fails {
    resource "aws_sqs_queue_policy" "jobs" {
      policy = jsonencode({ Statement = [] })
    }
  }
  passes {
    resource "aws_sqs_queue_policy" "jobs" {
      policy = jsonencode({ Version = "2012-10-17", Statement = [] })
    }
  }
}
