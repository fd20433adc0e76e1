"""A few lines in several languages, and scans of them."""

from io import BytesIO

from PIL import Image, ImageDraw, ImageFont
from support.scans import DPI, LETTER

TEXTS = {
    "eng": LETTER,
    "deu": (
        "Wir bestätigen Ihnen die Kündigung für Ende März.",
        "Bitte geben Sie die Schlüssel im Büro zurück, damit",
        "wir die Räume prüfen können. Mit schönen Grüßen",
    ),
    "rus": (
        "Совет порта собрался в понедельник утром",
        "и решил закончить ремонт маяка до зимы,",
        "хотя денег на это было очень мало.",
    ),
    "ell": (
        "Το συμβούλιο του λιμανιού αποφάσισε σήμερα",
        "ότι τα έργα πρέπει να γίνουν πριν από τον χειμώνα",
        "αν και τα χρήματα δεν είναι αρκετά για όλα",
    ),
}


def sheet(lines, ink="black", ground="white"):
    image = Image.new("RGB", (900, 60 + 46 * len(lines)), ground)
    font = ImageFont.truetype("DejaVuSans.ttf", 28)
    for index, line in enumerate(lines):
        ImageDraw.Draw(image).text((40, 30 + 46 * index), line, ink, font)
    return image


def stacked(*images):
    whole = Image.new("RGB", (max(i.width for i in images) + 80, sum(i.height for i in images) + 80), "white")
    top = 40
    for image in images:
        whole.paste(image, (40, top))
        top += image.height
    return whole


def as_pdf(image, dpi=DPI):
    file = BytesIO()
    image.save(file, "PDF", resolution=dpi, quality=90)
    file.seek(0)
    return file
