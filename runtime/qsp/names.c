/* Variables by their qualified names: gold, $name, list[3], $map['0;0'], %pair[1,'a']. A tuple passes as the
 * text that it prints as. Names always mean the global variable. */
#include "runtime/qsp/model/model.h"

#include "ir/base/text/text.h"

#include <utf8proc.h>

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

/* A place's item is the index, or its key the index's. Gives the name before the index, or an empty one. */
static Units find_index(Model *model, Value whole, Place *place)
{
    Units text = qsp_trim(value_units(whole));
    Units name = {text.units, qsp_name_length(text)};
    text = qsp_after(text, name.length);
    Value index = take(&text, '[') ? take_items(model, &text, 0, true) : integer_value(0);
    Units bare = name;
    qsp_take_prefix(&bare, qsp_state(model)->legacy);
    place->item = value_integer(index);
    if (index == NO_VALUE || place->item < 0 || qsp_trim(text).length || !qsp_is_variable_name(bare))
        name.length = 0;
    else if (value_kind(index) != VALUE_INTEGER)
        place->key = string_from_units(model->heap, value_units(qsp_key_of(model, index)));
    value_release(model->heap, index);
    return name;
}

/* ---- The screen; a row's tag is one of these ---- */

typedef enum Subject {
    SUBJECT_MAIN,
    SUBJECT_STATUS,
    SUBJECT_LOCATION,
    SUBJECT_ACTION,
    SUBJECT_OBJECT,
    SUBJECT_ACTION_COUNT,
    SUBJECT_OBJECT_COUNT
} Subject;

static bool find_subject(Model *model, const Name *name, Place *place)
{
    Value text = string_from_utf8(model->heap, name->text);
    bool found = find_index(model, text, place).length != 0;
    value_release(model->heap, text);
    place->variant = name->family->tag;
    return found;
}

static Value borrow_subject(Model *model, Subject subject, uint32_t item)
{
    const QspState *state = qsp_state(model);
    switch (subject) {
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
        return *qsp_window_slot(model, subject == SUBJECT_MAIN);
    }
}

static Value read_subject(Model *model, const Place *place)
{
    Value value = borrow_subject(model, (Subject)place->variant, (uint32_t)place->item);
    return value_retain(qsp_value_as(value, place->type == PLACE_TEXT ? QSP_TEXT : QSP_NUMBER));
}

static bool write_subject(Model *model, const Place *place, Value value)
{
    (void)place;
    (void)value;
    vm_fail(model->vm, "qsp-read-only", "this name shows the game's screen, and cannot be set");
    return false;
}

/* ---- Variables: the owner is the table of values, the part that of texts, and the variant a QspType ---- */

static bool find_variable(Model *model, const Name *name, Place *place)
{
    Value text = string_from_utf8(model->heap, name->text);
    Units word = find_index(model, text, place);
    QspVariable variable;
    if (word.length) {
        qsp_find_variable(model, word, true, &variable);
        qsp_hold_variable(model, variable);
        place->type = variable.type == QSP_NUMBER ? PLACE_INTEGER : PLACE_TEXT;
        place->owner = variable.values;
        place->part = variable.texts;
        place->variant = (int32_t)variable.type;
    }
    value_release(model->heap, text);
    return word.length != 0;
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

static bool is_used(Model *model, const Name *matched, Suggestion *nearest)
{
    Slice name = matched->text;
    Value string = string_from_utf8(model->heap, name);
    Units text = qsp_trim(value_units(string));
    Units whole = {text.units, qsp_name_length(text)};
    Units bare = whole;
    qsp_take_prefix(&bare, qsp_state(model)->legacy);
    QspVariable variable;
    bool used = !qsp_find_variable(model, whole, false, &variable) || variable.values ||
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

static Value read_variable(Model *model, const Place *place)
{
    const Table *values = vm_outermost_table(model->vm, place->owner);
    int32_t item = place->key == NO_VALUE ? place->item : table_find_key(values, place->key);
    const Table *table = place->variant == QSP_TEXT ? vm_outermost_table(model->vm, place->part) : values;
    Value value = qsp_value_as(table_get(table, item), (QspType)place->variant);
    return value_tuple(value) ? qsp_to_text(model, value) : value_retain(value);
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

static bool write_variable(Model *model, const Place *place, Value value)
{
    value = place->variant == QSP_TUPLE ? parse_tuple(model, value) : value_retain(value);
    if (value == NO_VALUE && place->variant == QSP_TUPLE)
        return false;
    Table *values = vm_outermost_table(model->vm, place->owner);
    uint32_t item =
        place->key == NO_VALUE ? (uint32_t)place->item : table_add_key(model->heap, values, place->key);
    qsp_store(model, values, vm_outermost_table(model->vm, place->part), item,
              qsp_value_as(value, (QspType)place->variant));
    return true;
}

static void append_key(Listing *listing, Units key)
{
    UnitBuffer index = {0};
    if (key.length && key.units[0] == QSP_TUPLE_KEY_MARK) {
        VECTOR_PUSH(listing->heap, &index, '[');
        qsp_append(listing->heap, &index, qsp_after(key, 1));
    } else {
        qsp_append_quoted(listing->heap, &index, key);
    }
    VECTOR_PUSH(listing->heap, &listing->name, '[');
    text_append_units(listing->heap, &listing->name, qsp_buffer_units(&index));
    VECTOR_PUSH(listing->heap, &listing->name, ']');
    VECTOR_FREE(listing->heap, &index);
}

/* A script may set a variable of such a name, which only an index tells from the screen's. */
static bool is_screen_word(Slice name)
{
    return slice_equal(name, SLICE("MAINTXT")) || slice_equal(name, SLICE("STATTXT")) ||
           slice_equal(name, SLICE("CURLOC")) || slice_equal(name, SLICE("COUNTOBJ"));
}

static void list_item(Listing *listing, Slice name, Value value, uint32_t item, Value key, bool alone)
{
    static const char *const prefixes[] = {"", "", "$", "%"};
    const char *prefix = prefixes[value_kind(value)];
    if (!*prefix &&
        (name.bytes[0] == '$' || (!qsp_state(listing->model)->legacy && strchr("#%", name.bytes[0]))))
        prefix = "#";
    buffer_append(listing->heap, &listing->name, slice_of(prefix));
    buffer_append(listing->heap, &listing->name, name);
    if (key != NO_VALUE)
        append_key(listing, value_units(key));
    else if (!alone || is_screen_word(name))
        buffer_format(listing->heap, &listing->name, "[%u]", item);
    value = value_tuple(value) ? qsp_to_text(listing->model, value) : value_retain(value);
    listing_add(listing, value, SLICE(""));
    value_release(listing->model->heap, value);
}

/* An empty item is listed too where it has a key or fixes a later key's place or the array's length. */
static void list_items(Listing *listing, Slice name, int32_t handle, uint32_t first, uint32_t end)
{
    Vm *vm = listing->model->vm;
    const Table *table = vm_outermost_table(vm, handle);
    uint32_t count = table->count;
    if (first >= count)
        return;
    Value *keys = table_keys(table) ? table_keys_by_item(listing->heap, table) : NULL;
    Slice text_name = slice_format(listing->heap, "%.*s" QSP_TEXT_TABLE_ENDING, (int)name.length, name.bytes);
    int32_t texts = vm_named_table(vm, listing->model->prepared->group, text_name, false);
    for (uint32_t i = first; i < count && i < end; i++) {
        Value key = keys ? keys[i] : NO_VALUE;
        Value value = table_get(vm_outermost_table(vm, handle), (int32_t)i);
        Value text = texts ? table_get(vm_outermost_table(vm, texts), (int32_t)i) : NO_VALUE;
        bool shapes = key != NO_VALUE || (keys && keys[i + 1] != NO_VALUE) || (i && i + 1 == count);
        uint64_t order = (uint64_t)handle << 32 | 2 * i;
        listing->order = order;
        if (!value_is_blank(value) || (shapes && value_is_blank(text)))
            list_item(listing, name, value, i, key, count == 1);
        listing->order = order + 1;
        if (!value_is_blank(text))
            list_item(listing, name, text, i, key, count == 1);
    }
    if (keys)
        heap_free(listing->heap, keys, ((size_t)count + 1) * sizeof *keys);
}

static void list_variables(Listing *listing)
{
    for (int32_t handle = 1; (uint32_t)handle < listing->model->vm->tables.count; handle++) {
        Slice name = qsp_variable_name(listing->model, handle);
        if (name.length && !slice_ends_with(name, SLICE(QSP_TEXT_TABLE_ENDING)))
            list_items(listing, name, handle, 0, UINT32_MAX);
    }
}

static bool list_variable_at(Listing *listing, StoreSpot spot)
{
    Model *model = listing->model;
    int32_t handle = (int32_t)spot.index;
    Slice name = qsp_variable_name(model, handle);
    if (slice_ends_with(name, SLICE(QSP_TEXT_TABLE_ENDING))) {
        name.length -= strlen(QSP_TEXT_TABLE_ENDING);
        handle = vm_named_table(model->vm, model->prepared->group, name, false);
    }
    if (name.length && handle)
        list_items(listing, name, handle, (uint32_t)spot.item, (uint32_t)spot.item + 1);
    return true;
}

static void list_location(void *context, Units name)
{
    Listing *listing = context;
    text_append_units(listing->heap, &listing->name, name);
    listing_add(listing, NO_VALUE, SLICE(""));
}

static void list_locations(Listing *listing)
{
    qsp_visit_locations(listing->model, list_location, listing);
}

static void refuse(Model *model, Slice name)
{
    vm_fail(model->vm, "unknown-name",
            "'%.*s' is not a QSP variable, such as gold, $name, list[3] or $map['key']", SLICE_FORMAT(name));
}

#define SCREEN(pattern, type, subject) \
    pattern, type, subject, .find = find_subject, read_subject, write_subject

static const Family families[] = {{SCREEN("$MAINTXT", PLACE_TEXT, SUBJECT_MAIN)},
                                  {SCREEN("$STATTXT", PLACE_TEXT, SUBJECT_STATUS)},
                                  {SCREEN("$CURLOC", PLACE_TEXT, SUBJECT_LOCATION)},
                                  {SCREEN("$CURACTS [*]", PLACE_TEXT, SUBJECT_ACTION)},
                                  {SCREEN("$CUROBJS [*]", PLACE_TEXT, SUBJECT_OBJECT)},
                                  {SCREEN("\\#CURACTS", PLACE_INTEGER, SUBJECT_ACTION_COUNT)},
                                  {SCREEN("COUNTOBJ", PLACE_INTEGER, SUBJECT_OBJECT_COUNT)},
                                  {"*", .find = find_variable, read_variable, write_variable, list_variables,
                                   qsp_clear_globals, is_used, .list_at = list_variable_at},
                                  {0}};

const Names qsp_names = {families, .loose = true, .refuse = refuse, .list_routines = list_locations,
                         .unlisted = IR_WRITES_ITEMS | IR_USES_MODEL};
