rule "aws-glue-job-capacity" {
  resource = "aws_glue_job"
  for_each = {
    "a Python shell job takes a max_capacity of 0.0625 or 1, and no workers" = {
      is_so = local.command == "pythonshell" && (!contains([0, 0.0625, 1], local.capacity) || value_or(self.number_of_workers, 0) > 0)
      help  = "set max_capacity to 0.0625 or 1, and remove the workers"
    }
    "worker_type and number_of_workers go together" = {
      is_so = local.command != "pythonshell" && is_set(self.worker_type) != is_set(self.number_of_workers)
      help  = "set both worker_type and number_of_workers"
    }
    "a Spark job needs at least two workers or DPUs" = {
      is_so = local.command == "glueetl" && (value_or(self.number_of_workers, 2) < 2 && self.worker_type != "Standard" || local.capacity > 0 && local.capacity < 2)
      help  = "raise number_of_workers or max_capacity to 2"
    }
    "G.025X is only for streaming jobs" = {
      is_so = value_or(self.worker_type, "") == "G.025X" && local.command != "gluestreaming"
      help  = "set worker_type = \"G.1X\""
    }
    "FLEX is only for Spark jobs of Glue 3.0 or later" = {
      is_so = self.execution_class == "FLEX" && (local.command != "glueetl" || matches(self.glue_version, "^[012]\\."))
      help  = "remove execution_class, or use a Spark job of a later glue_version"
    }
  }
  condition     = !each.value.is_so
  error_message = "Glue refuses the job: ${each.key}"
  help          = each.value.help
  assumption    = strcontains(each.key, "together") ? "the job does not exist yet" : null
  if_new        = true
  summary       = "A job's capacity does not fit its kind."
  kind          = "refused"
  source = [
    "botocore 1.45.8, glue: CreateJob, MaxCapacity, WorkerType and ExecutionClass",
    "https://github.com/hashicorp/terraform-provider-aws/pull/36458",
  ]

  locals {
    command  = try(self.command[0].name, "glueetl")
    capacity = value_or(self.max_capacity, 0)
  }

  fails {
    resource "aws_glue_job" "report" {
      max_capacity = 2
      command {
        name = "pythonshell"
      }
    }
  }

  passes {
    resource "aws_glue_job" "report" {
      max_capacity = 1
      command {
        name = "pythonshell"
      }
    }
  }

  passes "one Standard worker" {
    resource "aws_glue_job" "report" {
      worker_type       = "Standard"
      number_of_workers = 1
    }
  }
}

rule "aws-glue-job-command" {
  resource      = "aws_glue_job"
  for_each      = self.command
  condition     = contains(["glueetl", "gluestreaming", "pythonshell", "glueray"], each.value.name)
  error_message = "Glue has no job command named ${each.value.name}"
  help          = "use glueetl, gluestreaming, pythonshell or glueray"
  assumption    = "AWS has not added it since ${offerings_date()}"
  summary       = "A job's command is not one of Glue's kinds."
  kind          = "refused"
  source        = "botocore 1.45.8, glue: JobCommand, Name"

  fails {
    resource "aws_glue_job" "report" {
      command {
        name = "report"
      }
    }
  }

  passes {
    resource "aws_glue_job" "report" {
      command {
        name = "glueetl"
      }
    }
  }
}

rule "aws-glue-trigger-type" {
  resource = "aws_glue_trigger"
  for_each = {
    "needs a schedule" = {
      is_so = self.type == "SCHEDULED" && !is_set(self.schedule)
      help  = "set schedule"
    }
    "needs a predicate" = {
      is_so = self.type == "CONDITIONAL" && !is_set(self.predicate)
      help  = "add a predicate block"
    }
    "needs a workflow" = {
      is_so = self.type == "EVENT" && !is_set(self.workflow_name)
      help  = "set workflow_name"
    }
    "needs either a job or a crawler in each action" = {
      is_so = anytrue([for action in self.actions : is_set(action.job_name) == is_set(action.crawler_name)])
      help  = "set exactly one of job_name and crawler_name in each action"
    }
    "needs a state for each job, and a crawl_state for each crawler" = {
      is_so = anytrue([for test in flatten(self.predicate[*].conditions) : is_set(test.job_name) && !is_set(test.state) || is_set(test.crawler_name) && !is_set(test.crawl_state)])
      help  = "set state beside job_name, and crawl_state beside crawler_name"
    }
  }
  condition     = !each.value.is_so
  error_message = "a trigger of the type ${self.type} ${each.key}"
  help          = each.value.help
  summary       = "A trigger lacks what its type needs."
  kind          = "refused"
  source        = "botocore 1.45.8, glue: CreateTrigger and Condition"

  fails {
    resource "aws_glue_trigger" "nightly" {
      type = "SCHEDULED"
    }
  }

  passes {
    resource "aws_glue_trigger" "nightly" {
      type     = "SCHEDULED"
      schedule = "cron(0 3 * * ? *)"
    }
  }
}

rule "aws-glue-recrawl" {
  resource      = "aws_glue_crawler"
  when          = contains(self.recrawl_policy[*].recrawl_behavior, "CRAWL_NEW_FOLDERS_ONLY")
  condition     = anytrue([for policy in self.schema_change_policy : policy.delete_behavior == "LOG" && policy.update_behavior == "LOG"])
  at            = self.recrawl_policy
  error_message = "Glue crawls only new folders only if the crawler just logs changes of schema"
  help          = "set delete_behavior and update_behavior to LOG in schema_change_policy"
  summary       = "A crawler of new folders would also change schemas."
  kind          = "refused"
  source        = "AWS's error, as public repositories quote it: can have only LOG DeleteBehavior value and LOG UpdateBehavior value"

  fails {
    resource "aws_glue_crawler" "raw" {
      recrawl_policy {
        recrawl_behavior = "CRAWL_NEW_FOLDERS_ONLY"
      }
    }
  }

  passes {
    resource "aws_glue_crawler" "raw" {
      recrawl_policy {
        recrawl_behavior = "CRAWL_NEW_FOLDERS_ONLY"
      }
      schema_change_policy {
        delete_behavior = "LOG"
        update_behavior = "LOG"
      }
    }
  }
}

rule "aws-glue-catalog-target" {
  resource      = "aws_glue_crawler"
  when          = is_set(self.catalog_target)
  condition     = anytrue([for policy in self.schema_change_policy : policy.delete_behavior == "LOG"])
  at            = self.catalog_target
  error_message = "Glue needs the delete behaviour LOG for a crawler of catalog tables"
  help          = "set delete_behavior = \"LOG\" in schema_change_policy"
  summary       = "A crawler of catalog tables would delete or deprecate them."
  kind          = "refused"
  source        = "the AWS provider's documentation of aws_glue_crawler, catalog_target"

  fails {
    resource "aws_glue_crawler" "raw" {
      catalog_target {
        tables = ["events"]
      }
    }
  }

  passes {
    resource "aws_glue_crawler" "raw" {
      catalog_target {
        tables = ["events"]
      }
      schema_change_policy {
        delete_behavior = "LOG"
      }
    }
  }
}

rule "aws-glue-partition-column" {
  resource      = "aws_glue_catalog_table"
  for_each      = self.partition_keys
  condition     = !contains(flatten(self.storage_descriptor[*].columns)[*].name, each.value.name)
  at            = each.value.name
  error_message = "Athena cannot query the table: ${each.value.name} is both a column and a partition key"
  help          = "remove it from the columns"
  assumption    = "the table is queried with Athena"
  summary       = "A table has a partition key among its columns."
  kind          = "broken"
  source        = "AWS's error, as public repositories quote it: Table descriptor contains duplicate columns"

  fails {
    resource "aws_glue_catalog_table" "events" {
      partition_keys {
        name = "day"
      }
      storage_descriptor {
        columns {
          name = "day"
        }
      }
    }
  }

  passes {
    resource "aws_glue_catalog_table" "events" {
      partition_keys {
        name = "day"
      }
      storage_descriptor {
        columns {
          name = "id"
        }
      }
    }
  }
}

rule "aws-glue-retired-version" {
  resource      = "aws_glue_job"
  when          = try(self.command[0].name, "glueetl") != "pythonshell"
  condition     = !contains(["0.9", "1.0", "2.0"], self.glue_version)
  error_message = "Glue no longer creates jobs of the version ${self.glue_version}"
  help          = "move to a current version"
  assumption    = "the job does not exist yet"
  summary       = "A Spark job has a version of Glue that is retired."
  if_new        = true
  kind          = "refused"
  source        = "the npm package cdk-preflight 0.0.143, pf-glue-job-glue-version-eol"

  fails {
    resource "aws_glue_job" "report" {
      glue_version = "2.0"
    }
  }

  passes {
    resource "aws_glue_job" "report" {
      glue_version = "5.0"
    }
  }
}

rule "aws-glue-name-case" {
  resource      = ["aws_glue_catalog_table", "aws_glue_catalog_database"]
  condition     = !matches(self.name, "[A-Z]")
  error_message = "Glue stores ${self.name} in lower case, so the provider cannot keep that name"
  help          = "write the name in lower case, as with lower()"
  level         = "warning"
  kind          = "broken"
  summary       = "A Glue table's or database's name has capitals."
  source        = "botocore 1.45.8, glue: TableInput, Name; DatabaseInput, Name"

  fails {
    resource "aws_glue_catalog_table" "events" {
      name = "Events"
    }
  }
  passes {
    resource "aws_glue_catalog_table" "events" {
      name = "events"
    }
  }
}

rule "aws-glue-path-is-arn" {
  resource      = "aws_glue_crawler"
  for_each      = self.s3_target
  condition     = !startswith(each.value.path, "arn:")
  error_message = "the crawler takes a path such as s3://bucket/prefix, and is given an ARN"
  help          = "write s3:// and then the bucket's name"
  at            = each.value.path
  level         = "warning"
  kind          = "refused"
  summary       = "A crawler's S3 path is an ARN."
  source        = "botocore 1.45.8, glue: S3Target, Path"

  fails {
    resource "aws_glue_crawler" "events" {
      s3_target {
        path = "arn:aws:s3:::events"
      }
    }
  }
  passes {
    resource "aws_glue_crawler" "events" {
      s3_target {
        path = "s3://events"
      }
    }
  }
}
