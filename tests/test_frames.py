"""Every row-wise method over every kind of table: rules 8 and 9 of the manual."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rejodds_pandas.priors import Moment, Normal
from tests.support import bad_rows_allowed

NAN = np.nan
TABLE = pd.DataFrame(
    {
        "p": [0.03, NAN, NAN, 1.7, 0.0, NAN, 0.001, NAN, NAN, NAN],
        "t": [2.25, -3.0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN],
        "r": [NAN, NAN, 0.375, NAN, NAN, NAN, NAN, NAN, NAN, NAN],
        "estimate": [NAN] * 7 + [0.5, NAN, NAN],
        "se": [NAN] * 7 + [0.25, NAN, NAN],
        "result": [None] * 8 + ["F(2, 57) = 4.31, p = .018", "χ²(1, N = 200) = 5.02, p < .05"],
        "n": [40, 102159, 50, 20, 20, 30, 64, 80, 60, 200],
        "design": [
            "two_sample",
            "two_sample",
            None,
            "paired",
            "paired",
            None,
            "paired",
            "two_sample",
            "anova",
            None,
        ],
        "sides": [2, 2, 1, 2, 2, 2, 1, 2, 2, 2],
    }
)
METHODS = {
    "findings": lambda table: table.findings(),
    "audit": lambda table: table.audit(effect=0.4, measure="d").loc[:, "p_used":],
    "bound": lambda table: table.bound(),
    "searched bound": lambda table: table.bound("nonincreasing", log=True),
    "g_prior": lambda table: table.bound("g_prior"),
    "required_p": lambda table: table.required_p(16, "normal"),
    "bayes_factor": lambda table: table.bayes_factor(),
    "one-sided": lambda table: table.bayes_factor(Normal(0.2, 0.3, on="d"), "greater", 0.05),
    "sensitivity": lambda table: table.sensitivity([Moment(0.3), "bound"]),
    "posterior_odds": lambda table: table.posterior_odds(0.5),
    "false_positive_risk": lambda table: table.false_positive_risk(prior="bound"),
    "required_prior": lambda table: table.required_prior(0.1),
    "power": lambda table: table.power(0.4, measure="d"),
    "rejection_ratio": lambda table: table.rejection_ratio(Normal(0.3, 0.1), measure="d"),
    "rejection_odds": lambda table: table.rejection_odds(0.2, prior_odds=0.1, measure="r"),
    "required_n": lambda table: table.required_n(0.4, measure="d"),
    "required_n_for_evidence": lambda table: table(result=None).required_n_for_evidence(
        0.8, measure="d"
    ),
    "required_alpha": lambda table: table.required_alpha(0.4, measure="d"),
    "misleading_evidence": lambda table: table.misleading_evidence(0.4, measure="d"),
    "retrodesign": lambda table: table.retrodesign(0.4, measure="d"),
    "p_vs_bf_data": lambda table: table.plot.p_vs_bf_data(),
}
KINDS = {
    "nullable": lambda: TABLE.convert_dtypes(),
    "arrow": lambda: TABLE.convert_dtypes(dtype_backend="pyarrow"),
    "categorical": lambda: TABLE.astype("category"),
    "object": lambda: TABLE.astype(object),
    "int32": lambda: TABLE.astype({"n": "int32", "sides": "int8", "t": "float32"}),
    "duplicate index": lambda: TABLE.set_axis([7, 7, 3, 3, 3, 1, 7, 0, 0, 7]),
    "multiindex": lambda: TABLE.set_axis(pd.MultiIndex.from_product([["b", "a"], [4, 3, 3, 1, 0]])),
    "duplicate columns": lambda: pd.concat([TABLE[["n"]].add_prefix("x")] * 2 + [TABLE], axis=1),
}


def run(method, table):
    with bad_rows_allowed():
        return pd.DataFrame(METHODS[method](table.rejodds))


def assert_same(actual, expected):
    pd.testing.assert_frame_equal(actual, expected, rtol=1e-12, atol=0)


@pytest.mark.parametrize("method", METHODS)
def test_every_kind_of_table_gives_the_same_answer(method):
    expected = run(method, TABLE)
    assert expected.iloc[:2, 0].notna().all()
    for make in KINDS.values():
        table = make()
        assert_same(run(method, table), expected.set_axis(table.index))
        pd.testing.assert_frame_equal(table, make())


@pytest.mark.parametrize("method", METHODS)
def test_an_empty_table_gives_an_empty_answer_of_the_same_types(method):
    expected = run(method, TABLE)[:0]
    for table in (TABLE, KINDS["arrow"](), KINDS["categorical"]()):
        assert_same(run(method, table[:0]), expected)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=12)
@given(rows=st.lists(st.integers(0, len(TABLE) - 1), min_size=1, max_size=4))
def test_a_rows_answer_does_not_depend_on_the_other_rows(method, rows):
    assert_same(run(method, TABLE.iloc[rows]), run(method, TABLE).iloc[rows])


def test_writing_to_an_answer_leaves_the_input_alone():
    table = pd.DataFrame({"p": [0.03, 0.2], "z": [2.2, 1.3]})
    for answer in (table.rejodds.findings(), table.rejodds(z=None).audit(), table.rejodds.audit()):
        answer.loc[0, answer.select_dtypes(float).columns] = -1.0
    assert table.to_numpy().tolist() == [[0.03, 2.2], [0.2, 1.3]]


def test_columns_with_several_levels():
    table = pd.DataFrame({("original", "p"): [0.05], ("replication", "p"): [0.5]})
    audited = table.rejodds(p=("original", "p")).audit()
    assert audited["bf10_bound"].item() == pytest.approx(2.456, abs=5e-4)
