"""Tells ordinary HTML, whose tags are plainly written and closed in order, without a walk."""

import re
from functools import cache

from crawler.parsers.html_tokens import FORMATTING_TAGS, NEVER_NESTED_TAGS, VOID_TAGS

EMPTY_COMMENT = "<!---->"
_LEVELS = 12
# Blocks that are left open, closed out of order or above those levels. With them, under the limit.
_MOST_STRAYS = 400

_TEXT = "[^<]*+"
_NAME, _NAME_ENDS = "[a-z][a-z0-9-]*+", r"(?=[\s/>])"
_VALUE = r"""(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>=]++)"""
# Atomic, or each level would be tried twice.
_REST_OF_TAG = rf"(?>>|(?>\s++[\w:.-]++(?>={_VALUE})?+){{0,64}}+\s*+/?>)"
# Paragraphs and highlighted code are over half of all tags, so they are tried first.
_COMMONEST = f'p>|/p>|span(?:>| [a-z]++="[^"<>]*+">){_TEXT}</span>'


def _one_of(names: frozenset[str]) -> str:
    """A first letter that fits none is refused at once, which the choices alone are not."""
    initials = "".join(sorted({name[0] for name in names}))
    return f"(?=[{initials}])(?:{'|'.join(sorted(names))}){_NAME_ENDS}"


@cache
def _tidy() -> re.Pattern[str]:
    flat = _one_of(VOID_TAGS | NEVER_NESTED_TAGS)
    nested = _TEXT
    for level in range(_LEVELS):
        # Looks ahead, since Python 3.11 leaves a group half set if it fails in such a repeat.
        opening = f"(?=[a-z])(?!html)(?P<name{level}>{_NAME}){_REST_OF_TAG}"
        element = f"{opening}{nested}</(?P=name{level})>"
        unit = f"{_COMMONEST}|/?{flat}{_REST_OF_TAG}|{element}|{EMPTY_COMMENT[1:]}"
        nested = f"{_TEXT}(?><(?:{unit}){_TEXT})*+"
    stray = f"</?(?!{_one_of(FORMATTING_TAGS)}){_NAME}{_REST_OF_TAG}"
    return re.compile(rf"(?>{nested}(?:{stray}|\Z)){{1,{_MOST_STRAYS}}}+", re.A)


@cache
def _formatting_around_tags() -> re.Pattern[str]:
    """Its name, its attributes, all up to the next tag of that name, and that tag's slash."""
    opening = f"<({_one_of(FORMATTING_TAGS)})([^>]*+)>(?!{_TEXT}</\\1>)"
    return re.compile(rf"{opening}(?=((?>{_TEXT}<(?!/?\1{_NAME_ENDS}))*+){_TEXT}<(/?))", re.A)


def is_tidy(markup: str, most_copied: int) -> bool:
    """`most_copied` bounds the size of the formatting tags, each counted for every tag inside it.

    `markup` has no hidden element, and only empty comments.
    """
    if not _tidy().fullmatch(markup):
        return False
    copied = 0
    for _, attributes, inside, closes in _formatting_around_tags().findall(markup):
        if not closes:
            return False
        copied += (len(attributes) + 8) * inside.count("<")
    return copied <= most_copied
