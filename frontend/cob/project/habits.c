/* Compilers differ in what they make of `x * 1.5` and `7 / 2 * 2`, and Scriptor does not group every
 * expression by its own table. A statement that is found whole in the existing .cob shows what was done. */
#include "frontend/cob/project/previous.h"

/* The first is used where nothing shows another. */
static const struct {
    bool nearest, folds_reals;
} habits[] = {{true, false}, {false, false}, {true, true}};

enum {
    HABIT_COUNT = COUNT_OF(habits)
};

/* A statement of the source that compilers may disagree on. */
typedef struct Doubt {
    CobStatement by_habit[HABIT_COUNT];
    CobOpcode last;
} Doubt;

typedef VECTOR(Doubt) Doubts;

static void adopt(BosReading *reading, uint32_t habit)
{
    reading->scales[BOS_DECIMAL] = (BosScale){1, 1, habits[habit].nearest};
    reading->folds_reals = habits[habit].folds_reals;
}

static Doubts gather_doubts(const CobFile *file, BosReading reading)
{
    Doubts doubts = {0};
    bool doubtful = false, scaled = false;
    for (uint32_t at = 0, start = 0; at < file->code.count; at++) {
        const CobInstruction *instruction = &file->code.items[at];
        const BosLiteral *literal = bos_literal_of(&reading, instruction);
        bool computes = cob_opcodes[instruction->opcode].pushes && cob_pops(instruction) == 2;
        scaled |= literal != NULL;
        doubtful |= instruction->second == BOS_DISPUTED || instruction->opcode == COB_DIVIDE ||
                    (literal && literal->measure == BOS_DECIMAL) || (scaled && computes);
        if (cob_opcodes[instruction->opcode].pushes)
            continue;
        if (doubtful) {
            Doubt doubt = {.last = instruction->opcode};
            bool differs = false;
            for (uint32_t habit = 0; habit < HABIT_COUNT; habit++) {
                adopt(&reading, habit);
                doubt.by_habit[habit] = cob_read_statement(file, start, &reading, NULL);
                differs |= doubt.by_habit[habit].exact != doubt.by_habit[0].exact;
            }
            if (differs || doubt.by_habit[0].grouping)
                VECTOR_PUSH(file->compilation->heap, &doubts, doubt);
        }
        start = at + 1;
        doubtful = scaled = false;
    }
    return doubts;
}

/* Of the old statements, only those that end as some doubt does can match one. */
static Map hash_statements(Heap *heap, const CobFile *old, const Doubts *doubts)
{
    bool wanted[COB_OPCODE_COUNT] = {0};
    VECTOR_EACH (const Doubt, doubt, doubts)
        wanted[doubt->last] = true;
    Map hashes = {0};
    for (uint32_t at = 0, start = 0; at < old->code.count; at++) {
        CobOpcode opcode = old->code.items[at].opcode;
        if (wanted[opcode]) {
            CobStatement statement = cob_read_statement(old, start, NULL, NULL);
            map_add(heap, &hashes, MAP_KEY(statement.exact), NULL);
            map_add(heap, &hashes, MAP_KEY(statement.loose), NULL);
        }
        start = cob_opcodes[opcode].pushes ? start : at + 1;
    }
    return hashes;
}

static bool holds(const Map *hashes, uint64_t hash)
{
    return map_find(hashes, MAP_KEY(hash)) != NULL;
}

static void report_grouping(CobFile *file, const char *path, const CobInstruction *disputed)
{
    const char *example = "operators bind as in C, and Scriptor can make a && b == 1 || c into "
                          "a && (b == 1 || c), or a - b * c + d into a - (b * c + d)";
    if (disputed->opcode == COB_AND)
        example = "a || b && c is a || (b && c), and Scriptor can make it (a || b) && c";
    else if (disputed->opcode == COB_GET_VALUE)
        example = "'get' takes one term, and Scriptor gives it the rest of the expression";
    cob_report(file, SEVERITY_WARNING, "cob-grouping", disputed->spot,
               "'%s' groups this differently, so a rebuilt unit may behave differently: here %s; add "
               "brackets to say which is meant",
               path, example);
}

static void report_decimal(CobFile *file, const BosLiteral *decimal, BosScale scale)
{
    cob_report(file, SEVERITY_WARNING, "cob-decimal", decimal->spot,
               "scripts have only whole numbers, and this is taken as %d; compilers disagree on it, and no "
               "existing .cob shows which was used, so write whole numbers, as in x * 3 / 2",
               (int32_t)(uint32_t)bos_scale_number(decimal->number, scale));
}

void bos_match_habits(CobFile *file, const CobPrevious *previous, BosReading *reading)
{
    Heap *heap = file->compilation->heap;
    Doubts doubts = gather_doubts(file, *reading);
    Map hashes = doubts.count ? hash_statements(heap, &previous->file, &doubts) : (Map){0};
    uint32_t votes[HABIT_COUNT] = {0}, best = 0;
    for (uint32_t habit = 0; habit < HABIT_COUNT; habit++) {
        VECTOR_EACH (const Doubt, doubt, &doubts)
            votes[habit] += holds(&hashes, doubt->by_habit[habit].exact);
        best = votes[habit] > votes[best] ? habit : best;
    }
    adopt(reading, best);
    VECTOR_EACH (const Doubt, doubt, &doubts) {
        const CobStatement *statement = &doubt->by_habit[best];
        if (holds(&hashes, statement->exact))
            continue;
        bool undecided = false;
        for (uint32_t habit = 0; habit < HABIT_COUNT; habit++)
            undecided |= votes[habit] == votes[best] && doubt->by_habit[habit].exact != statement->exact;
        if (statement->grouping && holds(&hashes, statement->loose))
            report_grouping(file, previous->binary.path, statement->grouping);
        else if (statement->decimal && undecided)
            report_decimal(file, statement->decimal, reading->scales[BOS_DECIMAL]);
    }
    map_free(heap, &hashes);
    VECTOR_FREE(heap, &doubts);
}
