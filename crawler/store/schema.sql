-- The whole schema, for reading. Databases are made by the files in migrations/, and a test holds
-- this one equal to them, so a new migration needs its change here too. docs/schema.md explains
-- the columns.

CREATE TABLE revisit_migrations (
    version    integer PRIMARY KEY,
    -- The earliest of these identifies the database to cursor files.
    applied_at timestamptz NOT NULL DEFAULT now(),
    checksum   text
);


-- Sources and their schedule
-- ==========================

CREATE TABLE sources (
    -- What the user asked for.
    id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    url              text NOT NULL,
    spider           text NOT NULL DEFAULT 'feeds',
    site             text,
    title            text,
    tags             text[] NOT NULL DEFAULT '{}',
    enabled          boolean NOT NULL DEFAULT true,
    exempt           boolean NOT NULL DEFAULT false,
    pinned           boolean NOT NULL DEFAULT false,
    timeout_seconds  double precision CHECK (timeout_seconds > 0 AND timeout_seconds < 'infinity'),
    render           boolean NOT NULL DEFAULT false,
    added_at         timestamptz NOT NULL DEFAULT now(),

    -- How it has fared, and when it is next due.
    status           text NOT NULL DEFAULT 'new'
                     CHECK (status IN ('new', 'active', 'retrying', 'parked', 'dead')),
    last_error       text,
    last_detail      text,
    render_error     text,
    error_count      integer NOT NULL DEFAULT 0 CHECK (error_count >= 0),
    broken_count     integer NOT NULL DEFAULT 0,
    trouble_count    integer NOT NULL DEFAULT 0,
    miss_count       integer NOT NULL DEFAULT 0,
    interval_seconds integer NOT NULL DEFAULT 3600 CHECK (interval_seconds > 0),
    ttl_seconds      integer,
    record_count     integer,
    last_fetched_at  timestamptz,
    last_success_at  timestamptz,
    next_fetch_at    timestamptz NOT NULL DEFAULT now() CHECK (isfinite(next_fetch_at)),
    next_rule        text,

    -- Where the next visit starts, and what tells it that nothing has changed.
    fetch_url        text,
    discovered       boolean NOT NULL DEFAULT false,
    read_at          timestamptz,
    etag             text,
    last_modified    text,
    body_hash        bytea,

    -- The worker that holds it.
    lease_owner      bigint,
    lease_until      timestamptz,
    lost_leases      integer NOT NULL DEFAULT 0,

    -- The class of a last failure that many sites shared, and how many such it has had in a row.
    incident         text,
    incident_count   integer NOT NULL DEFAULT 0,
    -- How many 5xx have asked for a wait since its last success.
    unavailable_count integer NOT NULL DEFAULT 0,

    -- The user's own name for it, and the options that have no column. They hold secrets.
    own_name         text,
    options          jsonb NOT NULL DEFAULT '{}',
    -- The format version that last parsed it. Null for version 1.
    format           smallint,
    -- What it says of itself.
    description      text,
    language         text,
    image            text,
    home_url         text,

    -- The kinds of warning that stand, and the JSON from which the policy raises and words them.
    warnings         text[] NOT NULL DEFAULT '{}',
    signs            text,
    -- What has been learned of when it publishes. Null starts it again from its records.
    rhythm           bytea
) WITH (fillfactor = 80);  -- room on the page for lease renewals

-- Hashed, because a b-tree cannot hold a long URL.
CREATE UNIQUE INDEX sources_url ON sources (md5(url), spider);

-- One index for each queue that a claim reads.
CREATE INDEX sources_new ON sources (spider, next_fetch_at DESC, id, hashtext(site))
    WHERE enabled AND status = 'new';
CREATE INDEX sources_due ON sources (spider, next_fetch_at, id, hashtext(site))
    WHERE enabled AND status IN ('active', 'retrying', 'parked');
CREATE INDEX sources_dead ON sources (spider, next_fetch_at, id, hashtext(site))
    WHERE enabled AND status = 'dead';

CREATE INDEX sources_leased ON sources (lease_owner) WHERE lease_owner IS NOT NULL;
CREATE INDEX sources_in_incident ON sources (spider) WHERE incident IS NOT NULL;
CREATE INDEX sources_without_site ON sources (id) WHERE site IS NULL;
CREATE INDEX sources_awaiting_spider ON sources (spider, next_fetch_at)
    WHERE enabled AND last_error = 'unknown-spider';
CREATE INDEX sources_parked_once ON sources (id)
    WHERE enabled AND status = 'parked' AND error_count = 1;
-- It holds only the few sources in trouble, so the rest pay nothing to keep it.
CREATE INDEX sources_troubled ON sources (trouble_count DESC, id)
    WHERE enabled AND (trouble_count > 0 OR (last_error IS NULL AND last_detail IS NOT NULL));

-- What was known about the old URL says nothing about a new one.
CREATE FUNCTION forget_old_url() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.site := NULL;
    NEW.fetch_url := NULL;
    NEW.discovered := true;  -- so that the new one may be searched from
    NEW.etag := NULL;
    NEW.last_modified := NULL;
    NEW.body_hash := NULL;
    NEW.lease_owner := NULL;
    NEW.lease_until := NULL;
    RETURN NEW;
END $$;
CREATE TRIGGER forget_old_url BEFORE UPDATE OF url ON sources
    FOR EACH ROW WHEN (NEW.url <> OLD.url) EXECUTE FUNCTION forget_old_url();

-- What was seen at another URL, or read with other options, is no ground for a warning.
CREATE FUNCTION forget_signs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.warnings := '{}';
    NEW.signs := NULL;
    DELETE FROM fingerprints WHERE source_id = NEW.id;
    RETURN NEW;
END $$;
CREATE TRIGGER forget_signs BEFORE UPDATE OF url, options, render ON sources
    FOR EACH ROW WHEN (NEW.url <> OLD.url OR NEW.render <> OLD.render
                       OR (NEW.options <> OLD.options AND NEW.body_hash IS NULL))
    EXECUTE FUNCTION forget_signs();

-- A hash of what each source last held, to find those that hold the same. As an index of
-- `sources`, it would be written at every poll.
CREATE TABLE fingerprints (
    source_id   bigint PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
    fingerprint bigint
);
CREATE INDEX fingerprints_alike ON fingerprints (fingerprint, source_id);

-- A site has a row only while it is leased, cooling or waiting out its delay.
CREATE TABLE sites (
    site           text PRIMARY KEY,
    lease_owner    bigint,
    lease_until    timestamptz,
    ready_at       timestamptz,
    ready_for      text[],
    cooldown_until timestamptz
);

-- One row for each outcome of a visit.
CREATE TABLE attempts (
    source_id    bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    attempted_at timestamptz NOT NULL,
    error        text,
    detail       text,
    phase        text,
    http_status  smallint,
    seconds      real,
    status       text NOT NULL,
    new_records  integer NOT NULL,
    changed_records integer NOT NULL DEFAULT 0
);
CREATE INDEX attempts_of_source ON attempts (source_id, attempted_at);
CREATE INDEX attempts_by_age ON attempts (attempted_at);

-- One row: how far the pruning of `attempts` has come on its way through the sources.
CREATE TABLE sweep (
    singleton    boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    after_source bigint NOT NULL DEFAULT 0,
    batches      integer NOT NULL DEFAULT 0,
    rest_until   timestamptz NOT NULL DEFAULT '-infinity'
);

-- The default sources that have been added, so that one which is removed stays removed.
CREATE TABLE seeds (
    spider text NOT NULL,
    key    text NOT NULL,
    PRIMARY KEY (spider, key)
);

-- The files of a source that has several, such as the children of a sitemap index.
CREATE TABLE parts (
    source_id     bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    key           bytea NOT NULL,
    url           text NOT NULL,
    revision      text,
    etag          text,
    last_modified text,
    body_hash     bytea,
    last_error    text,
    last_detail   text,
    backfill      boolean NOT NULL DEFAULT false,
    fetched_at    timestamptz NOT NULL DEFAULT now(),
    read_at       timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (source_id, key)
);
CREATE INDEX parts_by_key ON parts (key);

-- The last good robots.txt of each origin.
CREATE TABLE robots (
    origin     text PRIMARY KEY,
    rules      text NOT NULL,
    fetched_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX robots_by_age ON robots (fetched_at);


-- Records
-- =======

-- Numbers every write of records. A writer holds the lock until it commits, so whoever takes the
-- lock exclusively knows that no number up to the sequence's last is still to appear.
CREATE SEQUENCE changes;
CREATE FUNCTION next_change() RETURNS bigint LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock_shared(hashtext('revisit changes'));
    SELECT nextval('changes')
$$;

-- In each table of records, `key` is a hash of what identifies one and `digest` a hash of its
-- fields. A row is written again only when its digest changes.

-- The entries of feeds.
CREATE TABLE entries (
    source_id  bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    key        bytea NOT NULL,
    digest     bytea NOT NULL,
    id         text NOT NULL,
    url        text,
    title      text,
    author     text,
    published  timestamptz,
    updated    timestamptz,
    summary    text,
    content    text,
    enclosures jsonb NOT NULL,
    -- These two recognise an entry whose id has changed.
    likeness   bigint,
    first_key  bytea,
    backfill   boolean NOT NULL DEFAULT false,
    first_seen timestamptz NOT NULL DEFAULT now(),
    changed_at timestamptz NOT NULL DEFAULT now(),
    change     bigint NOT NULL DEFAULT next_change(),
    format     smallint,
    -- Null, and not empty, in an entry that was stored before these five were read.
    categories text[],
    image      text,
    duration   integer,
    episode    integer,
    season     integer,
    PRIMARY KEY (source_id, key)
);
CREATE INDEX entries_changes ON entries (change);
CREATE INDEX entries_alike ON entries (source_id, likeness);
CREATE INDEX entries_latest ON entries (source_id, first_seen);
CREATE INDEX entries_renamed ON entries (source_id, first_key) WHERE first_key IS NOT NULL;

-- Most entries are just long enough to be compressed, and the default method is many times slower.
DO $$ BEGIN
    ALTER TABLE entries ALTER summary SET COMPRESSION lz4, ALTER content SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;

-- What sitemaps list.
CREATE TABLE urls (
    source_id  bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    key        bytea NOT NULL,
    digest     bytea NOT NULL,
    url        text NOT NULL,
    lastmod    timestamptz,
    news_title text,
    news_date  timestamptz,
    backfill   boolean NOT NULL DEFAULT false,
    first_seen timestamptz NOT NULL DEFAULT now(),
    changed_at timestamptz NOT NULL DEFAULT now(),
    change     bigint NOT NULL DEFAULT next_change(),
    format     smallint,
    PRIMARY KEY (source_id, key)
);
CREATE INDEX urls_changes ON urls (change);

-- The latest text of each watched page.
CREATE TABLE pages (
    source_id  bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    key        bytea NOT NULL,
    digest     bytea NOT NULL,
    url        text NOT NULL,
    title      text,
    text       text NOT NULL,
    rendered   boolean NOT NULL,
    backfill   boolean NOT NULL DEFAULT false,
    first_seen timestamptz NOT NULL DEFAULT now(),
    changed_at timestamptz NOT NULL DEFAULT now(),
    change     bigint NOT NULL DEFAULT next_change(),
    format     smallint,
    diff       text,
    version    integer NOT NULL DEFAULT 1,
    masked     text,
    reading    jsonb,
    baseline_at timestamptz,
    PRIMARY KEY (source_id, key)
);
CREATE INDEX pages_changes ON pages (change);

-- The texts that a page had before its latest.
CREATE TABLE page_versions (
    source_id   bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    version     integer NOT NULL,
    seen_at     timestamptz NOT NULL,
    title       text,
    text        text NOT NULL,
    masked      text,
    reading     jsonb NOT NULL,
    is_baseline boolean NOT NULL,
    PRIMARY KEY (source_id, version)
);

-- The options that shaped a page's text. The first release had only one, and did not note it.
CREATE FUNCTION reading_of(page pages) RETURNS jsonb IMMUTABLE PARALLEL SAFE
RETURN coalesce(page.reading, CASE WHEN page.rendered THEN '{"render": true}' ELSE '{}' END::jsonb);

-- The first release knows no versions. What described the text that it replaces must go.
CREATE FUNCTION forget_old_text() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.version := OLD.version + 1;
    NEW.diff := NULL;
    NEW.masked := NULL;
    NEW.reading := NULL;
    NEW.baseline_at := NULL;
    RETURN NEW;
END $$;
CREATE TRIGGER forget_old_text BEFORE UPDATE OF change ON pages
    FOR EACH ROW WHEN (NEW.change <> OLD.change AND NEW.version = OLD.version)
    EXECUTE FUNCTION forget_old_text();

-- What streams carry.
CREATE TABLE comments (
    source_id  bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    key        bytea NOT NULL,
    digest     bytea NOT NULL,
    id         text NOT NULL,
    author     text,
    body       text,
    created    timestamptz,
    url        text,
    parent     text,
    community  text,
    deleted    boolean NOT NULL DEFAULT false,
    first_seen timestamptz NOT NULL DEFAULT now(),
    changed_at timestamptz NOT NULL DEFAULT now(),
    change     bigint NOT NULL DEFAULT next_change(),
    PRIMARY KEY (source_id, key)
);
CREATE INDEX comments_changes ON comments (change);

-- Any other item that a spider yields.
CREATE TABLE records (
    source_id  bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    key        bytea NOT NULL,
    digest     bytea NOT NULL,
    id         text NOT NULL,
    data       jsonb NOT NULL,
    backfill   boolean NOT NULL DEFAULT false,
    first_seen timestamptz NOT NULL DEFAULT now(),
    changed_at timestamptz NOT NULL DEFAULT now(),
    change     bigint NOT NULL DEFAULT next_change(),
    PRIMARY KEY (source_id, key)
);
CREATE INDEX records_changes ON records (change);


-- Comment streams
-- ===============

-- Where each stream's reader has got to. Ids are numeric, since bigint holds only 63 bits.
CREATE TABLE streams (
    source_id  bigint PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
    name       text NOT NULL,
    mode       text NOT NULL DEFAULT 'ids' CHECK (mode IN ('ids', 'listing')),
    cursor     numeric(30) CHECK (cursor >= 0 AND cursor <> 'NaN'),
    moved_at   timestamptz CHECK (isfinite(moved_at)),
    head       numeric(30),
    read_to    numeric(30),
    fallbacks  numeric(30)[] NOT NULL DEFAULT '{}',
    is_guess   boolean NOT NULL DEFAULT false,
    read_until timestamptz,
    listed_at  timestamptz
);

-- Ids to ask for again: absent from a reply, or part of a request that failed.
CREATE TABLE owed_ids (
    source_id bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    id        numeric(30) NOT NULL,
    due_at    timestamptz NOT NULL,
    failures  integer NOT NULL,
    PRIMARY KEY (source_id, id)
);

-- What a reader skipped: a range of ids, or a span of time where ids have no order.
CREATE TABLE gaps (
    source_id bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    noted_at  timestamptz NOT NULL DEFAULT now(),
    reason    text NOT NULL,
    first_id  numeric(30),
    last_id   numeric(30),
    since     timestamptz,
    until     timestamptz
);
CREATE INDEX gaps_of_source ON gaps (source_id, noted_at);


-- Workers and jobs
-- ================

-- One row for each crawl.
CREATE TABLE workers (
    id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    spider           text NOT NULL,
    host             text NOT NULL,
    pid              integer NOT NULL,
    interval_seconds double precision NOT NULL,
    started_at       timestamptz NOT NULL DEFAULT now(),
    reported_at      timestamptz NOT NULL DEFAULT now(),
    finished_at      timestamptz,
    outage           text,
    outage_since     timestamptz,
    stalled          boolean NOT NULL DEFAULT false,
    stall_reason     text,
    job              text,
    error            text,
    committed_at     timestamptz
);
CREATE INDEX workers_of_job ON workers (job) WHERE job IS NOT NULL;
CREATE INDEX workers_of_spider ON workers (spider, started_at);
CREATE INDEX workers_by_age ON workers (reported_at);

-- What a worker did in one interval.
CREATE TABLE heartbeats (
    worker_id       bigint NOT NULL REFERENCES workers ON DELETE CASCADE,
    reported_at     timestamptz NOT NULL DEFAULT now(),
    stalled         boolean NOT NULL,
    outage          text,
    fetched         integer NOT NULL,
    new_records     integer NOT NULL,
    failures        jsonb NOT NULL,
    parked          integer NOT NULL,
    backlog         integer NOT NULL,
    overdue_seconds double precision NOT NULL,
    lag_seconds     double precision NOT NULL,
    -- Null for a spider that reads no streams.
    heads_found     integer,
    heads_empty     integer,
    heads_rejected  integer,
    reads           integer,
    ids_skipped     numeric(30),
    behind_ids      numeric(30),
    behind_seconds  double precision,
    -- The new entries whose delay is known, and the sum of those delays.
    timed_entries   integer NOT NULL DEFAULT 0,
    delay_seconds   bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (worker_id, reported_at)
);
CREATE INDEX heartbeats_by_age ON heartbeats (reported_at);

-- The scrapyd jobs that dispatchers started or found. All dispatchers decide from these rows.
CREATE TABLE jobs (
    id           text PRIMARY KEY,
    node         text NOT NULL,
    spider       text NOT NULL,
    build        text,
    follow       boolean NOT NULL DEFAULT false,
    strikes      integer NOT NULL DEFAULT 0,
    scheduled_at timestamptz NOT NULL DEFAULT now(),
    accepted_at  timestamptz,
    started_at   timestamptz,
    cancelled_at timestamptz,
    ended_at     timestamptz,
    failure      text
);
CREATE INDEX jobs_open ON jobs (scheduled_at) WHERE ended_at IS NULL;
CREATE INDEX jobs_latest ON jobs (node, spider, scheduled_at) WHERE build IS NOT NULL;
CREATE INDEX jobs_of_build ON jobs (build);
CREATE INDEX jobs_by_age ON jobs (ended_at);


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

-- It worked a week or more after it was added, and the one failure since has parked it.
-- After ten 5xx that asked for a wait, the one that counts is no single failure.
CREATE FUNCTION is_parked_by_one_failure(source sources) RETURNS boolean STABLE PARALLEL SAFE
RETURN source.enabled AND source.status = 'parked' AND source.error_count = 1
   AND source.unavailable_count <= 10 AND source.next_fetch_at > now()
   AND source.last_success_at >= source.added_at + interval '7 days';

-- Another source may be called a duplicate of this one.
CREATE FUNCTION is_an_original(source sources) RETURNS boolean IMMUTABLE PARALLEL SAFE
RETURN source.enabled AND source.status NOT IN ('parked', 'dead')
   AND 'duplicate' <> ALL (source.warnings);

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
   AND (NOT filters ? 'warnings' OR source.warnings && texts_in(filters['warnings']))
   AND (NOT filters ? 'paused' OR NOT source.enabled)
   AND (NOT filters ?| '{failed_since, failed_until}' OR source.last_error IS NOT NULL)
   AND (NOT filters ? 'failed_since'
        OR source.last_fetched_at >= to_timestamp(filters['failed_since']::float8))
   AND (NOT filters ? 'failed_until'
        OR source.last_fetched_at < to_timestamp(filters['failed_until']::float8));
