/* Statements as hashes, which are equal where two compilers made the same thing of one source. */
#include "frontend/cob/project/reading.h"

/* The hash of an expression's tree. The operands of a run of `&&`, or of `+`, are added up, since how such a
 * run is grouped changes nothing. */
typedef struct Tree {
    CobOpcode opcode;
    uint64_t hash, sum;
} Tree;

typedef VECTOR(Tree) Trees;

/* SplitMix64's steps. A call of hash_bytes() for each word would be most of a comparison's time. */
static inline uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash + 1) * 0x9E3779B97F4A7C15U + word;
    hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9U;
    hash = (hash ^ hash >> 27) * 0x94D049BB133111EBU;
    return hash ^ hash >> 31;
}

static uint64_t word_of(CobOpcode opcode, int32_t number)
{
    return (uint64_t)opcode << 32 | (uint32_t)number;
}

static bool is_associative(CobOpcode opcode)
{
    return opcode == COB_AND || opcode == COB_OR || opcode == COB_ADD || opcode == COB_MULTIPLY ||
           opcode == COB_BIT_AND || opcode == COB_BIT_OR || opcode == COB_BIT_XOR;
}

static uint64_t join_trees(Heap *heap, Trees *stack, const CobInstruction *instruction, int32_t number)
{
    Tree tree = {.opcode = instruction->opcode};
    for (uint32_t count = cob_pops(instruction); count && stack->count; count--) {
        Tree operand = VECTOR_POP(stack);
        if (is_associative(tree.opcode))
            tree.sum += operand.opcode == tree.opcode ? operand.sum : operand.hash;
        else
            tree.sum = mix(tree.sum, operand.hash);
    }
    tree.hash = mix(tree.sum, word_of(tree.opcode, number));
    VECTOR_PUSH(heap, stack, tree);
    return tree.hash;
}

/* The constant or the variable that the instruction names, or 0. */
static int32_t number_of(const CobFile *file, uint32_t at, const BosReading *reading, CobRenaming *renaming)
{
    const CobInstruction *instruction = &file->code.items[at];
    switch (instruction->opcode) {
    case COB_PUSH_CONSTANT:
        return reading ? cob_constant_value(file, (CobConstant){at, at + 1}, reading) : instruction->first;
    case COB_PUSH_STATIC:
    case COB_POP_STATIC:
        if (!renaming)
            return instruction->first;
        if (!renaming->numbers[instruction->first])
            renaming->numbers[instruction->first] = ++renaming->count;
        return (int32_t)renaming->numbers[instruction->first];
    case COB_PUSH_LOCAL:
    case COB_POP_LOCAL:
        return instruction->first;
    default:
        return 0;
    }
}

CobStatement cob_read_statement(const CobFile *file, uint32_t at, const BosReading *reading,
                                CobRenaming *renaming)
{
    CobStatement statement = {0};
    uint64_t operators = 0;
    Heap *heap = file->compilation->heap;
    Trees stack = {0};
    CobConstant constant = {0};
    for (bool more = true; more && at < file->code.count; at++) {
        const CobInstruction *instruction = &file->code.items[at];
        CobOpcode opcode = instruction->opcode;
        const BosLiteral *literal = bos_literal_of(reading, instruction);
        if (literal && literal->measure == BOS_DECIMAL)
            statement.decimal = literal;
        if (reading && instruction->second == BOS_DISPUTED)
            statement.grouping = instruction;
        int32_t number = number_of(file, at, reading, renaming);
        if (cob_opcodes[opcode].operands == COB_NUMBER)
            statement.loose = mix(statement.loose, word_of(opcode, number));
        else
            operators += mix(1, opcode);
        more = cob_opcodes[opcode].pushes;
        if (at < constant.end)
            continue;
        if (opcode == COB_PUSH_CONSTANT && (constant = cob_constant_at(file, at)).end > at + 1)
            number = cob_constant_value(file, constant, reading);
        statement.exact = join_trees(heap, &stack, instruction, number);
    }
    statement.loose = mix(statement.loose, operators);
    statement.end = at;
    VECTOR_FREE(heap, &stack);
    return statement;
}
