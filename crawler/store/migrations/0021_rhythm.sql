ALTER TABLE sources ADD COLUMN rhythm bytea;

ALTER TABLE heartbeats
    ADD COLUMN timed_entries integer NOT NULL DEFAULT 0,
    ADD COLUMN delay_seconds bigint NOT NULL DEFAULT 0;
