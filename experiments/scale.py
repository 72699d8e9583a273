"""More workers, and more documents."""

import gc
import json
from contextlib import closing
from dataclasses import replace
from time import perf_counter
from typing import Any

import pandas as pd

from ctc_ray.cli import GC_THRESHOLD
from ctc_ray.io.clusterings import read_clustering
from ctc_ray.measures.quality import cluster_quality
from ctc_ray.parameters import Choice
from ctc_ray.search.checkpoint import Checkpoint
from ctc_ray.search.evaluator import Evaluates
from ctc_ray.search.genetic import PRESETS, GeneticAlgorithm, Genome
from ctc_ray.search.loop import Search
from ctc_ray.search.ray_session import ray_session
from ctc_ray.search.space import make_space
from experiments import peers, timing
from experiments.bench import evaluator_for, random_genomes, save_corpus, scratch
from experiments.datasets import read_corpus
from experiments.sleeper import Sleeper
from experiments.study import Study, noted
from labeling.clustering import Clustering

_SLEEPERS = 32
_FIT_STC = """
import json, re, sys, time
from pathlib import Path
from ctc_ray import CompactTrieClustering
texts = json.loads(Path(sys.argv[1]).read_bytes())
CompactTrieClustering("stc").fit(texts[:100])
started = time.perf_counter()
CompactTrieClustering("stc").fit(texts)
taken = time.perf_counter() - started
peak = re.search("VmHWM:(.*)kB", Path("/proc/self/status").read_text())[1]  # getrusage would count the parent's peak
Path(sys.argv[1]).write_text(json.dumps([taken, int(peak) / 1e6]))
"""


def _staffed(actors: int, evaluator: Evaluates, warm_up: list[Genome]) -> Any:
    from ctc_ray.search.ray_pool import RayPool

    pool = RayPool(actors, 300, can_grow=False)
    pool.load(evaluator)
    while pool.ready < actors:
        list(pool.run(warm_up))
    list(pool.run(warm_up))
    return pool


def actors(study: Study) -> None:
    """Real work on one actor and on two, and ga5000 on 32 actors that sleep."""
    gc.set_threshold(GC_THRESHOLD)  # as the command does
    evaluator = evaluator_for(study.datasets("news960")[0].corpus, "paper")
    genomes, rates = random_genomes(evaluator, (study.evaluations or 2500) + 100), {}
    with ray_session("local", 2):
        for count in (1, 2):
            with closing(_staffed(count, evaluator, genomes[:100])) as pool:
                started = perf_counter()
                rates[count] = sum(map(len, pool.run(genomes[100:]))) / (perf_counter() - started)
    rows = [noted(what=f"{count} working", per_second=rate, speed_up=rate / rates[1]) for count, rate in rates.items()]
    space = make_space("paper", ["title", "text"])
    with (
        ray_session("local", _SLEEPERS),
        closing(_staffed(_SLEEPERS, Sleeper(), [(0.1, number) for number in range(100)])) as pool,
    ):
        for mean in (0.1, 0.03, 0.01, 0.003):
            island = GeneticAlgorithm([Choice((mean,)), *space.genes.values()], PRESETS["ga5000"], 0)
            search = Search([[island]], pool, Checkpoint(None, {}, []), tuple, len, study.evaluations or 10_000)
            started, pool.busy_seconds = perf_counter(), 0.0
            search.run()
            taken = perf_counter() - started
            what, used = f"{_SLEEPERS} sleeping {1000 * mean:g} ms", pool.busy_seconds / _SLEEPERS / taken
            rows.append(noted(what=what, per_second=len(search.history) / taken, time_used=used))
    table = pd.DataFrame(rows).set_index("what")
    study.table("scale-actors", table)
    with study.plot("scale-actors", ylabel="evaluations a second") as axes:
        table.per_second.plot.bar(ax=axes, rot=20)


def documents(study: Study) -> None:
    """Clustering the largest corpus, and a tenth of it."""
    whole, rows = read_corpus(study.largest()), []
    for corpus in (whole.select(list(range(0, len(whole), 10))), whole):
        unit = timing.yardstick(corpus.texts())
        with scratch() as folder:
            (folder / "texts").write_text(json.dumps(corpus.texts()))
            timing.python("-c", _FIT_STC, folder / "texts")
            costs = {"fit stc": timing.Cost(*json.loads((folder / "texts").read_text()))}
            costs["cluster"] = timing.command(
                "cluster", save_corpus(folder / "in.csv", corpus), "--out", folder / "out"
            )
        for name, cost in costs.items():
            rows.append(noted(what=f"{name}, {len(corpus):,}", yardsticks=cost.seconds / unit, **cost._asdict()))
    table = pd.DataFrame(rows).set_index("what")
    study.table("scale-documents", table)
    with study.plot("scale-documents", ylabel="yardsticks") as axes:
        table.yardsticks.plot.bar(ax=axes, rot=0)


def tuning(study: Study) -> None:
    """Tune for ten minutes on every tenth label of the largest corpus, and score on the rest."""
    whole = read_corpus(study.largest())
    labels = whole.labels or []
    given, answers = (
        replace(whole, labels=[label if (row % 10 == 0) == side else () for row, label in enumerate(labels)])
        for side in (True, False)
    )
    budget = ["--max-evaluations", study.evaluations] if study.evaluations else []
    with scratch() as folder:
        cost = timing.command(
            "tune", save_corpus(folder / "in.csv", given), "--max-time", 600, *budget, "--out", folder
        )
        summary, ours = json.loads((folder / "summary.json").read_bytes()), read_clustering(folder).clustering
    score = cluster_quality(ours, answers)["bcubed_f"]
    rows = [noted(what="tune --max-time 600", score=score, evaluations=summary["evaluations"], **cost._asdict())]
    started = perf_counter()
    theirs = Clustering.from_assignments(
        peers.mini_batch_k_means(whole.texts(), len(set(labels))), whole.document_ids()
    )
    taken = perf_counter() - started
    rows.append(noted(what="MiniBatchKMeans", score=cluster_quality(theirs, answers)["bcubed_f"], seconds=taken))
    study.table("scale-tuning", pd.DataFrame(rows).set_index("what"))


PARTS = {"actors": actors, "documents": documents, "tuning": tuning}
