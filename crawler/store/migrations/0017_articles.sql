-- The page behind an entry or a URL. Each source that names it has a row, with the same `key`.
CREATE TABLE articles (
    source_id  bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    key        bytea NOT NULL,
    digest     bytea NOT NULL,
    url        text NOT NULL,
    final_url  text,
    title      text,
    author     text,
    published  timestamptz,
    language   text,
    text       text,
    error      text,
    backfill   boolean NOT NULL DEFAULT false,
    first_seen timestamptz NOT NULL DEFAULT now(),
    changed_at timestamptz NOT NULL DEFAULT now(),
    change     bigint NOT NULL DEFAULT next_change(),
    PRIMARY KEY (source_id, key)
);
CREATE INDEX articles_changes ON articles (change);
CREATE INDEX articles_by_key ON articles (key);

-- The articles that are still to be fetched, with what their entries say of them.
CREATE TABLE article_queue (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source_id   bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    key         bytea NOT NULL,
    url         text NOT NULL,
    site        text NOT NULL,
    title       text,
    author      text,
    published   timestamptz,
    backfill    boolean NOT NULL,
    due_at      timestamptz NOT NULL DEFAULT now(),
    failures    integer NOT NULL DEFAULT 0,
    last_error  text,
    lease_owner bigint,
    lease_until timestamptz,
    lost_leases integer NOT NULL DEFAULT 0,
    UNIQUE (source_id, key)
);
CREATE INDEX article_queue_by_key ON article_queue (key);
CREATE INDEX article_queue_by_site ON article_queue (hashtext(site), site, backfill, due_at);
CREATE INDEX article_queue_leased ON article_queue (lease_owner) WHERE lease_owner IS NOT NULL;

-- The sites with queued articles whose hashes lie in a range. It hops from site to site through
-- the index, so the size of their backlogs costs nothing.
CREATE FUNCTION queued_sites(above bigint, upto bigint) RETURNS TABLE (site text) STABLE
BEGIN ATOMIC
    WITH RECURSIVE found (name) AS (
        (SELECT q.site FROM article_queue AS q WHERE hashtext(q.site) > above
         ORDER BY hashtext(q.site), q.site LIMIT 1)
        UNION ALL
        SELECT (SELECT q.site FROM article_queue AS q
                WHERE (hashtext(q.site), q.site) > (hashtext(name), name)
                ORDER BY hashtext(q.site), q.site LIMIT 1)
        FROM found WHERE hashtext(name) <= upto)
    SELECT name FROM found WHERE hashtext(name) <= upto;
END;

-- Of the rows that the selected sources have for one article, this is the first.
CREATE FUNCTION is_first_copy(article articles, filters jsonb) RETURNS boolean STABLE PARALLEL SAFE
RETURN NOT EXISTS (
    SELECT FROM articles AS other JOIN sources ON sources.id = other.source_id
    WHERE other.key = article.key AND is_selected(sources, filters)
      AND (other.change, other.backfill, other.source_id)
          < (article.change, article.backfill, article.source_id));

-- Until then, articles leave the site to its due sources.
ALTER TABLE sites ADD yielded_until timestamptz;
