"""Stores each distinct group of rows once, under a short id."""

import zlib
from collections.abc import Iterator

from tables import Row

ID_DIGITS = 4


class Groups:
    def __init__(self) -> None:
        self.ids: dict[tuple[tuple[str, ...], ...], str] = {}
        self.taken: set[str] = set()

    def add(self, name: str, rows: list[Row]) -> str:
        group = tuple(map(tuple, rows))
        if group not in self.ids:
            self.ids[group] = self._new_id(name)
        return self.ids[group]

    def _new_id(self, name: str) -> str:
        """Comes from the group's first name, so that an update moves few lines."""
        candidate = f"{zlib.crc32(name.encode()):08x}"[:ID_DIGITS]
        if candidate in self.taken:
            return self._new_id(name + "'")
        self.taken.add(candidate)
        return candidate

    def rows(self) -> Iterator[Row]:
        for group, group_id in self.ids.items():
            for row in group:
                yield [group_id, *row]
