/* Comparing what happened in a test with what it expects. */
#include "runtime/cli/run/trace.h"
#include "runtime/cli/test/trial.h"

#include <stdlib.h>

enum {
    LONGEST_QUOTED = 300,
    MOST_NEAR_COMMANDS = 3,
    MOST_DOUBTS = 20
};

static void add_mismatch(Trial *trial, Mismatch mismatch)
{
    VECTOR_PUSH(trial->heap, &trial->mismatches, mismatch);
}

static const char *quote(Heap *heap, Slice text)
{
    Slice cut = slice_cut(text, LONGEST_QUOTED);
    return slice_format(heap, "\"%.*s\"%s", (int)cut.length, cut.length ? cut.bytes : "",
                        cut.length < text.length ? "..." : "")
        .bytes;
}

/* ---- Doubts ---- */

void trial_note_doubt(void *context, const ToolsDoubt *doubt)
{
    Trial *trial = context;
    Heap *heap = trial->heap;
    VECTOR_EACH (const Slice, start, &trial->test->accepted)
        if (doubt->kind == DOUBT_INVENTED && slice_starts_with(slice_of(doubt->name), *start))
            return;
    VECTOR_EACH (const Doubt, known, &trial->doubts)
        if (text_equal(known->about.name, doubt->name))
            return;
    if (trial->doubts.count == MOST_DOUBTS) {
        trial->has_more_doubts = true;
        return;
    }
    ToolsDoubt about = {doubt->kind, text_copy(heap, doubt->name),
                        doubt->advice ? text_copy(heap, doubt->advice) : NULL};
    VECTOR_PUSH(
        heap, &trial->doubts,
        (Doubt){about, trial->in_hand, trace_describe_place(heap, tools_running_place(trial->session.vm))});
}

static bool test_sets(const ModTest *test, const char *name)
{
    VECTOR_EACH (const YamlNode *const, value, &test->sets)
        if (text_equal((*value)->key->text.bytes, name))
            return true;
    VECTOR_EACH (const YamlNode *const, step, &test->steps)
        if (text_equal((*step)->key->text.bytes, "set") && yaml_tree_find(*step, name))
            return true;
    return false;
}

/* A name that nothing uses reads as blank, so only an expectation of a blank can pass by it. */
static void vet_value(Trial *trial, const YamlNode *node)
{
    const char *name = node->key->text.bytes;
    const char *expected = number_spelling(node);
    bool is_blank = expected[strspn(expected, "+-0.")] == '\0' || text_equal(expected, "[]");
    const YamlNode *step = trial->in_hand;
    trial->in_hand = node;
    tools_vet_variable(trial->session.vm, name, is_blank && !test_sets(trial->test, name));
    trial->in_hand = step;
}

/* ---- Values ---- */

const char *number_spelling(const YamlNode *node)
{
    if (slice_equal_caseless(node->text, SLICE("true")))
        return "1";
    return slice_equal_caseless(node->text, SLICE("false")) ? "0" : node->text.bytes;
}

/* A dialect's line ends may be CRLF, and YAML's are LF. */
static bool same_but_for_line_ends(Slice actual, Slice expected)
{
    while (actual.length && expected.length) {
        if (expected.bytes[0] == '\n' && slice_starts_with(actual, SLICE("\r\n")))
            actual = slice_after(actual, 1);
        if (actual.bytes[0] != expected.bytes[0])
            return false;
        actual = slice_after(actual, 1);
        expected = slice_after(expected, 1);
    }
    return actual.length == expected.length;
}

static bool value_matches(const ModvmValue *value, const YamlNode *node)
{
    const char *number = number_spelling(node);
    int64_t integer;
    char *end;
    if (value->kind == MODVM_INTEGER)
        return slice_to_integer(slice_of(number), INT32_MIN, INT32_MAX, &integer) &&
               integer == value->integer;
    if (value->kind == MODVM_FLOAT)
        return strtof(number, &end) == value->real && end != number && *end == '\0';
    return same_but_for_line_ends(value->kind == MODVM_TEXT ? (Slice){value->text, value->length} : SLICE(""),
                                  node->text);
}

/* Why a name cannot be read belongs to the mismatch, and is not an error of the scripts'. */
static const char *read_variable(Trial *trial, const char *name, ModvmValue *value)
{
    if (!trial->session.vm)
        return "the scripts did not start";
    Report report = {.heap = trial->heap};
    trial->session.report = &report;
    ModvmStatus status = modvm_get(trial->session.vm, name, value);
    trial->session.report = &trial->report;
    if (status == MODVM_OK)
        return NULL;
    return report.messages.count ? report.messages.items[0].text : "it cannot be read";
}

static void check_value(Trial *trial, const YamlNode *node)
{
    Heap *heap = trial->heap;
    const char *name = node->key->text.bytes;
    ModvmValue value = {0};
    if (trial->session.vm)
        vet_value(trial, node);
    Mismatch mismatch = {node, name, node->text.bytes, read_variable(trial, name, &value), NULL, NULL};
    if (!mismatch.actual && value_matches(&value, node))
        return;
    if (!mismatch.actual) {
        mismatch.actual = value_text(heap, &value, false).bytes;
        if (value.kind == MODVM_TEXT) {
            mismatch.expected = quote(heap, node->text);
            mismatch.actual = quote(heap, (Slice){value.text, value.length});
        }
        VECTOR_PUSH(heap, &trial->wrong_names, name);
        const Trace *trace = trial->session.trace;
        const char *change = trace ? trace_last_change(trace, heap, name) : NULL;
        mismatch.lead = change ? "last changed at" : "no script changed it; the last line run was";
        mismatch.script_line = change ? change : trial_script_line(trial);
    }
    add_mismatch(trial, mismatch);
}

void trial_check_values(Trial *trial, const YamlNode *values)
{
    if (values)
        VECTOR_EACH (YamlNode *const, value, &values->children)
            check_value(trial, *value);
}

/* ---- Text ---- */

/* Adds the line that printed the text at `at`, or failing that the last one run. */
static void add_text_mismatch(Trial *trial, Mismatch mismatch, const char *at)
{
    VECTOR_EACH (const Printing, printing, &trial->printings)
        if (at && trial->text.items + printing->offset <= at)
            mismatch.script_line = printing->script_line;
    mismatch.lead = mismatch.script_line ? "printed at" : "the last line run was";
    if (!mismatch.script_line)
        mismatch.script_line = trial_script_line(trial);
    add_mismatch(trial, mismatch);
}

static Slice without_final_blanks(Slice text)
{
    while (text.length && strchr(" \t\r\n", text.bytes[text.length - 1]))
        text.length--;
    return text;
}

static Slice take_line(Slice *text)
{
    return without_final_blanks(slice_take_until(text, '\n'));
}

static void check_whole_text(Trial *trial, Slice actual, const YamlNode *node)
{
    Heap *heap = trial->heap;
    Slice expected = without_final_blanks(node->text);
    actual = without_final_blanks(actual);
    for (uint32_t number = 1; expected.length || actual.length; number++) {
        bool expects_more = expected.length != 0;
        bool has_more = actual.length != 0;
        Slice wanted = take_line(&expected);
        Slice line = take_line(&actual);
        if (expects_more && has_more && slice_equal(wanted, line))
            continue;
        Mismatch mismatch = {.node = node,
                             .subject = slice_format(heap, "line %u of the text", number).bytes,
                             .expected = expects_more ? quote(heap, wanted) : "the end of the text",
                             .actual = has_more ? quote(heap, line) : "the end of the text"};
        add_text_mismatch(trial, mismatch, has_more ? line.bytes : NULL);
        return;
    }
}

static void check_parts(Trial *trial, Slice text, const char *key, bool wanted)
{
    const YamlNode *node = yaml_tree_find(trial->test->expect, key);
    uint32_t count = 0;
    const YamlNode *const *parts = node ? document_items(&node, &count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        const char *found = slice_find(text, parts[i]->text);
        if ((found != NULL) == wanted)
            continue;
        const char *start = found ? found : text.bytes;
        while (start > text.bytes && start[-1] != '\n')
            start--;
        Slice rest = slice_after(text, (size_t)(start - text.bytes));
        Mismatch mismatch = {
            .node = parts[i],
            .subject = "the text",
            .expected = slice_format(trial->heap, "%s %s", key, quote(trial->heap, parts[i]->text)).bytes,
            .actual = quote(trial->heap, found ? take_line(&rest) : without_final_blanks(text))};
        add_text_mismatch(trial, mismatch, found);
    }
}

/* ---- Host commands ---- */

static bool has_name(const ModvmCommand *command, Slice name)
{
    Slice dialect = slice_of(command->dialect);
    if (slice_starts_with(name, dialect) && name.bytes[dialect.length] == ':')
        name = slice_after(name, dialect.length + 1);
    return slice_equal(name, slice_of(command->name));
}

static bool has_arguments(const ModvmCommand *command, const YamlNode *const *wanted, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (i >= command->count || !value_matches(&command->arguments[i], wanted[i]))
            return false;
    return true;
}

static const char *show_command(Heap *heap, const ModvmCommand *command)
{
    Buffer text = {0};
    buffer_format(heap, &text, "[%s", command->name);
    for (uint32_t i = 0; i < command->count; i++)
        buffer_format(heap, &text, ", %.*s", SLICE_FORMAT(value_text(heap, &command->arguments[i], true)));
    buffer_append(heap, &text, SLICE("]"));
    return buffer_finish(heap, &text).bytes;
}

/* Commands are matched as they come, since a long run gives too many to keep. */
void trial_note_command(void *context, const ModvmCommand *command)
{
    Trial *trial = context;
    const YamlNode *list = yaml_tree_find(trial->test->expect, "commands");
    uint32_t count = 0;
    const YamlNode *const *words = NULL;
    if (trial->commands_met < list->children.count)
        words = document_items((const YamlNode *const *)&list->children.items[trial->commands_met], &count);
    bool is_namesake = words && has_name(command, words[0]->text);
    if (is_namesake && has_arguments(command, words + 1, count - 1)) {
        trial->commands_met++;
        trial->near_commands.count = 0;
        trial->has_namesake = false;
        return;
    }
    if (is_namesake && !trial->has_namesake)
        trial->near_commands.count = 0;
    trial->has_namesake |= is_namesake;
    if (is_namesake != trial->has_namesake || trial->near_commands.count > MOST_NEAR_COMMANDS)
        return;
    if (trial->near_commands.count == 0)
        trial->command_line = trial_script_line(trial);
    const char *shown =
        trial->near_commands.count < MOST_NEAR_COMMANDS ? show_command(trial->heap, command) : "...";
    VECTOR_PUSH(trial->heap, &trial->near_commands, shown);
}

static const char *show_expected_command(Heap *heap, const YamlNode *node)
{
    uint32_t count;
    const YamlNode *const *words = document_items(&node, &count);
    Buffer text = {0};
    for (uint32_t i = 0; i < count; i++)
        buffer_format(heap, &text, "%s%.*s", i ? ", " : "[", SLICE_FORMAT(words[i]->text));
    buffer_append(heap, &text, SLICE("]"));
    return buffer_finish(heap, &text).bytes;
}

static void check_commands(Trial *trial, const YamlNode *list)
{
    Heap *heap = trial->heap;
    bool wants_none = list->children.count == 0;
    bool any_came = trial->near_commands.count != 0;
    if (wants_none ? !any_came : trial->commands_met == list->children.count)
        return;
    Buffer actual = {0};
    VECTOR_EACH (const char *const, command, &trial->near_commands)
        buffer_format(heap, &actual, "%s%s", actual.count ? " " : "", *command);
    const YamlNode *missing = wants_none ? list : list->children.items[trial->commands_met];
    const char *nothing = trial->commands_met ? "no more commands" : "no commands";
    add_mismatch(trial, (Mismatch){missing, "the commands",
                                   wants_none ? "none" : show_expected_command(heap, missing),
                                   any_came ? buffer_finish(heap, &actual).bytes : nothing,
                                   any_came ? "given at" : "the last line run was",
                                   any_came ? trial->command_line : trial_script_line(trial)});
}

void trial_check_output(Trial *trial)
{
    Slice text = buffer_finish(trial->heap, &trial->text);
    const YamlNode *whole = yaml_tree_find(trial->test->expect, "text");
    const YamlNode *wanted = yaml_tree_find(trial->test->expect, "commands");
    if (whole)
        check_whole_text(trial, text, whole);
    check_parts(trial, text, "contains", true);
    check_parts(trial, text, "lacks", false);
    if (wanted)
        check_commands(trial, wanted);
}

/* ---- Errors ---- */

static bool error_matches(const Message *message, const YamlNode *part, const YamlNode *line)
{
    return message->severity == MODVM_ERROR &&
           (!part || strstr(message->text, part->text.bytes) ||
            text_equal(message->code, part->text.bytes)) &&
           (!line || message->line == strtoul(line->text.bytes, NULL, 10));
}

bool trial_check_errors(Trial *trial)
{
    Heap *heap = trial->heap;
    const YamlNode *error = yaml_tree_find(trial->test->expect, "error");
    const YamlNode *part =
        error && error->kind == YAML_NODE_SCALAR ? error : yaml_tree_find(error, "contains");
    const YamlNode *line = yaml_tree_find(error, "line");
    bool failed = report_count(&trial->report, MODVM_ERROR) != 0;
    if (!error && !failed)
        return true;
    VECTOR_EACH (const Message, message, &trial->report.messages)
        if (error && error_matches(message, part, line))
            return true;
    Slice wanted =
        slice_format(heap, "an error%s%s%s%s", part ? " with " : "", part ? quote(heap, part->text) : "",
                     line ? " at line " : "", line ? line->text.bytes : "");
    trial->shows_errors = failed;
    add_mismatch(trial, (Mismatch){error ? error : trial->failed_step, "the run",
                                   error ? wanted.bytes : "no error", failed ? "" : "no error",
                                   "the last line run was", failed ? NULL : trial_script_line(trial)});
    return false;
}
