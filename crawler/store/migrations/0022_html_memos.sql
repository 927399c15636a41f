CREATE TABLE html_memos (
    source_id bigint PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
    marks     bytea NOT NULL,
    keys      bytea[] NOT NULL
);
