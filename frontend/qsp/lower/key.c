/* Indexes. What a key's spelling has of literals is folded now, into a pattern with a hole for each other
 * part, so that no string or tuple need be made to find an item. */
#include "frontend/qsp/lower/lower.h"

enum {
    MOST_HOLES = 32
};

typedef struct Key {
    UnitBuffer pattern;
    IrOperand operands[3 + MOST_HOLES];
    uint32_t holes;
} Key;

static bool is_fixed_text(const QspExpression *part)
{
    if (part->kind != QSP_LITERAL_TEXT)
        return false;
    for (size_t i = 0; i < part->text.length; i++)
        if (part->text.units[i] >= IR_KEY_HOLE)
            return false;
    return true;
}

/* 5.7 reads the variables of an expression that calls before any part of it is worked out. */
static bool can_be_split(const QspUnit *unit, QspExpression *text)
{
    return qsp_is_join(unit, text) && !(unit->legacy && text->calls);
}

/* It may count too many. */
static uint32_t count_holes(const QspUnit *unit, QspExpression *part)
{
    if (!can_be_split(unit, part) && !qsp_is_operation(part, QSP_WORD_TUPLE))
        return !is_fixed_text(part) && part->kind != QSP_LITERAL_NUMBER;
    uint32_t count = 0;
    for (uint32_t i = 0; i < part->count; i++)
        count += count_holes(unit, part->operands[i]);
    return count ? count : 1;
}

static void add_part(QspLowering *lowering, Key *key, QspExpression *part, bool quoted)
{
    Heap *heap = lowering->unit->heap;
    if (is_fixed_text(part)) {
        for (size_t i = 0; i < part->text.length; i++) {
            if (quoted && part->text.units[i] == '\'')
                VECTOR_PUSH(heap, &key->pattern, '\'');
            VECTOR_PUSH(heap, &key->pattern, qsp_upper(part->text.units[i]));
        }
    } else if (part->kind == QSP_LITERAL_NUMBER) {
        qsp_append(heap, &key->pattern, qsp_from_utf8(heap, slice_format(heap, "%d", part->number)));
    } else if (can_be_split(lowering->unit, part)) {
        for (uint32_t i = 0; i < part->count; i++)
            add_part(lowering, key, part->operands[i], quoted);
    } else {
        QspValue value = qsp_lower_whole(lowering, part);
        key->operands[3 + key->holes++] = qsp_as_part(lowering, value, part->scalar);
        VECTOR_PUSH(heap, &key->pattern, quoted ? IR_QUOTED_KEY_HOLE : IR_KEY_HOLE);
    }
}

/* Whether it is written out, and each item is known to be a number or known to be a text. */
static bool is_plain_tuple(const QspExpression *index)
{
    bool is_plain = qsp_is_operation(index, QSP_WORD_TUPLE);
    for (uint32_t i = 0; is_plain && i < index->count; i++)
        is_plain = index->operands[i]->type == QSP_NUMBER || index->operands[i]->type == QSP_TEXT;
    return is_plain;
}

static void add_tuple(QspLowering *lowering, Key *key, const QspExpression *tuple)
{
    Heap *heap = lowering->unit->heap;
    VECTOR_PUSH(heap, &key->pattern, QSP_TUPLE_KEY_MARK);
    for (uint32_t i = 0; i < tuple->count; i++) {
        bool quoted = tuple->operands[i]->type == QSP_TEXT;
        Units quote = quoted ? QSP_UNITS("'") : (Units){0};
        if (i)
            VECTOR_PUSH(heap, &key->pattern, ',');
        qsp_append(heap, &key->pattern, quote);
        add_part(lowering, key, tuple->operands[i], quoted);
        qsp_append(heap, &key->pattern, quote);
    }
    VECTOR_PUSH(heap, &key->pattern, ']');
}

static IrOperand emit_key(QspLowering *lowering, IrOperand table, Key *key, bool adds)
{
    IrOperation plain = adds ? IR_KEY_ADD : IR_KEY_FIND;
    IrOperation joined = adds ? IR_JOINED_KEY_ADD : IR_JOINED_KEY_FIND;
    key->operands[0] = qsp_new_register(lowering, QSP_NUMBER);
    key->operands[1] = table;
    key->operands[2] = qsp_constant(lowering, qsp_buffer_units(&key->pattern));
    ir_emit(&lowering->builder, key->holes ? joined : plain, key->operands, 3 + key->holes);
    VECTOR_FREE(lowering->unit->heap, &key->pattern);
    return key->operands[0];
}

IrOperand qsp_lower_index(QspLowering *lowering, IrOperand table, QspExpression *index, bool adds)
{
    QspType type = qsp_type(lowering->unit, index);
    if ((type == QSP_TEXT || is_plain_tuple(index)) && count_holes(lowering->unit, index) <= MOST_HOLES) {
        Key *key = HEAP_NEW(lowering->unit->heap, Key);
        if (type == QSP_TEXT)
            add_part(lowering, key, index, false);
        else
            add_tuple(lowering, key, index);
        IrOperand item = emit_key(lowering, table, key, adds);
        heap_free(lowering->unit->heap, key, sizeof *key);
        return item;
    }
    IrOperand value = qsp_lower_whole(lowering, index).operand;
    if (type == QSP_NUMBER)
        return value;
    return qsp_builtin(lowering, adds ? "add_key" : "find_key", QSP_NUMBER, IR_OPERANDS(table, value));
}
