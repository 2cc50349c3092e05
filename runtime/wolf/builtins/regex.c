/* The string operations that take a regular expression. */
#include "runtime/core/patterns/patterns.h"
#include "runtime/wolf/model/model.h"

static bool begin_search(Model *model, Value text, Value source, PatternSearch *search)
{
    static const PatternSyntax syntax = {.fault_code = "wolf-pattern", .limit_code = "wolf-pattern"};
    const Pattern *pattern = pattern_compile(model, &syntax, source);
    if (!pattern)
        return false;
    *search = pattern_begin_search(model, pattern);
    pattern_search_in(search, text);
    return true;
}

bool wolf_matches(WolfState *state, Value text, Value pattern)
{
    PatternSearch search;
    if (!begin_search(state->model, text, pattern, &search))
        return false;
    bool matches = pattern_find(&search, 0, PATTERN_TO_END);
    pattern_end_search(&search);
    return matches;
}

static void append(const PatternSearch *search, Value *result, Units text)
{
    vm_charge(search->model->vm, 5 + text.length / 16);
    if (text.length)
        string_append_units(search->model->heap, result, text);
}

/* $1 to $9 are groups, $& is the whole match, and $$ is a dollar. */
static void append_replacement(const PatternSearch *search, Value *result, Units form)
{
    for (size_t at = 0; at < form.length; at++) {
        uint16_t next = form.units[at] == '$' && at + 1 < form.length ? form.units[at + 1] : 0;
        bool is_group = next == '&' || ascii_is_digit(next);
        append(search, result,
               is_group ? pattern_group(search, next == '&' ? 0 : next - (uint32_t)'0')
                        : (Units){form.units + at, 1});
        at += is_group || next == '$';
    }
}

static void append_groups(const PatternSearch *search, Value *result, bool *any)
{
    static const uint16_t line_break = '\n';
    for (uint32_t group = 1; group <= pattern_group_count(search->pattern); group++, *any = true) {
        append(search, result, (Units){&line_break, *any});
        append(search, result, pattern_group(search, group));
    }
}

/* (operation, the target's text, the pattern, the replacement) */
BUILTIN(wolf_text_match)
{
    int32_t operation = value_integer(arguments[0]);
    Value result = empty_string_value();
    PatternSearch search;
    if (!begin_search(model, arguments[1], arguments[2], &search))
        return result;
    size_t copied = 0;
    bool any = false;
    for (PatternAnchor anchor = PATTERN_ANYWHERE; pattern_find(&search, copied, anchor);) {
        Units whole = pattern_group(&search, 0);
        if (!whole.units || whole.units < search.text.units + copied)
            break;
        size_t start = (size_t)(whole.units - search.text.units);
        if (operation == WOLF_TEXT_EXTRACT) {
            append(&search, &result, pattern_group(&search, 1));
            break;
        }
        if (operation == WOLF_TEXT_SUBSTITUTE) {
            append(&search, &result, (Units){search.text.units + copied, start - copied});
            append_replacement(&search, &result, value_units(arguments[3]));
        } else {
            append_groups(&search, &result, &any);
        }
        copied = start + whole.length;
        anchor = whole.length ? PATTERN_ANYWHERE : PATTERN_ADVANCING;
    }
    if (operation == WOLF_TEXT_SUBSTITUTE)
        append(&search, &result, (Units){search.text.units + copied, search.text.length - copied});
    pattern_end_search(&search);
    return result;
}
