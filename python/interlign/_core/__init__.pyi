from . import runtime as runtime
from . import text as text
