rule "aws-redshift-node-type" {
  resource      = "aws_redshift_cluster"
  condition     = contains(offered("node-types", "redshift"), self.node_type)
  error_message = "Redshift has no node type ${self.node_type}"
  help          = "it has ${offered("node-types", "redshift")}"
  assumption    = "the cluster does not exist yet, and AWS has not added the type since ${offerings_date()}"
  summary       = "A cluster has a node type that Redshift does not offer."
  if_new        = true
  kind          = "refused"
  source        = "cfn-lint 1.64.0, aws_redshift_cluster/nodetype_enum.json"

  fails {
    resource "aws_redshift_cluster" "main" {
      node_type = "dc1.large"
    }
  }

  passes {
    resource "aws_redshift_cluster" "main" {
      node_type = "ra3.large"
    }
  }
}

rule "aws-redshift-password" {
  resource      = ["aws_redshift_cluster", "aws_redshiftserverless_namespace"]
  when          = is_set(local.password)
  condition     = length_between(local.password, 8, 64) && alltrue([for class in ["[a-z]", "[A-Z]", "[0-9]"] : matches(local.password, class)]) && !matches(local.password, "[/@\"' \\\\]")
  at            = local.password
  error_message = "Redshift needs a password of 8 to 64 characters, with both cases and a digit, and no quote, slash, at sign or space"
  help          = "change it, or let Redshift manage it"
  summary       = "A Redshift password is weak, or holds a character that is refused."
  kind          = "refused"
  source        = "botocore 1.45.8, redshift: CreateCluster, MasterUserPassword"

  locals {
    password = try(self.master_password, self.admin_user_password)
  }

  fails {
    resource "aws_redshift_cluster" "main" {
      master_password = "warehouse1"
    }
  }

  passes {
    resource "aws_redshift_cluster" "main" {
      master_password = "Warehouse1"
    }
  }
}

rule "aws-redshift-ra3-setting" {
  resource = "aws_redshift_cluster"
  for_each = {
    "automated snapshots cannot be switched off" = {
      is_so = value_or(self.automated_snapshot_retention_period, 1) == 0
      help  = "set automated_snapshot_retention_period to at least 1"
    }
    "the port must be within 5431-5455 or 8191-8215" = {
      is_so = !contains(concat(range(5431, 5456), range(8191, 8216)), value_or(self.port, 5439))
      help  = "set port = 5439, or another in those ranges"
    }
  }
  when          = matches(self.node_type, "^(ra3|rg)\\.")
  condition     = !each.value.is_so
  error_message = "on ${self.node_type} nodes ${each.key}"
  help          = each.value.help
  assumption    = "the cluster does not exist yet"
  if_new        = true
  summary       = "A cluster on RA3 nodes has no snapshots, or a port outside their ranges."
  kind          = "refused"
  source        = "botocore 1.45.8, redshift: CreateCluster, AutomatedSnapshotRetentionPeriod and Port"

  fails {
    resource "aws_redshift_cluster" "main" {
      node_type = "ra3.large"
      port      = 5500
    }
  }

  passes {
    resource "aws_redshift_cluster" "main" {
      node_type = "ra3.large"
      port      = 5439
    }
  }
}

rule "aws-redshift-serverless-capacity" {
  resource      = "aws_redshiftserverless_workgroup"
  when          = value_or(self.base_capacity, 0) > 0
  condition     = (self.base_capacity == 4 || self.base_capacity % 8 == 0) && (value_or(self.max_capacity, -1) <= 0 || self.max_capacity >= self.base_capacity)
  at            = self.base_capacity
  error_message = "Redshift refuses a base capacity of ${self.base_capacity}"
  help          = "use 4 or a multiple of 8, and no more than max_capacity"
  summary       = "A workgroup's base capacity is not one that Redshift offers."
  kind          = "refused"
  source        = "the npm package cdk-preflight 0.0.143, its rules on BaseCapacity"

  fails {
    resource "aws_redshiftserverless_workgroup" "main" {
      base_capacity = 10
    }
  }

  passes {
    resource "aws_redshiftserverless_workgroup" "main" {
      base_capacity = 16
    }
  }
}

rule "aws-redshift-missing-credentials" {
  resource      = "aws_redshift_cluster"
  when          = !is_set(self.snapshot_identifier) && !is_set(self.snapshot_arn)
  condition     = is_set(self.master_username) && (is_set(self.master_password) || is_written(self.master_password_wo) || value_or(self.manage_master_password, false))
  error_message = "the apply will fail: a new cluster needs a master user and a password"
  help          = "set master_username, and master_password or manage_master_password"
  assumption    = "the cluster does not exist yet"
  if_new        = true
  at            = self
  kind          = "refused"
  summary       = "A new Redshift cluster lacks its user or its password."
  source        = "the AWS provider 6.46.0, whose apply refuses it"

  fails {
    resource "aws_redshift_cluster" "sales" {
      master_username = "owner"
    }
  }
  passes {
    resource "aws_redshift_cluster" "sales" {
      master_username        = "owner"
      manage_master_password = true
    }
  }
}

rule "aws-redshift-relocation-with-multi-az" {
  resource      = "aws_redshift_cluster"
  when          = self.multi_az == true
  condition     = self.availability_zone_relocation_enabled != true
  error_message = "the plan will fail: a Multi-AZ cluster cannot also have relocation"
  help          = "remove availability_zone_relocation_enabled"
  kind          = "invalid"
  summary       = "A Redshift cluster has both Multi-AZ and relocation."
  source        = "the AWS provider 6.46.0, whose plan refuses it"

  fails {
    resource "aws_redshift_cluster" "sales" {
      multi_az                             = true
      availability_zone_relocation_enabled = true
    }
  }
  passes {
    resource "aws_redshift_cluster" "sales" {
      multi_az = true
    }
  }
}
