/* The lists of actions and of objects. Names match in any letter case. */
#include "runtime/qsp/model/model.h"

#include <stdlib.h>

static Value text_or_empty(Value value)
{
    return value_retain(qsp_value_as(value, QSP_TEXT));
}

/* Appends `keyword` 'name', and if there is one, `comma` 'second'. */
static void append_command(Heap *heap, UnitBuffer *code, Units keyword, Value name, Units comma, Value second)
{
    qsp_append(heap, code, keyword);
    qsp_append_quoted(heap, code, value_units(name));
    if (second == NO_VALUE)
        return;
    qsp_append(heap, code, comma);
    qsp_append_quoted(heap, code, value_units(second));
}

static Value unless_empty(Value text)
{
    return value_string(text)->length ? text : NO_VALUE;
}

static Value finish_code(Model *model, UnitBuffer *code)
{
    vm_charge(model->vm, code->count);
    Value text = string_from_units(model->heap, qsp_buffer_units(code));
    VECTOR_FREE(model->heap, code);
    return text;
}

static void release_action(Heap *heap, const QspAction *action)
{
    value_release(heap, action->name);
    value_release(heap, action->image);
    value_release(heap, action->source);
}

void qsp_clear_actions(Model *model)
{
    QspState *state = qsp_state(model);
    while (state->actions.count)
        release_action(model->heap, &VECTOR_POP(&state->actions));
    state->selected_action = -1;
}

void qsp_push_action(Model *model, QspAction action)
{
    action.name = text_or_empty(action.name);
    action.image = text_or_empty(action.image);
    action.source = text_or_empty(action.source);
    VECTOR_PUSH(model->heap, &qsp_state(model)->actions, action);
}

/* Names that differ mostly do so in length, or else near their ends. */
static bool is_same_name(Model *model, Units one, Units other)
{
    if (one.length != other.length)
        return false;
    size_t left = one.length;
    while (left && (one.units[left - 1] == other.units[left - 1] ||
                    qsp_upper(one.units[left - 1]) == qsp_upper(other.units[left - 1])))
        left--;
    vm_charge(model->vm, one.length - left);
    return !left;
}

static int32_t find_action(Model *model, Value name)
{
    const QspState *state = qsp_state(model);
    vm_charge(model->vm, state->actions.count);
    for (uint32_t i = 0; i < state->actions.count; i++)
        if (is_same_name(model, value_units(state->actions.items[i].name), value_units(name)))
            return (int32_t)i;
    return -1;
}

/* (name, image, source, function) */
BUILTIN(qsp_do_act)
{
    if (find_action(model, arguments[0]) >= 0)
        return NO_VALUE;
    if (qsp_state(model)->actions.count == QSP_MOST_ACTIONS)
        return vm_fail(model->vm, "qsp-engine-limit", "the engine allows at most %d actions",
                       QSP_MOST_ACTIONS);
    qsp_push_action(model, (QspAction){.name = arguments[0],
                                       .image = qsp_optional_path(model, arguments, count, 1),
                                       .source = arguments[2],
                                       .function = value_integer(arguments[3])});
    return NO_VALUE;
}

BUILTIN(qsp_do_delact)
{
    QspState *state = qsp_state(model);
    int32_t index = find_action(model, arguments[0]);
    if (index < 0)
        return NO_VALUE;
    if (state->selected_action >= index)
        state->selected_action = -1;
    QspAction *action = &state->actions.items[index];
    release_action(model->heap, action);
    memmove(action, action + 1, (--state->actions.count - (uint32_t)index) * sizeof *action);
    return NO_VALUE;
}

BUILTIN(qsp_do_cla)
{
    qsp_clear_actions(model);
    return NO_VALUE;
}

BUILTIN(qsp_do_selact)
{
    const QspState *state = qsp_state(model);
    return text_or_empty(state->selected_action < 0 ? NO_VALUE
                                                    : state->actions.items[state->selected_action].name);
}

BUILTIN(qsp_do_curacts)
{
    UnitBuffer code = {0};
    VECTOR_EACH (const QspAction, action, &qsp_state(model)->actions) {
        append_command(model->heap, &code, QSP_UNITS("ACT "), action->name, QSP_UNITS(","),
                       unless_empty(action->image));
        VECTOR_PUSH(model->heap, &code, ':');
        qsp_append(model->heap, &code, value_units(action->source));
        qsp_append(model->heap, &code, QSP_LINE_BREAK);
    }
    return finish_code(model, &code);
}

/* The function that it is given, or else that of the selected action, or 0. */
BUILTIN(qsp_do_chosen)
{
    const QspState *state = qsp_state(model);
    if (value_integer(arguments[0]) || state->selected_action < 0)
        return integer_value(value_integer(arguments[0]));
    const QspAction *action = &state->actions.items[state->selected_action];
    return integer_value(action->function ? action->function
                                          : qsp_compile_text(model, action->source, "(action)"));
}

Value qsp_object_title(const QspObject *object)
{
    return object->new_title == NO_VALUE ? object->name : object->new_title;
}

void qsp_insert_object(Model *model, uint32_t index, QspObject object)
{
    QspState *state = qsp_state(model);
    VECTOR_RESERVE(model->heap, &state->objects, state->objects.count + 1);
    object.key = qsp_folded(model, value_units(object.name));
    object.name = text_or_empty(object.name);
    object.image = text_or_empty(object.image);
    value_retain(object.new_title);
    value_retain(object.new_image);
    QspObject *place = &state->objects.items[index];
    memmove(place + 1, place, (state->objects.count++ - index) * sizeof object);
    *place = object;
    if (state->selected_object >= (int32_t)index)
        state->selected_object = -1;
}

static void remove_object(Model *model, uint32_t index)
{
    QspState *state = qsp_state(model);
    QspObject *object = &state->objects.items[index];
    Value held[] = {object->name, object->key, object->image, object->new_title, object->new_image};
    for (size_t i = 0; i < COUNT_OF(held); i++)
        value_release(model->heap, held[i]);
    vm_charge(model->vm, state->objects.count - index);
    memmove(object, object + 1, (--state->objects.count - index) * sizeof *object);
    if (state->selected_object >= (int32_t)index)
        state->selected_object = -1;
}

void qsp_clear_objects(Model *model)
{
    while (qsp_state(model)->objects.count)
        remove_object(model, qsp_state(model)->objects.count - 1);
}

/* The first object with that key from `*index` on, or NULL. */
static QspObject *next_object(Model *model, Value key, uint32_t *index)
{
    const QspState *state = qsp_state(model);
    for (; *index < state->objects.count; ++*index) {
        vm_charge(model->vm, 1);
        if (qsp_same_text(model, state->objects.items[*index].key, key))
            return &state->objects.items[*index];
    }
    return NULL;
}

/* The built-ins that change the list give the arguments of each event that is due, or nothing. */
static void add_occasion(Model *model, Table *occasions, const Value *arguments, uint32_t count)
{
    table_set(model->heap, occasions, occasions->count, qsp_make_tuple(model, arguments, count));
}

static Value finish_occasions(Model *model, Table *occasions)
{
    Value tuple = occasions->count ? qsp_make_tuple(model, occasions->items, occasions->count) : NO_VALUE;
    table_clear(model->heap, occasions);
    return tuple;
}

BUILTIN(qsp_do_addobj)
{
    const QspState *state = qsp_state(model);
    int32_t length = (int32_t)state->objects.count;
    int64_t place = (int64_t)qsp_number_or(arguments, count, 2, length + 1) - 1;
    if (state->legacy && (place < 0 || place > length))
        return NO_VALUE;
    if (length == QSP_MOST_OBJECTS)
        return vm_fail(model->vm, "qsp-engine-limit", "the engine allows at most %d objects",
                       QSP_MOST_OBJECTS);
    QspObject object = {.name = arguments[0], .image = qsp_optional_path(model, arguments, count, 1)};
    uint32_t index = 0;
    const QspObject *namesake =
        next_object(model, qsp_scratch_folded(model, value_units(object.name)), &index);
    if (namesake) {
        object.new_title = namesake->new_title;
        object.new_image = namesake->new_image;
    }
    place = place < 0 ? 0 : place;
    qsp_insert_object(model, (uint32_t)(place > length ? length : place), object);
    Table occasions = {0};
    add_occasion(model, &occasions, (const Value[]){object.name, object.image},
                 state->legacy && count == 1 ? 1 : 2);
    return finish_occasions(model, &occasions);
}

BUILTIN(qsp_do_delobj)
{
    Value key = qsp_scratch_folded(model, value_units(arguments[0]));
    Table occasions = {0};
    uint32_t index = 0;
    const QspObject *object;
    for (int32_t left = qsp_number_or(arguments, count, 1, 1);
         left > 0 && (object = next_object(model, key, &index)); left--) {
        add_occasion(model, &occasions, &object->name, 1);
        remove_object(model, index);
    }
    return finish_occasions(model, &occasions);
}

BUILTIN(qsp_do_killobj)
{
    const QspState *state = qsp_state(model);
    Table occasions = {0};
    uint32_t index = (uint32_t)qsp_number_or(arguments, count, 0, 0) - 1;
    if (!count) {
        VECTOR_EACH (const QspObject, object, &state->objects)
            add_occasion(model, &occasions, &object->name, 1);
        qsp_clear_objects(model);
    } else if (index < state->objects.count) {
        add_occasion(model, &occasions, &state->objects.items[index].name, 1);
        remove_object(model, index);
    }
    return finish_occasions(model, &occasions);
}

BUILTIN(qsp_do_modobj)
{
    Value key = qsp_scratch_folded(model, value_units(arguments[0]));
    QspObject *object;
    for (uint32_t index = 0; (object = next_object(model, key, &index)); index++) {
        value_replace(model->heap, &object->new_title, text_or_empty(arguments[1]));
        if (count > 2)
            value_replace(model->heap, &object->new_image,
                          value_retain(qsp_optional_path(model, arguments, count, 2)));
    }
    return NO_VALUE;
}

BUILTIN(qsp_do_resetobj)
{
    Value key = count ? qsp_scratch_folded(model, value_units(arguments[0])) : NO_VALUE;
    vm_charge(model->vm, qsp_state(model)->objects.count);
    VECTOR_EACH (QspObject, object, &qsp_state(model)->objects) {
        if (!count || qsp_same_text(model, object->key, key)) {
            value_replace(model->heap, &object->new_title, NO_VALUE);
            value_replace(model->heap, &object->new_image, NO_VALUE);
        }
    }
    return NO_VALUE;
}

BUILTIN(qsp_do_unselect)
{
    qsp_state(model)->selected_object = -1;
    return NO_VALUE;
}

BUILTIN(qsp_do_obj)
{
    Value key = qsp_scratch_folded(model, value_units(arguments[0]));
    int32_t found = 0;
    for (uint32_t index = 0; next_object(model, key, &index); index++)
        found++;
    return integer_value(qsp_state(model)->legacy ? -(found != 0) : found);
}

static Value object_name(const Model *model, uint32_t index)
{
    const QspState *state = qsp_state(model);
    return text_or_empty(index < state->objects.count ? state->objects.items[index].name : NO_VALUE);
}

BUILTIN(qsp_do_selobj)
{
    return object_name(model, (uint32_t)qsp_state(model)->selected_object);
}

BUILTIN(qsp_do_getobj)
{
    return object_name(model, (uint32_t)value_integer(arguments[0]) - 1);
}

BUILTIN(qsp_do_countobj)
{
    return integer_value((int32_t)qsp_state(model)->objects.count);
}

static int compare_keys(const void *a, const void *b)
{
    return string_compare(((const QspObject *)a)->key, ((const QspObject *)b)->key);
}

BUILTIN(qsp_do_curobjs)
{
    Heap *heap = model->heap;
    const Units comma = QSP_UNITS(", ");
    UnitBuffer code = {0};
    VECTOR(QspObject) changed = {0};
    VECTOR_EACH (const QspObject, object, &qsp_state(model)->objects) {
        append_command(heap, &code, QSP_UNITS("ADDOBJ "), object->name, comma, unless_empty(object->image));
        qsp_append(heap, &code, QSP_LINE_BREAK);
        if (object->new_title != NO_VALUE)
            VECTOR_PUSH(heap, &changed, *object);
    }
    if (changed.count)
        qsort(changed.items, changed.count, sizeof *changed.items, compare_keys);
    VECTOR_EACH (const QspObject, object, &changed) {
        if (object > changed.items && string_equal(object[-1].key, object->key))
            continue;
        append_command(heap, &code, QSP_UNITS("MODOBJ "), object->key, comma, object->new_title);
        if (object->new_image != NO_VALUE)
            append_command(heap, &code, comma, object->new_image, comma, NO_VALUE);
        qsp_append(heap, &code, QSP_LINE_BREAK);
    }
    VECTOR_FREE(heap, &changed);
    return finish_code(model, &code);
}
