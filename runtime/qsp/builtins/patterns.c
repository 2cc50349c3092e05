/* Regular expressions, through PCRE2 under the VM's heap and fuel. */
#include "ir/base/heap_hooks.h"
#include "runtime/qsp/model/model.h"

#define PCRE2_CODE_UNIT_WIDTH 16
#include <pcre2.h>

enum {
    KEPT_PATTERNS = 256,
    /* PCRE2's own match limit starts again at each place in the text, so steps are counted by callouts. */
    MOST_STEPS = 100000000,
    STEP_WORK = 10
};

typedef struct Pattern {
    pcre2_code *code;
    pcre2_match_data *match;
} Pattern;

struct QspPatterns {
    pcre2_general_context *memory;
    pcre2_compile_context *compiling;
    pcre2_match_context *matching;
    Table texts; /* its keys number the patterns */
    Pattern patterns[KEPT_PATTERNS];
    uint64_t steps;
    size_t last_offset;
};

/* A text with a pattern to look for in it. */
typedef struct Search {
    Model *model;
    const Pattern *pattern;
    Value subject;
} Search;

static int count_step(pcre2_callout_block *block, void *context)
{
    QspPatterns *patterns = context;
    size_t offset = block->current_position;
    size_t distance =
        offset > patterns->last_offset ? offset - patterns->last_offset : patterns->last_offset - offset;
    patterns->last_offset = offset;
    patterns->steps += STEP_WORK + distance;
    return patterns->steps > MOST_STEPS ? PCRE2_ERROR_MATCHLIMIT : 0;
}

static void *require(Model *model, void *object)
{
    if (!object)
        heap_exhaust(model->heap);
    return object;
}

static QspPatterns *patterns_of(Model *model)
{
    QspState *state = qsp_state(model);
    if (state->patterns)
        return state->patterns;
    QspPatterns *patterns = HEAP_NEW(model->heap, QspPatterns);
    patterns->memory =
        require(model, pcre2_general_context_create(heap_allocate_hook, heap_free_hook, model->heap));
    patterns->compiling = require(model, pcre2_compile_context_create(patterns->memory));
    patterns->matching = require(model, pcre2_match_context_create(patterns->memory));
    pcre2_set_newline(patterns->compiling, PCRE2_NEWLINE_LF);
    pcre2_set_callout(patterns->matching, count_step, patterns);
    pcre2_set_match_limit(patterns->matching, MOST_STEPS);
    return state->patterns = patterns;
}

static void forget_patterns(Model *model, QspPatterns *patterns)
{
    for (uint32_t i = 0; i < patterns->texts.count; i++) {
        pcre2_match_data_free(patterns->patterns[i].match);
        pcre2_code_free(patterns->patterns[i].code);
    }
    table_clear(model->heap, &patterns->texts);
}

static void refuse_pattern(Model *model, Value pattern, const char *cause)
{
    Heap *scratch = heap_create_child(model->heap);
    vm_fail(model->vm, "qsp-pattern", "the regular expression '%s' is wrong: %s",
            qsp_excerpt(scratch, value_units(pattern)), cause);
    heap_destroy(scratch);
}

static void fail_with(Model *model, int error, Value pattern)
{
    if (error == PCRE2_ERROR_NOMEMORY || error == PCRE2_ERROR_HEAP_FAILED)
        heap_exhaust(model->heap);
    uint16_t message[128];
    int length = pcre2_get_error_message(error, message, COUNT_OF(message));
    Heap *scratch = heap_create_child(model->heap);
    Slice cause = qsp_to_utf8(scratch, (Units){message, length < 0 ? 0 : (size_t)length});
    if (error == PCRE2_ERROR_MATCHLIMIT)
        vm_fail(model->vm, "limit-pattern", "a regular expression is past the limit of %d steps", MOST_STEPS);
    else if (error < 0)
        vm_fail(model->vm, "qsp-pattern", "a regular expression cannot be matched: %s", cause.bytes);
    else
        refuse_pattern(model, pattern, cause.bytes);
    heap_destroy(scratch);
}

/* This and the next give NULL after failing. */
static pcre2_code *compile_anew(Model *model, Value text)
{
    const QspState *state = qsp_state(model);
    const uint32_t options = PCRE2_UTF | PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C | PCRE2_DUPNAMES;
    UnitBuffer pattern = {0};
    const char *problem = qsp_translate_pattern(model->heap, &pattern, value_units(text), state->legacy);
    int error = 0;
    size_t offset;
    pcre2_code *code = problem ? NULL
                               : pcre2_compile(pattern.items, pattern.count, options, &error, &offset,
                                               state->patterns->compiling);
    VECTOR_FREE(model->heap, &pattern);
    if (problem)
        refuse_pattern(model, text, problem);
    else if (!code)
        fail_with(model, error, text);
    return code;
}

static const Pattern *compile_pattern(Model *model, Value text)
{
    QspPatterns *patterns = patterns_of(model);
    text = qsp_value_as(text, QSP_TEXT);
    Units units = value_units(text);
    qsp_charge_text(model, units.length);
    int32_t known = table_find_key(&patterns->texts, text);
    if (known >= 0)
        return &patterns->patterns[known];
    if (patterns->texts.count == KEPT_PATTERNS)
        forget_patterns(model, patterns);
    vm_charge(model->vm, 500 + 50 * (uint64_t)units.length);
    pcre2_code *code = compile_anew(model, text);
    if (!code)
        return NULL;
    Pattern pattern = {code, require(model, pcre2_match_data_create_from_pattern(code, patterns->memory))};
    Pattern *place = &patterns->patterns[table_add_key(model->heap, &patterns->texts, text)];
    *place = pattern;
    return place;
}

static bool is_half_pair(Units text, size_t at)
{
    bool high = (text.units[at] & 0xFC00) == 0xD800;
    if (high)
        return at + 1 == text.length || (text.units[at + 1] & 0xFC00) != 0xDC00;
    return (text.units[at] & 0xFC00) == 0xDC00 && (at == 0 || (text.units[at - 1] & 0xFC00) != 0xD800);
}

/* Whole blocks are tested with no early exit, which compilers turn into vector instructions. */
static size_t blocks_without_surrogates(Units text)
{
    enum {
        BLOCK = 32
    };
    size_t done = 0;
    for (; done + BLOCK <= text.length; done += BLOCK) {
        uint16_t found = 0;
        for (size_t i = 0; i < BLOCK; i++)
            found |= (text.units[done + i] & 0xF800) == 0xD800;
        if (found)
            break;
    }
    return done;
}

/* MID can split a surrogate pair, which PCRE2 must not see. */
static Search begin_search(Model *model, const Pattern *pattern, Value text)
{
    Units units = value_units(text);
    qsp_charge_scan(model, units.length);
    Search search = {model, pattern, value_retain(text)};
    uint16_t *mended = NULL;
    for (size_t i = blocks_without_surrogates(units); i < units.length; i++) {
        if (LIKELY((units.units[i] & 0xF800) != 0xD800) || !is_half_pair(units, i))
            continue;
        if (!mended) {
            value_replace(model->heap, &search.subject, string_allocate(model->heap, units.length, &mended));
            memcpy(mended, units.units, units.length * sizeof *mended);
        }
        mended[i] = 0xFFFD;
    }
    return search;
}

/* Finds where a group of the first match from `start` lies. */
static bool find(const Search *search, size_t start, int32_t group, uint32_t options, size_t bounds[2])
{
    QspPatterns *patterns = qsp_state(search->model)->patterns;
    Units subject = value_units(search->subject);
    patterns->steps = 0;
    patterns->last_offset = start;
    int groups = pcre2_match(search->pattern->code, subject.units, subject.length, start,
                             options | PCRE2_NO_UTF_CHECK, search->pattern->match, patterns->matching);
    vm_charge(search->model->vm, 20 + patterns->steps);
    if (groups < PCRE2_ERROR_NOMATCH)
        fail_with(search->model, groups, NO_VALUE);
    group = group < 0 ? 0 : group;
    if (group >= groups)
        return false;
    memcpy(bounds, pcre2_get_ovector_pointer(search->pattern->match) + 2 * group, 2 * sizeof *bounds);
    return bounds[0] != PCRE2_UNSET && bounds[0] <= bounds[1];
}

static bool find_once(Model *model, const Pattern *pattern, Value text, int32_t group, uint32_t options,
                      size_t bounds[2])
{
    if (!pattern)
        return false;
    Search search = begin_search(model, pattern, text);
    bool found = find(&search, 0, group, options, bounds);
    value_release(model->heap, search.subject);
    return found;
}

/* The first match at the start must reach the end; no other is tried. */
static bool matches_whole(Model *model, const Pattern *pattern, Value text)
{
    size_t bounds[2];
    return find_once(model, pattern, text, 0, PCRE2_ANCHORED, bounds) &&
           bounds[1] == value_string(text)->length;
}

static Value text_between(Model *model, Value text, const size_t bounds[2])
{
    qsp_charge_text(model, bounds[1] - bounds[0]);
    return string_from_units(model->heap,
                             (Units){value_units(text).units + bounds[0], bounds[1] - bounds[0]});
}

BUILTIN(qsp_do_strcomp)
{
    return integer_value(matches_whole(model, compile_pattern(model, arguments[1]), arguments[0]));
}

static bool find_group(Model *model, const Value *arguments, uint32_t count, size_t bounds[2])
{
    return find_once(model, compile_pattern(model, arguments[1]), arguments[0],
                     qsp_number_or(arguments, count, 2, 0), 0, bounds);
}

BUILTIN(qsp_do_strfind)
{
    size_t bounds[2];
    return find_group(model, arguments, count, bounds) ? text_between(model, arguments[0], bounds)
                                                       : empty_string_value();
}

BUILTIN(qsp_do_strpos)
{
    size_t bounds[2];
    /* In 5.9 an empty text has no positions, even for a pattern that matches it. */
    bool found = find_group(model, arguments, count, bounds) &&
                 (value_string(arguments[0])->length || qsp_state(model)->legacy);
    return integer_value(found ? (int32_t)bounds[0] + 1 : 0);
}

/* Many searches in one call share the limit of one. */
static bool may_go_on(Model *model, uint64_t work_at_start)
{
    if (!qsp_failed(model) && model->vm->work - work_at_start > 10 * (uint64_t)MOST_STEPS)
        fail_with(model, PCRE2_ERROR_MATCHLIMIT, NO_VALUE);
    return !qsp_failed(model);
}

BUILTIN(qsp_do_arrcomp)
{
    QspVariable variable;
    if (!qsp_find_variable(model, value_units(arguments[0]), false, &variable))
        return NO_VALUE;
    const Pattern *pattern = compile_pattern(model, arguments[1]);
    const Table *texts = vm_table(model->vm, variable.texts);
    QspRange range = qsp_search_range(model, variable, qsp_number_or(arguments, count, 2, 0));
    uint64_t work = model->vm->work;
    for (uint32_t i = range.first; i < range.first + range.count && may_go_on(model, work); i++) {
        Value item = table_get(texts, (int32_t)i);
        vm_charge(model->vm, 1);
        if (qsp_is_of_type(item, QSP_TEXT) && matches_whole(model, pattern, item))
            return integer_value((int32_t)i);
    }
    return integer_value(-1);
}

BUILTIN(qsp_do_scanstr)
{
    QspVariable variable;
    const Pattern *pattern = qsp_find_variable(model, value_units(arguments[0]), true, &variable)
                                 ? compile_pattern(model, arguments[2])
                                 : NULL;
    if (!pattern)
        return NO_VALUE;
    Table *found = vm_table(model->vm, variable.texts);
    Search search = begin_search(model, pattern, arguments[1]);
    table_clear(model->heap, found);
    int32_t group = qsp_number_or(arguments, count, 3, 0);
    uint64_t work = model->vm->work;
    size_t bounds[2];
    for (size_t start = 0; may_go_on(model, work) && find(&search, start, group, 0, bounds) &&
                           bounds[1] > bounds[0] && bounds[1] > start;
         start = bounds[1])
        table_set(model->heap, found, found->count, text_between(model, arguments[1], bounds));
    value_release(model->heap, search.subject);
    return NO_VALUE;
}
