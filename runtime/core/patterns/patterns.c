#include "runtime/core/patterns/patterns.h"

#include "ir/base/text/text.h"
#include "runtime/core/patterns/starts.h"
#include "runtime/core/runtime.h"

#define PCRE2_CODE_UNIT_WIDTH 16
#include <pcre2.h>

enum {
    KEPT_PATTERNS = 1024,
    KEPT_BYTES = 2 << 20,
    LARGEST_KEPT_BLOCK = 256 << 10,
    FEWEST_GROUPS = 16,
    MOST_TRIED_STARTS = 8,
    /* PCRE2's own match limit starts again at each place in the text, so steps are counted by callouts. */
    MOST_STEPS = 100000000,
    MOST_STEPS_IN_A_SEARCH = 10 * MOST_STEPS,
    STEPS_OF_A_STRETCH = 10,
    STEPS_OF_AN_ITEM = 4,
    WORK_OF_COMPILING = 500,
    WORK_OF_A_UNIT = 50,
    WORK_OF_MATCHING = 20
};

struct Pattern {
    const PatternSyntax *syntax;
    pcre2_code *code;
    uint32_t group_count;
    PatternStarts starts;
};

struct Patterns {
    Heap *heap;
    pcre2_general_context *memory;
    pcre2_compile_context *compiling;
    pcre2_match_context *matching;
    Table texts; /* its keys number the patterns */
    VECTOR(Pattern) kept;
    size_t kept_bytes;

    pcre2_match_data *block;
    uint32_t block_groups;
    bool block_is_large;

    /* Of the match under way. */
    uint64_t steps;
    uint32_t steps_of_a_callout;
    size_t last_offset;
};

static void *allocate(size_t size, void *context)
{
    Patterns *patterns = context;
    patterns->block_is_large |= size > LARGEST_KEPT_BLOCK;
    return heap_try_allocate(patterns->heap, size);
}

static void release(void *block, void *context)
{
    heap_free_tried(((Patterns *)context)->heap, block);
}

static int count_steps(pcre2_callout_block *block, void *context)
{
    Patterns *patterns = context;
    size_t offset = block->current_position;
    size_t distance =
        offset > patterns->last_offset ? offset - patterns->last_offset : patterns->last_offset - offset;
    patterns->last_offset = offset;
    patterns->steps += patterns->steps_of_a_callout + distance;
    return patterns->steps > MOST_STEPS ? PCRE2_ERROR_MATCHLIMIT : 0;
}

static void *require(Heap *heap, void *object)
{
    if (!object)
        heap_exhaust(heap);
    return object;
}

static Patterns *create_patterns(Heap *heap)
{
    Patterns *patterns = HEAP_NEW(heap, Patterns);
    patterns->heap = heap;
    patterns->memory = require(heap, pcre2_general_context_create(allocate, release, patterns));
    patterns->compiling = require(heap, pcre2_compile_context_create(patterns->memory));
    patterns->matching = require(heap, pcre2_match_context_create(patterns->memory));
    pcre2_set_newline(patterns->compiling, PCRE2_NEWLINE_LF);
    pcre2_set_callout(patterns->matching, count_steps, patterns);
    pcre2_set_match_limit(patterns->matching, MOST_STEPS);
    return patterns;
}

static void forget_patterns(Patterns *patterns)
{
    VECTOR_EACH (Pattern, pattern, &patterns->kept)
        pcre2_code_free(pattern->code);
    table_clear(patterns->heap, &patterns->texts);
    patterns->kept.count = 0;
    patterns->kept_bytes = 0;
}

/* Call it before allocating again, while the heap still knows who refused. */
static void require_memory(Heap *heap, int error)
{
    if (error == PCRE2_ERROR_NOMEMORY || error == PCRE2_ERROR_HEAP_FAILED)
        heap_exhaust(heap);
}

static const char *cause_of(Heap *heap, int error)
{
    uint16_t message[128];
    int length = pcre2_get_error_message(error, message, COUNT_OF(message));
    Buffer cause = {0};
    text_append_units(heap, &cause, (Units){message, length < 0 ? 0 : (size_t)length});
    return buffer_finish(heap, &cause).bytes;
}

/* It has no code after failing. */
static Pattern compile_anew(Model *model, const PatternSyntax *syntax, Value text)
{
    Heap *scratch = heap_create_child(model->heap);
    Units source = value_units(text);
    vm_charge(model->vm, WORK_OF_COMPILING + WORK_OF_A_UNIT * (uint64_t)source.length);
    uint32_t options = PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C | (syntax->unicode_classes ? PCRE2_UCP : 0) |
                       (syntax->repeated_names ? PCRE2_DUPNAMES : 0);
    const char *problem = NULL;
    if (syntax->translate) {
        UnitBuffer translated = {0};
        problem = syntax->translate(scratch, &translated, source);
        source = (Units){translated.items, translated.count};
    } else {
        options |= PCRE2_AUTO_CALLOUT;
    }
    int error = 0;
    size_t offset;
    pcre2_code *code = problem ? NULL
                               : pcre2_compile(source.units, source.length, options, &error, &offset,
                                               model->runtime->patterns->compiling);
    require_memory(scratch, error);
    if (!code)
        vm_fail(model->vm, syntax->fault_code, "the regular expression '%.*s' is not valid: %s",
                SLICE_FORMAT(slice_of(model_show(model, text))),
                problem ? problem : cause_of(scratch, error));
    Pattern pattern = {.syntax = syntax, .code = code};
    if (code)
        pattern.starts = pattern_starts_of(source);
    heap_destroy(scratch);
    return pattern;
}

static const Pattern *add_pattern(Model *model, const PatternSyntax *syntax, Value text)
{
    Patterns *patterns = model->runtime->patterns;
    if (patterns->kept.count == KEPT_PATTERNS || patterns->kept_bytes > KEPT_BYTES)
        forget_patterns(patterns);
    Pattern pattern = compile_anew(model, syntax, text);
    if (!pattern.code)
        return NULL;
    size_t size = 0;
    pcre2_pattern_info(pattern.code, PCRE2_INFO_SIZE, &size);
    pcre2_pattern_info(pattern.code, PCRE2_INFO_CAPTURECOUNT, &pattern.group_count);
    patterns->kept_bytes += size + value_string(text)->length * sizeof(uint16_t);
    uint32_t number = table_add_key(model->heap, &patterns->texts, text);
    if (number == patterns->kept.count)
        VECTOR_PUSH(model->heap, &patterns->kept, (Pattern){0});
    /* The same text in another syntax gives way. */
    pcre2_code_free(patterns->kept.items[number].code);
    patterns->kept.items[number] = pattern;
    return &patterns->kept.items[number];
}

const Pattern *pattern_compile(Model *model, const PatternSyntax *syntax, Value text)
{
    Runtime *runtime = model->runtime;
    if (UNLIKELY(!runtime->patterns))
        runtime->patterns = create_patterns(model->heap);
    text = value_kind(text) == VALUE_STRING ? text : empty_string_value();
    vm_charge(model->vm, value_string(text)->length / 16);
    int32_t known = table_find_key(&runtime->patterns->texts, text);
    const Pattern *pattern = known < 0 ? NULL : &runtime->patterns->kept.items[known];
    return pattern && pattern->syntax == syntax ? pattern : add_pattern(model, syntax, text);
}

uint32_t pattern_group_count(const Pattern *pattern)
{
    return pattern->group_count;
}

static void drop_block(Patterns *patterns)
{
    pcre2_match_data_free(patterns->block);
    patterns->block = NULL;
    patterns->block_groups = 0;
    patterns->block_is_large = false;
}

PatternSearch pattern_begin_search(Model *model, const Pattern *pattern)
{
    Patterns *patterns = model->runtime->patterns;
    if (pattern->group_count >= patterns->block_groups) {
        uint32_t groups = pattern->group_count + FEWEST_GROUPS;
        drop_block(patterns);
        patterns->block = require(model->heap, pcre2_match_data_create(groups, patterns->memory));
        patterns->block_groups = groups;
    }
    patterns->steps_of_a_callout = pattern->syntax->translate ? STEPS_OF_A_STRETCH : STEPS_OF_AN_ITEM;
    return (PatternSearch){.model = model, .pattern = pattern, .work_at_start = model->vm->work};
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

/* A script can cut a surrogate pair in two. PCRE2 must not see that, and its own check is slow. */
void pattern_search_in(PatternSearch *search, Value text)
{
    Heap *heap = search->model->heap;
    Units units = search->text = value_units(text);
    vm_charge(search->model->vm, units.length / 2);
    value_replace(heap, &search->mended, NO_VALUE);
    uint16_t *mended = NULL;
    for (size_t i = blocks_without_surrogates(units); i < units.length; i++) {
        if (LIKELY((units.units[i] & 0xF800) != 0xD800) || !is_half_pair(units, i))
            continue;
        if (!mended) {
            search->mended = string_allocate(heap, units.length, &mended);
            memcpy(mended, units.units, units.length * sizeof *mended);
        }
        mended[i] = 0xFFFD;
    }
}

static void fail_matching(const PatternSearch *search, int error)
{
    Vm *vm = search->model->vm;
    const PatternSyntax *syntax = search->pattern->syntax;
    require_memory(vm->heap, error);
    Heap *scratch = heap_create_child(vm->heap);
    if (error == PCRE2_ERROR_MATCHLIMIT)
        vm_fail(vm, syntax->limit_code, "a regular expression backtracks past the limit of %d steps",
                MOST_STEPS);
    else
        vm_fail(vm, syntax->fault_code, "a regular expression cannot be matched: %s",
                cause_of(scratch, error));
    heap_destroy(scratch);
}

static int match(const PatternSearch *search, Units text, size_t start, uint32_t options)
{
    Patterns *patterns = search->model->runtime->patterns;
    patterns->last_offset = start;
    return pcre2_match(search->pattern->code, text.units, text.length, start, options | PCRE2_NO_UTF_CHECK,
                       patterns->block, patterns->matching);
}

/* Tries the first few places where a literal start stands. If there are more, PCRE2's own search is better:
 * it learns from one place what cannot match at the next. */
static int match_at_starts(const PatternSearch *search, Units text, size_t start)
{
    for (int tries = 0;; tries++, start++) {
        start = pattern_starts_find(&search->pattern->starts, text, start);
        if (start == text.length)
            return PCRE2_ERROR_NOMATCH;
        int groups = match(search, text, start, tries < MOST_TRIED_STARTS ? PCRE2_ANCHORED : 0);
        if (groups != PCRE2_ERROR_NOMATCH || tries == MOST_TRIED_STARTS)
            return groups;
    }
}

bool pattern_find(PatternSearch *search, size_t start, PatternAnchor anchor)
{
    static const uint32_t options[] = {[PATTERN_ANYWHERE] = 0,
                                       [PATTERN_ADVANCING] = PCRE2_NOTEMPTY_ATSTART,
                                       [PATTERN_AT_START] = PCRE2_ANCHORED,
                                       [PATTERN_TO_END] = PCRE2_ANCHORED | PCRE2_ENDANCHORED};
    Vm *vm = search->model->vm;
    Patterns *patterns = search->model->runtime->patterns;
    Units text = search->mended == NO_VALUE ? search->text : value_units(search->mended);
    patterns->steps = 0;
    if (vm->work - search->work_at_start > MOST_STEPS_IN_A_SEARCH)
        search->groups_set = PCRE2_ERROR_MATCHLIMIT;
    else if (search->pattern->starts.count && !(options[anchor] & PCRE2_ANCHORED))
        search->groups_set = match_at_starts(search, text, start);
    else
        search->groups_set = match(search, text, start, options[anchor]);
    vm_charge(vm, WORK_OF_MATCHING + patterns->steps);
    if (search->groups_set < PCRE2_ERROR_NOMATCH)
        fail_matching(search, search->groups_set);
    return search->groups_set > 0;
}

Units pattern_group(const PatternSearch *search, uint32_t group)
{
    if ((int64_t)group >= search->groups_set)
        return (Units){0};
    const size_t *bounds =
        pcre2_get_ovector_pointer(search->model->runtime->patterns->block) + 2 * (size_t)group;
    if (bounds[0] == PCRE2_UNSET || bounds[0] > bounds[1])
        return (Units){0};
    return (Units){search->text.units + bounds[0], bounds[1] - bounds[0]};
}

void pattern_end_search(PatternSearch *search)
{
    Patterns *patterns = search->model->runtime->patterns;
    value_release(patterns->heap, search->mended);
    if (patterns->block_is_large)
        drop_block(patterns);
}
