-- Counts that cost no more than what has changed. Block n is the locations and the analyses whose id >> 11
-- is n. The triggers here drop a block's counts with any write that could alter them: see catalog/blocks.py.

CREATE TABLE blocks (
    id       INTEGER PRIMARY KEY,
    version  INTEGER NOT NULL DEFAULT 1,  -- it rises with every such write
    compared INTEGER NOT NULL DEFAULT 0   -- the version that `feed_files` is up to date with
);
INSERT INTO blocks (id) SELECT id >> 11 FROM locations UNION SELECT id >> 11 FROM analyses;

-- Numbers, ids and the names of kinds. No file's name or text.
CREATE TABLE block_counts (
    block  INTEGER NOT NULL,
    figure TEXT NOT NULL,  -- a digest of what was asked
    counts TEXT NOT NULL,  -- JSON: a list of rows
    PRIMARY KEY (block, figure)
) WITHOUT ROWID;

-- The views here are procedures, like `revised`. This one takes a location's or an analysis's id.
CREATE VIEW touched (id) AS SELECT NULL WHERE FALSE;
CREATE TRIGGER touch INSTEAD OF INSERT ON touched WHEN new.id NOT NULL
BEGIN
    INSERT INTO blocks (id) VALUES (new.id >> 11) ON CONFLICT (id) DO UPDATE SET version = version + 1;
    DELETE FROM block_counts WHERE block = new.id >> 11;
END;

-- A location; its content; its outermost file; and the originals of a copy that was put at its path.
CREATE VIEW touched_files (id, uri, parent, analysis) AS SELECT NULL, NULL, NULL, NULL WHERE FALSE;
CREATE TRIGGER touch_file INSTEAD OF INSERT ON touched_files
BEGIN
    INSERT INTO touched SELECT new.id
    UNION ALL SELECT new.analysis WHERE new.analysis >> 11 != new.id >> 11
    UNION ALL SELECT id FROM locations WHERE new.parent AND uri = new.uri AND parent = 0
    UNION ALL SELECT a.id FROM replacements r CROSS JOIN analyses a USING (sha256) WHERE r.path = new.uri;
END;

-- Every location that has a content. Without one, a content is in no count.
CREATE VIEW touched_contents (sha256) AS SELECT NULL WHERE FALSE;
CREATE TRIGGER touch_content INSTEAD OF INSERT ON touched_contents
BEGIN
    INSERT INTO touched_files SELECT l.id, uri, parent, analysis
    FROM analyses a CROSS JOIN locations l ON l.analysis = a.id WHERE a.sha256 = new.sha256;
END;

CREATE TRIGGER touch_new_location AFTER INSERT ON locations
BEGIN INSERT INTO touched_files VALUES (new.id, new.uri, new.parent, new.analysis); END;

-- Seeing a file again, unchanged, touches nothing.
CREATE TRIGGER touch_location AFTER UPDATE OF uri, parent, member, marker, sha256, last_sha256, size, analysis,
    verdict, error_code, change, media_type, with_members, locked, missing ON locations
WHEN (old.uri, old.parent, old.member, old.marker, old.sha256, old.last_sha256, old.size, old.analysis,
      old.verdict, old.error_code, old.change, old.media_type, old.with_members, old.locked, old.missing)
  IS NOT (new.uri, new.parent, new.member, new.marker, new.sha256, new.last_sha256, new.size, new.analysis,
      new.verdict, new.error_code, new.change, new.media_type, new.with_members, new.locked, new.missing)
BEGIN
    INSERT INTO touched_files VALUES (new.id, new.uri, new.parent, new.analysis);
    INSERT INTO touched VALUES (old.analysis);
END;

CREATE TRIGGER touch_erased_location AFTER DELETE ON locations
BEGIN INSERT INTO touched_files VALUES (old.id, old.uri, old.parent, old.analysis); END;

-- Its pages and tallies are written only together with it, so they need no triggers.
CREATE TRIGGER touch_analysis AFTER UPDATE ON analyses
BEGIN
    INSERT INTO touched_contents VALUES (new.sha256);
    INSERT INTO touched_copies SELECT path FROM copies WHERE sha256 = new.sha256;
END;
CREATE TRIGGER touch_new_analysis AFTER INSERT ON analyses
BEGIN INSERT INTO touched_copies SELECT path FROM copies WHERE sha256 = new.sha256; END;
CREATE TRIGGER touch_erased_analysis AFTER DELETE ON analyses
BEGIN INSERT INTO touched_copies SELECT path FROM copies WHERE sha256 = old.sha256; END;

CREATE TRIGGER touch_new_reading AFTER INSERT ON ocr_results
BEGIN INSERT INTO touched_contents VALUES (new.sha256); END;
CREATE TRIGGER touch_reading AFTER UPDATE ON ocr_results
BEGIN INSERT INTO touched_contents VALUES (new.sha256); END;
CREATE TRIGGER touch_erased_reading AFTER DELETE ON ocr_results
BEGIN INSERT INTO touched_contents VALUES (old.sha256); END;

CREATE TRIGGER touch_new_label AFTER INSERT ON labels
BEGIN INSERT INTO touched_contents VALUES (new.sha256); END;
CREATE TRIGGER touch_label AFTER UPDATE ON labels
BEGIN INSERT INTO touched_contents VALUES (new.sha256); END;
CREATE TRIGGER touch_erased_label AFTER DELETE ON labels
BEGIN INSERT INTO touched_contents VALUES (old.sha256); END;

CREATE TRIGGER touch_extracted AFTER INSERT ON extracted
BEGIN INSERT INTO touched_contents VALUES (new.sha256); END;
CREATE TRIGGER touch_unextracted AFTER DELETE ON extracted
BEGIN INSERT INTO touched_contents VALUES (old.sha256); END;

CREATE TRIGGER touch_new_text_error AFTER INSERT ON page_texts WHEN new.error NOT NULL
BEGIN INSERT INTO touched_contents VALUES (new.sha256); END;
CREATE TRIGGER touch_text_error AFTER UPDATE ON page_texts WHEN old.error IS NOT new.error
BEGIN INSERT INTO touched_contents VALUES (new.sha256); END;
CREATE TRIGGER touch_erased_text_error AFTER DELETE ON page_texts WHEN old.error NOT NULL
BEGIN INSERT INTO touched_contents VALUES (old.sha256); END;

-- A member could be found by its name only by reading all of its container's.
CREATE INDEX members_by_name ON locations (uri, member) WHERE parent;

-- A recorded copy's original, its content, and the copy itself if a scan has met it.
CREATE VIEW touched_copies (path) AS SELECT NULL WHERE FALSE;
CREATE TRIGGER touch_copy INSTEAD OF INSERT ON touched_copies
BEGIN
    INSERT INTO touched_files
    SELECT id, uri, parent, analysis FROM copies c CROSS JOIN locations l
    WHERE path = new.path AND uri IN (source, path) AND parent = 0
    UNION ALL SELECT id, uri, parent, analysis FROM copies c CROSS JOIN locations l INDEXED BY members_by_name
    WHERE path = new.path AND uri = source AND l.member = c.member AND parent;
    INSERT INTO touched SELECT id FROM copies CROSS JOIN analyses USING (sha256) WHERE path = new.path;
END;

-- REPLACE fires no trigger for the row that it deletes, so here and below one runs before the insert.
CREATE TRIGGER touch_replaced_copy BEFORE INSERT ON copies
BEGIN INSERT INTO touched_copies VALUES (new.path); END;
CREATE TRIGGER touch_new_copy AFTER INSERT ON copies
BEGIN INSERT INTO touched_copies VALUES (new.path); END;
CREATE TRIGGER touch_earlier_copy BEFORE UPDATE ON copies
BEGIN INSERT INTO touched_copies VALUES (old.path); END;
CREATE TRIGGER touch_changed_copy AFTER UPDATE ON copies
BEGIN INSERT INTO touched_copies VALUES (new.path); END;
CREATE TRIGGER touch_erased_copy BEFORE DELETE ON copies
BEGIN INSERT INTO touched_copies VALUES (old.path); END;

-- A replacement's two paths and two contents.
CREATE VIEW touched_replacements (id) AS SELECT NULL WHERE FALSE;
CREATE TRIGGER touch_replacement INSTEAD OF INSERT ON touched_replacements
BEGIN
    INSERT INTO touched_files SELECT l.id, uri, parent, analysis FROM replacements r CROSS JOIN locations l
    WHERE r.id = new.id AND uri IN (source, path);
    INSERT INTO touched SELECT a.id FROM replacements r CROSS JOIN analyses a
    WHERE r.id = new.id AND a.sha256 IN (r.sha256, digest);
END;

CREATE TRIGGER touch_replaced_replacement BEFORE INSERT ON replacements
BEGIN INSERT INTO touched_replacements VALUES (new.id); END;
CREATE TRIGGER touch_new_replacement AFTER INSERT ON replacements
BEGIN INSERT INTO touched_replacements VALUES (new.id); END;
CREATE TRIGGER touch_earlier_replacement BEFORE UPDATE ON replacements
BEGIN INSERT INTO touched_replacements VALUES (old.id); END;
CREATE TRIGGER touch_changed_replacement AFTER UPDATE ON replacements
BEGIN INSERT INTO touched_replacements VALUES (new.id); END;
CREATE TRIGGER touch_erased_replacement BEFORE DELETE ON replacements
BEGIN INSERT INTO touched_replacements VALUES (old.id); END;

-- These spare `status` and `export --since` the rows that do not concern them.
CREATE INDEX waiting_locations ON locations (id) WHERE analysis IS NULL AND verdict IS NULL AND change != 'deleted';
CREATE INDEX absent_locations ON locations (uri) WHERE error_code = 'not_found' AND change != 'deleted';
CREATE INDEX ocr_results_by_engine ON ocr_results (engine, id, seconds) WHERE outcome != 'failed';
CREATE INDEX feed_files_by_change ON feed_files (changed);
CREATE INDEX feed_contents_by_change ON feed_contents (changed);
CREATE INDEX feed_contents_by_loss ON feed_contents (lost_file);
