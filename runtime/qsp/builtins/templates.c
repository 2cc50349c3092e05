/* Games make code by writing values into text: "gold += <<n>>". Once several texts have been seen that differ
 * only in their literals, one template is compiled for them all, and the literals are passed in a table. */
#include "runtime/qsp/model/model.h"

enum {
    LONGEST_TEXT = 1000,
    MOST_LITERALS = 100,
    LONGEST_NUMBER = 9, /* so that no engine's rule for overflow applies */
    TALLIES = 1024,
    SIGHTINGS_NEEDED = 4,
    REFUSED = UINT8_MAX,
    TEMPLATE_MARK = 0xFFFF
};

typedef struct Tally {
    uint32_t hash;
    uint8_t sightings;
} Tally;

struct QspTemplates {
    int32_t table;
    Value text; /* the last template, after its mark */
    Tally tallies[TALLIES];
};

typedef struct Shaper {
    Heap *heap;
    Table *literals;
    uint32_t count;
    uint16_t *out;
} Shaper;

static void add_literal(Shaper *shaper, Value value)
{
    if (shaper->count >= 10)
        *shaper->out++ = (uint16_t)('0' + shaper->count / 10);
    *shaper->out++ = (uint16_t)('0' + shaper->count % 10);
    table_set(shaper->heap, shaper->literals, shaper->count++, value);
}

/* Each of these takes a token off `text`, and gives false where a template cannot stand for it. */

static bool shape_number(Shaper *shaper, Units *text)
{
    size_t before = text->length;
    add_literal(shaper, integer_value(qsp_take_digits(text, false)));
    return before - text->length <= LONGEST_NUMBER;
}

static void copy_units(Shaper *shaper, Units *text, size_t count)
{
    memcpy(shaper->out, text->units, count * sizeof *shaper->out);
    shaper->out += count;
    *text = qsp_after(*text, count);
}

/* A string that may hold an expression stays in the template. */
static bool shape_string(Shaper *shaper, Units *text, bool in_braces)
{
    uint16_t quote = text->units[0];
    bool has_angle = false;
    size_t end = 1;
    for (; end < text->length && text->units[end] != quote; end++)
        has_angle |= text->units[end] == '<';
    if (end == text->length || (!in_braces && end + 1 < text->length && text->units[end + 1] == quote))
        return false;
    if (has_angle || in_braces) {
        copy_units(shaper, text, end + 1);
        return true;
    }
    *shaper->out++ = quote;
    add_literal(shaper, string_from_units(shaper->heap, (Units){text->units + 1, end - 1}));
    *shaper->out++ = quote;
    *text = qsp_after(*text, end + 1);
    return true;
}

static bool shape(Shaper *shaper, Units text)
{
    uint32_t braces = 0;
    bool fits = true;
    for (bool in_name = false; fits && text.length && shaper->count < MOST_LITERALS;) {
        uint16_t unit = text.units[0];
        if (qsp_is_quote(unit)) {
            fits = shape_string(shaper, &text, braces != 0);
        } else if (ascii_is_digit(unit) && !in_name && !braces) {
            fits = shape_number(shaper, &text);
        } else {
            braces += (unit == '{') - (unit == '}' && braces);
            *shaper->out++ = unit;
            text = qsp_after(text, 1);
            fits = !text_is_odd_blank(unit) || braces;
        }
        in_name = !qsp_is_delimiter(unit);
    }
    return fits && !text.length && shaper->count;
}

static Tally *tally_of(QspTemplates *templates)
{
    uint32_t hash = string_hash(templates->text);
    Tally *tally = &templates->tallies[hash % TALLIES];
    if (tally->hash != hash)
        *tally = (Tally){.hash = hash};
    return tally;
}

Value qsp_template_of(Model *model, Units text, uint32_t *literal_count)
{
    QspState *state = qsp_state(model);
    if (text.length > LONGEST_TEXT)
        return NO_VALUE;
    if (!state->templates) {
        state->templates = HEAP_NEW(model->heap, QspTemplates);
        state->templates->table =
            vm_named_table(model->vm, model->prepared->group, SLICE(QSP_LITERALS), true);
        qsp_hold_variable(model, (QspVariable){.values = state->templates->table});
    }
    QspTemplates *templates = state->templates;
    vm_charge(model->vm, 20 + text.length);
    /* An index takes at most two units more than its literal. */
    uint16_t units[1 + LONGEST_TEXT + 2 * MOST_LITERALS];
    units[0] = TEMPLATE_MARK;
    Shaper shaper = {model->heap, vm_table(model->vm, templates->table), 0, units + 1};
    if (!shape(&shaper, text))
        return NO_VALUE;
    value_replace(model->heap, &templates->text,
                  string_from_units(model->heap, qsp_between(units, shaper.out)));
    Tally *tally = tally_of(templates);
    tally->sightings += tally->sightings < SIGHTINGS_NEEDED;
    *literal_count = shaper.count;
    return tally->sightings == SIGHTINGS_NEEDED ? templates->text : NO_VALUE;
}

void qsp_refuse_template(Model *model)
{
    tally_of(qsp_state(model)->templates)->sightings = REFUSED;
}
