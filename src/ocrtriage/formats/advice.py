"""What to do about a kind of file that is not read."""

import re
from typing import NamedTuple


class KindAdvice(NamedTuple):
    title: str
    advice: str


_OTHER = KindAdvice(
    "Of a kind that is not checked",
    "If it holds text that matters, export that from the program that made it, as PDF or as text.",
)
# By a pattern for the media type. The first that matches holds.
_ADVICE = {
    r"pgp-encrypted|pkcs7-mime": KindAdvice(
        "Encrypted or sealed with PGP or S/MIME",
        "Open it in a program that has the key, and save what it holds.",
    ),
    r"rpmsg": KindAdvice("Mail under rights management", "Open it in Outlook, and save what it holds."),
    r"^(audio|video)/": KindAdvice(
        "Sound and video", "It has no pages. To search speech, scan a transcript."
    ),
    r"^font/|font-|-font|pkcs7-signature|executable|sharedlib|msdownload|dosexec|java-vm": KindAdvice(
        "Programs, fonts and signatures", "It has no pages, so nothing needs doing."
    ),
    r"postscript|djvu|xps|onenote|wordperfect": KindAdvice("Pages in another format", "Convert it to PDF."),
    r"dwg|dxf|autocad": KindAdvice("Drawings", "Plot it to PDF from a CAD program."),
    r"^image/|[ew]mf|dicom": KindAdvice("Pictures in another format", "Convert it to PNG, TIFF or JPEG."),
    r"iso9660|iso-image|diskimage|vmdk|vhd|qemu": KindAdvice(
        "Disk images", "Mount it, and scan its folders."
    ),
    r"compress|archive|zstd|lz[4hi]|lzma|cab|arj|cpio|rpm|debian|stuffit|-ace|-tar": KindAdvice(
        "Archives in another format", "Unpack it, and scan what it holds."
    ),
    r"lotus-notes|dbx": KindAdvice("Mail stores", "Export its mail as EML, mbox or PST."),
    r"sqlite|msaccess|dbf|dbase|parquet": KindAdvice("Databases", "Export the tables that matter as CSV."),
}
ALL_ADVICE = (*_ADVICE.values(), _OTHER)


def advice_for(media_type: str | None) -> KindAdvice:
    return next(
        (advice for pattern, advice in _ADVICE.items() if re.search(pattern, media_type or "")), _OTHER
    )
