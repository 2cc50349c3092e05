/* Finds the commands in a script, and sorts them into handlers and instructions. */
#include "frontend/erm/read/reader.h"
#include "ir/base/text/text.h"

enum {
    /* Each costs a scan to the end of the file. */
    MOST_UNTERMINATED = 8
};

static ErmStatement new_statement(const ErmReader *reader, uint32_t receiver, Position position)
{
    return (ErmStatement){.receiver = (uint16_t)receiver,
                          .quiet = reader->library,
                          .tainted = reader->tainted,
                          .classic = !reader->second_edition,
                          .position = position,
                          .handlers_before = reader->program->handler_count};
}

ErmTrap *erm_add_load_trap(ErmReader *reader, ErmFault fault, Position position)
{
    ErmTrap *trap = HEAP_NEW(reader->heap, ErmTrap);
    *trap = (ErmTrap){.fault = fault, .position = position};
    ErmStatement statement = new_statement(reader, ERM_STATEMENT_NOTHING, position);
    statement.trap = trap;
    VECTOR_PUSH(reader->heap, &reader->instructions->statements, statement);
    reader->tainted = true;
    return trap;
}

void erm_load_fault(ErmReader *reader, ErmFault fault, Position position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Slice message = erm_report_list(reader->program, SEVERITY_TRAP, fault, position, format, arguments);
    va_end(arguments);
    erm_add_load_trap(reader, fault, position)->message = message;
    reader->garbled = true;
}

static void resolve_label(ErmReader *reader, ErmOperand *use)
{
    Slice name = erm_operand_text(use);
    const MapEntry *entry = map_find(&reader->labels, name);
    use->kind = ERM_NUMBER;
    use->number = INT32_MAX - 1;
    if (!entry) {
        erm_load_fault(reader, ERM_FAULT_LABEL, use->position, "this handler has no label [:%.*s]%s",
                       SLICE_FORMAT(name), erm_suggest(reader->program, name, &reader->labels));
        return;
    }
    const ErmLabel *label = entry->pointer;
    use->number = (int32_t)label->counted;
    if (label->counted != label->actual)
        erm_report(reader->program, SEVERITY_WARNING, ERM_FAULT_ENGINE_QUIRK, use->position,
                   "this jump misses its label by %d: ERA counts the !# lines before a label, and not the "
                   "commands that it adds for variable subscripts",
                   (int)(label->counted - label->actual));
}

/* A name can be declared again, and a jump back goes to the latest before it. */
void erm_use_label(ErmReader *reader, ErmOperand *use)
{
    if (map_find(&reader->labels, erm_operand_text(use)))
        resolve_label(reader, use);
    else
        VECTOR_PUSH(reader->heap, &reader->label_uses, use);
}

static void end_handler(ErmReader *reader, const char *at)
{
    VECTOR_EACH (ErmOperand *const, use, &reader->label_uses)
        resolve_label(reader, *use);
    reader->label_uses.count = 0;
    map_free(reader->heap, &reader->labels);
    reader->labels = (Map){0};
    reader->command_number = 0;
    reader->tainted = reader->garbled = false;
    reader->event = NULL;
    erm_forget_locals(reader, erm_source_position(reader, at));
}

/* `at` is the '[' of "[:name]". */
static const char *read_label(ErmReader *reader, const char *at)
{
    const char *close = at + 2 + strcspn(at + 2, "]\r\n");
    if (*close != ']' || close == at + 2) {
        erm_load_fault(reader, ERM_FAULT_LABEL, erm_source_position(reader, at),
                       "'[:' starts a label, which needs a name and a ']' on the same line");
        return close;
    }
    compilation_digest(reader->program->compilation, slice_between(at, close));
    ErmLabel label = {reader->command_number, reader->handler ? reader->handler->statements.count : 0};
    map_add(reader->heap, &reader->labels, slice_between(at + 2, close), NULL)->pointer =
        heap_copy(reader->heap, &label, sizeof label);
    return close + 1;
}

/* `marks` are the two that open the command. Returns where to go on. */
static const char *report_unterminated(ErmReader *reader, const char *marks)
{
    bool in_string = false;
    const char *opening = marks;
    for (const char *at = marks; at != reader->end && *at != '\n'; at++)
        if (*at == '^' && (in_string = !in_string))
            opening = at;
    erm_load_fault(reader, ERM_FAULT_UNTERMINATED, erm_source_position(reader, in_string ? opening : marks),
                   in_string ? "this string is never closed with '^'" : "this command has no ';' at its end");
    const char *line_end = memchr(marks, '\n', (size_t)(reader->end - marks));
    return line_end && ++reader->unterminated < MOST_UNTERMINATED ? line_end : reader->end;
}

static void warn_of_rest(ErmReader *reader, const char *what)
{
    erm_take(&reader->cursor, ':');
    erm_skip_blanks(&reader->cursor);
    if (reader->cursor.at != reader->cursor.end && !reader->garbled)
        erm_report(reader->program, SEVERITY_WARNING, ERM_FAULT_IGNORED,
                   erm_position(reader, reader->cursor.at),
                   "the game ignores everything from here to the ';' of this %s", what);
}

static int32_t own_timer_event(ErmReader *reader, const ErmStatement *head)
{
    ErmTimer timer;
    for (uint32_t i = 0; i < ERM_TIMER_FIELDS; i++)
        timer.fields[i] = head->selectors[i].number;
    VECTOR_PUSH(reader->heap, &reader->program->own_timers, timer);
    return ERM_EVENT_FIRST_OWN_TIMER + (int32_t)reader->program->own_timers.count - 1;
}

static ErmTrigger trigger_of(ErmReader *reader, const char *marks, const ErmStatement *head)
{
    ErmTrigger trigger = {
        .letters = {marks[2], marks[3]}, .post = marks[1] == '$', .count = head->selector_count};
    for (uint32_t i = 0; i < trigger.count && i < COUNT_OF(trigger.parameters); i++)
        trigger.parameters[i] = head->selectors[i].number;
    if (trigger.parameters[0] && erm_trigger_is_bare(trigger.letters)) {
        erm_report(reader->program, SEVERITY_WARNING, ERM_FAULT_IGNORED, head->selectors->position,
                   "this trigger takes no number, and the game ignores it");
        trigger.parameters[0] = 0;
    }
    return trigger;
}

static void join_event(ErmReader *reader, int32_t id, ErmHandler *handler)
{
    ErmEvent *event = erm_add_event(reader->program, id);
    VECTOR_PUSH(reader->heap, &event->handlers, handler);
    reader->event = event;
}

/* The game parses a trigger's parameters without evaluating them, so a variable stands for its own index.
 * Returns NULL, or what is wrong. */
static const char *check_variables(ErmReader *reader, const ErmStatement *head)
{
    for (uint32_t i = 0; i < head->selector_count; i++) {
        const ErmOperand *parameter = &head->selectors[i];
        ErmKind innermost = erm_has_index(parameter->kind) ? parameter->index_kind : parameter->kind;
        if (innermost == ERM_MACRO)
            return "no MC before this trigger defines its macro";
        if (innermost != ERM_NUMBER && innermost != ERM_QUICK && !erm_has_index(innermost))
            return "a trigger takes numbers: the game evaluates no name or string here";
        if (!erm_is_constant(parameter) && !reader->tainted)
            erm_report(reader->program, SEVERITY_WARNING, ERM_FAULT_ENGINE_QUIRK, parameter->position,
                       "the game does not evaluate a trigger's parameters, so this is the number %d; "
                       "test a variable in the trigger's condition",
                       parameter->number);
    }
    return NULL;
}

/* Returns NULL, or what is wrong. */
static const char *place_handler(ErmReader *reader, const char *marks)
{
    const ErmStatement *head = &reader->handler->trigger;
    ErmTrigger trigger = trigger_of(reader, marks, head);
    const char *fault = check_variables(reader, head);
    if (fault)
        return fault;
    int32_t id = 0;
    if (head->receiver == ERM_RECEIVER('T', 'M') && trigger.count == ERM_TIMER_FIELDS && !trigger.post)
        id = own_timer_event(reader, head);
    else
        fault = erm_trigger_event(reader->heap, &trigger, &id);
    if (!fault)
        join_event(reader, id, reader->handler);
    return fault;
}

static void add_handler(ErmReader *reader, const char *marks)
{
    const char *fault = place_handler(reader, marks);
    if (!fault)
        reader->program->handler_count++;
    else if (!reader->tainted)
        erm_load_fault(reader, ERM_FAULT_PARAMETERS, reader->handler->trigger.position, "%s", fault);
}

/* The receivers of a faulty trigger are still read and checked, but belong to no event. */
static const char *read_trigger(ErmReader *reader, const char *marks)
{
    end_handler(reader, marks);
    ErmHandler *handler = reader->handler = HEAP_NEW(reader->heap, ErmHandler);
    Position position = erm_source_position(reader, marks);
    const char *end = erm_expand(reader, marks + 4, true);
    handler->trigger = new_statement(reader, ERM_RECEIVER(marks[2], marks[3]), position);
    uint32_t handlers_before = reader->program->handler_count;
    if (!erm_is_trigger(marks + 2))
        erm_load_fault(reader, ERM_FAULT_UNKNOWN_TRIGGER, position, "unknown trigger '%.2s'", marks + 2);
    else if (erm_parse_head(reader, &handler->trigger))
        add_handler(reader, marks);
    if (handlers_before == reader->program->handler_count)
        VECTOR_PUSH(reader->heap, &reader->program->strays, handler);
    if (reader->subscripts.count)
        erm_load_fault(reader, ERM_FAULT_LOCAL, position, "a trigger cannot hold a variable subscript");
    erm_free_subscripts(reader);
    if (*end == ';')
        warn_of_rest(reader, "trigger");
    else
        erm_report(reader->program, SEVERITY_WARNING, ERM_FAULT_UNTERMINATED, position,
                   "this trigger has no ';' at its end");
    return end;
}

static void define_macro(ErmReader *reader, const ErmStatement *statement)
{
    ErmCursor *cursor = &reader->cursor;
    const ErmOperand *variable = statement->selectors;
    bool good = statement->selector_count == 1 && variable->index_kind == ERM_NUMBER &&
                (variable->kind == ERM_V || variable->kind == ERM_Z || variable->kind == ERM_W ||
                 variable->kind == ERM_QUICK || variable->kind == ERM_NUMBER);
    Slice body = slice_trim(slice_between(cursor->at, cursor->end));
    Slice name = slice_starts_with(body, SLICE("S")) ? slice_trim(slice_after(body, 1)) : (Slice){0};
    if (!good || name.length < 3 || name.length > ERM_LONGEST_MACRO + 2 || name.bytes[0] != '@' ||
        memchr(name.bytes + 1, '@', name.length - 1) != name.bytes + name.length - 1) {
        erm_load_fault(
            reader, ERM_FAULT_SYNTAX, statement->position,
            "a macro is defined as MCv1:S@name@; for v, w, z or f..t, with a name of at most 16 bytes");
        return;
    }
    ErmMacro macro = {variable->kind, variable->number};
    map_add(reader->heap, &reader->program->macros, (Slice){name.bytes + 1, name.length - 2}, NULL)->pointer =
        heap_copy(reader->heap, &macro, sizeof macro);
}

static bool shapes_block(uint32_t receiver)
{
    return receiver == ERM_RECEIVER('i', 'f') || receiver == ERM_RECEIVER('e', 'l') ||
           receiver == ERM_RECEIVER('e', 'n') || receiver == ERM_RECEIVER('r', 'e');
}

static bool is_flow(uint32_t receiver)
{
    return shapes_block(receiver) || receiver == ERM_RECEIVER('b', 'r') ||
           receiver == ERM_RECEIVER('c', 'o') || receiver == ERM_RECEIVER('l', 'a') ||
           receiver == ERM_RECEIVER('g', 'o');
}

static void note_services(ErmReader *reader, ErmHandler *handler, const ErmStatement *statement)
{
    for (uint32_t i = 0; i < statement->command_count; i++) {
        const ErmCommand *command = &statement->commands[i];
        handler->jumps |= command->letter == 'G';
        reader->program->sorts |= command->letter == 'F' && command->count &&
                                  slice_equal(erm_operand_text(command->parameters), ERM_CUSTOM_SORT);
    }
}

static void parse_receiver(ErmReader *reader, ErmHandler *handler, ErmStatement *statement)
{
    if (!erm_parse_head(reader, statement)) {
        /* A block keeps its shape, so that its end is not reported too. */
        uint16_t receiver = statement->receiver;
        *statement = new_statement(reader, shapes_block(receiver) ? receiver : ERM_STATEMENT_NOTHING,
                                   statement->position);
        statement->broken = true;
        return;
    }
    if (is_flow(statement->receiver)) {
        handler->jumps |= statement->receiver == ERM_RECEIVER('g', 'o');
        warn_of_rest(reader, "command");
        return;
    }
    erm_take(&reader->cursor, ':');
    if (statement->receiver == ERM_RECEIVER('M', 'C'))
        define_macro(reader, statement);
    else
        erm_parse_body(reader, statement);
    if (statement->receiver == ERM_RECEIVER('S', 'N'))
        note_services(reader, handler, statement);
}

static void add_subscripts(ErmReader *reader, ErmHandler *handler, const ErmStatement *statement)
{
    VECTOR_EACH (const ErmSubscript, subscript, &reader->subscripts) {
        ErmStatement hidden = new_statement(reader, ERM_STATEMENT_SUBSCRIPT, statement->position);
        hidden.subscript = heap_copy(reader->heap, subscript, sizeof *subscript);
        VECTOR_PUSH(reader->heap, &handler->statements, hidden);
    }
    if (reader->subscripts.count && statement->receiver == ERM_RECEIVER('e', 'l'))
        erm_report(reader->program, SEVERITY_WARNING, ERM_FAULT_ENGINE_QUIRK, statement->position,
                   "ERA works out a variable subscript of 'el' in the branch before it, so it is stale here; "
                   "read the item before the 'if'");
}

static void reject_receiver(ErmReader *reader, const char *marks)
{
    char capitals[3] = {(char)(marks[2] & ~' '), (char)(marks[3] & ~' ')};
    char small[3] = {ascii_lower(marks[2]), ascii_lower(marks[3])};
    const char *near = is_flow(ERM_RECEIVER(small[0], small[1])) ? small : NULL;
    if (erm_find_receiver(&reader->program->receivers, ERM_RECEIVER(capitals[0], capitals[1])))
        near = capitals;
    Position position = erm_source_position(reader, marks);
    if (near)
        erm_load_fault(reader, ERM_FAULT_UNKNOWN_RECEIVER, position,
                       "unknown receiver '%.2s'; did you mean '%s'?", marks + 2, near);
    else
        erm_load_fault(reader, ERM_FAULT_UNKNOWN_RECEIVER, position,
                       "unknown receiver '%.2s'; a plugin's can be declared with --receivers", marks + 2);
}

static ErmHandler *receiving_handler(ErmReader *reader, const char *marks)
{
    if (marks[1] == '#')
        return reader->instructions;
    if (!reader->handler) {
        erm_load_fault(reader, ERM_FAULT_NO_TRIGGER, erm_source_position(reader, marks),
                       "this receiver comes before any trigger; an instruction starts with !#");
        reader->handler = HEAP_NEW(reader->heap, ErmHandler);
        VECTOR_PUSH(reader->heap, &reader->program->strays, reader->handler);
    }
    return reader->handler;
}

static const char *read_receiver(ErmReader *reader, const char *marks)
{
    uint32_t receiver = ERM_RECEIVER(marks[2], marks[3]);
    bool declares = marks[1] == '#' && receiver == ERM_RECEIVER('V', 'A');
    if (!declares && !is_flow(receiver) && !erm_find_receiver(&reader->program->receivers, receiver)) {
        reject_receiver(reader, marks);
        /* Its locals are declared all the same. */
        const char *end = erm_expand(reader, marks + 4, true);
        erm_free_subscripts(reader);
        return end == reader->end && ++reader->unterminated < MOST_UNTERMINATED ? marks + 4 : end;
    }
    const char *end = erm_expand(reader, marks + 4, false);
    if (end == reader->end) {
        erm_free_subscripts(reader);
        return report_unterminated(reader, marks);
    }
    reader->command_number++;
    if (!declares) {
        ErmHandler *handler = receiving_handler(reader, marks);
        ErmStatement statement = new_statement(reader, receiver, erm_source_position(reader, marks));
        parse_receiver(reader, handler, &statement);
        add_subscripts(reader, handler, &statement);
        VECTOR_PUSH(reader->heap, &handler->statements, statement);
    }
    erm_free_subscripts(reader);
    return end + 1;
}

static const char *read_named_command(ErmReader *reader, const char *at)
{
    char mark = at[1];
    reader->tainted = reader->garbled = false;
    if (mark == '?' || mark == '$')
        return read_trigger(reader, at);
    if (mark == '#' && at[2] == 'D' && at[3] == 'C')
        return erm_read_constant(reader, at + 4);
    if (reader->skims && (at[2] != 'M' || at[3] != 'C'))
        return erm_command_end(reader, at + 4);
    return read_receiver(reader, at);
}

/* `at` is a '!'. Returns where to go on. */
static const char *read_command(ErmReader *reader, const char *at)
{
    char mark = at[1];
    if (mark == '!' && at[2] == '!')
        return at + strspn(at, "!");
    Position position = erm_source_position(reader, at);
    if (mark == '@') {
        erm_report(reader->program, SEVERITY_WARNING, ERM_FAULT_IGNORED, position,
                   "a new game reads nothing after '!@', and neither does modvm");
        return reader->end;
    }
    if (mark != '!' && mark != '#' && mark != '?' && mark != '$')
        return at + 1;
    if (!erm_is_letter(at[2]) || !erm_is_letter(at[3])) {
        erm_report(reader->program, SEVERITY_WARNING, ERM_FAULT_IGNORED, position,
                   "'!%c' starts a command even in a comment, and no command's name follows it", mark);
        return at + 2;
    }
    const char *end = read_named_command(reader, at);
    compilation_digest(reader->program->compilation, slice_between(at, end));
    return end;
}

static void read_commands(ErmReader *reader, const char *at)
{
    while (at != reader->end) {
        at += strcspn(at, "![");
        if (at == reader->end)
            break;
        const char *start = at;
        if (*at == '!')
            at = read_command(reader, at);
        else
            at = *at == '[' && at[1] == ':' ? read_label(reader, at) : at + 1;
        if (reader->program->compilation->index)
            erm_index_read(reader, start, at);
    }
    end_handler(reader, reader->end);
}

/* ERA runs nothing in a file with no header, but its preprocessor still takes the constants. */
static void read_constants(ErmReader *reader)
{
    bool has_constants = false;
    bool has_commands = false;
    const char *at = reader->source->text.bytes;
    while ((at = memchr(at, '!', (size_t)(reader->end - at)))) {
        bool defines = strncmp(at, "!#DC", 4) == 0;
        has_constants |= defines;
        has_commands |= !defines && at[1] && strchr("!#?$", at[1]) && erm_is_letter(at[2]);
        const char *start = at;
        at = defines ? read_command(reader, at) : at + 1;
        if (reader->program->compilation->index)
            erm_index_read(reader, start, at);
    }
    if (has_commands || !has_constants)
        erm_report(reader->program, SEVERITY_WARNING, ERM_FAULT_HEADER, reader->source->base,
                   "this file %s, so the game does not run it",
                   reader->source->length ? "does not start with ZVSE or ZVSE2" : "is empty");
}

/* What follows "ZVSE", or NULL. */
static const char *read_header(ErmReader *reader)
{
    const char *start = reader->source->text.bytes;
    const char *at = start;
    while (erm_is_blank(*at) || text_odd_blank_in_bytes(slice_between(at, reader->end)))
        at += erm_is_blank(*at) ? 1 : text_odd_blank_in_bytes(slice_between(at, reader->end));
    if (strncmp(at, "ZVSE", 4) != 0)
        return NULL;
    if (reader->program->compilation->index)
        erm_index_header(reader, at);
    reader->second_edition = at == start && at[4] == '2';
    if (at != start && at[4] == '2')
        erm_report(
            reader->program, SEVERITY_WARNING, ERM_FAULT_HEADER, erm_source_position(reader, at),
            "ZVSE2 selects ERM 2 only at the very start of a file, so this one is read as classic ERM");
    return at + 4;
}

void erm_read_script(ErmProgram *program, const Source *source, bool library)
{
    ErmReader reader = {.program = program,
                        .heap = program->heap,
                        .source = source,
                        .end = source->text.bytes + source->text.length,
                        .library = library,
                        .skims = library && program->compilation->check_only && !program->compilation->index,
                        .instructions = HEAP_NEW(program->heap, ErmHandler),
                        .counted_to = source->text.bytes,
                        .line = 1};
    program->quiet = library;
    VECTOR_PUSH(program->heap, &program->instructions, reader.instructions);
    erm_forget_locals(&reader, source->base);
    const char *body = read_header(&reader);
    compilation_digest_number(program->compilation, body ? 1 + reader.second_edition : 0);
    if (body)
        read_commands(&reader, body);
    else
        read_constants(&reader);
    if (program->compilation->index)
        erm_index_end(&reader);
    program->quiet = false;
}
