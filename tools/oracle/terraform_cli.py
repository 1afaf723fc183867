"""Runs Terraform with no network and none of the user's settings."""

import os
import subprocess
import sys
from pathlib import Path

RESTARTED = "TFSCAN_ORACLE_RESTARTED"


def leave_network() -> None:
    """Starts this program again in a namespace that has only a loopback device."""
    if RESTARTED in os.environ:
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        return
    command = ["unshare", "--net", "--map-root-user", sys.executable, *sys.argv]
    os.execvpe(command[0], command, {**os.environ, RESTARTED: "1"})


def environment(home: Path) -> dict[str, str]:
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "CHECKPOINT_DISABLE": "1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "TF_CLI_ARGS": "-no-color",
    }


def run(
    program: str,
    directory: Path,
    *arguments: str,
    stdin: str = "",
    settings: dict[str, str] | None = None,
) -> str:
    """Returns what Terraform prints. If it fails, exits with its message."""
    done = subprocess.run(
        [program, *arguments],
        cwd=directory,
        env=environment(directory) | (settings or {}),
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise SystemExit(f"terraform {arguments[0]} failed:\n{done.stderr}")
    return done.stdout
