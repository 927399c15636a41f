-- How many 5xx have asked for a wait since its last success.
ALTER TABLE sources ADD COLUMN unavailable_count integer NOT NULL DEFAULT 0;

CREATE INDEX sources_parked_once ON sources (id)
    WHERE enabled AND status = 'parked' AND error_count = 1;

-- It worked a week or more after it was added, and the one failure since has parked it.
-- After ten 5xx that asked for a wait, the one that counts is no single failure.
CREATE FUNCTION is_parked_by_one_failure(source sources) RETURNS boolean STABLE PARALLEL SAFE
RETURN source.enabled AND source.status = 'parked' AND source.error_count = 1
   AND source.unavailable_count <= 10 AND source.next_fetch_at > now()
   AND source.last_success_at >= source.added_at + interval '7 days';
