"""Parquet, a row group at a time."""

from itertools import islice
from pathlib import Path
from typing import Any

from ocrtriage.archive.exports.output import replacing
from ocrtriage.archive.exports.records import records
from ocrtriage.archive.exports.rows import OCR_COLUMNS, ORIGINAL_COLUMNS, TEXT_COLUMNS
from ocrtriage.archive.exports.selection import ExportScope
from ocrtriage.errors import MissingExtraError

ROWS_PER_GROUP = 10_000
_ROWS_WITH_WORDS = 250  # each holds hundreds of words


def write(scope: ExportScope, out: Path) -> int:
    """Write a row for each file or page, and return the number of rows."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise MissingExtraError("Parquet", "parquet") from None

    schema, remaining, count = _schema(scope), records(scope), 0
    size = _ROWS_WITH_WORDS if scope.options.words else ROWS_PER_GROUP
    with (
        replacing(out, overwrite=scope.options.overwrite) as file,
        pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer,
    ):
        while group := list(islice(remaining, size)):
            writer.write_table(pyarrow.Table.from_pylist(group, _as_written(schema)).cast(schema))
            count += len(group)
    return count


def _as_written(schema: Any) -> Any:
    """The schema with `judged_at` as text, which is how rows carry it."""
    import pyarrow as pa

    return pa.schema(field.with_type(pa.string()) if field.name == "judged_at" else field for field in schema)


def _schema(scope: ExportScope) -> Any:
    """The Arrow schema for this export's options."""
    import pyarrow as pa

    options, text = scope.options, pa.string()
    columns = _columns(options.pages) | {"id": text}
    if options.pages:
        columns |= {"reviewed": pa.bool_(), "answer": text}
    if options.text:
        addresses = dict.fromkeys(("to", "cc", "bcc"), pa.list_(text))
        mail = pa.struct({"from": text} | addresses | dict.fromkeys(("subject", "date", "message_id"), text))
        columns |= dict.fromkeys(TEXT_COLUMNS, text) | {"mail": mail, "other_readings": pa.list_(text)}
    if options.words:
        columns |= _position_columns()
    return pa.schema(
        columns | dict.fromkeys(["markdown"] * options.markdown + ["change"] * scope.changed, text)
    )


def _position_columns() -> dict[str, Any]:
    """The Arrow types of the columns that `--words` adds."""
    import pyarrow as pa

    text, number, real = pa.string(), pa.int32(), pa.float64()
    placed = {"text": text, "box": pa.list_(real)}
    cell = dict.fromkeys(("row", "column", "row_span", "column_span"), number) | placed
    block = {"kind": text} | placed | {"level": number, "cells": pa.list_(pa.struct(cell))}
    word = placed | {"confidence": real, "source": text, "block": number}
    return {
        "width": real,
        "height": real,
        "blocks": pa.list_(pa.struct(block)),
        "words": pa.list_(pa.struct(word)),
    }


def _columns(pages: bool) -> dict[str, Any]:
    """The Arrow types of the columns that every export of pages, or of files, has."""
    import pyarrow as pa

    text, number, flag = pa.string(), pa.int32(), pa.bool_()
    shared = {"schema_version": number, "path": text, "path_base64": text, "sha256": text, "verdict": text}
    if pages:
        return (
            shared
            | {"page": number, "needs_ocr": flag, "reason": text, "confidence": pa.float64(), "layer": number}
            | dict.fromkeys(OCR_COLUMNS, text)
        )
    return (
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
