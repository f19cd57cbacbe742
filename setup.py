"""The list of packages, which setup.cfg cannot both find and extend."""

from setuptools import find_packages, setup

_CONFIGS = "spacy_hmm_perceptron.configs"

setup(
    packages=[*find_packages(include=["spacy_hmm_perceptron*"]), _CONFIGS],
    package_dir={_CONFIGS: "configs"},
)
