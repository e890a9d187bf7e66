"""A pytest plugin for the sanitizers: keeps the tests that run the core in this process."""

import inspect

import pytest

# Other processes repeat the same C++ at many times the cost, and the corpora are too large.
SLOW_FIXTURES = {"command", "data", "job"}
SLOW_WORDS = ("subprocess", "distributed")


@pytest.fixture(autouse=True)
def uninstrumented_readers(request, monkeypatch):
    """The office readers run in a child under a cap on memory, which no sanitizer fits in."""
    if request.path.name in ("test_office.py", "test_fuzz.py"):
        monkeypatch.delenv("LD_PRELOAD", raising=False)


def pytest_collection_modifyitems(config, items):
    def is_slow(item):
        source = inspect.getsource(item.function)
        return SLOW_FIXTURES & set(item.fixturenames) or any(word in source for word in SLOW_WORDS)

    config.hook.pytest_deselected(items=[item for item in items if is_slow(item)])
    items[:] = [item for item in items if not is_slow(item)]
