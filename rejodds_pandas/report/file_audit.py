"""Audit a file into a file, a chunk of rows at a time."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from rejodds_pandas.analysis import audit, extraction
from rejodds_pandas.reading import files
from rejodds_pandas.reading.findings import Findings
from rejodds_pandas.reading.table import Table
from rejodds_pandas.report import tables
from rejodds_pandas.report.destination import PIPE, check_destination
from rejodds_pandas.report.digest import Digest
from rejodds_pandas.stats.arrays import quiet

ROWS_AT_ONCE = 65_536


@dataclass(frozen=True)
class Job:
    source: str
    output: str | None = None
    roles: Mapping[str, Any] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)
    extract: str | None = None
    effect: float | str | None = None
    measure: str | None = None
    alpha: float = 0.05
    prior_odds: float = 1.0

    def chunks(self) -> Iterator[pd.DataFrame]:
        names = (self.roles.get("p"), self.roles.get("result"), self.extract)
        source = sys.stdin.buffer if self.source == PIPE else self.source
        wanted = [name for name in names if isinstance(name, str)]
        return files.read_chunks(source, rows_at_once=ROWS_AT_ONCE, wanted=wanted, **self.reading)


def refuse_to_overwrite(source: str, destination: str) -> None:
    target, source = check_destination(destination), os.path.expanduser(source)
    if target.exists() and (
        os.path.samestat(os.fstat(0), target.stat())
        if source == PIPE
        else os.path.exists(source) and target.samefile(source)
    ):
        raise ValueError(
            f"{destination} is the input, which is never overwritten. Choose another name."
        )


def _audited(job: Job, digest: Digest) -> Iterator[pd.DataFrame]:
    decimal_commas = None
    with closing(job.chunks()) as chunks:  # type: ignore[type-var]
        for cells in chunks:
            if decimal_commas is None:
                decimal_commas = files.holds_text(job.source) and files.uses_decimal_commas(cells)
            roles = job.roles
            if job.extract is not None:
                cells = extraction.extract(Table(cells, {}), job.extract)
                roles = {**roles, "result": cells.columns[-3]}
            findings = Findings(
                Table(files.with_decimal_points(cells) if decimal_commas else cells, roles)
            )
            audited = audit.audit(
                findings, None, job.effect, job.alpha, job.prior_odds, job.measure
            )
            digest.add(findings, audited)
            yield audit.beside(cells, audited.columns)


@quiet
def run(job: Job) -> Digest:
    digest = Digest(job.alpha)
    if job.output is None:
        for _ in _audited(job, digest):
            pass
        return digest
    if job.output != PIPE:
        refuse_to_overwrite(job.source, job.output)
    if tables.output_format(job.output) == ".xlsx" and job.source != PIPE and job.extract is None:
        rows = 0
        for cells in job.chunks():
            tables.check_sheet_length(rows := rows + len(cells))
    tables.write_chunks(_audited(job, digest), job.output)
    return digest
