/* Warnings about stack code, whether it came from a source or a .cob. Each script is walked once. */
#include "frontend/cob/script.h"

enum {
    LONGEST_CONDITION = 64
};

/* Locals, a bit for each. */
typedef struct Written {
    uint64_t bits[(COB_MOST_LOCALS + 63) / 64];
} Written;

/* What holds on every path to an instruction. */
typedef struct Flow {
    Written written;
    bool reached;
} Flow;

/* Each `last_` is 1 + the index of the latest such instruction, or 0. */
typedef struct Linter {
    CobFile *file;
    const CobInstruction *code;
    bool *may_block;   /* by script */
    uint32_t *flow_at; /* by instruction: 1 + an index of `flows`, where a jump leads forward to it */
    VECTOR(Flow) flows;
    Flow flow;
    Written reported;
    uint32_t *last_break;  /* by instruction: an unconditional jump forward to it */
    uint32_t *last_write;  /* by local, then by static */
    uint32_t last_block;   /* or a way out of any loop: a return, a signal */
    uint32_t last_effect;  /* a call or a set, which may change what a condition reads */
    uint32_t last_placing; /* of a piece or a carried unit, which a `get` sees at once */
    uint32_t started;      /* threads, since the last chance for any to end */
} Linter;

static bool blocks(const Linter *linter, const CobInstruction *instruction)
{
    CobOpcode opcode = instruction->opcode;
    if (opcode == COB_CALL)
        return linter->file->engine == COB_TA || linter->may_block[instruction->first];
    return opcode == COB_SLEEP || opcode == COB_WAIT_TURN || opcode == COB_WAIT_MOVE || opcode == COB_SIGNAL;
}

/* Any call counts, so that no call graph is needed. */
static void find_blocking_scripts(Linter *linter)
{
    const CobFile *file = linter->file;
    for (uint32_t i = 0; i < file->scripts.count; i++) {
        const CobScript *script = &file->scripts.items[i];
        for (uint32_t at = script->start; at < script->end && !linter->may_block[i]; at++)
            linter->may_block[i] = linter->code[at].opcode == COB_CALL || blocks(linter, &linter->code[at]);
    }
}

static void join_flow(Flow *into, const Flow *from)
{
    if (!into->reached)
        *into = *from;
    else if (from->reached)
        for (size_t i = 0; i < COUNT_OF(into->written.bits); i++)
            into->written.bits[i] &= from->written.bits[i];
}

/* Returns whether the bit was set before. */
static bool mark(Written *written, int32_t local)
{
    uint64_t bit = (uint64_t)1 << local % 64, before = written->bits[local / 64];
    written->bits[local / 64] |= bit;
    return before & bit;
}

static bool always_true(const Linter *linter, const CobScript *script, uint32_t jump)
{
    const CobInstruction *test = &linter->code[jump];
    return test->opcode == COB_JUMP_IF_ZERO && jump > script->start && test[-1].opcode == COB_PUSH_CONSTANT &&
           test[-1].first != 0;
}

static void follow_jump(Linter *linter, const CobScript *script, uint32_t at)
{
    uint32_t target = (uint32_t)linter->code[at].first;
    if (target <= at || target >= script->end || always_true(linter, script, at))
        return;
    if (!linter->flow_at[target]) {
        VECTOR_PUSH(linter->file->compilation->heap, &linter->flows, (Flow){0});
        linter->flow_at[target] = linter->flows.count;
    }
    join_flow(&linter->flows.items[linter->flow_at[target] - 1], &linter->flow);
}

static void check_local_read(Linter *linter, const CobInstruction *read)
{
    Written probe = linter->flow.written;
    if (linter->file->binary || mark(&probe, read->first) || mark(&linter->reported, read->first))
        return;
    cob_report(linter->file, SEVERITY_WARNING, "cob-unset-local", read->spot,
               "this local may be read before it is written; TA leaves an old value in it, and Spring 0");
}

/* Whether anything since `top` can change what this part of a condition gives. */
static bool may_change(const Linter *linter, const CobInstruction *instruction, uint32_t top)
{
    switch (instruction->opcode) {
    case COB_PUSH_LOCAL:
        return linter->last_write[instruction->first] > top;
    case COB_PUSH_STATIC:
        return linter->last_write[COB_MOST_LOCALS + instruction->first] > top || linter->last_effect > top;
    case COB_GET:
    case COB_GET_VALUE:
        return linter->last_effect > top || linter->last_placing > top;
    default:
        return instruction->opcode == COB_RAND || !cob_opcodes[instruction->opcode].pushes;
    }
}

/* Looks at the loop that the jump at `back` closes, in the shape that compilers give one. */
static void check_loop(Linter *linter, uint32_t back)
{
    uint32_t top = (uint32_t)linter->code[back].first, test = top;
    if (linter->last_block > top || linter->last_break[back + 1] > top)
        return;
    for (; test < back && linter->code[test].opcode != COB_JUMP_IF_ZERO; test++)
        if (test - top == LONGEST_CONDITION || may_change(linter, &linter->code[test], top))
            return;
    if (test < back && (uint32_t)linter->code[test].first != back + 1)
        return;
    if (test != top + 1 || linter->code[top].opcode != COB_PUSH_CONSTANT || linter->code[top].first != 0)
        cob_report(linter->file, SEVERITY_WARNING, "cob-endless-loop", linter->code[back].spot,
                   "this loop never sleeps or waits, and nothing in it can end it: once entered, it freezes "
                   "the game");
}

static void check_engine(Linter *linter, const CobInstruction *instruction)
{
    CobFile *file = linter->file;
    bool ta = file->engine == COB_TA;
    CobOpcode opcode = instruction->opcode;
    if (!cob_engine_knows(file, opcode))
        cob_report(file, SEVERITY_WARNING, "cob-unknown-opcode", instruction->spot,
                   "%s does not know %s, and ends the thread here%s", ta ? "TA" : "Spring",
                   cob_opcodes[opcode].spelling,
                   cob_opcodes[opcode].engines == COB_SPRING ? "; for a Spring game, use --engine spring"
                                                             : "");
    if (ta && opcode == COB_MODULO)
        cob_report(file, SEVERITY_WARNING, "cob-modulo", instruction->spot,
                   "TA has no '%%' and divides here; write a - a / b * b, or use --engine spring");
    if (ta && opcode == COB_START && ++linter->started == COB_TA_THREADS)
        cob_report(file, SEVERITY_WARNING, "cob-ninth-thread", instruction->spot,
                   "this would be the unit's ninth thread; TA has room for %d, and does not start it",
                   COB_TA_THREADS);
}

static void lint_instruction(Linter *linter, const CobScript *script, uint32_t at)
{
    const CobInstruction *instruction = &linter->code[at];
    CobOpcode opcode = instruction->opcode;
    check_engine(linter, instruction);
    if (opcode == COB_PUSH_LOCAL)
        check_local_read(linter, instruction);
    if (opcode == COB_POP_LOCAL)
        mark(&linter->flow.written, instruction->first);
    if (opcode == COB_POP_LOCAL || opcode == COB_POP_STATIC)
        linter->last_write[instruction->first + (opcode == COB_POP_STATIC ? COB_MOST_LOCALS : 0)] = at + 1;
    if (opcode == COB_CALL || opcode == COB_SET)
        linter->last_effect = at + 1;
    if (opcode == COB_MOVE_NOW || opcode == COB_TURN_NOW || opcode == COB_ATTACH || opcode == COB_DROP)
        linter->last_placing = at + 1;
    if (blocks(linter, instruction) || (cob_leaves(linter->file, opcode) && opcode != COB_JUMP))
        linter->last_block = at + 1;
    if (linter->last_block == at + 1 || cob_is_jump(opcode))
        linter->started = 0;
    if (cob_is_jump(opcode))
        follow_jump(linter, script, at);
    if (opcode == COB_JUMP && (uint32_t)instruction->first <= at)
        check_loop(linter, at);
    else if (opcode == COB_JUMP)
        linter->last_break[instruction->first] = at + 1;
    linter->flow.reached = !cob_leaves(linter->file, opcode);
}

static void lint_script(Linter *linter, const CobScript *script)
{
    linter->flow = (Flow){.reached = true};
    linter->reported = (Written){0};
    linter->flows.count = linter->started = linter->last_block = linter->last_effect = linter->last_placing =
        0;
    for (uint32_t i = 0; i < script->parameters && i < COB_MOST_LOCALS; i++)
        mark(&linter->flow.written, (int32_t)i);
    for (uint32_t at = script->start; at < script->end; at++) {
        if (linter->flow_at[at])
            join_flow(&linter->flow, &linter->flows.items[linter->flow_at[at] - 1]);
        if (linter->flow.reached)
            lint_instruction(linter, script, at);
    }
}

/* The commonest. The last four take a weapon's number. */
static const char *const entry_points[] = {
    "Create",           "Killed",           "Activate",       "Deactivate",    "StartMoving",
    "StopMoving",       "StartBuilding",    "StopBuilding",   "SetSpeed",      "SetDirection",
    "SetMaxReloadTime", "RockUnit",         "HitByWeapon",    "SweetSpot",     "QueryNanoPiece",
    "QueryBuildInfo",   "AimPrimary",       "AimFromPrimary", "QueryPrimary",  "FirePrimary",
    "AimSecondary",     "AimFromSecondary", "QuerySecondary", "FireSecondary", "AimTertiary",
    "AimFromTertiary",  "QueryTertiary",    "FireTertiary",   "AimWeapon",     "AimFromWeapon",
    "QueryWeapon",      "FireWeapon"};

/* BOS ignores letter case, but the engines do not when they look a script up. */
static void check_entry_points(CobFile *file)
{
    bool *called = HEAP_ARRAY(file->compilation->heap, bool, file->scripts.count);
    VECTOR_EACH (const CobInstruction, instruction, &file->code)
        if (instruction->opcode == COB_CALL || instruction->opcode == COB_START)
            called[instruction->first] = true;
    VECTOR_EACH (const CobScript, script, &file->scripts) {
        Slice stem = script->name;
        while (stem.length && ascii_is_digit(stem.bytes[stem.length - 1]))
            stem.length--;
        for (size_t i = 0; i < COUNT_OF(entry_points) && !called[script - file->scripts.items]; i++) {
            if (!stem.length || ascii_lower(stem.bytes[0]) != ascii_lower(entry_points[i][0]))
                continue;
            Slice wanted = slice_of(entry_points[i]), number = slice_after(script->name, stem.length);
            if (slice_equal_caseless(stem, wanted) && !slice_equal(stem, wanted) &&
                (number.length > 0) == (i + 4 >= COUNT_OF(entry_points)))
                cob_report(file, SEVERITY_WARNING, "cob-entry-case", script->spot,
                           "the game never calls '%.*s': it looks for '%s%.*s', in that letter case",
                           SLICE_FORMAT(script->name), wanted.bytes, SLICE_FORMAT(number));
        }
    }
}

void cob_lint(CobFile *file)
{
    Heap *heap = file->compilation->heap;
    Linter linter = {
        .file = file,
        .code = file->code.items,
        .may_block = HEAP_ARRAY(heap, bool, file->scripts.count),
        .flow_at = HEAP_ARRAY(heap, uint32_t, file->code.count),
        .last_break = HEAP_ARRAY(heap, uint32_t, (size_t)file->code.count + 1),
        .last_write = HEAP_ARRAY(heap, uint32_t, COB_MOST_LOCALS + file->statics.count),
    };
    check_entry_points(file);
    find_blocking_scripts(&linter);
    VECTOR_EACH (const CobScript, script, &file->scripts)
        lint_script(&linter, script);
}
