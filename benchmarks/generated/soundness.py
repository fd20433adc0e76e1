"""Which pages of a file extract as they show. No word list is used, and a page in doubt is left out."""

import math
import re
import subprocess
import unicodedata
from collections import Counter

import pikepdf
import pycld2
import pypdfium2 as pdfium
from pypdfium2 import raw

from . import truth
from .maps import script
from .page import excerpt

MIN_LETTERS = 250
TRACE = 4
# Older fonts for other scripts give Latin names to their glyphs, and both extractors believe them.
PLAIN_FONTS = re.compile(
    r"^(CM(R|BX|TI|TT|SS|SL|CSC|MI|SY|EX|B\d|ITT|VTT)|LM|SF[A-Z]{2}\d|MS[AB]M|[CPV][SLN](R|BX|TI|TT|SS|SL)|Nimbus|URW|"
    r"TeXGyre|Times|Helvetica|Courier|Arial|Palatino|Century|Charter|Utopia|Bera|DejaVu|Liberation|"
    r"Lin(Lib|Bio)|Libertinus|Luxi|Inconsolata|Source|Noto|Fira|Kp|t1?x|Minion|Myriad|Lucida)"
)
FAULTS = re.compile(
    "[\0\1\3-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd\uffff\U000f0000-\U0010ffff]"  # no text
    "|[¨¯´¸ˆˇ˘-˝\u0384\u0385\u1fbe-\u1fc1\u1fcd-\u1fcf\u1fdd-\u1fdf\u1fed-\u1fef\u1ffd\u1ffe]"
    "|(?<=[a-z])[`^~](?=[aeiou])|ı[\u0300-\u036f]"  # accents set apart
    r"|(?<=[a-zà-ž])[¡-¬°-³¹-¿](?=[a-zà-ž])|∆(?=[α-ω])"  # signs in place of letters
    r"|\b[ךםןףץةى]\w|\w[כמנצ]\b"  # backwards
    r"|(?:\b[^\W\d\u3000-\ud7ff] ){3}"  # letters spaced
    r"|[^\W\d_\u0e00-\u0eff\u3000-\u9fff]{32}"  # spaces lost
)


def language(text):
    reliable, _, found = pycld2.detect("".join(c if c.isprintable() else " " for c in text), isPlainText=True)
    # Manuals in every language are full of English names and code.
    others = (code for _, code, share, _ in found if code not in ("en", "un") and share >= 25)
    return next(others, found[0][1] if reliable else "un")


def _faults(text, found):
    mixed = sum(
        len({script(c) for c in word} & {"LATIN", "CYRILLIC", "GREEK"}) > 1 for word in found if word[3:]
    )
    stray_marks = sum(unicodedata.category(word[0])[0] == "M" and script(word[0]) != "THAI" for word in found)
    return len(FAULTS.findall(text)) + mixed + stray_marks


def _is_plain(page, media_box):
    """Nothing but visible text and a few rules and boxes."""
    width, height = page.get_size()
    curves = 0
    for drawn in page.get_objects():
        if drawn.type == raw.FPDF_PAGEOBJ_TEXT:
            left, bottom, right, top = drawn.get_bounds()
            hidden = raw.FPDFTextObj_GetTextRenderMode(drawn) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
            if drawn.level or hidden or min(left, bottom, width - right, height - top) < 0:
                return False
        elif drawn.type == raw.FPDF_PAGEOBJ_PATH:
            curves += max(raw.FPDFPath_CountSegments(drawn) - 6, 0)
        elif drawn.type == raw.FPDF_PAGEOBJ_IMAGE:
            return False
    return (
        curves < 200
        and not page.get_rotation()
        and math.dist(map(float, media_box), (0, 0, width, height)) < 0.1
    )


def _fonts_are_sound(page, text, fonts):
    said = {}
    names = {str(font.get("/BaseFont"))[1:].split("+")[-1]: font for font in fonts}
    for font in fonts:
        if font.Subtype == "/Type3":
            return False
        if font.Subtype == "/Type0":
            embedded = any(key.startswith("/FontFile") for key in font.DescendantFonts[0].FontDescriptor)
            if font.Encoding != "/Identity-H" or not embedded:
                return False
    doubted = {
        name for name, font in names.items() if font.Subtype != "/Type0" and not PLAIN_FONTS.match(name)
    }
    unmapped = sum(raw.FPDFText_HasUnicodeMapError(text, at) for at in range(text.count_chars()))
    for drawn in page.get_objects([raw.FPDF_PAGEOBJ_TEXT], textpage=text) if doubted else ():
        if (name := drawn.get_font().get_base_name().split("+")[-1]) in doubted:
            said[name] = said.get(name, "") + drawn.extract() + " "
    unknown = sum(len("".join(words.split())) for words in said.values() if not _is_language(words))
    return unmapped + _narrow_syllables(text) <= TRACE and unknown <= 4 * TRACE


def _narrow_syllables(text):
    """Hangul fills a square. On a narrow glyph, it is a wrong map that both extractors believe."""
    boxes = (
        text.get_charbox(at, loose=True)
        for at in range(text.count_chars())
        if 0xAC00 <= raw.FPDFText_GetUnicode(text, at) <= 0xD7A3
    )
    return sum(right - left < 0.5 * (top - bottom) for left, bottom, right, top in boxes)


def _is_language(text):
    """Or a script other than Latin, which a font gives only on purpose."""
    letters = Counter(script(char) == "LATIN" for char in text if char.isalpha())
    return letters[False] > letters[True] or (letters[True] > 60 and language(text) != "un")


def _text_if_sound(page, source_page):
    text = page.get_textpage()
    words = text.get_text_range()
    found = truth.words(words)
    western = sum("À" <= char <= "ÿ" for char in words)
    if truth.letters(found) < MIN_LETTERS or _faults(words, found) > TRACE or western > 0.15 * len(words):
        return None
    if not _is_plain(page, list(source_page.mediabox)):
        return None
    source_page.remove_unreferenced_resources()
    return words if _fonts_are_sound(page, text, list(source_page.Resources.Font.values())) else None


def sound_pages(path, rng, cap):
    """Up to `cap` (index, language). English is plentiful, and a hopeless file is soon given up."""
    texts, tongues = {}, {}
    with pdfium.PdfDocument(path) as document, pikepdf.open(path) as source:
        for tried, index in enumerate(rng.sample(range(len(document)), len(document))):
            if len(texts) >= cap or tried >= 6 + 6 * sum(
                tongue not in ("en", "un") for tongue in tongues.values()
            ):
                break
            if text := _text_if_sound(document[index], source.pages[index]):
                texts[index], tongues[index] = text, language(text)
        if not texts:
            return []
        poppler = subprocess.run(
            ["pdftotext", "-layout", "-", "-"], input=excerpt(source, texts), capture_output=True, check=True
        )
    agreed = []
    for (index, text), other in zip(
        texts.items(), poppler.stdout.decode(errors="replace").split("\f"), strict=False
    ):
        ours, theirs = truth.words(text), truth.words(other)
        if max(truth.letters(ours - theirs), truth.letters(theirs - ours)) <= 25:
            agreed.append((index, tongues[index]))
    return agreed
