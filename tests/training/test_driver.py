"""The shared training loop's learning-rate schedule."""

import pytest

from spacy_sasake.training.driver import train_rounds


def collect_factors(rounds, **settings):
    return list(train_rounds(lambda _, factor: factor, rounds, **settings))


def test_learn_rate_warms_up_and_decays_linearly():
    (factors,) = collect_factors([range(100)], round_count=1, step_count=100)
    assert factors[:2] == pytest.approx([0.2, 0.4 * 0.99])
    assert factors[4:] == pytest.approx([1 - step / 100 for step in range(4, 100)])


def test_learn_rate_starts_at_its_peak_without_warm_up():
    (factors,) = collect_factors([range(100)], round_count=1, step_count=100, warm_up=False)
    assert factors == pytest.approx([1 - step / 100 for step in range(100)])


def test_resumed_run_continues_the_schedule():
    rounds, settings = [range(10)] * 4, {"round_count": 4, "step_count": 40}
    expected = collect_factors(rounds, **settings)[2:]
    assert collect_factors(rounds[2:], first_round=2, **settings) == expected
