/* Handlers for calls, returns, built-ins and unwinding. */
/* clang-format off */

/* Clears raw registers a to b and references c to d. */
ENTER:
    if (ip->a != ip->b) {
        memset(&F(ip->a), 0, (size_t)(ip->b - ip->a));
        CHARGE((ip->b - ip->a) / 256);
    }
    if (ip->c != ip->d) {
        release_all(vm->heap, &REFERENCE(ip->c), &REFERENCE(ip->d));
        CHARGE((ip->d - ip->c) / 256);
    }
    NEXT();

/* The callee's frames start a and b bytes into the caller's, and it is f calls deeper, with those that were
 * inlined. The caller pays for its commands so far, so that fuel is right wherever the task stops, and is paid
 * back on return. */
#define ENTER_ROUTINE(entry) \
    task->room -= ip->f; \
    *task->call_top++ = ip + 1; \
    frame += ip->a; \
    references += ip->b; \
    fuel -= ip->d; \
    ip = (entry); \
    if (UNLIKELY(fuel < 0)) \
        goto stop; \
    DISPATCH();

/* In a routine with no references. c is where the callee's frame ends, and e its start, in bytes from here. */
CALL_SELF:
    if (UNLIKELY((char *)task->raw_end - frame < ip->c || task->room < ip->f)) {
        values[0] = vm_body_at(vm, ip)->routine->number;
        goto call_slowly;
    }
    ENTER_ROUTINE((const Instruction *)((const char *)ip + ip->e))

#define ENTER_NUMBERED(number) { \
        const Entry *entry = vm->entries.items + (uint32_t)(number); \
        if (UNLIKELY(!entry->start || task->room < ip->f || \
                     (char *)task->raw_end - frame < (int64_t)ip->a + entry->frame_size[IR_CLASS_RAW] || \
                     (char *)task->reference_end - references < (int64_t)ip->b + entry->frame_size[IR_CLASS_REFERENCE])) { \
            values[0] = (uint32_t)(number); \
            goto call_slowly; \
        } \
        ENTER_ROUTINE(entry->start) \
    }

/* c is the routine's number. */
CALL: ENTER_NUMBERED(ip->c)

/* The routine's number is in register c, and the signature that it must have is e. */
CALL_INDIRECT: {
    const Routine *callee = vm_routine(vm, first_code->group, F(ip->c));
    if (UNLIKELY(callee && !vm->entries.items[(uint32_t)F(ip->c)].body)) {
        NOTE_PLACE();
        vm_open_part(vm, callee);
    }
    if (UNLIKELY(!callee || callee->signature != ((uint64_t)first_code->instanced << 32 | (uint32_t)ip->e))) {
        NOTE_PLACE();
        vm_fail(vm, "bad-call", "there is no routine %d that takes these arguments", F(ip->c));
        goto fail;
    }
    ENTER_NUMBERED(F(ip->c))
}

call_slowly: {
    NOTE_FRAME();
    const Instruction *start = task_prepare_call(task, vm_routine(vm, first_code->group, (int32_t)values[0]));
    frame = (char *)task->raw_frame;
    references = (char *)task->reference_frame;
    if (!start)
        goto fail;
    ENTER_ROUTINE(start)
}

#define POP_FRAME() \
    do { ip = *--task->call_top; frame -= ip[-1].a; references -= ip[-1].b; task->room += ip[-1].f; } while (0)
#define LEAVE_ROUTINE() fuel -= ip->d; POP_FRAME(); fuel += ip[-1].d; DISPATCH();

RETURN: LEAVE_ROUTINE()

/* References a to b. */
RELEASE_AND_RETURN:
    for (int32_t offset = ip->a; offset < ip->b; offset += (int32_t)sizeof(Value))
        if (REFERENCE(offset) & VALUE_COUNTED)
            value_release(vm->heap, take(&REFERENCE(offset)));
    LEAVE_ROUTINE()

/* With a last move: register a = b. */
#define RETURN_VALUE(name, S) name##_##S: F(ip->a) = S(ip->b); LEAVE_ROUTINE()
EACH_S(RETURN_VALUE, RETURN_VALUE)

FINISH:
    status = TASK_FINISHED;
    goto stop;

/* Follows each call in a function that catches. The results are c bytes of raw registers from a, and
 * references from b. */
CATCH: NEXT();

UNWIND:
    fuel -= ip->d;
    do
        POP_FRAME();
    while (ip->handler != &&CATCH && ip->handler != &&FINISH);
    fuel += ip[-1].d;
    memset(&F(ip->a), 0, ip->handler == &&CATCH ? (size_t)ip->c : task->routine->results[IR_CLASS_RAW] * sizeof(int32_t));
    release_all(vm->heap, &REFERENCE(ip->b), task->reference_end);
    CHARGE((task->reference_end - &REFERENCE(ip->b)) / 8);
    DISPATCH();

/* second = the function before the list, of the c arguments in it. */
#define CALL_BUILTIN() \
    NOTE_PLACE(); \
    vm->work += BUILTIN_WORK; \
    vm->fuel = fuel - BUILTIN_WORK; \
    Value result = ((BuiltinFunction)(uintptr_t)ip->list[-1])(model, values, (uint32_t)ip->c); \
    fuel = vm->fuel;

#define FINISH_BUILTIN(keep_result) \
    if (UNLIKELY(vm->signal != SIGNAL_NONE)) { \
        values[0] = result; \
        goto obey_signal; \
    } \
    keep_result; \
    NEXT_IF_FUEL();

#define FETCH_ARGUMENT(i, count) if ((i) < (count)) values[i] = FETCH(ip->list[i]);
#define FETCH_FEW(count) FETCH_ARGUMENT(0, count) FETCH_ARGUMENT(1, count) FETCH_ARGUMENT(2, count) FETCH_ARGUMENT(3, count)
#define BUILTIN_OF(name, fetch_arguments) \
    name: { \
        fetch_arguments \
        CALL_BUILTIN() \
        FINISH_BUILTIN(ASSIGN(ip->second, result)) \
    } \
    name##_F: { \
        fetch_arguments \
        CALL_BUILTIN() \
        FINISH_BUILTIN(F(ip->second >> 32) = value_integer(result); value_release(vm->heap, result)) \
    }
BUILTIN_OF(BUILTIN_0, FETCH_FEW(0))
BUILTIN_OF(BUILTIN_1, FETCH_FEW(1))
BUILTIN_OF(BUILTIN_2, FETCH_FEW(2))
BUILTIN_OF(BUILTIN_3, FETCH_FEW(3))
BUILTIN_OF(BUILTIN_4, FETCH_FEW(4))
BUILTIN_OF(BUILTIN_MANY, FETCH_LIST(ip->list, ip->c);)

/* An argument comes from a slot, which the built-in might overwrite. */
BUILTIN_RETAINING: {
    for (int32_t i = 0; i < ip->c; i++)
        values[i] = value_retain(FETCH(ip->list[i]));
    CALL_BUILTIN()
    release_all(vm->heap, values, values + ip->c);
    FINISH_BUILTIN(ASSIGN(ip->second, result))
}

obey_signal: {
    Signal signal = vm->signal;
    vm->signal = SIGNAL_NONE;
    ASSIGN(signal == SIGNAL_WAIT ? ip->second : NO_VALUE, values[0]);
    if (signal == SIGNAL_UNWIND)
        goto UNWIND;
    if (signal == SIGNAL_FAIL)
        goto fail;
    fuel -= task->prepaid = ip->d;
    status = signal == SIGNAL_KILL ? TASK_KILLED : TASK_WAITING;
    if (signal == SIGNAL_WAIT)
        goto stop_after;
    goto stop;
}

/* a is 1 where it stands in for a routine that did not verify. */
TRAP:
    vm->error_code = ip->a ? "bad-module" : "script-error";
    vm->error.count = 0;
    value_replace(vm->heap, &vm->error_text, value_retain(FETCH(ip->first)));
fail:
    vm->signal = SIGNAL_NONE;
    fuel -= ip->d;
    status = TASK_FAILED;
    goto stop;

/* a is 1 after a call, and 0 before a command. */
OBSERVE:
    NOTE_FRAME();
    if (task->was_shown)
        task->was_shown = false;
    else if (vm->observer)
        vm->observer(vm->observer_context, task);
    if (task->was_shown)
        goto stop;
    NEXT();

/* What follows has the effects a. With a list, it writes only the spot of kind b that those two locate. */
ANNOUNCE:
    if (vm->write_observer) {
        StoreSpot spot = {(IrVariableKind)ip->b, ip->c ? (uint32_t)FETCH_RAW(ip->list[0]) : 0,
                          ip->c ? FETCH_RAW(ip->list[1]) : 0};
        if (spot.kind == IR_VARIABLE_INSTANCE_CELLS)
            spot.item = (int32_t)task->instance;
        else if (spot.kind != IR_VARIABLE_TABLE)
            spot = (StoreSpot){spot.kind, spot.index + (uint32_t)spot.item, 0};
        NOTE_PLACE();
        vm->write_observer(vm->observer_context, (IrEffects)ip->a, ip->c ? &spot : NULL);
    }
    NEXT();

/* The next a instructions all run. */
COUNT:
    vm->instruction_count += (uint32_t)ip->a;
    NEXT();
