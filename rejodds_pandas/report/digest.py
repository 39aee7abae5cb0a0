"""The few sentences that the command line prints about an audit, counted chunk by chunk."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from rejodds_pandas.analysis.audit import Audit
from rejodds_pandas.analysis.models import NEEDS_DESIGN
from rejodds_pandas.reading.findings import NO_SOURCE, Findings, Source
from rejodds_pandas.stats.arrays import LN10, Mask

_ODDS = (3, 10, 16)
_REASONS_SHOWN = 8


def _share(part: int, whole: int) -> str:
    """Never rounded to 0% or 100% unless it is."""
    percent = 100 * part / whole
    shown = "<1%" if 0 < percent < 1 else ">99%" if 99 < percent < 100 else f"{percent:.0f}%"
    return f"{part:,} ({shown})"


@dataclass
class Digest:
    alpha: float
    roles: dict[str, str] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    problems: Counter[str] = field(default_factory=Counter)
    strongest: float = -np.inf

    def add(self, findings: Findings, audit: Audit) -> None:
        self.roles = findings.table.describe()
        self.problems.update(
            {reason: count for count, _, reason in audit.problems.counts(len(findings))}
        )
        marks: dict[str, Mask] = {"rows": np.ones(1, bool), "problem": audit.problems.rows}
        columns = audit.columns
        if "power" in columns:
            marks["power"] = ~np.isnan(columns["power"])
            marks["underpowered"] = columns["below_16_to_1"].to_numpy(bool, na_value=False)
        if findings.has_evidence_columns:
            source = findings.source
            marks["range"] = source == Source.INEQUALITY
            marks["point"] = (source != NO_SOURCE) & ~marks["range"]
            marks["empty"] = (source == NO_SOURCE) & ~marks["problem"]
            significant = (findings.p <= self.alpha) | (
                findings.log_p_limits[1] <= np.log(self.alpha)
            )
            marks["significant range"] = significant & marks["range"]
            marks["significant"] = significant & marks["point"]
            marks["factor"] = ~np.isnan(columns["log10_bf10"])
            marks["factor for H1"] = columns["bf10"] >= 3
            marks["factor for H0"] = columns["bf10"] <= 1 / 3
            marks["checked"] = ~columns["consistent"].isna()
            marks["inconsistent"] = ~columns["consistent"].to_numpy(bool, na_value=True)
            for odds in _ODDS:
                marks[f"below {odds}"] = marks["significant"] & (columns["bf10_bound"] < odds)
            self.strongest = np.fmax.reduce(columns["log10_bf10_bound"], initial=self.strongest)
        marks["no design"] = audit.notes.saying(NEEDS_DESIGN)
        self.counts.update(
            {name: int(np.count_nonzero(findings.full(rows))) for name, rows in marks.items()}
        )

    def _rows(self) -> list[str]:
        counts = self.counts
        kinds = {
            "point": "have a p-value, and so a bound",
            "range": "give only a range, such as p < .05",
            "empty": "are empty",
            "problem": "have a problem:",
        }
        lines = [f"Rows read: {counts['rows']:,}"]
        lines += [f"  {counts[kind]:>9,} {words}" for kind, words in kinds.items() if counts[kind]]
        lines += [
            f"  {count:>13,} {reason}"
            for reason, count in self.problems.most_common(_REASONS_SHOWN)
        ]
        if len(self.problems) > _REASONS_SHOWN:
            lines.append(f"  {'':>13} and other reasons, in the problem column")
        return lines

    def _strength(self) -> list[str]:
        counts, significant = self.counts, self.counts["significant"]
        lines = []
        if significant:
            lines.append(
                f"Of {significant:,} results with p at or below {self.alpha:g}, the odds for an effect are"
            )
            lines += [
                f"  below {odds}:1 at best in {_share(counts[f'below {odds}'], significant)}"
                for odds in _ODDS
            ]
        if counts["significant range"]:
            lines.append(
                f"{counts['significant range']:,} more are significant with only a range, which sets no limit on the odds."
            )
        if np.isfinite(self.strongest):
            best = (
                f"{np.exp(self.strongest * LN10):,.1f}"
                if self.strongest < 6
                else f"10^{self.strongest:.1f}"
            )
            lines.append(
                f"The highest bound is {best}:1. A bound is a best case; the evidence may be far weaker."
            )
        return lines

    def _extras(self) -> list[str]:
        counts, lines = self.counts, []
        if factors := counts["factor"]:
            lines.append(
                f"Of {factors:,} Bayes factors, {_share(counts['factor for H1'], factors)} favour an effect by 3:1 "
                f"or more, and {_share(counts['factor for H0'], factors)} favour none."
            )
        if counts["power"]:
            lines.append(
                f"Of {counts['power']:,} designs, {_share(counts['underpowered'], counts['power'])} have a rejection ratio below 16:1."
            )
        if counts["no design"]:
            lines.append(
                f"{counts['no design']:,} rows do not state their design; --design would add their Bayes factors."
            )
        if counts["checked"]:
            lines.append(
                f"Of {counts['checked']:,} printed p-values checked against their statistic or interval, {_share(counts['inconsistent'], counts['checked'])} disagree."
            )
        return lines

    def text(self) -> str:
        roles = ["Roles used:", *(f"  {role:<12}{source}" for role, source in self.roles.items())]
        parts = (roles, self._rows(), self._strength(), self._extras())
        return "\n\n".join("\n".join(lines) for lines in parts if lines)
