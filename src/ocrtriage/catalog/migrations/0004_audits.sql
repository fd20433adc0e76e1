CREATE TABLE audits (
    id          INTEGER PRIMARY KEY,
    started_at  REAL NOT NULL,
    finished_at REAL,  -- NULL while it runs, and if it was interrupted
    scan        INTEGER NOT NULL,  -- the latest run when the sample was drawn
    seed        INTEGER NOT NULL,
    population  INTEGER NOT NULL,  -- the skipped pages that the sample was drawn from
    locked      INTEGER NOT NULL,  -- those left out of it for want of a password
    language    TEXT NOT NULL,
    dpi         INTEGER NOT NULL
);

-- The sample. It is saved before any page is read, so an interrupted audit ends with the same pages.
CREATE TABLE audit_pages (
    audit   INTEGER NOT NULL REFERENCES audits ON DELETE CASCADE,
    sha256  TEXT NOT NULL,
    page    INTEGER NOT NULL,
    uri     BLOB NOT NULL,  -- where the content was
    finding TEXT,           -- clear, faint, miss or unchecked; NULL while it waits
    details TEXT,           -- JSON
    PRIMARY KEY (audit, sha256, page)
) WITHOUT ROWID;
CREATE INDEX audit_misses ON audit_pages (sha256, page) WHERE finding = 'miss';
