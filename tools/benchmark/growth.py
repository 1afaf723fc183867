#!/usr/bin/env python3
"""Show how time and memory grow with ten times the roots, resources, rules or statements."""

import argparse
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from string import Template

from timing import RELEASE, measure

PARTS = Path(__file__).with_name("estate")
Files = dict[str, str]


def repeated(part: str, count: int) -> str:
    """Copies of a part, with a number, a port and a range of addresses of their own."""
    template = Template((PARTS / f"{part}.tftpl").read_text())
    copies = (
        template.safe_substitute(n=n, port=1024 + n, range=f"{n // 256}.{n % 256}")
        for n in range(count)
    )
    return "".join(copies)


def root(services: int, more: str = "") -> str:
    return repeated("base", 1) + repeated("service", services) + more


def roots(size: int) -> Files:
    return {f"root{n}/main.tf": root(5) for n in range(size // 10)}


def resources(size: int) -> Files:
    return {"main.tf": root(size // 2)}


def instances(size: int) -> Files:
    return {
        "main.tf": root(1, repeated("fleet", 1)),
        "terraform.tfvars": f"size = {size}",
    }


def rules(size: int) -> Files:
    return {"main.tf": root(1, repeated("rule", size))}


def shared_group(size: int) -> Files:
    return {"main.tf": root(1, repeated("tenant", size))}


def rules_and_hosts(size: int) -> Files:
    return {"main.tf": root(1, repeated("member", size))}


def statements(size: int) -> Files:
    document = Template((PARTS / "document.tftpl").read_text())
    return {
        "main.tf": root(
            1, document.safe_substitute(statements=repeated("statement", size))
        )
    }


def faulty_subnets(size: int, *, is_sensitive: bool) -> dict[str, object]:
    """Each has host bits set, and takes its range from a variable of its own."""
    variables = {
        f"v{n}": {"sensitive": is_sensitive, "default": f"10.{n // 256}.{n % 256}.1/24"}
        for n in range(size)
    }
    subnets = {f"s{n}": {"cidr_block": f"${{var.v{n}}}"} for n in range(size)}
    return {"variable": variables, "resource": {"aws_subnet": subnets}}


def findings_on_one_line(size: int) -> Files:
    return {"main.tf.json": json.dumps(faulty_subnets(size, is_sensitive=False))}


def secrets_and_findings(size: int) -> Files:
    blocks = faulty_subnets(size, is_sensitive=True)
    return {"main.tf.json": json.dumps(blocks, indent=2)}


def compare(shape: Callable[[int], Files], size: int, tfscan: Path) -> str:
    timings = []
    for count in (size, size * 10):
        with tempfile.TemporaryDirectory() as folder:
            for name, text in shape(count).items():
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_text(text)
            timings.append(
                measure([str(tfscan), "--min-level", "note", folder], cap=120)
            )
    small, large = timings
    cpu = f"{small.cpu:.3f} to {large.cpu:.3f} (x{large.cpu / small.cpu:.1f})"
    growth = large.megabytes / small.megabytes
    memory = f"{small.megabytes:.0f} to {large.megabytes:.0f} (x{growth:.1f})"
    return f"| {shape.__name__} | {cpu} | {memory} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=400)
    parser.add_argument("--tfscan", type=Path, default=RELEASE / "tfscan")
    args = parser.parse_args()
    print("| ten times the | CPU, s | memory, MB |\n| --- | --- | --- |")
    shapes = (roots, resources, instances, rules, shared_group, statements)
    for shape in (*shapes, rules_and_hosts, findings_on_one_line, secrets_and_findings):
        print(compare(shape, args.size, args.tfscan), flush=True)


if __name__ == "__main__":
    main()
