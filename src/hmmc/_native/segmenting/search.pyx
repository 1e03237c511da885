"""Finds the shorter words inside long ones, for search indexes."""

from hmmc._native.segmenting.characters cimport MARK, PLAIN, class_of

cdef Py_ssize_t LONGEST_INNER_WORD = 16


def with_inner_words(list words, known, dict forced, dict evidence, dict removed):
    """(word, start, end) for each word, after those for the listed words inside it."""
    cdef list found = []
    cdef Py_ssize_t start = 0, n_chars, length, first
    cdef str word
    for word in words:
        n_chars = len(word)
        for length in range(2, min(n_chars, LONGEST_INNER_WORD + 1)):
            for first in range(n_chars - length + 1):
                if not (may_cut(word, first) and may_cut(word, first + length)):
                    continue
                part = word[first:first + length]
                if (part in known or part in forced or part in evidence) and part not in removed:
                    found.append((part, start + first, start + first + length))
        found.append((word, start, start + n_chars))
        start += n_chars
    return found


cdef inline bint may_cut(str word, Py_ssize_t place):
    """Not inside a number, a Latin word or an emoji, nor before a mark."""
    if place == 0 or place == len(word):
        return True
    cdef int before = class_of(word[place - 1]), after = class_of(word[place])
    return after == PLAIN or (before == PLAIN and after < MARK)
