/* The literal texts that a pattern's matches must start with.
 *
 * PCRE2 looks ahead for one unit only, and takes all those above 255 for the same, so in Russian or Japanese
 * text it tries a match at every letter. Most patterns in games start with a word or a tag, and most texts
 * lack it. */
#ifndef MODVM_RUNTIME_CORE_PATTERNS_STARTS_H
#define MODVM_RUNTIME_CORE_PATTERNS_STARTS_H

#include "ir/base/slice.h"

enum {
    MOST_PATTERN_STARTS = 6,
    LONGEST_PATTERN_START = 8
};

typedef struct PatternStart {
    uint16_t length;
    uint16_t units[LONGEST_PATTERN_START];
} PatternStart;

typedef struct PatternStarts {
    uint16_t count; /* 0 where a match may start with anything */
    PatternStart items[MOST_PATTERN_STARTS];
} PatternStarts;

/* `pattern` is one that PCRE2 has compiled, with no option that changes what a literal matches. */
PatternStarts pattern_starts_of(Units pattern);
/* Where the first of them lies at or after `from`, or the text's length. There must be at least one. */
size_t pattern_starts_find(const PatternStarts *starts, Units text, size_t from);

#endif
