rule "aws-codebuild-project" {
  resource = "aws_codebuild_project"
  for_each = {
    "source and artifacts are both of type CODEPIPELINE, or neither is" = {
      is_so = is_set(self.source) && is_set(self.artifacts) && local.is_pipeline != contains(self.artifacts[*].type, "CODEPIPELINE")
      help  = "set type = \"CODEPIPELINE\" in both source and artifacts, or in neither"
    }
    "with NO_SOURCE, the buildspec is given inline" = {
      is_so = local.has_no_source && !anytrue([for each in self.source : is_set(each.buildspec)])
      help  = "set buildspec in source to the build's YAML"
    }
    "its source needs a location" = {
      is_so = anytrue([for each in self.source : contains(["S3", "CODECOMMIT", "GITHUB", "BITBUCKET"], each.type) && !is_set(each.location)])
      help  = "set location in source"
    }
    "artifacts and a cache in S3 need a location" = {
      is_so = anytrue([for each in concat(self.artifacts, self.cache) : each.type == "S3" && !is_set(each.location)])
      help  = "set location to the bucket's name"
    }
    "a LOCAL cache needs modes" = {
      is_so = anytrue([for each in self.cache : each.type == "LOCAL" && !is_set(each.modes)])
      help  = "set modes, such as [\"LOCAL_SOURCE_CACHE\"]"
    }
    "a badge needs a repository as the source" = {
      is_so = self.badge_enabled == true && (local.is_pipeline || local.has_no_source)
      help  = "remove badge_enabled"
    }
    "CodeBuild's own images are pulled with CODEBUILD credentials" = {
      is_so = local.is_curated && contains(self.environment[*].image_pull_credentials_type, "SERVICE_ROLE")
      help  = "set image_pull_credentials_type = \"CODEBUILD\""
    }
    "a registry_credential needs SERVICE_ROLE credentials" = {
      is_so = anytrue([for each in self.environment : is_set(each.registry_credential) && each.image_pull_credentials_type != "SERVICE_ROLE"])
      help  = "set image_pull_credentials_type = \"SERVICE_ROLE\""
    }
    "Lambda compute types go with Lambda environment types" = {
      is_so = anytrue([for each in self.environment : is_set(each.compute_type) && startswith(each.compute_type, "BUILD_LAMBDA_") != local.is_lambda])
      help  = "pair a BUILD_LAMBDA_ compute_type with a _LAMBDA_CONTAINER type, or use neither"
    }
    "Lambda compute has no privileged mode" = {
      is_so = local.is_lambda && contains(self.environment[*].privileged_mode, true)
      help  = "remove privileged_mode"
    }
  }
  condition     = !each.value.is_so
  error_message = "the project will be refused: ${each.key}"
  help          = each.value.help
  at            = self
  kind          = "refused"
  summary       = "A build project's source, artifacts, cache and environment do not fit together."
  source = [
    "botocore 1.45, codebuild: CreateProject",
    "aws-cdk-lib 2.275, the validation in aws-codebuild",
    "cfn-lint 1.64, aws_codebuild_project/s3_locations.json",
  ]

  locals {
    is_pipeline   = contains(self.source[*].type, "CODEPIPELINE")
    has_no_source = contains(self.source[*].type, "NO_SOURCE")
    is_lambda     = anytrue([for each in self.environment : endswith(each.type, "_LAMBDA_CONTAINER")])
    is_curated    = anytrue([for each in self.environment : startswith(each.image, "aws/codebuild/")])
  }

  fails {
    resource "aws_codebuild_project" "app" {
      source {
        type = "CODEPIPELINE"
      }
      artifacts {
        type = "NO_ARTIFACTS"
      }
    }
  }
  passes {
    resource "aws_codebuild_project" "app" {
      source {
        type = "CODEPIPELINE"
      }
      artifacts {
        type = "CODEPIPELINE"
      }
    }
  }
}

rule "aws-codebuild-image-architecture" {
  resource = "aws_codebuild_project"
  for_each = self.environment
  when = (
    startswith(each.value.image, "aws/codebuild/") &&
    contains(["LINUX_CONTAINER", "ARM_CONTAINER"], each.value.type)
  )
  condition     = strcontains(each.value.image, "aarch64") == (each.value.type == "ARM_CONTAINER")
  error_message = "builds cannot start: ${each.value.image} is not built for ${each.value.type}"
  help = (
    each.value.type == "ARM_CONTAINER" ? "use an aarch64 image, or set type = \"LINUX_CONTAINER\"" :
    "use an x86_64 image, or set type = \"ARM_CONTAINER\""
  )
  assumption = "the image has no build for that processor"
  at         = each.value.image
  kind       = "broken"
  summary    = "A build's image is for another processor than its environment."
  source     = "botocore 1.45, codebuild: ProjectEnvironment, type"

  fails {
    resource "aws_codebuild_project" "app" {
      environment {
        image = "aws/codebuild/standard:7.0"
        type  = "ARM_CONTAINER"
      }
    }
  }
  passes {
    resource "aws_codebuild_project" "app" {
      environment {
        image = "aws/codebuild/standard:7.0"
        type  = "LINUX_CONTAINER"
      }
    }
  }
}

rule "aws-codebuild-webhook-without-event" {
  resource      = "aws_codebuild_webhook"
  for_each      = self.filter_group
  when          = is_set(each.value.filter)
  condition     = contains(each.value.filter[*].type, "EVENT")
  error_message = "the webhook will be refused: each filter group needs a filter of type EVENT"
  help          = "add a filter with type = \"EVENT\" and a pattern such as \"PUSH\""
  at            = each.value
  kind          = "refused"
  summary       = "A webhook's filter group names no event."
  source        = "botocore 1.45, codebuild: CreateWebhook, filterGroups"

  fails {
    resource "aws_codebuild_webhook" "app" {
      filter_group {
        filter {
          type = "HEAD_REF"
        }
      }
    }
  }
  passes {
    resource "aws_codebuild_webhook" "app" {
      filter_group {
        filter {
          type = "EVENT"
        }
      }
    }
  }
}

rule "aws-codebuild-variable" {
  resource = "aws_codebuild_project"
  for_each = local.variables
  condition = (
    (!startswith(each.value.name, "CODEBUILD_") || startswith(each.value.name, "CODEBUILD_CONFIG_")) &&
    !contains(slice(local.variables, 0, each.key)[*].name, each.value.name)
  )
  error_message = "the project will be refused: the variable ${each.value.name} is set twice, or has the reserved prefix CODEBUILD_"
  help = (
    startswith(each.value.name, "CODEBUILD_") ? "give the variable another name" :
    "keep one environment_variable of that name"
  )
  at      = each.value.name
  kind    = "refused"
  summary = "An environment variable is repeated, or has a reserved name."
  source  = "cdk-preflight 0.0.143, pf-codebuild-environment-variable-name-reserved"

  locals {
    variables = flatten(self.environment[*].environment_variable)
  }

  fails {
    resource "aws_codebuild_project" "app" {
      environment {
        environment_variable {
          name = "CODEBUILD_STAGE"
        }
      }
    }
  }
  passes {
    resource "aws_codebuild_project" "app" {
      environment {
        environment_variable {
          name = "STAGE"
        }
      }
    }
  }
  passes "a setting of CodeBuild itself" {
    resource "aws_codebuild_project" "build" {
      environment {
        environment_variable {
          name  = "CODEBUILD_CONFIG_AUTO_DISCOVER"
          value = "true"
        }
      }
    }
  }
}

rule "aws-codebuild-settings-without-artifacts" {
  resource      = "aws_codebuild_project"
  for_each      = self.artifacts
  when          = each.value.type == "NO_ARTIFACTS"
  condition     = !is_set(each.value.name) && !is_set(each.value.location)
  error_message = "the project will be refused: NO_ARTIFACTS takes no name or location"
  help          = "remove name and location from artifacts"
  level         = "warning"
  kind          = "refused"
  summary       = "A project without artifacts has a setting for them."
  source = [
    "cdk-preflight 0.0.143, pf-codebuild-artifacts-no-artifacts-no-location",
    "https://github.com/cloudposse/terraform-aws-codebuild/issues/63",
    "the AWS provider at 01f4311, codebuild/project.go: expandProjectArtifacts",
  ]

  fails {
    resource "aws_codebuild_project" "test" {
      artifacts {
        type = "NO_ARTIFACTS"
        name = "test"
      }
    }
  }
  passes {
    resource "aws_codebuild_project" "test" {
      artifacts {
        type = "NO_ARTIFACTS"
      }
    }
  }
  passes "the provider leaves encryption_disabled out" {
    resource "aws_codebuild_project" "test" {
      artifacts {
        type                = "NO_ARTIFACTS"
        encryption_disabled = true
      }
    }
  }
}

rule "aws-codebuild-location-without-source" {
  resource      = "aws_codebuild_project"
  for_each      = self.source
  when          = each.value.type == "NO_SOURCE"
  condition     = !is_set(each.value.location)
  error_message = "the apply will fail: a source of the type NO_SOURCE takes no location"
  help          = "remove location"
  assumption    = "the project does not exist yet"
  if_new        = true
  at            = each.value.location
  kind          = "refused"
  summary       = "A build project has no source, and a location for it."
  source        = "the AWS provider 6.46.0, whose apply refuses it"

  fails {
    resource "aws_codebuild_project" "nightly" {
      source {
        type     = "NO_SOURCE"
        location = "scripts/nightly.zip"
      }
    }
  }
  passes {
    resource "aws_codebuild_project" "nightly" {
      source {
        type     = "S3"
        location = "scripts/nightly.zip"
      }
    }
  }
}
