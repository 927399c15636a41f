-- The class of a last failure that many sites shared, and how many such it has had in a row.
ALTER TABLE sources
    ADD COLUMN incident text,
    ADD COLUMN incident_count integer NOT NULL DEFAULT 0;
CREATE INDEX sources_in_incident ON sources (spider) WHERE incident IS NOT NULL;
