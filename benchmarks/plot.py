"""Plots each program's compile time against the peer's."""

from pathlib import Path

from comparison import Row
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter


def write_plot(tables: dict[str, list[Row]], path: Path) -> None:
    """One panel for each peer. The file's suffix gives its format."""
    figure = Figure(figsize=(5 * len(tables), 4.6), layout="constrained")
    for index, (peer, rows) in enumerate(tables.items(), 1):
        axes = figure.add_subplot(1, len(tables), index)
        theirs = [1000 * row.peer.seconds for row in rows]
        ours = [1000 * row.ours.seconds for row in rows]
        ends = (min(theirs) / 1.3, max(theirs) * 1.3)
        for factor, style in ((1, "-"), (3, "--"), (10, ":")):
            label = f"{factor} times as fast" if factor > 1 else "as fast"
            axes.plot(ends, [end / factor for end in ends], style, color="grey", linewidth=1, label=label)
        axes.scatter(theirs, ours, s=10, alpha=0.6, linewidths=0)
        axes.set(xscale="log", yscale="log", xlabel=f"{peer}, ms", ylabel="shader-translator, ms")
        axes.set_title(f"{len(rows)} programs")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(FormatStrFormatter("%g"))
        axes.legend(frameon=False)
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, dpi=110)
