import gzip
from types import SimpleNamespace

import pytest

from tests.io.file_makers import docx, package, pdf, warc_record, xlsx


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        content = content.encode() if isinstance(content, str) else content
        path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return path

    return save


@pytest.fixture
def make():
    """The bytes of files in binary formats."""
    return SimpleNamespace(package=package, docx=docx, xlsx=xlsx, pdf=pdf, record=warc_record)
