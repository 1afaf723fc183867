rule "aws-codedeploy-deployment-group" {
  resource = "aws_codedeploy_deployment_group"
  for_each = {
    "ECS and Lambda deploy as BLUE_GREEN, WITH_TRAFFIC_CONTROL" = {
      is_so = local.platform != "Server" && !local.is_blue_green
      help  = "set deployment_type = \"BLUE_GREEN\" and deployment_option = \"WITH_TRAFFIC_CONTROL\" in deployment_style"
    }
    "its deployment_config_name must be one for ${local.platform}" = {
      is_so = local.platform != "Server" && startswith(local.config, "CodeDeployDefault.") && !startswith(local.config, "CodeDeployDefault.${local.platform}")
      help  = "set deployment_config_name to one such as \"CodeDeployDefault.${local.platform}AllAtOnce\""
    }
    "an ecs_service needs an application with compute_platform = \"ECS\"" = {
      is_so = is_set(self.ecs_service) && local.platform != "ECS"
      help  = "set compute_platform = \"ECS\" on the application"
    }
    "the service's deployment_controller must be CODE_DEPLOY" = {
      is_so = is_set(self.ecs_service) && !contains(local.controllers, "CODE_DEPLOY")
      help  = "give the service a deployment_controller with type = \"CODE_DEPLOY\""
    }
    "ec2_tag_filter excludes ec2_tag_set" = {
      is_so = is_set(self.ec2_tag_filter) && is_set(self.ec2_tag_set)
      help  = "move the filters into ec2_tag_set"
    }
  }
  condition     = !each.value.is_so
  error_message = "the deployment group will be refused: ${each.key}"
  help          = each.value.help
  at            = self
  kind          = "refused"
  summary       = "A deployment group does not fit its application's platform or its service."
  source = [
    "cdk-preflight 0.0.143, pf-codedeploy-dg-lambda-requires-blue-green-traffic-control",
    "cdk-preflight 0.0.143, pf-codedeploy-dg-deployment-config-platform-match",
    "aws-cdk-lib 2.275, the validation in aws-codedeploy",
  ]

  locals {
    platform = value_or(target(self.app_name, "aws_codedeploy_app").compute_platform, "Server")
    is_blue_green = (
      contains(self.deployment_style[*].deployment_type, "BLUE_GREEN") &&
      contains(self.deployment_style[*].deployment_option, "WITH_TRAFFIC_CONTROL")
    )
    config = value_or(self.deployment_config_name, "CodeDeployDefault.OneAtATime")
    controllers = flatten([
      for each in self.ecs_service :
      target(each.service_name, "aws_ecs_service").deployment_controller[*].type
    ])
  }

  fails {
    resource "aws_codedeploy_app" "web" {
      name             = "web"
      compute_platform = "ECS"
    }
    resource "aws_codedeploy_deployment_group" "web" {
      app_name = aws_codedeploy_app.web.name
    }
  }
  passes {
    resource "aws_codedeploy_app" "web" {
      name             = "web"
      compute_platform = "Server"
    }
    resource "aws_codedeploy_deployment_group" "web" {
      app_name = aws_codedeploy_app.web.name
    }
  }
}
