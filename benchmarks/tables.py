"""Simulated tables to time. Values are distinct unless a table says otherwise."""

import numpy as np
import pandas as pd
from scipy import special

SIZES = (10, 10_000, 1_000_000)


def t_tests(rows, seed=1):
    """Groups of 8 to 500, unequal; half the effects are null."""
    random = np.random.default_rng(seed)
    n1 = np.exp(random.uniform(np.log(8), np.log(500), rows)).astype(int)
    n2 = np.maximum(4, n1 * random.uniform(0.7, 1.3, rows)).astype(int)
    effect = random.normal(0.3, 0.3, rows) * (random.random(rows) < 0.5)
    df = n1 + n2 - 2
    t = random.normal(effect * np.sqrt(n1 * n2 / (n1 + n2))) / np.sqrt(random.chisquare(df) / df)
    return pd.DataFrame({"t": t, "n1": n1, "n2": n2})


def extreme_t_tests(rows, seed=2):
    """abs(t) up to 1e4, and groups of 2 to 1e8."""
    random = np.random.default_rng(seed)
    n = (2 * 10 ** (7.7 * random.random(rows) ** 2)).astype(int)
    return pd.DataFrame(
        {"t": random.choice([-1, 1], rows) * 10 ** random.uniform(-1, 4, rows), "n1": n, "n2": n}
    )


def two_sided_p(table):
    return 2 * special.stdtr(table["n1"] + table["n2"] - 2, -table["t"].abs())


def mixed_tests(rows, seed=3):
    """Five kinds of test in long form, with a third of the statistics and sizes missing."""
    random, base = np.random.default_rng(seed), t_tests(rows, seed)
    test = random.choice(["t", "z", "f", "chi2", "r"], rows)
    n, t = base["n1"] + base["n2"], base["t"]
    statistic = np.select(
        [test == "r", np.isin(test, ["f", "chi2"])], [np.tanh(t / np.sqrt(n)), t * t], t
    )
    table = pd.DataFrame({"test": test, "statistic": statistic, "n": n})
    table["df1"] = np.where(np.isin(test, ["f", "chi2"]), random.integers(1, 5, rows), np.nan)
    table["design"] = pd.Series(test).map({"t": "two_sample", "z": "paired", "f": "regression"})
    for column in ("statistic", "n"):
        table[column] = table[column].mask(random.random(rows) < 1 / 3)
    return table


def printed_p(rows, seed=4):
    """As journals print them, so most values repeat."""
    p = two_sided_p(t_tests(rows, seed))
    digits = np.random.default_rng(seed).choice([2, 3, 4], rows)
    return pd.Series(
        [
            "<.001" if value < 0.001 else f"{value:.{places}f}"
            for value, places in zip(p, digits, strict=True)
        ]
    )


def printed_results(rows, seed=5):
    """Distinct strings: t, F, chi-squared and r, each with its p."""
    table = t_tests(2 * rows, seed)
    forms = (
        lambda t, df: f"t({df}) = {t:.2f}",
        lambda t, df: f"F(1, {df}) = {t * t:.2f}",
        lambda t, df: f"χ²(1, N = {df + 2}) = {t * t:.2f}",
        lambda t, df: f"r({df}) = {t / np.sqrt(df + t * t):.2f}",
    )
    columns = table["t"], table["n1"] + table["n2"] - 2, two_sided_p(table)
    texts = (
        f"{forms[row % 4](t, df)}, p {'< .001' if p < 0.001 else f'= {p:.3f}'}"
        for row, (t, df, p) in enumerate(zip(*columns, strict=True))
    )
    return pd.Series(list(dict.fromkeys(texts))[:rows], name="result")
