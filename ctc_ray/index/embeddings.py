"""Document vectors from a Hugging Face model, a local model folder or a .npy file."""

import hashlib
import json
import logging
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ctc_ray.io.atomic import replacing
from labeling.arrays import Array
from labeling.errors import InputError
from labeling.language.cleaning import WORD_JOINT, clean

MAX_TOKENS = 128
_BATCH = 32
_LONGEST_WAIT = 86_400  # seconds; httpcore2 2.19 overflows on the timeouts of years that mirrors may be given
_MODEL_FILES = ["onnx/model.onnx", "onnx/model.onnx_data", "model.onnx", "tokenizer.json", "1_Pooling/config.json"]
OWN_VECTORS = "vectors"  # the identity of vectors that the user computed

type Source = str | Path | Array
log = logging.getLogger(__name__)


def identity(source: Source) -> str:
    """What a stored configuration remembers: a model's name or folder, or that the user brought vectors."""
    if not isinstance(source, str | Path) or str(source).lower().endswith(".npy"):
        return OWN_VECTORS
    return str(Path(source).resolve()) if Path(source).is_dir() else str(source)


def vectors_for(texts: Sequence[str], source: Source) -> Array:
    """One float32 row for each text."""
    if identity(source) != OWN_VECTORS:
        return _embed(texts, _model_folder(str(source)))
    try:
        given = np.load(source, allow_pickle=False) if isinstance(source, str | Path) else source
        vectors = np.asarray(given, np.float32)
    except (ValueError, EOFError, TypeError) as error:
        raise InputError("the embeddings are not an array of numbers; save them with numpy.save") from error
    if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.shape[1]:
        raise InputError(f"the embeddings have shape {vectors.shape}, but need one row for each of {len(texts)} texts")
    if not np.isfinite(vectors).all():
        raise InputError(f"row {np.isfinite(vectors).all(1).argmin() + 1} of the embeddings holds NaN or infinity")
    return vectors


def _model_folder(name: str) -> Path:
    try:
        import onnxruntime  # noqa: F401
        from huggingface_hub import constants, snapshot_download
    except ImportError as error:
        raise InputError("embedding models need the `embeddings` extra: pip install '.[embeddings]'") from error
    if Path(name).is_dir():
        return Path(name)
    repository = name if "/" in name else f"sentence-transformers/{name}"
    for setting in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
        setattr(constants, setting, min(getattr(constants, setting), _LONGEST_WAIT))
    try:
        folder = Path(snapshot_download(repository, allow_patterns=_MODEL_FILES))
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        cause = str(error).partition("\n")[0]
        raise InputError(f"{name} is no folder or .npy file, and Hugging Face did not serve it: {cause}") from error
    if not _graph(folder) and repository.startswith("sentence-transformers/"):
        export = repository.replace("sentence-transformers/", "Xenova/")
        log.info("%s came without ONNX weights; using its ONNX export, %s.", repository, export)
        return _model_folder(export)
    return folder


def _graph(folder: Path) -> Path | None:
    return next((path for path in (folder / "onnx/model.onnx", folder / "model.onnx") if path.exists()), None)


def _embed(texts: Sequence[str], folder: Path) -> Array:
    graph, pooling = _graph(folder), folder / "1_Pooling/config.json"
    if graph is None or not (folder / "tokenizer.json").exists():
        raise InputError(f"{folder} needs tokenizer.json and model.onnx; export the model to ONNX, or pass a .npy file")
    first_token = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token", False)
    # Batches of distinct texts in a fixed order make each vector independent of row order.
    distinct = sorted(set(texts), key=lambda text: (len(text), text))
    key = hashlib.sha256(json.dumps([str(graph.resolve()), graph.stat().st_mtime, first_token, distinct]).encode())
    cached = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ctc-ray", key.hexdigest() + ".npy")
    if cached.exists():
        vectors = np.load(cached)
    else:
        vectors = _run_model(distinct, graph, folder / "tokenizer.json", first_token)
        cached.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with replacing(cached) as file:
            np.save(file, vectors)
    row_of = {text: row for row, text in enumerate(distinct)}
    return vectors[[row_of[text] for text in texts]]


def _run_model(texts: list[str], graph: Path, words: Path, first_token: bool) -> Array:
    import onnxruntime
    from rich.console import Console
    from rich.progress import track
    from tokenizers import Padding, Tokenizer, Truncation

    try:
        session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(words).compile()
    except Exception as error:  # neither library has a base class of its own
        raise InputError(f"cannot load the model in {words.parent}: {error}") from error
    batches = []
    console = Console(stderr=True)
    for start in track(range(0, len(texts), _BATCH), f"Embedding {len(texts):,} texts", console=console):
        leads = [clean(text[: 40 * MAX_TOKENS]).replace(WORD_JOINT, "") for text in texts[start : start + _BATCH]]
        encoded = tokenizer.encode_batch(leads, padding=Padding(), truncation=Truncation(MAX_TOKENS))
        ids = np.array([one.ids for one in encoded], np.int64)
        mask = np.array([one.attention_mask for one in encoded], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = session.run(None, {wanted.name: inputs[wanted.name] for wanted in session.get_inputs()})[0]
        batches.append(states[:, 0] if first_token else (states * mask[..., None]).sum(1) / mask.sum(1)[:, None])
    return np.concatenate(batches).astype(np.float32)
