import pytest
from matplotlib.text import Text

from tests.studies.sweep.conftest import sweep

__all__ = ["sweep"]


@pytest.fixture
def laid_out(monkeypatch):
    """The figures that commands make, kept for inspection in place of being rendered."""
    figures = []
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda figure, *_, **__: figures.append(figure))
    return figures


@pytest.fixture
def drawn(laid_out, monkeypatch):
    """The same without their layout, which takes most of the time."""
    monkeypatch.setattr("genbound.render.plots.page.relieve_crowding", lambda _: None)
    return laid_out


def texts(figure):
    return "\n".join(text.get_text() for text in figure.findobj(Text))
