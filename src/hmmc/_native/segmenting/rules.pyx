"""Fixes the boundaries that no model may move: clusters, whitespace, numbers, words, addresses.

Every rule looks a bounded way past what it consumes, so the time is linear on any text.
"""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset, strchr

from hmmc._native.segmenting.characters cimport (
    CONTROL, DIGIT, EMOJI, FLAG, JOINER, LETTER, LINKER, MARK, PREFIX, SPACE, SYMBOL, fold,
)
from hmmc._native.segmenting.work cimport (
    CLAIMED, IN_CLUSTER, JOIN, SPLIT, claim, holds_claimed_cut, is_joined,
)


cdef enum:
    FULL_WIDTH = 0xFEE0  # from an ASCII character to its full-width form
    MAX_MAILBOX = 64  # RFC 5321's limits
    MAX_DOMAIN = 255


cdef void mark_rules(Work* work) noexcept nogil:
    cdef const uint8_t* classes = work.classes
    cdef Py_ssize_t i = 0, length = work.length
    memset(work.marks, 0, length + 1)
    while i < length:
        if classes[i] <= SYMBOL:
            i += 1
        elif classes[i] <= LETTER:
            i = mark_alphanumeric(work, i)
        elif classes[i] == SPACE:
            i = mark_whitespace(work, i)
        else:
            i = mark_cluster(work, i)
    work.marks[0] = SPLIT
    work.marks[length] = SPLIT


cdef void mark_spans(Work* work, const int64_t* spans, Py_ssize_t n_spans) noexcept nogil:
    """Keep (start, end) pairs whole, widened to whole clusters. The earlier of two wins."""
    cdef uint8_t* marks = work.marks
    cdef Py_ssize_t i, start, end
    for i in range(n_spans):
        start, end = spans[2 * i], spans[2 * i + 1]
        if (marks[start] == JOIN | CLAIMED) or (marks[end] == JOIN | CLAIMED):
            continue
        while marks[start] & IN_CLUSTER:
            start -= 1
        while marks[end] & IN_CLUSTER:
            end += 1
        if not holds_claimed_cut(marks, start, end):
            claim(marks, start, end)


cdef inline void mark_token(Work* work, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """Set a span apart from its neighbours, unless a cluster binds it to one."""
    if not is_joined(work.marks[start]):
        work.marks[start] = SPLIT
    if not is_joined(work.marks[end]):
        work.marks[end] = SPLIT


cdef Py_ssize_t mark_cluster(Work* work, Py_ssize_t start) noexcept nogil:
    """Bind the character at `start` to its neighbours; returns the next one to look at.

    These are UAX #29's rules, except that a few ill-formed sequences are bound too.
    """
    cdef const uint8_t* classes = work.classes
    cdef uint8_t kind = classes[start]
    cdef Py_ssize_t end = start + 1
    if kind == CONTROL:
        mark_token(work, start, end)
        return end
    if kind >= MARK and start > 0 and not is_control(work, start - 1):
        work.marks[start] = JOIN | IN_CLUSTER
    cdef bint linked = kind == LINKER
    end += kind == FLAG and classes[end] == FLAG
    while classes[end] >= MARK or (classes[end] == EMOJI and classes[end - 1] == JOINER):
        linked |= classes[end] == LINKER
        end += 1
    memset(work.marks + start + 1, JOIN | IN_CLUSTER, end - start - 1)
    if (linked or classes[end - 1] == PREFIX) and end < work.length and not is_control(work, end):
        work.marks[end] = JOIN | IN_CLUSTER
    if kind == EMOJI or kind == FLAG:
        mark_token(work, start, end)
    elif kind >= MARK and start > 0 and classes[start - 1] == SPACE:
        mark_token(work, end, end)
    return end


cdef inline bint is_control(const Work* work, Py_ssize_t i) noexcept nogil:
    return work.classes[i] == CONTROL or work.chars[i] < 0x20


cdef inline Py_ssize_t mark_whitespace(Work* work, Py_ssize_t start) noexcept nogil:
    cdef Py_ssize_t end = start + 1
    while work.classes[end] == SPACE:
        work.marks[end] = JOIN
        if work.chars[end - 1] == c"\r" and work.chars[end] == c"\n":
            work.marks[end] |= IN_CLUSTER
        end += 1
    mark_token(work, start, end)
    return end


cdef inline Py_ssize_t mark_alphanumeric(Work* work, Py_ssize_t start) noexcept nogil:
    """The model places the ends of a word or a number, as in 2024年, but not those of an address."""
    cdef const uint8_t* classes = work.classes
    cdef uint8_t* marks = work.marks
    cdef Py_ssize_t end = start + 1
    while DIGIT <= classes[end] <= LETTER:
        marks[end] = JOIN
        end += 1
    if classes[end] == SYMBOL:
        end = mark_punctuated(work, start)
    return mark_accents(work, end) if classes[end] >= MARK else end


cdef Py_ssize_t mark_punctuated(Work* work, Py_ssize_t start) noexcept nogil:
    cdef const uint32_t* chars = work.chars + start
    # Punctuation continues a token only at the token's own width: the ， in 100，200 is a comma.
    cdef uint32_t width = FULL_WIDTH if 0xFF01 <= chars[0] <= 0xFF5E else 0
    cdef Py_ssize_t length = url_length(chars, width) or email_length(chars, width)
    if length:
        mark_token(work, start, start + length)
    else:
        length = date_length(chars, work.classes + start)
        length = length or word_length(chars, work.classes + start, width)
    cdef Py_ssize_t i
    for i in range(start + 1, start + length):
        work.marks[i] = JOIN
        # The model knows a comma as a break, and would misjudge the ends of 1,234 by it.
        if work.classes[i] == SYMBOL and i + 1 < start + length and fold(work.chars[i]) != c".":
            work.symbols[i] = work.symbols[i - 1]
    return start + length


cdef Py_ssize_t mark_accents(Work* work, Py_ssize_t start) noexcept nogil:
    """Combining marks do not end a word."""
    cdef Py_ssize_t end = mark_cluster(work, start)
    if work.classes[start - 1] == LETTER and DIGIT <= work.classes[end] <= LETTER:
        work.marks[end] |= JOIN
    return end


cdef inline Py_ssize_t word_length(
    const uint32_t* chars, const uint8_t* classes, uint32_t width
) noexcept nogil:
    """Letters and digits, with the punctuation of 3.14%, 1,234, 12:30, don't and snake_case."""
    cdef Py_ssize_t end = 0, run_start
    cdef uint32_t between
    cdef bint binds = True
    while binds:
        run_start = end
        while DIGIT <= classes[end] <= LETTER:
            end += 1
        if classes[end] != SYMBOL:
            break
        between = fold(chars[end])
        if classes[end - 1] == DIGIT and (between == c"%" or between == 0x2030):
            return end + 1
        if classes[end - 1] == DIGIT and classes[end + 1] == DIGIT:
            binds = between == c"." or between == c"_" or chars[end] == c":" + width or (
                chars[end] == c"," + width
                and end - run_start <= 3
                and count_digits(classes + end + 1, 4) == 3
            )
        elif between == c"'" or between == 0x2019:
            binds = classes[end - 1] == LETTER and classes[end + 1] == LETTER
        else:
            binds = between == c"_" and DIGIT <= classes[end + 1] <= LETTER
        end += binds
    return end


cdef inline Py_ssize_t date_length(const uint32_t* chars, const uint8_t* classes) noexcept nogil:
    """2017-09-01 or 2017/9/1."""
    if count_digits(classes, 5) != 4 or not is_among(fold(chars[4]), b"-/"):
        return 0
    cdef Py_ssize_t month_end = 5 + count_digits(classes + 5, 3)
    if not 6 <= month_end <= 7 or chars[month_end] != chars[4]:
        return 0
    cdef Py_ssize_t end = month_end + 1 + count_digits(classes + month_end + 1, 3)
    if not 1 <= end - month_end - 1 <= 2:
        return 0
    return end - 1 + word_length(chars + end - 1, classes + end - 1, 0)


cdef inline Py_ssize_t url_length(const uint32_t* chars, uint32_t width) noexcept nogil:
    """scheme://... or www...., up to an unopened bracket, less the punctuation at its end."""
    cdef Py_ssize_t i = 0, end = 0, depth = 0
    cdef uint32_t code
    while i < 16 and is_alphanumeric(chars[i] - width):
        i += 1
    if i and starts_with(chars + i, b"://", width):
        i += 3
    elif i == 3 and (starts_with(chars, b"www.", width) or starts_with(chars, b"WWW.", width)):
        i = 4
    else:
        return 0
    while True:
        code = chars[i] - width
        i += 1
        if code == c"(" or code == c"[":
            depth += 1
        elif (code == c")" or code == c"]") and depth:
            depth -= 1
            end = i
        elif is_alphanumeric(code) or is_among(code, b"/=_-~%&#+$@"):
            end = i
        elif not is_among(code, b".,:;!?'*|") or (
            is_among(code, b",;") and starts_with(chars + i, b"http", width)
        ):
            return end


cdef inline Py_ssize_t email_length(const uint32_t* chars, uint32_t width) noexcept nogil:
    cdef Py_ssize_t at = 0, i, end = 0
    cdef bint dotted = False
    cdef uint32_t code
    while at < MAX_MAILBOX and (
        is_alphanumeric(chars[at] - width) or is_among(chars[at] - width, b"._%+-")
    ):
        at += 1
    if at == 0 or chars[at] - width != c"@":
        return 0
    for i in range(at + 1, at + 1 + MAX_DOMAIN):
        code = chars[i] - width
        if is_alphanumeric(code):
            end = i + 1 if dotted else 0
        elif code == c"." and is_alphanumeric(chars[i - 1] - width):
            dotted = True
        elif code != c"-":
            return end
    return 0


cdef inline Py_ssize_t count_digits(const uint8_t* classes, Py_ssize_t most) noexcept nogil:
    cdef Py_ssize_t count = 0
    while count < most and classes[count] == DIGIT:
        count += 1
    return count


cdef inline bint is_alphanumeric(uint32_t code) noexcept nogil:
    return c"0" <= code <= c"9" or c"a" <= (code | 0x20) <= c"z"


cdef inline bint is_among(uint32_t code, const char* members) noexcept nogil:
    return 0x20 < code < 0x7F and strchr(members, code) != NULL


cdef inline bint starts_with(
    const uint32_t* chars, const char* prefix, uint32_t width
) noexcept nogil:
    cdef Py_ssize_t i = 0
    while prefix[i] and chars[i] - width == <uint32_t>prefix[i]:
        i += 1
    return prefix[i] == 0
