"""Methods about a whole literature."""

from typing import Literal

import pandas as pd

from rejodds_pandas.analysis import summary
from rejodds_pandas.analysis.tallies import By, Progress, Rng
from rejodds_pandas.doors.base import Door
from rejodds_pandas.stats.arrays import quiet
from rejodds_pandas.stats.priors import Prior


class LiteratureMethods(Door):
    @quiet
    def summary(
        self,
        by: By = None,
        rng: Rng = None,
        *,
        prior: Prior | None = None,
        alpha: float = 0.05,
        weight: Literal["result", "paper"] = "result",
        level: float = 0.95,
        bootstrap: int = 1000,
        progress: Progress = None,
    ) -> pd.DataFrame:
        """How much of a literature is significant, and how much of that can be strong evidence.

        There is a row for each group, missing groups included. Inequalities and rounding leave
        each share between ``_at_least`` and ``_at_most``; ``_ci_low`` and ``_ci_high`` add the
        sampling error, and ``_if_noise`` is what true nulls alone would give. The shares
        ``just_significant`` (p above .005) and ``bound_below_*`` are of the significant results.

        With the ``paper`` role the intervals resample papers, and ``weight="paper"`` makes each
        paper count once. Without it they treat results as independent, and may be too narrow.

        >>> table = pd.Series([".04", ".002", "< .05", ".30"]).rejodds.summary()
        >>> table.filter(like="share_bound_below_10_at").round(2).to_numpy().tolist()
        [[0.33, 0.67]]
        """
        findings = self._read()
        tally, problems = summary.tally_summary(
            findings, by, prior=prior, alpha=alpha, weight=weight
        )
        self._announce(findings, problems)
        return summary.finish_summary(
            tally, level=level, bootstrap=bootstrap, rng=rng, progress=progress
        )
