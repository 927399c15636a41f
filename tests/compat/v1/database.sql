-- Filled by commit d9344be, and written by tests/compat/record.py.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.forget_old_url() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.next_change() RETURNS bigint
    LANGUAGE sql
    AS $$
    SELECT pg_advisory_xact_lock_shared(hashtext('revisit changes'));
    SELECT nextval('changes')
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.attempts (
    source_id bigint NOT NULL,
    attempted_at timestamp with time zone NOT NULL,
    error text,
    detail text,
    phase text,
    http_status smallint,
    seconds real,
    status text NOT NULL,
    new_records integer NOT NULL
);
CREATE SEQUENCE public.changes
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE public.comments (
    source_id bigint NOT NULL,
    key bytea NOT NULL,
    digest bytea NOT NULL,
    id text NOT NULL,
    author text,
    body text,
    created timestamp with time zone,
    url text,
    parent text,
    community text,
    deleted boolean DEFAULT false NOT NULL,
    first_seen timestamp with time zone DEFAULT now() NOT NULL,
    changed_at timestamp with time zone DEFAULT now() NOT NULL,
    change bigint DEFAULT public.next_change() NOT NULL
);
CREATE TABLE public.entries (
    source_id bigint NOT NULL,
    key bytea NOT NULL,
    digest bytea NOT NULL,
    id text NOT NULL,
    url text,
    title text,
    author text,
    published timestamp with time zone,
    updated timestamp with time zone,
    summary text,
    content text,
    enclosures jsonb NOT NULL,
    likeness bigint,
    first_key bytea,
    backfill boolean DEFAULT false NOT NULL,
    first_seen timestamp with time zone DEFAULT now() NOT NULL,
    changed_at timestamp with time zone DEFAULT now() NOT NULL,
    change bigint DEFAULT public.next_change() NOT NULL
);
CREATE TABLE public.gaps (
    source_id bigint NOT NULL,
    noted_at timestamp with time zone DEFAULT now() NOT NULL,
    reason text NOT NULL,
    first_id numeric(30,0),
    last_id numeric(30,0),
    since timestamp with time zone,
    until timestamp with time zone
);
CREATE TABLE public.heartbeats (
    worker_id bigint NOT NULL,
    reported_at timestamp with time zone DEFAULT now() NOT NULL,
    stalled boolean NOT NULL,
    outage text,
    fetched integer NOT NULL,
    new_records integer NOT NULL,
    failures jsonb NOT NULL,
    parked integer NOT NULL,
    backlog integer NOT NULL,
    overdue_seconds double precision NOT NULL,
    lag_seconds double precision NOT NULL,
    heads_found integer,
    heads_empty integer,
    heads_rejected integer,
    reads integer,
    ids_skipped numeric(30,0),
    behind_ids numeric(30,0),
    behind_seconds double precision
);
CREATE TABLE public.jobs (
    id text NOT NULL,
    node text NOT NULL,
    spider text NOT NULL,
    build text,
    follow boolean DEFAULT false NOT NULL,
    strikes integer DEFAULT 0 NOT NULL,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    accepted_at timestamp with time zone,
    started_at timestamp with time zone,
    cancelled_at timestamp with time zone,
    ended_at timestamp with time zone,
    failure text
);
CREATE TABLE public.owed_ids (
    source_id bigint NOT NULL,
    id numeric(30,0) NOT NULL,
    due_at timestamp with time zone NOT NULL,
    failures integer NOT NULL
);
CREATE TABLE public.pages (
    source_id bigint NOT NULL,
    key bytea NOT NULL,
    digest bytea NOT NULL,
    url text NOT NULL,
    title text,
    text text NOT NULL,
    rendered boolean NOT NULL,
    backfill boolean DEFAULT false NOT NULL,
    first_seen timestamp with time zone DEFAULT now() NOT NULL,
    changed_at timestamp with time zone DEFAULT now() NOT NULL,
    change bigint DEFAULT public.next_change() NOT NULL
);
CREATE TABLE public.parts (
    source_id bigint NOT NULL,
    key bytea NOT NULL,
    url text NOT NULL,
    revision text,
    etag text,
    last_modified text,
    body_hash bytea,
    last_error text,
    last_detail text,
    backfill boolean DEFAULT false NOT NULL,
    fetched_at timestamp with time zone DEFAULT now() NOT NULL,
    read_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.records (
    source_id bigint NOT NULL,
    key bytea NOT NULL,
    digest bytea NOT NULL,
    id text NOT NULL,
    data jsonb NOT NULL,
    backfill boolean DEFAULT false NOT NULL,
    first_seen timestamp with time zone DEFAULT now() NOT NULL,
    changed_at timestamp with time zone DEFAULT now() NOT NULL,
    change bigint DEFAULT public.next_change() NOT NULL
);
CREATE TABLE public.revisit_migrations (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.robots (
    origin text NOT NULL,
    rules text NOT NULL,
    fetched_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.seeds (
    spider text NOT NULL,
    key text NOT NULL
);
CREATE TABLE public.sites (
    site text NOT NULL,
    lease_owner bigint,
    lease_until timestamp with time zone,
    ready_at timestamp with time zone,
    ready_for text[],
    cooldown_until timestamp with time zone
);
CREATE TABLE public.sources (
    id bigint NOT NULL,
    url text NOT NULL,
    spider text DEFAULT 'feeds'::text NOT NULL,
    site text,
    title text,
    tags text[] DEFAULT '{}'::text[] NOT NULL,
    enabled boolean DEFAULT true NOT NULL,
    exempt boolean DEFAULT false NOT NULL,
    pinned boolean DEFAULT false NOT NULL,
    timeout_seconds double precision,
    render boolean DEFAULT false NOT NULL,
    added_at timestamp with time zone DEFAULT now() NOT NULL,
    status text DEFAULT 'new'::text NOT NULL,
    last_error text,
    last_detail text,
    render_error text,
    error_count integer DEFAULT 0 NOT NULL,
    broken_count integer DEFAULT 0 NOT NULL,
    trouble_count integer DEFAULT 0 NOT NULL,
    miss_count integer DEFAULT 0 NOT NULL,
    interval_seconds integer DEFAULT 3600 NOT NULL,
    ttl_seconds integer,
    record_count integer,
    last_fetched_at timestamp with time zone,
    last_success_at timestamp with time zone,
    next_fetch_at timestamp with time zone DEFAULT now() NOT NULL,
    next_rule text,
    fetch_url text,
    discovered boolean DEFAULT false NOT NULL,
    read_at timestamp with time zone,
    etag text,
    last_modified text,
    body_hash bytea,
    lease_owner bigint,
    lease_until timestamp with time zone,
    lost_leases integer DEFAULT 0 NOT NULL,
    CONSTRAINT sources_error_count_check CHECK ((error_count >= 0)),
    CONSTRAINT sources_interval_seconds_check CHECK ((interval_seconds > 0)),
    CONSTRAINT sources_next_fetch_at_check CHECK (isfinite(next_fetch_at)),
    CONSTRAINT sources_status_check CHECK ((status = ANY (ARRAY['new'::text, 'active'::text, 'retrying'::text, 'parked'::text, 'dead'::text]))),
    CONSTRAINT sources_timeout_seconds_check CHECK (((timeout_seconds > (0)::double precision) AND (timeout_seconds < 'Infinity'::double precision)))
)
WITH (fillfactor='80');
ALTER TABLE public.sources ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.sources_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.streams (
    source_id bigint NOT NULL,
    name text NOT NULL,
    mode text DEFAULT 'ids'::text NOT NULL,
    cursor numeric(30,0),
    moved_at timestamp with time zone,
    head numeric(30,0),
    read_to numeric(30,0),
    fallbacks numeric(30,0)[] DEFAULT '{}'::numeric[] NOT NULL,
    is_guess boolean DEFAULT false NOT NULL,
    read_until timestamp with time zone,
    listed_at timestamp with time zone,
    CONSTRAINT streams_cursor_check CHECK (((cursor >= (0)::numeric) AND (cursor <> 'NaN'::numeric))),
    CONSTRAINT streams_mode_check CHECK ((mode = ANY (ARRAY['ids'::text, 'listing'::text]))),
    CONSTRAINT streams_moved_at_check CHECK (isfinite(moved_at))
);
CREATE TABLE public.sweep (
    singleton boolean DEFAULT true NOT NULL,
    after_source bigint DEFAULT 0 NOT NULL,
    batches integer DEFAULT 0 NOT NULL,
    rest_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    CONSTRAINT sweep_singleton_check CHECK (singleton)
);
CREATE TABLE public.urls (
    source_id bigint NOT NULL,
    key bytea NOT NULL,
    digest bytea NOT NULL,
    url text NOT NULL,
    lastmod timestamp with time zone,
    news_title text,
    news_date timestamp with time zone,
    backfill boolean DEFAULT false NOT NULL,
    first_seen timestamp with time zone DEFAULT now() NOT NULL,
    changed_at timestamp with time zone DEFAULT now() NOT NULL,
    change bigint DEFAULT public.next_change() NOT NULL
);
CREATE TABLE public.workers (
    id bigint NOT NULL,
    spider text NOT NULL,
    host text NOT NULL,
    pid integer NOT NULL,
    interval_seconds double precision NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    reported_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone,
    outage text,
    outage_since timestamp with time zone,
    stalled boolean DEFAULT false NOT NULL,
    stall_reason text,
    job text,
    error text
);
ALTER TABLE public.workers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.workers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO public.attempts VALUES (1, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.022402521, 'active', 10);
INSERT INTO public.attempts VALUES (3, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.018266145, 'active', 1);
INSERT INTO public.attempts VALUES (2, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.04081455, 'active', 1);
INSERT INTO public.attempts VALUES (4, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.030677602, 'active', 1);
INSERT INTO public.attempts VALUES (7, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.04086343, 'active', 2);
INSERT INTO public.attempts VALUES (8, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.033434343, 'active', 2);
INSERT INTO public.attempts VALUES (6, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.059868995, 'active', 1);
INSERT INTO public.attempts VALUES (5, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.036593597, 'active', 1);
INSERT INTO public.attempts VALUES (9, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.02073404, 'active', 2);
INSERT INTO public.attempts VALUES (10, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.02125632, 'active', 2);
INSERT INTO public.attempts VALUES (11, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.015577192, 'active', 2);
INSERT INTO public.attempts VALUES (12, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.018574992, 'active', 2);
INSERT INTO public.attempts VALUES (13, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.005741653, 'active', 2);
INSERT INTO public.attempts VALUES (14, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.009236357, 'active', 2);
INSERT INTO public.attempts VALUES (15, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.00521037, 'active', 2);
INSERT INTO public.attempts VALUES (16, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.00835497, 'active', 2);
INSERT INTO public.attempts VALUES (17, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.009598394, 'active', 2);
INSERT INTO public.attempts VALUES (18, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.004686959, 'active', 2);
INSERT INTO public.attempts VALUES (19, '2026-12-26 07:14:42.372928+00', NULL, NULL, NULL, 200, 0.00465028, 'active', 2);
INSERT INTO public.attempts VALUES (21, '2026-12-26 07:14:45.196527+00', NULL, NULL, NULL, 200, 0.005034149, 'active', 2);
INSERT INTO public.attempts VALUES (20, '2026-12-26 07:14:45.196527+00', NULL, '1 problem, starting with http://shop.test:18473/404: http-4xx: HTTP 404 Not Found', NULL, 200, NULL, 'active', 3);
INSERT INTO public.attempts VALUES (22, '2026-12-26 07:14:47.852172+00', NULL, NULL, NULL, 200, 0.014869992, 'active', 1);
INSERT INTO public.attempts VALUES (23, '2026-12-26 07:14:47.852172+00', NULL, NULL, NULL, 200, 0.019675635, 'active', 1);
INSERT INTO public.attempts VALUES (24, '2026-12-26 07:14:47.852172+00', NULL, NULL, NULL, 200, 0.019898714, 'active', 1);
INSERT INTO public.attempts VALUES (25, '2026-12-26 07:14:47.852172+00', NULL, NULL, NULL, 200, 0.02965434, 'active', 1);
INSERT INTO public.attempts VALUES (26, '2026-12-26 07:14:47.852172+00', NULL, NULL, NULL, 200, 0.017618764, 'active', 1);
INSERT INTO public.attempts VALUES (28, '2026-12-26 07:14:47.852172+00', NULL, NULL, NULL, 200, 0.01623604, 'active', 1);
INSERT INTO public.attempts VALUES (27, '2026-12-26 07:14:47.852172+00', NULL, NULL, NULL, 200, 0.02176076, 'active', 1);
INSERT INTO public.attempts VALUES (29, '2026-12-26 07:14:47.852172+00', NULL, NULL, NULL, 200, 0.017956063, 'active', 1);
INSERT INTO public.attempts VALUES (30, '2026-12-26 07:14:47.852172+00', NULL, NULL, NULL, 200, 0.017596701, 'active', 1);
INSERT INTO public.attempts VALUES (31, '2026-12-26 07:14:47.852172+00', NULL, NULL, NULL, 200, 0.014190817, 'active', 1);
INSERT INTO public.attempts VALUES (32, '2026-12-26 07:14:47.852172+00', NULL, NULL, NULL, 200, 0.01682875, 'active', 1);
INSERT INTO public.attempts VALUES (33, '2026-12-26 07:14:47.852172+00', NULL, NULL, NULL, 200, 0.014903456, 'active', 1);
INSERT INTO public.attempts VALUES (34, '2026-12-26 07:14:47.852172+00', NULL, NULL, NULL, 200, 0.018010968, 'active', 1);
INSERT INTO public.attempts VALUES (35, '2026-12-26 07:14:47.852172+00', NULL, NULL, NULL, 200, 0.018576887, 'active', 1);
INSERT INTO public.attempts VALUES (37, '2026-12-26 07:14:50.326009+00', NULL, NULL, NULL, NULL, NULL, 'active', 4);
INSERT INTO public.attempts VALUES (36, '2026-12-26 07:14:50.371787+00', NULL, NULL, NULL, NULL, NULL, 'active', 4);
INSERT INTO public.attempts VALUES (38, '2026-12-26 07:14:50.548898+00', NULL, NULL, NULL, NULL, NULL, 'active', 4);
INSERT INTO public.attempts VALUES (40, '2026-12-26 07:14:53.900353+00', NULL, NULL, NULL, 200, 0.007919956, 'active', 2);
INSERT INTO public.attempts VALUES (41, '2026-12-26 07:15:06.714489+00', 'http-4xx', 'HTTP 410 Gone', NULL, 410, 0.007779545, 'retrying', 0);
INSERT INTO public.attempts VALUES (41, '2026-12-26 07:15:09.988621+00', 'http-4xx', 'HTTP 410 Gone', NULL, 410, 0.006897685, 'retrying', 0);
INSERT INTO public.attempts VALUES (41, '2026-12-26 07:15:12.823541+00', 'http-4xx', 'HTTP 410 Gone', NULL, 410, 0.005240347, 'retrying', 0);
INSERT INTO public.attempts VALUES (41, '2026-12-26 07:15:17.526696+00', 'http-4xx', 'HTTP 410 Gone', NULL, 410, 0.008145381, 'retrying', 0);
INSERT INTO public.attempts VALUES (41, '2026-12-26 07:15:22.054164+00', 'http-4xx', 'HTTP 410 Gone', NULL, 410, 0.008180177, 'retrying', 0);
INSERT INTO public.attempts VALUES (41, '2026-12-26 07:15:26.927374+00', 'http-4xx', 'HTTP 410 Gone', NULL, 410, 0.00698566, 'retrying', 0);
INSERT INTO public.attempts VALUES (41, '2026-12-26 07:15:32.117603+00', 'http-4xx', 'HTTP 410 Gone', NULL, 410, 0.002705094, 'retrying', 0);
INSERT INTO public.attempts VALUES (41, '2026-12-26 07:15:39.18458+00', 'http-4xx', 'HTTP 410 Gone', NULL, 410, 0.0086204, 'parked', 0);
INSERT INTO public.attempts VALUES (41, '2026-12-26 07:15:48.816444+00', 'http-4xx', 'HTTP 410 Gone', NULL, 410, 0.019839548, 'parked', 0);
INSERT INTO public.attempts VALUES (41, '2026-12-26 07:15:59.083816+00', 'http-4xx', 'HTTP 410 Gone', NULL, 410, 0.021470867, 'dead', 0);
INSERT INTO public.attempts VALUES (42, '2026-12-26 07:16:54.815171+00', 'http-5xx', 'HTTP 500 Internal Server Error', NULL, 500, 0.039471287, 'parked', 0);
INSERT INTO public.attempts VALUES (1, '2026-12-26 07:16:54.815171+00', NULL, NULL, NULL, 200, 0.06288764, 'active', 1);
INSERT INTO public.attempts VALUES (43, '2026-12-26 07:16:54.815171+00', 'http-4xx', 'HTTP 404 Not Found', NULL, 404, 0.22918722, 'retrying', 0);
INSERT INTO public.attempts VALUES (2, '2026-12-26 07:16:54.815171+00', NULL, NULL, NULL, 304, 0.28129283, 'active', 0);
INSERT INTO public.attempts VALUES (44, '2026-12-26 07:16:54.815171+00', 'throttled', 'HTTP 429 Too Many Requests', NULL, 429, 0.28178978, 'new', 0);
INSERT INTO public.attempts VALUES (3, '2026-12-26 07:16:54.815171+00', NULL, NULL, NULL, 304, 0.21324632, 'active', 0);
INSERT INTO public.attempts VALUES (4, '2026-12-26 07:16:54.815171+00', NULL, NULL, NULL, 304, 0.25938162, 'active', 0);
INSERT INTO public.attempts VALUES (5, '2026-12-26 07:16:54.815171+00', NULL, NULL, NULL, 200, 0.38270667, 'active', 0);
INSERT INTO public.attempts VALUES (6, '2026-12-26 07:16:54.815171+00', NULL, NULL, NULL, 304, 0.3427929, 'active', 0);
INSERT INTO public.attempts VALUES (7, '2026-12-26 07:16:54.815171+00', NULL, NULL, NULL, 304, 0.26117492, 'active', 0);
INSERT INTO public.attempts VALUES (8, '2026-12-26 07:16:54.815171+00', NULL, NULL, NULL, 304, 0.20799892, 'active', 0);
INSERT INTO public.attempts VALUES (9, '2026-12-26 07:16:54.815171+00', NULL, NULL, NULL, 304, 0.08402854, 'active', 0);
INSERT INTO public.attempts VALUES (10, '2026-12-26 07:16:54.815171+00', NULL, NULL, NULL, 304, 0.05310421, 'active', 0);
INSERT INTO public.attempts VALUES (22, '2026-12-26 07:16:55.240814+00', NULL, NULL, NULL, 200, 0.06846156, 'active', 0);
INSERT INTO public.attempts VALUES (12, '2026-12-26 07:16:55.475015+00', NULL, NULL, NULL, 304, 0.10861395, 'active', 0);
INSERT INTO public.attempts VALUES (11, '2026-12-26 07:16:55.475015+00', NULL, NULL, NULL, 304, 0.19183812, 'active', 0);
INSERT INTO public.attempts VALUES (13, '2026-12-26 07:16:55.475015+00', NULL, NULL, NULL, 304, 0.18448643, 'active', 0);
INSERT INTO public.attempts VALUES (14, '2026-12-26 07:16:55.475015+00', NULL, NULL, NULL, 304, 0.19532004, 'active', 0);
INSERT INTO public.attempts VALUES (15, '2026-12-26 07:16:55.475015+00', NULL, NULL, NULL, 304, 0.1660242, 'active', 0);
INSERT INTO public.attempts VALUES (16, '2026-12-26 07:16:55.475015+00', NULL, NULL, NULL, 304, 0.18795563, 'active', 0);
INSERT INTO public.attempts VALUES (17, '2026-12-26 07:16:55.475015+00', NULL, NULL, NULL, 304, 0.14680491, 'active', 0);
INSERT INTO public.attempts VALUES (18, '2026-12-26 07:16:55.475015+00', NULL, NULL, NULL, 304, 0.12425039, 'active', 0);
INSERT INTO public.attempts VALUES (19, '2026-12-26 07:16:55.475015+00', NULL, NULL, NULL, 304, 0.07373955, 'active', 0);
INSERT INTO public.attempts VALUES (40, '2026-12-26 07:16:56.463171+00', NULL, NULL, NULL, 200, 0.011378096, 'active', 1);
INSERT INTO public.attempts VALUES (21, '2026-12-26 07:16:57.059982+00', NULL, NULL, NULL, 304, 0.018392442, 'active', 0);
INSERT INTO public.attempts VALUES (20, '2026-12-26 07:16:57.135251+00', NULL, '1 problem, starting with http://shop.test:18473/404: http-4xx: HTTP 404 Not Found', NULL, 200, NULL, 'active', 1);
INSERT INTO public.attempts VALUES (24, '2026-12-26 07:16:58.17412+00', NULL, NULL, NULL, 304, 0.029266534, 'active', 0);
INSERT INTO public.attempts VALUES (23, '2026-12-26 07:16:58.17412+00', NULL, NULL, NULL, 304, 0.032377042, 'active', 0);
INSERT INTO public.attempts VALUES (26, '2026-12-26 07:16:58.17412+00', NULL, NULL, NULL, 304, 0.018251281, 'active', 0);
INSERT INTO public.attempts VALUES (25, '2026-12-26 07:16:58.17412+00', NULL, NULL, NULL, 304, 0.03558996, 'active', 0);
INSERT INTO public.attempts VALUES (27, '2026-12-26 07:16:58.17412+00', NULL, NULL, NULL, 304, 0.015882595, 'active', 0);
INSERT INTO public.attempts VALUES (28, '2026-12-26 07:16:58.17412+00', NULL, NULL, NULL, 304, 0.025220545, 'active', 0);
INSERT INTO public.attempts VALUES (29, '2026-12-26 07:16:58.17412+00', NULL, NULL, NULL, 304, 0.020951813, 'active', 0);
INSERT INTO public.attempts VALUES (30, '2026-12-26 07:16:58.17412+00', NULL, NULL, NULL, 304, 0.015782328, 'active', 0);
INSERT INTO public.attempts VALUES (31, '2026-12-26 07:16:58.17412+00', NULL, NULL, NULL, 304, 0.019706313, 'active', 0);
INSERT INTO public.attempts VALUES (32, '2026-12-26 07:16:58.17412+00', NULL, NULL, NULL, 304, 0.014587579, 'active', 0);
INSERT INTO public.attempts VALUES (33, '2026-12-26 07:16:58.17412+00', NULL, NULL, NULL, 304, 0.022351524, 'active', 0);
INSERT INTO public.attempts VALUES (34, '2026-12-26 07:16:58.17412+00', NULL, NULL, NULL, 304, 0.025860848, 'active', 0);
INSERT INTO public.attempts VALUES (35, '2026-12-26 07:16:58.17412+00', NULL, NULL, NULL, 304, 0.018494952, 'active', 0);
INSERT INTO public.comments VALUES (37, '\x93943857af7b94369ae9967c6bc55f0a', '\x2476d83deeb64e04667fbe35fd548187', '10r1xn2b', 'user3', '*3* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:23+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2b/', 't3_abc', 'python', false, '2026-12-26 07:14:50.326009+00', '2026-12-26 07:14:50.326009+00', 6);
INSERT INTO public.comments VALUES (37, '\x69bf4a6f8b940bb3e0088c72a210786a', '\xe0473e895538c7c0e20abffccb52f81b', '10r1xn2a', NULL, NULL, '2023-11-14 22:13:22+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2a/', 't3_abc', 'python', true, '2026-12-26 07:14:50.326009+00', '2026-12-26 07:14:50.326009+00', 6);
INSERT INTO public.comments VALUES (37, '\x809639505edf15bea7f2517492e71b17', '\x1b62b00762e26292edf2bb485fd8286f', '10r1xn29', 'user1', '*1* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:21+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn29/', 't3_abc', 'python', false, '2026-12-26 07:14:50.326009+00', '2026-12-26 07:14:50.326009+00', 6);
INSERT INTO public.comments VALUES (37, '\x4ac495589236e6b1aeba686c5feec77c', '\x6e5cb3e935d0211d4c89ff8804066826', '10r1xn28', 'user0', '*0* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:20+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn28/', 't3_abc', 'python', false, '2026-12-26 07:14:50.326009+00', '2026-12-26 07:14:50.326009+00', 6);
INSERT INTO public.comments VALUES (36, '\x93943857af7b94369ae9967c6bc55f0a', '\x2476d83deeb64e04667fbe35fd548187', '10r1xn2b', 'user3', '*3* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:23+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2b/', 't3_abc', 'python', false, '2026-12-26 07:14:50.371787+00', '2026-12-26 07:14:50.371787+00', 7);
INSERT INTO public.comments VALUES (36, '\x69bf4a6f8b940bb3e0088c72a210786a', '\xe0473e895538c7c0e20abffccb52f81b', '10r1xn2a', NULL, NULL, '2023-11-14 22:13:22+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2a/', 't3_abc', 'python', true, '2026-12-26 07:14:50.371787+00', '2026-12-26 07:14:50.371787+00', 7);
INSERT INTO public.comments VALUES (36, '\x809639505edf15bea7f2517492e71b17', '\x1b62b00762e26292edf2bb485fd8286f', '10r1xn29', 'user1', '*1* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:21+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn29/', 't3_abc', 'python', false, '2026-12-26 07:14:50.371787+00', '2026-12-26 07:14:50.371787+00', 7);
INSERT INTO public.comments VALUES (36, '\x4ac495589236e6b1aeba686c5feec77c', '\x6e5cb3e935d0211d4c89ff8804066826', '10r1xn28', 'user0', '*0* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:20+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn28/', 't3_abc', 'python', false, '2026-12-26 07:14:50.371787+00', '2026-12-26 07:14:50.371787+00', 7);
INSERT INTO public.comments VALUES (38, '\xed3016ae6e5702f9c727eca2e6d22787', '\x66a6cc29acbd0f7385254735fb42bb2d', '45000003', 'someone', '<i>Un été à Besançon : crème brûlée, thé glacé et marché de Noël</i>''', '2023-11-14 22:13:23+00', 'https://news.ycombinator.com/item?id=45000003', '1', NULL, false, '2026-12-26 07:14:50.548898+00', '2026-12-26 07:14:50.548898+00', 8);
INSERT INTO public.comments VALUES (38, '\x4220e0d7bfb4611df3f7993c46271bec', '\xa3157c18b2abea8e903565ae2499eab0', '45000002', NULL, NULL, '2023-11-14 22:13:22+00', 'https://news.ycombinator.com/item?id=45000002', '1', NULL, true, '2026-12-26 07:14:50.548898+00', '2026-12-26 07:14:50.548898+00', 8);
INSERT INTO public.comments VALUES (38, '\x6461d3c6fc0b540c1c829e98bc4c79f8', '\x8cf8caf6d3edebb21d044e5dd01fd92f', '45000001', 'someone', '<i>Un été à Besançon : crème brûlée, thé glacé et marché de Noël</i>''', '2023-11-14 22:13:21+00', 'https://news.ycombinator.com/item?id=45000001', '1', NULL, false, '2026-12-26 07:14:50.548898+00', '2026-12-26 07:14:50.548898+00', 8);
INSERT INTO public.comments VALUES (38, '\x5c7a453ec35d96c66f16ceb6503d6ea2', '\x29c4eb8f381054890a5ae643ab69c285', '45000000', 'someone', '<i>Un été à Besançon : crème brûlée, thé glacé et marché de Noël</i>''', '2023-11-14 22:13:20+00', 'https://news.ycombinator.com/item?id=45000000', '1', NULL, false, '2026-12-26 07:14:50.548898+00', '2026-12-26 07:14:50.548898+00', 8);
INSERT INTO public.comments VALUES (36, '\xfca4354868b58671f752cc7c76ce79b7', '\xa37b6600d5e1cc6679e42a54d833a494', '10r1xn2i', 'user10', '*10* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:30+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2i/', 't3_abc', 'python', false, '2026-12-26 07:16:52.47069+00', '2026-12-26 07:16:52.47069+00', 10);
INSERT INTO public.comments VALUES (36, '\x73b611510841de2f68b11cfb12e543eb', '\x3211043a1bbfab16ee568b7992c83044', '10r1xn2l', 'user13', '*13* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:33+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2l/', 't3_abc', 'python', false, '2026-12-26 07:16:52.47069+00', '2026-12-26 07:16:52.47069+00', 10);
INSERT INTO public.comments VALUES (36, '\xeea45570d7f145aac5b0e325a1f98c12', '\x846bededeae05f1208cb26062794d8d7', '10r1xn2h', 'user9', '*9* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:29+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2h/', 't3_abc', 'python', false, '2026-12-26 07:16:52.47069+00', '2026-12-26 07:16:52.47069+00', 10);
INSERT INTO public.comments VALUES (36, '\x0b8003a23585c6d0358f7ea51d217ede', '\xe7e733be6ce8fba54b7123ac2a259141', '10r1xn2k', 'user12', '*12* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:32+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2k/', 't3_abc', 'python', false, '2026-12-26 07:16:52.47069+00', '2026-12-26 07:16:52.47069+00', 10);
INSERT INTO public.comments VALUES (36, '\xa3e30b35d4055ee9ee7a2ec0dd8bdb6d', '\x047b89a68493b2d96d34120be1e7d43a', '10r1xn2g', 'user8', '*8* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:28+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2g/', 't3_abc', 'python', false, '2026-12-26 07:16:52.47069+00', '2026-12-26 07:16:52.47069+00', 10);
INSERT INTO public.comments VALUES (37, '\xfca4354868b58671f752cc7c76ce79b7', '\xa37b6600d5e1cc6679e42a54d833a494', '10r1xn2i', 'user10', '*10* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:30+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2i/', 't3_abc', 'python', false, '2026-12-26 07:16:52.783194+00', '2026-12-26 07:16:52.783194+00', 11);
INSERT INTO public.comments VALUES (37, '\x73b611510841de2f68b11cfb12e543eb', '\x3211043a1bbfab16ee568b7992c83044', '10r1xn2l', 'user13', '*13* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:33+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2l/', 't3_abc', 'python', false, '2026-12-26 07:16:52.783194+00', '2026-12-26 07:16:52.783194+00', 11);
INSERT INTO public.comments VALUES (37, '\xeea45570d7f145aac5b0e325a1f98c12', '\x846bededeae05f1208cb26062794d8d7', '10r1xn2h', 'user9', '*9* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:29+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2h/', 't3_abc', 'python', false, '2026-12-26 07:16:52.783194+00', '2026-12-26 07:16:52.783194+00', 11);
INSERT INTO public.comments VALUES (37, '\x0b8003a23585c6d0358f7ea51d217ede', '\xe7e733be6ce8fba54b7123ac2a259141', '10r1xn2k', 'user12', '*12* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:32+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2k/', 't3_abc', 'python', false, '2026-12-26 07:16:52.783194+00', '2026-12-26 07:16:52.783194+00', 11);
INSERT INTO public.comments VALUES (37, '\xa3e30b35d4055ee9ee7a2ec0dd8bdb6d', '\x047b89a68493b2d96d34120be1e7d43a', '10r1xn2g', 'user8', '*8* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:28+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2g/', 't3_abc', 'python', false, '2026-12-26 07:16:52.783194+00', '2026-12-26 07:16:52.783194+00', 11);
INSERT INTO public.comments VALUES (38, '\x8150a5fb45a4846aafb0c87bdd191788', '\xbec2924875776fe5a8da80a4d7cfadd2', '45000013', 'someone', '<i>Un été à Besançon : crème brûlée, thé glacé et marché de Noël</i>''', '2023-11-14 22:13:33+00', 'https://news.ycombinator.com/item?id=45000013', '1', NULL, false, '2026-12-26 07:16:53.549697+00', '2026-12-26 07:16:53.549697+00', 12);
INSERT INTO public.comments VALUES (38, '\xe7f10e559dc8e5126638f776739150dd', '\x3e238f2067470660c3952f9f7b163cfd', '45000012', 'someone', '<i>Un été à Besançon : crème brûlée, thé glacé et marché de Noël</i>''', '2023-11-14 22:13:32+00', 'https://news.ycombinator.com/item?id=45000012', '1', NULL, false, '2026-12-26 07:16:53.549697+00', '2026-12-26 07:16:53.549697+00', 12);
INSERT INTO public.comments VALUES (38, '\xca696200cb98fec67c695886901c1647', '\x2e5f552f654e8cf51b34a723443dd74c', '45000010', 'someone', '<i>Un été à Besançon : crème brûlée, thé glacé et marché de Noël</i>''', '2023-11-14 22:13:30+00', 'https://news.ycombinator.com/item?id=45000010', '1', NULL, false, '2026-12-26 07:16:53.549697+00', '2026-12-26 07:16:53.549697+00', 12);
INSERT INTO public.comments VALUES (38, '\x1ff9a75a82eb379957becc72e3f49fac', '\x3cbab2d68713aeb9413a21d0a71b83b4', '45000009', 'someone', '<i>Un été à Besançon : crème brûlée, thé glacé et marché de Noël</i>''', '2023-11-14 22:13:29+00', 'https://news.ycombinator.com/item?id=45000009', '1', NULL, false, '2026-12-26 07:16:53.549697+00', '2026-12-26 07:16:53.549697+00', 12);
INSERT INTO public.comments VALUES (38, '\x1e3af75a9ef7e9a621f93d40a3e764b4', '\x98e5c3eda61f06a55f84bd61dbcffb6a', '45000008', 'someone', '<i>Un été à Besançon : crème brûlée, thé glacé et marché de Noël</i>''', '2023-11-14 22:13:28+00', 'https://news.ycombinator.com/item?id=45000008', '1', NULL, false, '2026-12-26 07:16:53.549697+00', '2026-12-26 07:16:53.549697+00', 12);
INSERT INTO public.comments VALUES (38, '\x0a389650cd947af1e04cf0086b913f6a', '\x221ccd5555d038bc45fc88ee979996c2', '45000007', 'someone', '<i>Un été à Besançon : crème brûlée, thé glacé et marché de Noël</i>''', '2023-11-14 22:13:27+00', 'https://news.ycombinator.com/item?id=45000007', '1', NULL, false, '2026-12-26 07:16:53.549697+00', '2026-12-26 07:16:53.549697+00', 12);
INSERT INTO public.comments VALUES (38, '\xc2ff16fd79f967dcb1cd562a65bd0bfd', '\x8183daa1bb57537f42b66bb0e3724a60', '45000006', 'someone', '<i>Un été à Besançon : crème brûlée, thé glacé et marché de Noël</i>''', '2023-11-14 22:13:26+00', 'https://news.ycombinator.com/item?id=45000006', '1', NULL, false, '2026-12-26 07:16:53.549697+00', '2026-12-26 07:16:53.549697+00', 12);
INSERT INTO public.comments VALUES (38, '\x60c44ac79047518a66d1a9d67f6d1902', '\x083e17ac63ec99fc35f1990e04556318', '45000005', 'someone', '<i>Un été à Besançon : crème brûlée, thé glacé et marché de Noël</i>''', '2023-11-14 22:13:25+00', 'https://news.ycombinator.com/item?id=45000005', '1', NULL, false, '2026-12-26 07:16:53.549697+00', '2026-12-26 07:16:53.549697+00', 12);
INSERT INTO public.comments VALUES (38, '\xa72d5f4142860ed354831f45f5f5a2ce', '\x33bac12c63db338b2fec128fb8293d2d', '45000004', 'someone', '<i>Un été à Besançon : crème brûlée, thé glacé et marché de Noël</i>''', '2023-11-14 22:13:24+00', 'https://news.ycombinator.com/item?id=45000004', '1', NULL, false, '2026-12-26 07:16:53.549697+00', '2026-12-26 07:16:53.549697+00', 12);
INSERT INTO public.comments VALUES (36, '\xd508b26f04d583200d4d5463f9adbd5e', '\x5cb8ee6006e68102393a1d8902fd5521', '10r1xn2e', 'user6', '*6* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:26+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2e/', 't3_abc', 'python', false, '2026-12-26 07:16:53.692734+00', '2026-12-26 07:16:53.692734+00', 13);
INSERT INTO public.comments VALUES (36, '\x28c881c25bacff68bf83ede1b1e3cf30', '\xe9504d933a48273c1e49b7fcbee07e4f', '10r1xn2c', 'user4', '*4* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:24+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2c/', 't3_abc', 'python', false, '2026-12-26 07:16:53.692734+00', '2026-12-26 07:16:53.692734+00', 13);
INSERT INTO public.comments VALUES (36, '\xec5a72ec65be37f92f3d7932fb9f40ba', '\x8db1433efd8467af3832575d5f4ba44d', '10r1xn2f', 'user7', '*7* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:27+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2f/', 't3_abc', 'python', false, '2026-12-26 07:16:53.692734+00', '2026-12-26 07:16:53.692734+00', 13);
INSERT INTO public.comments VALUES (36, '\x986bb3a78db3803401145f41614012fc', '\xdeb75f999bedf18ef2cd5cc6f6af68c7', '10r1xn2d', 'user5', '*5* <&> Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', '2023-11-14 22:13:25+00', 'https://www.reddit.com/r/python/comments/abc/title/10r1xn2d/', 't3_abc', 'python', false, '2026-12-26 07:16:53.692734+00', '2026-12-26 07:16:53.692734+00', 13);
INSERT INTO public.entries VALUES (1, '\x6b86b273ff34fce19d6b804eff5a3f57', '\x5e2f4820138109354e505d33dbdfff91', '1', 'http://news.test:18473/posts/1', 'Tom & Jerry', 'Zoë', '2024-03-05 13:04:05+00', NULL, '<p>A <a href="http://news.test:18473/a" rel="noopener noreferrer">link</a></p>', '<h2>Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉</h2>', '[{"url": "http://news.test:18473/1.mp3", "type": "audio/mpeg", "length": 123}]', 7048653373180678811, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (1, '\xd451a76603ab5f8badce22e91f2618a2', '\x1b6832896499e3cefa82ec85daa6ca51', 'http://news.test:18473/posts/2', 'http://news.test:18473/posts/2', 'Known by its link', NULL, '2024-03-05 00:00:00+00', NULL, NULL, NULL, '[]', 841481573770179591, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (1, '\x8e3fddcf288626de31a91df403be653b', '\xdfeb8ed9ed080fcfcf28dd9f7d58524b', '4765c1f5cfef05ee1a9825f37773891d', NULL, 'Known by its title', NULL, '2024-03-05 15:04:00+00', NULL, NULL, NULL, '[]', 1948508377088224295, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (1, '\x757c28df10a58a02c5f9ca6a4ff6e13f', '\xe577f51b9c1656da2f0ced85af806482', 'ee82019922319fd555307b2cd3cea5ef', NULL, NULL, NULL, NULL, NULL, 'Known by its text: Un été à Besançon : crème brûlée, thé glacé et marché de Noël', NULL, '[]', NULL, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (1, '\x2043904e5309628a8e94beefc4382eef', '\xccc0dc6cbb93f2726b81ce46fd7fdf91', 'twin#2f5a283bdba68e2ed404081f83713373', 'http://news.test:18473/posts/3', '=First twin', NULL, NULL, NULL, NULL, NULL, '[]', -8730866880252907807, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (1, '\x2f03889de65cc7bbd77f9ab728e4f80b', '\x32fc2c18572e75b8d028d6f8b60d4015', 'twin#853268579f4cae889a02e072bed5d988', 'http://news.test:18473/posts/4', 'Second twin', NULL, NULL, NULL, NULL, NULL, '[]', -5301042190841144466, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (1, '\x6a651134eb4b24becd9ad2eb0eebbc48', '\x40134fba834b9b84728bae9871c85dce', 'ambiguous', NULL, 'No such date', NULL, NULL, NULL, NULL, NULL, '[]', -3376364660163421673, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (1, '\x543e33c48b3c23d3b3ef151358533bc2', '\x1905fa225f535cea8426c66bdeba721a', 'zone', NULL, 'A named zone', NULL, NULL, NULL, NULL, NULL, '[]', 6580139709627240591, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (1, '\x3ee558bdd95b78603d47aa99c7fcb76e', '\x128e636b222b2d04ba6e4552938071bf', 'edition-1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', NULL, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (3, '\x6b86b273ff34fce19d6b804eff5a3f57', '\x2f6a510193d2d6bc767715914e16be90', '1', 'http://news.test:18473/1', NULL, NULL, NULL, NULL, NULL, 'a &lt; b
오늘 서울의 날씨는 맑고 내일은 비가 오겠습니다', '[]', -7779983911214665355, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (2, '\x0ee1048c0dfe09c7ce8102a7677a9583', '\xce6c9a13e07a1ce5eea92ae4277bab18', 'urn:1', 'http://quiet.test:18473/blog/1', 'Bold', 'Åsa', '2024-03-05 06:04:05+00', '2024-03-06 00:00:00.5+00', NULL, '<p>東京の天気は晴れ、明日は雨が降るでしょう。新しい記事を公開しました</p>', '[]', 4162381991167595061, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (4, '\x3e23e8160039594a33894f6564e1b134', '\xf5190762f43c7a8b5bb3a81396e615c6', 'b', 'http://news.test:18473/b', 'R&D é', NULL, NULL, NULL, NULL, NULL, '[]', 6203946383937989117, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (7, '\x6b86b273ff34fce19d6b804eff5a3f57', '\x536c4be8d09affe2cfefe04091e02e4b', '1', NULL, 'Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', NULL, NULL, NULL, NULL, NULL, '[]', 4762603227955841106, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (7, '\xf623f50637e92b958c27ce8f544122fa', '\x5764c176c682a7224134677c7c8a6ab6', '718acbd0604189fd7fe0e80f4e83b291', NULL, 'Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉!', NULL, NULL, NULL, NULL, NULL, '[]', -3410337845472406430, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (8, '\x6b86b273ff34fce19d6b804eff5a3f57', '\x536c4be8d09affe2cfefe04091e02e4b', '1', NULL, 'Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', NULL, NULL, NULL, NULL, NULL, '[]', 4762603227955841106, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (8, '\xf623f50637e92b958c27ce8f544122fa', '\x5764c176c682a7224134677c7c8a6ab6', '718acbd0604189fd7fe0e80f4e83b291', NULL, 'Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉!', NULL, NULL, NULL, NULL, NULL, '[]', -3410337845472406430, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (6, '\x0ee1048c0dfe09c7ce8102a7677a9583', '\x307be66b85f3f3abc56018d81d1d419c', 'urn:1', 'http://moved.test:18473/blog/1', 'Bold', 'Åsa', '2024-03-05 06:04:05+00', '2024-03-06 00:00:00.5+00', NULL, '<p>東京の天気は晴れ、明日は雨が降るでしょう。新しい記事を公開しました</p>', '[]', -2848647838304092150, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (5, '\x0ee1048c0dfe09c7ce8102a7677a9583', '\x8b00d52b2f3fe4645df984fa809cd725', 'urn:1', 'http://blog.test:18473/blog/1', 'Bold', 'Åsa', '2024-03-05 06:04:05+00', '2024-03-06 00:00:00.5+00', NULL, '<p>東京の天気は晴れ、明日は雨が降るでしょう。新しい記事を公開しました</p>', '[]', 1347540648961282466, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (9, '\x6b86b273ff34fce19d6b804eff5a3f57', '\x536c4be8d09affe2cfefe04091e02e4b', '1', NULL, 'Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', NULL, NULL, NULL, NULL, NULL, '[]', 4762603227955841106, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (9, '\xf623f50637e92b958c27ce8f544122fa', '\x5764c176c682a7224134677c7c8a6ab6', '718acbd0604189fd7fe0e80f4e83b291', NULL, 'Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉!', NULL, NULL, NULL, NULL, NULL, '[]', -3410337845472406430, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (10, '\x6b86b273ff34fce19d6b804eff5a3f57', '\x4b33588b9b44d7ede328293b0a6cb649', '1', NULL, 'Un été à Besançon : crème brûlée, thé glacé et marché de Noël', NULL, NULL, NULL, NULL, NULL, '[]', -2082533930330974480, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (10, '\x2c5260c34e9a80f51860484a6733e211', '\x00964c22ee1762f83adf9b5fd4039906', '0de9720517df8ad03d1cc8ae6d9f1993', NULL, 'Un été à Besançon : crème brûlée, thé glacé et marché de Noël!', NULL, NULL, NULL, NULL, NULL, '[]', -1119098866231020853, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (11, '\x6b86b273ff34fce19d6b804eff5a3f57', '\xf8776ad16d9aac4f840eb1c9234d80d4', '1', NULL, 'Широкая электрификация южных губерний даст мощный толчок подъёму сельского хозяйства', NULL, NULL, NULL, NULL, NULL, '[]', 6134390180519151899, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (11, '\xd2b329168d056281812709ea2673bfe1', '\xb4b9935e63a68ef395605cd1bb3bebff', 'd36904af6e9b195b5362a4381e0f9cc1', NULL, 'Широкая электрификация южных губерний даст мощный толчок подъёму сельского хозяйства!', NULL, NULL, NULL, NULL, NULL, '[]', 910026958737748187, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (12, '\x6b86b273ff34fce19d6b804eff5a3f57', '\xf8776ad16d9aac4f840eb1c9234d80d4', '1', NULL, 'Широкая электрификация южных губерний даст мощный толчок подъёму сельского хозяйства', NULL, NULL, NULL, NULL, NULL, '[]', 6134390180519151899, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (12, '\xd2b329168d056281812709ea2673bfe1', '\xb4b9935e63a68ef395605cd1bb3bebff', 'd36904af6e9b195b5362a4381e0f9cc1', NULL, 'Широкая электрификация южных губерний даст мощный толчок подъёму сельского хозяйства!', NULL, NULL, NULL, NULL, NULL, '[]', 910026958737748187, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (13, '\x6b86b273ff34fce19d6b804eff5a3f57', '\xbc87f7f20dc6e333cb8f1d68ac80d3f5', '1', NULL, '東京の天気は晴れ、明日は雨が降るでしょう。新しい記事を公開しました', NULL, NULL, NULL, NULL, NULL, '[]', 631333925487083755, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (13, '\x1735c94d4ae7e9274da4520b77be0946', '\x5851cf49c10aa17a7116e97bf34ae902', '35347538714838b62f4129d52792c1a0', NULL, '東京の天気は晴れ、明日は雨が降るでしょう。新しい記事を公開しました!', NULL, NULL, NULL, NULL, NULL, '[]', 2270429121858869484, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (14, '\x6b86b273ff34fce19d6b804eff5a3f57', '\xe39bd546cdc1d08bf57eddb386bb6c7b', '1', NULL, '今天北京的天气很好，我们发布了一篇关于城市交通的新文章', NULL, NULL, NULL, NULL, NULL, '[]', -7441639620475660260, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (14, '\x9ac53d26183b1e1c0a90e51ecdff8738', '\x689c48d15438b2c26a2e350be23db572', '523ea736d239b0fcc3cf5c41128ab4c5', NULL, '今天北京的天气很好，我们发布了一篇关于城市交通的新文章!', NULL, NULL, NULL, NULL, NULL, '[]', 2456154903005020975, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (15, '\x6b86b273ff34fce19d6b804eff5a3f57', '\x13708d6416a67eb2088eec9e55d9932b', '1', NULL, '오늘 서울의 날씨는 맑고 내일은 비가 오겠습니다', NULL, NULL, NULL, NULL, NULL, '[]', 5660870269050154044, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (15, '\x7bb0aa675990c0295c5cf5cbfbeeb3d6', '\x035e650d8142f52cd64d8f4b0a35b9dd', 'f929fb680a5f714ae8a95fe2459da572', NULL, '오늘 서울의 날씨는 맑고 내일은 비가 오겠습니다!', NULL, NULL, NULL, NULL, NULL, '[]', 3665957262711961428, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (16, '\x6b86b273ff34fce19d6b804eff5a3f57', '\xe961a71fb383f2779b65b435bfbd2746', '1', NULL, '“Œuvres” für 5 € – déjà vu, señor', NULL, NULL, NULL, NULL, NULL, '[]', -5460982792088372986, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (16, '\x79e6ea8ab2b06c508e29b7f2dd8e2994', '\xa7a7471accc218131d9a60f76d388d21', '6b08826328e0e189889f8f3577d12829', NULL, '“Œuvres” für 5 € – déjà vu, señor!', NULL, NULL, NULL, NULL, NULL, '[]', 2266993522804529442, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (17, '\x6b86b273ff34fce19d6b804eff5a3f57', '\xe961a71fb383f2779b65b435bfbd2746', '1', NULL, '“Œuvres” für 5 € – déjà vu, señor', NULL, NULL, NULL, NULL, NULL, '[]', -5460982792088372986, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (17, '\x79e6ea8ab2b06c508e29b7f2dd8e2994', '\xa7a7471accc218131d9a60f76d388d21', '6b08826328e0e189889f8f3577d12829', NULL, '“Œuvres” für 5 € – déjà vu, señor!', NULL, NULL, NULL, NULL, NULL, '[]', 2266993522804529442, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (18, '\x6b86b273ff34fce19d6b804eff5a3f57', '\xf8776ad16d9aac4f840eb1c9234d80d4', '1', NULL, 'Широкая электрификация южных губерний даст мощный толчок подъёму сельского хозяйства', NULL, NULL, NULL, NULL, NULL, '[]', 6134390180519151899, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (18, '\xd2b329168d056281812709ea2673bfe1', '\xb4b9935e63a68ef395605cd1bb3bebff', 'd36904af6e9b195b5362a4381e0f9cc1', NULL, 'Широкая электрификация южных губерний даст мощный толчок подъёму сельского хозяйства!', NULL, NULL, NULL, NULL, NULL, '[]', 910026958737748187, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (19, '\x6b86b273ff34fce19d6b804eff5a3f57', '\x4b33588b9b44d7ede328293b0a6cb649', '1', NULL, 'Un été à Besançon : crème brûlée, thé glacé et marché de Noël', NULL, NULL, NULL, NULL, NULL, '[]', -2082533930330974480, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (19, '\x2c5260c34e9a80f51860484a6733e211', '\x00964c22ee1762f83adf9b5fd4039906', '0de9720517df8ad03d1cc8ae6d9f1993', NULL, 'Un été à Besançon : crème brûlée, thé glacé et marché de Noël!', NULL, NULL, NULL, NULL, NULL, '[]', -1119098866231020853, NULL, true, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:14:42.372928+00', 1);
INSERT INTO public.entries VALUES (1, '\x855ba2e77f81f87a938cf2b8b4276d13', '\x128e636b222b2d04ba6e4552938071bf', 'edition-2', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', NULL, NULL, false, '2026-12-26 07:16:54.815171+00', '2026-12-26 07:16:54.815171+00', 14);
INSERT INTO public.entries VALUES (1, '\x1fb9f4097256db2d7b1e13aff79cee44', '\x2e241abfd5e6b9ed29e6dda3e8aeefcc', 'edited', NULL, 'Draft 2', NULL, NULL, NULL, NULL, NULL, '[]', 5313423219658834065, NULL, false, '2026-12-26 07:14:42.372928+00', '2026-12-26 07:16:54.815171+00', 14);
INSERT INTO public.gaps VALUES (37, '2026-12-26 07:16:52.783194+00', 'listing-overflowed', NULL, NULL, '2026-12-26 07:14:50.306918+00', '2026-12-26 07:16:52.469719+00');
INSERT INTO public.heartbeats VALUES (1, '2026-12-26 07:14:42.511549+00', false, NULL, 19, 41, '{}', 0, 0, 0, 0.005856904999973267, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (2, '2026-12-26 07:14:45.277559+00', false, NULL, 2, 5, '{}', 0, 0, 0, 0.0035542030000215163, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (3, '2026-12-26 07:14:47.945688+00', false, NULL, 14, 14, '{}', 0, 0, 0, 0.00916495000001305, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (4, '2026-12-26 07:14:51.075635+00', false, NULL, 8, 12, '{}', 0, 3, 0.723508, 0.053994108999859236, 4, 0, 0, 47, 0, 0, 0);
INSERT INTO public.heartbeats VALUES (5, '2026-12-26 07:14:53.958355+00', false, NULL, 1, 2, '{}', 0, 0, 0, 0.0025478769998699136, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (6, '2026-12-26 07:15:06.779994+00', false, NULL, 1, 0, '{"http-4xx": 1}', 0, 0, 0, 0.0026178959999469953, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (7, '2026-12-26 07:15:10.041128+00', false, NULL, 1, 0, '{"http-4xx": 1}', 0, 0, 0, 0.0010364570000547246, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (8, '2026-12-26 07:15:12.889392+00', false, NULL, 1, 0, '{"http-4xx": 1}', 0, 0, 0, 0.002147243000081289, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (9, '2026-12-26 07:15:17.622741+00', false, NULL, 1, 0, '{"http-4xx": 1}', 0, 0, 0, 0.0033330850001220824, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (10, '2026-12-26 07:15:22.119608+00', false, NULL, 1, 0, '{"http-4xx": 1}', 0, 0, 0, 0.001384766999990461, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (11, '2026-12-26 07:15:26.991732+00', false, NULL, 1, 0, '{"http-4xx": 1}', 0, 0, 0, 0.008137445000102161, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (12, '2026-12-26 07:15:32.19792+00', false, NULL, 1, 0, '{"http-4xx": 1}', 0, 0, 0, 0.007668349000141461, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (13, '2026-12-26 07:15:39.271631+00', false, NULL, 1, 0, '{"http-4xx": 1}', 1, 0, 0, 0.0059232109999811655, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (14, '2026-12-26 07:15:48.929637+00', false, NULL, 1, 0, '{"http-4xx": 1}', 1, 0, 0, 0.0035330690002410847, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (15, '2026-12-26 07:15:59.209839+00', false, NULL, 1, 0, '{"http-4xx": 1}', 1, 0, 0, 0.020378785000048083, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (16, '2026-12-26 07:16:55.792766+00', false, NULL, 7, 23, '{}', 0, 3, 2.956807, 0.2933825780000916, 3, 0, 0, 37, 0, 0, 0);
INSERT INTO public.heartbeats VALUES (17, '2026-12-26 07:16:55.946727+00', false, NULL, 22, 1, '{"http-4xx": 1, "http-5xx": 1, "throttled": 1}', 1, 0, 0, 0.1311254629999894, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (20, '2026-12-26 07:16:56.82717+00', false, NULL, 1, 1, '{}', 0, 0, 0, 0.03603149599985045, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (19, '2026-12-26 07:16:57.295679+00', false, NULL, 2, 1, '{}', 0, 0, 0, 0.19479571500005477, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.heartbeats VALUES (18, '2026-12-26 07:16:58.399967+00', false, NULL, 14, 0, '{}', 0, 0, 0, 0.05772366099995452, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.jobs VALUES ('24db636c-fe2e6d3e9e2a', 'http://127.0.0.1:45391/ (node1)', 'comments', 'revisit+3a9ecd49', false, 0, '2026-12-26 07:16:21.631177+00', '2026-12-26 07:16:22.128141+00', '2026-12-26 07:16:22.821641+00', NULL, '2026-12-26 07:16:56.651806+00', NULL);
INSERT INTO public.jobs VALUES ('24db636c-6fb5f303d0e1', 'http://127.0.0.1:45391/ (node1)', 'feeds', 'revisit+3a9ecd49', false, 0, '2026-12-26 07:16:21.631177+00', '2026-12-26 07:16:22.144079+00', '2026-12-26 07:16:22.821641+00', NULL, '2026-12-26 07:16:56.651806+00', NULL);
INSERT INTO public.jobs VALUES ('24db636c-7fad128b2a3a', 'http://127.0.0.1:45391/ (node1)', 'releases', 'revisit+3a9ecd49', false, 0, '2026-12-26 07:16:21.631177+00', '2026-12-26 07:16:22.156147+00', '2026-12-26 07:16:22.821641+00', NULL, '2026-12-26 07:16:57.261869+00', NULL);
INSERT INTO public.jobs VALUES ('24db636c-937d82eb813a', 'http://127.0.0.1:45391/ (node1)', 'sitemaps', 'revisit+3a9ecd49', false, 0, '2026-12-26 07:16:21.631177+00', '2026-12-26 07:16:22.171993+00', '2026-12-26 07:16:22.821641+00', NULL, '2026-12-26 07:16:57.852994+00', NULL);
INSERT INTO public.jobs VALUES ('24db636c-3e0aea6842b4', 'http://127.0.0.1:45391/ (node1)', 'pages', 'revisit+3a9ecd49', false, 0, '2026-12-26 07:16:21.631177+00', '2026-12-26 07:16:22.151153+00', '2026-12-26 07:16:22.821641+00', NULL, '2026-12-26 07:16:59.027297+00', NULL);
INSERT INTO public.owed_ids VALUES (36, 80000000011, '2026-12-26 07:17:23.537733+00', 0);
INSERT INTO public.owed_ids VALUES (38, 45000011, '2026-12-26 07:17:24.333154+00', 0);
INSERT INTO public.pages VALUES (23, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x6b7471f46f8fe67ffb755d0ba3799d72', 'http://world.test:18473/utf-8.html', 'utf-8', 'Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', false, true, '2026-12-26 07:14:47.852172+00', '2026-12-26 07:14:47.852172+00', 5);
INSERT INTO public.pages VALUES (24, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x98b9a8a23cd01bf8b69a370ebf0e432c', 'http://world.test:18473/utf-8-bom.html', 'utf-8-bom', 'Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', false, true, '2026-12-26 07:14:47.852172+00', '2026-12-26 07:14:47.852172+00', 5);
INSERT INTO public.pages VALUES (25, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x3087ddb154a6a00c3bcc426b8b16a687', 'http://world.test:18473/utf-16.html', 'utf-16', 'Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', false, true, '2026-12-26 07:14:47.852172+00', '2026-12-26 07:14:47.852172+00', 5);
INSERT INTO public.pages VALUES (26, '\xe3b0c44298fc1c149afbf4c8996fb924', '\xb7e9fabfbfd4452c4365324e574581ca', 'http://world.test:18473/latin-1.html', 'latin-1', 'Un été à Besançon : crème brûlée, thé glacé et marché de Noël', false, true, '2026-12-26 07:14:47.852172+00', '2026-12-26 07:14:47.852172+00', 5);
INSERT INTO public.pages VALUES (28, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x3cf41b795a1b4a1024ec543ab03c0146', 'http://world.test:18473/koi8-r-by-header.html', 'koi8-r-by-header', 'Широкая электрификация южных губерний даст мощный толчок подъёму сельского хозяйства', false, true, '2026-12-26 07:14:47.852172+00', '2026-12-26 07:14:47.852172+00', 5);
INSERT INTO public.pages VALUES (27, '\xe3b0c44298fc1c149afbf4c8996fb924', '\xb65097627b5f62ea59b6555a8d1b8c6b', 'http://world.test:18473/windows-1251.html', 'windows-1251', 'Широкая электрификация южных губерний даст мощный толчок подъёму сельского хозяйства', false, true, '2026-12-26 07:14:47.852172+00', '2026-12-26 07:14:47.852172+00', 5);
INSERT INTO public.pages VALUES (29, '\xe3b0c44298fc1c149afbf4c8996fb924', '\xf3e7e914eabae57280de6856c9cf7473', 'http://world.test:18473/shift-jis.html', 'shift-jis', '東京の天気は晴れ、明日は雨が降るでしょう。新しい記事を公開しました', false, true, '2026-12-26 07:14:47.852172+00', '2026-12-26 07:14:47.852172+00', 5);
INSERT INTO public.pages VALUES (30, '\xe3b0c44298fc1c149afbf4c8996fb924', '\xdf096217b5248dd2311e4f7e6b28c006', 'http://world.test:18473/gb2312.html', 'gb2312', '今天北京的天气很好，我们发布了一篇关于城市交通的新文章', false, true, '2026-12-26 07:14:47.852172+00', '2026-12-26 07:14:47.852172+00', 5);
INSERT INTO public.pages VALUES (31, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x1384f959ecce7a5253c8cfbd014f71c2', 'http://world.test:18473/euc-kr.html', 'euc-kr', '오늘 서울의 날씨는 맑고 내일은 비가 오겠습니다', false, true, '2026-12-26 07:14:47.852172+00', '2026-12-26 07:14:47.852172+00', 5);
INSERT INTO public.pages VALUES (32, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x4980424a61b12ce07ba5a4fcfb7eebc3', 'http://world.test:18473/windows-1252-called-latin-1.html', 'windows-1252-called-latin-1', '“Œuvres” für 5 € – déjà vu, señor', false, true, '2026-12-26 07:14:47.852172+00', '2026-12-26 07:14:47.852172+00', 5);
INSERT INTO public.pages VALUES (33, '\xe3b0c44298fc1c149afbf4c8996fb924', '\xdaf344e75b8db4aa8d327f572b7e1bb8', 'http://world.test:18473/windows-1252-unlabelled.html', 'windows-1252-unlabelled', '“Œuvres” für 5 € – déjà vu, señor', false, true, '2026-12-26 07:14:47.852172+00', '2026-12-26 07:14:47.852172+00', 5);
INSERT INTO public.pages VALUES (34, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x47754053a737fba4ecef263d6aab558f', 'http://world.test:18473/windows-1251-unlabelled.html', 'windows-1251-unlabelled', 'Широкая электрификация южных губерний даст мощный толчок подъёму сельского хозяйства', false, true, '2026-12-26 07:14:47.852172+00', '2026-12-26 07:14:47.852172+00', 5);
INSERT INTO public.pages VALUES (35, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x149c4c0e53b12c6987b92b686b646531', 'http://world.test:18473/utf-8-served-as-latin-1.html', 'utf-8-served-as-latin-1', 'Un été à Besançon : crème brûlée, thé glacé et marché de Noël', false, true, '2026-12-26 07:14:47.852172+00', '2026-12-26 07:14:47.852172+00', 5);
INSERT INTO public.pages VALUES (22, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x13dbbe10c2fd644c0088b5c713a6d0a6', 'http://shop.test:18473/prices', 'Prices', 'Café
Thé | 2 €
Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉', false, false, '2026-12-26 07:14:47.852172+00', '2026-12-26 07:16:55.240814+00', 15);
INSERT INTO public.parts VALUES (20, '\xb2a65b715e43fa6a0e2046b28ac7b99d', 'http://shop.test:18473/old.xml.gz', '2020-01-01T00:00:00+00:00', '"c4f91596"', NULL, '\xc4f915961d7c164f6ad97b2d53f221a5', NULL, NULL, false, '2026-12-26 07:14:45.146632+00', '2026-12-26 07:14:45.146632+00');
INSERT INTO public.parts VALUES (20, '\x1daf633965648b9c8927bdb49ee3544b', 'http://shop.test:18473/index.xml', NULL, NULL, NULL, NULL, NULL, NULL, false, '2026-12-26 07:16:56.867044+00', '2026-12-26 07:16:56.867044+00');
INSERT INTO public.parts VALUES (20, '\xffec20d141eead191d7a8dbe6dfcf323', 'http://shop.test:18473/404', NULL, NULL, NULL, NULL, 'http-4xx', 'HTTP 404 Not Found', true, '2026-12-26 07:16:56.915161+00', '2026-12-26 07:16:56.915161+00');
INSERT INTO public.parts VALUES (20, '\xd8b4b058e0014ea803630a5409e45c4b', 'http://shop.test:18473/new.xml', '2024-03-02T00:00:00+00:00', '"87f104c7"', NULL, '\x87f104c7d2d8e34c06930873facadbdf', NULL, NULL, false, '2026-12-26 07:16:56.944692+00', '2026-12-26 07:16:56.944692+00');
INSERT INTO public.records VALUES (40, '\x3bfc269594ef649228e9a74bab00f042', '\x6eb7e74a19c63d83c8f8e16ef7654154', 'v1', '{"id": "v1", "size": {"mb": 0.5}, "notes": "Широкая электрификация южных губерний даст мощный толчок подъёму сельского хозяйства"}', true, '2026-12-26 07:14:53.900353+00', '2026-12-26 07:14:53.900353+00', 9);
INSERT INTO public.records VALUES (40, '\x3786800415c38dd477c81bb3ea23a9e5', '\x3d4044e767c101d33dddddac86da75fa', 'd43efc508424cb21b3dc0bee7986a956', '{"no id": ["Zażółć gęślą jaźń, Ελλάδα, שלום, 🦉", null, true]}', true, '2026-12-26 07:14:53.900353+00', '2026-12-26 07:14:53.900353+00', 9);
INSERT INTO public.records VALUES (40, '\xfb04dcb6970e4c3d1873de51fd5a50d7', '\x78d676a77ed2f4154a9d86ecb927bc10', 'v2', '{"id": "v2", "size": {"mb": 1.0}, "notes": "Широкая электрификация южных губерний даст мощный толчок подъёму сельского хозяйства"}', false, '2026-12-26 07:16:56.463171+00', '2026-12-26 07:16:56.463171+00', 16);
INSERT INTO public.revisit_migrations VALUES (1, '2026-12-26 07:14:26.11725+00');
INSERT INTO public.revisit_migrations VALUES (2, '2026-12-26 07:14:26.11725+00');
INSERT INTO public.revisit_migrations VALUES (3, '2026-12-26 07:14:26.11725+00');
INSERT INTO public.revisit_migrations VALUES (4, '2026-12-26 07:14:26.11725+00');
INSERT INTO public.robots VALUES ('http://code.test:18473', 'User-agent: *
Disallow: /x
Sitemap: http://shop.test:18473/index.xml
', '2026-12-26 07:16:56.319173+00');
INSERT INTO public.robots VALUES ('http://shop.test:18473', 'User-agent: *
Disallow: /x
Sitemap: http://shop.test:18473/index.xml
', '2026-12-26 07:16:56.643871+00');
INSERT INTO public.robots VALUES ('http://world.test:18473', 'User-agent: *
Disallow: /x
Sitemap: http://shop.test:18473/index.xml
', '2026-12-26 07:16:57.923175+00');
INSERT INTO public.seeds VALUES ('releases', '5a0007fca31f71cb3788825d6d89c73e');
INSERT INTO public.sites VALUES ('gone.test', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sites VALUES ('blog.test', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sites VALUES ('down.test', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sites VALUES ('lost.test', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sites VALUES ('moved.test', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sites VALUES ('news.test', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sites VALUES ('quiet.test', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sites VALUES ('busy.test', NULL, NULL, '2026-12-26 07:16:55.619227+00', NULL, '2026-12-26 08:16:53.672645+00');
INSERT INTO public.sites VALUES ('code.test', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sites VALUES ('shop.test', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sites VALUES ('world.test', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (42, 'http://down.test:18473/500', 'feeds', 'down.test', NULL, '{}', true, false, false, NULL, false, '2026-12-26 07:16:04.362202+00', 'parked', 'http-5xx', 'HTTP 500 Internal Server Error', NULL, 1, 1, 0, 0, 3600, NULL, NULL, '2026-12-26 07:16:54.815171+00', NULL, '2027-01-25 07:16:54.815171+00', 'a slow or broken source is parked until its recheck', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (3, 'http://news.test:18473/json', 'feeds', 'news.test', 'JSON', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:54.815171+00', '2026-12-26 07:16:54.815171+00', '2026-12-26 08:34:27.763032+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:42.372928+00', '"01b71c56"', NULL, '\x01b71c56dd09dfb6f6b2467d887f56a8', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (4, 'http://news.test:18473/broken', 'feeds', 'news.test', 'News', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 6750, 5400, 1, '2026-12-26 07:16:54.815171+00', '2026-12-26 07:16:54.815171+00', '2026-12-26 09:13:07.588721+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:42.372928+00', '"6fba5c20"', NULL, '\x6fba5c20d49de59dae1359bc90ca3c8b', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (5, 'http://blog.test:18473/', 'feeds', 'blog.test', 'Atom', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:54.815171+00', '2026-12-26 07:16:54.815171+00', '2026-12-26 08:34:33.799433+00', 'its interval follows how often it changes', 'http://blog.test:18473/atom', true, '2026-12-26 07:16:54.815171+00', '"161d0840"', NULL, '\x161d08402da04f6f9cda22234e1424af', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (6, 'http://moved.test:18473/old', 'feeds', 'moved.test', 'Atom', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:54.815171+00', '2026-12-26 07:16:54.815171+00', '2026-12-26 08:32:58.183987+00', 'its interval follows how often it changes', 'http://moved.test:18473/atom', false, '2026-12-26 07:14:42.372928+00', '"161d0840"', NULL, '\x161d08402da04f6f9cda22234e1424af', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (7, 'http://world.test:18473/utf-8.xml', 'feeds', 'world.test', 'News', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 6750, 5400, 2, '2026-12-26 07:16:54.815171+00', '2026-12-26 07:16:54.815171+00', '2026-12-26 09:12:17.299794+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:42.372928+00', '"af6dd78b"', NULL, '\xaf6dd78b60ce97458ade1e8101ac6643', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (21, 'http://world.test:18473/sitemap.txt', 'sitemaps', 'world.test', NULL, '{}', true, false, false, NULL, false, '2026-12-26 07:14:29.672097+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 2, '2026-12-26 07:16:57.059982+00', '2026-12-26 07:16:57.059982+00', '2026-12-26 08:34:34.889495+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:45.196527+00', '"dbad4083"', NULL, '\xdbad4083fd09f8759ecea241d56c7844', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (2, 'http://quiet.test:18473/atom', 'feeds', 'quiet.test', 'Atom', '{}', false, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:54.815171+00', '2026-12-26 07:16:54.815171+00', '2026-12-26 08:37:11.715997+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:42.372928+00', '"161d0840"', NULL, '\x161d08402da04f6f9cda22234e1424af', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (41, 'http://gone.test:18473/410', 'feeds', 'gone.test', NULL, '{}', true, false, false, NULL, false, '2026-12-26 07:15:03.47677+00', 'dead', 'http-4xx', 'HTTP 410 Gone', NULL, 10, 0, 0, 0, 3600, NULL, NULL, '2026-12-26 07:15:59.083816+00', NULL, '2027-01-25 07:15:59.083816+00', 'a dead source waits for its recheck', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (43, 'http://lost.test:18473/404', 'feeds', 'lost.test', NULL, '{}', true, false, false, NULL, false, '2026-12-26 07:16:04.362202+00', 'retrying', 'http-4xx', 'HTTP 404 Not Found', NULL, 1, 0, 0, 0, 3600, NULL, NULL, '2026-12-26 07:16:54.815171+00', NULL, '2026-12-26 08:16:54.815171+00', 'step 1 of 5 on the ladder of retries', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (44, 'http://busy.test:18473/429', 'feeds', 'busy.test', NULL, '{}', true, false, false, NULL, false, '2026-12-26 07:16:04.362202+00', 'new', 'throttled', 'HTTP 429 Too Many Requests', NULL, 0, 0, 0, 0, 3600, NULL, NULL, '2026-12-26 07:16:54.815171+00', NULL, '2026-12-26 08:16:54.815171+00', 'it asked us to wait, by Retry-After', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (1, 'http://news.test:18473/feed', 'feeds', 'news.test', 'News', '{news}', true, true, true, 20, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 7200, 5400, 11, '2026-12-26 07:16:54.815171+00', '2026-12-26 07:16:54.815171+00', '2026-12-26 09:16:54.815171+00', 'its interval is pinned by --every', NULL, false, '2026-12-26 07:16:54.815171+00', '"72fc47a3"', NULL, '\x72fc47a364251b79bececfb37ea3f786', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (8, 'http://world.test:18473/utf-8-bom.xml', 'feeds', 'world.test', 'News', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 6750, 5400, 2, '2026-12-26 07:16:54.815171+00', '2026-12-26 07:16:54.815171+00', '2026-12-26 09:15:27.725224+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:42.372928+00', '"6394d4a1"', NULL, '\x6394d4a17438c018f1383d167614d52d', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (11, 'http://world.test:18473/windows-1251.xml', 'feeds', 'world.test', 'News', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 6750, 5400, 2, '2026-12-26 07:16:55.475015+00', '2026-12-26 07:16:55.475015+00', '2026-12-26 09:16:03.533896+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:42.372928+00', '"32058a8e"', NULL, '\x32058a8e1293f60dd3e90f9c19259537', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (12, 'http://world.test:18473/koi8-r-by-header.xml', 'feeds', 'world.test', 'News', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 6750, 5400, 2, '2026-12-26 07:16:55.475015+00', '2026-12-26 07:16:55.475015+00', '2026-12-26 09:11:29.909852+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:42.372928+00', '"310ae0d4"', NULL, '\x310ae0d475b55a1be744308bb4adb91a', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (13, 'http://world.test:18473/shift-jis.xml', 'feeds', 'world.test', 'News', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 6750, 5400, 2, '2026-12-26 07:16:55.475015+00', '2026-12-26 07:16:55.475015+00', '2026-12-26 09:15:02.488607+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:42.372928+00', '"edc1f51d"', NULL, '\xedc1f51d5f5d8e6b616f2d42d14e583a', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (14, 'http://world.test:18473/gb2312.xml', 'feeds', 'world.test', 'News', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 6750, 5400, 2, '2026-12-26 07:16:55.475015+00', '2026-12-26 07:16:55.475015+00', '2026-12-26 09:20:31.444544+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:42.372928+00', '"0a3fc428"', NULL, '\x0a3fc4286108283b2e62394abbea1d59', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (15, 'http://world.test:18473/euc-kr.xml', 'feeds', 'world.test', 'News', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 6750, 5400, 2, '2026-12-26 07:16:55.475015+00', '2026-12-26 07:16:55.475015+00', '2026-12-26 09:12:56.400761+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:42.372928+00', '"38646bad"', NULL, '\x38646bad6dd94800b3891115182d5cd8', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (16, 'http://world.test:18473/windows-1252-called-latin-1.xml', 'feeds', 'world.test', 'News', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 6750, 5400, 2, '2026-12-26 07:16:55.475015+00', '2026-12-26 07:16:55.475015+00', '2026-12-26 09:15:10.69249+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:42.372928+00', '"676b395a"', NULL, '\x676b395aca32c6e22ca48ed98dcd4979', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (37, 'https://www.reddit.com/r/python', 'comments', 'reddit.com', NULL, '{}', true, false, false, NULL, false, '2026-12-26 07:14:36.01725+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 3600, NULL, NULL, '2026-12-26 07:16:52.783194+00', '2026-12-26 07:16:52.783194+00', '2026-12-26 07:16:52.783194+00', 'a stream is always due', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (36, 'https://www.reddit.com/r/all', 'comments', 'reddit.com', NULL, '{}', true, false, false, NULL, false, '2026-12-26 07:14:36.01725+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 3600, NULL, NULL, '2026-12-26 07:16:53.692734+00', '2026-12-26 07:16:53.692734+00', '2026-12-26 07:16:53.692734+00', 'a stream is always due', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (9, 'http://world.test:18473/utf-16.xml', 'feeds', 'world.test', 'News', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 6750, 5400, 2, '2026-12-26 07:16:54.815171+00', '2026-12-26 07:16:54.815171+00', '2026-12-26 09:15:34.83115+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:42.372928+00', '"0f0eabde"', NULL, '\x0f0eabdeffd101cde872b0a1c403580a', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (10, 'http://world.test:18473/latin-1.xml', 'feeds', 'world.test', 'News', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 6750, 5400, 2, '2026-12-26 07:16:54.815171+00', '2026-12-26 07:16:54.815171+00', '2026-12-26 09:14:53.162596+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:42.372928+00', '"3d815e8a"', NULL, '\x3d815e8a0c56763136b8a71c1050c616', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (22, 'http://shop.test:18473/prices', 'pages', 'shop.test', 'Prices', '{}', true, false, false, NULL, false, '2026-12-26 07:14:32.476148+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 3600, NULL, 1, '2026-12-26 07:16:55.240814+00', '2026-12-26 07:16:55.240814+00', '2026-12-26 08:18:59.127399+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:16:55.240814+00', '"e06e88df"', NULL, '\xe06e88dff207bf2b3687621b7c3c5def', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (17, 'http://world.test:18473/windows-1252-unlabelled.xml', 'feeds', 'world.test', 'News', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 6750, 5400, 2, '2026-12-26 07:16:55.475015+00', '2026-12-26 07:16:55.475015+00', '2026-12-26 09:17:37.258622+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:42.372928+00', '"f705f4cc"', NULL, '\xf705f4cc51d7f6fbc20fca41f35f04c5', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (18, 'http://world.test:18473/windows-1251-unlabelled.xml', 'feeds', 'world.test', 'News', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 6750, 5400, 2, '2026-12-26 07:16:55.475015+00', '2026-12-26 07:16:55.475015+00', '2026-12-26 09:09:30.203033+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:42.372928+00', '"9f964783"', NULL, '\x9f96478343258b947bccd0fc6cdeb9f5', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (19, 'http://world.test:18473/utf-8-served-as-latin-1.xml', 'feeds', 'world.test', 'News', '{}', true, false, false, NULL, false, '2026-12-26 07:14:26.721541+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 6750, 5400, 2, '2026-12-26 07:16:55.475015+00', '2026-12-26 07:16:55.475015+00', '2026-12-26 09:14:14.036368+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:42.372928+00', '"22518ecb"', NULL, '\x22518ecb6e07417b7a53008e3e201511', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (38, 'https://news.ycombinator.com', 'comments', 'ycombinator.com', NULL, '{}', true, false, false, NULL, false, '2026-12-26 07:14:36.01725+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 3600, NULL, NULL, '2026-12-26 07:16:55.619197+00', '2026-12-26 07:16:55.619197+00', '2026-12-26 07:16:55.619197+00', 'a stream is always due', NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (40, 'http://code.test:18473/releases.json', 'releases', 'code.test', 'Releases', '{}', true, false, false, NULL, false, '2026-12-26 07:14:42.00292+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 7200, 7200, 3, '2026-12-26 07:16:56.463171+00', '2026-12-26 07:16:56.463171+00', '2026-12-26 09:24:44.937725+00', 'it asks for this wait, through max-age or ttl', NULL, false, '2026-12-26 07:16:56.463171+00', '"69792fb7"', NULL, '\x69792fb759f349273c21b476d895a066', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (20, 'http://shop.test:18473/', 'sitemaps', 'shop.test', NULL, '{}', true, false, false, NULL, false, '2026-12-26 07:14:29.672097+00', 'active', NULL, '1 problem, starting with http://shop.test:18473/404: http-4xx: HTTP 404 Not Found', NULL, 0, 0, 0, 0, 3600, NULL, 0, '2026-12-26 07:16:57.135251+00', '2026-12-26 07:16:57.135251+00', '2026-12-26 08:20:28.812914+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:16:57.135251+00', NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (23, 'http://world.test:18473/utf-8.html', 'pages', 'world.test', 'utf-8', '{}', true, false, false, NULL, false, '2026-12-26 07:14:32.476148+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:58.17412+00', '2026-12-26 07:16:58.17412+00', '2026-12-26 08:37:03.592942+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:47.852172+00', '"bd765c46"', NULL, '\xbd765c46b8144f813efcbcef4306854e', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (24, 'http://world.test:18473/utf-8-bom.html', 'pages', 'world.test', 'utf-8-bom', '{}', true, false, false, NULL, false, '2026-12-26 07:14:32.476148+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:58.17412+00', '2026-12-26 07:16:58.17412+00', '2026-12-26 08:37:39.499166+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:47.852172+00', '"c934764d"', NULL, '\xc934764d99e33a2ebb0b9153f85e8de4', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (25, 'http://world.test:18473/utf-16.html', 'pages', 'world.test', 'utf-16', '{}', true, false, false, NULL, false, '2026-12-26 07:14:32.476148+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:58.17412+00', '2026-12-26 07:16:58.17412+00', '2026-12-26 08:34:20.18492+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:47.852172+00', '"b9b42e6e"', NULL, '\xb9b42e6e63ec2e01b0845c7a74c9a222', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (26, 'http://world.test:18473/latin-1.html', 'pages', 'world.test', 'latin-1', '{}', true, false, false, NULL, false, '2026-12-26 07:14:32.476148+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:58.17412+00', '2026-12-26 07:16:58.17412+00', '2026-12-26 08:32:02.549823+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:47.852172+00', '"9888b086"', NULL, '\x9888b0866e4d0a8c1fe024bc0300db09', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (27, 'http://world.test:18473/windows-1251.html', 'pages', 'world.test', 'windows-1251', '{}', true, false, false, NULL, false, '2026-12-26 07:14:32.476148+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:58.17412+00', '2026-12-26 07:16:58.17412+00', '2026-12-26 08:32:15.334222+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:47.852172+00', '"fa629c63"', NULL, '\xfa629c636ee6a59b846abb7958959111', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (28, 'http://world.test:18473/koi8-r-by-header.html', 'pages', 'world.test', 'koi8-r-by-header', '{}', true, false, false, NULL, false, '2026-12-26 07:14:32.476148+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:58.17412+00', '2026-12-26 07:16:58.17412+00', '2026-12-26 08:35:42.741925+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:47.852172+00', '"d8a73c20"', NULL, '\xd8a73c2075cdd420af778e38027bc5cb', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (29, 'http://world.test:18473/shift-jis.html', 'pages', 'world.test', 'shift-jis', '{}', true, false, false, NULL, false, '2026-12-26 07:14:32.476148+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:58.17412+00', '2026-12-26 07:16:58.17412+00', '2026-12-26 08:33:45.038724+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:47.852172+00', '"dc440a67"', NULL, '\xdc440a67322710950a81b75eb1c2a718', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (30, 'http://world.test:18473/gb2312.html', 'pages', 'world.test', 'gb2312', '{}', true, false, false, NULL, false, '2026-12-26 07:14:32.476148+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:58.17412+00', '2026-12-26 07:16:58.17412+00', '2026-12-26 08:36:43.754648+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:47.852172+00', '"96f54f1d"', NULL, '\x96f54f1d359eac282a7dec1829825463', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (31, 'http://world.test:18473/euc-kr.html', 'pages', 'world.test', 'euc-kr', '{}', true, false, false, NULL, false, '2026-12-26 07:14:32.476148+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:58.17412+00', '2026-12-26 07:16:58.17412+00', '2026-12-26 08:34:43.769406+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:47.852172+00', '"e9c891c2"', NULL, '\xe9c891c26a7c3cb1d9d1a244ddd6ea75', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (32, 'http://world.test:18473/windows-1252-called-latin-1.html', 'pages', 'world.test', 'windows-1252-called-latin-1', '{}', true, false, false, NULL, false, '2026-12-26 07:14:32.476148+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:58.17412+00', '2026-12-26 07:16:58.17412+00', '2026-12-26 08:39:17.621851+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:47.852172+00', '"9ff428d0"', NULL, '\x9ff428d0ba5482e35b52a97fe9dfae19', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (33, 'http://world.test:18473/windows-1252-unlabelled.html', 'pages', 'world.test', 'windows-1252-unlabelled', '{}', true, false, false, NULL, false, '2026-12-26 07:14:32.476148+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:58.17412+00', '2026-12-26 07:16:58.17412+00', '2026-12-26 08:33:20.968447+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:47.852172+00', '"7c3d32c5"', NULL, '\x7c3d32c5ce594eec11358887dcd0c9e3', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (34, 'http://world.test:18473/windows-1251-unlabelled.html', 'pages', 'world.test', 'windows-1251-unlabelled', '{}', true, false, false, NULL, false, '2026-12-26 07:14:32.476148+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:58.17412+00', '2026-12-26 07:16:58.17412+00', '2026-12-26 08:37:09.725526+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:47.852172+00', '"2094ed46"', NULL, '\x2094ed4672586d46d5733772e700a19f', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (35, 'http://world.test:18473/utf-8-served-as-latin-1.html', 'pages', 'world.test', 'utf-8-served-as-latin-1', '{}', true, false, false, NULL, false, '2026-12-26 07:14:32.476148+00', 'active', NULL, NULL, NULL, 0, 0, 0, 0, 4500, NULL, 1, '2026-12-26 07:16:58.17412+00', '2026-12-26 07:16:58.17412+00', '2026-12-26 08:39:26.142841+00', 'its interval follows how often it changes', NULL, false, '2026-12-26 07:14:47.852172+00', '"f43f2cb7"', NULL, '\xf43f2cb741dcc557d221938bc9358941', NULL, NULL, 0);
INSERT INTO public.sources OVERRIDING SYSTEM VALUE VALUES (45, 'http://later.test:18473/404', 'feeds', 'later.test', NULL, '{}', true, false, false, NULL, false, '2026-12-26 07:17:10.011704+00', 'new', NULL, NULL, NULL, 0, 0, 0, 0, 3600, NULL, NULL, NULL, NULL, '2026-12-26 07:17:10.011704+00', NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.streams VALUES (37, 'reddit/python', 'listing', NULL, NULL, NULL, NULL, '{}', false, '2026-12-26 07:16:52.469719+00', '2026-12-26 07:16:52.469719+00');
INSERT INTO public.streams VALUES (36, 'reddit/all', 'ids', 80000000013, '2026-12-26 07:16:53.537733+00', 80000000013, 80000000013, '{}', false, '2026-12-26 07:16:52.435898+00', '2023-11-14 22:13:33+00');
INSERT INTO public.streams VALUES (38, 'hackernews', 'ids', 45000013, '2026-12-26 07:16:54.333154+00', 45000013, 45000013, '{}', false, '2026-12-26 07:16:53.53523+00', '2023-11-14 22:13:33+00');
INSERT INTO public.sweep VALUES (true, 0, 0, '2026-12-26 07:16:55.859316+00');
INSERT INTO public.urls VALUES (20, '\x7260b90fd56a2658a6d2c8b050b67d01', '\x08d38faf77818b6b3a0d2f402de070b6', 'http://shop.test:18473/edition-1', '2024-03-01 11:00:00+00', NULL, NULL, true, '2026-12-26 07:14:45.131517+00', '2026-12-26 07:14:45.131517+00', 2);
INSERT INTO public.urls VALUES (20, '\xb4e90c54551eb81c7abfac6d1147c003', '\xf63145c29e0d74f3058efc4925658e6b', 'http://shop.test:18473/été', '2019-01-01 00:00:00+00', 'Un été à Besançon : crème brûlée, thé glacé et marché de Noël', '2020-01-01 00:00:00+00', true, '2026-12-26 07:14:45.146632+00', '2026-12-26 07:14:45.146632+00', 3);
INSERT INTO public.urls VALUES (20, '\x5ebd106d2ef47781868f125c8316b6b5', '\xcc9cf03d2676e5d932c0a2b0a4bf42b3', 'http://shop.test:18473/undated', NULL, 'Un été à Besançon : crème brûlée, thé glacé et marché de Noël', '2020-01-01 00:00:00+00', true, '2026-12-26 07:14:45.146632+00', '2026-12-26 07:14:45.146632+00', 3);
INSERT INTO public.urls VALUES (21, '\x06d67709bbbd34291a084a98e4e0f618', '\x0cc1a03f716e9c42100322b4d9961a94', 'http://world.test:18473/café', NULL, NULL, NULL, true, '2026-12-26 07:14:45.196527+00', '2026-12-26 07:14:45.196527+00', 4);
INSERT INTO public.urls VALUES (21, '\x00f1ac1f5ae8ab7d65699e6a962de483', '\x23226e5a537b16b6b9921e1485f3692e', 'http://world.test:18473/東京', NULL, NULL, NULL, true, '2026-12-26 07:14:45.196527+00', '2026-12-26 07:14:45.196527+00', 4);
INSERT INTO public.urls VALUES (20, '\x7e1de1c4e454f56a356a8016e8fc1acc', '\xb41e337cd1b125a935336c0a469a44e5', 'http://shop.test:18473/edition-2', '2024-03-02 11:00:00+00', NULL, NULL, false, '2026-12-26 07:16:56.944692+00', '2026-12-26 07:16:56.944692+00', 17);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (1, 'feeds', 'node1', 10556, 60, '2026-12-26 07:14:42.021034+00', '2026-12-26 07:14:42.511549+00', '2026-12-26 07:14:42.511549+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (2, 'sitemaps', 'node1', 10598, 60, '2026-12-26 07:14:44.89916+00', '2026-12-26 07:14:45.277559+00', '2026-12-26 07:14:45.277559+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (3, 'pages', 'node1', 10626, 60, '2026-12-26 07:14:47.529881+00', '2026-12-26 07:14:47.945688+00', '2026-12-26 07:14:47.945688+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (4, 'comments', 'node1', 10663, 60, '2026-12-26 07:14:50.107586+00', '2026-12-26 07:14:51.075635+00', '2026-12-26 07:14:51.075635+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (5, 'releases', 'node1', 10762, 60, '2026-12-26 07:14:53.739784+00', '2026-12-26 07:14:53.958355+00', '2026-12-26 07:14:53.958355+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (6, 'feeds', 'node1', 10816, 60, '2026-12-26 07:15:06.593425+00', '2026-12-26 07:15:06.779994+00', '2026-12-26 07:15:06.779994+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (7, 'feeds', 'node1', 10838, 60, '2026-12-26 07:15:09.877991+00', '2026-12-26 07:15:10.041128+00', '2026-12-26 07:15:10.041128+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (8, 'feeds', 'node1', 10860, 60, '2026-12-26 07:15:12.717769+00', '2026-12-26 07:15:12.889392+00', '2026-12-26 07:15:12.889392+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (9, 'feeds', 'node1', 10930, 60, '2026-12-26 07:15:17.340894+00', '2026-12-26 07:15:17.622741+00', '2026-12-26 07:15:17.622741+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (10, 'feeds', 'node1', 11064, 60, '2026-12-26 07:15:21.946433+00', '2026-12-26 07:15:22.119608+00', '2026-12-26 07:15:22.119608+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (11, 'feeds', 'node1', 11180, 60, '2026-12-26 07:15:26.787904+00', '2026-12-26 07:15:26.991732+00', '2026-12-26 07:15:26.991732+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (12, 'feeds', 'node1', 11485, 60, '2026-12-26 07:15:31.966056+00', '2026-12-26 07:15:32.19792+00', '2026-12-26 07:15:32.19792+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (13, 'feeds', 'node1', 11750, 60, '2026-12-26 07:15:39.027014+00', '2026-12-26 07:15:39.271631+00', '2026-12-26 07:15:39.271631+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (14, 'feeds', 'node1', 11929, 60, '2026-12-26 07:15:48.598262+00', '2026-12-26 07:15:48.929637+00', '2026-12-26 07:15:48.929637+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (15, 'feeds', 'node1', 12168, 60, '2026-12-26 07:15:58.85918+00', '2026-12-26 07:15:59.209839+00', '2026-12-26 07:15:59.209839+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (16, 'comments', 'node1', 12896, 60, '2026-12-26 07:16:51.591084+00', '2026-12-26 07:16:55.792766+00', '2026-12-26 07:16:55.792766+00', NULL, NULL, false, NULL, '24db636c-fe2e6d3e9e2a', NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (17, 'feeds', 'node1', 12902, 60, '2026-12-26 07:16:52.722245+00', '2026-12-26 07:16:55.946727+00', '2026-12-26 07:16:55.946727+00', NULL, NULL, false, NULL, '24db636c-6fb5f303d0e1', NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (20, 'releases', 'node1', 12904, 60, '2026-12-26 07:16:55.731024+00', '2026-12-26 07:16:56.82717+00', '2026-12-26 07:16:56.82717+00', NULL, NULL, false, NULL, '24db636c-7fad128b2a3a', NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (19, 'sitemaps', 'node1', 12905, 60, '2026-12-26 07:16:54.572238+00', '2026-12-26 07:16:57.295679+00', '2026-12-26 07:16:57.295679+00', NULL, NULL, false, NULL, '24db636c-937d82eb813a', NULL);
INSERT INTO public.workers OVERRIDING SYSTEM VALUE VALUES (18, 'pages', 'node1', 12903, 60, '2026-12-26 07:16:54.47709+00', '2026-12-26 07:16:58.399967+00', '2026-12-26 07:16:58.399967+00', NULL, NULL, false, NULL, '24db636c-3e0aea6842b4', NULL);
SELECT pg_catalog.setval('public.changes', 17, true);
SELECT pg_catalog.setval('public.sources_id_seq', 45, true);
SELECT pg_catalog.setval('public.workers_id_seq', 20, true);
ALTER TABLE ONLY public.comments
    ADD CONSTRAINT comments_pkey PRIMARY KEY (source_id, key);
ALTER TABLE ONLY public.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (source_id, key);
ALTER TABLE ONLY public.heartbeats
    ADD CONSTRAINT heartbeats_pkey PRIMARY KEY (worker_id, reported_at);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.owed_ids
    ADD CONSTRAINT owed_ids_pkey PRIMARY KEY (source_id, id);
ALTER TABLE ONLY public.pages
    ADD CONSTRAINT pages_pkey PRIMARY KEY (source_id, key);
ALTER TABLE ONLY public.parts
    ADD CONSTRAINT parts_pkey PRIMARY KEY (source_id, key);
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (source_id, key);
ALTER TABLE ONLY public.revisit_migrations
    ADD CONSTRAINT revisit_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.robots
    ADD CONSTRAINT robots_pkey PRIMARY KEY (origin);
ALTER TABLE ONLY public.seeds
    ADD CONSTRAINT seeds_pkey PRIMARY KEY (spider, key);
ALTER TABLE ONLY public.sites
    ADD CONSTRAINT sites_pkey PRIMARY KEY (site);
ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.streams
    ADD CONSTRAINT streams_pkey PRIMARY KEY (source_id);
ALTER TABLE ONLY public.sweep
    ADD CONSTRAINT sweep_pkey PRIMARY KEY (singleton);
ALTER TABLE ONLY public.urls
    ADD CONSTRAINT urls_pkey PRIMARY KEY (source_id, key);
ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
CREATE INDEX attempts_by_age ON public.attempts USING btree (attempted_at);
CREATE INDEX attempts_of_source ON public.attempts USING btree (source_id, attempted_at);
CREATE INDEX comments_changes ON public.comments USING btree (change);
CREATE INDEX entries_alike ON public.entries USING btree (source_id, likeness);
CREATE INDEX entries_changes ON public.entries USING btree (change);
CREATE INDEX entries_renamed ON public.entries USING btree (source_id, first_key) WHERE (first_key IS NOT NULL);
CREATE INDEX gaps_of_source ON public.gaps USING btree (source_id, noted_at);
CREATE INDEX heartbeats_by_age ON public.heartbeats USING btree (reported_at);
CREATE INDEX jobs_by_age ON public.jobs USING btree (ended_at);
CREATE INDEX jobs_latest ON public.jobs USING btree (node, spider, scheduled_at) WHERE (build IS NOT NULL);
CREATE INDEX jobs_of_build ON public.jobs USING btree (build);
CREATE INDEX jobs_open ON public.jobs USING btree (scheduled_at) WHERE (ended_at IS NULL);
CREATE INDEX pages_changes ON public.pages USING btree (change);
CREATE INDEX records_changes ON public.records USING btree (change);
CREATE INDEX robots_by_age ON public.robots USING btree (fetched_at);
CREATE INDEX sources_awaiting_spider ON public.sources USING btree (spider, next_fetch_at) WHERE (enabled AND (last_error = 'unknown-spider'::text));
CREATE INDEX sources_dead ON public.sources USING btree (spider, next_fetch_at, id, hashtext(site)) WHERE (enabled AND (status = 'dead'::text));
CREATE INDEX sources_due ON public.sources USING btree (spider, next_fetch_at, id, hashtext(site)) WHERE (enabled AND (status = ANY (ARRAY['active'::text, 'retrying'::text, 'parked'::text])));
CREATE INDEX sources_leased ON public.sources USING btree (lease_owner) WHERE (lease_owner IS NOT NULL);
CREATE INDEX sources_new ON public.sources USING btree (spider, next_fetch_at DESC, id, hashtext(site)) WHERE (enabled AND (status = 'new'::text));
CREATE INDEX sources_troubled ON public.sources USING btree (trouble_count DESC, id) WHERE (enabled AND ((trouble_count > 0) OR ((last_error IS NULL) AND (last_detail IS NOT NULL))));
CREATE UNIQUE INDEX sources_url ON public.sources USING btree (md5(url), spider);
CREATE INDEX sources_without_site ON public.sources USING btree (id) WHERE (site IS NULL);
CREATE INDEX urls_changes ON public.urls USING btree (change);
CREATE INDEX workers_by_age ON public.workers USING btree (reported_at);
CREATE INDEX workers_of_job ON public.workers USING btree (job) WHERE (job IS NOT NULL);
CREATE INDEX workers_of_spider ON public.workers USING btree (spider, started_at);
CREATE TRIGGER forget_old_url BEFORE UPDATE OF url ON public.sources FOR EACH ROW WHEN ((new.url <> old.url)) EXECUTE FUNCTION public.forget_old_url();
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.comments
    ADD CONSTRAINT comments_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.entries
    ADD CONSTRAINT entries_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.gaps
    ADD CONSTRAINT gaps_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.heartbeats
    ADD CONSTRAINT heartbeats_worker_id_fkey FOREIGN KEY (worker_id) REFERENCES public.workers(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.owed_ids
    ADD CONSTRAINT owed_ids_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.pages
    ADD CONSTRAINT pages_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.parts
    ADD CONSTRAINT parts_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.streams
    ADD CONSTRAINT streams_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.urls
    ADD CONSTRAINT urls_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.sources(id) ON DELETE CASCADE;
