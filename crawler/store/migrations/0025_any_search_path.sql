-- These two looked their tables up in the caller's search_path, so a client that names a private
-- schema in each statement could neither write a record nor change a source's URL.

CREATE OR REPLACE FUNCTION next_change() RETURNS bigint
BEGIN ATOMIC
    SELECT pg_advisory_xact_lock_shared(hashtext('revisit changes'));
    SELECT nextval('changes');
END;

CREATE OR REPLACE FUNCTION forget_signs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.warnings := '{}';
    NEW.signs := NULL;
    EXECUTE format('DELETE FROM %I.fingerprints WHERE source_id = $1', TG_TABLE_SCHEMA) USING NEW.id;
    RETURN NEW;
END $$;
