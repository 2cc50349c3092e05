/* The interpreter loop: direct threading by computed goto. Its handlers are in handlers/, by subject. */
#include "vm/interpret.h"

#include "ir/code/arithmetic.h"
#include "vm/store/key.h"
#include "vm/store/undo.h"

enum {
    /* Work is in units of about one simple command. */
    BUILTIN_WORK = 6,
    STRING_WORK = 4,
    UNITS_PER_WORK = 16
};

/* clang-format off */
#define F(offset) (*(int32_t *)(frame + (offset)))
#define C(offset) (*(int32_t *)(cells + (offset)))
#define I(integer) (integer)
#define REFERENCE(offset) (*(Value *)(references + (offset)))
#define R(offset) REFERENCE(offset)
#define G(offset) (*(Value *)((char *)vm->slots + (offset)))
#define K(constant) (constant)

#define DISPATCH() goto *ip->handler
#define NEXT() do { ip++; DISPATCH(); } while (0)
#define TAKE_JUMP() do { fuel -= ip->d; if (UNLIKELY(fuel < 0)) goto overdrawn; ip = ip->target; DISPATCH(); } while (0)
#define GO_FORWARD() do { fuel -= ip->d; ip = ip->target; DISPATCH(); } while (0)
#define JUMP_IF(condition) do { if (condition) TAKE_JUMP(); NEXT(); } while (0)
/* Each round of a loop would wait for the one before to load its jumps' targets. Guessing that the target is the
 * same as last time turns that wait into a branch, which the processor predicts. */
#define LOOP_IF(condition) \
    do { \
        if (!LIKELY(condition)) \
            NEXT(); \
        fuel -= ip->d; \
        const Instruction *guess = loop; \
        __asm__("" : "+r"(guess)); /* or the compiler would use the target that it equals */ \
        if (UNLIKELY(fuel < 0) || UNLIKELY(ip->target != loop)) \
            goto change_loop; \
        ip = guess; \
        DISPATCH(); \
    } while (0)
/* An instruction with no room for a target is followed by a jump, which it takes or skips. */
#define TAKE_NEXT_JUMP() do { ip++; TAKE_JUMP(); } while (0)
#define SKIP_NEXT_JUMP() do { ip += 2; DISPATCH(); } while (0)

/* Before anything that may allocate, so that running out of memory names the line. */
#define NOTE_PLACE() (task->next = ip)
#define NOTE_FRAME() (NOTE_PLACE(), task->raw_frame = (int32_t *)frame, task->reference_frame = (Value *)references)
#define CHARGE(amount) do { int64_t work = (int64_t)(amount); fuel -= work; vm->work += (uint64_t)work; } while (0)
/* After heavy work, which straight code could repeat for a long time before its next jump. */
#define NEXT_IF_FUEL() do { if (UNLIKELY(fuel < 0)) goto stop_after; NEXT(); } while (0)

#define FETCH(operand) fetch(operand, vm, frame, references, cells)
#define FETCH_RAW(operand) value_integer(FETCH(operand))
#define ASSIGN(operand, value) assign(operand, value, vm, frame, references, cells)
#define PLACE_OF(operand) reference_place(operand, vm, references)
#define FETCH_LIST(list, count) for (int32_t i = 0; i < (count); i++) values[i] = FETCH((list)[i])

#define LABEL_0(name) &&name,
#define LABEL_1(name, a) &&name##_##a,
#define LABEL_2(name, a, b) &&name##_##a##b,
#define LABEL_3(name, a, b, c) &&name##_##a##b##c,
#define LABEL_4(name, a, b, c, d) &&name##_##a##b##c##d,
/* clang-format on */

/* Left to itself, gcc keeps the fuel on the stack as soon as some rare handler wants another register. */
#if defined(__x86_64__) && !defined(__clang__)
#define FUEL_REGISTER __asm__("r15")
#else
#define FUEL_REGISTER
#endif

#define INLINE static inline __attribute__((always_inline))

/* Borrowed. */
INLINE Value fetch(Operand operand, const Vm *vm, char *frame, char *references, char *cells)
{
    uint32_t tag = operand & VALUE_TAG_MASK;
    if (tag == OPERAND_REFERENCE)
        return REFERENCE(operand >> 32);
    if (tag == OPERAND_RAW)
        return integer_value(F(operand >> 32));
    if (LIKELY(tag < OPERAND_SLOT))
        return operand;
    return tag == OPERAND_SLOT ? *(Value *)((char *)vm->slots + (operand >> 32))
                               : integer_value(C(operand >> 32));
}

INLINE Value *reference_place(Operand operand, const Vm *vm, char *references)
{
    char *base = (operand & VALUE_TAG_MASK) == OPERAND_REFERENCE ? references : (char *)vm->slots;
    return (Value *)(base + (operand >> 32));
}

/* Takes the value. A constant as the destination drops it. */
INLINE void assign(Operand operand, Value value, const Vm *vm, char *frame, char *references, char *cells)
{
    uint32_t tag = operand & VALUE_TAG_MASK;
    if (LIKELY(tag == OPERAND_REFERENCE)) {
        value_replace(vm->heap, &REFERENCE(operand >> 32), value);
        return;
    }
    if (tag == OPERAND_RAW) {
        F(operand >> 32) = value_integer(value);
    } else if (tag == OPERAND_CELL) {
        C(operand >> 32) = value_integer(value);
    } else if (tag == OPERAND_SLOT) {
        value_replace(vm->heap, PLACE_OF(operand), value);
        return;
    }
    value_release(vm->heap, value);
}

static __attribute__((noinline, cold)) void release_slowly(const Vm *vm, Value value)
{
    value_release(vm->heap, value);
}

INLINE Value take(Value *place)
{
    Value value = *place;
    *place = NO_VALUE;
    return value;
}

/* What a number replaces is seldom counted. */
INLINE void put_integer(const Vm *vm, Value *place, int32_t integer)
{
    Value old = *place;
    *place = integer_value(integer);
    if (UNLIKELY(old & VALUE_COUNTED))
        release_slowly(vm, old);
}

static void release_all(Heap *heap, Value *start, const Value *end)
{
    for (; start < end; start++)
        value_release(heap, take(start));
}

/* With no task, it gives out its handlers' addresses, which only it can take. */
static __attribute__((noinline)) TaskStatus run(Task *task, const Interpreter **addresses)
{
    static const void *const handlers[] = {HANDLERS(LABEL_0, LABEL_1, LABEL_2, LABEL_3, LABEL_4)};
    /* A return looks at the call before the place that it returns to. */
    static const Instruction finish[] = {{.handler = &&FINISH}, {.handler = &&FINISH}};
    static const Interpreter description = {handlers, finish + 1};
    if (!task) {
        *addresses = &description;
        return TASK_FINISHED;
    }

    Vm *const vm = task->vm;
    const Code *const first_code = task->routine->code;
    char *const cells = (char *)(first_code->instanced ? vm_instance(vm, task->instance) : vm->cells);
    Model *const model = vm->models[first_code->group];
    char *frame = (char *)task->raw_frame;
    char *references = (char *)task->reference_frame;
    const Instruction *ip = task->next + task->past_next;
    register int64_t fuel FUEL_REGISTER = vm->fuel + task->prepaid;
    const Instruction *loop = NULL;
    TaskStatus status = TASK_READY;
    Value values[IR_MOST_PARAMETERS + 2];
    task->past_next = false;
    task->prepaid = 0;
    DISPATCH();

#include "vm/handlers/arithmetic.inc"
#include "vm/handlers/calls.inc"
#include "vm/handlers/jumps.inc"
#include "vm/handlers/places.inc"
#include "vm/handlers/references.inc"
#include "vm/handlers/tables.inc"
/* These two use the macros for tables. */
#include "vm/handlers/keys.inc"
#include "vm/handlers/parts.inc"

change_loop:
    loop = ip = ip->target;
    if (UNLIKELY(fuel < 0))
        goto stop;
    DISPATCH();

/* The passes count on a task never stopping at a jump forward. */
overdrawn:
    if (ip->target > ip) {
        ip = ip->target;
        DISPATCH();
    }
    ip = ip->target;
    goto stop;

stop_after:
    task->past_next = true;
stop:
    NOTE_FRAME();
    vm->fuel = fuel;
    if (UNLIKELY(status == TASK_READY))
        task_follow_pause(task);
    return status;
}

TaskStatus interpret(Task *task)
{
    return run(task, NULL);
}

const Interpreter *interpreter(void)
{
    const Interpreter *addresses = NULL;
    run(NULL, &addresses);
    return addresses;
}
