"""Power and planning, beside statsmodels."""

from functools import partial

import numpy as np
from statsmodels.stats.power import TTestIndPower

import rejodds_pandas as rj
from benchmarks import tables
from benchmarks.harness import Case

PEER = TTestIndPower()


def solved_in_a_loop(effects, ratios):
    return [
        PEER.solve_power(effect, power=0.8, alpha=0.05, ratio=ratio)
        for effect, ratio in zip(effects, ratios, strict=True)
    ]


def simulated_stopping(looks):
    sums = np.random.default_rng(0).normal(size=(1_000_000, looks)).cumsum(axis=1)
    return (np.abs(sums) > 1.96 * np.sqrt(np.arange(1, looks + 1))).any(axis=1).mean()


def cases():
    for rows in (10, 10_000, 200_000, 1_000_000):
        table = tables.t_tests(rows, seed=21).drop(columns="t")
        effect = np.random.default_rng(22).uniform(0.05, 1.0, rows)
        designs, n1, ratio = (
            table.rejodds,
            table["n1"].to_numpy(),
            (table["n2"] / table["n1"]).to_numpy(),
        )
        judged, some = rows == 200_000, min(rows, 200_000)
        theirs = partial(PEER.power, effect[:some], n1[:some], 0.05, ratio[:some])
        ours = partial(designs.power, effect)
        yield Case("power", rows, ours, "statsmodels power", theirs, 8 if judged else None, some)
        loop = partial(solved_in_a_loop, effect[:100], ratio[:100])
        solve = partial(designs.required_n, effect)
        yield Case(
            "required_n",
            rows,
            solve,
            "solve_power loop",
            loop,
            100 if judged else None,
            min(rows, 100),
        )
        misleading = partial(designs.misleading_evidence, effect)
        yield Case(
            "misleading_evidence", rows, misleading, "our power", ours, 0.1 if judged else None
        )
        if judged:
            continue
        for method in ("rejection_ratio", "rejection_odds"):
            yield Case(
                method,
                rows,
                partial(getattr(designs, method), effect),
                "statsmodels power",
                theirs,
                None,
                some,
            )
        yield Case(
            "retrodesign",
            rows,
            partial(designs.retrodesign, effect),
            "statsmodels power",
            theirs,
        )
        for method in ("required_alpha", "required_n_for_evidence"):
            yield Case(
                method,
                rows,
                partial(getattr(designs, method), effect),
                "solve_power loop",
                loop,
                None,
                min(rows, 100),
            )
    schedule = partial(rj.optional_stopping, np.arange(1, 21))
    yield Case(
        "optional_stopping, 20 looks",
        20,
        schedule,
        "a million simulated paths",
        partial(simulated_stopping, 20),
    )
    for rows in tables.SIZES:
        running = partial(rj.running_bayes_factor, np.random.default_rng(0).normal(size=rows))
        yield Case(
            "running_bayes_factor", rows, running, "our audit", tables.t_tests(rows).rejodds.audit
        )
