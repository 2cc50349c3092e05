/* Where each variable lives, and how it is read and written. The survey learns here what an event uses. */
#include "frontend/erm/lower/lower.h"

#include <stdlib.h>

typedef struct VariableClass {
    const char *name, *indexes;
    int32_t highest, lowest; /* there is no item 0 */
    ErmStore store, negative_store;
} VariableClass;

static const VariableClass classes[] = {
    [ERM_V] = {"v", "v1..v10000", ERM_V_COUNT, 1, ERM_STORE_V, ERM_STORE_V},
    [ERM_W] = {"w", "w1..w200", ERM_W_COUNT, 1, ERM_STORE_W, ERM_STORE_W},
    [ERM_X] = {"x", "x1..x16", ERM_X_COUNT, 1, ERM_STORE_X, ERM_STORE_X},
    [ERM_Y] = {"y", "y1..y100 and y-1..y-100", ERM_Y_COUNT, -ERM_Y_COUNT, ERM_STORE_Y, ERM_STORE_GLOBAL_Y},
    [ERM_E] = {"e", "e1..e100 and e-1..e-100", ERM_Y_COUNT, -ERM_Y_COUNT, ERM_STORE_E, ERM_STORE_GLOBAL_E},
    [ERM_Z] = {"z", "z1..z1000 and z-1..z-10", INT32_MAX, -ERM_LOCAL_Z_COUNT, ERM_STORE_Z, ERM_STORE_LOCAL_Z},
    [ERM_FLAG] = {"flag ", "1..1000", ERM_FLAG_COUNT, 1, ERM_STORE_FLAGS, ERM_STORE_FLAGS},
};

static bool is_framed(ErmKind kind)
{
    return kind >= ERM_X && kind <= ERM_E;
}

static uint32_t bits_between(int32_t first, int32_t last)
{
    return first > last ? 0 : (uint32_t)((1ULL << (last + 1)) - (1ULL << first));
}

static int32_t at_least(int32_t value, int32_t floor)
{
    return value > floor ? value : floor;
}

static uint32_t passed_bits(ErmKind kind, int32_t first, int32_t last)
{
    if (kind == ERM_QUICK)
        return 1U << (ERM_X_COUNT + (uint32_t)(first - 1) % ERM_QUICK_COUNT);
    return kind == ERM_X ? bits_between(first - 1, last - 1) & ERM_X_BITS : 0;
}

static uint32_t restored_bits(ErmKind kind, int32_t first, int32_t last)
{
    if ((kind != ERM_V && kind != ERM_FLAG) || first > 1000)
        return 0;
    int32_t start = kind == ERM_V ? 997 : 996;
    uint32_t bits = bits_between(at_least(first, start) - start, (last < 1000 ? last : 1000) - start);
    return kind == ERM_V ? bits : bits << ERM_RESTORED_V;
}

/* Notes a read or a write of one of the variables from `first` to `last`. */
static void note(ErmLowering *lowering, ErmKind kind, int32_t first, int32_t last, bool writes)
{
    ErmUsage *usage = lowering->usage;
    if (!lowering->surveying)
        return;
    uint32_t passed = passed_bits(kind, first, last);
    if (writes) {
        usage->written |= passed;
        usage->restored_written |= restored_bits(kind, first, last);
        lowering->assigned |= first == last && !lowering->handler->jumps ? passed : 0;
    } else {
        usage->read_first |= passed & ~lowering->assigned;
        usage->read_as_number |= passed;
        usage->restored_read |= restored_bits(kind, first, last);
    }
    usage->uses_local_text |= kind == ERM_Z && first < 0;
}

void erm_expose(ErmLowering *lowering, uint32_t quick_bits)
{
    lowering->usage->exposed = lowering->interpolates = true;
    lowering->usage->restored_read = bits_between(0, ERM_RESTORED - 1);
    if (lowering->surveying)
        lowering->usage->read_first |= (ERM_X_BITS | quick_bits) & ~lowering->assigned;
}

bool erm_stores_texts(const ErmLowering *lowering)
{
    const ErmUsage *usage = lowering->usage;
    if (lowering->program->legacy && (usage->uses_local_text || usage->reads_any_text))
        return true;
    return usage->exposed || usage->writes_any_text || (usage->reads_any_text && usage->uses_local_text);
}

IrOperand erm_restored_cell(ErmLowering *lowering, uint32_t number)
{
    return number < ERM_RESTORED_V ? erm_store_item(lowering, ERM_STORE_V, 996 + (int32_t)number)
                                   : erm_store_item(lowering, ERM_STORE_FLAGS, 991 + (int32_t)number);
}

static IrOperand local_home(ErmLowering *lowering, IrOperand *home, ErmStore store, int32_t item)
{
    bool is_text = store == ERM_STORE_LOCAL_Z;
    if (lowering->surveying || (is_text ? erm_stores_texts(lowering) : lowering->usage->exposed))
        return erm_store_item(lowering, store, item);
    if (erm_absent(*home))
        *home = erm_register_for(lowering, is_text ? ERM_TEXT : ERM_INTEGER);
    return *home;
}

static IrOperand home_of(ErmLowering *lowering, ErmKind kind, int32_t number)
{
    if (kind == ERM_QUICK)
        return local_home(lowering, &lowering->quick[number - 1], ERM_STORE_QUICK, number - 1);
    if (number < 0 && kind == ERM_Z)
        return local_home(lowering, &lowering->texts[-number - 1], ERM_STORE_LOCAL_Z, -number - 1);
    if (number < 0)
        return erm_store_item(lowering, classes[kind].negative_store, -number - 1);
    if (is_framed(kind))
        return local_home(lowering, &lowering->frame[kind - ERM_X][number - 1], classes[kind].store,
                          number - 1);
    return erm_store_item(lowering, classes[kind].store, number - 1);
}

IrOperand erm_passed_local(ErmLowering *lowering, uint32_t bit)
{
    return bit < ERM_X_COUNT ? home_of(lowering, ERM_X, (int32_t)bit + 1)
                             : home_of(lowering, ERM_QUICK, (int32_t)bit - ERM_X_COUNT + 1);
}

static ErmSpot faulty_spot(ErmType type)
{
    return (ErmSpot){.spot = ERM_SPOT_NONE, .type = type};
}

static ErmType type_of_kind(ErmKind kind)
{
    return erm_type_of(&(ErmOperand){.kind = (uint8_t)kind});
}

ErmSpot erm_locate_index(ErmLowering *lowering, ErmKind kind, IrOperand index, Position position)
{
    ErmSpot spot = {ERM_SPOT_INDEXED, kind, type_of_kind(kind), .index = index};
    if (index.kind != IR_INTEGER)
        return spot;
    const VariableClass *family = &classes[kind];
    if (index.value == 0 || index.value < family->lowest || index.value > family->highest) {
        /* Any other index was written so, whatever names in the command were faulty. */
        bool tainted = lowering->program->tainted;
        lowering->program->tainted &= index.value == 0 || llabs(index.value) >= ERM_FAULTY_NAME;
        erm_fault(lowering, ERM_FAULT_INDEX, position, "there is no %s%d; there are %s", family->name,
                  index.value, family->indexes);
        lowering->program->tainted = tainted;
        return faulty_spot(spot.type);
    }
    spot.spot = ERM_SPOT_FIXED;
    spot.number = index.value;
    return spot;
}

/* A name that is written out is a variable of the store; the runtime finds the same one by a computed name.
 */
static IrOperand named_variable(ErmLowering *lowering, ErmType type, Slice name)
{
    if (lowering->surveying)
        return erm_store_item(lowering, type == ERM_TEXT ? ERM_STORE_Z : ERM_STORE_V, 0);
    Buffer *spelling = &lowering->scratch;
    Heap *heap = lowering->program->heap;
    spelling->count = 0;
    buffer_append(heap, spelling, type == ERM_TEXT ? SLICE("s^") : SLICE("i^"));
    for (size_t i = 0; i < name.length; i++)
        VECTOR_PUSH(heap, spelling, ascii_lower(name.bytes[i]));
    VECTOR_PUSH(heap, spelling, '^');
    return ir_variable(lowering->module, buffer_slice(spelling),
                       type == ERM_TEXT ? IR_VARIABLE_SLOTS : IR_VARIABLE_CELLS, 1);
}

ErmSpot erm_locate_name(ErmLowering *lowering, ErmType type, const ErmOperand *name)
{
    ErmSpot spot = {ERM_SPOT_NAMED, type == ERM_TEXT ? ERM_NAMED_TEXT : ERM_NAMED_INTEGER, .type = type};
    if (name->kind == ERM_LITERAL && !erm_needs_interpolation(erm_operand_text(name))) {
        spot.spot = ERM_SPOT_FIXED;
        spot.index = named_variable(lowering, type, erm_operand_text(name));
    } else {
        erm_name_pattern(lowering, name, &spot);
    }
    return spot;
}

/* Either `result` or `value` is absent. */
static void access_named(ErmLowering *lowering, const ErmSpot *spot, const char *builtin, IrOperand result,
                         IrOperand value)
{
    if (lowering->surveying)
        return;
    IrOperand arguments[2 + ERM_MOST_HOLES] = {spot->index};
    memcpy(arguments + 1, spot->holes, (size_t)spot->number * sizeof *arguments);
    arguments[1 + spot->number] = value;
    erm_builtin(lowering, result, builtin, arguments, 1 + (size_t)spot->number + !erm_absent(value));
}

static ErmSpot locate_indexed(ErmLowering *lowering, const ErmOperand *operand)
{
    ErmOperand index = erm_index_of(operand);
    if (erm_type_of(&index) != ERM_INTEGER) {
        erm_fault(lowering, ERM_FAULT_TYPE, operand->position, "an index must be an integer");
        return faulty_spot(erm_type_of(operand));
    }
    for (uint32_t i = 0; index.kind == ERM_Y && i < lowering->subscripts.count; i++) {
        const ErmSubscript *array = lowering->subscripts.items[i];
        if (array->pointer == index.number && array->kind == ERM_Z && operand->kind == ERM_Z)
            return (ErmSpot){ERM_SPOT_INDEXED, ERM_Z, ERM_TEXT, .index = erm_value(lowering, &index),
                             .array = array};
        if (array->pointer == index.number && array->kind == operand->kind && is_framed(array->kind))
            return (ErmSpot){ERM_SPOT_ITEM, array->kind, erm_type_of(operand),
                             .index = lowering->subscript_values.items[i], .array = array};
    }
    return erm_locate_index(lowering, operand->kind, erm_value(lowering, &index), operand->position);
}

ErmSpot erm_locate(ErmLowering *lowering, const ErmOperand *operand)
{
    if (erm_has_index(operand->kind))
        return locate_indexed(lowering, operand);
    if (operand->kind == ERM_QUICK)
        return (ErmSpot){ERM_SPOT_FIXED, ERM_QUICK, ERM_INTEGER, .number = operand->number};
    if (operand->kind == ERM_NAMED_INTEGER || operand->kind == ERM_NAMED_TEXT) {
        ErmOperand name = *operand;
        name.kind = ERM_LITERAL;
        name.plus_day = false;
        return erm_locate_name(lowering, erm_type_of(operand), &name);
    }
    if (operand->kind == ERM_MACRO)
        erm_fault(lowering, ERM_FAULT_UNKNOWN_MACRO, operand->position, "no MC defines the macro '%.*s'%s",
                  SLICE_FORMAT(erm_operand_text(operand)),
                  erm_suggest(lowering->program, erm_operand_text(operand), &lowering->program->macros));
    else
        erm_fault(lowering, ERM_FAULT_TYPE, operand->position, "a variable is needed here");
    return faulty_spot(erm_type_of(operand));
}

/* Whether the spot is one register, cell or slot. */
static bool is_direct(const ErmSpot *spot)
{
    return spot->spot == ERM_SPOT_FIXED && spot->kind != ERM_W &&
           (spot->kind != ERM_Z || spot->number <= ERM_Z_COUNT);
}

static IrOperand direct_home(ErmLowering *lowering, const ErmSpot *spot)
{
    bool named = spot->kind == ERM_NAMED_INTEGER || spot->kind == ERM_NAMED_TEXT;
    return named ? spot->index : home_of(lowering, spot->kind, spot->number);
}

/* A load into `value`, or a store from it. */
typedef struct Access {
    ErmLowering *lowering;
    bool writes;
    IrOperand value;
} Access;

static void transfer(const Access *access, IrOperand range, IrOperand index, int32_t bias, IrOperand missing)
{
    if (access->writes)
        ERM_EMIT(access->lowering, IR_STORE, range, index, ir_integer(bias), access->value, missing);
    else
        ERM_EMIT(access->lowering, IR_LOAD, access->value, range, index, ir_integer(bias), missing);
}

static void index_fault(ErmLowering *lowering, IrOperand label, const ErmSpot *spot)
{
    const VariableClass *family = &classes[spot->kind];
    erm_cold_fault(lowering, label, ERM_FAULT_INDEX,
                   IR_OPERANDS(erm_text(lowering, SLICE("there is no ")),
                               erm_text(lowering, slice_of(family->name)), spot->index,
                               erm_text(lowering, SLICE("; there are ")),
                               erm_text(lowering, slice_of(family->indexes))));
}

/* The registers of x, y or e from `first` to `last`, which the survey makes addressable. */
static IrOperand frame_range(ErmLowering *lowering, ErmKind kind, int32_t first, int32_t last)
{
    ErmUsage *usage = lowering->usage;
    int32_t *lowest = &usage->lowest[kind - ERM_X];
    int32_t *highest = &usage->highest[kind - ERM_X];
    *lowest = *highest && *lowest < first ? *lowest : first;
    *highest = at_least(*highest, last);
    if (lowering->surveying || usage->exposed)
        return erm_store_range(lowering, classes[kind].store);
    return ir_register_range(IR_CLASS_RAW, (uint32_t)lowering->frame[kind - ERM_X][first - 1].value,
                             (uint32_t)(last - first + 1));
}

static void access_item(const Access *access, const ErmSpot *spot)
{
    ErmLowering *lowering = access->lowering;
    const ErmSubscript *array = spot->array;
    int32_t last = array->first + array->count - 1;
    last = last > ERM_Y_COUNT ? ERM_Y_COUNT : last; /* ERA's pool of e variables is one too long */
    int32_t first = array->first > last ? last : array->first;
    note(lowering, spot->kind, first, last, access->writes);
    IrOperand range = frame_range(lowering, spot->kind, first, last);
    IrOperand missing = erm_label(lowering);
    if (lowering->usage->exposed)
        ERM_EMIT(lowering, IR_JUMP_NOT_BELOW, spot->index, ir_integer(array->count), missing);
    transfer(access, range, spot->index, lowering->usage->exposed ? 1 - array->first : 0, missing);
    erm_cold_fault(lowering, missing, ERM_FAULT_INDEX,
                   IR_OPERANDS(erm_text(lowering, SLICE("this local array has no item ")), spot->index,
                               erm_text(lowering, SLICE(": its items are 0..")),
                               ir_integer(array->count - 1)));
}

static void access_w(const Access *access, const ErmSpot *spot)
{
    ErmLowering *lowering = access->lowering;
    IrOperand place = erm_store_item(lowering, ERM_STORE_STATE, ERM_STATE_W_BASE);
    if (spot->spot == ERM_SPOT_INDEXED) {
        erm_require_range(lowering, "the w index ", spot->index, 1, ERM_W_COUNT);
        place = erm_binary(lowering, IR_ADD, place, spot->index);
    }
    /* IF:W has checked the hero, so this cannot miss. */
    transfer(access, erm_store_range(lowering, ERM_STORE_W), place, 1 - spot->number, lowering->after_event);
}

static void access_indexed(const Access *access, const ErmSpot *spot)
{
    ErmLowering *lowering = access->lowering;
    const VariableClass *family = &classes[spot->kind];
    note(lowering, spot->kind, 1, family->highest, access->writes);
    IrOperand range = is_framed(spot->kind) ? frame_range(lowering, spot->kind, 1, family->highest)
                                            : erm_store_range(lowering, family->store);
    IrOperand missing = erm_label(lowering);
    transfer(access, range, spot->index, 1, missing);
    if (family->lowest < 0) {
        IrOperand done = erm_label(lowering);
        erm_begin_cold(lowering, missing);
        missing = erm_label(lowering);
        transfer(access, erm_store_range(lowering, family->negative_store),
                 erm_binary(lowering, IR_SUBTRACT, ir_integer(0), spot->index), 1, missing);
        erm_end_cold(lowering, done);
        erm_bind(lowering, done);
    }
    index_fault(lowering, missing, spot);
}

static void access_number(const Access *access, const ErmSpot *spot)
{
    if (spot->kind == ERM_W)
        access_w(access, spot);
    else if (spot->spot == ERM_SPOT_ITEM)
        access_item(access, spot);
    else
        access_indexed(access, spot);
}

static void note_row_read(ErmLowering *lowering)
{
    const ErmProgram *program = lowering->program;
    lowering->interpolates |= program->rows.entries.count != 0;
    lowering->uses_w |= program->rows_read_w;
    if (program->rows_read_variables)
        erm_expose(lowering, program->rows_quick_bits);
}

IrOperand erm_text_at(ErmLowering *lowering, IrOperand index)
{
    lowering->usage->reads_any_text = true;
    note_row_read(lowering);
    return ERM_CHECKED(lowering, ERM_TEXT, "text_at", index, ir_integer(erm_stores_texts(lowering)));
}

/* Tries the z variables that the index most likely names: a local array's, or else the global ones. */
static void try_text(const Access *access, const ErmSpot *spot, IrOperand missing)
{
    ErmLowering *lowering = access->lowering;
    if (spot->array)
        transfer(access, erm_store_range(lowering, ERM_STORE_LOCAL_Z),
                 erm_binary(lowering, IR_SUBTRACT, ir_integer(0), spot->index), 1, missing);
    else
        transfer(access, erm_store_range(lowering, ERM_STORE_Z), spot->index, 1, missing);
}

/* In ERM 2 the index is mostly that of a temporary, which only the built-in can reach. */
static IrOperand read_indexed_text(ErmLowering *lowering, const ErmSpot *spot)
{
    if (spot->array ? !erm_stores_texts(lowering) : !lowering->statement->classic)
        return erm_text_at(lowering, spot->index);
    Access access = {lowering, false, erm_reference(lowering)};
    IrOperand missing = erm_label(lowering);
    IrOperand done = erm_label(lowering);
    try_text(&access, spot, missing);
    erm_bind(lowering, done);
    erm_begin_cold(lowering, missing);
    ERM_EMIT(lowering, IR_MOVE, access.value, erm_text_at(lowering, spot->index));
    erm_end_cold(lowering, done);
    return access.value;
}

static IrOperand read_row(ErmLowering *lowering, int32_t index)
{
    const MapEntry *entry = map_find(&lowering->program->rows, MAP_KEY(index));
    if (!entry && index < ERM_FIRST_TEMPORARY) {
        erm_warn(lowering, ERM_FAULT_MISSING_TEXT, lowering->statement->position,
                 "no .ert table has a row %d, so z%d reads as 'STRING NOT FOUND'", index, index);
    } else if (entry && !erm_needs_interpolation(*(const Slice *)entry->pointer)) {
        return erm_text(lowering, *(const Slice *)entry->pointer);
    } else if (entry) {
        note_row_read(lowering);
    }
    return ERM_CHECKED(lowering, ERM_TEXT, "text_at", ir_integer(index),
                       ir_integer(erm_stores_texts(lowering)));
}

IrOperand erm_read(ErmLowering *lowering, const ErmSpot *spot)
{
    if (is_direct(spot)) {
        note(lowering, spot->kind, spot->number, spot->number, false);
        return direct_home(lowering, spot);
    }
    if (spot->spot == ERM_SPOT_NONE)
        return erm_register_for(lowering, spot->type);
    if (spot->kind == ERM_Z)
        return spot->spot == ERM_SPOT_FIXED ? read_row(lowering, spot->number)
                                            : read_indexed_text(lowering, spot);
    Access access = {lowering, false, erm_register_for(lowering, spot->type)};
    if (spot->spot == ERM_SPOT_NAMED)
        access_named(lowering, spot, spot->type == ERM_TEXT ? "filled_text" : "filled_integer", access.value,
                     (IrOperand){0});
    else
        access_number(&access, spot);
    return access.value;
}

IrOperand erm_text_argument(ErmLowering *lowering, const ErmOperand *operand)
{
    ErmUsage *usage = lowering->usage;
    uint32_t bit = 1U << (operand->number - 1);
    uint32_t read_as_number = usage->read_as_number;
    ErmSpot spot = erm_locate(lowering, operand);
    usage->read_as_number = read_as_number;
    usage->read_as_text |= bit;
    if (!(usage->takes_texts & bit))
        return erm_read(lowering, &spot);
    IrOperand text = erm_reference(lowering);
    IrOperand done = erm_label(lowering);
    IrOperand given =
        erm_binary(lowering, IR_AND, lowering->extras[ERM_EXTRA_GIVEN_TEXTS], ir_integer((int32_t)bit));
    ERM_EMIT(lowering, IR_MOVE, text,
             ir_register(IR_CLASS_REFERENCE, (uint32_t)__builtin_popcount(usage->takes_texts & (bit - 1))));
    ERM_EMIT(lowering, IR_JUMP_NOT_EQUAL, given, ir_integer(0), done);
    ERM_EMIT(lowering, IR_MOVE, text, erm_read(lowering, &spot));
    erm_bind(lowering, done);
    return text;
}

IrOperand erm_destination(ErmLowering *lowering, const ErmSpot *spot)
{
    return is_direct(spot) ? direct_home(lowering, spot) : erm_register_for(lowering, spot->type);
}

/* Gives where it goes if the text is too long for a z variable. */
static IrOperand test_fit(ErmLowering *lowering, IrOperand text)
{
    IrOperand length = erm_raw(lowering);
    IrOperand too_long = erm_label(lowering);
    ERM_EMIT(lowering, IR_TEXT_LENGTH, length, text);
    ERM_EMIT(lowering, IR_JUMP_GREATER, length, ir_integer(ERM_LONGEST_Z), too_long);
    return too_long;
}

static void cut_to_fit(ErmLowering *lowering, IrOperand home)
{
    erm_mend(lowering, test_fit(lowering, home), home, "substring",
             IR_OPERANDS(home, ir_integer(0), ir_integer(ERM_LONGEST_Z)));
}

/* What another z variable holds has been cut already. */
static bool surely_fits(const ErmLowering *lowering, IrOperand home, IrOperand text)
{
    if (lowering->surveying || ir_same(home, text))
        return lowering->surveying;
    if (text.kind == IR_TEXT)
        return lowering->module->texts.items[text.index].length <= ERM_LONGEST_Z;
    if (text.kind == IR_SLOT)
        return text.index == lowering->stores[ERM_STORE_Z].index ||
               text.index == lowering->stores[ERM_STORE_LOCAL_Z].index;
    bool fits = ir_same(text, lowering->short_text);
    for (size_t i = 0; i < COUNT_OF(lowering->texts); i++)
        fits |= ir_same(text, lowering->texts[i]);
    return fits;
}

static void write_text_at(ErmLowering *lowering, const ErmSpot *spot, const char *builtin, IrOperand value)
{
    if (spot->spot == ERM_SPOT_FIXED) {
        erm_fault(lowering, ERM_FAULT_INDEX, lowering->statement->position,
                  "z%d cannot be changed; only z1..z1000 and z-1..z-10 can", spot->number);
        return;
    }
    lowering->usage->writes_any_text = true;
    ERM_CHECKED(lowering, ERM_TEXT, builtin, spot->index, value);
}

static void write_indexed_text(ErmLowering *lowering, const ErmSpot *spot, IrOperand value)
{
    IrOperand other =
        surely_fits(lowering, (IrOperand){0}, value) ? erm_label(lowering) : test_fit(lowering, value);
    IrOperand done = erm_label(lowering);
    try_text(&(Access){lowering, true, value}, spot, other);
    erm_bind(lowering, done);
    erm_begin_cold(lowering, other);
    write_text_at(lowering, spot, "set_text_at", value);
    erm_end_cold(lowering, done);
}

void erm_write(ErmLowering *lowering, const ErmSpot *spot, IrOperand value)
{
    if (is_direct(spot)) {
        note(lowering, spot->kind, spot->number, spot->number, true);
        IrOperand home = direct_home(lowering, spot);
        if (!ir_same(home, value))
            ERM_EMIT(lowering, IR_MOVE, home, value);
        if (spot->kind == ERM_Z && !surely_fits(lowering, home, value))
            cut_to_fit(lowering, home);
    } else if (spot->spot == ERM_SPOT_NAMED) {
        access_named(lowering, spot, spot->type == ERM_TEXT ? "set_filled_text" : "set_filled_integer",
                     (IrOperand){0}, value);
    } else if (spot->spot == ERM_SPOT_INDEXED && spot->kind == ERM_Z) {
        write_indexed_text(lowering, spot, value);
    } else if (spot->spot != ERM_SPOT_NONE && spot->kind == ERM_Z) {
        write_text_at(lowering, spot, "set_text_at", value);
    } else if (spot->spot != ERM_SPOT_NONE) {
        access_number(&(Access){lowering, true, value}, spot);
    }
}

void erm_append(ErmLowering *lowering, const ErmSpot *spot, const IrOperand *parts, size_t count)
{
    ErmParts operands = {0};
    Heap *heap = lowering->program->heap;
    IrOperand target = erm_destination(lowering, spot);
    VECTOR_PUSH(heap, &operands, target);
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(heap, &operands, ir_same(parts[i], target) ? erm_capture(lowering, target) : parts[i]);
    erm_emit_list(lowering, is_direct(spot) ? IR_APPEND : IR_JOIN, operands.items, operands.count);
    VECTOR_FREE(heap, &operands);
    if (is_direct(spot))
        erm_write(lowering, spot, target);
    else if (spot->spot == ERM_SPOT_NAMED)
        access_named(lowering, spot, "append_filled_text", (IrOperand){0}, target);
    else if (spot->spot != ERM_SPOT_NONE)
        write_text_at(lowering, spot, "append_text_at", target);
}
