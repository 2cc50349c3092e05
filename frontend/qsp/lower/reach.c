/* What a call may do to its caller's variables. Only so much of the game is read to find out, so that
 * lowering one location costs no more in a large game; past that, a call may do anything. */
#include "frontend/qsp/catalogue.h"

enum {
    LONGEST_SHORT_TEXT = 16 * 1024,
    MOST_UNITS_FOLLOWED = 24 * 1024,
    MOST_ROUTINES_FOLLOWED = 64,
    NAME_BITS = 256
};

const QspReach qsp_any_reach = {{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}, true, true};

typedef struct Search {
    QspRoutine *found[MOST_ROUTINES_FOLLOWED];
    uint32_t count;
    size_t units;
} Search;

static size_t length_of(const QspRoutine *routine)
{
    return routine->listing ? routine->listing->length : routine->code.text.length;
}

bool qsp_is_short(const QspRoutine *routine)
{
    return length_of(routine) <= LONGEST_SHORT_TEXT;
}

/* Gives false if there is no room for it. */
static bool add_to_search(Search *search, QspRoutine *routine)
{
    for (uint32_t i = 0; i < search->count; i++)
        if (search->found[i] == routine)
            return true;
    search->units += length_of(routine);
    if (search->count == MOST_ROUTINES_FOLLOWED || search->units > MOST_UNITS_FOLLOWED)
        return false;
    search->found[search->count++] = routine;
    return true;
}

static QspReach follow_calls(QspUnit *unit, QspRoutine *first)
{
    Search search = {0};
    QspReach reach = {0};
    if (!add_to_search(&search, first))
        return qsp_any_reach;
    for (uint32_t i = 0; i < search.count; i++) {
        QspRoutine *routine = search.found[i];
        qsp_summarise(unit, routine);
        if (routine->own_reach.clears)
            return qsp_any_reach;
        reach.leaves |= routine->own_reach.leaves;
        for (size_t word = 0; word < COUNT_OF(reach.names); word++)
            reach.names[word] |= routine->own_reach.names[word];
        VECTOR_EACH (QspRoutine *, callee, &routine->callees)
            if (!add_to_search(&search, *callee))
                return qsp_any_reach;
    }
    return reach;
}

const QspReach *qsp_reach(QspUnit *unit, QspRoutine *callee)
{
    if (!callee)
        return &qsp_any_reach;
    if (!callee->knows_reach)
        callee->reach = follow_calls(unit, callee);
    callee->knows_reach = true;
    return &callee->reach;
}

static void place_locals(QspUnit *unit, const QspRoutine *routine)
{
    uint32_t last_reached[NAME_BITS] = {0};
    for (uint32_t i = 0; i < routine->sightings.count; i++) {
        const QspSighting *sighting = &routine->sightings.items[i];
        QspLocal *local = sighting->ended;
        if (local) {
            bool reached = last_reached[local->name->bit] > local->since;
            local->in_table |= reached && local->unsharable;
            local->shared = reached && !local->in_table;
            continue;
        }
        const QspReach *reach = qsp_reach(unit, sighting->callee);
        for (size_t word = 0; word < COUNT_OF(reach->names); word++)
            for (uint64_t bits = reach->names[word]; bits; bits &= bits - 1)
                last_reached[64 * word + (size_t)__builtin_ctzll(bits)] = i + 1;
    }
}

void qsp_analyse_routine(QspUnit *unit, QspRoutine *routine)
{
    if (routine->analysed)
        return;
    routine->analysed = true;
    qsp_summarise(unit, routine);
    VECTOR_EACH (QspRoutine *, callee, &routine->callees)
        if (qsp_is_short(*callee))
            qsp_summarise(unit, *callee);
    if (routine->sightings.count)
        place_locals(unit, routine);
}
