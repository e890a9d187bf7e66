"""Less to import before a command starts."""

import importlib.util
import sys


def defer_numpy_extras() -> None:
    """scipy.sparse touches all of NumPy's lazy submodules, which takes a sixth of a small run."""
    import numpy

    for name in ("f2py", "testing", "polynomial"):
        spec = importlib.util.find_spec(f"numpy.{name}")
        if spec and spec.loader and spec.name not in sys.modules:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)
