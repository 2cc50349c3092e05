/* The index's uses in one statement. What a parameter is comes from the parser, and where it is from the text
 * as written. A name in brackets was noted as it was replaced, and here learns what is done with it. */
#include "frontend/erm/read/index.h"

#include "ir/base/text/text.h"

#include <stdlib.h>

#define CHANGES (ERM_ROLE(READ) | ERM_ROLE(WRITE))

static Index *index_of(const ErmReader *reader)
{
    return reader->program->compilation->index;
}

static uint32_t symbol_of(const ErmReader *reader, SymbolKind kind, const char *before, Slice bytes,
                          const char *after)
{
    return erm_index_symbol(reader->program, reader->source, kind, before, bytes, after);
}

static void use(const ErmReader *reader, ErmRole role, uint32_t symbol, Slice written)
{
    bool is_event = index_symbol_at(index_of(reader), symbol)->kind == SYMBOL_EVENT;
    for (UseKind kind = 0; role >> kind; kind++)
        if (role >> kind & 1)
            index_use(index_of(reader), kind == USE_CALL && is_event ? USE_FIRE : kind, symbol,
                      source_span(reader->source, written));
}

static void use_computed(const ErmReader *reader, ErmRole role, SymbolKind symbol_kind, const char *before,
                         Slice known, Slice written)
{
    Buffer prefix = {0};
    buffer_append(reader->heap, &prefix, slice_of(before));
    text_show(reader->heap, &prefix, known, reader->source->encoding);
    for (UseKind kind = 0; role >> kind; kind++)
        if (role >> kind & 1)
            index_computed_use(index_of(reader), kind, symbol_kind, buffer_slice(&prefix),
                               source_span(reader->source, written));
    VECTOR_FREE(reader->heap, &prefix);
}

static int compare_starts(const void *start, const void *name)
{
    const char *text = ((const ErmName *)name)->text.bytes;
    return ((const char *)start > text) - ((const char *)start < text);
}

static int compare_names(const void *first, const void *second)
{
    return compare_starts(((const ErmName *)first)->text.bytes, second);
}

/* The name that makes up all of a value, or NULL. */
static ErmName *name_in(const ErmReader *reader, Slice written)
{
    if (!reader->names.count || !slice_starts_with(written, SLICE("(")))
        return NULL;
    return bsearch(written.bytes + 1, reader->names.items, reader->names.count, sizeof(ErmName),
                   compare_starts);
}

/* Part of the command once its names were replaced, as it was written. */
static Slice as_written(ErmReader *reader, Slice replaced)
{
    const char *text = reader->source->text.bytes;
    Position start = erm_position(reader, replaced.bytes) - reader->source->base;
    Position end = erm_position(reader, replaced.bytes + replaced.length) - reader->source->base;
    return slice_between(text + start, text + end);
}

static void use_variable(ErmReader *reader, const ErmOperand *variable, ErmRole role, Slice written);

static void use_pieces(ErmReader *reader, Slice text)
{
    ErmCursor cursor = erm_cursor(text);
    for (ErmPiece piece; erm_next_piece(&cursor, &piece);) {
        if (piece.kind == ERM_PIECE_TRANSLATION)
            use(reader, ERM_ROLE(READ), symbol_of(reader, SYMBOL_DATA, "", piece.text, ""),
                as_written(reader, piece.text));
        Slice written = piece.kind == ERM_PIECE_VARIABLE ? as_written(reader, piece.text) : (Slice){0};
        if (written.length > 1)
            use_variable(reader, &piece.variable, ERM_ROLE(READ), slice_after(written, 1));
    }
}

/* A name in a string, which is computed from its first '%' on. */
static void use_text(ErmReader *reader, SymbolKind kind, const char *before, Slice text, ErmRole role)
{
    const char *percent = text.length ? memchr(text.bytes, '%', text.length) : NULL;
    if (percent)
        use_computed(reader, role, kind, before, slice_between(text.bytes, percent),
                     as_written(reader, text));
    else
        use(reader, role, symbol_of(reader, kind, before, text, *before ? "^" : ""),
            as_written(reader, text));
}

/* Outside a handler, the locals are variables like any other. */
static SymbolKind kind_of_family(const ErmReader *reader, ErmKind kind, int32_t number)
{
    bool is_local =
        kind == ERM_QUICK || (kind == ERM_Z ? number < 0 : kind >= ERM_X && kind <= ERM_E && number > 0);
    if (is_local && reader->indexing.in_handler)
        return kind == ERM_X ? SYMBOL_PARAMETER : SYMBOL_LOCAL;
    return kind == ERM_Z && number > ERM_Z_COUNT ? SYMBOL_DATA : SYMBOL_VARIABLE;
}

static Slice family_name(const ErmReader *reader, ErmKind kind)
{
    return kind == ERM_FLAG ? SLICE("flag") : slice_format(reader->heap, "%c", erm_kind_letter(kind));
}

static Slice numbered_name(const ErmReader *reader, ErmKind kind, int32_t number)
{
    return kind == ERM_QUICK ? slice_format(reader->heap, "%c", 'f' + number - 1)
                             : slice_format(reader->heap, "%s%d", family_name(reader, kind).bytes, number);
}

static void use_numbered(const ErmReader *reader, ErmKind kind, int32_t number, ErmRole role, Slice written)
{
    SymbolKind symbol_kind = kind_of_family(reader, kind, number);
    bool is_local = symbol_kind == SYMBOL_LOCAL || symbol_kind == SYMBOL_PARAMETER;
    Slice name = numbered_name(reader, kind, number);
    use(reader, role,
        index_symbol(index_of(reader), symbol_kind, is_local ? reader->indexing.handler : 0, name, name),
        written);
}

static void use_indexed(ErmReader *reader, const ErmOperand *variable, ErmRole role, Slice written)
{
    if (variable->index_kind == ERM_NUMBER)
        use_numbered(reader, variable->kind, variable->number, role, written);
    else
        use_computed(reader, role, kind_of_family(reader, variable->kind, 1),
                     family_name(reader, variable->kind).bytes, SLICE(""), written);
    ErmOperand index = erm_index_of(variable);
    if (written.length > 1)
        use_variable(reader, &index, ERM_ROLE(READ), slice_after(written, 1));
}

static void use_variable(ErmReader *reader, const ErmOperand *variable, ErmRole role, Slice written)
{
    ErmName *name = name_in(reader, written);
    if (name && name->kind == ERM_NAME_LOCAL)
        name->role = role;
    if (!written.length || *written.bytes == '(')
        return;
    Slice inner = {written.bytes + 1, written.length < 2 ? 0 : written.length - 2};
    if (*written.bytes == '$') {
        use(reader, role, symbol_of(reader, SYMBOL_MACRO, "$", inner, "$"), inner);
    } else if (*written.bytes == '[') {
        use(reader, ERM_ROLE(READ), erm_index_label(reader, inner), inner);
    } else if (variable->kind == ERM_NAMED_INTEGER || variable->kind == ERM_NAMED_TEXT) {
        use_text(reader, SYMBOL_VARIABLE, variable->kind == ERM_NAMED_TEXT ? "s^" : "i^",
                 erm_operand_text(variable), role);
        use_pieces(reader, erm_operand_text(variable));
    } else if (variable->kind == ERM_LITERAL) {
        use_pieces(reader, erm_operand_text(variable));
    } else if (variable->kind == ERM_QUICK) {
        use_numbered(reader, ERM_QUICK, variable->number, role, written);
    } else if (erm_has_index(variable->kind)) {
        use_indexed(reader, variable, role, written);
    }
}

static Slice written_value(const ErmReader *reader, const ErmOperand *operand)
{
    return operand->position ? erm_written_value(reader->source, operand->position) : (Slice){0};
}

static void use_operand(ErmReader *reader, const ErmOperand *operand, ErmRole role)
{
    use_variable(reader, operand, role, written_value(reader, operand));
}

/* The operand is the number of a variable of `kind`. */
static void use_number_of(ErmReader *reader, ErmKind kind, const ErmOperand *operand, ErmRole role)
{
    if (!erm_is_constant(operand))
        use_computed(reader, role, SYMBOL_VARIABLE, family_name(reader, kind).bytes, SLICE(""),
                     written_value(reader, operand));
    else if (operand->number && operand->number != INT32_MIN)
        use_numbered(reader, kind, abs(operand->number), role, written_value(reader, operand));
}

/* What a command does with the thing that a parameter is applied to. */
static ErmRole role_by_prefix(const ErmOperand *parameter)
{
    return parameter->mode == ERM_SET      ? ERM_ROLE(WRITE)
           : erm_modifies(parameter->mode) ? CHANGES
                                           : ERM_ROLE(READ);
}

static ErmRole role_in_vr(const ErmCommand *command)
{
    const ErmOperand *first = command->count ? command->parameters : &(ErmOperand){0};
    switch (command->letter) {
    case 'S':
    case 'C':
        return role_by_prefix(first);
    case 'V':
    case 'Z':
        return ERM_ROLE(WRITE);
    case 'R':
    case 'T':
        return command->count >= 3 ? ERM_ROLE(WRITE) : command->count == 2 ? 0 : CHANGES;
    case 'H':
    case 'U':
        return ERM_ROLE(READ);
    case 'M':
        return !erm_is_constant(first) ? CHANGES : first->number <= 3 ? ERM_ROLE(WRITE) : ERM_ROLE(READ);
    default:
        return CHANGES;
    }
}

/* Reading what the same statement has just set is no read. */
static ErmRole role_of_selector(const ErmStatement *statement)
{
    if (statement->receiver == ERM_RECEIVER('r', 'e'))
        return CHANGES;
    if (statement->receiver != ERM_RECEIVER('V', 'R') || !statement->command_count)
        return ERM_ROLE(READ);
    ErmRole role = 0;
    for (uint32_t i = 0; i < statement->command_count; i++)
        role |= role_in_vr(&statement->commands[i]) & (role & ERM_ROLE(WRITE) ? ERM_ROLE(WRITE) : CHANGES);
    return role;
}

static void use_callee(ErmReader *reader, const ErmOperand *callee)
{
    Slice written = written_value(reader, callee);
    ErmName *name = name_in(reader, written);
    if (name && name->kind == ERM_NAME_FUNCTION)
        name->role = ERM_ROLE(CALL);
    else if (erm_is_constant(callee))
        use(reader, ERM_ROLE(CALL), erm_index_event(reader->program, reader->source, callee->number),
            written);
    else
        use_computed(reader, ERM_ROLE(CALL), SYMBOL_ROUTINE, "", SLICE(""), written);
}

/* SN's first parameter may name a variable, a text, a constant or a library's function. */
static void use_service_name(ErmReader *reader, const ErmCommand *command)
{
    const ErmOperand *name = command->parameters;
    SymbolKind kind = SYMBOL_VARIABLE;
    const char *before = "";
    ErmRole role = ERM_ROLE(READ);
    if (command->letter == 'W') {
        before = command->count > 1 && erm_type_of(&name[1]) == ERM_TEXT ? "s^" : "i^";
        role = command->count > 1 ? role_by_prefix(&name[1]) : ERM_ROLE(WRITE);
    } else if (command->letter == 'F') {
        kind = SYMBOL_COMMAND;
        before = "SN:F^";
        role = ERM_ROLE(CALL);
    } else if (command->letter == 'T' || command->letter == 'C') {
        kind = command->letter == 'T' ? SYMBOL_DATA : SYMBOL_CONSTANT;
    } else {
        return;
    }
    if (name->kind == ERM_LITERAL)
        use_text(reader, kind, before, erm_operand_text(name), role);
    else
        use_computed(reader, role, kind, before, SLICE(""), written_value(reader, name));
}

/* The variables that a command reaches without naming them as such. */
static void use_implied(ErmReader *reader, const ErmStatement *statement, const ErmCommand *command)
{
    const ErmOperand *parameters = command->parameters;
    const ErmOperand *run = statement->selectors;
    bool is_if = statement->receiver == ERM_RECEIVER('I', 'F');
    bool is_vr = statement->receiver == ERM_RECEIVER('V', 'R') && statement->selector_count;
    if (statement->receiver == ERM_RECEIVER('S', 'N'))
        use_service_name(reader, command);
    else if (is_if && command->letter == 'V' && command->count > 1)
        use_number_of(reader, ERM_FLAG, parameters, role_by_prefix(&parameters[1]));
    else if ((is_if && command->letter == 'Q') || (is_vr && command->letter == 'H'))
        use_number_of(reader, ERM_FLAG, parameters, ERM_ROLE(WRITE));
    else if (is_vr && command->letter == 'C' && erm_has_index(run->kind) && run->index_kind == ERM_NUMBER &&
             llabs(run->number) <= ERM_V_COUNT && !name_in(reader, written_value(reader, run)))
        for (int32_t i = 1; i < command->count; i++)
            use_numbered(reader, run->kind, run->number + (run->number < 0 ? -i : i),
                         role_by_prefix(&parameters[i]), written_value(reader, &parameters[i]));
}

static void use_command(ErmReader *reader, const ErmStatement *statement, const ErmCommand *command)
{
    uint32_t receiver = statement->receiver;
    const char name[] = {(char)(receiver >> 8), (char)receiver, ':', command->letter};
    Slice letter = {reader->source->text.bytes + (command->position - reader->source->base), 1};
    use(reader, ERM_ROLE(CALL), symbol_of(reader, SYMBOL_COMMAND, "", (Slice){name, sizeof name}, ""),
        letter);
    bool compares = receiver == ERM_RECEIVER('V', 'R') && command->letter == 'U';
    for (uint32_t i = 0; i < command->count; i++) {
        const ErmOperand *parameter = &command->parameters[i];
        use_operand(reader, parameter, parameter->mode == ERM_GET ? ERM_ROLE(WRITE) : ERM_ROLE(READ));
        compares |= erm_compares(parameter->mode);
    }
    if (compares)
        use_numbered(reader, ERM_FLAG, 1, ERM_ROLE(WRITE), letter);
    if (command->count)
        use_implied(reader, statement, command);
    if ((receiver == ERM_RECEIVER('F', 'U') || receiver == ERM_RECEIVER('D', 'O')) &&
        statement->selector_count && (command->letter == 'P' || command->letter == 'D'))
        use_callee(reader, statement->selectors);
}

static void define_macro(ErmReader *reader, const ErmOperand *variable)
{
    const char *first = memchr(reader->text.bytes, '@', reader->text.length);
    const char *last = first ? memchr(first + 1, '@', (size_t)(reader->cursor.end - first - 1)) : NULL;
    Slice name = last ? slice_between(first + 1, last) : (Slice){0};
    if (!last || !map_find(&reader->program->macros, name))
        return;
    uint32_t symbol = symbol_of(reader, SYMBOL_MACRO, "$", name, "$");
    if (variable->kind == ERM_NUMBER)
        index_describe(index_of(reader), symbol, (Slice){0},
                       slice_format(reader->heap, "%d", variable->number));
    else if (variable->kind == ERM_QUICK || erm_has_index(variable->kind))
        index_describe(index_of(reader), symbol, numbered_name(reader, variable->kind, variable->number),
                       (Slice){0});
    use(reader, ERM_ROLE(DEFINE), symbol, as_written(reader, name));
}

void erm_index_statement(ErmReader *reader, const ErmStatement *statement, bool is_trigger)
{
    /* A subscript is noted before its array. */
    VECTOR_SORT(&reader->names, compare_names);
    const char *marks = reader->source->text.bytes + (statement->position - reader->source->base);
    reader->indexing.in_handler = reader->indexing.handler && marks[1] != '#';
    const ErmOperand *selectors = statement->selectors;
    for (uint32_t i = 0; i < statement->selector_count && !is_trigger; i++)
        use_operand(reader, &selectors[i], i ? ERM_ROLE(READ) : role_of_selector(statement));
    const ErmCondition *condition = &statement->condition;
    for (uint32_t i = 0; i < 2U * (condition->all_count + condition->any_count); i++) {
        const ErmOperand *term = &condition->operands[i];
        use_operand(reader, term, ERM_ROLE(READ));
        if (i % 2 == 0 && term->kind == ERM_NUMBER && term[1].mode == ERM_SET)
            use_number_of(reader, ERM_FLAG, term, ERM_ROLE(READ));
    }
    for (uint32_t i = 0; i < statement->command_count; i++)
        use_command(reader, statement, &statement->commands[i]);
    bool is_label = statement->receiver == ERM_RECEIVER('l', 'a');
    if (is_trigger || !statement->selector_count)
        return;
    if (statement->receiver == ERM_RECEIVER('M', 'C'))
        define_macro(reader, selectors);
    else if (is_label || statement->receiver == ERM_RECEIVER('g', 'o'))
        use(reader, is_label ? ERM_ROLE(DEFINE) : ERM_ROLE(READ),
            erm_index_label(reader, slice_format(reader->heap, "la%d", selectors->number)),
            written_value(reader, selectors));
}

/* A name that is freed and declared again is another local, so the key is where it was declared. */
static uint32_t local_symbol(ErmReader *reader, const ErmLocal *local, bool declares)
{
    Position declared = erm_source_position(reader, local->name.bytes);
    uint32_t symbol = index_symbol(index_of(reader), local->letter == 'x' ? SYMBOL_PARAMETER : SYMBOL_LOCAL,
                                   reader->indexing.handler, MAP_KEY(declared), local->name);
    if (!declares)
        return symbol;
    int32_t first = erm_first_index(local);
    Slice home = slice_format(reader->heap, "%c%d", local->letter, first);
    Slice written = slice_format(reader->heap, "(%.*s:%c)", SLICE_FORMAT(local->name), local->letter);
    if (local->count > 1) {
        home = slice_format(reader->heap, "%s..%c%d", home.bytes, local->letter, first + local->count - 1);
        written = slice_format(reader->heap, "(%.*s[%d]:%c)", SLICE_FORMAT(local->name), local->count,
                               local->letter);
    }
    index_describe(index_of(reader), symbol, home, written);
    if (local->letter == 'x')
        buffer_format(reader->heap, &reader->indexing.parameters, " %s", written.bytes);
    return symbol;
}

static uint32_t constant_symbol(const ErmReader *reader, Slice name)
{
    uint32_t symbol = symbol_of(reader, SYMBOL_CONSTANT, "", name, "");
    const MapEntry *entry = map_find(&reader->program->constants, name);
    if (entry && !index_symbol_at(index_of(reader), symbol)->detail.length)
        index_describe(index_of(reader), symbol, (Slice){0},
                       slice_format(reader->heap, "%d", (int)entry->number));
    return symbol;
}

/* A local that no parameter has claimed is being declared, or else is an index, is freed, or gives its size
 * or its address. */
void erm_index_names(ErmReader *reader, const char *end)
{
    VECTOR_EACH (const ErmName, name, &reader->names) {
        bool declares = name->kind == ERM_NAME_DEFINITION || name->text.bytes == name->local.name.bytes;
        ErmRole role = declares ? name->role | ERM_ROLE(DEFINE) : name->role ? name->role : ERM_ROLE(READ);
        if (name->text.bytes >= end)
            continue;
        if (name->kind == ERM_NAME_LOCAL)
            use(reader, role, local_symbol(reader, &name->local, declares), name->text);
        else if (name->kind == ERM_NAME_FUNCTION)
            use(reader, role,
                erm_index_event(reader->program, reader->source,
                                erm_name_function(reader->program, name->text)),
                name->text);
        else
            use(reader, role, constant_symbol(reader, name->text), name->text);
    }
}
