rule "aws-kms-key-usage" {
  resource      = "aws_kms_key"
  when          = local.usages != null
  condition     = contains(local.usages, value_or(self.key_usage, "ENCRYPT_DECRYPT"))
  error_message = "the key will be refused: for ${local.spec}, key_usage must be ${join(" or ", local.usages)}"
  help          = "set key_usage = \"${join("\" or \"", local.usages)}\""
  kind          = "refused"
  summary       = "A key's usage does not fit its spec."
  source        = "botocore 1.45.11, kms: CreateKey, KeyUsage"

  locals {
    spec = value_or(self.customer_master_key_spec, "SYMMETRIC_DEFAULT")
    usages = lookup({
      SYMMETRIC = ["ENCRYPT_DECRYPT"]
      RSA       = ["ENCRYPT_DECRYPT", "SIGN_VERIFY"]
      ECC       = ["SIGN_VERIFY", "KEY_AGREEMENT"]
      HMAC      = ["GENERATE_VERIFY_MAC"]
      DSA       = ["SIGN_VERIFY"]
      KEM       = ["ENCAPSULATE_DECAPSULATE"]
    }, split("_", trimprefix(local.spec, "ML_"))[0], null)
  }

  fails {
    resource "aws_kms_key" "signing" {
      customer_master_key_spec = "ECC_NIST_P256"
    }
  }
  passes {
    resource "aws_kms_key" "signing" {
      customer_master_key_spec = "ECC_NIST_P256"
      key_usage                = "SIGN_VERIFY"
    }
  }
  fails "ML-DSA only signs" {
    resource "aws_kms_key" "signing" {
      customer_master_key_spec = "ML_DSA_65"
    }
  }
  passes "ML-KEM encapsulates" {
    resource "aws_kms_key" "exchange" {
      customer_master_key_spec = "ML_KEM_768"
      key_usage                = "ENCAPSULATE_DECAPSULATE"
    }
  }
}

rule "aws-kms-rotation" {
  resource      = "aws_kms_key"
  when          = self.enable_key_rotation == true
  condition     = value_or(self.customer_master_key_spec, "SYMMETRIC_DEFAULT") == "SYMMETRIC_DEFAULT"
  error_message = "rotation will be refused: only symmetric encryption keys rotate, and this is ${self.customer_master_key_spec}"
  help          = "remove enable_key_rotation"
  at            = self.enable_key_rotation
  kind          = "refused"
  summary       = "Rotation is turned on for an asymmetric or HMAC key."
  source        = "botocore 1.45, kms: EnableKeyRotation"

  fails {
    resource "aws_kms_key" "signing" {
      customer_master_key_spec = "RSA_2048"
      enable_key_rotation      = true
    }
  }
  passes {
    resource "aws_kms_key" "signing" {
      customer_master_key_spec = "RSA_2048"
      enable_key_rotation      = false
    }
  }
}

rule "aws-kms-alias-name" {
  resource = "aws_kms_alias"
  when     = is_set(self.name)
  condition = (
    startswith(self.name, "alias/") &&
    !startswith(self.name, "alias/aws/") &&
    !matches(self.name, "[^A-Za-z0-9/_-]")
  )
  error_message = "the alias will be refused: \"${self.name}\" must start with alias/, not with alias/aws/, and hold only letters, digits, /, _ and -"
  kind          = "refused"
  summary       = "An alias lacks its prefix, has the reserved one, or holds a dot or a space."
  source        = "botocore 1.45, kms: CreateAlias, AliasName"

  fails {
    resource "aws_kms_alias" "logs" {
      name = "logs"
    }
  }
  passes {
    resource "aws_kms_alias" "logs" {
      name = "alias/logs"
    }
  }
}

rule "aws-kms-replica-of-regional-key" {
  resource      = "aws_kms_replica_key"
  condition     = value_or(local.primary.multi_region, false) && !same_region(self, local.primary)
  error_message = "the replica will be refused: ${local.primary} must be a multi-region key in another region"
  help          = "create the primary key with multi_region = true, and the replica through a provider for another region"
  at            = self.primary_key_arn
  kind          = "refused"
  summary       = "A replica's primary key is not multi-region, or is in the same region."
  source        = "botocore 1.45, kms: ReplicateKey"

  locals {
    primary = target(self.primary_key_arn, "aws_kms_key")
  }

  fails {
    resource "aws_kms_key" "main" {}
    resource "aws_kms_replica_key" "copy" {
      region          = "eu-west-2"
      primary_key_arn = aws_kms_key.main.arn
    }
  }
  passes {
    resource "aws_kms_key" "main" {
      multi_region = true
    }
    resource "aws_kms_replica_key" "copy" {
      region          = "eu-west-2"
      primary_key_arn = aws_kms_key.main.arn
    }
  }
}

rule "aws-kms-alias-without-prefix" {
  resource = [
    "aws_s3_bucket_server_side_encryption_configuration",
    "aws_sqs_queue",
    "aws_sns_topic",
    "aws_ssm_parameter",
    "aws_secretsmanager_secret",
    "aws_kinesis_stream",
  ]
  for_each = try(
    flatten(self.rule[*].apply_server_side_encryption_by_default)[*].kms_master_key_id,
    [self.kms_master_key_id],
    [self.kms_key_id],
    [self.key_id],
  )
  when          = type_of(self) != "aws_ssm_parameter" || self.type == "SecureString"
  condition     = !matches(each.value, "^aws/[a-z0-9-]+$")
  error_message = "KMS finds no key ${each.value}: an alias starts with alias/"
  help          = "write alias/${each.value}"
  at            = each.value
  level         = "warning"
  kind          = "broken"
  summary       = "An AWS managed key is named as the console shows it, without alias/."
  source = [
    "botocore 1.45.8, kms: DescribeKey, KeyId",
    "https://github.com/hashicorp/terraform-provider-aws/issues/38110",
    "https://github.com/aws/aws-cli/issues/4507",
    "the AWS provider at 021e60b, ssm/parameter.go: resourceParameterCreate",
  ]

  fails {
    resource "aws_s3_bucket_server_side_encryption_configuration" "uploads" {
      rule {
        apply_server_side_encryption_by_default {
          kms_master_key_id = "aws/s3"
        }
      }
    }
  }
  fails "parameter" {
    resource "aws_ssm_parameter" "token" {
      type   = "SecureString"
      key_id = "aws/ssm"
    }
  }
  passes {
    resource "aws_sqs_queue" "jobs" {
      kms_master_key_id = "alias/aws/sqs"
    }
    resource "aws_sns_topic" "alerts" {}
  }

  passes "the provider sends only a SecureString's key" {
    resource "aws_ssm_parameter" "name" {
      type   = "String"
      key_id = "aws/ssm"
    }
  }
}

rule "aws-kms-asymmetric-for-storage" {
  resource      = "aws_kms_key"
  when          = value_or(self.customer_master_key_spec, "SYMMETRIC_DEFAULT") != "SYMMETRIC_DEFAULT"
  condition     = length(local.users) == 0
  error_message = "${local.users[0]} cannot use this key: services encrypt only with SYMMETRIC_DEFAULT keys"
  help          = "give the service a key of its own, with no customer_master_key_spec"
  at            = self.customer_master_key_spec
  kind          = "refused"
  summary       = "A service is to encrypt its data with an asymmetric or HMAC key."
  source = [
    "AWS KMS Developer Guide, Creating keys",
    "the AWS provider at 021e60b, ssm/parameter.go: resourceParameterCreate",
  ]

  locals {
    users = (
      concat(
        referrers(self, "aws_sqs_queue", "kms_master_key_id"), referrers(self, "aws_sns_topic", "kms_master_key_id"),
        referrers(self, "aws_cloudwatch_log_group", "kms_key_id"), referrers(self, "aws_secretsmanager_secret", "kms_key_id"),
        referrers(self, "aws_ebs_volume", "kms_key_id"), referrers(self, "aws_efs_file_system", "kms_key_id"),
        referrers(self, "aws_db_instance", "kms_key_id"), referrers(self, "aws_rds_cluster", "kms_key_id"),
        [for it in referrers(self, "aws_ssm_parameter", "key_id") : it if it.type == "SecureString"],
        referrers(self, "aws_s3_bucket_server_side_encryption_configuration"),
      )
    )
  }

  fails {
    resource "aws_kms_key" "main" {
      customer_master_key_spec = "RSA_2048"
    }
    resource "aws_sqs_queue" "jobs" {
      kms_master_key_id = aws_kms_key.main.id
    }
  }
  passes {
    resource "aws_kms_key" "main" {
      customer_master_key_spec = "SYMMETRIC_DEFAULT"
    }
    resource "aws_sqs_queue" "jobs" {
      kms_master_key_id = aws_kms_key.main.id
    }
  }

  fails "a parameter that is encrypted" {
    resource "aws_kms_key" "main" {
      customer_master_key_spec = "RSA_2048"
    }
    resource "aws_ssm_parameter" "name" {
      type   = "SecureString"
      key_id = aws_kms_key.main.arn
    }
  }

  passes "the provider sends only a SecureString's key" {
    resource "aws_kms_key" "main" {
      customer_master_key_spec = "RSA_2048"
    }
    resource "aws_ssm_parameter" "name" {
      type   = "String"
      key_id = aws_kms_key.main.arn
    }
  }
}

rule "aws-kms-alias-for-key" {
  resource = ["aws_kms_grant", "aws_kms_key_policy", "aws_kms_alias"]
  condition = (
    !matches(local.key, "(^|:)alias/") &&
    !(attribute_of(local.key).type == "aws_kms_alias" && contains(["arn", "id"], attribute_of(local.key).name))
  )
  error_message = "it will be refused: KMS takes the key's id or ARN here, and no alias"
  help          = "give the key's arn, or the alias's target_key_arn"
  at            = local.key
  kind          = "refused"
  summary       = "An alias stands where KMS takes only a key."
  source        = "botocore 1.45.8, kms: CreateGrant, KeyId; PutKeyPolicy, KeyId; CreateAlias, TargetKeyId"

  locals {
    key = type_of(self) == "aws_kms_alias" ? self.target_key_id : self.key_id
  }

  fails {
    resource "aws_kms_grant" "app" {
      key_id = "alias/app"
    }
  }
  passes {
    resource "aws_kms_grant" "app" {
      key_id = "1234abcd-12ab-34cd-56ef-1234567890ab"
    }
  }
}

rule "aws-kms-alias-replaces" {
  resource = [
    "aws_db_instance", "aws_rds_cluster", "aws_docdb_cluster", "aws_redshift_cluster",
    "aws_elasticache_replication_group", "aws_ebs_volume", "aws_efs_file_system",
  ]
  when          = is_set(self.kms_key_id) && !ignores_changes(self, "kms_key_id")
  condition     = !matches(self.kms_key_id, "(^|:)alias/") && !local.is_alias
  error_message = "every plan will replace it, with its data: AWS gives back the ARN of the key, and not the alias"
  help          = "give the key's ARN, or the alias's target_key_arn"
  at            = self.kms_key_id
  level         = "warning"
  kind          = "broken"
  summary       = "A store's key is given by an alias, so every plan replaces the store."
  source = [
    "https://github.com/terraform-aws-modules/terraform-aws-rds/issues/454",
    "https://github.com/hashicorp/terraform-provider-aws/issues/25713",
    "https://github.com/hashicorp/terraform-provider-aws/issues/2407",
  ]

  locals {
    is_alias = (
      endswith(attribute_of(self.kms_key_id).type, "aws_kms_alias") &&
      contains(["arn", "id"], attribute_of(self.kms_key_id).name)
    )
  }

  fails {
    resource "aws_kms_alias" "data" {}
    resource "aws_ebs_volume" "data" {
      kms_key_id = aws_kms_alias.data.arn
    }
  }
  passes {
    resource "aws_kms_alias" "data" {}
    resource "aws_ebs_volume" "data" {
      kms_key_id = aws_kms_alias.data.target_key_arn
    }
  }
}
