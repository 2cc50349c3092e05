/* Matching a folded line against the forms that the editor prints.
 *
 * The names after variables may hold brackets and operators, and are cut short when long, so where an operand
 * ends is known only once the rest of the line fits. The matcher therefore backtracks, within a budget that
 * is in step with the line's length. In a pattern:
 *
 *   $  an operand          #  an integer                  &  an operand, else a name, quoted or not
 *   @  any text, the shortest that fits                   ^  any text, the longest
 *   {a|b}  one of these    _  a blank or the line's end
 *
 * Each but the last makes a capture. Anything else stands for itself, after any blank. */
#ifndef MODVM_FRONTEND_WOLF_READ_PATTERN_H
#define MODVM_FRONTEND_WOLF_READ_PATTERN_H

#include "frontend/wolf/address.h"
#include "frontend/wolf/read/fold.h"

enum {
    WOLF_MOST_CAPTURES = 16
};

typedef struct WolfCapture {
    uint32_t start, end;
    int32_t value; /* a number, an address, or which alternative */
    bool literal, indirect, is_name;
    const char *fault; /* why a well-formed operand names nothing, or NULL */
} WolfCapture;

typedef struct WolfMatcher {
    WolfFolded line;
    uint32_t furthest; /* how far any attempt on this line has got */
    int64_t budget;
    uint32_t count;
    WolfCapture captures[WOLF_MOST_CAPTURES];
} WolfMatcher;

void wolf_matcher_start(Heap *heap, WolfMatcher *matcher, Slice line);
/* Whether the folded text from `start` to `end` fits the whole pattern. */
bool wolf_match(WolfMatcher *matcher, uint32_t start, uint32_t end, const char *pattern);
/* A capture as it was written. */
Slice wolf_original(const WolfMatcher *matcher, WolfCapture capture);

#endif
