"""The command line, start-up and Dask."""

import compileall
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

import rejodds_pandas as rj
import rejodds_pandas.dask
from benchmarks import tables
from benchmarks.harness import Case

COMMAND = str(Path(sys.executable).with_name("rejodds"))
COPY_CSV = "import sys, pandas; pandas.read_csv(sys.argv[2]).to_csv(sys.argv[3], index=False)"
COPY_PARQUET = """
import sys, pyarrow as pa, pyarrow.parquet as pq, pandas
pq.read_table(sys.argv[1])
pq.write_table(pa.ipc.open_file(pa.memory_map(sys.argv[2])).read_all(), sys.argv[3])
"""


def run(*arguments):
    subprocess.run([str(argument) for argument in arguments], check=True, capture_output=True)


def python(code, *arguments):
    return partial(run, sys.executable, "-c", code, *arguments)


def variants(rows):
    random = np.random.default_rng(31)
    columns = {
        "position": np.arange(rows),
        "estimate": random.normal(0, 0.03, rows),
        "se": random.uniform(0.01, 0.03, rows),
    }
    return pd.DataFrame(columns)


def command_line(folder):
    for rows in (10, 10_000, 1_000_000):
        source, output = folder / "in.csv", folder / "out.csv"
        tables.t_tests(rows).round(3).to_csv(source, index=False)
        ours = partial(run, COMMAND, "audit", source, "-o", output)
        ours()
        peer = python(COPY_CSV, source, output, folder / "copy.csv")
        yield Case(
            "rejodds audit, CSV", rows, ours, "pandas copies the output", peer, in_process=False
        )
        yield Case(
            "read, CSV",
            rows,
            partial(rj.read, source),
            "read_csv as text",
            partial(pd.read_csv, source, dtype=str),
        )
    source, output, held = folder / "in.parquet", folder / "out.parquet", folder / "out.arrow"
    variants(5_000_000).to_parquet(source)
    ours = partial(run, COMMAND, "audit", source, "-o", output)
    ours()
    pd.read_parquet(output).to_feather(held, compression="uncompressed")
    peer = python(COPY_PARQUET, source, held, folder / "copy.parquet")
    yield Case(
        "rejodds audit, Parquet",
        5_000_000,
        ours,
        "pyarrow reads, and writes the output",
        peer,
        0.5,
        in_process=False,
    )


def writing(folder):
    for rows in tables.SIZES:
        table = variants(rows)
        for suffix, save in (("csv", table.to_csv), ("parquet", table.to_parquet)):
            path = folder / f"written.{suffix}"
            ours, peer = partial(rj.write, table, path), partial(save, path, index=False)
            yield Case(f"write, .{suffix}", rows, ours, f"to_{suffix}", peer, in_process=False)


def on_dask(folder):
    table = tables.t_tests(4_000_000)
    dd.from_pandas(table, npartitions=8).to_parquet(folder / "parts")
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    # As docs/scaling.md advises: Dask's default hands memory back after every temporary array.
    trimming = {"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}
    with dask.config.set(trimming), LocalCluster(**options) as cluster, Client(cluster):
        for name, call in (
            ("bound", lambda t: t.rejodds.bound().mean()),
            ("bayes_factor", lambda t: t.rejodds.bayes_factor(log=True).mean()),
        ):
            yield Case(
                f"Dask, 2 workers, {name}",
                len(table),
                lambda call=call: call(dd.read_parquet(folder / "parts")).compute(),
                "the same in pandas",
                lambda call=call: call(pd.read_parquet(folder / "parts")),
                in_process=False,
            )


def cases():
    # pip compiles a package that it installs, but not a checkout.
    compileall.compile_dir(Path(rj.__file__).parent, quiet=1)
    pandas = python("import pandas")
    yield Case(
        "import",
        0,
        python("import rejodds_pandas"),
        "import pandas",
        pandas,
        1 / 1.5,
        in_process=False,
    )
    yield Case(
        "rejodds --help",
        0,
        partial(run, COMMAND, "--help"),
        "import pandas",
        pandas,
        1,
        in_process=False,
    )
    with tempfile.TemporaryDirectory() as folder:
        yield from writing(Path(folder))
        yield from command_line(Path(folder))
        yield from on_dask(Path(folder))
