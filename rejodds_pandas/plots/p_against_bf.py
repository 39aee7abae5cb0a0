"""p against 1/BF10, as in Fig. 3 of Bayarri, Benjamin, Berger & Sellke (2016)."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rejodds_pandas.plots.canvas import add_legend, footnote, show_odds
from rejodds_pandas.plots.points import draw_points
from rejodds_pandas.stats.arrays import Floats, Mask
from rejodds_pandas.stats.bounds import log_sellke

_LOWEST_DECADE = -300


def left_out(numbers: pd.DataFrame, has_factor: Mask, shown: Mask) -> str:
    """Account for every row."""
    has_point = numbers["log10_p"].notna().to_numpy()
    counts = {
        "off the axes": has_factor & ~shown,
        "with no point value": ~has_point,
        "with no Bayes factor": has_point & ~has_factor,
    }
    missing = [f"{rows.sum():,} {reason}" for reason, rows in counts.items() if rows.any()]
    return "; ".join([f"{shown.sum():,} of {len(shown):,} results shown", *missing])


def decades_down_to(log10_values: Floats, at_least: float) -> float:
    """A lower limit that holds 95% of the values, so that a few extreme ones squash nothing."""
    if not len(log10_values):
        return at_least
    lowest, bulk = log10_values.min(), np.quantile(log10_values, 0.05)
    return float(
        np.clip(np.floor(lowest if lowest > 2 * bulk - 4 else bulk), _LOWEST_DECADE, at_least)
    )


def p_vs_bf(
    ax: Axes,
    numbers: pd.DataFrame,
    hue: pd.Series | None,
    log: bool,
    limits: tuple[float | None, float, float | None],
    style: dict[str, Any],
) -> Axes:
    min_p, max_p, max_bf01 = limits
    p, log10_p = numbers["p"].to_numpy(), numbers["log10_p"].to_numpy()
    bf01, log10_bf01 = numbers["bf01"].to_numpy(), numbers["log10_bf01"].to_numpy()
    has_factor = ~np.isnan(log10_bf01)
    inside = has_factor & (p <= max_p)
    if log:
        min_p = min_p or 10 ** decades_down_to(log10_p[inside], np.floor(np.log10(max_p)) - 2)
        inside &= p >= min_p
        floor = np.exp(-log_sellke(np.log(np.array([min_p]))))[0] / 3
        bottom = max(min(floor, bf01[inside].min(initial=np.inf) / 2), 1e-305)
        top = max_bf01 or min(max(3.0, 2 * bf01[inside].max(initial=0)), 1e6)
        ax.set(xscale="log", yscale="log", xlim=(min_p, max_p), ylim=(bottom, top))
        show_odds(ax.yaxis, bottom, top)
        curve = np.geomspace(min_p, max_p, 400)
    else:
        min_p = min_p or 0.0
        inside &= p >= min_p
        # The paper's figure also stops at 5.
        top = max_bf01 or max(1.0, 1.05 * bf01[inside & (bf01 <= 5)].max(initial=0))
        ax.set(xlim=(min_p, max_p), ylim=(0, top))
        curve = np.linspace(max(min_p, max_p * 1e-9), max_p, 400)
    shown = inside & (bf01 <= top)

    (line,) = ax.plot(curve, np.exp(-log_sellke(np.log(curve))), "--", color="black", lw=1.3)
    add_legend(ax, [line], ["\u2212e p ln p"], loc="upper left" if log else "lower right")
    draw_points(
        ax,
        p[shown],
        bf01[shown],
        None if hue is None else hue[shown],
        style,
        "upper left" if log else "lower right",
    )
    ax.set(xlabel="p-value", ylabel="1 / BF$_{10}$ (lower favours an effect)")
    footnote(ax, left_out(numbers, has_factor, shown))
    return ax
