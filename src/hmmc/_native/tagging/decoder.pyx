# Without this, GCC warns of an unset variable in the C that Cython writes for a prange that raises.
# distutils: define_macros=CYTHON_CLINE_IN_TRACEBACK_RUNTIME=1
"""Tags sentences, one at a time or in parallel."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from cython.parallel cimport prange
from libc.stdint cimport uint8_t, uint16_t

from hmmc._native.openmp cimport omp_get_thread_num
from hmmc._native.tagging.atoms cimport items_of, tuple_item, tuple_length
from hmmc._native.tagging.search cimport Search, Workspace, best_path
from hmmc._native.tagging.tables cimport BOUNDARY, Tables
from hmmc._native.threads cimport thread_count

cdef enum:
    SHARD_TOKENS = 1024  # less work is not worth a thread, nor letting go of the GIL
    N_KEPT_CHARACTERS = 0x10000

cdef PyObject* kept_characters[N_KEPT_CHARACTERS]  # guarded by the GIL


cdef extern from "Python.h":
    void PyObject_GC_UnTrack(PyObject* container)


cdef class Decoder:
    """`tags` names each state. `mend(tokens)` converts unfit tokens, or raises the right error."""

    cdef Tables tables
    cdef tuple tags
    cdef tuple pruning
    cdef object mend
    cdef list idle

    def __cinit__(self, Tables tables not None, tags, pruning, mend):
        self.tables, self.tags, self.pruning, self.mend = tables, tuple(tags), tuple(pruning), mend
        self.idle = [Workspace(tables, *self.pruning)]
        if len(self.tags) != tables.model.n_states:
            raise ValueError("its tags do not match its states")

    def tag(self, tokens, bytes allowed=None):
        cdef bytes path = self.path_of(tokens, allowed)
        return self.names(states_in(path), len(path) // 2)

    def pairs(self, list pieces not None, str space_tag):
        """Each piece of a text with its tag. Whitespace is no token."""
        cdef list words = pieces
        for piece in pieces:
            if is_space(piece):
                words = [piece for piece in pieces if not is_space(piece)]
                break
        cdef bytes path = self.path_of(words, None)
        cdef const uint16_t* state = states_in(path)
        cdef list pairs = PyList_New(len(pieces))
        cdef Py_ssize_t i
        for i, piece in enumerate(pieces):
            if words is not pieces and is_space(piece):
                pair = piece, space_tag
            else:
                pair = piece, self.tags[state[0]]
                state += 1
            PyObject_GC_UnTrack(<PyObject*>pair)  # two strings are in no cycle
            Py_INCREF(pair)
            PyList_SET_ITEM(pairs, i, pair)
        return pairs

    def spans(self, tokens, tuple marks not None, bytes allowed=None):
        """(label, start, end). Each state's mark is (label or None, opens, closes)."""
        cdef bytes path = self.path_of(tokens, allowed)
        cdef const uint16_t* states = states_in(path)
        cdef Py_ssize_t end, start = 0, n_tokens = len(path) // 2
        cdef list spans = []
        if len(marks) != len(self.tags):
            raise ValueError("the marks do not match the states")
        for end in range(1, n_tokens + 1):
            label, _, closes = marks[states[end - 1]]
            if label is None:
                start = end
                continue
            next_label, opens, _ = marks[states[end] if end < n_tokens else BOUNDARY]
            if closes or opens or next_label != label:
                spans.append((label, start, end))
                start = end
        return spans

    def tag_batch(self, sentences, n_threads):
        return Batch(self, sentences, thread_count(n_threads, MAX_THREADS)).answers()

    cdef bytes path_of(self, tokens, bytes allowed):
        """The best path's states, as uint16."""
        cdef Workspace workspace = self.borrow()
        cdef tuple sentence = self.sentence(workspace, tokens)
        cdef PyObject** items = items_of(<PyObject*>sentence)
        cdef Py_ssize_t n_tokens = len(sentence)
        cdef const uint8_t* mask = workspace.allowed_states(allowed, n_tokens)
        cdef bytes path = PyBytes_FromStringAndSize(NULL, n_tokens * sizeof(uint16_t))
        cdef uint16_t* states = states_in(path)
        if n_tokens <= SHARD_TOKENS:
            best_path(&workspace.search, items, n_tokens, mask, states)
        else:
            with nogil:
                best_path(&workspace.search, items, n_tokens, mask, states)
        self.give_back(workspace)
        return path

    cdef int give_back(self, Workspace workspace) except -1:
        workspace.release_excess()
        self.idle.append(workspace)
        return 0

    cdef Workspace borrow(self):
        """The GIL makes this atomic, so that threads can share a decoder."""
        return self.idle.pop() if self.idle else Workspace(self.tables, *self.pruning)

    cdef tuple sentence(self, Workspace workspace, tokens, number=None):
        # A tuple of pairs may be a user's own list of two-field tokens, so dicts are always mended.
        cdef tuple sentence = workspace.checked(tokens) if self.tables.model.n_fields else None
        if sentence is None:
            sentence = workspace.checked(self.mend(tokens, number))
        if sentence is None:
            raise TypeError("the tokens do not fit the model")
        return sentence

    cdef list names(self, const uint16_t* path, Py_ssize_t n_tokens):
        cdef list names = PyList_New(n_tokens)
        cdef Py_ssize_t i
        for i in range(n_tokens):
            name = self.tags[path[i]]
            Py_INCREF(name)
            PyList_SET_ITEM(names, i, name)
        return names


include "batch.pxi"


def characters_of(str text not None):
    """tuple(text), without making a str for each character."""
    cdef Py_ssize_t i, length = len(text)
    cdef tuple characters = PyTuple_New(length)
    cdef Py_UCS4 code
    for i in range(length):
        code = text[i]
        if code >= N_KEPT_CHARACTERS:
            character = text[i:i + 1]
        elif kept_characters[<int>code]:
            character = <object>kept_characters[<int>code]
        else:
            character = text[i:i + 1]
            Py_INCREF(character)
            kept_characters[<int>code] = <PyObject*>character
        Py_INCREF(character)
        PyTuple_SET_ITEM(characters, i, character)
    return characters


cdef inline bint is_space(str piece) except -1:
    return len(piece) > 0 and (<Py_UCS4>piece[0]).isspace() and piece.isspace()


cdef inline uint16_t* states_in(bytes path) noexcept:
    return <uint16_t*>PyBytes_AS_STRING(path)
