"""A Terraform root that has one version of the AWS provider."""

import json
from pathlib import Path
from typing import Any

import terraform_cli

ADDRESS = "registry.terraform.io/hashicorp/aws"
REQUIREMENT = {"required_providers": {"aws": {"source": "hashicorp/aws"}}}
# An override needs no init, and spares each run the checksum of a gigabyte.
SETTINGS = """
provider_installation {
  dev_overrides {
    "hashicorp/aws" = %s
  }
}
"""


class Workspace:
    def __init__(self, work: Path, version: str) -> None:
        self.version = version
        self.program = str(work / "terraform" / "bin" / "terraform")
        self.directory = work / "roots" / version
        self.directory.mkdir(parents=True, exist_ok=True)
        self.write("terraform.tf.json", {"terraform": REQUIREMENT})
        self.binary = next((work / version).glob("**/terraform-provider-aws_v*"))
        settings = SETTINGS % json.dumps(str(self.binary.parent))
        (self.directory / ".terraformrc").write_text(settings)

    def write(self, name: str, content: Any) -> None:
        (self.directory / name).write_text(json.dumps(content))

    def run(self, *arguments: str) -> str:
        return terraform_cli.run(self.program, self.directory, *arguments)

    def schema(self) -> Any:
        saved = self.directory / "schema.json"
        if not saved.exists():
            saved.write_text(self.run("providers", "schema", "-json"))
        return json.loads(saved.read_text())["provider_schemas"][ADDRESS]
