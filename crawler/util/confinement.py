"""Running what cannot be interrupted, such as a regular expression, where it can be killed."""

import gc
import os
import pickle
import signal
from collections.abc import Callable
from typing import NoReturn, TypeVar

T = TypeVar("T")

# By the clock, for a child that waits on a lock which another thread held at the fork.
_LONGEST_WAIT = 60


class OutOfTime(Exception):
    pass


def confined(work: Callable[[], T], cpu_seconds: float) -> T:
    """What `work` returns or raises in a forked child. It blocks, so call it on a thread."""
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as pipe:
        try:
            if not (child := os.fork()):
                _answer(work, cpu_seconds, writing)
        finally:
            os.close(writing)
        answer = pipe.read()
    ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if ending == -signal.SIGPROF:
        raise OutOfTime
    if ending:
        raise ChildProcessError(f"a helper process ended with status {ending}")
    result: T
    result, error = pickle.loads(answer)
    if error:
        raise error
    return result


def _answer(work: Callable[[], object], cpu_seconds: float, pipe: int) -> NoReturn:
    try:
        # Or the parent's sockets and locks would stay open for as long as this runs.
        signal.set_wakeup_fd(-1)
        os.closerange(0, pipe)
        os.closerange(pipe + 1, os.sysconf("SC_OPEN_MAX"))
        # A signal to stop, and the finalising of garbage, are the parent's business.
        gc.disable()
        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, signal.SIG_IGN)
        for each in (signal.SIGPROF, signal.SIGALRM):
            signal.signal(each, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        signal.alarm(_LONGEST_WAIT)
        outcome: tuple[object, Exception | None]
        try:
            outcome = work(), None
        except Exception as error:
            outcome = None, error
        with os.fdopen(pipe, "wb") as file:
            pickle.dump(outcome, file)
        os._exit(0)
    finally:
        os._exit(1)
