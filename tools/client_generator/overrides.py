"""Loads and validates `overrides.toml`. That file explains each table."""

import tomllib
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from tools.client_generator.source import GeneratorError

FILE = Path(__file__).with_suffix(".toml")


class ModelOverride(BaseModel, extra="forbid"):
    type: str | None = None
    base: str | None = None
    only: list[str] | None = None
    omit: list[str] = []
    filled: list[str] = []
    code: str = ""


class MethodOverride(BaseModel, extra="forbid"):
    model: str | None = None
    counted: bool = True
    returns: str | None = None
    may_return_none: bool = False
    accepts_none: list[str] = []
    defaults: dict[str, bool | int | float | str] = {}


class Overrides(BaseModel, extra="forbid"):
    namespaces: list[str]
    skipped: list[str]
    links: dict[str, list[str]]
    models: dict[str, ModelOverride]
    payloads: dict[str, str]
    names: dict[str, str]
    methods: dict[str, MethodOverride]
    positional: dict[str, list[str]]

    @classmethod
    def load(cls, path: Path = FILE) -> Self:
        try:
            return cls.model_validate(tomllib.loads(path.read_text("utf-8")))
        except (tomllib.TOMLDecodeError, ValidationError) as error:
            raise GeneratorError(f"{path.name} is malformed: {error}\n") from None


def require_known(entry: str, names: Iterable[str], known: Collection[str], what: str) -> None:
    """Raise GeneratorError, with a spelling hint, if an overrides entry uses a name that is not in `known`."""
    for name in names:
        if name not in known:
            hints = "".join(f" Did you mean {hint}?" for hint in get_close_matches(name, known, 1))
            raise GeneratorError(f"{entry} names {name}, which is not a known {what}.{hints}")
