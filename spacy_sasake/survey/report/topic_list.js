// The list of topics, which grows as it scrolls.

const TOPIC_PAGE_SIZE = 60;
const ARROWS = { rising: "▲", falling: "▼" };
let createTopicRows;

/** Returns a row of a bar list. `counts` are its columns, and `share` is the bar's length. */
function createTopicRow(topic, counts, share, trend) {
  const button = createHtml("button", { "data-topic": topic, tabindex: -1 }, createHtml("span", {}, data.names[topic]));
  if (trend) button.firstChild.append(createHtml("small", { class: trend, title: trend, role: "img", "aria-label": trend }, ARROWS[trend]));
  button.append(createHtml("span", { class: "counts" }, ...counts.map((count) => createHtml("small", {}, formatNumber(count)))));
  button.style.setProperty("--share", `${100 * share}%`);
  const label = `Combine with ${data.names[topic]}`;
  return createHtml("li", {}, button, createHtml("button", { class: "combine", "data-combine": topic, tabindex: -1, title: label, "aria-label": label }, "+"));
}

/** Replaces the rows only if an argument changed, so that selecting a topic keeps the scroll position. */
const renderTopicList = cacheLastResult((counts, trends, trend, query) => {
  const sizes = counts[state.count];
  const getTrend = (topic) => trends.get(topic)?.trend ?? "";
  const ranked = rankIndices(sizes).filter((topic) => (trend ? getTrend(topic) === trend : !isGeneric(topic, state.count)));
  const matchesQuery = parseQuery(query);
  const topics = matchesQuery ? [...new Set([...ranked.filter((topic) => matchesQuery(getSearchNames(topic))), ...ranked])] : ranked;
  createTopicRows = (offset) => {
    getElement("more-topics").hidden = offset + TOPIC_PAGE_SIZE >= topics.length;
    const createRow = (topic) => createTopicRow(topic, countNames.map((name) => counts[name][topic]), sizes[topic] / sizes[ranked[0]], getTrend(topic));
    return topics.slice(offset, offset + TOPIC_PAGE_SIZE).map(createRow);
  };
  getElement("topic-scroller").scrollTop = 0;
  getElement("topic-count").textContent = formatNumber(topics.length);
  getElement("topic-list").replaceChildren(...createTopicRows(0));
});

function renderMoreTopics() {
  const list = getElement("topic-list");
  list.append(...createTopicRows(list.childElementCount));
  markSelectedTopics(list);
}

/** Sets `aria-pressed` on the topic buttons of a bar list, and gives it one tab stop. */
function markSelectedTopics(list) {
  const buttons = [...list.querySelectorAll("[data-topic]")];
  for (const button of buttons) {
    const isSelected = String(state.topics.includes(Number(button.dataset.topic)));
    if (button.ariaPressed !== isSelected) button.setAttribute("aria-pressed", isSelected);
  }
  if (buttons.length && !list.querySelector("[tabindex='0']")) buttons[0].tabIndex = 0;
}

function moveFocus(button, options) {
  button.closest(".bar-list").querySelector("[tabindex='0']").tabIndex = -1;
  updateElement(button, { tabindex: 0 }).focus(options);
}

getElement("more-topics").onclick = renderMoreTopics;
getElement("topic-scroller").onscroll = ({ target }) => target.scrollHeight - target.scrollTop < 2 * target.clientHeight && renderMoreTopics();
document.addEventListener("keydown", (event) => {
  const sibling = { ArrowUp: "previousSibling", ArrowDown: "nextSibling" }[event.key];
  if (!sibling || !event.target.matches(".bar-list [data-topic]")) return;
  event.preventDefault();
  moveFocus(event.target.parentNode[sibling]?.firstChild ?? event.target);
});
