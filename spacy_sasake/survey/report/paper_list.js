// The list of papers, with each one's similar papers and navigation between its mentions.

const PAGE_SIZE = 20;
const MAX_PRINTED_PAPERS = 200;
const MAX_SIMILAR_PAPERS = 5;
let listedPapers = [];

/** Its argument identifies the selection, so that a resize or the trend filter keeps what the reader opened. */
const clearPaperList = cacheLastResult(() => getElement("paper-list").replaceChildren());

function renderPaperList(subset, paperCount = PAGE_SIZE) {
  listedPapers = subset;
  clearPaperList(JSON.stringify({ ...state, trend: "" }));
  renderMorePapers(paperCount - getElement("paper-list").childElementCount);
}

function renderMorePapers(paperCount) {
  const list = getElement("paper-list");
  const articles = listedPapers.slice(list.childElementCount, list.childElementCount + paperCount).map(createArticle);
  list.append(...articles);
  getElement("show-more").hidden = getElement("print-note").hidden = list.childElementCount === listedPapers.length;
  getElement("print-note").textContent = `These are the first ${list.childElementCount} of ${formatCount(listedPapers.length, "paper")}.`;
  return articles;
}

function createArticle(paper) {
  const [article, ...duplicates] = paper.copies.map(parseArticle);
  for (const element of article.querySelectorAll("[data-phrase]")) {
    const topic = paper.phrases[element.dataset.phrase];
    if (element.matches("button")) updateElement(element, { "data-topic": topic, "aria-pressed": state.topics.includes(topic) });
    else element.classList.toggle("selected", state.topics.includes(topic));
  }
  const fullText = article.querySelector(".full-text");
  if (fullText?.querySelector("mark")) fullText.firstChild.after(createMentionNavigation(article, paper));
  if (papers.length > 1) article.append(createSimilarPapers(paper));
  if (duplicates.length) {
    for (const copy of duplicates) for (const button of copy.querySelectorAll("button")) button.disabled = true;
    article.append(createHtml("details", {}, createHtml("summary", {}, `${formatCount(duplicates.length, "duplicate")}, not counted`), ...duplicates));
  }
  return article;
}

function createSimilarPapers(paper) {
  const list = createHtml("ol");
  const details = createHtml("details", { class: "similar" }, createHtml("summary", {}, "Similar papers"), list);
  const createRow = (other) => createHtml("li", {}, createHtml("button", { "data-paper": other.index }, getPaperTitle(other), " ", createHtml("small", {}, other.year ?? "")));
  const renderList = () => {
    const rows = findSimilarPapers(paper, MAX_SIMILAR_PAPERS).map(createRow);
    list.replaceChildren(...(rows.length ? rows : [createHtml("small", {}, "No other paper has any of its topics.")]));
  };
  details.firstChild.addEventListener("click", renderList, { once: true });
  if (state.paper !== null) {
    renderList();
    details.open = true;
  }
  return details;
}

/** Returns a toolbar that steps through the mentions of one keyphrase of `article`, or of all. */
function createMentionNavigation(article, paper) {
  const createOption = ({ dataset, firstChild }) => createHtml("option", { value: dataset.phrase }, firstChild.data);
  const options = [...article.querySelectorAll("button[data-phrase]")].map(createOption);
  const select = createHtml("select", { "aria-label": "Keyphrase to find" }, createHtml("option", { value: "" }, "All keyphrases"), ...options);
  select.selectedIndex = paper.phrases.findIndex((topic) => state.topics.includes(topic)) + 1;
  const status = createHtml("small", { role: "status" });
  let marks, index;
  const showMention = (newIndex) => {
    marks?.[index]?.classList.remove("current");
    marks = article.querySelector(".text").querySelectorAll(`mark${select.value && `[data-phrase="${select.value}"]`}:not(.continued)`);
    index = newIndex;
    status.textContent = marks[index] ? `${index + 1} of ${marks.length}` : formatCount(marks.length, "mention");
    marks[index]?.classList.add("current");
    marks[index]?.scrollIntoView({ block: "center" });
  };
  const createStepButton = (label, step) => {
    const onclick = () => showMention(((index ?? -Math.max(step, 0)) + step + marks.length) % marks.length);
    return Object.assign(createHtml("button", { class: "button" }, label), { onclick });
  };
  select.onchange = () => showMention(null);
  showMention(null);
  return createHtml("nav", { "aria-label": "Mentions" }, select, createStepButton("Previous", -1), createStepButton("Next", 1), status);
}

getElement("show-more").onclick = () => updateElement(renderMorePapers(PAGE_SIZE)[0], { tabindex: -1 }).focus({ preventScroll: true });
addEventListener("beforeprint", () => renderMorePapers(MAX_PRINTED_PAPERS - getElement("paper-list").childElementCount));
