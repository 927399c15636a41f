"""Selectors, compiled. Each ValueError says what is wrong with one."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import jmespath
from cssselect import SelectorError
from jmespath.functions import Functions
from jmespath.parser import ParsedResult
from lxml import etree
from parsel.csstranslator import GenericTranslator, HTMLTranslator

_NAMESPACES = {"re": "http://exslt.org/regular-expressions"}
_LITERAL = re.compile(r""""[^"]*"|'[^']*'""")
# libxml2 looks these up only when a page leads it there: calls, prefixed names and variables.
_LATE_NAME = re.compile(r"(?<![\w.-])[^\W\d][\w.-]*+(?::[\w.*-]++|(?=\s*\())|\$\w*")
_KNOWN_NAME = re.compile(
    r"""and|or|div|mod|node|text|comment|processing-instruction|last|position|count|id|name
    |local-name|namespace-uri|string|concat|starts-with|contains|substring(-before|-after)?
    |string-length|normalize-space|translate|boolean|not|true|false|lang|number|sum|floor|ceiling
    |round|has-class|re:(test|match|replace)|xml:\w+""",
    re.VERBOSE,
)


@lru_cache(maxsize=4096)
def check_selector(expression: str) -> None:
    """Whether it is for markup or for JSON is known only once there is a body."""
    with suppress(ValueError):
        for_json(expression)
        return
    for_markup(expression)


def for_markup(expression: str, *, is_html: bool = True) -> etree.XPath:
    is_xpath = expression.startswith(("/", "("))
    try:
        translator = HTMLTranslator() if is_html else GenericTranslator()
        path = expression if is_xpath else translator.css_to_xpath(expression)
        for name in _LATE_NAME.findall(_LITERAL.sub("''", path)):
            if not _KNOWN_NAME.fullmatch(name):
                raise ValueError(f"{name} is unknown")
        return etree.XPath(path, namespaces=_NAMESPACES)
    except (SelectorError, etree.XPathError, ValueError, RecursionError) as error:
        raise ValueError(f"is not valid {'XPath' if is_xpath else 'CSS'}: {error}") from None


def for_json(expression: str) -> ParsedResult:
    try:
        compiled = jmespath.compile(expression)
        for name in _calls(compiled.parsed):
            if name not in Functions.FUNCTION_TABLE:
                raise ValueError(f"{name}() is unknown")
    except (ValueError, RecursionError) as error:
        cause = str(error).partition("\n")[0].removesuffix(", for expression:").rstrip(":")
        raise ValueError(f"is not valid JMESPath, which a JSON body takes: {cause}") from None
    return compiled


def _calls(node: Mapping[str, Any]) -> Iterator[str]:
    if node["type"] == "function_expression":
        yield node["value"]
    for child in node["children"]:
        if isinstance(child, dict):
            yield from _calls(child)
