/* Regular expressions for every dialect, through PCRE2, under the VM's heap and fuel.
 *
 * A VM compiles a pattern once and keeps it. All patterns share one block for backtracking, which is given
 * back when a search has made it large. */
#ifndef MODVM_RUNTIME_CORE_PATTERNS_PATTERNS_H
#define MODVM_RUNTIME_CORE_PATTERNS_PATTERNS_H

#include "runtime/dialect.h"

typedef struct Pattern Pattern;
typedef struct Patterns Patterns;

/* A dialect's way of writing patterns. It is a constant, since its address tells it from the others. */
typedef struct PatternSyntax {
    /* Optional. Rewrites a pattern for PCRE2, with a callout wherever matching can resume after a failure.
     * Gives NULL, or what is wrong. Without it, each item of the pattern gets a callout. */
    const char *(*translate)(Heap *heap, UnitBuffer *output, Units pattern);
    bool unicode_classes; /* \w, \d and \b know more than ASCII */
    bool repeated_names;  /* several groups may have one name */
    const char *fault_code, *limit_code;
} PatternSyntax;

/* Gives NULL after failing. The pattern holds until the next call. */
const Pattern *pattern_compile(Model *model, const PatternSyntax *syntax, Value text);
/* Not counting the whole match, which is group 0. */
uint32_t pattern_group_count(const Pattern *pattern);

typedef enum PatternAnchor {
    PATTERN_ANYWHERE,
    PATTERN_ADVANCING, /* anywhere, but not empty at the start */
    PATTERN_AT_START,
    PATTERN_TO_END /* from the start to the end of the text */
} PatternAnchor;

/* One pattern, and any number of texts in turn. A VM has one search under way at most. */
typedef struct PatternSearch {
    Model *model;
    const Pattern *pattern;
    Units text;     /* as it was given */
    Value mended;   /* its copy with no half surrogate pairs, if it has any */
    int groups_set; /* by the last match */
    uint64_t work_at_start;
} PatternSearch;

PatternSearch pattern_begin_search(Model *model, const Pattern *pattern);
/* The text is borrowed until the next one, or the search's end. */
void pattern_search_in(PatternSearch *search, Value text);
/* Whether there is a match from `start` on. It fails where this match, or all that the VM has done since the
 * search began, is past the limit of steps. */
bool pattern_find(PatternSearch *search, size_t start, PatternAnchor anchor);
/* That group of the last match, within `search->text`. Its `units` are NULL if it took no part. */
Units pattern_group(const PatternSearch *search, uint32_t group);
void pattern_end_search(PatternSearch *search);

#endif
