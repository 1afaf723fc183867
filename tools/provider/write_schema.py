#!/usr/bin/env python3
"""Merges the schemas of the sampled versions into types.tsv and blocks.tsv.

tools/provider/write_schema.py WORK_DIR
"""

import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import releases
import schema
import tables
import terraform_cli
from schema import Member
from tables import Row
from workspace import Workspace

ID_DIGITS = 4

# One member as each version that has it describes it.
History = dict[str, Member]
Body = tuple[tuple[str, ...], ...]


class Blocks:
    """Stores each distinct block once."""

    def __init__(self) -> None:
        self.ids: dict[Body, str] = {}
        self.taken: set[str] = set()

    def add(self, path: str, history: History) -> str:
        """Returns the id of the block, or nothing if it has no members."""
        rows: list[Row] = []
        for name, member in members(history).items():
            inner = self.add(f"{path}.{name}", member)
            rows.extend(member_rows(name, member, inner))
        if not rows:
            return ""
        body = tuple(map(tuple, rows))
        if body not in self.ids:
            self.ids[body] = self._new_id(path)
        return self.ids[body]

    def _new_id(self, path: str) -> str:
        """Comes from the first path to the block, so that an update moves few lines."""
        candidate = f"{zlib.crc32(path.encode()):08x}"[:ID_DIGITS]
        if candidate in self.taken:
            return self._new_id(path + "'")
        self.taken.add(candidate)
        return candidate

    def rows(self) -> Iterator[Row]:
        for body, block_id in self.ids.items():
            for row in body:
                yield [block_id, *row]


def members(history: History) -> dict[str, History]:
    found: dict[str, History] = defaultdict(dict)
    for version, parent in history.items():
        for name, member in parent.members.items():
            found[name][version] = member
    return dict(sorted(found.items()))


def member_rows(name: str, history: History, inner: str) -> Iterator[Row]:
    """One row for each way in which the versions describe a member."""
    forms: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for version, member in history.items():
        block_id = inner if member.members else ""
        limits = (str(member.min_items or ""), str(member.max_items or ""))
        forms[(member.type, member.flags, block_id, *limits)].add(version)
    for form, versions in forms.items():
        yield [name, releases.mask(versions), *form]


def type_row(name: str, history: History, blocks: Blocks) -> Row:
    deprecated = {version for version, each in history.items() if "d" in each.flags}
    block_id = blocks.add(name, history)
    return [name, releases.mask(set(history)), block_id, releases.mask(deprecated)]


def main(work: Path) -> None:
    providers: History = {}
    for version in releases.SAMPLED:
        types = schema.types(Workspace(work, version).schema())
        providers[version] = Member("provider", members=types)
    blocks = Blocks()
    rows = [type_row(name, each, blocks) for name, each in members(providers).items()]
    columns = "type, versions, block, versions that deprecate it"
    tables.write("types", columns, releases.SAMPLED, rows)
    columns = "block, name, versions, type, flags, inner block, min items, max items"
    tables.write("blocks", columns, releases.SAMPLED, blocks.rows())


if __name__ == "__main__":
    terraform_cli.leave_network()
    main(Path(sys.argv[1]).resolve())
