FAMILIES = {
    "given": GIVEN,
    "categorical": CATEGORICAL,
    "poisson": POISSON,
    "multinomial": MULTINOMIAL,
    "diagonal": DIAGONAL,
    "full": FULL,
}


@cython.final
cdef class Scorer:
    """A copy of emission parameters. The caller has given them the shapes of `ScorerData`."""

    cdef ScorerData data
    cdef Arena arena
    cdef Py_ssize_t cost  # of scoring one step

    def __cinit__(self, str family, Py_ssize_t n_columns, Py_ssize_t n_features):
        self.arena = Arena()
        self.data.family = FAMILIES[family]
        self.data.n_columns, self.data.n_features = n_columns, n_features
        self.cost = 16 * n_columns

    def set_table(self, const double[:, ::1] logs):
        """`logs` is [symbol, column]."""
        cdef Py_ssize_t n_symbols = logs.shape[0], width = padded(logs.shape[1], MAX_LANES)
        cdef double* log_table = self.arena.doubles((n_symbols + 1) * width)
        cdef double* scaled_table = self.arena.doubles((n_symbols + 1) * width)
        cdef double* log_scales = self.arena.doubles(n_symbols + 1)
        cdef double* row
        cdef Py_ssize_t symbol, column
        cdef double highest, scaled
        for symbol in range(n_symbols + 1):
            row, highest = log_table + symbol * width, -DBL_MAX
            for column in range(width):
                if column >= logs.shape[1]:
                    row[column] = -INFINITY
                else:
                    row[column] = logs[symbol, column] if symbol < n_symbols else 0
                highest = max(highest, row[column])
            log_scales[symbol] = highest
            for column in range(width):
                scaled = exp(row[column] - highest) if row[column] > -INFINITY else 0
                scaled_table[symbol * width + column] = scaled
                self.data.has_small |= scaled < SMALL_FACTOR and row[column] > -INFINITY
        self.data.n_symbols, self.data.table_width = n_symbols, width
        self.data.log_table, self.data.scaled_table = log_table, scaled_table
        self.data.log_scales = log_scales
        self.cost = logs.shape[1]

    def set_components(self, log_weights, constants, means, factors, covars):
        cdef Py_ssize_t n_features = self.data.n_features, n_second = 0
        if self.data.family == DIAGONAL:
            n_second = n_features
        elif self.data.family == FULL:
            n_second = n_features * (n_features + 1) // 2
        self.data.n_mixed = log_weights.size // self.data.n_columns
        self.data.log_n_mixed = log(self.data.n_mixed)
        self.data.n_moments = 2 + 2 * n_features + n_second
        self.data.log_weights = self.keep(log_weights.ravel())
        self.data.constants = self.keep(constants.ravel())
        self.data.means = self.keep(means.ravel())
        self.data.factors = self.keep(factors.ravel())
        self.data.covars = self.keep(covars.ravel())
        self.cost += log_weights.size * (self.data.n_moments + 16)

    cdef double* keep(self, const double[::1] values) except NULL:
        cdef double* kept = self.arena.doubles(values.shape[0])
        memcpy(kept, &values[0], values.shape[0] * sizeof(double))
        return kept

    cdef Py_ssize_t n_totals(self, Py_ssize_t lanes) noexcept:
        """The size of `Totals.emissions`."""
        if self.data.family == CATEGORICAL:
            return (self.data.n_symbols + 1) * padded(self.data.n_columns, lanes)
        return self.data.n_columns * self.data.n_mixed * self.data.n_moments * lanes

    cdef Py_ssize_t panel_size(self, Py_ssize_t lanes) noexcept:
        """The size of `Work.panel`."""
        cdef Py_ssize_t n_features = self.data.n_features
        cdef Py_ssize_t n_rows = 2 * n_features + self.data.n_columns * self.data.n_mixed
        cdef Py_ssize_t spare = n_features * (2 + n_features if self.data.family == FULL else 1)
        return (n_rows + padded(self.data.n_columns, lanes)) * PANEL_VECTORS * lanes + spare
