"""Figures of results and designs."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rejodds_pandas.analysis import evidence
from rejodds_pandas.analysis.arguments import POSITIVE, POWER, checked_number
from rejodds_pandas.analysis.audit import as_frame
from rejodds_pandas.doors.base import PlotDoor
from rejodds_pandas.plots import p_against_bf
from rejodds_pandas.plots.canvas import axes_or_new
from rejodds_pandas.stats.arrays import LN10, quiet
from rejodds_pandas.stats.priors import Prior


class EvidencePlots(PlotDoor):
    @quiet
    def p_vs_bf_data(
        self, prior: Prior | None = None, alternative: str = "two-sided"
    ) -> pd.DataFrame:
        """The numbers behind ``p_vs_bf``, a row for each row of the table."""
        findings = self._door._read()
        factor = evidence.log_factor(findings, prior, alternative)
        self._door._announce(findings, factor.problems)
        columns = {
            "p": np.array(findings.p),
            "log10_p": findings.log_p / LN10,
            "bf01": np.exp(-factor.values),
            "log10_bf01": -factor.values / LN10,
        }
        return as_frame(columns, findings.table.frame.index)

    @quiet
    def p_vs_bf(
        self,
        prior: Prior | None = None,
        *,
        alternative: str = "two-sided",
        hue: Any = None,
        log: bool = False,
        min_p: float | None = None,
        max_p: float = 0.05,
        max_bf01: float | None = None,
        ax: Axes | None = None,
        **style: Any,
    ) -> Axes:
        """1/BF10 against p, with the dashed bound -e p ln p (Bayarri et al. 2016, Fig. 3).

        ``hue`` colours the points by a column. A line under the figure counts the rows that are
        off the axes or have no point value. ``style`` goes to ``Axes.scatter``.
        """
        checked_number(max_p, "max_p", POWER)
        if min_p is not None and checked_number(min_p, "min_p", POSITIVE) >= max_p:
            raise ValueError("min_p must be below max_p.")
        numbers, colours = self.p_vs_bf_data(prior, alternative), self._hue(hue)
        return p_against_bf.p_vs_bf(
            axes_or_new(ax), numbers, colours, log, (min_p, max_p, max_bf01), style
        )
