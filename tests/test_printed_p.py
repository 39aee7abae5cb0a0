"""Printed p-values: the reference forms, more of the same kinds, and arbitrary text."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import found, reference

FORMS = reference("reported_p_forms", dtype=str, keep_default_na=False)


def log10(text):
    return float(Decimal(text).log10())


def assert_read_as(text, value, low, high):
    row = found(p=[text]).iloc[0]
    assert pd.isna(row["problem"]), row["problem"]
    expected = [np.nan if value is None else log10(value), log10(low), log10(high)]
    actual = row[["log10_p", "log10_p_low", "log10_p_high"]].to_numpy(float)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("form", list(FORMS.itertuples()), ids=lambda form: ascii(form.text))
def test_reference_form(form):
    if form.relation in ("missing", "refused"):
        row = found(p=[form.text]).iloc[0]
        assert row[["log10_p", "log10_p_low", "log10_p_high"]].isna().all()
        assert pd.isna(row["problem"]) == (form.relation == "missing")
    else:
        has_point = form.relation == "eq" and Decimal(form.value) > 0
        assert_read_as(form.text, form.value if has_point else None, form.low, form.high)


def test_a_column_of_forms_reads_as_its_cells_do():
    together = found(p=FORMS["text"])
    apart = pd.concat([found(p=[text]) for text in FORMS["text"]], ignore_index=True)
    pd.testing.assert_frame_equal(together, apart)


@pytest.mark.parametrize(
    ("text", "value", "low", "high"),
    [
        ("P-Value=0,0312", "0.0312", "0.03115", "0.03125"),
        ("p-val: .2", "0.2", "0.15", "0.25"),
        ("Sig. (2-tailed) = ,041", "0.041", "0.0405", "0.0415"),
        ("Pr(>|t|) = 0.0012", "0.0012", "0.00115", "0.00125"),
        ("a P value of 0.04", "0.04", "0.035", "0.045"),
        ("P for linear trend = 0.003", "0.003", "0.0025", "0.0035"),
        ("P<sub>interaction</sub> = .02", "0.02", "0.015", "0.025"),
        ("p_uncorrected = .004", "0.004", "0.0035", "0.0045"),
        ("2.2 x 10-16", "2.2e-16", "2.15e-16", "2.25e-16"),
        ("2,5 × 10^(−7)", "2.5e-7", "2.45e-7", "2.55e-7"),
        (r"$P = 1.4 \times 10^{-310}$", "1.4e-310", "1.35e-310", "1.45e-310"),
        ("8 X 10 -3", "8e-3", "7.5e-3", "8.5e-3"),
        ("6·10⁻⁴", "6e-4", "5.5e-4", "6.5e-4"),
        ("P=0·10", "0.10", "0.095", "0.105"),
        ("0·105", "0.105", "0.1045", "0.1055"),
        ("5E\u221208", "5e-8", "4.5e-8", "5.5e-8"),
        ("(0.021)**", "0.021", "0.0205", "0.0215"),
        ("0.021b", "0.021", "0.0205", "0.0215"),
        ("0.04<sup>a</sup>", "0.04", "0.035", "0.045"),
        ("0.31 (ns)", "0.31", "0.305", "0.315"),
        ("p = .03, d = 0.41", "0.03", "0.025", "0.035"),
        ("p = .03, 95% CI [0.1, 0.5]", "0.03", "0.025", "0.035"),
        ("ηp² = .12, p = .007", "0.007", "0.0065", "0.0075"),
        ("adjusted OR 1.5, P = .02", "0.02", "0.015", "0.025"),
        ("p = .02, prep = .93", "0.02", "0.015", "0.025"),
        ("0." + "0" * 400 + "12", "1.2e-401", "1.15e-401", "1.25e-401"),
        ("NS (0.08)", "0.08", "0.075", "0.085"),
        ("p: <0.001", None, "0", "0.001"),
        ("0.0", None, "0", "0.005"),
        ("0,0000", None, "0", "0.00005"),
        ("p =< .05", None, "0", "0.05"),
        ("P ≦ 0·01", None, "0", "0.01"),
        (r"p \leq 0.01", None, "0", "0.01"),
        ("P less than or equal to .05", None, "0", "0.05"),
        ("P greater than 0.2", None, "0.2", "1"),
        ("P > or = 0.1", None, "0.1", "1"),
        ("p &#60; .001", None, "0", "0.001"),
        ("<10⁻⁵", None, "0", "1e-5"),
        ("<1e-500", None, "0", "1e-500"),
        ("p > 10%", None, "0.1", "1"),
        ("0.001 ≤ p < 0.01", None, "0.001", "0.01"),
        ("-log10 P > 8", None, "0", "1e-8"),
    ],
)
def test_more_forms_of_the_same_kinds(text, value, low, high):
    assert_read_as(text, value, low, high)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("prep = .92", "p-rep"),
        ("p-rep > .99", "p-rep"),
        ("FDR-adjusted p = .04", "adjusted"),
        ("padj=0.01", "adjusted"),
        ("p = .04 (Bonferroni-corrected)", "adjusted"),
        ("pFWE < .05", "adjusted"),
        ("power = .80", "another statistic"),
        ("phi = .21", "another statistic"),
        ("η2p = .04", "another statistic"),
        ("η² p = .04", "another statistic"),
        ("ps = .03 and .04", "more than one"),
        ("p = .01–.04", "more than one"),
        ("0.03; 0.20", "more than one"),
        ("p = .03²", "cannot be read"),
        ("p=0'05", "cannot be read"),
        ("p = 1/20", "cannot be read"),
        ("0.0①", "cannot be read"),
        ("3 x 10e-5", "cannot be read"),
        ("12-6", "cannot be read"),
        ("2014-03-05", "cannot be read"),
        ("ln p = -3", "base"),
        (".05 < p > .01", "cannot be read"),
        ("p > 1", "above 1"),
        ("120%", "above 1"),
        ("< 0", "below zero"),
        ("N.S.", "not significant"),
        ("0." + "1" * 20_000, "longer than"),
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_refusals_say_why(text, reason):
    row = found(p=[text]).iloc[0]
    assert np.isnan(row["log10_p_high"])
    assert reason in row["problem"]


def test_floats_are_exact_but_zero_is_a_limit():
    rows = found(p=[0.03, 0.0, np.nan, 1.7, -0.1, np.inf])
    assert (
        rows.loc[0, "log10_p_low"] == rows.loc[0, "log10_p_high"] == pytest.approx(np.log10(0.03))
    )
    assert np.isnan(rows.loc[1, "log10_p"])
    assert rows.loc[1, "log10_p_high"] == pytest.approx(np.log10(0.005))
    assert rows["problem"].notna().tolist() == [False, False, False, True, True, True]


def test_one_column_may_mix_numbers_text_and_other_objects():
    rows = found(
        p=[0.03, ".03", Decimal("0.030"), None, True, pd.Timestamp("2020-01-05"), {}, 10**400]
    )
    assert 10 ** rows["log10_p_high"][:3].to_numpy() == pytest.approx([0.03, 0.035, 0.0305])
    assert rows["problem"].notna().tolist() == [False] * 4 + [True] * 4


@pytest.mark.parametrize("sign", ["<", "l (<)", "le (<=)", '"<"', "≤", "less than", True, 1])
def test_comparator_column_for_less_than(sign):
    row = found(p=["0.05"], p_relation=[sign]).iloc[0]
    assert (row["source"], row["log10_p_low"]) == ("inequality", -np.inf)
    assert 10 ** row["log10_p_high"] == pytest.approx(0.05)


def test_comparator_column_otherwise():
    rows = found(
        p=[".05", ".05", ".05", "<.05", "<.05", ".05"],
        p_relation=["ge (>)", "e (=)", None, "<", ">", "!"],
    )
    assert rows["source"][:4].tolist() == ["inequality", "p", "p", "inequality"]
    assert 10 ** rows.loc[0, "log10_p_low"] == pytest.approx(0.05)
    assert "disagree" in rows.loc[4, "problem"]
    assert "p_relation" in rows.loc[5, "problem"]


def test_minus_log10_column_takes_over_where_p_underflowed():
    rows = found(p=[0.0, 0.01, np.nan, np.nan], neg_log10_p=[584.0, 2.0, 7.3, -1.0])
    assert rows["log10_p"][:3].tolist() == pytest.approx([-584, -2, -7.3])
    assert "above 1" in rows.loc[3, "problem"]


def test_legend_gives_marks_and_missing_codes_a_meaning():
    legend = {"ns": "> .05", "*": "< .05", "**": ".001 < p < .01", -99: None}
    rows = found({"legend": legend}, p=["n.s.", "*", " ** ", "-99", -99, "***", ".02*"])
    assert 10 ** rows["log10_p_low"][:3].to_numpy() == pytest.approx([0.05, 0, 0.001])
    assert rows["problem"].notna().tolist() == [False] * 5 + [True, False]
    assert 10 ** rows.loc[6, "log10_p"] == pytest.approx(0.02)
    with pytest.raises(ValueError, match="legend"):
        found({"legend": {"*": "small"}}, p=["*"])


def test_a_one_tailed_p_is_kept_and_sets_its_z():
    row = found(p=["p = .025 (1-tailed)"]).iloc[0]
    assert (10 ** row["log10_p"], row["z"]) == pytest.approx((0.025, 1.959964))


@given(
    digits=st.integers(1, 999_999),
    zeros=st.integers(0, 30),
    label=st.sampled_from(["", "p = ", "P=", "p-value: ", "Sig. = "]),
    point=st.sampled_from([".", "0.", "0,", "0·"]),
    after=st.sampled_from(["", "*", " ", "†", "."]),
)
def test_any_decimal_reads_back(digits, zeros, label, point, after):
    fraction = "0" * zeros + str(digits)
    value, half = Decimal(f"0.{fraction}"), Decimal(5).scaleb(-len(fraction) - 1)
    assert_read_as(f"{label}{point}{fraction}{after}", value, value - half, value + half)


PIECES = [
    *"0123456789.,·eE-+−×x^<>=≤%*()[] pPtF²⁻\0\n$\\{}&;",
    "10",
    "log",
    "ns",
    "<sup>",
    "CI",
    "OR",
]


@given(st.lists(st.text() | st.lists(st.sampled_from(PIECES)).map("".join), max_size=30))
def test_any_text_gives_a_value_or_a_problem(cells):
    rows = found(p=pd.Series(cells, dtype=object))
    has_range = rows["log10_p_high"].notna()
    assert (rows["log10_p_low"] <= rows["log10_p_high"])[has_range].all()
    assert (rows["log10_p_high"][has_range] <= 0).all()
    assert rows["problem"][has_range].isna().all()
