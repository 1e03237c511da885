# exp and log on vectors, and split numbers.
#
# A split number is mantissa * 2 ** exponent, with the whole-numbered exponent in a double of its
# own. It has the range of a logarithm, yet adding two needs no exp or log. Zero is any number
# whose exponent is -inf.

cdef struct Split:
    vec mantissa
    vec exponent


cdef extern from *:
    """
    #define HMMC_LN2 0.6931471805599453
    #define HMMC_TWO_52 4503599627370496.0
    """
    const double LN2 "HMMC_LN2"
    # Adding this to a small whole number leaves that number in the lowest bits.
    const double TWO_52 "HMMC_TWO_52"


cdef inline vec vec_pow2(vec exponent) noexcept nogil:
    """2 ** exponent for a whole number up to 1023. From -1023 down, and for NaN, it is 0."""
    cdef vec biased = vec_add(vec_max(exponent, vec_all(-1023)), vec_all(TWO_52 + 1023))
    return vec_shift_left(biased, 52)


cdef inline vec vec_exponent(vec x) noexcept nogil:
    """floor(log2(x)) for a positive normal x, and -1023 for 0."""
    return vec_sub(vec_or(vec_shift_right(x, 52), vec_all(TWO_52)), vec_all(TWO_52 + 1023))


cdef inline vec nearest_exponent(vec log_x) noexcept nogil:
    cdef vec rounder = vec_all(1.5 * TWO_52)
    return vec_sub(vec_fma(log_x, vec_all(1 / LN2), rounder), rounder)


cdef inline vec log_mantissa(vec log_x, vec exponent) noexcept nogil:
    # ln 2 comes in two parts, the first so short that its product is exact.
    cdef vec rough = vec_fma(exponent, vec_all(-0.693145751953125), log_x)
    return vec_fma(exponent, vec_all(-1.4286068203094173e-06), rough)


cdef inline vec exp_near_zero(vec x) noexcept nogil:
    """The Taylor series to x ** 12, which is exact to rounding for |x| <= ln(2) / 2."""
    cdef vec square = vec_mul(x, x)
    cdef vec even = vec_fma(square, vec_all(1 / 479001600.0), vec_all(1 / 3628800.0))
    cdef vec odd = vec_fma(square, vec_all(1 / 39916800.0), vec_all(1 / 362880.0))
    even = vec_fma(even, square, vec_all(1 / 40320.0))
    odd = vec_fma(odd, square, vec_all(1 / 5040.0))
    even = vec_fma(even, square, vec_all(1 / 720.0))
    odd = vec_fma(odd, square, vec_all(1 / 120.0))
    even = vec_fma(even, square, vec_all(1 / 24.0))
    odd = vec_fma(odd, square, vec_all(1 / 6.0))
    even = vec_fma(even, square, vec_all(1 / 2.0))
    return vec_add(vec_fma(vec_fma(odd, x, even), square, x), vec_all(1))


cdef inline vec vec_exp(vec x) noexcept nogil:
    """exp(x) for x <= 0. Results under 1e-308 may be 0, and NaN gives 0."""
    x = vec_max(x, vec_all(-720))
    cdef vec exponent = nearest_exponent(x)
    return vec_mul(exp_near_zero(log_mantissa(x, exponent)), vec_pow2(exponent))


cdef inline vec vec_log(vec x) noexcept nogil:
    """log(x) for a positive normal x, and something finite for 0."""
    # With m = x / 2 ** exponent near 1: log(m) = 2 atanh(z), where z = (m - 1) / (m + 1).
    cdef vec exponent = vec_exponent(vec_mul(x, vec_all(1.4142135623730951)))
    cdef vec power = vec_pow2(exponent)
    cdef vec z = vec_div(vec_sub(x, power), vec_max(vec_add(x, power), vec_all(DBL_MIN)))
    cdef vec square = vec_mul(z, z), series = vec_all(2 / 19.0)
    cdef int term
    for term in range(9):
        series = vec_fma(series, square, vec_all(2.0 / (17 - 2 * term)))
    return vec_fma(series, z, vec_mul(exponent, vec_all(LN2)))


cdef inline Split split_from_log(vec log_x) noexcept nogil:
    cdef Split result
    result.exponent = nearest_exponent(log_x)
    # The clamp acts on -inf, and on logs so large that they have no fraction.
    cdef vec rest = vec_max(log_mantissa(log_x, result.exponent), vec_all(-1))
    result.mantissa = exp_near_zero(vec_min(rest, vec_all(1)))
    return result


cdef inline vec split_log(Split x) noexcept nogil:
    return vec_fma(x.exponent, vec_all(LN2), vec_log(x.mantissa))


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


cdef void split_logs(Weights* weights) noexcept nogil:
    cdef Py_ssize_t vector, at
    for vector in range(weights.size // LANES):
        at = vector * LANES
        split_store(
            weights.mantissas + at,
            weights.exponents + at,
            split_from_log(vec_load(weights.logs + at)),
        )
