import inspect

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import ctc_ray
import labeling
from ctc_ray import CompactTrieClustering, InputError
from tests.support import LABELS, NEWS, TEXTS, topical_texts


@pytest.mark.parametrize("package", [ctc_ray, labeling])
def test_a_notebook_can_show_every_public_signature(package):
    for public in (getattr(package, name) for name in package.__all__):
        for function in filter(inspect.isfunction, [public, *vars(public).values()]):
            if not function.__name__.startswith("_"):
                assert inspect.signature(function).return_annotation is not inspect.Signature.empty


def test_it_follows_scikit_learn():
    model = CompactTrieClustering("stc", n_clusters=7)
    with pytest.raises(NotFittedError):
        model.predict(TEXTS)
    assert clone(model.fit(TEXTS)).get_params() == model.get_params()
    pipeline = make_pipeline(FunctionTransformer(list), clone(model))
    assert pipeline.fit_predict(iter(TEXTS)).tolist() == model.labels_.tolist()
    assert len(pipeline.set_params(compacttrieclustering__n_clusters=3).fit(TEXTS)[-1].names_) == 3


@pytest.mark.parametrize("config", ["default", "stc"])
def test_predict_gives_a_fitted_text_its_own_cluster_and_a_stranger_none(config):
    model = CompactTrieClustering(config).fit(TEXTS)
    assert model.predict([*TEXTS, "zzyzx qwfp", ""]).tolist() == [*model.labels_, -1, -1]
    memberships = model.memberships_.toarray()
    assert np.where(memberships.any(1), memberships.argmax(1), -1).tolist() == model.labels_.tolist()
    assert memberships.max(1).tolist() == model.strengths_.tolist()


def test_a_prediction_does_not_depend_on_the_rest_of_its_batch():
    texts, _ = topical_texts(330, 6)
    model = CompactTrieClustering().fit(texts[:300])
    together = model.predict(texts[300:]).tolist()
    assert together == [model.predict([text])[0] for text in texts[300:]] and len(set(together)) > 4


@pytest.mark.parametrize("container", [tuple, np.array, pd.Series, pl.Series, lambda texts: pd.DataFrame({"t": texts})])
def test_any_container_of_texts(container):
    assert CompactTrieClustering().fit(container(TEXTS)).names_ == CompactTrieClustering().fit(TEXTS).names_


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, list])
def test_a_tables_labels_and_metadata_are_not_its_text(frame):
    model = CompactTrieClustering().fit(frame(NEWS))
    assert list(model.document_table()) == ["headline", "lead", "cluster", "name", "strength", "further_clusters"]
    assert model.cluster_table()["size"].tolist() == np.bincount(model.labels_[model.labels_ >= 0]).tolist()


@pytest.mark.parametrize("texts", ["one string", [], [1, 2], np.zeros((3, 2)), None])
def test_what_is_not_texts_is_refused(texts):
    with pytest.raises(InputError):
        CompactTrieClustering().fit(texts)


def test_a_saved_model_comes_back_with_its_edited_names(tmp_path):
    model = CompactTrieClustering().fit(TEXTS[:200])
    model.names_[0] = "Mine"
    model.save(tmp_path)
    loaded = CompactTrieClustering.load(tmp_path)
    assert loaded.names_ == model.names_ and loaded.predict(TEXTS).tolist() == model.predict(TEXTS).tolist()


def test_tune_gives_a_model_a_history_and_a_display():
    labels = pd.Series(LABELS).where(np.arange(250) < 200)
    tuned = ctc_ray.tune(pd.Series(TEXTS), labels, max_evaluations=100)
    assert tuned.summary["tuning_labels"] + tuned.summary["held_out"]["labels"] == 200 and len(tuned.history) == 100
    assert clone(tuned.model).fit_predict(TEXTS).tolist() == tuned.model.labels_.tolist()
    tuned.model.names_[0] = "<script>"
    assert "never saw" in repr(tuned) and "&lt;script&gt;" in tuned._repr_html_()
