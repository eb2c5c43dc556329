// The selection's counts, trend, charts, related topics, and leading authors, venues and papers.

const MAX_NEIGHBOURS = 6;
const MAX_LEADERS = 5;
const isSubset = () => state.topics.length > 0 || hasPaperFilter();
const hasPaperFilter = () => Boolean(state.query.trim()) || state.author !== null || state.venue !== null;

function renderDetail(selection, chartWidth) {
  const { topics } = state;
  const { selected, counts, sharedCounts, trends } = selection;
  const name = formatTopicNames() || (hasPaperFilter() ? "The selection" : "The collection");
  getElement("detail-title").replaceChildren(name, " ", createHtml("small", {}, formatCount(selected.length, "paper")));
  const createChip = (attributes, text) => createHtml("button", { ...attributes, "aria-label": `Remove ${text}` }, `${text} ×`);
  getElement("chips").replaceChildren(
    ...(topics.length > 1 ? topics.map((topic) => createChip({ "data-combine": topic }, data.names[topic])) : []),
    ...["author", "venue"].filter((facet) => state[facet] !== null).map((facet) => createChip({ [`data-${facet}`]: state[facet] }, data[`${facet}s`][state[facet]])),
  );
  getElement("match").hidden = topics.length < 2;
  const topic = topics.length === 1 ? topics[0] : null;
  getElement("topic-counts").textContent = topic === null ? "" : countNames.map((name) => `${countLabels.get(name)}: ${formatCount(counts[name][topic], "paper")}`).join(" · ");
  getElement("variants").textContent = data.variants[topic] ? `Also written ${data.variants[topic].join(", ")}` : "";
  renderTrend(topic !== null && !hasPaperFilter() ? trends.get(topic) : isSubset() && testSubsetTrend(selected, state.from, state.to));
  if (years.length > 1) renderCharts(selection.anyYear, chartWidth);

  const isListed = (other) => (topics.length ? !isGeneric(other, state.count) && !topics.includes(other) : trends.get(other)?.trend === "rising");
  const neighbours = rankIndices(sharedCounts).filter(isListed).slice(0, topics.length ? MAX_NEIGHBOURS : 10);
  getElement("related-topics").firstChild.textContent = topics.length ? "Often with" : "Rising topics";
  getElement("related-topics").hidden = !neighbours.length;
  const createRow = (other) => createTopicRow(other, [sharedCounts[other]], sharedCounts[other] / sharedCounts[neighbours[0]], trends.get(other)?.trend);
  getElement("neighbours").replaceChildren(...neighbours.map(createRow));
  renderLeaders(selected);
}

const formatTopicNames = () => state.topics.map((topic) => data.names[topic]).join(state.match === "all" ? " and " : " or ");

/** `result` has `trend` and either `q` or `p`. It is falsy if nothing was tested. */
function renderTrend(result) {
  const element = updateElement(getElement("trend"), { class: result?.trend ?? "" });
  if (!result) {
    const reason = state.from < state.to ? `A trend needs ${minPapers} or more dated papers.` : "A trend needs two or more years.";
    return element.replaceChildren(createHtml("small", {}, isSubset() ? reason : "Choose a topic to see its papers, and + to combine topics."));
  }
  const [symbol, value] = "q" in result ? ["q", result.q] : ["p", result.p];
  const label = result.trend ? `${ARROWS[result.trend]} A ${result.trend} share` : "No clear trend";
  const statistic = value < 0.001 ? `${symbol} < 0.001` : `${symbol} = ${Number(value.toPrecision(2))}`;
  element.replaceChildren(`${label}, ${state.from}–${state.to} `, createHtml("small", {}, `(${statistic})`));
}

/** The bars cover every year, since a click on them sets the range. The curve covers the range. */
function renderCharts(subset, width) {
  const counts = countYears(subset);
  const buildPoints = (chartYears, getValue) =>
    chartYears.map((year) => {
      const label = `${year}: ${formatNumber(counts.get(year))} of ${formatCount(yearTotals.get(year), "paper")}`;
      return { year, label, value: getValue(counts.get(year), yearTotals.get(year)), isInRange: isYearInRange(year) };
    });
  const charts = [{ title: "Papers by year", points: buildPoints(years, (count) => count), format: formatNumber }];
  if (isSubset() && state.from < state.to) {
    const points = buildPoints(listYears(state.from, state.to), (count, total) => count / total);
    charts.push({ title: "Share of each year’s papers", points, format: formatPercent, isCurve: true });
  }
  getElement("charts").replaceChildren(...charts.map((chart) => renderYearChart({ ...chart, width })));
}

function renderLeaders(selected) {
  const renderList = (id, attribute, rows) => {
    const createRow = ([index, name, count]) => createHtml("li", {}, createHtml("button", { [attribute]: index }, createHtml("span", {}, name), createHtml("small", {}, formatNumber(count))));
    getElement(id).replaceChildren(...rows.map(createRow));
    getElement(id).parentNode.hidden = !rows.length;
    return rows.length;
  };
  const rankNames = (field) => {
    const counts = countPapers(selected, data[field].length, (paper) => paper[field]);
    return rankIndices(counts).slice(0, MAX_LEADERS).map((index) => [index, data[field][index], counts[index]]);
  };
  const cited = rankIndices(selected.map((paper) => paper.citationCount)).slice(0, MAX_LEADERS).map((index) => selected[index]);
  getElement("leaders").hidden = !sumValues([
    renderList("authors", "data-author", rankNames("authors")),
    renderList("venues", "data-venue", rankNames("venues")),
    renderList("most-cited", "data-paper", cited.map((paper) => [paper.index, getPaperTitle(paper), paper.citationCount])),
  ]);
}
