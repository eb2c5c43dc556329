// The filter state, its form in the address, and the papers that it selects.

const initialState = { query: "", from: years[0], to: years.at(-1), topics: [], match: "all", trend: "", count: data.count, author: null, venue: null, paper: null };
const state = { ...initialState };
const hasYearRange = () => state.from !== initialState.from || state.to !== initialState.to;
const isYearInRange = (year) => !hasYearRange() || (year !== null && state.from <= year && year <= state.to);

/** Returns the address's fragment for `state`. It has names, which stay valid in a regenerated report. */
function formatFragment() {
  const formatTopic = (topic) => (data.names.indexOf(data.names[topic]) === topic ? data.names[topic] : `#${topic}`);
  const values = { ...state, author: data.authors[state.author], venue: data.venues[state.venue] };
  const changed = Object.keys(state).filter((name) => name !== "topics" && state[name] !== initialState[name]);
  return String(new URLSearchParams([...state.topics.map((topic) => ["topic", formatTopic(topic)]), ...changed.map((name) => [name, values[name]])]));
}

/** Returns the state in `fragment`. A value that this report does not have takes its default. */
function parseFragment(fragment) {
  const parameters = new URLSearchParams(fragment);
  const parseChoice = (name, choices) => (choices.includes(parameters.get(name)) ? parameters.get(name) : initialState[name]);
  const findIndex = (names, name) => (names.includes(name) ? names.indexOf(name) : null);
  const parseIndex = (text, items) => (/^\d+$/.test(text) && text < items.length ? Number(text) : null);
  const topics = parameters.getAll("topic").map((name) => findIndex(data.names, name) ?? parseIndex(name.split("#")[1], data.names));
  const range = listYears(Number(parameters.get("from")) || 0, Number(parameters.get("to")) || Infinity);
  return {
    query: parameters.get("query") ?? "",
    from: range[0] ?? initialState.from,
    to: range.at(-1) ?? initialState.to,
    topics: [...new Set(topics)].filter((topic) => topic !== null),
    match: parseChoice("match", ["any"]),
    trend: parseChoice("trend", ["rising", "falling"]),
    count: parseChoice("count", countNames),
    author: findIndex(data.authors, parameters.get("author")),
    venue: findIndex(data.venues, parameters.get("venue")),
    paper: parseIndex(parameters.get("paper"), papers),
  };
}

const findMatchingPapers = cacheLastResult((query, author, venue) => {
  const matchesQuery = parseQuery(query);
  const hasValue = (values, value) => value === null || values.includes(value);
  return papers.filter((paper) => hasValue(paper.authors, author) && hasValue(paper.venues, venue) && (!matchesQuery || matchesQuery(getSearchText(paper))));
});
const filterByYears = cacheLastResult((subset, ..._range) => subset.filter(({ year }) => isYearInRange(year)));
const countAllTopics = cacheLastResult((subset) => Object.fromEntries(countNames.map((name) => [name, countTopics(subset, name)])));

/** Returns what `state` selects. `counts` is by count name and ignores the selected topics; `anyYear` ignores the years. */
function computeSelection() {
  const { topics, match, count } = state;
  const matching = findMatchingPapers(state.query, state.author, state.venue);
  const hasTopics = ({ index }) => topics[match === "all" ? "every" : "some"]((topic) => data.paperTopics[count][index].includes(topic));
  const anyYear = topics.length ? matching.filter(hasTopics) : matching;
  const selected = anyYear.filter(({ year }) => isYearInRange(year));
  // Papers that rank a selected topic highest among their keyphrases come first.
  const ranks = new Map(selected.map((paper) => [paper, paper.phrases.findIndex((topic) => topics.includes(topic)) + 1 || 1e9]));
  selected.sort((one, other) => ranks.get(one) - ranks.get(other));
  return {
    anyYear,
    selected,
    counts: countAllTopics(filterByYears(matching, state.from, state.to)),
    sharedCounts: countTopics(selected, count),
    trends: getTopicTrends(state.from, state.to, count),
  };
}
