/* Threaded code: 32-byte instructions that hold their handler's address, byte offsets and pointers. */
#ifndef MODVM_VM_INSTRUCTION_H
#define MODVM_VM_INSTRUCTION_H

#include "vm/program.h"

/* The operands of the common integer operations have a shape, and each mix of shapes has its own handler:
 * F is an offset in the frame, C an offset in the cells, and I the integer itself. The common references
 * have one too, numbered alike: R is an offset in the frame, G an offset in the slots, and K the constant. */
typedef enum Shape {
    SHAPE_F,
    SHAPE_C,
    SHAPE_I
} Shape;

enum {
    PLACE_SHAPES = 2,
    SOURCE_SHAPES = 3
};

/* Other operands are decoded as they run. One is a constant Value, or a byte offset in the high half under
 * a tag that no constant has. */
typedef uint64_t Operand;

enum {
    OPERAND_REFERENCE = 1,
    OPERAND_RAW = 3,
    OPERAND_SLOT = 6,
    OPERAND_CELL = 7
};

struct Instruction {
    const void *handler;
    union {
        _Alignas(8) const Instruction *target;
        const Operand *list;
        Operand first;
        int64_t wide;
        struct {
            int32_t e, f;
        };
    };
    union {
        struct {
            int32_t a, b;
        };
        Operand second;
    };
    int32_t c;
    /* In a jump, call, return or built-in, fuel. Commands are numbered through the function, and a jump costs
     * its own number less its target's: so straight code pays nothing, and every path still adds up exactly.
     */
    int32_t d;
};

/* An instruction's origin is the index of its IR instruction, shifted left by two, and one of these. */
typedef enum Role {
    ROLE_INNER,
    ROLE_ENTRY, /* prepares the frame */
    ROLE_START, /* the first that its IR instruction became: a task can stop before it */
    ROLE_CALL   /* a caller's frame stands at it */
} Role;

/* clang-format off */
/* Stamp out a handler for each mix of shapes: D stands for a place, F or C, and S for a source, F, C or I. */
#define EACH_D(M, ...) M(__VA_ARGS__, F) M(__VA_ARGS__, C)
#define EACH_S(M, ...) M(__VA_ARGS__, F) M(__VA_ARGS__, C) M(__VA_ARGS__, I)
#define EACH_DD(M, ...) EACH_D(M, __VA_ARGS__, F) EACH_D(M, __VA_ARGS__, C)
#define EACH_DS(M, ...) EACH_S(M, __VA_ARGS__, F) EACH_S(M, __VA_ARGS__, C)
#define EACH_SS(M, ...) EACH_S(M, __VA_ARGS__, F) EACH_S(M, __VA_ARGS__, C) EACH_S(M, __VA_ARGS__, I)
#define EACH_DDS(M, ...) EACH_DS(M, __VA_ARGS__, F) EACH_DS(M, __VA_ARGS__, C)
#define EACH_DSS(M, ...) EACH_SS(M, __VA_ARGS__, F) EACH_SS(M, __VA_ARGS__, C)
#define EACH_SSS(M, ...) EACH_SS(M, __VA_ARGS__, F) EACH_SS(M, __VA_ARGS__, C) EACH_SS(M, __VA_ARGS__, I)
/* Likewise P stands for a reference's place, R or G, and V for its value, R, G or K. */
#define EACH_P(M, ...) M(__VA_ARGS__, R) M(__VA_ARGS__, G)
#define EACH_V(M, ...) M(__VA_ARGS__, R) M(__VA_ARGS__, G) M(__VA_ARGS__, K)
#define EACH_PS(M, ...) EACH_S(M, __VA_ARGS__, R) EACH_S(M, __VA_ARGS__, G)
#define EACH_PV(M, ...) EACH_V(M, __VA_ARGS__, R) EACH_V(M, __VA_ARGS__, G)
#define EACH_VV(M, ...) EACH_V(M, __VA_ARGS__, R) EACH_V(M, __VA_ARGS__, G) EACH_V(M, __VA_ARGS__, K)
#define EACH_DV(M, ...) EACH_V(M, __VA_ARGS__, F) EACH_V(M, __VA_ARGS__, C)
#define EACH_DSDS(M, ...) EACH_DS(M, __VA_ARGS__, F, F) EACH_DS(M, __VA_ARGS__, F, C) EACH_DS(M, __VA_ARGS__, F, I) \
                          EACH_DS(M, __VA_ARGS__, C, F) EACH_DS(M, __VA_ARGS__, C, C) EACH_DS(M, __VA_ARGS__, C, I)

#define EACH_KEYED(M, name) M(name##_FIND) M(name##_ADD) M(name##_GET)

#define EACH_BINARY(EACH, M) \
    EACH(M, ADD) EACH(M, SUBTRACT) EACH(M, MULTIPLY) EACH(M, DIVIDE) EACH(M, REMAINDER) EACH(M, AND) EACH(M, OR) \
    EACH(M, XOR) EACH(M, SHIFT_LEFT) EACH(M, SHIFT_RIGHT) EACH(M, SHIFT_RIGHT_LOGICAL) EACH(M, MINIMUM) \
    EACH(M, MAXIMUM) EACH(M, EQUAL) EACH(M, NOT_EQUAL) EACH(M, LESS) EACH(M, GREATER_EQUAL) EACH(M, GREATER) \
    EACH(M, LESS_EQUAL) EACH(M, ADD_CLAMPED) EACH(M, SUBTRACT_CLAMPED) EACH(M, MULTIPLY_CLAMPED) \
    EACH(M, FINITE_ADD) EACH(M, FINITE_SUBTRACT) EACH(M, FINITE_MULTIPLY) EACH(M, FINITE_DIVIDE) EACH(M, FLOAT_COMPARE)
#define EACH_TEST(EACH, M, name) \
    EACH(M, name##_EQUAL) EACH(M, name##_NOT_EQUAL) EACH(M, name##_LESS) EACH(M, name##_GREATER_EQUAL) \
    EACH(M, name##_GREATER) EACH(M, name##_LESS_EQUAL)

/* The loader turns the other two tests into these. */
#define EACH_JUMP(EACH, M, name) \
    EACH(M, name##_EQUAL) EACH(M, name##_NOT_EQUAL) EACH(M, name##_LESS) EACH(M, name##_GREATER_EQUAL) \
    EACH(M, name##_BELOW) EACH(M, name##_NOT_BELOW)

/* By the number of arguments, and then for a raw register as the result. */
#define EACH_BUILTIN(M) M(BUILTIN_0) M(BUILTIN_1) M(BUILTIN_2) M(BUILTIN_3) M(BUILTIN_4) M(BUILTIN_MANY) \
    M(BUILTIN_0_F) M(BUILTIN_1_F) M(BUILTIN_2_F) M(BUILTIN_3_F) M(BUILTIN_4_F) M(BUILTIN_MANY_F)

/* Every handler; Hn is given its name and n shapes. The interpreter says what each does with its fields. */
#define HANDLERS(H0, H1, H2, H3, H4) \
    EACH_DS(H2, MOVE) EACH_DSDS(H4, MOVE_TWO) EACH_BINARY(EACH_DDS, H3) EACH_DDS(H3, MULTIPLY_ADD) \
    EACH_DD(H2, DIVIDE_BY_SHIFT) EACH_DD(H2, REMAINDER_BY_MASK) \
    EACH_DD(H2, DIVIDE_BY_RECIPROCAL) EACH_DD(H2, REMAINDER_BY_RECIPROCAL) H0(EVALUATE) \
    EACH_DD(H2, INTEGER_TO_FLOAT) EACH_DD(H2, FLOAT_TO_INTEGER) EACH_DS(H2, LOAD_REGISTER) EACH_SS(H2, STORE_REGISTER) \
    H0(JUMP) EACH_JUMP(EACH_DS, H2, JUMP) H0(LOOP) EACH_JUMP(EACH_DS, H2, LOOP) \
    EACH_D(H1, JUMP_NO_BITS) EACH_D(H1, JUMP_ANY_BITS) EACH_TEST(EACH_DSS, H3, STEP) \
    EACH_D(H1, ADD_AND_COUNT_DOWN) EACH_DS(H2, MOVE_AND_JUMP) EACH_DDS(H3, ADD_AND_JUMP) H0(FILL) \
    EACH_VV(H2, JUMP_TEXT) EACH_V(H1, JUMP_KIND) EACH_V(H1, JUMP_OTHER_KIND) \
    H0(SWITCH_DENSE) H0(SWITCH_INTEGER) H0(SWITCH_TEXT) \
    EACH_DS(H2, LOAD_CELL) EACH_SS(H2, STORE_CELL) H0(LOAD) H0(STORE) \
    EACH_DSS(H3, TABLE_GET_RAW) EACH_SSS(H3, TABLE_SET_RAW) EACH_DSS(H3, TABLE_LOAD_RAW) \
    EACH_SSS(H3, TABLE_STORE_RAW) EACH_DSS(H3, TABLE_FIND) EACH_DS(H2, TABLE_LENGTH) \
    EACH_SS(H2, JUMP_ITEM) EACH_SS(H2, JUMP_ITEM_TEXT) EACH_SSS(H3, TABLE_ADD) EACH_S(H1, TABLE_SET_SUM) \
    EACH_SSS(H3, ITEM_SUM) \
    EACH_DSS(H3, FOUND_LOAD) EACH_SSS(H3, FOUND_STORE) EACH_DSS(H3, INNER_LOAD) EACH_SSS(H3, INNER_STORE) \
    EACH_SS(H2, TABLE_GET) EACH_SS(H2, TABLE_GET_TEXT) EACH_SS(H2, TABLE_SET) EACH_SS(H2, TABLE_SET_TAKING) \
    EACH_SS(H2, TABLE_LOAD) EACH_SS(H2, TABLE_STORE) H0(TABLE_APPEND) EACH_DS(H2, KEY_FIND) EACH_DS(H2, KEY_ADD) \
    EACH_PV(H2, COPY) EACH_P(H1, TAKE) EACH_PS(H2, BOX) EACH_DV(H2, UNBOX) \
    H0(JOIN) H0(APPEND) EACH_DV(H2, TEXT_LENGTH) H0(TEXT_COMPARE) \
    H0(ENTER) H0(CALL) H0(CALL_SELF) H0(CALL_INDIRECT) H0(CATCH) H0(RELEASE_AND_RETURN) H0(RETURN) EACH_S(H1, RETURN_VALUE) H0(FINISH) \
    EACH_BUILTIN(H0) H0(BUILTIN_RETAINING) H0(OBSERVE) H0(ANNOUNCE) H0(COUNT) H0(UNWIND) H0(TRAP) \
    H0(JOINED_KEY_FIND) H0(JOINED_KEY_ADD) EACH_KEYED(H0, CONSTANT_KEY) EACH_KEYED(H0, LINE_KEY) \
    EACH_KEYED(H0, GRID_KEY) EACH_KEYED(H0, CUBE_KEY) EACH_KEYED(H0, SPELT_KEY) \
    H0(JUMP_SAME_ITEM) H0(JUMP_OTHER_ITEM) EACH_DSS(H3, ITEM_LENGTH) H0(TEXT_PART) H0(TEXT_LETTER) H0(JUMP_LETTER_CONSTANT) H0(JUMP_LETTER_REFERENCE) \
    EACH_DSS(H3, SHORTCUT) \
    EACH_D(H1, READ_PLACE) EACH_D(H1, READ_PLACE_BY_MORE) EACH_S(H1, WRITE_PLACE) EACH_S(H1, WRITE_PLACE_BY_MORE) \
    EACH_D(H1, UNDO_MARK) H0(UNDO_SAVE) EACH_SS(H2, UNDO_HIDE) H0(UNDO_REVEAL) EACH_S(H1, UNDO_TO)

#define HANDLER_0(name) HANDLER_##name,
#define HANDLER_1(name, a) HANDLER_##name##_##a,
#define HANDLER_2(name, a, b) HANDLER_##name##_##a##b,
#define HANDLER_3(name, a, b, c) HANDLER_##name##_##a##b##c,
#define HANDLER_4(name, a, b, c, d) HANDLER_##name##_##a##b##c##d,
typedef enum Handler { HANDLERS(HANDLER_0, HANDLER_1, HANDLER_2, HANDLER_3, HANDLER_4) } Handler;
/* clang-format on */

typedef struct Interpreter {
    const void *const *handlers;
    const Instruction *finish; /* where a task's first routine returns to */
} Interpreter;

const Interpreter *interpreter(void);

#endif
