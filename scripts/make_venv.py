"""Make `.venv` if it is missing or stale. With `--dev`, add the test and lint tools."""

import fcntl
import hashlib
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
HOME = VENV / "made-for"


def fingerprint() -> str:
    inputs = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "versions.txt")]
    return hashlib.sha256(b"\0".join(inputs)).hexdigest()


def says(file: Path, text: str) -> bool:
    return file.exists() and file.read_text() == text


def run(*command: object, advice: str) -> None:
    done = subprocess.run(
        [str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if done.returncode:
        sys.exit(f"{done.stdout}\nrevisit: {advice}")


def main() -> None:
    dev = "--dev" in sys.argv
    stamps = [VENV / "installed", VENV / "installed-dev"][: 1 + dev]
    wanted = fingerprint()
    with (ROOT / ".venv.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # Its programs name their own path, so one that has moved is made again. One that is
        # merely stale is updated in place, since a crawl may be running from it.
        usable = PYTHON.exists() and says(HOME, str(ROOT))
        if usable and all(says(stamp, wanted) for stamp in stamps):
            return
        print("revisit: installing dependencies into .venv ...", file=sys.stderr)
        if not usable:
            advice = "could not make .venv; on Debian or Ubuntu, install python3-venv"
            run(sys.executable, "-m", "venv", "--clear", VENV, advice=advice)
            HOME.write_text(str(ROOT))
        project = f"{ROOT}[dev]" if dev else ROOT
        install = ("-m", "pip", "install", "-c", ROOT / "versions.txt", "-e", project)
        # The tests import a small part of what is installed, and compile that as they go.
        install += ("--no-compile",) if dev else ()
        run(PYTHON, *install, advice="could not install the dependencies; pip's output is above")
        for stamp in stamps:
            stamp.write_text(wanted)


if __name__ == "__main__":
    main()
