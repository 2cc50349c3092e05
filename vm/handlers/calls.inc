/* Handlers for calls, returns, built-ins and unwinding. */
/* clang-format off */

/* Makes room for f bytes of references, and clears raw registers a to b and references c to d. */
ENTER:
    if (UNLIKELY((char *)task->reference_end - references < ip->f)) {
        NOTE_PLACE();
        task->reference_frame = (Value *)references;
        task_reserve_references(task, (size_t)ip->f);
        references = (char *)task->reference_frame;
    }
    if (ip->a != ip->b) {
        memset(&F(ip->a), 0, (size_t)(ip->b - ip->a));
        CHARGE((ip->b - ip->a) / 256);
    }
    if (ip->c != ip->d) {
        release_all(vm->heap, &REFERENCE(ip->c), &REFERENCE(ip->d));
        CHARGE((ip->d - ip->c) / 256);
    }
    NEXT();

/* The callee's frames start a and b bytes into the caller's. The caller pays for its commands so far, so
 * that fuel is right wherever the task stops, and is paid back on return. */
#define ENTER_ROUTINE(entry, raw_size) \
    if (UNLIKELY((char *)task->raw_end - frame < (raw_size) || task->call_top == task->call_end)) { \
        values[0] = (Value)(raw_size); \
        goto grow_stacks; \
    } \
    *task->call_top++ = ip + 1; \
    frame += ip->a; \
    references += ip->b; \
    fuel -= ip->d; \
    ip = (entry); \
    if (UNLIKELY(fuel < 0)) \
        goto stop; \
    DISPATCH();

/* c is where the callee's raw frame ends. */
CALL_SELF:
    ENTER_ROUTINE(ip->target, ip->c)

#define ENTER_NUMBERED(number) { \
        const Entry *entry = vm->entries.items + (uint32_t)(number); \
        const Instruction *start = entry->start; \
        if (UNLIKELY(!start)) { \
            NOTE_PLACE(); \
            start = vm_prepare_call(vm, vm_routine(vm, first_code->group, number))->entry; \
        } \
        ENTER_ROUTINE(start, ip->a + (int32_t)entry->raw_size) \
    }

/* c is the routine's number. */
CALL: ENTER_NUMBERED(ip->c)

/* The routine's number is in register c, and the signature that it must have is `first`. */
CALL_INDIRECT: {
    const Routine *callee = vm_routine(vm, first_code->group, F(ip->c));
    if (UNLIKELY(!callee || callee->signature != ip->first)) {
        NOTE_PLACE();
        vm_fail(vm, "bad-call", "there is no routine %d that takes these arguments", F(ip->c));
        goto fail;
    }
    ENTER_NUMBERED(F(ip->c))
}

grow_stacks:
    NOTE_PLACE();
    task->raw_frame = (int32_t *)frame;
    task_reserve_raw(task, (size_t)values[0]);
    frame = (char *)task->raw_frame;
    if (task->call_top == task->call_end && !task_reserve_call(task))
        goto fail;
    DISPATCH();

/* References a to b. */
RELEASE:
    for (int32_t offset = ip->a; offset < ip->b; offset += (int32_t)sizeof(Value))
        if (REFERENCE(offset) & VALUE_COUNTED)
            value_release(vm->heap, take(&REFERENCE(offset)));
    NEXT();

#define POP_FRAME() do { ip = *--task->call_top; frame -= ip[-1].a; references -= ip[-1].b; } while (0)
#define LEAVE_ROUTINE() fuel -= ip->d; POP_FRAME(); fuel += ip[-1].d; DISPATCH();

RETURN: LEAVE_ROUTINE()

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

#define FINISH_BUILTIN() \
    if (UNLIKELY(vm->signal != SIGNAL_NONE)) { \
        values[0] = result; \
        goto obey_signal; \
    } \
    ASSIGN(ip->second, result); \
    NEXT_IF_FUEL();

BUILTIN: {
    FETCH_LIST(ip->list, ip->c);
    CALL_BUILTIN()
    FINISH_BUILTIN()
}

/* An argument comes from a slot, which the built-in might overwrite. */
BUILTIN_RETAINING: {
    for (int32_t i = 0; i < ip->c; i++)
        values[i] = value_retain(FETCH(ip->list[i]));
    CALL_BUILTIN()
    release_all(vm->heap, values, values + ip->c);
    FINISH_BUILTIN()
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
    NOTE_PLACE();
    task->raw_frame = (int32_t *)frame;
    task->reference_frame = (Value *)references;
    if (vm->observer)
        vm->observer(vm->observer_context, task);
    NEXT();

/* The next a instructions all run. */
COUNT:
    vm->instruction_count += (uint32_t)ip->a;
    NEXT();
