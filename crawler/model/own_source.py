"""In what we give out, `source` is always the source's URL, whatever a user's item calls so."""

from collections.abc import Container
from typing import Any


def beside_source(fields: dict[str, Any], url: str) -> dict[str, Any]:
    if (own := fields.get("source")) in (None, url):
        return fields
    return fields | {"source": url, name_aside(fields): own}


def name_aside(taken: Container[str]) -> str:
    name = "own_source"
    while name in taken:
        name = f"own_{name}"
    return name
