"""Make docs/figure.png, the README's figure: ``python docs/make_figure.py``."""

from pathlib import Path

from matplotlib.figure import Figure

import rejodds_pandas as rj


def draw() -> Figure:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    originals = rj.datasets.load("replication_projects")
    repeated = rj.datasets.load("replication_projects_replications")
    replicated = originals.rejodds.replication(repeated.rejodds)["replicated"]
    outcome = replicated.map({True: "succeeded", False: "failed"}).rename("replication")
    prior = rj.priors.Normal(0, 0.3, on="estimate")
    originals.rejodds.plot.p_vs_bf(prior, hue=outcome, ax=left, s=24)
    left.set_title("Originals in four replication projects\n(prior: SD 0.3 on Fisher's z)", size=11)
    rj.datasets.load("jager_leek").rejodds.plot.bounds(ax=right)
    right.set_title("Abstracts of five medical journals\n(Jager & Leek, 2014)", size=11)
    return figure


if __name__ == "__main__":
    draw().savefig(Path(__file__).with_name("figure.png"), dpi=100, metadata={"Software": None})
