"""What every figure shares: its Axes, colours, readable odds, and users' text shown as typed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis

# Okabe & Ito's palette, which colour-blind readers can tell apart, without its pale yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "^", "s", "D", "v", "P", "X")
LINES = ("-", "--", "-.", ":")
GREY = "#666666"


def axes_or_new(ax: Axes | None, size: tuple[float, float] = (6.8, 4.8)) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained").add_subplot()


def as_typed(text: object, longest: int = 60) -> str:
    """Text that matplotlib will not read as mathematics."""
    shown = " ".join(str(text).split())
    shown = shown if len(shown) <= longest else shown[: longest - 1] + "\u2026"
    return shown.replace("$", r"\$")


def add_legend(ax: Axes, handles: Sequence[Any], labels: Sequence[str], **style: Any) -> None:
    """Add entries to the Axes' legend, so that figures compose. A label may start with ``_``."""
    old = ax.get_legend()
    entries = (
        {}
        if old is None
        else dict(zip((t.get_text() for t in old.get_texts()), old.legend_handles, strict=True))
    )
    entries |= dict(zip(labels, handles, strict=True))
    style = {"fontsize": "small", "framealpha": 0.9, "loc": "best"} | style
    legend = ax.legend(list(entries.values()), [" "] * len(entries), **style)
    for text, label in zip(legend.get_texts(), entries, strict=True):
        text.set_text(label)


def footnote(ax: Axes, text: str) -> None:
    """A line under the x label, for what the figure leaves out."""
    ax.annotate(
        text,
        (0.5, 0),
        xycoords=ax.xaxis.label,
        xytext=(0, -4),
        textcoords="offset points",
        ha="center",
        va="top",
        fontsize="small",
        color=GREY,
    )


def _count(value: float) -> str:
    if value < 1e5:
        return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
    return f"$10^{{{np.log10(value):.0f}}}$"


def odds_label(value: float, _: object = None) -> str:
    return f"{_count(value)}:1" if value >= 1 else f"1:{_count(1 / value)}"


def show_odds(axis: Axis, low: float, high: float) -> None:
    """Label a log axis that runs from ``low`` to ``high`` as odds, such as 3:1 and 1:10."""
    decades = np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)) + 1)
    ticks = 10.0 ** decades[decades % np.ceil(len(decades) / 9) == 0]
    if len(decades) <= 6:
        ticks = np.concatenate([ticks, 3 * ticks[ticks >= 1], ticks[ticks <= 1] / 3])
    axis.set_major_locator(ticker.FixedLocator(sorted(ticks[(ticks >= low) & (ticks <= high)])))
    axis.set_major_formatter(ticker.FuncFormatter(odds_label))
    axis.set_minor_locator(ticker.NullLocator())
