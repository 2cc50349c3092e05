/* Which of the game's values a run has invented. Changing an unset property, as OW:R0/6/d500 does, rests
 * nothing on it yet: the doubt comes when the result is read. */
#include "runtime/erm/model/model.h"

static bool is_unfounded(Model *model, const ErmProperty *property)
{
    const MapEntry *entry = map_find(&erm_state(model)->unfounded, erm_property_key(model, property));
    return (entry && entry->number) || erm_get_property(model, property) == NO_VALUE;
}

void erm_track_property(Model *model, const ErmProperty *property, bool outright)
{
    Map *unfounded = &erm_state(model)->unfounded;
    if (is_unfounded(model, property) && (!outright || erm_get_property(model, property) != NO_VALUE))
        map_add(model->heap, unfounded, erm_property_key(model, property), NULL)->number = !outright;
}

/* Nothing where a world cannot name the property. */
static void write_world_line(Model *model, Slice name, bool as_text, Buffer *line)
{
    ErmProperty named;
    if (!erm_parse_property(model, name, &named))
        return;
    erm_release_property(model, &named);
    buffer_append(model->heap, line, SLICE("erm: {properties: {\""));
    for (size_t i = 0; i < name.length; i++) {
        if (name.bytes[i] == '"' || name.bytes[i] == '\\')
            VECTOR_PUSH(model->heap, line, '\\');
        VECTOR_PUSH(model->heap, line, name.bytes[i]);
    }
    buffer_append(model->heap, line, as_text ? SLICE("\": \"\"}}") : SLICE("\": 0}}"));
}

void erm_doubt_property(Model *model, const ErmProperty *property, bool as_text)
{
    /* By way of its key, so that hero -1 is named by its number. */
    ErmProperty exact;
    if (!is_unfounded(model, property) ||
        !erm_property_from_key(model, erm_property_key(model, property), &exact))
        return;
    Buffer name = {0};
    Buffer line = {0};
    erm_spell_property(model, model->heap, &name, &exact);
    erm_release_property(model, &exact);
    write_world_line(model, buffer_finish(model->heap, &name), as_text, &line);
    model_doubt(model, DOUBT_INVENTED, name.items,
                line.count ? buffer_finish(model->heap, &line).bytes : NULL);
    VECTOR_FREE(model->heap, &name);
    VECTOR_FREE(model->heap, &line);
}
