-- Everything here is keyed by content, so it survives rescans, moves and copies.

CREATE TABLE labels (
    sha256      TEXT NOT NULL,
    page        INTEGER NOT NULL,
    answer      TEXT NOT NULL CHECK (answer IN ('needs_ocr', 'no_ocr', 'complex')),
    answered_at REAL NOT NULL DEFAULT (strftime('%s', 'now')),
    PRIMARY KEY (sha256, page)
) WITHOUT ROWID;

-- One row for each way in which a page was read. It never expires.
CREATE TABLE ocr_results (
    id            INTEGER PRIMARY KEY,
    sha256        TEXT NOT NULL,
    page          INTEGER NOT NULL,
    engine        TEXT NOT NULL,
    language      TEXT NOT NULL,
    dpi           INTEGER NOT NULL,
    tier          TEXT NOT NULL,  -- local or cloud
    outcome       TEXT NOT NULL,  -- verified, low_confidence, empty or failed
    confidence    REAL NOT NULL,
    error         TEXT,
    seconds       REAL NOT NULL,
    recognised_at REAL NOT NULL,
    text          TEXT NOT NULL,
    lines         BLOB NOT NULL,  -- words and their boxes: JSON, deflated
    UNIQUE (sha256, page, engine, language, dpi)
);
CREATE INDEX ocr_results_by_outcome ON ocr_results (sha256, page, outcome, tier, confidence);

-- Pages that left the machine. A row is committed before its page is sent.
CREATE TABLE uploads (
    id          INTEGER PRIMARY KEY,
    sha256      TEXT NOT NULL,
    page        INTEGER NOT NULL,
    uri         BLOB NOT NULL,
    destination TEXT NOT NULL,
    sent_at     REAL NOT NULL
);

-- Each folder of searchable copies, and the source folder that it mirrors.
CREATE TABLE outputs (folder BLOB PRIMARY KEY, base BLOB NOT NULL) WITHOUT ROWID;

CREATE TABLE copies (
    path    BLOB PRIMARY KEY,
    source  BLOB NOT NULL,
    recipe  TEXT,  -- a digest of what went into it; NULL while it is being made
    marker  TEXT,  -- the size and date of what was written
    refusal TEXT,  -- why there is no copy
    flagged TEXT NOT NULL DEFAULT '[]'  -- JSON: its pages that still need OCR
) WITHOUT ROWID;

-- What follows serves search, and can be made again.

CREATE TABLE page_texts (
    id     INTEGER PRIMARY KEY,
    sha256 TEXT NOT NULL,
    page   INTEGER NOT NULL,
    error  TEXT,
    own    TEXT,  -- what extraction gives; NULL until it has been tried
    UNIQUE (sha256, page)
);
CREATE INDEX page_texts_with_errors ON page_texts (sha256, page) WHERE error NOT NULL;

-- Contents whose every page has been extracted.
CREATE TABLE extracted (sha256 TEXT PRIMARY KEY) WITHOUT ROWID;

-- Its rowid is a page_texts id. The terms are already folded and split.
CREATE VIRTUAL TABLE search_index USING fts5 (terms, tokenize = 'ascii');

-- Contents whose best text may differ from what the index holds.
CREATE TABLE unindexed (sha256 TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TRIGGER index_new_reasons AFTER UPDATE ON analyses
WHEN EXISTS (SELECT 1 FROM ocr_results WHERE sha256 = new.sha256)
BEGIN
    INSERT INTO unindexed VALUES (new.sha256) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER forget_text AFTER DELETE ON analyses
BEGIN
    DELETE FROM search_index WHERE rowid IN (SELECT id FROM page_texts WHERE sha256 = old.sha256);
    DELETE FROM page_texts WHERE sha256 = old.sha256;
    DELETE FROM extracted WHERE sha256 = old.sha256;
    DELETE FROM unindexed WHERE sha256 = old.sha256;
END;
