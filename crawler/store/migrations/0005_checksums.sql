-- Null where a build that records no checksums applied the migration, until a later one fills it in.
ALTER TABLE revisit_migrations ADD COLUMN checksum text;
