import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.search.machines import RAY, Machines, wait_for
from tests.support import EXAMPLE, ROOT, run, stored

SEARCH = ["--space", "paper", "--preset", "ga200", "--patience", "100000", "--mutation-rate", "0.05"]


@pytest.fixture(scope="module")
def cluster():
    """A head, and a node that can see neither the corpus nor our source."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, closing(Machines(Path(folder))) as machines:
        (machines.folder / "data").mkdir()
        machines.corpus = shutil.copy(EXAMPLE, machines.folder / "data")
        machines.add()
        machines.add(hidden=[machines.folder / "data", ROOT / "ctc_ray", ROOT / "labeling", ROOT / "examples"])
        yield machines


def tune(machines, address, out, *more):
    return [
        sys.executable,
        "-m",
        "ctc_ray",
        "tune",
        machines.corpus,
        *SEARCH,
        "--address",
        address,
        "--out",
        out,
        *more,
    ]


def assert_undisturbed(out, evaluations):
    run("tune", EXAMPLE, *SEARCH, "--max-evaluations", evaluations, "--out", out / "calm")
    for name in ("history.csv", "clusters.json"):
        assert (out / name).read_bytes() == (out / "calm" / name).read_bytes()


@pytest.mark.parametrize("way", ["auto", "client", "job"])
def test_every_way_in(way, cluster, tmp_path):
    address = f"ray://{cluster.ip(0)}:{cluster.ports['client']}" if way == "client" else "auto"
    command = tune(cluster, address, tmp_path, "--max-evaluations", 300)
    if way == "job":
        command = [RAY, "job", "submit", f"--address=http://127.0.0.1:{cluster.ports['dashboard']}", "--", *command]
    assert cluster.start(0, *command).wait(400) == 0
    assert [node.split()[0] for node in stored(tmp_path, "summary.json")["evaluations_per_node"]] == [cluster.ip(1)]
    assert_undisturbed(tmp_path, 300)


def test_a_wrong_token_never_leads_to_a_local_run(cluster, tmp_path):
    wrong = {"RAY_AUTH_TOKEN": "wrong"}
    driver = cluster.start(0, *tune(cluster, "auto", tmp_path / "out"), environment=wrong, stderr=subprocess.PIPE)
    message = driver.communicate(timeout=120)[1]
    assert driver.returncode == 2 and "cannot join" in message and "token" in message.lower()
    assert not (tmp_path / "out").exists()


def test_faults_cost_time_and_never_results(cluster, tmp_path):
    def done():
        return len(stored(tmp_path, "checkpoint.json")["evaluations"]) if (tmp_path / "checkpoint.json").exists() else 0

    def goes_on():
        for _ in range(2):  # the first checkpoint may hold work from before the fault
            wait_for(lambda before=done(): done() > before + 400)  # noqa: B008

    driver = cluster.start(0, *tune(cluster, cluster.address, tmp_path))
    goes_on()
    cluster.signal(wait_for(lambda: cluster.actors(1)), signal.SIGKILL)
    goes_on()
    added = cluster.add()
    wait_for(lambda: cluster.actors(added))
    frozen = cluster.processes(1)
    cluster.signal(frozen, signal.SIGSTOP)
    goes_on()
    cluster.signal(frozen, signal.SIGCONT)
    cluster.add()
    cluster.signal(cluster.processes(added), signal.SIGKILL)
    goes_on()
    driver.kill()
    driver.wait()
    budget = done() + 500
    resumed = cluster.start(0, *tune(cluster, cluster.address, tmp_path, "--resume", "--max-evaluations", budget))
    assert resumed.wait(400) == 0
    assert sum(stored(tmp_path, "summary.json")["evaluations_per_node"].values()) == 500
    assert_undisturbed(tmp_path, budget)
