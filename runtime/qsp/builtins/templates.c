/* Games make code by writing values into text: "gold += <<n>>". Once several texts have been seen that differ
 * only in their literals, one template is compiled for them all, and the literals are passed in a table. */
#include "frontend/qsp/read/parser.h"
#include "runtime/qsp/model/model.h"

enum {
    MOST_LITERALS = 1000,
    LONGEST_INDEX = 3,
    LONGEST_NUMBER = 9, /* so that no engine's rule for overflow applies */
    TALLIES = 1024,
    SIGHTINGS_NEEDED = 4,
    /* A text that comes so often is compiled for itself after all. */
    OWN_SIGHTINGS_NEEDED = 48,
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
    Tally tallies[TALLIES], own_tallies[TALLIES];
};

typedef struct Shaper {
    Heap *heap;
    Table *literals;
    bool legacy, wide_blanks;
    uint32_t count, action_count;
    uint16_t *out;
} Shaper;

static void add_literal(Shaper *shaper, Value value)
{
    shaper->out += units_from_integer((int32_t)shaper->count, shaper->out);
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

static bool starts_action(Units line)
{
    return line.length > 4 && (line.units[0] | 32) == 'a' && (line.units[1] | 32) == 'c' &&
           (line.units[2] | 32) == 't' && line.units[3] == ' ';
}

/* The rest of the line, if it is plain that it neither opens a block nor goes on below; else nothing. */
static Units plain_rest_of_line(Units text)
{
    uint16_t quote = 0;
    int32_t round = 0;
    int32_t square = 0;
    size_t end = 0;
    for (; end < text.length && (quote || text.units[end] != '\r'); end++) {
        uint16_t unit = text.units[end];
        if (quote ? unit == quote : qsp_is_quote(unit))
            quote = quote ? 0 : unit;
        if (quote || (!qsp_is_delimiter(unit) && unit < 128))
            continue;
        round += (unit == '(') - (unit == ')');
        square += (unit == '[') - (unit == ']');
        if (unit == '!' || unit == '{' || unit == '}' || unit == '\n' || round < 0 || square < 0 ||
            text_is_odd_blank(unit))
            return (Units){0};
    }
    Units trimmed = qsp_trim((Units){text.units, end});
    bool ends_line = end == text.length || qsp_starts_with(qsp_after(text, end), QSP_LINE_BREAK);
    if (quote || round || square || !ends_line || !trimmed.length || trimmed.units[0] == ':' ||
        qsp_end(trimmed)[-1] == '_')
        return (Units){0};
    return qsp_between(text.units, qsp_end(trimmed));
}

/* An action that such code makes is compiled from its source when it is chosen, so its code is a literal too.
 */
static bool shape_action(Shaper *shaper, Units *text)
{
    Units code = plain_rest_of_line(*text);
    if (!code.length)
        return false;
    uint16_t *units;
    Value source = string_allocate(shaper->heap, code.length, &units);
    memcpy(units, code.units, code.length * sizeof *units);
    if (!shaper->legacy)
        qsp_prepare(units, code.length, shaper->wide_blanks);
    *shaper->out++ = '\'';
    add_literal(shaper, source);
    *shaper->out++ = '\'';
    shaper->action_count++;
    *text = qsp_after(*text, code.length);
    return true;
}

/* Where the shaper stands in the text. */
typedef struct Context {
    uint32_t braces;
    bool in_name, at_line_start, in_action_heading;
    uint16_t last_shown; /* the last unit that was no blank */
} Context;

static bool shape_sign(Shaper *shaper, Units *text, Context *context)
{
    uint16_t unit = text->units[0];
    context->braces += (unit == '{') - (unit == '}' && context->braces);
    *shaper->out++ = unit;
    *text = qsp_after(*text, 1);
    if (unit == '\n') {
        context->at_line_start = !context->braces && context->last_shown != '_';
        return !context->in_action_heading;
    }
    if (unit != ':' || !context->in_action_heading || context->braces)
        return unit < 128 || !text_is_odd_blank(unit) || context->braces;
    context->in_action_heading = false;
    return shape_action(shaper, text);
}

static bool shape(Shaper *shaper, Units text)
{
    Context context = {.at_line_start = true};
    bool fits = true;
    while (fits && text.length && shaper->count < MOST_LITERALS) {
        uint16_t unit = text.units[0];
        if (!qsp_is_blank(unit)) {
            context.in_action_heading |= context.at_line_start && starts_action(text);
            context.at_line_start = false;
            context.last_shown = unit;
        }
        if (qsp_is_quote(unit))
            fits = shape_string(shaper, &text, context.braces != 0);
        else if (ascii_is_digit(unit) && !context.in_name && !context.braces)
            fits = shape_number(shaper, &text);
        else
            fits = shape_sign(shaper, &text, &context);
        context.in_name = !qsp_is_delimiter(unit);
    }
    return fits && !text.length && shaper->count;
}

static Tally *tally_of(Tally *tallies, Value text)
{
    uint32_t hash = key_hash(text);
    Tally *tally = &tallies[hash % TALLIES];
    if (tally->hash != hash)
        *tally = (Tally){.hash = hash};
    return tally;
}

/* Whether it has now been seen just enough, or more often without being refused. */
static bool sight(Tally *tally, uint8_t needed)
{
    tally->sightings += tally->sightings < needed;
    return tally->sightings == needed;
}

static QspTemplates *templates_of(Model *model)
{
    QspState *state = qsp_state(model);
    if (!state->templates) {
        state->templates = HEAP_NEW(model->heap, QspTemplates);
        state->templates->table =
            vm_named_table(model->vm, model->prepared->group, SLICE(QSP_LITERALS), true);
        qsp_hold_variable(model, (QspVariable){.values = state->templates->table});
    }
    return state->templates;
}

QspTemplate qsp_template_of(Model *model, Value text)
{
    QspTemplates *templates = templates_of(model);
    if (sight(tally_of(templates->own_tallies, text), OWN_SIGHTINGS_NEEDED))
        return (QspTemplate){0};
    Units units = value_units(text);
    vm_charge(model->vm, 20 + units.length);
    /* An index, with an action's quotes, may be longer than its literal. */
    size_t most_literals = units.length < MOST_LITERALS ? units.length : MOST_LITERALS;
    String *shaped =
        string_reuse(model->heap, &templates->text, 1 + units.length + (LONGEST_INDEX + 2) * most_literals);
    shaped->room[0] = TEMPLATE_MARK;
    Shaper shaper = {.heap = model->heap,
                     .literals = vm_table(model->vm, templates->table),
                     .legacy = qsp_state(model)->legacy,
                     .wide_blanks = qsp_current_game(model)->wide_blanks,
                     .out = shaped->room + 1};
    bool fits = shape(&shaper, units);
    shaped->length = (uint32_t)(shaper.out - shaped->room);
    vm_charge(model->vm, 4 * (uint64_t)shaper.count);
    if (!fits || !sight(tally_of(templates->tallies, templates->text), SIGHTINGS_NEEDED))
        return (QspTemplate){0};
    return (QspTemplate){templates->text, shaper.count, shaper.action_count};
}

void qsp_refuse_template(Model *model)
{
    QspTemplates *templates = qsp_state(model)->templates;
    tally_of(templates->tallies, templates->text)->sightings = REFUSED;
}
