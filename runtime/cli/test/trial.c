#include "runtime/cli/test/trial.h"

#include "runtime/cli/run/trace.h"

enum {
    LONGEST_TEXT = 64 << 20,
    MOST_PRINTINGS = 100000
};

const char *trial_script_line(const Trial *trial)
{
    return trial->session.trace ? trace_current_line(trial->session.trace, trial->heap) : NULL;
}

static void take_text(void *context, Slice text)
{
    Trial *trial = context;
    if (trial->text.count + text.length > LONGEST_TEXT) {
        if (report_count(&trial->report, MODVM_ERROR) == 0)
            report_about(&trial->report, MODVM_ERROR, "limit-test-text", "",
                         "the scripts printed more than %d MiB", LONGEST_TEXT >> 20);
        trial->session.leaving = true;
        modvm_interrupt(trial->session.vm);
        return;
    }
    if (trial->session.trace && trial->printings.count <= MOST_PRINTINGS) {
        bool is_known = trial->printings.count < MOST_PRINTINGS && trace_is_running(trial->session.trace);
        Printing printing = {trial->text.count, is_known ? trial_script_line(trial) : NULL};
        VECTOR_PUSH(trial->heap, &trial->printings, printing);
    }
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] == '\n' && trial->text.count && VECTOR_LAST(&trial->text) == '\r')
            trial->text.count--;
        VECTOR_PUSH(trial->heap, &trial->text, text.bytes[i]);
    }
}

/* One that is written in the test file goes by that file's name. */
static ModvmStatus give_world(void *user, const char *path, ModvmFile *file)
{
    const Trial *trial = ((const Session *)user)->hooks.context;
    const ModTest *test = trial->test;
    return text_equal(path, arguments_find(&test->run_settings, "world"))
               ? modvm_file_provide(file, NULL, test->world.bytes, test->world.length)
               : MODVM_NOT_FOUND;
}

static ModvmStatus set_variable(Trial *trial, const YamlNode *node)
{
    ModvmVm *vm = trial->session.vm;
    ModvmHandle variable;
    ModvmValue value;
    ModvmStatus status = modvm_find_variable(vm, node->key->text.bytes, &variable);
    if (status == MODVM_OK)
        status = modvm_read(vm, variable, &value);
    if (status != MODVM_OK)
        return status;
    value = modvm_text(value.kind == MODVM_TEXT ? node->text.bytes : number_spelling(node));
    return modvm_write(vm, variable, &value);
}

static bool has_frames(const ModTest *test)
{
    VECTOR_EACH (const YamlNode *const, step, &test->steps)
        if (slice_equal((*step)->key->text, SLICE("frames")))
            return true;
    return false;
}

static ModvmStatus take_step(Trial *trial, const YamlNode *step, bool settles)
{
    Session *session = &trial->session;
    const char *verb = step->key->text.bytes;
    ModvmStatus status = session_take_steps(session, session->next_step + 1);
    if (text_equal(verb, "set")) {
        VECTOR_EACH (YamlNode *const, value, &step->children)
            if (status == MODVM_OK)
                status = set_variable(trial, *value);
        return status;
    }
    if (!text_equal(verb, "expect"))
        return status;
    if (settles)
        status = session_ran(session, tools_settle(session->vm));
    if (status == MODVM_OK)
        trial_check_values(trial, yaml_tree_find(step, "values"));
    return status;
}

static ModvmStatus run_scripts(Trial *trial)
{
    Session *session = &trial->session;
    const ModTest *test = trial->test;
    bool settles = !has_frames(test);
    ModvmStatus status = MODVM_OK;
    VECTOR_EACH (const YamlNode *const, value, &test->sets)
        if (status == MODVM_OK)
            status = set_variable(trial, *value);
    if (status == MODVM_OK)
        status = session_start(session);
    VECTOR_EACH (const YamlNode *const, step, &test->steps) {
        if (status != MODVM_OK)
            break;
        trial->in_hand = *step;
        status = take_step(trial, *step, settles);
        trial->in_hand = NULL;
        if (status != MODVM_OK)
            trial->failed_step = *step;
    }
    return status == MODVM_OK && settles ? session_ran(session, tools_settle(session->vm)) : status;
}

static void judge(Trial *trial, ModvmStatus outcome)
{
    Session *session = &trial->session;
    if (!trial_check_errors(trial))
        return;
    const Step *unused = outcome == MODVM_OK ? session_unused_answer(session) : NULL;
    if (unused)
        VECTOR_PUSH(
            trial->heap, &trial->mismatches,
            (Mismatch){.subject = slice_format(trial->heap, "%s: %s", unused->verb, unused->argument).bytes,
                       .expected = "a question to answer",
                       .actual = "none came"});
    trial_check_output(trial);
    trial_check_values(trial, yaml_tree_find(trial->test->expect, "values"));
}

void trial_run(Trial *trial, const Invocation *invocation, const Loaded *loaded, const Report *loading,
               const Texts *watched)
{
    const ModTest *test = trial->test;
    Heap *heap = trial->report.heap = trial->heap;
    VECTOR_EACH (const Message, message, &loading->messages)
        VECTOR_PUSH(heap, &trial->report.messages, *message);
    if (loaded->status != EXIT_FINE) {
        judge(trial, MODVM_FAILED);
        return;
    }
    Invocation own = {
        .heap = heap, .limits = invocation->limits, .workspace.access = invocation->workspace.access};
    Arguments settings = {0};
    arguments_append(heap, &settings, &loaded->settings);
    VECTOR_EACH (const ModvmSetting, setting, &test->run_settings)
        if (!arguments_find(&invocation->options, setting->name))
            VECTOR_PUSH(heap, &settings, *setting);

    Session *session = &trial->session;
    SessionHooks hooks = {.print = take_text,
                          .notice = yaml_tree_find(test->expect, "commands") ? trial_note_command : NULL,
                          .context = trial};
    session_begin(session, &own, loaded, hooks);
    VECTOR_EACH (const YamlNode *const, step, &test->steps) {
        const char *verb = (*step)->key->text.bytes;
        session_add_step(session, (Step){verb, (*step)->text.bytes, .done = !is_step_verb(verb)});
    }
    session->host.settings = settings.items;
    session->host.setting_count = settings.count;
    session->report = &trial->report;
    if (test->world.bytes)
        session->host.read_file = give_world;
    ModvmStatus outcome = session_make_vm(session);
    if (outcome == MODVM_OK) {
        session->trace = watched ? trace_begin_quietly(heap, session->vm, watched) : NULL;
        tools_listen_for_doubts(session->vm, trial_note_doubt, trial);
        outcome = run_scripts(trial);
        trial->interrupted = outcome == MODVM_INTERRUPTED && !session->leaving;
        session_finish(session);
        VECTOR_EACH (const MapEntry, command, &tools_unhandled(session->vm)->entries)
            trial->unhandled += (uint64_t)command->number;
    }
    judge(trial, outcome);
    session_end(session);
}
