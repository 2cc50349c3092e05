/* Before each command, the variables that the last one may have written are read again. So changes are seen
 * however they were made: directly, through an index or a link, or by a built-in. */
#include "runtime/cli/run/trace.h"

#include "ir/base/text/text.h"
#include "runtime/cli/run/session.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    HOT_ROWS = 10,
    LONGEST_SHOWN_LINE = 120,
    LONGEST_SHOWN_VALUE = 200
};

/* A line or a routine that has run. It has its own text, since code made at run time comes and goes. */
typedef struct Tally {
    uint64_t count;
    const char *title, *detail;
} Tally;

typedef struct Variable {
    const char *name;
    ModvmHandle handle;
    ModvmValue value; /* its text is `text` */
    Buffer text;
    bool is_listed;
    ToolsRank rank;
    uint64_t listing;     /* the last one that held it */
    const Tally *changed; /* the line that last did, of one that is watched */
} Variable;

/* The locals of a call, as they were at its last step. */
typedef struct Frame {
    uint32_t depth;
    const Tally *routine;
    VECTOR(Variable) locals;
} Frame;

struct Trace {
    Heap *heap;
    ModvmVm *vm;
    bool shows_lines, shows_changes, counts;
    bool running; /* `line` may have changed something */
    bool line_is_shown;
    Tally *line, *routine;
    ToolsStep before,
        now; /* the steps that changes lie between, less what they point to but their dialects */
    Map variables;
    ToolsFollower follower;
    VECTOR(Variable *) listed;                  /* since all of them last were; some may no longer be */
    VECTOR(Variable *) were_listed, are_listed; /* at the places that have been written */
    uint64_t listing;
    VECTOR(Variable) watches;
    VECTOR(Frame) frames; /* of the task in hand */
    Map lines, routines;
    uint64_t total;
};

const Option trace_options[] = {
    {"trace", 0, OPTION_RUN, OPTION_SWITCH, NULL,
     "show each line as it runs, and the variables that it changes", NULL},
    {"watch", 0, OPTION_RUN, OPTION_TEXT, "NAME", "show each line that changes this variable", NULL},
    {"hot", 0, OPTION_RUN, OPTION_SWITCH, NULL, "list the routines and lines that ran most", NULL},
    {0}};

bool trace_is_wanted(const Arguments *options)
{
    for (const Option *option = trace_options; option->name; option++)
        if (arguments_find(options, option->name))
            return true;
    return false;
}

static const char *place_of(Heap *heap, Location location)
{
    if (!location.source)
        return "(no line)";
    const char *part = location.source->part;
    return slice_format(heap, "%s%s%s:%u", location.source->path, part ? ":" : "", part ? part : "",
                        location.line)
        .bytes;
}

static const char *line_of(Heap *heap, Location location)
{
    Buffer text = {0};
    Slice line = slice_trim(location.line_text);
    if (line.length > LONGEST_SHOWN_LINE)
        line = slice_cut(slice_trim(slice_after(location.line_text, location.offset)), LONGEST_SHOWN_LINE);
    text_show(heap, &text, line, location.source ? location.source->encoding : NULL);
    VECTOR_EACH (char, letter, &text)
        *letter = (char)(*letter == '\t' ? ' ' : *letter);
    return buffer_finish(heap, &text).bytes;
}

static const char *show_value(Heap *heap, const ModvmValue *value)
{
    return display_abridged(heap, value_text(heap, value, true), LONGEST_SHOWN_VALUE);
}

static bool same_value(const ModvmValue *a, const ModvmValue *b)
{
    if (a->kind != b->kind)
        return false;
    if (a->kind == MODVM_TEXT)
        return slice_equal((Slice){a->text, a->length}, (Slice){b->text, b->length});
    return a->kind == MODVM_FLOAT ? slice_equal(MAP_KEY(a->real), MAP_KEY(b->real))
                                  : a->integer == b->integer;
}

static void keep_value(Trace *trace, Variable *variable, const ModvmValue *value)
{
    variable->value = *value;
    variable->text.count = 0;
    if (value->kind == MODVM_TEXT)
        buffer_append(trace->heap, &variable->text, (Slice){value->text, value->length});
    variable->value.text = variable->text.items;
}

static bool has_changed(Trace *trace, const Variable *variable, ModvmValue *now)
{
    return modvm_read(trace->vm, variable->handle, now) == MODVM_OK && !same_value(&variable->value, now);
}

static void show_line(Trace *trace)
{
    display_print(stderr, "%s: %s", trace->line->title, trace->line->detail);
    trace->line_is_shown = true;
}

static void show_change(Trace *trace, Slice name, const ModvmValue *value)
{
    /* What a line does after a call has returned into it comes under that line once more. */
    if (!trace->line_is_shown)
        show_line(trace);
    Heap *heap = memory_new_heap();
    display_print(stderr, "    %.*s = %s", SLICE_FORMAT(name), show_value(heap, value));
    heap_destroy(heap);
}

static bool is_blank(const ModvmValue *value)
{
    return value->kind == MODVM_TEXT ? value->length == 0 : value->integer == 0;
}

static Slice own_name_at(const Trace *trace, const ToolsStep *step, const Variable *variable)
{
    return step->dialect ? tools_own_name(trace->vm, step->dialect, step->position, variable->name)
                         : (Slice){0};
}

/* A variable that stands for a script's local goes by that local's name. It also changes as calls begin and
 * end, of which only an argument is worth showing; for the rest this gives no bytes. */
static Slice name_of_change(const Trace *trace, const Variable *variable)
{
    Slice before = own_name_at(trace, &trace->before, variable);
    Slice now = own_name_at(trace, &trace->now, variable);
    bool is_call = trace->now.continues && trace->now.depth > trace->before.depth;
    bool has_stopped = !trace->now.dialect;
    Slice own = is_call ? now : before;
    if ((!before.bytes && !now.bytes) || (trace->now.continues && trace->now.depth == trace->before.depth) ||
        ((is_call || has_stopped) && !is_blank(&variable->value)))
        return own.bytes ? own : slice_of(variable->name);
    return (Slice){0};
}

static void compare_variable(Trace *trace, Variable *variable)
{
    ModvmValue now;
    if (!has_changed(trace, variable, &now))
        return;
    keep_value(trace, variable, &now);
    Slice name = trace->running ? name_of_change(trace, variable) : (Slice){0};
    if (name.bytes)
        show_change(trace, name, &variable->value);
}

static void drop_frame(Trace *trace)
{
    Frame frame = VECTOR_POP(&trace->frames);
    VECTOR_EACH (Variable, local, &frame.locals)
        VECTOR_FREE(trace->heap, &local->text);
    VECTOR_FREE(trace->heap, &frame.locals);
}

/* A call's arguments show as changes that the calling line made. */
static void compare_locals(Trace *trace, const ToolsStep *step, const Tally *routine)
{
    bool is_call = step->continues && trace->frames.count && VECTOR_LAST(&trace->frames).depth < step->depth;
    while (trace->frames.count && (!step->continues || VECTOR_LAST(&trace->frames).depth > step->depth))
        drop_frame(trace);
    const Frame *top = trace->frames.count && !is_call ? &VECTOR_LAST(&trace->frames) : NULL;
    bool is_known =
        top && top->depth == step->depth && top->routine == routine && top->locals.count == step->local_count;
    if (top && top->depth == step->depth && !is_known)
        drop_frame(trace);
    if (!is_known)
        VECTOR_PUSH(trace->heap, &trace->frames, (Frame){.depth = step->depth, .routine = routine});
    Frame *frame = &VECTOR_LAST(&trace->frames);
    for (uint32_t i = 0; i < step->local_count; i++) {
        const ToolsLocal *now = &step->locals[i];
        if (!is_known)
            VECTOR_PUSH(trace->heap, &frame->locals, (Variable){0});
        Variable *local = &frame->locals.items[i];
        bool differs =
            !same_value(&local->value, &now->value) && !(is_blank(&local->value) && is_blank(&now->value));
        if (differs && trace->running && (is_known || is_call))
            show_change(trace, now->name, &now->value);
        keep_value(trace, local, &now->value);
    }
}

static Variable *variable_named(Trace *trace, const char *name)
{
    MapEntry *entry = map_add(trace->heap, &trace->variables, slice_of(name), NULL);
    if (!entry->pointer)
        entry->pointer = heap_copy(trace->heap, &(Variable){.name = entry->key.bytes}, sizeof(Variable));
    return entry->pointer;
}

static void note_before(void *context, const char *name)
{
    Trace *trace = context;
    VECTOR_PUSH(trace->heap, &trace->were_listed, variable_named(trace, name));
}

static void note_after(void *context, const char *name, ToolsRank rank)
{
    Trace *trace = context;
    VECTOR_PUSH(trace->heap, &trace->are_listed, variable_named(trace, name));
    VECTOR_LAST(&trace->are_listed)->rank = rank;
}

static int compare_ranks(const void *first, const void *second)
{
    ToolsRank a = (*(Variable *const *)first)->rank;
    ToolsRank b = (*(Variable *const *)second)->rank;
    if (a.dialect != b.dialect)
        return ORDER_OF(a.dialect, b.dialect);
    return a.family != b.family ? ORDER_OF(a.family, b.family) : ORDER_OF(a.order, b.order);
}

/* One that has gone back to 0 or "" is no longer listed. */
static void compare_unlisted(Trace *trace)
{
    uint32_t count = 0;
    VECTOR_EACH (Variable *, listed, &trace->were_listed) {
        if ((*listed)->is_listed && (*listed)->listing != trace->listing) {
            (*listed)->is_listed = false;
            trace->were_listed.items[count++] = *listed;
        }
    }
    trace->were_listed.count = count;
    VECTOR_SORT(&trace->were_listed, compare_ranks);
    VECTOR_EACH (Variable *, gone, &trace->were_listed)
        compare_variable(trace, *gone);
}

static void compare_store(Trace *trace)
{
    trace->listing++;
    bool is_whole = tools_list_written(trace->vm);
    for (uint32_t i = 0; is_whole && i < trace->listed.count; i++)
        VECTOR_PUSH(trace->heap, &trace->were_listed, trace->listed.items[i]);
    trace->listed.count = is_whole ? 0 : trace->listed.count;
    VECTOR_EACH (Variable *, listed, &trace->are_listed) {
        Variable *variable = *listed;
        if (variable->listing == 0 &&
            modvm_find_variable(trace->vm, variable->name, &variable->handle) != MODVM_OK)
            continue;
        if (is_whole || !variable->is_listed)
            VECTOR_PUSH(trace->heap, &trace->listed, variable);
        variable->listing = trace->listing;
        variable->is_listed = true;
        compare_variable(trace, variable);
    }
    compare_unlisted(trace);
    trace->were_listed.count = trace->are_listed.count = 0;
}

static void compare_watched(Trace *trace, Variable *variable)
{
    ModvmValue now;
    if (!has_changed(trace, variable, &now))
        return;
    Heap *heap = memory_new_heap();
    variable->changed = trace->running ? trace->line : NULL;
    if (trace->running && trace->shows_changes)
        display_print(stderr, "%s: %s = %s (was %s) in %s: %s", trace->line->title, variable->name,
                      show_value(heap, &now), show_value(heap, &variable->value), trace->routine->title,
                      trace->line->detail);
    heap_destroy(heap);
    keep_value(trace, variable, &now);
}

static void compare_all(Trace *trace)
{
    if (trace->shows_lines)
        compare_store(trace);
    VECTOR_EACH (Variable, watched, &trace->watches)
        compare_watched(trace, watched);
}

static Tally *find_line(Trace *trace, Location location)
{
    Heap *heap = trace->heap;
    bool is_cut = location.line_text.length > LONGEST_SHOWN_LINE;
    const uintptr_t key[] = {(uintptr_t)location.source, location.line, is_cut ? location.offset : 0};
    Tally *line = MAP_OBJECT(heap, &trace->lines, MAP_KEY(key), Tally);
    if (!line->title)
        *line = (Tally){0, place_of(heap, location), line_of(heap, location)};
    return line;
}

static Tally *find_routine(Trace *trace, const ToolsStep *step, const Tally *line)
{
    const uint64_t key[] = {hash_bytes(step->dialect, strlen(step->dialect)),
                            hash_bytes(step->routine.bytes, step->routine.length)};
    Tally *routine = MAP_OBJECT(trace->heap, &trace->routines, MAP_KEY(key), Tally);
    if (!routine->title)
        *routine =
            (Tally){0, slice_format(trace->heap, "%s:%.*s", step->dialect, SLICE_FORMAT(step->routine)).bytes,
                    line->title};
    return routine;
}

static void take_step(void *context, const ToolsStep *step)
{
    Trace *trace = context;
    Tally *line = find_line(trace, step->location);
    Tally *routine = find_routine(trace, step, line);
    trace->before = trace->now;
    trace->now = *step;
    /* A routine's entry may still be its caller's line. */
    if (step->continues && !step->resumed && step->position == trace->before.position)
        trace->now.depth = trace->before.depth;
    compare_all(trace);
    if (trace->shows_lines && !step->resumed)
        compare_locals(trace, step, routine);
    trace->line = line;
    trace->routine = routine;
    trace->running = true;
    trace->line_is_shown = false;
    /* The locals that a call has changed are the work of the line that it returns into. */
    if (trace->shows_lines && step->resumed)
        compare_locals(trace, step, routine);
    if (step->resumed)
        return;
    trace->total++;
    line->count++;
    routine->count++;
    if (trace->shows_lines)
        show_line(trace);
}

static bool watch(Trace *trace, const char *name)
{
    Variable watched = {.name = name};
    if (modvm_find_variable(trace->vm, name, &watched.handle) != MODVM_OK)
        return false;
    VECTOR_PUSH(trace->heap, &trace->watches, watched);
    return true;
}

Trace *trace_begin_quietly(Heap *heap, ModvmVm *vm, const Texts *watched)
{
    Trace *trace = heap_copy(heap, &(Trace){.heap = heap, .vm = vm}, sizeof *trace);
    VECTOR_EACH (const char *const, name, watched)
        watch(trace, *name);
    tools_observe(vm, take_step, trace);
    return trace;
}

Trace *trace_begin(Heap *heap, ModvmVm *vm, const Arguments *options)
{
    Trace *trace = trace_begin_quietly(heap, vm, &(Texts){0});
    trace->shows_changes = true;
    trace->shows_lines = arguments_find(options, "trace") != NULL;
    trace->follower = (ToolsFollower){note_before, note_after, trace};
    if (trace->shows_lines)
        tools_follow_writes(vm, &trace->follower);
    trace->counts = arguments_find(options, "hot") != NULL;
    VECTOR_EACH (const ModvmSetting, option, options)
        if (text_equal(option->name, "watch") && !watch(trace, option->value))
            return NULL;
    return trace;
}

static const char *describe_line(Heap *heap, const Tally *line)
{
    return line ? slice_format(heap, "%s: %s", line->title, line->detail).bytes : NULL;
}

const char *trace_describe_place(Heap *heap, Location place)
{
    return place.source ? describe_line(heap, &(Tally){0, place_of(heap, place), line_of(heap, place)})
                        : NULL;
}

const char *trace_last_change(const Trace *trace, Heap *heap, const char *watched)
{
    VECTOR_EACH (const Variable, variable, &trace->watches)
        if (text_equal(variable->name, watched))
            return describe_line(heap, variable->changed);
    return NULL;
}

const char *trace_current_line(const Trace *trace, Heap *heap)
{
    return describe_line(heap, trace->line);
}

bool trace_is_running(const Trace *trace)
{
    return trace->running;
}

void trace_flush(Trace *trace)
{
    trace->before = trace->now;
    trace->now = (ToolsStep){0};
    if (trace->running)
        compare_all(trace);
    trace->now = trace->before;
    trace->running = false;
}

static int compare_tallies(const void *a, const void *b)
{
    const Tally *first = ((const MapEntry *)a)->pointer;
    const Tally *second = ((const MapEntry *)b)->pointer;
    if (first->count != second->count)
        return first->count > second->count ? -1 : 1;
    return strcmp(first->title, second->title);
}

static void print_tallies(const Trace *trace, const Map *tallies, const char *heading)
{
    uint32_t count = tallies->entries.count;
    if (count == 0)
        return;
    MapEntry *sorted = heap_copy(trace->heap, tallies->entries.items, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_tallies);
    display_print(stderr, "%12s %6s  %s", "commands", "share", heading);
    for (uint32_t i = 0; i < count && i < HOT_ROWS; i++) {
        const Tally *tally = sorted[i].pointer;
        display_print(stderr, "%12" PRIu64 " %5.1f%%  %s  %s", tally->count,
                      100.0 * (double)tally->count / (double)trace->total, tally->title, tally->detail);
    }
}

void trace_end(Trace *trace)
{
    if (!trace->counts)
        return;
    display_print(stderr, "modvm: %" PRIu64 " command%s ran", trace->total, plural(trace->total));
    print_tallies(trace, &trace->routines, "routine");
    print_tallies(trace, &trace->lines, "line");
}
