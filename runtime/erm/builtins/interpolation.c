/* Strings that exist only at run time, such as .ert rows and what SN:I is given. A script's own literals are
 * compiled. The event that asks has its locals in the store. */
#include "runtime/erm/builtins/builtins.h"

#include "ir/code/arithmetic.h"

enum {
    DEEPEST_INTERPOLATION = 5, /* ERA's: further in, a string is copied as it is */
    MOST_PIECES = 100000
};

typedef struct Interpolation {
    Model *model;
    Buffer output;
    uint32_t depth, pieces;
} Interpolation;

static void interpolate(Interpolation *work, Slice text);

static bool stopped(const Interpolation *work)
{
    return work->pieces > MOST_PIECES || work->model->vm->signal != SIGNAL_NONE;
}

static void put(Interpolation *work, Slice text)
{
    erm_charge_text(work->model, text.length);
    buffer_append(work->model->heap, &work->output, text);
}

static void put_value(Interpolation *work, Value text)
{
    erm_charge_text(work->model, value_units(text).length);
    string_append_bytes(work->model->heap, &work->output, text);
}

static ErmNamed *find_named(Interpolation *work, const ErmOperand *variable)
{
    uint32_t start = work->output.count;
    interpolate(work, erm_operand_text(variable));
    ErmNamed *named = erm_named(work->model, slice_after(buffer_slice(&work->output), start), false);
    work->output.count = start;
    return named;
}

static const int32_t *number_cell(Model *model, ErmKind kind, int32_t index)
{
    static const ErmStore stores[] = {
        [ERM_QUICK] = ERM_STORE_QUICK, [ERM_V] = ERM_STORE_V, [ERM_W] = ERM_STORE_W,
        [ERM_X] = ERM_STORE_X,         [ERM_Y] = ERM_STORE_Y, [ERM_E] = ERM_STORE_E,
        [ERM_FLAG] = ERM_STORE_FLAGS};
    ErmStore store = stores[kind];
    uint32_t item = (uint32_t)index - 1;
    if (index < 0 && (kind == ERM_Y || kind == ERM_E)) {
        store = kind == ERM_Y ? ERM_STORE_GLOBAL_Y : ERM_STORE_GLOBAL_E;
        item = ~(uint32_t)index;
    } else if (kind == ERM_W) {
        if (item >= ERM_W_COUNT || erm_state(model)->data->first[store] == ERM_NOWHERE)
            return NULL;
        item += (uint32_t)erm_cells(model, ERM_STORE_STATE)[ERM_STATE_W_BASE];
    }
    return item < erm_stores[store].count ? &erm_cells(model, store)[item] : NULL;
}

/* Gives false where there is no such variable. */
static bool read_number(Interpolation *work, const ErmOperand *variable, int32_t index, int32_t *value)
{
    if (variable->kind == ERM_NAMED_INTEGER) {
        ErmNamed *named = find_named(work, variable);
        *value = named ? *erm_named_integer(work->model, named) : 0;
        return true;
    }
    if (variable->kind == ERM_MACRO || erm_type_of(variable) == ERM_TEXT)
        return false;
    const int32_t *cell =
        variable->kind == ERM_NUMBER ? &index : number_cell(work->model, variable->kind, index);
    *value = cell ? *cell : 0;
    return cell != NULL;
}

static bool put_text_at(Interpolation *work, int32_t index)
{
    const MapEntry *row = map_find(&erm_state(work->model)->data->rows, MAP_KEY(index));
    if (row) {
        interpolate(work, *(const Slice *)row->pointer);
    } else if (index == 0 || index < -ERM_LOCAL_Z_COUNT) {
        return false;
    } else {
        Value text = erm_text_at_index(work->model, index, true);
        put_value(work, text);
        value_release(work->model->heap, text);
    }
    return true;
}

static bool put_variable(Interpolation *work, ErmOperand variable)
{
    Model *model = work->model;
    if (variable.kind == ERM_MACRO || variable.index_kind == ERM_MACRO) {
        const MapEntry *macro = map_find(&erm_state(model)->data->macros, erm_operand_text(&variable));
        const ErmOperand *meaning = macro ? macro->pointer : NULL;
        if (meaning)
            erm_apply_macro(&variable, meaning->kind, meaning->number);
    }
    if (variable.kind == ERM_NAMED_TEXT) {
        ErmNamed *named = find_named(work, &variable);
        put_value(work, named ? *erm_named_text(model, named) : NO_VALUE);
        return true;
    }
    int32_t number = variable.number;
    ErmOperand index = erm_index_of(&variable);
    if (erm_has_index(variable.kind) && (index.kind == ERM_E || !read_number(work, &index, number, &number)))
        return false;
    if (variable.kind == ERM_Z)
        return put_text_at(work, number);
    if (!read_number(work, &variable, number, &number))
        return false;
    if (variable.kind == ERM_E)
        erm_append_float(model->heap, &work->output, float_from_bits(number));
    else
        buffer_format(model->heap, &work->output, "%d", number);
    return true;
}

static Slice colour_name(const Model *model)
{
    static const char *const colours[ERM_PLAYER_COUNT] = {"Red",    "Blue",   "Tan",  "Green",
                                                          "Orange", "Purple", "Teal", "Pink"};
    return slice_of(
        colours[(uint32_t)erm_cells(model, ERM_STORE_STATE)[ERM_STATE_PLAYER] % ERM_PLAYER_COUNT]);
}

/* No bytes where there is none. */
static Slice translation_of(const Model *model, Slice key)
{
    const MapEntry *entry = map_find(&erm_state(model)->data->translations, key);
    return entry ? *(const Slice *)entry->pointer : (Slice){0};
}

static void put_date(Interpolation *work, char letter)
{
    ErmDatePart part = erm_date_part(letter);
    int32_t value =
        wrapping_subtract(erm_cells(work->model, ERM_STORE_STATE)[ERM_STATE_DAY], 1) / part.divisor;
    buffer_format(work->model->heap, &work->output, "%d",
                  wrapping_add(part.modulus ? value % part.modulus : value, 1));
}

static void reject_piece(Interpolation *work, const ErmPiece *piece)
{
    Model *model = work->model;
    Value written = string_from_bytes(model->heap, slice_cut(piece->text, 100));
    erm_fail(model, piece->fault ? ERM_FAULT_SYNTAX : ERM_FAULT_INDEX, "cannot interpolate '%s': %s",
             model_show(model, written), piece->fault ? piece->fault : "there is no such variable");
    value_release(model->heap, written);
    put(work, piece->text);
}

static void put_piece(Interpolation *work, const ErmPiece *piece)
{
    if (piece->kind == ERM_PIECE_LITERAL) {
        put(work, piece->text);
    } else if (piece->kind == ERM_PIECE_DATE) {
        put_date(work, piece->text.bytes[0]);
    } else if (piece->kind == ERM_PIECE_COLOUR) {
        put(work, colour_name(work->model));
    } else if (piece->kind == ERM_PIECE_TRANSLATION) {
        Slice translation = translation_of(work->model, piece->text);
        put(work, translation.bytes ? translation : piece->text);
    } else if (piece->kind == ERM_PIECE_FAULT || !put_variable(work, piece->variable)) {
        reject_piece(work, piece);
    }
}

static void interpolate(Interpolation *work, Slice text)
{
    if (work->depth == DEEPEST_INTERPOLATION) {
        put(work, text);
        return;
    }
    work->depth++;
    ErmCursor cursor = erm_cursor(text);
    for (ErmPiece piece; !stopped(work) && erm_next_piece(&cursor, &piece); work->pieces++)
        put_piece(work, &piece);
    work->depth--;
}

Value erm_interpolate(Model *model, Slice text)
{
    Interpolation work = {.model = model};
    interpolate(&work, text);
    vm_charge(model->vm, 20 * (uint64_t)work.pieces);
    Value result = stopped(&work) ? NO_VALUE : string_from_bytes(model->heap, buffer_slice(&work.output));
    VECTOR_FREE(model->heap, &work.output);
    if (work.pieces > MOST_PIECES && model->vm->signal == SIGNAL_NONE)
        erm_fail(model, ERM_FAULT_LIMIT, "this string interpolates more than the limit of %d pieces",
                 MOST_PIECES);
    return result;
}

BUILTIN(erm_builtin_interpolate)
{
    Buffer text = {0};
    string_append_bytes(model->heap, &text, arguments[0]);
    Value result = erm_interpolate(model, buffer_slice(&text));
    VECTOR_FREE(model->heap, &text);
    return result;
}

BUILTIN(erm_builtin_colour)
{
    return string_from_bytes(model->heap, colour_name(model));
}

/* Puts the value that the pairs give `name`, or the name as it was written. */
static void put_argument(Model *model, Value *output, Units name, const Value *pairs, uint32_t count)
{
    Value wanted = string_from_units(model->heap, (Units){name.units + 1, name.length - 2});
    bool found = false;
    for (uint32_t i = 0; i + 1 < count && !found; i += 2) {
        Value given = string_join(model->heap, &pairs[i], 1);
        found = string_equal(given, wanted);
        value_release(model->heap, given);
        if (found)
            string_append(model->heap, output, &pairs[i + 1], 1);
    }
    if (!found)
        string_append_units(model->heap, output, name);
    value_release(model->heap, wanted);
    vm_charge(model->vm, 8 * (uint64_t)count);
}

/* A key, then pairs of a name and its value; the translation holds @name@. */
BUILTIN(erm_builtin_translate)
{
    Buffer *key = &erm_state(model)->key;
    key->count = 0;
    string_append_bytes(model->heap, key, arguments[0]);
    Slice translation = translation_of(model, buffer_slice(key));
    erm_charge_text(model, key->count + 4 * translation.length);
    if (!translation.bytes)
        return erm_as_text(arguments[0]);
    Value pattern = string_from_bytes(model->heap, translation);
    Units text = value_units(pattern);
    Value output = empty_string_value();
    size_t copied = 0;
    for (size_t at = 0, open = SIZE_MAX; at < text.length; at++) {
        if (text.units[at] == '@' && open != SIZE_MAX) {
            string_append_units(model->heap, &output, (Units){text.units + copied, open - copied});
            put_argument(model, &output, (Units){text.units + open, at + 1 - open}, arguments + 1, count - 1);
            copied = at + 1;
        }
        if (text.units[at] == '@')
            open = open == SIZE_MAX ? at : SIZE_MAX;
    }
    string_append_units(model->heap, &output, (Units){text.units + copied, text.length - copied});
    erm_charge_text(model, value_units(output).length);
    value_release(model->heap, pattern);
    return output;
}
