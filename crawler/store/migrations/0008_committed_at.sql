-- The time of a worker's latest commit, by which it learns whether one that got no answer was made.
ALTER TABLE workers ADD COLUMN committed_at timestamptz;
