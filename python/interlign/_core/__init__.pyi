from . import evidence as evidence
from . import linalg as linalg
from . import matching as matching
from . import runtime as runtime
from . import search as search
from . import sentences as sentences
from . import text as text
from . import words as words
