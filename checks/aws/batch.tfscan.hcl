rule "aws-batch-compute-resources" {
  resource = "aws_batch_compute_environment"
  for_each = length(self.compute_resources) == 0 ? {} : {
    "Fargate takes no instance type, instance role, allocation strategy, launch template or minimum" = {
      is_so = local.on_fargate && (is_set(local.compute.instance_type) || is_set(local.compute.instance_role) || is_set(local.compute.allocation_strategy) || is_set(local.compute.launch_template) || value_or(local.compute.min_vcpus, 0) > 0)
      help  = "remove those from compute_resources"
    }
    "Fargate needs a security group" = {
      is_so = local.on_fargate && !is_set(local.compute.security_group_ids)
      help  = "set security_group_ids"
    }
    "EC2 needs an instance role and an instance type" = {
      is_so = contains(["EC2", "SPOT"], upper(local.compute.type)) && !(is_set(local.compute.instance_role) && is_set(local.compute.instance_type))
      help  = "set instance_role and instance_type"
    }
    "Spot with the strategy BEST_FIT needs spot_iam_fleet_role" = {
      is_so = upper(local.compute.type) == "SPOT" && value_or(local.compute.allocation_strategy, "BEST_FIT") == "BEST_FIT" && !is_set(local.compute.spot_iam_fleet_role)
      help  = "set spot_iam_fleet_role, or allocation_strategy = \"SPOT_PRICE_CAPACITY_OPTIMIZED\""
    }
    "min_vcpus is above max_vcpus" = {
      is_so = is_set(local.compute.max_vcpus) && value_or(local.compute.min_vcpus, 0) > local.compute.max_vcpus
      help  = "lower min_vcpus, or raise max_vcpus"
    }
    "Batch has no burstable instance types" = {
      is_so = anytrue([for type in value_or(local.compute.instance_type, []) : matches(type, "^t\\d")])
      help  = "use a family such as m6i or c6i in instance_type"
    }
  }
  condition     = !each.value.is_so
  error_message = "Batch refuses the compute resources: ${each.key}"
  help          = each.value.help
  summary       = "A compute environment's settings do not fit its type."
  kind          = "refused"
  source        = "botocore 1.45.8, batch: ComputeResource"

  locals {
    compute    = self.compute_resources[0]
    on_fargate = startswith(upper(local.compute.type), "FARGATE")
  }

  fails {
    resource "aws_batch_compute_environment" "main" {
      compute_resources {
        type               = "FARGATE"
        security_group_ids = ["sg-0a"]
        instance_type      = ["optimal"]
      }
    }
  }

  passes {
    resource "aws_batch_compute_environment" "main" {
      compute_resources {
        type               = "FARGATE"
        security_group_ids = ["sg-0a"]
      }
    }
  }
}

rule "aws-batch-mixed-queue" {
  resource      = "aws_batch_job_queue"
  condition     = alltrue(local.on_fargate) || !anytrue(local.on_fargate)
  error_message = "Batch refuses a queue with both Fargate and EC2 environments"
  help          = "make one queue for each"
  summary       = "A job queue mixes Fargate and EC2."
  kind          = "refused"
  source = [
    "botocore 1.45.8, batch: CreateJobQueue, computeEnvironmentOrder",
    "the AWS provider at 0160692, batch/compute_environment.go: compute_resources, type",
  ]

  locals {
    environments = concat(self.compute_environment_order[*].compute_environment, value_or(self.compute_environments, []))
    on_fargate   = [for arn in local.environments : anytrue([for compute in target(arn, "aws_batch_compute_environment").compute_resources : startswith(upper(compute.type), "FARGATE")])]
  }

  fails {
    resource "aws_batch_compute_environment" "a" {
      compute_resources {
        type = "FARGATE"
      }
    }
    resource "aws_batch_compute_environment" "b" {
      compute_resources {
        type = "SPOT"
      }
    }
    resource "aws_batch_job_queue" "main" {
      compute_environment_order {
        compute_environment = aws_batch_compute_environment.a.arn
      }
      compute_environment_order {
        compute_environment = aws_batch_compute_environment.b.arn
      }
    }
  }

  passes {
    resource "aws_batch_compute_environment" "a" {
      compute_resources {
        type = "FARGATE"
      }
    }
    resource "aws_batch_compute_environment" "b" {
      compute_resources {
        type = "FARGATE_SPOT"
      }
    }
    resource "aws_batch_job_queue" "main" {
      compute_environment_order {
        compute_environment = aws_batch_compute_environment.a.arn
      }
      compute_environment_order {
        compute_environment = aws_batch_compute_environment.b.arn
      }
    }
  }
  passes "the provider takes a type in either case" {
    resource "aws_batch_compute_environment" "a" {
      compute_resources {
        type = "fargate"
      }
    }
    resource "aws_batch_compute_environment" "b" {
      compute_resources {
        type = "FARGATE_SPOT"
      }
    }
    resource "aws_batch_job_queue" "main" {
      compute_environment_order {
        compute_environment = aws_batch_compute_environment.a.arn
      }
      compute_environment_order {
        compute_environment = aws_batch_compute_environment.b.arn
      }
    }
  }
}

rule "aws-batch-fargate-job" {
  resource = "aws_batch_job_definition"
  for_each = {
    "an executionRoleArn"                                               = is_set(local.container.executionRoleArn)
    "VCPU and MEMORY in resourceRequirements, as a pair that it offers" = contains([0.25, 0.5, 1, 2, 4, 8, 16, 32], local.cpus) && local.memory % 512 == 0 && local.memory >= local.cpus * 1920 && local.memory <= local.cpus * 8192
  }
  when          = contains(value_or(self.platform_capabilities, []), "FARGATE") && is_set(self.container_properties)
  condition     = each.value
  at            = self.container_properties
  error_message = "a job on Fargate needs ${each.key}"
  help = (
    each.key == "an executionRoleArn" ? "add executionRoleArn to container_properties" :
    "list VCPU and MEMORY in resourceRequirements, with 2048 to 8192 MiB for each vCPU"
  )
  summary = "A Fargate job lacks an execution role, or has a size that is not offered."
  kind    = "refused"
  source  = "botocore 1.45.8, batch: ContainerProperties and ResourceRequirement"

  locals {
    container = document(self, "container_properties")
    needs     = { for need in local.container.resourceRequirements : need.type => tonumber(need.value)... }
    cpus      = try(local.needs.VCPU[0], 0)
    memory    = try(local.needs.MEMORY[0], 0)
  }

  fails {
    resource "aws_batch_job_definition" "report" {
      platform_capabilities = ["FARGATE"]
      container_properties  = jsonencode({ executionRoleArn = "arn:aws:iam::123456789012:role/start", resourceRequirements = [{ type = "VCPU", value = "1" }, { type = "MEMORY", value = "1024" }] })
    }
  }

  passes {
    resource "aws_batch_job_definition" "report" {
      platform_capabilities = ["FARGATE"]
      container_properties  = jsonencode({ executionRoleArn = "arn:aws:iam::123456789012:role/start", resourceRequirements = [{ type = "VCPU", value = "1" }, { type = "MEMORY", value = "2048" }] })
    }
  }
}

rule "aws-batch-managed-without-resources" {
  resource      = "aws_batch_compute_environment"
  when          = is_set(self.type) && upper(self.type) == "MANAGED"
  condition     = is_set(self.compute_resources)
  error_message = "Batch refuses a managed environment that has no compute_resources"
  help          = "add a compute_resources block"
  at            = self.type
  kind          = "refused"
  summary       = "A managed compute environment does not say what to launch."
  source        = "botocore 1.45.8, batch: CreateComputeEnvironment, computeResources"

  fails {
    resource "aws_batch_compute_environment" "jobs" {
      type = "MANAGED"
    }
  }
  passes {
    resource "aws_batch_compute_environment" "jobs" {
      type = "UNMANAGED"
    }
  }
}

rule "aws-batch-properties-of-other-type" {
  resource      = "aws_batch_job_definition"
  for_each      = { container = "node_properties", multinode = "container_properties" }
  when          = self.type == each.key
  condition     = !is_set(self[each.value])
  error_message = "the apply will fail: a job of the type ${each.key} takes no ${each.value}"
  kind          = "refused"
  summary       = "A job definition has the properties of the other type of job."
  source        = "the AWS provider 6.46.0, whose apply refuses it"

  fails {
    resource "aws_batch_job_definition" "train" {
      type                 = "multinode"
      container_properties = jsonencode({ image = "trainer" })
    }
  }
  passes {
    resource "aws_batch_job_definition" "train" {
      type                 = "container"
      container_properties = jsonencode({ image = "trainer" })
    }
  }
}
