-- An entry whose host or slug has changed is looked for among its source's latest.
CREATE INDEX entries_latest ON entries (source_id, first_seen);
