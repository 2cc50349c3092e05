/* The index of a script: its lexemes, handlers, blocks and definitions. The reader calls in after each
 * command, while the names that it replaced are still at hand. */
#include "frontend/erm/read/index.h"

#include "ir/base/text/text.h"

static Index *index_of(const ErmReader *reader)
{
    return reader->program->compilation->index;
}

static void add_lexeme(const ErmReader *reader, LexemeKind kind, const char *start, const char *end)
{
    index_lexeme(index_of(reader), kind, source_span(reader->source, slice_between(start, end)));
}

uint32_t erm_index_symbol(const ErmProgram *program, const Source *source, SymbolKind kind,
                          const char *before, Slice bytes, const char *after)
{
    Buffer name = {0};
    Buffer key = {0};
    buffer_append(program->heap, &name, slice_of(before));
    text_show(program->heap, &name, bytes, source->encoding);
    buffer_append(program->heap, &name, slice_of(after));
    VECTOR_EACH (const char, letter, &name)
        VECTOR_PUSH(program->heap, &key, kind == SYMBOL_VARIABLE ? ascii_lower(*letter) : *letter);
    uint32_t symbol =
        index_symbol(program->compilation->index, kind, 0, buffer_slice(&key), buffer_slice(&name));
    VECTOR_FREE(program->heap, &name);
    VECTOR_FREE(program->heap, &key);
    return symbol;
}

uint32_t erm_index_event(const ErmProgram *program, const Source *source, int32_t id)
{
    SymbolKind kind = erm_event_is_function(id) ? SYMBOL_ROUTINE : SYMBOL_EVENT;
    Slice name = id >= ERM_EVENT_FIRST_OF_ERA ? erm_name_of_event(program, id) : (Slice){0};
    if (name.bytes)
        return erm_index_symbol(program, source, kind, "FU(", name, ")");
    Buffer spelling = {0};
    erm_spell_event(program->heap, &spelling, id);
    uint32_t symbol = erm_index_symbol(program, source, kind, "", buffer_slice(&spelling), "");
    VECTOR_FREE(program->heap, &spelling);
    return symbol;
}

uint32_t erm_index_label(const ErmReader *reader, Slice name)
{
    Buffer shown = {0};
    text_show(reader->heap, &shown, name, reader->source->encoding);
    return index_symbol(index_of(reader), SYMBOL_LABEL, reader->indexing.handler, name, buffer_slice(&shown));
}

void erm_index_text(const ErmProgram *program, const Source *source, const char *prefix, Slice key,
                    Slice written, Slice text)
{
    Index *index = program->compilation->index;
    uint32_t symbol = erm_index_symbol(program, source, SYMBOL_DATA, prefix, key, "");
    Buffer shown = {0};
    text_show(program->heap, &shown, text, source->encoding);
    if (index_symbol_at(index, symbol)->span.start == NO_POSITION)
        index_describe(index, symbol, (Slice){0}, buffer_slice(&shown));
    index_use(index, USE_DEFINE, symbol, source_span(source, written));
    VECTOR_FREE(program->heap, &shown);
}

/* Whatever lies between commands is a comment, a line at a time. */
static void pass_comments(ErmReader *reader, const char *end)
{
    const char *at = reader->indexing.done_to ? reader->indexing.done_to : reader->source->text.bytes;
    while (at < end) {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        Slice line = slice_trim(slice_between(at, line_end ? line_end : end));
        if (line.length)
            add_lexeme(reader, LEXEME_COMMENT, line.bytes, line.bytes + line.length);
        at = line_end ? line_end + 1 : end;
    }
    reader->indexing.done_to = at;
}

/* After a ':' or a blank, a sign is one of VR's commands. */
static bool starts_signed_number(const char *at)
{
    return (*at == '-' || *at == '+') && ascii_is_digit(at[1]) &&
           ((at[-1] >= 'A' && at[-1] <= 'Z') || strchr("/<>=&|*%", at[-1]));
}

static void add_tokens(ErmReader *reader, const char *at, const char *end)
{
    ErmCursor cursor = {at, end};
    for (erm_skip_blanks(&cursor); cursor.at != end; erm_skip_blanks(&cursor)) {
        const char *start = cursor.at;
        cursor.at += end - start > 1 && starts_signed_number(start);
        LexemeKind kind = erm_take_token(&cursor);
        add_lexeme(reader, kind, start, cursor.at);
    }
    reader->indexing.done_to = end;
}

void erm_index_header(ErmReader *reader, const char *start)
{
    pass_comments(reader, start);
    reader->indexing.done_to = start + 4 + (start[4] == '2');
    add_lexeme(reader, LEXEME_DIRECTIVE, start, reader->indexing.done_to);
}

/* A function's parameters are the x variables that its first handler to name any has named. */
static void close_handler(ErmReader *reader)
{
    Index *index = index_of(reader);
    ErmIndexing *indexing = &reader->indexing;
    uint32_t symbol = indexing->handler ? index->regions.items[indexing->handler - 1].symbol : 0;
    if (symbol && indexing->parameters.count && !index_symbol_at(index, symbol)->detail.length)
        index_describe(index, symbol, (Slice){0}, slice_trim(buffer_slice(&indexing->parameters)));
    while (index->open_region)
        index_close(index, indexing->last_end);
    indexing->handler = indexing->parameters.count = 0;
}

static void open_handler(ErmReader *reader, Slice command)
{
    Index *index = index_of(reader);
    close_handler(reader);
    uint32_t symbol = reader->event ? erm_index_event(reader->program, reader->source, reader->event->id) : 0;
    reader->indexing.handler = index_open(index, REGION_ROUTINE, symbol, reader->handler->trigger.position);
    Slice written = {command.bytes + 2, 2};
    const ErmStatement *trigger = &reader->handler->trigger;
    if (trigger->selector_count) {
        Slice last =
            erm_written_value(reader->source, trigger->selectors[trigger->selector_count - 1].position);
        written = slice_between(written.bytes, last.bytes + last.length);
    }
    ErmName *name = reader->names.items;
    if (reader->names.count && name->kind == ERM_NAME_FUNCTION && name->text.bytes == command.bytes + 5)
        name->role = ERM_ROLE(DEFINE);
    else
        index_use(index, USE_DEFINE, symbol, source_span(reader->source, written));
}

static bool is_in_block(const ErmReader *reader)
{
    return index_of(reader)->open_region != reader->indexing.handler;
}

static void shape_blocks(ErmReader *reader, const ErmStatement *statement, Position end)
{
    Index *index = index_of(reader);
    uint32_t receiver = statement->receiver;
    bool is_else = receiver == ERM_RECEIVER('e', 'l') && is_in_block(reader);
    if (is_else || (receiver == ERM_RECEIVER('e', 'n') && is_in_block(reader)))
        index_close(index, is_else ? reader->indexing.last_end : end);
    if (is_else || receiver == ERM_RECEIVER('i', 'f'))
        index_open(index, REGION_BRANCH, 0, statement->position);
    else if (receiver == ERM_RECEIVER('r', 'e'))
        index_open(index, REGION_LOOP, 0, statement->position);
}

/* NULL where the command made none. */
static const ErmStatement *statement_at(const ErmReader *reader, const char *marks)
{
    const ErmHandler *handler = marks[1] == '#' ? reader->instructions : reader->handler;
    const ErmStatement *last =
        handler && handler->statements.count ? &VECTOR_LAST(&handler->statements) : NULL;
    return last && last->position == erm_source_position(reader, marks) ? last : NULL;
}

static void add_label(ErmReader *reader, Slice written)
{
    if (written.length < 4 || !slice_ends_with(written, SLICE("]")))
        return;
    Slice name = {written.bytes + 2, written.length - 3};
    pass_comments(reader, written.bytes);
    add_tokens(reader, written.bytes, written.bytes + written.length);
    index_use(index_of(reader), USE_DEFINE, erm_index_label(reader, name), source_span(reader->source, name));
}

static void add_command(ErmReader *reader, const char *marks, const char *end)
{
    bool is_trigger = marks[1] == '?' || marks[1] == '$';
    bool declares = strncmp(marks, "!#DC", 4) == 0 || strncmp(marks, "!#VA", 4) == 0;
    pass_comments(reader, marks);
    add_lexeme(reader, declares ? LEXEME_DIRECTIVE : LEXEME_KEYWORD, marks, marks + 4);
    /* The reader leaves the ';' of a trigger, and of a command that it has rejected. */
    end += end[-1] != ';' && end != reader->end && *end == ';';
    add_tokens(reader, marks + 4, end);
    const ErmStatement *statement = is_trigger ? &reader->handler->trigger : statement_at(reader, marks);
    Position last_end = erm_source_position(reader, end);
    if (is_trigger)
        open_handler(reader, slice_between(marks, end));
    else if (statement)
        shape_blocks(reader, statement, last_end);
    if (statement)
        erm_index_statement(reader, statement, is_trigger);
    erm_index_names(reader, end);
    reader->indexing.last_end = last_end;
}

void erm_index_read(ErmReader *reader, const char *start, const char *end)
{
    if (*start == '[')
        add_label(reader, slice_between(start, end));
    else if (end - start >= 4 && start[1] && strchr("!#?$", start[1]) && erm_is_letter(start[2]))
        add_command(reader, start, end);
    reader->names.count = 0;
}

void erm_index_end(ErmReader *reader)
{
    pass_comments(reader, reader->end);
    close_handler(reader);
}
