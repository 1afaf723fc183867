"""Reads what `terraform providers schema -json` prints into one shape."""

from dataclasses import dataclass, field
from typing import Any

PREFIXES = {
    "resource_schemas": "",
    "data_source_schemas": "data.",
    "ephemeral_resource_schemas": "ephemeral.",
}
FLAGS = {
    "required": "r",
    "optional": "o",
    "computed": "c",
    "deprecated": "d",
    "sensitive": "s",
    "write_only": "w",
}


@dataclass
class Member:
    """An argument, a nested block, an attribute of an object, or a whole type."""

    type: str
    flags: str = ""
    min_items: int = 0
    max_items: int = 0
    members: dict[str, "Member"] = field(default_factory=dict)

    @property
    def is_block(self) -> bool:
        return self.type.startswith("block")


def flags(described: Any) -> str:
    return "".join(letter for name, letter in FLAGS.items() if described.get(name))


def typed(constraint: Any) -> Member:
    if isinstance(constraint, str):
        return Member(constraint)
    kind, inner = constraint
    if kind == "object":
        members = {name: typed(each) for name, each in inner.items()}
        return Member("object", members=members)
    element = typed(inner)
    return Member(f"{kind} {element.type}", members=element.members)


def argument(described: Any) -> Member:
    member = typed(described["type"])
    member.flags = flags(described)
    return member


def block(described: Any) -> Member:
    body = described["block"]
    members = {name: argument(a) for name, a in body.get("attributes", {}).items()}
    members |= {name: block(b) for name, b in body.get("block_types", {}).items()}
    return Member(
        f"block {described.get('nesting_mode', 'single')}",
        flags(body),
        described.get("min_items", 0),
        described.get("max_items", 0),
        members,
    )


def types(printed: Any) -> dict[str, Member]:
    """By `aws_…`, `data.aws_…`, `ephemeral.aws_…` or `provider`."""
    found = {"provider": block(printed["provider"])}
    for section, prefix in PREFIXES.items():
        for name, described in printed.get(section, {}).items():
            found[prefix + name] = block(described)
    return found
