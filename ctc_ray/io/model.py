"""The saved model: a result's texts and memberships as gzipped JSON, and its vectors as .npy. No pickle.

Indexes are rebuilt from the texts, so a saved model does not depend on how a release tokenises or weighs.
"""

import gzip
import json
from pathlib import Path

import numpy as np

from ctc_ray.clustering.recipe import Recipe
from ctc_ray.clustering.result import NamedCluster, Result
from ctc_ray.corpus import Corpus
from ctc_ray.index.embeddings import vectors_for
from ctc_ray.io.atomic import replacing
from ctc_ray.io.files import parse_json, read_bytes, read_object
from labeling.clustering import FORMAT, Clustering, check_format
from labeling.errors import InputError

MODEL, VECTORS = "model.json.gz", "model-vectors.npy"


def save_model(folder: Path, result: Result) -> None:
    corpus = result.corpus
    stored = {
        "format": FORMAT,
        "config": result.recipe.to_dict(),
        "fields": corpus.fields,
        "groups": corpus.groups,
        "queries": list(corpus.queries.items()),
        "clusters": [
            one._asdict() | {"rows": one.rows.tolist(), "strengths": one.strengths.round(6).tolist()}
            for one in result.clusters
        ],
    }
    if result.vectors is not None:
        with replacing(folder / VECTORS) as file:
            np.save(file, result.vectors)
    with replacing(folder / MODEL) as file:
        file.write(gzip.compress(json.dumps(stored).encode(), compresslevel=1, mtime=0))


def load_model(folder: Path) -> Result:
    """With the names that clusters.json has now, since people edit them there."""
    if not (folder / MODEL).is_file():
        raise InputError(f"{folder} has no {MODEL}; give a folder that tune, cluster or assign wrote")
    stored = parse_json(read_bytes(folder / MODEL).decode(errors="replace"), folder / MODEL)
    edited = (
        Clustering.from_dict(read_object(folder / "clusters.json")) if (folder / "clusters.json").exists() else None
    )
    names = {cluster.id: cluster.labels for cluster in edited.clusters if cluster.labels} if edited else {}
    try:
        check_format(stored, str(folder / MODEL))
        corpus = Corpus(stored["fields"], groups=stored["groups"], queries=dict(stored["queries"]))
        recipe, rows = Recipe.from_dict(stored["config"]), np.arange(len(corpus))
        clusters = [
            NamedCluster(
                one["id"],
                one["group"],
                tuple(names.get(one["id"], one["labels"])),
                rows[np.array(one["rows"], np.int64)],  # refuses a row that the model lacks
                np.array(one["strengths"], np.float64).reshape(len(one["rows"])),
                one["words"],
            )
            for one in stored["clusters"]
        ]
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
        raise InputError(f"{folder / MODEL} is damaged") from error
    vectors = vectors_for(corpus.texts(), folder / VECTORS) if recipe.needs_embeddings else None
    return Result(corpus, recipe, clusters, (), vectors)
