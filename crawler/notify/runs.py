"""The lives of `notify run` and `notify test`."""

import asyncio
import signal
from contextlib import aclosing
from datetime import UTC, datetime
from uuid import uuid4

from crawler.model.notifications import TEST_TYPE, Event, Message, Subscriber, Undelivered
from crawler.notify.notifier import Notifier, Round
from crawler.notify.receivers import receiver_of
from crawler.store.watched import WatchedDatabase
from crawler.util.jsonable import to_json


async def until_signalled(database: WatchedDatabase) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    async with aclosing(Notifier(database)) as notifier:
        notifier.start()
        await stopping.wait()


async def once(database: WatchedDatabase) -> Round:
    async with aclosing(Notifier(database)) as notifier:
        return await notifier.deliver_pending()


async def send_test(subscriber: Subscriber) -> Undelivered | None:
    """Past the outbox, and with no effect on it."""
    event = Event(TEST_TYPE, datetime.now(UTC), to_json({"subscriber": subscriber.name}))
    receiver = receiver_of(subscriber)
    try:
        return await receiver.send(Message(uuid4(), [event], {TEST_TYPE: 1}))
    finally:
        await receiver.close()
