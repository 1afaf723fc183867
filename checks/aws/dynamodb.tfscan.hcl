rule "aws-dynamodb-unused-attribute" {
  resource      = "aws_dynamodb_table"
  for_each      = self.attribute
  when          = !ignores_changes(self, "global_secondary_index")
  condition     = contains(local.keys, each.value.name)
  at            = each.value.name
  error_message = "the plan will fail: the attribute ${each.value.name} is no key of the table or of an index"
  help          = "remove the block: only keys are declared"
  summary       = "A table declares an attribute that is not a key."
  kind          = "invalid"
  source        = "the AWS provider 6.46.0, whose error reads: all attributes must be indexed"

  locals {
    keys = flatten([
      self.hash_key, value_or(self.range_key, ""), self.local_secondary_index[*].range_key,
      [for index in self.global_secondary_index : [value_or(index.hash_key, ""), value_or(index.range_key, ""), value_or(index.key_schema, [])[*].attribute_name]],
    ])
  }

  fails {
    resource "aws_dynamodb_table" "orders" {
      hash_key = "id"
      attribute {
        name = "id"
      }
      attribute {
        name = "total"
      }
    }
  }

  passes {
    resource "aws_dynamodb_table" "orders" {
      hash_key = "id"
      attribute {
        name = "id"
      }
      attribute {
        name = "total"
      }
      range_key = "total"
    }
  }
}

rule "aws-dynamodb-undeclared-key" {
  resource = "aws_dynamodb_table"
  for_each = flatten([
    self.hash_key, self.range_key, self.local_secondary_index[*].range_key,
    [for index in self.global_secondary_index : [index.hash_key, index.range_key, value_or(index.key_schema, [])[*].attribute_name]],
  ])
  when          = is_set(each.value) && !is_set(self.restore_source_name) && !is_set(self.restore_source_table_arn) && !is_set(self.restore_backup_arn)
  condition     = contains(value_or(self.attribute, [])[*].name, each.value)
  at            = each.value
  error_message = "the plan will fail: the key ${each.value} has no attribute block"
  help          = "add an attribute block with its name and type"
  summary       = "A table or an index has a key that is not declared."
  kind          = "invalid"
  source        = "the AWS provider 6.46.0, whose error reads: all indexes must match a defined attribute"

  fails {
    resource "aws_dynamodb_table" "orders" {
      hash_key = "id"
      attribute {
        name = "ID"
      }
    }
  }

  passes {
    resource "aws_dynamodb_table" "orders" {
      hash_key = "id"
      attribute {
        name = "id"
      }
    }
  }
}

rule "aws-dynamodb-same-keys" {
  resource      = "aws_dynamodb_table"
  for_each      = concat([self], self.global_secondary_index)
  when          = is_set(each.value.range_key) && is_set(each.value.hash_key)
  condition     = each.value.hash_key != each.value.range_key
  at            = each.value.range_key
  error_message = "DynamoDB refuses ${each.value.range_key} as both the hash key and the range key"
  help          = "remove range_key"
  summary       = "A table or an index has one attribute as both of its keys."
  kind          = "refused"
  source        = "AWS's error, as public repositories quote it: Both the Hash Key and the Range Key element in the KeySchema have the same name"

  fails {
    resource "aws_dynamodb_table" "orders" {
      hash_key  = "id"
      range_key = "id"
    }
  }

  passes {
    resource "aws_dynamodb_table" "orders" {
      hash_key  = "id"
      range_key = "created"
    }
  }
}

rule "aws-dynamodb-missing-capacity" {
  resource      = "aws_dynamodb_table"
  for_each      = concat([self], self.global_secondary_index)
  when          = self.billing_mode == "PROVISIONED" && !is_set(self.restore_source_name) && !is_set(self.restore_source_table_arn) && !is_set(self.restore_backup_arn)
  condition     = value_or(each.value.read_capacity, 0) > 0 && value_or(each.value.write_capacity, 0) > 0
  at            = each.value
  error_message = "a provisioned table needs read_capacity and write_capacity, for itself and for each global index"
  help          = "set them, or billing_mode = \"PAY_PER_REQUEST\""
  assumption    = ignores_changes(self, "read_capacity") || ignores_changes(self, "billing_mode") || ignores_changes(self, "global_secondary_index") ? "the table does not exist yet" : null
  if_new        = true
  summary       = "A provisioned table or index has no capacity."
  kind          = "refused"
  source = [
    "the AWS provider 6.46.0, whose error reads: read capacity must be > 0 when billing mode is PROVISIONED",
    "botocore 1.45, dynamodb: RestoreTableFromBackup, ProvisionedThroughputOverride",
    "https://github.com/hashicorp/terraform-provider-aws/pull/47068",
  ]

  fails {
    resource "aws_dynamodb_table" "orders" {}
  }

  passes {
    resource "aws_dynamodb_table" "orders" {
      billing_mode = "PAY_PER_REQUEST"
    }
  }
  passes "restored from a backup" {
    resource "aws_dynamodb_table" "orders" {
      restore_backup_arn = "arn:aws:dynamodb:eu-west-1:123456789012:table/orders/backup/01700000000000-0a1b2c3d"
    }
  }
}

rule "aws-dynamodb-capacity-on-demand" {
  resource      = "aws_dynamodb_table"
  for_each      = concat([self], self.global_secondary_index)
  when          = self.billing_mode == "PAY_PER_REQUEST" && !ignores_changes(self, "read_capacity") && !ignores_changes(self, "global_secondary_index")
  condition     = value_or(each.value.read_capacity, 0) == 0 && value_or(each.value.write_capacity, 0) == 0
  error_message = "an on-demand table has no capacity, so the provider refuses this or shows it as a change in every plan"
  help          = "remove read_capacity and write_capacity"
  assumption    = "the provider does not pass over it"
  summary       = "An on-demand table or index has a capacity."
  kind          = "broken"
  source        = "botocore 1.45.8, dynamodb: CreateTable, ProvisionedThroughput"

  fails {
    resource "aws_dynamodb_table" "orders" {
      billing_mode  = "PAY_PER_REQUEST"
      read_capacity = 5
    }
  }

  passes {
    resource "aws_dynamodb_table" "orders" {
      billing_mode = "PAY_PER_REQUEST"
    }
  }
}

rule "aws-dynamodb-projection" {
  resource      = "aws_dynamodb_table"
  for_each      = concat(self.global_secondary_index, self.local_secondary_index)
  condition     = (each.value.projection_type == "INCLUDE") == is_set(each.value.non_key_attributes)
  at            = each.value.projection_type
  error_message = "DynamoDB needs non_key_attributes for the projection INCLUDE, and takes none for another"
  help = (
    each.value.projection_type == "INCLUDE" ? "list non_key_attributes, or use KEYS_ONLY or ALL" :
    "remove non_key_attributes, or set projection_type = \"INCLUDE\""
  )
  summary = "An index's projection does not agree with its list of attributes."
  kind    = "refused"
  source  = "botocore 1.45.8, dynamodb: Projection"

  fails {
    resource "aws_dynamodb_table" "orders" {
      global_secondary_index {
        projection_type    = "ALL"
        non_key_attributes = ["total"]
      }
    }
  }

  passes {
    resource "aws_dynamodb_table" "orders" {
      global_secondary_index {
        projection_type    = "INCLUDE"
        non_key_attributes = ["total"]
      }
    }
  }
}

rule "aws-dynamodb-local-index-needs-range" {
  resource      = "aws_dynamodb_table"
  when          = is_set(self.local_secondary_index)
  condition     = is_set(self.range_key)
  at            = self.local_secondary_index
  error_message = "DynamoDB refuses a local index on a table that has no range key"
  help          = "give the table a range_key, or make the index global"
  summary       = "A table with no range key has a local index."
  kind          = "refused"
  source        = "AWS's error, as public repositories quote it: Table KeySchema does not have a range key"

  fails {
    resource "aws_dynamodb_table" "orders" {
      local_secondary_index {
        range_key = "total"
      }
    }
  }

  passes {
    resource "aws_dynamodb_table" "orders" {
      range_key = "created"
      local_secondary_index {
        range_key = "total"
      }
    }
  }
}

rule "aws-dynamodb-duplicate-index" {
  resource      = "aws_dynamodb_table"
  for_each      = local.names
  condition     = !contains(slice(local.names, 0, each.key), each.value)
  at            = each.value
  error_message = "DynamoDB refuses two indexes named ${each.value}"
  help          = "rename one"
  assumption    = "the two blocks differ"
  summary       = "Two indexes of a table have one name."
  kind          = "refused"
  source        = "botocore 1.45.8, dynamodb: CreateTable, GlobalSecondaryIndexes"

  locals {
    names = concat(self.global_secondary_index, self.local_secondary_index)[*].name
  }

  fails {
    resource "aws_dynamodb_table" "orders" {
      global_secondary_index {
        name     = "by-user"
        hash_key = "user"
      }
      global_secondary_index {
        name     = "by-user"
        hash_key = "day"
      }
    }
  }

  passes {
    resource "aws_dynamodb_table" "orders" {
      global_secondary_index {
        name     = "by-user"
        hash_key = "user"
      }
      global_secondary_index {
        name     = "by-day"
        hash_key = "day"
      }
    }
  }
}

rule "aws-dynamodb-stream-view" {
  resource      = "aws_dynamodb_table"
  when          = value_or(self.stream_enabled, false)
  condition     = is_set(self.stream_view_type) && (!is_set(self.replica) || self.stream_view_type == "NEW_AND_OLD_IMAGES")
  at            = self.stream_enabled
  error_message = "DynamoDB needs a stream_view_type for a stream, and NEW_AND_OLD_IMAGES for a table with replicas"
  help          = is_written(self.replica) ? "set stream_view_type = \"NEW_AND_OLD_IMAGES\"" : "set stream_view_type"
  assumption    = is_written(self.replica) ? "the replicas do not exist yet" : null
  if_new        = true
  summary       = "A table's stream has no view type, or one that its replicas cannot use."
  kind          = "refused"
  source        = "botocore 1.45.8, dynamodb: StreamSpecification and CreateGlobalTable"

  fails {
    resource "aws_dynamodb_table" "orders" {
      stream_enabled = true
    }
  }

  passes {
    resource "aws_dynamodb_table" "orders" {
      stream_enabled   = true
      stream_view_type = "NEW_IMAGE"
    }
  }
  fails "there may be replicas" {
    variable "given" {}
    resource "aws_dynamodb_table" "main" {
      stream_enabled = true
      dynamic "replica" {
        for_each = var.given
        content {
          region_name = replica.value
        }
      }
    }
  }
}

rule "aws-dynamodb-ttl-attribute" {
  resource      = "aws_dynamodb_table"
  for_each      = self.ttl
  when          = each.value.enabled
  condition     = is_set(each.value.attribute_name)
  at            = each.value
  error_message = "a time to live needs the name of its attribute"
  help          = "set attribute_name"
  summary       = "A table's time to live is on, and names no attribute."
  kind          = "refused"
  source        = "https://github.com/hashicorp/terraform-provider-aws/pull/37991"

  fails {
    resource "aws_dynamodb_table" "orders" {
      ttl {
        enabled        = true
        attribute_name = ""
      }
    }
  }

  passes {
    resource "aws_dynamodb_table" "orders" {
      ttl {
        enabled        = true
        attribute_name = "expires"
      }
    }
  }
}

rule "aws-dynamodb-replica-region" {
  resource      = "aws_dynamodb_table"
  for_each      = self.replica
  condition     = each.value.region_name != region(self)
  at            = each.value.region_name
  error_message = "DynamoDB refuses a replica in the table's own region, ${region(self)}"
  help          = "list only the other regions"
  summary       = "A table has a replica in its own region."
  kind          = "refused"
  source        = "AWS's error, as public repositories quote it: Cannot add or delete the local region through ReplicaUpdates"

  fails {
    provider "aws" {
      region = "eu-west-1"
    }
    resource "aws_dynamodb_table" "orders" {
      replica {
        region_name = "eu-west-1"
      }
    }
  }

  passes {
    provider "aws" {
      region = "eu-west-1"
    }
    resource "aws_dynamodb_table" "orders" {
      replica {
        region_name = "eu-west-2"
      }
    }
  }
}

rule "aws-dynamodb-replica-needs-scaling" {
  resource      = "aws_dynamodb_table"
  when          = is_set(self.replica)
  condition     = self.billing_mode != "PROVISIONED"
  error_message = "DynamoDB adds replicas only to a table that is on demand or whose write capacity already scales"
  help          = "set billing_mode = \"PAY_PER_REQUEST\", or add the replicas in a later apply"
  assumption    = "the table does not exist yet"
  if_new        = true
  summary       = "A provisioned table is created with replicas."
  kind          = "refused"
  source        = "AWS's error, as public repositories quote it: Table write capacity should either be Pay-Per-Request or AutoScaled"

  fails {
    resource "aws_dynamodb_table" "orders" {
      replica {
        region_name = "eu-west-2"
      }
    }
  }

  passes {
    resource "aws_dynamodb_table" "orders" {
      billing_mode = "PAY_PER_REQUEST"
      replica {
        region_name = "eu-west-2"
      }
    }
  }
}

rule "aws-dynamodb-item-key" {
  resource      = "aws_dynamodb_table_item"
  for_each      = ["hash_key", "range_key"]
  when          = is_set(local.table[each.value])
  condition     = self[each.value] == local.table[each.value] && contains(keys(jsondecode(self.item)), local.table[each.value])
  at            = self.item
  error_message = "the item cannot be written: it must hold ${local.table[each.value]}, the ${each.value} of ${local.table}, and name it as its own"
  help          = "add the key to the item, and set ${each.value}"
  summary       = "An item lacks a key of its table."
  kind          = "refused"
  source        = "botocore 1.45.8, dynamodb: PutItem, Item"

  locals {
    table = target(self.table_name, "aws_dynamodb_table")
  }

  fails {
    resource "aws_dynamodb_table" "orders" {
      name     = "orders"
      hash_key = "id"
    }
    resource "aws_dynamodb_table_item" "first" {
      table_name = aws_dynamodb_table.orders.name
      hash_key   = "id"
      item       = jsonencode({ key = { S = "1" } })
    }
  }

  passes {
    resource "aws_dynamodb_table" "orders" {
      name     = "orders"
      hash_key = "id"
    }
    resource "aws_dynamodb_table_item" "first" {
      table_name = aws_dynamodb_table.orders.name
      hash_key   = "id"
      item       = jsonencode({ id = { S = "1" } })
    }
  }
}

rule "aws-dynamodb-item-types" {
  resource      = "aws_dynamodb_table_item"
  for_each      = target(self.table_name, "aws_dynamodb_table").attribute
  when          = contains(keys(local.item), each.value.name)
  condition     = try(keys(local.item[each.value.name]), []) == [each.value.type]
  error_message = "the item will be refused: its ${each.value.name} must be written as { \"${each.value.type}\": ... }"
  at            = self.item
  kind          = "refused"
  summary       = "An item's key is not of the type that its table declares."
  source        = "botocore 1.45.8, dynamodb: PutItem, Item"

  locals {
    item = jsondecode(self.item)
  }

  fails {
    resource "aws_dynamodb_table" "main" {
      name = "main"
      attribute {
        name = "id"
        type = "S"
      }
    }
    resource "aws_dynamodb_table_item" "first" {
      table_name = aws_dynamodb_table.main.name
      item       = jsonencode({ id = { N = "1" } })
    }
  }
  passes {
    resource "aws_dynamodb_table" "main" {
      name = "main"
      attribute {
        name = "id"
        type = "S"
      }
    }
    resource "aws_dynamodb_table_item" "first" {
      table_name = aws_dynamodb_table.main.name
      item       = jsonencode({ id = { S = "1" } })
    }
  }
}

rule "aws-dynamodb-ttl-not-a-number" {
  resource      = "aws_dynamodb_table"
  for_each      = self.ttl
  when          = each.value.enabled == true
  condition     = alltrue([for it in self.attribute : it.type == "N" if it.name == each.value.attribute_name])
  error_message = "no item ever expires: ${each.value.attribute_name} is not declared as a number, and a time to live is one in epoch seconds"
  help          = "name an attribute that holds a number in attribute_name"
  at            = each.value.attribute_name
  kind          = "broken"
  summary       = "A table's time to live is on an attribute that is not a number."
  source        = "botocore 1.45.8, dynamodb: UpdateTimeToLive"

  fails {
    resource "aws_dynamodb_table" "main" {
      attribute {
        name = "expires"
        type = "S"
      }
      ttl {
        enabled        = true
        attribute_name = "expires"
      }
    }
  }
  passes {
    resource "aws_dynamodb_table" "main" {
      attribute {
        name = "expires"
        type = "N"
      }
      ttl {
        enabled        = true
        attribute_name = "expires"
      }
    }
  }
}

rule "aws-dynamodb-replica-key" {
  resource      = "aws_dynamodb_table"
  for_each      = self.replica
  when          = anytrue([for it in self.server_side_encryption : it.enabled && is_set(it.kms_key_arn)])
  condition     = is_written(each.value.kms_key_arn)
  error_message = "the replica in ${each.value.region_name} will be refused: it needs a KMS key in its region, as the table has one"
  help          = "set kms_key_arn in the replica block"
  at            = each.value
  level         = "warning"
  kind          = "refused"
  summary       = "A table has a key of its own, and one of its replicas has none."
  source        = "cdk-preflight 0.0.143, pf-dynamodb-global-table-replica-sse-key-coverage"

  fails {
    resource "aws_dynamodb_table" "main" {
      server_side_encryption {
        enabled     = true
        kms_key_arn = "arn:aws:kms:eu-west-1:111122223333:key/a"
      }
      replica {
        region_name = "us-east-1"
      }
    }
  }
  passes {
    resource "aws_dynamodb_table" "main" {
      server_side_encryption {
        enabled     = true
        kms_key_arn = "arn:aws:kms:eu-west-1:111122223333:key/a"
      }
      replica {
        region_name = "us-east-1"
        kms_key_arn = "arn:aws:kms:us-east-1:111122223333:key/b"
      }
    }
  }
}

rule "aws-dynamodb-key-unused" {
  resource      = "aws_dynamodb_table"
  for_each      = self.server_side_encryption
  when          = each.value.enabled == false
  condition     = !is_set(each.value.kms_key_arn)
  error_message = "the key is not used: with enabled = false, the table is encrypted with a key that AWS owns"
  help          = "set enabled = true"
  level         = "warning"
  kind          = "broken"
  summary       = "A table names a KMS key, and turns encryption with it off."
  source        = "botocore 1.45.8, dynamodb: SSESpecification, Enabled"

  fails {
    resource "aws_dynamodb_table" "main" {
      server_side_encryption {
        enabled     = false
        kms_key_arn = "arn:aws:kms:eu-west-1:111122223333:key/a"
      }
    }
  }
  passes {
    resource "aws_dynamodb_table" "main" {
      server_side_encryption {
        enabled     = true
        kms_key_arn = "arn:aws:kms:eu-west-1:111122223333:key/a"
      }
    }
  }
}
