"""Counts over an uncertain background, against a direct convolution, and on the LHC tables."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

import rejodds_pandas as rj
from tests.support import assert_logs_close, real_data

ONE_ROW = pd.DataFrame(index=[0]).rejodds


def background_law(mu, b, sd):
    shape = (b / sd) ** 2
    return stats.nbinom(shape, shape / (shape + min(mu, b)))


def log_term(count, mu, b, sd):
    """A negative binomial count plus a Poisson one."""
    own = np.arange(count + 1)
    signal = stats.poisson.logpmf(count - own, max(mu - b, 0))
    return special.logsumexp(background_law(mu, b, sd).logpmf(own) + signal)


def log_at_most(count, mu, b, sd):
    own = np.arange(count + 1)
    signal = np.logaddexp.accumulate(stats.poisson.logpmf(own, max(mu - b, 0)))
    return special.logsumexp(background_law(mu, b, sd).logpmf(own) + signal[::-1])


def log_at_least(count, mu, b, sd):
    """For mu up to b."""
    reach = int(80 * (1 + sd * sd / b) + 40 * (sd + b**0.5) + b)
    return special.logsumexp(background_law(mu, b, sd).logpmf(count + np.arange(reach)))


def check_against_convolution(count, b, sd, mu1):
    toward, away = (log_at_least, log_at_most) if mu1 >= b else (log_at_most, log_at_least)
    p0, p1, rest = toward(count, b, b, sd), away(count, mu1, b, sd), away(count, b, b, sd)
    ratio = log_term(count, b, b, sd) - log_term(count, mu1, b, sd)
    found = ONE_ROW.p0p1("poisson", count, b, mu1, mu0_sd=sd).iloc[0]
    logs = found[["log10_p0", "log10_p1", "log10_cls", "log10_lr01"]].astype(float) * np.log(10)
    assert_logs_close(logs, [p0, p1, p1 - rest, ratio])


@pytest.mark.parametrize(
    ("count", "b", "sd", "mu1"),
    [
        (41, 37, 14, 60),
        (0, 0.1, 2, 3),
        (1, 0.3, 3.5, 5),
        (900, 0.1, 2, 800),
        (60, 3, 0.5, 50),
        (490, 1, 0.05, 2),
        (2, 400, 10, 3000),
        (480, 2000, 20, 2100),
        (23606, 21100, 7500, 30000),
        (550000, 520000, 30000, 600000),
        (5000, 4000, 5, 9000),
        (12, 30, 6, 9),
        (3000, 5000, 400, 1000),
    ],
)
def test_matches_a_direct_convolution(count, b, sd, mu1):
    check_against_convolution(count, b, sd, mu1)


def powers(low, high):
    return st.floats(low, high).map(lambda power: 10.0**power)


@given(powers(-0.5, 3.7), powers(-2, 3.5), powers(-2.5, 0.3), powers(-1, 2))
def test_matches_a_direct_convolution_anywhere(count, b, share, factor):
    check_against_convolution(round(count), b, b * share, b * factor)


@pytest.mark.parametrize("sd", [0, 1e-30, 1e-9, 1e-5])
def test_a_vanishing_uncertainty_is_a_known_background(sd):
    table = pd.DataFrame({"x": [0, 7, 60, 900], "b": [2, 3, 5, 800], "mu1": [4, 9, 50, 700]})
    known, uncertain = (
        table.rejodds.p0p1("poisson", "x", "b", "mu1", mu0_sd=given) for given in (None, sd)
    )
    pd.testing.assert_frame_equal(uncertain, known, rtol=1e-7, atol=0)


def test_a_third_of_a_standard_deviation_is_no_discovery():
    known, uncertain = (
        ONE_ROW.p0p1("poisson", 23606, 21100, signal=5000, mu0_sd=sd).iloc[0] for sd in (0, 7500)
    )
    assert known["p0"] == pytest.approx(1.5e-64, rel=0.04, abs=0)
    assert 0.3 < uncertain["sigma0"] < 0.5


@pytest.mark.parametrize(
    ("count", "b", "sd"), [(41, 37, 14), (1, 0.3, 3.5), (2, 30, 3), (5327, 5327, 890)]
)
def test_limits_medians_and_sensitivity(count, b, sd):
    limits = ONE_ROW.upper_limits("poisson", count, b, mu0_sd=sd).iloc[0]
    assert_logs_close(log_at_most(count, limits["mu_limit"], b, sd), np.log(0.05))
    cls = log_at_most(count, limits["mu_limit_cls"], b, sd) - log_at_most(count, b, b, sd)
    assert_logs_close(cls, np.log(0.05))

    law = background_law(b, b, sd)
    expected = ONE_ROW.expected_limits("poisson", b, mu0_sd=sd)["mu_limit"][0]
    assert_logs_close(log_at_most(int(law.median()), expected, b, sd), np.log(0.05))
    punzi = ONE_ROW.punzi_sensitivity("poisson", b, alpha0=1e-3, mu0_sd=sd).iloc[0]
    assert punzi["critical"] == law.isf(1e-3) + 1
    missed = log_at_most(int(punzi["critical"]) - 1, punzi["mu_sensitivity"], b, sd)
    assert_logs_close(missed, np.log(0.05))


@pytest.mark.parametrize(("b", "sd", "mu1"), [(10, 2, 22), (10, 5, 12), (20, 3, 8), (3, 3, 12)])
def test_misleading_evidence(b, sd, mu1):
    null, other = (np.exp([log_term(n, mu, b, sd) for n in range(120)]) for mu in (b, mu1))
    expected = [null[other >= 8 * null].sum(), other[null >= 4 * other].sum()]
    found = ONE_ROW.p0p1_misleading("poisson", b, mu1, k0=4, mu0_sd=sd)
    assert_allclose(found.iloc[0, :2].astype(float), expected, atol=1e-12)


def test_rows_that_the_model_cannot_serve():
    table = pd.DataFrame({"b": [0, 1, 1], "sd": [1, 2, 0.5]})
    with pytest.warns(rj.DataWarning):
        problems = table.rejodds.p0p1_misleading("poisson", "b", 9, mu0_sd="sd")["problem"]
    assert "background of 0" in problems[0]
    assert "need not rise" in problems[1]
    assert pd.isna(problems[2])


@pytest.mark.parametrize("name", ["cms_sus_19_005_ref.dat", "atlas_1807_07447_ref.dat"])
def test_lhc_limits_are_close_to_the_tabulated_ones(name):
    table = pd.read_csv(real_data(f"lhc_counts/{name}"), sep=r"\s+")
    arguments = {"observed": "obs", "mu0": "bkg", "mu0_sd": "bkg_err"}
    limits = table.rejodds.upper_limits("poisson", **arguments)["signal_limit_cls"]
    ratio = limits / table["S95_obs"]
    assert ratio.notna().all()
    # The column comes from another test statistic and background model: see docs/p0p1.md.
    assert 1 < ratio.median() < 1.06
    assert ratio.between(0.8, 1.2).mean() > 0.96
    assert_allclose(limits[table["obs"] == 0], np.log(20), rtol=1e-9)
    at_limit = table.rejodds.p0p1("poisson", signal=limits, **arguments)
    assert_allclose(at_limit["cls"], 0.05, rtol=1e-7)
    assert at_limit["sigma0"].max() < 5
