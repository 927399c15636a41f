"""Whether a page has changed, and how."""

from collections.abc import Iterator

from crawler.model.page_version import PageVersion
from crawler.policy.line_diff import hunks
from crawler.policy.text_noise import without_noise
from crawler.util.json_layout import laid_out
from crawler.util.times import iso_time


def diff_of(old: PageVersion, new: PageVersion) -> str:
    """A unified diff of what counts as a change, and so empty if nothing does."""
    if old.text == new.text:
        return ""
    is_comparable = old.reading == new.reading
    (old_lines, old_keys), (new_lines, new_keys) = (_lines(v, is_comparable) for v in (old, new))
    if old_keys == new_keys:
        return ""
    lines = [f"--- {_label(old)}", f"+++ {_label(new)}"]
    for hunk in hunks(old_keys, new_keys):
        first, last = hunk[0], hunk[-1]
        lines.append(f"@@ -{_span(first[1], last[2])} +{_span(first[3], last[4])} @@")
        for kind, i, end_i, j, end_j in hunk:
            if kind == "equal":
                lines += _signed(" ", old_lines[i:end_i])
            else:
                lines += [*_signed("-", old_lines[i:end_i]), *_signed("+", new_lines[j:end_j])]
    return "\n".join(lines) + "\n"


def _lines(version: PageVersion, is_comparable: bool) -> tuple[list[str], list[str]]:
    """Those that are shown, and what is compared of each."""
    layout = laid_out(version.text)
    lines = keys = layout.split("\n")
    if not is_comparable:
        return lines, keys
    if version.masked is not None:
        masked = (" ".join(line.split()) for line in version.masked.split("\n"))
        kept = [(line, key) for line, key in zip(lines, masked, strict=False) if key]
        lines, keys = [line for line, _ in kept], [key for _, key in kept]
    # Whoever selects a counter wants to hear of it.
    if "select" not in version.reading:
        keys = list(map(without_noise, keys))
    return lines, keys


def _signed(sign: str, lines: list[str]) -> Iterator[str]:
    return (sign + line for line in lines)


def _label(version: PageVersion) -> str:
    return f"version {version.number}\t{iso_time(version.seen_at.replace(microsecond=0))}"


def _span(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"
