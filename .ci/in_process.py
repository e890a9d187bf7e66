"""A pytest plugin for the sanitizers: keeps the tests that run the core in this process."""

import inspect

# Other processes repeat the same C++ at many times the cost, and the corpora are too large.
SLOW_FIXTURES = {"command", "data", "job"}
SLOW_WORDS = ("subprocess", "distributed")


def pytest_collection_modifyitems(config, items):
    def is_slow(item):
        source = inspect.getsource(item.function)
        return SLOW_FIXTURES & set(item.fixturenames) or any(word in source for word in SLOW_WORDS)

    config.hook.pytest_deselected(items=[item for item in items if is_slow(item)])
    items[:] = [item for item in items if not is_slow(item)]
