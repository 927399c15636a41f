ALTER TABLE sources
    ADD COLUMN name text,
    ADD COLUMN options jsonb NOT NULL DEFAULT '{}';
