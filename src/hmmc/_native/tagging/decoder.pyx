# Without this, GCC warns of an unset variable in the C that Cython writes for a prange that raises.
# distutils: define_macros=CYTHON_CLINE_IN_TRACEBACK_RUNTIME=1
"""Tags sentences, one at a time or in parallel."""

from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF
from cython.parallel cimport prange
from libc.stdint cimport uint8_t, uint16_t

from hmmc._native.openmp cimport omp_get_thread_num
from hmmc._native.tagging.atoms cimport items_of, tuple_item, tuple_length
from hmmc._native.tagging.search cimport Search, Workspace, best_path
from hmmc._native.tagging.tables cimport Tables
from hmmc._native.threads cimport thread_count

cdef enum:
    SHARD_TOKENS = 1024  # less work is not worth a thread, nor letting go of the GIL
    ROUND_TOKENS = 32 * SHARD_TOKENS  # for each thread, between looks for Ctrl-C
    MAX_THREADS = 256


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
        cdef uint16_t short_path[SHARD_TOKENS]
        cdef uint16_t* path = short_path
        cdef Workspace workspace = self.borrow()
        cdef const uint8_t* mask
        cdef PyObject** items
        cdef Py_ssize_t n_tokens
        try:
            sentence = self.sentence(workspace, tokens)
            items, n_tokens = items_of(<PyObject*>sentence), len(sentence)
            mask = workspace.allowed_states(allowed, n_tokens)
            if n_tokens <= SHARD_TOKENS:
                best_path(&workspace.search, items, n_tokens, mask, path)
            else:
                path = <uint16_t*>allocate(n_tokens * sizeof(uint16_t))
                with nogil:
                    best_path(&workspace.search, items, n_tokens, mask, path)
            return self.names(path, n_tokens)
        finally:
            self.idle.append(workspace)
            if path != short_path:
                PyMem_Free(path)

    def tag_batch(self, sentences, n_threads):
        cdef int most_threads = thread_count(n_threads, MAX_THREADS)
        cdef list answers = [], taken = []
        cdef Py_ssize_t n_tokens = 0
        cdef list workspaces = [self.borrow()]
        try:
            for tokens in tuple(sentences):
                sentence = self.sentence(workspaces[0], tokens, len(answers) + len(taken))
                taken.append(sentence)
                n_tokens += len(sentence)
                if n_tokens >= ROUND_TOKENS * most_threads:
                    answers += self.tag_round(tuple(taken), n_tokens, workspaces, most_threads)
                    taken, n_tokens = [], 0
            return answers + self.tag_round(tuple(taken), n_tokens, workspaces, most_threads)
        finally:
            self.idle += reversed(workspaces)

    cdef list tag_round(self, tuple sentences, Py_ssize_t n_tokens, list workspaces, int n_threads):
        cdef Py_ssize_t i, n_sentences = len(sentences)
        cdef PyObject* batch = <PyObject*>sentences
        cdef Search* searches[MAX_THREADS]
        n_threads = max(1, min(n_threads, n_sentences, n_tokens // SHARD_TOKENS))
        for i in range(n_threads):
            if i == len(workspaces):
                workspaces.append(self.borrow())
            searches[i] = &(<Workspace>workspaces[i]).search
        cdef uint16_t** paths = <uint16_t**>allocate(
            (n_sentences + 1) * sizeof(uint16_t*) + n_tokens * sizeof(uint16_t)
        )
        try:
            paths[0] = <uint16_t*>(paths + n_sentences + 1)
            for i in range(n_sentences):
                paths[i + 1] = paths[i] + len(<tuple>sentences[i])
            for i in prange(
                n_sentences, nogil=True, num_threads=n_threads, schedule="dynamic", chunksize=8
            ):
                best_path(
                    searches[omp_get_thread_num()], items_of(tuple_item(batch, i)),
                    tuple_length(tuple_item(batch, i)), NULL, paths[i],
                )
            return [self.names(paths[i], paths[i + 1] - paths[i]) for i in range(n_sentences)]
        finally:
            PyMem_Free(paths)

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


cdef void* allocate(size_t n_bytes) except NULL:
    cdef void* memory = PyMem_Malloc(n_bytes)
    if not memory:
        raise MemoryError()
    return memory
