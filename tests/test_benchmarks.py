"""The benchmarks use inner modules, so a rename must not break them unnoticed."""

import importlib

import pytest

from benchmarks.__main__ import PARTS


@pytest.mark.parametrize("part", PARTS)
def test_each_part_imports(part):
    pytest.importorskip("ufal.udpipe", reason="needs the bench extra")
    assert callable(importlib.import_module(f"benchmarks.{part}").build_tables)
