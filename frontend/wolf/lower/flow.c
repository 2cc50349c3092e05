/* Branches, loops and labels. Blocks are matched by their marks, with no recursion. */
#include "frontend/wolf/lower/lower.h"

enum {
    MOST_SHAPES = 16, /* of computed label that get a switch on the number alone */
    MOST_LABELS = 30000
};

typedef struct Block {
    struct Block *parent, *loop; /* the second is the innermost loop, which may be itself */
    const WolfCommand *opener;
    uint32_t start, end, arm_count, depth;
    bool has_else, has_label, waits;
    Indexes arms;
    IrOperand top, next, otherwise, exit;
    /* A loop's turns left, or whether a branch was entered at its top. Made only if it is needed. */
    IrOperand state;
} Block;

typedef struct Label {
    IrOperand target, entrance; /* the second, once a computed jump needs it */
    uint32_t index;
} Label;

/* Where the computed jumps of one shape go. Any text fits the shape that has no prefix. */
typedef struct Dispatcher {
    Slice prefix, suffix;
    IrOperand start, value;
    WolfParts returns; /* each jump's index, and the label just after it */
} Dispatcher;

typedef struct Flow {
    WolfLowering *lowering;
    const WolfScript *script;
    Block **blocks; /* by command: the one that it opens, is an arm of, closes, or else is inside */
    IrOperand *arm_labels;
    Map labels;
    VECTOR(Dispatcher) dispatchers;
    IrOperand from; /* the index of the computed jump that is under way */
    IrOperand exit;
} Flow;

static bool misplaced(Flow *flow, const WolfCommand *command, const char *message)
{
    diagnose_span(&flow->lowering->project->compilation->diagnostics, SEVERITY_ERROR, "wolf-structure",
                  (Span){command->position, command->end}, "%s", message);
    return false;
}

static uint32_t arms_wanted(const Block *block)
{
    return (uint32_t)wolf_bits(block->opener, WOLF_BRANCH_ARMS);
}

static bool match_arm(Flow *flow, Block *block, uint32_t index)
{
    const WolfCommand *command = &flow->script->commands.items[index];
    if (!block || !wolf_opens_branch(block->opener->code))
        return misplaced(flow, command,
                         block ? "a loop is still open here: ◇ループここまで◇◇ is missing before this line"
                               : "this arm belongs to no branch or choice");
    bool of_choice = block->opener->code == WOLF_CHOICE;
    if (command->code == WOLF_ARM ? wolf_number(command, 0) != (int32_t)++block->arm_count + of_choice ||
                                        block->arm_count > arms_wanted(block) || block->has_else
                                  : (command->code == WOLF_ELSE) == of_choice || block->has_else ||
                                        block->arms.count > 2 * WOLF_MOST_CAPTIONS)
        return misplaced(flow, command,
                         "this is not the next arm of its branch or choice; is a line missing above?");
    block->has_else = command->code == WOLF_ELSE;
    VECTOR_PUSH(flow->lowering->project->heap, &block->arms, index);
    return true;
}

static bool match_end(Flow *flow, Block *block, uint32_t index)
{
    const WolfCommand *command = &flow->script->commands.items[index];
    bool ends_loop = command->code == WOLF_END_LOOP;
    if (!block)
        return misplaced(flow, command, ends_loop ? "no loop is open here" : "no branch is open here");
    if (ends_loop != wolf_opens_loop(block->opener->code))
        return misplaced(flow, command,
                         ends_loop
                             ? "a branch is still open here: ◇分岐終了◇ is missing before this line"
                             : "a loop is still open here: ◇ループここまで◇◇ is missing before this line");
    if (!ends_loop && block->arm_count < arms_wanted(block))
        return misplaced(flow, command, "this ends a branch or choice that still lacks one of its arms");
    block->end = index;
    if (block->parent) {
        block->parent->has_label |= block->has_label;
        block->parent->waits |= block->waits;
    }
    return true;
}

static Block *open_block(Flow *flow, Block *parent, uint32_t index)
{
    IrBuilder *builder = flow->lowering->builder;
    Block *block = HEAP_NEW(flow->lowering->project->heap, Block);
    *block = (Block){.parent = parent,
                     .opener = &flow->script->commands.items[index],
                     .start = index,
                     .depth = parent ? parent->depth + 1 : 1};
    block->loop = wolf_opens_loop(block->opener->code) ? block : parent ? parent->loop : NULL;
    block->top = ir_new_label(builder);
    block->next = ir_new_label(builder);
    block->exit = ir_new_label(builder);
    return block;
}

static bool add_label(Flow *flow, Block *block, uint32_t index)
{
    WolfProject *project = flow->lowering->project;
    const WolfCommand *command = &flow->script->commands.items[index];
    bool added;
    MapEntry *entry = map_add(project->heap, &flow->labels, wolf_string(command, 0), &added);
    if (!added) {
        flow->lowering->command = command;
        wolf_warn_of(flow->lowering, wolf_string(command, 0), "wolf-duplicate-label",
                     "this event already has a label '%.*s'; jumps go to the first",
                     SLICE_FORMAT(entry->key));
        return true;
    }
    Label *label = entry->pointer = HEAP_NEW(project->heap, Label);
    *label = (Label){.target = ir_new_label(flow->lowering->builder), .index = index};
    if (block)
        block->has_label = true;
    return flow->labels.entries.count <= MOST_LABELS ||
           misplaced(flow, command, "an event may have at most 30000 labels");
}

static bool match_command(Flow *flow, Block **open, uint32_t index)
{
    const WolfCommand *command = &flow->script->commands.items[index];
    Block *block = flow->blocks[index] = *open;
    if (wolf_is_arm(command->code))
        return match_arm(flow, block, index);
    if (command->code == WOLF_END_LOOP || command->code == WOLF_END_BRANCH) {
        *open = block ? block->parent : NULL;
        return match_end(flow, block, index);
    }
    if (block && wolf_opens_branch(block->opener->code) && !block->arms.count &&
        !wolf_does_nothing(command->code))
        return misplaced(flow, command, "the first arm of the branch or choice above is missing");
    if (block && flow->script->sharers[0].bytes)
        block->waits |= wolf_may_wait(flow->lowering, command);
    if (command->code == WOLF_LABEL)
        return add_label(flow, block, index);
    if (!wolf_opens_loop(command->code) && !wolf_opens_branch(command->code))
        return true;
    *open = flow->blocks[index] = open_block(flow, block, index);
    return compilation_may_nest(flow->lowering->project->compilation, (*open)->depth, command->position,
                                "blocks");
}

static bool match_blocks(Flow *flow)
{
    Block *open = NULL;
    for (uint32_t index = 0; index < flow->script->commands.count; index++)
        if (!match_command(flow, &open, index))
            return false;
    return !open || misplaced(flow, open->opener,
                              wolf_opens_loop(open->opener->code) ? "this loop has no ◇ループここまで◇◇"
                                                                  : "this has no ◇分岐終了◇");
}

/* ---- Blocks ---- */

static bool runs_once(const Block *block)
{
    return block->opener->code == WOLF_REPEAT && wolf_number(block->opener, 0) == 1;
}

/* Gives the block its register, if it needs one. */
static bool keeps_state(Flow *flow, Block *block)
{
    bool needed =
        block->opener->code == WOLF_REPEAT ? !runs_once(block) : block->has_else && block->has_label;
    if (needed && block->state.kind == IR_ABSENT)
        block->state = ir_new_raw(flow->lowering->builder);
    return needed;
}

static void open_loop(Flow *flow, Block *block)
{
    WolfLowering *lowering = flow->lowering;
    if (keeps_state(flow, block)) {
        IrOperand turns = block->state;
        IrOperand count = wolf_operand(lowering, 0);
        EMIT(IR_MOVE, turns, count);
        if (count.kind != IR_INTEGER || count.value <= 0)
            EMIT(IR_JUMP_LESS_EQUAL, turns, ir_integer(0), block->exit);
    }
    if (block->waits && !runs_once(block))
        lowering->waited_at = ++lowering->clock;
    ir_bind(lowering->builder, block->top);
}

static void close_loop(Flow *flow, Block *block)
{
    WolfLowering *lowering = flow->lowering;
    ir_bind(lowering->builder, block->next);
    if (!runs_once(block))
        ir_command(lowering->builder, lowering->command->position);
    if (block->opener->code == WOLF_LOOP) {
        EMIT(IR_JUMP, block->top);
    } else if (!runs_once(block)) {
        EMIT(IR_SUBTRACT, block->state, block->state, ir_integer(1));
        EMIT(IR_JUMP_GREATER, block->state, ir_integer(0), block->top);
    }
    ir_bind(lowering->builder, block->exit);
}

/* 0 for cancelling, a caption's number, or one of the special answers. */
static int32_t answer_of(const WolfCommand *arm)
{
    return arm->code == WOLF_CANCEL_ARM ? 0 : wolf_number(arm, 0) - (arm->code == WOLF_ARM);
}

static void open_choice(Flow *flow, Block *block)
{
    WolfLowering *lowering = flow->lowering;
    const WolfCommand *command = block->opener;
    WolfParts cases = {0};
    /* Text does not show the rule, so there only an arm of its own lets a choice be cancelled. */
    int32_t rule = command->from_text ? 1 : wolf_bits(command, WOLF_CHOICE_CANCEL_RULE);
    int32_t specials = 0;
    VECTOR_PUSH(lowering->project->heap, &cases, ir_new_raw(lowering->builder));
    VECTOR_PUSH(lowering->project->heap, &cases, block->exit);
    VECTOR_EACH (const uint32_t, index, &block->arms) {
        int32_t answer = answer_of(&flow->script->commands.items[*index]);
        flow->arm_labels[*index] = ir_new_label(lowering->builder);
        rule = answer == 0 && command->from_text ? 0 : rule;
        if (answer >= WOLF_ANSWER_LEFT && answer <= WOLF_ANSWER_STOPPED)
            specials |= WOLF_MEMBER(answer - WOLF_ANSWER_LEFT);
        VECTOR_PUSH(lowering->project->heap, &cases, ir_integer(answer));
        VECTOR_PUSH(lowering->project->heap, &cases, flow->arm_labels[*index]);
    }
    IrOperand arguments[2 + WOLF_MOST_CAPTIONS] = {ir_integer(rule), ir_integer(specials)};
    for (uint32_t i = 0; i < arms_wanted(block); i++)
        arguments[2 + i] = wolf_template(lowering, wolf_string(command, i), WOLF_TO_SHOW);
    wolf_builtin(lowering, cases.items[0], "choose", arguments, 2 + arms_wanted(block));
    lowering->waited_at = ++lowering->clock;
    ir_emit(lowering->builder, IR_SWITCH, cases.items, cases.count);
}

static void open_branch(Flow *flow, Block *block)
{
    WolfLowering *lowering = flow->lowering;
    block->otherwise = block->has_else ? ir_new_label(lowering->builder) : block->exit;
    if (keeps_state(flow, block))
        EMIT(IR_MOVE, block->state, ir_integer(1));
    if (block->opener->code == WOLF_CHOICE)
        open_choice(flow, block);
}

static void lower_arm(Flow *flow, Block *block, uint32_t index)
{
    WolfLowering *lowering = flow->lowering;
    const WolfCommand *arm = lowering->command;
    if (index != block->arms.items[0]) {
        /* The engine does not know that an arm entered by a label has matched, and runs the last one too. */
        if (block->state.kind != IR_ABSENT)
            EMIT(IR_JUMP_EQUAL, block->state, ir_integer(0), block->otherwise);
        EMIT(IR_JUMP, block->exit);
    }
    if (block->opener->code == WOLF_CHOICE) {
        ir_bind(lowering->builder, flow->arm_labels[index]);
        return;
    }
    ir_bind(lowering->builder, block->next);
    block->next = ir_new_label(lowering->builder);
    if (arm->code == WOLF_ELSE) {
        ir_bind(lowering->builder, block->otherwise);
        return;
    }
    lowering->command = block->opener;
    lowering->builder->position = block->opener->position;
    (block->opener->code == WOLF_IF_NUMBER ? wolf_lower_number_test : wolf_lower_text_test)(
        lowering, (uint32_t)wolf_number(arm, 0) - 1, block->next);
}

/* ---- Labels ---- */

/* A jump into a counted loop runs it to its end once, and one into an arm has matched nothing. */
static void enter_from_outside(Flow *flow, Block *block)
{
    WolfLowering *lowering = flow->lowering;
    EMIT(IR_MOVE, block->state, ir_integer(block->opener->code == WOLF_REPEAT));
}

static void jump_to(Flow *flow, const Label *label, uint32_t index)
{
    WolfLowering *lowering = flow->lowering;
    for (Block *block = flow->blocks[label->index]; block && (index < block->start || index > block->end);
         block = block->parent)
        if (keeps_state(flow, block))
            enter_from_outside(flow, block);
    EMIT(IR_JUMP, label->target);
}

/* A name that is one number between two texts needs no string to be built. Sets `value` to switch on. */
static Dispatcher *dispatcher_for(Flow *flow, WolfParts name, IrOperand *value)
{
    WolfLowering *lowering = flow->lowering;
    uint32_t at = name.items[0].kind == IR_TEXT;
    bool numbered = ir_is_raw(name.items[at]) && flow->dispatchers.count < MOST_SHAPES &&
                    (name.count == at + 1 || (name.count == at + 2 && name.items[at + 1].kind == IR_TEXT));
    Dispatcher wanted = {0};
    if (numbered) {
        wanted.prefix = at ? wolf_text_of(lowering, name.items[0]) : SLICE("");
        wanted.suffix = name.count == at + 2 ? wolf_text_of(lowering, name.items[at + 1]) : SLICE("");
    }
    *value = numbered ? name.items[at] : wolf_join(lowering, name);
    VECTOR_EACH (Dispatcher, known, &flow->dispatchers)
        if (ir_is_raw(known->value) == numbered && slice_equal(known->prefix, wanted.prefix) &&
            slice_equal(known->suffix, wanted.suffix))
            return known;
    wanted.start = ir_new_label(lowering->builder);
    wanted.value = (numbered ? ir_new_raw : ir_new_reference)(lowering->builder);
    VECTOR_PUSH(lowering->project->heap, &flow->dispatchers, wanted);
    return &VECTOR_LAST(&flow->dispatchers);
}

static void jump_by_value(Flow *flow, WolfParts name, uint32_t index)
{
    WolfLowering *lowering = flow->lowering;
    IrOperand value;
    Dispatcher *dispatcher = dispatcher_for(flow, name, &value);
    if (dispatcher->returns.count >= 2 * MOST_LABELS) {
        misplaced(flow, lowering->command, "an event may have at most 30000 computed jumps");
        return;
    }
    if (flow->from.kind == IR_ABSENT)
        flow->from = ir_new_raw(lowering->builder);
    IrOperand missed = ir_new_label(lowering->builder);
    EMIT(IR_MOVE, dispatcher->value, value);
    EMIT(IR_MOVE, flow->from, ir_integer((int32_t)index));
    EMIT(IR_JUMP, dispatcher->start);
    VECTOR_PUSH(lowering->project->heap, &dispatcher->returns, ir_integer((int32_t)index));
    VECTOR_PUSH(lowering->project->heap, &dispatcher->returns, missed);
    ir_bind(lowering->builder, missed);
    IrOperand text = ir_new_reference(lowering->builder);
    EMIT(IR_JOIN, text, ir_text(lowering->module, dispatcher->prefix), dispatcher->value,
         ir_text(lowering->module, dispatcher->suffix));
    DO("missing-label", text);
}

static void lower_jump(Flow *flow, uint32_t index)
{
    WolfLowering *lowering = flow->lowering;
    Slice name = wolf_string(lowering->command, 0);
    WolfParts parts = wolf_template_parts(lowering, name, WOLF_TO_SHOW);
    const MapEntry *entry = map_find(&flow->labels, name);
    if (parts.count > 1 || (parts.count == 1 && parts.items[0].kind != IR_TEXT)) {
        jump_by_value(flow, parts, index);
    } else if (entry) {
        jump_to(flow, entry->pointer, index);
    } else {
        Suggestion suggestion = {.typed = name};
        for (uint32_t i = 0; i < flow->labels.entries.count && i < 100; i++)
            suggestion_offer(&suggestion, flow->labels.entries.items[i].key);
        wolf_warn_of(lowering, name, "wolf-missing-label",
                     "this event has no label '%.*s', so the jump does nothing%s", SLICE_FORMAT(name),
                     suggestion_text(lowering->project->heap, &suggestion));
    }
}

/* What a dispatcher's value is when it means this label; or nothing. */
static IrOperand key_of(Flow *flow, const Dispatcher *dispatcher, Slice name)
{
    if (!ir_is_raw(dispatcher->value))
        return ir_text(flow->lowering->module, name);
    if (!slice_starts_with(name, dispatcher->prefix))
        return (IrOperand){0};
    Slice digits = slice_after(name, dispatcher->prefix.length);
    if (!slice_ends_with(digits, dispatcher->suffix))
        return (IrOperand){0};
    digits.length -= dispatcher->suffix.length;
    int64_t number;
    bool fits = slice_to_integer(digits, INT32_MIN, INT32_MAX, &number) &&
                slice_equal(digits, slice_format(flow->lowering->project->heap, "%d", (int)number));
    return fits ? ir_integer((int32_t)number) : (IrOperand){0};
}

static void emit_switch(WolfLowering *lowering, IrOperand value, IrOperand otherwise, WolfParts cases)
{
    IrOperand *operands = HEAP_ARRAY(lowering->project->heap, IrOperand, cases.count + 2);
    operands[0] = value;
    operands[1] = otherwise;
    for (uint32_t i = 0; i < cases.count; i++)
        operands[2 + i] = cases.items[i];
    ir_emit(lowering->builder, IR_SWITCH, operands, cases.count + 2);
}

static void lower_dispatcher(Flow *flow, const Dispatcher *dispatcher)
{
    WolfLowering *lowering = flow->lowering;
    WolfParts cases = {0};
    VECTOR_EACH (const MapEntry, entry, &flow->labels.entries) {
        Label *label = entry->pointer;
        IrOperand key = key_of(flow, dispatcher, entry->key);
        if (key.kind == IR_ABSENT)
            continue;
        if (label->entrance.kind == IR_ABSENT)
            label->entrance = ir_new_label(lowering->builder);
        VECTOR_PUSH(lowering->project->heap, &cases, key);
        VECTOR_PUSH(lowering->project->heap, &cases, label->entrance);
    }
    IrOperand missed = ir_new_label(lowering->builder);
    ir_bind(lowering->builder, dispatcher->start);
    emit_switch(lowering, dispatcher->value, missed, cases);
    ir_bind(lowering->builder, missed);
    emit_switch(lowering, flow->from, flow->exit, dispatcher->returns);
}

/* As jump_to(), with the jump's place known only when it runs. */
static void lower_entrance(Flow *flow, const Label *label)
{
    WolfLowering *lowering = flow->lowering;
    ir_bind(lowering->builder, label->entrance);
    for (Block *block = flow->blocks[label->index]; block; block = block->parent) {
        if (!keeps_state(flow, block))
            continue;
        IrOperand offset =
            ir_binary(lowering->builder, IR_SUBTRACT, flow->from, ir_integer((int32_t)block->start));
        EMIT(IR_JUMP_BELOW, offset, ir_integer((int32_t)(block->end - block->start)), label->target);
        enter_from_outside(flow, block);
    }
    EMIT(IR_JUMP, label->target);
}

/* ---- The walk ---- */

static void leave_loop(Flow *flow, const Block *block)
{
    WolfLowering *lowering = flow->lowering;
    if (block && block->loop)
        EMIT(IR_JUMP, lowering->command->code == WOLF_BREAK ? block->loop->exit : block->loop->next);
    else
        wolf_warn(lowering, "wolf-no-loop", "no loop is open here, so this does nothing");
}

/* Returns whether the command was a mark, which costs nothing to pass. */
static bool lower_mark(Flow *flow, uint32_t index)
{
    const WolfCommand *command = flow->lowering->command;
    Block *block = flow->blocks[index];
    if (wolf_is_arm(command->code)) {
        lower_arm(flow, block, index);
    } else if (command->code == WOLF_END_LOOP) {
        close_loop(flow, block);
    } else if (command->code == WOLF_END_BRANCH) {
        ir_bind(flow->lowering->builder, block->next);
        ir_bind(flow->lowering->builder, block->exit);
    } else if (command->code == WOLF_LABEL) {
        const Label *label = map_find(&flow->labels, wolf_string(command, 0))->pointer;
        if (label->index == index)
            ir_bind(flow->lowering->builder, label->target);
    } else {
        return wolf_does_nothing(command->code);
    }
    return true;
}

static void lower_step(Flow *flow, uint32_t index)
{
    WolfLowering *lowering = flow->lowering;
    int32_t code = lowering->command->code;
    ir_command(lowering->builder, lowering->command->position);
    if (wolf_opens_loop(code))
        open_loop(flow, flow->blocks[index]);
    else if (wolf_opens_branch(code))
        open_branch(flow, flow->blocks[index]);
    else if (code == WOLF_BREAK || code == WOLF_CONTINUE)
        leave_loop(flow, flow->blocks[index]);
    else if (code == WOLF_RETURN)
        EMIT(IR_JUMP, flow->exit);
    else if (code == WOLF_JUMP)
        lower_jump(flow, index);
    else
        wolf_lower_command(lowering);
}

void wolf_lower_flow(WolfLowering *lowering)
{
    Heap *heap = lowering->project->heap;
    const WolfScript *script = lowering->body->script;
    Flow flow = {.lowering = lowering, .script = script};
    flow.blocks = HEAP_ARRAY(heap, Block *, script->commands.count);
    flow.arm_labels = HEAP_ARRAY(heap, IrOperand, script->commands.count);
    if (script->faulty || !match_blocks(&flow))
        return;
    flow.exit = ir_new_label(lowering->builder);
    for (uint32_t index = 0; index < script->commands.count; index++) {
        const WolfCommand *command = lowering->command = &script->commands.items[index];
        /* A loop of no turns is how authors disable code, faults and all. */
        if (command->code == WOLF_REPEAT && wolf_number(command, 0) <= 0 && !flow.blocks[index]->has_label)
            index = flow.blocks[index]->end;
        else if (!lower_mark(&flow, index))
            lower_step(&flow, index);
    }
    if (flow.dispatchers.count)
        EMIT(IR_JUMP, flow.exit);
    VECTOR_EACH (const Dispatcher, dispatcher, &flow.dispatchers)
        lower_dispatcher(&flow, dispatcher);
    VECTOR_EACH (const MapEntry, entry, &flow.labels.entries)
        if (((const Label *)entry->pointer)->entrance.kind != IR_ABSENT)
            lower_entrance(&flow, entry->pointer);
    ir_bind(lowering->builder, flow.exit);
}
