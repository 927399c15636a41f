-- A page's latest version is its row of `pages`, so each stored text is version 1 as it stands.
ALTER TABLE pages
    ADD COLUMN diff text,
    ADD COLUMN version integer NOT NULL DEFAULT 1,
    ADD COLUMN masked text,
    ADD COLUMN reading jsonb,
    ADD COLUMN baseline_at timestamptz;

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

ALTER TABLE attempts ADD COLUMN changed_records integer NOT NULL DEFAULT 0;
