"""Opens a tagger's tables, and checks once that no lookup in them can go out of bounds."""

from cpython.object cimport PyObject
from libc.math cimport INFINITY

from hmmc._native.table cimport open_table
from hmmc._native.tagging.atoms cimport FIELD, hash_token, is_token

cdef int MAX_FIELDS = 1024
cdef float LARGEST_TRANSITION = 1e9


cdef class Tables:
    """`array` gives a model file's arrays by name, and `templates` are those of templates.py."""

    def __cinit__(
        self, array, templates, int n_states, int order, int n_fields, int longest_phrase
    ):
        if not (1 < n_states <= 1 << STATE_BITS and 1 <= order <= 2):
            raise ValueError("its states are impossible")
        if not (0 <= n_fields <= MAX_FIELDS and 0 <= longest_phrase <= MAX_PHRASE * (n_fields > 0)):
            raise ValueError("its tokens are impossible")
        self.model.n_states, self.model.width = n_states, (n_states + 3) // 4 * 4
        self.model.order, self.model.longest_phrase = order, longest_phrase
        self.model.n_fields, self.model.n_atoms = n_fields, FIELD + max(n_fields, 1) - 1
        self.model.has_cells = order == 2
        self.arrays = []
        open_arrays(self, array)
        open_transitions(self, array("transitions"))
        for template in templates:
            add_template(&self.model, self.n_templates, template)
            self.n_templates += 1

    @property
    def has_cells(self):
        return self.model.has_cells

    def knows(self, token):
        """Whether the token was in the training data."""
        if not (self.model.n_fields and is_token(<PyObject*>token, self.model.n_fields)):
            return False
        return find(&self.model.tokens, hash_token(<PyObject*>token)) != 0

    def row_score(self, uint64_t key, uint32_t state):
        """What the key's row gives this state. An entry for BOUNDARY counts for every state."""
        cdef uint32_t row = find(&self.model.rows, key)
        cdef double units = 0
        while True:
            if self.model.entries[row] & <uint32_t>STATE_MASK in (state, BOUNDARY):
                units += <int16_t>(self.model.entries[row] >> 16)
            if self.model.entries[row] & LAST_ENTRY:
                return units / UNITS_PER_NAT
            row += 1

    def cell_score(self, uint64_t key, states):
        packed = 0
        for state in states:
            packed = packed << STATE_BITS | state
        return cell(&self.model, key, packed) / <double>UNITS_PER_NAT


cdef int open_arrays(Tables tables, array) except -1:
    cdef Model* model = &tables.model
    cdef const uint32_t[::1] entries = array("entries")
    cdef Py_ssize_t i, n_entries = entries.shape[0]
    tables.arrays.append(entries)
    if not n_entries or not entries[n_entries - 1] & LAST_ENTRY:
        raise ValueError("its last row has no end")
    for i in range(n_entries):
        if <int>(entries[i] & STATE_MASK) >= model.n_states:
            raise ValueError("a row scores a state that does not exist")
    model.entries = &entries[0]
    open_named(tables, array, "tokens", &model.tokens, ROW_BITS, 1 << ROW_BITS)
    open_named(tables, array, "lexicon", &model.lexicon, ROW_BITS, 1 << ROW_BITS)
    open_named(tables, array, "rows", &model.rows, ROW_BITS, n_entries)
    return open_named(tables, array, "cells", &model.cells, CELL_BITS, 1 << CELL_BITS)


cdef int open_transitions(Tables tables, const float[::1] stored) except -1:
    """Pads each row to the model's width."""
    cdef int before, after, n_states = tables.model.n_states, width = tables.model.width
    if stored.shape[0] != n_states * n_states:
        raise ValueError("its transitions have the wrong size")
    memory = bytearray(n_states * width * sizeof(float))
    cdef float* padded = <float*><char*>memory
    for before in range(n_states):
        for after in range(n_states):
            padded[before * width + after] = stored[before * n_states + after]
            if not is_possible(stored[before * n_states + after]):
                raise ValueError("a transition is too large, or not a number")
    tables.arrays.append(memory)
    tables.model.transitions = padded
    return 0


cdef bint is_possible(float score) noexcept:
    """Sums of these cannot overflow."""
    return -LARGEST_TRANSITION < score < LARGEST_TRANSITION or score == -INFINITY


cdef int open_named(
    Tables tables, array, str name, Table* table, int value_bits, uint64_t n_values
) except -1:
    pilots, slots = array(f"{name}.pilots"), array(f"{name}.slots")
    tables.arrays += [pilots, slots]
    return open_table(table, pilots, slots, value_bits, n_values)


cdef int add_template(Model* model, int number, given) except -1:
    cdef int i, source, atom, kind = given.kind
    cdef tuple parts = given.parts
    if not 0 <= kind < N_KINDS or model.n_templates[kind] == MAX_TEMPLATES:
        raise ValueError("it has too many templates")
    if len(parts) > MAX_PARTS or (parts and not model.n_fields):
        raise ValueError(f"the template {given.name!r} has too many parts")
    cdef Template* template = &model.templates[kind][model.n_templates[kind]]
    template.seed, template.skips_known = given.seed, given.skips_known
    template.number, template.n_parts, template.sources[0] = number, len(parts), REACH
    for i, (source, atom) in enumerate(parts):
        if not (0 <= source <= MATCHES - (kind < WINDOW) and 0 <= atom < model.n_atoms):
            raise ValueError(f"the template {given.name!r} looks at nothing")
        if source == MATCHES and atom >= N_MATCHES:
            raise ValueError(f"the template {given.name!r} looks at no match")
        template.sources[i], template.atoms[i] = source, atom
    if kind == OWN and template.sources[0] != REACH:
        model.reach = REACH
    model.has_cells |= kind >= PAIR
    model.n_templates[kind] += 1
    return 0
