-- The index's distinct terms, for `search --fuzzy`: see catalog/vocabulary.py.
CREATE TABLE vocabulary (length INTEGER, term TEXT, PRIMARY KEY (length, term)) WITHOUT ROWID;
-- It has one row once the copying of terms has begun.
CREATE TABLE vocabulary_progress (last_term TEXT);  -- NULL when all are copied
