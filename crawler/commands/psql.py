import argparse
import os
import shutil
import signal
import subprocess

from psycopg.conninfo import make_conninfo

from crawler.cli import command
from crawler.errors import RevisitError
from crawler.model.config import Config
from crawler.store.database import Database


class Command(command.Command):
    """Open psql on the database.

    Open psql on the database. Options that are not listed here are passed on to it.
    """

    usage = "[PSQL_OPTION...]"
    passes_options_on = True

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        database = Database(Config.from_settings(self.settings))
        database.connect().close()
        psql = database.embedded.program("psql") if database.embedded else shutil.which("psql")
        if not psql:
            raise RevisitError("psql is not on PATH; install PostgreSQL's client programs")
        parameters = database.parameters()
        # Arguments are visible to every user of the machine.
        secret = {"PGPASSWORD": parameters.pop("password")} if "password" in parameters else {}
        # Ctrl-C is psql's to handle, while we keep the embedded server up.
        signal.signal(signal.SIGINT, lambda *_: None)
        arguments = [str(psql), "--dbname", make_conninfo(**parameters), *args]
        self.exitcode = subprocess.run(arguments, env=os.environ | secret, check=False).returncode
