"""A spider's handlers of page events."""

import inspect
import logging
from collections.abc import Callable
from typing import Any

from playwright.async_api import Page

logger = logging.getLogger(__name__)


class Listeners:
    """Playwright raises a listener's error from its next call, which may be another render's."""

    def __init__(self, page: Page) -> None:
        self._page: Any = page

    def on(self, event: str, listener: Callable[..., object]) -> None:
        async def contained(subject: object) -> None:
            try:
                result = listener(subject) if inspect.signature(listener).parameters else listener()
                if inspect.isawaitable(result):
                    await result
            except Exception:
                logger.exception("The handler of the page event %r raised", event)

        self._page.on(event, contained)
