-- `categories` is null, and not empty, in an entry that was stored before these were read.
ALTER TABLE entries
    ADD COLUMN categories text[],
    ADD COLUMN image text,
    ADD COLUMN duration integer,
    ADD COLUMN episode integer,
    ADD COLUMN season integer;

ALTER TABLE sources
    ADD COLUMN description text,
    ADD COLUMN language text,
    ADD COLUMN image text,
    ADD COLUMN home_url text;
