/* A property as a user writes it: the command, up to its first value. "OW:R0/6" is the red player's gold, and
 * "HE5:F[2]" the second value of HE5:F. */
#include "runtime/erm/model/model.h"

#include "frontend/erm/read/receivers.h"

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

static void spell_parts(Model *model, const Value *parts, uint32_t count, Buffer *output)
{
    for (uint32_t i = 0; i < count; i++) {
        buffer_append(model->heap, output, i ? SLICE("/") : SLICE(""));
        if (value_kind(parts[i]) == VALUE_INTEGER) {
            buffer_format(model->heap, output, "%d", value_integer(parts[i]));
            continue;
        }
        Buffer bytes = {0};
        string_append_bytes(model->heap, &bytes, parts[i]);
        VECTOR_PUSH(model->heap, output, '^');
        erm_spell_name(model, output, buffer_slice(&bytes));
        VECTOR_PUSH(model->heap, output, '^');
        VECTOR_FREE(model->heap, &bytes);
    }
}

void erm_spell_property(Model *model, const ErmProperty *property, Buffer *output)
{
    uint32_t code = property->code;
    buffer_format(model->heap, output, "%c%c", code >> 16 & 0x7F, code >> 8 & 0x7F);
    spell_parts(model, property->parts, property->selector_count, output);
    buffer_format(model->heap, output, ":%c", code & 0x7F);
    spell_parts(model, property->parts + property->selector_count, property->key_count, output);
    if (property->position)
        buffer_format(model->heap, output, "[%u]", property->position + 1);
}
