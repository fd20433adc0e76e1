"""Scans that already have text behind them."""

import random

import pytest
from PIL import Image
from support import pictures
from support.pages import Pages
from support.pictures import sheet, write
from support.prose import ENGLISH, SCRIPTS

from ocrtriage import Reason

INVISIBLE = 3
LINES = ENGLISH * 2


def scanned(pages, shown=LINES, layer=None, font="DejaVuSerif", codec="fax"):
    image = write(sheet(), shown, font=font)
    pages.picture(image.convert("1", dither=Image.Dither.NONE) if codec == "fax" else image, codec=codec)
    return pages.text(shown if layer is None else layer, font=font, mode=INVISIBLE)


def misread(lines, share, seed=0):
    """With the slips that OCR makes in that share of the words."""
    rng, slips = random.Random(seed), str.maketrans("ehntaoris", "cbufoatla")

    def slip(word):
        at = rng.randrange(len(word))
        return (
            word[:at] + word[at : at + 2].translate(slips) + word[at + 2 :] if rng.random() < share else word
        )

    return [" ".join(map(slip, line.split())) for line in lines]


@pytest.mark.parametrize("codec", ["fax", "jpeg"])
def test_a_good_layer_is_kept(codec):
    assert scanned(Pages(), codec=codec).classify_page().reason is Reason.GOOD_OCR_LAYER


def test_a_good_layer_under_the_image_is_kept():
    assert Pages().text(LINES).picture(write(sheet(), LINES)).classify_page().reason is Reason.GOOD_OCR_LAYER


def test_a_good_layer_on_a_turned_page_is_kept():
    pages = scanned(Pages())
    pages.page.Rotate = 90
    assert pages.classify_page().reason is Reason.GOOD_OCR_LAYER


def test_signatures_do_not_spoil_a_layer():
    image = write(sheet(), ENGLISH[:6])
    for seed in range(6):
        signature = pictures.handwrite(sheet((110, 36)), 1, (4, 20), 70, seed)
        image.paste(signature.resize((490, 160)), (900, 600 + 200 * seed))
    pages = Pages().picture(image).text(ENGLISH[:6], mode=INVISIBLE)
    assert pages.classify_page().reason is Reason.GOOD_OCR_LAYER


def test_a_few_slips_do_not_spoil_a_layer():
    assert scanned(Pages(), layer=misread(LINES, 0.01)).classify_page().reason is Reason.GOOD_OCR_LAYER


@pytest.mark.parametrize("script", ["cyrillic", "greek", "hebrew", "thai"])
def test_a_good_layer_in_another_script_is_kept(script):
    font, line = SCRIPTS[script]
    layer = line[::-1] if script == "hebrew" else line  # in the order in which the letters stand
    assert (
        scanned(Pages(), [line] * 12, [layer] * 12, font=font).classify_page().reason is Reason.GOOD_OCR_LAYER
    )


BAD_LAYERS = {
    "misread": misread(LINES, 0.7),
    "read upside down": [line[::-1] for line in LINES],
    "junk": ["".join(random.Random(line).choices("il1|;:.,~'mnwW  ", k=90)) for line in LINES],
    "the first half": LINES[:8],
    "the left half": [line[:36] for line in LINES],
    "a space after each letter": [" ".join(line[:40]) for line in LINES],
    "one line backwards": [*ENGLISH[:3], ENGLISH[3][::-1], *ENGLISH[4:]] * 2,
    "one line left out": [*ENGLISH[:3], " ", *ENGLISH[4:]] * 2,
    "lines of question marks": [line if row % 8 > 1 else "?" * len(line) for row, line in enumerate(LINES)],
    "every fifth word left out": [
        " ".join(word if at % 5 else " " * len(word) for at, word in enumerate(line.split(), 2))
        for line in LINES
    ],
    "every tenth word": misread(LINES, 0.1),
    "another page's": ["Minutes from our annual general meeting, taken during November last year."] * 16,
}


@pytest.mark.parametrize("layer", BAD_LAYERS.values(), ids=list(BAD_LAYERS))
def test_a_bad_layer_is_flagged(layer):
    assert scanned(Pages(), layer=layer).classify_page().reason is Reason.BAD_OCR_LAYER


@pytest.mark.parametrize("seed", range(3))
def test_a_layer_that_has_only_the_easy_words_right_is_flagged(seed):
    rng, slips = random.Random(seed), str.maketrans({"n": "I{", "m": "l,l", "h": "l}", "r": "r*", "d": "cI"})
    layer = [
        " ".join(word.translate(slips) if rng.random() < 0.4 else word for word in line.split())
        for line in ENGLISH
    ]
    assert scanned(Pages(), ENGLISH, layer).classify_page().reason is Reason.BAD_OCR_LAYER


def test_a_layer_that_no_reading_bears_out_does_not_pass():
    page = scanned(Pages(), layer=[SCRIPTS["cyrillic"][1]] * 16).classify_page()
    assert page.reason in (Reason.UNCERTAIN, Reason.BAD_OCR_LAYER)


def test_scanned_code_is_odd_but_its_layer_is_kept():
    code = ["the totalAmount is found from readFile and the unitPrice of each lineItem"] * 12
    assert scanned(Pages(), code).classify_page().reason is Reason.GOOD_OCR_LAYER


def test_a_layer_of_latin_letters_over_another_script_is_flagged():
    read_as_english = "Hanumatenb o6a3aH cogepxatTb Kunbé B NopagKe u coobwaTb o NoBpexgeHuax."
    assert scanned(Pages(), [SCRIPTS["cyrillic"][1]] * 12, [read_as_english] * 12).classify_page().needs_ocr


def test_a_layer_that_leaves_out_a_table_is_flagged():
    image = write(sheet(), ENGLISH * 4)
    image.paste(pictures.table(), (170, 1720))
    pages = Pages().picture(image).text(ENGLISH * 4, mode=INVISIBLE)
    assert pages.classify_page().reason is Reason.BAD_OCR_LAYER


@pytest.mark.parametrize("kind", ["misread", "the first half", "another page's"])
def test_good_layers_do_not_clear_a_bad_one_among_them(kind):
    pages = Pages()
    for number in range(1, 8):
        scanned(pages, layer=BAD_LAYERS[kind] if number == 3 else None).new_page()
    assert pages.classify().pages_needing_ocr == (3,)


@pytest.mark.parametrize("is_poor", [False, True])
def test_the_figures_of_a_table_are_checked(is_poor):
    rng = random.Random(1)
    table = ["     ".join(f"{rng.uniform(-1, 1):.2f}" for _ in range(7)) for _ in range(14)]
    layer = [row.replace("0.", "0. ", 3).replace("0.1", "o.r") if is_poor else row for row in table]
    page = scanned(Pages(), [*ENGLISH[:2], *table], [*ENGLISH[:2], *layer]).classify_page()
    assert page.reason is (Reason.BAD_OCR_LAYER if is_poor else Reason.GOOD_OCR_LAYER)


@pytest.mark.parametrize("first", range(0, 25, 6))
def test_a_passage_of_other_words_is_found_wherever_it_stands(first):
    words, rng = " ".join(ENGLISH).split(), random.Random(first)
    shown = [" ".join(rng.choices(words, k=11)) for _ in range(32)]
    other = ["Minutes from our annual general meeting, taken during November last year."] * 8
    layer = shown[:first] + other + shown[first + 8 :]
    assert scanned(Pages(), shown, layer).classify_page().reason is Reason.BAD_OCR_LAYER
