rule "aws-cors-origin" {
  resource = ["aws_s3_bucket_cors_configuration", "aws_apigatewayv2_api", "aws_lambda_function_url"]
  for_each = (
    type_of(self) == "aws_s3_bucket_cors_configuration" ? flatten(self.cors_rule[*].allowed_origins) :
    flatten([for it in try(self.cors_configuration, self.cors) : value_or(it.allow_origins, [])])
  )
  condition     = !matches(each.value, "://[^/]*/|^[\\w-]+(\\.[\\w-]+)+(:[0-9]+)?$")
  error_message = "no request matches ${each.value}: a browser sends its origin as scheme and host, with nothing after them"
  help          = "write it as https://example.com, with no path and no trailing slash"
  at            = each.value
  level         = "warning"
  kind          = "broken"
  summary       = "An allowed origin has a path or lacks its scheme, so no browser's origin equals it."
  source = [
    "Amazon S3 User Guide, Troubleshoot CORS",
    "Amazon API Gateway Developer Guide, Configuring CORS for an HTTP API",
  ]

  fails {
    resource "aws_s3_bucket_cors_configuration" "site" {
      cors_rule {
        allowed_origins = ["https://example.com/"]
      }
    }
  }
  passes {
    resource "aws_s3_bucket_cors_configuration" "site" {
      cors_rule {
        allowed_origins = ["https://example.com"]
      }
    }
  }
}
