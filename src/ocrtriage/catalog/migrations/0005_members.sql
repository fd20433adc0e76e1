-- Files inside files. What a container holds belongs to its content, in `members`. Each place where the
-- container lies gets one location for each member, with the outermost file's `uri`, the container's
-- location as `parent`, and all the names that lead to it, joined by NUL, as `member`.

CREATE TABLE members (
    container     INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    position      INTEGER NOT NULL,
    name          TEXT NOT NULL,
    sha256        TEXT,
    size          INTEGER,
    verdict       TEXT,  -- set if there is nothing in it to judge
    media_type    TEXT,
    error_code    TEXT,
    error_message TEXT,
    PRIMARY KEY (container, position)
) WITHOUT ROWID;

ALTER TABLE analyses ADD COLUMN media_type TEXT;
ALTER TABLE analyses ADD COLUMN member_count INTEGER NOT NULL DEFAULT 0;
-- Its `needed_password` is only that of the containers which it lies in.
ALTER TABLE analyses ADD COLUMN sheltered INTEGER NOT NULL DEFAULT 0;
CREATE INDEX analyses_with_members ON analyses (id) WHERE member_count;

ALTER TABLE locations ADD COLUMN media_type TEXT;  -- with a verdict of its own
-- A container's verdict with its members' taken in. NULL until a scan has been through them.
ALTER TABLE locations ADD COLUMN with_members TEXT;
ALTER TABLE locations ADD COLUMN depth INTEGER NOT NULL DEFAULT 0;  -- how many files it lies in
ALTER TABLE locations ADD COLUMN room INTEGER;  -- the bytes that a member may unpack to
ALTER TABLE locations ADD COLUMN locked INTEGER NOT NULL DEFAULT 0;  -- it lies in a file that needs a password

-- Earlier scans looked into nothing, and judged only PDFs. The next one judges every file again.
UPDATE analyses SET fingerprint = '', media_type = 'application/pdf';
UPDATE locations SET fingerprint = '' WHERE fingerprint NOT NULL;

DROP VIEW files;
CREATE VIEW files AS
SELECT l.id, l.uri, l.parent, l.member, l.analysis, l.seen_run, l.failures, l.sha256, l.size,
       iif(a.member_count, coalesce(l.with_members, iif(a.verdict = 'SKIP', 'PARTIAL', a.verdict)),
           coalesce(a.verdict, l.verdict)) AS verdict,
       coalesce(a.page_count, 0) AS page_count,
       coalesce(a.ocr_page_count, 0) AS ocr_page_count,
       coalesce(a.pages_needing_ocr, '[]') AS pages_needing_ocr,
       a.confidence,
       coalesce(a.damaged, 0) AS damaged,
       coalesce(a.needed_password, 0) AS needed_password,
       coalesce(a.error_code, l.error_code) AS error_code,
       coalesce(a.error_message, l.error_message) AS error_message,
       coalesce(a.judged_at, l.judged_at) AS judged_at,
       coalesce(a.media_type, l.media_type) AS media_type,
       coalesce(a.member_count, 0) AS member_count
FROM locations l LEFT JOIN analyses a ON a.id = l.analysis
WHERE l.analysis IS NOT NULL OR l.verdict IS NOT NULL;
