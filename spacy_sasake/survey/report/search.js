// The queries of survey/query.py, which here also match authors, ids and DOIs. A browser test compares the two.

const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&#39;": "'", "&#34;": '"' };
const TOKEN_PATTERN = /[\p{L}\p{N}_]+(?:[+#]+(?![\p{L}\p{N}_]))?|[^\s/'’‐‑–-]/gu;
const DOI_PATTERN = /(?:https?:\/\/[^\s/]+\/|(?:dx\.)?doi\.org\/|doi:\s*)?(10\.\d+(?:\.\d+)*(?:\/|%2f)(?:[^\s()"]|\([^\s()]*\))+)/i;
const QUERY_TOKEN_PATTERN = new RegExp(`"[^"]*"?|[()]|${DOI_PATTERN.source}|[^\\s()"]+`, "gi");
const compileRules = (rules) => rules.map(([pattern, replacement]) => [new RegExp(pattern, "g"), replacement]);
const [pluralEndings, britishSpellings] = [data.words.pluralEndings, data.words.britishSpellings].map(compileRules);
const [irregularNouns, symbolNames] = [data.words.irregularNouns, data.words.symbolNames].map((table) => new Map(Object.entries(table)));
const searchNames = [];

function singularizeWord(word) {
  const lower = word.toLowerCase();
  if (word.length > 2 && word.endsWith("s") && word.slice(0, -1) === word.slice(0, -1).toUpperCase() && word !== lower) return lower.slice(0, -1);
  if (irregularNouns.has(lower)) return irregularNouns.get(lower);
  const rule = word.length > 3 && lower.endsWith("s") && pluralEndings.find(([pattern]) => lower.search(pattern) >= 0);
  return rule ? lower.replace(...rule) : lower;
}

const normalizeToken = cacheResults((token) => {
  const word = singularizeWord(token).replace(/[^a-z\d]/gu, (symbol) => symbolNames.get(symbol) ?? symbol);
  return britishSpellings.reduce((text, rule) => text.replace(rule[0], rule[1]), word);
});

/** Returns the tokens of a run of characters between spaces, each followed by a space. Most runs recur, so this is cached. */
const tokenizeRun = cacheResults((run) => {
  const tokens = run.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replaceAll("ß", "ss").match(TOKEN_PATTERN) ?? [];
  const joinTokens = (parts) => (parts.length ? `${parts.join(" ")} ` : "");
  return { written: joinTokens(tokens).toLowerCase(), normalized: joinTokens(tokens.map((token) => normalizeToken(token))) };
});

/** Returns the tokens of `text` between spaces, as `written` (in lower case) and `normalized`. */
function buildSearchText(text) {
  const runs = text.split(" ").map((run) => tokenizeRun(run));
  return { written: ` ${runs.map((run) => run.written).join("")}`, normalized: ` ${runs.map((run) => run.normalized).join("")}`, dois: [] };
}

const getSearchNames = (topic) => (searchNames[topic] ??= buildSearchText([data.names[topic], ...(data.variants[topic] ?? [])].join(" ; ")));

/** Reads the articles' markup as a string, which is several times faster than parsing it. */
function getSearchText(paper) {
  if (!paper.searchText) {
    const markup = paper.copies.map((copy) => records[copy].textContent).join("");
    const decodeText = (text) => text.replace(/&[#\w]+;/g, (name) => ENTITIES[name]);
    const text = markup.replace(/<\/?mark[^>]*>/g, "").replace(/<(small|summary|a)\b.*?<\/\1>|<[^>]*>/gs, " ; ");
    // "Smith, Jane" is also found as "Jane Smith" and "Smith Jane".
    const authors = paper.authors.map((author) => data.authors[author].split(",")).flatMap((parts) => [parts.join(" "), parts.reverse().join(" ")]);
    paper.searchText = buildSearchText([decodeText(text), ...authors].join(" ; "));
    paper.searchText.dois = [...markup.matchAll(/<a [^>]*>([^<]*)/g)].map((match) => decodeText(match[1]).toLowerCase());
  }
  return paper.searchText;
}

/** Builds the search text of all papers in background batches, starting at index `offset`. */
function prepareSearch(offset = 0) {
  papers.slice(offset, offset + 40).forEach(getSearchText);
  if (offset + 40 < papers.length) setTimeout(prepareSearch, 0, offset + 40);
}

function compileTerm(term) {
  const compileWildcards = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("__", "\\S*");
  const text = term.replaceAll('"', "").replace(/[.,;:]$/, "").replace(/\*+/g, "__");
  const { written, normalized } = buildSearchText(text);
  if (text.search(DOI_PATTERN) === 0) {
    const doi = text.match(DOI_PATTERN)[1].replace(/%([\da-f]{2})/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));
    const pattern = new RegExp(`^${compileWildcards(doi.toLowerCase())}$`);
    return (searchText) => searchText.dois.some((other) => pattern.test(other)) || searchText.normalized.includes(normalized);
  }
  if (!term.includes("*")) return (searchText) => searchText.normalized.includes(normalized);
  const pattern = new RegExp(compileWildcards(written));
  return (searchText) => pattern.test(searchText.written);
}

/** Returns a predicate on search texts, or null for a query without terms. An unfinished query is completed. */
function parseQuery(query) {
  const tokens = (query.replace(/[“”„]/g, '"').match(QUERY_TOKEN_PATTERN) ?? []).reverse();
  const peekToken = () => tokens.at(-1)?.toUpperCase() ?? "";
  const acceptToken = (expected) => peekToken() === expected && tokens.pop();
  const combineOperands = (method, operands) => {
    const present = operands.filter(Boolean);
    return present.length ? (text) => present[method]((operand) => operand(text)) : null;
  };
  const parseOperand = () => {
    if (["OR", ")", ""].includes(peekToken()) || acceptToken("AND")) return null;
    if (acceptToken("NOT")) {
      const operand = parseOperand();
      return operand && ((text) => !operand(text));
    }
    const token = tokens.pop();
    if (token === "(") return parseDisjunction();
    return /[\p{L}\p{N}]/u.test(token) ? compileTerm(token) : null;
  };
  const parseDisjunction = () => {
    const alternatives = [];
    do {
      const operands = [];
      while (!["OR", ")", ""].includes(peekToken())) operands.push(parseOperand());
      alternatives.push(combineOperands("every", operands));
    } while (acceptToken("OR"));
    acceptToken(")");
    return combineOperands("some", alternatives);
  };
  const groups = [];
  while (tokens.length) groups.push(parseDisjunction());
  return combineOperands("every", groups);
}
