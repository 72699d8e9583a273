"""The tuning paper's Table 1: F at each discrepancy level, on tuning and on held-out labels."""

from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np
import pandas as pd

from ctc_ray.clustering.cache import Cache
from ctc_ray.clustering.config import Config
from ctc_ray.clustering.named import NAMED
from ctc_ray.clustering.pipeline import find_clusters
from ctc_ray.index.group import index_corpus
from ctc_ray.search.holdout import split_labels
from ctc_ray.search.space import make_space
from experiments import datasets
from experiments.datasets import Dataset
from experiments.study import Study, noted


def table_1(study: Study) -> None:
    """The example is always included, since only its tags have five parts."""
    for dataset in [*(study.datasets("news960") if study.data else []), datasets.example(None)]:
        rows = pd.DataFrame(_rows(study, dataset))
        table = rows.pivot_table("f", ["labels", "discrepancy"], "system", sort=False).sort_index(
            ascending=[False, True]
        )
        study.table(f"tuning-paper-{dataset.name}", table)
        spread = rows[rows.discrepancy == 0].pivot_table("f", "labels", "system", aggfunc="std", sort=False)
        study.table(f"tuning-paper-{dataset.name}-deviation", spread)
        with study.plot(f"tuning-paper-{dataset.name}", ylabel="F at discrepancy 0", title=dataset.name) as axes:
            table.xs(0, level="discrepancy").T.plot.bar(ax=axes, rot=0)


def _rows(study: Study, dataset: Dataset) -> Iterator[dict[str, Any]]:
    space, cache = make_space("paper", list(dataset.corpus.fields)), Cache()
    groups = index_corpus(dataset.corpus, space.needs)
    sides = {"tuning": dataset.corpus, "held-out": dataset.answers}
    splits = {side: split_labels(corpus, groups, 0, 0) for side, corpus in sides.items()}

    def levels(config: Config, side: str) -> list[Any]:
        return [
            one.everything.levels(find_clusters(one.group.index, [config], cache).clusters).f for one in splits[side]
        ]

    for seed in study.seeds(5):
        random = Random(seed)
        drawn = [space.config(tuple(gene.sample(random) for gene in space.genes.values())) for _ in range(100)]
        systems = {"Z&E": [NAMED["zamir-etzioni"]], "M&E": [NAMED["moe-elgesem"]], "Random100": drawn}
        for preset in ("ga200", "ga5000"):
            tuned = study.tune(dataset.corpus, seed, space="paper", objective="paper", preset=preset, held_out=0)
            systems[preset.upper()] = list(tuned.result.recipe.configs)
            noted(
                corpus=dataset.name,
                preset=preset,
                **{key: tuned.summary[key] for key in ("evaluations", "search_seconds")},
            )
        for system, configs in systems.items():
            for side in sides:
                for level, f in enumerate(np.mean([f for config in configs for f in levels(config, side)], axis=0)):
                    yield {"system": system, "labels": side, "discrepancy": level, "f": f}


PARTS = {"table-1": table_1}
