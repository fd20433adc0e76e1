-- Each page's own language, and why a reading is not verified. `language` stays the setting: auto, or names.

ALTER TABLE ocr_results ADD COLUMN page_language TEXT;
ALTER TABLE ocr_results ADD COLUMN missing_language TEXT;  -- the page needs it, and its data was not installed
ALTER TABLE ocr_results ADD COLUMN doubt TEXT;
ALTER TABLE ocr_results ADD COLUMN details TEXT NOT NULL DEFAULT '{}';  -- the record's other fields: JSON
-- 0 where the outcome rests on the engine's confidence alone. The next `ocr` run assesses those again.
ALTER TABLE ocr_results ADD COLUMN assessed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX unassessed_ocr_results ON ocr_results (id) WHERE NOT assessed;
-- These two spare `status` the rows themselves, which hold the text.
DROP INDEX ocr_results_by_outcome;
CREATE INDEX ocr_results_by_outcome ON ocr_results (sha256, page, outcome, tier, confidence, doubt);
CREATE INDEX ocr_results_summed ON ocr_results (id, outcome, assessed, page_language, missing_language, doubt);

ALTER TABLE withheld_ocr_results ADD COLUMN page_language TEXT;
ALTER TABLE withheld_ocr_results ADD COLUMN missing_language TEXT;
ALTER TABLE withheld_ocr_results ADD COLUMN doubt TEXT;
ALTER TABLE withheld_ocr_results ADD COLUMN details TEXT NOT NULL DEFAULT '{}';
ALTER TABLE withheld_ocr_results ADD COLUMN assessed INTEGER NOT NULL DEFAULT 0;
