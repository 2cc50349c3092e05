#include "runtime/cli/run/session.h"
#include "runtime/cli/run/trace.h"

static void imply_settings(Invocation *invocation)
{
    Heap *heap = invocation->heap;
    if (trace_is_wanted(&invocation->options))
        arguments_add(heap, &invocation->workspace.settings, "observe", "");
    VECTOR_EACH (const ModvmSetting, option, &invocation->options) {
        if (text_equal(option->name, "keep-going"))
            VECTOR_PUSH(heap, &invocation->workspace.settings, *option);
        else if (text_equal(option->name, "bind"))
            arguments_add(heap, &invocation->workspace.settings, "bind",
                          binding_routine(heap, option->value));
    }
}

ExitStatus session_run(Session *session, Invocation *invocation, SessionHooks hooks,
                       ExitStatus (*work)(Session *session))
{
    imply_settings(invocation);
    Loaded loaded = load_program(invocation, NULL);
    if (loaded.status != EXIT_FINE)
        return loaded.status;
    ExitStatus status = session_begin(session, invocation, &loaded, hooks) ? work(session) : EXIT_USAGE;
    if (!session_end(session))
        status = EXIT_USAGE;
    modvm_program_free(loaded.program);
    return status;
}

ModvmStatus session_take_all_steps(Session *session)
{
    ModvmStatus status = session->vm ? MODVM_OK : session_make_vm(session);
    if (status == MODVM_OK)
        status = session_start(session);
    return status == MODVM_OK ? session_take_steps(session, session->steps.count) : status;
}

ModvmStatus session_run_scripts(Session *session)
{
    ModvmStatus status = session_take_all_steps(session);
    if (status != MODVM_OK || arguments_find(&session->invocation->options, "frames"))
        return status;
    return session_ran(session, tools_settle(session->vm));
}

/* A run that failed leaves the earlier files as they are. One that paused can be resumed. */
static ModvmStatus save_snapshot(Session *session, ModvmStatus outcome)
{
    const char *path = arguments_find(&session->invocation->options, "save");
    if (!path || (outcome != MODVM_OK && !session->paused))
        return MODVM_OK;
    ModvmStatus status = session_save(session, path);
    if (status == MODVM_OK && session->paused)
        display_print(stderr, "modvm: note: the run is saved where it stopped; go on with --load %s", path);
    return status;
}

static ExitStatus give_values(Session *session)
{
    const Arguments *options = &session->invocation->options;
    ExitStatus status = EXIT_FINE;
    VECTOR_EACH (const ModvmSetting, option, options) {
        if (!text_equal(option->name, "print"))
            continue;
        ModvmValue value;
        ModvmStatus found = modvm_get(session->vm, option->value, &value);
        status = worse(status, exit_status_of(found));
        if (found != MODVM_OK)
            continue;
        session_end_line(session);
        session_write(session, value_text(session->heap, &value, false));
        session_write(session, SLICE("\n"));
    }
    const char *store = arguments_find(options, "export-store");
    return store ? worse(status, exit_status_of(session_export_store(session, store))) : status;
}

static ExitStatus run_session(Session *session)
{
    ModvmStatus outcome = session_run_scripts(session);
    ExitStatus status = exit_status_of(outcome);
    if (!session->vm)
        return status;
    status = worse(status, exit_status_of(save_snapshot(session, outcome)));
    status = worse(status, exit_status_of(session_finish(session)));
    if (outcome == MODVM_OK)
        status = worse(status, give_values(session));
    if (session->to_terminal)
        session_end_line(session);
    if (session->trace)
        trace_end(session->trace);
    const Step *unused = outcome == MODVM_OK ? session_unused_answer(session) : NULL;
    if (unused)
        display_print(stderr, "modvm: note: no question came for --%s %s", unused->verb, unused->argument);
    session_note_unhandled(session);
    return session_had_errors(session) ? worse(status, EXIT_FAULT) : status;
}

/* One --frames is the length of the run, wherever it stands. Several keep their places among the requests. */
static void place_frames(Arguments *options)
{
    uint32_t count = 0;
    uint32_t index = 0;
    for (uint32_t i = 0; i < options->count; i++) {
        if (text_equal(options->items[i].name, "frames")) {
            count++;
            index = i;
        }
    }
    if (count != 1)
        return;
    ModvmSetting frames = options->items[index];
    memmove(options->items + index, options->items + index + 1, (options->count - index - 1) * sizeof frames);
    VECTOR_LAST(options) = frames;
}

static ExitStatus run(Invocation *invocation)
{
    if (!invocation_claim(invocation, &snapshot_kind, arguments_find(&invocation->options, "save")) ||
        !invocation_claim(invocation, &store_kind, arguments_find(&invocation->options, "export-store")))
        return EXIT_USAGE;
    place_frames(&invocation->options);
    Session session;
    return session_run(&session, invocation, (SessionHooks){0}, run_session);
}

static const Option run_options[] = {
    {"print", 0, OPTION_RUN, OPTION_TEXT, "NAME",
     "print a variable's value at the end; NAME begins with its dialect", NULL},
    {"frames", 0, OPTION_RUN, OPTION_TEXT, "N",
     "advance the clock by N frames: at the end, or each in its place", check_count},
    {"save", 0, OPTION_RUN, OPTION_TEXT, "FILE", "write a snapshot at the end, or where the fuel runs out",
     NULL},
    {"export-store", 0, OPTION_RUN, OPTION_TEXT, "FILE",
     "write the variables as JSON at the end; - is stdout", NULL},
    {0}};

const Command run_command = {
    .name = "run",
    .operands = "PATH...",
    .summary = "Run scripts or a module, without a player",
    .example = "modvm run my-mod --frames 30 --export-store -",
    .options = (const Option *const[]){run_options, session_options, trace_options, NULL},
    .runs_scripts = true,
    .takes_requests = true,
    .run = run,
};
