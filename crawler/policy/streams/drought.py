"""When polls that work, and bring nothing, mean that a stream is broken rather than quiet."""

from crawler.model.streams import Mode, Position
from crawler.policy.streams.listings import Listing
from crawler.util.times import MINUTE, rough_duration

# A page can be empty by chance.
EMPTY_POLLS = 3
# No whole service is quiet for this long, and no rate limit holds us for as long.
LONGEST_LULL = 30 * MINUTE
EMPTY = "its listing is empty, though it should show the latest comments"
FROZEN = f"no new comment could be read for {rough_duration(LONGEST_LULL)} or more"


class Drought:
    """A quiet subreddit still lists its old comments. Only one that never had any lists none."""

    def __init__(self, began_at: float, *, is_whole_service: bool) -> None:
        self._began_at = began_at
        self._is_whole_service = is_whole_service
        # Chance is no excuse until one listing has had comments, or a restart would end a drought.
        self._excuses = 0

    def polled(self, listing: Listing, position: Position, now: float) -> str | None:
        """Why this poll counts as a failure, if it does."""
        self._excuses = EMPTY_POLLS if listing.created else self._excuses - 1
        if self._excuses <= 0 and (self._is_whole_service or position.listed_at is not None):
            return EMPTY
        lull = now - max(self._began_at, position.moved_at or 0)
        return FROZEN if position.mode == Mode.IDS and lull >= LONGEST_LULL else None
