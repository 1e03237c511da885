# Tags many sentences in rounds. While the other threads search one round, the caller's thread does
# what needs the GIL: it names the tags of the round before, and checks the tokens of the next.

cdef enum:
    ROUND_TOKENS = 8 * SHARD_TOKENS  # for each thread
    MAX_THREADS = 256


cdef class Round:
    cdef tuple sentences
    cdef Py_ssize_t n_tokens
    cdef uint16_t** paths  # of each sentence, and the end of the last

    def __cinit__(self, tuple sentences not None, Py_ssize_t n_tokens):
        cdef Py_ssize_t i, n_paths = len(sentences) + 1
        self.sentences, self.n_tokens = sentences, n_tokens
        self.paths = <uint16_t**>PyMem_Malloc(
            n_paths * sizeof(uint16_t*) + n_tokens * sizeof(uint16_t)
        )
        if not self.paths:
            raise MemoryError()
        self.paths[0] = <uint16_t*>(self.paths + n_paths)
        for i in range(len(sentences)):
            self.paths[i + 1] = self.paths[i] + len(<tuple>sentences[i])

    def __dealloc__(self):
        PyMem_Free(self.paths)


cdef class Batch:
    cdef Decoder decoder
    cdef object numbered
    cdef bint is_behind
    cdef int most_threads
    cdef list workspaces, tags
    cdef Round searched, coming

    def __cinit__(self, Decoder decoder not None, sentences, int most_threads):
        self.decoder, self.most_threads = decoder, most_threads
        self.numbered, self.workspaces = enumerate(tuple(sentences)), [decoder.borrow()]
        self.tags, self.searched = [], Round((), 0)

    cdef list answers(self):
        cdef Round current
        try:
            self.check_next()
            while self.coming.sentences:
                current = self.coming
                self.search(current)
                self.searched = current
                PyErr_CheckSignals()
            self.name_searched()
            return self.tags
        finally:
            for workspace in reversed(self.workspaces):
                self.decoder.give_back(workspace)

    cdef int search(self, Round current) except -1:
        cdef Py_ssize_t i, n_sentences = len(current.sentences)
        cdef PyObject* sentences = <PyObject*>current.sentences
        cdef uint16_t** paths = current.paths
        cdef Search* searches[MAX_THREADS]
        cdef int n_threads = max(
            1, min(self.most_threads, n_sentences, current.n_tokens // SHARD_TOKENS)
        )
        for i in range(n_threads):
            if i == len(self.workspaces):
                self.workspaces.append(self.decoder.borrow())
            searches[i] = &(<Workspace>self.workspaces[i]).search
        self.is_behind = True
        for i in prange(
            n_sentences, nogil=True, num_threads=n_threads, schedule="dynamic", chunksize=16
        ):
            if omp_get_thread_num() == 0 and self.is_behind:
                self.catch_up()
            best_path(
                searches[omp_get_thread_num()], items_of(tuple_item(sentences, i)),
                tuple_length(tuple_item(sentences, i)), NULL, paths[i],
            )
        return self.catch_up() if self.is_behind else 0

    cdef int catch_up(self) except -1 with gil:
        self.is_behind = False
        self.name_searched()
        return self.check_next()

    cdef int name_searched(self) except -1:
        cdef uint16_t** paths = self.searched.paths
        cdef Py_ssize_t i
        for i in range(len(self.searched.sentences)):
            self.tags.append(self.decoder.names(paths[i], paths[i + 1] - paths[i]))
        return 0

    cdef int check_next(self) except -1:
        cdef list taken = []
        cdef Py_ssize_t n_tokens = 0
        for number, tokens in self.numbered:
            sentence = self.decoder.sentence(self.workspaces[0], tokens, number)
            if sentence is not tokens and sentence:
                PyObject_GC_UnTrack(<PyObject*>sentence)  # spares the collector every token
            taken.append(sentence)
            n_tokens += len(sentence)
            if n_tokens >= ROUND_TOKENS * self.most_threads:
                break
        self.coming = Round(tuple(taken), n_tokens)
        return 0
