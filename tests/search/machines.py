"""A Ray cluster of the test's own: in network namespaces where those can be made, and else on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

RAY = str(Path(sys.executable).with_name("ray"))
ISOLATED = bool(shutil.which("ip") and shutil.which("nsenter")) and not subprocess.call(
    ["unshare", "--net", "--mount", "true"]
)


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.2)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Machines:
    """Machine 0 is the head. It has no CPUs, so all work crosses the network."""

    def __init__(self, folder):
        self.folder, self.holders, self.started, self.nodes = folder, [], [], {}
        self.ports = {name: free_port() for name in ("gcs", "client", "dashboard")}
        self.address = f"{self.ip(0)}:{self.ports['gcs']}"
        (folder / "ray_bootstrap_config.yaml").write_text("{}")  # or the head asks cloud metadata addresses
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")} | {
            "HOME": str(folder),
            "RAY_TMPDIR": str(folder),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(16),
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": str(int(ISOLATED)),
        }

    def ip(self, machine):
        return f"10.77.0.{machine + 1}" if ISOLATED else "127.0.0.1"

    def on(self, machine):
        return ["nsenter", "--net", "--mount", f"--target={self.holders[machine].pid}"] if ISOLATED else []

    def start(self, machine, *command, environment=None, **options):
        process = psutil.Popen(
            [*self.on(machine), *map(str, command)],
            env=self.environment | (environment or {}),
            cwd="/",
            text=True,
            **options,
        )
        self.started.append(process)
        return process

    def add(self, hidden=()):
        machine = len(self.nodes)
        if ISOLATED:
            self._wire(machine, hidden)
        role = [f"--address={self.address}", "--num-cpus=1", f"--dashboard-agent-listen-port={free_port()}"]
        if not machine:
            role = [
                "--head",
                "--num-cpus=0",
                f"--port={self.ports['gcs']}",
                f"--dashboard-port={self.ports['dashboard']}",
            ]
            role.append(f"--ray-client-server-port={self.ports['client']}")
        log = self.folder / f"machine{machine}.log"
        common = ["--block", f"--node-ip-address={self.ip(machine)}", "--object-store-memory=200000000"]
        common += ["--min-worker-port=0", "--max-worker-port=0"]
        with log.open("w") as output:
            self.nodes[machine] = self.start(
                machine,
                RAY,
                "start",
                *role,
                *common,
                stdout=output,
                stderr=output,
                environment={"PYTHONUNBUFFERED": "1"},
            )
        wait_for(lambda: "Ray runtime started" in log.read_text() or self.nodes[machine].poll() is not None)
        assert self.nodes[machine].poll() is None, log.read_text()
        return machine

    def _wire(self, machine, hidden):
        holder = psutil.Popen(["unshare", "--net", "--mount", "sleep", "infinity"])
        self.holders.append(holder)
        wait_for(lambda: holder.name() == "sleep")
        link = "wire" if machine else "hub"
        on_head = ["ip link add hub type bridge"]
        if machine:
            on_head = [
                f"ip link add to{machine} type veth peer name wire netns {holder.pid}",
                f"ip link set to{machine} master hub up",
            ]
        own = ["ip link set lo up", f"ip address add {self.ip(machine)}/24 dev {link}", f"ip link set {link} up"]
        for place, commands in ((0, on_head), (machine, own)):
            for command in commands:
                subprocess.run([*self.on(place), *command.split()], check=True)
        for folder in hidden:
            subprocess.run([*self.on(machine), "mount", "-t", "tmpfs", "none", folder], check=True)

    def processes(self, machine):
        return [self.nodes[machine], *self.nodes[machine].children(recursive=True)]

    def actors(self, machine):
        found = []
        for process in self.processes(machine):
            with suppress(psutil.NoSuchProcess):
                found += [process] * "".join(process.cmdline()).startswith("ray::Worker")
        return found

    def signal(self, processes, number):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    def close(self):
        for process in self.started + self.holders:
            with suppress(psutil.NoSuchProcess):
                self.signal([*process.children(recursive=True), process], 9)
            process.wait()
