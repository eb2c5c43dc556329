"""Tests whether a topic's share of each year's papers rises or falls."""

import math

import numpy as np
from numpy.typing import NDArray

from ..runtime.sigmoid import compute_sigmoid

MIN_PAPERS = 5
FALSE_DISCOVERY_RATE = 0.05

# Large-sample tests reject too often for rare topics: the likelihood ratio when years are of equal
# size, and Cochran-Armitage when one year has most papers.
MAX_EXACT_PAPERS = 30
# Ranks are rounded to this many levels for the exact test.
RANK_LEVELS = 72

_NEWTON_ITERATIONS = 40
_MAX_STEP = 2.0
_EPSILON = 1e-12

Floats = NDArray[np.float64]


def detect_trends(counts: Floats, totals: Floats) -> list[tuple[str, float]]:
    """Returns ("rising", "falling" or "", q-value) for each row of `counts` (topics, years).

    `totals` (years,) counts all papers of two or more non-empty years, in order. The tests are
    two-sided and use year ranks, so that one outlying year does not determine the slope.
    """
    ranks = (totals.cumsum() - totals / 2) / totals.sum() - 0.5
    # The papers that lack a topic give the same p-value as those that have it.
    minority_counts = np.where(2 * _sum_rows(counts) > totals.sum(), totals - counts, counts)
    is_rare = minority_counts.sum(1) <= MAX_EXACT_PAPERS
    p_values = np.empty(len(counts))
    p_values[is_rare] = _compute_exact_p_values(minority_counts[is_rare], totals, ranks)
    p_values[~is_rare] = _compute_likelihood_ratio_p_values(counts[~is_rare], totals, ranks)
    q_values = _compute_q_values(p_values)
    directions = np.where(counts @ ranks > 0, "rising", "falling")
    directions[q_values > FALSE_DISCOVERY_RATE] = ""
    return list(zip(directions.tolist(), q_values.tolist(), strict=True))


def _compute_exact_p_values(counts: Floats, totals: Floats, ranks: Floats) -> list[float]:
    """Mid-p values of the rank sum, over all equally large subsets of the papers."""
    scores = np.rint(RANK_LEVELS * (ranks - ranks[0])).astype(int)
    sizes = counts.sum(1).astype(int)
    max_size = sizes.max(initial=0)
    # subset_counts[size, rank_sum], built up one year at a time.
    subset_counts = np.zeros((max_size + 1, max_size * scores[-1] + 1))
    subset_counts[0, 0] = 1
    for total, score in zip(totals.astype(int).tolist(), scores.tolist(), strict=True):
        previous = subset_counts[:, : max_size * score + 1].copy()
        for size in range(1, min(max_size, total) + 1):
            shifted = subset_counts[size:, size * score : max_size * score + 1]
            shifted += float(math.comb(total, size)) * previous[:-size, : shifted.shape[1]]
    p_values = []
    for size, rank_sum in zip(sizes, (counts @ scores).astype(int), strict=True):
        row = subset_counts[size]
        tail = min(row[:rank_sum].sum(), row[rank_sum + 1 :].sum()) + row[rank_sum] / 2
        p_values.append(min(1.0, 2 * tail / row.sum()))
    return p_values


def _compute_likelihood_ratio_p_values(
    counts: Floats, totals: Floats, ranks: Floats
) -> list[float]:
    """P-values of the slope in a logistic regression of topic occurrence on `ranks`."""
    share = (_sum_rows(counts) / totals.sum()).clip(_EPSILON, 1 - _EPSILON)
    null_logits = np.log(share / (1 - share))
    intercept, slope = null_logits.copy(), np.zeros_like(null_logits)
    for _ in range(_NEWTON_ITERATIONS):
        # Newton's method, with ranks centred so that intercept and slope are independent.
        shares = compute_sigmoid(intercept + slope * ranks)
        residuals, weights = counts - totals * shares, totals * shares * (1 - shares) + _EPSILON
        centre = _sum_rows(weights * ranks) / _sum_rows(weights)
        centred = ranks - centre
        slope_step = _sum_rows(residuals * centred) / _sum_rows(weights * centred**2)
        intercept_step = _sum_rows(residuals) / _sum_rows(weights) - slope_step * centre
        damping = np.maximum(1, (abs(intercept_step) + abs(slope_step) / 2) / _MAX_STEP)
        intercept += intercept_step / damping
        slope += slope_step / damping
    null_score, fitted_score = (
        (counts * logits - totals * np.logaddexp(0, logits)).sum(1)
        for logits in (null_logits, intercept + slope * ranks)
    )
    return [math.erfc(math.sqrt(gain)) for gain in (fitted_score - null_score).clip(min=0)]


def _sum_rows(rows: Floats) -> Floats:
    return rows.sum(1, keepdims=True)


def _compute_q_values(p_values: Floats) -> Floats:
    """Adjusts `p_values` by the Benjamini-Hochberg procedure."""
    order = np.argsort(-p_values, kind="stable")
    q_values = np.empty_like(p_values)
    scaled = p_values[order] * len(order) / np.arange(len(order), 0, -1)
    q_values[order] = np.minimum.accumulate(scaled)
    return q_values
