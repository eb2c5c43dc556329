// Renders the state, and handles the events and the browser history that change it.

const map = data.links.length ? new TopicMap(getElement("map"), data, countTopics(papers, data.count)) : null;
let isTyping = false;

/** Applies `change` as a new history entry. The keystrokes of one query share an entry. */
function updateState(change, { isKeystroke = false } = {}) {
  const [position, previousFragment] = [getScrollPosition(), formatFragment()];
  Object.assign(state, { paper: null }, change);
  renderPage();
  if (formatFragment() === previousFragment) return;
  const isNewEntry = !(isKeystroke && isTyping);
  if (isNewEntry) history.replaceState(position, "");
  history[isNewEntry ? "pushState" : "replaceState"](null, "", `${location.href.split("#")[0]}#${formatFragment()}`);
  isTyping = isKeystroke;
}

/** Returns the first paper in the viewport and its offset, since papers out of view have estimated heights. */
function getScrollPosition() {
  const articles = [...getElement("paper-list").children];
  const index = Math.max(0, articles.findIndex((article) => article.getBoundingClientRect().bottom > 0));
  return { index, top: articles[index]?.getBoundingClientRect().top };
}

function restoreState() {
  const { index = 0, top } = history.state ?? {};
  Object.assign(state, parseFragment(location.hash.slice(1)));
  isTyping = false;
  renderPage(index + PAGE_SIZE);
  const article = getElement("paper-list").children[index];
  if (!article || top === undefined) return;
  // Otherwise the papers above would replace their estimated heights after the scroll.
  for (const other of getElement("paper-list").children) other.style.contentVisibility = "visible";
  scrollBy(0, article.getBoundingClientRect().top - top);
}

function renderPage(paperCount) {
  const selection = computeSelection();
  const focused = document.activeElement;
  const list = focused.closest(".bar-list");
  // Measured before anything changes, so that the browser lays the page out only once.
  const chartWidth = Math.max(MIN_WIDTH, getElement("charts").clientWidth);
  map?.updateLayout();
  renderTopicList(selection.counts, selection.trends, state.trend, state.query);
  renderDetail(selection, chartWidth);
  document.querySelectorAll(".bar-list").forEach(markSelectedTopics);
  map?.renderNodes(selection.counts[state.count], state.topics, selection.sharedCounts);
  renderPaperList(state.paper === null ? selection.selected : [papers[state.paper]], paperCount);
  renderFilters();
  // Rendering replaces elements, so keyboard focus must be restored.
  if (!focused.isConnected) {
    const replacement = list?.querySelector("button");
    if (replacement?.offsetParent) moveFocus(replacement, { preventScroll: true });
    else getElement("filter-summary").focus({ preventScroll: true });
  }
}

function renderFilters() {
  if (getElement("search").value !== state.query) getElement("search").value = state.query;
  for (const name of ["from", "to", "match"]) getElement(name).value = state[name];
  getElement("reset").disabled = !formatFragment();
  for (const name of ["trend", "count"]) {
    for (const button of document.querySelectorAll(`[data-${name}]`)) button.setAttribute("aria-pressed", button.dataset[name] === state[name]);
  }
  for (const button of document.querySelectorAll("[data-export]")) button.disabled = !listedPapers.length;
  getElement("close-paper").hidden = state.paper === null;
  const filters = [
    state.topics.length && `${state.count === "mentions" ? "mentioning" : "on"} ${formatTopicNames()}`,
    state.query.trim() && `matching “${state.query.trim()}”`,
    state.author !== null && `by ${data.authors[state.author]}`,
    state.venue !== null && `in ${data.venues[state.venue]}`,
    hasYearRange() && (state.from === state.to ? `from ${state.from}` : `from ${state.from} to ${state.to}`),
  ];
  getElement("filter-summary").textContent = [formatCount(listedPapers.length, "paper"), ...(state.paper === null ? filters : [])].filter(Boolean).join(" ");
}

function toggleTopic(topic, isCombined) {
  const others = state.topics.filter((other) => other !== topic);
  const isSelected = others.length < state.topics.length;
  if (isCombined) updateState({ topics: isSelected ? others : [...others, topic] });
  else updateState({ topics: isSelected && !others.length ? [] : [topic] });
}

// By the data attribute of the clicked element.
const CLICK_HANDLERS = {
  topic(value, event) {
    const [isInArticle, isInList] = ["article", "#topics"].map((selector) => event.target.closest(selector));
    const isBelowDetail = getElement("detail").getBoundingClientRect().bottom < 0;
    toggleTopic(Number(value), event.shiftKey || event.ctrlKey || event.metaKey);
    // The topic list is sticky, so it stays in position when the page scrolls back to the detail.
    if (isInArticle || (isInList && isBelowDetail)) getElement("detail").scrollIntoView();
  },
  combine: (value) => toggleTopic(Number(value), true),
  trend: (trend) => updateState({ trend }),
  count: (count) => updateState({ count }),
  author: (value) => updateState({ author: state.author === Number(value) ? null : Number(value) }),
  venue: (value) => updateState({ venue: state.venue === Number(value) ? null : Number(value) }),
  year(value) {
    const isSelected = state.from === Number(value) && state.to === Number(value);
    updateState(isSelected ? { from: initialState.from, to: initialState.to } : { from: Number(value), to: Number(value) });
  },
  paper(value) {
    updateState({ paper: Number(value) });
    getElement("papers").scrollIntoView();
  },
  export: exportPapers,
  zoom: (steps) => map.viewport.zoomBy(ZOOM_STEP ** steps),
};

document.addEventListener("click", (event) => {
  const names = Object.keys(CLICK_HANDLERS);
  const dataset = event.target.closest(names.map((name) => `[data-${name}]`).join())?.dataset ?? {};
  for (const name of names) if (name in dataset) CLICK_HANDLERS[name](dataset[name], event);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== getElement("search")) {
    event.preventDefault();
    getElement("search").focus();
  } else if (event.key === "Escape" && !event.target.matches("input, select")) {
    updateState({ topics: [] });
  }
});
getElement("search").oninput = ({ target }) => updateState({ query: target.value }, { isKeystroke: true });
getElement("search").onchange = () => (isTyping = false);
getElement("from").onchange = ({ target }) => updateState({ from: Number(target.value), to: Math.max(target.value, state.to) });
getElement("to").onchange = ({ target }) => updateState({ to: Number(target.value), from: Math.min(target.value, state.from) });
getElement("match").onchange = ({ target }) => updateState({ match: target.value });
getElement("reset").onclick = () => updateState(initialState);
getElement("close-paper").onclick = () => updateState({});
getElement("skip-link").onclick = () => getElement("filter-summary").focus();
addEventListener("popstate", restoreState);
// Mobile browsers change the window height on scroll, so only a width change re-renders.
let pageWidth = innerWidth;
addEventListener("resize", () => pageWidth !== (pageWidth = innerWidth) && renderPage());

history.scrollRestoration = "manual";
getElement("network").hidden = !map;
getElement("trend-filter").hidden = years.length < 2;
getElement("filters").hidden = getElement("page").hidden = false;
restoreState();
for (const name of countNames) setTimeout(getTopicTrends, 100, state.from, state.to, name);
setTimeout(prepareSearch, 100);
