"""Text that an author hid in a Word, LaTeX or Markdown file is not read."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_sasake.readers.papers import build_paper_text
from spacy_sasake.readers.reading import read_inputs
from tests.conftest import ROOT
from tests.readers.test_formats import read_single_item, write_file
from tests.readers.test_manuscripts import build_docx_paragraph, build_zip

FILES = ROOT / "tests/files"


@pytest.mark.parametrize(
    ("name", "ending"), [("hidden.docx", "frost. Visible."), ("hidden.tex", "one. Visible two.")]
)
def test_excludes_hidden_text_from_files(name, ending):
    (paper,) = read_inputs([FILES / name])
    assert build_paper_text(paper).endswith(ending)
    assert "SECRET" not in build_paper_text(paper)


STYLES = {
    "Hidden": "<w:rPr><w:vanish/></w:rPr>",
    "Derived": '<w:basedOn w:val="Hidden"/>',
    "Shown": '<w:basedOn w:val="Hidden"/><w:rPr><w:vanish w:val="0"/></w:rPr>',
    "Cycle": '<w:basedOn w:val="Cycle"/>',
    "Banner": '<w:pPr><w:shd w:val="clear" w:fill="000080"/></w:pPr>',
}


@pytest.mark.parametrize(
    ("style", "properties", "is_visible"),
    [
        ("Normal", '<w:vanish w:val="true"/>', False),
        ("Normal", '<w:vanish w:val="false"/>', True),
        ("Normal", '<w:rStyle w:val="Derived"/>', False),
        ("Normal", '<w:rStyle w:val="Hidden"/><w:vanish w:val="off"/>', True),
        ("Normal", "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange><w:webHidden/>", True),
        ("Derived", "", False),
        ("Derived", '<w:vanish w:val="0"/>', True),
        ("Hidden", '<w:rStyle w:val="Derived"/>', True),
        ("Shown", "", True),
        ("Cycle", "", True),
        ("Normal", '<w:sz w:val="2"/>', False),
        ("Normal", '<w:color w:val="FFFFFF"/>', False),
        ("Normal", '<w:color w:val="FFFFFF"/><w:highlight w:val="black"/>', True),
        ("Banner", '<w:color w:val="FFFFFF"/>', True),
    ],
)
def test_resolves_word_run_visibility(tmp_path, style, properties, is_visible):
    run = f"<w:r><w:rPr>{properties}</w:rPr><w:t>Two</w:t></w:r>"
    styles = "".join(f'<w:style w:styleId="{key}">{xml}</w:style>' for key, xml in STYLES.items())
    members = {
        "word/document.xml": (
            f"<w:document>{build_docx_paragraph('One')}"
            f"{build_docx_paragraph(run, style)}</w:document>"
        ),
        "word/styles.xml": f"<w:styles>{styles}</w:styles>",
    }
    assert (
        read_single_item(tmp_path, "a.docx", build_zip(members)).body
        == "One" + "\n\nTwo" * is_visible
    )


@pytest.mark.parametrize(
    "tex",
    [
        r"\todo[inline]{No {no}.}\fxnote{No}\marginpar{No}two",
        r"\newcommand{\todo}[1]{\textcolor{red}{#1}}\todo{No}two",
        r"\newcommand{\bob}[1]{\todo[color=red]{Bob: #1}}\bob{No}two",
        "\\phantom{No\n\nno}\\replaced{two}{No}\\deleted{No}",
        r"\textcolor{white}{No}{\color{white} No}\colorbox{black}{\textcolor{white}{two}}",
        r"\iffalse No \ifx\a\b No \else No \fi $a \iff b$ \ifthenelse{a}{b}{c} \else two\fi",
        r"\if 0 No \else two\fi",
        r"\def\blind{0}\if1\blind No \fi \if0\blind two\fi",
        r"\def\level{1}\ifnum\level>1 No \else two\fi",
        r"\newif\ifdraft \ifdraft No \fi \drafttrue \ifdraft two\else No \fi",
        r"\let\ifdraft\iffalse \unless\ifdraft two\else No \fi",
        r"\newif\ifdraft \newcommand{\note}[1]{\ifdraft #1\fi}\note{No}\drafttrue\note{two}",
        r"\newif\ifa \ifa\def\note#1{}\else\def\note#1{#1}\fi \iffalse\def\note#1{No}\fi\note{two}",
        r"\newif\ifdraft \newcommand{\unused}{\drafttrue}\ifdraft No \else two\fi",
        r"\def\hide{\iffalse}\hide No \fi two",
        r"\def\final{}\ifdefined\draft No \fi \ifx\final\undefined No \else two\fi",
        r"\newtoggle{long}\iftoggle{long}{No}{\toggletrue{long}\iftoggle{long}{two}{No}}",
        r"\newboolean{a}\setboolean{a}{false}\ifthenelse{\boolean{a}}{No}{two}",
        r"\ifpdf two\fi",
        r"\excludecomment{draft}\begin{draft}No \iffalse\end{draft}two",
        r"\newenvironment{draft}{\comment}{\endcomment}\begin{draft}No\end{draft}two",
        r"\begin{verbatim}\iffalse\end{verbatim}two",
        r"\iffalse\title{No}\end{document}\fi two",
    ],
)
def test_excludes_hidden_latex_text(tmp_path, tex):
    assert (
        build_paper_text(read_single_item(tmp_path, "a.tex", f"One {tex}{{}} three"))
        == "One two three"
    )


def build_conditional(parts):
    (test, value), (true_tex, true_words), (false_tex, false_words) = parts
    return rf"{test} {true_tex} \else {false_tex} \fi ", true_words if value else false_words


TESTS = [(r"\iftrue", True), (r"\iffalse", False), (r"\if0", False), (r"\ifdraft", False)]
WORDS = st.sampled_from(["moth", "hedge", "farm"]).map(lambda word: (word, [word]))


@given(
    case=st.recursive(
        WORDS,
        lambda inner: st.tuples(st.sampled_from(TESTS), inner, inner).map(build_conditional),
        max_leaves=8,
    )
)
def test_evaluates_nested_conditionals(tmp_path, case):
    tex, expected = case
    assert read_single_item(tmp_path, "a.tex", rf"\newif\ifdraft {tex}").body.split() == expected


def test_rejects_unclosed_false_conditional(tmp_path):
    (error,) = read_inputs([write_file(tmp_path, "a.tex", r"One \iffalse two")])
    assert r"has no \fi" in error.message


def test_reads_conditionally_included_file_up_to_endinput(tmp_path):
    write_file(tmp_path, "part.tex", "two\n\\endinput\nNo")
    tex = r"One \iffalse\input{part}\else\input{part}\fi three"
    assert read_single_item(tmp_path, "a.tex", tex).body == "One two three"


@pytest.mark.parametrize(
    "markdown",
    [
        "<!-- No\n\n# No <!-- no\n\nno --> two",
        "\n\n<!-- No -->    two",
        "\n\n[//]: # (No)\n\ntwo",
        '<span style="color: red; display:none">No <span>no</span> no</span> two',
        "\n\n<div hidden>\n\n# No\n\n<div>No</div>\n\nNo\n\n</div>\n\ntwo",
        '<template>No</template><font color="white">No</font> two',
        '<span title="a hidden word" style="opacity: 0.5">two</span>',
        "\n\n```\n<!--\n```\n\ntwo <!-- No -->",
    ],
)
def test_excludes_hidden_markdown_html(tmp_path, markdown):
    paper = read_single_item(tmp_path, "a.md", f"One {markdown} three")
    assert build_paper_text(paper).split() == ["One", "two", "three"]
