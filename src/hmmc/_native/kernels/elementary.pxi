# exp and log on vectors, and split numbers.
#
# A split number is mantissa * 2 ** exponent, with the whole-numbered exponent in a double of its
# own. It has the range of a logarithm, yet adding two needs no exp or log. Zero is any number
# whose exponent is -inf.
#
# Most of these functions work in place on `n` vectors, a constant up to 4. They interleave them,
# as one vector's chain of dependent operations would leave the CPU idle.

cdef struct Split:
    vec mantissa
    vec exponent


cdef extern from *:
    """
    #define HMMC_LN2 0.6931471805599453
    #define HMMC_TWO_52 4503599627370496.0
    static const double HMMC_EXP_SERIES[10] = {
        2.762636881226873e-07, 2.763265362092558e-06, 2.480150431888843e-05,
        0.0001984119061989555, 0.0013888888932511072, 0.008333333367329769,
        0.04166666666657308, 0.1666666666661561, 0.5000000000000006,
        1.0000000000000013
    };
    """
    const double LN2 "HMMC_LN2"
    # Adding this to a small whole number leaves that number in the lowest bits.
    const double TWO_52 "HMMC_TWO_52"
    # (exp(x) - 1) / x, highest power first: its Taylor series, economised for |x| <= ln(2) / 2.
    const double EXP_SERIES "HMMC_EXP_SERIES"[10]


cdef inline vec vec_pow2(vec exponent) noexcept nogil:
    """2 ** exponent for a whole number up to 1023. From -1023 down, and for NaN, it is 0."""
    cdef vec biased = vec_add(vec_max(exponent, vec_all(-1023)), vec_all(TWO_52 + 1023))
    return vec_shift_left(biased, 52)


cdef inline vec vec_exponent(vec x) noexcept nogil:
    """floor(log2(x)) for a positive normal x, and -1023 for 0."""
    return vec_sub(vec_or(vec_shift_right(x, 52), vec_all(TWO_52)), vec_all(TWO_52 + 1023))


cdef inline vec take_exponent(vec* log_x) noexcept nogil:
    """Take the nearest multiple of ln 2 out of a logarithm, and give how many that is."""
    cdef vec rounder = vec_all(1.5 * TWO_52)
    cdef vec exponent = vec_sub(vec_fma(log_x[0], vec_all(1 / LN2), rounder), rounder)
    # ln 2 comes in two parts, the first so short that its product is exact.
    log_x[0] = vec_fma(exponent, vec_all(-0.693145751953125), log_x[0])
    log_x[0] = vec_fma(exponent, vec_all(-1.4286068203094173e-06), log_x[0])
    return exponent


cdef inline void exp_near_zero(vec* x, int n) noexcept nogil:
    """The relative error is under 1e-15."""
    cdef vec square, odd, even
    cdef int pair, i
    for i in range(n):
        # Odd and even powers are summed apart, which halves the chain of dependent operations.
        square, odd, even = vec_mul(x[i], x[i]), vec_all(EXP_SERIES[1]), vec_all(EXP_SERIES[0])
        for pair in range(1, 5):
            even = vec_fma(even, square, vec_all(EXP_SERIES[2 * pair]))
            odd = vec_fma(odd, square, vec_all(EXP_SERIES[2 * pair + 1]))
        x[i] = vec_fma(vec_fma(even, x[i], odd), x[i], vec_all(1))


cdef inline void vec_exp(vec* x, int n) noexcept nogil:
    """For x <= 0. Results under 1e-307 may be 0, and NaN gives 0."""
    cdef vec powers[4]
    cdef int i
    for i in range(n):
        x[i] = vec_max(x[i], vec_all(-1023 * LN2))
        powers[i] = vec_shift_left(vec_add(take_exponent(&x[i]), vec_all(TWO_52 + 1023)), 52)
    exp_near_zero(x, n)
    for i in range(n):
        x[i] = vec_mul(x[i], powers[i])


cdef inline void vec_log(vec* x, int n) noexcept nogil:
    """For a positive normal x. 0 gives something finite."""
    # With m = x / 2 ** exponent near 1: log(m) = 2 atanh(z), where z = (m - 1) / (m + 1).
    cdef vec z[4]
    cdef vec series[4]
    cdef vec exponent, power
    cdef int term, i
    for i in range(n):
        exponent = vec_exponent(vec_mul(x[i], vec_all(1.4142135623730951)))
        power = vec_pow2(exponent)
        z[i] = vec_div(vec_sub(x[i], power), vec_max(vec_add(x[i], power), vec_all(DBL_MIN)))
        x[i], series[i] = vec_mul(exponent, vec_all(LN2)), vec_all(2 / 19.0)
    for term in range(9):
        for i in range(n):
            series[i] = vec_fma(series[i], vec_mul(z[i], z[i]), vec_all(2.0 / (17 - 2 * term)))
    for i in range(n):
        x[i] = vec_fma(series[i], z[i], x[i])


cdef inline void split_vectors(
    const double* logs, double* mantissas, double* exponents, int n
) noexcept nogil:
    cdef vec rest[4]
    cdef int i
    for i in range(n):
        rest[i] = vec_load(logs + i * LANES)
        vec_store(exponents + i * LANES, take_exponent(&rest[i]))
        # The clamp acts on -inf, and on logs so large that they have no fraction.
        rest[i] = vec_min(vec_max(rest[i], vec_all(-1)), vec_all(1))
    exp_near_zero(rest, n)
    for i in range(n):
        vec_store(mantissas + i * LANES, rest[i])


cdef void split_logs(
    const double* logs, double* mantissas, double* exponents, Py_ssize_t size
) noexcept nogil:
    """`mantissas` may be `logs` itself."""
    cdef Py_ssize_t at = 0
    while at + 4 * LANES <= size:
        split_vectors(logs + at, mantissas + at, exponents + at, 4)
        at += 4 * LANES
    while at < size:
        split_vectors(logs + at, mantissas + at, exponents + at, 1)
        at += LANES


cdef void split_weights(Weights* weights) noexcept nogil:
    split_logs(weights.logs, weights.mantissas, weights.exponents, weights.size)


cdef inline vec split_log(Split x) noexcept nogil:
    vec_log(&x.mantissa, 1)
    return vec_fma(x.exponent, vec_all(LN2), x.mantissa)


cdef inline Split split_load(const double* mantissas, const double* exponents) noexcept nogil:
    cdef Split result
    result.mantissa = vec_load(mantissas)
    result.exponent = vec_load(exponents)
    return result


cdef inline void split_store(double* mantissas, double* exponents, Split x) noexcept nogil:
    vec_store(mantissas, x.mantissa)
    vec_store(exponents, x.exponent)


cdef inline Split split_mul(Split a, Split b) noexcept nogil:
    a.mantissa = vec_mul(a.mantissa, b.mantissa)
    a.exponent = vec_add(a.exponent, b.exponent)
    return a


cdef inline Split split_normalise(Split x) noexcept nogil:
    """The same number with a mantissa in [1, 2)."""
    x.exponent = vec_add(x.exponent, vec_exponent(x.mantissa))
    x.mantissa = vec_or(vec_shift_right(vec_shift_left(x.mantissa, 12), 12), vec_all(1))
    return x


cdef inline vec split_over(Split x, vec exponent) noexcept nogil:
    """x / 2 ** exponent as a plain number, where `exponent` is at least x's own."""
    return vec_mul(x.mantissa, vec_pow2(vec_sub(x.exponent, exponent)))


cdef inline vec split_probability(Split x) noexcept nogil:
    cdef vec power = vec_pow2(vec_min(x.exponent, vec_all(1000)))
    return vec_min(vec_mul(x.mantissa, power), vec_all(1))
