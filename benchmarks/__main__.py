"""``python -m benchmarks [GROUP[:WORD] ...]`` prints the table, or some groups or cases of it."""

import importlib
import pkgutil
import sys
import warnings

import benchmarks
from benchmarks.harness import HEADER


def main(chosen: list[str]) -> None:
    warnings.simplefilter("ignore")
    modules = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    groups = [name.removeprefix("bench_") for name in modules if name.startswith("bench_")]
    print(HEADER)
    for group, _, word in (choice.partition(":") for choice in chosen or groups):
        for case in importlib.import_module(f"benchmarks.bench_{group}").cases():
            if word in case.name:
                print(case.measure(), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
