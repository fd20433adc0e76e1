-- Contents that left the archive, and whose analyses have expired since. Exports that were made earlier
-- may still hold their text, and are told to drop it.
CREATE TABLE forgotten (sha256 TEXT PRIMARY KEY, page_count INTEGER NOT NULL) WITHOUT ROWID;

CREATE TRIGGER remember_forgotten AFTER DELETE ON analyses
BEGIN
    INSERT INTO forgotten VALUES (old.sha256, old.page_count)
    ON CONFLICT (sha256) DO UPDATE SET page_count = excluded.page_count;
END;
