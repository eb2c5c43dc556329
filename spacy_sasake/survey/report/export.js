// Exports the listed papers as CSV or RIS.

const MAX_CELL_CHARACTERS = 32_000;
const RIS_TYPES = { "conference-paper": "CPAPER", "book-chapter": "CHAP", book: "BOOK", thesis: "THES", report: "RPRT", preprint: "UNPB" };

function readExportFields(paper) {
  const article = parseArticle(paper.copies[0]);
  const readText = (selector) => article.querySelector(selector)?.textContent ?? "";
  const readList = (selector) => [...article.querySelectorAll(selector)].map((element) => element.firstChild?.data.trim() ?? "");
  // Of a whole paper, the abstract is the first paragraph.
  const abstract = article.querySelector(".full-text") ? readText(".text").split("\n\n")[0] : readText(".text");
  return {
    id: article.dataset.id,
    title: readText("h3:not(.untitled)"),
    authors: readList(".authors > span"),
    year: String(paper.year ?? ""),
    venue: readText(".venue"),
    document_type: article.dataset.type ?? "",
    citation_count: String(paper.citationCount ?? ""),
    doi: readText("a"),
    abstract: abstract.length > MAX_CELL_CHARACTERS ? "" : abstract,
    author_keywords: readList(".keywords > span"),
    keyphrases: readList("button[data-phrase]"),
  };
}

/** As in writers/escaping.py, a cell that a spreadsheet would evaluate starts with an apostrophe. */
function formatCsv(rows) {
  const formatCell = (value) => `"${[value].flat().join("; ").replace(/^(?=\s*[=+\-@]|\t)/, "'").replaceAll('"', '""')}"`;
  // Excel reads a file as UTF-8 only after a byte order mark.
  return `\ufeff${[Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => `${cells.map(formatCell).join(",")}\r\n`).join("")}`;
}

/** Each value is one line, so that a text cannot start a field. */
function formatRis(rows) {
  const formatRecord = (row) => {
    const type = Object.hasOwn(RIS_TYPES, row.document_type) ? RIS_TYPES[row.document_type] : "JOUR";
    const keywords = new Map([...row.keyphrases, ...row.author_keywords].map((text) => [text.toLowerCase(), text]));
    const fields = { TY: type, ID: row.id, TI: row.title, AU: row.authors, PY: row.year, T2: row.venue, DO: row.doi, AB: row.abstract, KW: [...keywords.values()] };
    const formatField = ([tag, values]) => [values].flat().filter(Boolean).map((value) => `${tag}  - ${value.replace(/\s+/g, " ")}\r\n`);
    return `${Object.entries(fields).flatMap(formatField).join("")}ER  - \r\n\r\n`;
  };
  return rows.map(formatRecord).join("");
}

function exportPapers(extension) {
  const [formatRows, type] = { csv: [formatCsv, "text/csv"], ris: [formatRis, "application/x-research-info-systems"] }[extension];
  const href = URL.createObjectURL(new Blob([formatRows(listedPapers.map(readExportFields))], { type }));
  createHtml("a", { href, download: `papers.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
