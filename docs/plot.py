"""Draws tradeoff.svg from the tables of evaluation.md and speed.md. Needs matplotlib."""

from pathlib import Path

from matplotlib import pyplot

DOCS = Path(__file__).parent


def read_column(page: str, heading: str) -> dict[str, float]:
    """The filled cells under `heading`, by the first cell of their rows."""
    table = next(part for part in (DOCS / page).read_text().split("\n\n") if f"| {heading}" in part)
    header, _, *rows = ([cell.strip(" `") for cell in row.split("|")] for row in table.splitlines())
    index = next(n for n, cell in enumerate(header) if cell.startswith(heading))
    return {row[1]: float(row[index].replace(",", "")) for row in rows if row[index]}


accuracy = read_column("evaluation.md", "KDD")
speed = read_column("speed.md", "Abstracts a second, batched")
pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "sasake"})
figure, axes = pyplot.subplots(figsize=(7, 4), layout="constrained")
for name in filter(accuracy.__contains__, speed):
    point = speed[name], accuracy[name]
    axes.plot(*point, "o", color="tab:blue" if "_" in name else "tab:gray")
    axes.annotate(name, point, xytext=(0, 7), textcoords="offset points", ha="center")
axes.set(xscale="log", xlabel="Abstracts a second, on one core", ylabel="Present F1@5 on KDD")
axes.set_ylim(0, 50)
axes.margins(x=0.15)
axes.xaxis.set_major_formatter("{x:,.0f}")
figure.savefig(DOCS / "tradeoff.svg", metadata={"Date": None, "Creator": None})
