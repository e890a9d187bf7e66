"""The text of one document, from its markup or its binary format."""

from interlign.io.extract.formats import document_format as document_format
from interlign.io.extract.formats import extract as extract
from interlign.io.extract.page import Page as Page
