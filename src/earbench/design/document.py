"""A YAML file as a tree of text that remembers its lines, so that a mistake can be placed."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from earbench.core.errors import EarbenchError
from earbench.core.settings import KeyPath, SettingError, plain_key

LARGEST_FILE = 250_000  # bytes
MOST_VALUES = 50_000  # after aliases are expanded
DEEPEST = 20

Tree = dict[str, Any]
Section = TypeVar("Section", bound=BaseModel)

_CAUSES = {
    "missing": "this key is missing. Add it.",
    "model_type": "this should be a section of `key: value` lines.",
    "dict_type": "this should be a section of `key: value` lines.",
    "tuple_type": "this should be a list. Write it like [a, b].",
    "string_type": "this should be text. Put it in quotes.",
    "int_parsing": "this should be a whole number. Write it in digits.",
    "bool_parsing": "this should be yes or no.",
}


@dataclass(frozen=True)
class Document:
    file: Path
    tree: Tree
    lines: dict[KeyPath, int] = field(default_factory=dict)

    def error(self, keys: KeyPath, message: str) -> EarbenchError:
        plain = _plain(keys)
        known = (plain[:depth] for depth in range(len(plain), 0, -1))
        line = next((f"line {self.lines[path]}" for path in known if path in self.lines), "")
        key = ".".join(str(key) for key in keys if isinstance(key, str))
        return EarbenchError(message, file=self.file, place=", ".join(filter(None, (line, key))))

    def validate(self, section: type[Section], data: Any, at: KeyPath = ()) -> Section:
        try:
            return section.model_validate(data)
        except ValidationError as invalid:
            keys, message = explain(invalid)
            raise self.error(at + keys, message) from None

    def overridden(self, changes: list[tuple[KeyPath, KeyPath]]) -> "Document":
        """A copy in which each (target, source) pair's target holds the source's value."""
        tree, lines = self.tree, dict(self.lines)
        for target, source in changes:
            tree = with_value(tree, target, value_at(self.tree, source))
            target, source = _plain(target), _plain(source)
            lines |= {
                target + path[len(source) :]: line
                for path, line in self.lines.items()
                if path[: len(source)] == source
            }
        return Document(self.file, tree, lines)


def explain(invalid: ValidationError) -> tuple[KeyPath, str]:
    """The first mistake's keys, and its cause and remedy."""
    first: ErrorDetails = invalid.errors()[0]
    cause = first.get("ctx", {}).get("error")
    if isinstance(cause, ValueError):
        return first["loc"] + (cause.keys if isinstance(cause, SettingError) else ()), str(cause)
    if first["input"] is None:
        return first["loc"], "this key has no value. Give it one, or remove it."
    general = re.sub(r"^(Input|Tuple|String|Dictionary)", "this", first["msg"])
    general = general.replace(" after validation", "")
    return first["loc"], _CAUSES.get(first["type"], f"{general}. Change it.")


def _plain(keys: KeyPath) -> KeyPath:
    return tuple(plain_key(key) if isinstance(key, str) else key for key in keys)


def _as_written(tree: Tree, key: str | int) -> str:
    if key in tree:
        return str(key)
    return next(
        (written for written in tree if plain_key(written) == plain_key(str(key))), str(key)
    )


def value_at(tree: Any, keys: KeyPath) -> Any:
    """The value under these keys in any letter case, or None."""
    for key in keys:
        if isinstance(tree, list) and isinstance(key, int):
            tree = tree[key]
        else:
            tree = tree.get(_as_written(tree, key)) if isinstance(tree, dict) else None
    return tree


def with_value(tree: Any, keys: KeyPath, value: Any) -> Any:
    if not keys:
        return value
    tree = tree if isinstance(tree, dict) else {}
    key = _as_written(tree, keys[0])
    return {**tree, key: with_value(tree.get(key), keys[1:], value)}


def read_document(file: Path) -> Document:
    if file.stat().st_size > LARGEST_FILE:
        cause = f"the file is larger than {LARGEST_FILE // 1000} kB"
        raise EarbenchError(cause, file=file, remedy="Check that it is the right file.")
    builder = _Builder(file)
    try:
        # Nodes, not values: PyYAML's own typing misreads 1e3, 010 and no, and takes a key twice.
        root = yaml.compose(file.read_bytes(), Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise EarbenchError(
            f"this is not valid YAML ({error.problem})",
            file=file,
            place=f"line {mark.line + 1}" if mark else "",
            remedy="Indent with spaces, not tabs, close each bracket, and put text that "
            "holds ': ' or starts with a symbol in quotes.",
        ) from None
    except yaml.YAMLError:
        cause = "this is not UTF-8 text"
        raise EarbenchError(cause, file=file, remedy="Save it as UTF-8.") from None
    except (RecursionError, ValueError, OverflowError):
        cause = "this is not valid YAML"
        raise EarbenchError(cause, file=file, remedy="Check its brackets and escapes.") from None
    if not isinstance(root, yaml.MappingNode):
        cause = "the file does not consist of `key: value` lines"
        raise EarbenchError(cause, file=file, remedy="Start a title or a comment with #.")
    return Document(file, builder.build(root, ()), builder.lines)


class _Builder:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.lines: dict[KeyPath, int] = {}
        self.values = 0

    def refuse(self, node: yaml.Node, cause: str, remedy: str) -> EarbenchError:
        place = f"line {node.start_mark.line + 1}"
        return EarbenchError(cause, file=self.file, place=place, remedy=remedy)

    def build(self, node: yaml.Node, path: KeyPath) -> Any:
        self.values += 1
        if self.values > MOST_VALUES or len(path) > DEEPEST:
            cause = f"the file holds over {MOST_VALUES:,} values or {DEEPEST} levels"
            raise self.refuse(node, cause, "Check for aliases that repeat each other.")
        if isinstance(node, yaml.ScalarNode):
            if re.search("[\ud800-\udfff\0]", node.value):
                raise self.refuse(node, "this escape is not a character", "Type the character.")
            return node.value if node.value or node.style else None
        if isinstance(node, yaml.SequenceNode):
            self.refuse_decimal_commas(node.value, spaced=False)
            for index, item in enumerate(node.value):
                self.lines[(*path, index)] = item.start_mark.line + 1
            return [self.build(item, (*path, index)) for index, item in enumerate(node.value)]
        self.refuse_decimal_commas([part for pair in node.value for part in pair], spaced=True)
        tree: Tree = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode) or not (name := self.build(key, path)):
                raise self.refuse(key, "this key is not a word", "Put text with braces in quotes.")
            inner = (*path, plain_key(name))
            if inner in self.lines:
                cause = f"'{name}' is already given on line {self.lines[inner]}"
                raise self.refuse(key, cause, "Keep one.")
            self.lines[inner] = key.start_mark.line + 1
            tree[name] = self.build(value, inner)
        return tree

    def refuse_decimal_commas(self, nodes: list[yaml.Node], *, spaced: bool) -> None:
        """In brackets YAML splits 0,5 in two. A list with no spaces at all is taken as it is."""
        split = []
        for before, after in pairwise(nodes):
            touching = after.start_mark.index == before.end_mark.index + 1
            spaced |= not touching
            texts = [node.value for node in (before, after) if isinstance(node, yaml.ScalarNode)]
            if touching and re.fullmatch(r"[+-]?\d+,\d[^.]*", ",".join(texts)):
                split.append((before, ",".join(texts)))
        if split and spaced:
            cause = f"'{split[0][1]}' could be one number or two"
            remedy = "Inside brackets, write a decimal point, and a space after each comma."
            raise self.refuse(split[0][0], cause, remedy)
