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
