rule "aws-transfer-server" {
  resource = "aws_transfer_server"
  for_each = {
    "FTP, FTPS and AS2 need the endpoint_type VPC" = {
      is_so = (local.has_ftp || contains(local.protocols, "AS2")) && value_or(self.endpoint_type, "PUBLIC") == "PUBLIC"
      help  = "set endpoint_type = \"VPC\", with endpoint_details"
    }
    "FTP and FTPS need an identity provider of your own" = {
      is_so = local.has_ftp && local.provider == "SERVICE_MANAGED"
      help  = "set identity_provider_type, or use only SFTP"
    }
    "FTPS needs a certificate" = {
      is_so = contains(local.protocols, "FTPS") && !is_set(self.certificate)
      help  = "set certificate to an ACM certificate's arn"
    }
    "FTP takes no address_allocation_ids" = {
      is_so = contains(local.protocols, "FTP") && anytrue([for each in self.endpoint_details : is_set(each.address_allocation_ids)])
      help  = "remove FTP from protocols, or remove address_allocation_ids"
    }
    "its identity provider needs a url, a function or a directory_id" = {
      is_so = !is_set(local.detail)
      help  = "set url for API_GATEWAY, function for AWS_LAMBDA, or directory_id for AWS_DIRECTORY_SERVICE"
    }
  }
  condition     = !each.value.is_so
  error_message = "the server will be refused: ${each.key}"
  help          = each.value.help
  at            = self
  kind          = "refused"
  summary       = "A server's protocols, endpoint and identity provider do not fit together."
  source        = "botocore 1.45, transfer: CreateServer"

  locals {
    protocols = value_or(self.protocols, ["SFTP"])
    has_ftp   = contains(local.protocols, "FTP") || contains(local.protocols, "FTPS")
    provider  = value_or(self.identity_provider_type, "SERVICE_MANAGED")
    detail    = lookup({ API_GATEWAY = self.url, AWS_LAMBDA = self.function, AWS_DIRECTORY_SERVICE = self.directory_id }, local.provider, "none")
  }

  fails {
    resource "aws_transfer_server" "files" {
      protocols = ["FTPS"]
    }
  }
  passes {
    resource "aws_transfer_server" "files" {
      protocols = ["SFTP"]
    }
  }
}

rule "aws-transfer-home-directory" {
  resource = "aws_transfer_user"
  condition = (
    (self.home_directory_type == "LOGICAL") == is_set(self.home_directory_mappings) &&
    !anytrue([for path in local.paths : is_set(path) && !startswith(path, "/")])
  )
  error_message = "the user will be refused: home_directory_mappings go with the type LOGICAL, and every path starts with /"
  at            = self
  kind          = "refused"
  summary       = "A user's directory mappings are relative, or do not fit its type."
  source        = "botocore 1.45, transfer: CreateUser"

  locals {
    paths = concat(self.home_directory_mappings[*].entry, self.home_directory_mappings[*].target)
  }

  fails {
    resource "aws_transfer_user" "partner" {
      home_directory_mappings {
        entry  = "/"
        target = "/uploads/partner"
      }
    }
  }
  passes {
    resource "aws_transfer_user" "partner" {
      home_directory_type = "LOGICAL"
      home_directory_mappings {
        entry  = "/"
        target = "/uploads/partner"
      }
    }
  }
}
