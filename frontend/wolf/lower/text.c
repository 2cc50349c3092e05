/* Strings: the escapes in them, 文字列操作, and tests of them. */
#include "frontend/wolf/lower/lower.h"
#include "frontend/wolf/read/escape.h"

enum {
    MOST_PARTS = 200 /* of one instruction */
};

static void add_part(WolfLowering *lowering, WolfParts *parts, IrOperand part)
{
    if (parts->count == MOST_PARTS) {
        parts->items[0] = wolf_join(lowering, *parts);
        parts->count = 1;
    }
    VECTOR_PUSH(lowering->project->heap, parts, part);
}

static IrOperand lower_escape(WolfLowering *lowering, Slice *text);

/* An index is digits, or a name's letters, and escapes, side by side. */
static IrOperand lower_index(WolfLowering *lowering, Slice *text, bool is_name)
{
    WolfParts parts = {0};
    while (text->bytes[0] != ']' && text->bytes[0] != ':') {
        Slice digits = {text->bytes, wolf_plain_index_length(*text, is_name)};
        int64_t number;
        *text = slice_after(*text, digits.length);
        if (!digits.length)
            add_part(lowering, &parts, lower_escape(lowering, text));
        else if (!is_name && !parts.count && text->bytes[0] != '\\' &&
                 slice_to_integer(digits, INT32_MIN, INT32_MAX, &number))
            return ir_integer((int32_t)number);
        else
            add_part(lowering, &parts, ir_text(lowering->module, digits));
    }
    if (is_name)
        return VALUE_FROM("text", wolf_join(lowering, parts));
    return wolf_as_number(lowering, parts.count == 1 ? parts.items[0] : wolf_join(lowering, parts));
}

/* The text starts with an escape that wolf_skip_escape() accepts, which bounds the recursion. */
static IrOperand lower_escape(WolfLowering *lowering, Slice *text)
{
    WolfEscape escape = {0};
    IrOperand indexes[3];
    size_t count = 0;
    wolf_take_escape_start(text, &escape);
    for (bool closed = false; !closed && count < COUNT_OF(indexes); *text = slice_after(*text, 1)) {
        indexes[count] = lower_index(lowering, text, escape.is_named && count == 0);
        count++;
        closed = text->bytes[0] == ']';
    }
    if (escape.database == WOLF_XY_ARRAYS && count < 3)
        return wolf_builtin(lowering, ir_new_reference(lowering->builder), "array-text", indexes, count);
    if (escape.database != WOLF_NONE && count < 3)
        return VALUE_FROM("name", ir_integer(escape.database), ir_integer((int32_t)count - 1), indexes[0],
                          indexes[count - 1]);
    WolfVariable variable;
    IrOperand address = escape.base
                            ? ir_binary(lowering->builder, IR_ADD, indexes[0], ir_integer(escape.base))
                            : ir_integer(0);
    if (escape.database == WOLF_XY_ARRAYS)
        variable = wolf_variable_in_array(indexes);
    else if (escape.database != WOLF_NONE)
        variable = wolf_variable_in_cell(lowering, escape.database, indexes);
    else if (address.kind == IR_INTEGER)
        variable = wolf_variable_at(lowering, address.value);
    else
        variable = wolf_variable_through(lowering, address, 0);
    return wolf_read_value(lowering, &variable);
}

static void flush_plain(WolfLowering *lowering, WolfParts *parts, Buffer *plain)
{
    if (plain->count)
        add_part(lowering, parts, ir_text(lowering->module, buffer_slice(plain)));
    plain->count = 0;
}

/* Takes the escape that the text starts with, if it does, and gives its value. */
static bool take_value(WolfLowering *lowering, Slice *text, WolfTemplate use, IrOperand *value)
{
    size_t marks = use == WOLF_AS_PATTERN ? 2 : 0;
    if (marks && !slice_starts_with(*text, SLICE("<<")))
        return false;
    Slice escape = slice_after(*text, marks);
    Slice rest = escape;
    if (!wolf_skip_escape(&rest) || (marks && !slice_starts_with(rest, SLICE(">>"))))
        return false;
    *value = lower_escape(lowering, &escape);
    *text = slice_after(rest, marks);
    return true;
}

WolfParts wolf_template_parts(WolfLowering *lowering, Slice text, WolfTemplate use)
{
    Heap *heap = lowering->project->heap;
    WolfParts parts = {0};
    Buffer plain = {0};
    while (text.length) {
        const char *mark = memchr(text.bytes, use == WOLF_AS_PATTERN ? '<' : '\\', text.length);
        size_t length = mark ? (size_t)(mark - text.bytes) : text.length;
        IrOperand value;
        if (!length && take_value(lowering, &text, use, &value)) {
            flush_plain(lowering, &parts, &plain);
            add_part(lowering, &parts, value);
            continue;
        }
        bool doubled = !length && slice_starts_with(text, SLICE("\\\\"));
        length += !length + doubled;
        buffer_append(heap, &plain, (Slice){text.bytes, length - (doubled && use == WOLF_TO_STORE)});
        text = slice_after(text, length);
    }
    flush_plain(lowering, &parts, &plain);
    VECTOR_FREE(heap, &plain);
    return parts;
}

static void emit_parts(WolfLowering *lowering, IrOperation operation, IrOperand target, WolfParts parts)
{
    IrOperand operands[MOST_PARTS + 1] = {target};
    for (uint32_t i = 0; i < parts.count; i++)
        operands[i + 1] = parts.items[i];
    ir_emit(lowering->builder, operation, operands, parts.count + 1);
}

IrOperand wolf_join(WolfLowering *lowering, WolfParts parts)
{
    if (parts.count < 2)
        return parts.count ? wolf_as_string(lowering, parts.items[0]) : ir_text(lowering->module, SLICE(""));
    IrOperand text = wolf_new_string(lowering);
    emit_parts(lowering, IR_JOIN, text, parts);
    return text;
}

IrOperand wolf_template(WolfLowering *lowering, Slice text, WolfTemplate use)
{
    return wolf_join(lowering, wolf_template_parts(lowering, text, use));
}

static bool is_slot(const WolfVariable *variable)
{
    return variable->storage == WOLF_IN_STORE && variable->is_text;
}

void wolf_append(WolfLowering *lowering, const WolfVariable *target, WolfParts parts)
{
    if (wolf_append_in_place(lowering, target, parts))
        return;
    IrOperand text = wolf_read_string(lowering, target);
    emit_parts(lowering, IR_APPEND, text, parts);
    wolf_write(lowering, target, text);
}

static void assign_parts(WolfLowering *lowering, const WolfVariable *target, WolfParts parts)
{
    if (!is_slot(target) || parts.count < 2) {
        wolf_write(lowering, target, wolf_join(lowering, parts));
        return;
    }
    /* s = "\s[n]…" is how many authors append. */
    if (ir_same(parts.items[0], target->operand))
        emit_parts(lowering, IR_APPEND, target->operand, (WolfParts){parts.items + 1, parts.count - 1, 0});
    else
        emit_parts(lowering, IR_JOIN, target->operand, parts);
    wolf_write(lowering, target, target->operand);
}

typedef struct TextSource {
    bool is_variable;
    bool is_cut; /* where it lies, so that a long one is not copied each time */
    WolfVariable variable;
    WolfParts parts;
} TextSource;

static TextSource lower_source(WolfLowering *lowering, const WolfVariable *target, int32_t operation)
{
    int32_t kind = BITS(WOLF_SET_TEXT_SOURCE);
    TextSource source = {.is_variable = kind == WOLF_FROM_VARIABLE || kind == WOLF_FROM_POINTER};
    if (source.is_variable) {
        source.variable = wolf_variable(lowering, 2, kind == WOLF_FROM_POINTER);
        source.is_cut = wolf_text_is_cut(operation) &&
                        (is_slot(&source.variable) || source.variable.storage == WOLF_AT_ADDRESS);
        if (!source.is_cut || is_slot(&source.variable))
            add_part(lowering, &source.parts, wolf_read_string(lowering, &source.variable));
    } else if (kind == WOLF_FROM_KEYBOARD) {
        IrOperand start = BITS(WOLF_SET_TEXT_REWRITES) ? wolf_read_string(lowering, target)
                                                       : ir_text(lowering->module, SLICE(""));
        add_part(lowering, &source.parts, VALUE_FROM("input", start, wolf_operand(lowering, 2)));
    } else {
        source.parts =
            wolf_template_parts(lowering, wolf_string(lowering->command, 0),
                                operation >= WOLF_TEXT_SUBSTITUTE ? WOLF_AS_PATTERN : WOLF_TO_STORE);
    }
    return source;
}

static IrOperand second_text(WolfLowering *lowering, int32_t operation)
{
    const WolfCommand *command = lowering->command;
    /* A mark is the last string, whether or not the source has one. */
    uint32_t index = operation == WOLF_TEXT_CUT_TO && command->string_count == 1 ? 0 : 1;
    return wolf_template(lowering, wolf_string(command, index), WOLF_TO_STORE);
}

static void cut_in_place(WolfLowering *lowering, const WolfVariable *target, int32_t operation,
                         const WolfVariable *source, IrOperand mark)
{
    IrOperand piece = is_slot(target) ? target->operand : wolf_new_string(lowering);
    IrOperand slot = ir_integer(source->operand.index == lowering->texts.index ? source->operand.value
                                                                               : ~source->operand.value);
    if (!is_slot(source))
        wolf_builtin(lowering, piece, "cut-address",
                     IR_OPERANDS(ir_integer(operation), source->operand, ir_integer(lowering->event), mark));
    else if (operation == WOLF_TEXT_CUT_FIRST)
        wolf_builtin(lowering, piece, "cut-letter", &slot, 1);
    else
        wolf_builtin(lowering, piece, "cut-slot", IR_OPERANDS(ir_integer(operation), slot, mark));
    if (is_slot(source))
        wolf_write(lowering, source, source->operand);
    wolf_write(lowering, target, piece);
}

static void lower_cut(WolfLowering *lowering, const WolfVariable *target, int32_t operation,
                      const TextSource *source)
{
    IrOperand mark = second_text(lowering, operation);
    if (source->is_cut) {
        cut_in_place(lowering, target, operation, &source->variable, mark);
        return;
    }
    IrOperand text = wolf_join(lowering, source->parts);
    IrOperand piece = STRING_FROM("text-piece", ir_integer(operation), text, mark);
    if (source->is_variable && operation != WOLF_TEXT_COPY_LINE)
        wolf_write(lowering, &source->variable, STRING_FROM("text-rest", ir_integer(operation), text, mark));
    wolf_write(lowering, target, piece);
}

static void lower_file(WolfLowering *lowering, const WolfVariable *target, int32_t operation, IrOperand path)
{
    static const char *const names[] = {[WOLF_TEXT_READ_FILE] = "read-file",
                                        [WOLF_TEXT_WRITE_FILE] = "write-file",
                                        [WOLF_TEXT_LIST_FILES] = "list-files",
                                        [WOLF_TEXT_READ_ENCRYPTED] = "read-encrypted",
                                        [WOLF_TEXT_WRITE_ENCRYPTED] = "write-encrypted",
                                        [WOLF_TEXT_READ_BASE64] = "read-base64",
                                        [WOLF_TEXT_WRITE_BASE64] = "write-base64"};
    IrOperand name = ir_text(lowering->module, slice_of(names[operation]));
    if (names[operation][0] == 'w')
        DO("host", name, path, wolf_read_string(lowering, target));
    else
        wolf_write(lowering, target, wolf_as_string(lowering, VALUE_FROM("host", name, path)));
}

static void lower_edit(WolfLowering *lowering, const WolfVariable *target, int32_t operation, IrOperand text)
{
    IrOperand second = second_text(lowering, operation);
    IrOperand old = wolf_read_string(lowering, target);
    wolf_write(lowering, target,
               VALUE_FROM(operation >= WOLF_TEXT_SUBSTITUTE ? "text-match" : "text-edit",
                          ir_integer(operation), old, text, second));
}

void wolf_lower_set_text(WolfLowering *lowering)
{
    int32_t operation = BITS(WOLF_SET_TEXT_OPERATION) + 16 * BITS(WOLF_SET_TEXT_SIXTEENS);
    if (operation >= WOLF_TEXT_OPERATION_COUNT || BITS(WOLF_SET_TEXT_SOURCE) > WOLF_FROM_KEYBOARD) {
        wolf_fault(lowering, WOLF_FAULT_UNSUPPORTED,
                   "this 文字列操作 has an operation that is not supported (flags %d)",
                   wolf_number(lowering->command, 1));
        return;
    }
    WolfVariable target = wolf_variable(lowering, 0, BITS(WOLF_SET_TEXT_INDIRECT));
    TextSource source = lower_source(lowering, &target, operation);
    if (operation == WOLF_TEXT_ASSIGN)
        assign_parts(lowering, &target, source.parts);
    else if (operation == WOLF_TEXT_APPEND)
        wolf_append(lowering, &target, source.parts);
    else if (operation == WOLF_TEXT_COPY_LINE || wolf_text_is_cut(operation))
        lower_cut(lowering, &target, operation, &source);
    else if (operation == WOLF_TEXT_PLAIN || operation == WOLF_TEXT_HIDDEN)
        wolf_write(lowering, &target,
                   VALUE_FROM(operation == WOLF_TEXT_PLAIN ? "text-plain" : "hidden-code",
                              wolf_join(lowering, source.parts)));
    else if (operation >= WOLF_TEXT_SUBSTITUTE ||
             (operation >= WOLF_TEXT_DELETE && operation <= WOLF_TEXT_AFTER))
        lower_edit(lowering, &target, operation, wolf_join(lowering, source.parts));
    else
        lower_file(lowering, &target, operation, wolf_join(lowering, source.parts));
}

void wolf_lower_text_test(WolfLowering *lowering, uint32_t test, IrOperand otherwise)
{
    const WolfCommand *command = lowering->command;
    int32_t packed = wolf_number(command, 1 + test);
    int32_t kind = wolf_unpack(packed, WOLF_IF_TEXT_TEST);
    if (kind > WOLF_TEXT_MATCHES) {
        wolf_fault(lowering, WOLF_FAULT_UNSUPPORTED,
                   "this branch has a comparison, number %d, that is not supported", kind);
        return;
    }
    WolfVariable left = wolf_variable_at(lowering, wolf_unpack(packed, WOLF_IF_TEXT_LEFT));
    IrOperand a = wolf_read_string(lowering, &left);
    uint32_t right = 1 + (uint32_t)BITS(WOLF_BRANCH_ARMS) + test;
    WolfTemplate use = kind == WOLF_TEXT_MATCHES ? WOLF_AS_PATTERN : WOLF_TO_STORE;
    IrOperand b = wolf_unpack(packed, WOLF_IF_TEXT_WITH_VARIABLE)
                      ? wolf_as_string(lowering, wolf_value_operand(lowering, right))
                      : wolf_template(lowering, wolf_string(command, test), use);
    if (kind <= WOLF_TEXT_DIFFERS)
        EMIT(kind == WOLF_TEXT_SAME ? IR_JUMP_OTHER_TEXT : IR_JUMP_SAME_TEXT, a, b, otherwise);
    else
        EMIT(IR_JUMP_EQUAL, NUMBER_FROM("text-test", ir_integer(kind), a, b), ir_integer(0), otherwise);
}
