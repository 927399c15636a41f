"""The WebSub subscriber: the callback that hubs call, and what keeps the subscriptions."""

from aiohttp import web

from crawler.model.config import Config
from crawler.net.hubs import HubClient
from crawler.store.thread import DatabaseThread
from crawler.store.watched import WatchedDatabase
from crawler.web.websub.callback import Callback
from crawler.web.websub.renewals import Renewals

PATIENCE = 10


def add_websub(app: web.Application, config: Config, user_agent: str) -> None:
    """The callback goes before the application's guards: hubs know only its public name."""
    store = DatabaseThread(WatchedDatabase(config), PATIENCE)
    base = f"{(config.websub_url or '').removesuffix('/websub')}/websub/"
    app.middlewares.insert(0, Callback(store, config.max_size).intercept)
    app.cleanup_ctx.append(Renewals(store, HubClient(config, user_agent), base).running)
