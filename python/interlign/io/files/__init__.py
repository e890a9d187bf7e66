"""Inputs that can be read more than once, and outputs that are written whole or not at all."""

from interlign.io.files.inputs import InputFile as InputFile
from interlign.io.files.outputs import atomic_output as atomic_output
from interlign.io.files.outputs import check_outputs as check_outputs
from interlign.io.files.outputs import write_outputs as write_outputs
from interlign.io.files.paths import StrPath as StrPath
from interlign.io.files.paths import format_suffix as format_suffix
from interlign.io.files.paths import is_path as is_path
