"""Finds the configuration, and the embeddings, that a user means."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ctc_ray.clustering.named import NAMED
from ctc_ray.clustering.recipe import Recipe
from ctc_ray.index.embeddings import OWN_VECTORS, Source, identity
from ctc_ray.io.files import read_object
from labeling.errors import InputError
from labeling.language.words import check_language

log = logging.getLogger(__name__)


def load_recipe(config: str | Path | Mapping[str, Any], has_embeddings: bool, **given: Any) -> Recipe:
    """From a name, a config.json or its folder, or a mapping. Settings that are `given` and not None win."""
    if isinstance(config, Mapping):
        recipe = Recipe.from_dict(config)
    elif (isinstance(config, str) and config.lower() in NAMED) or not Path(config).exists():
        recipe = Recipe.named(str(config), has_embeddings)
    else:
        recipe = Recipe.from_dict(read_object(Path(config, "config.json") if Path(config).is_dir() else Path(config)))
    if given.get("language"):
        given["language"] = check_language(given["language"])
    given = {name: value for name, value in given.items() if value is not None}
    return replace(recipe, **given) if given else recipe


def embeddings_for[S: Source](recipe: Recipe, given: S | None) -> S | None:
    """The source of vectors to use. Nothing is downloaded unless the user names it."""
    if not recipe.needs_embeddings:
        if given is not None:
            log.warning("This configuration gives embeddings no weight, so they are not used.")
        return None
    if given is None:
        source = (
            "FILE.npy, with vectors of the same kind" if recipe.embeddings in (None, OWN_VECTORS) else recipe.embeddings
        )
        raise InputError(f"this configuration needs embeddings; pass --embeddings {source}")
    models = {Path(name).name for name in (recipe.embeddings or OWN_VECTORS, identity(given))} - {OWN_VECTORS}
    if len(models) > 1:
        raise InputError(f"this configuration was made with the model {recipe.embeddings}, not {given}")
    return given
