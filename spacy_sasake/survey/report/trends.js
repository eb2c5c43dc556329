// The tests of survey/trends.py, for the selected years. A browser test compares the two.

const { minPapers, maxExactPapers, rankLevels, falseDiscoveryRate } = data.trendSettings;
const computeDot = (one, other) => one.reduce((total, value, index) => total + value * other[index], 0);
const roundHalfEven = (value) => (value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value));

/** Tests whether a subset's share of each year's papers changes. `totals` counts all papers of each year. */
class TrendTest {
  constructor(totals) {
    Object.assign(this, { totals, paperCount: sumValues(totals) });
    let cumulative = 0;
    this.ranks = totals.map((total) => ((cumulative += total) - total / 2) / this.paperCount - 0.5);
    this.scores = this.ranks.map((rank) => roundHalfEven(rankLevels * (rank - this.ranks[0])));
    // rows[size][sum] counts the subsets of `size` papers whose scores add up to at most `sum`.
    this.rows = Array.from({ length: maxExactPapers + 1 }, (_, size) => new Float64Array(size * this.scores.at(-1) + 1));
    this.rows[0][0] = 1;
    totals.forEach((total, year) => this.addYear(total, this.scores[year]));
    for (const row of this.rows) for (let sum = 1; sum < row.length; sum++) row[sum] += row[sum - 1];
  }

  addYear(total, score) {
    for (let size = maxExactPapers; size > 0; size--) {
      for (let added = 1, binomial = total; added <= Math.min(size, total); binomial *= (total - added) / ++added) {
        const [source, target, shift, end] = [this.rows[size - added], this.rows[size], added * score, (size - added) * score];
        for (let sum = 0; sum <= end; sum++) target[sum + shift] += binomial * source[sum];
      }
    }
  }

  /** Returns {direction, p} for the subset's `counts` by year, or null if there are too few papers or years. */
  testCounts(counts) {
    const size = sumValues(counts);
    if (size < minPapers || counts.length < 2) return null;
    const minority = 2 * size > this.paperCount ? counts.map((count, year) => this.totals[year] - count) : counts;
    const p = sumValues(minority) <= maxExactPapers ? this.computeExactP(minority) : this.computeLikelihoodRatioP(counts);
    return { direction: computeDot(counts, this.ranks) > 0 ? "rising" : "falling", p };
  }

  computeExactP(counts) {
    const [row, sum] = [this.rows[sumValues(counts)], computeDot(counts, this.scores)];
    const lowerTail = ((row[sum - 1] ?? 0) + row[sum]) / 2 / row.at(-1);
    return 2 * Math.min(lowerTail, 1 - lowerTail);
  }

  computeLikelihoodRatioP(counts) {
    const { totals, ranks } = this;
    const share = sumValues(counts) / this.paperCount;
    let [intercept, slope] = [Math.log(share / (1 - share)), 0];
    const computeScore = () => sumValues(ranks.map((rank, year) => counts[year] * (intercept + slope * rank) - totals[year] * Math.log1p(Math.exp(intercept + slope * rank))));
    const nullScore = computeScore();
    for (let iteration = 0, stepSize = 1; iteration < 40 && stepSize > 1e-4; iteration++) {
      let [residualSum, residualMoment, weightSum, weightMoment, weightSquares] = [0, 0, 0, 0, 0];
      for (let year = 0; year < ranks.length; year++) {
        const fitted = 1 / (1 + Math.exp(-intercept - slope * ranks[year]));
        const residual = counts[year] - totals[year] * fitted;
        const weight = totals[year] * fitted * (1 - fitted) + 1e-12;
        residualSum += residual;
        residualMoment += residual * ranks[year];
        weightSum += weight;
        weightMoment += weight * ranks[year];
        weightSquares += weight * ranks[year] ** 2;
      }
      const centre = weightMoment / weightSum;
      const slopeStep = (residualMoment - centre * residualSum) / Math.max(weightSquares - centre * weightMoment, 1e-12);
      const interceptStep = residualSum / weightSum - slopeStep * centre;
      stepSize = Math.abs(interceptStep) + Math.abs(slopeStep) / 2;
      intercept += interceptStep / Math.max(1, stepSize / 2);
      slope += slopeStep / Math.max(1, stepSize / 2);
    }
    return computeErfc(Math.sqrt(Math.max(computeScore() - nullScore, 0)));
  }
}

/** The complementary error function of `x` ≥ 0, by the Maclaurin series of exp(x²)·erf(x). */
function computeErfc(x) {
  if (x > 6) return 0;
  let sum = 0;
  for (let n = 1, term = x; term > 1e-17 * sum; n += 2, term *= (2 * x * x) / n) sum += term;
  return Math.max(0, 1 - (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum);
}

const yearTotals = countYears(papers);
const listYears = (from, to) => years.filter((year) => from <= year && year <= to);
const getTrendTest = cacheLastResult((from, to) => new TrendTest(listYears(from, to).map((year) => yearTotals.get(year))));

/** Returns a Map from each tested topic to {trend, q}, with Benjamini-Hochberg q-values. */
const getTopicTrends = cacheResults((from, to, countName) => {
  const columns = new Map(listYears(from, to).map((year, column) => [year, column]));
  if (columns.size < 2) return new Map();
  const subset = papers.filter(({ year }) => columns.has(year));
  const rows = Array.from(countTopics(subset, countName), (count, topic) => (count < minPapers || isGeneric(topic, countName) ? null : Array(columns.size).fill(0)));
  for (const { index, year } of subset) {
    const column = columns.get(year);
    for (const topic of data.paperTopics[countName][index]) if (rows[topic]) rows[topic][column]++;
  }
  const [test, results] = [getTrendTest(from, to), []];
  rows.forEach((counts, topic) => counts && results.push([topic, test.testCounts(counts)]));
  let q = 1;
  return new Map(
    results.sort((one, other) => other[1].p - one[1].p).map(([topic, { direction, p }], index) => {
      q = Math.min(q, (p * results.length) / (results.length - index));
      return [topic, { trend: q <= falseDiscoveryRate ? direction : "", q }];
    }),
  );
});

/** Returns {trend, p} for the papers of `subset`, or null if they cannot be tested. */
function testSubsetTrend(subset, from, to) {
  const counts = countYears(subset);
  const result = from < to ? getTrendTest(from, to).testCounts(listYears(from, to).map((year) => counts.get(year))) : null;
  return result && { trend: result.p <= falseDiscoveryRate ? result.direction : "", p: result.p };
}
