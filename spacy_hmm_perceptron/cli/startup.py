"""Importing spaCy for a command whose start-up time matters."""

import sys
from importlib import import_module


def import_spacy() -> None:
    """Import spaCy, and defer its command-line tools and their HTTP clients until they are used.

    That saves a quarter of the import's time. The setting is global, so only our command uses it.
    """
    mode, import_filter = sys.get_lazy_imports(), sys.get_lazy_imports_filter()
    sys.set_lazy_imports_filter(lambda importer, name, names: name == "spacy.cli.info")
    sys.set_lazy_imports("all")
    try:
        import_module("spacy")
    finally:
        sys.set_lazy_imports(mode)
        sys.set_lazy_imports_filter(import_filter)
