"""The scikit-learn estimator."""

from __future__ import annotations  # pandas loads late, and inspect.signature must not need it

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from ctc_ray.clustering.assign import assign
from ctc_ray.clustering.recipe import Recipe
from ctc_ray.clustering.result import Result, cluster_corpus
from ctc_ray.corpus import Corpus
from ctc_ray.index.embeddings import Source, identity, vectors_for
from ctc_ray.io import results
from ctc_ray.io.columns import ADDED_COLUMNS
from ctc_ray.io.frames import as_corpus
from ctc_ray.io.model import load_model
from ctc_ray.io.recipes import embeddings_for, load_recipe
from labeling.arrays import Array
from labeling.clustering import Clustering

if TYPE_CHECKING:
    import pandas as pd


class CompactTrieClustering(ClusterMixin, BaseEstimator):
    """Groups texts into clusters with readable names.

    Parameters
    ----------
    config : a named configuration, the path of a config.json, or a mapping of parameters.
    n_clusters : steer towards about this many clusters.
    language : for stems and stop words; detected when None.
    query : the search query that all texts answer, whose words then carry no weight.
    embeddings : a Hugging Face model's name or a model folder. Vectors of your own go to `fit` and `predict`.
    naming : "phrases", "names" or "rules"; see docs/labels.md.

    Attributes
    ----------
    labels_ : each text's strongest cluster, or −1 for none.
    strengths_ : how firmly it belongs there, from 0 to 1.
    names_ : each cluster's name. Edits are kept by `save` and the tables.
    memberships_ : a sparse texts × clusters array of strengths, with every cluster that a text is in.
    """

    def __init__(
        self,
        config: str | Path | Mapping[str, Any] = "default",
        *,
        n_clusters: int | None = None,
        language: str | None = None,
        query: str | None = None,
        embeddings: str | Path | None = None,
        naming: str | None = None,
    ) -> None:
        self.config = config
        self.n_clusters = n_clusters
        self.language = language
        self.query = query
        self.embeddings = embeddings
        self.naming = naming

    def fit(self, X: Any, y: Any = None, *, embeddings: Source | None = None, groups: Any = None) -> Self:
        """Cluster a list or column of texts, or a table of several fields. `y` is ignored; see `ctc_ray.tune`."""
        source = self.embeddings if embeddings is None else embeddings
        count = self.n_clusters.item() if isinstance(self.n_clusters, np.integer) else self.n_clusters
        recipe = load_recipe(
            self.config, source is not None, clusters=count, naming=self.naming, language=self.language
        )
        corpus = as_corpus(X, None, groups, self.query, recipe.text)
        vectors = self._vectors(corpus, recipe, source)
        if source is not None and vectors is not None:
            recipe = replace(recipe, embeddings=identity(source))
        return self._adopt(cluster_corpus(corpus, recipe, vectors, with_words=False))

    def predict(self, X: Any, *, embeddings: Source | None = None, groups: Any = None) -> Array:
        """Each new text's cluster, or −1 when none fits. A text that was fitted gets its own."""
        check_is_fitted(self)
        recipe = self.result_.recipe
        corpus = as_corpus(X, None, groups, self.query, recipe.text)
        vectors = self._vectors(corpus, recipe, self.embeddings if embeddings is None else embeddings)
        return assign(self.result_, corpus, vectors).main_clusters()[0]

    @property
    def memberships_(self) -> sparse.csr_array:
        (starts, rows), strengths = self.result_.memberships()
        return sparse.csc_array((strengths, rows, starts), (len(self.labels_), len(self.names_))).tocsr()

    def clustering(self) -> Clustering:
        """The clusters as `labeling.enhance` and `labeling.score` take them."""
        return self._named().clustering()

    def cluster_table(self) -> pd.DataFrame:
        """A row for each cluster, indexed as `labels_` is."""
        import pandas as pd

        header, rows = results.cluster_rows(self.clustering(), self.result_.corpus)
        return pd.DataFrame(rows, columns=header).drop(columns=[] if self.result_.corpus.groups else ["group"])

    def document_table(self) -> pd.DataFrame:
        """A row for each text, with its cluster, name, strength and further clusters."""
        import pandas as pd

        added = pd.DataFrame(results.document_rows(self.clustering(), self.result_.corpus), columns=list(ADDED_COLUMNS))
        return pd.concat([pd.DataFrame(self.result_.corpus.fields), added], axis=1)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write a result folder, with its report, that `load` and `ctc-ray assign` accept."""
        from ctc_ray.report.folder import write_folder

        result, folder = self._named(), Path(folder)
        results.check_folder(folder, overwrite, hint="overwrite=True")
        folder.mkdir(parents=True, exist_ok=True)
        table = {"id": result.corpus.document_ids(), **result.corpus.fields}
        written = results.write_model(folder, result)
        write_folder(folder, folder.name, result.clustering(), result.corpus, table, result.recipe.language, written)

    @classmethod
    def load(cls, folder: str | Path, *, embeddings: str | Path | None = None) -> Self:
        """A fitted estimator from a result folder. A model that uses embeddings needs them named again."""
        return cls.from_result(load_model(Path(folder)), embeddings)

    @classmethod
    def from_result(cls, result: Result, embeddings: str | Path | None = None) -> Self:
        return cls(result.recipe.to_dict(), query=result.corpus.queries.get(None), embeddings=embeddings)._adopt(result)

    def _adopt(self, result: Result) -> Self:
        self.result_ = result
        self.labels_, self.strengths_ = result.main_clusters()
        self.names_ = [cluster.labels[0] for cluster in result.clusters]
        return self

    def _named(self) -> Result:
        check_is_fitted(self)
        pairs = zip(self.result_.clusters, self.names_, strict=True)
        return replace(self.result_, clusters=[one._replace(labels=(name, *one.labels[1:])) for one, name in pairs])

    @staticmethod
    def _vectors(corpus: Corpus, recipe: Recipe, source: Source | None) -> Array | None:
        source = embeddings_for(recipe, source)
        return None if source is None else vectors_for(corpus.texts(), source)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
