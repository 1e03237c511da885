"""A CRF's weights: summing the rows of each token's features, and AdaGrad steps on those rows."""

from libc.math cimport copysignf, fabsf, sqrtf
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from hmmc._native.table cimport prefetch, scramble

import numpy as np

cdef float NEGLIGIBLE = 1e-3  # most tokens are soon this well predicted, and are skipped
cdef int AHEAD = 4  # tokens


cdef struct Feature:
    float squares  # AdaGrad's sum, one for the whole row
    float share  # 1 / occurrences: each occurrence bears that much of the penalties
    int32_t place  # 1 + its row among the batch's sums, or 0
    int32_t n_seen  # in the batch


cdef class Features:
    """Token t has the features ids[starts[t]:starts[t + 1]]. The caller has checked the ranges."""

    cdef const int64_t[::1] starts
    cdef const int32_t[::1] ids
    cdef const float[::1] values
    cdef bint has_values

    def __cinit__(self, starts, ids, values):
        self.starts, self.ids, self.values = starts, ids, values
        self.has_values = values is not None

    def add_scores(
        self, const float[:, ::1] weights, const int64_t[::1] tokens, float[:, ::1] scores,
        float dropout=0, uint64_t seed=0,
    ):
        cdef Py_ssize_t i, k, coming, n_states = weights.shape[1]
        with nogil:
            for i in range(tokens.shape[0]):
                coming = tokens[min(i + AHEAD, tokens.shape[0] - 1)]
                for k in range(self.starts[coming], self.starts[coming + 1]):
                    prefetch_row(&weights[self.ids[k], 0], n_states)
                for k in range(self.starts[tokens[i]], self.starts[tokens[i] + 1]):
                    add_scaled(
                        &scores[i, 0], &weights[self.ids[k], 0], self.value(k, dropout, seed),
                        n_states,
                    )

    cdef inline float value(self, Py_ssize_t k, float dropout, uint64_t seed) noexcept nogil:
        """Scoring and learning drop the same occurrences, as the draw is a hash."""
        cdef float value = self.values[k] if self.has_values else 1
        if dropout:
            value *= <uint32_t>(scramble(seed + k) >> 40) >= <uint32_t>(dropout * 0x1000000)
        return value


cdef class AdaGrad:
    cdef Features features
    cdef float[:, ::1] weights
    cdef float l1, l2, dropout
    cdef Py_ssize_t n_frozen, most_per_token
    cdef object history
    cdef Feature* state
    cdef float[:, ::1] sums
    cdef int32_t[::1] touched

    def __cinit__(self, Features features, weights, n_frozen, l1, l2, dropout):
        self.features, self.weights, self.n_frozen = features, weights, n_frozen
        self.l1, self.l2, self.dropout = l1, l2, dropout
        self.most_per_token = np.diff(features.starts).max(initial=0)
        self.sums = np.empty((0, weights.shape[1]), np.float32)
        self.history = np.zeros((len(weights) + 1, 4), np.float32)
        cdef float[:, ::1] history = self.history
        self.state = <Feature*>&history[0, 0]
        occurrences = np.bincount(features.ids, minlength=len(self.history))
        self.history[:, 1] = 1 / np.maximum(occurrences, 1)

    def step(
        self, const int64_t[::1] tokens, const float[:, ::1] gradient, float rate, uint64_t seed
    ):
        """Descend the gradient of the tokens' scores."""
        cdef Py_ssize_t room = min(tokens.shape[0] * self.most_per_token, self.weights.shape[0])
        if room > self.sums.shape[0]:
            self.sums = np.empty((room, self.weights.shape[1]), np.float32)
            self.touched = np.empty(room, np.int32)
        cdef Py_ssize_t i, n_touched = 0
        with nogil:
            for i in range(tokens.shape[0]):
                if matters(&gradient[i, 0], gradient.shape[1]):
                    n_touched = self.accumulate(tokens[i], &gradient[i, 0], n_touched, seed)
            for i in range(n_touched):
                self.descend(self.touched[i], &self.sums[i, 0], rate)

    cdef inline Py_ssize_t accumulate(
        self, int64_t token, const float* gradient, Py_ssize_t n_touched, uint64_t seed
    ) noexcept nogil:
        cdef Py_ssize_t k, n_states = self.weights.shape[1]
        cdef Feature* feature
        cdef float value
        for k in range(self.features.starts[token], self.features.starts[token + 1]):
            prefetch(self.state + self.features.ids[k])
        for k in range(self.features.starts[token], self.features.starts[token + 1]):
            value = self.features.value(k, self.dropout, seed)
            if value == 0 or self.features.ids[k] < self.n_frozen:
                continue
            feature = self.state + self.features.ids[k]
            if not feature.place:
                self.touched[n_touched] = self.features.ids[k]
                memset(&self.sums[n_touched, 0], 0, n_states * sizeof(float))
                n_touched += 1
                feature.place = <int32_t>n_touched
            feature.n_seen += 1
            add_scaled(&self.sums[feature.place - 1, 0], gradient, value, n_states)
        return n_touched

    cdef inline void descend(self, int32_t number, float* gradient, float rate) noexcept nogil:
        cdef Py_ssize_t j, n_states = self.weights.shape[1]
        cdef Feature* feature = self.state + number
        cdef float* row = &self.weights[number, 0]
        cdef float share = feature.n_seen * feature.share, squares = 0, moved, excess
        for j in range(n_states):
            squares += gradient[j] * gradient[j]
        feature.squares += squares
        feature.place, feature.n_seen = 0, 0
        # Starting the sum above zero keeps a first tiny gradient from taking a full step.
        cdef float step = rate / sqrtf(feature.squares + 1)
        cdef float threshold = step * share * self.l1, decay = 1 / (1 + step * share * self.l2)
        for j in range(n_states):
            moved = row[j] - step * gradient[j]
            excess = fabsf(moved) - threshold
            row[j] = copysignf(excess if excess > 0 else 0, moved) * decay


cdef inline void prefetch_row(const float* row, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t j
    for j in range(0, n, 16):
        prefetch(row + j)
    prefetch(row + n - 1)


cdef inline void add_scaled(
    float* total, const float* row, float factor, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t j
    for j in range(n):
        total[j] += factor * row[j]


cdef inline bint matters(const float* gradient, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t j
    cdef int found = 0
    for j in range(n):
        found |= fabsf(gradient[j]) > NEGLIGIBLE
    return found
