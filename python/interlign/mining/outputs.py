"""A folder of outputs, which get their names only when all of them are written."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from interlign.errors import InputError
from interlign.io.files import StrPath, check_outputs
from interlign.io.files.outputs import naming_full_disk
from interlign.io.writers.formats import output_format
from interlign.io.writers.table import TABLE_FORMATS
from interlign.mining.result import file_names, pair_names
from interlign.options.mine import MineOptions
from interlign.sentences.writers import moses_paths, sentence_format

REPORT = "report.html"


def check_outputs_of(options: MineOptions, languages: Sequence[str], inputs: list[object]) -> None:
    """As check_outputs, for a folder that need not exist yet."""
    output_format(options.unmatched, None, TABLE_FORMATS)
    if (folder := options.output) is None:
        return check_outputs([options.unmatched], inputs)
    if os.fspath(folder) in ("", "-") or (Path(folder).exists() and not Path(folder).is_dir()):
        raise InputError(f"{folder}: the output must be a folder")
    names = [REPORT]
    for pair, other in zip(pair_names(languages), languages[1:], strict=True):
        documents, sentences = file_names(pair, sentence_format(None, options.format))
        is_two = options.format == "moses"
        names += (
            documents,
            *(moses_paths(sentences, [languages[0], other]) if is_two else [sentences]),
        )
    with _made(Path(folder)):
        return check_outputs([*(Path(folder, name) for name in names), options.unmatched], inputs)


@contextmanager
def drafted(folder: StrPath) -> Iterator[Path]:
    """A hidden folder whose files move into `folder` if the block ends without an error."""
    with (
        naming_full_disk(os.fspath(folder)),
        _made(Path(folder)),
        TemporaryDirectory(".part", ".", folder) as draft,
    ):
        yield Path(draft)
        for file in sorted(Path(draft).iterdir()):
            file.replace(Path(folder, file.name))


@contextmanager
def _made(folder: Path) -> Iterator[None]:
    """Make a folder, and remove it again if it stays empty."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    try:
        yield
    finally:
        with suppress(OSError):
            for path in missing:
                path.rmdir()
