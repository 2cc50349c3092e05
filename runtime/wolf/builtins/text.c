/* 文字列操作, and the presentation codes that a message may hold. */
#include "runtime/wolf/model/model.h"

#include "ir/base/text/text.h"

enum {
    LONGEST_CODE = 300 /* an image's path is the longest thing that stands in one */
};

static Units part_of(Units text, size_t start, size_t end)
{
    return (Units){text.units + start, end - start};
}

static bool has_at(Units text, size_t at, const char *ascii)
{
    for (; *ascii; ascii++, at++)
        if (at >= text.length || text.units[at] != *ascii)
            return false;
    return true;
}

static void charge_for(WolfState *state, Units text)
{
    vm_charge(state->vm, text.length / 4);
}

/* Where `unit` next is, within a code's reach; or 0. */
static size_t find_near(Units text, size_t at, uint16_t unit)
{
    for (size_t end = at + LONGEST_CODE; at < text.length && at < end; at++)
        if (text.units[at] == unit)
            return at;
    return 0;
}

/* The length of the presentation code that starts here, or 0. Ruby counts only as far as its bracket. */
static size_t code_length(Units text, size_t at)
{
    static const char *const whole[] = {"\\!",  "\\.",  "\\^", "\\>", "\\<", "\\A+", "\\A-",
                                        "\\r[", "\\\\", "\\E", "\\N", "<L>", "<C>",  "<R>"};
    static const char *const opening[] = {"f[",  "f+[",    "fR[", "m[",  "c[",   "wE[",   "cE[",    "cS[",
                                          "cR[", "font[",  "-[",  "mx[", "my[",  "bx[",   "ax[",    "ay[",
                                          "sp[", "space[", "i[",  "iS[", "img[", "imgS[", "isize[", "se["};
    if (text.units[at] != '\\' && text.units[at] != '<')
        return 0;
    for (size_t i = 0; i < COUNT_OF(whole); i++)
        if (has_at(text, at, whole[i]))
            return strlen(whole[i]);
    for (size_t i = 0; text.units[at] == '\\' && i < COUNT_OF(opening); i++) {
        size_t end = has_at(text, at + 1, opening[i]) ? find_near(text, at, ']') : 0;
        if (end)
            return end + 1 - at;
    }
    return 0;
}

Value wolf_plain_text(WolfState *state, Value value)
{
    Heap *heap = state->vm->heap;
    Units text = value_units(value);
    Value plain = empty_string_value();
    size_t start = 0;
    size_t reading = 0; /* where the comma of the ruby in hand is */
    for (size_t at = 0; at < text.length;) {
        size_t length = reading && at == reading ? find_near(text, at, ']') + 1 - at : code_length(text, at);
        vm_charge(state->vm, text.units[at] == '\\' ? LONGEST_CODE / 16 : at % 4 == 0);
        if (length && has_at(text, at, "\\r[")) {
            reading = find_near(text, at, ',');
            reading = reading && find_near(text, reading, ']') ? reading : 0;
            length = reading ? length : 0;
        }
        if (length) {
            string_append_units(heap, &plain, part_of(text, start, at + has_at(text, at, "\\\\")));
            start = at + length;
        }
        at += length ? length : 1;
    }
    if (!start)
        return wolf_to_text(heap, value);
    string_append_units(heap, &plain, part_of(text, start, text.length));
    return plain;
}

static bool is_first_half(uint16_t unit)
{
    return (unit & 0xFC00) == 0xD800;
}

/* A character, or a presentation code. */
static size_t token_length(Units text, size_t at)
{
    size_t length = text.units[at] == '\\' ? code_length(text, at) : 0;
    return length ? length : 1U + (is_first_half(text.units[at]) && at + 1 < text.length);
}

typedef struct Cut {
    Units piece, rest;
    bool found;
} Cut;

static Cut cut_at_mark(Units text, Units mark)
{
    int32_t at = mark.length ? units_find(text, mark, 0) : WOLF_NONE;
    if (at < 0)
        return (Cut){text, text, false};
    return (Cut){part_of(text, 0, (size_t)at), part_of(text, (size_t)at + mark.length, text.length), true};
}

/* A token surely starts after a ']', and where no backslash is within a code's reach. */
static size_t start_of_last_token(WolfState *state, Units text)
{
    size_t at = text.length - (text.length > 0);
    bool may_end_a_code = text.length && text.units[at] < 0x80 && strchr("]!.^><+-[\\EN", text.units[at]);
    for (size_t clear = may_end_a_code ? 0 : LONGEST_CODE + 2; at > 0 && text.units[at - 1] != ']'; at--) {
        if (clear >= LONGEST_CODE + 2 && !is_first_half(text.units[at - 1]))
            break;
        clear = text.units[at - 1] == '\\' ? 0 : clear + 1;
    }
    vm_charge(state->vm, text.length - at);
    size_t start = at;
    for (; at < text.length; at += token_length(text, at))
        start = at;
    return start;
}

static Cut cut(WolfState *state, int32_t operation, Units text, Value mark)
{
    if (operation == WOLF_TEXT_CUT_TO) {
        Cut parts = cut_at_mark(text, value_units(mark));
        vm_charge(state->vm, (parts.piece.length + value_units(mark).length) / 4);
        return parts;
    }
    size_t end = 0;
    if (operation == WOLF_TEXT_CUT_LAST) {
        end = start_of_last_token(state, text);
        return (Cut){part_of(text, end, text.length), part_of(text, 0, end), true};
    }
    if (operation == WOLF_TEXT_CUT_FIRST) {
        end = text.length ? token_length(text, 0) : 0;
        return (Cut){part_of(text, 0, end), part_of(text, end, text.length), true};
    }
    while (end < text.length && text.units[end] != '\n')
        end++;
    vm_charge(state->vm, end / 4);
    return (Cut){part_of(text, 0, end - (end && end < text.length && text.units[end - 1] == '\r')),
                 part_of(text, end + (end < text.length), text.length), true};
}

static Value copy_of(WolfState *state, Units text)
{
    vm_charge(state->vm, text.length / 16);
    return string_from_units(state->vm->heap, text);
}

static Value not_found(Heap *heap)
{
    return string_from_utf8(heap, SLICE("<<NotFound>>"));
}

BUILTIN(wolf_text_piece)
{
    Cut parts = cut(model->state, value_integer(arguments[0]), value_units(arguments[1]), arguments[2]);
    return parts.found ? copy_of(model->state, parts.piece) : not_found(model->heap);
}

BUILTIN(wolf_text_rest)
{
    return copy_of(
        model->state,
        cut(model->state, value_integer(arguments[0]), value_units(arguments[1]), arguments[2]).rest);
}

static Value cut_from(WolfState *state, int32_t operation, Value *slot, Value mark)
{
    Cut parts = cut(state, operation, value_units(*slot), mark);
    if (!parts.found)
        return not_found(state->vm->heap);
    Value piece = copy_of(state, parts.piece);
    vm_charge(state->vm, string_shorten(state->vm->heap, slot, parts.rest) / 16);
    return piece;
}

/* One of the events' strings by its item, or one of S by the complement of its number; or NULL. */
static inline Value *slot_numbered(const WolfState *state, int32_t number)
{
    const StoreVariable *variable = number < 0 ? &state->program->strings : &state->program->texts;
    uint32_t item = (uint32_t)(number < 0 ? ~number : number);
    return item < variable->count ? &state->vm->slots[variable->first + item] : NULL;
}

/* (operation, slot, mark) */
BUILTIN(wolf_cut_slot)
{
    Value *slot = slot_numbered(model->state, value_integer(arguments[1]));
    return slot ? cut_from(model->state, value_integer(arguments[0]), slot, arguments[2])
                : empty_string_value();
}

/* The same for the commonest cut. */
BUILTIN(wolf_cut_letter)
{
    Value *slot = slot_numbered(model->state, value_integer(arguments[0]));
    Units text = value_units(slot ? *slot : NO_VALUE);
    if (UNLIKELY(!slot || !text.length))
        return empty_string_value();
    uint16_t unit = text.units[0];
    if (UNLIKELY(unit == '\\' || is_first_half(unit)))
        return cut_from(model->state, WOLF_TEXT_CUT_FIRST, slot, NO_VALUE);
    Value letter =
        unit < CONSTANT_LETTERS ? letter_value(unit) : string_from_units(model->heap, part_of(text, 0, 1));
    vm_charge(model->vm, string_shorten(model->heap, slot, part_of(text, 1, text.length)) / 16);
    return letter;
}

/* (operation, address, event, mark) */
BUILTIN(wolf_cut_address)
{
    WolfState *state = model->state;
    int32_t operation = value_integer(arguments[0]);
    int32_t address = value_integer(arguments[1]);
    int32_t event = value_integer(arguments[2]);
    Value *slot = wolf_slot_of(state, wolf_address(address), event);
    if (slot)
        return cut_from(state, operation, slot, arguments[3]);
    Value text = wolf_get(state, address, event);
    value_replace(model->heap, &text, wolf_to_text(model->heap, text));
    Value piece = cut_from(state, operation, &text, arguments[3]);
    wolf_set(state, address, event, text);
    value_release(model->heap, text);
    return piece;
}

static Value replace_all(WolfState *state, Units text, Units old, Units fresh)
{
    Value result = empty_string_value();
    for (;;) {
        Cut parts = cut_at_mark(text, old);
        string_append_units(state->vm->heap, &result, parts.piece);
        if (!parts.found)
            return result;
        string_append_units(state->vm->heap, &result, fresh);
        vm_charge(state->vm, 4 + fresh.length / 16);
        text = parts.rest;
    }
}

/* (operation, the target's text, the source, a second text) */
BUILTIN(wolf_text_edit)
{
    int32_t operation = value_integer(arguments[0]);
    Units text = value_units(arguments[1]);
    charge_for(model->state, text);
    if (operation == WOLF_TEXT_DELETE || operation == WOLF_TEXT_REPLACE)
        return replace_all(model->state, text, value_units(arguments[2]),
                           value_units(operation == WOLF_TEXT_REPLACE ? arguments[3] : NO_VALUE));
    Cut parts = cut_at_mark(text, value_units(arguments[2]));
    return parts.found ? copy_of(model->state, operation == WOLF_TEXT_BEFORE ? parts.piece : parts.rest)
                       : not_found(model->heap);
}

BUILTIN(wolf_text_test)
{
    int32_t test = value_integer(arguments[0]);
    Units text = value_units(arguments[1]);
    Units sought = value_units(arguments[2]);
    if (test == WOLF_TEXT_MATCHES)
        return integer_value(wolf_matches(model->state, arguments[1], arguments[2]));
    if (test == WOLF_TEXT_CONTAINS || test == WOLF_TEXT_LACKS) {
        charge_for(model->state, text);
        return integer_value((units_find(text, sought, 0) >= 0) == (test == WOLF_TEXT_CONTAINS));
    }
    charge_for(model->state, sought);
    return integer_value(sought.length <= text.length &&
                         memcmp(text.units + (test == WOLF_TEXT_ENDS ? text.length - sought.length : 0),
                                sought.units, sought.length * sizeof *sought.units) == 0);
}

/* ---- 隠しコード ---- */

static int32_t width_of(WolfState *state, Value value)
{
    Value plain = wolf_plain_text(state, value);
    Units text = value_units(plain);
    int32_t width = 0;
    for (size_t at = 0; at < text.length; at += 1 + is_first_half(text.units[at])) {
        uint16_t unit = text.units[at];
        width += unit == '\n' ? 0 : unit < 0x80 || (unit >= 0xFF61 && unit <= 0xFF9F) ? 1 : 2;
    }
    value_release(state->vm->heap, plain);
    return width;
}

static int32_t byte_count(WolfState *state, Value value)
{
    Buffer bytes = {0};
    text_append_units(state->vm->heap, &bytes, value_units(value));
    int32_t count = wolf_within(bytes.count, 0, INT32_MAX);
    VECTOR_FREE(state->vm->heap, &bytes);
    return count;
}

static int32_t common_event_id(WolfState *state, Value name)
{
    int32_t index = wolf_event_called(state, value_units(name));
    return index == WOLF_NONE ? WOLF_NONE : state->game->events.items[index].id;
}

static int32_t map_event_id(WolfState *state, Value name)
{
    int32_t id = WOLF_NONE;
    for (uint32_t i = 1; i < state->characters.count; i++) {
        const WolfMapEvent *event = state->characters.items[i].event;
        Value candidate = string_from_utf8(state->vm->heap, event->name);
        id = string_equal(candidate, name) ? event->id : id;
        value_release(state->vm->heap, candidate);
        vm_charge(state->vm, 8 + event->name.length / 4);
    }
    return id;
}

static Value event_name(WolfState *state, bool common, int32_t id)
{
    const WolfCharacter *character = !common && id >= 0 ? wolf_character(state, id) : NULL;
    int32_t index = common ? wolf_event_with_id(state->game, id) : WOLF_NONE;
    if (!character && index == WOLF_NONE)
        return not_found(state->vm->heap);
    return string_from_utf8(state->vm->heap,
                            character ? character->event->name : state->game->events.items[index].name);
}

/* The others need the files, the sound or the screen. */
static Value run_hidden_code(WolfState *state, Units text)
{
    static const struct {
        const char *code;
        int32_t (*answer)(WolfState *state, Value operand);
    } codes[] = {{"<<GET_COMMONEVENT_NAME_FROM_ID>>", NULL},
                 {"<<GET_MAPEVENT_NAME_FROM_ID>>", NULL},
                 {"<<GET_STRING_WIDTH_COUNT>>", width_of},
                 {"<<GET_STRING_BYTE_COUNT>>", byte_count},
                 {"<<GET_COMMONEVENT_ID_FROM_NAME>>", common_event_id},
                 {"<<GET_MAPEVENT_ID_FROM_NAME>>", map_event_id}};
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (!has_at(text, 0, codes[i].code))
            continue;
        Value operand = copy_of(state, part_of(text, strlen(codes[i].code), text.length));
        Value answer = codes[i].answer ? integer_value(codes[i].answer(state, operand))
                                       : event_name(state, i == 0, wolf_to_number(operand));
        value_release(state->vm->heap, operand);
        return answer;
    }
    if (has_at(text, 0, "<<GET_XY_LIST>>") || has_at(text, 0, "<<GET_XYN_LIST>>"))
        return wolf_list_arrays(state, has_at(text, 0, "<<GET_XYN"));
    model_count_invented(state->model, "hidden-code");
    return empty_string_value();
}

BUILTIN(wolf_hidden_code)
{
    Value answer;
    if (wolf_host_takes(model, "hidden-code", arguments, count, &answer))
        return answer;
    charge_for(model->state, value_units(arguments[0]));
    return run_hidden_code(model->state, value_units(arguments[0]));
}
