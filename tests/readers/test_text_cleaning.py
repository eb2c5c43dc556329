"""Cleaning removes markup and copyright notices, and keeps all prose."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import TEXTS
from tests.readers.test_formats import read_single_item

PROSE = "Heat pumps lose capacity in frost. We test them in forty homes."


def read_abstract(directory, text):
    return read_single_item(
        directory, "a.jsonl", json.dumps({"title": "T", "abstract": text})
    ).abstract


def read_bibtex_title(directory, tex):
    return read_single_item(directory, "a.bib", f"@article{{a, title = {{{tex}}}}}").title


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("CO<inf>2</inf> in <I>E. coli</I>", "CO2 in E. coli"),
        ("&lt;i&gt;E. coli&lt;/i&gt; &amp;amp; &#945;&beta; &#x3b3;", "E. coli & αβ γ"),
        ('See <a href="http://example.org">our site</a>.', "See our site."),
        ("<p>One.</p><p>Two.</p>", "One.\n\nTwo."),
        ("One.<p>Two.<br>Three.", "One.\n\nTwo.\n\nThree."),
        ("<h4>Background</h4>Little is known.", "Background: Little is known."),
        (
            "<jats:sec>\n  <jats:title>Aim</jats:title>\n  <jats:p>To\n   see.</jats:p></jats:sec>",
            "Aim: To see.",
        ),
        (
            "<jats:tex-math>$$x$$</jats:tex-math><mml:math><mml:mi>x</mml:mi></mml:math> grows",
            "x grows",
        ),
        ("A <!-- note -->gap", "A gap"),
        (r"An \emph{exact}, {\bf fast} and $\textit{new}$ way", "An exact, fast and new way"),
        (r"At \documentclass{minimal} \begin{document}5\end{document} K", "At 5 K"),
        (r"At $\sim$10 K, $5 buys $k$-means", "At ∼10 K, $5 buys k-means"),
        (r"From $5 to $9 for $\alpha$ rays", "From $5 to $9 for α rays"),
        (r"Erd\H{o}s and G{\"o}del, Poincar\'e", "Erdős and Gödel, Poincaré"),
        (r"Navier--Stokes flow~\citep[p. 2]{doe} at 5\% CO_{2}", "Navier–Stokes flow at 5% CO2"),
        (r"TNF\alpha and \(x_1\) in C:\data\beta", r"TNFα and x1 in C:\data\beta"),
        (r"\textbf{A \mine{new} $L^2$ norm}", "A new L2 norm"),
        ("AbstractSoil is wet.", "Soil is wet."),
        ("AbstractAimsTo see.Results12 died.", "Aims: To see. Results: 12 died."),
        (
            "BACKGROUNDSoil is wet.RESULTSA few died.",
            "BACKGROUND: Soil is wet. RESULTS: A few died.",
        ),
        (
            "PurposeTo see. Materials and methodsWe dig.Future directionsNone yet.",
            "Purpose: To see. Materials and methods: We dig. Future directions: None yet.",
        ),
        (
            "Background Soil is wet. Methods We dig. Data Mining helps. Results It dries.",
            "Background: Soil is wet. Methods: We dig. Data Mining helps. Results: It dries.",
        ),
        ("We give **HeatSim**.", "We give HeatSim."),
        ("\x1b[31mele\xadment\x1b[0m\xa0cafe\u0301\0 \ud83d", "element café \ufffd"),
    ],
)
def test_removes_markup(tmp_path, marked, plain):
    assert read_abstract(tmp_path, marked) == plain


@pytest.mark.parametrize(
    "text",
    [
        "If a<b and c>d, then a<b>c, and p<0.05 while n>3.",
        "The mean <p> and <k> of List<T> grow.",
        "Models write <think>steps</think> first.",
        "R&D; AT&T; x&para=1 and 2**n**2, with **p<0.01 and **q.",
        "Copyright law is old. Copyright of images is the property of their makers.",
        "We study reform. Copyright 1976 reforms changed how courts judge fair use.",
        "We ask what the phrase means. All rights reserved to the states are listed.",
        "We used Matlab© and SPSS© 2020 for every test that we ran.",
        "We had three groups. (c) 2000 patients took the placebo.",
        "The sign © marks a work. © notices were once required by law.",
        "This is an open access article count, drawn from nine databases.",
        "It costs $5-$10, US$ 7 (p=0.1) or US$ 9, 5$/kg or 9$/kg, and $3M--$4M in all.",
        "Set $HOME/$USER, $MY_PATH and $OTHER; Ke$ha and A$AP earn $$$.",
        r"Open C:\Users\alpha\notes.txt or \\server\pi, match \d+\s*\n, or take A\B and yes\no.",
        r"The patient\'s \"own\" view of the set {a, b} is ~5 times wider.",
        "AIM2 senses DNA. ResultSet objects leak. DesignBuilder models homes.",
        "MethodBox shares data. We test MethodBox in schools.",
        "Results From Ohio show gains. Methods differ.",
        "We ask who owns art. Copyright law is old.",
        "We compare (a) grids and (b) trees. (c) Monte Carlo.",
        "We study reuse. This article examines works licensed under Creative Commons terms.",
        "We dosed rats. This work was carried out under a Home Office licence.",
        "We compare terms. Creative Commons licences spread fastest.",
        "We give a solver. The code is released under the MIT license.",
        "We review reports. Published by Kojunsha, the list covers all teachers.",
        *TEXTS[:3],
    ],
)
def test_keeps_prose_unchanged(tmp_path, text):
    assert read_abstract(tmp_path, text) == text


@pytest.mark.parametrize(
    "notice",
    [
        "© 2021 Elsevier B.V. All rights reserved.",
        "(C) 2015 Elsevier Ltd. All rights reserved.",
        "(c) 2007 Wiley Periodicals, Inc.",
        "2020 Elsevier Ltd. All rights reserved.",
        "Copyright © 2004 John Wiley & Sons, Ltd.",
        "Copyright (C) 2019, Example University. Production and hosting by Elsevier B.V.",
        "Copyright 2023 Doe et al.",
        "Copyright: © 2020 Doe et al. This is an open access article distributed under the terms "
        "of the Creative Commons Attribution License, which permits unrestricted use.",
        "Crown Copyright © 2012 Published by Elsevier Ltd. All rights reserved.",
        "Published by Elsevier Inc.",
        "© The Author(s) 2024.",
        "©2019 IEEE",
        "© Springer-Verlag Berlin Heidelberg 2010.",
        "© 2022 by the authors. Licensee MDPI, Basel, Switzerland.",
        "© 2020, The Author(s), under exclusive licence to Springer-Verlag GmbH Germany, part of "
        "Springer Nature.",
        "© Author(s) (or their employer(s)) 2021. No commercial re-use. See rights and "
        "permissions. Published by BMJ.",
        "© The Author(s) 2019. Published by Oxford University Press on behalf of the Example "
        "Society. All rights reserved. For permissions, please e-mail: someone@example.org.",
        "© 2018 Universidad de Ejemplo, Facultad del Mar. Todos los derechos reservados.",
        "© 2016 Copyright held by the owner/author(s). Publication rights licensed to ACM.",
        "(C) 2017 The Authors. Published by Elsevier Ltd. This is an open access article under the "
        "CC BY-NC-ND license (http://creativecommons.org/licenses/by-nc-nd/4.0/).",
        "© 2019 The Authors. Published by Elsevier Ltd. Peer-review under responsibility of the "
        "scientific committee of the conference.",
        "This article is protected by copyright. All rights reserved.",
        "(PsycInfo Database Record (c) 2022 APA, all rights reserved).",
        "[ABSTRACT FROM AUTHOR]",
        "&copy; 2021 Example Press",
        "ª 2014 Elsevier Ltd. All rights reserved.",
        "[Copyright &y& Elsevier]",
        "Copyright Example University Press.",
        "2020 The Authors.",
        "2021 Example Chemical Society.",
        "This journal is © The Example Society 2020.",
        "This is an open-access paper under the CC BY license.",
        "This article is an open access article distributed under the terms of the CC BY license.",
        "Open Access. CC BY 4.0.",
        "U.S. Government work not protected by U.S. copyright.",
        "Published 2019. This article is a U.S. Government work and is in the public domain in the "
        "USA.",
        "This paper is made available under the terms of the CC-BY 4.0 licence. To view a copy of "
        "this licence, visit example.org.",
        "Published under license by Example Publishing Ltd.",
    ],
)
def test_removes_trailing_notice(tmp_path, notice):
    assert read_abstract(tmp_path, f"{PROSE} {notice}") == PROSE


@pytest.mark.parametrize(
    "text",
    [
        f"© 2019 Elsevier B.V.{PROSE}",
        f"© 2019 Elsevier Ltd{PROSE}",
        f"© 2019 Elsevier B.V. {PROSE}",
        f"© 2020, Springer Nature Switzerland AG. {PROSE}",
        f"© 2018 IEEE.{PROSE}",
        f"© 2018 The Authors {PROSE}",
        f"{PROSE}© 2018 IEEE.",
        PROSE.replace(". We", ". © 2019 Example Press. We"),
    ],
)
def test_keeps_prose_adjacent_to_notice(tmp_path, text):
    assert read_abstract(tmp_path, text) == PROSE


def test_keeps_notice_text_in_title(tmp_path):
    assert (
        read_single_item(tmp_path, "a.csv", "title\nAll rights reserved.").title
        == "All rights reserved."
    )


@pytest.mark.parametrize(
    ("tex", "plain"),
    [
        (r"{{BERT}} in \mbox{\textsc{Deep} \unknown{nets}{too}}", "BERT in Deep netstoo"),
        (
            r"Schr{\"o}dinger, Poincar\'e, Fran\c{c}ois, Erd\H os",
            "Schrödinger, Poincaré, François, Erdős",
        ),
        (r"Wei\ss haupt and na\"\i ve \AA{}ngstr\"{o}m", "Weißhaupt and naïve Ångström"),
        (r"CO$_2$ and $\alpha$-helices at 5$^\circ$C", "CO2 and α-helices at 5°C"),
        (r"$5-$10, or US$ 7 and US$ 9, or \$3", "$5-$10, or US$ 7 and US$ 9, or $3"),
        (r"5% R&D \& snake_case #1", "5% R&D & snake_case #1"),
        (
            r"\href{http://example.org}{A site}~\cite[p. 1]{x}in \textcolor{red}{red}",
            "A site in red",
        ),
        (r"``Fast'' 1--2 {[}sic{]} \LaTeX\ code", "“Fast” 1–2 [sic] LaTeX code"),
        (r"{\textless}i{\textgreater}Aedes{\textless}/i{\textgreater} eggs", "Aedes eggs"),
        (r"A $\frac{1}{2}$-approximation in $O(n\log n)$", "A 1/2-approximation in O(n log n)"),
    ],
)
def test_converts_tex_to_text(tmp_path, tex, plain):
    assert read_bibtex_title(tmp_path, tex) == plain


@given(
    words=st.lists(st.text("abcxyz", min_size=3, max_size=8), min_size=1, max_size=8),
    data=st.data(),
)
def test_keeps_words_inside_tags_and_macros(tmp_path, words, data):
    html = st.sampled_from(["%s", "<i>%s</i>", "<jats:sc>%s</jats:sc>", "&lt;b&gt;%s&lt;/b&gt;"])
    tex = st.sampled_from(["%s", "{%s}", r"\texttt{%s}", r"\mine{%s}", r"{\em %s}", "$%s$"])
    expected = " ".join(["Word", *words])
    assert (
        read_abstract(tmp_path, " ".join(["Word"] + [data.draw(html) % w for w in words]))
        == expected
    )
    assert (
        read_bibtex_title(tmp_path, " ".join(["Word"] + [data.draw(tex) % w for w in words]))
        == expected
    )
