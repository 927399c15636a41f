"""Whether an entry under a new link is a stored one whose slug was corrected."""

import re
from datetime import time
from difflib import SequenceMatcher

from crawler.model.looks import Looks
from crawler.policy.url_noise import host_of

_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"\w+")
# Comparing takes quadratic time.
_LONGEST = 200


def is_corrected(entry: Looks, stored: Looks) -> bool:
    """Of its title and its text one may have been edited too, which asks for more evidence."""
    if not (entry.url and stored.url) or entry.url == stored.url or entry.media != stored.media:
        return False
    if entry.published != stored.published and not (entry.is_stamped and stored.is_stamped):
        return False
    if _is_renumbered(entry.url, stored.url) or _is_renumbered(entry.id, stored.id):
        return False
    date = entry.published if entry.published == stored.published else None
    is_timed = date is not None and date.time() != time.min
    words, old_words = _words(entry), _words(stored)
    is_close = _is_respelled(entry.url, stored.url)
    if entry.title == stored.title and entry.text == stored.text:
        return bool(date and words) or (is_close and bool(date or words))
    if entry.title == stored.title:
        is_kept = bool(words and old_words) and (words <= old_words or old_words <= words)
        return bool(entry.title) and is_close and (is_timed or is_kept)
    title, old_title = entry.title or "", stored.title or ""
    if entry.text != stored.text or len(words) < 3 or _is_renumbered(title, old_title):
        return False
    return bool(date) and is_close and _resemble(title, old_title)


def _words(entry: Looks) -> set[str]:
    return {word for text in entry.text for word in _WORD.findall(text or "")}


def _is_renumbered(one: str, other: str) -> bool:
    """One number in place of another is the next of a series."""
    numbers, others = (
        _NUMBER.findall(text.replace(host_of(f"http:{text}"), "")) for text in (one, other)
    )
    return numbers != others and (
        len(numbers) == len(others) or bool({*numbers} - {*others} and {*others} - {*numbers})
    )


def _is_respelled(link: str, other: str) -> bool:
    """They differ in one segment of their paths, and by little."""
    ours, theirs = link.rstrip("/").split("/"), other.rstrip("/").split("/")
    if len(ours) != len(theirs) or ours[:3] != theirs[:3]:
        return False
    differing = [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]]
    return len(differing) <= 1 and all(_resemble(*pair) for pair in differing)


def _resemble(one: str, other: str) -> bool:
    shorter, longer = sorted((one.lower()[:_LONGEST], other.lower()[:_LONGEST]), key=len)
    if len(shorter) > 3 and shorter in longer:
        return True
    return SequenceMatcher(None, shorter, longer, autojunk=False).ratio() >= 0.7
