"""One visit to one source, through its spider and the real middlewares, that stores nothing."""

FOLLOW_UPS_SETTING = "PROBE_FOLLOW_UPS"
UNFOLLOWED_STAT = "probe/unfollowed"
