"""Validated sections of a user's file, and the families of kinds that they choose from."""

import importlib
import pkgutil
from collections.abc import Iterable, Mapping
from functools import cache
from types import ModuleType
from typing import Any, ClassVar, Literal, Self, get_args, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ModelWrapValidatorHandler,
    model_validator,
)

from earbench.core.errors import suggest
from earbench.core.units import Unit

KeyPath = tuple[str | int, ...]
OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
"""Marks a list that may be written as its one item."""


class SettingError(ValueError):
    """Raised by a validator to blame a key below the section that it checks."""

    def __init__(self, message: str, *keys: str | int) -> None:
        super().__init__(message)
        self.keys: KeyPath = keys


def plain_key(key: str) -> str:
    """A key or word without the letter case and separators that people vary."""
    return key.strip().casefold().replace("-", "_").replace(" ", "_")


class Settings(BaseModel):
    """An immutable section. A validator's ValueError gives the cause and then the remedy."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="wrap")
    @classmethod
    def _read(cls, data: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(data, dict):
            return handler(data)
        chosen = cls._class_for(data)
        if chosen is not cls:
            return chosen.model_validate(data)
        fields: dict[str, Any] = {}
        for written, value in data.items():
            key = plain_key(str(written))
            if key not in cls.model_fields:
                if key == "kind" and issubclass(cls, Kind):
                    continue
                raise SettingError(f"unknown key. {suggest(key, cls.model_fields)}", written)
            if key in fields:
                raise SettingError("this key is given twice. Keep one.", written)
            fields[key] = _respell(value, cls.model_fields[key].annotation)
        return handler(fields)

    @classmethod
    def _class_for(cls, data: dict[str, Any]) -> type[Self]:
        return cls

    def parameters(self) -> dict[str, tuple[float, str]]:
        """Each number's value and base unit ("" if none), by a name such as `masker.level`."""
        found: dict[str, tuple[float, str]] = {}
        for name in type(self).model_fields:
            value = getattr(self, name)
            if isinstance(value, Settings):
                found |= {f"{name}.{inner}": entry for inner, entry in value.parameters().items()}
            elif isinstance(value, int | float) and not isinstance(value, bool):
                found[name] = (value, self.unit_of(name))
        return found

    @classmethod
    def unit_of(cls, name: str) -> str:
        field = cls.model_fields[name]
        return _unit_in([*field.metadata, field.annotation])

    def with_values(self, values: Mapping[str, float]) -> Self:
        """A validated copy with some of its `parameters` changed."""
        fields = {name: getattr(self, name) for name in self.model_fields_set}
        nested: dict[str, dict[str, float]] = {}
        for path, value in values.items():
            name, _, inner = path.partition(".")
            if inner:
                nested.setdefault(name, {})[inner] = value
            else:
                fields[name] = value
        fields |= {name: getattr(self, name).with_values(inner) for name, inner in nested.items()}
        return self.model_validate(fields)


def _unit_in(annotations: Iterable[Any]) -> str:
    for annotation in annotations:
        if (
            unit := annotation.base
            if isinstance(annotation, Unit)
            else _unit_in(get_args(annotation))
        ):
            return unit
    return ""


def _respell(value: Any, annotation: Any) -> Any:
    """Accept a fixed word in any letter case."""
    if isinstance(value, str):
        for option in (annotation, *get_args(annotation)):
            if get_origin(option) is Literal:
                for word in get_args(option):
                    if plain_key(str(word)) == plain_key(value):
                        return word
    return value


class Kind(Settings):
    """A family whose `kind:` key picks the class.

    The family's root is a direct subclass. A kind is any class below the root that sets `kind`,
    in any module of the root's package, so adding one takes no edit elsewhere.
    """

    kind: ClassVar[str]

    @classmethod
    def kinds(cls) -> dict[str, type[Self]]:
        _import_package(cls.__module__.rpartition(".")[0])
        found: dict[str, type[Self]] = {}
        pending = [cls]
        for member in pending:
            pending.extend(member.__subclasses__())
            if "kind" in vars(member):
                found[member.kind] = member
        return found

    @classmethod
    def named(cls, name: str) -> type[Self]:
        kinds = cls.kinds()
        for kind, member in kinds.items():
            if plain_key(kind) == plain_key(name):
                return member
        raise SettingError(f"there is no kind '{name}'. {suggest(name, sorted(kinds))}", "kind")

    @classmethod
    def _class_for(cls, data: dict[str, Any]) -> type[Self]:
        if hasattr(cls, "kind"):
            return cls
        for key, value in data.items():
            if plain_key(str(key)) == "kind":
                return cls.named(str(value))
        raise SettingError(f"this key is missing. {suggest('', sorted(cls.kinds()))}", "kind")

    def counterpart(self, package: str) -> ModuleType:
        """This kind's module in a higher layer: `memory-decay` has `<package>.memory_decay`."""
        return importlib.import_module(f"{package}.{plain_key(self.kind)}")


@cache
def _import_package(name: str) -> None:
    for module in pkgutil.iter_modules(importlib.import_module(name).__path__):
        importlib.import_module(f"{name}.{module.name}")
