"""What the schedule knows of a feed's WebSub subscription."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Pushes:
    """The columns of `websub` that the policy reads and decides."""

    # When the hub's lease ends. The policy only reads it.
    expires_at: datetime | None = None
    # A push has come since the source was last claimed.
    is_waiting: bool = False
    # How many fetches have not found what the latest push announced. None if nothing is owed.
    tries: int | None = None
    # Each fetch for a push moves this on, and it may be only so far ahead of the clock.
    spent_until: datetime | None = None
    # How many pushes must bring news before the hub is relied on again, and when it last missed.
    doubt: int = 0
    missed_at: datetime | None = None
    # While polls are slowed: when the next would have been.
    usual_poll_at: datetime | None = None
