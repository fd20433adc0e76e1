"""One module a format, named after it.

A module defines `write(catalog, out, options)`, which returns how many records it wrote. It may
define `EXTENSIONS`, the endings of OUT that choose it, `ACCEPTS`, those of "pages" and "text" that
it honours, and `RECORD`, its word for one record. `ocrtriage.archive.exports.output` writes files safely.
"""
