/* Choosing a unit's scales.
 *
 * The scale was a setting of the compiler and is recorded nowhere, and mods mix scales file by file. So the
 * unit's existing .cob is the evidence: the right scale turns the source's literals into constants that the
 * .cob holds. Nearly always it is one of two, but released units also have 81920, and 66536 by a slip.
 *
 * Where a literal has a factor, as in `[4] * 50 / 100`, the .cob holds either the parts or their result. */
#include "frontend/cob/project/previous.h"

enum {
    IN_PLACE_SCORE = 3,
    MOST_GUESSES = 12,
    /* Bits of a place. */
    COMMAND_PLACE = 2,
    PART_PLACE = 1, /* for one number within a constant expression */
    FINE = 1 << 16  /* a scale at which a literal keeps enough digits to divide by */
};

#define HAS_PARTS INT32_MIN

/* TA's, then Spring's. */
static const BosScale usual_scales[BOS_MEASURE_COUNT][2] = {
    [BOS_DISTANCE] = {{163840, 1, false}, {65536, 1, true}},
    [BOS_ANGLE] = {{65536, 360, false}, {182, 1, true}},
};

/* 65536/360 cut short, as some mods were built: <180> is 32767, and a half turn back goes the other way. */
static const BosScale short_angle_scales[] = {{1820444, 10000, false}, {18204, 100, false}};

static const char *const scale_options[BOS_MEASURE_COUNT] = {"linear-scale", "angular-scale"};

/* A constant of the old file that is not 0, and the command that uses it: its opcode, axis and piece. Without
 * COMMAND_PLACE it is any use. */
typedef struct Known {
    int32_t value;
    uint32_t place;
} Known;

/* A constant of the source that depends on the scale. */
typedef struct Use {
    CobConstant constant;
    uint32_t place;
    const BosLiteral *literal;
} Use;

typedef VECTOR(Use) Uses;

typedef struct Scaling {
    CobFile *file;
    const CobPrevious *previous;
    BosReading *reading;
    BosMeasure measure; /* whose scale is being chosen */
    Uses uses;          /* of that measure */
    VECTOR(Known) old;
    Known *old_set; /* each of `old`, at its place and as any use; open addressing */
    size_t mask;
    bool old_moves; /* some piece, by a distance */
} Scaling;

typedef struct Votes {
    BosScale scale;
    uint32_t score;
    uint32_t in_place; /* literals found in their own commands */
    bool varied;       /* and not all of one size */
} Votes;

static Known *find_known(const Scaling *scaling, Known known)
{
    size_t slot = (size_t)(((uint64_t)known.place << 32 | (uint32_t)known.value) * 0x9E3779B97F4A7C15U >> 33);
    Known *found = NULL;
    /* A run of collisions that someone has arranged only loses evidence. */
    for (int step = 0; step < 64; step++) {
        found = &scaling->old_set[(slot + (size_t)step) & scaling->mask];
        if (found->value == 0 || (found->value == known.value && found->place == known.place))
            break;
    }
    return found;
}

static bool old_has(const Scaling *scaling, int32_t value, uint32_t place)
{
    return value != 0 && find_known(scaling, (Known){value, place})->value == value;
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
    return place << 2 | COMMAND_PLACE;
}

typedef void ConstantVisitor(Scaling *scaling, CobConstant constant, uint32_t place);

static void visit_constants(Scaling *scaling, const CobFile *file, ConstantVisitor *visit)
{
    const CobInstruction *code = file->code.items;
    for (uint32_t at = 0, command = 0; at < file->code.count; at = ++command) {
        while (command < file->code.count - 1 && cob_opcodes[code[command].opcode].pushes)
            command++;
        uint32_t place = at < command ? place_of(file, &code[command]) : 0;
        while (at < command) {
            if (code[at].opcode != COB_PUSH_CONSTANT) {
                at++;
                continue;
            }
            CobConstant constant = cob_constant_at(file, at);
            visit(scaling, constant, place);
            at = constant.end;
        }
    }
}

static void note_known(Scaling *scaling, int32_t value, uint32_t place)
{
    if (value)
        VECTOR_PUSH(scaling->file->compilation->heap, &scaling->old, (Known){value, place});
}

/* A command that kept the parts of a constant is marked with HAS_PARTS. */
static void note_old_constant(Scaling *scaling, CobConstant constant, uint32_t place)
{
    const CobFile *old = &scaling->previous->file;
    note_known(scaling, cob_constant_value(old, constant, NULL), place);
    if (constant.end == constant.start + 1)
        return;
    note_known(scaling, HAS_PARTS, place | PART_PLACE);
    for (uint32_t at = constant.start; at < constant.end; at++)
        note_known(scaling, old->code.items[at].first * (old->code.items[at].opcode == COB_PUSH_CONSTANT),
                   place | PART_PLACE);
}

/* The parts are better evidence where the old file has them, since they outlast an edit of the factor. */
static void note_use(Scaling *scaling, CobConstant constant, uint32_t place)
{
    bool by_parts = constant.end > constant.start + 1 && old_has(scaling, HAS_PARTS, place | PART_PLACE);
    for (uint32_t at = constant.start; at < constant.end; at++) {
        const BosLiteral *literal = bos_literal_of(scaling->reading, &scaling->file->code.items[at]);
        if (!literal || literal->measure != scaling->measure ||
            !bos_scale_number(literal->number, (BosScale){FINE, 1, false}))
            continue;
        Use use = {constant, place, literal};
        if (by_parts)
            use = (Use){{at, at + 1}, place | PART_PLACE, literal};
        VECTOR_PUSH(scaling->file->compilation->heap, &scaling->uses, use);
        if (!by_parts)
            break;
    }
}

static void index_old(Scaling *scaling, const CobFile *old)
{
    visit_constants(scaling, old, note_old_constant);
    size_t size = 16;
    while (size < 3 * (size_t)scaling->old.count)
        size *= 2;
    scaling->old_set = HEAP_ARRAY(old->compilation->heap, Known, size);
    scaling->mask = size - 1;
    VECTOR_EACH (const Known, known, &scaling->old) {
        Known anywhere = {known->value, known->place & PART_PLACE};
        *find_known(scaling, *known) = *known;
        *find_known(scaling, anywhere) = anywhere;
    }
    for (uint32_t i = 1; i < old->code.count; i++) {
        const CobInstruction *command = &old->code.items[i];
        bool to_zero = command[-1].opcode == COB_PUSH_CONSTANT && command[-1].first == 0;
        scaling->old_moves |= (command->opcode == COB_MOVE || command->opcode == COB_MOVE_NOW) && !to_zero;
    }
}

/* As the old file has it, if it does: that may have been worked out in integers or in floating point. */
static int32_t value_of(const Scaling *scaling, const Use *use, BosReading *reading)
{
    reading->folds_reals = false;
    int32_t value = cob_constant_value(scaling->file, use->constant, reading);
    if (use->constant.end == use->constant.start + 1 || old_has(scaling, value, use->place))
        return value;
    reading->folds_reals = true;
    return cob_constant_value(scaling->file, use->constant, reading);
}

static Votes count_votes(const Scaling *scaling, BosScale scale)
{
    Votes votes = {.scale = scale};
    BosReading reading = *scaling->reading;
    reading.scales[scaling->measure] = scale;
    int64_t first = 0;
    VECTOR_EACH (const Use, use, &scaling->uses) {
        int32_t value = value_of(scaling, use, &reading);
        if (use->place & COMMAND_PLACE && old_has(scaling, value, use->place)) {
            votes.score += IN_PLACE_SCORE;
            votes.varied |= votes.in_place++ && value != first && value != -first;
            first = value;
        } else {
            votes.score += old_has(scaling, value, use->place & PART_PLACE);
        }
    }
    return votes;
}

/* With the rounding that fits best. */
static Votes try_scale(const Scaling *scaling, BosScale scale)
{
    Votes votes = count_votes(scaling, scale);
    if (votes.in_place == scaling->uses.count)
        return votes;
    scale.nearest = !scale.nearest;
    Votes other = count_votes(scaling, scale);
    return other.score > votes.score ? other : votes;
}

static uint32_t count_placed(const Uses *uses)
{
    uint32_t count = 0;
    VECTOR_EACH (const Use, use, uses)
        count += (use->place & COMMAND_PLACE) != 0;
    return count;
}

/* Tries the ratios between some literals and the old constants of their commands. One literal fits any
 * constant, so a ratio counts only if it explains most of them, and more than one size. A literal with a
 * folded factor suggests none: an edit of the factor would be taken for a scale, and so undone. */
static Votes guess_scale(const Scaling *scaling, Votes best)
{
    const Uses *uses = &scaling->uses;
    uint32_t guesses = 0, placed = count_placed(uses);
    for (uint32_t i = 0; i < uses->count && best.in_place * 2 <= placed;
         i += 1 + uses->count / MOST_GUESSES) {
        Use use = uses->items[i];
        if (!(use.place & COMMAND_PLACE) || use.constant.end > use.constant.start + 1)
            continue;
        double literal = bos_real_number(use.literal->number);
        VECTOR_EACH (const Known, old, &scaling->old) {
            double ratio = old->place == use.place ? old->value / literal : 0;
            if (ratio < 1 || ratio >= BOS_LARGEST_SCALE || guesses++ >= MOST_GUESSES * MOST_GUESSES)
                continue;
            Votes votes = try_scale(scaling, (BosScale){(uint32_t)(ratio + 0.5), 1, false});
            if (votes.varied && votes.in_place * 2 > placed && votes.score > best.score)
                best = votes;
        }
    }
    return best;
}

static void report_unknown_scale(const Scaling *scaling, BosScale assumed)
{
    CobFile *file = scaling->file;
    bool emitting = file->compilation->emit != NULL;
    cob_report(file, emitting ? SEVERITY_ERROR : SEVERITY_WARNING, "cob-unknown-scale",
               scaling->uses.items[0].literal->spot,
               "'%s' is too unlike this source to tell its linear scale%s; give --linear-scale, usually "
               "163840 or 65536",
               scaling->previous->binary.path,
               emitting
                   ? ", and the wrong one would resize every movement"
                   : slice_format(file->compilation->heap, ", so %u is assumed", assumed.numerator).bytes);
}

static void report_hidden_scale(const Scaling *scaling, BosScale scale, BosScale usual)
{
    cob_report(scaling->file, SEVERITY_WARNING, "cob-scale-in-output", scaling->uses.items[0].literal->spot,
               "[1] stays %u, as in '%s', but run and test do not look there and take %u; put "
               "'linear-scale: %u' in modvm.yaml",
               scale.numerator, scaling->previous->binary.path, usual.numerator, scale.numerator);
}

static BosScale infer_scale(Scaling *scaling, int usual)
{
    BosMeasure measure = scaling->measure;
    scaling->uses.count = 0;
    visit_constants(scaling, scaling->file, note_use);
    BosScale usual_scale = usual_scales[measure][usual], other_scale = usual_scales[measure][!usual];
    other_scale.nearest = usual_scale.nearest;
    Votes votes = try_scale(scaling, usual_scale);
    if (measure == BOS_ANGLE && votes.in_place == scaling->uses.count)
        return votes.scale;
    Votes other = try_scale(scaling, other_scale);
    Votes best = other.score > votes.score ? other : votes;
    for (size_t i = 0; measure == BOS_ANGLE && i < COUNT_OF(short_angle_scales) &&
                       best.in_place < count_placed(&scaling->uses);
         i++) {
        Votes shortened = count_votes(scaling, short_angle_scales[i]);
        best = shortened.in_place > best.in_place && shortened.score > best.score ? shortened : best;
    }
    if (measure != BOS_DISTANCE || scaling->uses.count == 0)
        return best.scale;
    best = guess_scale(scaling, best);
    if (best.score == votes.score && best.score == other.score && (scaling->old_moves || best.score))
        report_unknown_scale(scaling, best.scale);
    else if (scaling->previous->only_in_output && best.scale.numerator != usual_scale.numerator)
        report_hidden_scale(scaling, best.scale, usual_scale);
    return best.scale;
}

static BosScale choose_scale(Scaling *scaling, int usual)
{
    Settings settings = scaling->file->compilation->settings;
    BosScale scale = usual_scales[scaling->measure][usual];
    const char *given = settings_find(settings, scale_options[scaling->measure]);
    const char *rounding = settings_find(settings, "rounding");
    if (!(given && bos_read_scale(given, &scale)) && scaling->old_set)
        scale = infer_scale(scaling, usual);
    if (rounding)
        scale.nearest = strcmp(rounding, "nearest") == 0;
    return scale;
}

void bos_choose_scales(CobFile *file, const CobPrevious *previous, BosReading *reading)
{
    /* A damaged file may have had any scale. */
    Scaling scaling = {
        .file = file, .previous = previous, .reading = reading, .old_moves = previous->damaged};
    if (previous->binary.path && reading->literals)
        index_old(&scaling, &previous->file);
    int usual = file->engine == COB_SPRING;
    reading->scales[BOS_ANGLE] = usual_scales[BOS_ANGLE][usual];
    reading->scales[BOS_DECIMAL] = (BosScale){1, 1, true};
    for (scaling.measure = BOS_DISTANCE; scaling.measure <= BOS_ANGLE; scaling.measure++)
        reading->scales[scaling.measure] = choose_scale(&scaling, usual);
}
