/* Symbols, uses and regions, from each location's tree. */
#include "frontend/qsp/index/index.h"

enum {
    DEEPEST_STORED_CODE = 4
};

/* What a name meant before a LOCAL hid it. */
typedef struct Hidden {
    uint32_t entry;
    int64_t symbol;
} Hidden;

typedef struct Indexer {
    Index *index;
    const Sources *sources;
    Heap *heap;
    QspUnit unit;
    QspLexer lexer;
    VECTOR(QspPlaced) texts; /* the location's, and the parser's copies; by address */
    Map locals;              /* by name, to the symbol in scope or 0 */
    VECTOR(Hidden) hidden;
    uint32_t routine_region; /* that ARGS and RESULT belong to; 0 in an action */
    uint32_t label_region;
    uint32_t stored_depth;
} Indexer;

static void walk_block(Indexer *indexer, const QspBlock *block);
static void walk_expression(Indexer *indexer, const QspExpression *expression);

/* How many of the texts start at or before the address. */
static uint32_t texts_up_to(const Indexer *indexer, const uint16_t *at)
{
    uint32_t low = 0;
    for (uint32_t high = indexer->texts.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if ((uintptr_t)indexer->texts.items[middle].text.units <= (uintptr_t)at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* From there to the end of the text that holds it; empty if none does. */
static QspPlaced text_from(const Indexer *indexer, const uint16_t *at)
{
    uint32_t count = texts_up_to(indexer, at);
    const QspPlaced *whole = count ? &indexer->texts.items[count - 1] : NULL;
    if (!whole || (uintptr_t)at >= (uintptr_t)qsp_end(whole->text))
        return (QspPlaced){0};
    return qsp_placed_part(*whole, qsp_between(at, qsp_end(whole->text)));
}

static QspPlaced place(const Indexer *indexer, Units text)
{
    QspPlaced placed = text_from(indexer, text.units);
    placed.text.length = placed.text.length < text.length ? 0 : text.length;
    return placed;
}

static Span span_of(const Indexer *indexer, Units text)
{
    return qsp_placed_span(place(indexer, text));
}

static Span word_span(const Indexer *indexer, const uint16_t *at)
{
    Units text = text_from(indexer, at).text;
    size_t star = text.length && text.units[0] == '*';
    return span_of(indexer, (Units){at, star + qsp_name_length(qsp_after(text, star))});
}

/* Addresses mostly rise, so little is moved. */
static void add_text(Indexer *indexer, Units copy, QspPlaced original)
{
    if (!copy.length || !original.text.length)
        return;
    uint32_t at = texts_up_to(indexer, copy.units);
    VECTOR_PUSH(indexer->heap, &indexer->texts, original);
    QspPlaced *texts = indexer->texts.items;
    memmove(texts + at + 1, texts + at, (indexer->texts.count - 1 - at) * sizeof *texts);
    texts[at] = qsp_place_copy(indexer->heap, copy, original);
}

static void parse(Indexer *indexer)
{
    QspUnit *unit = &indexer->unit;
    qsp_parse(unit);
    VECTOR_EACH (const QspCopy, copy, &unit->copies)
        add_text(indexer, copy->copy, place(indexer, copy->original));
    unit->copies.count = unit->routines.count = 0;
}

/* The parser has put names in upper case, and the source has them as they were spelt. */
static Slice spelling(const Indexer *indexer, Span span)
{
    const Source *source = sources_locate(indexer->sources, span.start).source;
    return (Slice){source->text.bytes + (span.start - source->base), span.end - span.start};
}

static void use_name(Indexer *indexer, UseKind use, SymbolKind kind, uint32_t scope, Units name)
{
    name = qsp_trim(name);
    Span span = span_of(indexer, name);
    if (span.start == span.end)
        return;
    Slice key = qsp_key(qsp_fold(indexer->heap, name));
    Slice spelt = spelling(indexer, span);
    if (slice_find(spelt, SLICE("''")) || slice_find(spelt, SLICE("\"\"")))
        spelt = qsp_to_utf8(indexer->heap, name);
    index_use(indexer->index, use, index_symbol(indexer->index, kind, scope, key, spelt), span);
}

/* `name` is in upper case, with no prefix. */
static void use_variable(Indexer *indexer, UseKind use, Units name, Span span)
{
    if (span.start == span.end)
        return;
    Index *index = indexer->index;
    Slice key = qsp_key(name);
    MapEntry *local = map_add(indexer->heap, &indexer->locals, key, NULL);
    if (use == USE_DEFINE) {
        VECTOR_PUSH(indexer->heap, &indexer->hidden,
                    (Hidden){map_index(&indexer->locals, local), local->number});
        local->number = index_symbol(index, SYMBOL_LOCAL, index->open_region, key, spelling(indexer, span));
    }
    uint32_t symbol = (uint32_t)local->number;
    bool is_arguments = qsp_equal(name, indexer->unit.arguments->text);
    if (!symbol && indexer->routine_region &&
        (is_arguments || (qsp_equal(name, indexer->unit.result->text) && !indexer->unit.legacy)))
        symbol = index_symbol(index, is_arguments ? SYMBOL_PARAMETER : SYMBOL_LOCAL, indexer->routine_region,
                              key, spelling(indexer, span));
    if (symbol && !index_symbol_at(index, symbol)->home.length)
        index_describe(index, symbol, qsp_to_utf8(indexer->heap, name), (Slice){0});
    index_use(index, use,
              symbol ? symbol : index_symbol(index, SYMBOL_VARIABLE, 0, key, spelling(indexer, span)), span);
}

/* How a text that is worked out is known to start. */
static Units known_start(const QspExpression *text)
{
    while (text->count && (text->kind == QSP_FORMAT || qsp_is_operation(text, QSP_WORD_ADD) ||
                           qsp_is_operation(text, QSP_WORD_CONCATENATE)))
        text = text->operands[0];
    return text->kind == QSP_LITERAL_TEXT ? qsp_skip_blanks(text->text) : (Units){0};
}

/* `span` is that of the word which takes the name. */
static void use_named(Indexer *indexer, UseKind use, SymbolKind kind, const QspExpression *name, Span span)
{
    if (name->kind != QSP_LITERAL_TEXT) {
        if (span.start != span.end)
            index_computed_use(indexer->index, use, kind, qsp_to_utf8(indexer->heap, known_start(name)),
                               span);
    } else if (kind == SYMBOL_VARIABLE) {
        Units bare = qsp_fold(indexer->heap, qsp_trim(name->text));
        qsp_take_prefix(&bare, indexer->unit.legacy);
        if (qsp_is_variable_name(bare))
            use_variable(indexer, use, bare, span_of(indexer, qsp_trim(name->text)));
    } else {
        use_name(indexer, use, kind, kind == SYMBOL_LABEL ? indexer->label_region : 0, name->text);
    }
}

static Position end_of(const Indexer *indexer, const QspBlock *block, Position start)
{
    Position end = block && block->end ? span_of(indexer, (Units){block->end - 1, 1}).end : start;
    return end > start ? end : start;
}

/* Code that runs apart from what is around it. Only what a call runs at once sees the caller's locals. */
static void walk_routine(Indexer *indexer, const QspRoutine *routine, Span span, bool is_called)
{
    if (!routine->body || span.start == NO_POSITION)
        return;
    Map locals = indexer->locals;
    uint32_t routine_region = indexer->routine_region;
    uint32_t label_region = indexer->label_region;
    if (!is_called)
        indexer->locals = (Map){0};
    uint32_t region = index_open(indexer->index, REGION_DEFERRED, 0, span.start);
    indexer->routine_region = routine->kind == QSP_ACTION ? 0 : region;
    /* A JUMP outside can enter an action's lines. */
    if (routine->kind != QSP_ACTION || routine->code.source)
        indexer->label_region = region;
    if (routine->kind != QSP_ACTION)
        map_add(indexer->heap, &indexer->lexer.code_starts, MAP_KEY(span.start), NULL);
    walk_block(indexer, routine->body);
    index_close(indexer->index, span.end);
    indexer->routine_region = routine_region;
    indexer->label_region = label_region;
    if (!is_called)
        indexer->locals = locals;
}

static void walk_stored_code(Indexer *indexer, Units code)
{
    QspUnit *unit = &indexer->unit;
    if (indexer->stored_depth == DEEPEST_STORED_CODE || !qsp_reads_as_code(unit->compilation, code))
        return;
    const QspRoutine *routine = qsp_add_routine(unit, QSP_FRAGMENT, SLICE(""), (QspCode){.text = code});
    parse(indexer);
    indexer->stored_depth++;
    walk_routine(indexer, routine, span_of(indexer, code), false);
    indexer->stored_depth--;
}

/* Braces may hold code for later, and so may a link: <a href="exec: ...">. */
static void walk_text(Indexer *indexer, Units text)
{
    if (text.length && span_of(indexer, (Units){text.units - 1, 1}).start && text.units[-1] == '{') {
        walk_stored_code(indexer, text);
        return;
    }
    const Units scheme = QSP_UNITS("EXEC:");
    for (const uint16_t *at = text.units; text.length && (size_t)(qsp_end(text) - at) > scheme.length; at++) {
        size_t same = 0;
        while (qsp_is_quote(*at) && same < scheme.length && qsp_upper(at[same + 1]) == scheme.units[same])
            same++;
        if (same < scheme.length)
            continue;
        const uint16_t *end = at + 1;
        while (end < qsp_end(text) && *end != *at)
            end++;
        if (end < qsp_end(text))
            walk_stored_code(indexer, qsp_between(at + 1 + scheme.length, end));
        at = end - 1;
    }
}

/* What the first operand of a word names, beside a variable. */
static const struct {
    QspWord word;
    UseKind use;
    SymbolKind kind;
} namers[] = {
    {QSP_WORD_GOSUB, USE_CALL, SYMBOL_ROUTINE},  {QSP_WORD_FUNC, USE_CALL, SYMBOL_ROUTINE},
    {QSP_WORD_GOTO, USE_CALL, SYMBOL_ROUTINE},   {QSP_WORD_XGOTO, USE_CALL, SYMBOL_ROUTINE},
    {QSP_WORD_LOC, USE_READ, SYMBOL_ROUTINE},    {QSP_WORD_DESC, USE_READ, SYMBOL_ROUTINE},
    {QSP_WORD_ADDOBJ, USE_DEFINE, SYMBOL_DATA},  {QSP_WORD_OBJ, USE_READ, SYMBOL_DATA},
    {QSP_WORD_DELOBJ, USE_WRITE, SYMBOL_DATA},   {QSP_WORD_MODOBJ, USE_WRITE, SYMBOL_DATA},
    {QSP_WORD_RESETOBJ, USE_WRITE, SYMBOL_DATA}, {QSP_WORD_INCLIB, USE_READ, SYMBOL_FILE},
    {QSP_WORD_ADDQST, USE_READ, SYMBOL_FILE},    {QSP_WORD_OPENQST, USE_READ, SYMBOL_FILE},
    {QSP_WORD_VIEW, USE_READ, SYMBOL_FILE},      {QSP_WORD_PLAY, USE_READ, SYMBOL_FILE},
};

static void use_word(const Indexer *indexer, QspWord word, Span span)
{
    Slice name = slice_of(qsp_words[word].name);
    if (span.start != span.end && *spelling(indexer, span).bytes != '@')
        index_use(indexer->index, USE_CALL, index_symbol(indexer->index, SYMBOL_COMMAND, 0, name, name),
                  span);
}

/* `span` is its word's, and empty for an operator. */
static void walk_operation(Indexer *indexer, const QspExpression *operation, Span span)
{
    QspWord word = operation->word;
    use_word(indexer, word, span);
    for (uint32_t i = 0; i < operation->count; i++) {
        const QspExpression *operand = operation->operands[i];
        bool writes = i == 0 && word >= QSP_WORD_SETVAR && word <= QSP_WORD_KILLVAR;
        if (qsp_parameter(word, i, operation->count, false) == 'v')
            use_named(indexer, writes ? USE_WRITE : USE_READ, SYMBOL_VARIABLE, operand, span);
        if (i == 0 && qsp_runs_text(word) && operation->callee)
            walk_routine(indexer, operation->callee, span_of(indexer, operand->text), true);
        else
            walk_expression(indexer, operand);
    }
    for (size_t i = 0; operation->count && i < COUNT_OF(namers); i++)
        if (namers[i].word == word)
            use_named(indexer, namers[i].use, namers[i].kind, operation->operands[0], span);
    if (qsp_runs_text(word) && !operation->callee && span.start != span.end) {
        index_computed_use(indexer->index, USE_CALL, SYMBOL_ROUTINE, SLICE(""), span);
        index_computed_use(indexer->index, USE_READ, SYMBOL_VARIABLE, SLICE(""), span);
        index_computed_use(indexer->index, USE_WRITE, SYMBOL_VARIABLE, SLICE(""), span);
    }
}

static void walk_expression(Indexer *indexer, const QspExpression *expression)
{
    if (!expression)
        return;
    Span span = word_span(indexer, expression->start);
    if (expression->kind == QSP_OPERATION) {
        walk_operation(indexer, expression, span);
        return;
    }
    if (expression->kind == QSP_VARIABLE)
        use_variable(indexer, USE_READ, expression->name->text, span);
    else if (expression->kind == QSP_LITERAL_TEXT)
        walk_text(indexer, expression->text);
    for (uint32_t i = 0; i < expression->count; i++)
        walk_expression(indexer, expression->operands[i]);
}

static bool lists_handlers(const Indexer *indexer, const QspName *name)
{
    for (const char *const *event = qsp_events; *event; event++)
        if (slice_equal(qsp_to_utf8(indexer->heap, name->text), slice_of(*event)))
            return true;
    return false;
}

static void walk_assignment(Indexer *indexer, const QspStatement *statement)
{
    walk_expression(indexer, statement->value);
    for (uint32_t i = 0; i < statement->target_count; i++) {
        const QspExpression *target = statement->targets[i];
        if (target->kind != QSP_VARIABLE)
            continue;
        Span span = word_span(indexer, target->start);
        walk_expression(indexer, target->count ? target->operands[0] : NULL);
        if (statement->kind == QSP_DECLARE)
            use_variable(indexer, USE_DEFINE, target->name->text, span);
        if (statement->word != QSP_WORD_NONE)
            use_variable(indexer, USE_READ, target->name->text, span);
        if (statement->value)
            use_variable(indexer, USE_WRITE, target->name->text, span);
        if (statement->value && target->type == QSP_TEXT && lists_handlers(indexer, target->name))
            use_named(indexer, USE_CALL, SYMBOL_ROUTINE, statement->value, span);
    }
}

static void reveal(Indexer *indexer, uint32_t hidden_count)
{
    while (indexer->hidden.count > hidden_count) {
        Hidden hidden = VECTOR_POP(&indexer->hidden);
        indexer->locals.entries.items[hidden.entry].number = hidden.symbol;
    }
}

static void walk_statement(Indexer *indexer, const QspStatement *statement);

/* A clause of an IF, or a loop, whose first statements' locals last to its end. */
static void walk_governor(Indexer *indexer, const QspStatement *statement)
{
    Position start = span_of(indexer, (Units){statement->start, 1}).start;
    if (start == NO_POSITION)
        return;
    uint32_t hidden_count = indexer->hidden.count;
    bool is_loop = statement->kind == QSP_REPEAT;
    index_open(indexer->index, is_loop ? REGION_LOOP : REGION_BRANCH, 0, start);
    for (const QspStatement *first = is_loop ? statement->line->first : NULL; first; first = first->next)
        walk_statement(indexer, first);
    walk_expression(indexer, statement->value);
    walk_block(indexer, is_loop ? statement->step : statement->line);
    walk_block(indexer, statement->body);
    reveal(indexer, hidden_count);
    index_close(indexer->index, end_of(indexer, statement->body ? statement->body : statement->line, start));
}

static void walk_command(Indexer *indexer, const QspStatement *statement)
{
    const QspExpression *command = statement->value;
    Span span = word_span(indexer, statement->start);
    if (command->kind == QSP_OPERATION)
        walk_operation(indexer, command, span);
    const QspRoutine *action = command->callee;
    if (!action || action->kind != QSP_ACTION)
        return;
    if (action->code.source)
        span = span_of(indexer, action->code.text);
    else
        span.end = end_of(indexer, action->body, span.start);
    walk_routine(indexer, action, span, false);
}

static void walk_statement(Indexer *indexer, const QspStatement *statement)
{
    if (statement->kind == QSP_ASSIGN || statement->kind == QSP_DECLARE) {
        walk_assignment(indexer, statement);
    } else if (statement->kind == QSP_BRANCH || statement->kind == QSP_REPEAT) {
        for (; statement; statement = statement->otherwise)
            walk_governor(indexer, statement);
    } else if (statement->kind == QSP_MARK) {
        use_name(indexer, USE_DEFINE, SYMBOL_LABEL, indexer->label_region,
                 (Units){statement->start, statement->label->text.length});
    } else if (statement->kind == QSP_DO) {
        walk_command(indexer, statement);
    } else {
        walk_expression(indexer, statement->value);
        if (statement->kind == QSP_JUMP)
            use_named(indexer, USE_CALL, SYMBOL_LABEL, statement->value,
                      word_span(indexer, statement->start));
    }
}

static void walk_block(Indexer *indexer, const QspBlock *block)
{
    uint32_t hidden_count = indexer->hidden.count;
    for (const QspStatement *statement = block ? block->first : NULL; statement; statement = statement->next)
        walk_statement(indexer, statement);
    reveal(indexer, hidden_count);
}

static Position line_start(const Source *source, uint32_t line)
{
    return source->base +
           (line < source->line_starts.count ? source->line_starts.items[line] : source->length);
}

/* The whole lines that the code has. */
static Span lines_of(QspCode code)
{
    uint32_t end = code.first_line + (code.text.length != 0);
    for (size_t i = 0; i < code.text.length; i++)
        end += code.text.units[i] == '\n';
    return (Span){code.position, line_start(code.source, end)};
}

static QspPlaced add_code(Indexer *indexer, QspCode code)
{
    QspPlaced lines = qsp_place_source(indexer->heap, code.source, lines_of(code));
    add_text(indexer, code.text, lines);
    return lines;
}

/* In a text game, the line that starts with '#'. Gives the span of the name. */
static Span lex_heading(const Indexer *indexer, const QspLocation *location, Position *next_line)
{
    Location heading = sources_locate(indexer->sources, location->position);
    Span name = source_span(heading.source, text_trim(slice_after(heading.line_text, 1)));
    index_lexeme(indexer->index, LEXEME_DIRECTIVE, (Span){location->position, location->position + 1});
    index_lexeme(indexer->index, LEXEME_NAME, name);
    *next_line = line_start(heading.source, heading.line);
    return name;
}

/* A text game's base section reads as code. In a binary one each text is a source, and names are in none. */
static void index_location(Indexer *indexer, const QspLocation *location)
{
    Heap *heap = indexer->heap;
    const Source *source = location->code.source;
    Span name = {location->position, location->position};
    VECTOR(QspPlaced) codes = {0};
    QspPlaced description = {0};
    VECTOR_PUSH(heap, &codes, add_code(indexer, location->code));
    if (!source->part) {
        Span base = {.end = location->code.position};
        name = lex_heading(indexer, location, &base.start);
        VECTOR_PUSH(heap, &codes, qsp_place_source(heap, source, base));
        add_text(indexer, location->description.text, VECTOR_LAST(&codes));
    } else if (location->description.source) {
        description = add_code(indexer, location->description);
    }
    VECTOR_EACH (const QspBaseAction, action, &location->actions) {
        QspPlaced code = add_code(indexer, action->code);
        if (source->part)
            VECTOR_PUSH(heap, &codes, code);
        else
            add_text(indexer, action->name,
                     qsp_place_source(heap, source, (Span){action->position, action->code.position}));
    }
    QspRoutine *routine = qsp_add_routine(&indexer->unit, QSP_LOCATION, SLICE(""), location->code);
    routine->location = location;
    parse(indexer);

    uint32_t symbol = index_symbol(indexer->index, SYMBOL_ROUTINE, 0, qsp_key(qsp_fold(heap, location->name)),
                                   qsp_to_utf8(heap, location->name));
    index_use(indexer->index, USE_DEFINE, symbol, name);
    indexer->routine_region = indexer->label_region =
        index_open(indexer->index, REGION_ROUTINE, symbol, location->position);
    walk_block(indexer, routine->body);
    index_close(indexer->index, lines_of(location->code).end);

    indexer->unit.wide_blanks = !source->part;
    indexer->unit.keeps_copies = false;
    qsp_lex_format(&indexer->lexer, description, qsp_placed_span(description));
    VECTOR_EACH (const QspPlaced, code, &codes)
        qsp_lex_code(&indexer->lexer, *code);
}

void qsp_index_game(Compilation *compilation, const QspGame *game, bool legacy)
{
    VECTOR_EACH (const QspLocation, location, &game->locations) {
        qsp_show_sources(compilation->module, location);
        Compilation outer = *compilation;
        outer.heap = heap_create_child(compilation->heap);
        Compilation scratch = compilation_scratch(&outer);
        Indexer indexer = {compilation->index, &compilation->module->sources, outer.heap,
                           .lexer = {.index = compilation->index, .unit = &indexer.unit}};
        qsp_unit_begin(&indexer.unit, &scratch, QSP_UNIT_GAME, legacy);
        indexer.unit.keeps_copies = true;
        index_location(&indexer, location);
        heap_destroy(outer.heap);
    }
    qsp_lex_the_rest(compilation->index, &compilation->module->sources);
}
