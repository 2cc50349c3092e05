/* What a player or a host asks of the game. Each request notes a job, which a task then does. */
#include "runtime/qsp/model/model.h"

#include "ir/code/arithmetic.h"

typedef struct Request {
    Model *model;
    Heap *heap; /* for scratch */
    Slice argument;
} Request;

/* Takes `tuple`. */
static RequestStatus note_job(Model *model, QspJob job, int32_t number, Value tuple)
{
    QspState *state = qsp_state(model);
    state->has_job = true;
    state->job = job;
    state->job_number = number;
    value_replace(model->heap, &state->job_tuple, tuple);
    return REQUEST_ACCEPTED;
}

static RequestStatus raise_event(Model *model, Units name)
{
    QspVariable variable;
    Value spelling = string_from_units(model->heap, name);
    qsp_variable_named(model, spelling, true, &variable);
    value_release(model->heap, spelling);
    if (!vm_table(model->vm, variable.texts)->count)
        return REQUEST_ACCEPTED;
    Value no_arguments = qsp_make_tuple(model, NULL, 0);
    return note_job(model, QSP_JOB_RAISE, variable.texts, qsp_make_tuple(model, &no_arguments, 1));
}

/* The index of the item that the argument numbers from 1, or -1 after failing. */
static int32_t chosen_index(const Request *request, const char *noun, uint32_t count)
{
    int64_t number;
    if (slice_to_integer(request->argument, 1, count, &number))
        return (int32_t)number - 1;
    vm_fail(request->model->vm, "qsp-no-such-choice", "there is no %s %.*s: the location '%s' shows %u", noun,
            SLICE_FORMAT(request->argument), model_show(request->model, qsp_state(request->model)->location),
            count);
    return -1;
}

static RequestStatus start(const Request *request)
{
    Model *model = request->model;
    Units name = request->argument.length ? qsp_from_utf8(request->heap, request->argument)
                                          : qsp_current_game(model)->locations.items[0].name;
    if (request->argument.length && !qsp_location_function(model, name))
        return REQUEST_UNKNOWN;
    /* Another dialect may have called a location already, and what that printed stays. */
    bool restarts = qsp_state(model)->arrivals != 0;
    return qsp_head_for(model, name, NULL, 0, restarts) ? note_job(model, QSP_JOB_ARRIVE, 0, NO_VALUE)
                                                        : REQUEST_FAILED;
}

static RequestStatus choose(const Request *request)
{
    QspState *state = qsp_state(request->model);
    int32_t index = chosen_index(request, "action", state->actions.count);
    if (index < 0)
        return REQUEST_FAILED;
    state->then_run_action = true;
    if (index == state->selected_action)
        return REQUEST_ACCEPTED;
    state->selected_action = index;
    return raise_event(request->model, QSP_UNITS("ONACTSEL"));
}

static RequestStatus select_object(const Request *request)
{
    QspState *state = qsp_state(request->model);
    int32_t index = chosen_index(request, "object", state->objects.count);
    if (index < 0)
        return REQUEST_FAILED;
    if (index == state->selected_object)
        return REQUEST_ACCEPTED;
    state->selected_object = index;
    return raise_event(request->model, QSP_UNITS("ONOBJSEL"));
}

/* Text from outside, with its line breaks as QSP has them. */
static Value game_text(const Request *request, Slice text)
{
    Buffer converted = {0};
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] == '\n' && (i == 0 || text.bytes[i - 1] != '\r'))
            VECTOR_PUSH(request->heap, &converted, '\r');
        VECTOR_PUSH(request->heap, &converted, text.bytes[i]);
    }
    return string_from_utf8(request->model->heap, buffer_finish(request->heap, &converted));
}

static RequestStatus enter(const Request *request)
{
    Model *model = request->model;
    value_replace(model->heap, &qsp_state(model)->input, game_text(request, request->argument));
    return raise_event(model, QSP_UNITS("USERCOM"));
}

static RequestStatus run_code(const Request *request, Slice code, const char *name)
{
    Model *model = request->model;
    Value text = game_text(request, code);
    int32_t function = qsp_compile_text(model, text, name);
    value_release(model->heap, text);
    /* 5.7 gives the code ARGS of its own. */
    return function
               ? note_job(model, qsp_state(model)->legacy ? QSP_JOB_CALL : QSP_JOB_RUN, function, NO_VALUE)
               : REQUEST_FAILED;
}

static RequestStatus exec(const Request *request)
{
    return run_code(request, request->argument, "(link)");
}

/* A link's target is code, the number of an action, or an address that only the host can open. */
static RequestStatus follow(const Request *request)
{
    const Slice scheme = SLICE("exec:");
    Slice target = slice_trim(request->argument);
    if (target.length >= scheme.length && slice_equal_caseless((Slice){target.bytes, scheme.length}, scheme))
        return run_code(request, slice_after(target, scheme.length), "(link)");
    int64_t number;
    if (slice_to_integer(target, 1, QSP_MOST_ACTIONS, &number))
        return choose(&(Request){request->model, request->heap, target});
    Value address = string_from_utf8(request->model->heap, target);
    model_notify(request->model, "link", &address, 1);
    model_count_unhandled(request->model, "link");
    value_release(request->model->heap, address);
    return REQUEST_ACCEPTED;
}

static RequestStatus click(const Request *request)
{
    Slices links = {0};
    qsp_render_html(request->heap, qsp_plain_text(request->heap, *qsp_window_slot(request->model, true)),
                    &links);
    int32_t index = chosen_index(request, "link", links.count);
    return index < 0 || !links.items ? REQUEST_FAILED
                                     : follow(&(Request){request->model, request->heap, links.items[index]});
}

static bool find_location(Model *model, Slice name, void *function)
{
    Value text = string_from_utf8(model->heap, name);
    *(int32_t *)function = qsp_location_function(model, value_units(text));
    value_release(model->heap, text);
    return *(int32_t *)function != 0;
}

/* "name" or "name(arguments)", where the arguments are QSP expressions. */
static RequestStatus call(const Request *request)
{
    int32_t function;
    CallText text;
    if (!call_read(request->model, request->argument, find_location, &function, &text) || !text.is_closed)
        return REQUEST_UNKNOWN;
    if (text.name.length == request->argument.length)
        return note_job(request->model, QSP_JOB_CALL, function, NO_VALUE);
    UnitBuffer quoted = {0};
    qsp_append_quoted(request->heap, &quoted, qsp_from_utf8(request->heap, text.name));
    Slice arguments = text.arguments;
    Slice code = slice_format(request->heap, "gosub %s%s%.*s",
                              qsp_to_utf8(request->heap, qsp_buffer_units(&quoted)).bytes,
                              arguments.length ? ", " : "", (int)arguments.length, arguments.bytes);
    return run_code(request, code, "(call)");
}

/* The handlers are the locations that the event's array names, up to its first empty item. */
static bool has_handler(Model *model, Units event)
{
    QspVariable variable;
    qsp_find_variable(model, event, false, &variable);
    return value_units(table_get(vm_table(model->vm, variable.texts), 0)).length != 0;
}

static RequestStatus fire(const Request *request)
{
    Slice name = slice_after(request->argument, slice_starts_with(request->argument, SLICE("$")));
    for (size_t i = 0; qsp_events[i]; i++) {
        if (!slice_equal_caseless(name, slice_of(qsp_events[i])))
            continue;
        Units event = qsp_from_utf8(request->heap, name);
        if (request->model->doubts && !has_handler(request->model, event))
            model_doubt(request->model, DOUBT_NO_HANDLER, qsp_events[i], NULL);
        return raise_event(request->model, event);
    }
    return REQUEST_UNKNOWN;
}

static RequestStatus finish(const Request *request)
{
    model_print_utf8(request->model, qsp_plain_text(request->heap, *qsp_window_slot(request->model, true)));
    return REQUEST_ACCEPTED;
}

RequestStatus qsp_request(Model *model, const char *verb, Slice argument)
{
    static const struct {
        const char *verb;
        RequestStatus (*handle)(const Request *request);
    } verbs[] = {
        {"start", start}, {"choose", choose}, {"object", select_object}, {"enter", enter},
        {"exec", exec},   {"follow", follow}, {"click", click},          {"call", call},
        {"fire", fire},   {"finish", finish},
    };
    /* A frame is one tick of the game's timer. */
    if (strcmp(verb, "frame") == 0) {
        qsp_state(model)->clock = wrapping_add(qsp_state(model)->clock, qsp_state(model)->timer_interval);
        return raise_event(model, QSP_UNITS("COUNTER"));
    }
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (strcmp(verb, verbs[i].verb) == 0) {
            Request request = {model, heap_create_child(model->heap), argument};
            RequestStatus status = verbs[i].handle(&request);
            heap_destroy(request.heap);
            return status;
        }
    }
    return REQUEST_UNKNOWN;
}
