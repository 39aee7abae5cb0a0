"""Power, rejection ratios and the designs that reach them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

import rejodds_pandas as rj
from rejodds_pandas.priors import Cauchy, Custom, Moment, Normal, Point, StretchedBeta, Uniform
from tests.support import bad_rows_allowed, reference

PWR = reference("peers/pwr")
PWR["sides"] = PWR["alternative"].fillna("two.sided")


def design(**roles):
    return pd.DataFrame(index=[0]).rejodds(**roles)


def test_t_reference():
    table = reference("exact/power_t")
    np.testing.assert_allclose(table.rejodds.power("effect", "alpha"), table["power"], rtol=1e-8)


def pwr_design(table):
    function, n = table["fun"].iloc[0], table["n"]
    two = table["type"] == "two.sample"
    roles = {
        "pwr.t.test": {"n": n * (1 + two), "design": np.where(two, "two_sample", "one_sample")},
        "pwr.t2n.test": {"n1": n, "n2": table["n2"]},
        "pwr.norm.test": {"n": n, "test": "z", "design": "one_sample"},
        "pwr.2p.test": {"n1": n, "n2": n, "test": "z"},
        "pwr.anova.test": {"n": n * table["groups"], "df1": table["groups"] - 1, "design": "anova"},
        "pwr.chisq.test": {"n": n, "df": table["df1"], "test": "chi2"},
        "pwr.f2.test": {"df1": table["df1"], "df2": table["df2"], "design": "regression"},
        "pwr.r.test": {"n": n, "test": "r"},
    }[function]
    effect = np.sqrt(table["effect"]) if function == "pwr.f2.test" else table["effect"]
    return table[["sides"]].rejodds(**roles), effect


@pytest.mark.parametrize("function", PWR["fun"].unique())
def test_r_pwr(function):
    table = PWR.query("fun == @function and solve == 'power'")
    designs, effect = pwr_design(table)
    # pwr approximates a correlation's power by Fisher's z; ours is exact.
    tolerance = 0.02 if function == "pwr.r.test" else 2e-9
    np.testing.assert_allclose(
        designs.power(effect, table["alpha"]), table["power"], atol=tolerance, rtol=0
    )


def test_r_pwr_sample_sizes():
    table = PWR.query("fun == 'pwr.t.test' and solve == 'n'")
    designs = table[["sides"]].rejodds(design=table["type"])
    actual = designs.required_n(
        table["effect"], alpha=table["alpha"], power=table["power"], per_group=True
    )
    assert actual.tolist() == np.ceil(table["n"]).tolist()


@pytest.mark.parametrize(
    ("rho", "n", "alpha"), [(0.3, 20, 0.05), (-0.6, 5, 0.01), (0.95, 3, 0.05), (0.1, 300, 1e-6)]
)
def test_correlation_power_against_a_mixture_of_noncentral_t(rho, n, alpha):
    critical = stats.t.isf(alpha / 2, n - 2)

    def given_x(quantile):
        shift = rho / np.sqrt(1 - rho**2) * stats.chi.ppf(quantile, n - 1)
        return stats.nct.sf(critical, n - 2, shift) + stats.nct.sf(critical, n - 2, -shift)

    expected = integrate.quad(given_x, 0, 1, epsabs=0, epsrel=1e-9, limit=200)[0]
    assert design(test="r", n=n).power(rho, alpha).item() == pytest.approx(expected, rel=1e-7)


def test_table_1_from_a_power_column():
    table = pd.DataFrame(
        {
            "Power": [0.05, 0.25, 0.5, 0.75, 1, 0.01, 0.25, 0.5, 0.75, 1],
            "level": [0.05] * 5 + [0.01] * 5,
        }
    )
    expected = [1, 5, 10, 15, 20, 1, 25, 50, 75, 100]
    assert table.rejodds.rejection_ratio(alpha="level").tolist() == pytest.approx(expected)


def test_table_2():
    n = np.array([10, 20, 30, 40, 50, 100, 150, 200, 250, 280])
    designs = pd.DataFrame({"n1": n, "n2": n}).rejodds(test="z", sides=1)
    expected = [2.399, 3.267, 4.057, 4.804, 5.519, 8.729, 11.38, 13.51, 15.18, 15.99]
    assert designs.rejection_ratio(0.21).tolist() == pytest.approx(expected, rel=5e-4)
    assert set(designs.required_n(0.21, per_group=True)) == {281}


def test_examples_1_2_3_and_5():
    priming = design(n1=37, n2=34)
    assert priming.power(0.26).item() == pytest.approx(0.19042, abs=5e-6)
    assert priming.rejection_ratio(0.26).item() == pytest.approx(3.81, abs=5e-3)
    assert design(power=1).rejection_odds(prior_odds=1e-20).item() / 2e-19 == pytest.approx(1)
    assert design(power=0.5).required_alpha(
        odds=10, prior_odds=1e-5
    ).item() / 5e-7 == pytest.approx(1)
    spreads = pd.DataFrame({"sd": np.sqrt(np.array([1.1, 4, 9, 16]) - 1)}).rejodds(test="z")
    ratios = spreads.rejection_ratio(Normal(0, "sd", on="z"))
    assert ratios.tolist() == pytest.approx([1.233, 6.542, 10.27, 12.48], rel=5e-4)


def test_no_effect_and_a_vast_one():
    table = pd.DataFrame({"n1": 20, "n2": 20, "size": [0, 3e15]}).rejodds
    assert table.power("size").tolist() == [pytest.approx(0.05), 1]
    assert table.rejection_ratio("size")[0] == pytest.approx(1)


def test_sides():
    expected = stats.nct.sf(stats.t.isf(0.05, 19), 19, np.array([1, 1, -1]) * 0.5 * np.sqrt(20))
    table = pd.DataFrame({"n": 20, "df": 19, "sides": [1, "less", "greater"]})
    assert table.rejodds.power(-0.5).tolist() == pytest.approx(expected, rel=1e-8)
    assert table.rejodds.power(Normal(-0.5, 1e-5)).tolist() == pytest.approx(expected, rel=1e-6)


@given(st.integers(0, 2**32 - 1), st.sampled_from(["t", "z", "r", "f", "chi2"]))
def test_power_is_never_missing_and_rises_with_the_effect(seed, test):
    random = np.random.default_rng(seed)
    df1 = random.integers(1, 12, 20) if test in ("f", "chi2") else np.ones(20)
    designs = pd.DataFrame(
        {
            "n": np.round(10 ** (8 * random.random(20) ** 2)) + df1 + 1,
            "df1": df1,
            "sides": random.choice([1, 2], 20),
        }
    ).rejodds(
        test=test,
        design="regression" if test == "f" else None if test in ("r", "chi2") else "paired",
    )
    alpha, effect = (
        10 ** random.uniform(-17, -0.5, 20),
        10 ** random.uniform(-4, -0.05 if test == "r" else 1.5, 20),
    )
    lower, higher = designs.power(effect / 2, alpha), designs.power(effect, alpha)
    assert ((alpha * (1 - 1e-8) <= lower) & (lower <= higher * (1 + 1e-8)) & (higher <= 1)).all()


@pytest.mark.parametrize(
    ("n", "effect", "alpha"), [(2, 40, 0.01), (3, 300, 1e-6), (4, 25, 1e-4), (6, 2, 1e-17)]
)
def test_power_on_very_few_df(n, effect, alpha):
    critical, shift = stats.t.isf(alpha / 2, n - 1), effect * np.sqrt(n)

    def given_numerator(z):
        return stats.norm.pdf(z) * stats.chi2.cdf((n - 1) * ((z + shift) / critical) ** 2, n - 1)

    expected = integrate.quad(given_numerator, -12, 12, epsabs=0, epsrel=1e-11)[0]
    assert design(n=n, design="paired").power(effect, alpha).item() / expected == pytest.approx(
        1, rel=1e-8
    )


@pytest.mark.parametrize(
    "prior",
    [
        Point(0.4),
        Normal(0.3, 0.2),
        Uniform(-0.5, 1),
        Moment(0.3),
        Cauchy(),
        Custom(stats.gamma(3, scale=0.1)),
    ],
    ids=str,
)
def test_both_identities_of_result_2(prior):
    nodes, weights = np.polynomial.legendre.leggauss(200)
    critical = stats.t.isf(0.025, 38)
    t = critical / ((nodes + 1) / 2)
    t, weights = np.concatenate([t, -t]), np.tile(weights / 2 * t * t / critical, 2)
    log_factor = pd.DataFrame({"t": t, "n1": 20, "n2": 20}).rejodds.bayes_factor(prior, log=True)
    ratio = design(n1=20, n2=20).rejection_ratio(prior).item()
    under_h1 = weights * np.exp(log_factor + stats.t.logpdf(t, 38))
    assert under_h1.sum() / 0.05 == pytest.approx(ratio, rel=1e-7)
    assert (under_h1 * np.exp(-log_factor)).sum() / (ratio * 0.05) == pytest.approx(
        1 / ratio, rel=1e-7
    )


def test_average_power_of_correlation_and_f_by_simulation():
    random = np.random.default_rng(5)
    rho = 2 * random.beta(2, 2, 200_000) - 1
    t = (
        rho / np.sqrt(1 - rho**2) * np.sqrt(random.chisquare(19, len(rho)))
        + random.normal(size=len(rho))
    ) / np.sqrt(random.chisquare(18, len(rho)) / 18)
    expected = np.mean(np.abs(t) > stats.t.isf(0.025, 18))
    assert design(test="r", n=20).power(StretchedBeta(0.5)).item() == pytest.approx(
        expected, abs=0.004
    )
    expected = stats.f.sf(stats.f.isf(0.05, 2, 57) / (1 + 20 * 0.3**2), 2, 57)
    assert design(df1=2, df2=57, design="anova").power(Normal(0, 0.3)).item() == pytest.approx(
        expected
    )


MIXED = pd.DataFrame(
    {
        "test": ["t", "r", "f", "chi2"],
        "n": [60, 60, 60, 60],
        "df1": [None, None, 2, 1],
        "design": ["two_sample", None, "anova", None],
    }
)


def test_one_effect_is_converted_in_a_mixed_table():
    r = 0.5 / np.sqrt(0.5**2 + 4)
    own = MIXED.rejodds.power(np.array([0.5, r, 0.25, r])).tolist()
    assert MIXED.rejodds.power(0.5).tolist() == pytest.approx(own)
    assert MIXED.rejodds.power(r, measure="r").tolist() == pytest.approx(own)
    assert MIXED.assign(d=0.5).rejodds.power("d").tolist() == pytest.approx(own)
    assert MIXED.rejodds.power(Normal(0.5, 1e-5)).tolist() == pytest.approx(own)
    assert MIXED.rejodds.power(Uniform(r - 1e-5, r + 1e-5, on="r")).tolist() == pytest.approx(own)
    assert MIXED.rejodds.audit(effect=0.5)["note"].notna().tolist() == [False, True, True, True]


def test_dropping_rows_never_changes_what_an_effect_means():
    with pytest.raises(ValueError, match="measure="):
        MIXED[1:2].rejodds.power(0.5)
    without_design = pd.DataFrame({"result": ["t(38) = 2.1", "r(58) = .3"]}).rejodds
    assert without_design.audit(effect=0.5)["power"][1] == MIXED.rejodds.power(0.5)[1]


def test_power_at_the_observed_effect_is_refused():
    with pytest.raises(ValueError, match="observed"):
        pd.DataFrame({"r": [0.3], "n": 40}).rejodds.power("r")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda d: d.power(0.3, alpha=5), "alpha"),
        (lambda d: d.power(0.3, alpha=0), "alpha"),
        (lambda d: d.power(), "effect"),
        (lambda d: d.power(np.nan), "effect"),
        (lambda d: d.rejection_ratio(), "effect"),
        (lambda d: d(power=80).rejection_ratio(), "80% is 0.8"),
        (lambda d: d.misleading_evidence(0.3, k=1), "k must"),
        (lambda d: d.required_n(0.3, power=80), "80% is 0.8"),
        (lambda d: d.required_n(0.3, ratio=25), "1 / alpha"),
        (lambda d: d.required_n(0.3, ratio=10, power=0.9), "one target"),
        (lambda d: d.retrodesign(Cauchy()), "one true effect"),
        (lambda d: d(n1=None, n2=None).power(0.3), "sample sizes"),
    ],
)
def test_bad_arguments_name_their_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(design(n1=20, n2=20))


def test_an_impossible_cell_is_its_rows_problem():
    table = pd.DataFrame({"n": [20, 1, -4, 10.5, None, 20], "level": [0.05] * 5 + [5]})
    with pytest.warns(rj.DataWarning, match="4 of 6"):
        audited = table.rejodds(design="paired").audit(effect=0.5, alpha="level")
    assert audited["power"].notna().tolist() == [True] + [False] * 5
    assert audited["problem"].notna().tolist() == [False, True, True, True, False, True]
    with pytest.warns(rj.DataWarning, match="80% is 0.8"):
        ratios = pd.DataFrame({"power": ["80", "80%"]}).rejodds.rejection_ratio()
    assert ratios.fillna(0).tolist() == [0, pytest.approx(16)]


def test_audit_flags_designs_below_16_to_1():
    table = pd.DataFrame({"t": 2.5, "n1": [63, 64], "n2": [63, 64]})
    audited = table.rejodds.audit(effect=0.5, prior_odds=0.1)
    assert audited["below_16_to_1"].tolist() == [True, False]
    assert audited["rejection_odds"].tolist() == pytest.approx((audited["power"] * 2).tolist())
    expected = table.rejodds.misleading_evidence(0.5).iloc[:, :2]
    pd.testing.assert_frame_equal(audited[expected.columns], expected)


@given(st.floats(0.03, 2.5), st.floats(0.3, 0.99), st.sampled_from([0.05, 1e-4]))
def test_required_n_is_the_least_that_suffices(effect, power, alpha):
    table = MIXED.drop(columns="n")
    n = table.rejodds.required_n(effect, alpha=alpha, power=power).to_numpy(int)
    assert (table.rejodds(n=n).power(effect, alpha) >= power).all()
    with bad_rows_allowed():
        assert not (table.rejodds(n=n - [2, 1, 3, 1]).power(effect, alpha) >= power).any()


def test_required_n_targets():
    plan = design(design="two_sample")
    assert (
        plan.required_n(0.5).item() == plan.required_n(0.5, odds=4, prior_odds=0.25).item() == 128
    )
    unequal = design(n1=10, n2=20)
    assert (unequal.required_n(0.5).item(), unequal.required_n(0.5, per_group=True).item()) == (
        144,
        48,
    )
    n = plan.required_n(Normal(0.5, 0.2)).item()
    assert (
        plan(n=n - 2).power(Normal(0.5, 0.2)).item()
        < 0.8
        <= plan(n=n).power(Normal(0.5, 0.2)).item()
    )
    with pytest.warns(rj.DataWarning, match="no n reaches"):
        assert plan.required_n(0).isna().all()


def test_required_alpha_gives_the_wanted_odds():
    designs = pd.DataFrame({"n1": [30, 200, 5000], "n2": [30, 250, 5000]}).rejodds
    alpha = designs.required_alpha(0.5, odds=10, prior_odds=0.01)
    assert designs.rejection_odds(0.5, alpha, 0.01).tolist() == pytest.approx([10] * 3)
    with pytest.warns(rj.DataWarning, match="too little power"):
        assert design(n=3, df=2).required_alpha(0.5, odds=100).isna().all()


def test_retrodesign_of_gelman_and_carlins_kind():
    shift, critical = 2 / 8.1, stats.norm.isf(0.025)
    tails = [stats.norm.sf(critical - shift), stats.norm.cdf(-critical - shift)]
    sizes = [stats.truncnorm.mean(critical - s, np.inf, loc=s) for s in (shift, -shift)]
    actual = pd.DataFrame({"se": [8.1]}).rejodds(test="z").retrodesign(Point(2, on="estimate"))
    expected = [sum(tails), tails[1] / sum(tails), np.average(sizes, weights=tails) / shift]
    assert actual.iloc[0].tolist() == pytest.approx(expected)


def test_retrodesign_of_t_and_r_by_simulation():
    random = np.random.default_rng(6)
    noise, critical = np.sqrt(random.chisquare(18, 1_000_000) / 18), special.stdtrit(18, 0.975)
    t = random.normal(-0.2 * np.sqrt(5), size=len(noise)) / noise
    kept = t[np.abs(t) > critical]
    expected = [len(kept) / len(t), np.mean(kept > 0), np.abs(kept).mean() / np.sqrt(5) / 0.2]
    assert design(n1=10, n2=10).retrodesign(-0.2).iloc[0].tolist() == pytest.approx(
        expected, rel=0.03
    )
    t = random.normal(0.1 / np.sqrt(0.99) * np.sqrt(random.chisquare(19, len(t)))) / noise
    kept = t[np.abs(t) > critical]
    expected = [
        len(kept) / len(t),
        np.mean(kept < 0),
        np.mean(np.abs(kept) / np.sqrt(18 + kept**2)) / 0.1,
    ]
    assert design(test="r", n=20).retrodesign(0.1).iloc[0].tolist() == pytest.approx(
        expected, rel=0.03
    )
