// A word for each element of 16 bytes of a row, for a CPU.
//
// Values: ELEMENT, the unsigned type of a pixel's bits, and WORD_LANES.

#define JOIN_NAMES(a, b) a##b
#define JOINED(a, b) JOIN_NAMES(a, b)
#define WIDE(name) JOINED(name, WORD_LANES)

typedef WIDE(uint) Words;

#define load_words(place) WIDE(convert_uint)(WIDE(vload)(0, place))
#define store_words_at(words, place) WIDE(vstore)(words, 0, place)
#define store_elements(words, place) WIDE(vstore)(WIDE(JOINED(convert_, ELEMENT))(words), 0, place)
