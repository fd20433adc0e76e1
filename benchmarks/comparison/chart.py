"""Wrong pages against time."""

from collections.abc import Iterable
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.ticker import FuncFormatter, NullFormatter

NAMES = {
    "ocrtriage_depth2": "ocrtriage --depth 2",
    "pdf_inspector_fast": "pdf-inspector, 8 pages",
    "pdf_inspector_pages": "pdf-inspector, every page",
    "liteparse": "LiteParse",
    "ocrmypdf_skip_text": "OCRmyPDF --skip-text",
    "recipe": "mean-characters recipe",
}
OURS, THEIRS = "#1a7f4b", "#66707a"


def _is_crowded_from_below(place: tuple[float, float], others: Iterable[tuple[float, float]]) -> bool:
    return any(0.9 < x / place[0] < 3 and 0.75 < y / place[1] < 1 for x, y in others)


def draw(figures: dict[str, dict[str, float]], out: Path) -> None:
    figure, axes = plt.subplots(figsize=(8.4, 4.8), dpi=110, layout="constrained")
    places = {
        name: (found["mean_ms"], max(found["missed"] + found["needless"], 1))
        for name, found in figures.items()
    }
    for name, found in figures.items():
        colour = OURS if name.startswith("ocrtriage") else THEIRS
        axes.scatter(*places[name], s=60, color=colour, zorder=3)
        label = f"{NAMES.get(name, name)}\n{found['missed']} missed, {found['needless']} needless"
        offset = (8, 22 if _is_crowded_from_below(places[name], places.values()) else 0)
        axes.annotate(
            label, places[name], offset, textcoords="offset points", va="center", color=colour, size=8.5
        )
    axes.set(xscale="log", yscale="log", xlabel="Mean CPU time a file, ms", ylabel="Wrong pages")
    axes.set_title("Wrong pages against time: lower left is better", loc="left")
    axes.set_xlim(right=2.4 * axes.get_xlim()[1])
    axes.set_ylim(top=1.2 * axes.get_ylim()[1])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_formatter(NullFormatter())
    axes.grid(color="#e6e8ea")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(out, metadata={"Software": None})
