"""The process in which isolated.py runs `read(content)` of the script named by its argument.

A request is a length in 8 bytes and the content. An answer is a line of JSON: an error, or null,
and the result.
"""

import json
import runpy
import sys
import time

# Each is a constant, plus so much for every byte of the file.
MEMORY, MEMORY_PER_BYTE = 1 << 30, 40
SECONDS, SECONDS_PER_BYTE = 5, 1e-5


def _limit(length: int) -> None:
    if sys.platform != "win32":
        import resource

        seconds = int(time.process_time() + 1 + SECONDS + SECONDS_PER_BYTE * length)
        limits = {resource.RLIMIT_CPU: seconds, resource.RLIMIT_CORE: 0}
        if sys.platform == "linux":
            limits[resource.RLIMIT_AS] = MEMORY + MEMORY_PER_BYTE * length
        for kind, most in limits.items():
            hard = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (most if hard < 0 else min(most, hard), hard))


def main() -> None:
    read = runpy.run_path(sys.argv[1])["read"]
    while length := int.from_bytes(sys.stdin.buffer.read(8)):
        _limit(length)
        answer: tuple[str | None, object]
        try:
            answer = None, read(sys.stdin.buffer.read(length))
        except MemoryError:
            raise
        except BaseException as error:  # A panic in Rust is no Exception.
            answer = str(error) or type(error).__name__, None
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
