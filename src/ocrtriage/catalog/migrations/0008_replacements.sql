-- Mirrors, and copies that have taken their originals' places.

ALTER TABLE outputs ADD COLUMN mirror INTEGER NOT NULL DEFAULT 0;  -- it also holds the files that have no copy
ALTER TABLE outputs ADD COLUMN pdfa INTEGER NOT NULL DEFAULT 0;    -- what a mirror's new copies are written as

-- Contents of which no copy could be made. One is tried again when its recipe changes.
CREATE TABLE refusals (sha256 TEXT PRIMARY KEY, recipe TEXT NOT NULL, message TEXT NOT NULL) WITHOUT ROWID;
INSERT OR IGNORE INTO refusals SELECT sha256, '', refusal FROM copies WHERE refusal NOT NULL AND sha256 NOT NULL;
DELETE FROM copies WHERE refusal NOT NULL;

-- A row of `copies` whose `digest` is its `sha256` is a clone: the original as it is. A scan hashes no file
-- of an unsupported kind, so a clone keeps its original's marker.
ALTER TABLE copies RENAME COLUMN refusal TO source_marker;

-- A row is committed before anything in the archive is touched, and stays until the original is back.
CREATE TABLE replacements (
    id            INTEGER PRIMARY KEY,
    path          BLOB NOT NULL,     -- the copy's
    source        BLOB NOT NULL,     -- the original's: the same, unless that is an image
    sha256        TEXT NOT NULL,     -- the original's
    digest        TEXT NOT NULL,     -- the copy's
    backup        BLOB,              -- NULL for an image, which stays where it is
    changed_pages TEXT NOT NULL,     -- JSON: those that gained text
    last_result   INTEGER NOT NULL,  -- the copy has the words of its OCR results up to this id
    replaced_at   REAL,              -- NULL until the copy has been seen in its place
    part          BLOB               -- while the file is being changed: the name of the temporary one
);
CREATE INDEX replacements_by_path ON replacements (path);
CREATE INDEX replacements_by_source ON replacements (source);
CREATE INDEX replacements_by_digest ON replacements (digest);

-- Repair took letters that the machine could not draw for spaces. Such readings are made again.
CREATE TEMP VIEW blanked AS
SELECT DISTINCT r.sha256, r.page, r.recognised_at
FROM (SELECT sha256, page, recognised_at, details FROM ocr_results
      UNION ALL SELECT sha256, page, recognised_at, details FROM withheld_ocr_results) r,
     json_each(r.details, '$.font_maps') map
WHERE (SELECT count(*) FROM json_each(map.value, '$.texts') WHERE value = ' ') > 1;
INSERT OR IGNORE INTO unindexed SELECT sha256 FROM blanked;
UPDATE ocr_results SET outcome = 'low_confidence', doubt = 'outdated' WHERE (sha256, page, recognised_at) IN blanked;
UPDATE withheld_ocr_results SET outcome = 'low_confidence', doubt = 'outdated'
WHERE (sha256, page, recognised_at) IN blanked;
DROP VIEW blanked;
