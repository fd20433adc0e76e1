"""ZIPs, mail, portfolios, images and documents around given files."""

import warnings
import zipfile
from email.message import EmailMessage
from functools import cache
from io import BytesIO

import pikepdf
from support.scans import as_file, picture, scan
from support.small_pdfs import text_pdf

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"


def lines_with(word):
    return (f"The harbour board met at the {word} on", "Monday and approved the repairs before winter")


@cache  # Pillow puts the time in it
def scanned_pdf(word="lighthouse"):
    return as_file(scan(lines_with(word)), deterministic_id=True).getvalue()


def saved(image, kind="PNG", *more, **options):
    pages = {"save_all": True, "append_images": more} if more else {}
    image.save(file := BytesIO(), kind, **{"dpi": image.info.get("dpi", (96, 96))} | pages | options)
    return file.getvalue()


def scanned_image(word="lighthouse", kind="PNG"):
    return saved(picture(lines_with(word)), kind)


def zipped(*members, method=zipfile.ZIP_DEFLATED):
    """Each member is a name and its bytes."""
    file = BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(file, "w") as archive:  # names may repeat
        for name, data in members:
            archive.writestr(zipfile.ZipInfo(name) if isinstance(name, str) else name, data, method)
    return file.getvalue()


def locked_zip(password, *members):
    import pyzipper

    with pyzipper.AESZipFile(file := BytesIO(), "w", encryption=pyzipper.WZ_AES) as archive:
        archive.setpassword(password.encode())
        for name, data in members:
            archive.writestr(name, data)
    return file.getvalue()


def message(*attachments, body="Please find the papers attached.", subject="Papers"):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "clerk@example.org", "board@example.org", subject
    mail.set_content(body)
    for name, data in attachments:
        mail.add_attachment(data, "application", "octet-stream", filename=name)
    return mail


def mailed(*attachments, **words):
    return message(*attachments, **words).as_bytes()


def portfolio(*attachments, **save_options):
    """Behind a cover sheet of real text."""
    pdf = pikepdf.open(BytesIO(text_pdf()))
    pdf.Root.Collection = pikepdf.Dictionary()
    for name, data in attachments:
        pdf.attachments[name] = pikepdf.AttachedFileSpec(pdf, data, filename=name)
    return as_file(pdf, **save_options).getvalue()


def docx(text="", *pictures):
    main = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    types = (
        f'<Types xmlns="{_PACKAGE}/content-types"><Default Extension="png" ContentType="image/png"/>'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Override PartName="/word/document.xml" ContentType="{main}"/></Types>'
    )
    paragraphs = "".join(f"<p><r><t>{line}</t></r></p>" for line in text.splitlines())
    names = [f"media/image{number}.png" for number in range(1, len(pictures) + 1)]
    return zipped(
        ("[Content_Types].xml", types),
        ("_rels/.rels", _relations("officeDocument", ["word/document.xml"])),
        ("word/_rels/document.xml.rels", _relations("image", names)),
        (
            "word/document.xml",
            '<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
            f"<body>{paragraphs}</body></document>",
        ),
        *((f"word/{name}", data) for name, data in zip(names, pictures, strict=True)),
    )


def _relations(kind, targets):
    rows = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for number, target in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{rows}</Relationships>'
