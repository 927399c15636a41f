-- Not `name`, which would capture an alias in a statement of format version 1's dispatcher.
ALTER TABLE sources
    ADD COLUMN own_name text,
    ADD COLUMN options jsonb NOT NULL DEFAULT '{}';
