-- Files that an earlier scan listed, and that the user's globs have left out since.

-- Such a location, with its members, has neither analysis nor verdict, so no query for files or contents
-- meets it. Its result waits in the other two columns, for a scan that takes the file in again.
ALTER TABLE locations ADD COLUMN excluded INTEGER NOT NULL DEFAULT 0;
ALTER TABLE locations ADD COLUMN excluded_analysis INTEGER REFERENCES analyses ON DELETE SET NULL;
ALTER TABLE locations ADD COLUMN excluded_verdict TEXT;
CREATE INDEX excluded_locations ON locations (uri) WHERE excluded;
CREATE INDEX locations_by_excluded_analysis ON locations (excluded_analysis) WHERE excluded_analysis NOT NULL;

-- It also catches a result that comes later, from a scan that was already running.
CREATE TRIGGER set_result_aside AFTER UPDATE OF excluded, analysis, verdict ON locations
WHEN new.excluded AND (new.analysis NOT NULL OR new.verdict NOT NULL)
BEGIN
    UPDATE locations SET excluded_analysis = analysis, excluded_verdict = verdict, analysis = NULL, verdict = NULL
    WHERE id = new.id;
END;

CREATE TRIGGER touch_excluded_location AFTER UPDATE OF excluded ON locations WHEN old.excluded != new.excluded
BEGIN INSERT INTO touched_files VALUES (new.id, new.uri, new.parent, new.analysis); END;

DROP INDEX waiting_locations;
CREATE INDEX waiting_locations ON locations (id)
WHERE analysis IS NULL AND verdict IS NULL AND change != 'deleted' AND NOT excluded;

UPDATE locations SET excluded = 1 WHERE change != 'deleted' AND uri IN (
    SELECT uri FROM notices n CROSS JOIN locations top USING (uri)
    WHERE kind = 'excluded' AND top.parent = 0 AND n.run > top.seen_run);

ALTER TABLE sources ADD COLUMN run INTEGER NOT NULL DEFAULT 0;  -- its latest scan
-- The files that the globs in `options` leave out have been marked as excluded.
ALTER TABLE sources ADD COLUMN globs_applied INTEGER NOT NULL DEFAULT 0;
UPDATE sources SET run = latest.run
FROM (SELECT CAST(value AS BLOB) AS uri, max(r.id) AS run FROM runs r, json_each(r.sources) GROUP BY 1) latest
WHERE latest.uri = sources.uri;

-- Globs of the setting `exclude` whose files have all been marked. That holds while `run` is the latest.
CREATE TABLE applied_globs (glob BLOB PRIMARY KEY, run INTEGER NOT NULL) WITHOUT ROWID;
