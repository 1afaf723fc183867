#!/usr/bin/env python3
"""Probes the providers' validators, and writes validators.tsv and validated-types.tsv.

tools/provider/write_validators.py WORK_DIR
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import releases
import schema
import tables
import terraform_cli
import validators
from answers import Answers
from groups import Groups
from plugin import Plugin
from tables import Row
from workspace import Workspace

# By type, what was confirmed.
Confirmed = dict[str, list[dict[str, Any]]]


def probe(workspace: Workspace) -> Confirmed:
    answers = Answers(workspace, "validators")
    types = schema.types(workspace.schema())
    plugin = Plugin(workspace.binary, workspace.directory)
    try:
        answers.complete(types, partial(validators.probe, plugin))
    finally:
        plugin.stop()
    return answers.by_type


def rules(found: list[dict[str, Any]]) -> Iterator[tuple[str, ...]]:
    refuse_empty = [each["at"] for each in found if each["kind"] == "not-empty"]
    for each in found:
        flags = each.get("flags", "")
        if "passes" in each and each["at"] in refuse_empty:
            flags += "e"
        if each["kind"] != "not-empty":
            yield ".".join(each["at"]), each["kind"], each["value"], flags


def rows(name: str, by_version: dict[str, Confirmed]) -> Iterator[Row]:
    versions: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for version, confirmed in by_version.items():
        for rule in rules(confirmed.get(name, [])):
            versions[rule].add(version)
    for (address, *columns), having in versions.items():
        yield [address, releases.mask(having), *columns]


def write(by_version: dict[str, Confirmed]) -> None:
    groups = Groups()
    types = []
    for name in sorted({name for each in by_version.values() for name in each}):
        if found := sorted(rows(name, by_version)):
            types.append([name, groups.add(name, found)])
    tables.write("validated-types", "type, group", types)
    columns = "group, address, versions, kind, value, flags"
    probed = f"Probed: {','.join(by_version)}"
    tables.write("validators", columns, groups.rows(), probed)


def main(work: Path) -> None:
    write({version: probe(Workspace(work, version)) for version in releases.PROBED})


if __name__ == "__main__":
    terraform_cli.leave_network()
    main(Path(sys.argv[1]).resolve())
