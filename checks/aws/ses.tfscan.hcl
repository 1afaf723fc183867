rule "aws-ses-mail-from" {
  resource      = ["aws_ses_domain_mail_from", "aws_sesv2_email_identity_mail_from_attributes"]
  when          = is_set(self.mail_from_domain) && !strcontains(local.identity, "@")
  condition     = self.mail_from_domain != local.identity
  error_message = "the MAIL FROM domain will be refused: it must be a subdomain of ${local.identity}, and not that domain itself"
  help          = "put a label such as mail. before the domain"
  at            = self.mail_from_domain
  kind          = "refused"
  summary       = "A MAIL FROM domain is the identity's own domain."
  source        = "Amazon SES Developer Guide, Using a custom MAIL FROM domain"

  locals {
    identity = type_of(self) == "aws_ses_domain_mail_from" ? self.domain : self.email_identity
  }

  fails {
    resource "aws_ses_domain_mail_from" "main" {
      domain           = "example.com"
      mail_from_domain = "example.com"
    }
  }
  passes {
    resource "aws_ses_domain_mail_from" "main" {
      domain           = "example.com"
      mail_from_domain = "bounce.example.com"
    }
  }
}

rule "aws-ses-policy-region" {
  resource = ["aws_ses_identity_policy", "aws_sesv2_email_identity_policy"]
  for_each = flatten([
    for statement in flatten([try(jsondecode(self.policy).Statement, [])]) :
    try(statement.Resource, [])
  ])
  when          = startswith(each.value, "arn:aws:ses:") && !startswith(each.value, "arn:aws:ses:*")
  condition     = startswith(each.value, "arn:aws:ses:${region(self)}:")
  error_message = "the policy will be refused: it must name its own identity, which is in ${region(self)}, and names ${each.value}"
  help          = "use the identity's arn"
  at            = each.value
  kind          = "refused"
  summary       = "An identity's policy names an identity in another region."
  source        = "Amazon SES Developer Guide, Creating a policy for Amazon SES sending authorization"

  fails {
    provider "aws" {
      region = "eu-west-2"
    }
    resource "aws_ses_identity_policy" "main" {
      policy = jsonencode({ Statement = [{ Resource = "arn:aws:ses:eu-west-1:111122223333:identity/example.com" }] })
    }
  }
  passes {
    provider "aws" {
      region = "eu-west-2"
    }
    resource "aws_ses_identity_policy" "main" {
      policy = jsonencode({ Statement = [{ Resource = "arn:aws:ses:eu-west-2:111122223333:identity/example.com" }] })
    }
  }
}

rule "aws-ses-rule-set-not-active" {
  resource      = "aws_ses_receipt_rule_set"
  when          = length(referrers(self, "aws_ses_receipt_rule")) > 0
  condition     = length(resources("aws_ses_active_receipt_rule_set")) > 0
  error_message = "no mail is received by these rules: nothing makes the rule set the active one"
  help          = "add an aws_ses_active_receipt_rule_set"
  at            = self
  kind          = "broken"
  summary       = "A receipt rule set is never made active."
  source        = "Amazon SES Developer Guide, Amazon SES email receiving concepts and use cases"

  fails {
    resource "aws_ses_receipt_rule_set" "main" {
      rule_set_name = "main"
    }
    resource "aws_ses_receipt_rule" "store" {
      rule_set_name = aws_ses_receipt_rule_set.main.rule_set_name
    }
  }
  passes {
    resource "aws_ses_receipt_rule_set" "main" {
      rule_set_name = "main"
    }
    resource "aws_ses_receipt_rule" "store" {
      rule_set_name = aws_ses_receipt_rule_set.main.rule_set_name
    }
    resource "aws_ses_active_receipt_rule_set" "main" {
      rule_set_name = "main"
    }
  }
}

rule "aws-ses-off-by-default" {
  resource      = ["aws_ses_receipt_rule", "aws_ses_event_destination"]
  condition     = is_written(self.enabled)
  error_message = "this is created switched off: enabled is false unless it is set"
  help          = "set enabled = true"
  assumption    = "that is not meant"
  at            = self
  kind          = "broken"
  summary       = "A receipt rule or an event destination is left disabled by default."
  source        = "botocore 1.45, ses: ReceiptRule and EventDestination, Enabled"

  fails {
    resource "aws_ses_receipt_rule" "store" {}
  }
  passes {
    resource "aws_ses_receipt_rule" "store" {
      enabled = true
    }
  }
}

rule "aws-ses-domain-with-final-dot" {
  resource      = "aws_ses_domain_identity"
  when          = is_set(self.domain)
  condition     = !endswith(self.domain, ".") || !provider_since(3)
  error_message = "the provider refuses an identity's domain that ends with a dot"
  help          = "remove the dot, as with trimsuffix"
  at            = self.domain
  kind          = "invalid"
  summary       = "A domain identity ends with a dot."
  source        = "the AWS provider 6.46.0, whose plan refuses it"

  fails {
    terraform {
      required_providers {
        aws = { version = "~> 6.0" }
      }
    }
    resource "aws_ses_domain_identity" "mail" {
      domain = "example.com."
    }
  }
  passes {
    resource "aws_ses_domain_identity" "mail" {
      domain = "example.com"
    }
  }
}
