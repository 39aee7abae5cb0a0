"""The ``.rejodds`` accessor: a thin door to the analysis layer."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
import pandas as pd
from scipy import special

from rejodds_pandas.analysis import audit, evidence, extraction, planning, targets
from rejodds_pandas.analysis.arguments import PerRow, checked_choice
from rejodds_pandas.analysis.evidence import PriorOrBound
from rejodds_pandas.analysis.planning import Effect
from rejodds_pandas.analysis.reporting import Answer, announce, as_series
from rejodds_pandas.reading.findings import Findings
from rejodds_pandas.reading.remarks import Remarks
from rejodds_pandas.reading.roles import Roles
from rejodds_pandas.reading.table import Table
from rejodds_pandas.stats import misleading
from rejodds_pandas.stats.arrays import quiet
from rejodds_pandas.stats.priors import Prior

if TYPE_CHECKING:
    from rejodds_pandas.plots.gallery import Plots

Alternative = Literal["two-sided", "greater", "less"]
Measure = Literal["d", "r", "own"] | None


@pd.api.extensions.register_series_accessor("rejodds")
@pd.api.extensions.register_dataframe_accessor("rejodds")
class RejOdds:
    """Evidence and design audits of a table of results. A Series is a column of p-values.

    Call it to say which column plays which role; its repr shows the roles in use.
    """

    def __init__(self, data: pd.DataFrame | pd.Series) -> None:
        self._data = data
        self._roles: dict[str, Any] = {}
        self._errors = "warn"

    def __call__(
        self, *, errors: Literal["warn", "raise"] | None = None, **roles: Unpack[Roles]
    ) -> "RejOdds":
        """A new accessor with these roles bound, on top of any that are bound already.

        A role takes a column's name, a Series or array, a constant, or None to ignore a column.
        With ``errors="raise"``, a row that gets no answer raises instead of warning.
        """
        if unknown := sorted(roles.keys() - Roles.__annotations__.keys()):
            raise ValueError(
                f"{unknown[0]!r} is not a role. The roles are {', '.join(Roles.__annotations__)}."
            )
        checked_choice(errors, "errors", (None, "warn", "raise"))
        bound = RejOdds(self._data)
        bound._roles, bound._errors = self._roles | roles, errors or self._errors
        bound._read()
        return bound

    def __repr__(self) -> str:
        table = self._read().table
        lines = [f"  {role:<12}{source}" for role, source in table.describe().items()]
        lines = lines or ["  no roles found: name them, as in .rejodds(p='my column')"]
        return "\n".join([f"rejodds on {len(table):,} rows", *lines])

    def _read(self) -> Findings:
        return Findings(Table.of(self._data, self._roles))

    def _announce(self, findings: Findings, remarks: Remarks) -> None:
        announce(findings.table, remarks, self._errors)

    def _series(self, findings: Findings, answer: Answer, name: str) -> pd.Series:
        self._announce(findings, answer.problems + answer.unanswerable)
        return as_series(findings.table, answer.values, name)

    def _logged(self, findings: Findings, answer: Answer, name: str, log: bool) -> pd.Series:
        if log:
            return self._series(findings, answer, f"log_{name}")
        return self._series(findings, answer.with_values(np.exp(answer.values)), name)

    def _frame(self, findings: Findings, answer: Answer, names: Sequence[str]) -> pd.DataFrame:
        self._announce(findings, answer.problems + answer.unanswerable)
        return audit.as_frame(dict(zip(names, answer.values, strict=True)), self._data.index)

    @quiet
    def findings(self, alpha: PerRow = 0.05) -> pd.DataFrame:
        """What each row says: its test, p with the range its digits allow, and any problem.

        ``consistent`` is whether a printed p agrees with the statistic or interval beside it, and
        ``decision_error`` whether a disagreement crosses ``alpha``. t and r keep their df in ``df2``.

        >>> found = pd.DataFrame({"result": ["t(28) = 2.20, p = .036"]}).rejodds.findings()
        >>> round(float(10 ** found["log10_p"][0]), 4), bool(found["consistent"][0])
        (0.0362, True)
        """
        findings = self._read()
        described = audit.describe_findings(findings, alpha)
        self._announce(findings, described.problems)
        return audit.as_frame(described.columns, self._data.index)

    @quiet
    def audit(
        self,
        prior: Prior | None = None,
        effect: Effect = None,
        alpha: PerRow = 0.05,
        prior_odds: PerRow = 1,
        *,
        measure: Measure = None,
    ) -> pd.DataFrame:
        """The table, plus each result's bound, Bayes factor, grade of evidence and problems.

        With an ``effect`` it also gains each design's power, rejection ratio and odds, and
        probabilities of misleading evidence at k = 8.

        >>> pd.DataFrame({"p": [".04", "> .05"]}).rejodds.audit()["evidence"].tolist()
        ['at most weak for H1', 'at most weak for H1']
        """
        findings = self._read()
        audited = audit.audit(findings, prior, effect, alpha, prior_odds, measure)
        self._announce(findings, audited.problems)
        return audit.beside(findings.table.frame, audited.columns)

    def extract(self, column: Any = None) -> pd.DataFrame:
        """One row for each result or lone p-value in a column of running text.

        ``result`` is the text as it stands, from ``start`` to ``end``. The other columns and the
        index are repeated; the column of text itself is left out.

        >>> texts = pd.DataFrame({"abstract": ["It helped, t(28) = 2.20, p = .036, and lasted (P<.01)."]})
        >>> texts.rejodds.extract("abstract")["result"].tolist()
        ['t(28) = 2.20, p = .036', 'P<.01']
        """
        table = self._read().table
        if column is None and table.frame.shape[1] != 1:
            raise ValueError(f"Name the column of text. {table.column_list()}")
        return extraction.extract(table, table.frame.columns[0] if column is None else column)

    @quiet
    def bound(self, kind: str = "sellke", log: bool = False) -> pd.Series:
        """The most that a class of priors can make of each result, as an upper bound on BF10.

        The default is 1 / (-e p ln p) for p < 1/e (Bayarri et al. 2016, Result 1). It is not
        universal: a point prior, or a t test on very few df, can pass it. The other kinds are
        ``small_sample``, ``any_prior``, ``symmetric``, ``nonincreasing``, ``normal`` and
        ``g_prior``. An inequality has no point value, and gives NaN.

        >>> pd.Series([0.05, 0.005]).rejodds.bound().round(2).tolist()
        [2.46, 13.89]
        """
        findings = self._read()
        name = "log_bf10_bound" if log else "bf10_bound"
        return self._series(findings, evidence.bound(findings, kind, log), name)

    @quiet
    def required_p(self, bound: PerRow, kind: str = "sellke", log: bool = False) -> pd.Series:
        """The p at which each row's bound would reach a wanted value, given its sides and df."""
        findings = self._read()
        name = "log_required_p" if log else "required_p"
        return self._series(findings, evidence.required_p(findings, bound, kind, log), name)

    @quiet
    def bayes_factor(
        self,
        prior: Prior | None = None,
        alternative: Alternative = "two-sided",
        selected_at: PerRow = None,
        log: bool = False,
    ) -> pd.Series:
        """BF10: the exact likelihood ratio of each result, averaged over a prior on the effect.

        ``None`` is each test's conventional prior. ``alternative`` keeps one side of the prior.
        ``selected_at`` gives the factor when only results significant at that alpha are published,
        BF10 / (average power / alpha).

        >>> study = pd.DataFrame({"t": [0.5], "n": [20]}).rejodds(design="one_sample")
        >>> study.bayes_factor().round(5).tolist()
        [0.25998]
        """
        findings = self._read()
        answer = evidence.log_factor(findings, prior, alternative, selected_at)
        return self._logged(findings, answer, "bf10", log)

    @quiet
    def sensitivity(
        self,
        priors: Mapping[str, PriorOrBound] | Sequence[PriorOrBound],
        alternative: Alternative = "two-sided",
        selected_at: PerRow = None,
        log: bool = False,
    ) -> pd.DataFrame:
        """BF10 under several priors, a column each. ``"bound"`` or a kind's name gives a bound."""
        findings = self._read()
        answers = {
            name: evidence.log_factor_or_bound(findings, prior, alternative, selected_at)
            for name, prior in evidence.named_priors(priors).items()
        }
        self._announce(
            findings, sum((a.problems + a.unanswerable for a in answers.values()), Remarks())
        )
        columns = {name: a.values if log else np.exp(a.values) for name, a in answers.items()}
        return audit.as_frame(columns, self._data.index)

    @quiet
    def posterior_odds(
        self,
        prior_odds: PerRow = 1,
        prior: PriorOrBound = None,
        alternative: Alternative = "two-sided",
        selected_at: PerRow = None,
        log: bool = False,
    ) -> pd.Series:
        """The odds of H1 to H0 after each result: prior odds times BF10.

        ``prior="bound"`` uses the bound, and so gives the highest odds.
        """
        findings = self._read()
        factor = evidence.log_factor_or_bound(findings, prior, alternative, selected_at)
        name = "max_posterior_odds" if isinstance(prior, str) else "posterior_odds"
        return self._logged(
            findings, evidence.log_posterior_odds(findings, factor, prior_odds), name, log
        )

    @quiet
    def false_positive_risk(
        self,
        prior_odds: PerRow = 1,
        prior: PriorOrBound = None,
        alternative: Alternative = "two-sided",
        selected_at: PerRow = None,
    ) -> pd.Series:
        """The probability of H0 after each result, 1 / (1 + posterior odds).

        >>> pd.Series([0.05]).rejodds.false_positive_risk(prior="bound").round(3).tolist()
        [0.289]
        """
        findings = self._read()
        factor = evidence.log_factor_or_bound(findings, prior, alternative, selected_at)
        odds = evidence.log_posterior_odds(findings, factor, prior_odds)
        name = "min_false_positive_risk" if isinstance(prior, str) else "false_positive_risk"
        return self._series(findings, odds.with_values(special.expit(-odds.values)), name)

    @quiet
    def required_prior(
        self,
        risk: PerRow = 0.05,
        prior: PriorOrBound = None,
        alternative: Alternative = "two-sided",
        selected_at: PerRow = None,
        log: bool = False,
    ) -> pd.Series:
        """The prior *odds* of H1 that would bring each result's false positive risk down to ``risk``.

        The prior probability is odds / (1 + odds).
        """
        findings = self._read()
        factor = evidence.log_factor_or_bound(findings, prior, alternative, selected_at)
        name = "min_required_prior_odds" if isinstance(prior, str) else "required_prior_odds"
        return self._logged(
            findings, evidence.log_required_prior_odds(findings, factor, risk), name, log
        )

    @quiet
    def power(
        self, effect: Effect = None, alpha: PerRow = 0.05, *, measure: Measure = None
    ) -> pd.Series:
        """Each design's exact power at an effect, or its average power over a prior.

        z and t take Cohen's d, a correlation rho, F Cohen's f and chi-squared Cohen's w. Where the
        roles allow several tests, one number is d, and is converted; ``measure`` says otherwise.

        >>> pd.DataFrame({"n1": [37], "n2": [34]}).rejodds.power(0.26).round(5).tolist()
        [0.19042]
        """
        findings = self._read()
        return self._series(findings, planning.power(findings, effect, alpha, measure), "power")

    @quiet
    def rejection_ratio(
        self, effect: Effect = None, alpha: PerRow = 0.05, *, measure: Measure = None
    ) -> pd.Series:
        """Power / alpha: how much likelier a rejection is under H1 (Bayarri et al. 2016, 2.1).

        With no effect, the power comes from the ``power`` role.
        """
        findings = self._read()
        answer = planning.rejection_ratio(findings, effect, alpha, measure)
        return self._series(findings, answer, "rejection_ratio")

    @quiet
    def rejection_odds(
        self,
        effect: Effect = None,
        alpha: PerRow = 0.05,
        prior_odds: PerRow = 1,
        *,
        measure: Measure = None,
    ) -> pd.Series:
        """The odds that a rejection is correct: prior odds times the rejection ratio."""
        findings = self._read()
        answer = planning.rejection_odds(findings, effect, alpha, prior_odds, measure)
        return self._series(findings, answer, "rejection_odds")

    @quiet
    def required_n(
        self,
        effect: Effect = None,
        ratio: PerRow = None,
        alpha: PerRow = 0.05,
        *,
        odds: PerRow = None,
        prior_odds: PerRow = 1,
        power: PerRow = None,
        measure: Measure = None,
        per_group: bool = False,
    ) -> pd.Series:
        """The smallest total n with a wanted rejection ratio (16 by default), odds or power.

        Groups are equal, or in the ratio of ``n1`` to ``n2``. ``per_group`` gives the first's size.

        >>> plan = pd.DataFrame({"design": ["two_sample"]}).rejodds
        >>> plan.required_n(0.5).tolist(), plan.required_n(0.5, per_group=True).tolist()
        ([128], [64])
        """
        findings = self._read()
        answer = targets.required_n(
            findings, effect, ratio, alpha, odds, prior_odds, power, measure, per_group
        )
        name = "required_n_per_group" if per_group else "required_n"
        return self._series(findings, answer, name).astype("Int64")

    @quiet
    def required_n_for_evidence(
        self,
        effect: Effect = None,
        k: PerRow = 8,
        probability: PerRow = 0.8,
        *,
        under: Literal["both", "h0", "h1"] = "both",
        measure: Measure = None,
        per_group: bool = False,
    ) -> pd.Series:
        """The smallest total n at which evidence of k to 1 for the true hypothesis is this likely."""
        checked_choice(under, "under", ("both", "h0", "h1"))
        findings = self._read()
        answer = targets.required_n_for_evidence(
            findings, effect, k, probability, under, measure, per_group
        )
        name = "required_n_per_group" if per_group else "required_n"
        return self._series(findings, answer, name).astype("Int64")

    @quiet
    def required_alpha(
        self,
        effect: Effect = None,
        odds: PerRow = 16,
        prior_odds: PerRow = 1,
        *,
        measure: Measure = None,
    ) -> pd.Series:
        """The largest alpha at which each design reaches the wanted rejection odds.

        With no effect, the ``power`` role is held fixed, as in Example 3 of Bayarri et al. (2016).

        >>> wtccc = pd.DataFrame({"power": [0.5]}).rejodds
        >>> f"{wtccc.required_alpha(odds=10, prior_odds=1e-5)[0]:.0e}"
        '5e-07'
        """
        findings = self._read()
        answer = targets.required_alpha(findings, effect, odds, prior_odds, measure)
        return self._series(findings, answer, "required_alpha")

    @quiet
    def misleading_evidence(
        self, effect: Effect = None, k: PerRow = 8, *, k0: PerRow = None, measure: Measure = None
    ) -> pd.DataFrame:
        """Royall's probabilities that a design's evidence will be strong and wrong, or weak.

        Evidence is strong for H1 at BF10 >= k, and for H0 at BF01 >= ``k0`` (k by default).

        >>> design = pd.DataFrame({"n": [16]}).rejodds(test="z", design="one_sample")
        >>> design.misleading_evidence(0.51).iloc[0].round(4).tolist()
        [0.0207, 0.0207, 0.479, 0.479]
        """
        findings = self._read()
        answer = planning.misleading_evidence(findings, effect, k, k0, measure)
        return self._frame(findings, answer, misleading.COLUMNS)

    @quiet
    def retrodesign(
        self, effect: Effect = None, alpha: PerRow = 0.05, *, measure: Measure = None
    ) -> pd.DataFrame:
        """Power and, among significant results, the share with the wrong sign (``type_s``) and
        the mean factor by which the estimated effect exaggerates the true one (``type_m``).
        """
        findings = self._read()
        answer = planning.retrodesign(findings, effect, alpha, measure)
        return self._frame(findings, answer, ("power", "type_s", "type_m"))

    @property
    def plot(self) -> "Plots":
        """Figures. Each draws on the given Axes, or on a new one, and returns it."""
        from rejodds_pandas.plots.gallery import Plots

        return Plots(self._read, self._errors)
