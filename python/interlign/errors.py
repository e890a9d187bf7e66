"""The error that users are meant to see."""


class InputError(ValueError):
    """Bad input or options. The message is one line that names the file, the line and the cause."""

    @classmethod
    def at(cls, name: object, line: int, cause: str) -> "InputError":
        return cls(f"{name}, line {line}: {cause}")
