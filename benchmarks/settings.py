"""What every part of the benchmarks is given."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    data_directory: Path  # Holds treebanks/ and xl-wa/.
    nltk_data: Path
    baseline_directory: Path  # Keeps the models of the baselines that train slowly.
    work_directory: Path
    smoke_test: bool  # Use little data, and leave the docs alone.

    def list_treebanks(self) -> list[Path]:
        """All treebank directories, or only the smallest in a smoke test."""
        paths = sorted(path for path in (self.data_directory / "treebanks").iterdir())
        return paths[:1] if self.smoke_test else paths

    def get_treebank(self, name: str) -> Path:
        (path,) = self.data_directory.glob(f"*treebanks/{name}")
        return path
