import pytest

from numeric.compiler import blocking, threads


@pytest.fixture
def tiny_blocks(monkeypatch):
    """Cut even the smallest arrays into blocks."""
    monkeypatch.setattr(blocking, "LEAST_WORK", 1)
    monkeypatch.setattr(threads, "SMALLEST_BLOCK", 1)
    monkeypatch.setattr(threads, "LARGEST_BLOCK", 6)
