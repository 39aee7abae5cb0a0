"""p0, p1, limits and sensitivity for the four families, against the paper, SciPy and mpmath."""

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import integrate, stats

import rejodds_pandas as rj
from tests.support import assert_logs_close, bad_rows_allowed

ONE_ROW = pd.DataFrame(index=[0]).rejodds
LOGS = ["log10_p0", "log10_p1", "log10_cls", "log10_lr01"]
SHAPES = {"gaussian": {"scale": 1.7}, "cauchy": {"scale": 0.6}, "gamma": {"n": 5}, "poisson": {}}
LAWS = {
    "gaussian": lambda mu: stats.norm(mu, 1.7),
    "cauchy": lambda mu: stats.cauchy(mu, 0.6),
    "gamma": lambda mu: stats.gamma(5, scale=1 / mu),
    "poisson": stats.poisson,
}
each_family = pytest.mark.parametrize("family", SHAPES)


def tail(family, t, mu, toward_larger_mu):
    law = LAWS[family](mu)
    upper = np.equal(toward_larger_mu, family != "gamma")
    return np.where(upper, law.sf(t - (family == "poisson")), law.cdf(t))


def density(family, t, mu):
    law = LAWS[family](mu)
    return law.pmf(t) if family == "poisson" else law.pdf(t)


def simulated(family, rows=300):
    random = np.random.default_rng(1)
    mu0 = random.uniform(2, 30, rows)
    mu1 = mu0 * random.uniform(0.5, 1.8, rows)
    t = LAWS[family](np.where(random.random(rows) < 0.5, mu0, mu1)).rvs(random_state=random)
    return pd.DataFrame({"x": t, "mu0": mu0, "mu1": mu1})


def test_the_papers_poisson_table():
    runs = pd.DataFrame({"x": [10, 30], "mu0": [1, 10], "mu1": [10, 100]})
    found = runs.rejodds.p0p1("poisson", observed="x", mu0="mu0", mu1="mu1")
    printed = [[1.1143e-7, 0.58304, 8.1031e-7], [2.5100e-7, 1.9918e-16, 1.2204e9]]
    assert_allclose(found[["p0", "p1", "lr01"]], printed, rtol=5e-5)
    assert found["decision"].tolist() == ["discovery", "both rejected"]


def test_the_papers_medians():
    found = pd.DataFrame({"gap": [0, 1.67, 3.33]}).rejodds.median_p0p1("gaussian", 0.0, "gap")
    printed = np.array([0.5, 0.04746, 4.342e-4])
    assert_allclose(found["median_p1"], printed, rtol=1e-4)
    assert_allclose(found["median_p0"], printed, rtol=1e-4)
    assert_allclose(found["median_cls"], 2 * printed, rtol=1e-4)


def test_five_sigma_favours_h1_only_up_to_a_separation_of_ten():
    found = pd.DataFrame({"gap": [9.99, 10.01]}).rejodds.p0p1("gaussian", 5.0, 0.0, "gap")
    assert found["lr01"][0] < 1 < found["lr01"][1]


@each_family
def test_matches_scipy_on_both_sides(family):
    table = simulated(family)
    t, mu0, mu1 = table.to_numpy().T
    found = table.rejodds.p0p1(family, "x", "mu0", "mu1", **SHAPES[family])
    p0, p1 = tail(family, t, mu0, mu1 > mu0), tail(family, t, mu1, mu1 < mu0)
    ratio = density(family, t, mu0) / density(family, t, mu1)
    expected = np.array([p0, p1, p1 / tail(family, t, mu0, mu1 < mu0), ratio]).T
    assert_allclose(found[["p0", "p1", "cls", "lr01"]], expected, rtol=1e-10)
    assert_logs_close(found[LOGS], np.log10(expected), 1e-11)
    assert_allclose(found["sigma0"], stats.norm.isf(p0), atol=1e-8)
    assert found["problem"].isna().all()


def gamma_tail(shape, x, upper):
    """By direct integration outward from x, in 30 digits."""
    shape, x = mp.mpf(shape), mp.mpf(x)
    reach = 1 / (abs((shape - 1) / x - 1) + 1 / mp.sqrt(shape))
    ends = [max(x + (1 if upper else -1) * reach * k, 0) for k in (0, 2, 8, 25, 80)]
    area = mp.quad(lambda u: mp.exp((shape - 1) * mp.log(u / x) - (u - x)), sorted(set(ends)))
    return area * mp.exp((shape - 1) * mp.log(x) - x - mp.loggamma(shape))


@pytest.mark.parametrize(
    ("count", "mu0", "mu1"),
    [
        (400, 1, 3000),
        (3, 1e-120, 2000),
        (23606, 21100, 40000),
        (100, 60, 590),
        # SciPy's gammainc is 3% and 35% too small at these two.
        (10**7, 1e7 - 5 * 1e7**0.5, 1.01e7),
        (10**8, 1e8 - 5e4, 1e8 + 3e5),
        (10**12, 1e12 - 4.1e6, 1e12 + 5e7),
    ],
)
@mp.workdps(30)
def test_far_tails_of_counts_and_decays(count, mu0, mu1):
    p0, p1 = gamma_tail(count, mu0, False), gamma_tail(count + 1, mu1, True)
    ratio = (mp.mpf(mu0) / mu1) ** count * mp.exp(mp.mpf(mu1) - mu0)
    found = ONE_ROW.p0p1("poisson", count, mu0, mu1).iloc[0]
    expected = [float(mp.log10(value)) for value in (p0, p1, ratio)]
    assert_logs_close(found[["log10_p0", "log10_p1", "log10_lr01"]], expected, 1e-9)
    assert_logs_close(stats.norm.logsf(found["sigma0"]), float(mp.log(p0)), 1e-9)
    decays = ONE_ROW.p0p1("gamma", 1.0, mu0, mu1, n=count).iloc[0]
    expected[1] = float(mp.log10(gamma_tail(count, mu1, True)))
    assert_logs_close(decays[["log10_p0", "log10_p1", "log10_lr01"]], expected, 1e-9)


@pytest.mark.parametrize(("t", "mu1"), [(50.0, 120.0), (-60.0, 0.5), (26.0, 1.0), (-45.0, -100.0)])
def test_far_gaussian_tails(t, mu1):
    side = np.sign(mu1)
    p0, p1, rest = (mp.ncdf(side * z) for z in (-t, t - mu1, t))
    expected = [float(mp.log10(x)) for x in (p0, p1, p1 / rest, mp.npdf(t) / mp.npdf(t - mu1))]
    found = ONE_ROW.p0p1("gaussian", t, 0.0, mu1).iloc[0]
    assert_logs_close(found[LOGS], expected, 1e-12)
    assert found["sigma0"] == side * t


def test_significance_of_a_deep_deficit_is_finite_unless_nothing_was_seen():
    found = pd.DataFrame({"x": [3, 0]}).rejodds.p0p1("poisson", "x", 200, 210)
    assert found["sigma0"][0] == pytest.approx(stats.norm.ppf(stats.poisson.cdf(2, 200)))
    assert (found["p0"][1], found["sigma0"][1]) == (1, -np.inf)
    assert found["cls"][1] == pytest.approx(np.exp(-10))


def test_a_mean_of_zero():
    found = pd.DataFrame({"x": [0, 2]}).rejodds.p0p1("poisson", "x", 0, 3)
    assert_allclose(found["p0"], [1, 0])
    assert_allclose(found["lr01"], [np.exp(3), 0])
    assert_allclose(found["cls"], stats.poisson.cdf([0, 2], 3))
    odds = ONE_ROW.p0p1_misleading("poisson", 0, 3).iloc[0]
    assert_allclose(odds.iloc[:4].astype(float), [0, np.exp(-3), 0, 0], atol=1e-15)


def test_decisions_and_the_protection_of_cls():
    table = pd.DataFrame({"x": [1.0, 4.0, -2.0, 4.0, -2.0], "mu1": [2.0, 4.0, 3.0, 9.0, 0.1]})
    usual = ["no decision", "discovery", "exclusion", "both rejected"]
    for exclusion, last in (("p1", "exclusion"), ("cls", "no decision")):
        found = table.rejodds.p0p1("gaussian", "x", 0.0, "mu1", alpha0=0.01, exclusion=exclusion)
        assert found["decision"].tolist() == [*usual, last]


@each_family
def test_limits_are_where_p1_and_cls_reach_alpha(family):
    table = simulated(family)
    t, mu0 = table["x"], table["mu0"]
    found = table.rejodds.upper_limits(family, "x", "mu0", alpha1=0.1, **SHAPES[family])
    assert_allclose(tail(family, t, found["mu_limit"], False), 0.1, rtol=1e-10)
    cls = tail(family, t, found["mu_limit_cls"], False) / tail(family, t, mu0, False)
    assert_allclose(cls, 0.1, rtol=1e-10)
    assert_allclose(found["signal_limit_cls"], found["mu_limit_cls"] - mu0)


@pytest.mark.parametrize(
    ("family", "t", "mu0"),
    [
        *[("gaussian", t, 1.0) for t in (-80.0, -2.0, 1.0, 6.0)],
        *[("poisson", *case) for case in ((0, 2.0), (3, 0.5), (4, 12.0), (7, 2000.0))],
    ],
)
def test_cls_limit_is_the_flat_prior_bayesian_limit(family, t, mu0):
    def likelihood(mu):
        log_at = LAWS[family](np.array([mu, mu0]))
        return np.exp(np.subtract(*(log_at.logpmf if family == "poisson" else log_at.logpdf)(t)))

    limit = ONE_ROW.upper_limits(family, t, mu0, **SHAPES[family])["mu_limit_cls"][0]
    within = integrate.quad(likelihood, mu0, limit)[0]
    beyond = integrate.quad(likelihood, limit, mu0 + 15 * (limit - mu0))[0]
    assert within / (within + beyond) == pytest.approx(0.95, abs=1e-8)


def test_no_events_give_a_limit_of_three_whatever_the_background():
    table = pd.DataFrame({"b": [0, 0.1, 3, 50, 900, 1e5], "sd": [0, 2, 1, 20, 5, 3e4]})
    for shape in ({}, {"mu0_sd": "sd"}):
        limits = table.rejodds.upper_limits("poisson", 0, "b", **shape)
        assert_allclose(limits["signal_limit_cls"], np.log(20), rtol=1e-7)


@each_family
def test_medians_and_expected_limits(family):
    table, shape = simulated(family), SHAPES[family]
    _, mu0, mu1 = table.to_numpy().T
    if_h0, if_h1 = LAWS[family](mu0).median(), LAWS[family](mu1).median()
    found = table.rejodds.median_p0p1(family, "mu0", "mu1", **shape)
    p1 = tail(family, if_h0, mu1, mu1 < mu0)
    assert_allclose(found["median_p0"], tail(family, if_h1, mu0, mu1 > mu0), rtol=1e-9)
    assert_allclose(found["median_p1"], p1, rtol=1e-9)
    assert_allclose(found["median_cls"], p1 / tail(family, if_h0, mu0, mu1 < mu0), rtol=1e-9)
    limit = table.rejodds.expected_limits(family, "mu0", **shape)["mu_limit"]
    assert_allclose(tail(family, if_h0, limit, False), 0.05, rtol=1e-9)


@each_family
@pytest.mark.parametrize("side", ["above", "below"])
def test_punzi_sensitivity_gives_discovery_its_probability(family, side):
    mu0, up = np.array([8.0, 20.0, 300.0]), side == "above"
    found = pd.DataFrame({"mu0": mu0}).rejodds.punzi_sensitivity(
        family, "mu0", alpha0=1e-3, alpha1=0.1, side=side, **SHAPES[family]
    )
    critical = found["critical"].to_numpy()
    assert_allclose(tail(family, critical, found["mu_sensitivity"], up), 0.9, rtol=1e-10)
    if family == "poisson":
        assert (tail(family, critical, mu0, up) <= 1e-3).all()
        assert (tail(family, critical + (-1 if up else 1), mu0, up) > 1e-3).all()
    else:
        assert_allclose(tail(family, critical, mu0, up), 1e-3, rtol=1e-9)


def test_a_deficit_that_cannot_be_discovered_says_so():
    with pytest.warns(rj.DataWarning, match="even 0 events"):
        found = pd.DataFrame({"b": [3, 40]}).rejodds.punzi_sensitivity("poisson", "b", side="below")
    assert found["mu_sensitivity"].isna().tolist() == [True, False]


@each_family
@pytest.mark.parametrize(("mu0", "mu1"), [(4.0, 9.0), (9.0, 3.5), (5.0, 5.4), (2.0, 20.0)])
def test_misleading_evidence_against_a_sum_over_outcomes(family, mu0, mu1):
    def chance(mu, low, high):
        law, grid = LAWS[family](mu), (np.arange(100_000) + 0.5) / 100_000
        t = np.arange(200) if family == "poisson" else law.ppf(grid)
        ratio = density(family, t, mu1) / density(family, t, mu0)
        weights = law.pmf(t) if family == "poisson" else None
        return np.average((ratio > low) & (ratio < high), weights=weights)

    expected = [chance(mu0, 8, np.inf), chance(mu1, 0, 1 / 3)]
    expected += [chance(mu, 1 / 3, 8) for mu in (mu0, mu1)]
    found = ONE_ROW.p0p1_misleading(family, mu0, mu1, k=8, k0=3, **SHAPES[family])
    assert_allclose(found.iloc[0, :4].astype(float), expected, atol=2e-5)


def test_misleading_evidence_agrees_with_that_of_a_z_test():
    table = pd.DataFrame({"n": [4, 16, 100], "gap": [0.6, 1.2, 0.0], "d": [0.3, 0.3, 0.0]})
    as_test = table.rejodds(test="z", design="one_sample").misleading_evidence("d", 8, k0=32)
    found = table.rejodds.p0p1_misleading("gaussian", 0.0, "gap", k=8, k0=32)
    assert_allclose(found[as_test.columns], as_test, rtol=1e-9)


CALLS = {
    "p0p1": ("x", "mu0", "mu1"),
    "upper_limits": ("x", "mu0"),
    "expected_limits": ("mu0",),
    "median_p0p1": ("mu0", "mu1"),
    "punzi_sensitivity": ("mu0",),
    "p0p1_misleading": ("mu0", "mu1"),
}


@pytest.mark.parametrize("method", CALLS)
@pytest.mark.parametrize(("family", "shape"), [*SHAPES.items(), ("poisson", {"mu0_sd": "sd"})])
def test_rows_are_independent_and_the_table_may_be_empty(method, family, shape):
    def call(rows):
        with bad_rows_allowed():
            return getattr(rows.rejodds, method)(family, *CALLS[method], **shape)

    table = simulated(family, 6).assign(sd=[1, 0, 0.5, 2, 1, 1.5]).set_axis(list("abacad"))
    table["mu0"] = table["mu0"].mask(table.index == "c")
    before, whole = table.copy(), call(table)
    pd.testing.assert_frame_equal(table, before)
    assert whole.index.equals(table.index)
    assert whole.iloc[:, 0].isna().tolist() == [False, False, False, True, False, False]
    parts = [call(table.iloc[rows]) for rows in (slice(0), slice(3), slice(3, 4), slice(4, 6))]
    pd.testing.assert_frame_equal(pd.concat(parts), whole, rtol=1e-11)
    pd.testing.assert_frame_equal(call(table.convert_dtypes()), whole)


def test_a_bad_cell_is_that_rows_problem():
    table = pd.DataFrame(
        {
            "x": ["1,204", "-1", "2.5", "many", "3", "3", "3", "3", None],
            "b": [1200, 1, 1, 1, -2, 1, 0, 1, 1],
            "s": [5, 1, 1, 1, 5, -4, 0, 1, 1],
            "sd": [9, 0, 0, 0, 0, 0, 0, -1, 0],
        }
    )
    arguments = {"observed": "x", "mu0": "b", "signal": "s", "mu0_sd": "sd"}
    with pytest.warns(rj.DataWarning, match="7 of 9 rows") as caught:
        found = table.rejodds.p0p1("poisson", **arguments)
    assert len(caught) == 1
    assert found.iloc[0, :10].notna().all()
    assert found.iloc[1:, :10].isna().all(axis=None)
    words = ["whole", "whole", "not a number", "mu0 must", "mu0 + signal", "both means", "mu0_sd"]
    assert all(word in text for word, text in zip(words, found["problem"][1:8], strict=True))
    assert found["problem"][[0, 8]].isna().all()
    with pytest.raises(ValueError, match="7 of 9 rows"):
        table.rejodds(errors="raise").p0p1("poisson", **arguments)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((), {}, "Give a family"),
        (("normal", 1, 0, 1), {}, "not one of"),
        (("gaussian", 1, 0), {}, "needs mu1="),
        (("gaussian", "nowhere", 0, 1), {}, "not a column"),
        (("gaussian", 1, 0, 1), {"signal": 1}, "not both"),
        (("gaussian", 1, 0, 1), {"sigma": 2}, "takes scale="),
        (("gaussian", 1, 0, 1), {"scale": 0}, "above 0"),
        (("gaussian", 1, 0, 1), {"effect": 0.3}, "give no family"),
        (("gaussian", 1, 0, 1), {"alpha0": 5}, "between 0 and 1"),
        (("gaussian", 1, 0, 1), {"exclusion": "p0"}, "not one of"),
        (("gamma", 1, 0, 1), {}, "mu0 must be above 0"),
        (("poisson", 1.5, 1, 2), {}, "whole number"),
        (("poisson", 1, 1, 2), {"scale": 1}, "takes mu0_sd="),
    ],
)
def test_a_bad_argument_raises(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        ONE_ROW.p0p1(*arguments, **options)


sizes = st.floats(-3, 6).map(lambda power: 10.0**power)


@given(st.sampled_from(list(SHAPES)), sizes, sizes, sizes)
def test_any_input_gives_coherent_numbers(family, t, mu0, mu1):
    t = float(round(t)) if family == "poisson" else t
    found = ONE_ROW.p0p1(family, t, mu0, mu1, **SHAPES[family]).iloc[0]
    assert np.isfinite(found[LOGS].astype(float)).all()
    assert found["log10_p1"] - 1e-12 <= found["log10_cls"] <= 0
    assert family == "poisson" or found["p0"] + found["p1"] <= 1 + 1e-12
    limits = ONE_ROW.upper_limits(family, t, mu0, **SHAPES[family]).iloc[0]
    assert limits["mu_limit_cls"] >= max(limits["mu_limit"] - 1e-9 * abs(limits["mu_limit"]), mu0)
    chances = ONE_ROW.p0p1_misleading(family, mu0, mu1, k0=32, **SHAPES[family]).iloc[0]
    assert chances["misleading_if_h0"] <= 1 / 8
    assert chances["misleading_if_h1"] <= 1 / 32
