/* The functions that take a regular expression. */
#include "runtime/core/patterns/patterns.h"
#include "runtime/qsp/model/model.h"

static const char *translate_modern(Heap *heap, UnitBuffer *output, Units pattern)
{
    return qsp_translate_pattern(heap, output, pattern, false);
}

static const char *translate_legacy(Heap *heap, UnitBuffer *output, Units pattern)
{
    return qsp_translate_pattern(heap, output, pattern, true);
}

static bool begin_search(Model *model, Value source, PatternSearch *search)
{
#define SYNTAX(translator) \
    { \
        .translate = (translator), .unicode_classes = true, .repeated_names = true, \
        .fault_code = "qsp-pattern", .limit_code = "limit-pattern" \
    }
    static const PatternSyntax modern = SYNTAX(translate_modern);
    static const PatternSyntax legacy = SYNTAX(translate_legacy);
#undef SYNTAX
    const Pattern *pattern = pattern_compile(model, qsp_state(model)->legacy ? &legacy : &modern, source);
    if (pattern)
        *search = pattern_begin_search(model, pattern);
    return pattern != NULL;
}

/* The first match at the start must reach the end; no other is tried. */
static bool matches_whole(PatternSearch *search, Value text)
{
    pattern_search_in(search, text);
    return pattern_find(search, 0, PATTERN_AT_START) &&
           qsp_end(pattern_group(search, 0)) == qsp_end(search->text);
}

/* A group of the first match from `start`, or NULL units. A negative group is the whole match. */
static Units find_group(PatternSearch *search, size_t start, int32_t group)
{
    return pattern_find(search, start, PATTERN_ANYWHERE)
               ? pattern_group(search, group < 0 ? 0 : (uint32_t)group)
               : (Units){0};
}

/* (text, pattern [, group]) */
static Units find_once(Model *model, const Value *arguments, uint32_t count)
{
    PatternSearch search;
    if (!begin_search(model, arguments[1], &search))
        return (Units){0};
    pattern_search_in(&search, arguments[0]);
    Units found = find_group(&search, 0, qsp_number_or(arguments, count, 2, 0));
    pattern_end_search(&search);
    return found;
}

static Value copy_of(Model *model, Units text)
{
    qsp_charge_text(model, text.length);
    return text.length ? string_from_units(model->heap, text) : empty_string_value();
}

BUILTIN(qsp_do_strcomp)
{
    PatternSearch search;
    if (!begin_search(model, arguments[1], &search))
        return NO_VALUE;
    bool matches = matches_whole(&search, arguments[0]);
    pattern_end_search(&search);
    return integer_value(matches);
}

BUILTIN(qsp_do_strfind)
{
    return copy_of(model, find_once(model, arguments, count));
}

BUILTIN(qsp_do_strpos)
{
    Units text = value_units(arguments[0]);
    Units found = find_once(model, arguments, count);
    /* In 5.9 an empty text has no positions, even for a pattern that matches it. */
    bool has_position = found.units && (text.length || qsp_state(model)->legacy);
    return integer_value(has_position ? (int32_t)(found.units - text.units) + 1 : 0);
}

BUILTIN(qsp_do_arrcomp)
{
    QspVariable variable;
    PatternSearch search;
    if (!qsp_variable_named(model, arguments[0], false, &variable) ||
        !begin_search(model, arguments[1], &search))
        return NO_VALUE;
    const Table *texts = vm_table(model->vm, variable.texts);
    QspRange range = qsp_search_range(model, variable, qsp_number_or(arguments, count, 2, 0));
    int32_t found = -1;
    for (uint32_t i = range.first; i < range.first + range.count && found < 0 && !qsp_failed(model); i++) {
        Value item = table_get(texts, (int32_t)i);
        vm_charge(model->vm, 1);
        if (qsp_is_of_type(item, QSP_TEXT) && matches_whole(&search, item))
            found = (int32_t)i;
    }
    pattern_end_search(&search);
    return integer_value(found);
}

BUILTIN(qsp_do_scanstr)
{
    QspVariable variable;
    PatternSearch search;
    if (!qsp_variable_named(model, arguments[0], true, &variable) ||
        !begin_search(model, arguments[2], &search))
        return NO_VALUE;
    /* The text may be an item of the array that is about to be cleared. */
    Value text = value_retain(arguments[1]);
    Table *items = vm_table(model->vm, variable.texts);
    table_clear(model->heap, items);
    pattern_search_in(&search, text);
    for (size_t start = 0;;) {
        Units found = find_group(&search, start, qsp_number_or(arguments, count, 3, 0));
        if (!found.length || qsp_end(found) <= search.text.units + start)
            break;
        table_set(model->heap, items, items->count, copy_of(model, found));
        start = (size_t)(qsp_end(found) - search.text.units);
    }
    pattern_end_search(&search);
    value_release(model->heap, text);
    return NO_VALUE;
}
