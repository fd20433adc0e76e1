from support.small_pdfs import CASES, put, text_pdf

from scaling.measure import first_scan, least, python

_INSPECT_ALL = """
import ocrtriage, pathlib
for path in pathlib.Path(sys.argv[1]).rglob("*"):
    if path.is_file():
        ocrtriage.inspect(path, depth=int(sys.argv[2]), isolate=False)
"""
_WRITE_LARGE_SCAN = """
import os, pikepdf
paper = bytes(240 + shade % 16 for shade in range(256))
with pikepdf.new() as pdf:
    for _ in range(1000):
        image = pdf.make_stream(
            os.urandom(900 * 1200).translate(paper), Subtype=pikepdf.Name.Image, Width=900, Height=1200,
            BitsPerComponent=8, ColorSpace=pikepdf.Name.DeviceGray,
        )
        page = pdf.add_blank_page()
        page.Resources = pikepdf.Dictionary(XObject=pikepdf.Dictionary(Scan=image))
        page.Contents = pdf.make_stream(b"612 0 0 792 0 0 cm /Scan Do")
    pdf.save(sys.argv[1], compress_streams=False)
"""


def jobs(options, folder):
    """Two jobs against one, on the corpus."""
    one, two = least(
        options,
        lambda: first_scan(options.corpus, options, "--jobs", 1).seconds,
        lambda: first_scan(options.corpus, options, "--jobs", 2).seconds,
    )
    yield f"one job {one:.2f} s, two jobs {two:.2f} s: {one / two:.2f} times as fast"


def overhead(options, folder):
    """The CPU time of scan --jobs 1 against inspect(isolate=False), each less its start-up."""
    for name in ("digital_plain.pdf", "scan_ccitt.pdf", "ocr_layer_invisible.pdf"):  # one for each layer
        put(folder / name, (CASES / name).read_bytes())
    scan, scan_start, library, library_start = least(
        options,
        lambda: first_scan(options.corpus, options, "--jobs", 1).cpu,
        lambda: first_scan(folder, options, "--jobs", 1).cpu,
        lambda: python(_INSPECT_ALL, options.corpus, options.depth).cpu,
        lambda: python(_INSPECT_ALL, folder, options.depth).cpu,
    )
    yield f"scan {scan - scan_start:.2f} s after a start-up of {scan_start:.2f} s"
    yield f"inspect {library - library_start:.2f} s after a start-up of {library_start:.2f} s"
    yield f"ratio at depth {options.depth}: {(scan - scan_start) / (library - library_start):.2f}"


def large(options, folder):
    """Peak memory on a 1 GB scan, and on a file of 20,000 pages."""
    python(_WRITE_LARGE_SCAN, folder / "heavy.pdf")
    put(folder / "long.pdf", text_pdf(pages=20_000))
    for path, pages in ((folder / "heavy.pdf", 1000), (folder / "long.pdf", 20_000)):
        scan = first_scan(path, options, "--jsonl")
        assert f'"page_count":{pages},' in scan.output
        yield (
            f"{path.stat().st_size / 1e6:,.0f} MB, {pages:,} pages: {scan.seconds:.1f} s,"
            f" worker {scan.worker_mb:.0f} MB, coordinator {scan.own_mb:.0f} MB"
        )
