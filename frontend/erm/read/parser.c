/* Parses one command whose names have been replaced. */
#include "frontend/erm/read/reader.h"

typedef struct OperandList {
    ErmOperand items[4 * ERM_MOST_PARAMETERS]; /* enough for two groups of terms */
    uint32_t count;
    bool may_append; /* "d&" is a prefix, and not a bare "d" before the command "&" */
    const char *fault;
    Position fault_position;
} OperandList;

static Position here(ErmReader *reader)
{
    return erm_position(reader, reader->cursor.at);
}

static bool fail(OperandList *list, Position position, const char *fault)
{
    list->fault = fault;
    list->fault_position = position;
    return false;
}

static bool parse_operand(ErmReader *reader, OperandList *list)
{
    erm_skip_blanks(&reader->cursor);
    Position position = here(reader);
    ErmOperand *operand = &list->items[list->count++];
    const char *fault = erm_scan_operand(&reader->cursor, list->may_append, operand);
    operand->position = position;
    return !fault || fail(list, position, fault);
}

/* Moves the operands to the heap, where macros and labels that are defined later can still reach them. */
static const ErmOperand *keep(ErmReader *reader, const OperandList *list)
{
    if (!list->count)
        return NULL;
    ErmOperand *kept = heap_copy(reader->heap, list->items, list->count * sizeof *kept);
    for (ErmOperand *operand = kept; operand != kept + list->count; operand++) {
        if (operand->kind == ERM_LABEL)
            erm_use_label(reader, operand);
        else if (operand->text && !erm_resolve_macro(reader->program, operand))
            VECTOR_PUSH(reader->heap, &reader->program->macro_uses, operand);
    }
    return kept;
}

static bool ends_command(ErmCursor *cursor)
{
    erm_skip_blanks(cursor);
    return cursor->at == cursor->end || (*cursor->at >= 'A' && *cursor->at <= 'Z');
}

/* parameters = operand {"/" operand}, where a string needs no slash before it. Nothing at all is no operand.
 */
static bool parse_parameters(ErmReader *reader, OperandList *list, bool strings_follow)
{
    ErmCursor *cursor = &reader->cursor;
    const char *start = cursor->at;
    do {
        if (list->count == ERM_MOST_PARAMETERS)
            return ends_command(cursor) || fail(list, here(reader), "a command takes 16 parameters at most");
        if (!parse_operand(reader, list))
            return false;

    } while (erm_take(cursor, '/') || (strings_follow && erm_peek(cursor, 0) == '^'));
    if (cursor->at == start)
        list->count = 0;
    return true;
}

/* SN, MP and RD have a parser of their own in ERA, for which slashes are optional. */
static bool parse_service_parameters(ErmReader *reader, OperandList *list)
{
    ErmCursor *cursor = &reader->cursor;
    for (;;) {
        erm_skip_blanks(cursor);
        char first = erm_peek(cursor, 0);
        if (!ascii_is_digit(first) && (first < 'd' || first > 'z' || first == 'u') &&
            (!first || !strchr("+-?^[", first)))
            return true;
        if (list->count == ERM_MOST_SERVICE_PARAMETERS)
            return fail(list, here(reader), "a command of this receiver takes 24 parameters at most");
        if (!parse_operand(reader, list))
            return false;
        const ErmOperand *operand = &list->items[list->count - 1];
        bool is_text = erm_type_of(operand) == ERM_TEXT;
        if (erm_modifies(operand->mode) && is_text != (operand->mode == ERM_APPEND))
            return fail(list, operand->position,
                        "'d&' is for strings, and the other modifiers are for numbers");
        erm_take(cursor, '/');
    }
}

/* terms = value [comparison value] {"/" value [comparison value]} */
static bool parse_terms(ErmReader *reader, OperandList *list, uint8_t *count)
{
    do {
        if (*count == ERM_MOST_PARAMETERS)
            return fail(list, here(reader), "a group of conditions takes 16 terms at most");
        ++*count;
        if (!parse_operand(reader, list))
            return false;
        const ErmOperand *left = &list->items[list->count - 1];
        if (left->mode == ERM_GET || erm_compares(left->mode))
            return fail(list, left->position, "a condition must start with a value or a flag's number");
        char next = erm_peek(&reader->cursor, 0);
        if (next != '<' && next != '>' && next != '=')
            list->items[list->count++] = (ErmOperand){.mode = ERM_SET};
        else if (!parse_operand(reader, list))
            return false;
    } while (erm_take(&reader->cursor, '/'));
    return true;
}

/* condition = ["&" terms] ["|" terms] */
static bool parse_condition(ErmReader *reader, OperandList *list, ErmCondition *condition)
{
    ErmCondition parsed = {0};
    if (erm_take(&reader->cursor, '&') && !parse_terms(reader, list, &parsed.all_count))
        return false;
    if (erm_take(&reader->cursor, '|') && !parse_terms(reader, list, &parsed.any_count))
        return false;
    parsed.operands = keep(reader, list);
    *condition = parsed;
    return true;
}

bool erm_parse_head(ErmReader *reader, ErmStatement *statement)
{
    OperandList list;
    list.count = 0;
    list.may_append = false;
    if (parse_parameters(reader, &list, false)) {
        for (uint32_t i = 0; i < list.count; i++)
            list.items[i].mode = ERM_SET; /* the game ignores a selector's prefix */
        statement->selectors = keep(reader, &list);
        statement->selector_count = (uint8_t)list.count;
        list.count = 0;
        if (parse_condition(reader, &list, &statement->condition))
            return true;
    }
    if (!reader->garbled)
        erm_load_fault(reader, ERM_FAULT_SYNTAX, list.fault_position, "%s", list.fault);
    return false;
}

/* The game parses a body only when it runs, so a fault there is met after the commands before it. */
static void set_trap(ErmReader *reader, ErmStatement *statement, ErmFault fault, Position position,
                     const char *message)
{
    ErmProgram *program = reader->program;
    bool was_quiet = program->quiet;
    program->quiet |= reader->garbled;
    ErmTrap trap = {fault, position,
                    erm_report(program, erm_severity_of(fault), fault, position, "%s", message)};
    program->quiet = was_quiet;
    statement->trap = heap_copy(reader->heap, &trap, sizeof trap);
}

/* A string that holds the start of a command on a later line has most likely lost its closing caret. */
static const ErmOperand *runaway_string(const ErmReader *reader)
{
    VECTOR_EACH (const ErmCommand, command, &reader->commands) {
        for (uint32_t i = 0; i < command->count; i++) {
            Slice text = erm_operand_text(&command->parameters[i]);
            const char *line_end = text.length ? memchr(text.bytes, '\n', text.length) : NULL;
            if (line_end && slice_find(slice_between(line_end, text.bytes + text.length), SLICE("!!")))
                return &command->parameters[i];
        }
    }
    return NULL;
}

static void reject_body(ErmReader *reader, ErmStatement *statement, Position position, const char *message)
{
    const ErmOperand *runaway = runaway_string(reader);
    if (runaway) {
        statement->quiet = true;
        set_trap(reader, statement, ERM_FAULT_UNTERMINATED, runaway->position,
                 "this string runs on into the next command: its closing '^' is missing");
    } else {
        set_trap(reader, statement, ERM_FAULT_SYNTAX, position, message);
    }
}

static bool starts_command(const ErmStatement *statement, char letter)
{
    return (letter >= 'A' && letter <= 'Z') ||
           (statement->receiver == ERM_RECEIVER('V', 'R') && letter && strchr("+-*:%&|~", letter));
}

static const char *describe_stray(ErmReader *reader)
{
    char letter = *reader->cursor.at;
    char before = (char)(reader->cursor.at == reader->text.bytes ? '\0' : reader->cursor.at[-1]);
    if (letter == '!' && erm_peek(&reader->cursor, 1) == '=')
        return "ERM writes 'not equal' as '<>'";
    if (letter == '=' && before == '=')
        return "ERM writes 'equal' as one '='";
    if (letter == '.' && ascii_is_digit(before) && ascii_is_digit(erm_peek(&reader->cursor, 1)))
        return "ERM has no fractions in its text; divide an e variable, as in VRe1:S3 :2";
    if (letter == '!')
        return "the command before this one has no ';' at its end";
    if (letter > ' ' && letter <= '~')
        return slice_format(reader->heap, "unexpected '%c': a command's letter, '/' or ';' should be here",
                            letter)
            .bytes;
    return slice_format(reader->heap, "unexpected byte 0x%02X: a command's letter, '/' or ';' should be here",
                        (unsigned char)letter)
        .bytes;
}

static bool has_service_grammar(uint32_t receiver)
{
    return receiver == ERM_RECEIVER('S', 'N') || receiver == ERM_RECEIVER('M', 'P') ||
           receiver == ERM_RECEIVER('R', 'D');
}

/* IF:Q looks ahead for its text, so old scripts get away with a colon before it. */
static bool parse_detached_text(ErmReader *reader, const ErmStatement *statement, const ErmCommand *command,
                                OperandList *list)
{
    if (statement->receiver != ERM_RECEIVER('I', 'F') || command->letter != 'Q' ||
        erm_peek(&reader->cursor, 0) != ':' || erm_peek(&reader->cursor, 1) != '^' ||
        list->count == ERM_MOST_PARAMETERS)
        return true;
    erm_report(reader->program, SEVERITY_WARNING, ERM_FAULT_IGNORED, here(reader),
               "this ':' does not belong before the text of IF:Q; WoG passes over it");
    reader->cursor.at++;
    return parse_operand(reader, list);
}

/* command = letter parameters */
static bool parse_command(ErmReader *reader, ErmStatement *statement)
{
    ErmCommand command = {.letter = *reader->cursor.at, .position = here(reader)};
    if (command.letter == '<' && !reader->second_edition && reader->cursor.at != reader->text.bytes &&
        reader->cursor.at[-1] == '>') {
        set_trap(reader, statement, ERM_FAULT_WOG_ONLY, command.position,
                 "only WoG reads '><' as 'not equal', and ERA fails here; write '<>'");
        return false;
    }
    if (!starts_command(statement, command.letter)) {
        reject_body(reader, statement, command.position, describe_stray(reader));
        return false;
    }
    reader->cursor.at++;
    OperandList list;
    list.count = 0;
    list.may_append = has_service_grammar(statement->receiver);
    if (!(list.may_append ? parse_service_parameters(reader, &list)
                          : parse_parameters(reader, &list, true)) ||
        !parse_detached_text(reader, statement, &command, &list)) {
        reject_body(reader, statement, list.fault_position, list.fault);
        return false;
    }
    command.count = (uint8_t)list.count;
    command.parameters = keep(reader, &list);
    VECTOR_PUSH(reader->heap, &reader->commands, command);
    return true;
}

void erm_parse_body(ErmReader *reader, ErmStatement *statement)
{
    reader->commands.count = 0;
    do
        erm_skip_blanks(&reader->cursor);
    while (reader->cursor.at != reader->cursor.end && parse_command(reader, statement));
    statement->command_count = reader->commands.count;
    if (reader->commands.count)
        statement->commands =
            heap_copy(reader->heap, reader->commands.items, reader->commands.count * sizeof(ErmCommand));
}
