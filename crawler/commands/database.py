import argparse
import signal
import time
from contextlib import suppress
from urllib.parse import quote

from crawler.cli import command
from crawler.errors import RevisitError
from crawler.model.config import Config
from crawler.store.database import Database
from crawler.util.logs import say

CHECK_SECONDS = 2


class Command(command.Command):
    """Keep the embedded database up for your own SQL clients.

    Start the embedded database, print the URL at which your own SQL clients reach it, and keep it
    up until Ctrl-C or SIGTERM. It listens on a private Unix socket, and on no TCP port.
    """

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        if args:
            self.misused("it takes no arguments")
        database = Database(Config.from_settings(self.settings))
        if not database.embedded:
            raise RevisitError("CRAWL_DATABASE_URL is set, so give your client that URL")
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        database.connect().close()
        shown = None
        with suppress(KeyboardInterrupt):
            while True:
                # To ask for it also starts a server that has crashed.
                if (url := _url(database)) != shown:
                    print(shown := url, flush=True)
                    say("The database stays up until you stop this command.")
                time.sleep(CHECK_SECONDS)


def _url(database: Database) -> str:
    given = database.parameters()
    place = f"host={quote(given['host'])}&port={given['port']}"
    return f"postgresql://{given['user']}@/{given['dbname']}?{place}"
