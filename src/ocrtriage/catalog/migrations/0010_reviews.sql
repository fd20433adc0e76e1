-- The samples of `review` that are not finished, so that it goes on where it stopped.
CREATE TABLE review_samples (
    id       INTEGER PRIMARY KEY,
    size     INTEGER NOT NULL,
    seed     INTEGER NOT NULL,
    verdicts TEXT NOT NULL,    -- sorted, and joined by commas
    unlocked INTEGER NOT NULL  -- it was drawn with passwords
);

CREATE TABLE review_pages (
    sha256    TEXT NOT NULL REFERENCES analyses (sha256) ON DELETE CASCADE,
    page      INTEGER NOT NULL,
    sample    INTEGER NOT NULL REFERENCES review_samples ON DELETE CASCADE,
    position  INTEGER NOT NULL,
    earlier   REAL,  -- the time of the answer that it had when it was drawn
    set_aside TEXT,  -- if it could not be shown when that was last tried: absent or faulty
    PRIMARY KEY (sha256, page, sample)
) WITHOUT ROWID;
CREATE INDEX review_pages_by_sample ON review_pages (sample, position);

-- The pages that are dealt to a reviewer, and so to no other.
CREATE TABLE review_leases (
    sha256     TEXT NOT NULL REFERENCES analyses (sha256) ON DELETE CASCADE,
    page       INTEGER NOT NULL,
    reviewer   TEXT NOT NULL,     -- a browser tab
    process    INTEGER NOT NULL,  -- its server's
    expires_at REAL NOT NULL,
    PRIMARY KEY (sha256, page)
) WITHOUT ROWID;

-- The options of its latest scan, as JSON. NULL if an earlier format recorded it.
ALTER TABLE sources ADD COLUMN options TEXT;

-- Exported pages now carry their answers.
INSERT INTO revised SELECT DISTINCT sha256, 0 FROM labels;
