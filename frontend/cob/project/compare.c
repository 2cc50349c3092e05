/* Whether a rebuilt unit behaves as its existing .cob does.
 *
 * The two are walked side by side from each script's start, a statement at a time, through jumps and calls.
 * So the layout of the code, its dead parts, the order of scripts and statics, and the folding of constants
 * make no difference. */
#include "frontend/cob/project/previous.h"

enum {
    NEW,
    OLD,
    SIDES,
    MOST_VISITS = 8 /* for each instruction of the two files */
};

typedef struct Pair {
    uint32_t at[SIDES];
} Pair;

typedef struct Comparison {
    Heap *heap;
    const CobFile *files[SIDES];
    CobRenaming statics[SIDES];
    const CobScript **owners; /* of each new instruction */
    bool *reads_locals;       /* by new script */
    VECTOR(Pair) pending;
    Map visited; /* the pairs that a jump or a call leads to */
    uint64_t steps_left;
} Comparison;

static bool is_opcode(const CobFile *file, uint32_t at, CobOpcode opcode)
{
    return at < file->code.count && file->code.items[at].opcode == opcode;
}

/* Scriptor pushes the 0 of a bare `return` by making a local. */
static bool returns_zero(const CobFile *file, uint32_t at)
{
    return is_opcode(file, at + 1, COB_RETURN) &&
           (is_opcode(file, at, COB_MAKE_LOCALS) ||
            (is_opcode(file, at, COB_PUSH_CONSTANT) && file->code.items[at].first == 0));
}

/* Goes past all that has no effect, to the next statement. */
static uint32_t settle(Comparison *comparison, const CobFile *file, uint32_t at)
{
    for (; at < file->code.count && comparison->steps_left && !returns_zero(file, at);
         comparison->steps_left--) {
        const CobInstruction *instruction = &file->code.items[at];
        if (instruction->opcode == COB_JUMP)
            at = (uint32_t)instruction->first;
        else if (instruction->opcode == COB_MAKE_LOCALS)
            at++;
        else
            break;
    }
    return at;
}

static void visit(Comparison *comparison, uint32_t new_at, uint32_t old_at)
{
    Pair pair = {{new_at, old_at}};
    bool added;
    map_add(comparison->heap, &comparison->visited, MAP_KEY(pair), &added);
    if (added)
        VECTOR_PUSH(comparison->heap, &comparison->pending, pair);
}

/* Compares the inline operands of two instructions with one opcode, and visits where they lead. */
static bool match_operands(Comparison *comparison, const CobInstruction *fresh, const CobInstruction *old)
{
    const CobFile *file = comparison->files[NEW], *old_file = comparison->files[OLD];
    CobOperands operands = cob_opcodes[fresh->opcode].operands;
    if (fresh->opcode == COB_JUMP_IF_ZERO) {
        visit(comparison, (uint32_t)fresh->first, (uint32_t)old->first);
    } else if (operands == COB_COUNTED) {
        const CobScript *script = &file->scripts.items[fresh->first];
        const CobScript *old_script = &old_file->scripts.items[old->first];
        if (cob_calls_lua(file, (uint32_t)fresh->first) || cob_calls_lua(old_file, (uint32_t)old->first))
            return slice_equal(script->name, old_script->name) && fresh->second == old->second;
        visit(comparison, script->start, old_script->start);
        return fresh->second == old->second;
    } else if (fresh->opcode == COB_PLAY_SOUND) {
        return slice_equal(cob_show_name(file, file->sounds.items[fresh->first]),
                           old_file->sounds.items[old->first]);
    } else if (operands == COB_PIECE || operands == COB_PIECE_AXIS) {
        return fresh->first == old->first && fresh->second == old->second;
    }
    return true;
}

/* NULL past the end of the code. */
static const CobScript *script_at(const CobFile *file, uint32_t at)
{
    VECTOR_EACH (const CobScript, script, &file->scripts)
        if (script->start <= at && at < script->end)
            return script;
    return NULL;
}

/* The game reads the parameters of these back. */
static bool answers_in_parameters(Slice name)
{
    static const char *const beginnings[] = {"Query",     "AimFrom",   "Killed",
                                             "SweetSpot", "BlockShot", "TargetWeight"};
    for (size_t i = 0; i < COUNT_OF(beginnings); i++)
        if (slice_starts_with(name, slice_of(beginnings[i])))
            return true;
    return false;
}

/* Whether the old code, like the new script that returns here, has nothing left to do that the game can see.
 * Scriptor's scripts often run on into one such as QueryPrimary, which only sets a local. */
static bool ends_unseen(Comparison *comparison, const CobScript *script, uint32_t at)
{
    const CobFile *old = comparison->files[OLD];
    while (!answers_in_parameters(script->name) && is_opcode(old, at + 1, COB_POP_LOCAL) &&
           (is_opcode(old, at, COB_PUSH_CONSTANT) || is_opcode(old, at, COB_PUSH_STATIC)) &&
           comparison->steps_left) {
        comparison->steps_left--;
        at = settle(comparison, old, at + 2);
    }
    return returns_zero(old, at);
}

/* Most statements are alike word for word, which is quicker to see than their hashes. Statics have to be
 * renamed, so they are left to those. */
static bool read_twins(const Comparison *comparison, Pair pair, CobStatement *statements)
{
    const CobFile *file = comparison->files[NEW], *old = comparison->files[OLD];
    for (;; pair.at[NEW]++, pair.at[OLD]++) {
        const CobInstruction *fresh = &file->code.items[pair.at[NEW]];
        CobOpcode opcode = fresh->opcode;
        if (!is_opcode(old, pair.at[OLD], opcode) || opcode == COB_PUSH_STATIC || opcode == COB_POP_STATIC ||
            (cob_opcodes[opcode].operands == COB_NUMBER && opcode != COB_JUMP_IF_ZERO &&
             fresh->first != old->code.items[pair.at[OLD]].first))
            return false;
        if (!cob_opcodes[opcode].pushes)
            break;
    }
    for (int side = 0; side < SIDES; side++)
        statements[side] = (CobStatement){.end = pair.at[side] + 1};
    return true;
}

/* Follows one path. False where the two differ, and then `pair` is that place. */
static bool walk(Comparison *comparison, Pair *pair)
{
    for (;;) {
        bool ends[SIDES], ended = false;
        for (int side = 0; side < SIDES; side++) {
            const CobFile *file = comparison->files[side];
            pair->at[side] = settle(comparison, file, pair->at[side]);
            ends[side] = returns_zero(file, pair->at[side]);
            ended |= ends[side] || pair->at[side] == file->code.count;
        }
        /* Scriptor discards a value too many after play-sound, and that is one of the script's locals. */
        const CobScript *script = comparison->owners[pair->at[NEW]];
        if (is_opcode(comparison->files[OLD], pair->at[OLD], COB_DISCARD) && comparison->steps_left) {
            if (!ends[NEW] && comparison->reads_locals[script - comparison->files[NEW]->scripts.items])
                return false;
            comparison->steps_left--;
            pair->at[OLD]++;
            continue;
        }
        if (ended)
            return ends[NEW] && ends_unseen(comparison, script, pair->at[OLD]);
        CobStatement statements[SIDES];
        bool are_twins = read_twins(comparison, *pair, statements);
        for (int side = 0; side < SIDES && !are_twins; side++)
            statements[side] =
                cob_read_statement(comparison->files[side], pair->at[side], NULL, &comparison->statics[side]);
        const CobInstruction *last = &comparison->files[NEW]->code.items[statements[NEW].end - 1];
        const CobInstruction *old_last = &comparison->files[OLD]->code.items[statements[OLD].end - 1];
        uint64_t length = statements[NEW].end - pair->at[NEW] + statements[OLD].end - pair->at[OLD];
        if (length > comparison->steps_left || statements[NEW].exact != statements[OLD].exact ||
            last->opcode != old_last->opcode || !match_operands(comparison, last, old_last))
            return false;
        comparison->steps_left -= length;
        if (cob_leaves(comparison->files[NEW], last->opcode))
            return true;
        *pair = (Pair){{statements[NEW].end, statements[OLD].end}};
        if (last->opcode == COB_JUMP_IF_ZERO) {
            visit(comparison, pair->at[NEW], pair->at[OLD]);
            return true;
        }
    }
}

/* Where two statements differ first in a constant, says how, and moves `pair` there. Else NULL. */
static const char *explain_constant(const Comparison *comparison, Pair *pair)
{
    const CobFile *file = comparison->files[NEW], *old = comparison->files[OLD];
    const CobInstruction *last =
        &file->code.items[cob_read_statement(file, pair->at[NEW], NULL, NULL).end - 1];
    if (!is_opcode(old, cob_read_statement(old, pair->at[OLD], NULL, NULL).end - 1, last->opcode))
        return NULL;
    for (Pair next = *pair; next.at[NEW] < file->code.count;) {
        CobOpcode opcode = file->code.items[next.at[NEW]].opcode;
        if (!is_opcode(old, next.at[OLD], opcode) || !cob_opcodes[opcode].pushes)
            break;
        if (opcode != COB_PUSH_CONSTANT) {
            next = (Pair){{next.at[NEW] + 1, next.at[OLD] + 1}};
            continue;
        }
        CobConstant fresh = cob_constant_at(file, next.at[NEW]), was = cob_constant_at(old, next.at[OLD]);
        int32_t value = cob_constant_value(file, fresh, NULL), old_value = cob_constant_value(old, was, NULL);
        if (value != old_value) {
            *pair = next;
            return slice_format(comparison->heap, "it has %d where this is %d", old_value, value).bytes;
        }
        next = (Pair){{fresh.end, was.end}};
    }
    return NULL;
}

static const char *explain(const Comparison *comparison, Pair *pair)
{
    const CobFile *file = comparison->files[NEW], *old = comparison->files[OLD];
    const CobScript *script = comparison->owners[pair->at[NEW]], *old_script = script_at(old, pair->at[OLD]);
    if (!old_script)
        return "it runs past the end of its code here";
    if (returns_zero(file, pair->at[NEW]) && !slice_equal_caseless(script->name, old_script->name))
        return slice_format(comparison->heap, "it does not return here, but runs on into '%.*s'",
                            SLICE_FORMAT(old_script->name))
            .bytes;
    if (is_opcode(old, pair->at[OLD], COB_DISCARD))
        return "it loses one of this script's locals just before this, as Scriptor's play-sound does";
    const char *constant = explain_constant(comparison, pair);
    return constant ? constant : "it has other code here";
}

/* Not by cob_report(), whose limit could hide it. */
static bool report(CobFile *file, const CobPrevious *previous, CobSpot spot, const char *how)
{
    diagnose(
        &file->compilation->diagnostics, SEVERITY_WARNING, "cob-rebuild-differs", cob_site(file, spot),
        "the rebuilt unit does not behave as '%s' does: %s; unless you changed the source, that file was "
        "built from another version of it, or by other rules",
        previous->binary.path, how);
    return true;
}

/* Of two with one name, TA finds the first and Spring the last. */
static Map name_scripts(Heap *heap, const CobFile *file)
{
    Map names = {0};
    VECTOR_EACH (CobScript, script, &file->scripts) {
        MapEntry *entry = map_add(heap, &names, script->name, NULL);
        if (!entry->pointer || file->engine == COB_SPRING)
            entry->pointer = script;
    }
    return names;
}

/* A script may give the game a piece's number, so the same number must be the same piece. */
static const char *compare_pieces(Heap *heap, const CobFile *file, const CobFile *old)
{
    for (uint32_t i = 0; i < file->pieces.count && i < old->pieces.count; i++)
        if (!slice_equal_caseless(file->pieces.items[i], old->pieces.items[i]))
            return slice_format(heap, "its piece %u is '%.*s', and not '%.*s'", i,
                                SLICE_FORMAT(old->pieces.items[i]), SLICE_FORMAT(file->pieces.items[i]))
                .bytes;
    if (file->pieces.count == old->pieces.count)
        return NULL;
    return slice_format(heap, "it has %u pieces, and not %u", old->pieces.count, file->pieces.count).bytes;
}

static void survey_scripts(Comparison *comparison)
{
    const CobFile *file = comparison->files[NEW];
    comparison->owners = HEAP_ARRAY(comparison->heap, const CobScript *, file->code.count);
    comparison->reads_locals = HEAP_ARRAY(comparison->heap, bool, file->scripts.count);
    VECTOR_EACH (const CobScript, script, &file->scripts)
        for (uint32_t at = script->start; at < script->end; at++) {
            comparison->owners[at] = script;
            comparison->reads_locals[script - file->scripts.items] |= is_opcode(file, at, COB_PUSH_LOCAL);
        }
}

bool cob_report_difference(CobFile *file, const CobPrevious *previous, bool is_replaced)
{
    Heap *heap = file->compilation->heap;
    const CobFile *old = &previous->file;
    CobSpot whole = {.position =
                         compilation_file_position(file->compilation, file->compilation->program->name)};
    const char *fault =
        previous->damaged ? "it is damaged, or of another version" : compare_pieces(heap, file, old);
    if (fault)
        return report(file, previous, whole, fault);
    Comparison comparison = {
        .heap = heap,
        .files = {file, old},
        .statics = {{HEAP_ARRAY(heap, uint32_t, file->statics.count), 0},
                    {HEAP_ARRAY(heap, uint32_t, old->statics.count), 0}},
        .steps_left = MOST_VISITS * ((uint64_t)file->code.count + old->code.count + old->scripts.count)};
    survey_scripts(&comparison);
    Map names = name_scripts(heap, file), old_names = name_scripts(heap, old);
    VECTOR_EACH (const MapEntry, name, &names.entries) {
        const CobScript *script = name->pointer;
        const MapEntry *twin = map_find(&old_names, name->key);
        if (!twin)
            return report(file, previous, script->spot, "it has no script of this name");
        visit(&comparison, script->start, ((const CobScript *)twin->pointer)->start);
        while (comparison.pending.count) {
            Pair pair = VECTOR_POP(&comparison.pending);
            if (walk(&comparison, &pair))
                continue;
            const char *how = explain(&comparison, &pair);
            return report(file, previous, file->code.items[pair.at[NEW]].spot, how);
        }
    }
    /* The loss of a replaced file's scripts has a warning of its own. */
    VECTOR_EACH (const MapEntry, name, &old_names.entries)
        if (!is_replaced && !map_find(&names, name->key))
            return report(file, previous, whole,
                          slice_format(heap, "it also has a script '%.*s'", SLICE_FORMAT(name->key)).bytes);
    return false;
}
