"""Wrong pages against time."""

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


def draw(figures: dict[str, dict[str, float]], out: Path) -> None:
    figure, axes = plt.subplots(figsize=(8.4, 4.8), dpi=110, layout="constrained")
    for name, found in figures.items():
        colour = OURS if name.startswith("ocrtriage") else THEIRS
        place = found["mean_ms"], max(found["missed"] + found["needless"], 1)
        axes.scatter(*place, s=60, color=colour, zorder=3)
        label = f"{NAMES.get(name, name)}\n{found['missed']} missed, {found['needless']} needless"
        axes.annotate(
            label, place, xytext=(8, 0), textcoords="offset points", va="center", color=colour, size=8.5
        )
    axes.set(xscale="log", yscale="log", xlabel="Mean CPU time a file, ms", ylabel="Wrong pages")
    axes.set_title("Wrong pages against time: lower left is better", loc="left")
    axes.set_xlim(right=3 * axes.get_xlim()[1])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_formatter(NullFormatter())
    axes.grid(color="#e6e8ea")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(out, metadata={"Software": None})
