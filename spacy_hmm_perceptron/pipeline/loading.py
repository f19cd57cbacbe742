"""Loading a saved pipeline, and finding our components in it."""

import configparser
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import get_model_meta, get_package_path, is_package, load_config, load_meta

from ..attributes import PREDICTED_ATTRS
from ..errors import UserError
from .tokenization.language import load_pipeline
lazy from .component import PREPARES_FOR_DOCS

LEMMATIZER_FACTORY = "perceptron_lemmatizer"
FACTORIES = ("perceptron_tagger", "hmm_tagger", LEMMATIZER_FACTORY)


def load_tagging_pipeline(model: str, *, for_docs: bool = False) -> Language:
    """Load the pipeline directory or package `model`, which must have one of our components.

    for_docs: also fill the caches that only Docs use.
    """
    list_component_names(model)  # Rejects a missing or corrupt one.
    with PREPARES_FOR_DOCS.set(for_docs):
        nlp = load_pipeline(model)
    if not get_components_by_attr(nlp):
        raise UserError(f"{model} has none of the components {', '.join(FACTORIES)}")
    return nlp


def list_component_names(model: str) -> list[str]:
    """The components of a pipeline directory or package, without loading it."""
    if not (Path(model, "config.cfg").is_file() or is_package(model)):
        if (best_model := Path(model, "model-best")).is_dir():
            hint = f"did you mean {best_model}?"
        else:
            output = "DIRECTORY" if Path(model).exists() else model
            hint = (
                "to train one on a treebank, run for example: "
                f"spacy-hmm-perceptron train ud:English-EWT --attrs all --output {output}"
            )
        raise UserError(f"{model} is neither a pipeline's directory nor an installed one; {hint}")
    is_directory = Path(model).is_dir()
    meta = _read_meta(Path(model)) if is_directory else get_model_meta(get_package_path(model))
    return meta.get("components", [])


def _read_meta(directory: Path) -> dict[str, Any]:
    """The meta.json of a pipeline, whose config.cfg is checked too."""
    path = directory / "meta.json"
    try:
        meta = load_meta(path)
        config = load_config(path := directory / "config.cfg")
        if not set(config["nlp"]["pipeline"]).issubset(config["components"]):
            raise KeyError
        config["initialize"]["tokenizer"], config.interpolate()  # The last section is there too.
    except ValueError, KeyError, TypeError, configparser.Error:
        raise UserError(f"{path} is truncated or corrupt; copy or train the model again") from None
    return meta


def list_pipeline_files(model: str) -> list[Path]:
    """A saved pipeline's own files, leaving out any that a user keeps beside them."""
    directory = Path(model)
    if not ((directory / "config.cfg").is_file() and (directory / "meta.json").is_file()):
        return []
    components = _read_meta(directory).get("components", [])
    names = ("config.cfg", "meta.json", "tokenizer", "vocab", *components)
    paths = [directory / name for name in names]
    return [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]


def get_components_by_attr(nlp: Language) -> dict[str, Any]:
    """The tagger or lemmatizer of ours whose value each attribute ends up with."""
    components = {}
    component: Any
    for name, component in nlp.pipeline:
        if nlp.get_pipe_meta(name).factory in FACTORIES:
            for attr in component.attrs:
                if component.overwrite or attr not in components:
                    components[attr] = component
    return {attr: components[attr] for attr in PREDICTED_ATTRS if attr in components}
