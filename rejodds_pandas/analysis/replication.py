"""Each original result beside its replication, and the replication rate by the original's bound."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from rejodds_pandas.analysis.arguments import (
    POSITIVE,
    PROBABILITY,
    Arguments,
    PerRow,
    checked_choice,
    checked_number,
)
from rejodds_pandas.analysis.audit import Audit
from rejodds_pandas.analysis.p_ranges import PRanges, p_with_bound, span_labels
from rejodds_pandas.analysis.summary import BOUND_LEVELS
from rejodds_pandas.reading.findings import Findings
from rejodds_pandas.reading.remarks import Remarks
from rejodds_pandas.reading.vocabulary import Sides, Test
from rejodds_pandas.stats import bounds, replication
from rejodds_pandas.stats.arrays import LN10, Floats, Ints, Mask, coalesce
from rejodds_pandas.stats.resampling import wilson_interval
from rejodds_pandas.stats.tails import normal_root

_BOUND_CUTS = (*BOUND_LEVELS, 100)


def _partners(original: Findings, other: Findings) -> Ints:
    """The replication's row for each original's: by position if the indexes agree, or by label."""
    ours, theirs = original.table.frame.index, other.table.frame.index
    if ours.equals(theirs):
        return np.arange(len(ours))
    if theirs.is_unique and ours.isin(theirs).all():
        return theirs.get_indexer(ours)
    raise ValueError(
        "The replications need a row for each label in the originals' index. "
        "To pair rows by position, give both tables the same index."
    )


def _significant(findings: Findings, alpha: float) -> Floats:
    """1 or 0, by the row's own test and as printed; NaN where an inequality does not decide it."""
    ranges = PRanges.of(findings, alpha)
    first, last = ranges.bands([alpha])
    said = np.where(ranges.is_inequality, np.nan, findings.log_p <= np.log(alpha) + 1e-12)
    return np.where(ranges.usable, np.where(first == last, last == 0, said), np.nan)


def _signs(findings: Findings, significant: Floats) -> Floats:
    """A significant test in a stated direction went that way, even if its p is an inequality."""
    stated = np.select([findings.sides == Sides.GREATER, findings.sides == Sides.LESS], [1, -1], 0)
    implied = np.where((significant == 1) & (stated != 0), stated, np.nan)
    return findings.full(coalesce(findings.sign, implied))


def _errors(findings: Findings) -> Floats:
    return findings.full(findings.estimates.error(findings.estimate_df).value)


def _variance_ratio(original: Findings, other: Findings, partner: Ints) -> Floats:
    """From standard errors on one scale; or else from the sizes of two tests of one kind."""

    def both(read: Any) -> tuple[Any, Any]:
        return original.full(read(original)), other.full(read(other))[partner]

    def size(findings: Findings) -> Floats:
        designs = findings.designs
        return np.where(designs.test == Test.R, designs.total - 3, designs.total)

    def ratio(read: Any) -> Floats:
        ours, theirs = both(read)
        return np.where((ours > 0) & (theirs > 0), theirs / ours, np.nan)

    alike = np.equal(*both(lambda findings: findings.designs.test == Test.R))
    by_size = coalesce(ratio(lambda findings: findings.designs.effective_n), ratio(size))
    return original.full(coalesce(ratio(_errors) ** -2, np.where(alike, by_size, np.nan)))


def _stated_agreement(original: Findings, same_direction: PerRow) -> Floats:
    if same_direction is None or isinstance(same_direction, bool | np.bool_):
        stated = pd.Series([same_direction])
    else:
        stated = original.table.cells(original.table.locate(same_direction, "same_direction"))
    try:
        return 2 * stated.astype("boolean").to_numpy(float, na_value=np.nan) - 1
    except TypeError:
        raise ValueError("same_direction must be True, False, or a column of them.") from None


def _flags(values: Floats) -> pd.arrays.BooleanArray:
    return pd.arrays.BooleanArray(values > 0, np.isnan(values))


def compare(
    original: Findings,
    other: Findings,
    alpha: float,
    level: float,
    variance_ratio: PerRow,
    same_direction: PerRow,
    sceptical: str,
) -> Audit:
    alpha, level = (
        checked_number(*own, PROBABILITY) for own in ((alpha, "alpha"), (level, "level"))
    )
    checked_choice(sceptical, "sceptical", replication.SCEPTICAL_KINDS)
    original.require_evidence()
    other.require_evidence()
    partner, arguments = _partners(original, other), Arguments(original.table)
    if variance_ratio is None:
        ratio = _variance_ratio(original, other, partner)
    else:
        ratio = arguments.per_row(variance_ratio, "variance_ratio", POSITIVE)
    was_significant, is_significant = _significant(original, alpha), _significant(other, alpha)
    sign, other_sign = _signs(original, was_significant), _signs(other, is_significant)[partner]
    is_significant = is_significant[partner]
    agree = original.full(coalesce(_stated_agreement(original, same_direction), sign * other_sign))
    fails = (is_significant == 0) | (agree < 0) & ~np.isnan(is_significant)
    replicated = np.where(fails, 0.0, is_significant * agree)

    side = np.where(sign < 0, -1.0, 1.0)
    z_original, z_size = np.abs(original.z) * side, np.abs(other.z[partner])
    z_other = z_size * side * agree
    one_sided = other.full(other.one_sided)[partner]
    critical = -special.ndtri(np.where(one_sided, alpha, alpha / 2))
    powers = replication.powers(z_original, ratio, critical)
    log_factor = replication.log_replication_factor(z_original, z_other, ratio)
    z_sceptical = replication.sceptical_z(z_original, z_size, ratio)
    reach = normal_root(np.log(1 - level)) * np.sqrt(1 + ratio)
    low, high = (z_original * np.sqrt(ratio) + end for end in (-reach, reach))
    inside = np.where(np.isnan(z_other + low), np.nan, (low <= z_other) & (z_other <= high))

    def unused(findings: Findings) -> Remarks:
        return PRanges.of(findings, alpha).unused(findings.problems)

    problems = unused(original).about("the original's") + arguments.problems
    problems += unused(other)[partner].about("the replication's")
    both_points: Mask = ~np.isnan(z_original + z_size)
    notes = Remarks.of(
        (
            np.isnan(agree) & ~np.isnan(is_significant),
            "a result has no sign, so the direction is not known (pass same_direction=)",
        ),
        (
            np.isnan(ratio) & both_points & ~arguments.empty,
            "the studies' sizes are not known (name se= or n= in both, or pass variance_ratio=)",
        ),
    )
    ranged = Remarks.of(
        (~both_points & ~np.isnan(was_significant + is_significant), "a p is only a range")
    )
    columns = {
        "z_original": z_original,
        "z_replication": coalesce(z_other, other.z[partner]),
        "variance_ratio": ratio,
        "bf10_bound_original": bounds.sellke(original.p, original.log_p),
        "original_significant": _flags(was_significant),
        "replication_significant": _flags(is_significant),
        "same_direction": _flags(agree),
        "replicated": _flags(replicated),
        **dict(
            zip(("power_conditional", "power_predictive", "power_shrunken"), powers, strict=True)
        ),
        "bf10_replication": np.exp(log_factor),
        "log10_bf10_replication": log_factor / LN10,
        "z_sceptical": z_sceptical,
        "p_sceptical": replication.sceptical_p(z_sceptical, ratio, agree, sceptical),
        "z_predicted_low": low,
        "z_predicted_high": high,
        "estimate_predicted_low": low * _errors(other)[partner],
        "estimate_predicted_high": high * _errors(other)[partner],
        "within_prediction": _flags(inside),
        "problem": problems.labels(len(original)),
        "note": (notes + ranged).labels(len(original)),
    }
    return Audit(columns, problems, notes)


def outcomes(original: Findings, other: Findings, alpha: float, same_direction: PerRow) -> Audit:
    """A comparison for its z-values and verdicts alone, which need no variance ratio."""
    return compare(original, other, alpha, 0.95, 1.0, same_direction, "nominal")


def oriented(compared: Audit, index: pd.Index) -> pd.DataFrame:
    """The z-values with each original positive; a replication of unknown direction has none."""
    columns = compared.columns
    direction = 2 * columns["same_direction"].to_numpy(float, na_value=np.nan) - 1
    turned = {
        "z_original": np.abs(columns["z_original"]),
        "z_replication": np.abs(columns["z_replication"]) * direction,
        "replicated": columns["replicated"],
    }
    return pd.DataFrame(turned, index)


def rates_by_bound(original: Findings, compared: Audit, alpha: float, level: float) -> pd.DataFrame:
    """Of the significant originals. A range of p that spans bands gets a row of its own."""
    level = checked_number(level, "level", PROBABILITY)
    ranges, outcome = PRanges.of(original, alpha), compared.columns["replicated"]
    chosen = compared.columns["original_significant"].to_numpy(bool, na_value=False)
    first, last = ranges.bands(p_with_bound(_BOUND_CUTS)[::-1])
    # Bands of p run the other way from bands of the bound.
    band, labels = span_labels(
        len(_BOUND_CUTS) - last[chosen], len(_BOUND_CUTS) - first[chosen], _BOUND_CUTS
    )

    def count(rows: Mask) -> Ints:
        counts = np.bincount(band[rows[chosen]], minlength=len(labels))
        return np.append(counts, counts.sum())

    pairs = count(~outcome.isna())
    successes = count(outcome.to_numpy(bool, na_value=False))
    low, high = wilson_interval(successes / pairs, pairs.astype(float), level)
    columns = {
        "pairs": pairs,
        "undecided": count(outcome.isna()),
        "replicated": successes,
        "rate": successes / pairs,
        "rate_ci_low": low,
        "rate_ci_high": high,
    }
    return pd.DataFrame(columns, pd.Index([*labels, "all"], name="bf10_bound_original"))
