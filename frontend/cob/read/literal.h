/* Numbers, and the scales of [distances] and <angles>. */
#ifndef MODVM_FRONTEND_COB_READ_LITERAL_H
#define MODVM_FRONTEND_COB_READ_LITERAL_H

#include "frontend/cob/project/previous.h"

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
    BOS_MEASURE_COUNT
} BosMeasure;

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
/* "182" or "65536/360". */
bool bos_read_scale(const char *text, BosScale *scale);

/* Chooses the unit's scales, and gives their value to the PUSH_CONSTANTs whose `second` is 1 + an index of
 * `literals`. */
void bos_scale_literals(CobFile *file, const BosLiteral *literals, const CobPrevious *previous);

#endif
