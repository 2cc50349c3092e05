/* What follows from the survey once every call is known: who inherits what, and each event's signature. */
#include "frontend/erm/lower/lower.h"

typedef VECTOR(ErmEvent *) Events;

ErmUsage *erm_new_usage(Heap *heap)
{
    ErmUsage *usage = HEAP_NEW(heap, ErmUsage);
    usage->first_load = UINT32_MAX;
    return usage;
}

static void add_call(Heap *heap, ErmEvent *caller, ErmEvent *callee)
{
    VECTOR_PUSH(heap, &callee->usage->callers, (ErmCaller){caller, 0});
    VECTOR_PUSH(heap, &caller->usage->callees, callee);
}

static void link_quit(ErmLowering *lowering, ErmEvent *event)
{
    ErmProgram *program = lowering->program;
    if (!event->name.bytes || event->foreign.bytes || slice_ends_with(event->name, SLICE("_Quit")))
        return;
    Buffer *name = &lowering->scratch;
    name->count = 0;
    buffer_append(program->heap, name, event->name);
    buffer_append(program->heap, name, SLICE("_Quit"));
    const MapEntry *entry = map_find(&program->names, buffer_slice(name));
    ErmEvent *quit = entry ? erm_find_event(program, (int32_t)entry->number) : NULL;
    if (!quit)
        return;
    ErmUsage *usage = event->usage;
    usage->quit = quit;
    quit->usage->is_quit = true;
    add_call(program->heap, event, quit);
    usage->read_first |= (quit->usage->read_first | quit->usage->written) & ERM_X_BITS;
    usage->written |= quit->usage->written & ERM_X_BITS;
    usage->signature.extras |=
        quit->usage->signature.extras & (1U << ERM_EXTRA_COUNT | 1U << ERM_EXTRA_SYNTAX);
}

/* A call by a variable id may reach any event. */
static void link_dispatcher(ErmLowering *lowering, ErmEvent *event)
{
    const ErmUsage *dispatcher = lowering->dispatcher->usage;
    add_call(lowering->program->heap, lowering->dispatcher, event);
    event->usage->returned_texts |= dispatcher->returned_texts;
    event->usage->signature.extras |= dispatcher->signature.extras & 1U << ERM_EXTRA_LOOPING;
    lowering->dispatcher->usage->extends |= event->usage->extends;
}

/* Handing a string back reads a z variable of any index. */
static void note_returned_texts(ErmLowering *lowering, ErmEvent *event)
{
    ErmUsage *usage = event->usage;
    if (usage->returned_texts)
        usage->signature.extras |= 1U << ERM_EXTRA_TEXTS;
    if (!(usage->returned_texts & usage->written))
        return;
    lowering->usage = usage;
    lowering->assigned = 0;
    erm_text_at(lowering, ir_integer(0));
}

static void spread_inheritance(ErmLowering *lowering, Events *pending)
{
    while (pending->count) {
        const ErmUsage *callee = VECTOR_POP(pending)->usage;
        VECTOR_EACH (const ErmCaller, caller, &callee->callers) {
            ErmUsage *usage = caller->event->usage;
            uint32_t wanted = callee->read_first & ERM_QUICK_BITS & ~caller->assigned & ~usage->read_first;
            usage->read_first |= wanted;
            if (wanted)
                VECTOR_PUSH(lowering->program->heap, pending, caller->event);
        }
    }
}

/* The instructions' calls are in text order, so the first to reach an event is the earliest. */
static void spread_loading(ErmLowering *lowering, Events *pending)
{
    VECTOR_EACH (const ErmLoadCall, call, &lowering->load_calls) {
        VECTOR_PUSH(lowering->program->heap, pending, call->event);
        while (pending->count) {
            ErmUsage *usage = VECTOR_POP(pending)->usage;
            if (usage->first_load != UINT32_MAX)
                continue;
            usage->first_load = call->handlers_before;
            VECTOR_EACH (ErmEvent *const, callee, &usage->callees)
                VECTOR_PUSH(lowering->program->heap, pending, *callee);
        }
    }
}

static void give_scopes(const ErmEvent *callee)
{
    VECTOR_EACH (const ErmCaller, caller, &callee->usage->callers)
        caller->event->usage->scoped |= callee->usage->extends;
}

static void settle_signature(const ErmEvent *event)
{
    ErmUsage *usage = event->usage;
    ErmSignature *signature = &usage->signature;
    signature->outputs = usage->written & ERM_X_BITS;
    uint32_t always_set = usage->abandons || usage->first_load != UINT32_MAX ? 0 : usage->always_set;
    signature->inputs = usage->read_first | (signature->outputs & ~always_set);
    /* Temporaries cannot be changed, so the string of an x that is never set stays what it was. */
    usage->takes_texts =
        usage->exposed || usage->quit ? 0 : usage->read_as_text & ~usage->written & ERM_X_BITS >> 1;
    if (usage->takes_texts)
        signature->extras |= 1U << ERM_EXTRA_GIVEN_TEXTS;
    if (signature->extras & 1U << ERM_EXTRA_LOOPING) {
        signature->extras |= 1U << ERM_EXTRA_STEP | 1U << ERM_EXTRA_STOP;
        signature->inputs |= 1U << (ERM_X_COUNT - 1);
    }
}

void erm_settle_usage(ErmLowering *lowering)
{
    ErmProgram *program = lowering->program;
    ErmUsage *dispatcher = lowering->dispatcher->usage;
    Events events = {0};
    VECTOR_EACH (const MapEntry, entry, &program->events.entries)
        VECTOR_PUSH(program->heap, &events, entry->pointer);
    VECTOR_EACH (ErmEvent *const, event, &events) {
        link_quit(lowering, *event);
        if (dispatcher->callers.count)
            link_dispatcher(lowering, *event);
        note_returned_texts(lowering, *event);
        give_scopes(*event);
    }
    give_scopes(lowering->dispatcher);
    spread_inheritance(lowering, &events);
    spread_loading(lowering, &events);
    ErmSignature all = {0};
    VECTOR_EACH (const MapEntry, entry, &program->events.entries) {
        const ErmEvent *event = entry->pointer;
        settle_signature(event);
        const ErmSignature *signature = &event->usage->signature;
        all = (ErmSignature){all.inputs | signature->inputs | signature->outputs,
                             all.extras | signature->extras, all.outputs | signature->outputs};
    }
    dispatcher->signature =
        (ErmSignature){all.inputs & (lowering->dispatched | ERM_QUICK_BITS),
                       all.extras & ~(1U << ERM_EXTRA_GIVEN_TEXTS), all.outputs & lowering->dispatched_back};
    dispatcher->scoped = false;
}
