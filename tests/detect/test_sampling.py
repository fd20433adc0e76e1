"""Which doubtful words are read, and what they weigh. The frames are made up, so no picture is drawn."""

import re

from support.frames import frames_of

from ocrtriage.detect.words.doubts import LISTED, PARTED, UNLISTED, DoubtfulWord
from ocrtriage.detect.words.sampling import WordSample
from ocrtriage.language.lexicon import lexicon_of
from ocrtriage.verification.claims import verify
from ocrtriage.verification.glyphs import GlyphEvidence
from ocrtriage.verification.results import TextStatus

SHOWN = "\n".join(
    [
        "the seller delivers every week",
        "these terms never expire here",
        "between ledger entries listed",
        "several people agreed before",
    ]
    * 10
)
LINES = [range(*line.span()) for line in re.finditer(".+", SHOWN)]


def glyph(char):
    return chr(0x10000 + ord(char))


def sample_of(text, cause, evidence=None):
    """Each word is in doubt for the cause, or for its glyph of that letter."""
    words = [
        word for word in re.finditer(r"\S+", text) if cause.isupper() or cause in SHOWN[slice(*word.span())]
    ]
    cause = cause if cause.isupper() else glyph(cause)
    doubts = [DoubtfulWord(*word.span(), len(word[0]), cause) for word in words]
    return WordSample(text, "".join(map(glyph, SHOWN)), LINES, doubts, evidence or GlyphEvidence())


def settle(sample, text, enough=48):
    """Returns the number of excerpts that it took."""
    count = 0
    while sum(sample.least()) < enough <= sum(sample.most()) and (excerpt := sample.next_excerpt()):
        part, line = slice(excerpt.start, excerpt.end), LINES[excerpt.line]
        cut = excerpt.start > line.start, excerpt.end < line.stop
        sample.note(excerpt, verify(text[part], frames_of(SHOWN[part]), lexicon_of(("eng",)), cut))
        count += 1
    return count


def test_one_reading_clears_a_glyph_everywhere():
    sample = sample_of(SHOWN, "e")
    assert sum(sample.most()) > 900
    assert (settle(sample, SHOWN), sum(sample.most())) == (1, 0)


def test_a_wrong_glyph_condemns_every_word_that_has_it_on_any_page():
    text, evidence = SHOWN.replace("e", "x"), GlyphEvidence()
    assert settle(sample_of(text, "e", evidence), text) <= 2
    assert evidence.wrong == {glyph("e")}
    assert sum(sample_of(text, "e", evidence).least()) > 900


def test_a_glyph_that_cannot_be_read_is_given_up_and_is_not_cleared():
    sample = sample_of(SHOWN, "e")
    for _ in range(2):
        sample.note(sample.next_excerpt(), None)
    assert sample.next_excerpt() is None
    assert len(sample.settled[TextStatus.UNKNOWN]) > 100
    assert not sample.settled[TextStatus.RIGHT]


def test_a_kind_that_is_seldom_wrong_takes_fewer_readings_to_clear():
    assert 0 < settle(sample_of(SHOWN, LISTED), SHOWN) < settle(sample_of(SHOWN, UNLISTED), SHOWN)


def test_the_words_that_were_read_stand_for_the_rest_of_their_kind():
    text = SHOWN.replace("er", "cr")
    sample = sample_of(text, UNLISTED)
    assert settle(sample, text) < 10
    assert sum(sample.least()) > 2 * sum(word.letters for word in sample.settled[TextStatus.WRONG])


def test_one_word_that_is_read_otherwise_may_be_a_slip_however_often_it_stands():
    text = SHOWN.replace("delivers", "dclivers")
    sample = sample_of(text, UNLISTED)
    settle(sample, text)
    assert sample.settled[TextStatus.WRONG]
    assert sum(sample.least()) == 0


def test_a_glyph_is_read_in_different_words():
    text, evidence = SHOWN.replace("v", "x"), GlyphEvidence()
    words = re.finditer("delixers|nexer", text)
    doubts = [DoubtfulWord(*word.span(), len(word[0]), glyph("v")) for word in words]
    sample = WordSample(text, "".join(map(glyph, SHOWN)), LINES, doubts, evidence)
    assert (settle(sample, text), evidence.wrong) == (2, {glyph("v")})


def test_a_parted_word_is_read_to_its_end():
    text = "we noted their p r e s e n c e in the hall on Monday"
    doubt = DoubtfulWord(text.index("p r"), text.index(" n c"), 5, PARTED)
    excerpt = WordSample(text, text, [range(len(text))], [doubt], GlyphEvidence()).next_excerpt()
    assert " p r e s e n c e in" in text[excerpt.start : excerpt.end]
