# Secrets are planted in the plain strings. Those in parentheses must keep their meaning.

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags = {
    Name = "main"
  }
}

resource "aws_subnet" "a" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.1.0/24"
  availability_zone = "eu-west-1a"
}

resource "aws_subnet" "b" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.2.0/24"
}

resource "aws_internet_gateway" "main" {
  vpc_id = aws_vpc.main.id
}

resource "aws_route" "out" {
  route_table_id         = aws_vpc.main.main_route_table_id
  gateway_id             = aws_internet_gateway.main.id
  destination_cidr_block = "198.51.100.0/24"
}

resource "aws_security_group" "all" {
  vpc_id = aws_vpc.main.id
  name   = "all"

  ingress {
    protocol    = ("tcp")
    from_port   = 22
    to_port     = 22
    cidr_blocks = ["203.0.113.0/24"]
  }

  ingress {
    protocol    = ("tcp")
    from_port   = 5432
    to_port     = 5432
    cidr_blocks = ["10.0.1.0/24"]
  }

  egress {
    protocol    = -1
    from_port   = 0
    to_port     = 0
    cidr_blocks = ["10.0.0.0/16"]
  }
}

resource "aws_instance" "web" {
  subnet_id                   = aws_subnet.a.id
  vpc_security_group_ids      = [aws_security_group.all.id]
  associate_public_ip_address = true
  private_ip                  = "10.0.1.9"
}

resource "aws_instance" "store" {
  subnet_id              = aws_subnet.b.id
  vpc_security_group_ids = [aws_security_group.all.id]
}

resource "aws_s3_bucket" "data" {
  bucket = "data"
}

resource "aws_iam_role" "app" {
  name = "app"
}

resource "aws_iam_role_policy" "app" {
  name = "app"
  role = aws_iam_role.app.name
  policy = jsonencode({
    Statement = [
      {
        Sid      = "Read"
        Effect   = ("Allow")
        Action   = ("s3:GetObject")
        Resource = "${aws_s3_bucket.data.arn}/*"
        Condition = {
          StringEquals = {
            team = "data"
          }
        }
      },
      {
        Sid      = "List"
        Effect   = ("Allow")
        Action   = ("s3:ListBucket")
        Resource = "arn:aws:s3:::other"
      },
    ]
  })
}
