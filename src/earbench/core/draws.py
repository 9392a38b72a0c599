"""Random choices that depend on a key alone: not on their order, nor on any library's version."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import TypeVar

Item = TypeVar("Item")


class Draws:
    """`Draws(seed, listener).within(block).uniform(trial, "frequency")` is always the same."""

    def __init__(self, *key: str | int) -> None:
        self._key = key

    def within(self, *key: str | int) -> "Draws":
        return Draws(*self._key, *key)

    def uniform(self, *key: str | int) -> float:
        """A number from 0 up to, and not including, 1."""
        name = "\0".join(map(str, self._key + key)).encode()
        return (int.from_bytes(blake2b(name, digest_size=8).digest()) >> 11) / 2**53

    def index(self, count: int, *key: str | int) -> int:
        return int(self.uniform(*key) * count)

    def shuffled(self, items: Iterable[Item], *key: str | int) -> list[Item]:
        ranked = sorted(enumerate(items), key=lambda entry: self.uniform(*key, entry[0]))
        return [item for _, item in ranked]
