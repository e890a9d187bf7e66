from . import linalg as linalg
from . import matching as matching
from . import runtime as runtime
from . import text as text
