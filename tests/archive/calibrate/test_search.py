from random import Random

from msgspec.structs import replace

from ocrtriage.archive.calibrate.search import DEFAULTS, Errors, LabelledPage, Trials, descend, fit, trade_off
from ocrtriage.cli.plot import plot
from ocrtriage.model.evidence import Evidence, Pixels

LINE, PICTURE = DEFAULTS.line_letters, DEFAULTS.picture_letters


def rule(evidence, limits):
    pixels = evidence.pixels
    return pixels.longest_loose_row >= limits.line_letters or pixels.loose_letters >= limits.picture_letters


def trials_of(*kinds, one_file=False):
    """Each kind is a count of pages, their longest row, their letters, and whether they need OCR."""
    pages = [kind[1:] for kind in kinds for _ in range(kind[0])]
    return Trials(
        [
            LabelledPage(
                "" if one_file else str(at),
                Evidence(pixels=Pixels(longest_loose_row=row, loose_letters=n)),
                needs,
            )
            for at, (row, n, needs) in enumerate(pages)
        ],
        rule,
    )


def test_thresholds_are_fitted_to_an_unusual_archive():
    trials = trials_of((20, LINE * 0.7, 0, True), (20, LINE * 0.3, 0, False))
    found = fit(trials, DEFAULTS, 20)
    assert found.held_out == trials.wrong(found.thresholds) == 0
    assert replace(found.thresholds, line_letters=LINE) == DEFAULTS


def test_two_thresholds_move_together_when_neither_helps_alone():
    trials = trials_of((20, LINE * 1.1, PICTURE * 1.1, False), (20, LINE * 9, PICTURE * 9, True))
    assert trials.wrong(fit(trials, DEFAULTS, 20).thresholds) == 0


def test_what_one_file_or_two_pages_teach_is_not_believed():
    kinds = [(20, LINE * 3, 0, True), (20, 0, 0, False)]
    assert fit(trials_of(*kinds, (2, LINE * 0.7, 0, True)), DEFAULTS, 20).thresholds == DEFAULTS
    assert (
        fit(trials_of(*kinds, (20, LINE * 0.7, 0, True), one_file=True), DEFAULTS, 20).thresholds == DEFAULTS
    )


def test_four_mended_pages_bring_the_defaults_back():
    trials = trials_of((4, LINE, 0, True), (30, 0, 0, False))
    assert fit(trials, replace(DEFAULTS, line_letters=9 * LINE), 20) == (DEFAULTS, 0)


def test_noise_changes_nothing():
    chance = Random(1)
    pages = [(1, row, 0, (row >= LINE) != (chance.random() < 0.1)) for row in range(2 * LINE)]
    assert fit(trials_of(*pages), DEFAULTS, 1).thresholds == DEFAULTS


def test_the_weight_of_a_miss_settles_the_trade_off():
    trials = trials_of(
        (2, LINE * 0.7, 0, True), (10, LINE * 0.7, 0, False), (9, 0, 0, False), (9, LINE, 0, True)
    )
    errors = [trials.errors(trials.wrong(descend(trials, DEFAULTS, trials.everything, w))) for w in (20, 1)]
    assert errors == trade_off(trials, DEFAULTS) == [Errors(0, 10), Errors(2, 0)]


def test_a_real_gain_takes_four_pages_that_all_get_better():
    trials = trials_of((10, 0, 0, True), (10, 0, 0, False))
    assert not trials.is_real_gain(0b111, 0, 20)
    assert trials.is_real_gain(0b1111, 0, 20)
    assert not trials.is_real_gain(0b1111111111 << 10, 1, 20)
    assert trials.is_real_gain(0b1111111111 << 10, 1, 1)


def test_the_plot_puts_each_point_in_its_place():
    lines = list(plot([Errors(0, 8), Errors(2, 0)], {"N": Errors(2, 8), "P": Errors(1, 4)}))
    assert [line.partition("|")[2] for line in lines[1:4]] == [f"o{'N':>56}", f"{'P':>29}", f"{'o':>57}"]
