import pandas as pd
import pytest

from experiments.__main__ import main


@pytest.mark.parametrize(
    ("experiment", "parts", "table"),
    [
        ("tuning-paper", None, "tuning-paper-example"),
        ("labels-paper", None, "labels-paper-tables-3-and-4"),
        ("quality", None, "quality-ours"),
        ("search", None, "search-answers"),
        ("bench", ["full-space", "stc"], "bench-stc"),
        ("scale", ["tuning"], "scale-tuning"),
    ],
)
def test_an_experiment_runs_on_the_example(experiment, parts, table, tmp_path):
    main(experiment, out=tmp_path, part=parts, seeds=1, evaluations=80, model="none")
    assert (pd.read_csv(tmp_path / f"{table}.csv").select_dtypes("number").max() > 0).all()
