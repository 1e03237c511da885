"""The decoder's working on one text, step by step, for training, probabilities and explanations.

Each stretch between whitespace has a step for each character, and a last one that reads its end.
"""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport int32_t, int64_t, uint8_t

from hmmc._native.segmenting.characters cimport SPACE
from hmmc._native.segmenting.decoder cimport Decoder
from hmmc._native.segmenting.pipeline cimport Text, scratch_bytes, segment
from hmmc._native.segmenting.scorer cimport (
    BLOCK, N_NARROW_TERMS, N_WIDE_TERMS, Model, Terms, find_terms,
)
from hmmc._native.segmenting.viterbi cimport best_cuts
from hmmc._native.segmenting.work cimport CUT, SPLIT, Work

import numpy as np


cdef struct Steps:
    Py_ssize_t count
    int64_t* ends
    int32_t* terms
    uint8_t* marks
    uint8_t* edges


def list_steps(Decoder decoder not None, text):
    """The fields of `Analysis`."""
    cdef Text described
    _kept = decoder.describe(text, &described, -1)
    cdef const Model* model = &decoder.scorer.model
    cdef Py_ssize_t room = described.length + 1, start = 0, end
    scratch = PyBytes_FromStringAndSize(NULL, scratch_bytes(described.length))
    marks = bytearray(room)
    cdef Work work = segment(
        model, &decoder.own_words.words, &described, PyBytes_AS_STRING(scratch), marks
    )
    answer = np.array(marks, np.uint8)
    ends, terms = bytearray(8 * room), bytearray(4 * N_WIDE_TERMS * room)
    step_marks, edges, lengths = bytearray(room), bytearray(room), []
    cdef Steps steps = Steps(0, <int64_t*><char*>ends, <int32_t*><char*>terms, step_marks, edges)
    while start < work.length:
        end = start
        while end < work.length and work.classes[end] != SPACE:
            end += 1
        if start < end:
            add_stretch(model, &work, start, end, &steps)
            lengths.append(end + 1 - start)
        start = end + 1
    return (
        answer,
        best_cuts(model, &work, 0, work.length, True),
        np.array(lengths, np.int64),
        np.frombuffer(ends, np.int64, steps.count),
        np.frombuffer(terms, np.int32, steps.count * N_WIDE_TERMS).reshape(-1, N_WIDE_TERMS),
        np.frombuffer(step_marks, np.uint8, steps.count),
        np.frombuffer(edges, np.uint8, steps.count),
    )


cdef void add_stretch(
    const Model* model, const Work* work, Py_ssize_t start, Py_ssize_t end, Steps* steps
) noexcept nogil:
    cdef Terms terms
    cdef Py_ssize_t place
    cdef int term, edge = model.n_edges - 1
    for place in range(start, end + 1):
        if (place - start) % BLOCK == 0:
            find_terms(
                model, work, start, end, place, <int>min(<Py_ssize_t>BLOCK, end + 1 - place), &terms
            )
        for term in range(N_WIDE_TERMS if model.wide else N_NARROW_TERMS):
            steps.terms[steps.count * N_WIDE_TERMS + term] = (
                terms.rows[term][(place - start) % BLOCK + 2]
            )
        steps.ends[steps.count] = place + 1 if place < end else 0
        steps.marks[steps.count] = work.marks[place + 1] & SPLIT if place + 1 < end else SPLIT
        edge = (edge << 1 | steps.marks[steps.count] & CUT) & model.n_edges - 1
        steps.edges[steps.count] = edge
        steps.count += 1


def word_probabilities(
    const uint8_t[::1] marks, const int64_t[::1] ends, const uint8_t[::1] edges,
    const double[:, ::1] posteriors,
):
    """P(word) = P(its last few boundaries) * P(each earlier one | those after it)."""
    cdef int n_edges = posteriors.shape[1], oldest = n_edges // 2, edge, own_bits, other
    cdef Py_ssize_t step = 0, end
    cdef double probability = 1, total
    cdef list probabilities = []
    for end in range(1, marks.shape[0]):
        if step < ends.shape[0] and ends[step] == end:
            edge = edges[step]
            if edge & CUT:
                own_bits = 3
                while not edge & own_bits & ~CUT and own_bits < n_edges - 1:
                    own_bits = 2 * own_bits + 1
                total = 0
                for other in range(edge & own_bits, n_edges, own_bits + 1):
                    total += posteriors[step, other]
                probability *= total
            elif edge % oldest == 0:
                total = posteriors[step, edge] + posteriors[step, edge ^ oldest]
                probability *= posteriors[step, edge] / total
            step += 1 + (ends[step + 1] == 0)
        if marks[end] & CUT:
            probabilities.append(min(probability, 1.0))
            probability = 1
    return probabilities
