"""Reads which arguments go together from the provider's errors, and confirms it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

from plugin import Address, Error

CONFLICTS = "conflicts-with"
REQUIRES = "required-with"
EXACTLY_ONE = "exactly-one-of"
AT_LEAST_ONE = "at-least-one-of"
# The two kinds of group share an error, so only trying tells them apart.
GROUP = "group"

# Spares the wordings a search of errors that repeat a long value.
ABOUT_RELATION = re.compile("conflicts with|specified|configured")
WORDINGS = [
    (CONFLICTS, r'"(?P<own>\S+)": conflicts with (?P<others>\S+)'),
    (CONFLICTS, r'"(?P<others>\S+)" cannot be specified when "(?P<own>\S+)" is spec'),
    (CONFLICTS, r"cannot be configured together: \[(?P<all>.*)\]"),
    (REQUIRES, r'"(?P<own>\S+)": all of `(?P<others>.*)` must be specified'),
    (REQUIRES, r'"(?P<others>\S+)" must be specified when "(?P<own>\S+)" is spec'),
    (REQUIRES, r"must be configured together: \[(?P<all>.*)\]"),
    (GROUP, r"one of `(?P<group>[^`]*)` (must|can) be specified"),
    (GROUP, r"one of these attributes must be configured: \[(?P<group>.*)\]"),
    (GROUP, r"(only one\)|one attribute out) of \[(?P<rest>.*)\] (is req|must be)"),
]

# Gives the relations that are broken when just these arguments and blocks are set.
Check = Callable[[list[Address]], set["Relation"]]


@dataclass(frozen=True, order=True)
class Relation:
    kind: str
    # The argument or block that brings the relation into force. Empty is the resource.
    owner: Address
    others: tuple[Address, ...]


def parse_address(written: str) -> Address:
    names: list[str] = []
    for name in re.sub(r"\[.*?\]", "", written).split("."):
        if name == "<":
            names = names[:-1]
        elif not name.isdigit():
            names.append(name)
    return tuple(names)


def parse_addresses(written: str) -> list[Address]:
    return sorted({parse_address(each) for each in written.split(",")})


def common_block(addresses: list[Address]) -> Address:
    block = addresses[0][:-1]
    while any(address[:-1][: len(block)] != block for address in addresses):
        block = block[:-1]
    return block


def group(addresses: list[Address]) -> Relation:
    return Relation(GROUP, common_block(addresses), tuple(sorted(set(addresses))))


def from_match(kind: str, parts: dict[str, str], at: Address) -> Iterator[Relation]:
    if "group" in parts:
        yield group(parse_addresses(parts["group"]))
    elif "rest" in parts:
        yield group([at, *parse_addresses(parts["rest"])])
    else:
        owners = parse_addresses(parts.get("own") or parts["all"])
        others = parse_addresses(parts.get("others") or parts["all"])
        for owner in owners:
            yield from (Relation(kind, owner, (o,)) for o in others if o != owner)


def parse(error: Error) -> list[Relation]:
    if not ABOUT_RELATION.search(error.text):
        return []
    for kind, wording in WORDINGS:
        if match := re.search(wording, error.text):
            return list(from_match(kind, match.groupdict(), error.address))
    return []


def confirm_group(check: Check, relation: Relation) -> Relation | None:
    block, members = relation.owner, relation.others
    if relation not in check([block]):
        return None
    if any(relation in check([member]) for member in members):
        return None
    pairs = list(combinations(members, 2))[:10]
    exclusive = bool(pairs) and all(relation in check(list(pair)) for pair in pairs)
    return Relation(EXACTLY_ONE if exclusive else AT_LEAST_ONE, block, members)


def confirm(check: Check, relation: Relation) -> Relation | None:
    if relation.kind == GROUP:
        return confirm_group(check, relation)
    alone = check([relation.owner])
    together = check([relation.owner, *relation.others])
    if relation.kind == CONFLICTS:
        confirmed = relation in together and relation not in alone
    else:
        confirmed = relation in alone and not stays_broken(check, relation, together)
    return relation if confirmed else None


def stays_broken(check: Check, relation: Relation, together: set[Relation]) -> bool:
    """Whether the error stays once everything that it asks for is set."""
    asked = [
        other
        for each in together
        if (each.kind, each.owner) == (REQUIRES, relation.owner)
        for other in each.others
    ]
    return relation in check([relation.owner, *relation.others, *asked])
