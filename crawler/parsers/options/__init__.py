"""The options of a source: one table, and all that is done by it."""

from crawler.parsers.options.edits import Edited, edited, misfit, unsetting
from crawler.parsers.options.readers import DIRECT, LONGEST_NAME
from crawler.parsers.options.stored import as_flags, configured, loaded, shown
from crawler.parsers.options.table import MASK, OPTIONS, SPELLINGS, ChangeEffect, Option

__all__ = [
    "DIRECT",
    "LONGEST_NAME",
    "MASK",
    "OPTIONS",
    "SPELLINGS",
    "ChangeEffect",
    "Edited",
    "Option",
    "as_flags",
    "configured",
    "edited",
    "loaded",
    "misfit",
    "shown",
    "unsetting",
]
