"""The trend test: its p-values, its rate of false trends and its power."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

import spacy_sasake
from spacy_sasake.survey.trends import detect_trends
from tests.survey.test_topics import build_result

PAPER_COUNT = 450
# As in a real export, most tested topics are rare.
TOPIC_SIZES = [5] * 10 + [6] * 6 + [7, 7, 8, 8, 9, 10, 12, 15, 35, 80, 445]
YEAR_WEIGHTS = {
    "three equal years": [1] * 3,
    "twenty equal years": [1] * 20,
    "growth": [1.3**n for n in range(15)],
    "unfinished last year": [9, 1],
}


def simulate_trends(generator, year_weights, slope=0):
    """The first topic has 15 papers, whose log-odds rise by `slope` from first rank to last."""
    totals = np.ceil(PAPER_COUNT * np.divide(year_weights, sum(year_weights))).astype(int)
    weights = totals * np.exp(slope * (totals.cumsum() - totals / 2) / totals.sum())
    counts = [generator.multinomial(15, weights / weights.sum()).clip(max=totals)]
    counts += [generator.multivariate_hypergeometric(totals, size) for size in TOPIC_SIZES]
    return [
        direction for direction, _ in detect_trends(np.array(counts, float), totals.astype(float))
    ]


@pytest.mark.parametrize("year_weights", YEAR_WEIGHTS.values(), ids=YEAR_WEIGHTS)
def test_bounds_false_trend_rate_and_keeps_power(year_weights):
    generator = np.random.default_rng(0)
    runs = [simulate_trends(generator, year_weights) for _ in range(300)]
    # 5% and the sampling error of 300 runs.
    assert np.mean([any(directions) for directions in runs]) <= 0.07
    runs = [simulate_trends(generator, year_weights, slope=5) for _ in range(50)]
    assert np.mean([directions[0] == "rising" for directions in runs]) >= 0.75


def get_tested_topics(papers):
    survey = spacy_sasake.topics(
        [build_result(*sorted(topics), year=year) for year, topics in papers]
    )
    tested = [topic for topic in survey if topic.q_value is not None]
    assert all(
        (topic in tested) == (topic.papers >= 5 and len(survey.by_year) > 1) for topic in survey
    )
    return tested


PAPERS = st.tuples(st.integers(2018, 2022), st.sets(st.sampled_from("abc")))


# With 12 papers, rounding the ranks loses nothing.
@given(st.lists(PAPERS, min_size=12, max_size=12).filter(lambda p: len({y for y, _ in p}) > 1))
def test_rare_topics_agree_with_enumeration(papers):
    ranks = stats.rankdata([year for year, _ in papers])

    def compute_p_value(topic):
        observed = ranks[[topic.key in topics for _, topics in papers]].sum()
        sums = np.array([sum(subset) for subset in combinations(ranks, topic.papers)])
        return (
            2 * min((sums < observed).mean(), (sums > observed).mean()) + (sums == observed).mean()
        )

    tested = get_tested_topics(papers)
    expected = stats.false_discovery_control([min(1, compute_p_value(topic)) for topic in tested])
    assert [topic.q_value for topic in tested] == pytest.approx(list(expected))


@pytest.mark.parametrize("seed", range(5))
def test_common_topics_agree_with_scipy(seed):
    generator = np.random.default_rng(seed)
    years = generator.integers(2018, 2023, 200).tolist()
    papers = [(year, {name for name in "abc" if generator.random() < 0.4}) for year in years]
    ranks = stats.zscore(stats.rankdata(years))

    def compute_p_value(topic):
        signs = np.array([1 if topic.key in topics else -1 for _, topics in papers])

        def minimize_loss(logits):
            return optimize.minimize(
                lambda w: np.logaddexp(0, -signs * logits(*w)).sum(), [0, 0]
            ).fun

        gain = minimize_loss(lambda a, _: a) - minimize_loss(lambda a, b: a + b * ranks)
        return stats.chi2.sf(2 * gain, 1)

    tested = get_tested_topics(papers)
    expected = stats.false_discovery_control([compute_p_value(topic) for topic in tested])
    assert [topic.q_value for topic in tested] == pytest.approx(list(expected), abs=0.01)
