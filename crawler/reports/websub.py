"""A source's WebSub subscription, in plain words."""

from collections.abc import Callable, Iterator
from datetime import datetime

from crawler.store.database import Row


def subscription_in_words(websub: Row, when: Callable[[datetime], str]) -> Iterator[str]:
    hub = f"the WebSub hub {websub['hub']}"
    if websub["state"] == "subscribed":
        yield f"It is subscribed to {hub} (the lease ends {when(websub['expires_at'])})."
    elif websub["state"] == "requested":
        yield f"A subscription has been asked of {hub} but is not verified yet."
    elif websub["state"] == "unsubscribed":
        yield f"It names {hub} but is not subscribed: `websub` or `dashboard` does that."
    if websub["error"]:
        again = when(websub["next_ask_at"])
        yield f"The latest request to {hub} failed: {websub['error']}. The next is due {again}."
    if websub["pushed_at"]:
        yield f"The hub last pushed {when(websub['pushed_at'])}."
    if websub["is_doubted"]:
        yield f"The hub missed an entry {when(websub['missed_at'])}, so polls are not slowed."
