#!/usr/bin/python3
"""Draws docs/validation.svg from validation/recorded.csv: predicted against measured cycles."""

import csv
from collections import defaultdict
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parent.parent
COLORS = ["#0072b2", "#e69f00", "#009e73", "#999999", "#000000", "#d55e00", "#56b4e9", "#cc79a7"]
MARKERS = "os^xD*vP"


def test_rows() -> dict[str, list[tuple[float, float]]]:
    """The measured and predicted cycles of the test rows, by table."""
    lines = (ROOT / "validation/recorded.csv").read_text().splitlines()
    tables: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for row in csv.DictReader(line for line in lines if not line.startswith("#")):
        name = f"{row['replay']} ({row['variant']})" if row["variant"] else row["replay"]
        if row["role"] == "test":
            tables[name].append((float(row["measured_cycles"]), float(row["predicted_cycles"])))
    return tables


def main() -> None:
    # Text stays text, and the same rows give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "wsesim"})
    figure = Figure(figsize=(7, 7), layout="constrained")
    above, below = figure.subplots(2, sharex=True, height_ratios=[2, 1])
    for (name, rows), color, marker in zip(sorted(test_rows().items()), COLORS, MARKERS, strict=True):
        measured, predicted = zip(*rows)
        style = {"color": color, "marker": marker, "markersize": 5, "linestyle": "none"}
        above.plot(measured, predicted, label=name, **style)
        below.plot(measured, [100 * (ours / theirs - 1) for theirs, ours in rows], **style)
    above.set(xscale="log", yscale="log", ylabel="Predicted cycles", title="Rows that were not fitted to")
    above.axline((1e3, 1e3), (1e4, 1e4), color="#bbbbbb", linewidth=1, zorder=0)
    above.legend(frameon=False)
    below.set(xlabel="Measured cycles", ylabel="Error (%)")
    below.axhline(0, color="#bbbbbb", linewidth=1, zorder=0)
    figure.savefig(ROOT / "docs/validation.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
