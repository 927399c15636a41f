"""Serves the callback alone, until it is told to stop."""

from aiohttp import web
from scrapy.settings import Settings
from yarl import URL

from crawler.errors import RevisitError
from crawler.model.config import Config
from crawler.store.database import Database
from crawler.web.server import listen
from crawler.web.websub import add_websub


def serve_callback(settings: Settings, host: str, port: int) -> None:
    config = Config.from_settings(settings)
    if not config.websub_url:
        raise RevisitError(
            "set CRAWL_WEBSUB_URL to the address at which hubs can reach this port, as in "
            "https://push.example.org"
        )
    with listen(host, port) as listener:
        Database(config).connect().close()
        address, port = listener.getsockname()[:2]
        url, app = URL.build(scheme="http", host=address, port=port, path="/"), web.Application()
        add_websub(app, config, settings["USER_AGENT"])
        web.run_app(
            app,
            sock=listener,
            print=lambda _: print(url, flush=True),
            access_log=None,  # a callback's path is a secret
            shutdown_timeout=2,
        )
