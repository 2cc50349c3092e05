/* Choosing a unit's scales.
 *
 * The scale was a setting of the compiler and is recorded nowhere, and mods mix scales file by file. So the
 * unit's existing .cob is the evidence: the right scale turns the source's literals into constants that the
 * .cob holds. */
#include "frontend/cob/literal.h"
#include "ir/base/path.h"

enum {
    CANDIDATES = 2, /* TA's, then Spring's */
    IN_PLACE_SCORE = 3
};

static const BosScale candidates[BOS_MEASURE_COUNT][CANDIDATES] = {
    [BOS_DISTANCE] = {{163840, 1, false}, {65536, 1, true}},
    [BOS_ANGLE] = {{65536, 360, false}, {182, 1, true}},
};

static const char *const scale_options[BOS_MEASURE_COUNT] = {"linear-scale", "angular-scale"};

/* A set of constants, each with the place where it was used. Open addressing; 0 is free. */
typedef struct Evidence {
    const char *path; /* NULL where the unit has no .cob */
    uint64_t *keys;
    size_t mask;
    bool moves; /* it moves some piece by a distance */
} Evidence;

typedef struct Scaling {
    CobFile *file;
    const BosLiteral *literals;
    Evidence evidence;
} Scaling;

static uint64_t *find_key(const Evidence *evidence, uint64_t key)
{
    size_t slot = (size_t)(key * 0x9E3779B97F4A7C15U >> 33);
    /* A run of collisions that someone has arranged only loses evidence. */
    for (int step = 0; step < 64; step++, slot++)
        if (evidence->keys[slot & evidence->mask] == 0 || evidence->keys[slot & evidence->mask] == key)
            break;
    return &evidence->keys[slot & evidence->mask];
}

static uint64_t make_key(int32_t value, uint32_t place)
{
    return (uint64_t)place << 32 | (uint32_t)value;
}

static bool holds(const Evidence *evidence, int64_t value, uint32_t place)
{
    uint64_t key = make_key((int32_t)value, place);
    return key && *find_key(evidence, key) == key;
}

/* Walking backward, this keeps `place` at the command that will use the constants met: its opcode and axis,
 * and its piece by name, since pieces may have been added. 0 is any other use. */
static void track_place(const CobFile *file, const CobInstruction *instruction, uint32_t *place)
{
    const CobOpcodeInfo *info = &cob_opcodes[instruction->opcode];
    if (info->pushes)
        return;
    *place = 0;
    if (info->operands == COB_PIECE_AXIS && (uint32_t)instruction->first < file->pieces.count) {
        Slice name = slice_cut(file->pieces.items[instruction->first], 64);
        *place = instruction->opcode * COB_CHANNELS + (uint32_t)instruction->second;
        for (size_t i = 0; i < name.length; i++)
            *place = *place * 31 + (uint8_t)ascii_lower(name.bytes[i]);
        *place |= 1U << 31;
    }
}

static void gather_constants(Evidence *evidence, const CobFile *old, Heap *heap)
{
    size_t size = 16;
    while (size < 2 * (size_t)old->code.count)
        size *= 2;
    evidence->keys = HEAP_ARRAY(heap, uint64_t, size);
    evidence->mask = size - 1;
    uint32_t place = 0;
    for (uint32_t i = old->code.count; i-- > 0;) {
        const CobInstruction *instruction = &old->code.items[i];
        track_place(old, instruction, &place);
        if (instruction->opcode != COB_PUSH_CONSTANT || instruction->first == 0)
            continue;
        *find_key(evidence, make_key(instruction->first, 0)) = make_key(instruction->first, 0);
        *find_key(evidence, make_key(instruction->first, place)) = make_key(instruction->first, place);
        CobOpcode user = i + 1 < old->code.count ? instruction[1].opcode : COB_UNKNOWN;
        evidence->moves |= user == COB_MOVE || user == COB_MOVE_NOW;
    }
}

/* The old file's faults are not this compilation's, so it is read into one that is thrown away. */
static bool read_evidence(Scaling *scaling, const char *path)
{
    Compilation scratch = *scaling->file->compilation;
    File binary;
    if (compilation_try_read(&scratch, path, &binary) != FILE_READ)
        return false;
    scratch.module = ir_module_create(scratch.heap, "cob");
    scratch.diagnostics = (Diagnostics){.heap = scratch.heap};
    CobFile old = {.compilation = &scratch, .engine = scaling->file->engine};
    scaling->evidence.path = binary.path;
    /* A damaged file may have had either scale. */
    scaling->evidence.moves = !cob_read(&old, binary);
    gather_constants(&scaling->evidence, &old, scratch.heap);
    return true;
}

static void find_evidence(Scaling *scaling, const char *source_path)
{
    Compilation *compilation = scaling->file->compilation;
    Heap *heap = compilation->heap;
    Slice stem = path_stem(slice_of(source_path));
    Slice name = slice_format(heap, "%.*s.cob", (int)stem.length, stem.bytes);
    const char *output = compilation->emit ? settings_find(compilation->settings, "output") : NULL;
    if (!read_evidence(scaling, path_join(heap, path_folder(slice_of(source_path)), name)) && output)
        read_evidence(scaling, path_join(heap, slice_of(output), name));
}

typedef struct Votes {
    uint32_t tried;
    uint32_t score[2]; /* rounding toward zero, and to the nearest */
} Votes;

static Votes count_votes(const Scaling *scaling, BosMeasure measure, BosScale scale)
{
    const CobFile *file = scaling->file;
    Votes votes = {0};
    uint32_t place = 0;
    for (uint32_t i = file->code.count; i-- > 0;) {
        const CobInstruction *instruction = &file->code.items[i];
        track_place(file, instruction, &place);
        if (instruction->opcode != COB_PUSH_CONSTANT || !instruction->second ||
            scaling->literals[instruction->second - 1].measure != measure)
            continue;
        for (int nearest = 0; nearest < 2; nearest++) {
            scale.nearest = nearest;
            int64_t value = bos_scale_number(scaling->literals[instruction->second - 1].number, scale);
            votes.tried += value != 0;
            if (holds(&scaling->evidence, value, 0))
                votes.score[nearest] += place && holds(&scaling->evidence, value, place) ? IN_PLACE_SCORE : 1;
        }
    }
    return votes;
}

static uint32_t best_score(Votes votes)
{
    return votes.score[0] > votes.score[1] ? votes.score[0] : votes.score[1];
}

static CobSpot first_distance(const Scaling *scaling)
{
    VECTOR_EACH (const CobInstruction, instruction, &scaling->file->code)
        if (instruction->opcode == COB_PUSH_CONSTANT && instruction->second &&
            scaling->literals[instruction->second - 1].measure == BOS_DISTANCE)
            return instruction->spot;
    return (CobSpot){0};
}

static void report_unknown_scale(const Scaling *scaling, BosScale assumed)
{
    CobFile *file = scaling->file;
    cob_report(
        file, file->compilation->emit ? SEVERITY_ERROR : SEVERITY_WARNING, "cob-unknown-scale",
        first_distance(scaling),
        "'%s' is too unlike this source to tell its linear scale%s; give --linear-scale 163840 or 65536",
        scaling->evidence.path,
        file->compilation->emit
            ? ", and the wrong one would resize every movement"
            : slice_format(file->compilation->heap, ", so %u is assumed", assumed.numerator).bytes);
}

static BosScale choose_scale(const Scaling *scaling, BosMeasure measure)
{
    Settings settings = scaling->file->compilation->settings;
    int usual = scaling->file->engine == COB_SPRING;
    BosScale scale = candidates[measure][usual];
    const char *given = settings_find(settings, scale_options[measure]);
    const char *rounding = settings_find(settings, "rounding");
    if (!(given && bos_read_scale(given, &scale)) && scaling->evidence.path) {
        Votes votes = count_votes(scaling, measure, scale);
        Votes other = count_votes(scaling, measure, candidates[measure][!usual]);
        if (best_score(other) > best_score(votes)) {
            scale.numerator = candidates[measure][!usual].numerator;
            scale.denominator = candidates[measure][!usual].denominator;
            votes = other;
        } else if (best_score(other) == best_score(votes) && measure == BOS_DISTANCE && votes.tried &&
                   (scaling->evidence.moves || best_score(votes))) {
            report_unknown_scale(scaling, scale);
        }
        if (votes.score[0] != votes.score[1])
            scale.nearest = votes.score[1] > votes.score[0];
    }
    if (rounding)
        scale.nearest = strcmp(rounding, "nearest") == 0;
    return scale;
}

void bos_scale_literals(CobFile *file, const BosLiteral *literals, const char *source_path)
{
    Settings settings = file->compilation->settings;
    Scaling scaling = {.file = file, .literals = literals};
    if (!settings_find(settings, "linear-scale") || !settings_find(settings, "angular-scale"))
        find_evidence(&scaling, source_path);
    BosScale scales[] = {choose_scale(&scaling, BOS_DISTANCE), choose_scale(&scaling, BOS_ANGLE)};
    VECTOR_EACH (CobInstruction, instruction, &file->code) {
        if (instruction->opcode != COB_PUSH_CONSTANT || !instruction->second)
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
