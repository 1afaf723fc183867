rule "aws-cloudtrail-trail" {
  resource = "aws_cloudtrail"
  for_each = {
    "a multi-region trail must include global service events" = {
      is_so = self.is_multi_region_trail == true && self.include_global_service_events == false
      help  = "set include_global_service_events = true"
    }
    "cloud_watch_logs_group_arn and cloud_watch_logs_role_arn go together" = {
      is_so = is_set(self.cloud_watch_logs_group_arn) != is_set(self.cloud_watch_logs_role_arn)
      help  = "set both, or neither"
    }
  }
  condition     = !each.value.is_so
  error_message = "the trail will be refused: ${each.key}"
  help          = each.value.help
  at            = self
  kind          = "refused"
  summary       = "A trail has one of two settings that go together."
  source = [
    "botocore 1.45, cloudtrail: CreateTrail",
    "AWS's error message, as quoted in public code: Multi-Region trail must include global service events",
  ]

  fails {
    resource "aws_cloudtrail" "main" {
      is_multi_region_trail         = true
      include_global_service_events = false
    }
  }
  passes {
    resource "aws_cloudtrail" "main" {
      is_multi_region_trail         = true
      include_global_service_events = true
    }
  }
}

rule "aws-cloudtrail-data-resource" {
  resource = "aws_cloudtrail"
  for_each = flatten([
    for block in flatten(self.event_selector[*].data_resource) :
    value_or(block.values, []) if block.type == "AWS::S3::Object"
  ])
  condition     = attribute_of(each.value).name != "arn" && !matches(each.value, "^arn:[^:]*:s3:::[^/]+$")
  error_message = "the trail will be refused: a bucket's ARN needs a trailing / here"
  help          = "append /, or write arn:aws:s3 for all buckets"
  assumption    = "CloudTrail does not add it"
  at            = each.value
  kind          = "refused"
  summary       = "A trail selects a bucket's objects by an ARN with no trailing slash."
  source        = "botocore 1.45, cloudtrail: DataResource, Values"

  fails {
    resource "aws_cloudtrail" "main" {
      event_selector {
        data_resource {
          type   = "AWS::S3::Object"
          values = ["arn:aws:s3:::logs"]
        }
      }
    }
  }
  passes {
    resource "aws_cloudtrail" "main" {
      event_selector {
        data_resource {
          type   = "AWS::S3::Object"
          values = ["arn:aws:s3:::logs/"]
        }
      }
    }
  }
}

rule "aws-cloudtrail-selector-without-category" {
  resource      = "aws_cloudtrail"
  for_each      = self.advanced_event_selector
  condition     = contains(local.fields, "eventCategory") && (!local.is_data || contains(local.fields, "resources.type"))
  error_message = "the trail will be refused: a selector needs the field eventCategory, and for data events also resources.type"
  help = (
    local.is_data ? "add a field_selector with field = \"resources.type\"" :
    "add a field_selector with field = \"eventCategory\""
  )
  at      = each.value
  kind    = "refused"
  summary = "An advanced event selector lacks a field that it needs."
  source  = "AWS CloudFormation User Guide, AWS::CloudTrail::Trail AdvancedFieldSelector"

  locals {
    fields = each.value.field_selector[*].field
    is_data = anytrue([
      for selector in each.value.field_selector :
      selector.field == "eventCategory" && contains(value_or(selector.equals, []), "Data")
    ])
  }

  fails {
    resource "aws_cloudtrail" "main" {
      advanced_event_selector {
        field_selector {
          field  = "eventCategory"
          equals = ["Data"]
        }
      }
    }
  }
  passes {
    resource "aws_cloudtrail" "main" {
      advanced_event_selector {
        field_selector {
          field  = "eventCategory"
          equals = ["Management"]
        }
      }
    }
  }
}
