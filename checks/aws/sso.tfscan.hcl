rule "aws-sso-session-duration" {
  resource      = "aws_ssoadmin_permission_set"
  when          = is_set(self.session_duration)
  condition     = !matches(self.session_duration, "^[^P]|^PT(1[3-9]|[2-9][0-9])H|^PT[1-5]?[0-9]M$|^P[0-9]+D")
  error_message = "the permission set will be refused: a session lasts from PT1H to PT12H, and this is ${self.session_duration}"
  help          = "write an ISO 8601 duration, such as PT8H"
  assumption    = startswith(self.session_duration, "P") ? "AWS has not widened the range" : null
  kind          = "refused"
  summary       = "A permission set's session duration is malformed or out of range."
  source        = "botocore 1.45, sso-admin: CreatePermissionSet, SessionDuration"

  fails {
    resource "aws_ssoadmin_permission_set" "admin" {
      session_duration = "PT24H"
    }
  }
  passes {
    resource "aws_ssoadmin_permission_set" "admin" {
      session_duration = "PT8H"
    }
  }
}

rule "aws-sso-principal-id" {
  resource = ["aws_ssoadmin_account_assignment", "aws_identitystore_group_membership"]
  for_each = type_of(self) == "aws_ssoadmin_account_assignment" ? [self.principal_id] : [self.group_id, self.member_id]
  when = (
    !startswith(address(target(each.value)), "data.") &&
    !strcontains(address(target(each.value)), ".data.")
  )
  condition = (
    !contains(["aws_identitystore_group", "aws_identitystore_user"], attribute_of(each.value).type) ||
    attribute_of(each.value).name != "id"
  )
  error_message = "it will be refused: that id is the store's id, a slash and the principal's"
  help          = "use its group_id or user_id"
  at            = each.value
  kind          = "refused"
  summary       = "A user or a group is given by its resource's id, which also holds the store's."
  source        = "the AWS provider's documentation of aws_ssoadmin_account_assignment, principal_id"

  fails {
    resource "aws_identitystore_group" "admins" {}
    resource "aws_ssoadmin_account_assignment" "admins" {
      principal_id = aws_identitystore_group.admins.id
    }
  }
  passes {
    resource "aws_identitystore_group" "admins" {}
    resource "aws_ssoadmin_account_assignment" "admins" {
      principal_id = aws_identitystore_group.admins.group_id
    }
  }
}
