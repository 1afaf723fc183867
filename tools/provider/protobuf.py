"""As much of Protocol Buffers as the provider's messages need."""

from collections import defaultdict

VARINT = 0
BYTES = 2


def varint(number: int) -> bytes:
    written = bytearray()
    while number > 0x7F:
        written.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*written, number])


def message(*fields: bytes) -> bytes:
    """Numbers the fields from 1."""
    return b"".join(
        varint(number << 3 | BYTES) + varint(len(field)) + field
        for number, field in enumerate(fields, 1)
    )


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    number = shift = 0
    while data[at] & 0x80:
        number |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return number | data[at] << shift, at + 1


def fields(data: bytes) -> dict[int, list[bytes]]:
    """By field number. An integer is given as its encoded bytes."""
    found: dict[int, list[bytes]] = defaultdict(list)
    at = 0
    while at < len(data):
        key, start = read_varint(data, at)
        length, at = read_varint(data, start)
        if key & 7 != VARINT:
            start, at = at, at + length
        found[key >> 3].append(data[start:at])
    return found
