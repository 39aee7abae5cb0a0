"""Contours against the paper's equations; walks, boundaries, the paradox, and their figures."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose
from scipy import integrate, optimize, special, stats

import rejodds_pandas as rj
from rejodds_pandas import p0p1


def interior(curve):
    """The equations take 1 - p, so they are compared where that keeps its digits."""
    inside = curve[curve["p0"].between(1e-6, 1 - 1e-6) & curve["p1"].between(1e-6, 1 - 1e-6)]
    assert len(inside) > 100
    return inside["p0"].to_numpy(), inside["p1"].to_numpy(), inside


def erf_term(p):
    return special.erfinv(1 - 2 * p)


def tan_term(p):
    return np.tan((1 - 2 * p) * np.pi / 2)


@pytest.mark.parametrize("gap", [0, 1.67, 3.33, -1.67])
def test_equations_3_and_5(gap):
    p0, p1, _ = interior(p0p1.contours("gaussian", 1, 1 + 2 * gap, scale=2))
    assert_allclose(erf_term(p1) + erf_term(p0), abs(gap) / np.sqrt(2), atol=1e-9)
    p0, p1, _ = interior(p0p1.contours("cauchy", 1, 1 + 2 * gap, scale=2))
    assert_allclose(tan_term(p1), abs(gap) - tan_term(p0), rtol=1e-8, atol=1e-9)


def test_equations_7_and_9():
    p0, p1, _ = interior(p0p1.contours("gamma", 2, 6))
    assert_allclose(np.log(p1), 3 * np.log1p(-p0), rtol=1e-8)
    p0, p1, _ = interior(p0p1.contours("gamma", 2, 3, n=10))
    assert_allclose(p1, 1 - special.gammainc(10, 1.5 / 2 * stats.chi2.ppf(p0, 20)), rtol=1e-8)


@pytest.mark.parametrize("ratio", [0.37, 0.83, 1.0, 1.2, 2.7, 1 / 32, 32])
def test_equations_25_to_27(ratio):
    for side in ("above", "below"):
        p0, p1, _ = interior(p0p1.ratio_contours("gaussian", ratio, 3.0, side=side, scale=2))
        assert_allclose(erf_term(p1) ** 2 - erf_term(p0) ** 2, np.log(ratio), atol=1e-8)
        p0, p1, _ = interior(p0p1.ratio_contours("cauchy", ratio, side=side))
        assert_allclose((1 + tan_term(p1) ** 2) / (1 + tan_term(p0) ** 2), ratio, rtol=1e-8)
    for n in (1, 10):
        p0, p1, _ = interior(p0p1.ratio_contours("gamma", ratio, n=n))
        null, other = special.gammaincinv(n, p0), special.gammaincinv(n, 1 - p1)
        assert_allclose((null / other) ** n * np.exp(other - null), ratio, rtol=1e-7)


def test_a_ratio_below_one_has_two_branches_that_meet():
    _, p1, curve = interior(p0p1.ratio_contours("gaussian", 0.37))
    assert curve["branch"].unique().tolist() == ["near", "far"]
    assert (np.diff(p1) < 0).all()
    assert np.diff(p1).min() > -0.03


@pytest.mark.parametrize("side", ["above", "below"])
def test_poisson_ratio_contours(side):
    curve = p0p1.ratio_contours("poisson", [0.37, 1, 2.7], 10, side=side, min_p=1e-8)
    t, mu1 = curve["observed"], curve["mu1"]
    assert_allclose(stats.poisson.pmf(t, 10) / stats.poisson.pmf(t, mu1), curve["contour"])
    assert_allclose(
        curve["p1"], stats.poisson.cdf(t, mu1) if side == "above" else stats.poisson.sf(t - 1, mu1)
    )
    assert curve.groupby("contour").size().min() > 10


def test_poisson_contours_hold_every_count_and_may_pass_the_diagonal():
    curve = p0p1.contours("poisson", 10, 10)
    assert curve["observed"].tolist() == list(range(len(curve)))
    assert_allclose(curve["p0"] + curve["p1"], 1 + stats.poisson.pmf(curve["observed"], 10))


@pytest.mark.parametrize(("k", "most"), [(8, 0.020708), (32, 0.0042346)])
def test_the_most_that_gaussian_evidence_misleads(k, most):
    curve = p0p1.misleading("gaussian", 0, np.linspace(0, 6, 6001), k)
    assert_allclose(curve[["misleading_if_h0", "misleading_if_h1"]].max(), most, rtol=3e-5)


def test_thresholds_and_their_place_in_the_plane():
    n = np.array([3, 100, 10**6])
    z = np.sqrt(2 * np.log(np.log(n)))
    assert np.isnan(p0p1.thresholds([1, 2])["alpha_lil"]).all()
    lil = p0p1.boundary("gaussian", 0, 0.01, [1, 2, *n])
    assert_allclose(lil["p0"], stats.norm.sf(z))
    assert_allclose(lil["p1"], stats.norm.cdf(z - 0.01 * np.sqrt(n)))
    falling = p0p1.boundary("gamma", 1, 1.1, n, kind="sqrt_n", alpha=0.1, testing="h1")
    assert_allclose(falling["p1"], 0.1 / np.sqrt(n))
    counts = p0p1.boundary("poisson", 2, 3, n)
    assert_allclose(counts["observed"], stats.poisson.isf(stats.norm.sf(z), 2 * n) + 1)


@pytest.mark.parametrize("family", ["gaussian", "gamma", "poisson"])
@pytest.mark.parametrize(("truth", "own", "other"), [("h0", "p0", "p1"), ("h1", "p1", "p0")])
def test_walks_are_seeded_and_the_true_hypothesis_has_a_uniform_p(family, truth, own, other):
    walked = p0p1.walks(family, 20, 26, 100, truth=truth, count=200, rng=3)
    assert walked.equals(p0p1.walks(family, 20, 26, 100, truth=truth, count=200, rng=3))
    last = walked[walked["step"] == 100]
    assert stats.kstest(last[own], "uniform").pvalue > 0.001
    assert last[other].median() < 0.02


def normal_factor(z, variance):
    return np.exp(z * z / 2 * variance / (1 + variance)) / np.sqrt(1 + variance)


def test_lindley_for_a_normal_prior():
    prior = rj.priors.Normal(0, 0.5)
    found = p0p1.lindley([0.01, p0p1.FIVE_SIGMA], prior, n=[1, 1e4, 1e14], width=[1, 30])
    variance = found["n"] * (0.5 * found["width"]) ** 2
    assert len(found) == 12
    assert_allclose(found["bf10"], normal_factor(stats.norm.isf(found["p0"]), variance))
    crossing = p0p1.lindley_crossing([0.3, 0.01, p0p1.FIVE_SIGMA], prior)
    assert crossing["n"][0] == 0
    assert (crossing["n"][1:] > 100).all()
    assert_allclose(normal_factor(crossing["sigma0"], crossing["n"] / 4), 1)


def test_lindley_crossing_for_other_priors():
    point = p0p1.lindley_crossing(p0p1.FIVE_SIGMA, rj.priors.Point(1))
    assert point["width"][0] == pytest.approx(10)

    def uniform(width):
        return (stats.norm.cdf(3) - stats.norm.cdf(3 - width)) / width / stats.norm.pdf(3) - 1

    found = p0p1.lindley_crossing(stats.norm.sf(3), rj.priors.Uniform(-1, 1), alternative="greater")
    assert found["width"][0] == pytest.approx(optimize.brentq(uniform, 5, 1e4))
    width = p0p1.lindley_crossing(stats.norm.sf(3), rj.priors.Cauchy(1))["width"][0]
    mean = integrate.quad(lambda m: stats.norm.pdf(3 - m) * stats.cauchy.pdf(m, 0, width), -9, 15)
    assert mean[0] == pytest.approx(stats.norm.pdf(3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: p0p1.contours("poisson", 1, [2, -1]), "mu1 must be"),
        (lambda: p0p1.contours("gaussian", 0, []), "list of numbers"),
        (lambda: p0p1.contours("poisson", 0, 1, mu0_sd=1), "background of 0"),
        (lambda: p0p1.ratio_contours("poisson"), "mu0"),
        (lambda: p0p1.ratio_contours("poisson", 2, 5, mu0_sd=1), "known background"),
        (lambda: p0p1.walks("cauchy", 0, 1), "needs a variance"),
        (lambda: p0p1.walks("gaussian", 0, 1, 0), "steps must be"),
        (lambda: p0p1.walks("gaussian", 0, 1, 10**9), "at most"),
        (lambda: p0p1.misleading("gaussian", 0, 1, k=0.5), "above 1"),
        (lambda: p0p1.lindley(5), "between 0 and 1"),
        (lambda: p0p1.lindley(0.01, rj.priors.Normal(0, "sd")), "must be numbers"),
        (lambda: p0p1.lindley(0.01, rj.priors.Point(-1), alternative="greater"), "no mass"),
        (lambda: p0p1.lindley_crossing(1e-200), "no crossing"),
        (lambda: p0p1.plot_regions(log=False, min_p=1e-5), "log-log"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("log", [False, True])
def test_layers_compose_on_one_axes(log):
    ax = p0p1.plot_contours("gaussian", 0, 1.67, log=log)
    p0p1.plot_contours("poisson", 1, 10, ax=ax)
    p0p1.plot_ratio_contours("gamma", 8, n=3, ax=ax)
    p0p1.plot_walks("gaussian", 0, 0.2, 50, rng=1, ax=ax)
    table = pd.DataFrame({"x": [0.5, 2.0], "kind": ["$a", "b"]})
    assert table.rejodds.plot.p0p1("gaussian", "x", 0, 3, hue="kind", ax=ax) is ax
    ax.figure.canvas.draw()
    assert ax.get_xscale() == ax.get_yscale() == ("log" if log else "linear")
    assert len(pyplot.get_fignums()) == 1
    frames = [
        p0p1.contours("gaussian", 0, 1.67),
        p0p1.contours("poisson", 1, 10),
        p0p1.ratio_contours("gamma", 8, n=3),
        p0p1.walks("gaussian", 0, 0.2, 50, rng=1),
        p0p1.boundary("gaussian", 0, 0.2, range(1, 51)),
    ]
    for line, frame in zip(ax.lines, frames, strict=False):
        assert_allclose(line.get_xydata(), frame[["p0", "p1"]], atol=1e-300)
    assert (ax.lines[0].get_linestyle(), ax.lines[1].get_linestyle()) == ("-", "None")
    points = np.vstack([marks.get_offsets() for marks in ax.collections[-2:]])
    assert_allclose(points, table.rejodds.plot.p0p1_data("gaussian", "x", 0, 3)[["p0", "p1"]])
    assert {"Punzi point", r"\$a", "$p_0$: iterated logarithm"} <= set(legend_of(ax))


def test_regions():
    ax = p0p1.plot_regions(0.05, 0.1)
    cls, punzi = ax.lines[2].get_xydata(), ax.lines[3].get_xydata()
    assert_allclose(cls[:, 1], 0.1 * (1 - cls[:, 0]), atol=1e-300)
    assert punzi.tolist() == [[0.05, 0.1]]
    ax = p0p1.plot_regions(min_p=1e-12)
    places = {text.get_text(): text.get_position() for text in ax.texts}
    sigmas = pd.DataFrame(stats.norm.isf(list(places.values())), columns=["z0", "z1"])
    decided = sigmas.rejodds.p0p1("gaussian", "z0", 0.0, sigmas.sum(axis=1))["decision"]
    assert decided.tolist() == list(places)
    assert len(places) == 4


def test_every_row_is_accounted_for():
    table = pd.DataFrame({"x": [1.0, 40.0, np.nan]})
    ax = table.rejodds.plot.p0p1("gaussian", "x", 0, 2, log=True, regions=False)
    assert ax.texts[-1].get_text() == "1 of 3 results shown; 1 beyond the edge; 1 with no answer"
    for rows in (table.head(0), table.tail(1)):
        assert rows.rejodds.plot.p0p1("gaussian", "x", 0, 2, log=True).get_xlim() == (1e-8, 1)


@pytest.mark.parametrize("log", [False, True])
def test_misleading_and_lindley_figures(log):
    means = np.linspace(0.1, 6, 50)
    ax = p0p1.plot_misleading("gaussian", 0, means, k0=32, log=log)
    assert_allclose(ax.lines[1].get_ydata(), stats.norm.cdf(-means / 2 - np.log(32) / means))
    ax = p0p1.plot_lindley(stats.norm.sf(3), log=log)
    (n, factor), (crossing, one) = ax.lines[0].get_data(), ax.lines[1].get_xydata()[0]
    assert_allclose(factor, normal_factor(3, n))
    assert normal_factor(3, crossing) == pytest.approx(one)
    assert ax.get_xscale() == ("log" if log else "linear")


def test_the_module_does_not_import_matplotlib():
    code = "import sys, rejodds_pandas.p0p1; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
