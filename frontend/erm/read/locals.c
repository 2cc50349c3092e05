/* ERM 2's named locals. They take the same numbers as in ERA, since a script may use those too. */
#include "frontend/erm/read/reader.h"

static const char pool_letters[] = "xyez";

/* "(@name[subscript]:y)", taken apart. */
typedef struct LocalSpelling {
    bool frees, takes_address, has_subscript, wants_size;
    Slice name;
    char declared; /* the letter after the colon, or 0 */
    int32_t subscript;
    ErmOperand variable_subscript; /* ERM_NUMBER if there is none */
} LocalSpelling;

static ErmPool *pool_of(ErmReader *reader, char letter)
{
    return &reader->pools[strchr(pool_letters, letter) - pool_letters];
}

static ErmKind kind_of(char letter)
{
    return letter == 'x' ? ERM_X : letter == 'y' ? ERM_Y : letter == 'e' ? ERM_E : ERM_Z;
}

/* For a trace, which would otherwise show y1. */
static void name_variables(const ErmReader *reader, const ErmLocal *local, Position end)
{
    ErmProgram *program = reader->program;
    for (int32_t i = 0; program->compilation->module->names_locals && i < local->count; i++)
        ir_add_own_name(&program->own_names,
                        slice_format(reader->heap, "%c%d", local->letter, erm_first_index(local) + i),
                        local->count == 1
                            ? local->name
                            : slice_format(reader->heap, "%.*s[%d]", SLICE_FORMAT(local->name), i),
                        (Span){local->from, end});
}

void erm_forget_locals(ErmReader *reader, Position position)
{
    VECTOR_EACH (const ErmLocal, local, &reader->locals)
        name_variables(reader, local, position);
    reader->locals_from = position;
    /* e1 is left for the results of library calls. */
    static const ErmSpan whole[] = {
        {1, ERM_X_COUNT}, {1, ERM_Y_COUNT}, {2, ERM_Y_COUNT}, {1, ERM_LOCAL_Z_COUNT}};
    reader->locals.count = 0;
    for (size_t i = 0; i < COUNT_OF(whole); i++) {
        reader->pools[i].rest = whole[i];
        reader->pools[i].freed.count = 0;
    }
}

/* The first number of the run, or 0 if the pool has none so long. The latest run to be freed is tried first.
 */
static int32_t take_span(ErmPool *pool, int32_t count)
{
    uint32_t fitting = pool->freed.count;
    while (fitting && pool->freed.items[fitting - 1].count < count)
        fitting--;
    ErmSpan *span = fitting ? &pool->freed.items[fitting - 1] : &pool->rest;
    if (span->count < count)
        return 0;
    int32_t start = span->start;
    *span = (ErmSpan){start + count, span->count - count};
    if (fitting && span->count == 0)
        memmove(span, span + 1, (pool->freed.count-- - fitting) * sizeof *span);
    return start;
}

static void give_span(ErmReader *reader, char letter, ErmSpan span)
{
    ErmPool *pool = pool_of(reader, letter);
    if (span.start + span.count == pool->rest.start)
        pool->rest = (ErmSpan){span.start, span.count + pool->rest.count};
    else
        VECTOR_PUSH(reader->heap, &pool->freed, span);
}

static ErmLocal *find_local(ErmReader *reader, Slice name)
{
    VECTOR_EACH (ErmLocal, local, &reader->locals)
        if (local->name.bytes[0] == name.bytes[0] && slice_equal(local->name, name))
            return local;
    return NULL;
}

static ErmLocal *find_declared(ErmReader *reader, Slice name, Position position)
{
    ErmLocal *found = find_local(reader, name);
    if (found) {
        erm_note_name(reader, ERM_NAME_LOCAL, name, found);
        return found;
    }
    Suggestion suggestion = {.typed = name};
    VECTOR_EACH (const ErmLocal, local, &reader->locals)
        suggestion_offer(&suggestion, local->name);
    erm_load_fault(reader, ERM_FAULT_LOCAL, position,
                   "the local '%.*s' is not declared in this handler, as in (%.*s:y)%s", SLICE_FORMAT(name),
                   SLICE_FORMAT(name), suggestion_text(reader->heap, &suggestion));
    return NULL;
}

static bool read_subscript(ErmReader *reader, Slice text, Position position, LocalSpelling *spelling)
{
    int64_t number = 0;
    if (slice_to_integer(text, INT32_MIN, INT32_MAX, &number)) {
        spelling->subscript = (int32_t)number;
    } else if (slice_equal(text, SLICE("SIZE")) && !spelling->takes_address) {
        spelling->wants_size = true;
    } else if (erm_is_constant_name(text)) {
        /* With an unknown constant the array is still declared, so that its uses pass. */
        if (!erm_find_constant(reader, text, position, &spelling->subscript))
            spelling->subscript = 0;
    } else if (text.length == 1 && text.bytes[0] >= 'f' && text.bytes[0] <= 't') {
        spelling->variable_subscript = (ErmOperand){.kind = ERM_QUICK, .number = text.bytes[0] - 'f' + 1};
    } else {
        const ErmLocal *local = find_declared(reader, text, position);
        if (!local)
            return false;
        spelling->variable_subscript =
            (ErmOperand){.kind = (uint8_t)kind_of(local->letter), .number = erm_first_index(local)};
    }
    spelling->variable_subscript.position = position;
    return true;
}

static bool is_name_letter(char letter)
{
    return ascii_is_digit(letter) || erm_is_letter(letter);
}

static bool read_spelling(ErmReader *reader, Slice text, Position position, LocalSpelling *spelling)
{
    ErmCursor cursor = erm_cursor(text);
    spelling->frees = erm_take(&cursor, '-');
    spelling->takes_address = !spelling->frees && erm_take(&cursor, '@');
    const char *start = cursor.at;
    bool good = erm_peek(&cursor, 0) >= 'a' && erm_peek(&cursor, 0) <= 'z';
    while (is_name_letter(erm_peek(&cursor, 0)))
        cursor.at++;
    spelling->name = slice_between(start, cursor.at);
    if (good && erm_take(&cursor, '[')) {
        const char *close = memchr(cursor.at, ']', (size_t)(cursor.end - cursor.at));
        good = close && close != cursor.at;
        if (good && !read_subscript(reader, slice_between(cursor.at, close), position, spelling))
            return false;
        spelling->has_subscript = true;
        cursor.at = good ? close + 1 : cursor.at;
    }
    if (good && erm_take(&cursor, ':')) {
        spelling->declared = erm_peek(&cursor, 0);
        good = spelling->declared && strchr(pool_letters, spelling->declared);
    } else {
        good = good && cursor.at == cursor.end;
    }
    if (!good)
        erm_load_fault(reader, ERM_FAULT_LOCAL, position,
                       "'(%.*s)' is not a local: write (name), (name[1]) or (name:y), with x, y, z or e",
                       SLICE_FORMAT(text));
    return good;
}

static const ErmLocal *declare_local(ErmReader *reader, const LocalSpelling *spelling, Position position)
{
    int32_t count = spelling->has_subscript && spelling->subscript ? spelling->subscript : 1;
    const ErmLocal *local = find_local(reader, spelling->name);
    if (local) {
        if (local->letter == spelling->declared && local->count == count)
            return local;
        erm_load_fault(reader, ERM_FAULT_LOCAL, position, "'%.*s' is already declared as %d %c variable%s",
                       SLICE_FORMAT(local->name), local->count, local->letter, local->count == 1 ? "" : "s");
        return NULL;
    }
    int32_t start = count > 0 ? take_span(pool_of(reader, spelling->declared), count) : 0;
    if (!start) {
        erm_load_fault(reader, ERM_FAULT_LOCAL, position,
                       "this handler has no room for %d more %c variable%s", count, spelling->declared,
                       count == 1 ? "" : "s");
        return NULL;
    }
    VECTOR_PUSH(reader->heap, &reader->locals,
                (ErmLocal){spelling->name, spelling->declared, start, count, reader->locals_from});
    return &VECTOR_LAST(&reader->locals);
}

static bool use_variable_subscript(ErmReader *reader, const ErmLocal *local, const ErmOperand *index,
                                   ErmLocalUse *use)
{
    use->through_pointer = true;
    use->number = take_span(pool_of(reader, 'y'), 1);
    if (!use->number) {
        erm_load_fault(reader, ERM_FAULT_LOCAL, index->position,
                       "a variable subscript needs a spare y variable, and this handler has none");
        return false;
    }
    VECTOR_PUSH(
        reader->heap, &reader->subscripts,
        (ErmSubscript){kind_of(local->letter), use->number, erm_first_index(local), local->count, *index});
    return true;
}

static bool use_item(ErmReader *reader, const ErmLocal *local, int32_t subscript, Position position,
                     ErmLocalUse *use)
{
    int32_t item = subscript < 0 ? subscript + local->count : subscript;
    if (item < 0 || item >= local->count) {
        erm_load_fault(reader, ERM_FAULT_INDEX, position, "'%.*s' has no item %d: its items are 0..%d",
                       SLICE_FORMAT(local->name), subscript, local->count - 1);
        return false;
    }
    use->number = erm_first_index(local) + item;
    return true;
}

static bool free_local(ErmReader *reader, Slice name, Position position)
{
    ErmLocal *local = find_declared(reader, name, position);
    if (!local)
        return false;
    give_span(reader, local->letter, (ErmSpan){local->start, local->count});
    name_variables(reader, local, reader->locals_from = position);
    *local = VECTOR_POP(&reader->locals);
    return true;
}

bool erm_use_local(ErmReader *reader, Slice text, Position position, ErmLocalUse *use)
{
    LocalSpelling spelling = {0};
    if (!read_spelling(reader, text, position, &spelling))
        return false;
    *use = (ErmLocalUse){.absent = spelling.frees};
    if (spelling.frees)
        return free_local(reader, spelling.name, position);
    const ErmLocal *local = spelling.declared ? declare_local(reader, &spelling, position)
                                              : find_declared(reader, spelling.name, position);
    if (!local)
        return false;
    if (spelling.declared)
        erm_note_name(reader, ERM_NAME_LOCAL, spelling.name, local);
    if (spelling.wants_size) {
        use->number = local->count;
        return true;
    }
    if (!spelling.takes_address)
        use->letter = local->letter;
    if (spelling.variable_subscript.kind != ERM_NUMBER)
        return use_variable_subscript(reader, local, &spelling.variable_subscript, use);
    return use_item(reader, local, spelling.declared ? 0 : spelling.subscript, position, use);
}

void erm_free_subscripts(ErmReader *reader)
{
    VECTOR_EACH (const ErmSubscript, subscript, &reader->subscripts)
        give_span(reader, 'y', (ErmSpan){subscript->pointer, 1});
    reader->subscripts.count = 0;
}
