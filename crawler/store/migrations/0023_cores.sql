-- What a job tells the dispatcher and the other jobs: its node's cores, and how busy it is.
ALTER TABLE workers ADD COLUMN cores integer, ADD COLUMN load real;
ALTER TABLE sites ADD COLUMN wanted_until timestamptz;

-- What each sitemap file listed when it was last read, so that only the rest is looked up.
CREATE TABLE listings (
    source_id   bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    key         bytea NOT NULL,
    marks       bytea NOT NULL,
    compared_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (source_id, key)
);
