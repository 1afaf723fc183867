#!/usr/bin/env python3
"""Compares tfscan with `terraform validate` and an offline plan, on seeded mutants of real modules.

`record` writes the mutants with Terraform's verdicts, and `compare` holds tfscan against them.
"""

import argparse
import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mutations import MUTATIONS
from terraform_cli import leave_network
from verdicts import PROVIDER, Module, Terraform

Record = dict[str, Any]

BATCH = 270
MAX_LINES = 150
SETTINGS = re.compile(
    r"^(?:terraform|provider [^\n]*) \{\n(?:(?:[ \t][^\n]*)?\n)*\}\n", re.MULTILINE
)
VARIABLE = re.compile(
    r'^variable "([\w-]+)" \{(\}|\n(?:(?:[ \t][^\n]*)?\n)*\})', re.MULTILINE
)
# These need other providers, other files, or an answer from AWS.
NOT_OFFLINE = re.compile(
    r'^module |^resource "(?!aws_)|^data "(?!aws_(?:iam_policy_document|partition|region)")'
    r"|\b(?:template)?file\w*\(|aws_(?:dynamodb|wafv2|quicksight|sfn)|provider *=",
    re.MULTILINE,
)
PLACEHOLDERS = {"bool": "true", "number": "1", "list": "[]", "set": "[]", "map": "{}"}


def module_in(folder: Path) -> Module | None:
    """The folder's files as one child module, if that is small and may be planned offline."""
    texts = [file.read_text(errors="replace") for file in sorted(folder.glob("*.tf"))]
    text = SETTINGS.sub("", "\n".join(texts) + "\n")
    if (
        NOT_OFFLINE.search(text)
        or 'resource "' not in text
        or text.count("\n") > MAX_LINES
    ):
        return None
    arguments = ""
    for name, body in VARIABLE.findall(text):
        if not re.search(r"^  default\b", body, re.MULTILINE):
            kind = re.search(r"type *= *(\w+)", body)
            value = PLACEHOLDERS.get(kind[1] if kind else "", '"example"')
            arguments += f"  {name} = {value}\n"
    return Module(text, arguments)


def mutants(
    originals: list[Module], chance: random.Random
) -> Iterator[tuple[str, Module]]:
    """Without end, taking each kind in turn."""
    for mutation in itertools.cycle(MUTATIONS):
        for original in chance.sample(originals, len(originals)):
            text = mutation.apply(original.text, chance)
            if text is not None and text != original.text:
                yield mutation.name, Module(text, original.arguments)
                break


def record(options: argparse.Namespace) -> int:
    leave_network()
    folders = {file.parent for top in options.folders for file in top.rglob("*.tf")}
    candidates = list(dict.fromkeys(filter(None, map(module_in, sorted(folders)))))
    with tempfile.TemporaryDirectory() as scratch, options.mutants.open("w") as out:
        terraform = Terraform(
            options.terraform, options.plugins, options.version, Path(scratch)
        )
        verdicts = zip(candidates, terraform.refusals(candidates), strict=True)
        originals = [module for module, refusals in verdicts if not refusals]
        print(f"{len(originals)} of {len(candidates)} modules plan offline", flush=True)
        drawn = itertools.islice(
            mutants(originals, random.Random(options.seed)), options.count
        )
        while batch := list(itertools.islice(drawn, BATCH)):
            judged = terraform.refusals([module for _, module in batch])
            for (name, module), refusals in zip(batch, judged, strict=True):
                root = PROVIDER.replace("VERSION", options.version) + module.call("m")
                entry = {"mutation": name, "root": root, "module": module.text}
                entry_with_verdict = entry | {
                    "refusals": [asdict(each) for each in refusals]
                }
                print(json.dumps(entry_with_verdict), file=out, flush=True)
    return 0


def scan(tfscan: str, mutant: Record) -> Record:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "main.tf").write_text(mutant["root"])
        Module(mutant["module"], "").write(root / "m")
        command = [tfscan, ".", "--format", "json"]
        done = subprocess.run(command, cwd=root, capture_output=True, check=False)
    report: Record = json.loads(done.stdout)
    return report


def outcome(mutant: Record, report: Record) -> str:
    """Input that tfscan refuses to read counts as reported, at the place that it names."""
    invalid = [
        finding for finding in report["findings"] if finding["kind"] == "invalid"
    ]
    errors = [finding for finding in invalid if finding["level"] == "error"] + report[
        "problems"
    ]
    if not mutant["refusals"]:
        return "FALSE ERROR" if errors else "accepted by both"
    if not errors:
        return "ONLY A WARNING" if invalid else "MISSED"
    places = [place for error in errors for place in places_of(error)]
    lines = {place["line"] for place in places if place.get("path") == "m/main.tf"}
    for refusal in mutant["refusals"]:
        span = refusal["lines"]
        if span is None or any(span[0] <= line <= span[1] for line in lines):
            return "reported at the same place"
    return "REPORTED ELSEWHERE"


def places_of(error: Record) -> list[Record]:
    return [
        error.get("location") or error,
        *error.get("related", []),
        *error.get("trace", []),
    ]


def compare(options: argparse.Namespace) -> int:
    tally: Counter[str] = Counter()
    for number, line in enumerate(options.mutants.read_text().splitlines(), 1):
        mutant = json.loads(line)
        verdict = outcome(mutant, scan(str(options.tfscan.resolve()), mutant))
        tally[verdict] += 1
        if verdict.isupper():
            summaries = [each["summary"] for each in mutant["refusals"][:1]]
            print(
                f"{verdict}: line {number}, {mutant['mutation']}", *summaries, sep=": "
            )
    for verdict, count in tally.most_common():
        print(f"{count:5} {verdict.lower()}")
    return 1 if tally["FALSE ERROR"] else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    recording = commands.add_parser("record")
    recording.add_argument("mutants", type=Path, help="the file to write")
    recording.add_argument("folders", type=Path, nargs="+", help="searched for modules")
    recording.add_argument("--terraform", default="terraform")
    recording.add_argument(
        "--plugins", type=Path, required=True, help="holds the AWS provider"
    )
    recording.add_argument("--version", required=True, help="of that provider")
    recording.add_argument("--count", type=int, default=1000)
    recording.add_argument("--seed", type=int, default=1)
    comparing = commands.add_parser("compare")
    comparing.add_argument("mutants", type=Path)
    comparing.add_argument("tfscan", type=Path)
    options = parser.parse_args()
    return record(options) if options.command == "record" else compare(options)


if __name__ == "__main__":
    sys.exit(main())
