/* The numbers that version 1 of modules and snapshots stores. A new member takes a new number. */
#include "runtime/core/runtime.h"
#include "vm/instruction.h"
#include "vm/store/undo.h"

#include <criterion/criterion.h>

typedef struct Wire {
    const char *name;
    int is, stored;
} Wire;

/* clang-format off */
#define WIRE(member, stored) {#member, member, stored}

static const Wire wires[] = {
    WIRE(IR_NOTHING, 0), WIRE(IR_MOVE, 1), WIRE(IR_ADD, 2), WIRE(IR_SUBTRACT, 3), WIRE(IR_MULTIPLY, 4),
    WIRE(IR_DIVIDE, 5), WIRE(IR_REMAINDER, 6), WIRE(IR_AND, 7), WIRE(IR_OR, 8), WIRE(IR_XOR, 9),
    WIRE(IR_SHIFT_LEFT, 10), WIRE(IR_SHIFT_RIGHT, 11), WIRE(IR_SHIFT_RIGHT_LOGICAL, 12),
    WIRE(IR_MINIMUM, 13), WIRE(IR_MAXIMUM, 14), WIRE(IR_EQUAL, 15), WIRE(IR_NOT_EQUAL, 16),
    WIRE(IR_LESS, 17), WIRE(IR_GREATER_EQUAL, 18), WIRE(IR_GREATER, 19), WIRE(IR_LESS_EQUAL, 20),
    WIRE(IR_ADD_CLAMPED, 21), WIRE(IR_SUBTRACT_CLAMPED, 22), WIRE(IR_MULTIPLY_CLAMPED, 23),
    WIRE(IR_SCALE_CLAMPED, 24), WIRE(IR_FLOAT_ADD, 25), WIRE(IR_FLOAT_SUBTRACT, 26),
    WIRE(IR_FLOAT_MULTIPLY, 27), WIRE(IR_FLOAT_DIVIDE, 28), WIRE(IR_FLOAT_COMPARE, 29),
    WIRE(IR_INTEGER_TO_FLOAT, 30), WIRE(IR_FLOAT_TO_INTEGER, 31), WIRE(IR_JUMP, 32),
    WIRE(IR_JUMP_EQUAL, 33), WIRE(IR_JUMP_NOT_EQUAL, 34), WIRE(IR_JUMP_LESS, 35),
    WIRE(IR_JUMP_GREATER_EQUAL, 36), WIRE(IR_JUMP_GREATER, 37), WIRE(IR_JUMP_LESS_EQUAL, 38),
    WIRE(IR_JUMP_BELOW, 39), WIRE(IR_JUMP_NOT_BELOW, 40), WIRE(IR_JUMP_SAME_TEXT, 41),
    WIRE(IR_JUMP_OTHER_TEXT, 42), WIRE(IR_JUMP_KIND, 43), WIRE(IR_JUMP_OTHER_KIND, 44), WIRE(IR_SWITCH, 45),
    WIRE(IR_LOAD, 46), WIRE(IR_STORE, 47), WIRE(IR_TABLE_GET, 48), WIRE(IR_TABLE_GET_TEXT, 49),
    WIRE(IR_TABLE_SET, 50), WIRE(IR_TABLE_LOAD, 51), WIRE(IR_TABLE_STORE, 52), WIRE(IR_TABLE_LENGTH, 53),
    WIRE(IR_TABLE_FIND, 54), WIRE(IR_TABLE_APPEND, 55), WIRE(IR_KEY_FIND, 56), WIRE(IR_KEY_ADD, 57),
    WIRE(IR_JOIN, 58), WIRE(IR_APPEND, 59), WIRE(IR_TEXT_LENGTH, 60), WIRE(IR_TEXT_COMPARE, 61),
    WIRE(IR_CALL, 62), WIRE(IR_CALL_INDIRECT, 63), WIRE(IR_BUILTIN, 64), WIRE(IR_RETURN, 65),
    WIRE(IR_UNDO_MARK, 66), WIRE(IR_UNDO_SAVE, 67), WIRE(IR_UNDO_HIDE, 68), WIRE(IR_UNDO_REVEAL, 69),
    WIRE(IR_UNDO_TO, 70), WIRE(IR_UNWIND, 71), WIRE(IR_TRAP, 72),

    WIRE(IR_ABSENT, 0), WIRE(IR_RAW, 1), WIRE(IR_CELL, 2), WIRE(IR_INTEGER, 3), WIRE(IR_FUNCTION, 4),
    WIRE(IR_TABLE, 5), WIRE(IR_REFERENCE, 6), WIRE(IR_SLOT, 7), WIRE(IR_TEXT, 8), WIRE(IR_NO_VALUE, 9),
    WIRE(IR_STORE_RANGE, 10), WIRE(IR_RAW_RANGE, 11), WIRE(IR_REFERENCE_RANGE, 12), WIRE(IR_LABEL, 13),
    WIRE(IR_IMPORT, 14),

    WIRE(IR_VARIABLE_CELLS, 0), WIRE(IR_VARIABLE_SLOTS, 1), WIRE(IR_VARIABLE_TABLE, 2),
    WIRE(IR_VARIABLE_INSTANCE_CELLS, 3),

    WIRE(IR_CLASS_RAW, 0), WIRE(IR_CLASS_REFERENCE, 1),

    WIRE(VALUE_NOTHING, 0), WIRE(VALUE_INTEGER, 1), WIRE(VALUE_STRING, 2), WIRE(VALUE_TUPLE, 3),

    WIRE(TASK_READY, 0), WIRE(TASK_RUNNING, 1), WIRE(TASK_WAITING, 2), WIRE(TASK_FINISHED, 3),
    WIRE(TASK_FAILED, 4), WIRE(TASK_KILLED, 5),

    WIRE(ROLE_INNER, 0), WIRE(ROLE_ENTRY, 1), WIRE(ROLE_START, 2), WIRE(ROLE_CALL, 3),

    WIRE(UNDO_CELL, 0), WIRE(UNDO_SLOT, 1), WIRE(UNDO_HIDE, 2), WIRE(UNDO_REVEAL, 3),

    WIRE(ACTIVATION_SCHEDULED, 0), WIRE(ACTIVATION_LINKED, 1), WIRE(ACTIVATION_DIRECT, 2),

    WIRE(REPLY_NONE, 0), WIRE(REPLY_PENDING, 1), WIRE(REPLY_ANSWERED, 2), WIRE(REPLY_FAILED, 3),

    WIRE(SWEEP_NONE, 0), WIRE(SWEEP_START, 1), WIRE(SWEEP_FRAMES, 2), WIRE(SWEEP_SETTLE, 3),
    WIRE(SWEEP_FINISH, 4),

    WIRE(IR_LAST_USE, 1)};
/* clang-format on */

Test(formats, wire_numbers_are_as_released)
{
    for (const Wire *wire = wires; wire < wires + COUNT_OF(wires); wire++)
        cr_expect_eq(wire->is, wire->stored, "%s is %d, but is stored as %d", wire->name, wire->is,
                     wire->stored);
}

Test(formats, values_are_written_as_released)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Value text = string_from_bytes(heap, SLICE("ab"));
    const Value items[] = {NO_VALUE, integer_value(-2), text, text};
    SnapshotWriter writer = {.bytes.heap = heap};
    snapshot_write_value(&writer, tuple_from_values(heap, items, COUNT_OF(items)));
    /* A tuple of 4: nothing; the integer -2; a string of 2; object 0 again. */
    cr_expect(slice_equal(buffer_slice(&writer.bytes.buffer), SLICE("\3\4\0\1\3\2\2ab\4\0")));
    heap_destroy(heap);
}
