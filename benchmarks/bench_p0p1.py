"""p0 against p1, beside the four scipy.stats calls that give both tails and both densities."""

import io
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import optimize, stats

import rejodds_pandas as rj
from benchmarks.harness import Case

SIZES = (10, 10_000, 1_000_000)
FOUR_CALLS = "scipy.stats: two tails, two densities"


def simulated(family, rows):
    """Every argument varies by row. Half of the outcomes come from each hypothesis."""
    random = np.random.default_rng(5)
    mu0 = random.uniform(0.5, 50, rows)
    if family == "gamma":
        mu1, shape = mu0 * random.uniform(1.1, 3, rows), random.integers(1, 30, rows)
    else:
        shape = np.sqrt(mu0) if family != "poisson" else mu0 * random.uniform(0.05, 0.5, rows)
        mu1 = mu0 + np.sqrt(mu0) * random.uniform(0.5, 5, rows)
    truth = np.where(random.random(rows) < 0.5, mu0, mu1)
    draw = {
        "gaussian": lambda: random.normal(truth, shape),
        "cauchy": lambda: truth + shape * random.standard_cauchy(rows),
        "gamma": lambda: random.gamma(shape, 1 / truth),
        "poisson": lambda: random.poisson(truth),
    }
    return pd.DataFrame({"x": draw[family](), "mu0": mu0, "mu1": mu1, "shape": shape})


def four_calls(family, table):
    x, mu0, mu1, shape = (table[name].to_numpy() for name in table)
    if family == "poisson":
        law = stats.poisson
        return lambda: (law.sf(x - 1, mu0), law.cdf(x, mu1), law.pmf(x, mu0), law.pmf(x, mu1))
    if family == "gamma":
        law, null, other = stats.gamma, (shape, 0, 1 / mu0), (shape, 0, 1 / mu1)
        return lambda: (law.cdf(x, *null), law.sf(x, *other), law.pdf(x, *null), law.pdf(x, *other))
    law = stats.norm if family == "gaussian" else stats.cauchy
    null, other = (mu0, shape), (mu1, shape)
    return lambda: (law.sf(x, *null), law.cdf(x, *other), law.pdf(x, *null), law.pdf(x, *other))


def four_negative_binomial_calls(table):
    x, mu0, mu1, sd = (table[name].to_numpy() for name in table)
    law = stats.nbinom
    null, other = ((mu * mu / sd**2, mu / (mu + sd**2)) for mu in (mu0, mu1))
    return lambda: (law.sf(x - 1, *null), law.cdf(x, *other), law.pmf(x, *null), law.pmf(x, *other))


def limits_row_by_row(table):
    def miss(mu, count, level):
        return stats.poisson.cdf(count, mu) - level

    return [
        optimize.brentq(miss, 0, 1000, (count, level))
        for count, mu0 in zip(table["x"], table["mu0"], strict=True)
        for level in (0.05, 0.05 * stats.poisson.cdf(count, mu0))
    ]


def family_cases(rows):
    shapes = {"gaussian": "scale", "cauchy": "scale", "gamma": "n", "poisson": None}
    for family, name in shapes.items():
        table = simulated(family, rows)
        shape = {name: "shape"} if name else {}
        ours = partial(table.rejodds.p0p1, family, "x", "mu0", "mu1", **shape)
        target = 1 if rows == SIZES[-1] else None
        yield Case(f"p0p1, {family}", rows, ours, FOUR_CALLS, four_calls(family, table), target)


def count_cases(rows):
    table = simulated("poisson", rows)
    door, few = table.rejodds, table.head(50)
    ours = partial(door.p0p1, "poisson", "x", "mu0", "mu1", mu0_sd="shape")
    peer = four_negative_binomial_calls(table)
    yield Case("p0p1, uncertain background", rows, ours, f"{FOUR_CALLS} (nbinom)", peer)
    solver = "brentq by row, known background", partial(limits_row_by_row, few), None, len(few)
    limits = partial(door.upper_limits, "poisson", "x", "mu0")
    yield Case("upper_limits, poisson", rows, limits, *solver)
    yield Case("expected_limits", rows, partial(door.expected_limits, "poisson", "mu0"), *solver)
    if rows < SIZES[-1]:
        ours = partial(limits, mu0_sd="shape")
        yield Case("upper_limits, uncertain background", rows, ours, *solver)
    designs = {
        "median_p0p1": ("mu0", "mu1"),
        "punzi_sensitivity": ("mu0",),
        "p0p1_misleading": ("mu0", "mu1"),
    }
    for name, columns in designs.items():
        ours = partial(getattr(door, name), "poisson", *columns)
        yield Case(f"{name}, poisson", rows, ours, FOUR_CALLS, four_calls("poisson", table))


def findings_case(rows):
    random = np.random.default_rng(5)
    n = random.integers(10, 200, rows)
    t, df, shift = random.normal(1.5, 1.5, rows), n - 1, 0.3 * np.sqrt(n)
    door = pd.DataFrame({"t": t, "n": n}).rejodds(design="one_sample")
    own = slice(10_000)

    def peer():
        null, other = (t[own], df[own]), (t[own], df[own], shift[own])
        return stats.t.sf(*null), stats.nct.cdf(*other), stats.t.pdf(*null), stats.nct.pdf(*other)

    ours = partial(door.p0p1, effect=0.3)
    return Case("p0p1, t tests", rows, ours, f"{FOUR_CALLS} (t, nct)", peer, None, len(t[own]))


def tableless_cases(rows):
    """Against the four calls on as many Gaussian rows."""
    table, steps = simulated("gaussian", rows), np.arange(3, rows + 3)
    calls = {
        "walks": partial(rj.p0p1.walks, "gaussian", 0, 0.01, rows, rng=1),
        "thresholds": partial(rj.p0p1.thresholds, steps),
        "boundary": partial(rj.p0p1.boundary, "gaussian", 0, 0.01, steps),
        "misleading": partial(rj.p0p1.misleading, "gaussian", 0, 6 * steps / rows),
        "lindley": partial(rj.p0p1.lindley, 0.001, n=steps),
    }
    for name, ours in calls.items():
        yield Case(f"p0p1.{name}", rows, ours, FOUR_CALLS, four_calls("gaussian", table))


def figure_case(rows):
    table = simulated("gaussian", rows)
    numbers = four_calls("gaussian", table)

    def drawn(draw):
        ax = Figure().add_subplot()
        draw(ax=ax)
        ax.figure.savefig(io.BytesIO())

    ours = partial(table.rejodds.plot.p0p1, "gaussian", "x", "mu0", "mu1", scale="shape")
    peer = partial(drawn, lambda ax: ax.scatter(*numbers()[:2], s=6))
    return Case("plot.p0p1", rows, partial(drawn, ours), "the four calls, then scatter", peer)


def cases():
    for rows in SIZES:
        yield from family_cases(rows)
        yield from count_cases(rows)
        yield findings_case(rows)
        yield from tableless_cases(rows)
        yield figure_case(rows)
