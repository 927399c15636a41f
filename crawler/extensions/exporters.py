"""JSON Lines and CSV in which fetched text stays text. `-o` and `export` both use them."""

import csv
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from scrapy import exporters

from crawler.util.jsonable import jsonable, to_json
from crawler.util.text import printable

# Some spreadsheets take the full-width signs for the plain ones.
_SIGN = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"
_FORMULA = re.compile(rf"\s*{_SIGN}")
_FORMULA_IF_SPLIT = re.compile(rf"[;\t] *{_SIGN}")
_LONGEST_HEADER = 100_000


class JsonLinesExporter(exporters.JsonLinesItemExporter):
    def export_item(self, item: Any) -> None:
        line = to_json(dict(self.get_serialized_fields(item))) + "\n"
        self.file.write(line.encode(self.encoding or "utf-8"))


class CsvExporter(exporters.CsvItemExporter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._continue_file()
        quoting = csv.writer(self.stream, self.csv_writer.dialect, quoting=csv.QUOTE_ALL)
        self.csv_writer = _SafeWriter(self.csv_writer, quoting)  # type: ignore[assignment]

    def _continue_file(self) -> None:
        """Rows that are appended follow the header that is there."""
        name = getattr(self.stream.buffer, "name", None)
        if isinstance(name, str) and Path(name).is_file() and self.include_headers_line:
            with Path(name).open(encoding=self.encoding, errors="replace", newline="") as file:
                header = next(csv.reader([file.readline(_LONGEST_HEADER)], self.csv_writer.dialect))
            if header:
                self.include_headers_line = False
                self.fields_to_export = self.fields_to_export or [
                    name[1:] if name[:1] == "'" and _FORMULA.match(name[1:]) else name
                    for name in header
                ]

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        value = jsonable(field["serializer"](value) if "serializer" in field else value)
        if value is None:
            return ""
        return to_json(value) if isinstance(value, bool | list | dict) else value


class _SafeWriter:
    """Disarms every row, the header too: a field's name may be fetched text."""

    def __init__(self, usual: Any, quoting: Any) -> None:
        self._usual = usual
        self._quoting = quoting

    def writerow(self, row: Iterable[object]) -> None:
        cells = [_disarmed(cell) if isinstance(cell, str) else cell for cell in row]
        # An importer may split at semicolons and tabs as well, except within quotes.
        may_split = any(isinstance(cell, str) and _FORMULA_IF_SPLIT.search(cell) for cell in cells)
        (self._quoting if may_split else self._usual).writerow(cells)


def _disarmed(cell: str) -> str:
    text = printable(cell.replace("\r\n", "\n"))
    # A spreadsheet runs such a cell unless it starts with an apostrophe.
    return f"'{text}" if _FORMULA.match(text) else text
