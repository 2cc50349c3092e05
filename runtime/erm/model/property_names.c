/* Names as a user writes them. A property is its command, up to its first value. "OW:R0/6" is the red
 * player's gold, and "HE5:F[2]" the second value of HE5:F. */
#include "runtime/erm/model/model.h"

#include "frontend/erm/read/receivers.h"
#include "ir/base/text/text.h"

#include <stdlib.h>

bool erm_append_encoded(Model *model, Buffer *output, Slice utf8)
{
    return text_convert(model->heap, output, utf8, NULL, model->prepared->encoding) == utf8.length;
}

/* The byte that a "\xNN" at the start of `text` stands for, or -1. Only a byte that may need it has such a
 * form, so that a name like C:\x64 means itself. */
static int escaped_byte(Slice text)
{
    char digits[3] = {0};
    if (text.length >= 4 && slice_starts_with(text, SLICE("\\x")))
        memcpy(digits, text.bytes + 2, 2);
    int byte = strspn(digits, "0123456789ABCDEF") == 2 ? (int)strtol(digits, NULL, 16) : 0;
    return byte >= 0x80 || byte == '\\' || byte == '^' ? byte : -1;
}

bool erm_read_name(Model *model, Buffer *output, Slice utf8)
{
    size_t start = 0;
    for (size_t at = 0; at < utf8.length; at++) {
        int byte = escaped_byte(slice_after(utf8, at));
        if (byte < 0)
            continue;
        if (!erm_append_encoded(model, output, (Slice){utf8.bytes + start, at - start}))
            return false;
        VECTOR_PUSH(model->heap, output, (char)byte);
        start = at + 4;
    }
    return erm_append_encoded(model, output, slice_after(utf8, start));
}

static bool is_plain(char byte)
{
    return (unsigned char)byte < 0x80 && byte != '\\' && byte != '^';
}

static bool reads_back(Model *model, Slice utf8, Slice bytes)
{
    Buffer again = {0};
    bool same = !slice_find(utf8, SLICE("^")) && erm_read_name(model, &again, utf8) &&
                slice_equal(buffer_slice(&again), bytes);
    VECTOR_FREE(model->heap, &again);
    return same;
}

void erm_spell_name(Model *model, Heap *heap, Buffer *output, Slice bytes)
{
    size_t plain = 0;
    while (plain < bytes.length && is_plain(bytes.bytes[plain]))
        plain++;
    uint32_t start = output->count;
    if (plain == bytes.length) {
        buffer_append(heap, output, bytes);
        return;
    }
    text_show(heap, output, bytes, model->prepared->encoding);
    if (reads_back(model, slice_after(buffer_slice(output), start), bytes))
        return;
    output->count = start;
    for (size_t i = 0; i < bytes.length; i++)
        buffer_format(heap, output, is_plain(bytes.bytes[i]) ? "%c" : "\\x%02X",
                      (unsigned char)bytes.bytes[i]);
}

static bool parse_part(Model *model, ErmCursor *cursor, Value *part)
{
    ErmOperand operand;
    const char *start = cursor->at;
    if (erm_scan_operand(cursor, false, &operand) || cursor->at == start || operand.mode != ERM_SET)
        return false;
    Buffer bytes = {0};
    if (operand.kind == ERM_LITERAL && erm_read_name(model, &bytes, erm_operand_text(&operand)))
        *part = string_from_bytes(model->heap, buffer_slice(&bytes));
    else
        *part = erm_is_constant(&operand) ? integer_value(operand.number) : NO_VALUE;
    VECTOR_FREE(model->heap, &bytes);
    return *part != NO_VALUE;
}

static bool parse_parts(Model *model, ErmCursor *cursor, ErmProperty *property, uint32_t *count,
                        uint32_t most)
{
    char first = erm_peek(cursor, 0);
    if (!first || first == ':' || first == '[')
        return true;
    do {
        if (*count == most ||
            !parse_part(model, cursor, &property->parts[property->selector_count + property->key_count]))
            return false;
        ++*count;
    } while (erm_take(cursor, '/'));
    return true;
}

static bool parse_position(ErmCursor *cursor, uint32_t *position)
{
    int64_t number = 1;
    if (cursor->at != cursor->end && (!erm_take(cursor, '[') || cursor->end[-1] != ']' ||
                                      !slice_to_integer(slice_between(cursor->at, cursor->end - 1), 1,
                                                        ERM_MOST_SERVICE_PARAMETERS, &number)))
        return false;
    *position = (uint32_t)number - 1;
    return true;
}

/* Whether some use of the command has these selectors and keys. A plugin's command is taken on trust. */
static bool fits_command(const ErmProperty *property)
{
    if (erm_reaches_machine(property->code))
        return property->selector_count == 0 && property->key_count == 1;
    ErmReceivers table;
    erm_receivers_start(&table);
    const ErmReceiver *receiver = erm_find_receiver(&table, property->code >> 8);
    char letter = (char)property->code;
    if (!receiver || !strchr(receiver->commands, letter))
        return true;
    uint32_t selectors = property->selector_count;
    if ((receiver->selector == ERM_SELECT_NOTHING) != (selectors == 0) ||
        (receiver->selector == ERM_SELECT_SQUARE && selectors == 1))
        return false;
    int32_t first = property->key_count ? value_integer(property->parts[selectors]) : 0;
    uint32_t count = property->key_count + 1;
    int32_t alone = erm_command_traits(receiver, letter, &first, count);
    int32_t with_more = erm_command_traits(receiver, letter, &first, count + ERM_MOST_PARAMETERS);
    bool is_object = property->code == ERM_COMMAND('U', 'N', 'U') && property->key_count == 3;
    return is_object ||
           (alone == (int32_t)property->key_count && (with_more == alone || with_more == ERM_MOST_KEYS));
}

static bool is_capital(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

bool erm_parse_property(Model *model, Slice name, ErmProperty *property)
{
    *property = (ErmProperty){0};
    if (name.length < 4 || !is_capital(name.bytes[0]) || !is_capital(name.bytes[1]))
        return false;
    ErmCursor cursor = erm_cursor(slice_after(name, 2));
    bool good = parse_parts(model, &cursor, property, &property->selector_count, ERM_MOST_SELECTORS) &&
                erm_take(&cursor, ':') && is_capital(erm_peek(&cursor, 0));
    if (good)
        property->code = ERM_COMMAND(name.bytes[0], name.bytes[1], *cursor.at++);
    good = good && parse_parts(model, &cursor, property, &property->key_count, ERM_MOST_KEYS) &&
           parse_position(&cursor, &property->position) && fits_command(property);
    if (!good)
        erm_release_property(model, property);
    return good;
}

static void spell_parts(Model *model, Heap *heap, const Value *parts, uint32_t count, Buffer *output)
{
    for (uint32_t i = 0; i < count; i++) {
        buffer_append(heap, output, i ? SLICE("/") : SLICE(""));
        if (value_kind(parts[i]) == VALUE_INTEGER) {
            buffer_format(heap, output, "%d", value_integer(parts[i]));
            continue;
        }
        Buffer bytes = {0};
        string_append_bytes(heap, &bytes, parts[i]);
        VECTOR_PUSH(heap, output, '^');
        erm_spell_name(model, heap, output, buffer_slice(&bytes));
        VECTOR_PUSH(heap, output, '^');
        VECTOR_FREE(heap, &bytes);
    }
}

void erm_spell_property(Model *model, Heap *heap, Buffer *output, const ErmProperty *property)
{
    uint32_t code = property->code;
    buffer_format(heap, output, "%c%c", code >> 16 & 0x7F, code >> 8 & 0x7F);
    spell_parts(model, heap, property->parts, property->selector_count, output);
    buffer_format(heap, output, ":%c", code & 0x7F);
    spell_parts(model, heap, property->parts + property->selector_count, property->key_count, output);
    if (property->position)
        buffer_format(heap, output, "[%u]", property->position + 1);
}
