import json
import os
import subprocess
import sys
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from ctc_ray.index.embeddings import vectors_for
from tests.support import EXAMPLE, named_sets, refusal, run, stored

WORDS = ["[UNK]", "red", "green", "blue"]
TABLE = np.random.default_rng(0).normal(size=(4, 6)).astype(np.float32)


@pytest.fixture
def model(tmp_path, monkeypatch):
    """A model that looks each word up in TABLE."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "lookup",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, ["texts", "tokens", 6])],
        [numpy_helper.from_array(TABLE, "table")],
    )
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), tmp_path / "model.onnx"
    )
    pieces = {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 99,
    }
    pieces["vocab"] = {word: number for number, word in enumerate(WORDS)}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "BertPreTokenizer"}, "model": pieces}
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    return tmp_path


def test_a_texts_vector_is_the_mean_of_its_own_tokens_and_is_cached(model):
    texts = ["green blue blue", "red", "<b>red</b> green"]
    expected = np.array([TABLE[[2, 3, 3]].mean(0), TABLE[1], TABLE[[1, 2]].mean(0)])
    assert vectors_for(texts, model) == pytest.approx(expected)
    (cached,) = (model / "cache/ctc-ray").iterdir()
    np.save(cached, 2 * np.load(cached))
    assert vectors_for(texts[::-1], model) == pytest.approx(2 * expected[::-1])


@pytest.fixture
def hub(model):
    """The address of a hub on loopback that has that model as test/lookup."""
    files = {name: (model / name).read_bytes() for name in ("model.onnx", "tokenizer.json")}
    commit = "0" * 40
    tree = [{"type": "file", "path": name, "size": len(body), "oid": name} for name, body in files.items()]
    about = {"id": "test/lookup", "sha": commit, "siblings": [{"rfilename": name} for name in files]}

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.rpartition("/")[2]
            body = files.get(name) or json.dumps(tree if "/tree/" in self.path else about).encode()
            self.send_response(200 if "test/lookup" in self.path else 404)
            for header in {
                "Content-Length": len(body),
                "ETag": sha256(body).hexdigest(),
                "X-Repo-Commit": commit,
            }.items():
                self.send_header(*header)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_model_is_fetched_by_name_however_long_the_timeouts(hub, tmp_path):
    def cluster(name):
        settings = {"HF_ENDPOINT": hub, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_DISABLE_TELEMETRY": "1"}
        settings |= dict.fromkeys(("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"), "1500000000")
        command = [sys.executable, "-m", "ctc_ray", "cluster", EXAMPLE, "--embeddings", name, "--out", tmp_path / name]
        return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)

    assert (fetched := cluster("test/lookup")).returncode == 0, fetched.stderr
    assert stored(tmp_path / "test/lookup", "config.json")["embeddings"] == "test/lookup"
    missing = cluster("test/missing")
    assert missing.returncode and "404" in missing.stderr.splitlines()[-1] and "Traceback" not in missing.stderr


def test_a_configuration_that_needs_vectors_says_so(tmp_path, capsys):
    np.save(tmp_path / "v.npy", np.random.default_rng(0).normal(size=(250, 8)))
    run("cluster", EXAMPLE, "--embeddings", tmp_path / "v.npy", "--out", tmp_path / "a")
    assert stored(tmp_path / "a", "config.json")["embeddings"] == "vectors"
    again = ["cluster", EXAMPLE, "--config", tmp_path / "a/config.json", "--out", tmp_path / "b"]
    assert "needs embeddings" in refusal(capsys, *again)
    np.save(tmp_path / "pickled.npy", np.array([{}] * 250))
    assert "not an array of numbers" in refusal(capsys, *again, "--embeddings", tmp_path / "pickled.npy")
    run(*again, "--embeddings", tmp_path / "v.npy")
    assert named_sets(tmp_path / "a") == named_sets(tmp_path / "b")
