"""Collections of documents and of sentence pairs, streamed from files or Python values."""

from interlign.io.collections.collection import Collection as Collection
from interlign.io.collections.collection import open_collection as open_collection
