"""Finds an element's children by their usual names, whatever prefixes the feed chose."""

import re

from crawler.parsers.xml import Element

Children = dict[str, list[Element]]

# Keys lack what publishers get wrong: the scheme, "www.", capitals and the last slash.
_PREFIXES = {
    "w3.org/2005/atom": "atom",
    "purl.org/atom/ns": "atom",
    "purl.org/rss/1.0": "rss",
    "my.netscape.com/rdf/simple/0.9": "rss",
    "channel.netscape.com/rdf/simple/0.9": "rss",
    "backend.userland.com/rss2": "rss",
    "purl.org/rss/1.0/modules/content": "content",
    "purl.org/dc/elements/1.0": "dc",
    "purl.org/dc/elements/1.1": "dc",
    "purl.org/dc/terms": "dcterms",
    "search.yahoo.com/mrss": "media",
    "video.search.yahoo.com/mrss": "media",
    "itunes.com/dtds/podcast-1.0.dtd": "itunes",
    "podcastindex.org/namespace/1.0": "podcast",
    "github.com/podcastindex-org/podcast-namespace/blob/main/docs/1.0.md": "podcast",
    "w3.org/1999/xhtml": "xhtml",
    "w3.org/1999/02/22-rdf-syntax-ns": "rdf",
}
_INESSENTIAL = re.compile(r"^https?://(?:www\.)?|[/#]$")


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2].rpartition(":")[2].lower()


class Names:
    """Names the elements of one document, in lower case: `rss:pubdate`, `atom:id`, `dc:date`."""

    def __init__(self, root: Element, format_prefix: str) -> None:
        self._format_prefix = format_prefix
        self._own_namespaces = {""}
        if local_name(root) != "rdf":
            self._own_namespaces.add(root.tag.rpartition("}")[0][1:])
        self._by_tag: dict[str, str] = {}

    def of(self, element: Element) -> str:
        tag = element.tag
        if tag not in self._by_tag:
            self._by_tag[tag] = f"{self._prefix(element)}:{local_name(element)}"
        return self._by_tag[tag]

    def children(self, parent: Element) -> Children:
        found: Children = {}
        by_tag = self._by_tag
        for child in parent:
            name = by_tag.get(child.tag) or self.of(child)
            if name in found:
                found[name].append(child)
            else:
                found[name] = [child]
        return found

    def _prefix(self, element: Element) -> str:
        namespace, _, name = element.tag.rpartition("}")
        namespace = namespace[1:]
        if ":" in name:
            return name.partition(":")[0].lower()
        if namespace in self._own_namespaces:
            return self._format_prefix
        if known := _PREFIXES.get(_INESSENTIAL.sub("", namespace.strip().lower())):
            return known
        if not element.prefix and name in ("channel", "item", "entry"):
            self._own_namespaces.add(namespace)
            return self._format_prefix
        return (element.prefix or "").lower()
