"""HTML made safe with its SVG and MathML kept: shapes and symbols, and nothing that acts."""

import re

import nh3

from crawler.parsers.html_limits import clean_within_limits
from crawler.parsers.html_tokens import HIDDEN_TAGS
from crawler.parsers.markup import escape, plain_text
from crawler.parsers.text import printable

_TAGS = """
    p div span figure
    svg g desc path circle ellipse line polygon polyline rect text tspan
    math semantics mrow mi mn mo ms mtext mspace mfrac msqrt mroot msub msup msubsup munder mover
    munderover mmultiscripts mprescripts mtable mtr mtd mstyle mpadded mphantom menclose mfenced"""
_ATTRIBUTES = """
    viewBox width height x y x1 y1 x2 y2 cx cy r rx ry dx dy d points transform
    fill fill-rule stroke stroke-width opacity font-size text-anchor display mathvariant alttext"""
DRAWING_ATTRIBUTES = frozenset(_ATTRIBUTES.lower().split())

_DRAWING = re.compile(r"<(?:svg|math)[\s/>]", re.I)
_TITLE_TAG = re.compile(r"<(/?)title(?=[\s/>])", re.I)
# A paint may name a file to load, and CSS lets a backslash disguise that.
_LOADS = re.compile(r"url|\\", re.I)


def sanitize_drawing(markup: str) -> str | None:
    """None if `markup` holds neither SVG nor MathML."""
    if not _DRAWING.search(markup):
        return None
    # A title is often a drawing's only words, and in HTML that name means something else.
    markup = _TITLE_TAG.sub(r"<\1desc", printable(markup))
    cleaned = clean_within_limits(markup, _clean)
    if cleaned is None:
        return escape(plain_text(markup) or "")
    return printable(cleaned).strip() if _DRAWING.search(cleaned) else None


def _clean(markup: str) -> str:
    return nh3.clean(
        markup,
        tags=set(_TAGS.split()),
        clean_content_tags={*HIDDEN_TAGS, "annotation", "annotation-xml"},
        attributes={"*": set(_ATTRIBUTES.split())},
        attribute_filter=lambda _tag, _name, value: None if _LOADS.search(value) else value,
    )
