/* The function of each event: what it does on entry and on leaving, around its handlers. */
#include "frontend/erm/lower/lower.h"

#include "ir/base/text/text.h"

static const ErmStatement no_statement = {.quiet = true};
static const ErmHandler no_handler = {.trigger = {.quiet = true}};

/* The STATE cell that a restored variable is set from on entry, or -1. */
static int32_t entry_source(uint32_t restored)
{
    static const int32_t sources[ERM_RESTORED] = {
        -1, ERM_STATE_EVENT_X,     ERM_STATE_EVENT_Y, ERM_STATE_EVENT_LEVEL, -1, -1,
        -1, ERM_STATE_LOCAL_HUMAN, ERM_STATE_HUMAN};
    return sources[restored];
}

static bool is_legacy_function(int32_t id)
{
    return id >= 1 && id < ERM_EVENT_FIRST_TIMER;
}

/* What the built-in `enter` is given, or -1 if the event needs none. */
static int32_t entry_flags(const ErmLowering *lowering)
{
    int32_t flags = (lowering->usage->exposed ? ERM_ENTER_NUMBERS : 0) |
                    (erm_stores_texts(lowering) ? ERM_ENTER_TEXTS : 0);
    if (lowering->program->legacy && lowering->event != lowering->dispatcher) {
        if (!is_legacy_function(lowering->event->id))
            flags |= ERM_ENTER_TEXTS | ERM_ENTER_GLOBAL_Y;
        else if (flags & ERM_ENTER_TEXTS)
            flags |= ERM_ENTER_INHERIT;
    }
    return flags || lowering->usage->scoped ? flags : -1;
}

static uint32_t count_bits(uint32_t bits)
{
    return (uint32_t)__builtin_popcount(bits);
}

/* Parameters come first, then the locals that a variable index reaches. */
static void begin_function(ErmLowering *lowering)
{
    const ErmUsage *usage = lowering->usage;
    IrFunction *function = ir_function(lowering->module, usage->function);
    IrRegisters *registers = &function->registers[IR_CLASS_RAW];
    memset(lowering->frame, 0, sizeof lowering->frame);
    memset(lowering->quick, 0, sizeof lowering->quick);
    memset(lowering->texts, 0, sizeof lowering->texts);
    memset(lowering->extras, 0, sizeof lowering->extras);
    uint32_t next = registers->parameters;
    for (ErmFrameClass family = 0; family < ERM_FRAME_CLASSES && !usage->exposed; family++)
        for (int32_t number = usage->lowest[family]; number && number <= usage->highest[family]; number++)
            lowering->frame[family][number - 1] = ir_register(IR_CLASS_RAW, next++);
    if (next != registers->parameters)
        registers->addressable = next;
    ir_begin(&lowering->builder, lowering->module, usage->function);
}

static void take_parameters(ErmLowering *lowering)
{
    const ErmSignature *signature = &lowering->usage->signature;
    uint32_t next = lowering->event == lowering->dispatcher;
    for (uint32_t bit = 0; signature->inputs >> bit; bit++) {
        if (!(signature->inputs >> bit & 1))
            continue;
        IrOperand parameter = ir_register(IR_CLASS_RAW, next++);
        IrOperand *home =
            bit < ERM_X_COUNT ? &lowering->frame[ERM_FRAME_X][bit] : &lowering->quick[bit - ERM_X_COUNT];
        if (lowering->usage->exposed || !erm_absent(*home))
            ERM_EMIT(lowering, IR_MOVE, erm_passed_local(lowering, bit), parameter);
        else
            *home = parameter;
    }
    for (ErmExtra extra = 0; extra < ERM_EXTRAS; extra++)
        if (signature->extras >> extra & 1)
            lowering->extras[extra] = ir_register(IR_CLASS_RAW, next++);
}

static void emit_entry(ErmLowering *lowering)
{
    const ErmUsage *usage = lowering->usage;
    lowering->builder.position = NO_POSITION; /* this is still the caller's step */
    if (entry_flags(lowering) >= 0)
        ERM_DO(lowering, "enter", ir_integer(entry_flags(lowering)));
    take_parameters(lowering);
    for (uint32_t i = 0; i < ERM_RESTORED; i++) {
        bool sets = usage->restored_read >> i & 1 && entry_source(i) >= 0;
        IrOperand cell = erm_restored_cell(lowering, i);
        lowering->saved[i] =
            sets || usage->restored_written >> i & 1 ? erm_capture(lowering, cell) : (IrOperand){0};
        if (sets)
            ERM_EMIT(lowering, IR_MOVE, cell, erm_store_item(lowering, ERM_STORE_STATE, entry_source(i)));
    }
}

static void return_texts(ErmLowering *lowering)
{
    if (lowering->usage->returned_texts)
        lowering->builder.position = ir_function(lowering->module, lowering->usage->function)->position;
    for (uint32_t bit = 0; lowering->usage->returned_texts >> bit; bit++) {
        if (!(lowering->usage->returned_texts >> bit & 1))
            continue;
        IrOperand answer = erm_store_item(lowering, ERM_STORE_ANSWERS, (int32_t)bit);
        IrOperand asked =
            erm_binary(lowering, IR_AND, lowering->extras[ERM_EXTRA_TEXTS], ir_integer(1 << bit));
        lowering->skip = erm_label(lowering);
        ERM_EMIT(lowering, IR_JUMP_EQUAL, asked, ir_integer(0), lowering->skip);
        ERM_EMIT(lowering, IR_MOVE, answer, ir_no_value());
        IrOperand unset = erm_label(lowering);
        if (lowering->usage->written >> bit & 1) {
            IrOperand index = erm_passed_local(lowering, bit);
            ERM_EMIT(lowering, IR_JUMP_EQUAL, index, ir_integer(0), unset);
            ERM_EMIT(lowering, IR_MOVE, answer, erm_text_at(lowering, index));
        } else {
            ERM_EMIT(lowering, IR_JUMP, unset);
        }
        erm_cold_fault(lowering, unset, ERM_FAULT_INDEX,
                       IR_OPERANDS(erm_text(lowering, SLICE("the caller takes a string from x")),
                                   ir_integer((int32_t)bit + 1),
                                   erm_text(lowering, SLICE(", which is still 0; set it with VR:Z"))));
        erm_bind(lowering, lowering->skip);
    }
}

static void emit_exit(ErmLowering *lowering)
{
    if (lowering->event != lowering->dispatcher)
        return_texts(lowering);
    IrOperand results[ERM_X_COUNT];
    size_t count = 0;
    for (uint32_t bit = 0; lowering->usage->signature.outputs >> bit; bit++) {
        if (lowering->usage->signature.outputs >> bit & 1) {
            IrOperand home = erm_passed_local(lowering, bit);
            results[count++] = lowering->usage->exposed ? erm_capture(lowering, home) : home;
        }
    }
    for (uint32_t i = 0; i < ERM_RESTORED; i++)
        if (!erm_absent(lowering->saved[i]))
            ERM_EMIT(lowering, IR_MOVE, erm_restored_cell(lowering, i), lowering->saved[i]);
    if (entry_flags(lowering) >= 0)
        erm_builtin(lowering, (IrOperand){0}, "leave", NULL, 0);
    erm_emit_list(lowering, IR_RETURN, results, count);
}

static void call_quit(ErmLowering *lowering)
{
    lowering->builder.position = ir_function(lowering->module, lowering->usage->function)->position;
    ErmCall call = {.extras = {lowering->extras[ERM_EXTRA_COUNT], lowering->extras[ERM_EXTRA_SYNTAX]}};
    for (uint32_t i = 0; i < ERM_X_COUNT; i++)
        call.x[i] = erm_passed_local(lowering, i);
    erm_emit_call(lowering, lowering->usage->quit, &call);
    for (uint32_t i = 0; i < ERM_X_COUNT; i++)
        if (!erm_absent(call.results[i]))
            ERM_EMIT(lowering, IR_MOVE, call.x[i], call.results[i]);
}

/* A DO loop is one event: its locals last from pass to pass, and x16 is the counter. */
static void repeat_pass(ErmLowering *lowering, IrOperand top)
{
    IrOperand counter = erm_passed_local(lowering, ERM_X_COUNT - 1);
    IrOperand step = lowering->extras[ERM_EXTRA_STEP];
    IrOperand stop = lowering->extras[ERM_EXTRA_STOP];
    IrOperand other = erm_label(lowering);
    ERM_EMIT(lowering, IR_JUMP_LESS_EQUAL, step, ir_integer(0), other);
    ERM_EMIT(lowering, IR_ADD, counter, counter, step);
    ERM_EMIT(lowering, IR_JUMP_LESS_EQUAL, counter, stop, top);
    IrOperand still = erm_label(lowering);
    erm_begin_cold(lowering, other);
    ERM_EMIT(lowering, IR_JUMP_EQUAL, lowering->extras[ERM_EXTRA_LOOPING], ir_integer(0),
             lowering->after_event);
    ERM_EMIT(lowering, IR_JUMP_EQUAL, step, ir_integer(0), still);
    ERM_EMIT(lowering, IR_ADD, counter, counter, step);
    ERM_EMIT(lowering, IR_JUMP_GREATER_EQUAL, counter, stop, top);
    ERM_EMIT(lowering, IR_JUMP, lowering->after_event);
    erm_bind(lowering, still);
    ERM_EMIT(lowering, IR_JUMP_LESS_EQUAL, counter, stop, top);
    erm_end_cold(lowering, lowering->after_event);
}

/* As the classic triggers do under ErmLegacySupport. */
static bool clears_global_y(const ErmLowering *lowering)
{
    int32_t id = lowering->event->id;
    bool is_eras_own = id >= ERM_EVENT_FIRST_OF_ERA && id < ERM_EVENT_FIRST_NAMED;
    return lowering->program->legacy && (id < 0 || !erm_event_is_function(id)) && !is_eras_own &&
           id != ERM_EVENT_SORT;
}

static void test_trigger(ErmLowering *lowering, const ErmStatement *trigger)
{
    /* An instruction reaches only the handlers before it. With none, Name_Quit is not raised either. */
    bool is_first =
        lowering->event->handlers.count && lowering->event->handlers.items[0] == lowering->handler;
    uint32_t later = lowering->program->handler_count - trigger->handlers_before - 1;
    if (trigger->handlers_before >= lowering->usage->first_load && lowering->event->id != ERM_EVENT_SORT)
        ERM_EMIT(lowering, IR_JUMP_GREATER, erm_store_item(lowering, ERM_STORE_STATE, ERM_STATE_UNREAD),
                 ir_integer((int32_t)later), is_first ? lowering->after_event : lowering->handler_end);
    erm_begin_command(lowering, trigger->position);
    if (erm_has_condition(trigger))
        erm_test(lowering, &trigger->condition, lowering->handler_end);
    if (clears_global_y(lowering))
        erm_builtin(lowering, (IrOperand){0}, "clear_global_y", NULL, 0);
}

static void lower_whole_handler(ErmLowering *lowering, ErmHandler *handler)
{
    lowering->handler = handler;
    lowering->handler_end = erm_label(lowering);
    lowering->assigned = 0;
    lowering->assigned_at_exits = erm_has_condition(&handler->trigger) ? 0 : UINT32_MAX;
    erm_begin_statement(lowering, &handler->trigger);
    if (lowering->event != lowering->loader)
        test_trigger(lowering, &handler->trigger);
    erm_lower_handler(lowering, handler);
    erm_bind(lowering, lowering->handler_end);
    if (lowering->surveying)
        lowering->usage->always_set |= lowering->assigned & lowering->assigned_at_exits;
}

static void begin_event(ErmLowering *lowering, ErmEvent *event)
{
    lowering->event = event;
    lowering->usage = event->usage;
    lowering->handler = &no_handler;
    erm_begin_statement(lowering, &no_statement);
    if (!lowering->surveying)
        begin_function(lowering);
    lowering->after_handlers = erm_label(lowering);
    lowering->after_event = erm_label(lowering);
}

static void lower_handlers(ErmLowering *lowering)
{
    if (lowering->event->foreign.bytes) {
        erm_begin_command(lowering, NO_POSITION);
        erm_lower_foreign_body(lowering);
    } else {
        VECTOR_EACH (ErmHandler *const, handler, &lowering->event->handlers)
            lower_whole_handler(lowering, *handler);
    }
    erm_bind(lowering, lowering->after_handlers);
}

/* An event is long because many mods handle it, and their loops are mostly short and seldom run. Optimising
 * it would take longer than all the rest of a start, so it waits until it has been raised often. */
static void end_function(ErmLowering *lowering)
{
    enum {
        LONGEST_EAGER = 2048
    };
    IrFunction *function = lowering->builder.function;
    ir_end(&lowering->builder);
    ir_seal(&lowering->sealer, lowering->module, function);
    function->loops &= function->length <= LONGEST_EAGER;
}

static void generate_event(ErmLowering *lowering, ErmEvent *event)
{
    begin_event(lowering, event);
    emit_entry(lowering);
    IrOperand top = erm_label(lowering);
    erm_bind(lowering, top);
    if (event == lowering->dispatcher)
        erm_lower_dispatcher_body(lowering);
    else
        lower_handlers(lowering);
    if (event->usage->quit)
        call_quit(lowering);
    if (event != lowering->dispatcher && !erm_absent(lowering->extras[ERM_EXTRA_LOOPING]))
        repeat_pass(lowering, top);
    erm_bind(lowering, lowering->after_event);
    emit_exit(lowering);
    end_function(lowering);
}

static void generate_loader(ErmLowering *lowering)
{
    begin_event(lowering, lowering->loader);
    int32_t item = ERM_TIMER_COUNT * ERM_TIMER_FIELDS;
    VECTOR_EACH (const ErmTimer, timer, &lowering->program->own_timers)
        for (ErmTimerField field = 0; field < ERM_TIMER_FIELDS; field++)
            ERM_EMIT(lowering, IR_MOVE, erm_store_item(lowering, ERM_STORE_TIMERS, item++),
                     ir_integer(timer->fields[field]));
    lower_handlers(lowering);
    erm_bind(lowering, lowering->after_event);
    erm_emit_list(lowering, IR_RETURN, NULL, 0);
    end_function(lowering);
}

static ErmEvent *new_event(Heap *heap)
{
    ErmEvent *event = HEAP_NEW(heap, ErmEvent);
    event->usage = erm_new_usage(heap);
    return event;
}

void erm_survey(ErmLowering *lowering, ErmProgram *program)
{
    Heap *heap = program->heap;
    *lowering = (ErmLowering){.program = program,
                              .module = program->compilation->module,
                              .surveying = true,
                              .sealer.body.heap = heap,
                              .loader = new_event(heap),
                              .dispatcher = new_event(heap)};
    lowering->loader->usage->exposed = true;
    /* A trace sees only the store, so that is where locals go when there is one. */
    bool observed = settings_find(program->compilation->settings, "observe") != NULL;
    VECTOR_EACH (ErmHandler *const, handler, &program->instructions)
        VECTOR_PUSH(heap, &lowering->loader->handlers, *handler);
    VECTOR_EACH (const MapEntry, entry, &program->events.entries)
        ((ErmEvent *)entry->pointer)->usage = erm_new_usage(heap);
    begin_event(lowering, lowering->loader);
    lower_handlers(lowering);
    VECTOR_EACH (const MapEntry, entry, &program->events.entries) {
        begin_event(lowering, entry->pointer);
        lowering->usage->exposed = observed;
        lower_handlers(lowering);
    }
    begin_event(lowering, new_event(heap));
    VECTOR_EACH (ErmHandler *const, handler, &program->strays)
        lower_whole_handler(lowering, *handler);
    erm_settle_usage(lowering);
    program->quiet = program->tainted = false;
}

static void declare_function(ErmLowering *lowering, const ErmEvent *event, Slice name)
{
    ErmUsage *usage = event->usage;
    Position position = event->handlers.count ? event->handlers.items[0]->trigger.position : NO_POSITION;
    usage->function = ir_add_function(lowering->module, name, position);
    IrFunction *function = ir_function(lowering->module, usage->function);
    function->routine = event->id != 0 && event->id != ERM_EVENT_SORT;
    if (event == lowering->loader)
        return;
    function->registers[IR_CLASS_RAW].parameters = (event == lowering->dispatcher) +
                                                   count_bits(usage->signature.inputs) +
                                                   count_bits(usage->signature.extras);
    function->registers[IR_CLASS_REFERENCE].parameters = count_bits(usage->takes_texts);
    function->registers[IR_CLASS_RAW].results = count_bits(usage->signature.outputs);
}

static Slice function_name(ErmLowering *lowering, const ErmEvent *event)
{
    Heap *heap = lowering->program->heap;
    Buffer *name = &lowering->scratch;
    name->count = 0;
    if (event->name.bytes && event->id >= ERM_EVENT_FIRST_OF_ERA) {
        buffer_append(heap, name, SLICE("FU("));
        text_show(heap, name, event->name, lowering->program->compilation->encoding);
        buffer_append(heap, name, SLICE(")"));
    } else if (event->id != ERM_EVENT_SORT) {
        erm_spell_event(heap, name, event->id);
    }
    return buffer_slice(name);
}

static void declare_stores(ErmLowering *lowering)
{
    for (ErmStore store = 0; store < ERM_STORE_COUNT; store++) {
        const ErmStoreInfo *info = &erm_stores[store];
        uint32_t more =
            store == ERM_STORE_TIMERS ? lowering->program->own_timers.count * ERM_TIMER_FIELDS : 0;
        if (store != ERM_STORE_W || lowering->uses_w)
            lowering->stores[store] =
                ir_variable(lowering->module, slice_of(info->name), info->kind, info->count + more);
    }
}

void erm_generate(ErmLowering *lowering)
{
    const Map *events = &lowering->program->events;
    bool dispatches = lowering->dispatcher->usage->callers.count != 0;
    lowering->surveying = false;
    declare_stores(lowering);
    declare_function(lowering, lowering->loader, SLICE("instructions"));
    if (dispatches)
        declare_function(lowering, lowering->dispatcher, SLICE(""));
    VECTOR_EACH (const MapEntry, entry, &events->entries)
        declare_function(lowering, entry->pointer, function_name(lowering, entry->pointer));
    generate_loader(lowering);
    if (dispatches)
        generate_event(lowering, lowering->dispatcher);
    VECTOR_EACH (const MapEntry, entry, &events->entries)
        generate_event(lowering, entry->pointer);
    lowering->program->quiet = false;
}
