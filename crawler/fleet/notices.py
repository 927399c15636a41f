"""Warnings about trouble that lasts, which would otherwise be repeated in every round."""

import logging
import time

from crawler.util.times import MINUTE

REMINDER = 10 * MINUTE


class Notices:
    def __init__(self, logger: logging.Logger) -> None:
        self._logger = logger
        self._said: dict[str, tuple[str, float]] = {}

    def say(self, subject: str, message: str) -> None:
        earlier, at = self._said.get(subject, ("", 0))
        if message != earlier or time.monotonic() - at > REMINDER:
            self._said[subject] = message, time.monotonic()
            self._logger.warning("%s", message)

    def clear(self, subject: str, message: str | None = None) -> None:
        if self._said.pop(subject, None) and message:
            self._logger.info("%s", message)
