-- The strongest lock comes first. To wait for it later, while holding a lesser one, could deadlock
-- with a worker.
DROP INDEX sources_leased, sources_parked_once;

-- Counting and finding sources
-- ============================
-- Triggers keep four tables in step with `sources`, so that the writes of every build and all of
-- the user's own SQL reach them, whatever the role may write.

-- A ledger: the sum of `sources` over the rows of one kind is how many sources are of that kind.
-- Writers only append to it, so none waits for another, and any snapshot sees true sums.
-- Each source is counted once in the rows without a `slot`. Each enabled one is counted again in
-- the slot of time in which it is due, where only `spider`, `status` and `is_parked_once` are given.
CREATE TABLE source_counts (
    slot           timestamptz,
    spider         text NOT NULL,
    status         text NOT NULL,
    is_parked_once boolean,
    enabled        boolean,
    last_error     text,
    warnings       text[],
    is_troubled    boolean,
    has_failed     boolean,
    sources        bigint NOT NULL,
    id             bigint GENERATED ALWAYS AS IDENTITY
);
-- It has no key, and a publication of all tables would otherwise forbid deleting from it.
ALTER TABLE source_counts REPLICA IDENTITY FULL;

-- What the dashboard searches: a fifth as much to read as `sources`, and no poll writes it.
CREATE TABLE source_names (
    source_id bigint PRIMARY KEY,
    -- Nothing in them is beyond ASCII, or spells what is.
    is_plain  boolean GENERATED ALWAYS AS (octet_length(names) = length(names)
                  AND strpos(names, '%') = 0 AND strpos(names, 'xn--') = 0) STORED,
    names     text COLLATE "C" NOT NULL
);

-- Each tag that has been in use. One may come twice, since a key would make writers wait.
CREATE TABLE known_tags (tag text NOT NULL);
ALTER TABLE known_tags REPLICA IDENTITY FULL;
CREATE INDEX known_tags_by_name ON known_tags USING hash (tag);

-- The sources that have a `lease_owner`. With an index on that column instead, a claim would write
-- every index of `sources`.
CREATE TABLE source_leases (
    source_id bigint PRIMARY KEY,
    worker_id bigint NOT NULL
);

-- Parked and dead sources are few, and spread over a month.
CREATE FUNCTION slot_length(status text) RETURNS interval IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN status IN ('parked', 'dead') THEN interval '1 h' ELSE interval '1 min' END;

CREATE FUNCTION slot_of(moment timestamptz, status text) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
RETURN date_bin(slot_length(status), moment, '2000-01-01 00:00Z');

CREATE FUNCTION epoch_of(moment timestamptz) RETURNS float8 IMMUTABLE PARALLEL SAFE
RETURN date_part('epoch', moment AT TIME ZONE 'UTC');

-- `is_parked_by_one_failure`, without the part that changes as time passes.
CREATE FUNCTION is_parked_once(source sources) RETURNS boolean IMMUTABLE PARALLEL SAFE
RETURN source.enabled AND source.status = 'parked' AND source.error_count = 1
   AND source.unavailable_count <= 10
   AND epoch_of(source.last_success_at) >= epoch_of(source.added_at) + 7 * 86400;

-- The rows of the ledger in which a source counts. As a UNION, it would not be inlined whole.
CREATE FUNCTION counted_as(source sources)
RETURNS TABLE (slot timestamptz, spider text, status text, is_parked_once boolean, enabled boolean,
               last_error text, warnings text[], is_troubled boolean, has_failed boolean)
IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT CASE WHEN by_slot THEN slot_of(source.next_fetch_at, source.status) END,
           source.spider, source.status, CASE WHEN by_slot THEN is_parked_once(source) IS TRUE END,
           CASE WHEN NOT by_slot THEN source.enabled END,
           CASE WHEN NOT by_slot THEN source.last_error END,
           CASE WHEN NOT by_slot THEN source.warnings END,
           CASE WHEN NOT by_slot THEN is_troubled(source) END,
           CASE WHEN NOT by_slot THEN source.error_count > 0 END
    FROM (VALUES (false), (true)) AS ways (by_slot) WHERE source.enabled OR NOT by_slot;
END;

-- Sum these for the enabled sources that are due by then: the slots that have begun, less the
-- sources in the rest of the last one.
CREATE FUNCTION due_counts(moment timestamptz)
RETURNS TABLE (spider text, status text, is_parked_once boolean, sources bigint) STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT spider, status, is_parked_once, sources FROM source_counts WHERE slot <= moment
    UNION ALL
    SELECT later.* FROM unnest('{new, active, retrying, parked, dead}'::text[]) AS wanted, LATERAL (
        SELECT spider, status, is_parked_once(sources) IS TRUE, -1::bigint FROM sources
        WHERE status = wanted AND enabled AND epoch_of(next_fetch_at) > epoch_of(moment)
          AND epoch_of(next_fetch_at) < epoch_of(slot_of(moment, wanted) + slot_length(wanted))
        OFFSET 0) AS later;
END;

CREATE FUNCTION due_times(wanted text)
RETURNS TABLE (oldest_due timestamptz, next_due timestamptz) STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT least((SELECT min(next_fetch_at) FROM sources
                  WHERE in_queue(sources, 'new') AND spider = wanted AND next_fetch_at <= now()),
                 (SELECT min(next_fetch_at) FROM sources
                  WHERE in_queue(sources, 'due') AND spider = wanted AND next_fetch_at <= now()),
                 (SELECT min(next_fetch_at) FROM sources
                  WHERE in_queue(sources, 'dead') AND spider = wanted AND next_fetch_at <= now())),
           least((SELECT min(next_fetch_at) FROM sources
                  WHERE in_queue(sources, 'new') AND spider = wanted AND next_fetch_at > now()),
                 (SELECT min(next_fetch_at) FROM sources
                  WHERE in_queue(sources, 'due') AND spider = wanted AND next_fetch_at > now()),
                 (SELECT min(next_fetch_at) FROM sources
                  WHERE in_queue(sources, 'dead') AND spider = wanted AND next_fetch_at > now()));
END;

-- Only one transaction at a time tidies the ledger, and the others do not wait for their turn.
-- One with an older snapshot would work on rows that have gone.
CREATE FUNCTION may_tidy_counts() RETURNS boolean
RETURN current_setting('transaction_isolation') = 'read committed'
   AND pg_try_advisory_xact_lock(hashtext('revisit counts'), 'source_counts'::regclass::integer);

-- It sums a statement's changes, so one that alters no count, such as a claim, appends nothing.
CREATE FUNCTION count_sources() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path FROM CURRENT SET jit = off AS $$
DECLARE
    is_time_to_fold boolean;
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        DELETE FROM source_counts;  -- a TRUNCATE could deadlock with a reader of both tables
    ELSIF TG_OP = 'UPDATE' THEN
        WITH appended AS (
            INSERT INTO source_counts
            SELECT slot, spider, status, is_parked_once, enabled, last_error, warnings, is_troubled,
                   has_failed, sum(step)
            FROM (SELECT kind.*, 1 AS step FROM changed, counted_as(changed) AS kind
                  UNION ALL SELECT kind.*, -1 FROM former, counted_as(former) AS kind) AS kind
            GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9 HAVING sum(step) <> 0 RETURNING id)
        SELECT bool_or(id % 10000 = 0) INTO is_time_to_fold FROM appended;
    ELSE
        WITH appended AS (
            INSERT INTO source_counts
            SELECT kind.*, count(*) * CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END
            FROM changed, counted_as(changed) AS kind
            GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9 RETURNING id)
        SELECT bool_or(id % 10000 = 0) INTO is_time_to_fold FROM appended;
    END IF;
    IF is_time_to_fold AND may_tidy_counts() THEN
        WITH folded AS (
            DELETE FROM source_counts WHERE ctid = ANY (ARRAY(
                SELECT unnest(array_agg(ctid)) FROM source_counts
                GROUP BY slot, spider, status, is_parked_once, enabled, last_error, warnings,
                         is_troubled, has_failed
                HAVING count(*) > 1))
            RETURNING *)
        INSERT INTO source_counts
        SELECT slot, spider, status, is_parked_once, enabled, last_error, warnings, is_troubled,
               has_failed, sum(sources)
        FROM folded GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9 HAVING sum(sources) <> 0;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER count_inserted AFTER INSERT ON sources REFERENCING NEW TABLE AS changed
    EXECUTE FUNCTION count_sources();
CREATE TRIGGER count_updated AFTER UPDATE ON sources
    REFERENCING OLD TABLE AS former NEW TABLE AS changed EXECUTE FUNCTION count_sources();
CREATE TRIGGER count_deleted AFTER DELETE ON sources REFERENCING OLD TABLE AS changed
    EXECUTE FUNCTION count_sources();
CREATE TRIGGER count_truncated AFTER TRUNCATE ON sources EXECUTE FUNCTION count_sources();

-- With no login, so that a search cannot confirm a guess at one, and with A to Z in lower case.
CREATE FUNCTION names_of(source sources) RETURNS text STABLE PARALLEL SAFE
RETURN lower(regexp_replace(
    concat_ws(' / ', source.url, source.fetch_url, source.title, source.own_name) COLLATE "C",
    '://[^/?#]*@', '://', 'g'));

-- They are like all of `likes` and match all of `patterns`. None that is plain has a word that is
-- `beyond_ascii`. The CASE keeps the planner from trying the slow patterns first.
CREATE FUNCTION has_words(named source_names, likes text[], patterns text[], beyond_ascii boolean)
RETURNS boolean IMMUTABLE PARALLEL SAFE
RETURN named.source_id IS NOT NULL AND NOT (beyond_ascii AND named.is_plain)
   AND (likes = '{}' OR named.names LIKE ALL (likes))
   AND (patterns = '{}'
        OR CASE WHEN named.names LIKE ALL (likes) THEN named.names ~ ALL (patterns) END);

-- The dashboard's choice of states. `state` must be known when planning.
CREATE FUNCTION is_in_state(source sources, state text) RETURNS boolean STABLE PARALLEL SAFE
RETURN CASE state WHEN '' THEN true
                  WHEN 'paused' THEN NOT source.enabled
                  WHEN 'due' THEN in_any_queue(source) AND source.next_fetch_at <= now()
                  WHEN 'failing' THEN source.enabled AND source.last_error IS NOT NULL
                  WHEN 'resting' THEN source.enabled AND source.status IN ('parked', 'dead')
                  WHEN 'troubled' THEN is_troubled(source)
                  WHEN 'warned' THEN source.enabled AND source.warnings <> '{}'
                  ELSE source.enabled AND source.status = state END;

-- Its place in one of the dashboard's orders, before its id. The last three have an index each.
CREATE FUNCTION rank_by(source sources, ordering text) RETURNS float8 IMMUTABLE PARALLEL SAFE
RETURN CASE ordering WHEN 'added' THEN source.id
                     WHEN 'newest' THEN -source.id
                     WHEN 'next' THEN epoch_of(source.next_fetch_at)
                     WHEN 'fetched' THEN coalesce(-epoch_of(source.last_fetched_at), 0)
                     WHEN 'failures' THEN (-source.error_count)::float8 END;

-- Whoever writes a row of `source_names` holds its source, and so waits for nobody more.
CREATE FUNCTION name_sources() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path FROM CURRENT SET jit = off SET enable_seqscan = off AS $$
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        DELETE FROM source_names;
    ELSIF TG_OP = 'DELETE' THEN
        DELETE FROM source_names WHERE source_id = ANY (ARRAY(SELECT id FROM changed));
    ELSIF TG_OP = 'INSERT' THEN
        INSERT INTO source_names (source_id, names) SELECT id, names_of(changed) FROM changed
        ON CONFLICT (source_id) DO UPDATE SET names = excluded.names;
        INSERT INTO known_tags
        SELECT given FROM (SELECT DISTINCT unnest(tags) AS given FROM changed) AS each
        WHERE given IS NOT NULL AND NOT EXISTS (SELECT FROM known_tags WHERE tag = given);
    ELSE
        UPDATE source_names SET source_id = NEW.id, names = names_of(NEW) WHERE source_id = OLD.id;
        IF NEW.tags <> OLD.tags THEN
            INSERT INTO known_tags SELECT given FROM unnest(NEW.tags) AS given
            WHERE given IS NOT NULL AND NOT EXISTS (SELECT FROM known_tags WHERE tag = given);
        END IF;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER name_inserted AFTER INSERT ON sources REFERENCING NEW TABLE AS changed
    EXECUTE FUNCTION name_sources();
CREATE TRIGGER name_updated AFTER UPDATE ON sources FOR EACH ROW
    WHEN ((NEW.id, NEW.url, NEW.fetch_url, NEW.title, NEW.own_name, NEW.tags)
          IS DISTINCT FROM (OLD.id, OLD.url, OLD.fetch_url, OLD.title, OLD.own_name, OLD.tags))
    EXECUTE FUNCTION name_sources();
CREATE TRIGGER name_deleted AFTER DELETE ON sources REFERENCING OLD TABLE AS changed
    EXECUTE FUNCTION name_sources();
CREATE TRIGGER name_truncated AFTER TRUNCATE ON sources EXECUTE FUNCTION name_sources();

-- Whoever writes a row of `source_leases` holds its source too.
CREATE FUNCTION note_leases() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path FROM CURRENT SET jit = off SET enable_seqscan = off AS $$
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        DELETE FROM source_leases;
    ELSIF TG_OP = 'DELETE' THEN
        DELETE FROM source_leases
        WHERE source_id = ANY (ARRAY(SELECT id FROM changed WHERE lease_owner IS NOT NULL));
    ELSE
        IF TG_OP = 'UPDATE' THEN
            DELETE FROM source_leases WHERE source_id = ANY (ARRAY(
                SELECT id FROM former WHERE lease_owner IS NOT NULL
                EXCEPT SELECT id FROM changed WHERE lease_owner IS NOT NULL));
        END IF;
        INSERT INTO source_leases AS noted
        SELECT id, lease_owner FROM changed WHERE lease_owner IS NOT NULL
        ON CONFLICT (source_id) DO UPDATE SET worker_id = excluded.worker_id
            WHERE noted.worker_id <> excluded.worker_id;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER lease_inserted AFTER INSERT ON sources REFERENCING NEW TABLE AS changed
    EXECUTE FUNCTION note_leases();
CREATE TRIGGER lease_updated AFTER UPDATE ON sources
    REFERENCING OLD TABLE AS former NEW TABLE AS changed EXECUTE FUNCTION note_leases();
CREATE TRIGGER lease_deleted AFTER DELETE ON sources REFERENCING OLD TABLE AS changed
    EXECUTE FUNCTION note_leases();
CREATE TRIGGER lease_truncated AFTER TRUNCATE ON sources EXECUTE FUNCTION note_leases();

-- The ids of a worker's sources or, with null, of all that are leased.
CREATE FUNCTION leased_to(worker bigint) RETURNS bigint[] STABLE PARALLEL SAFE
RETURN ARRAY(SELECT source_id FROM source_leases WHERE worker IS NULL OR worker_id = worker);

-- Bulk loads often set `session_replication_role`, to be rid of the checks of foreign keys.
ALTER TABLE sources
    ENABLE ALWAYS TRIGGER count_inserted, ENABLE ALWAYS TRIGGER count_updated,
    ENABLE ALWAYS TRIGGER count_deleted, ENABLE ALWAYS TRIGGER count_truncated,
    ENABLE ALWAYS TRIGGER name_inserted, ENABLE ALWAYS TRIGGER name_updated,
    ENABLE ALWAYS TRIGGER name_deleted, ENABLE ALWAYS TRIGGER name_truncated,
    ENABLE ALWAYS TRIGGER lease_inserted, ENABLE ALWAYS TRIGGER lease_updated,
    ENABLE ALWAYS TRIGGER lease_deleted, ENABLE ALWAYS TRIGGER lease_truncated;

-- Puts the counts, tags and names right, as after writes with the triggers disabled. Each statement reads
-- its two tables in one snapshot, so writers may go on. False if it was not its turn.
CREATE FUNCTION recount_sources() RETURNS boolean LANGUAGE plpgsql
SECURITY DEFINER SET search_path FROM CURRENT SET jit = off AS $$
DECLARE
    misnamed bigint[];
BEGIN
    LOCK sources IN ACCESS SHARE MODE;
    IF NOT may_tidy_counts() THEN
        RETURN false;
    END IF;
    PERFORM set_config('revisit.recounting', 'on', true);
    WITH forgotten AS (DELETE FROM source_counts)
    INSERT INTO source_counts
    SELECT kind.*, count(*) FROM sources, counted_as(sources) AS kind
    GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9;
    PERFORM set_config('revisit.recounting', '', true);

    INSERT INTO known_tags
    SELECT tag FROM (SELECT DISTINCT tags FROM sources) AS sets, unnest(tags) AS tag
    WHERE tag IS NOT NULL EXCEPT TABLE known_tags;

    misnamed := ARRAY(SELECT coalesce(id, source_id) FROM sources FULL JOIN source_names
                      ON source_id = id WHERE id IS NULL OR names IS DISTINCT FROM names_of(sources));
    DELETE FROM source_names
    WHERE source_id = ANY (misnamed) AND NOT EXISTS (SELECT FROM sources WHERE id = source_id);
    INSERT INTO source_names (source_id, names)
    SELECT id, names_of(sources) FROM sources WHERE id = ANY (misnamed) FOR SHARE SKIP LOCKED
    ON CONFLICT (source_id) DO UPDATE SET names = excluded.names;
    RETURN true;
END $$;

-- A dump of the data alone brings the ledger as well as the sources, which would count twice.
CREATE FUNCTION recount_after_load() RETURNS trigger LANGUAGE plpgsql
SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM recount_sources();
    RETURN NULL;
END $$;
CREATE TRIGGER recount_after_load AFTER INSERT ON source_counts
    WHEN (pg_trigger_depth() = 0 AND current_setting('revisit.recounting', true) IS DISTINCT FROM 'on')
    EXECUTE FUNCTION recount_after_load();
ALTER TABLE source_counts ENABLE ALWAYS TRIGGER recount_after_load;

-- What a site has due is counted from this alone.
CREATE INDEX sources_of_site ON sources (site, spider, enabled, next_fetch_at);
-- The dashboard's orders. In each, the sources of one status tend to lie together.
CREATE INDEX sources_by_next ON sources (status, epoch_of(next_fetch_at), id);
CREATE INDEX sources_by_fetched
    ON sources (status, coalesce(-epoch_of(last_fetched_at), 0), id, epoch_of(next_fetch_at));
CREATE INDEX sources_by_failures ON sources (status, ((-error_count)::float8), id)
    WHERE error_count > 0;
-- These hold only the unusual, which a walk through all sources would take long to find.
CREATE INDEX sources_not_active ON sources (status, id) WHERE status <> 'active';
CREATE INDEX sources_failing ON sources (status, last_error) WHERE last_error IS NOT NULL;
CREATE INDEX sources_paused ON sources (spider) WHERE NOT enabled;
CREATE INDEX sources_warned ON sources USING gin (warnings) WHERE warnings <> '{}';
CREATE INDEX sources_tagged ON sources USING gin (tags) WHERE tags <> '{}';
CREATE INDEX sources_moved ON sources (hashtext(fetch_url)) WHERE fetch_url IS NOT NULL;
CREATE INDEX sources_latest_parked ON sources (last_fetched_at, id, next_fetch_at)
    WHERE enabled AND status = 'parked' AND error_count = 1 AND unavailable_count <= 10
      AND epoch_of(last_success_at) >= epoch_of(added_at) + 7 * 86400;

-- Only the upgrade needs what follows.

INSERT INTO source_leases SELECT id, lease_owner FROM sources WHERE lease_owner IS NOT NULL;

-- It now states the conditions of the partial indexes that serve it.
CREATE OR REPLACE FUNCTION is_selected(source sources, filters jsonb) RETURNS boolean
IMMUTABLE PARALLEL SAFE
RETURN (NOT filters ? 'urls' OR md5(source.url) = ANY (hashes_of(filters['urls'])))
   AND (NOT filters ? 'spiders' OR source.spider = ANY (texts_in(filters['spiders']))
                                 AND (in_any_queue(source) OR NOT source.enabled))
   AND (NOT filters ? 'sites' OR source.site = ANY (texts_in(filters['sites'])))
   AND (NOT filters ? 'statuses' OR source.status = ANY (texts_in(filters['statuses'])))
   AND (NOT filters ? 'errors' OR source.last_error = ANY (texts_in(filters['errors'])))
   AND (NOT filters ? 'tags' OR source.tags <> '{}' AND source.tags && texts_in(filters['tags']))
   AND (NOT filters ? 'warnings'
        OR source.warnings <> '{}' AND source.warnings && texts_in(filters['warnings']))
   AND (NOT filters ? 'paused' OR NOT source.enabled)
   AND (NOT filters ?| '{failed_since, failed_until}' OR source.last_error IS NOT NULL)
   AND (NOT filters ? 'failed_since'
        OR source.last_fetched_at >= to_timestamp(filters['failed_since']::float8))
   AND (NOT filters ? 'failed_until'
        OR source.last_fetched_at < to_timestamp(filters['failed_until']::float8));

INSERT INTO source_names (source_id, names) SELECT id, names_of(sources) FROM sources;
SELECT recount_sources();
-- The planner knows nothing of the new indexes' expressions until then.
DO $$ BEGIN
    IF EXISTS (TABLE sources) THEN
        ANALYZE sources, source_names, source_counts;
    END IF;
END $$;
