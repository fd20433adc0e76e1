"""Parquet, a row group at a time."""

from itertools import islice
from pathlib import Path
from typing import Any

from ocrtriage.archive.exports.columns import OCR_COLUMNS, ORIGINAL_COLUMNS
from ocrtriage.archive.exports.export import ExportOptions
from ocrtriage.archive.exports.output import replacing
from ocrtriage.archive.exports.rows import rows
from ocrtriage.catalog.database import Catalog

EXTENSIONS = (".parquet",)
ACCEPTS = ("pages",)
ROWS_PER_GROUP = 10_000


def write(catalog: Catalog, out: Path, options: ExportOptions) -> int:
    import pyarrow
    import pyarrow.parquet

    schema, remaining, count = _schema(options.pages), rows(catalog, options), 0
    with (
        replacing(out, overwrite=options.overwrite) as file,
        pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer,
    ):
        while group := list(islice(remaining, ROWS_PER_GROUP)):
            writer.write_table(pyarrow.Table.from_pylist(group, _as_written(schema)).cast(schema))
            count += len(group)
    return count


def _as_written(schema: Any) -> Any:
    """Rows carry their time as text."""
    import pyarrow as pa

    return pa.schema(field.with_type(pa.string()) if field.name == "judged_at" else field for field in schema)


def _schema(pages: bool) -> Any:
    import pyarrow as pa

    text, number, flag = pa.string(), pa.int32(), pa.bool_()
    shared = {"schema_version": number, "path": text, "path_base64": text, "sha256": text, "verdict": text}
    if pages:
        return pa.schema(
            shared
            | {"page": number, "needs_ocr": flag, "reason": text, "confidence": pa.float64(), "layer": number}
            | dict.fromkeys(OCR_COLUMNS, text)
        )
    return pa.schema(
        shared
        | {
            "size": pa.int64(),
            "page_count": number,
            "pages_needing_ocr": pa.list_(number),
            "confidence": pa.float64(),
            "damaged": flag,
            "needed_password": flag,
            "error": pa.struct({"code": text, "message": text}),
            "judged_at": pa.timestamp("ms", "UTC"),
            "media_type": text,
            "member_count": number,
        }
        | dict.fromkeys((*OCR_COLUMNS, *ORIGINAL_COLUMNS), text)
    )
