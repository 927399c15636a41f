"""The text of a PDF, within a budget."""

import logging
from contextlib import suppress
from io import BytesIO
from time import thread_time
from typing import Any

from pypdf import PdfReader, apply_configuration
from pypdf.errors import FileNotDecryptedError, LimitReachedError
from pypdf.generic import IndirectObject, PdfObject, StreamObject

from crawler.parsers.page.lines import PageText, UnreadablePage, check_length, tidy, tidy_lines

MAX_PAGES = 2_000
MAX_CPU_SECONDS = 10
MAX_STREAM_BYTES = 8 * 1024 * 1024
MAX_UNPACKED_BYTES = 64 * 1024 * 1024
MAX_TOKENS_IN_STREAM = 500_000
MAX_GLYPHS_ON_PAGE = 200_000

_CONFIGURATION: dict[str, Any] = {
    **{
        f"{kind}_maximum_output_length": MAX_STREAM_BYTES
        for kind in ("array_based_stream", "ascii85", "brotli", "lzw", "run_length", "zlib")
    },
    "stream_parsing_work_maximum_count": MAX_TOKENS_IN_STREAM,
    "jbig2dec_binary": None,  # or a file could have a program started
}

logging.getLogger("pypdf").setLevel(logging.CRITICAL)


class _OverLimit(BaseException):
    """Not an `Exception`, which pypdf would in places swallow, and read on."""


def read_pdf(body: bytes) -> PageText:
    try:
        with apply_configuration(**_CONFIGURATION):
            reader = _BudgetedReader(body)
            text = reader.text()
            return PageText(reader.title(), text)
    except UnreadablePage:
        raise
    except (_OverLimit, LimitReachedError) as limit:
        raise UnreadablePage(f"a PDF over a limit: {tidy(str(limit)[:100])}") from None
    except FileNotDecryptedError:
        raise UnreadablePage("an encrypted PDF that needs a password") from None
    except Exception as error:  # a damaged file makes pypdf raise errors of any type
        raise UnreadablePage(f"a corrupt PDF: {tidy(str(error)[:100])}") from None


class _Clocked(BytesIO):
    """A file that can be read for a limited time. Waiting for other threads does not count."""

    def __init__(self, body: bytes) -> None:
        super().__init__(body)
        self._deadline = thread_time() + MAX_CPU_SECONDS
        self._reads = 0

    def check_time(self) -> None:
        if thread_time() > self._deadline:
            raise _OverLimit(f"{MAX_CPU_SECONDS} s of processor time")

    def read(self, size: int | None = -1, /) -> bytes:
        self._reads += 1
        if self._reads % 256 == 0:  # pypdf reads a byte at a time, and the clock is slower
            self.check_time()
        return super().read(size)


class _BudgetedReader(PdfReader):
    def __init__(self, body: bytes) -> None:
        self._file = _Clocked(body)
        self._streams_seen: set[IndirectObject | int] = set()
        self._unpacked = self._glyphs = 0
        super().__init__(self._file)

    def title(self) -> str | None:
        with suppress(Exception):  # damaged metadata does not spoil the text
            title = self.metadata.title if self.metadata else None
            return (tidy(title) or None) if isinstance(title, str) else None
        return None

    def text(self) -> str:
        if len(self.pages) > MAX_PAGES:
            raise _OverLimit(f"{MAX_PAGES:,} pages")
        if not self.pages:
            raise UnreadablePage("a corrupt PDF: it has no pages")
        texts, length = [], 0
        for page in self.pages:
            self._glyphs = 0
            texts.append(tidy_lines(page.extract_text(visitor_operand_before=self._before_step)))
            length += len(texts[-1])
            check_length(length)
        return "\n".join(filter(None, texts))

    def get_object(self, indirect_reference: int | IndirectObject) -> PdfObject | None:
        self._file.check_time()
        found = super().get_object(indirect_reference)
        if isinstance(found, StreamObject) and indirect_reference not in self._streams_seen:
            self._streams_seen.add(indirect_reference)
            self._count_unpacked(found)
        return found

    def _count_unpacked(self, stream: StreamObject) -> None:
        """pypdf limits each stream, but keeps them all, and passes over a form that is too big."""
        if stream.get("/Subtype") == "/Image":
            return
        try:
            self._unpacked += len(stream.get_data())
        except LimitReachedError:
            if stream.get("/Subtype") == "/Form":
                raise _OverLimit(f"{MAX_STREAM_BYTES // 2**20} MiB in one stream") from None
        except Exception:
            return  # pypdf meets the same fault if it needs this stream
        if self._unpacked > MAX_UNPACKED_BYTES:
            raise _OverLimit(f"{MAX_UNPACKED_BYTES // 2**20} MiB unpacked")

    def _before_step(self, _: bytes, operands: list[Any], *matrices: object) -> None:
        self._file.check_time()
        for operand in operands:
            parts = operand if isinstance(operand, list) else [operand]
            self._glyphs += sum(len(part) for part in parts if isinstance(part, bytes))
        if self._glyphs > MAX_GLYPHS_ON_PAGE:
            raise _OverLimit(f"{MAX_GLYPHS_ON_PAGE:,} characters on one page")
