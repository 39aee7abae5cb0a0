"""A table's rows as marks: by group, or as a density when there are too many to tell apart."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from rejodds_pandas.plots.canvas import COLOURS, GREY, MARKERS, add_legend, as_typed
from rejodds_pandas.reading.columns import holds_numbers
from rejodds_pandas.stats.arrays import Floats

DENSITY_FROM = 20_000
_BINS = 140


def _density(ax: Axes, x: Floats, y: Floats) -> None:
    edges, cell = [], np.zeros(len(x), np.intp)
    for values, axis, limits in ((y, ax.yaxis, ax.get_ylim()), (x, ax.xaxis, ax.get_xlim())):
        scale = axis.get_transform()
        low, high = scale.transform(np.array(limits))
        place = ((scale.transform(values) - low) * (_BINS / (high - low))).astype(np.intp)
        cell = cell * _BINS + np.clip(place, 0, _BINS - 1)
        edges.append(scale.inverted().transform(np.linspace(low, high, _BINS + 1)))
    counts = np.bincount(cell, minlength=_BINS**2).reshape(_BINS, _BINS)
    mesh = ax.pcolormesh(
        *edges[::-1], np.ma.masked_equal(counts, 0), norm=LogNorm(), cmap="viridis", rasterized=True
    )
    ax.figure.colorbar(mesh, ax=ax, label="results")


def draw_points(
    ax: Axes,
    x: Floats,
    y: Floats,
    hue: pd.Series | None,
    style: dict[str, Any],
    legend_at: str = "best",
) -> None:
    """Set the limits and scales first: a density is binned on them."""
    if len(x) >= DENSITY_FROM and hue is None:
        _density(ax, x, y)
        return
    style = {
        "s": 16 if len(x) < 3000 else 6,
        "alpha": 0.65,
        "linewidths": 0,
        "rasterized": len(x) > 5000,
    } | style
    if hue is None:
        ax.scatter(
            x, y, **({} if {"c", "color"} & style.keys() else {"color": COLOURS[0]}), **style
        )
        return
    title = as_typed("" if hue.name is None else hue.name)
    if holds_numbers(hue) and hue.nunique() > len(COLOURS):
        shades = hue.to_numpy(float, na_value=np.nan)
        marks = ax.scatter(x, y, c=shades, plotnonfinite=True, **style)
        marks.set_cmap(marks.get_cmap().with_extremes(bad=GREY))
        ax.figure.colorbar(marks, ax=ax, label=title)
        return
    names = hue.astype(object).where(hue.notna(), "(missing)").astype(str)
    common = names.value_counts().index
    shown = sorted(common if len(common) <= len(COLOURS) else common[: len(COLOURS) - 1])
    handles, labels = [], [as_typed(name, 40) for name in shown]
    for name, colour, marker in zip(shown, COLOURS, MARKERS, strict=False):
        rows = (names == name).to_numpy()
        handles.append(ax.scatter(x[rows], y[rows], **{"color": colour, "marker": marker} | style))
    if len(shown) < len(common):
        rows = ~names.isin(shown).to_numpy()
        handles.append(ax.scatter(x[rows], y[rows], **{"color": "#BBBBBB", "zorder": 0.9} | style))
        labels.append(f"{len(common) - len(shown):,} others")
    add_legend(ax, handles, labels, title=title, title_fontsize="small", loc=legend_at)
