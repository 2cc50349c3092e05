/* Numbers, and the scales of [distances] and <angles>. */
#ifndef MODVM_FRONTEND_COB_READ_LITERAL_H
#define MODVM_FRONTEND_COB_READ_LITERAL_H

#include "frontend/cob/script.h"

enum {
    BOS_LARGEST_SCALE = 1 << 24
};

typedef struct BosNumber {
    uint64_t whole;
    Slice fraction; /* the digits after the point */
    bool negative;
} BosNumber;

typedef enum BosMeasure {
    BOS_DISTANCE,
    BOS_ANGLE,
    BOS_DECIMAL, /* with no brackets, and not whole */
    BOS_MEASURE_COUNT
} BosMeasure;

/* Until the unit's reading is chosen, the `second` of a PUSH_CONSTANT is 1 + the index of its literal, or 0.
 */
typedef struct BosLiteral {
    BosMeasure measure;
    BosNumber number;
    CobSpot spot;
} BosLiteral;

typedef struct BosScale {
    uint32_t numerator, denominator;
    bool nearest; /* else toward zero */
} BosScale;

/* Decimal or 0x, and below 2^32. */
bool bos_read_number(Slice text, BosNumber *number);
/* Exact, however many digits there are. Halves go to the even side. */
int64_t bos_scale_number(BosNumber number, BosScale scale);
double bos_real_number(BosNumber number);
/* "182" or "65536/360". */
bool bos_read_scale(const char *text, BosScale *scale);

#endif
