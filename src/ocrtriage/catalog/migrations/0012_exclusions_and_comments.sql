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

-- Telling a new version of a file from damage to it, so that damage never costs a good copy.

-- A PDF that opened without repair, and ends at its end marker. 0 if an earlier format recorded it.
ALTER TABLE analyses ADD COLUMN well_formed INTEGER NOT NULL DEFAULT 0;
-- A scan saw its original change in a way that may be damage. A later save does not undo damage.
ALTER TABLE copies ADD COLUMN change_unproved INTEGER NOT NULL DEFAULT 0;

-- A copy may outlive the analysis of its content, and a new version is told by its size.
ALTER TABLE forgotten ADD COLUMN size INTEGER;
DROP TRIGGER remember_forgotten;
CREATE TRIGGER remember_forgotten AFTER DELETE ON analyses
BEGIN
    INSERT INTO forgotten (sha256, page_count, size) VALUES (old.sha256, old.page_count, old.size)
    ON CONFLICT (sha256) DO UPDATE SET page_count = excluded.page_count, size = excluded.size;
END;

-- Search also finds the words of sticky notes and other comments.
ALTER TABLE page_texts ADD COLUMN comments TEXT;  -- stored with `own`; NULL if an earlier format stored that
-- PDFs that have such pages. Their text stays searchable until the next search has read their comments.
CREATE TABLE unread_comments (
    sha256 TEXT PRIMARY KEY REFERENCES analyses (sha256) ON DELETE CASCADE
) WITHOUT ROWID;
INSERT INTO unread_comments SELECT sha256 FROM analyses a
WHERE coalesce(media_type, 'application/pdf') = 'application/pdf'
  AND EXISTS (SELECT 1 FROM page_texts WHERE sha256 = a.sha256 AND own NOT NULL);

-- The feed compares all that a record's copy, original and backup are told from: see catalog/outcomes.py.
DROP VIEW file_states;
CREATE VIEW file_states AS
SELECT id, iif(analysis, sha256, NULL) AS sha256, page_count,
       json_array(verdict, error_code, iif(analysis, NULL, json_array(sha256, size)),
           (SELECT group_concat(hex(path) || coalesce(digest, '')) FROM copies c
            WHERE source = f.uri AND c.member = f.member AND c.sha256 = f.sha256
              AND marker NOT NULL AND NOT orphaned AND digest IS NOT c.sha256),
           (SELECT group_concat(fact) FROM (
                -- The PDF beside an image, for as long as it is there.
                SELECT hex(path) || digest AS fact FROM replacements r
                WHERE source = f.uri AND r.sha256 = f.sha256 AND backup IS NULL AND EXISTS (
                    SELECT 1 FROM locations here CROSS JOIN replacements last ON last.path = here.uri
                    WHERE here.uri = r.path AND here.parent = 0 AND here.analysis AND here.sha256 = last.digest)
                -- The steps that led to its content, at its own path or at that of a duplicate.
                UNION ALL SELECT (step.path = f.uri) || step.sha256 || step.digest || hex(step.backup)
                FROM replacements r CROSS JOIN replacements step USING (path) WHERE r.digest = f.sha256))) AS state
FROM files f;

-- The feed compares the files that have a replacement's contents whenever the blocks of those are touched.
-- A replacement also bears on the other copies that were put at its path.
CREATE TRIGGER touch_replacements_at_path INSTEAD OF INSERT ON touched_replacements
BEGIN
    INSERT INTO touched SELECT a.id FROM replacements r CROSS JOIN replacements other USING (path)
    CROSS JOIN analyses a ON a.sha256 IN (other.sha256, other.digest) WHERE r.id = new.id;
END;
-- Records that may have changed unnoticed come once more.
INSERT INTO touched_replacements SELECT id FROM replacements;

-- Search also finds the words of an old layer that a reading replaced.
INSERT OR IGNORE INTO unindexed SELECT sha256 FROM ocr_results;
