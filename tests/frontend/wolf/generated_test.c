/* Random programs of 変数操作, branches and loops, against a model of the arithmetic written straight from
 * the manual. */
#include "frontend/wolf/command.h"
#include "tests/support/command.h"

#include <stdlib.h>

enum {
    VARIABLES = 6,
    STATEMENTS = 400,
    PROGRAMS = 12
};

typedef struct Operand {
    bool is_variable, indirect;
    int32_t number; /* the constant, or which V */
} Operand;

typedef struct Statement {
    int target, assignment, operation;
    bool limited, real;
    Operand a, b;
} Statement;

typedef struct Generator {
    Heap *heap;
    uint64_t seed;
    Buffer text, expected;
    int32_t values[VARIABLES];
} Generator;

static int below(Generator *generator, size_t limit)
{
    generator->seed = generator->seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((generator->seed >> 33) % limit);
}

static Operand random_operand(Generator *generator)
{
    static const int32_t constants[] = {0,  0,   1,      -1,      2,     3,          -7,
                                        31, 100, 999999, -999999, 65536, 1500000000, INT32_MIN};
    if (below(generator, 2))
        return (Operand){.number = constants[below(generator, COUNT_OF(constants))]};
    return (Operand){true, below(generator, 8) == 0, below(generator, VARIABLES)};
}

/* CSelf10 onward point at V0 onward. */
static const char *spelling(Generator *generator, Operand operand)
{
    const char *form = !operand.is_variable ? "" : operand.indirect ? "V[CSelf1" : "V";
    return slice_format(generator->heap, "%s%d%s", form, operand.number,
                        !operand.is_variable ? ""
                        : operand.indirect   ? "]"
                                             : "[a[1]]")
        .bytes;
}

static int64_t value_of(const Generator *generator, Operand operand)
{
    return operand.is_variable ? generator->values[operand.number] : operand.number;
}

static bool is_plain(Operand operand)
{
    return !operand.indirect && operand.number < 1000000;
}

static int64_t wrapped(int64_t value)
{
    return (int32_t)(uint32_t)(uint64_t)value;
}

static int64_t combine(int operation, int64_t a, int64_t b)
{
    switch (operation) {
    case WOLF_PLUS:
        return a + b;
    case WOLF_MINUS:
        return a - b;
    case WOLF_TIMES:
        /* Past any limit either way, without overflowing here. */
        return llabs(b) > -(int64_t)INT32_MIN && llabs(a) > 1
                   ? (a < 0) == (b < 0) ? INT64_MAX / 2 : INT64_MIN / 2
                   : a * b;
    case WOLF_OVER:
        return a / (b ? b : 1);
    case WOLF_MODULO:
        return a % (b ? b : 1);
    case WOLF_BIT_OR:
        return a | b;
    case WOLF_BIT_XOR:
        return a ^ b;
    default:
        return a & b;
    }
}

static void execute(Generator *generator, const Statement *statement)
{
    bool wraps = !statement->limited && !statement->real && is_plain(statement->a) && is_plain(statement->b);
    int64_t limit = statement->limited ? 999999 : 2000000000;
    int64_t old = generator->values[statement->target];
    int64_t a = value_of(generator, statement->a);
    int64_t b = value_of(generator, statement->b);
    bool fraction = statement->real && statement->operation == WOLF_OVER && b != 0;
    int64_t right = combine(statement->operation, a, b);
    int64_t result = right = wraps ? wrapped(right) : right;
    int operation = statement->assignment - WOLF_ASSIGN_ADD;
    if (statement->assignment == WOLF_ASSIGN_RAISE || statement->assignment == WOLF_ASSIGN_LOWER)
        result = (old > right) == (statement->assignment == WOLF_ASSIGN_RAISE) ? old : right;
    else if (statement->assignment == WOLF_ASSIGN_ABSOLUTE)
        result = llabs(right);
    else if (fraction && operation == WOLF_TIMES)
        result = old * a / b;
    else if (fraction && operation == WOLF_OVER)
        result = a ? old * b / a : old;
    else if (statement->assignment != WOLF_ASSIGN)
        result = fraction ? combine(operation, old * b, a) / b : combine(operation, old, right);
    generator->values[statement->target] = (int32_t)(wraps             ? wrapped(result)
                                                     : result > limit  ? limit
                                                     : result < -limit ? -limit
                                                                       : result);
}

static Statement add_statement(Generator *generator)
{
    static const char *const assignments[] = {
        "=", "+=", "-=", "*=", "/=", "%=", "引上げ=", "上限=", "絶対値="};
    static const char *const operations[] = {
        "+", "-", "*", "/", "%", "ﾋﾞｯﾄ積", NULL, "ﾋﾞｯﾄ和", "排他ﾋﾞｯﾄ(XOR)"};
    Statement statement = {.target = below(generator, VARIABLES)};
    statement.assignment = below(generator, COUNT_OF(assignments));
    statement.operation = below(generator, COUNT_OF(operations));
    statement.operation = operations[statement.operation] ? statement.operation : WOLF_OVER;
    statement.limited = below(generator, 8) == 0;
    statement.real = below(generator, 3) == 0;
    statement.a = random_operand(generator);
    statement.b = random_operand(generator);
    const char *flags = statement.limited ? statement.real ? "[リ実]" : "[リ]" : statement.real ? "[実]" : "";
    buffer_format(generator->heap, &generator->text, "■変数操作: %s V%d[] %s %s %s %s\n", flags,
                  statement.target, assignments[statement.assignment], spelling(generator, statement.a),
                  operations[statement.operation], spelling(generator, statement.b));
    return statement;
}

/* A counted loop around a branch with two arms. */
static void add_block(Generator *generator)
{
    int turns = below(generator, 4);
    Operand left = {true, false, below(generator, VARIABLES)};
    int32_t right = below(generator, 5) - 2;
    buffer_format(
        generator->heap, &generator->text,
        "■回数付きループ [ %d ]回\n■条件分岐(数値): 【1】 %s が %d 以上\n-◇分岐： 【1】 [ ]の場合↓\n", turns,
        spelling(generator, left), right);
    Statement first = add_statement(generator);
    buffer_append(generator->heap, &generator->text, SLICE("-◇上記以外\n"));
    Statement second = add_statement(generator);
    buffer_append(generator->heap, &generator->text, SLICE("◇分岐終了◇\n◇ループここまで◇◇\n"));
    while (turns-- > 0)
        execute(generator, value_of(generator, left) >= right ? &first : &second);
}

static void generate(Generator *generator)
{
    for (int i = 0; i < VARIABLES; i++)
        buffer_format(generator->heap, &generator->text, "■変数操作: CSelf1%d = 2000000 + %d\n", i, i);
    for (int i = 0; i < STATEMENTS; i++) {
        Statement statement = add_statement(generator);
        execute(generator, &statement);
        buffer_format(generator->heap, &generator->text, "■文章:%d \\v[%d]\n", i, statement.target);
        buffer_format(generator->heap, &generator->expected, "%d %d\n", i,
                      generator->values[statement.target]);
        if (below(generator, 4) == 0)
            add_block(generator);
    }
}

Test(wolf_generated, arithmetic_agrees_with_the_manual_at_each_level)
{
    Scratch scratch = scratch_begin();
    for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
        Generator generator = {.heap = scratch.heap, .seed = seed};
        generate(&generator);
        scratch_write_bytes(&scratch, "main.wolf", buffer_slice(&generator.text));
        const char *expected = buffer_finish(scratch.heap, &generator.expected).bytes;
        Outcome outcomes[] = {MODVM(&scratch, "run", "main.wolf", "-O2"),
                              MODVM(&scratch, "run", "main.wolf", "-O0")};
        for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
            size_t same = 0;
            while (expected[same] && expected[same] == outcomes[i].out[same])
                same++;
            size_t from = same > 20 ? same - 20 : 0;
            cr_assert(strcmp(outcomes[i].out, expected) == 0, "seed %d: '%.50s' where '%.50s' is right; %s",
                      (int)seed, outcomes[i].out + from, expected + from, outcomes[i].err);
        }
    }
    scratch_end(&scratch);
}
