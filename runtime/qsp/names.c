/* Variables by their qualified names: gold, $name, list[3], $map['0;0'], %pair[1,'a']. A tuple passes as the
 * text that it prints as. Names always mean the global variable. */
#include "runtime/qsp/model/model.h"

#include "ir/base/text.h"

#include <utf8proc.h>

/* What a place reads. The others show the screen, and cannot be set. */
typedef enum Subject {
    SUBJECT_VARIABLE,
    SUBJECT_MAIN,
    SUBJECT_STATUS,
    SUBJECT_LOCATION,
    SUBJECT_ACTION,
    SUBJECT_OBJECT,
    SUBJECT_ACTION_COUNT,
    SUBJECT_OBJECT_COUNT
} Subject;

/* The meanings of Place.details. */
enum {
    VALUES,
    TEXTS,
    TYPE,
    ITEM
};

static bool take(Units *text, uint16_t sign)
{
    *text = qsp_skip_blanks(*text);
    bool found = text->length && text->units[0] == sign;
    *text = qsp_after(*text, found);
    return found;
}

static Value take_string(Model *model, Units *text)
{
    uint16_t quote = text->units[0];
    UnitBuffer buffer = {0};
    Value string = NO_VALUE;
    for (size_t i = 1; i < text->length && string == NO_VALUE; i++) {
        if (text->units[i] == quote && (++i == text->length || text->units[i] != quote)) {
            string = string_from_units(model->heap, qsp_buffer_units(&buffer));
            *text = qsp_after(*text, i);
        } else {
            VECTOR_PUSH(model->heap, &buffer, text->units[i]);
        }
    }
    VECTOR_FREE(model->heap, &buffer);
    return string;
}

static Value take_literal(Model *model, Units *text, uint32_t depth);

/* What follows a '['. As an index, one item stands for itself. Nothing stands for a fault. */
static Value take_items(Model *model, Units *text, uint32_t depth, bool is_index)
{
    Table items = {0};
    bool good = depth < DEEPEST_TUPLE;
    bool closed = !is_index && take(text, ']');
    while (good && !closed) {
        table_set(model->heap, &items, items.count, take_literal(model, text, depth + 1));
        closed = take(text, ']');
        good = items.items[items.count - 1] != NO_VALUE && (closed || take(text, ','));
    }
    Value value = NO_VALUE;
    if (good)
        value = is_index && items.count == 1 ? value_retain(items.items[0])
                                             : tuple_from_values(model->heap, items.items, items.count);
    table_clear(model->heap, &items);
    return value;
}

/* literal = number | string | "[" [literal {"," literal}] "]" */
static Value take_literal(Model *model, Units *text, uint32_t depth)
{
    if (take(text, '['))
        return take_items(model, text, depth, false);
    if (text->length && qsp_is_quote(text->units[0]))
        return take_string(model, text);
    bool negative = take(text, '-');
    if (!text->length || !ascii_is_digit(text->units[0]))
        return NO_VALUE;
    uint32_t number = (uint32_t)qsp_take_digits(text, true);
    return integer_value((int32_t)(negative ? 0 - number : number));
}

static Subject subject_named(Model *model, Units name, bool indexed)
{
    static const struct {
        const char *name;
        bool indexed;
        Subject subject;
    } subjects[] = {
        {"$MAINTXT", false, SUBJECT_MAIN},         {"$STATTXT", false, SUBJECT_STATUS},
        {"$CURLOC", false, SUBJECT_LOCATION},      {"$CURACTS", true, SUBJECT_ACTION},
        {"$CUROBJS", true, SUBJECT_OBJECT},        {"#CURACTS", false, SUBJECT_ACTION_COUNT},
        {"COUNTOBJ", false, SUBJECT_OBJECT_COUNT},
    };
    Units folded = value_units(qsp_scratch_folded(model, name));
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        size_t same = 0;
        while (same < folded.length && subjects[i].name[same] && subjects[i].name[same] == folded.units[same])
            same++;
        if (same == folded.length && !subjects[i].name[same] && subjects[i].indexed == indexed)
            return subjects[i].subject;
    }
    return SUBJECT_VARIABLE;
}

static bool resolve_units(Model *model, Units text, Place *place)
{
    Units name = {text.units, qsp_name_length(text)};
    text = qsp_after(text, name.length);
    bool indexed = take(&text, '[');
    Value index = indexed ? take_items(model, &text, 0, true) : integer_value(0);
    Subject subject = subject_named(model, name, indexed);
    QspVariable variable = {.type = subject >= SUBJECT_ACTION_COUNT ? QSP_NUMBER : QSP_TEXT};
    Units bare = name;
    qsp_take_prefix(&bare, qsp_state(model)->legacy);
    bool good = index != NO_VALUE && value_integer(index) >= 0 && !qsp_trim(text).length &&
                qsp_is_variable_name(bare);
    if (good && subject == SUBJECT_VARIABLE) {
        qsp_find_variable(model, name, true, &variable);
        qsp_hold_variable(model, variable);
    }
    if (good) {
        *place = (Place){.kind = PLACE_OTHER, .index = subject};
        place->type = variable.type == QSP_NUMBER ? PLACE_INTEGER : PLACE_TEXT;
        memcpy(place->details,
               (int32_t[]){variable.values, variable.texts, (int32_t)variable.type, value_integer(index)},
               sizeof place->details);
        if (value_kind(index) != VALUE_INTEGER)
            place->key = string_from_units(model->heap, value_units(qsp_key_of(model, index)));
    }
    value_release(model->heap, index);
    return good;
}

bool qsp_resolve(Model *model, Slice name, Place *place)
{
    Value text = string_from_utf8(model->heap, name);
    bool resolved = resolve_units(model, qsp_trim(value_units(text)), place);
    value_release(model->heap, text);
    if (!resolved)
        vm_fail(model->vm, "unknown-name",
                "'%.*s' is not a QSP variable, such as gold, $name, list[3] or $map['key']",
                SLICE_FORMAT(name));
    return resolved;
}

static uint16_t capital(uint16_t unit)
{
    return (uint16_t)utf8proc_toupper(unit);
}

/* A string may be code that has not run yet, where the name stands before an assignment or an index, or it
 * may be the name itself with its type's prefix. */
static bool text_uses(Units text, Units name)
{
    for (size_t at = 0; at < text.length; at++) {
        bool is_prefixed = text.units[at] == '$' || text.units[at] == '%' || text.units[at] == '#';
        Units word = qsp_after(text, at + is_prefixed);
        word.length = qsp_name_length(word);
        size_t same = 0;
        while (word.length == name.length && same < name.length &&
               capital(word.units[same]) == capital(name.units[same]))
            same++;
        at += is_prefixed + word.length;
        Units rest = qsp_skip_blanks(qsp_after(text, at));
        bool assigns = rest.length && (rest.units[0] == '=' || rest.units[0] == '[' ||
                                       (rest.length > 1 && rest.units[1] == '='));
        if (same == name.length && (assigns || is_prefixed))
            return true;
    }
    return false;
}

static bool constants_use(Model *model, Units name)
{
    VECTOR_EACH (const Units, text, &model_constants(model)->texts)
        if (text_uses(*text, name))
            return true;
    return false;
}

bool qsp_is_used(Model *model, Slice name, Suggestion *nearest)
{
    Value string = string_from_utf8(model->heap, name);
    Units text = qsp_trim(value_units(string));
    Units whole = {text.units, qsp_name_length(text)};
    Units bare = whole;
    qsp_take_prefix(&bare, qsp_state(model)->legacy);
    QspVariable variable;
    bool used = subject_named(model, whole, whole.length < text.length) != SUBJECT_VARIABLE ||
                !qsp_find_variable(model, whole, false, &variable) || variable.values ||
                model_can_spell(model, bare, capital) || model_can_spell(model, whole, capital) ||
                constants_use(model, bare);
    const char *index = slice_find(name, SLICE("["));
    nearest->typed = slice_after(index ? slice_between(name.bytes, index) : name, whole.length - bare.length);
    value_release(model->heap, string);
    for (int32_t handle = 1; !used && (uint32_t)handle < model->vm->tables.count; handle++)
        if (qsp_variable_name(model, handle).length)
            suggestion_offer(nearest, qsp_variable_name(model, handle));
    return used;
}

/* Borrowed. */
static Value read_place(Model *model, const Place *place)
{
    const QspState *state = qsp_state(model);
    uint32_t item = (uint32_t)place->details[ITEM];
    switch ((Subject)place->index) {
    case SUBJECT_MAIN:
    case SUBJECT_STATUS:
        return *qsp_window_slot(model, place->index == SUBJECT_MAIN);
    case SUBJECT_LOCATION:
        return state->location;
    case SUBJECT_ACTION:
        return item < state->actions.count ? state->actions.items[item].name : NO_VALUE;
    case SUBJECT_OBJECT:
        return item < state->objects.count ? qsp_object_title(&state->objects.items[item]) : NO_VALUE;
    case SUBJECT_ACTION_COUNT:
        return integer_value((int32_t)state->actions.count);
    case SUBJECT_OBJECT_COUNT:
        return integer_value((int32_t)state->objects.count);
    default:
        if (place->key != NO_VALUE)
            item =
                (uint32_t)table_find_key(vm_outermost_table(model->vm, place->details[VALUES]), place->key);
        return table_get(
            vm_outermost_table(model->vm, place->details[place->details[TYPE] == QSP_TEXT ? TEXTS : VALUES]),
            (int32_t)item);
    }
}

Value qsp_get(Model *model, const Place *place)
{
    QspType type = (QspType)place->details[TYPE];
    Value value = qsp_value_as(read_place(model, place), type);
    return type == QSP_TUPLE ? qsp_to_text(model, value) : value_retain(value);
}

static Value parse_tuple(Model *model, Value printed)
{
    Units text = qsp_trim(value_units(printed));
    Value tuple = take(&text, '[') ? take_items(model, &text, 0, false) : NO_VALUE;
    if (tuple != NO_VALUE && !text.length)
        return tuple;
    value_release(model->heap, tuple);
    return vm_fail(model->vm, "qsp-type-mismatch", "a tuple is written as [1,'text',[2]]");
}

bool qsp_set(Model *model, const Place *place, Value value)
{
    if (place->index != SUBJECT_VARIABLE) {
        vm_fail(model->vm, "qsp-read-only", "this name shows the game's screen, and cannot be set");
        return false;
    }
    value = place->details[TYPE] == QSP_TUPLE ? parse_tuple(model, value) : value_retain(value);
    if (value == NO_VALUE && place->details[TYPE] == QSP_TUPLE)
        return false;
    Table *values = vm_outermost_table(model->vm, place->details[VALUES]);
    uint32_t item = place->key == NO_VALUE ? (uint32_t)place->details[ITEM]
                                           : table_add_key(model->heap, values, place->key);
    qsp_store(model, values, vm_outermost_table(model->vm, place->details[TEXTS]), item,
              qsp_value_as(value, (QspType)place->details[TYPE]));
    return true;
}

typedef struct Lister {
    Model *model;
    Heap *heap;
    NameVisitor visit;
    void *context;
    Buffer name;
} Lister;

static void list_location(void *context, Units name)
{
    Lister *lister = context;
    lister->name.count = 0;
    text_append_units(lister->heap, &lister->name, name);
    lister->visit(lister->context, NAME_ROUTINE, buffer_slice(&lister->name));
}

static void append_key(Lister *lister, Units key)
{
    UnitBuffer index = {0};
    if (key.length && key.units[0] == QSP_TUPLE_KEY_MARK) {
        VECTOR_PUSH(lister->heap, &index, '[');
        qsp_append(lister->heap, &index, qsp_after(key, 1));
    } else {
        qsp_append_quoted(lister->heap, &index, key);
    }
    VECTOR_PUSH(lister->heap, &lister->name, '[');
    text_append_units(lister->heap, &lister->name, qsp_buffer_units(&index));
    VECTOR_PUSH(lister->heap, &lister->name, ']');
    VECTOR_FREE(lister->heap, &index);
}

static void list_item(Lister *lister, Slice name, Value value, uint32_t item, Value key, bool alone)
{
    static const char *const prefixes[] = {"", "", "$", "%"};
    lister->name.count = 0;
    const char *prefix = prefixes[value_kind(value)];
    if (!*prefix &&
        (name.bytes[0] == '$' || (!qsp_state(lister->model)->legacy && strchr("#%", name.bytes[0]))))
        prefix = "#";
    buffer_format(lister->heap, &lister->name, "%s%.*s", prefix, (int)name.length, name.bytes);
    if (key != NO_VALUE)
        append_key(lister, value_units(key));
    else if (!alone)
        buffer_format(lister->heap, &lister->name, "[%u]", item);
    lister->visit(lister->context, NAME_VARIABLE, buffer_slice(&lister->name));
}

static bool is_empty(Value value)
{
    return !value_integer(value) && !value_string(value)->length && !value_tuple(value);
}

/* An empty item is listed too where it has a key or fixes a later key's place or the array's length. */
static void list_variable(Lister *lister, Slice name, int32_t handle)
{
    Vm *vm = lister->model->vm;
    const Table *table = vm_outermost_table(vm, handle);
    uint32_t count = table->count;
    if (!count)
        return;
    Value *keys = HEAP_ARRAY(lister->heap, Value, (size_t)count + 1);
    for (uint32_t i = 0; table->keys && i < table->keys->capacity; i++)
        if (table->keys->places[i].key != NO_VALUE)
            keys[table->keys->places[i].item] = table->keys->places[i].key;
    Slice text_name = slice_format(lister->heap, "%.*s" QSP_TEXT_TABLE_ENDING, (int)name.length, name.bytes);
    int32_t texts = vm_named_table(vm, lister->model->prepared->group, text_name, false);
    for (uint32_t i = 0; i < count; i++) {
        Value value = table_get(vm_outermost_table(vm, handle), (int32_t)i);
        Value text = texts ? table_get(vm_outermost_table(vm, texts), (int32_t)i) : NO_VALUE;
        bool shapes = keys[i] != NO_VALUE || keys[i + 1] != NO_VALUE || (i && i + 1 == count);
        if (!is_empty(value) || (shapes && is_empty(text)))
            list_item(lister, name, value, i, keys[i], count == 1);
        if (!is_empty(text))
            list_item(lister, name, text, i, keys[i], count == 1);
    }
    heap_free(lister->heap, keys, ((size_t)count + 1) * sizeof *keys);
}

void qsp_list(Model *model, NameKind kind, NameVisitor visit, void *context)
{
    Lister lister = {model, heap_create_child(model->heap), visit, context, {0}};
    if (kind == NAME_ROUTINE)
        qsp_visit_locations(model, list_location, &lister);
    for (int32_t handle = 1; kind == NAME_VARIABLE && (uint32_t)handle < model->vm->tables.count; handle++) {
        Slice name = qsp_variable_name(model, handle);
        if (name.length && !slice_ends_with(name, SLICE(QSP_TEXT_TABLE_ENDING)))
            list_variable(&lister, name, handle);
    }
    heap_destroy(lister.heap);
}
