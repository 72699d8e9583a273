import json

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
