"""The lines of a bitext."""

import numpy as np

SEPARATOR = "|||"
MAX_TOKENS = 2500
BLOCK_PAIRS = 8192

# Tokens end where str.split() ends them, so that links index the lists that users make with it.
TOKEN_CHARACTERS = np.array([not chr(code).isspace() for code in range(0x3002)], np.uint8)
