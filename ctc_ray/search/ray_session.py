"""Joins a Ray cluster, or starts a private one that is quiet and closed."""

import logging
import os
import secrets
import socket
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import ctc_ray
import labeling
from labeling.errors import InputError

_CONNECT_SECONDS = 10
log = logging.getLogger(__name__)


@contextmanager
def ray_session(address: str, workers: int | None = None) -> Iterator[bool]:
    """Ray, connected, and whether it is private. A connection that the caller made is used and left open."""
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield False
        return
    target = _running_cluster() if address == "auto" else None if address == "local" else address
    if address == "auto" and target is None:
        log.info("No Ray cluster is running, so a private one is started.")
    with ExitStack() as stack:
        stack.enter_context(_environment(RAY_ENABLE_UV_RUN_RUNTIME_ENV="0"))  # or `uv run` uploads this folder
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module="ray")
        if target is None:
            _start_private(stack, workers)
        else:
            _join(stack, target)
        yield target is None


def _running_cluster() -> str | None:
    """Where Ray's own `auto` would look. Ray retries a stale address for minutes, so it is tried here first."""
    if os.environ.get("RAY_ADDRESS") not in (None, "", "auto"):
        return None if os.environ["RAY_ADDRESS"] == "local" else os.environ["RAY_ADDRESS"]
    root = os.environ.get("RAY_TMPDIR") or (sys.platform == "linux" and os.environ.get("TMPDIR")) or "/tmp"
    record = Path(tempfile.gettempdir() if sys.platform == "win32" else root, "ray", "ray_current_cluster")
    address = record.read_text().strip() if record.exists() else ""
    return address if address and not _unreachable(address) else None


def _unreachable(address: str) -> str | None:
    try:
        place = urlsplit(address if "://" in address else f"//{address}")
        port = place.port or (10001 if place.scheme == "ray" else None)
        if not place.hostname or not port or place.scheme not in ("", "ray"):
            return "an address is local, auto, HOST:PORT or ray://HOST:PORT"
        socket.create_connection((place.hostname, port), _CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        return str(error)
    return None


def _join(stack: ExitStack, address: str) -> None:
    if cause := _unreachable(address):
        raise InputError(f"cannot reach a Ray cluster at {address}: {cause}")
    # Something that listens but is not Ray would otherwise be retried for minutes.
    patience = {"RAY_py_gcs_connect_timeout_s": "6", "RAY_gcs_server_request_timeout_seconds": "6"}
    patience |= {"RAY_NUM_REDIS_GET_RETRIES": "1", "RAY_CLIENT_RECONNECT_GRACE_PERIOD": "30"}
    stack.enter_context(_environment(**patience | {name: os.environ[name] for name in patience if name in os.environ}))
    import ray

    stack.callback(ray.shutdown)
    code = {"py_modules": [*ctc_ray.__path__, *labeling.__path__], "excludes": ["__pycache__"]}
    try:
        ray.init(address, runtime_env=code, log_to_driver=False, logging_level=logging.CRITICAL)
    except Exception as error:  # a refused token, another version, no Ray on this machine: Ray's own words name it
        lines = str(error).strip().splitlines()
        cause = " ".join(lines[-1:] if "Traceback" in str(error) else lines)[:400] or type(error).__name__
        raise InputError(f"cannot join the Ray cluster at {address}: {cause}") from error


def _start_private(stack: ExitStack, workers: int | None) -> None:
    # Short, because a socket's path may have only about 100 characters.
    folder = tempfile.TemporaryDirectory(prefix="ctc", dir=None if sys.platform == "win32" else "/tmp")
    home = Path(stack.enter_context(folder))
    # Without this file in its home, a head asks cloud metadata addresses who its provider is.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    stack.enter_context(
        _environment(
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # loopback only
            RAY_USAGE_STATS_ENABLED="0",
            RAY_AUTH_MODE="token",
            RAY_AUTH_TOKEN=os.environ.get("RAY_AUTH_TOKEN") or _TOKEN,
        )
    )
    import ray
    from ray._private import ray_constants

    # Ray read this when it was imported, which may have been before now.
    stack.callback(setattr, ray_constants, "ENABLE_RAY_CLUSTER", ray_constants.ENABLE_RAY_CLUSTER)
    ray_constants.ENABLE_RAY_CLUSTER = False
    stack.callback(ray.shutdown)
    caches = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
    imports = os.pathsep.join(filter(None, sys.path))  # a scratch home would hide packages installed with --user
    with _environment(HOME=str(home), USERPROFILE=str(home), XDG_CACHE_HOME=caches, PYTHONPATH=imports):
        ray.init(
            "local",
            num_cpus=workers,
            num_gpus=0,
            include_dashboard=False,
            log_to_driver=False,
            logging_level=logging.CRITICAL,
            _temp_dir=str(home),
        )


_TOKEN = secrets.token_hex(32)  # one for the process, since Ray keeps the first that it reads


@contextmanager
def _environment(**values: str) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
