"""The published names of fields. New CSV columns go at the end."""

OCR_COLUMNS = ("language", "ocr_outcome", "ocr_engine", "copy_path", "copy_path_base64", "copy_sha256")
ORIGINAL_COLUMNS = ("original_sha256", "backup_path", "backup_path_base64")
TEXT_COLUMNS = ("text", "text_source", "warning", "media_type", "title", "date", "container")
CSV_FILE_COLUMNS = [
    *("path", "verdict", "page_count", "pages_needing_ocr", "confidence", "damaged", "needed_password"),
    *("error_code", "error_message", "size", "sha256", "judged_at", "path_base64", "schema_version"),
    *("media_type", "member_count", *OCR_COLUMNS, *ORIGINAL_COLUMNS, "id"),
]
CSV_PAGE_COLUMNS = [
    *("path", "verdict", "page", "needs_ocr", "reason", "confidence", "layer", "sha256", "path_base64"),
    *("schema_version", *OCR_COLUMNS, "id", "reviewed", "answer"),
]
FIELDS = {
    *CSV_FILE_COLUMNS,
    *CSV_PAGE_COLUMNS,
    *("error", "paths", "paths_base64", "pages", "ocr", "destination", "sent_at"),
    *(*TEXT_COLUMNS, "markdown", "mail", "change"),
}
"""Of every record in every format."""
