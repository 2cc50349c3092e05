/* Turns a long chain of tests of one value against constants into a switch.
 *
 * The tests stay, and the switch goes straight to the one that will succeed. So an arm that runs on into the
 * next test still works; for such arms there is another switch every few tests. */
#include "ir/passes/passes.h"

enum {
    FEWEST_TEXTS = 5,
    FEWEST_INTEGERS = 7,
    MOST_KEYS = 64,
    TESTS_BETWEEN_SWITCHES = 8
};

/* A test, with the table read that feeds it alone if there is one. */
typedef struct Link {
    uint32_t start, test;
    uint32_t weight; /* from the first test of the chain to here */
} Link;

typedef struct Chains {
    const IrFunction *function;
    uint32_t *read_counts;
    bool *covered; /* the tests that a switch has just been put before */
} Chains;

static bool is_keyed_test(const IrInstruction *test)
{
    return (test->operation == IR_JUMP_NOT_EQUAL && test->operands[1].kind == IR_INTEGER) ||
           (test->operation == IR_JUMP_OTHER_TEXT && test->operands[1].kind == IR_TEXT);
}

static bool feeds_next(const Chains *chains, const IrInstruction *read)
{
    return (read->operation == IR_TABLE_GET || read->operation == IR_TABLE_GET_TEXT) &&
           is_keyed_test(read + 1) && is_plain_register(chains->function, read->operands[0]) &&
           ir_same(read->operands[0], read[1].operands[0]) &&
           chains->read_counts[register_number(chains->function, read->operands[0])] == 1;
}

static bool tests_the_same(const IrCode *code, Link first, Link link)
{
    const IrInstruction *a = &code->items[first.start];
    const IrInstruction *b = &code->items[link.start];
    if (a->operation != b->operation || !is_keyed_test(&code->items[link.test]) ||
        code->items[first.test].operation != code->items[link.test].operation)
        return false;
    if (first.start == first.test)
        return ir_same(a->operands[0], b->operands[0]);
    return ir_same(a->operands[1], b->operands[1]) && ir_same(a->operands[2], b->operands[2]);
}

/* Fills `links`, with one more for where the chain leads when every test fails. Returns its length. */
static uint32_t follow_chain(const Chains *chains, Link *links)
{
    const IrCode *code = &chains->function->code;
    for (uint32_t count = 1;; count++) {
        const Link *last = &links[count - 1];
        const IrInstruction *test = &code->items[last->test];
        uint32_t next = (uint32_t)test->operands[2].value;
        uint32_t weight = last->weight + test->jump_weight;
        for (uint32_t i = last->start; count > 1 && i <= last->test; i++)
            weight += code->items[i].weight;
        links[count] = (Link){next, next + feeds_next(chains, &code->items[next]), weight};
        if (weight > UINT16_MAX)
            return 0;
        if (count == MOST_KEYS || next <= last->test || !tests_the_same(code, links[0], links[count]))
            return count;
    }
}

static void add_switch(Rewrite *rewrite, const Link *links, uint32_t count)
{
    const IrInstruction *code = rewrite->pass->function->code.items;
    const IrInstruction *first = &code[links[0].test];
    IrOperand operands[2 * MOST_KEYS + 2] = {first->operands[0]};
    for (uint32_t i = 0; i <= count; i++) {
        IrOperand stub = new_label_at(rewrite->code.count + i);
        operands[i < count ? 2 * i + 3 : 1] = i ? stub : label_at(links[0].test + 1);
        if (i < count)
            operands[2 * i + 2] = code[links[i].test].operands[1];
    }
    IrInstruction choice = make_instruction(rewrite->pass, first, IR_SWITCH, operands, 2 * count + 2);
    choice.weight = first->weight;
    rewrite_add(rewrite, choice);
    /* Each of these pays for the tests that were skipped. */
    for (uint32_t i = 1; i <= count; i++) {
        IrOperand label = label_at(links[i].start);
        IrInstruction stub = make_instruction(rewrite->pass, first, IR_JUMP, &label, 1);
        stub.weight = (uint16_t)links[i].weight;
        rewrite_add(rewrite, stub);
    }
}

static bool try_switch(Chains *chains, Rewrite *rewrite, uint32_t index, const bool *targets)
{
    const IrInstruction *test = &chains->function->code.items[index];
    if (!is_keyed_test(test) || chains->covered[index])
        return false;
    Link links[MOST_KEYS + 1];
    links[0] = (Link){index - (index && !targets[index] && feeds_next(chains, test - 1)), index, 0};
    uint32_t count = follow_chain(chains, links);
    if (count < (test->operation == IR_JUMP_OTHER_TEXT ? FEWEST_TEXTS : FEWEST_INTEGERS))
        return false;
    for (uint32_t i = 1; i < count && i < TESTS_BETWEEN_SWITCHES; i++)
        chains->covered[links[i].test] = true;
    add_switch(rewrite, links, count);
    return true;
}

void pass_make_switches(Pass *pass)
{
    const IrFunction *function = pass->function;
    uint32_t tests = 0;
    VECTOR_EACH (const IrInstruction, instruction, &function->code)
        tests += is_keyed_test(instruction);
    if (tests < FEWEST_TEXTS)
        return;
    Chains chains = {function, HEAP_ARRAY(pass->scratch, uint32_t, register_total(function) + 1),
                     HEAP_ARRAY(pass->scratch, bool, function->code.count)};
    VECTOR_EACH (const IrInstruction, instruction, &function->code)
        for (uint32_t i = first_source(instruction); i < instruction->operand_count; i++)
            if (ir_is_register(instruction->operands[i]))
                chains.read_counts[register_number(function, instruction->operands[i])]++;
    bool *targets = find_targets(pass);
    Rewrite rewrite = rewrite_begin(pass);
    for (uint32_t i = 0; i < function->code.count; i++) {
        rewrite.places[i] = rewrite.code.count;
        if (!try_switch(&chains, &rewrite, i, targets))
            rewrite_add(&rewrite, function->code.items[i]);
    }
    free_targets(pass, targets);
    rewrite_finish(&rewrite);
}
