import pytest

from tests.studies.sweep.conftest import sweep

__all__ = ["sweep"]


@pytest.fixture
def drawn(monkeypatch):
    """The figures that commands make, kept for inspection in place of being rendered."""
    figures = []
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda figure, *_, **__: figures.append(figure))
    return figures
