# Observations that lack some features, one at a time. The missing features are marginalised out.

cdef Py_ssize_t read_observation(Job* job, int64_t step, double* values) noexcept nogil:
    """Read an observation with its NaNs, and count the features that it has."""
    cdef Py_ssize_t n_seen = 0, feature
    for feature in range(job.scorer.n_features):
        values[feature] = read_number(job, step * job.scorer.n_features + feature)
        n_seen += not isnan(values[feature])
    if n_seen and job.scorer.family == MULTINOMIAL:
        job.stop = BAD_INPUT  # without every count, the number of trials is unknown
    return n_seen


cdef inline double log_normal(double deviation, double variance) noexcept nogil:
    return -0.5 * (log(2 * M_PI * variance) + deviation * deviation / variance)


cdef double score_seen_features(
    const ScorerData* scorer, Py_ssize_t component, const double* values
) noexcept nogil:
    """The log score of independent features."""
    cdef Py_ssize_t feature, at
    cdef double score = 0, value
    for feature in range(scorer.n_features):
        value, at = values[feature], component * scorer.n_features + feature
        if isnan(value):
            continue
        if scorer.family == DIAGONAL:
            score += log_normal(value - scorer.means[at], scorer.covars[at])
        elif value > 0 and scorer.means[at] == 0:
            return -INFINITY
        elif value >= 0:
            score += value * scorer.factors[at] - scorer.means[at] - log_factorial(value)
    return score


cdef double condition(
    const ScorerData* scorer, Py_ssize_t component, const double* values, double* spare
) noexcept nogil:
    """The log score under a full covariance, by conditioning on each feature seen in turn.

    This leaves in `spare` the expected deviations from the mean, then their covariance.
    """
    cdef Py_ssize_t n = scorer.n_features, seen, i, j
    cdef double* deviations = spare
    cdef double* covar = spare + n
    cdef double* pivot
    cdef double score = 0, deviation, surprise, gain
    memset(deviations, 0, n * sizeof(double))
    memcpy(covar, scorer.covars + component * n * n, n * n * sizeof(double))
    for seen in range(n):
        if isnan(values[seen]):
            continue
        pivot = covar + seen * n
        deviation = values[seen] - scorer.means[component * n + seen]
        surprise = deviation - deviations[seen]
        score += log_normal(surprise, pivot[seen])
        for i in range(n):
            if i > seen or isnan(values[i]):
                gain = pivot[i] / pivot[seen]
                deviations[i] += gain * surprise
                for j in range(n):
                    covar[i * n + j] -= gain * pivot[j]
                covar[i * n + seen] = 0
        deviations[seen] = deviation
        memset(pivot, 0, n * sizeof(double))
    return score


cdef void score_gaps(Job* job, Panel* panel, const int64_t* steps, Py_ssize_t n) noexcept nogil:
    cdef const ScorerData* scorer = panel.scorer
    cdef double* values = panel.spare
    cdef Py_ssize_t i, component, n_seen
    cdef double score
    for i in range(n):
        if not panel.gaps >> i & 1:
            continue
        n_seen = read_observation(job, steps[i], values)
        for component in range(panel.n_components):
            if n_seen == 0:
                score = 0
            elif scorer.family == FULL:
                score = condition(scorer, component, values, values + scorer.n_features)
            else:
                score = score_seen_features(scorer, component, values)
            panel.components[component * PANEL + i] = scorer.log_weights[component] + score


cdef void add_seen_features(
    Work* work, Py_ssize_t component, const double* values, double weight
) noexcept nogil:
    cdef const ScorerData* scorer = work.job.scorer
    cdef Moments moments = moments_of(work, component)
    cdef Py_ssize_t feature
    cdef double value
    for feature in range(scorer.n_features):
        value = values[feature]
        if isnan(value):
            continue
        if scorer.family == DIAGONAL:
            value -= scorer.means[component * scorer.n_features + feature]
            moments.second[feature * LANES] += weight * value * value
        moments.seen[feature * LANES] += weight
        moments.first[feature * LANES] += weight * value


cdef void add_conditional_moments(
    Work* work, Py_ssize_t component, double* values, double weight
) noexcept nogil:
    cdef Py_ssize_t n = work.job.scorer.n_features, i, j
    cdef Moments moments = moments_of(work, component)
    cdef double* deviations = values + n
    cdef const double* covar = deviations + n
    condition(work.job.scorer, component, values, deviations)
    for i in range(n):
        moments.seen[i * LANES] += weight
        moments.first[i * LANES] += weight * deviations[i]
        for j in range(i + 1):
            moments.second[0] += weight * (deviations[i] * deviations[j] + covar[i * n + j])
            moments.second += LANES


cdef void add_gap_moments(
    Work* work, Panel* panel, const int64_t* steps, Py_ssize_t n
) noexcept nogil:
    """Add the observations with gaps, and take their weights out of the panel."""
    cdef const ScorerData* scorer = panel.scorer
    cdef Py_ssize_t i, component, n_seen
    cdef double weight
    for i in range(n):
        if not panel.gaps >> i & 1:
            continue
        n_seen = read_observation(work.job, steps[i], panel.spare)
        for component in range(panel.n_components):
            weight = panel.components[component * PANEL + i]
            panel.components[component * PANEL + i] = 0
            if n_seen == 0 or weight == 0:
                continue
            moments_of(work, component).gapped[0] += weight
            if scorer.family == FULL:
                add_conditional_moments(work, component, panel.spare, weight)
            else:
                add_seen_features(work, component, panel.spare, weight)
