"""Royall's probabilities, and optional stopping."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

import rejodds_pandas as rj
from rejodds_pandas.priors import Cauchy, Moment, Normal, Point, Uniform
from tests.test_designs import design


@given(st.floats(0.01, 30), st.floats(1.01, 1000))
def test_z_has_royalls_closed_form(separation, k):
    misleading = stats.norm.cdf(-separation / 2 - np.log(k) / separation)
    weak = stats.norm.cdf(-separation / 2 + np.log(k) / separation) - misleading
    actual = design(test="z", n=4, design="paired").misleading_evidence(separation / 2, k).iloc[0]
    np.testing.assert_allclose(actual, [misleading, misleading, weak, weak], rtol=1e-8, atol=1e-300)


@pytest.mark.parametrize(("k", "largest"), [(8, 0.020708), (32, 0.0042346)])
def test_the_maximum_over_separations(k, largest):
    table = pd.DataFrame({"separation": np.linspace(1.5, 3, 3000)}).rejodds(test="z")
    chances = table.misleading_evidence(Point("separation", on="z"), k)
    assert chances["misleading_if_h0"].max() == pytest.approx(largest, rel=3e-5)


@pytest.mark.parametrize(("n", "effect"), [(12, 0.9), (40, 0.35), (300, 0.5), (6, 2.0)])
def test_t_against_scipys_densities(n, effect):
    shift = effect * np.sqrt(n)

    def threshold(level):
        def miss(t):
            return np.log(stats.nct.pdf(t, n - 1, shift) / stats.t.pdf(t, n - 1)) - level

        return optimize.brentq(miss, shift / 4 - 1.5, shift / 2 + 2.5, xtol=1e-12)

    high, low = threshold(np.log(8)), threshold(-np.log(8))
    above, below = stats.t.sf([high, low], n - 1), stats.nct.cdf([high, low], n - 1, shift)
    expected = [above[0], below[1], above[1] - above[0], below[0] - below[1]]
    np.testing.assert_allclose(
        design(n=n, df=n - 1).misleading_evidence(-effect).iloc[0], expected, rtol=1e-6
    )


def test_a_tiny_study_cannot_give_strong_evidence():
    assert design(n=2, df=1).misleading_evidence(0.2).iloc[0].tolist() == [0, 0, 1, 1]
    assert design(n=50, df=49).misleading_evidence(0).iloc[0].tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("effect", [50, 150, 1e6, -3e15])
def test_a_vast_effect_all_but_rules_out_weak_and_misleading_evidence(effect):
    table = pd.DataFrame({"n": [2, 5, 60, 1e8]})
    for test in ("t", "z"):
        chances = table.rejodds(test=test, design="paired").misleading_evidence(effect)
        assert (chances < 3 / abs(effect) + 1e-12).all(axis=None)


def assert_rates(expected, log_factors_h0, log_factors_h1, k):
    level = np.log(k)
    rates = np.array(
        [
            np.mean(log_factors_h0 >= level),
            np.mean(log_factors_h1 <= -level),
            np.mean(np.abs(log_factors_h0) < level),
            np.mean(np.abs(log_factors_h1) < level),
        ]
    )
    assert (
        np.abs(rates - expected) <= 4 * np.sqrt(expected * (1 - expected) / len(log_factors_h0))
    ).all()


@pytest.mark.parametrize(
    ("prior", "draw"),
    [
        (Point(0.5), lambda random, size: 0.5),
        (Cauchy(), lambda random, size: np.sqrt(0.5) * random.standard_cauchy(size)),
        (Normal(0.4, 0.3), lambda random, size: random.normal(0.4, 0.3, size)),
        (Uniform(0, 1), lambda random, size: random.random(size)),
        (Moment(0.6), lambda random, size: 0.6 * np.sqrt(random.chisquare(3, size) / 2)),
    ],
    ids=lambda value: "" if callable(value) else str(value),
)
def test_simulated_t_tests_mislead_at_the_stated_rate(prior, draw):
    random, size = np.random.default_rng(7), 100_000

    def log_factors(effect):
        t = random.normal(effect * np.sqrt(20), size=size) / np.sqrt(
            random.chisquare(78, size) / 78
        )
        return pd.DataFrame({"t": t, "n1": 40, "n2": 40}).rejodds.bayes_factor(prior, log=True)

    expected = design(n1=40, n2=40).misleading_evidence(prior, 3).iloc[0].to_numpy()
    assert_rates(expected, log_factors(0), log_factors(draw(random, size)), 3)


def test_simulated_correlations_and_anovas_mislead_at_the_stated_rate():
    random, size = np.random.default_rng(8), 30_000

    def correlations(rho):
        x, noise = random.normal(size=(2, size, 25))
        r = stats.pearsonr(x, rho * x + np.sqrt(1 - rho**2) * noise, axis=1).statistic
        return pd.DataFrame({"r": r, "n": 25}).rejodds.bayes_factor(Point(0.4), log=True)

    expected = design(test="r", n=25).misleading_evidence(0.4, 4).iloc[0].to_numpy()
    assert_rates(expected, correlations(0), correlations(0.4), 4)

    def anovas(f):
        table = pd.DataFrame({"f": random.noncentral_f(2, 57, 60 * f * f, size)})
        return table.rejodds(df1=2, df2=57, design="anova").bayes_factor(Point(0.35), log=True)

    expected = design(df1=2, df2=57, design="anova").misleading_evidence(0.35, 4).iloc[0].to_numpy()
    assert_rates(expected, anovas(0), anovas(0.35), 4)


@given(st.integers(0, 2**32 - 1), st.sampled_from(["t", "r"]))
def test_misleading_evidence_never_passes_one_over_k(seed, test):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "n": np.round(3 * 10 ** (7 * random.random(30) ** 2)),
            "k": 1 + 10 ** random.uniform(-2, 3, 30),
        }
    )
    effect = 10 ** random.uniform(-3, -0.01 if test == "r" else 1, 30)
    chances = table.rejodds(test=test, design="paired").misleading_evidence(effect, "k")
    assert chances.iloc[:, :2].le(1 / table["k"], axis=0).all(axis=None)
    assert (chances.iloc[:, :2].to_numpy() + chances.iloc[:, 2:].to_numpy() <= 1 + 1e-9).all()


def test_the_n_for_strong_evidence():
    # Strong evidence for the truth has probability Phi(D/2 - ln k / D).
    z = stats.norm.ppf(0.8)
    expected = np.ceil((z + np.sqrt(z * z + 2 * np.log(8))) ** 2 / 0.3**2)
    assert design(test="z", design="paired").required_n_for_evidence(0.3).item() == expected
    n = design(design="paired").required_n_for_evidence(Normal(0.5, 0.1), 6, under="h1").item()
    chances = (
        pd.DataFrame({"n": [n - 1, n]})
        .rejodds(design="paired")
        .misleading_evidence(Normal(0.5, 0.1), 6)
    )
    assert (1 - chances["misleading_if_h1"] - chances["weak_if_h1"] >= 0.8).tolist() == [
        False,
        True,
    ]


def test_example_6():
    rates = rj.optional_stopping([100, 125, 150, 175, 200], start_p=0.08)
    assert rates["type_i_error"].iloc[[0, -1]].tolist() == pytest.approx([0, 0.335], abs=0.001)


def test_repeated_tests_as_armitage_mcpherson_and_rowe_tabulate_them():
    errors = rj.optional_stopping(np.arange(1, 101))["type_i_error"]
    assert errors[[1, 2, 5, 10, 20, 100]].tolist() == pytest.approx(
        [0.05, 0.083, 0.142, 0.193, 0.248, 0.374], abs=6e-4
    )


@pytest.mark.parametrize("sides", [1, 2])
def test_stopping_against_the_multivariate_normal(sides):
    looks, alpha = np.array([20, 22, 80]), np.array([0.01, 0.05, 0.03])
    critical = stats.norm.isf(alpha / sides)
    correlation = np.sqrt(np.minimum.outer(looks, looks) / np.maximum.outer(looks, looks))

    def stops(effect):
        law = stats.multivariate_normal(
            effect * np.sqrt(looks / 4), correlation, seed=1, abseps=1e-7, releps=1e-7
        )
        return 1 - law.cdf(critical, lower_limit=-critical if sides == 2 else np.full(3, -np.inf))

    last = rj.optional_stopping(looks, 0.5, alpha, sides=sides, design="two_sample").iloc[-1]
    assert last[1:].tolist() == pytest.approx(
        [stops(0), stops(0.5), stops(0.5) / stops(0)], rel=2e-4
    )


def test_stopping_with_a_prior_and_a_start_by_simulation():
    random, looks = np.random.default_rng(9), np.array([30, 45, 60, 120])
    first = stats.norm.isf(0.1) * np.sqrt(30)
    precision = 1 / 0.2**2 + 30
    effect = random.normal((0.1 / 0.2**2 + first) / precision, precision**-0.5, (400_000, 1))
    sums = first + random.normal(effect * np.diff(looks), np.sqrt(np.diff(looks))).cumsum(axis=1)
    expected = np.mean((np.abs(sums) > 1.959964 * np.sqrt(looks[1:])).any(axis=1))
    actual = rj.optional_stopping(looks, Normal(0.1, 0.2), start_p=0.2)["power"].iloc[-1]
    assert actual == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"looks": [10, 10]}, "rising"),
        ({"looks": [10, 20], "start_p": 0.01}, "above alpha"),
        ({"looks": [10, 20], "alpha": 5}, "alpha"),
        ({"looks": [1e12, 1e12 + 1]}, "too close"),
    ],
)
def test_bad_schedules(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        rj.optional_stopping(**arguments)


def test_the_running_factor_is_the_factor_of_each_prefix():
    random = np.random.default_rng(10)
    values, groups = 1e8 + random.normal(size=30), random.choice(["control", "treated"], 30)
    steps = rj.running_bayes_factor(values, groups=groups)
    for count in (12, 30):
        treated = groups[:count] == "treated"
        t = stats.ttest_ind(values[:count][treated] - 1e8, values[:count][~treated] - 1e8).statistic
        expected = (
            design(t=t, n1=int(treated.sum()), n2=int((~treated).sum())).bayes_factor().item()
        )
        assert steps.loc[count - 1, ["statistic", "bf10"]].tolist() == pytest.approx(
            [t, expected], rel=1e-6
        )
    assert steps["bf10"][:2].isna().all()


def test_under_h0_the_running_factor_passes_k_at_most_one_time_in_k():
    samples = np.random.default_rng(11).normal(size=(500, 300))
    runs = [rj.running_bayes_factor(sample)[["bf10", "p"]].to_numpy() for sample in samples]
    factors, p = np.moveaxis(runs, 2, 0)
    for k in (3, 10):
        assert 0 < np.mean(np.nanmax(factors, axis=1) >= k) <= 1 / k
    assert np.mean(np.nanmin(p, axis=1) < 0.05) > 1 / 3
