"""Builds the configuration of one resource from the few arguments that a probe sets."""

from collections.abc import Callable, Iterator
from typing import Any

from plugin import UNKNOWN, Address
from schema import Member

# These mean the same in every type, so probing them would only repeat an answer.
COMMON = {"id", "region", "tags", "tags_all", "timeouts"}
# As the value of a block: it is there, with only what it requires.
PRESENT = object()
# As the value of an argument: it is left out, even if it is required.
ABSENT = object()

Settings = dict[Address, Any]
Filler = Callable[[Address, Member], Any]


def has_body(member: Member) -> bool:
    return member.is_block or member.type.endswith("object")


def is_writable(member: Member) -> bool:
    return "c" not in member.flags or "o" in member.flags


def writable(parent: Member, at: Address = ()) -> Iterator[tuple[Address, Member]]:
    """Every argument and block that a configuration may set, parents first."""
    for name, member in sorted(parent.members.items()):
        common = not at and name in COMMON and "r" not in member.flags
        if is_writable(member) and not common and member.type != "dynamic":
            yield (*at, name), member
            yield from writable(member, (*at, name))


def wrapped(member: Member, element: Any) -> Any:
    """Puts one element into as many collections as the member's type has."""
    for word in reversed(member.type.split()):
        if word in ("list", "set"):
            element = [element]
        elif word == "map":
            element = {"key": element}
    return element


def unknown(_address: Address, _member: Member) -> Any:
    return UNKNOWN


def build(root: Member, settings: Settings, required: Filler = unknown) -> Any:
    """`required` gives a value to each required argument that is not set."""
    present = {address[:end] for address in settings for end in range(len(address))}

    def value(at: Address, member: Member) -> Any:
        setting = settings.get(at)
        if at in present or setting is PRESENT:
            return wrapped(member, body(at, member))
        if setting is ABSENT:
            return None
        if setting is not None:
            return wrapped(member, setting)
        if member.type in ("block list", "block set"):
            return []
        return required(at, member) if "r" in member.flags else None

    def body(at: Address, parent: Member) -> Any:
        return {name: value((*at, name), m) for name, m in parent.members.items()}

    return body((), root)


def element_type(member: Member) -> str:
    return member.type.split()[-1]


def found_at(state: Any, address: Address) -> Any:
    """What a planned state has at an address, through the first of each block."""
    for name in address:
        if isinstance(state, list) and state:
            state = state[0]
        if not isinstance(state, dict):
            return None
        state = state.get(name)
    return state
