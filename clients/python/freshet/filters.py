"""Filters in which no value can be taken for syntax."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from string import Formatter
from typing import LiteralString
from uuid import UUID


class Filter(str):
    """Part of a filter. Whatever is made from it by the methods of str is plain text again."""


class _Field(Filter):
    """Stands for itself, without brackets."""


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace(mark, mark * 2) + mark


def number(value: int | float | Decimal) -> str:
    exact = Decimal(float.__repr__(value) if isinstance(value, float) else value)
    if not exact.is_finite():
        raise ValueError(f"{value} is not a finite number")
    return str(exact)


def _literal(value: object) -> str:
    match value:
        case None:
            return "NULL"
        case bool():
            return "TRUE" if value else "FALSE"
        case int() | float() | Decimal():
            return number(value)
        case str():
            return _quoted(value, "'")
        case date():
            return _literal(value.isoformat())
        case UUID():
            return _literal(str(value))
    raise TypeError(f"a filter cannot hold the value {value!r}")


def _operand(value: object) -> str:
    if isinstance(value, Filter):
        return value if isinstance(value, _Field) else f"({value})"
    if isinstance(value, list | tuple | set | frozenset):
        return f"({', '.join(map(_literal, value))})"
    return _literal(value)


def where(template: LiteralString, /, *values: object, **named: object) -> Filter:
    """where("seller = {} AND brand IN {brands}", name, brands=brands)"""
    text, used = "", 0
    for part, name, _, _ in Formatter().parse(template):
        text += part
        if name is None:
            continue
        if re.search("['\"]", re.sub("'[^']*'|\"[^\"]*\"", "", text)):
            raise TypeError("put no quotes around a value")
        text += f" {_operand(named[name] if name else values[used])} "
        used += not name
    if used < len(values):
        raise TypeError(f"the filter has {used} places for {len(values)} values")
    return Filter(text)


def field(name: str, member: str | None = None) -> Filter:
    """A field, or a member of one, whose name a user has chosen."""
    return _Field(".".join(_quoted(part, '"') for part in (name, member) if part is not None))


def all_of(filters: Iterable[Filter]) -> Filter:
    return Filter(" AND ".join(map(_operand, filters)) or "_id IS NOT NULL")


def any_of(filters: Iterable[Filter]) -> Filter:
    return Filter(" OR ".join(map(_operand, filters)) or "_id IS NULL")
