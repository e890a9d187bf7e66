"""ZIP packages, as DOCX, ODT and EPUB are, read within a limit."""

import io

from interlign.errors import InputError
from interlign.io.files.inputs import MAX_DOCUMENT_BYTES, MAX_EXPANSION, MIB

_ALLOWANCE = 16 * MIB


class Package:
    """The limit holds for all reads together, as members may overlap or be named many times."""

    def __init__(self, content: bytes) -> None:
        import zipfile

        self._zip = zipfile.ZipFile(io.BytesIO(content))
        self._left = self._limit = min(
            MAX_DOCUMENT_BYTES, _ALLOWANCE + MAX_EXPANSION * len(content) // 5
        )
        self.names = self._zip.namelist()

    def read(self, name: str) -> bytes:
        member = self._zip.getinfo(name)
        self._left -= member.file_size
        if self._left < 0:
            raise InputError(f"expands past the limit of {self._limit // MIB} MiB for its size")
        if member.compress_type not in (0, 8):  # Other methods cannot be read in bounded steps.
            raise InputError("packed by a method that office programs do not use")
        with self._zip.open(member) as stream:
            return stream.read(member.file_size)
