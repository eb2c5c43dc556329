// The embedded data, and counts over it. A topic, an author and a venue are indices into `data`.

const data = JSON.parse(getElement("data").textContent);
const records = [...getElement("records").children];
const papers = data.papers.map(([year, phrases, copies, authors, venues, citationCount], index) => ({ index, year, phrases, copies, authors, venues, citationCount }));
const years = [...getElement("from").options].map((option) => Number(option.value));
const countLabels = new Map(data.countLabels);
const countNames = [...countLabels.keys()];
const genericTopics = new Set(data.genericTopics);
/** Whether `topic` is a word such as "data", which is no topic when mentions are counted. */
const isGeneric = (topic, countName) => countName === "mentions" && genericTopics.has(topic);

/** Counts, for each index below `length`, the papers of `subset` that have it in `getIndices(paper)`. */
function countPapers(subset, length, getIndices) {
  const counts = new Uint32Array(length);
  for (const paper of subset) for (const index of getIndices(paper)) counts[index]++;
  return counts;
}

const countTopics = (subset, countName) => countPapers(subset, data.names.length, ({ index }) => data.paperTopics[countName][index]);

function countYears(subset) {
  const counts = new Map(years.map((year) => [year, 0]));
  for (const { year } of subset) if (year !== null) counts.set(year, counts.get(year) + 1);
  return counts;
}

/** Returns the indices of the non-zero `counts`, by descending count. */
function rankIndices(counts) {
  const indices = [];
  for (let index = 0; index < counts.length; index++) if (counts[index]) indices.push(index);
  return indices.sort((one, other) => counts[other] - counts[one]);
}

/** Returns a function that calls `onWeight` with each topic of a paper and its weight. */
const getWeightVisitor = cacheLastResult(() => {
  const countName = countNames.includes("mentions") ? "mentions" : "keyphrases";
  const idf = Float64Array.from(countTopics(papers, countName), (count) => Math.log(1 + papers.length / Math.max(count, 1)));
  // A keyphrase weighs twice as much as a topic that is only mentioned.
  return ({ index }, onWeight) => {
    const keyphrases = data.paperTopics.keyphrases[index];
    for (const topic of keyphrases) onWeight(topic, 2 * idf[topic]);
    for (const topic of data.paperTopics[countName][index]) if (!keyphrases.includes(topic)) onWeight(topic, idf[topic]);
  };
});

/** Returns up to `limit` other papers, by descending cosine of their IDF-weighted topics with those of `paper`. */
function findSimilarPapers(paper, limit) {
  const [visitWeights, weights] = [getWeightVisitor(), new Float64Array(data.names.length)];
  visitWeights(paper, (topic, weight) => (weights[topic] = weight));
  const scores = papers.map((other) => {
    let [product, squaredNorm] = [0, 0];
    visitWeights(other, (topic, weight) => {
      product += weight * weights[topic];
      squaredNorm += weight * weight;
    });
    return other === paper || !product ? 0 : product / Math.sqrt(squaredNorm);
  });
  return rankIndices(scores).slice(0, limit).map((index) => papers[index]);
}

/** The markup was escaped when the page was written. */
function parseArticle(record) {
  return Object.assign(createHtml("div"), { innerHTML: records[record].textContent }).firstElementChild;
}

const getPaperTitle = (paper) => parseArticle(paper.copies[0]).querySelector("h3").textContent;
