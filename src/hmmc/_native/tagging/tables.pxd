# A tagger's tables. A step's score is a transition plus what each template's key finds:
# a row, which is a run of entries with a score for some states, or one cell.

from libc.stdint cimport int16_t, uint32_t, uint64_t

from hmmc._native.table cimport Table, look_up
from hmmc._native.tagging.atoms cimport chain


cdef enum:
    REACH = 2  # how far to each side a template sees
    MATCHES = 2 * REACH + 1  # the source, after the window's tokens, of the lexicon's matches
    N_MATCHES = 3  # the phrases that start at, pass through and end at a token
    MAX_PHRASE = 64
    BLOCK = 64  # tokens looked up together, so that their cache misses overlap
    MAX_PARTS = 3
    MAX_TEMPLATES = 128  # of each kind
    STATE_BITS = 11
    BOUNDARY = 0  # the state before and after a sentence

cdef enum:
    ROW_BITS = 24  # of a slot's value, in every table but `cells`
    CELL_BITS = 16
    UNITS_PER_NAT = 512
    LAST_ENTRY = 0x8000  # an entry is score << 16 | LAST_ENTRY | count class << STATE_BITS | state
    STATE_MASK = (1 << STATE_BITS) - 1

cdef enum:  # the values of `tokens`
    KNOWN = 1
    FREQUENT = 2

cdef enum:  # a value of `lexicon` is tag << TAG_SHIFT | count class << 1 | BEGINS_PHRASE
    TAG_SHIFT = 5
    BEGINS_PHRASE = 1

cdef enum:  # the kinds of template, by what they look at
    OWN = 0  # one token, and the state
    HINT = 1  # the same, but it only helps to choose the likely states, and is in no score
    WINDOW = 2  # several tokens, and the state
    PAIR = 3  # the previous state and the state
    TRIPLE = 4  # two earlier states and the state
    AFTER_ONE = 5  # the previous state alone
    AFTER_TWO = 6  # two earlier states alone
    N_KINDS = 7


cdef struct Template:
    uint64_t seed
    int number
    int n_parts
    int sources[MAX_PARTS]
    int atoms[MAX_PARTS]
    bint skips_known


cdef struct Model:
    Table tokens
    Table lexicon
    Table rows
    Table cells
    const uint32_t* entries
    const float* transitions  # (n_states, width)
    Template templates[N_KINDS][MAX_TEMPLATES]
    int n_templates[N_KINDS]
    int n_states
    int width  # n_states, padded for vector instructions
    int order
    int n_fields
    int n_atoms
    int reach  # REACH if an OWN template scores a neighbour, and otherwise 0
    int longest_phrase
    bint has_cells  # without any, a move scores its transition and no more


cdef class Tables:
    cdef Model model
    cdef object arrays
    cdef readonly int n_templates


cdef inline uint64_t key_of(const Template* template, const uint64_t** window) noexcept nogil:
    cdef uint64_t key = template.seed
    cdef int i
    for i in range(template.n_parts):
        key = chain(key, window[template.sources[i]][template.atoms[i]])
    return key


cdef inline uint32_t find(const Table* table, uint64_t key) noexcept nogil:
    return look_up(table, key >> ROW_BITS)


cdef inline float transition(const Model* model, int previous, int state) noexcept nogil:
    return model.transitions[previous * model.width + state]


cdef inline int cell(const Model* model, uint64_t key, uint64_t states) noexcept nogil:
    """A score in units, for states packed with the earliest highest."""
    return <int16_t>look_up(&model.cells, chain(key, states) >> CELL_BITS)


cdef inline Py_ssize_t add_row(
    const Model* model, uint32_t row, float weight, float* scores
) noexcept nogil:
    """Returns its number of entries."""
    cdef const uint32_t* entry = model.entries + row
    while True:
        scores[entry[0] & STATE_MASK] += <int16_t>(entry[0] >> 16) * (weight / UNITS_PER_NAT)
        if entry[0] & LAST_ENTRY:
            return entry + 1 - (model.entries + row)
        entry += 1
