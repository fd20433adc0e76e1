from ocrtriage.language.terms import terms_of


def test_ascii_is_split_like_any_other_text():
    text = "".join(f"Ab{chr(code)}9 {chr(code)} " for code in range(128))
    assert [*terms_of(text), "e"] == terms_of(text + "é")
