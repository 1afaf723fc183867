locals {
  needed_keys = {
    "Source S3"                       = ["S3Bucket", "S3ObjectKey"]
    "Source CodeCommit"               = ["RepositoryName", "BranchName"]
    "Source ECR"                      = ["RepositoryName"]
    "Source CodeStarSourceConnection" = ["ConnectionArn", "FullRepositoryId", "BranchName"]
    "Build CodeBuild"                 = ["ProjectName"]
    "Test CodeBuild"                  = ["ProjectName"]
    "Deploy S3"                       = ["BucketName", "Extract"]
    "Deploy ECS"                      = ["ClusterName", "ServiceName"]
    "Deploy CodeDeploy"               = ["ApplicationName", "DeploymentGroupName"]
    "Deploy CodeDeployToECS"          = ["ApplicationName", "DeploymentGroupName", "TaskDefinitionTemplateArtifact", "AppSpecTemplateArtifact"]
    "Invoke Lambda"                   = ["FunctionName"]
  }
  # The fewest and the most input artifacts, and then output artifacts.
  artifact_counts = {
    "Source S3"                       = [0, 0, 1, 1]
    "Source CodeCommit"               = [0, 0, 1, 1]
    "Source ECR"                      = [0, 0, 1, 1]
    "Source CodeStarSourceConnection" = [0, 0, 1, 1]
    "Build CodeBuild"                 = [1, 5, 0, 5]
    "Test CodeBuild"                  = [1, 5, 0, 5]
    "Approval Manual"                 = [0, 0, 0, 0]
    "Deploy S3"                       = [1, 1, 0, 0]
    "Deploy ECS"                      = [1, 1, 0, 0]
    "Deploy CodeDeploy"               = [1, 1, 0, 0]
    "Deploy ElasticBeanstalk"         = [1, 1, 0, 0]
  }
}

rule "aws-codepipeline-unknown-artifact" {
  resource      = "aws_codepipeline"
  for_each      = flatten([for action in local.actions : value_or(action.input_artifacts, [])])
  when          = !local.has_compute
  condition     = each.value == "" || contains(local.produced, each.value)
  error_message = "the pipeline will be refused: no action puts out the artifact ${each.value}"
  help          = "use one of ${local.produced}"
  at            = each.value
  kind          = "refused"
  summary       = "An action takes an artifact that no action puts out."
  source = [
    "botocore 1.45, codepipeline: InputArtifact, name",
    "botocore 1.45, codepipeline: OutputArtifact, files",
  ]

  locals {
    actions = flatten(self.stage[*].action)
    # Such an action names its artifacts in output_artifacts_for_compute_action, which is newer than the known schema.
    has_compute = contains(local.actions[*].category, "Compute")
    produced    = flatten([for action in local.actions : value_or(action.output_artifacts, [])])
  }

  fails {
    resource "aws_codepipeline" "app" {
      stage {
        action {
          output_artifacts = ["source"]
        }
      }
      stage {
        action {
          input_artifacts = ["code"]
        }
      }
    }
  }
  passes {
    resource "aws_codepipeline" "app" {
      stage {
        action {
          output_artifacts = ["source"]
        }
      }
      stage {
        action {
          input_artifacts = ["source"]
        }
      }
    }
  }
  passes "a compute action may put it out" {
    resource "aws_codepipeline" "app" {
      stage {
        action {
          category = "Compute"
        }
      }
      stage {
        action {
          input_artifacts = ["built"]
        }
      }
    }
  }
}

rule "aws-codepipeline-artifact-not-ready" {
  resource      = "aws_codepipeline"
  for_each      = self.stage
  condition     = length(local.early) == 0
  error_message = "the pipeline will be refused: ${local.early} is taken by an action that does not run after the one that puts it out"
  help          = "give the action that takes it a higher run_order"
  at            = each.value
  kind          = "refused"
  summary       = "An action takes an artifact from one that runs at the same time or later."
  source        = "AWS CodePipeline User Guide, CodePipeline pipeline structure reference"

  locals {
    early = flatten([
      for action in each.value.action :
      [for other in each.value.action : setintersection(compact(value_or(action.input_artifacts, [])), value_or(other.output_artifacts, [])) if value_or(other.run_order, 1) >= value_or(action.run_order, 1)]
    ])
  }

  fails {
    resource "aws_codepipeline" "app" {
      stage {
        action {
          output_artifacts = ["plan"]
        }
        action {
          input_artifacts = ["plan"]
        }
      }
    }
  }
  passes {
    resource "aws_codepipeline" "app" {
      stage {
        action {
          output_artifacts = ["plan"]
        }
        action {
          input_artifacts = ["plan"]
          run_order       = 2
        }
      }
    }
  }
}

rule "aws-codepipeline-structure" {
  resource = "aws_codepipeline"
  for_each = {
    "source actions, and only they, are in the first stage" = {
      is_so = anytrue(flatten([for position, stage in local.categories : [for category in stage : (category == "Source") != (position == 0)]]))
      help  = "move the source actions to the first stage, and the others to later ones"
    }
    "two stages have one name" = {
      is_so = length(distinct(self.stage[*].name)) != length(self.stage)
      help  = "rename one of the stages"
    }
    "two actions of a stage have one name" = {
      is_so = anytrue([for stage in self.stage : length(distinct(stage.action[*].name)) != length(stage.action)])
      help  = "rename one of the actions"
    }
    "two actions put out artifacts of one name" = {
      is_so = length(distinct(local.produced)) != length(local.produced)
      help  = "give each action its own names in output_artifacts"
    }
    "triggers, variables and other execution modes need pipeline_type = \"V2\"" = {
      is_so = local.is_v1 && (is_set(self.trigger) || is_set(self.variable) || value_or(self.execution_mode, "SUPERSEDED") != "SUPERSEDED")
      help  = "set pipeline_type = \"V2\""
    }
  }
  condition     = !each.value.is_so
  error_message = "the pipeline will be refused: ${each.key}"
  help          = each.value.help
  at            = self
  kind          = "refused"
  summary       = "A pipeline's stages, names or type break CodePipeline's rules."
  source = [
    "AWS CodePipeline User Guide, CodePipeline pipeline structure reference",
    "aws-cdk-lib 2.275, the validation in aws-codepipeline",
  ]

  locals {
    categories = [for stage in self.stage : stage.action[*].category]
    # The provider leaves out an empty name.
    produced = compact(flatten([for action in flatten(self.stage[*].action) : value_or(action.output_artifacts, [])]))
    is_v1    = value_or(self.pipeline_type, "V1") == "V1"
  }

  fails {
    resource "aws_codepipeline" "app" {
      stage {
        name = "Source"
        action {
          category = "Source"
        }
      }
      stage {
        name = "Build"
        action {
          category = "Source"
        }
      }
    }
  }
  passes {
    resource "aws_codepipeline" "app" {
      stage {
        name = "Source"
        action {
          category = "Source"
        }
      }
      stage {
        name = "Build"
        action {
          category = "Build"
        }
      }
    }
  }
}

rule "aws-codepipeline-action-configuration" {
  resource      = "aws_codepipeline"
  for_each      = flatten(self.stage[*].action)
  when          = each.value.owner == "AWS"
  condition     = length(local.missing) == 0
  error_message = "the pipeline will be refused: the configuration of a ${each.value.provider} action needs ${local.missing}"
  help          = "add ${local.missing} to configuration"
  at            = each.value
  kind          = "refused"
  summary       = "An action's configuration lacks a key that its provider needs."
  source        = "AWS CodePipeline User Guide, Action structure reference"

  locals {
    missing = setsubtract(lookup(local.needed_keys, "${each.value.category} ${each.value.provider}", []), keys(value_or(each.value.configuration, {})))
  }

  fails {
    resource "aws_codepipeline" "app" {
      stage {
        action {
          owner         = "AWS"
          category      = "Build"
          provider      = "CodeBuild"
          configuration = { Project = "app" }
        }
      }
    }
  }
  passes {
    resource "aws_codepipeline" "app" {
      stage {
        action {
          owner         = "AWS"
          category      = "Build"
          provider      = "CodeBuild"
          configuration = { ProjectName = "app" }
        }
      }
    }
  }
}

rule "aws-codepipeline-artifact-count" {
  resource = "aws_codepipeline"
  for_each = flatten(self.stage[*].action)
  when     = each.value.owner == "AWS" && local.counts != null
  condition = (
    length_between(compact(value_or(each.value.input_artifacts, [])), local.counts[0], local.counts[1]) &&
    length_between(compact(value_or(each.value.output_artifacts, [])), local.counts[2], local.counts[3])
  )
  error_message = "the pipeline will be refused: this action takes ${local.counts[0]} to ${local.counts[1]} input artifacts, and ${local.counts[2]} to ${local.counts[3]} output artifacts"
  help          = "change input_artifacts or output_artifacts to that many names"
  at            = each.value
  kind          = "refused"
  summary       = "An action has more or fewer artifacts than its provider takes."
  source = [
    "cfn-lint 1.64, PipelineArtifactCounts",
    "the AWS provider at 0620f2a, codepipeline.go: expandOutputArtifacts",
  ]

  locals {
    counts = lookup(local.artifact_counts, "${each.value.category} ${each.value.provider}", null)
  }

  fails {
    resource "aws_codepipeline" "app" {
      stage {
        action {
          owner    = "AWS"
          category = "Build"
          provider = "CodeBuild"
        }
      }
    }
  }
  passes {
    resource "aws_codepipeline" "app" {
      stage {
        action {
          owner           = "AWS"
          category        = "Build"
          provider        = "CodeBuild"
          input_artifacts = ["source"]
        }
      }
    }
  }
  passes "the provider leaves out an empty name" {
    resource "aws_codepipeline" "app" {
      stage {
        action {
          owner            = "AWS"
          category         = "Deploy"
          provider         = "S3"
          input_artifacts  = ["site"]
          output_artifacts = [""]
        }
      }
    }
  }
}

rule "aws-codepipeline-store-region" {
  resource      = "aws_codepipeline"
  for_each      = self.artifact_store
  when          = length(self.artifact_store) == 1 || anytrue([for store in self.artifact_store : is_set(store.region)])
  condition     = is_set(each.value.region) == (length(self.artifact_store) > 1)
  error_message = "the apply will fail: ${length(self.artifact_store) > 1 ? "each of several artifact stores needs a region" : "a pipeline's only artifact store takes no region"}"
  help          = length(self.artifact_store) > 1 ? "set region in each artifact_store" : "remove region from artifact_store"
  at            = each.value
  kind          = "refused"
  summary       = "A pipeline's only artifact store names a region, or one of several names none."
  source        = "the AWS provider 6.46.0, whose apply refuses it"

  fails "one" {
    resource "aws_codepipeline" "release" {
      artifact_store {
        location = "builds"
        region   = "eu-west-1"
      }
    }
  }
  fails "several" {
    resource "aws_codepipeline" "release" {
      artifact_store {
        location = "builds"
      }
      artifact_store {
        location = "builds-north"
        region   = "eu-north-1"
      }
    }
  }
  passes "one" {
    resource "aws_codepipeline" "release" {
      artifact_store {
        location = "builds"
      }
    }
  }
  passes "several" {
    resource "aws_codepipeline" "release" {
      artifact_store {
        location = "builds"
        region   = "eu-west-1"
      }
      artifact_store {
        location = "builds-north"
        region   = "eu-north-1"
      }
    }
  }
}
