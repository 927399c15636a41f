-- It was parked or dead, has left that state, and has not succeeded since.
ALTER TABLE sources ADD awaits_recovery boolean NOT NULL DEFAULT false;
ALTER TABLE entries ADD first_change bigint;
ALTER TABLE urls ADD first_change bigint;
ALTER TABLE comments ADD first_change bigint;
ALTER TABLE records ADD first_change bigint;

CREATE TABLE subscribers (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name          text NOT NULL UNIQUE,
    -- Both are secrets. Only a webhook has the second.
    url           text NOT NULL,
    secret        text,
    types         text[] NOT NULL,
    filters       jsonb NOT NULL,
    match         text,
    batch         integer,
    added_at      timestamptz NOT NULL DEFAULT now(),
    -- The records up to this change have been through the outbox, or are in it.
    place         bigint NOT NULL,
    -- What it last heard of the crawl's health, and when that was found.
    heard_stalled boolean NOT NULL DEFAULT false,
    heard_at      timestamptz NOT NULL DEFAULT now(),
    delivered_at  timestamptz,
    failures      integer NOT NULL DEFAULT 0,
    last_error    text,
    last_error_at timestamptz,
    -- The wait that we chose, and the one that the receiver asked for.
    next_try_at   timestamptz NOT NULL DEFAULT now(),
    asked_until   timestamptz
);

-- Events as they will be sent. Those that go together get one `message` before the first try.
CREATE TABLE outbox (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    subscriber_id bigint NOT NULL REFERENCES subscribers ON DELETE CASCADE,
    type          text NOT NULL,
    happened_at   timestamptz NOT NULL,
    data          text NOT NULL,
    message       uuid,
    refusals      integer NOT NULL DEFAULT 0,
    set_aside_at  timestamptz,
    error         text
);
CREATE INDEX outbox_waiting ON outbox (subscriber_id, id) WHERE set_aside_at IS NULL;
CREATE INDEX outbox_set_aside ON outbox (subscriber_id, id) WHERE set_aside_at IS NOT NULL;
CREATE INDEX outbox_messages ON outbox (message) WHERE message IS NOT NULL;

-- What befell sources, on its way to the outbox. A foreign key could fail a crawl's commit.
CREATE TABLE source_events (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    subscriber_id bigint NOT NULL,
    source_id     bigint NOT NULL,
    type          text NOT NULL,
    happened_at   timestamptz NOT NULL DEFAULT now(),
    state         jsonb NOT NULL
);
CREATE INDEX source_events_waiting ON source_events (subscriber_id, id);
CREATE INDEX source_events_of_source ON source_events (source_id);

-- A trigger, so that the crawls of any build are heard, whatever their role may write.
CREATE FUNCTION note_source_events() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    happened text[] := '{}';
    raised text[] := ARRAY(SELECT kind FROM unnest(NEW.warnings) AS kind
                           WHERE kind <> ALL (OLD.warnings));
BEGIN
    NEW.awaits_recovery := OLD.awaits_recovery OR OLD.status IN ('parked', 'dead');
    IF NEW.status IN ('parked', 'dead') THEN
        IF NEW.status <> OLD.status THEN
            happened := ARRAY['source.' || NEW.status];
        END IF;
    ELSIF OLD.status = 'parked' AND NEW.incident_count > OLD.incident_count THEN
        -- An incident takes the park back. If nobody has heard of it, there is no recovery either.
        DELETE FROM source_events WHERE id IN (
            SELECT id FROM source_events
            WHERE source_id = NEW.id AND type = 'source.parked'
              AND happened_at >= OLD.last_fetched_at
            FOR UPDATE SKIP LOCKED);
        NEW.awaits_recovery := OLD.awaits_recovery OR NOT FOUND;
    ELSIF NEW.awaits_recovery AND NEW.last_success_at IS DISTINCT FROM OLD.last_success_at THEN
        happened := '{source.recovered}';
        NEW.awaits_recovery := false;
    END IF;
    IF raised <> '{}' THEN
        happened := happened || '{source.warning}';
    END IF;
    INSERT INTO source_events (subscriber_id, source_id, type, state)
    SELECT subscribers.id, NEW.id, type, jsonb_build_object(
        'status', NEW.status, 'last_error', NEW.last_error, 'last_detail', NEW.last_detail,
        'error_count', NEW.error_count, 'warnings', raised, 'signs', NEW.signs)
    FROM subscribers, unnest(happened) AS type
    -- Whoever wants recoveries is given the parks too, unsent, for the test above.
    WHERE (type = ANY (types) OR type = 'source.parked' AND 'source.recovered' = ANY (types))
      AND is_selected(NEW, filters);
    RETURN NEW;
END $$;
CREATE TRIGGER note_source_events BEFORE UPDATE OF status, warnings ON sources
    FOR EACH ROW WHEN (
        NEW.status <> OLD.status AND ARRAY[OLD.status, NEW.status] && '{parked, dead}'
        OR OLD.awaits_recovery AND NEW.last_success_at IS DISTINCT FROM OLD.last_success_at
        OR NOT NEW.warnings <@ OLD.warnings)
    EXECUTE FUNCTION note_source_events();

-- A record that changes keeps in `first_change` the change that brought it, or 0 for backfill.
-- So it is still new to a subscriber who has not come that far.
CREATE FUNCTION keep_first_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.first_change := OLD.change;
    IF TG_TABLE_NAME <> 'comments' THEN
        NEW.first_change := CASE WHEN OLD.backfill THEN 0 ELSE OLD.change END;
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER keep_first_change BEFORE UPDATE OF change ON entries
    FOR EACH ROW WHEN (OLD.first_change IS NULL AND NEW.change <> OLD.change)
    EXECUTE FUNCTION keep_first_change();
CREATE TRIGGER keep_first_change BEFORE UPDATE OF change ON urls
    FOR EACH ROW WHEN (OLD.first_change IS NULL AND NEW.change <> OLD.change)
    EXECUTE FUNCTION keep_first_change();
CREATE TRIGGER keep_first_change BEFORE UPDATE OF change ON comments
    FOR EACH ROW WHEN (OLD.first_change IS NULL AND NEW.change <> OLD.change)
    EXECUTE FUNCTION keep_first_change();
CREATE TRIGGER keep_first_change BEFORE UPDATE OF change ON records
    FOR EACH ROW WHEN (OLD.first_change IS NULL AND NEW.change <> OLD.change)
    EXECUTE FUNCTION keep_first_change();

CREATE INDEX entries_first_changes ON entries (first_change) WHERE first_change > 0;
CREATE INDEX urls_first_changes ON urls (first_change) WHERE first_change > 0;
CREATE INDEX comments_first_changes ON comments (first_change) WHERE first_change > 0;
CREATE INDEX records_first_changes ON records (first_change) WHERE first_change > 0;
