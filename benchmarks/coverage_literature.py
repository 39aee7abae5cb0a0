"""``python -m benchmarks.coverage_literature [REPEATS]``: how often 95% intervals hold the truth.

Every literature here is simulated, so its true shares and rates are known.
"""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

import rejodds_pandas  # noqa: F401

CRITICAL = -special.ndtri(0.025)
RESULTS_PER_PAPER = 5
PUBLISHED_IF_NOT_SIGNIFICANT = 0.1
LADDER = (0.05, 0.01, 0.001)


def power(means, critical=CRITICAL):
    return special.ndtr(means - critical) + special.ndtr(-means - critical)


@dataclass(frozen=True)
class Field:
    """The true z of the tests that are run. All the tests of one paper share theirs."""

    name: str
    means: np.ndarray

    @property
    def edr(self):
        return power(self.means).mean()

    @property
    def err(self):
        toward, away = (special.ndtr(side * self.means - CRITICAL) for side in (1, -1))
        return (toward**2 + away**2).mean() / self.edr

    def share_above(self, p):
        """Of the significant results."""
        return 1 - power(self.means, -special.ndtri(p / 2)).mean() / self.edr

    def published(self, papers, random):
        paper = np.repeat(np.arange(papers), 1 + random.poisson(RESULTS_PER_PAPER - 1, papers))
        p = 2 * special.ndtr(-np.abs(random.normal(random.choice(self.means, papers)[paper])))
        kept = (p < 0.05) | (random.random(len(p)) < PUBLISHED_IF_NOT_SIGNIFICANT)
        return pd.DataFrame({"paper": paper[kept], "p": p[kept]})


def gamma_means(shape, mean, count):
    return special.gammaincinv(shape, (np.arange(count) + 0.5) / count) * mean / shape


MIXED = Field("mixed", np.append(np.zeros(300), gamma_means(4, 2.5, 700)))
WEAK = Field("weak", np.append(np.zeros(700), gamma_means(4, 1.5, 300)))
STRONG = Field("strong", gamma_means(12, 3.5, 1000))
SINGLE = Field("all at z = 2.5", np.array([2.5]))


def as_printed(table, style):
    p = table["p"].to_numpy()
    if style == "exact":
        return table
    two_decimals = p >= {"2 decimals": 0.005, "2 decimals from .01": 0.01}.get(style, 1)
    text = np.where(two_decimals, np.char.mod("%.2f", p), np.char.mod("%.3f", p))
    text = np.where(p < 0.001, "< .001", text)
    if style.startswith("thresholds"):
        marks = np.select([p < 0.001, p < 0.01, p < 0.05], ["< .001", "< .01", "< .05"], "> .05")
        text = np.where(table["paper"] % 2, marks, text)
    if style == "only < .05":
        text = np.where(table["paper"] % 2, np.where(p < 0.05, "< .05", "> .05"), text)
    return table.assign(p=text)


def selection_row(field, papers, style, repeats):
    random, found = np.random.default_rng(papers), []
    for _ in range(repeats):
        table = as_printed(field.published(papers, random), style)
        ladder = () if style.endswith("literally") else None
        fit = table.rejodds.selection_model(rng=random, ladder=ladder)
        found.append([fit.significant, fit.err, *fit.err_interval, fit.edr, *fit.edr_interval])
    significant, *rates = np.transpose(found)
    cells = [field.name, style, f"{significant.mean():,.0f}"]
    for truth, (estimate, low, high) in ((field.err, rates[:3]), (field.edr, rates[3:])):
        covered = np.mean((low <= truth) & (truth <= high))
        cells += [f"{truth:.3f}", f"{estimate.mean():.3f}", f"{covered:.0%}"]
    return cells


def summary_row(papers, style, repeats):
    random, truth = np.random.default_rng(papers), MIXED.share_above(0.005)
    tables = [MIXED.published(papers, random).assign(repeat=k) for k in range(repeats)]
    table, cells = as_printed(pd.concat(tables), style), [f"{papers:,}", style]
    for paper in ("paper", None):
        found = table.rejodds(paper=paper).summary("repeat", rng=random)
        low, high = (found[f"share_just_significant_ci_{end}"].dropna() for end in ("low", "high"))
        cells.append(f"{np.mean((low <= truth) & (truth <= high)):.0%}")
    return cells


def show(header, rows):
    print(f"\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for cells in rows:
        print(f"| {' | '.join(cells)} |", flush=True)


def main(repeats):
    cases = [(papers, "exact") for papers in (10, 30, 300)] + [(300, "2 decimals")]
    header = ["Papers", "Printed as", "Covered, with `paper`", "Covered, without"]
    show(header, (summary_row(*case, 5 * repeats) for case in cases))
    cases = [(MIXED, papers, "exact") for papers in (50, 500, 5000)]
    cases += [(WEAK, 2000, "exact"), (STRONG, 250, "exact"), (SINGLE, 300, "exact")]
    styles = (
        "3 decimals",
        "2 decimals",
        "2 decimals from .01",
        "thresholds",
        "thresholds, read literally",
        "only < .05",
    )
    cases += [(MIXED, 500, style) for style in styles]
    header = ["Field", "Printed as", "Significant", "True ERR", "Mean", "Covered"]
    header += ["True EDR", "Mean", "Covered"]
    show(header, (selection_row(*case, repeats) for case in cases))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 400)
