rule "aws-efs-throughput" {
  resource = "aws_efs_file_system"
  for_each = {
    "provisioned throughput needs provisioned_throughput_in_mibps" = {
      is_so = self.throughput_mode == "provisioned" && value_or(self.provisioned_throughput_in_mibps, 0) == 0
      help  = "set provisioned_throughput_in_mibps, or another throughput_mode"
    }
    "maxIO does not go with elastic throughput or one zone" = {
      is_so = value_or(self.performance_mode, "") == "maxIO" && (self.throughput_mode == "elastic" || is_set(self.availability_zone_name))
      help  = "set performance_mode = \"generalPurpose\""
    }
    "the archive class needs elastic throughput" = {
      is_so = self.throughput_mode != "elastic" && anytrue([for policy in self.lifecycle_policy : is_set(policy.transition_to_archive)])
      help  = "set throughput_mode = \"elastic\", or remove transition_to_archive"
    }
  }
  condition     = !each.value.is_so
  error_message = "EFS refuses the file system: ${each.key}"
  help          = each.value.help
  summary       = "A file system's throughput mode does not fit its other settings."
  kind          = "refused"
  source        = "botocore 1.45.8, efs: CreateFileSystem and PutLifecycleConfiguration"

  fails {
    resource "aws_efs_file_system" "shared" {
      throughput_mode = "provisioned"
    }
  }

  passes {
    resource "aws_efs_file_system" "shared" {
      throughput_mode                 = "provisioned"
      provisioned_throughput_in_mibps = 64
    }
  }
}

rule "aws-efs-lifecycle-policy" {
  resource      = "aws_efs_file_system"
  for_each      = self.lifecycle_policy
  condition     = length([for name in ["transition_to_ia", "transition_to_archive", "transition_to_primary_storage_class"] : name if is_set(each.value[name])]) <= 1
  at            = each.value
  error_message = "EFS refuses a lifecycle policy with more than one transition"
  help          = "write one lifecycle_policy block for each"
  summary       = "A lifecycle policy has several transitions."
  kind          = "refused"
  source        = "awsdocs/aws-cloudformation-user-guide at 19dc52cd, aws-resource-efs-filesystem.md"

  fails {
    resource "aws_efs_file_system" "shared" {
      lifecycle_policy {
        transition_to_ia                    = "AFTER_30_DAYS"
        transition_to_primary_storage_class = "AFTER_1_ACCESS"
      }
    }
  }

  passes {
    resource "aws_efs_file_system" "shared" {
      lifecycle_policy {
        transition_to_ia = "AFTER_30_DAYS"
      }
      lifecycle_policy {
        transition_to_primary_storage_class = "AFTER_1_ACCESS"
      }
    }
  }
}

rule "aws-efs-access-point-directory" {
  resource      = "aws_efs_access_point"
  for_each      = self.root_directory
  when          = value_or(each.value.path, "/") != "/"
  condition     = is_set(each.value.creation_info)
  at            = each.value.path
  error_message = "mounts will fail: EFS creates ${each.value.path} only if the access point has creation_info"
  help          = "add creation_info, with an owner and permissions"
  assumption    = "nothing else creates the directory"
  summary       = "An access point's directory is never created."
  kind          = "broken"
  source        = "botocore 1.45.8, efs: RootDirectory, CreationInfo"

  fails {
    resource "aws_efs_access_point" "app" {
      root_directory {
        path = "/app"
      }
    }
  }

  passes {
    resource "aws_efs_access_point" "app" {
      root_directory {
        path = "/app"
        creation_info {
          permissions = "755"
        }
      }
    }
  }
}

rule "aws-efs-mount-target-zone" {
  resource      = "aws_efs_mount_target"
  when          = is_set(local.system.availability_zone_name)
  condition     = local.subnet.availability_zone == local.system.availability_zone_name
  at            = self.subnet_id
  error_message = "EFS refuses a mount target in ${local.subnet.availability_zone} for a file system that is only in ${local.system.availability_zone_name}"
  help          = "use a subnet of that zone"
  summary       = "A One Zone file system has a mount target in another zone."
  kind          = "refused"
  source        = "botocore 1.45.8, efs: CreateMountTarget"

  locals {
    system = target(self.file_system_id, "aws_efs_file_system")
    subnet = target(self.subnet_id, "aws_subnet")
  }

  fails {
    resource "aws_efs_file_system" "shared" {
      availability_zone_name = "eu-west-1a"
    }
    resource "aws_subnet" "a" {
      availability_zone = "eu-west-1b"
    }
    resource "aws_efs_mount_target" "a" {
      file_system_id = aws_efs_file_system.shared.id
      subnet_id      = aws_subnet.a.id
    }
  }

  passes {
    resource "aws_efs_file_system" "shared" {
      availability_zone_name = "eu-west-1a"
    }
    resource "aws_subnet" "a" {
      availability_zone = "eu-west-1a"
    }
    resource "aws_efs_mount_target" "a" {
      file_system_id = aws_efs_file_system.shared.id
      subnet_id      = aws_subnet.a.id
    }
  }
}

rule "aws-efs-no-mount-target" {
  resource      = ["aws_ecs_task_definition", "aws_lambda_function"]
  for_each      = type_of(self) == "aws_lambda_function" ? [for config in self.file_system_config : target(config.arn, "aws_efs_access_point").file_system_id] : flatten(self.volume[*].efs_volume_configuration)[*].file_system_id
  condition     = length(referrers(local.system, "aws_efs_mount_target")) > 0
  error_message = "${local.system} cannot be mounted: it has no mount target"
  help          = "add an aws_efs_mount_target in each zone of the workload"
  summary       = "A workload mounts a file system that has no mount target."
  kind          = "broken"
  source        = "awsdocs/aws-lambda-developer-guide at c5ea10a, configuration-filesystem.md"

  locals {
    system = target(each.value, "aws_efs_file_system")
  }

  fails {
    resource "aws_efs_file_system" "shared" {}
    resource "aws_ecs_task_definition" "api" {
      volume {
        efs_volume_configuration {
          file_system_id = aws_efs_file_system.shared.id
        }
      }
    }
  }

  passes {
    resource "aws_efs_file_system" "shared" {}
    resource "aws_efs_mount_target" "a" {
      file_system_id = aws_efs_file_system.shared.id
    }
    resource "aws_ecs_task_definition" "api" {
      volume {
        efs_volume_configuration {
          file_system_id = aws_efs_file_system.shared.id
        }
      }
    }
  }
}
