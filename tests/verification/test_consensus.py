from support.frames import LETTERS, frames_of

from ocrtriage.verification.consensus import first_reading, reconsidered


def chosen(first, second=None):
    return reconsidered(first_reading(first, ["eng"]), first, second, ["eng"])


def texts(words):
    return [word.token.text for word in words]


def test_the_word_list_settles_an_unsure_letter_and_the_other_reading_is_kept():
    [word] = chosen(frames_of("harb", {"a": 0.6, "o": 0.4}, "ur"))
    assert (word.token.text, word.runner_up) == ("harbour", "harbaur")


def test_a_name_that_both_networks_are_sure_of_is_not_made_a_word():
    assert texts(chosen(*[frames_of("Harbaur")] * 2)) == ["Harbaur"]


def test_the_surer_network_wins_each_word():
    first = frames_of({"3": 0.6, "5": 0.4}, "77.09 Okonjo")
    second = frames_of("577.09 Ok", {"e": 0.55, "o": 0.45}, "njo")
    assert texts(chosen(first, second)) == ["577.09", "Okonjo"]


def test_a_sign_that_one_network_lacks_is_taken_from_the_other():
    assert texts(chosen(frames_of("$ 707"), frames_of("§ 707", letters=LETTERS + "§"))) == ["§", "707"]


def test_a_word_is_less_likely_right_where_the_networks_differ():
    unsure = frames_of("4", {"1": 0.5, "7": 0.5}, "9")
    [agreed], [disputed] = chosen(frames_of("419"), frames_of("419")), chosen(frames_of("439"), unsure)
    assert agreed.chance > 0.97 and disputed.chance < 0.9
