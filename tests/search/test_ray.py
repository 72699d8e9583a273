import os
import socket
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path

import psutil
import pytest

import ctc_ray
from ctc_ray.search.ray_session import ray_session
from tests.support import EXAMPLE, LABELS, TEXTS, named_sets


@pytest.fixture(scope="module")
def private_ray():
    with ray_session("local", 2):
        yield


@dataclass
class Doubler:
    """Doubles a number. It always dies on 13, and freezes the first time that it meets 7."""

    folder: Path

    def evaluate(self, genomes):
        if (13,) in genomes:
            os._exit(1)
        if (7,) in genomes and not (self.folder / "froze").exists():
            (self.folder / "froze").touch()
            time.sleep(600)
        return [2.0 * number for (number,) in genomes]


def evaluate(pool, evaluator, numbers):
    with closing(pool):
        pool.load(evaluator)
        return [pair for results in pool.run([(number,) for number in numbers]) for pair in results]


def test_a_crashing_configuration_is_reported_and_the_rest_are_evaluated(private_ray, tmp_path):
    from ctc_ray.search.ray_pool import FAILED, RayPool

    results = evaluate(RayPool(2, 60), Doubler(tmp_path), range(8, 200))
    assert sorted(results) == [((number,), FAILED if number == 13 else 2 * number) for number in range(8, 200)]


def test_a_frozen_actors_work_goes_to_another(private_ray, tmp_path):
    from ctc_ray.search.ray_pool import RayPool

    assert sorted(evaluate(RayPool(2, 60), Doubler(tmp_path), range(12))) == [((n,), 2 * n) for n in range(12)]
    assert (tmp_path / "froze").exists()


def test_a_node_with_another_version_is_named_and_the_wait_ends(private_ray, tmp_path, monkeypatch):
    from ctc_ray.search import ray_pool, worker
    from ctc_ray.search.pools import NoWorkersError

    monkeypatch.setattr(ray_pool, "installed", lambda: worker.installed() | {"numba": "0.1"})
    with pytest.raises(NoWorkersError, match=r"node 127\.0\.0\.1 .* has numba [\d.]+, but this machine has 0\.1"):
        evaluate(ray_pool.RayPool(1, 10), Doubler(tmp_path), range(3))


def test_the_searcher_runs_under_tune_and_survives_failed_trials(private_ray, tmp_path):
    from ray import tune

    def objective(values):
        if values["kind"] == "broken":
            raise RuntimeError("a failed trial")
        return {"loss": abs(values["x"] - 3)}

    searcher = ctc_ray.GeneticSearcher(population=6, keep=50, patience=1, seed=1)
    results = tune.Tuner(
        objective,
        param_space={"x": tune.uniform(0, 10), "kind": tune.choice(["fine", "broken"])},
        tune_config=tune.TuneConfig(
            "min", "loss", searcher, num_samples=-1, max_concurrent_trials=2, reuse_actors=True
        ),
        run_config=tune.RunConfig(storage_path=str(tmp_path), verbose=0),
    ).fit()
    assert len(results) >= 6 and 0 < results.num_errors < len(results)
    assert results.get_best_result().config["kind"] == "fine"


def drive(searcher, objective, trials):
    tried = []
    while len(tried) < trials and (values := searcher.suggest("trial")) != searcher.FINISHED:
        tried.append(values)
        searcher.on_trial_complete("trial", objective(values))
    return tried


def test_the_searcher_takes_any_domain_and_restores_where_it_was(tmp_path):
    from ray import tune

    space = {
        "rate": tune.loguniform(1e-4, 1),
        "net": {"width": tune.qrandint(5, 64, 8), "shape": tune.choice([[1], [1, 2]]), "fixed": 3},
        "depth": tune.randint(1, 4),
        "noise": tune.randn(),
        "twice": tune.sample_from(lambda config: config["depth"] * 2),
    }

    def objective(values):
        return {"score": float("nan") if values["depth"] == 2 else values["net"]["width"] - values["rate"]}

    whole, first, second = (ctc_ray.GeneticSearcher(space, "score", "max", population=20) for _ in range(3))
    expected, begun = drive(whole, objective, 10_000), drive(first, objective, 27)
    first.save(str(tmp_path / "state"))
    second.restore(str(tmp_path / "state"))
    assert begun + drive(second, objective, 10_000) == expected
    assert {values["net"]["width"] for values in expected} <= set(range(8, 65, 8))
    assert {(values["depth"], values["twice"]) for values in expected} == {(1, 2), (2, 4), (3, 6)}


@pytest.mark.parametrize("space", ["full", "paper"])
def test_our_problem_runs_under_another_searcher(space):
    from ray.tune.search.optuna import OptunaSearch

    problem = ctc_ray.tune_problem(TEXTS, LABELS, space=space)
    best = max(
        drive(OptunaSearch(problem.param_space, "fitness", "max", seed=0), problem.objective, 15),
        key=lambda values: problem.objective(values)["fitness"],
    )
    model = ctc_ray.CompactTrieClustering(problem.config(best)).fit(TEXTS)
    from ctc_ray.io.frames import as_corpus
    from ctc_ray.measures.quality import cluster_quality

    assert cluster_quality(model.clustering(), as_corpus(TEXTS, LABELS))["bcubed_f"] == pytest.approx(
        problem.objective(best)["fitness"]
    )


def test_private_rays_are_closed_quiet_and_independent(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    (home / "ray_bootstrap_config.yaml").write_text("{}")  # so that no head could probe, even if this test fails
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")} | {
        "HOME": str(home)
    }
    command = [
        sys.executable,
        "-m",
        "ctc_ray",
        "tune",
        EXAMPLE,
        "--address",
        "local",
        "--max-evaluations",
        "3000",
        "--out",
    ]
    runs = [
        psutil.Popen([*command, tmp_path / name], env=environment, stderr=subprocess.PIPE, text=True) for name in "ab"
    ]
    next(line for line in runs[0].stderr if line.startswith("generation"))
    runs[0].suspend()
    try:
        processes = runs[0].children(recursive=True)
        listeners = [
            one.laddr.ip
            for process in [runs[0], *processes]
            for one in process.net_connections()
            if one.status == "LISTEN"
        ]
        homes = {Path(process.environ()["HOME"]) for process in processes if "HOME" in process.environ()}
        has_marker = [(one / "ray_bootstrap_config.yaml").exists() for one in homes]
    finally:
        runs[0].resume()
    assert [process.communicate() and process.returncode for process in runs] == [0, 0]
    assert listeners and all(ip_address(address.removeprefix("::ffff:")).is_loopback for address in listeners)
    assert has_marker == [True] and home not in homes
    assert [path.name for path in home.iterdir()] == ["ray_bootstrap_config.yaml"]
    assert named_sets(tmp_path / "a") == named_sets(tmp_path / "b")


@pytest.mark.parametrize("address", ["127.0.0.1:{}", "ray://127.0.0.1:{}", "nonsense"])
def test_a_bad_address_is_one_line(address, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        command = ["tune", EXAMPLE, "--address", address.format(closed.getsockname()[1]), "--out", tmp_path / "out"]
        failed = subprocess.run([sys.executable, "-m", "ctc_ray", *command], capture_output=True, text=True)
    assert failed.returncode == 2 and "cannot reach a Ray cluster" in failed.stderr.splitlines()[-1]
    assert not (tmp_path / "out").exists()
