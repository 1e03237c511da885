"""Turns a token into atoms: hashes of its word, shape, affixes and fields."""


cdef extern from "Python.h" nogil:
    bint is_upper "Py_UNICODE_ISUPPER"(uint32_t character)
    bint is_lower "Py_UNICODE_ISLOWER"(uint32_t character)
    bint is_letter "Py_UNICODE_ISALPHA"(uint32_t character)
    bint is_digit "Py_UNICODE_ISDECIMAL"(uint32_t character)
    uint32_t to_lower "Py_UNICODE_TOLOWER"(uint32_t character)

cdef extern from "Python.h":
    Py_ssize_t PyUnicode_GetLength(PyObject* text) except -1
    bint is_float "PyFloat_Check"(PyObject* item)

cdef enum:
    LONGEST_SHAPE = 4
    LONGEST_LENGTH = 8

ATOMS = (
    "token", "symbol", "group", "word", "shape", "length", "listed_tag", "listed_count",
    *[f"{affix}{n + 1}" for affix in ("suffix", "prefix") for n in range(LONGEST_AFFIX)],
)


def text_atom(str text not None):
    """The hash of any text, such as the name of a template or of a user's own feature."""
    PyUnicode_GetLength(<PyObject*>text)
    return hash_text(0, <PyObject*>text)


def fill_atoms(list tokens not None, int n_fields, uint64_t[:, ::1] atoms):
    """A row of atoms for each token. Those that come from a model's tables are left alone."""
    cdef Py_ssize_t i
    if n_fields < 1 or (atoms.shape[0], atoms.shape[1]) != (len(tokens), FIELD + n_fields - 1):
        raise ValueError("the atoms have the wrong shape")
    for i, token in enumerate(tokens):
        if not is_token(<PyObject*>token, n_fields):
            raise TypeError(f"{token!r} is no token of {n_fields} fields")
        describe(<PyObject*>token, &atoms[i, 0])


cdef bint are_tokens(tuple tokens, int n_fields) except -1:
    cdef Py_ssize_t i
    for i in range(len(tokens)):
        if not is_token(tuple_item(<PyObject*>tokens, i), n_fields):
            return False
    return True


cdef bint is_token(PyObject* token, int n_fields) except -1:
    """Whether it is a str, a tuple of n_fields of them or, with no fields, of (name, value)."""
    cdef Py_ssize_t i
    if n_fields == 1:
        return is_readable(token)
    if not is_tuple(token) or (n_fields and tuple_length(token) != n_fields):
        return False
    for i in range(tuple_length(token)):
        if not (is_readable(tuple_item(token, i)) if n_fields else is_pair(tuple_item(token, i))):
            return False
    return True


cdef inline bint is_readable(PyObject* text) except -1:
    # Before Python 3.12, some strings have no buffer until their length is asked for.
    return is_text(text) and PyUnicode_GetLength(text) >= 0


cdef bint is_pair(PyObject* pair) except -1:
    return (
        is_tuple(pair) and tuple_length(pair) == 2
        and is_readable(tuple_item(pair, 0)) and is_float(tuple_item(pair, 1))
    )


cdef void describe(PyObject* token, uint64_t* atoms) noexcept nogil:
    cdef PyObject* word = word_of(token)
    cdef Py_ssize_t i
    atoms[TOKEN] = hash_token(token)
    atoms[WORD] = hash_word(word)
    atoms[SHAPE] = hash_shape(word)
    atoms[LENGTH] = absorb(0, min(text_length(word), LONGEST_LENGTH))
    hash_affixes(word, 0, 1, atoms + PREFIX)
    hash_affixes(word, text_length(word) - 1, -1, atoms + SUFFIX)
    atoms[GROUP] = absorb(atoms[SHAPE], 0)
    if not is_text(token):
        atoms[GROUP] = 1
        for i in range(1, tuple_length(token)):
            atoms[FIELD + i - 1] = hash_text(0, tuple_item(token, i))
            atoms[GROUP] = absorb(atoms[GROUP], atoms[FIELD + i - 1])


cdef uint64_t hash_word(PyObject* word) noexcept nogil:
    cdef uint64_t hashed = 0
    cdef Py_ssize_t i
    for i in range(text_length(word)):
        hashed = absorb(hashed, lowered(character_at(word, i)))
    return absorb(hashed, 0x110000)


cdef void hash_affixes(PyObject* word, Py_ssize_t start, int step, uint64_t* atoms) noexcept nogil:
    """An affix longer than the word is 0."""
    cdef uint64_t hashed = 0
    cdef int n
    for n in range(LONGEST_AFFIX):
        if n < text_length(word):
            hashed = absorb(hashed, lowered(character_at(word, start + n * step)))
        atoms[n] = hashed if n < text_length(word) else 0


cdef uint64_t hash_shape(PyObject* word) noexcept nogil:
    """The first runs of characters of one type: Xx for London, d.d for 3.14."""
    cdef uint64_t hashed = 0
    cdef uint32_t current, previous = 0x110000
    cdef Py_ssize_t i
    cdef int n_runs = 0
    for i in range(text_length(word)):
        current = character_type(character_at(word, i))
        if current != previous and n_runs < LONGEST_SHAPE:
            hashed = absorb(hashed, current)
            n_runs += 1
        previous = current
    return absorb(hashed, 0x110000)


cdef inline uint32_t character_at(PyObject* word, Py_ssize_t index) noexcept nogil:
    return narrow(read_character(text_kind(word), text_data(word), index))


cdef inline bint is_han(uint32_t character) noexcept nogil:
    return 0x3400 <= character < 0xA000 or 0x20000 <= character < 0x40000


cdef inline uint32_t lowered(uint32_t character) noexcept nogil:
    if character < 128:
        return character + 32 * (character - <uint32_t>ord("A") < 26U)
    return character if is_han(character) else to_lower(character)


cdef inline uint32_t character_type(uint32_t character) noexcept nogil:
    """A letter that stands for the type. Punctuation and symbols stand for themselves."""
    if <Py_UCS4>character in "〇○零一二两兩三四五六七八九十百千万萬亿億":
        return ord("n")
    if is_han(character):
        return ord("h")
    if is_lower(character):
        return ord("x")
    if is_upper(character):
        return ord("X")
    if is_digit(character):
        return ord("d")
    if 0x30A1 <= character < 0x3100:
        return ord("k")  # katakana, which marks names and loans as capitals do
    # The vowel signs of South and South-East Asian scripts are no letters to Python.
    if is_letter(character) or 0x0900 <= character < 0x1100:
        return ord("o")
    return ord("x") if 0x0300 <= character < 0x0370 else character
