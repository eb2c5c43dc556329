"""The figures of a survey."""

import io
import random
import sys
from itertools import combinations
from xml.etree import ElementTree

import pypdfium2
import pytest

import spacy_sasake
from spacy_sasake.survey.figures import FIGURE_NAMES, build_figure, write_figure
from tests.conftest import run_sasake
from tests.survey.test_topics import build_result, save_results

Text = pytest.importorskip("matplotlib.text").Text
MARKUP = r"$\frac{a$ <b>&"


def build_survey(papers):
    """`papers` are pairs of a year and a list of phrases."""
    return spacy_sasake.topics([build_result(*phrases, year=year) for year, phrases in papers])


def build_random_survey(seed):
    """Returns 300 papers on 8 fields, whose topics have labels of 2 to 80 characters."""
    generator = random.Random(seed)
    words = ["WWWMMM", "network", "electroencephalography", "of", "deep", "x" * 30]
    fields = [
        [" ".join([f"{f}{n}", *generator.choices(words, k=n % 4)])[:80] for n in range(15)]
        for f in "abcdefgh"
    ]
    return build_survey(
        (2000 + n % 12, [*generator.sample(fields[n % 8], 3), generator.choice(fields[n % 3])])
        for n in range(300)
    )


def render_figure(survey, name, file_format):
    output = io.BytesIO()
    write_figure(survey, name, output, file_format, max_topics=3)
    return output.getvalue()


def list_drawn_texts(figure, monkeypatch):
    """Returns each text with its box. A figure also has tick labels that it does not draw."""
    texts = {}

    def record_text(text, renderer):
        if text.get_visible() and text.get_text():
            texts[text] = text.get_window_extent(renderer)

    figure.draw_without_rendering()
    monkeypatch.setattr(Text, "draw", record_text)
    figure.set_layout_engine("none")
    figure.draw_without_rendering()
    return [(text.get_text(), box) for text, box in texts.items()]


@pytest.fixture(scope="module", name="small_survey")
def build_small_survey():
    return build_survey(
        (2000 + n // 20, [MARKUP, "fog"] if n % 20 < n // 20 * 5 else ["cloud"]) for n in range(80)
    )


@pytest.mark.parametrize(
    ("name", "max_topics", "min_label_count"),
    [("frequency", 20, 40), ("trends", 6, 12), ("map", 120, 120), ("themes", 120, 12)],
)
def test_labels_do_not_overlap_or_leave_figure(monkeypatch, name, max_topics, min_label_count):
    figure = build_figure(build_random_survey(0), name, max_topics=max_topics)
    texts = list_drawn_texts(figure, monkeypatch)
    assert len(texts) >= min_label_count
    assert [(a, b) for (a, one), (b, other) in combinations(texts, 2) if one.overlaps(other)] == []
    assert all(figure.bbox.count_contains(box.corners()) == 4 for _, box in texts)


@pytest.mark.parametrize("name", FIGURE_NAMES)
def test_user_text_stays_text_in_svg(small_survey, name):
    assert MARKUP in ElementTree.fromstring(render_figure(small_survey, name, "svg")).itertext()


def test_writes_reproducible_pdf_svg_and_png(small_survey):
    files = {kind: render_figure(small_survey, "map", kind) for kind in ("pdf", "svg", "png")}
    assert "cloud" in pypdfium2.PdfDocument(files["pdf"])[0].get_textpage().get_text_range()
    assert b"/Type3" not in files["pdf"]
    assert files["png"].startswith(b"\x89PNG")
    assert all(files[kind] == render_figure(small_survey, "map", kind) for kind in ("pdf", "svg"))


def test_command_draws_figure_of_chosen_count(tmp_path):
    lines = [build_result(name, text=f"{name}, unlike fog.") for name in ("cloud", "edge", "fog")]
    path, output = save_results(tmp_path / "in.jsonl", lines), tmp_path / "figure.svg"
    options = ["--figure", "frequency", "--count", "mentions", "--min-papers", "3"]
    assert run_sasake("topics", path, *options, "-o", output)[0] == 0
    texts = set(ElementTree.parse(output).getroot().itertext())
    assert {"fog", "Papers that mention the topic (of 3 papers)"} <= texts
    assert "cloud" not in texts


def test_bars_show_paper_counts_and_yearly_shares(small_survey):
    (axes,) = build_figure(small_survey, "frequency", min_papers=31).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["cloud"]
    assert [bar.get_width() for bar in axes.patches] == [50]
    panels = {axes.get_title("left"): axes for axes in build_figure(small_survey, "trends").axes}
    assert list(panels) == [MARKUP, "fog", "cloud"]
    assert [bar.get_height() for bar in panels["fog"].patches] == [0, 0.25, 0.5, 0.75]
    assert panels["cloud"].texts[0].get_text() == "n = 50, falling, q < 0.001"


def test_computes_callon_centrality_and_density():
    from spacy_sasake.survey.figures.networks import compute_themes

    papers = [["aa", "bb"]] * 4 + [["cc", "dd"]] * 3 + [["aa", "cc"], ["ee"]]
    first, second = compute_themes(build_survey((None, phrases) for phrases in papers).network())
    assert (first.names, first.occurrence_count, second.names) == (["aa", "bb"], 9, ["cc", "dd"])
    assert first.centrality == second.centrality == pytest.approx(10 * 1 / (5 * 4))
    assert first.density == pytest.approx(100 * 4**2 / (5 * 4) / 2)
    assert second.density == pytest.approx(100 * 3**2 / (4 * 3) / 2)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("trends", {}, "two or more years"),
        ("map", {}, "No paper has two"),
        ("themes", {}, "No paper has two"),
        ("frequency", {"min_papers": 2}, "No topic has 2 or more"),
        ("map", {"max_topics": 201}, "up to 200 topics"),
    ],
)
def test_rejects_figure_without_data(name, options, message):
    with pytest.raises(ValueError, match=message):
        build_figure(build_survey([(2020, ["fog"]), (None, ["cloud"])]), name, **options)


def test_reports_missing_glyphs_once(capsys):
    render_figure(build_survey([(2020, ["深度学习"])]), "frequency", "pdf")
    assert capsys.readouterr().err.count("font lacks") == 1


def test_error_names_plot_extra(small_survey, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ModuleNotFoundError, match=r'pip install "\.\[plot\]"'):
        build_figure(small_survey, "map")
