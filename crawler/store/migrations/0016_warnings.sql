-- The kinds of warning that stand, and the JSON from which the policy raises and words them.
ALTER TABLE sources ADD COLUMN warnings text[] NOT NULL DEFAULT '{}', ADD COLUMN signs text;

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

CREATE INDEX parts_by_key ON parts (key);

-- Another source may be called a duplicate of this one.
CREATE FUNCTION is_an_original(source sources) RETURNS boolean IMMUTABLE PARALLEL SAFE
RETURN source.enabled AND source.status NOT IN ('parked', 'dead')
   AND 'duplicate' <> ALL (source.warnings);

-- The commands' filters, such as '{"tags": ["news"], "paused": true}'. Times are Unix times.
CREATE OR REPLACE FUNCTION is_selected(source sources, filters jsonb) RETURNS boolean
IMMUTABLE PARALLEL SAFE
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
