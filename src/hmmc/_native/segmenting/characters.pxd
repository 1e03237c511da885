from libc.stdint cimport uint8_t, uint32_t


cdef enum:
    PLAIN  # Chinese characters, and whatever else only the model can place
    SYMBOL
    DIGIT
    LETTER
    EMOJI
    FLAG  # a regional indicator, half of a flag
    PREFIX  # belongs with the next character
    CONTROL
    SPACE
    MARK  # belongs with the previous character, as do the classes below
    LINKER  # also binds the next consonant
    JOINER  # also binds the next emoji

cdef enum:
    BMP_SIZE = 0x10000

cdef const uint8_t* bmp_classes() noexcept nogil
cpdef uint8_t class_of(uint32_t code) noexcept nogil
cpdef uint32_t fold(uint32_t code) noexcept nogil
