"""Installs the proxy programs that the tests fetch through, unless they are here already."""

import os
import shutil
import subprocess
import sys

PACKAGES = {"tinyproxy": "tinyproxy-bin", "microsocks": "microsocks"}


def missing() -> list[str]:
    return [package for program, package in PACKAGES.items() if not shutil.which(program)]


def main() -> None:
    output = ""
    if missing() and os.geteuid() == 0 and shutil.which("apt-get"):
        print(f"revisit: installing {' and '.join(missing())} ...", file=sys.stderr)
        environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        for arguments in (["update"], ["install", "--yes", "--no-install-recommends", *missing()]):
            done = subprocess.run(
                ["apt-get", *arguments], env=environment, capture_output=True, text=True
            )
            output += done.stdout + done.stderr
    if missing():
        # Only a few tests need them, so the rest may still run.
        print(f"{output}revisit: the proxy tests need {' and '.join(missing())}", file=sys.stderr)


if __name__ == "__main__":
    main()
