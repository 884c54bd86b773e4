import pytest
from ipywidgets.widgets import widget


@pytest.fixture(autouse=True)
def raise_from_buttons(monkeypatch):
    """ipywidgets only logs what a button's callback raises."""

    def call(dispatcher, *arguments):
        for callback in dispatcher.callbacks:
            callback(*arguments)

    monkeypatch.setattr(widget.CallbackDispatcher, "__call__", call)
