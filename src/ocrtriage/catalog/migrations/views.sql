-- The views and triggers of the current format. They are dropped before a migration, and made again after it.

-- Every file that has a verdict, apart from missing ones whose content has turned up elsewhere.
CREATE VIEW files AS
SELECT l.id, l.uri, l.parent, l.member, l.analysis, l.seen_run, l.failures, l.sha256, l.size, l.missing,
       iif(a.member_count, coalesce(l.with_members, a.unsettled_verdict),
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
       coalesce(a.member_count, 0) AS member_count,
       a.revision
FROM locations l LEFT JOIN analyses a ON a.id = l.analysis
WHERE (l.analysis NOT NULL OR l.verdict NOT NULL)
  AND NOT (l.missing AND EXISTS (SELECT 1 FROM locations WHERE analysis = l.analysis AND NOT missing));

-- Every distinct content that some file still has.
CREATE VIEW contents AS
SELECT * FROM analyses a WHERE EXISTS (SELECT 1 FROM locations l WHERE l.analysis = a.id);

-- All that a file's exported records are made from, as one string. The change feed compares it with the one
-- saved in `feed_files`, so a new exported field must show in it. The first array is about the location and its
-- copies, and the second about the content. `revision` stands for the content's pages, text and answers.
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
                -- The replacements that led to its content, at its own path or at that of a duplicate.
                UNION ALL SELECT (step.path = f.uri) || step.sha256 || step.digest || hex(step.backup)
                FROM replacements r CROSS JOIN replacements step USING (path) WHERE r.digest = f.sha256)))
       || iif(analysis, json_array(revision, damaged, needed_password, member_count, media_type, error_message), '')
       AS state
FROM files f;

-- An excluded location never has a result, even if a scan that was already running delivers one later.
CREATE TRIGGER set_result_aside AFTER UPDATE OF excluded, analysis, verdict ON locations
WHEN new.excluded AND (new.analysis NOT NULL OR new.verdict NOT NULL)
BEGIN
    UPDATE locations SET excluded_analysis = analysis, excluded_verdict = verdict, analysis = NULL, verdict = NULL
    WHERE id = new.id;
END;
