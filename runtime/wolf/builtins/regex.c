/* Regular expressions, under the VM's allocator and a limit on backtracking. */
#include "ir/base/heap_hooks.h"
#include "runtime/wolf/model/model.h"

#define PCRE2_CODE_UNIT_WIDTH 16
#include <pcre2.h>

enum {
    MATCH_LIMIT = 10000000,
    COMPILE_CHARGE = 500
};

/* All that PCRE2 allocates is in `heap`, so running out of memory leaks nothing. */
typedef struct Search {
    Vm *vm;
    Heap *heap;
    Units text;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *context;
    int64_t steps_left;
    bool checked; /* that the text is UTF-16, which is too slow to do for every match */
} Search;

/* PCRE2's own limit starts afresh at each place in the text; this one is for the whole search. */
static int count_step(pcre2_callout_block *block, void *context)
{
    Search *search = context;
    (void)block;
    return --search->steps_left < 0 ? PCRE2_ERROR_MATCHLIMIT : 0;
}

static bool fail(Search *search, int error, const char *what)
{
    uint16_t units[120] = {0};
    char message[COUNT_OF(units)];
    pcre2_get_error_message(error, units, COUNT_OF(units));
    for (size_t i = 0; i < COUNT_OF(units); i++)
        message[i] = (char)units[i];
    if (error == PCRE2_ERROR_NOMEMORY || error == PCRE2_ERROR_HEAP_FAILED)
        heap_exhaust(search->heap);
    if (error == PCRE2_ERROR_MATCHLIMIT)
        vm_fail(search->vm, "wolf-pattern", "this regular expression backtracks past the limit of %d steps",
                MATCH_LIMIT);
    else
        vm_fail(search->vm, "wolf-pattern", "this regular expression %s: %s", what, message);
    return false;
}

static bool begin_search(Search *search, Vm *vm, Value text, Value pattern, uint32_t options)
{
    *search = (Search){
        .vm = vm, .heap = heap_create_child(vm->heap), .text = value_units(text), .steps_left = MATCH_LIMIT};
    Units source = value_units(pattern);
    vm_charge(vm, COMPILE_CHARGE + 8 * source.length + search->text.length / 4);
    pcre2_general_context *memory =
        pcre2_general_context_create(heap_allocate_hook, heap_free_hook, search->heap);
    pcre2_compile_context *compiling = memory ? pcre2_compile_context_create(memory) : NULL;
    search->context = compiling ? pcre2_match_context_create(memory) : NULL;
    if (!search->context)
        heap_exhaust(search->heap);
    pcre2_set_callout(search->context, count_step, search);
    int error;
    size_t offset;
    search->code = pcre2_compile(source.units, source.length,
                                 options | PCRE2_UTF | PCRE2_AUTO_CALLOUT | PCRE2_NEVER_BACKSLASH_C, &error,
                                 &offset, compiling);
    if (!search->code)
        return fail(search, error, "is not valid");
    search->match = pcre2_match_data_create_from_pattern(search->code, memory);
    if (!search->match)
        heap_exhaust(search->heap);
    return true;
}

static void end_search(Search *search)
{
    vm_charge(search->vm, 4 * (uint64_t)(MATCH_LIMIT - search->steps_left));
    heap_destroy(search->heap);
}

static bool find_from(Search *search, size_t start, uint32_t options)
{
    int count =
        pcre2_match(search->code, search->text.units, search->text.length, start,
                    options | (search->checked ? PCRE2_NO_UTF_CHECK : 0), search->match, search->context);
    search->checked = true;
    return count > 0 || (count != PCRE2_ERROR_NOMATCH && fail(search, count, "cannot be matched"));
}

static Units group_of(const Search *search, uint32_t group)
{
    const size_t *offsets = pcre2_get_ovector_pointer(search->match) + 2 * (size_t)group;
    if (group >= pcre2_get_ovector_count(search->match) || offsets[0] == PCRE2_UNSET ||
        offsets[1] < offsets[0])
        return (Units){search->text.units, 0};
    return (Units){search->text.units + offsets[0], offsets[1] - offsets[0]};
}

bool wolf_matches(WolfState *state, Value text, Value pattern)
{
    Search search;
    bool matches = begin_search(&search, state->vm, text, pattern, PCRE2_ANCHORED | PCRE2_ENDANCHORED) &&
                   find_from(&search, 0, 0);
    end_search(&search);
    return matches;
}

static void append(Search *search, Value *result, Units text)
{
    vm_charge(search->vm, 1 + text.length / 16);
    string_append_units(search->vm->heap, result, text);
}

/* $1 to $9 are groups, $& is the whole match, and $$ is a dollar. */
static void append_replacement(Search *search, Value *result, Units form)
{
    search->steps_left -= (int64_t)form.length;
    for (size_t at = 0; at < form.length; at++) {
        uint16_t next = form.units[at] == '$' && at + 1 < form.length ? form.units[at + 1] : 0;
        bool is_group = next == '&' || ascii_is_digit(next);
        append(search, result,
               is_group ? group_of(search, next == '&' ? 0 : next - (uint32_t)'0')
                        : (Units){form.units + at, 1});
        at += is_group || next == '$';
    }
}

static void append_groups(Search *search, Value *result, bool *any)
{
    static const uint16_t line_break = '\n';
    for (uint32_t group = 1; group < pcre2_get_ovector_count(search->match); group++, *any = true) {
        append(search, result, (Units){&line_break, *any});
        append(search, result, group_of(search, group));
    }
}

/* (operation, the target's text, the pattern, the replacement) */
BUILTIN(wolf_text_match)
{
    int32_t operation = value_integer(arguments[0]);
    Value result = empty_string_value();
    Search search;
    bool good = begin_search(&search, model->vm, arguments[1], arguments[2], 0);
    size_t copied = 0;
    bool any = false;
    for (uint32_t options = 0; good && find_from(&search, copied, options);
         good = operation != WOLF_TEXT_EXTRACT) {
        Units whole = group_of(&search, 0);
        size_t start = (size_t)(whole.units - search.text.units);
        if (start < copied)
            break;
        if (operation == WOLF_TEXT_SUBSTITUTE) {
            append(&search, &result, (Units){search.text.units + copied, start - copied});
            append_replacement(&search, &result, value_units(arguments[3]));
        } else if (operation == WOLF_TEXT_EXTRACT) {
            append(&search, &result, group_of(&search, 1));
        } else {
            append_groups(&search, &result, &any);
        }
        copied = start + whole.length;
        options = whole.length ? 0 : PCRE2_NOTEMPTY_ATSTART;
    }
    if (operation == WOLF_TEXT_SUBSTITUTE)
        append(&search, &result, (Units){search.text.units + copied, search.text.length - copied});
    end_search(&search);
    return result;
}
