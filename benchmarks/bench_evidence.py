"""Bounds and Bayes factors, beside pingouin's loops and plain NumPy."""

from functools import partial

import numpy as np
import pandas as pd
import pingouin
from scipy import stats

from benchmarks import tables
from benchmarks.harness import Case
from rejodds_pandas.priors import Cauchy, Custom, Moment, Normal, Point, Uniform

LOOPED_ROWS = 2000


def plain_bound(p):
    return pd.Series(np.where(p < 1 / np.e, -1 / (np.e * p * np.log(p)), 1.0))


def beside_pingouin(name, table, ours, target=None, tests=None):
    rows = (table if tests is None else tests)[:LOOPED_ROWS].to_numpy().tolist()

    def loop():
        return [pingouin.bayesfactor_ttest(t, int(n1), int(n2)) for t, n1, n2 in rows]

    return Case(
        name, len(table), partial(ours, table.rejodds), "pingouin t loop", loop, target, len(rows)
    )


def bounds():
    for rows in (10, 10_000, 10_000_000):
        p = np.random.default_rng(0).random(rows)
        target = 2 if rows > 10_000 else None
        for door, data in (("frame", pd.DataFrame({"p": p})), ("Series", pd.Series(p))):
            yield Case(
                f"bound, {door}",
                rows,
                data.rejodds.bound,
                "np.where",
                partial(plain_bound, p),
                target,
            )
    z = tables.t_tests(1_000_000)[["t"]].rejodds(z="t")
    for kind in ("symmetric", "nonincreasing"):
        yield Case(
            f"bound, {kind}",
            1_000_000,
            partial(z.bound, kind),
            "default bound from z",
            z.bound,
            1 / 20,
        )
    for rows in tables.SIZES:
        ours = partial(tables.t_tests(rows).rejodds.required_p, np.linspace(2, 100, rows))
        yield Case(
            "required_p", rows, ours, "default bound from t", tables.t_tests(rows).rejodds.bound
        )


def factors():
    for rows in (10, 10_000, 500_000):
        target = 300 if rows > 10_000 else None
        yield beside_pingouin(
            "bayes_factor, Cauchy t", tables.t_tests(rows), lambda t: t.bayes_factor(), target
        )
    extreme = tables.extreme_t_tests(200_000)
    yield beside_pingouin(
        "bayes_factor, extreme t",
        extreme,
        lambda t: t.bayes_factor(log=True),
        tests=tables.t_tests(LOOPED_ROWS),
    )
    table = tables.t_tests(200_000, seed=11)
    for prior, target in (
        (Point(0.4), 100),
        (Normal(0.3, 0.2), 100),
        (Uniform(-6, 6), 50),
        (Uniform(0, 1), 50),
        (Moment(0.4), 50),
    ):
        yield beside_pingouin(
            f"bayes_factor, {prior}", table, lambda t, prior=prior: t.bayes_factor(prior), target
        )
    few = table[:50_000]
    yield beside_pingouin(
        "bayes_factor, one-sided Cauchy", few, lambda t: t.bayes_factor(Cauchy(), "greater"), 10
    )
    for distribution in (stats.gamma(2, scale=0.2), stats.t(3, 0.35, 0.1)):
        prior = Custom(distribution)
        yield beside_pingouin(
            f"bayes_factor, Custom {distribution.dist.name}",
            few,
            lambda t, prior=prior: t.bayes_factor(prior),
            10,
        )
    groups = np.random.default_rng(1).integers(2, 7, len(table))
    anovas = pd.DataFrame(
        {"f": table["t"] ** 2, "df1": groups - 1, "df2": groups * (table["n1"] - 1)}
    )
    yield beside_pingouin(
        "bayes_factor, ANOVA F", anovas, lambda f: f(design="anova").bayes_factor(), 50, table
    )

    n = table["n1"] + table["n2"]
    correlations = pd.DataFrame({"r": table["t"] / np.sqrt(n + table["t"] ** 2), "n": n})
    pairs = correlations[:20_000].to_numpy().tolist()
    yield Case(
        "bayes_factor, correlation",
        len(table),
        correlations.rejodds.bayes_factor,
        "pingouin r loop",
        lambda: [pingouin.bayesfactor_pearson(r, int(n)) for r, n in pairs],
        10,
        len(pairs),
    )


def what_follows():
    for rows in tables.SIZES:
        table = tables.t_tests(rows)
        for method in ("posterior_odds", "false_positive_risk", "required_prior"):
            yield beside_pingouin(method, table, lambda t, method=method: getattr(t, method)())
        yield beside_pingouin(
            "sensitivity, 3 priors",
            table,
            lambda t: t.sensitivity([Cauchy(), Normal(0, 1), Moment(0.4)]),
        )


def cases():
    yield from bounds()
    yield from factors()
    yield from what_follows()
