/* What a source's constants are worth. Compilers differ in their scales, in how they round, and in whether
 * they work out `[4] * 50 / 100` beforehand. So code is compared by the values of its constant expressions.
 */
#ifndef MODVM_FRONTEND_COB_PROJECT_READING_H
#define MODVM_FRONTEND_COB_PROJECT_READING_H

#include "frontend/cob/read/literal.h"

/* Until the reading is chosen, the `second` of an operator that some compiler groups otherwise. */
enum {
    BOS_DISPUTED = -1
};

typedef struct BosReading {
    const BosLiteral *literals;
    BosScale scales[BOS_MEASURE_COUNT];
    bool folds_reals; /* as BARScriptCompiler 1.1 does, rounding only the result */
} BosReading;

/* The code of a constant expression. */
typedef struct CobConstant {
    uint32_t start, end;
} CobConstant;

/* `reading` is NULL for code that has no literals left. */
static inline const BosLiteral *bos_literal_of(const BosReading *reading, const CobInstruction *instruction)
{
    return reading && instruction->opcode == COB_PUSH_CONSTANT && instruction->second > 0
               ? &reading->literals[instruction->second - 1]
               : NULL;
}

/* The longest that starts with the PUSH_CONSTANT at `start`. */
CobConstant cob_constant_at(const CobFile *file, uint32_t start);
int32_t cob_constant_value(const CobFile *file, CobConstant constant, const BosReading *reading);
/* Gives each literal its value. */
void bos_apply_reading(CobFile *file, const BosReading *reading);

/* A statement is the code up to an instruction that pushes nothing. */
typedef struct CobStatement {
    uint32_t end;
    uint64_t exact;                 /* a hash of its tree, less the last instruction's inline operands */
    uint64_t loose;                 /* leaves out where each operator stands */
    const CobInstruction *grouping; /* the last that is disputed, or NULL */
    const BosLiteral *decimal;      /* the last, or NULL */
} CobStatement;

/* Numbers statics in the order of their first use, so that two files may declare them in any order. */
typedef struct CobRenaming {
    uint32_t *numbers; /* by static: from 1, or 0 before its use */
    uint32_t count;
} CobRenaming;

/* `renaming` may be NULL. */
CobStatement cob_read_statement(const CobFile *file, uint32_t at, const BosReading *reading,
                                CobRenaming *renaming);

#endif
