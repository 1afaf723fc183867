rule "aws-secretsmanager-empty-version" {
  resource      = "aws_secretsmanager_secret_version"
  when          = self.secret_string == ""
  condition     = is_set(self.secret_binary)
  error_message = "the version will be refused: a secret cannot be empty"
  help          = "give secret_string a value, or create no version until there is one"
  at            = self.secret_string
  kind          = "refused"
  summary       = "A secret's version has an empty value."
  source        = "botocore 1.45, secretsmanager: PutSecretValue, SecretString"

  fails {
    resource "aws_secretsmanager_secret_version" "token" {
      secret_string = ""
    }
  }
  passes {
    resource "aws_secretsmanager_secret_version" "token" {
      secret_string = "unset"
    }
  }
}

rule "aws-secretsmanager-replica-in-own-region" {
  resource      = "aws_secretsmanager_secret"
  for_each      = self.replica
  condition     = each.value.region != region(self)
  error_message = "the replica will be refused: the secret is itself in ${each.value.region}"
  help          = "name another region, or remove the replica block"
  kind          = "refused"
  summary       = "A secret is replicated to its own region."
  source        = "cdk-preflight 0.0.143, pf-secretsmanager-replica-regions"

  fails {
    provider "aws" {
      region = "eu-west-1"
    }
    resource "aws_secretsmanager_secret" "token" {
      replica {
        region = "eu-west-1"
      }
    }
  }
  passes {
    provider "aws" {
      region = "eu-west-1"
    }
    resource "aws_secretsmanager_secret" "token" {
      replica {
        region = "eu-west-2"
      }
    }
  }
}

rule "aws-secretsmanager-rotation-without-function" {
  resource      = "aws_secretsmanager_secret_rotation"
  when          = type_of(target(self.secret_id, "aws_secretsmanager_secret")) == "aws_secretsmanager_secret"
  condition     = is_set(self.rotation_lambda_arn)
  error_message = "rotation will be refused: a secret that no service manages needs a rotation_lambda_arn"
  help          = "set rotation_lambda_arn"
  assumption    = "no partner rotates it"
  at            = self.secret_id
  kind          = "refused"
  summary       = "A secret of your own is rotated without a function."
  source        = "botocore 1.45, secretsmanager: RotateSecret, RotationLambdaARN"

  fails {
    resource "aws_secretsmanager_secret" "token" {}
    resource "aws_secretsmanager_secret_rotation" "token" {
      secret_id = aws_secretsmanager_secret.token.id
    }
  }
  passes {
    resource "aws_secretsmanager_secret" "token" {}
    resource "aws_secretsmanager_secret_rotation" "token" {
      secret_id           = aws_secretsmanager_secret.token.id
      rotation_lambda_arn = "arn:aws:lambda:eu-west-1:111122223333:function:rotate"
    }
  }
}

rule "aws-secretsmanager-blank-replica" {
  resource      = "aws_secretsmanager_secret"
  for_each      = self.replica
  condition     = each.value.region != ""
  error_message = "the secret will be refused: a replica's region is empty"
  help          = "leave the block out where there is no second region"
  kind          = "refused"
  summary       = "A secret's replica has an empty region."
  source        = "https://github.com/aws-samples/aws-health-aware/issues/52"

  fails {
    resource "aws_secretsmanager_secret" "token" {
      replica {
        region = ""
      }
    }
  }
  passes {
    resource "aws_secretsmanager_secret" "token" {
      replica {
        region = "eu-west-2"
      }
    }
  }
}
