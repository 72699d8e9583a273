"""The peers. Each yields the clusterings that its settings give, and the tuning labels pick one."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_distances
from sklearn.preprocessing import normalize

from ctc_ray.measures.quality import cluster_quality
from experiments.datasets import Dataset
from labeling.arrays import Array
from labeling.clustering import Clustering

type Peer = Callable[[list[str], Array | None], Iterator[Array]]


def tf_idf(texts: list[str]) -> Any:
    return TfidfVectorizer(sublinear_tf=True, stop_words="english").fit_transform(texts)


def _features(texts: list[str], vectors: Array | None) -> Any:
    return tf_idf(texts) if vectors is None else normalize(vectors)


def average_link(texts: list[str], vectors: Array | None) -> Iterator[Array]:
    tree = linkage(squareform(cosine_distances(_features(texts, vectors)), checks=False), "average")
    for cut in [*np.arange(0.3, 0.95, 0.025), *np.arange(0.95, 1, 0.005)]:
        yield fcluster(tree, cut, "distance")


def k_means(texts: list[str], vectors: Array | None) -> Iterator[Array]:
    features = _features(texts, vectors)
    for count in np.geomspace(2, min(len(texts) // 2, 1200), 14):
        yield KMeans(int(count), max_iter=30, random_state=0).fit_predict(features)


def mini_batch_k_means(texts: list[str], count: int) -> Array:
    return MiniBatchKMeans(count, batch_size=8192, n_init=1, random_state=0).fit_predict(tf_idf(texts))


def bertopic(texts: list[str], vectors: Array | None, tune: bool = True) -> Iterator[Array]:
    """Its own UMAP is run once, for every topic size. Outliers are left, or moved to the nearest topic."""
    from bertopic import BERTopic
    from bertopic.dimensionality import BaseDimensionalityReduction

    reduced = BERTopic().umap_model.set_params(random_state=0).fit_transform(vectors)
    for size in (2, 3, 5, 10, 15, 25, 50, 100) if tune else (10,):
        model = BERTopic(umap_model=BaseDimensionalityReduction(), min_topic_size=min(size, len(texts) // 2))
        topics = np.array(model.fit_transform(texts, reduced)[0])
        yield topics
        if tune:
            centres = normalize([vectors[topics == topic].mean(0) for topic in range(topics.max() + 1)] or vectors[:1])  # type: ignore[index]
            yield np.where(topics < 0, (vectors @ centres.T).argmax(1), topics)


WORD_PEERS: dict[str, Peer] = {"TF-IDF, average link": average_link, "TF-IDF, k-means": k_means}
VECTOR_PEERS: dict[str, Peer] = {
    "MiniLM, average link": average_link,
    "MiniLM, k-means": k_means,
    "BERTopic, tuned": bertopic,
    "BERTopic, defaults": partial(bertopic, tune=False),
}


def candidates(peer: Peer, dataset: Dataset, vectors: Array | None) -> list[Clustering]:
    """A clustering for each setting. Every group is clustered on its own, as ours are."""
    texts, groups = dataset.corpus.texts(), [list(rows) for rows in dataset.corpus.rows_by_group().values()]
    found = [peer([texts[row] for row in rows], None if vectors is None else vectors[rows]) for rows in groups]
    clusterings = []
    for setting in zip(*found, strict=True):
        assigned = np.full(len(texts), -1)
        for rows, clusters in zip(groups, setting, strict=True):
            assigned[rows] = np.where(clusters < 0, -1, clusters + assigned.max() + 1)
        clusterings.append(dataset.assigned(assigned))
    return clusterings


def best_setting(clusterings: list[Clustering], dataset: Dataset) -> int:
    return int(np.argmax([cluster_quality(one, dataset.corpus)["bcubed_f"] for one in clusterings]))
