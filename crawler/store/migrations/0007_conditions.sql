-- Conditions that several statements share. Each is one expression with no subquery and is not
-- STRICT, so the planner puts its body in place of the call and can use the partial indexes.
-- Unlike views, they need no grant, so a role that could read the tables still can.

-- Each branch is the condition of one queue's index. `queue` must be known when planning.
CREATE FUNCTION in_queue(source sources, queue text) RETURNS boolean IMMUTABLE PARALLEL SAFE
RETURN source.enabled AND CASE queue
    WHEN 'new' THEN source.status = 'new'
    WHEN 'due' THEN source.status IN ('active', 'retrying', 'parked')
    WHEN 'dead' THEN source.status = 'dead' END;

-- The same as `enabled`, but spelled as the three queues, so that their indexes serve it.
CREATE FUNCTION in_any_queue(source sources) RETURNS boolean IMMUTABLE PARALLEL SAFE
RETURN in_queue(source, 'new') OR in_queue(source, 'due') OR in_queue(source, 'dead');

-- The condition of the index `sources_troubled`.
CREATE FUNCTION is_troubled(source sources) RETURNS boolean IMMUTABLE PARALLEL SAFE
RETURN source.enabled AND (source.trouble_count > 0
                           OR (source.last_error IS NULL AND source.last_detail IS NOT NULL));

-- A long Crawl-delay binds only the spiders that have read it, and so never feeds that are exempt.
CREATE FUNCTION delay_ends(site sites, spider text) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN site.ready_for IS NULL OR spider = ANY (site.ready_for) THEN site.ready_at END;

-- It is cooling, or its delay ends later than a worker would `hold` a source to wait for it.
CREATE FUNCTION is_resting(site sites, hold interval) RETURNS boolean STABLE PARALLEL SAFE
RETURN site.cooldown_until > now() OR site.ready_at > now() + hold;

CREATE FUNCTION rests_for(site sites, spider text, hold interval) RETURNS boolean
STABLE PARALLEL SAFE
RETURN site.cooldown_until > now() OR delay_ends(site, spider) > now() + hold;

-- It rests for the spider, or another worker holds it.
CREATE FUNCTION is_closed(site sites, spider text, worker bigint, hold interval) RETURNS boolean
STABLE PARALLEL SAFE
RETURN site.cooldown_until > now() OR delay_ends(site, spider) > now() + hold
    OR (site.lease_until > now() AND site.lease_owner IS DISTINCT FROM worker);

-- These two are not inlined: `is_selected` gives them constants, so they run once, when planning.
CREATE FUNCTION texts_in(list jsonb) RETURNS text[] IMMUTABLE STRICT PARALLEL SAFE
RETURN ARRAY(SELECT jsonb_array_elements_text(list));

CREATE FUNCTION hashes_of(list jsonb) RETURNS text[] IMMUTABLE STRICT PARALLEL SAFE
RETURN ARRAY(SELECT md5(jsonb_array_elements_text(list)));

-- The commands' filters, such as '{"tags": ["news"], "paused": true}'. Times are Unix times.
CREATE FUNCTION is_selected(source sources, filters jsonb) RETURNS boolean IMMUTABLE PARALLEL SAFE
RETURN (NOT filters ? 'urls' OR md5(source.url) = ANY (hashes_of(filters['urls'])))
   AND (NOT filters ? 'spiders' OR source.spider = ANY (texts_in(filters['spiders'])))
   AND (NOT filters ? 'sites' OR source.site = ANY (texts_in(filters['sites'])))
   AND (NOT filters ? 'statuses' OR source.status = ANY (texts_in(filters['statuses'])))
   AND (NOT filters ? 'errors' OR source.last_error = ANY (texts_in(filters['errors'])))
   AND (NOT filters ? 'tags' OR source.tags && texts_in(filters['tags']))
   AND (NOT filters ? 'paused' OR NOT source.enabled)
   AND (NOT filters ?| '{failed_since, failed_until}' OR source.last_error IS NOT NULL)
   AND (NOT filters ? 'failed_since'
        OR source.last_fetched_at >= to_timestamp(filters['failed_since']::float8))
   AND (NOT filters ? 'failed_until'
        OR source.last_fetched_at < to_timestamp(filters['failed_until']::float8));
