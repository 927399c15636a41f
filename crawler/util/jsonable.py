"""Any item as JSON's own types, the same for the store and for exports."""

import json
import math
from collections.abc import Mapping
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from itemadapter import ItemAdapter

from crawler.util.text import printable, storable
from crawler.util.times import iso_time

DEEPEST_NESTING = 100


def jsonable(value: Any, depth: int = 0) -> Any:
    """Raises TypeError or ValueError for a value that has no JSON form."""
    if depth > DEEPEST_NESTING:
        raise ValueError(f"it is nested more than {DEEPEST_NESTING} deep")
    if isinstance(value, Enum):
        return jsonable(value.value, depth + 1)
    if isinstance(value, str):
        return storable(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, datetime) and value.tzinfo:
        return iso_time(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal | UUID):
        return str(value)
    if isinstance(value, list | tuple):
        return [jsonable(member, depth + 1) for member in value]
    if isinstance(value, set | frozenset):
        # Sorted, or the same set would look changed in each process.
        return sorted((jsonable(member, depth + 1) for member in value), key=repr)
    if isinstance(value, Mapping) or ItemAdapter.is_item(value):
        fields = value if isinstance(value, Mapping) else ItemAdapter(value)
        return {storable(str(name)): jsonable(member, depth + 1) for name, member in fields.items()}
    raise TypeError(f"a value of type {type(value).__name__} has no JSON form")


def to_json(value: object, indent: int | None = None) -> str:
    return printable(json.dumps(jsonable(value), ensure_ascii=False, indent=indent))
