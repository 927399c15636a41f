"""One layout for JSON, whatever its spacing and the order of its keys."""

import json
import re

from crawler.util.text import printable

_LONGEST = 16_000_000
_ENCODER = json.JSONEncoder(ensure_ascii=False, sort_keys=True, indent=1)
# A fraction passes as marked text, since a float would lose digits.
_FRACTION = re.compile(r'"\\u0000(-?[0-9][0-9.eE+-]*)"')


def laid_out(text: str) -> str:
    """An object or an array with a line for each value, by key. Any other text as it is."""
    if not text.startswith(("{", "[")):
        return text
    pieces, length = [], 0
    try:
        for piece in _ENCODER.iterencode(json.loads(text, parse_float="\0{}".format)):
            pieces.append(piece)
            if (length := length + len(piece)) > _LONGEST:
                return text
    except (ValueError, RecursionError):
        return text
    return printable(_FRACTION.sub(r"\1", "".join(pieces)))
