rule "aws-elasticache-node-type" {
  resource      = ["aws_elasticache_cluster", "aws_elasticache_replication_group"]
  when          = is_set(self.node_type)
  condition     = contains(offered("node-types", "elasticache"), self.node_type)
  error_message = "ElastiCache has no node type ${self.node_type}"
  help          = "use a current one, such as cache.t4g.micro"
  assumption    = startswith(self.node_type, "cache.") ? "the cache does not exist yet, and AWS has not added the type since ${offerings_date()}" : null
  summary       = "A cache has a node type that ElastiCache does not offer."
  if_new        = true
  kind          = "refused"
  source        = "cfn-lint 1.64.0, aws_elasticache_cachecluster/cachenodetype_enum.json"

  fails {
    resource "aws_elasticache_cluster" "main" {
      node_type = "t4g.micro"
    }
  }

  passes {
    resource "aws_elasticache_cluster" "main" {
      node_type = "cache.t4g.micro"
    }
  }
}

rule "aws-elasticache-version" {
  resource      = ["aws_elasticache_cluster", "aws_elasticache_replication_group"]
  when          = is_set(self.engine_version) && !matches(self.engine_version, "^(5\\.0|7\\.x)")
  condition     = contains(offered("elasticache-versions", local.engine), self.engine_version)
  at            = self.engine_version
  error_message = "ElastiCache has no version ${self.engine_version} of ${local.engine}"
  help          = "it has ${offered("elasticache-versions", local.engine)}"
  assumption    = local.engine != "memcached" && matches(self.engine_version, "^[6-9]\\.\\d+\\.") ? null : "the cache does not exist yet, and AWS has not added the version since ${offerings_date()}"
  if_new        = true
  summary       = "A cache has a version that its engine does not have."
  kind          = "refused"
  source = [
    "cfn-lint 1.64.0, aws_elasticache_cachecluster/engine_version.json",
    "the AWS provider 6.46.0, whose error reads: For Redis v6 or higher, use <major>.<minor>",
  ]

  locals {
    engine = lower(value_or(self.engine, "redis"))
  }

  fails {
    resource "aws_elasticache_replication_group" "main" {
      engine_version = "7.0.7"
    }
  }

  passes {
    resource "aws_elasticache_replication_group" "main" {
      engine_version = "7.0"
    }
  }
}

rule "aws-elasticache-parameter-family" {
  resource      = ["aws_elasticache_cluster", "aws_elasticache_replication_group"]
  when          = is_set(self.parameter_group_name) && !is_set(try(self.global_replication_group_id, null))
  condition     = startswith(local.family, "${local.engine}${local.major}") && !local.is_outdated
  at            = self.parameter_group_name
  error_message = "ElastiCache refuses a parameter group of the family ${local.family} for ${local.engine} ${local.major == "" ? "in its newest version" : self.engine_version}"
  help          = "make the group's family and engine_version agree"
  assumption    = local.is_outdated ? "the cache does not exist yet" : null
  if_new        = true
  summary       = "A cache's parameter group is for another engine or version."
  kind          = "refused"
  source        = "botocore 1.45.8, elasticache: CreateCacheParameterGroup, CacheParameterGroupFamily"

  locals {
    family = startswith(self.parameter_group_name, "default.") && is_known(self.parameter_group_name) ? trimprefix(self.parameter_group_name, "default.") : target(self.parameter_group_name, "aws_elasticache_parameter_group").family
    engine = lower(value_or(self.engine, "redis"))
    major  = try(regex(local.engine == "memcached" ? "^\\d+\\.\\d+" : "^\\d+", value_or(self.engine_version, "")), "")
    # With no version a new cache has the newest.
    is_outdated = local.major == "" && matches(local.family, "^(redis[2-6]|memcached1\\.[45])")
  }

  fails {
    resource "aws_elasticache_replication_group" "main" {
      engine_version       = "7.1"
      parameter_group_name = "default.redis6.x"
    }
  }

  passes {
    resource "aws_elasticache_replication_group" "main" {
      engine_version       = "7.1"
      parameter_group_name = "default.redis7"
    }
  }
}

rule "aws-elasticache-family-name" {
  resource      = "aws_elasticache_parameter_group"
  condition     = !matches(self.family, "^(redis(5|6|6\\.\\d|7\\..*)|valkey\\d+\\..*|redis|valkey|memcached)$")
  error_message = "ElastiCache has no parameter group family ${self.family}"
  help          = "families are written redis5.0, redis6.x, redis7, valkey8 and memcached1.6"
  summary       = "A parameter group's family is not spelt as ElastiCache spells it."
  kind          = "refused"
  source        = "botocore 1.45.8, elasticache: CreateCacheParameterGroup, CacheParameterGroupFamily"

  fails {
    resource "aws_elasticache_parameter_group" "main" {
      family = "redis7.x"
    }
  }

  passes {
    resource "aws_elasticache_parameter_group" "main" {
      family = "redis7"
    }
  }
}

rule "aws-elasticache-node-count" {
  resource = "aws_elasticache_cluster"
  for_each = {
    "Redis has exactly one node here" = {
      is_so = contains(["redis", "valkey"], self.engine) && self.num_cache_nodes > 1
      help  = "set num_cache_nodes = 1; for replicas, use an aws_elasticache_replication_group"
    }
    "cross-az needs more than one node" = {
      is_so = value_or(self.az_mode, "") == "cross-az" && self.num_cache_nodes == 1
      help  = "raise num_cache_nodes, or remove az_mode"
    }
    "preferred_availability_zones needs one zone for each node" = {
      is_so = length(local.zones) > 0 && length(local.zones) != self.num_cache_nodes
      help  = "list as many zones as there are nodes, or none"
    }
  }
  when          = is_set(self.num_cache_nodes)
  condition     = !each.value.is_so
  at            = self.num_cache_nodes
  error_message = "a cluster of ${self.num_cache_nodes} is refused: ${each.key}"
  help          = each.value.help
  summary       = "A cache cluster's number of nodes does not fit its engine or its zones."
  kind          = "invalid"
  source        = "botocore 1.45.8, elasticache: CreateCacheCluster, NumCacheNodes and PreferredAvailabilityZones"

  locals {
    zones = value_or(self.preferred_availability_zones, [])
  }

  fails {
    resource "aws_elasticache_cluster" "main" {
      engine          = "redis"
      num_cache_nodes = 3
    }
  }

  passes {
    resource "aws_elasticache_cluster" "main" {
      engine          = "memcached"
      num_cache_nodes = 3
    }
  }
}

rule "aws-elasticache-memcached-snapshots" {
  resource      = "aws_elasticache_cluster"
  when          = self.engine == "memcached"
  condition     = value_or(self.snapshot_retention_limit, 0) == 0 && !is_set(self.snapshot_window) && !is_set(self.log_delivery_configuration)
  error_message = "ElastiCache has neither snapshots nor log delivery for Memcached"
  help          = "remove the setting"
  summary       = "A Memcached cluster has snapshots or log delivery."
  kind          = "refused"
  source        = "botocore 1.45.8, elasticache: CreateCacheCluster, SnapshotRetentionLimit and SnapshotWindow"

  fails {
    resource "aws_elasticache_cluster" "main" {
      engine                   = "memcached"
      snapshot_retention_limit = 7
    }
  }

  passes {
    resource "aws_elasticache_cluster" "main" {
      engine                   = "redis"
      snapshot_retention_limit = 7
    }
  }
}

rule "aws-elasticache-failover" {
  resource = "aws_elasticache_replication_group"
  for_each = {
    "Multi-AZ needs automatic_failover_enabled" = {
      is_so = value_or(self.multi_az_enabled, false) && !local.has_failover
      help  = "set automatic_failover_enabled = true"
    }
    "cluster mode needs automatic_failover_enabled" = {
      is_so = local.is_sharded && !local.has_failover
      help  = "set automatic_failover_enabled = true"
    }
    "automatic failover needs at least two cache clusters" = {
      is_so = local.has_failover && local.nodes == 1 && !local.is_sharded
      help  = "set num_cache_clusters to 2 or more"
    }
    "Multi-AZ needs a replica in each node group" = {
      is_so = value_or(self.multi_az_enabled, false) && value_or(self.replicas_per_node_group, 1) == 0
      help  = "set replicas_per_node_group to 1 or more"
    }
  }
  when          = !is_set(self.global_replication_group_id)
  condition     = !each.value.is_so
  error_message = "ElastiCache refuses the group: ${each.key}"
  help          = each.value.help
  summary       = "A replication group's failover does not fit its replicas, its shards or Multi-AZ."
  kind          = "refused"
  source = [
    "botocore 1.45.8, elasticache: CreateReplicationGroup, AutomaticFailoverEnabled and NumCacheClusters",
    "the AWS provider 6.46.0, whose error reads: automatic_failover_enabled must be true if multi_az_enabled is true",
  ]

  locals {
    has_failover = value_or(self.automatic_failover_enabled, false)
    is_sharded   = value_or(self.num_node_groups, 1) > 1 || endswith(value_or(self.parameter_group_name, ""), ".cluster.on")
    nodes        = value_or(self.num_cache_clusters, value_or(self.number_cache_clusters, 0))
  }

  fails {
    resource "aws_elasticache_replication_group" "main" {
      automatic_failover_enabled = true
      num_cache_clusters         = 1
    }
  }

  passes {
    resource "aws_elasticache_replication_group" "main" {
      automatic_failover_enabled = true
      num_cache_clusters         = 2
    }
  }
}

rule "aws-elasticache-shards-need-cluster-mode" {
  resource      = "aws_elasticache_replication_group"
  when          = value_or(self.num_node_groups, 1) > 1 && is_set(self.parameter_group_name) && !is_set(self.cluster_mode)
  condition     = startswith(self.parameter_group_name, "default.") && is_known(self.parameter_group_name) ? endswith(self.parameter_group_name, ".cluster.on") : anytrue([for parameter in local.group.parameter : parameter.name == "cluster-enabled" && parameter.value == "yes"])
  at            = self.parameter_group_name
  error_message = "ElastiCache refuses ${self.num_node_groups} node groups with a parameter group that has cluster mode off"
  help          = "use a default group that ends in .cluster.on, or set the parameter cluster-enabled to yes"
  summary       = "A replication group has several shards, and a parameter group without cluster mode."
  kind          = "refused"
  source        = "botocore 1.45.8, elasticache: CreateReplicationGroup, CacheParameterGroupName"

  locals {
    group = target(self.parameter_group_name, "aws_elasticache_parameter_group")
  }

  fails {
    resource "aws_elasticache_replication_group" "main" {
      num_node_groups      = 3
      parameter_group_name = "default.redis7"
    }
  }

  passes {
    resource "aws_elasticache_replication_group" "main" {
      num_node_groups      = 3
      parameter_group_name = "default.redis7.cluster.on"
    }
  }
}

rule "aws-elasticache-zone-count" {
  resource      = "aws_elasticache_replication_group"
  when          = is_set(self.preferred_cache_cluster_azs) && is_set(self.num_cache_clusters)
  condition     = length(self.preferred_cache_cluster_azs) == self.num_cache_clusters
  at            = self.preferred_cache_cluster_azs
  error_message = "ElastiCache needs one preferred zone for each of the ${self.num_cache_clusters} cache clusters"
  help          = "list ${self.num_cache_clusters} zones, or none"
  assumption    = "the group does not exist yet"
  if_new        = true
  summary       = "A replication group lists more or fewer zones than it has clusters."
  kind          = "refused"
  source        = "botocore 1.45.8, elasticache: CreateReplicationGroup, PreferredCacheClusterAZs"

  fails {
    resource "aws_elasticache_replication_group" "main" {
      num_cache_clusters          = 3
      preferred_cache_cluster_azs = ["eu-west-1a", "eu-west-1b"]
    }
  }

  passes {
    resource "aws_elasticache_replication_group" "main" {
      num_cache_clusters          = 2
      preferred_cache_cluster_azs = ["eu-west-1a", "eu-west-1b"]
    }
  }
}

rule "aws-elasticache-needs-encryption" {
  resource      = "aws_elasticache_replication_group"
  for_each      = { auth_token = "transit_encryption_enabled", user_group_ids = "transit_encryption_enabled", transit_encryption_mode = "transit_encryption_enabled", kms_key_id = "at_rest_encryption_enabled" }
  when          = is_set(self[each.key]) && !is_set(self.global_replication_group_id)
  condition     = tostring(value_or(self[each.value], self.engine == "valkey" && is_set(self.engine))) == "true"
  at            = self[each.key]
  error_message = "ElastiCache takes `${each.key}` only with `${each.value}`"
  help          = "set ${each.value} = true"
  summary       = "A replication group has a token, users or a key, without the encryption that it needs."
  kind          = "refused"
  source        = "botocore 1.45.8, elasticache: CreateReplicationGroup, AuthToken, TransitEncryptionMode and KmsKeyId"

  fails {
    resource "aws_elasticache_replication_group" "main" {
      auth_token = "a-long-enough-token"
    }
  }

  passes {
    resource "aws_elasticache_replication_group" "main" {
      auth_token                 = "a-long-enough-token"
      transit_encryption_enabled = true
    }
  }
}

rule "aws-elasticache-auth-token" {
  resource      = "aws_elasticache_replication_group"
  when          = is_set(self.auth_token)
  condition     = length_between(self.auth_token, 16, 128) && !matches(self.auth_token, "[@\"/]") && !matches(random_symbols(self.auth_token), "[@\"/]")
  at            = self.auth_token
  error_message = "ElastiCache needs a token of 16 to 128 characters, with no at sign, double quote or slash"
  help          = "for a generated one, set override_special = \"!&#$^<>-\""
  assumption    = is_known(random_symbols(self.auth_token)) ? "the generator draws such a symbol" : null
  summary       = "An auth token is too short, or holds a character that ElastiCache refuses."
  if_new        = true
  kind          = "refused"
  source        = "botocore 1.45.8, elasticache: CreateReplicationGroup, AuthToken"

  fails {
    resource "random_password" "cache" {
      length = 32
    }
    resource "aws_elasticache_replication_group" "main" {
      auth_token = random_password.cache.result
    }
  }

  passes {
    resource "random_password" "cache" {
      length  = 32
      special = false
    }
    resource "aws_elasticache_replication_group" "main" {
      auth_token = random_password.cache.result
    }
  }
}

rule "aws-elasticache-windows" {
  resource      = ["aws_elasticache_cluster", "aws_elasticache_replication_group"]
  for_each      = [self.snapshot_window, self.maintenance_window]
  when          = is_set(each.value)
  condition     = value_or(window_minutes(each.value), 0) >= 60 && !(each.key == 1 && windows_overlap(self.snapshot_window, each.value))
  at            = each.value
  error_message = "ElastiCache refuses the window ${each.value}: each must last an hour, and the two may not overlap"
  help          = "write 03:00-04:00 for snapshots, and mon:05:00-mon:06:00 for maintenance"
  summary       = "A cache's snapshot or maintenance window is malformed, too short, or overlaps the other."
  kind          = "refused"
  source = [
    "botocore 1.45.8, elasticache: CreateReplicationGroup, PreferredMaintenanceWindow",
    "the npm package cdk-preflight 0.0.143, pf-elasticache-snapshot-window",
  ]

  fails {
    resource "aws_elasticache_replication_group" "main" {
      snapshot_window    = "03:00-05:00"
      maintenance_window = "sun:04:00-sun:06:00"
    }
  }

  passes {
    resource "aws_elasticache_replication_group" "main" {
      snapshot_window    = "03:00-05:00"
      maintenance_window = "sun:05:00-sun:06:00"
    }
  }
}

rule "aws-elasticache-data-tiering" {
  resource      = "aws_elasticache_replication_group"
  when          = is_set(self.node_type) && !is_set(self.global_replication_group_id)
  condition     = value_or(self.data_tiering_enabled, false) ? matches(self.node_type, "^cache\\.(r\\d+gd|i)") : !startswith(self.node_type, "cache.r6gd.")
  error_message = "ElastiCache needs data tiering on r6gd nodes, and has none on nodes without a disk"
  help          = "change data_tiering_enabled or node_type"
  summary       = "Data tiering does not fit a replication group's node type."
  kind          = "refused"
  source        = "botocore 1.45.8, elasticache: CreateReplicationGroup, DataTieringEnabled"

  fails {
    resource "aws_elasticache_replication_group" "main" {
      node_type = "cache.r6gd.xlarge"
    }
  }

  passes {
    resource "aws_elasticache_replication_group" "main" {
      node_type            = "cache.r6gd.xlarge"
      data_tiering_enabled = true
    }
  }
}

rule "aws-elasticache-default-user" {
  resource      = "aws_elasticache_user_group"
  when          = lower(self.engine) == "redis"
  condition     = anytrue([for id in value_or(self.user_ids, []) : id == "default" || target(id, "aws_elasticache_user").user_name == "default"])
  error_message = "ElastiCache refuses a Redis user group with no user named default"
  help          = "add \"default\" to user_ids, or a user of your own with that user_name"
  assumption    = "the group does not exist yet"
  if_new        = true
  summary       = "A Redis user group lacks the default user."
  kind          = "refused"
  source        = "AWS's error, as public repositories quote it: Redis user group needs to contain a user with the user name default"

  fails {
    resource "aws_elasticache_user" "app" {
      user_id   = "app"
      user_name = "app"
    }
    resource "aws_elasticache_user_group" "main" {
      engine   = "redis"
      user_ids = [aws_elasticache_user.app.user_id]
    }
  }

  passes {
    resource "aws_elasticache_user" "app" {
      user_id   = "app"
      user_name = "app"
    }
    resource "aws_elasticache_user_group" "main" {
      engine   = "redis"
      user_ids = [aws_elasticache_user.app.user_id, "default"]
    }
  }
}

rule "aws-elasticache-iam-user" {
  resource      = "aws_elasticache_user"
  when          = anytrue([for mode in self.authentication_mode : mode.type == "iam"])
  condition     = self.user_id == self.user_name
  error_message = "ElastiCache needs a user's id and name to be the same for IAM authentication"
  help          = "give both one value"
  summary       = "A user with IAM authentication has an id that is not its name."
  kind          = "refused"
  source        = "awsdocs/amazon-elasticache-docs at 7ed0a8a, redis/auth-iam.md"

  fails {
    resource "aws_elasticache_user" "app" {
      user_id   = "app-user"
      user_name = "app"
      authentication_mode {
        type = "iam"
      }
    }
  }

  passes {
    resource "aws_elasticache_user" "app" {
      user_id   = "app"
      user_name = "app"
      authentication_mode {
        type = "iam"
      }
    }
  }
}

rule "aws-elasticache-user-authentication" {
  resource      = "aws_elasticache_user"
  condition     = value_or(self.no_password_required, false) ? !local.has_password : local.has_password || is_set(self.authentication_mode)
  error_message = "ElastiCache needs exactly one of passwords, an authentication_mode and no_password_required"
  help          = "set one of them"
  assumption    = "the user does not exist yet"
  if_new        = true
  summary       = "A user has no way to authenticate, or two."
  kind          = "refused"
  source        = "the npm package cdk-preflight 0.0.143, pf-elasticache-user-authentication"

  locals {
    has_password = is_set(self.passwords) || is_written(self.passwords_wo)
  }

  fails {
    resource "aws_elasticache_user" "app" {}
  }

  passes {
    resource "aws_elasticache_user" "app" {
      no_password_required = true
    }
  }
}

rule "aws-elasticache-family-as-group" {
  resource      = ["aws_elasticache_cluster", "aws_elasticache_replication_group"]
  when          = matches(self.parameter_group_name, "^(redis|valkey|memcached)\\d+(\\.[\\dx]+)?(\\.cluster\\.on)?$")
  condition     = anytrue([for group in resources("aws_elasticache_parameter_group") : group.name == self.parameter_group_name])
  error_message = "ElastiCache finds no parameter group ${self.parameter_group_name}: that is the name of a family"
  help          = "write default.${self.parameter_group_name}"
  assumption    = "nobody has made a group of that name"
  at            = self.parameter_group_name
  kind          = "refused"
  summary       = "A cache names a family where a parameter group belongs."
  source        = "https://github.com/azavea/terraform-aws-redis-elasticache/issues/12"

  fails {
    resource "aws_elasticache_replication_group" "sessions" {
      parameter_group_name = "redis7"
    }
  }
  passes {
    resource "aws_elasticache_replication_group" "sessions" {
      parameter_group_name = "default.redis7"
    }
  }
  passes "own group" {
    resource "aws_elasticache_parameter_group" "tuned" {
      name = "redis7"
    }
    resource "aws_elasticache_replication_group" "sessions" {
      parameter_group_name = aws_elasticache_parameter_group.tuned.name
    }
  }
}

rule "aws-elasticache-blank-name" {
  resource      = ["aws_elasticache_subnet_group", "aws_elasticache_parameter_group"]
  condition     = self.name != ""
  error_message = "ElastiCache refuses a group with an empty name"
  help          = "give the group a name"
  kind          = "refused"
  summary       = "A cache's subnet group or parameter group has an empty name."
  source        = "https://github.com/cloudposse/terraform-aws-elasticache-redis/issues/89"

  fails {
    resource "aws_elasticache_subnet_group" "sessions" {
      name = ""
    }
  }
  passes {
    resource "aws_elasticache_subnet_group" "sessions" {
      name = "sessions"
    }
  }
}

rule "aws-elasticache-cluster-encryption" {
  resource      = "aws_elasticache_cluster"
  when          = value_or(self.engine, "") == "redis"
  condition     = value_or(self.transit_encryption_enabled, false) == false
  error_message = "the cluster will be refused: Redis has encryption in transit only in a replication group"
  help          = "use an aws_elasticache_replication_group"
  at            = self.transit_encryption_enabled
  kind          = "refused"
  summary       = "A single Redis cluster asks for encryption in transit."
  source        = "the AWS provider's documentation of aws_elasticache_cluster, transit_encryption_enabled"

  fails {
    resource "aws_elasticache_cluster" "main" {
      engine                     = "redis"
      transit_encryption_enabled = true
    }
  }
  passes {
    resource "aws_elasticache_cluster" "main" {
      engine                     = "memcached"
      transit_encryption_enabled = true
    }
  }
}

rule "aws-elasticache-parameter-name" {
  resource      = "aws_elasticache_parameter_group"
  for_each      = self.parameter
  when          = !startswith(self.family, "memcached")
  condition     = !matches(each.value.name, "^(maxmemory|cluster|notify_keyspace|reserved_memory|slowlog|tcp)_")
  error_message = "the parameter will be refused: ${each.value.name} is spelt with hyphens"
  help          = "write ${replace(each.value.name, "_", "-")}"
  at            = each.value.name
  kind          = "refused"
  summary       = "A Redis parameter is spelt with underscores."
  source        = "Amazon ElastiCache User Guide, Redis-specific parameters"

  fails {
    resource "aws_elasticache_parameter_group" "main" {
      family = "redis7"
      parameter {
        name = "maxmemory_policy"
      }
    }
  }
  passes {
    resource "aws_elasticache_parameter_group" "main" {
      family = "redis7"
      parameter {
        name = "maxmemory-policy"
      }
    }
  }
}

rule "aws-elasticache-endpoint-of-other-mode" {
  resource = ["aws_lambda_function", "aws_ecs_task_definition", "aws_ssm_parameter", "aws_route53_record"]
  for_each = (
    length(resources("aws_elasticache_replication_group")) == 0 ? [] :
    type_of(self) == "aws_ssm_parameter" ? [self.value] :
    type_of(self) == "aws_route53_record" ? value_or(self.records, []) :
    type_of(self) == "aws_lambda_function" ? flatten([for it in self.environment : values(value_or(it.variables, {}))]) :
    [for it in flatten(document(self, "container_definitions")[*].environment) : it.value if it != null]
  )
  when = (
    local.attribute.type == "aws_elasticache_replication_group" &&
    endswith(local.attribute.name, "_endpoint_address")
  )
  condition     = local.attribute.name == "configuration_endpoint_address" ? !local.is_single : !local.is_sharded
  error_message = "${local.cache} has no ${local.attribute.name}: its cluster mode is ${local.is_sharded ? "on" : "off"}"
  help          = "use ${local.is_sharded ? "configuration" : "primary"}_endpoint_address"
  at            = each.value
  kind          = "broken"
  summary       = "A cache's endpoint is one that it does not have in its cluster mode."
  source        = "the AWS provider's documentation of aws_elasticache_replication_group, Attribute Reference"

  locals {
    attribute = attribute_of(each.value)
    cache     = target(each.value, "aws_elasticache_replication_group")
    group     = value_or(local.cache.parameter_group_name, "default.")
    is_sharded = (
      value_or(local.cache.num_node_groups, 1) > 1 ||
      endswith(local.group, ".cluster.on") ||
      value_or(local.cache.cluster_mode, "") == "enabled"
    )
    is_single = (
      !local.is_sharded &&
      startswith(local.group, "default.") &&
      !is_written(local.cache.cluster_mode) &&
      !is_written(local.cache.global_replication_group_id)
    )
  }

  fails {
    resource "aws_elasticache_replication_group" "main" {
      num_node_groups = 2
    }
    resource "aws_ssm_parameter" "host" {
      value = aws_elasticache_replication_group.main.primary_endpoint_address
    }
  }
  passes {
    resource "aws_elasticache_replication_group" "main" {
      num_node_groups = 2
    }
    resource "aws_ssm_parameter" "host" {
      value = aws_elasticache_replication_group.main.configuration_endpoint_address
    }
  }
}

rule "aws-elasticache-memcached-final-snapshot" {
  resource      = "aws_elasticache_cluster"
  when          = self.engine == "memcached"
  condition     = !is_set(self.final_snapshot_identifier)
  error_message = "the plan will fail: Memcached has no snapshots, and so no final one"
  help          = "remove final_snapshot_identifier"
  kind          = "invalid"
  summary       = "A Memcached cluster asks for a final snapshot."
  source        = "the AWS provider 6.46.0, whose plan refuses it"

  fails {
    resource "aws_elasticache_cluster" "pages" {
      engine                    = "memcached"
      final_snapshot_identifier = "pages-last"
    }
  }
  passes {
    resource "aws_elasticache_cluster" "pages" {
      engine                    = "redis"
      final_snapshot_identifier = "pages-last"
    }
  }
}

rule "aws-elasticache-no-node-type" {
  resource      = "aws_elasticache_replication_group"
  when          = !is_set(self.global_replication_group_id)
  condition     = is_set(self.node_type)
  error_message = "the apply will fail: a group needs a node_type, unless it joins a global one"
  help          = "set node_type, such as cache.t4g.micro"
  assumption    = "the group does not exist yet"
  if_new        = true
  at            = self
  kind          = "refused"
  summary       = "A new replication group has no node type."
  source        = "the AWS provider 6.46.0, whose apply refuses it"

  fails {
    resource "aws_elasticache_replication_group" "sessions" {
      engine = "valkey"
    }
  }
  passes {
    resource "aws_elasticache_replication_group" "sessions" {
      global_replication_group_id = "abcde-sessions"
    }
  }
}
