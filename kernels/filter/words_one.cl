// One 32-bit word at a time, for a GPU. Values: ELEMENT, the unsigned type of a pixel's bits.

typedef uint Words;

#define WORD_LANES 1
#define load_words(place) ((Words) * (place))
#define store_words_at(words, place) (*(place) = (words))
#define store_elements(words, place) (*(place) = (words))
