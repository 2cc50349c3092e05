/* What a player shows. */
#include "runtime/qsp/model/model.h"

Slice qsp_plain_text(Heap *heap, Value text)
{
    Slice utf8 = qsp_to_utf8(heap, value_units(text));
    char *bytes = (char *)utf8.bytes;
    size_t length = 0;
    for (size_t i = 0; i < utf8.length; i++)
        if (bytes[i] != '\r' || bytes[i + 1] != '\n')
            bytes[length++] = bytes[i];
    bytes[length] = '\0';
    return (Slice){bytes, length};
}

static Value first_item(Model *model, Units name)
{
    QspVariable variable;
    qsp_find_variable(model, name, false, &variable);
    return table_get(qsp_typed_table(model, variable), 0);
}

QspScreen qsp_describe_screen(Model *model, Heap *heap)
{
    const QspState *state = qsp_state(model);
    QspScreen screen = {
        .main = qsp_plain_text(heap, *qsp_window_slot(model, true)),
        .status = qsp_plain_text(heap, *qsp_window_slot(model, false)),
        .shows_status = !(state->hidden_panels & QSP_PANEL_STATUS),
        .shows_actions = !(state->hidden_panels & QSP_PANEL_ACTIONS),
        .shows_objects = !(state->hidden_panels & QSP_PANEL_OBJECTS),
        .shows_input = !(state->hidden_panels & QSP_PANEL_INPUT),
        .timer_interval = state->timer_interval,
    };
    screen.html = value_integer(first_item(model, QSP_UNITS("USEHTML"))) != 0;
    screen.takes_input = !qsp_is_blank_text(model, first_item(model, QSP_UNITS("$USERCOM")));
    screen.has_timer = !qsp_is_blank_text(model, first_item(model, QSP_UNITS("$COUNTER")));
    VECTOR_EACH (const QspAction, action, &state->actions)
        VECTOR_PUSH(heap, &screen.actions, qsp_plain_text(heap, action->name));
    VECTOR_EACH (const QspObject, object, &state->objects)
        VECTOR_PUSH(heap, &screen.objects, qsp_plain_text(heap, qsp_object_title(object)));
    return screen;
}
