"""Make one-page scans whose text is known, with a truth.jsonl, for fitting and scoring OCR.

    python benchmarks/make_scans.py OUT --seed 1 --languages deu rus eng+jpn
    python benchmarks/make_scans.py OUT --seed 1 --pdfs FOLDER --pages 40

Languages are typeset from the message catalogs in /usr/share/locale, in Debian's fonts-noto-core,
fonts-noto-cjk, fonts-dejavu-core and fonts-liberation. `--pdfs` spoils pages of digital PDFs instead.
"""

import argparse
import gettext
import json
import random
import re
import subprocess
from functools import cache
from pathlib import Path

import pypdfium2
from PIL import Image, ImageDraw, ImageFont
from spoiling import CONDITIONS, DPI

_PAIRS = """eng:de deu:de fra:fr spa:es por:pt_BR ita:it nld:nl pol:pl ces:cs tur:tr swe:sv vie:vi rus:ru
ukr:uk ell:el ara:ar heb:he hin:hi tha:th chi_sim:zh_CN jpn:ja kor:ko hun:hu ron:ro dan:da fin:fi slk:sk
bul:bg tam:ta kat:ka chi_tra:zh_TW"""
LOCALES = dict(pair.split(":") for pair in _PAIRS.split())
FONTS = {
    "ara": ["Noto Naskh Arabic", "Noto Sans Arabic"],
    "vie": ["Noto Sans", "Noto Serif", "DejaVu Sans"],
    "heb": ["DejaVu Sans"],
    "hin": ["Noto Sans Devanagari", "Noto Serif Devanagari"],
    "tha": ["Noto Sans Thai", "Noto Serif Thai"],
    "tam": ["Noto Sans Tamil"],
    "kat": ["DejaVu Sans"],
    "chi_sim": ["Noto Sans CJK SC", "Noto Serif CJK SC"],
    "chi_tra": ["Noto Sans CJK TC", "Noto Serif CJK TC"],
    "jpn": ["Noto Sans CJK JP", "Noto Serif CJK JP"],
    "kor": ["Noto Sans CJK KR", "Noto Serif CJK KR"],
}
COMMON_FONTS = ["Liberation Serif", "Liberation Sans", "Noto Serif", "Noto Sans", "DejaVu Sans"]
ONE_SCRIPT_FONTS = {"ara", "hin", "tha", "tam"}


@cache
def sentences(language):
    found = set()
    for path in sorted(Path("/usr/share/locale", LOCALES[language], "LC_MESSAGES").glob("*.mo")):
        if not path.name.startswith(("iso_", "xkeyboard")):
            try:
                with path.open("rb") as file:
                    catalog = gettext.GNUTranslations(file)._catalog
            except (ValueError, IndexError):
                continue
            found |= {key if language == "eng" else text for key, text in catalog.items() if key != text}
    unwanted = r"[%_<>{}\[\]=/\\|$@*#`\x00-\x08]|--"
    if language in ONE_SCRIPT_FONTS:
        unwanted += r"|[!-~]"
    texts = (" ".join(text.rstrip(".").split()) for text in found if isinstance(text, str))
    return sorted(text for text in texts if 45 < len(text.encode()) < 500 and not re.search(unwanted, text))


def font_of(language, points, rng):
    family = rng.choice(FONTS.get(language, COMMON_FONTS))
    match = subprocess.check_output(["fc-match", "-f", "%{file}\n%{index}", family], text=True)
    file, index = match.split("\n")
    return ImageFont.truetype(file, round(points * DPI / 72), index=int(index))


def typeset(languages, rng):
    """An A5 page of paragraphs, which take the languages in turn."""
    page = Image.new("RGB", (1748, 2480), "white")
    pen, points, top, written = ImageDraw.Draw(page), rng.choice([9, 10, 11, 12]), 150, []
    fonts = {language: font_of(language, points, rng) for language in languages}
    while top < 1900:
        language = languages[len(written) % len(languages)]
        font, backwards = fonts[language], language in ("ara", "heb")
        stop = "。" if language[:3] in ("chi", "jpn") else " " if language in ONE_SCRIPT_FONTS else ". "
        paragraph = stop.join(rng.sample(sentences(language), 4))
        lines = [""]
        for piece in re.findall(r"[\u3000-\u9fff]|[^\s\u3000-\u9fff]+\s*|\s+", paragraph):
            if font.getlength(lines[-1] + piece) > 1450:
                lines.append("")
            lines[-1] += piece
        lines = [line.strip() for line in lines if line.strip() and font.getlength(line) < 1550][:6]
        for line in lines:
            pen.text((1600 if backwards else 150, top), line, "black", font, "ra" if backwards else "la")
            top += font.size * 1.55
        top += font.size
        written.append("\n".join(lines))
    return page, "\n".join(written)


def digital_pages(folder, rng):
    """English pages with no pictures, one from each file."""
    paths = sorted(folder.glob("*.pdf"))
    for path in rng.sample(paths, len(paths)):
        try:
            document = pypdfium2.PdfDocument(path)
            page = document[rng.randrange(len(document))]
        except (pypdfium2.PdfiumError, ValueError):
            continue
        text = page.get_textpage().get_text_bounded()
        english = len(re.findall(r"(?i)\b(the|of|and|total|for)\b", text)) > 3 and 400 < len(text) < 4000
        plain = not any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])) and max(page.get_size()) < 1010
        if english and plain:
            yield page.render(DPI / 72).to_pil().convert("RGB"), text


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--languages", nargs="+", default=list(LOCALES)[:22])
    parser.add_argument("--conditions", nargs="+", default=list(CONDITIONS), choices=CONDITIONS)
    parser.add_argument("--pdfs", type=Path)
    parser.add_argument("--pages", type=int, default=44)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    digital = digital_pages(args.pdfs, rng) if args.pdfs else None
    args.out.mkdir(parents=True, exist_ok=True)
    conditions = []
    with (args.out / "truth.jsonl").open("w", encoding="utf-8") as truth:
        for number in range(args.pages):
            language = "eng" if digital else args.languages[number % len(args.languages)]
            page, text = next(digital, (None, None)) if digital else typeset(language.split("+"), rng)
            if page is None:
                break
            conditions = conditions or rng.sample(args.conditions, len(args.conditions))
            condition = conditions.pop()
            scan = CONDITIONS[condition](page, rng)
            name = f"{number:03}-{language}-{condition}.pdf"
            scan.save(args.out / name, dpi=scan.info["dpi"])
            row = {"file": name, "language": language, "group": condition, "text": text}
            print(json.dumps(row), file=truth)


if __name__ == "__main__":
    main()
