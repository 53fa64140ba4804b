from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from genbound.spec import example_text


@pytest.fixture
def sweep(cli, monkeypatch):
    """`genbound sweep` on the gibbs example, with threads for workers, which start sooner."""
    monkeypatch.setattr("genbound.studies.sweep.orchestration.LocalPool", ThreadPoolExecutor)
    Path("spec.yaml").write_text(example_text("gibbs"), encoding="utf-8")
    return lambda *arguments: cli("sweep", "--workers", 1, *arguments)
