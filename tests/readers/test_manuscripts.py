"""Formats with one paper per file: Markdown, Word, LaTeX, JATS and TEI."""

import io
import zipfile

import pytest

from spacy_sasake.readers.reading import list_input_files, read_inputs
from tests.readers.test_formats import read_content, read_single_item, write_file

TITLE, ABSTRACT = "Heat pumps in cold climates", "Heat pumps lose capacity in frost."
BODY = "Introduction\n\nHeatSim models vapour injection.\n\nMethods\n\nWe used forty homes."
REFERENCE = "Doe, A. (2001). Quantum cryptography. Example Letters 3, 1-9."


def build_zip(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def build_docx_paragraph(text, style="Normal"):
    runs = text if text.startswith("<") else f"<w:r><w:t>{text}</w:t></w:r>"
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>'


def build_docx(*paragraphs):
    style = '<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>'
    return build_zip(
        {
            "word/document.xml": f"<w:document><w:body>{''.join(paragraphs)}</w:body></w:document>",
            "word/styles.xml": f"<w:styles>{style}</w:styles>",
        }
    )


def build_docx_paper(title, heading):
    tracked = (
        "<w:r><w:t>HeatSim </w:t></w:r><w:del><w:r><w:delText>mod</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>models</w:t><w:tab/></w:r></w:ins><w:r><w:instrText>CITE</w:instrText>"
        "</w:r><w:hyperlink><w:r><w:t>vapour injection.</w:t></w:r></w:hyperlink>"
    )
    return build_docx(
        build_docx_paragraph(TITLE, title),
        build_docx_paragraph("A. Doe, Example University, Canada"),
        build_docx_paragraph("Abstract", heading),
        build_docx_paragraph(ABSTRACT),
        build_docx_paragraph("Key words: heat pump, frost."),
        build_docx_paragraph("Introduction", heading),
        build_docx_paragraph(tracked),
        build_docx_paragraph("References", heading),
        *[build_docx_paragraph(REFERENCE)] * 3,
        build_docx_paragraph("Methods", heading),
        f"<w:tbl><w:tr><w:tc>{build_docx_paragraph('We used forty homes.')}</w:tc></w:tr></w:tbl>",
    )


LATEX_BODY = r"""
\section{Introduction}\label{s}
\ours{} models % not this
\tool{vapour} injection~\citep[see][]{doe}.
\begin{equation*} x = \text{y} \end{equation*} \[ z \]
\iffalse Nor this. \fi
\begin{figure}[t]\centering\includegraphics[width=\linewidth]{a.png}\end{figure}
\begin{thebibliography}{9}\bibitem{doe} Quantum cryptography.\end{thebibliography}
\appendix
\section*{Methods}
We used forty homes.
\end{document}
Nor this.
"""
LATEX_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[utf8]{inputenc}
\newcommand{\ours}{\textsc{\name}\xspace}\def\name{HeatSim}\newcommand\tool[1]{\emph{#1}}
"""
MANUSCRIPTS = {
    "headings.md": f"# {TITLE}\n\nA. Doe, Example University\n\n## Abstract\n\n{ABSTRACT}\n\n"
    "**Keywords:** heat pump; frost\n\n## Introduction\n\nHeatSim models <b>vapour</b> injection."
    f"\n\n## References\n\n### Books\n\n{REFERENCE}\n\n<h2>Methods</h2>\n<div>We used forty\nhomes."
    "</div>\n\n<!-- Not this. -->\n",
    "front.md": f"---\ntitle: {TITLE}\nabstract: |\n  {ABSTRACT}\nkeywords: [heat pump, frost]\n"
    f"---\n\n{BODY}".replace("injection", "injection [@doe, p. 1]").replace("ds\n", "ds {#m}\n"),
    "loose-front.md": f"---\ntitle: {TITLE}\nnote: a: b\nabstract: >\n  {ABSTRACT}\nkeywords:\n"
    f"  - heat pump\n  - frost\n---\n\n{BODY}",
    "styled.docx": build_docx_paper("Title", "berschrift1"),
    "unstyled.docx": build_docx_paper("Normal", "Normal"),
    "article.tex": LATEX_PREAMBLE
    + r"""\title[Short]{Heat pumps\\ in cold climates\thanks{Funded.}}\author{A. Doe \and B. Roe}
\begin{document}\maketitle
\begin{abstract}Heat pumps lose
capacity in frost. \keywords{heat pump \and frost}\end{abstract}"""
    + LATEX_BODY,
    "elsevier.txt": LATEX_PREAMBLE
    + r"""\begin{document}\begin{frontmatter}\title{Heat pumps in cold climates}
\author[a]{A. Doe\corref{c}}\affiliation[a]{organization={Example University}}
\begin{abstract}Heat pumps lose capacity in frost.\end{abstract}
\begin{keyword}heat pump \sep frost \MSC 80A20 \sep 80M10\end{keyword}\end{frontmatter}"""
    + LATEX_BODY,
    "jats.nxml": f"<article><front><article-meta><title-group><article-title>{TITLE}"
    '</article-title></title-group><abstract abstract-type="teaser"><p>No.</p></abstract>'
    f"<abstract><title>Abstract</title><p>{ABSTRACT}</p></abstract>"
    '<kwd-group kwd-group-type="JEL"><kwd>Q4</kwd></kwd-group><kwd-group><kwd>heat pump</kwd>'
    "<kwd>frost</kwd></kwd-group></article-meta></front><body><sec><label>1</label>"
    "<title>Introduction</title><p>HeatSim models <italic>vapour</italic> injection "
    '(<xref ref-type="bibr">Doe</xref>; <xref ref-type="bibr">Roe</xref>).</p></sec></body><back>'
    f"<ref-list><ref>{REFERENCE}</ref></ref-list><app-group><app><title>Methods</title>"
    "<p>We used<disp-formula>x</disp-formula>forty homes.</p>"
    "</app></app-group></back><sub-article><body><p>A review.</p>"
    "</body></sub-article></article>",
    "grobid.tei.xml": f"<TEI><teiHeader><fileDesc><titleStmt><title>{TITLE}</title></titleStmt>"
    "</fileDesc><profileDesc><textClass><keywords><term>heat pump</term><term>frost</term>"
    f"</keywords></textClass><abstract><div><p>{ABSTRACT}</p></div></abstract></profileDesc>"
    "</teiHeader><text><body><div><head>Introduction</head><p>HeatSim models vapour injection"
    '<ref type="bibr">[1]</ref>.</p></div><div><head>Methods</head><p>We used forty homes.</p>'
    "</div></body></text></TEI>",
}


@pytest.mark.parametrize("name", MANUSCRIPTS)
def test_extracts_manuscript_parts(tmp_path, name):
    (paper,), notices = read_content(tmp_path, name, MANUSCRIPTS[name])
    assert paper.id.removesuffix("#1") == str(tmp_path / name)
    assert paper[1:5] == (TITLE, ABSTRACT, BODY, ["heat pump", "frost"])
    assert not notices


def test_unstructured_manuscript_returns_only_body(tmp_path):
    text = "Abstract algebra is old.\n\nIt is useful."
    assert read_single_item(tmp_path, "a.md", text)[1:4] == ("", "", text)
    assert read_single_item(tmp_path, "a.tex", text)[1:4] == ("", "", text)
    assert (
        read_single_item(
            tmp_path, "a.docx", build_docx(*map(build_docx_paragraph, text.split("\n")))
        ).body
        == text
    )


def test_latex_includes_only_tex_files_in_document_directory(tmp_path):
    (directory := tmp_path / "paper").mkdir()
    secret = write_file(tmp_path, "secret.tex", "Secret")
    (directory / "link.tex").symlink_to(secret)
    write_file(directory, "notes.txt", "Secret")
    part = write_file(directory, "part.tex", r"Two \input{part}\input{main}")
    names = ["../secret", secret, "link", "notes.txt", "missing"]
    text = r"One \input{part} three" + "".join(rf"\include{{{name}}}" for name in names)
    (paper,), notices = read_content(directory, "main.tex", text)
    assert paper.body == "One Two three"
    assert len(notices) == len(names)
    assert list_input_files([directory / "main.tex"]) == [directory / "main.tex", part]


@pytest.mark.parametrize("is_cyclic", [False, True])
def test_rejects_exponential_latex_includes(tmp_path, is_cyclic):
    for index in range(30):
        targets = range(30) if is_cyclic else [index + 1] * 2
        write_file(tmp_path, f"{index}.tex", "".join(rf"A \input{{{n}}}" for n in targets))
    (failure,) = read_inputs([tmp_path / "0.tex"])
    assert "over the limit of 1,000 included files" in failure.message


def test_reports_repeated_missing_include_once(tmp_path):
    write_file(tmp_path, "part.tex", r"two \input{missing}")
    (paper,), notices = read_content(tmp_path, "main.tex", "One " + r"\input{part}" * 3)
    assert (paper.body, len(notices)) == ("One two two two", 1)
