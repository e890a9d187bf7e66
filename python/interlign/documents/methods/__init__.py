"""Each method is a choice of terms, retrievers, evidence and decoder."""

from interlign.documents.methods.auto import AutoMethod
from interlign.documents.methods.base import Method
from interlign.documents.methods.paper import PaperMethod, WordByWord
from interlign.documents.methods.supervised import Cca, Opca

METHODS: dict[str, Method] = {
    method.name: method for method in (AutoMethod(), PaperMethod(), WordByWord(), Cca(), Opca())
}
