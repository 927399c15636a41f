"""Sources as OPML."""

import re
from collections.abc import Iterable, Mapping
from typing import IO, Any

from lxml import etree

from crawler.parsers.options import OPTIONS
from crawler.util.jsonable import to_json

_ABOUT = {"htmlUrl": "home_url", "description": "description", "language": "language"}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


def write_opml(sources: Iterable[Mapping[str, Any]], file: IO[bytes]) -> None:
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<opml version="2.0">\n')
    file.write(b"  <head><title>revisit sources</title></head>\n  <body>\n")
    for source in sources:
        attributes = {
            "type": "rss",
            "text": source["name"] or source["title"] or source["url"],
            "xmlUrl": source["url"],
        }
        attributes |= {name: source[field] for name, field in _ABOUT.items() if source[field]}
        # Or the source would come back as a feed. Other readers pass over these attributes.
        if source["spider"] != "feeds":
            attributes["spider"] = source["spider"]
        if source["render"]:
            attributes |= {"spider": source["spider"], "render": "true"}
        # Or the title that the source gives itself would come back as the user's name for it.
        if source["title"] and not source["name"]:
            attributes["named"] = "false"
        for name in OPTIONS:
            if name != "name" and (value := source[name]):
                attributes[name] = value if isinstance(value, str) else to_json(value)
        if source["tags"]:
            tags = (tag.replace("%", "%25").replace(",", "%2C") for tag in source["tags"])
            attributes["category"] = ",".join(tags)
        outline = etree.Element("outline", {k: _NOT_XML.sub("", v) for k, v in attributes.items()})
        file.write(b"    " + etree.tostring(outline, encoding="utf-8") + b"\n")
    file.write(b"  </body>\n</opml>\n")
