"""Collections of documents and of sentence pairs, streamed from files or Python values."""

from interlign.io.collections.batches import Batch as Batch
from interlign.io.collections.batches import DistinctIds as DistinctIds
from interlign.io.collections.batches import Document as Document
from interlign.io.collections.collection import Collection as Collection
from interlign.io.collections.collection import open_collection as open_collection
from interlign.io.collections.formats import read_document as read_document
from interlign.io.collections.records import LeftOut as LeftOut
