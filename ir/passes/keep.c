/* Keeps in a register what a loop would read or work out again and again: an item of a table, such as a
 * script's variable; the table that an id or a key leads to; a length; a sum.
 *
 * The register is filled on each way into the loop, and again after anything that may change its value. So a
 * slow path that calls a built-in costs the other paths nothing. A write of a kept item goes to the register
 * and to the table, so the store is always right. But a host may write to the store while the task is
 * stopped, so wherever it can stop, an IR_PAUSE leads to code that fills the registers again. */
#include "ir/code/verify.h"
#include "ir/passes/flow.h"

enum {
    MOST_KEPT = 64,    /* in a loop and all those inside it */
    MOST_OFFERED = 24, /* to one loop at a time */
    LONGEST_CHAIN = 3, /* of values that are made from one another */
    MOST_SOURCES = 4,
    SPARE_FILLS = 48 /* a loop may gain twice its length, and this much more */
};

typedef uint64_t KeptSet;

#define EACH_KEPT(number, set) \
    for (KeptSet rest = (set), number = 0; rest && (number = (KeptSet)__builtin_ctzll(rest), true); \
         rest &= rest - 1)

typedef struct Kept {
    IrOperation operation;
    IrOperand operands[1 + MOST_SOURCES]; /* its register, then its sources */
    uint32_t operand_count;
    KeptSet parents; /* those that it is made from */
    bool reads_store;
    float gain;
    uint32_t fills;
} Kept;

/* What an outermost loop and those inside it keep. */
typedef VECTOR(Kept) Nest;

typedef struct Keeping {
    Nest *nest;
    KeptSet set; /* with that of the loops around it */
} Keeping;

typedef struct Keeper {
    Pass *pass;
    Heap *heap;
    Flow flow;
    Keeping *loops;
    float *writes; /* by register: how often the loop in hand writes it */
    uint32_t first_new_register;
    bool changed;
} Keeper;

static KeptSet only(uint64_t number)
{
    return (KeptSet)1 << number;
}

static const Keeping *keeping_of(const Keeper *keeper, uint32_t block)
{
    return &keeper->loops[keeper->flow.blocks.items[block].loop];
}

static KeptSet read_from_store(const Keeping *keeping)
{
    KeptSet set = 0;
    EACH_KEPT (i, keeping->set)
        set |= keeping->nest->items[i].reads_store ? only(i) : 0;
    return set;
}

static bool has_sources(const Kept *kept, const IrOperand *sources)
{
    for (uint32_t i = 1; i < kept->operand_count; i++)
        if (!ir_same(kept->operands[i], sources[i - 1]))
            return false;
    return true;
}

static bool computes(const IrInstruction *instruction, const Kept *kept)
{
    return instruction->operation == kept->operation && instruction->operand_count == kept->operand_count &&
           ir_is_raw(instruction->operands[0]) && has_sources(kept, instruction->operands + 1);
}

static bool sets_item(const IrInstruction *instruction, const Kept *kept)
{
    const IrOperand *operands = instruction->operands;
    return instruction->operation == IR_TABLE_SET && kept->operation == IR_TABLE_GET &&
           operands[0].kind == IR_TABLE && operands[1].kind == IR_INTEGER && operands[1].value >= 0 &&
           ir_is_raw(operands[2]) && has_sources(kept, operands);
}

static bool changes_table_read(const IrInstruction *writer, const Kept *kept)
{
    if (!ir_is(writer->operation, IR_IS_TABLE) && writer->operation != IR_UNDO_HIDE)
        return true;
    const IrOperand *place = writer->operands + writer->result_count;
    bool both_named = place[0].kind == IR_TABLE && kept->operands[1].kind == IR_TABLE;
    if (both_named ? place[0].index != kept->operands[1].index
                   : kept->operation == IR_TABLE_FIND && kept->operands[1].kind == IR_TABLE)
        return false;
    if (writer->operation != IR_TABLE_SET && writer->operation != IR_TABLE_STORE &&
        writer->operation != IR_TABLE_APPEND)
        return true;
    if (kept->operation == IR_TABLE_LENGTH)
        return writer->operation != IR_TABLE_STORE;
    if (kept->operation == IR_TABLE_GET && place[1].kind == IR_INTEGER &&
        kept->operands[2].kind == IR_INTEGER)
        return place[1].value == kept->operands[2].value;
    return kept->operation != IR_KEY_FIND;
}

static bool changes_source(const IrInstruction *writer, IrEffects effects, IrOperand source)
{
    for (uint32_t i = 0; i < writer->result_count; i++)
        if (ir_same(writer->operands[i], source))
            return true;
    if (source.kind != IR_CELL && source.kind != IR_SLOT)
        return false;
    if (writer->operation == IR_STORE)
        return writer->operands[0].kind == IR_STORE_RANGE && writer->operands[0].index == source.index;
    return effects & (source.kind == IR_CELL ? IR_WRITES_CELLS : IR_WRITES_SLOTS);
}

/* Those that must be filled again after the instruction. */
static KeptSet spoiled_by(const Keeper *keeper, const Keeping *keeping, const IrInstruction *instruction)
{
    IrEffects effects = true_effects(keeper->pass, instruction);
    KeptSet spoiled = 0;
    KeptSet changed = 0;
    EACH_KEPT (i, effects & IR_WRITES_STORE || instruction->result_count ? keeping->set : 0) {
        const Kept *kept = &keeping->nest->items[i];
        if (sets_item(instruction, kept)) {
            changed |= only(i);
            continue;
        }
        bool spoils = kept->parents & (spoiled | changed) ||
                      (effects & IR_WRITES_TABLES && ir_is(kept->operation, IR_IS_TABLE) &&
                       changes_table_read(instruction, kept));
        for (uint32_t j = 1; !spoils && j < kept->operand_count; j++)
            spoils = changes_source(instruction, effects, kept->operands[j]);
        spoiled |= spoils ? only(i) : 0;
    }
    return spoiled;
}

/* ---- Choosing ---- */

/* NULL for anything but a register that the function had before. */
static float *writes_of(const Keeper *keeper, IrOperand operand)
{
    return ir_is_register(operand) && (uint32_t)operand.value < keeper->first_new_register
               ? &keeper->writes[2 * operand.value + ir_class(operand)]
               : NULL;
}

static bool is_steady(const Keeper *keeper, IrOperand source, float frequency)
{
    const float *writes = writes_of(keeper, source);
    return !ir_is_register(source) ||
           (is_plain_register(keeper->pass->function, source) && (!writes || *writes < frequency / 2));
}

static bool may_be_kept(const Keeper *keeper, const IrInstruction *instruction, float frequency)
{
    const IrOperand *operands = instruction->operands;
    if (!ir_is_pure(instruction) || instruction->result_count != 1 || !ir_is_raw(operands[0]) ||
        instruction->operand_count > 1 + MOST_SOURCES || may_stop_after(instruction))
        return false;
    bool reads_table = ir_is(instruction->operation, IR_IS_TABLE);
    if (!reads_table &&
        !((ir_is(instruction->operation, IR_IS_ARITHMETIC) || instruction->operation == IR_TEXT_LENGTH) &&
          operands[0].kind == IR_RAW))
        return false;
    for (uint32_t i = 1; i < instruction->operand_count; i++) {
        bool short_key = instruction->operation == IR_KEY_FIND && operands[i].kind == IR_TEXT &&
                         keeper->pass->module->texts.items[operands[i].index].length <= LONGEST_KEY;
        if (!is_steady(keeper, operands[i], frequency) || ir_same(operands[i], operands[0]) ||
            (reads_table && ir_is_reference(operands[i]) && !short_key))
            return false;
    }
    return true;
}

static Kept describe(const Keeping *keeping, const IrInstruction *instruction)
{
    Kept kept = {.operation = instruction->operation,
                 .operand_count = instruction->operand_count,
                 .reads_store = ir_is(instruction->operation, IR_IS_TABLE)};
    for (uint32_t j = 1; j < kept.operand_count; j++) {
        IrOperand source = kept.operands[j] = instruction->operands[j];
        kept.reads_store |= source.kind == IR_CELL || source.kind == IR_SLOT;
        EACH_KEPT (i, keeping->set) {
            if (ir_same(source, keeping->nest->items[i].operands[0])) {
                kept.parents |= only(i);
                kept.reads_store |= keeping->nest->items[i].reads_store;
            }
        }
    }
    return kept;
}

#define EACH_IN_LOOP(block, instruction, keeper, loop) \
    VECTOR_EACH (const uint32_t, block##_number, &(keeper)->flow.loops.items[loop].blocks) \
        for (const Block *block = &(keeper)->flow.blocks.items[*block##_number]; block; block = NULL) \
            for (IrInstruction *instruction = (keeper)->pass->function->code.items + block->start; \
                 instruction < (keeper)->pass->function->code.items + block->end; instruction++)

/* Adds what might be kept to the end of the nest, and returns it. */
static KeptSet offer(Keeper *keeper, uint32_t loop)
{
    const Keeping *keeping = &keeper->loops[loop];
    Nest *nest = keeping->nest;
    uint32_t first = nest->count;
    KeptSet offered = 0;
    EACH_IN_LOOP (block, instruction, keeper, loop) {
        if (!may_be_kept(keeper, instruction, block->frequency))
            continue;
        uint32_t i = first;
        while (i < nest->count && !computes(instruction, &nest->items[i]))
            i++;
        if (i == MOST_KEPT || i == first + MOST_OFFERED)
            continue;
        if (i == nest->count)
            VECTOR_PUSH(keeper->heap, nest, describe(keeping, instruction));
        nest->items[i].gain += block->frequency;
        offered |= only(i);
    }
    return offered;
}

static bool is_jumped_back_to(const Block *block, uint32_t number)
{
    return block->predecessors.count && VECTOR_LAST(&block->predecessors) >= number;
}

/* Takes from each one's gain what it would cost to fill. Returns the loop's length. */
static uint32_t weigh(Keeper *keeper, uint32_t loop, KeptSet offered)
{
    Keeping trial = {keeper->loops[loop].nest, keeper->loops[loop].set | offered};
    const Flow *flow = &keeper->flow;
    uint32_t length = 0;
    uint32_t stops = 0;
    EACH_IN_LOOP (block, instruction, keeper, loop) {
        length++;
        stops += may_stop_after(instruction) ||
                 (instruction == keeper->pass->function->code.items + block->start &&
                  is_jumped_back_to(block, *block_number));
        EACH_KEPT (i, spoiled_by(keeper, &trial, instruction) & offered) {
            trial.nest->items[i].gain -= block->frequency;
            trial.nest->items[i].fills++;
        }
    }
    float entering = flow->blocks.items[flow->loops.items[loop].header].frequency / ROUNDS_OF_A_LOOP;
    EACH_KEPT (i, offered) {
        trial.nest->items[i].gain -= entering;
        trial.nest->items[i].fills += trial.nest->items[i].reads_store ? stops : 0;
    }
    return length;
}

/* Later readers of the instruction's result read the kept register, so that they may be kept in their turn.
 */
static void hand_on(Keeper *keeper, const Keeping *keeping, uint64_t number, IrInstruction *move,
                    const Block *block)
{
    enum {
        FARTHEST = 8
    };
    const Kept *kept = &keeping->nest->items[number];
    const IrInstruction *end = keeper->pass->function->code.items + block->end;
    if (!is_plain_register(keeper->pass->function, move->operands[0]))
        return;
    for (IrInstruction *reader = move + 1; reader < end && reader <= move + FARTHEST; reader++) {
        for (uint32_t i = reader->result_count; i < reader->operand_count; i++)
            if (ir_same(reader->operands[i], move->operands[0]) && ir_is_pure(reader))
                reader->operands[i] = kept->operands[0];
        if (!ir_is_pure(reader) || may_stop_after(reader) ||
            changes_source(reader, IR_PURE, move->operands[0]) ||
            spoiled_by(keeper, keeping, reader) & only(number))
            return;
    }
}

static bool choose(Keeper *keeper, uint32_t loop, uint32_t *fills)
{
    Keeping *keeping = &keeper->loops[loop];
    Nest *nest = keeping->nest;
    uint32_t count = nest->count;
    KeptSet offered = offer(keeper, loop);
    uint32_t room = offered ? 2 * weigh(keeper, loop, offered) + SPARE_FILLS : 0;
    KeptSet chosen = 0;
    EACH_KEPT (i, offered) {
        Kept kept = nest->items[i];
        if (kept.gain <= 0 || *fills + kept.fills > room)
            continue;
        *fills += kept.fills;
        kept.operands[0] = new_register(keeper->pass->function, IR_CLASS_RAW);
        chosen |= only(count);
        nest->items[count++] = kept;
    }
    nest->count = count;
    keeping->set |= chosen;
    if (!chosen)
        return false;
    EACH_IN_LOOP (block, instruction, keeper, loop) {
        EACH_KEPT (i, chosen) {
            if (computes(instruction, &nest->items[i])) {
                become_move(instruction, nest->items[i].operands[0]);
                hand_on(keeper, keeping, i, instruction, block);
            }
        }
    }
    return keeper->changed = true;
}

static void count_writes(Keeper *keeper, uint32_t loop, bool clears)
{
    EACH_IN_LOOP (block, instruction, keeper, loop) {
        for (uint32_t i = 0; i < instruction->result_count; i++) {
            float *writes = writes_of(keeper, instruction->operands[i]);
            if (writes)
                *writes = clears ? 0 : *writes + block->frequency;
        }
    }
}

static void choose_for_loop(Keeper *keeper, uint32_t loop)
{
    uint32_t parent = keeper->flow.loops.items[loop].parent;
    uint32_t fills = 0;
    keeper->loops[loop] = parent ? keeper->loops[parent] : (Keeping){HEAP_NEW(keeper->heap, Nest), 0};
    count_writes(keeper, loop, false);
    for (int round = 0; round < LONGEST_CHAIN && choose(keeper, loop, &fills); round++)
        continue;
    count_writes(keeper, loop, true);
}

/* ---- Rewriting ---- */

/* An IR_PAUSE, whose code is yet to be added. */
typedef struct OpenPause {
    uint32_t place;
    const Keeping *keeping;
} OpenPause;

typedef struct Filling {
    Keeper *keeper;
    Rewrite rewrite;
    VECTOR(OpenPause) pauses;
    uint32_t *entrances; /* by block: where the jumps go that must fill first */
} Filling;

static void add_fills(Filling *filling, const Keeping *keeping, KeptSet set, const IrInstruction *origin)
{
    EACH_KEPT (i, set) {
        const Kept *kept = &keeping->nest->items[i];
        rewrite_add(&filling->rewrite, make_instruction(filling->keeper->pass, origin, kept->operation,
                                                        kept->operands, kept->operand_count));
    }
}

static void add_pause(Filling *filling, const Keeping *keeping, const IrInstruction *origin)
{
    IrOperand unknown = label_at(0);
    VECTOR_PUSH(filling->keeper->heap, &filling->pauses, (OpenPause){filling->rewrite.code.count, keeping});
    rewrite_add(&filling->rewrite, make_instruction(filling->keeper->pass, origin, IR_PAUSE, &unknown, 1));
}

static void add_way_back(Filling *filling, OpenPause pause)
{
    Rewrite *rewrite = &filling->rewrite;
    IrInstruction origin = rewrite->code.items[pause.place];
    IrOperand back = new_label_at(pause.place);
    origin.operands[0] = new_label_at(rewrite->code.count);
    add_fills(filling, pause.keeping, read_from_store(pause.keeping), &origin);
    rewrite_add(rewrite, make_instruction(rewrite->pass, &origin, IR_JUMP, &back, 1));
}

/* What is kept in one block and was not in the block before. */
static KeptSet missing(const Keeper *keeper, uint32_t from, uint32_t to)
{
    const Keeping *before = keeping_of(keeper, from);
    const Keeping *after = keeping_of(keeper, to);
    return after->set & ~(before->nest == after->nest ? before->set : 0);
}

static void add_entrance(Filling *filling, uint32_t number)
{
    const Keeper *keeper = filling->keeper;
    const Block *block = &keeper->flow.blocks.items[number];
    const IrInstruction *first = &keeper->pass->function->code.items[block->start];
    const Keeping *keeping = keeping_of(keeper, number);
    KeptSet needed = number == 0 ? keeping->set : 0;
    VECTOR_EACH (const uint32_t, predecessor, &block->predecessors) {
        KeptSet set = missing(keeper, *predecessor, number);
        /* A jump back may stop the task here, where there is no IR_PAUSE. */
        needed |= set && *predecessor >= number ? keeping->set : set;
    }
    filling->entrances[number] = filling->rewrite.code.count;
    add_fills(filling, keeping, needed, first);
    filling->rewrite.places[block->start] = filling->rewrite.code.count;
    if (is_jumped_back_to(block, number) && read_from_store(keeping))
        add_pause(filling, keeping, first);
}

static void add_instruction(Filling *filling, const Keeping *keeping, IrInstruction instruction)
{
    KeptSet spoiled = spoiled_by(filling->keeper, keeping, &instruction);
    EACH_KEPT (i, instruction.operation == IR_TABLE_SET ? keeping->set : 0) {
        const Kept *kept = &keeping->nest->items[i];
        if (sets_item(&instruction, kept)) {
            const IrOperand operands[] = {kept->operands[0], instruction.operands[2]};
            IrInstruction move = make_instruction(filling->keeper->pass, &instruction, IR_MOVE, operands, 2);
            rewrite_add(&filling->rewrite, move);
            instruction.operands[2] = kept->operands[0];
        }
    }
    rewrite_add(&filling->rewrite, instruction);
    if (ir_leaves(&instruction))
        return;
    if (may_stop_after(&instruction) && read_from_store(keeping) & ~spoiled)
        add_pause(filling, keeping, &instruction);
    add_fills(filling, keeping, spoiled, &instruction);
}

static void rewrite_function(Keeper *keeper)
{
    const Flow *flow = &keeper->flow;
    const IrCode *code = &keeper->pass->function->code;
    Filling filling = {.keeper = keeper,
                       .rewrite = rewrite_begin(keeper->pass),
                       .entrances = HEAP_ARRAY(keeper->heap, uint32_t, flow->blocks.count)};
    for (uint32_t i = 0; i < flow->blocks.count; i++) {
        add_entrance(&filling, i);
        for (uint32_t j = flow->blocks.items[i].start; j < flow->blocks.items[i].end; j++)
            add_instruction(&filling, keeping_of(keeper, i), code->items[j]);
    }
    /* The old instructions share their operands with the new. */
    for (uint32_t i = 0; i < flow->blocks.count; i++)
        EACH_LABEL (label, &code->items[flow->blocks.items[i].end - 1])
            if (missing(keeper, i, flow->block_at[label->value]))
                *label = new_label_at(filling.entrances[flow->block_at[label->value]]);
    VECTOR_EACH (const OpenPause, pause, &filling.pauses)
        add_way_back(&filling, *pause);
    rewrite_finish(&filling.rewrite);
}

bool pass_keep_in_registers(Pass *pass)
{
    const IrRegisters *registers = pass->function->registers;
    Keeper keeper = {.pass = pass, .heap = heap_create_child(pass->scratch)};
    keeper.first_new_register = register_total(pass->function);
    if (registers[IR_CLASS_RAW].count < IR_MOST_REGISTERS / 2 && ir_has_loop(keeper.heap, pass->function) &&
        flow_find(&keeper.flow, keeper.heap, pass)) {
        keeper.loops = HEAP_ARRAY(keeper.heap, Keeping, keeper.flow.loops.count);
        keeper.writes = HEAP_ARRAY(keeper.heap, float, 2 * (size_t)keeper.first_new_register + 1);
        for (uint32_t loop = keeper.flow.loops.count; --loop;)
            choose_for_loop(&keeper, loop);
    }
    if (keeper.changed)
        rewrite_function(&keeper);
    heap_destroy(keeper.heap);
    return keeper.changed;
}
