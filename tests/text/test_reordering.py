from hypothesis import given, settings
from hypothesis import strategies as st

from ocrtriage.text.reordering import LONGEST_PHRASE, packed, parted_stretches, unpacked


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 70), min_size=1, max_size=6), st.randoms())
def test_every_phrase_of_the_given_order_is_kept(lengths, random):
    lines = [" ".join(f"w{line}x{at}" for at in range(length)) for line, length in enumerate(lengths)]
    given, ordered = "\n".join(lines), "\n".join(random.sample(lines, len(lines)))
    kept = [f" {' '.join(text.split())} " for text in (ordered, parted_stretches(given, ordered))]
    words = given.split()
    for at in range(len(words)):
        assert any(f" {' '.join(words[at : at + LONGEST_PHRASE])} " in text for text in kept)


def test_only_what_is_near_a_change_is_kept():
    body = " ".join(f"w{at}" for at in range(500))
    assert parted_stretches(f"{body}\nHead", f"{body} Head") == ""
    assert len(parted_stretches(f"{body}\nHead", f"Head\n{body}").split()) < 2 * LONGEST_PHRASE


def test_a_word_that_was_broken_at_a_line_end_stays_so():
    assert parted_stretches("an agree-\nment", "an agree- ment") == "an agree-\nment"


def test_no_text_passes_for_a_packed_one():
    text, parted = unpacked(packed(packed("a", "b")))
    assert (text[0], text[-1], parted) == ("a", "b", "")
