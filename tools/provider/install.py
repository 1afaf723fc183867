#!/usr/bin/env python3
"""Installs Terraform and the sampled providers from conda-forge. Needs micromamba.

tools/provider/install.py WORK_DIR
"""

import subprocess
import sys
from pathlib import Path

import releases


def install(package: str, prefix: Path) -> None:
    if prefix.exists():
        return
    create = ["micromamba", "create", "--quiet", "--yes", "--no-deps"]
    channel = ["--override-channels", "--channel", "conda-forge"]
    subprocess.run([*create, *channel, "--prefix", str(prefix), package], check=True)


def main(work: Path) -> None:
    install(f"terraform={releases.TERRAFORM}", work / "terraform")
    for version in releases.SAMPLED:
        install(f"terraform-provider-aws={version}", work / version)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
