#include "runtime/cli/run/session.h"

#include "runtime/cli/report/json.h"
#include "runtime/cli/run/trace.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_UNHANDLED_NAMED = 5
};

/* The "=" that ends the name, which may hold others within brackets, quotes or carets. */
static const char *find_equals(const char *assignment)
{
    char quote = 0;
    uint32_t depth = 0;
    for (const char *at = assignment; *at; at++) {
        if (quote)
            quote = (char)(*at == quote ? 0 : quote);
        else if (strchr("'\"^", *at))
            quote = *at;
        else if (*at == '[' || *at == '(')
            depth++;
        else if (*at == ']' || *at == ')')
            depth -= depth != 0;
        else if (*at == '=' && depth == 0)
            return at;
    }
    return strchr(assignment, '=');
}

static const char *check_assignment(const char *value)
{
    return find_equals(value) ? NULL : "DIALECT:NAME=VALUE";
}

const Option session_options[] = {
    {"set", 0, OPTION_RUN, OPTION_TEXT, "NAME=VALUE", "set a variable before the scripts start",
     check_assignment},
    {"call", 0, OPTION_RUN, OPTION_TEXT, "ROUTINE", "call a routine, such as 'Aim(1,2)'", NULL},
    {"fire", 0, OPTION_RUN, OPTION_TEXT, "EVENT", "raise an event", NULL},
    {"choose", 0, OPTION_RUN, OPTION_TEXT, "N", "answer the next question, or pick an action, with choice N",
     check_count},
    {"input", 0, OPTION_RUN, OPTION_TEXT, "TEXT", "answer the next request for a text", NULL},
    {"keep-going", 0, OPTION_RUN, OPTION_SWITCH, NULL, "report a run-time error, and go on as the game would",
     NULL},
    {"events", 0, OPTION_RUN, OPTION_TEXT, "FILE", "write each host command as a line of JSON; - is stdout",
     NULL},
    {"load", 0, OPTION_RUN, OPTION_TEXT, "FILE", "go on from a snapshot, instead of starting", NULL},
    {"import-store", 0, OPTION_RUN, OPTION_TEXT, "FILE", "set the variables in a JSON file, after the start",
     NULL},
    {"bind", 0, OPTION_RUN, OPTION_TEXT, "NAME=LIBRARY:SYMBOL:SIGNATURE", "make a routine call a C function",
     binding_check},
    {0}};

Slice value_text(Heap *heap, const ModvmValue *value, bool quoted)
{
    if (value->kind == MODVM_INTEGER)
        return slice_format(heap, "%" PRId32, value->integer);
    if (value->kind == MODVM_FLOAT) {
        /* The fewest digits that give the same float again. */
        char text[32];
        for (int digits = 6; digits <= 9; digits++) {
            snprintf(text, sizeof text, "%.*g", digits, value->real);
            if (strtof(text, NULL) == value->real)
                break;
        }
        return slice_copy(heap, slice_of(text));
    }
    Buffer text = {0};
    buffer_append(heap, &text, quoted ? SLICE("\"") : SLICE(""));
    buffer_append(heap, &text, value->kind == MODVM_TEXT ? (Slice){value->text, value->length} : SLICE(""));
    buffer_append(heap, &text, quoted ? SLICE("\"") : SLICE(""));
    return buffer_finish(heap, &text);
}

/* ---- The host's callbacks ---- */

void session_write(Session *session, Slice text)
{
    if (text.length == 0)
        return;
    session->in_mid_line = text.bytes[text.length - 1] != '\n';
    Buffer shown = {0};
    if (session->to_terminal) {
        display_lines(session->heap, &shown, text);
        text = buffer_slice(&shown);
    }
    fwrite(text.bytes, 1, text.length, stdout);
    VECTOR_FREE(session->heap, &shown);
}

void session_end_line(Session *session)
{
    if (session->in_mid_line)
        session_write(session, SLICE("\n"));
}

static void take_text(void *user, const char *text, size_t length)
{
    Session *session = user;
    if (session->hooks.print)
        session->hooks.print(session->hooks.context, (Slice){text, length});
    else
        session_write(session, (Slice){text, length});
}

static void take_diagnostic(void *user, const ModvmDiagnostic *diagnostic)
{
    const Session *session = user;
    (session->report ? report_add : report_show)(session->report, diagnostic);
}

static json_t *json_value(const ModvmValue *value)
{
    if (value->kind == MODVM_INTEGER)
        return json_integer(value->integer);
    if (value->kind == MODVM_FLOAT && isfinite(value->real))
        return json_real(value->real);
    return value->kind == MODVM_TEXT ? json_text((Slice){value->text, value->length}) : json_null();
}

static void write_event(Session *session, ModvmVm *vm, const ModvmCommand *command)
{
    json_t *arguments = json_array();
    for (uint32_t i = 0; i < command->count; i++)
        json_array_append_new(arguments, json_value(&command->arguments[i]));
    if (session->events == stdout)
        session_end_line(session);
    json_print(session->events,
               json_pack("{sI so so so}", "frame", (json_int_t)runtime_frame(vm), "dialect",
                         json_text_of(command->dialect), "command", json_text_of(command->name), "arguments",
                         arguments),
               "\n");
}

static Step *next_answer(Session *session, const char *verb, uint32_t *first)
{
    for (; *first < session->steps.count; ++*first) {
        Step *step = &session->steps.items[*first];
        if (!step->done && text_equal(step->verb, verb))
            return step;
    }
    return NULL;
}

static ModvmStatus take_command(void *user, ModvmVm *vm, const ModvmCommand *command)
{
    Session *session = user;
    const SessionHooks *hooks = &session->hooks;
    if (session->events)
        write_event(session, vm, command);
    if (hooks->notice)
        hooks->notice(hooks->context, command);
    bool is_choice = text_equal(command->name, "choose");
    Step *step = NULL;
    if (!command->is_notice && (is_choice || text_equal(command->name, "input")))
        step =
            next_answer(session, command->name, is_choice ? &session->first_choice : &session->first_input);
    if (!step)
        return hooks->command ? hooks->command(hooks->context, command) : MODVM_NOT_FOUND;
    step->done = true;
    ModvmValue answer =
        is_choice ? modvm_integer((int32_t)strtol(step->argument, NULL, 10)) : modvm_text(step->argument);
    return modvm_answer(vm, &answer, 1);
}

/* ---- Beginning and ending ---- */

static bool open_events(Session *session)
{
    static const OutputKind events_kind = {"the events", STATIC_SLICE("{\"frame\": "), false};
    const char *path = arguments_find(&session->invocation->options, "events");
    if (!path || text_equal(path, "-")) {
        session->events = path ? stdout : NULL;
        return true;
    }
    session->events_faults.heap = session->heap;
    session->events_file = (Output){.access = session->invocation->workspace.access,
                                    .report = &session->events_faults,
                                    .kind = &events_kind,
                                    .path = path};
    if (output_begin(&session->events_file))
        session->events = session->events_file.stream;
    return session->events != NULL;
}

bool is_step_verb(const char *name)
{
    static const char *const verbs[] = {"call", "fire", "choose", "input", "frames", NULL};
    const Option *option = option_named(name);
    return text_is_among(name, verbs) || (option && option->use == OPTION_REQUEST);
}

void session_add_step(Session *session, Step step)
{
    VECTOR_PUSH(session->heap, &session->steps, step);
    if (text_equal(step.verb, "choose") || text_equal(step.verb, "input"))
        session->host.command = take_command;
}

bool session_begin(Session *session, const Invocation *invocation, const Loaded *loaded, SessionHooks hooks)
{
    *session = (Session){.host = {session, loaded->settings.items, loaded->settings.count,
                                  .report = take_diagnostic, .print = take_text},
                         .heap = invocation->heap,
                         .invocation = invocation,
                         .loaded = loaded,
                         .hooks = hooks,
                         .to_terminal = system_is_terminal(stdout)};
    VECTOR_EACH (const ModvmSetting, option, &invocation->options)
        if (is_step_verb(option->name))
            session_add_step(session, (Step){option->name, option->value, false});
    if (!open_events(session))
        return false;
    /* With no callback at all, the dialects need not build each command's arguments. */
    if (session->events || hooks.notice || hooks.command)
        session->host.command = take_command;
    return true;
}

bool session_end(Session *session)
{
    if (session->vm) {
        system_on_interrupt(NULL, NULL);
        modvm_vm_free(session->vm);
    }
    bool written = true;
    /* A run that could not begin leaves the earlier events. */
    if (session->events_file.draft.stream && !session->vm)
        system_drop_draft(&session->events_file.draft);
    else if (session->events_file.stream)
        written = output_end(&session->events_file);
    report_print(&session->events_faults);
    return written;
}

/* ---- Running ---- */

ModvmStatus session_ran(Session *session, ModvmStatus status)
{
    if (session->trace)
        trace_flush(session->trace);
    session->paused = status == MODVM_OUT_OF_FUEL || status == MODVM_INTERRUPTED || status == MODVM_PENDING;
    if (session->paused && !session->leaving)
        tools_report_pause(session->vm);
    return status;
}

void session_refuel(Session *session)
{
    if (session->paused)
        modvm_cancel(session->vm);
    session->paused = false;
    uint64_t fuel = session->invocation->limits.fuel;
    if (fuel != FUEL_FOR_EACH_TURN)
        modvm_set_fuel(session->vm, fuel ? (int64_t)fuel : INT64_MAX);
}

ModvmStatus session_assign(Session *session, const char *assignment)
{
    const char *equals = find_equals(assignment);
    if (!equals) {
        display_error("'%s' is not %s", assignment, check_assignment(assignment));
        return MODVM_MISUSE;
    }
    ModvmValue value = modvm_text(equals + 1);
    return modvm_set(session->vm, slice_copy(session->heap, slice_between(assignment, equals)).bytes, &value);
}

ModvmStatus session_make_vm(Session *session)
{
    const char *snapshot = arguments_find(&session->invocation->options, "load");
    if (snapshot)
        return session_load(session, snapshot);
    ModvmVm *vm = NULL;
    ModvmStatus status = modvm_vm_new(&session->host, session->loaded->program, &vm);
    return status == MODVM_OK ? session_adopt(session, vm) : status;
}

static ModvmStatus apply_assignments(Session *session)
{
    ModvmStatus status = MODVM_OK;
    VECTOR_EACH (const ModvmSetting, option, &session->invocation->options)
        if (status == MODVM_OK && text_equal(option->name, "set"))
            status = session_assign(session, option->value);
    return status;
}

ModvmStatus session_start(Session *session)
{
    const Arguments *options = &session->invocation->options;
    const char *store = arguments_find(options, "import-store");
    ModvmStatus status = apply_assignments(session);
    if (status == MODVM_OK && !arguments_find(options, "load"))
        status = session_ran(session, modvm_start(session->vm));
    if (status != MODVM_OK || !store)
        return status;
    /* After the start, which would put its first values over the saved ones. It replaces every variable. */
    status = session_import_store(session, store);
    return status == MODVM_OK ? apply_assignments(session) : status;
}

/* A choice that no dialect takes now, as it takes an action, stays for the next question. */
static ModvmStatus offer_choice(Session *session, Step *step)
{
    if (step != next_answer(session, "choose", &session->first_choice))
        return MODVM_OK;
    step->done = true;
    ModvmStatus status = tools_request(session->vm, NULL, "choose", step->argument);
    step->done = status != MODVM_NOT_FOUND;
    return step->done ? status : MODVM_OK;
}

ModvmStatus session_carry_out(Session *session, const char *verb, const char *argument)
{
    if (text_equal(verb, "frames"))
        return session_ran(session, modvm_advance(session->vm, (uint32_t)strtoul(argument, NULL, 10)));
    return session_ran(session, modvm_request(session->vm, verb, argument));
}

ModvmStatus session_take_steps(Session *session, uint32_t end)
{
    ModvmStatus status = MODVM_OK;
    for (; status == MODVM_OK && session->next_step < end; session->next_step++) {
        Step *step = &session->steps.items[session->next_step];
        if (step->done || text_equal(step->verb, "input"))
            continue;
        if (text_equal(step->verb, "choose")) {
            status = session_ran(session, offer_choice(session, step));
        } else {
            step->done = true;
            status = session_carry_out(session, step->verb, step->argument);
        }
    }
    return status;
}

ModvmStatus session_finish(Session *session)
{
    session_refuel(session);
    return session_ran(session, modvm_request(session->vm, "finish", ""));
}

static int compare_by_count(const void *a, const void *b)
{
    const MapEntry *first = a;
    const MapEntry *second = b;
    if (first->number != second->number)
        return first->number > second->number ? -1 : 1;
    return strcmp(first->key.bytes, second->key.bytes);
}

void session_note_unhandled(Session *session)
{
    const Map *unhandled = tools_unhandled(session->vm);
    uint32_t count = unhandled->entries.count;
    if (count == 0)
        return;
    MapEntry *sorted = heap_copy(session->heap, unhandled->entries.items, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_by_count);
    Buffer names = {0};
    uint64_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += (uint64_t)sorted[i].number;
        if (i < MOST_UNHANDLED_NAMED)
            buffer_format(session->heap, &names, "%s%s x%" PRId64, i ? ", " : "", sorted[i].key.bytes,
                          sorted[i].number);
    }
    if (count > MOST_UNHANDLED_NAMED)
        buffer_format(session->heap, &names, " and %u more", count - MOST_UNHANDLED_NAMED);
    display_print(stderr,
                  "modvm: note: %" PRIu64 " game command%s did nothing here, and gave 0 for any answer: %s",
                  total, plural(total), buffer_finish(session->heap, &names).bytes);
}

const Step *session_unused_answer(Session *session)
{
    const Step *choice = next_answer(session, "choose", &session->first_choice);
    return choice ? choice : next_answer(session, "input", &session->first_input);
}
