locals {
  reserved_variables = [
    "_HANDLER", "_X_AMZN_TRACE_ID", "AWS_ACCESS_KEY", "AWS_ACCESS_KEY_ID", "AWS_DEFAULT_REGION", "AWS_EXECUTION_ENV",
    "AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "AWS_LAMBDA_FUNCTION_NAME", "AWS_LAMBDA_FUNCTION_VERSION",
    "AWS_LAMBDA_INITIALIZATION_TYPE", "AWS_LAMBDA_LOG_GROUP_NAME", "AWS_LAMBDA_LOG_STREAM_NAME", "AWS_LAMBDA_RUNTIME_API",
    "AWS_REGION", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "LAMBDA_RUNTIME_DIR", "LAMBDA_TASK_ROOT",
  ]

  # By the name under which a service calls: the service in its sources' ARNs, and their type.
  callers = {
    apigateway           = ["execute-api", "aws_api_gateway_rest_api"]
    cognito-idp          = ["cognito-idp", "aws_cognito_user_pool"]
    elasticloadbalancing = ["elasticloadbalancing", "aws_lb_target_group"]
    events               = ["events", "aws_cloudwatch_event_rule"]
    iot                  = ["iot", "aws_iot_topic_rule"]
    logs                 = ["logs", "aws_cloudwatch_log_group"]
    s3                   = ["s3", "aws_s3_bucket"]
    sns                  = ["sns", "aws_sns_topic"]
  }

  # The fields of a record that a trigger's filter can test, by the service in its source's ARN.
  record_fields = {
    sqs      = ["body", "messageId", "receiptHandle", "attributes", "messageAttributes", "md5OfBody", "md5OfMessageAttributes", "eventSource", "eventSourceARN", "awsRegion"]
    dynamodb = ["dynamodb", "eventID", "eventName", "eventVersion", "eventSource", "eventSourceARN", "awsRegion", "userIdentity"]
  }
}

rule "aws-lambda-retired-runtime" {
  resource      = "aws_lambda_function"
  when          = is_set(self.runtime) && self.package_type == "Zip"
  condition     = !contains(offered("lambda-blocked-runtimes", "create"), self.runtime)
  error_message = "Lambda no longer creates ${local.is_frozen ? "or updates " : ""}functions on the runtime ${self.runtime}${local.is_frozen ? ", so one that exists cannot be changed either" : ""}"
  help          = "move to ${one(offered("lambda-successor", self.runtime))}"
  assumption    = local.is_frozen ? null : "the function does not exist yet"
  summary       = "A function has a runtime that Lambda has retired."
  kind          = "refused"
  source        = "cfn-lint 1.64.0, LmbdRuntimeLifecycle.json"

  locals {
    is_frozen = contains(offered("lambda-blocked-runtimes", "update"), self.runtime)
  }

  fails {
    resource "aws_lambda_function" "api" {
      runtime = "python3.7"
    }
  }

  passes {
    resource "aws_lambda_function" "api" {
      runtime = "python3.13"
    }
  }

  fails "updates are blocked too" {
    resource "aws_lambda_function" "api" {
      runtime = "python2.7"
    }
  }
}

rule "aws-lambda-reserved-variable" {
  resource      = "aws_lambda_function"
  for_each      = try(self.environment[0].variables, {})
  condition     = !is_written(each.value) || !contains(local.reserved_variables, each.key)
  at            = each.value
  error_message = "Lambda refuses the environment variable ${each.key}, which it sets itself"
  help          = "remove it, or give it another name"
  summary       = "A function sets an environment variable that Lambda reserves."
  kind          = "refused"
  source        = "cfn-lint 1.64.0, aws_lambda_function/environment_variable_keys.json"

  fails "whatever its value" {
    variable "region" {}
    resource "aws_lambda_function" "api" {
      environment {
        variables = { AWS_REGION = var.region }
      }
    }
  }
  fails {
    resource "aws_lambda_function" "api" {
      environment {
        variables = { AWS_REGION = "eu-west-1" }
      }
    }
  }

  passes {
    resource "aws_lambda_function" "api" {
      environment {
        variables = { TABLE_REGION = "eu-west-1" }
      }
    }
  }
}

rule "aws-lambda-environment-too-large" {
  resource      = "aws_lambda_function"
  for_each      = self.environment
  when          = is_set(each.value.variables)
  condition     = length_between(join("", [for name, value in each.value.variables : "${name}${value}" if value != null]), 0, 4096)
  at            = each.value.variables
  error_message = "Lambda refuses environment variables of more than 4 KB in all"
  help          = "keep large values in Parameter Store or in the package"
  summary       = "A function's environment variables exceed 4 KB."
  kind          = "refused"
  source        = "awsdocs/aws-lambda-developer-guide at c5ea10a, gettingstarted-limits.md"

  fails {
    resource "aws_lambda_function" "api" {
      environment {
        variables = { HOSTS = join(",", [for n in range(400) : "host-${n}.example"]) }
      }
    }
  }

  passes {
    resource "aws_lambda_function" "api" {
      environment {
        variables = { HOSTS = join(",", [for n in range(4) : "host-${n}.example"]) }
      }
    }
  }
}

rule "aws-lambda-name-too-long" {
  resource      = "aws_lambda_function"
  when          = !local.is_arn || !is_known(local.is_arn)
  condition     = length_between(self.function_name, 0, 64)
  error_message = "Lambda refuses a function name of more than 64 characters"
  help          = "shorten it"
  summary       = "A function's name is longer than 64 characters."
  kind          = "refused"
  source        = "botocore 1.45.8, lambda: CreateFunction, FunctionName"

  locals {
    is_arn = startswith(self.function_name, "arn:") || strcontains(self.function_name, ":function:")
  }

  passes "an ARN with an account that is not known" {
    variable "account" {}
    resource "aws_lambda_function" "api" {
      function_name = "arn:aws:lambda:eu-west-1:${var.account}:function:customer-notifications-reprocessor"
    }
  }

  fails {
    resource "aws_lambda_function" "api" {
      function_name = "production-eu-west-1-customer-notifications-dead-letter-queue-reprocessor"
    }
  }

  passes {
    resource "aws_lambda_function" "api" {
      function_name = "dead-letter-queue-reprocessor"
    }
  }
  passes "a partial ARN" {
    resource "aws_lambda_function" "api" {
      function_name = "123456789012:function:production-customer-notifications-queue-reprocessor"
    }
  }
}

rule "aws-lambda-zip-needs-handler" {
  resource      = "aws_lambda_function"
  for_each      = ["handler", "runtime"]
  when          = self.package_type == "Zip"
  condition     = is_set(self[each.value])
  error_message = "the apply will fail: a function of package type Zip needs `${each.value}`"
  help          = is_set(self.image_uri) ? "set package_type = \"Image\"" : "set handler and runtime"
  summary       = "A function that is a zip archive has no handler or no runtime."
  kind          = "refused"
  source        = "botocore 1.45.8, lambda: CreateFunction, Handler and Runtime"

  fails {
    resource "aws_lambda_function" "api" {
      image_uri = "123456789012.dkr.ecr.eu-west-1.amazonaws.com/api:1"
    }
  }

  passes {
    resource "aws_lambda_function" "api" {
      image_uri    = "123456789012.dkr.ecr.eu-west-1.amazonaws.com/api:1"
      package_type = "Image"
    }
  }
}

rule "aws-lambda-image-with-zip-settings" {
  resource      = "aws_lambda_function"
  for_each      = ["handler", "runtime", "layers", "filename", "s3_key"]
  when          = self.package_type == "Image" && !(local.is_sent_later && ignores_changes(self, each.value))
  condition     = !is_set(self[each.value])
  error_message = "Lambda refuses `${each.value}` on a function that is a container image${local.reason}"
  help = (
    local.is_sent_later ? "remove handler and runtime; image_config overrides an image's command" :
    each.value == "layers" ? "remove layers, and put their content in the image" :
    "give image_uri in place of the archive, or set package_type = \"Zip\""
  )
  summary = "A function that is a container image has a handler, a runtime, layers or an archive."
  kind    = "refused"
  source = [
    "cfn-lint 1.64.0, aws_lambda_function/packagetype_image_exclusions.json",
    "the AWS provider at 013f173, lambda/function.go: resourceFunctionCreate and resourceFunctionUpdate",
    "https://github.com/ministryofjustice/modernisation-platform/pull/2426",
  ]

  locals {
    is_sent_later = contains(["handler", "runtime"], each.value)
    reason        = local.is_sent_later ? ": the provider leaves it out at creation, and sends it with every later apply" : ""
  }

  fails {
    resource "aws_lambda_function" "api" {
      package_type = "Image"
      handler      = "app.handle"
    }
  }

  passes {
    resource "aws_lambda_function" "api" {
      package_type = "Image"
    }
  }

  passes "only an update would send it" {
    resource "aws_lambda_function" "api" {
      package_type = "Image"
      handler      = "app.handle"
      lifecycle {
        ignore_changes = [handler]
      }
    }
  }
}

rule "aws-lambda-image-not-in-ecr" {
  resource      = "aws_lambda_function"
  when          = is_set(self.image_uri)
  condition     = !matches(self.image_uri, "^(public\\.ecr\\.aws|docker\\.io|ghcr\\.io|quay\\.io|gcr\\.io|https?:)/") && !local.is_bare_repository
  at            = self.image_uri
  error_message = "Lambda takes only an image in a private ECR repository, with a tag or a digest"
  help          = "push the image to ECR, and end its URI with :TAG or @DIGEST"
  summary       = "A function's image is in a public registry, or has no tag."
  kind          = "refused"
  source        = "AWS's error, as public repositories quote it: Source image is not valid. Provide a valid source image"

  locals {
    is_bare_repository = is_known(attribute_of(self.image_uri)) && attribute_of(self.image_uri).name == "repository_url"
  }

  fails {
    resource "aws_lambda_function" "api" {
      package_type = "Image"
      image_uri    = "public.ecr.aws/lambda/python:3.13"
    }
  }

  passes {
    resource "aws_lambda_function" "api" {
      package_type = "Image"
      image_uri    = "123456789012.dkr.ecr.eu-west-1.amazonaws.com/python:3.13"
    }
  }

  fails "no tag" {
    resource "aws_ecr_repository" "api" {
      name = "api"
    }
    resource "aws_lambda_function" "api" {
      package_type = "Image"
      image_uri    = aws_ecr_repository.api.repository_url
    }
  }
}

rule "aws-lambda-image-region" {
  resource      = "aws_lambda_function"
  when          = is_set(self.image_uri) && matches(self.image_uri, "\\.dkr\\.ecr\\.")
  condition     = strcontains(self.image_uri, ".${region(self)}.")
  error_message = "Lambda takes only images from its own region, ${region(self)}"
  help          = "replicate the repository to that region"
  summary       = "A function's image is in another region."
  kind          = "refused"
  source        = "the npm package cdk-preflight 0.0.143, pf-lambda-image-uri-region"

  fails {
    provider "aws" {
      region = "eu-west-1"
    }
    resource "aws_lambda_function" "api" {
      image_uri = "123456789012.dkr.ecr.us-east-1.amazonaws.com/api:1"
    }
  }

  passes {
    provider "aws" {
      region = "eu-west-1"
    }
    resource "aws_lambda_function" "api" {
      image_uri = "123456789012.dkr.ecr.eu-west-1.amazonaws.com/api:1"
    }
  }
}

rule "aws-lambda-layer-region" {
  resource      = "aws_lambda_function"
  for_each      = self.layers
  when          = startswith(each.value, "arn:")
  condition     = strcontains(each.value, ":${region(self)}:")
  error_message = "Lambda cannot use a layer from another region than its own, ${region(self)}"
  help          = "use the ARN that the layer has in that region"
  summary       = "A function uses a layer of another region."
  kind          = "refused"
  source        = "the npm package cdk-preflight 0.0.143, pf-lambda-layer-arn-region"

  fails {
    provider "aws" {
      region = "eu-west-1"
    }
    resource "aws_lambda_function" "api" {
      layers = ["arn:aws:lambda:us-east-1:123456789012:layer:tools:4"]
    }
  }

  passes {
    provider "aws" {
      region = "eu-west-1"
    }
    resource "aws_lambda_function" "api" {
      layers = ["arn:aws:lambda:eu-west-1:123456789012:layer:tools:4"]
    }
  }
}

rule "aws-lambda-handler-form" {
  resource      = "aws_lambda_function"
  when          = is_set(self.handler) && is_set(self.runtime) && matches(self.runtime, "^(python|nodejs|ruby)") && !is_set(self.layers)
  condition     = strcontains(self.handler, ".") && !matches(self.handler, "\\.(py|js|mjs|rb|zip)$")
  at            = self.handler
  error_message = "every invocation will fail: on ${self.runtime} a handler is FILE.FUNCTION, and ${self.handler} names no function"
  help          = "write the file's name without its extension, a dot, and the function's name"
  assumption    = "the function is invoked"
  summary       = "A function's handler does not name a file and a function."
  kind          = "broken"
  source        = "awsdocs/aws-lambda-developer-guide at c5ea10a, configuration-function-zip.md"

  fails {
    resource "aws_lambda_function" "api" {
      runtime = "python3.13"
      handler = "app.py"
    }
  }

  passes {
    resource "aws_lambda_function" "api" {
      runtime = "python3.13"
      handler = "app.handle"
    }
  }
}

rule "aws-lambda-memory-size" {
  resource      = "aws_lambda_function"
  when          = !is_set(self.capacity_provider_config)
  condition     = self.memory_size <= 10240
  error_message = "Lambda gives a function at most 10240 MB, not ${self.memory_size}"
  help          = "lower memory_size"
  summary       = "A function asks for more memory than Lambda gives."
  kind          = "refused"
  source        = "awsdocs/aws-lambda-developer-guide at c5ea10a, gettingstarted-limits.md"

  fails {
    resource "aws_lambda_function" "api" {
      memory_size = 16384
    }
  }

  passes {
    resource "aws_lambda_function" "api" {
      memory_size = 10240
    }
  }
}

rule "aws-lambda-log-level-needs-json" {
  resource      = "aws_lambda_function"
  for_each      = self.logging_config
  when          = each.value.log_format == "Text"
  condition     = !is_set(each.value.application_log_level) && !is_set(each.value.system_log_level)
  error_message = "Lambda refuses a log level with the log format Text"
  help          = "set log_format = \"JSON\", or remove the levels"
  summary       = "A function sets a log level for logs in plain text."
  kind          = "refused"
  source        = "cfn-lint 1.64.0, aws_lambda_function/loglevel_logformat.json"

  fails {
    resource "aws_lambda_function" "api" {
      logging_config {
        log_format       = "Text"
        system_log_level = "WARN"
      }
    }
  }

  passes {
    resource "aws_lambda_function" "api" {
      logging_config {
        log_format       = "JSON"
        system_log_level = "WARN"
      }
    }
  }
}

rule "aws-lambda-vpc-config-incomplete" {
  resource      = "aws_lambda_function"
  for_each      = self.vpc_config
  condition     = (length(each.value.subnet_ids) > 0) == (length(each.value.security_group_ids) > 0)
  error_message = "Lambda needs both subnets and security groups, or neither"
  help          = "fill both lists"
  summary       = "A function has subnets and no security groups, or the reverse."
  kind          = "refused"
  source        = "AWS's error, as public repositories quote it: SubnetIds and SecurityIds must coexist or be both empty list"

  fails {
    resource "aws_lambda_function" "api" {
      vpc_config {
        subnet_ids         = ["subnet-0a"]
        security_group_ids = []
      }
    }
  }

  passes {
    resource "aws_lambda_function" "api" {
      vpc_config {
        subnet_ids         = ["subnet-0a"]
        security_group_ids = ["sg-0a"]
      }
    }
  }
}

rule "aws-lambda-file-system-needs-vpc" {
  resource      = "aws_lambda_function"
  when          = is_set(self.file_system_config)
  condition     = is_set(self.vpc_config)
  at            = self.file_system_config
  error_message = "Lambda mounts a file system only in a function that is in a VPC"
  help          = "add vpc_config, with subnets in the zones of the file system's mount targets"
  summary       = "A function mounts a file system and is not in a VPC."
  kind          = "refused"
  source        = "awsdocs/aws-lambda-developer-guide at c5ea10a, configuration-filesystem.md"

  fails {
    resource "aws_lambda_function" "api" {
      file_system_config {
        local_mount_path = "/mnt/data"
      }
    }
  }

  passes {
    resource "aws_lambda_function" "api" {
      file_system_config {
        local_mount_path = "/mnt/data"
      }
      vpc_config {
        subnet_ids = ["subnet-0a"]
      }
    }
  }
}

rule "aws-lambda-snap-start-unsupported" {
  resource = "aws_lambda_function"
  for_each = {
    "a file system"                         = is_set(self.file_system_config)
    "more than 512 MB of ephemeral storage" = anytrue([for disk in self.ephemeral_storage : value_or(disk.size, 512) > 512])
    "provisioned concurrency"               = length(referrers(self, "aws_lambda_provisioned_concurrency_config")) > 0
  }
  when          = anytrue([for start in self.snap_start : start.apply_on == "PublishedVersions"])
  condition     = !each.value
  at            = self.snap_start
  error_message = "Lambda does not support SnapStart with ${each.key}"
  help          = "remove one of the two"
  summary       = "A function has SnapStart beside something that it does not support."
  kind          = "refused"
  source        = "the Lambda Developer Guide's page on SnapStart, as public repositories quote it"

  fails {
    resource "aws_lambda_function" "api" {
      snap_start {
        apply_on = "PublishedVersions"
      }
      ephemeral_storage {
        size = 2048
      }
    }
  }

  passes {
    resource "aws_lambda_function" "api" {
      snap_start {
        apply_on = "PublishedVersions"
      }
      ephemeral_storage {
        size = 512
      }
    }
  }
}

rule "aws-lambda-fifo-destination" {
  resource = [
    "aws_lambda_function",
    "aws_lambda_function_event_invoke_config",
    "aws_lambda_event_source_mapping",
  ]
  for_each = flatten([
    try(self.dead_letter_config[*].target_arn, []),
    try(self.destination_config[0].on_failure[*].destination, self.destination_config[0].on_failure[*].destination_arn, []),
    try(self.destination_config[0].on_success[*].destination, []),
  ])
  condition     = !endswith(each.value, ".fifo") && !target(each.value, "aws_sqs_queue").fifo_queue && !target(each.value, "aws_sns_topic").fifo_topic
  at            = each.value
  error_message = "Lambda refuses a FIFO queue or topic as a destination for events"
  help          = "use a standard queue or topic"
  summary       = "A function's dead-letter queue or destination is FIFO."
  kind          = "refused"
  source        = "awsdocs/aws-lambda-developer-guide at c5ea10a, invocation-async.md"

  fails {
    resource "aws_sqs_queue" "failed" {
      fifo_queue = true
    }
    resource "aws_lambda_function" "api" {
      dead_letter_config {
        target_arn = aws_sqs_queue.failed.arn
      }
    }
  }

  passes {
    resource "aws_sqs_queue" "failed" {
      fifo_queue = false
    }
    resource "aws_lambda_function" "api" {
      dead_letter_config {
        target_arn = aws_sqs_queue.failed.arn
      }
    }
  }
}

rule "aws-lambda-queue-visibility" {
  resource      = "aws_lambda_event_source_mapping"
  condition     = local.queue.visibility_timeout_seconds >= local.function.timeout
  error_message = "Lambda refuses the trigger: ${local.queue} hides a message for ${local.queue.visibility_timeout_seconds} s, and ${local.function} may run for ${local.function.timeout} s"
  help          = "raise the queue's visibility_timeout_seconds; AWS advises six times the function's timeout"
  summary       = "A queue's visibility timeout is shorter than the timeout of the function that it triggers."
  kind          = "refused"
  source = [
    "AWS's error, as public repositories quote it: Queue visibility timeout is less than Function timeout",
    "cfn-lint 1.64.0, aws_lambda_eventsourcemapping/event_source_sqs_timeout.json",
  ]

  locals {
    queue    = target(self.event_source_arn, "aws_sqs_queue")
    function = target(self.function_name, "aws_lambda_function")
  }

  fails {
    resource "aws_sqs_queue" "jobs" {}
    resource "aws_lambda_function" "worker" {
      function_name = "worker"
      timeout       = 60
    }
    resource "aws_lambda_event_source_mapping" "jobs" {
      event_source_arn = aws_sqs_queue.jobs.arn
      function_name    = aws_lambda_function.worker.arn
    }
  }

  passes {
    resource "aws_sqs_queue" "jobs" {
      visibility_timeout_seconds = 360
    }
    resource "aws_lambda_function" "worker" {
      function_name = "worker"
      timeout       = 60
    }
    resource "aws_lambda_event_source_mapping" "jobs" {
      event_source_arn = aws_sqs_queue.jobs.arn
      function_name    = aws_lambda_function.worker.arn
    }
  }
}

rule "aws-lambda-stream-setting-on-queue" {
  resource = "aws_lambda_event_source_mapping"
  for_each = {
    starting_position              = is_set(self.starting_position)
    parallelization_factor         = value_or(self.parallelization_factor, 0) > 0
    tumbling_window_in_seconds     = value_or(self.tumbling_window_in_seconds, 0) > 0
    bisect_batch_on_function_error = value_or(self.bisect_batch_on_function_error, false)
    maximum_retry_attempts         = value_or(self.maximum_retry_attempts, 0) > 0
    maximum_record_age_in_seconds  = value_or(self.maximum_record_age_in_seconds, 0) > 0
    destination_config             = length(flatten(self.destination_config[*].on_failure)) > 0
  }
  when          = is_set(self.event_source_arn) && local.is_queue
  condition     = !each.value
  at            = self[each.key]
  error_message = "Lambda refuses `${each.key}` for a queue: it is a setting of streams"
  help          = "remove it; a queue's redrive_policy limits retries and keeps failed messages"
  summary       = "A queue's trigger has a setting that only streams have."
  kind          = "refused"
  source = [
    "botocore 1.45.8, lambda: CreateEventSourceMapping",
    "cfn-lint 1.64.0, aws_lambda_eventsourcemapping/eventsourcearn_sqs_exclusive.json",
  ]

  locals {
    is_queue = strcontains(self.event_source_arn, ":sqs:") || endswith(attribute_of(self.event_source_arn).type, "aws_sqs_queue")
  }

  fails {
    resource "aws_sqs_queue" "jobs" {}
    resource "aws_lambda_event_source_mapping" "jobs" {
      event_source_arn  = aws_sqs_queue.jobs.arn
      starting_position = "LATEST"
    }
  }

  passes {
    resource "aws_sqs_queue" "jobs" {}
    resource "aws_lambda_event_source_mapping" "jobs" {
      event_source_arn = aws_sqs_queue.jobs.arn
    }
  }
}

rule "aws-lambda-starting-position" {
  resource      = "aws_lambda_event_source_mapping"
  when          = is_set(self.event_source_arn) && (local.is_table || matches(self.event_source_arn, ":kinesis:") || attribute_of(self.event_source_arn).type == "aws_kinesis_stream")
  condition     = is_set(self.starting_position) && !(local.is_table && self.starting_position == "AT_TIMESTAMP")
  error_message = "Lambda needs a starting position for a stream, and for a table's stream takes only LATEST or TRIM_HORIZON"
  help          = "set starting_position to LATEST or TRIM_HORIZON"
  summary       = "A stream's trigger has no starting position, or one that the stream does not have."
  kind          = "refused"
  source        = "botocore 1.45.8, lambda: CreateEventSourceMapping, StartingPosition"

  locals {
    is_table = strcontains(self.event_source_arn, ":dynamodb:") || attribute_of(self.event_source_arn).type == "aws_dynamodb_table"
  }

  fails {
    resource "aws_dynamodb_table" "orders" {
      stream_enabled = true
    }
    resource "aws_lambda_event_source_mapping" "orders" {
      event_source_arn = aws_dynamodb_table.orders.stream_arn
    }
  }

  passes {
    resource "aws_dynamodb_table" "orders" {
      stream_enabled = true
    }
    resource "aws_lambda_event_source_mapping" "orders" {
      event_source_arn  = aws_dynamodb_table.orders.stream_arn
      starting_position = "LATEST"
    }
  }
}

rule "aws-lambda-batch-needs-window" {
  resource      = "aws_lambda_event_source_mapping"
  when          = is_set(self.event_source_arn) && local.is_queue && !is_set(self.provisioned_poller_config)
  condition     = value_or(self.batch_size, 10) <= 10 || value_or(self.maximum_batching_window_in_seconds, 0) > 0
  at            = self.batch_size
  error_message = "Lambda refuses a batch of more than 10 messages without a batching window"
  help          = "set maximum_batching_window_in_seconds to at least 1"
  summary       = "A queue's trigger takes batches of more than 10, and has no batching window."
  kind          = "refused"
  source        = "botocore 1.45.8, lambda: CreateEventSourceMapping, MaximumBatchingWindowInSeconds"

  locals {
    is_queue = strcontains(self.event_source_arn, ":sqs:") || endswith(attribute_of(self.event_source_arn).type, "aws_sqs_queue")
  }

  fails {
    resource "aws_sqs_queue" "jobs" {}
    resource "aws_lambda_event_source_mapping" "jobs" {
      event_source_arn = aws_sqs_queue.jobs.arn
      batch_size       = 100
    }
  }

  passes {
    resource "aws_sqs_queue" "jobs" {}
    resource "aws_lambda_event_source_mapping" "jobs" {
      event_source_arn                   = aws_sqs_queue.jobs.arn
      batch_size                         = 100
      maximum_batching_window_in_seconds = 5
    }
  }
}

rule "aws-lambda-fifo-batching" {
  resource      = "aws_lambda_event_source_mapping"
  when          = !is_set(self.provisioned_poller_config) && target(self.event_source_arn, "aws_sqs_queue").fifo_queue
  condition     = value_or(self.batch_size, 10) <= 10 && value_or(self.maximum_batching_window_in_seconds, 0) == 0
  error_message = "for a FIFO queue Lambda takes batches of at most 10, and no batching window"
  help          = "lower batch_size, and remove maximum_batching_window_in_seconds"
  summary       = "A FIFO queue's trigger has a batching window, or batches of more than 10."
  kind          = "refused"
  source        = "botocore 1.45.8, lambda: CreateEventSourceMapping, BatchSize and MaximumBatchingWindowInSeconds"

  fails {
    resource "aws_sqs_queue" "jobs" {
      fifo_queue = true
    }
    resource "aws_lambda_event_source_mapping" "jobs" {
      event_source_arn                   = aws_sqs_queue.jobs.arn
      maximum_batching_window_in_seconds = 5
    }
  }

  passes {
    resource "aws_sqs_queue" "jobs" {
      fifo_queue = true
    }
    resource "aws_lambda_event_source_mapping" "jobs" {
      event_source_arn = aws_sqs_queue.jobs.arn
    }
  }
}

rule "aws-lambda-scaling-on-stream" {
  resource      = "aws_lambda_event_source_mapping"
  for_each      = self.scaling_config
  when          = is_set(self.event_source_arn) && (matches(self.event_source_arn, ":(kinesis|dynamodb):") || contains(["aws_dynamodb_table", "aws_kinesis_stream"], attribute_of(self.event_source_arn).type))
  condition     = !is_set(each.value.maximum_concurrency)
  error_message = "Lambda takes maximum_concurrency only for a queue"
  help          = "use parallelization_factor for a stream"
  summary       = "A stream's trigger has a maximum concurrency."
  kind          = "refused"
  source        = "botocore 1.45.8, lambda: CreateEventSourceMapping, ScalingConfig"

  fails {
    resource "aws_kinesis_stream" "clicks" {
      name = "clicks"
    }
    resource "aws_lambda_event_source_mapping" "clicks" {
      event_source_arn = aws_kinesis_stream.clicks.arn
      scaling_config {
        maximum_concurrency = 5
      }
    }
  }

  passes {
    resource "aws_kinesis_stream" "clicks" {
      name = "clicks"
    }
    resource "aws_lambda_event_source_mapping" "clicks" {
      event_source_arn = aws_kinesis_stream.clicks.arn
    }
  }
}

rule "aws-lambda-table-has-no-stream" {
  resource      = "aws_lambda_event_source_mapping"
  when          = attribute_of(self.event_source_arn).name == "stream_arn"
  condition     = value_or(local.table.stream_enabled, false) || is_set(local.table.replica)
  at            = self.event_source_arn
  error_message = "Lambda refuses the trigger: ${local.table} has no stream, so its stream_arn is empty"
  help          = "set stream_enabled and stream_view_type on the table"
  summary       = "A trigger reads the stream of a table that has none."
  kind          = "refused"
  source        = "botocore 1.45.8, dynamodb: StreamSpecification"

  locals {
    table = target(self.event_source_arn, "aws_dynamodb_table")
  }

  fails {
    resource "aws_dynamodb_table" "orders" {}
    resource "aws_lambda_event_source_mapping" "orders" {
      event_source_arn = aws_dynamodb_table.orders.stream_arn
    }
  }

  passes {
    resource "aws_dynamodb_table" "orders" {
      stream_enabled = true
    }
    resource "aws_lambda_event_source_mapping" "orders" {
      event_source_arn = aws_dynamodb_table.orders.stream_arn
    }
  }
}

rule "aws-lambda-concurrency-on-latest" {
  resource      = "aws_lambda_provisioned_concurrency_config"
  condition     = self.qualifier != "$LATEST" && local.alias.function_version != "$LATEST" && !local.is_unpublished
  at            = self.qualifier
  error_message = "Lambda refuses provisioned concurrency on $LATEST, which is the only version of a function that is not published"
  help          = "set publish = true on the function, and name its version or an alias of that"
  summary       = "Provisioned concurrency is set on $LATEST."
  kind          = "refused"
  source        = "awsdocs/aws-lambda-developer-guide at c5ea10a, troubleshooting-invocation.md"

  locals {
    alias          = target(self.qualifier, "aws_lambda_alias")
    version        = is_known(address(local.alias)) ? local.alias.function_version : self.qualifier
    is_unpublished = attribute_of(local.version).name == "version" && !target(local.version, "aws_lambda_function").publish
  }

  fails {
    resource "aws_lambda_function" "api" {
      publish = false
    }
    resource "aws_lambda_provisioned_concurrency_config" "api" {
      qualifier = aws_lambda_function.api.version
    }
  }

  passes {
    resource "aws_lambda_function" "api" {
      publish = true
    }
    resource "aws_lambda_provisioned_concurrency_config" "api" {
      qualifier = aws_lambda_function.api.version
    }
  }

  fails "through an alias" {
    resource "aws_lambda_alias" "live" {
      name             = "live"
      function_version = "$LATEST"
    }
    resource "aws_lambda_provisioned_concurrency_config" "api" {
      qualifier = aws_lambda_alias.live.name
    }
  }
}

rule "aws-lambda-provisioned-above-reserved" {
  resource      = "aws_lambda_provisioned_concurrency_config"
  when          = local.reserved >= 0
  condition     = self.provisioned_concurrent_executions <= local.reserved
  error_message = "Lambda refuses more provisioned concurrency than the ${local.reserved} that the function reserves"
  help          = "raise reserved_concurrent_executions"
  summary       = "A function has more provisioned than reserved concurrency."
  kind          = "refused"
  source        = "awsdocs/aws-lambda-developer-guide at c5ea10a, provisioned-concurrency.md"

  locals {
    reserved = target(self.function_name, "aws_lambda_function").reserved_concurrent_executions
  }

  fails {
    resource "aws_lambda_function" "api" {
      function_name                  = "api"
      reserved_concurrent_executions = 2
    }
    resource "aws_lambda_provisioned_concurrency_config" "api" {
      function_name                     = aws_lambda_function.api.function_name
      provisioned_concurrent_executions = 5
    }
  }

  passes {
    resource "aws_lambda_function" "api" {
      function_name                  = "api"
      reserved_concurrent_executions = 20
    }
    resource "aws_lambda_provisioned_concurrency_config" "api" {
      function_name                     = aws_lambda_function.api.function_name
      provisioned_concurrent_executions = 5
    }
  }
}

rule "aws-lambda-alias-name" {
  resource      = "aws_lambda_alias"
  condition     = !matches(self.name, "^[0-9]+$")
  error_message = "Lambda refuses an alias whose name is a number"
  help          = "start the name with a letter"
  summary       = "An alias is named as a version is."
  kind          = "refused"
  source        = "botocore 1.45.8, lambda: CreateAlias, Name"

  fails {
    resource "aws_lambda_alias" "live" {
      name = "2"
    }
  }

  passes {
    resource "aws_lambda_alias" "live" {
      name = "v2"
    }
  }
}

rule "aws-lambda-permission-principal" {
  resource      = "aws_lambda_permission"
  for_each      = local.callers
  when          = is_set(self.source_arn) && endswith(self.principal, ".amazonaws.com") && local.is_from_service
  condition     = startswith(self.principal, "${each.key}.")
  at            = self.principal
  error_message = "the permission admits nobody: its source calls as ${each.key}.amazonaws.com and not as ${self.principal}"
  help          = "set principal = \"${each.key}.amazonaws.com\""
  assumption    = "nothing else calls on behalf of that source"
  summary       = "A permission's principal is not the service of its source."
  kind          = "broken"
  source        = "cfn-lint 1.64.0, aws_lambda_permission/permission_principal.json"

  locals {
    is_from_service = matches(self.source_arn, "^arn:[^:]*:${each.value[0]}:") || attribute_of(self.source_arn).type == each.value[1] || each.key == "apigateway" && strcontains(self.source_arn, ":execute-api:")
  }

  fails {
    resource "aws_lambda_permission" "nightly" {
      principal  = "cloudwatch.amazonaws.com"
      source_arn = "arn:aws:events:eu-west-1:123456789012:rule/nightly"
    }
  }

  passes {
    resource "aws_lambda_permission" "nightly" {
      principal  = "events.amazonaws.com"
      source_arn = "arn:aws:events:eu-west-1:123456789012:rule/nightly"
    }
  }
}

rule "aws-lambda-permission-on-latest" {
  resource      = "aws_lambda_permission"
  condition     = self.qualifier != "$LATEST" && !matches(self.function_name, ":\\$LATEST$")
  error_message = "Lambda refuses a permission on the version $LATEST"
  help          = "remove qualifier"
  summary       = "A permission is qualified with $LATEST."
  kind          = "refused"
  source        = "the npm package cdk-preflight 0.0.143, pf-lambda-perm-function-name-latest"

  fails {
    resource "aws_lambda_permission" "api" {
      qualifier = "$LATEST"
    }
  }

  passes {
    resource "aws_lambda_permission" "api" {
      qualifier = "live"
    }
  }
}

rule "aws-lambda-url-permission-action" {
  resource      = "aws_lambda_permission"
  when          = is_set(self.function_url_auth_type)
  condition     = self.action != "lambda:InvokeFunction"
  error_message = "Lambda takes function_url_auth_type only with the action lambda:InvokeFunctionUrl"
  help          = "change the action, or use invoked_via_function_url"
  summary       = "A permission has a URL's authorization type, and not a URL's action."
  kind          = "refused"
  source        = "AWS's error, as public repositories quote it: FunctionUrlAuthType is only supported for lambda:InvokeFunctionUrl action"

  fails {
    resource "aws_lambda_permission" "url" {
      action                 = "lambda:InvokeFunction"
      function_url_auth_type = "NONE"
    }
  }

  passes {
    resource "aws_lambda_permission" "url" {
      action                 = "lambda:InvokeFunctionUrl"
      function_url_auth_type = "NONE"
    }
  }
}

rule "aws-lambda-code-never-updated" {
  resource = "aws_lambda_function"
  when = (
    attribute_of(self.filename).type == "data.archive_file" &&
    is_known(self.filename) &&
    !matches(self.filename, "[0-9a-f]{32}") &&
    !ignores_changes(self, "filename") &&
    !ignores_changes(self, "source_code_hash") &&
    !is_set(self.code_sha256)
  )
  condition     = is_set(self.source_code_hash)
  at            = self.filename
  error_message = "changes to the code will never be deployed: the archive keeps its name, and the function has no source_code_hash"
  help          = "set source_code_hash to the archive's output_base64sha256"
  assumption    = "Terraform is meant to deploy the code"
  summary       = "A function's archive is built by Terraform, and nothing notices when it changes."
  kind          = "broken"
  source        = "the AWS provider's documentation of aws_lambda_function, source_code_hash"

  fails {
    data "archive_file" "api" {
      output_path = "api.zip"
    }
    resource "aws_lambda_function" "api" {
      filename = data.archive_file.api.output_path
    }
  }

  passes "a digest in the archive's name changes with the code" {
    data "archive_file" "api" {
      output_path = "${md5("code")}.zip"
    }
    resource "aws_lambda_function" "api" {
      filename = data.archive_file.api.output_path
    }
  }

  passes {
    data "archive_file" "api" {
      output_path = "api.zip"
    }
    resource "aws_lambda_function" "api" {
      filename         = data.archive_file.api.output_path
      source_code_hash = data.archive_file.api.output_base64sha256
    }
  }

  passes "code_sha256 does as well" {
    data "archive_file" "api" {
      output_path = "api.zip"
    }
    resource "aws_lambda_function" "api" {
      filename    = data.archive_file.api.output_path
      code_sha256 = data.archive_file.api.output_base64sha256
    }
  }
}

rule "aws-lambda-alias-routing" {
  resource      = "aws_lambda_alias"
  for_each      = self.routing_config
  when          = is_set(each.value.additional_version_weights)
  condition     = length(local.versions) == 1 && !contains(local.versions, self.function_version) && !contains(concat(local.versions, [self.function_version]), "$LATEST")
  at            = each.value.additional_version_weights
  error_message = "Lambda splits an alias only between two different published versions"
  help          = "name one other version, and not $LATEST"
  summary       = "An alias shifts traffic to its own version, to $LATEST, or to several."
  kind          = "refused"
  source        = "awsdocs/aws-lambda-developer-guide at c5ea10a, configuration-aliases.md"

  locals {
    versions = keys(each.value.additional_version_weights)
  }

  fails {
    resource "aws_lambda_alias" "live" {
      function_version = "$LATEST"
      routing_config {
        additional_version_weights = { "2" = 0.1 }
      }
    }
  }

  passes {
    resource "aws_lambda_alias" "live" {
      function_version = "1"
      routing_config {
        additional_version_weights = { "2" = 0.1 }
      }
    }
  }
}

rule "aws-lambda-package-not-zip" {
  resource      = ["aws_lambda_function", "aws_lambda_layer_version"]
  when          = is_set(self.filename)
  condition     = !matches(self.filename, "\\.(py|js|mjs|ts|rb|go|sh|tar|tar\\.gz|tgz)$")
  error_message = "Lambda cannot unzip ${self.filename}"
  help          = "pack it with an archive_file, and give its output_path"
  kind          = "refused"
  summary       = "A function's or a layer's package is a source file or a tarball."
  source        = "AWS Lambda Developer Guide, Lambda deployment packages"

  fails {
    resource "aws_lambda_function" "worker" {
      filename = "app.py"
    }
  }
  passes {
    resource "aws_lambda_function" "worker" {
      filename = "app.zip"
    }
  }
}

rule "aws-lambda-extension-architecture" {
  resource      = "aws_lambda_function"
  for_each      = value_or(self.layers, [])
  when          = matches(each.value, ":layer:(LambdaInsightsExtension|AWS-AppConfig-Extension|AWS-Parameters-and-Secrets-Lambda-Extension)(-Arm64)?:")
  condition     = strcontains(each.value, "-Arm64:") == local.is_arm
  error_message = "the function fails as it starts: it runs on ${local.is_arm ? "arm64" : "x86_64"}, and this extension is built for the other processor"
  help          = "the name of an extension's layer for arm64 ends with -Arm64"
  at            = each.value
  kind          = "broken"
  summary       = "A function has the layer of one of AWS's extensions for another processor."
  source        = "Amazon CloudWatch User Guide, Available versions of the Lambda Insights extension: ARM64 platforms"

  locals {
    is_arm = contains(value_or(self.architectures, []), "arm64")
  }

  fails {
    resource "aws_lambda_function" "worker" {
      architectures = ["arm64"]
      layers        = ["arn:aws:lambda:eu-west-1:580247275435:layer:LambdaInsightsExtension:2"]
    }
  }
  passes {
    resource "aws_lambda_function" "worker" {
      architectures = ["arm64"]
      layers        = ["arn:aws:lambda:eu-west-1:580247275435:layer:LambdaInsightsExtension-Arm64:2"]
    }
  }
}

rule "aws-lambda-alias-unpublished" {
  resource      = "aws_lambda_alias"
  when          = matches(self.function_version, "^[0-9]+$") && !ignores_changes(self, "function_version")
  condition     = local.function.publish == true
  error_message = "the alias will be refused: ${local.function} publishes no version ${self.function_version}"
  help          = "set publish = true, and give the function's version"
  assumption    = "no version is published outside Terraform"
  at            = self.function_version
  kind          = "refused"
  summary       = "An alias points at a version of a function that publishes none."
  source        = "botocore 1.45.8, lambda: CreateAlias, FunctionVersion; CreateFunction, Publish"

  locals {
    function = target(self.function_name, "aws_lambda_function")
  }

  fails {
    resource "aws_lambda_function" "worker" {
      function_name = "worker"
    }
    resource "aws_lambda_alias" "live" {
      function_name    = aws_lambda_function.worker.arn
      function_version = "1"
    }
  }
  passes {
    resource "aws_lambda_function" "worker" {
      function_name = "worker"
      publish       = true
    }
    resource "aws_lambda_alias" "live" {
      function_name    = aws_lambda_function.worker.arn
      function_version = "1"
    }
  }
}

rule "aws-lambda-filter-field" {
  resource      = "aws_lambda_event_source_mapping"
  for_each      = flatten(self.filter_criteria[*].filter)
  when          = contains(keys(local.record_fields), local.service) && is_set(each.value.pattern)
  condition     = length(local.strangers) == 0
  error_message = "this filter matches nothing: a record has no field ${join(", ", local.strangers)}"
  help          = "test the content under the key ${local.record_fields[local.service][0]}"
  at            = each.value.pattern
  kind          = "broken"
  summary       = "A trigger's filter tests a field that its records do not have."
  source        = "AWS Lambda Developer Guide, Lambda event filtering"

  locals {
    service = is_known(attribute_of(self.event_source_arn)) ? split("_", attribute_of(self.event_source_arn).type)[1] : regex("^arn:[^:]*:([^:]*)", self.event_source_arn)[0]
    strangers = [
      for field in keys(jsondecode(each.value.pattern)) :
      field if field != "$or" && !contains(local.record_fields[local.service], split(".", field)[0])
    ]
  }

  fails {
    resource "aws_lambda_event_source_mapping" "jobs" {
      event_source_arn = "arn:aws:sqs:eu-west-1:111122223333:jobs"
      filter_criteria {
        filter {
          pattern = jsonencode({ type = ["order"] })
        }
      }
    }
  }
  passes {
    resource "aws_lambda_event_source_mapping" "jobs" {
      event_source_arn = "arn:aws:sqs:eu-west-1:111122223333:jobs"
      filter_criteria {
        filter {
          pattern = jsonencode({ body = { type = ["order"] } })
        }
      }
    }
  }
}

rule "aws-lambda-permission-without-trigger" {
  resource      = "aws_lambda_permission"
  when          = contains(["sns.amazonaws.com", "s3.amazonaws.com"], self.principal)
  condition     = length(local.triggers) > 0
  error_message = "${local.source} never invokes the function: a permission only allows that, and it has no ${local.is_topic ? "subscription" : "notification"}"
  help          = "add an ${local.is_topic ? "aws_sns_topic_subscription" : "aws_s3_bucket_notification"}"
  at            = self.source_arn
  kind          = "broken"
  summary       = "A topic or a bucket may invoke a function, and nothing has it do so."
  source = [
    "https://github.com/hashicorp/terraform/issues/10816",
    "botocore 1.45.8, lambda: AddPermission",
  ]

  locals {
    source   = target(self.source_arn, ["aws_sns_topic", "aws_s3_bucket"])
    is_topic = type_of(local.source) == "aws_sns_topic"
    triggers = local.is_topic ? referrers(local.source, "aws_sns_topic_subscription") : referrers(local.source, "aws_s3_bucket_notification")
  }

  fails {
    resource "aws_sns_topic" "alerts" {}
    resource "aws_lambda_permission" "alerts" {
      principal  = "sns.amazonaws.com"
      source_arn = aws_sns_topic.alerts.arn
    }
  }
  passes {
    resource "aws_sns_topic" "alerts" {}
    resource "aws_lambda_permission" "alerts" {
      principal  = "sns.amazonaws.com"
      source_arn = aws_sns_topic.alerts.arn
    }
    resource "aws_sns_topic_subscription" "alerts" {
      topic_arn = aws_sns_topic.alerts.arn
    }
  }
}

rule "aws-lambda-permission-replaced" {
  resource      = "aws_lambda_permission"
  when          = !ignores_changes(self, "principal") && !ignores_changes(self, "function_name")
  condition     = !local.is_account && !local.is_qualified
  error_message = "every plan will replace the permission: Lambda gives its principal back as an ARN, and its function without a qualifier"
  help          = "write an account as arn:aws:iam::ID:root, and put an alias or a version in qualifier"
  level         = "warning"
  kind          = "broken"
  summary       = "A permission is written in a form that Lambda rewrites, so every plan replaces it."
  source = [
    "https://github.com/hashicorp/terraform-provider-aws/issues/30722",
    "https://github.com/hashicorp/terraform-provider-aws/issues/38558",
    "https://github.com/hashicorp/terraform-provider-aws/issues/889",
  ]

  locals {
    is_account = matches(self.principal, "^[0-9]{12}$") || attribute_of(self.principal).name == "account_id"
    is_qualified = (
      matches(self.function_name, "^(arn:.*:function:)?[\\w-]+:[\\w-]+$") ||
      attribute_of(self.function_name) == { type = "aws_lambda_alias", name = "arn" }
    )
  }

  fails {
    resource "aws_lambda_permission" "partner" {
      principal = "111122223333"
    }
  }
  passes {
    resource "aws_lambda_permission" "partner" {
      principal = "arn:aws:iam::111122223333:root"
    }
  }
  fails {
    resource "aws_lambda_alias" "live" {
      name = "live"
    }
    resource "aws_lambda_permission" "events" {
      principal     = "events.amazonaws.com"
      function_name = aws_lambda_alias.live.arn
    }
  }
  passes {
    resource "aws_lambda_alias" "live" {
      name = "live"
    }
    resource "aws_lambda_permission" "events" {
      principal     = "events.amazonaws.com"
      function_name = "worker"
      qualifier     = aws_lambda_alias.live.name
    }
  }
}

rule "aws-lambda-layer-without-code" {
  resource      = "aws_lambda_layer_version"
  condition     = is_set(self.filename) || is_set(self.s3_bucket) && is_set(self.s3_key)
  error_message = "the apply will fail: a layer needs a filename, or both s3_bucket and s3_key"
  assumption    = "the layer does not exist yet"
  if_new        = true
  at            = self
  kind          = "refused"
  summary       = "A layer does not say where its archive is."
  source        = "the AWS provider 6.46.0, whose apply refuses it"

  fails {
    resource "aws_lambda_layer_version" "tools" {
      s3_bucket = "builds"
    }
  }
  passes {
    resource "aws_lambda_layer_version" "tools" {
      s3_bucket = "builds"
      s3_key    = "tools.zip"
    }
  }
}
