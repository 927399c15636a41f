-- Null in a record that format version 1 wrote, which read some text and dates differently.
ALTER TABLE entries ADD COLUMN format smallint;
ALTER TABLE urls ADD COLUMN format smallint;
ALTER TABLE pages ADD COLUMN format smallint;
