/* Choosing a unit's scales.
 *
 * The scale was a setting of the compiler and is recorded nowhere, and mods mix scales file by file. So the
 * unit's existing .cob is the evidence: the right scale turns the source's literals into constants that the
 * .cob holds. Nearly always it is one of two, but released units also have 81920, and 66536 by a slip. */
#include "frontend/cob/read/literal.h"

enum {
    IN_PLACE_SCORE = 3,
    MOST_GUESSES = 12,
    FINE = 1 << 16 /* a scale at which a literal keeps enough digits to divide by */
};

/* TA's, then Spring's. */
static const BosScale usual_scales[BOS_MEASURE_COUNT][2] = {
    [BOS_DISTANCE] = {{163840, 1, false}, {65536, 1, true}},
    [BOS_ANGLE] = {{65536, 360, false}, {182, 1, true}},
};

/* 65536/360 cut short, as some mods were built: <180> is 32767, and a half turn back goes the other way. */
static const BosScale short_angle_scale = {1820444, 10000, false};

static const char *const scale_options[BOS_MEASURE_COUNT] = {"linear-scale", "angular-scale"};

/* A constant that is not 0, and the command that uses it: its opcode, axis and piece. 0 is any other use. */
typedef struct Use {
    int32_t value; /* in the source, the index of a literal */
    uint32_t place;
} Use;

typedef VECTOR(Use) Uses;

typedef struct Scaling {
    CobFile *file;
    const BosLiteral *literals;
    const char *old_path; /* NULL where the unit has no .cob */
    Uses old;
    Use *old_set; /* each of `old` at its place and at place 0; open addressing */
    size_t mask;
    bool old_moves; /* some piece, by a distance */
} Scaling;

typedef struct Votes {
    BosScale scale;
    uint32_t score;
    uint32_t in_place; /* literals found in their own commands */
    bool varied;       /* and not all of one size */
} Votes;

static Use *find_use(const Scaling *scaling, Use use)
{
    size_t slot = (size_t)(((uint64_t)use.place << 32 | (uint32_t)use.value) * 0x9E3779B97F4A7C15U >> 33);
    Use *found = NULL;
    /* A run of collisions that someone has arranged only loses evidence. */
    for (int step = 0; step < 64; step++) {
        found = &scaling->old_set[(slot + (size_t)step) & scaling->mask];
        if (found->value == 0 || (found->value == use.value && found->place == use.place))
            break;
    }
    return found;
}

/* A literal that is too large wraps there too. */
static bool old_has(const Scaling *scaling, int64_t scaled, uint32_t place)
{
    int32_t value = (int32_t)(uint32_t)scaled;
    return value != 0 && find_use(scaling, (Use){value, place})->value == value;
}

/* The piece goes by name, since others may have been added since. */
static uint32_t place_of(const CobFile *file, const CobInstruction *command)
{
    if (cob_opcodes[command->opcode].operands != COB_PIECE_AXIS ||
        (uint32_t)command->first >= file->pieces.count)
        return 0;
    Slice name = slice_cut(file->pieces.items[command->first], 64);
    uint32_t place = command->opcode * COB_COORDINATES + (uint32_t)command->second;
    for (size_t i = 0; i < name.length; i++)
        place = place * 31 + (uint8_t)ascii_lower(name.bytes[i]);
    return place | 1U << 31;
}

/* The constants of a .cob, or with `literals`, a source's literals of one measure. Last first. */
static Uses gather_uses(const CobFile *file, const BosLiteral *literals, BosMeasure measure)
{
    Uses uses = {0};
    uint32_t place = 0;
    for (uint32_t i = file->code.count; i-- > 0;) {
        const CobInstruction *instruction = &file->code.items[i];
        if (!cob_opcodes[instruction->opcode].pushes)
            place = place_of(file, instruction);
        if (instruction->opcode != COB_PUSH_CONSTANT)
            continue;
        const BosLiteral *literal =
            literals && instruction->second > 0 ? &literals[instruction->second - 1] : NULL;
        if (literal && literal->measure == measure &&
            bos_scale_number(literal->number, (BosScale){FINE, 1, false}))
            VECTOR_PUSH(file->compilation->heap, &uses, (Use){instruction->second - 1, place});
        else if (!literals && instruction->first)
            VECTOR_PUSH(file->compilation->heap, &uses, (Use){instruction->first, place});
    }
    return uses;
}

static void index_old(Scaling *scaling, const CobFile *old)
{
    scaling->old = gather_uses(old, NULL, BOS_DISTANCE);
    size_t size = 16;
    while (size < 3 * (size_t)scaling->old.count)
        size *= 2;
    scaling->old_set = HEAP_ARRAY(old->compilation->heap, Use, size);
    scaling->mask = size - 1;
    VECTOR_EACH (const Use, use, &scaling->old) {
        *find_use(scaling, *use) = *use;
        *find_use(scaling, (Use){use->value, 0}) = (Use){use->value, 0};
    }
    for (uint32_t i = 1; i < old->code.count; i++) {
        const CobInstruction *command = &old->code.items[i];
        bool to_zero = command[-1].opcode == COB_PUSH_CONSTANT && command[-1].first == 0;
        scaling->old_moves |= (command->opcode == COB_MOVE || command->opcode == COB_MOVE_NOW) && !to_zero;
    }
}

static Votes count_votes(const Scaling *scaling, const Uses *uses, BosScale scale)
{
    Votes votes = {.scale = scale};
    int64_t first = 0;
    VECTOR_EACH (const Use, use, uses) {
        int64_t value = bos_scale_number(scaling->literals[use->value].number, scale);
        if (use->place && old_has(scaling, value, use->place)) {
            votes.score += IN_PLACE_SCORE;
            votes.varied |= votes.in_place++ && value != first && value != -first;
            first = value;
        } else {
            votes.score += old_has(scaling, value, 0);
        }
    }
    return votes;
}

/* With the rounding that fits best. */
static Votes try_scale(const Scaling *scaling, const Uses *uses, BosScale scale)
{
    Votes votes = count_votes(scaling, uses, scale);
    if (votes.in_place == uses->count)
        return votes;
    scale.nearest = !scale.nearest;
    Votes other = count_votes(scaling, uses, scale);
    return other.score > votes.score ? other : votes;
}

static uint32_t count_placed(const Uses *uses)
{
    uint32_t count = 0;
    VECTOR_EACH (const Use, use, uses)
        count += use->place != 0;
    return count;
}

/* Tries the ratios between some literals and the old constants of their commands. One literal fits any
 * constant, so a ratio counts only if it explains most of them, and more than one size. */
static Votes guess_scale(const Scaling *scaling, const Uses *uses, Votes best)
{
    uint32_t guesses = 0, placed = count_placed(uses);
    for (uint32_t i = 0; i < uses->count && best.in_place * 2 <= placed;
         i += 1 + uses->count / MOST_GUESSES) {
        Use use = uses->items[i];
        double literal = (double)bos_scale_number(scaling->literals[use.value].number,
                                                  (BosScale){BOS_LARGEST_SCALE, 1, true});
        VECTOR_EACH (const Use, old, &scaling->old) {
            double ratio =
                use.place && old->place == use.place ? old->value / literal * BOS_LARGEST_SCALE : 0;
            if (ratio < 1 || ratio >= BOS_LARGEST_SCALE || guesses++ >= MOST_GUESSES * MOST_GUESSES)
                continue;
            Votes votes = try_scale(scaling, uses, (BosScale){(uint32_t)(ratio + 0.5), 1, false});
            if (votes.varied && votes.in_place * 2 > placed && votes.score > best.score)
                best = votes;
        }
    }
    return best;
}

static void report_unknown_scale(const Scaling *scaling, Use use, BosScale assumed)
{
    CobFile *file = scaling->file;
    bool emitting = file->compilation->emit != NULL;
    cob_report(file, emitting ? SEVERITY_ERROR : SEVERITY_WARNING, "cob-unknown-scale",
               scaling->literals[use.value].spot,
               "'%s' is too unlike this source to tell its linear scale%s; give --linear-scale, usually "
               "163840 or 65536",
               scaling->old_path,
               emitting
                   ? ", and the wrong one would resize every movement"
                   : slice_format(file->compilation->heap, ", so %u is assumed", assumed.numerator).bytes);
}

static BosScale infer_scale(const Scaling *scaling, BosMeasure measure, int usual)
{
    Uses uses = gather_uses(scaling->file, scaling->literals, measure);
    BosScale other_scale = usual_scales[measure][!usual];
    other_scale.nearest = usual_scales[measure][usual].nearest;
    Votes votes = try_scale(scaling, &uses, usual_scales[measure][usual]);
    Votes other = try_scale(scaling, &uses, other_scale);
    Votes best = other.score > votes.score ? other : votes;
    if (measure == BOS_ANGLE && best.in_place < count_placed(&uses)) {
        Votes shortened = count_votes(scaling, &uses, short_angle_scale);
        best = shortened.in_place > best.in_place && shortened.score > best.score ? shortened : best;
    }
    if (measure != BOS_DISTANCE || uses.count == 0)
        return best.scale;
    best = guess_scale(scaling, &uses, best);
    if (best.score == votes.score && best.score == other.score && (scaling->old_moves || best.score))
        report_unknown_scale(scaling, VECTOR_LAST(&uses), best.scale);
    return best.scale;
}

static BosScale choose_scale(const Scaling *scaling, BosMeasure measure)
{
    Settings settings = scaling->file->compilation->settings;
    int usual = scaling->file->engine == COB_SPRING;
    BosScale scale = usual_scales[measure][usual];
    const char *given = settings_find(settings, scale_options[measure]);
    const char *rounding = settings_find(settings, "rounding");
    if (!(given && bos_read_scale(given, &scale)) && scaling->old_path)
        scale = infer_scale(scaling, measure, usual);
    if (rounding)
        scale.nearest = strcmp(rounding, "nearest") == 0;
    return scale;
}

void bos_scale_literals(CobFile *file, const BosLiteral *literals, const CobPrevious *previous)
{
    /* A damaged file may have had any scale. */
    Scaling scaling = {
        .file = file, .literals = literals, .old_path = previous->path, .old_moves = previous->damaged};
    if (previous->path)
        index_old(&scaling, &previous->file);
    BosScale scales[] = {choose_scale(&scaling, BOS_DISTANCE), choose_scale(&scaling, BOS_ANGLE)};
    VECTOR_EACH (CobInstruction, instruction, &file->code) {
        if (instruction->opcode != COB_PUSH_CONSTANT || instruction->second <= 0)
            continue;
        const BosLiteral *literal = &literals[instruction->second - 1];
        int64_t value = bos_scale_number(literal->number, scales[literal->measure]);
        instruction->first = (int32_t)(uint32_t)value;
        instruction->second = 0;
        if (value != instruction->first)
            cob_report(file, SEVERITY_WARNING, "cob-overflow", instruction->spot,
                       "this does not fit in 32 bits once it is scaled, and becomes %d", instruction->first);
    }
}
