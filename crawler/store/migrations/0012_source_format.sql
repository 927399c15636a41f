-- The format version that last parsed the source. Null for version 1, which read less.
ALTER TABLE sources ADD COLUMN format smallint;
