/* What a source's text shows by itself: lexemes, macros and includes. Each file is read once more, a line at
 * a time, however often it was included. */
#include "frontend/cob/index/index.h"
#include "frontend/cob/read/preprocessor.h"
#include "ir/base/text/path.h"

#include <stdlib.h>

typedef struct Scanner {
    BosIndexer *indexer;
    Index *index;
    Map named; /* from where the use of a name starts, to where it ends */
    uint32_t next_count;
    int32_t readings; /* of the text in hand */
    const Source *source;
    Position done_to;
} Scanner;

static void count_readings(BosIndexer *indexer, Position start, Position end, int32_t change)
{
    VECTOR_PUSH(indexer->heap, &indexer->counts, (BosCount){start, change});
    VECTOR_PUSH(indexer->heap, &indexer->counts, (BosCount){end, -change});
}

void bos_index_source(BosIndexer *indexer, const Source *source)
{
    /* Each new source lies beyond those before it. */
    if (!indexer->sources.count || VECTOR_LAST(&indexer->sources)->base < source->base)
        VECTOR_PUSH(indexer->heap, &indexer->sources, source);
    count_readings(indexer, source->base, source->base + source->length, 1);
}

void bos_index_skipped(BosIndexer *indexer, Position start, Position end)
{
    count_readings(indexer, start, end, -1);
}

void bos_index_include(BosIndexer *indexer, const char *path, Span name)
{
    Slice key = path_key(indexer->heap, slice_of(path));
    Slice shown = cob_show_name(indexer->file, path_normal(indexer->heap, slice_of(path)));
    index_use(indexer->index, USE_READ, index_symbol(indexer->index, SYMBOL_FILE, 0, key, shown), name);
}

static bool is_skipped(Scanner *scanner, Position position)
{
    const BosIndexer *indexer = scanner->indexer;
    while (scanner->next_count < indexer->counts.count &&
           indexer->counts.items[scanner->next_count].position <= position)
        scanner->readings += indexer->counts.items[scanner->next_count++].change;
    return scanner->readings == 0;
}

/* Not cob_span(), which stops at the longest token that is allowed. */
static Span token_span(const BosToken *token)
{
    return (Span){token->spot.position, token->spot.position + token->length};
}

static void add_comments(Scanner *scanner, Position end)
{
    const Source *source = scanner->source;
    const char *at = source->text.bytes + (scanner->done_to - source->base);
    const char *stop = source->text.bytes + (end - source->base);
    while (at < stop) {
        const char *next = *at == '/' ? bos_skip_comment(at, stop) : at + 1;
        if (*at == '/' || *at == '\\')
            index_lexeme(scanner->index, *at == '/' ? LEXEME_COMMENT : LEXEME_OPERATOR,
                         source_span(source, slice_between(at, next ? next : stop)));
        at = next ? next : stop;
    }
}

/* Returns the token after `last`. */
static const BosToken *add_lexeme(Scanner *scanner, LexemeKind kind, const BosToken *first,
                                  const BosToken *last)
{
    add_comments(scanner, first->spot.position);
    scanner->done_to = token_span(last).end;
    index_lexeme(scanner->index, kind, (Span){first->spot.position, scanner->done_to});
    return last + 1;
}

static bool touches(const BosToken *token, uint8_t kind)
{
    return token->kind == kind && !token->after_blank;
}

static const MapEntry *find_named(const Scanner *scanner, const BosToken *token)
{
    return map_find(&scanner->named, MAP_KEY(token->spot.position));
}

static const BosToken *add_word(Scanner *scanner, const BosToken *first)
{
    const MapEntry *named = find_named(scanner, first);
    const BosToken *last = first;
    if (named || !first->symbol->word) {
        while (named && last[1].kind != TOKEN_END && token_span(last).end < named->number)
            last++;
        return add_lexeme(scanner, LEXEME_NAME, first, last);
    }
    while (touches(last + 1, '-') && touches(last + 2, TOKEN_NAME) && last[2].symbol->word &&
           !find_named(scanner, last + 2))
        last += 2;
    return add_lexeme(scanner, LEXEME_KEYWORD, first, last);
}

static const BosToken *add_mark(Scanner *scanner, const BosToken *first)
{
    if (first->kind == '<' || first->kind == '[') {
        const BosToken *number = first + 1 + touches(first + 1, '-');
        if (touches(number, TOKEN_NUMBER) && touches(number + 1, first->kind == '<' ? '>' : ']'))
            return add_lexeme(scanner, LEXEME_NUMBER, first, number + 1);
    }
    bool pair = (strchr("<>=!", first->kind) && touches(first + 1, '=')) ||
                (strchr("&|^+-#", first->kind) && touches(first + 1, first->kind));
    return add_lexeme(scanner, LEXEME_OPERATOR, first, first + pair);
}

static const BosToken *add_token(Scanner *scanner, const BosToken *token)
{
    switch (token->kind) {
    case TOKEN_NAME:
        return add_word(scanner, token);
    case TOKEN_NUMBER:
        return add_lexeme(scanner, LEXEME_NUMBER, token, token);
    case TOKEN_STRING:
        return add_lexeme(scanner, LEXEME_STRING, token, token);
    case TOKEN_STRAY:
        return add_lexeme(scanner, LEXEME_TEXT, token, token);
    default:
        return add_mark(scanner, token);
    }
}

static void add_named(Scanner *scanner, Span span)
{
    MapEntry *entry = map_add(scanner->indexer->heap, &scanner->named, MAP_KEY(span.start), NULL);
    entry->number = entry->number > span.end ? entry->number : span.end;
}

static uint32_t find_symbol(const Scanner *scanner, SymbolKind kind, Slice name)
{
    return index_symbol(scanner->index, kind, scanner->index->open_region, name, name);
}

static void add_use(Scanner *scanner, UseKind kind, uint32_t symbol, Span span)
{
    index_use(scanner->index, kind, symbol, span);
    add_named(scanner, span);
}

static void use_macro(Scanner *scanner, Slice name, Span span)
{
    add_use(scanner, USE_READ, index_symbol(scanner->index, SYMBOL_MACRO, 0, name, name), span);
}

/* Its parameters and body, on one line. The first definition in a file counts. */
static uint32_t describe_macro(const Scanner *scanner, const BosToken *name)
{
    Heap *heap = scanner->indexer->heap;
    uint32_t symbol = find_symbol(scanner, SYMBOL_MACRO, name->symbol->text);
    if (index_symbol_at(scanner->index, symbol)->span.start != NO_POSITION)
        return symbol;
    Buffer text = {0};
    for (const BosToken *token = name + 1; token->kind != TOKEN_END; token++) {
        if (token->after_blank && text.count)
            VECTOR_PUSH(heap, &text, ' ');
        buffer_append(heap, &text, bos_token_text(token));
    }
    index_describe(scanner->index, symbol, (Slice){0},
                   text.count ? cob_show_name(scanner->indexer->file, buffer_slice(&text)) : SLICE(""));
    VECTOR_FREE(heap, &text);
    return symbol;
}

/* A macro with parameters is a region, which is their scope. */
static void define_macro(Scanner *scanner, const BosToken *name)
{
    uint32_t symbol = describe_macro(scanner, name);
    add_use(scanner, USE_DEFINE, symbol, token_span(name));
    const BosToken *at = name + 1;
    bool has_parameters = touches(at, '(');
    if (has_parameters)
        index_open(scanner->index, REGION_GROUP, symbol, name->spot.position);
    for (bool declaring = has_parameters; at->kind != TOKEN_END; at++) {
        declaring &= at->kind != ')';
        if (at->kind != TOKEN_NAME)
            continue;
        at->symbol->parameter |= declaring;
        if (at->symbol->parameter)
            add_use(scanner, declaring ? USE_DEFINE : USE_READ,
                    find_symbol(scanner, SYMBOL_PARAMETER, at->symbol->text), token_span(at));
        else if (at->symbol->macro && at->symbol != name->symbol && !find_named(scanner, at))
            use_macro(scanner, at->symbol->text, token_span(at));
    }
    if (has_parameters)
        index_close(scanner->index, token_span(at - 1).end);
    for (at = name; at->kind != TOKEN_END; at++)
        if (at->kind == TOKEN_NAME)
            at->symbol->parameter = 0;
}

static bool tests_macros(const BosToken *word)
{
    return bos_is_named(word, "if") || bos_is_named(word, "elif") || bos_is_named(word, "ifdef") ||
           bos_is_named(word, "ifndef") || bos_is_named(word, "undef");
}

/* Returns the first token that is left to be read as in any other line. */
static const BosToken *add_directive(Scanner *scanner, const BosToken *mark)
{
    const BosToken *word = mark + 1;
    if (word->kind != TOKEN_NAME || word->after_blank)
        add_lexeme(scanner, LEXEME_DIRECTIVE, mark, mark);
    if (word->kind != TOKEN_NAME)
        return word;
    const BosToken *at = add_lexeme(scanner, LEXEME_DIRECTIVE, word->after_blank ? word : mark, word);
    if (bos_is_named(word, "define") && at->kind == TOKEN_NAME)
        define_macro(scanner, at);
    if (bos_is_named(word, "error") || bos_is_named(word, "warning") || bos_is_named(word, "pragma"))
        while (at->kind != TOKEN_END)
            at = add_lexeme(scanner, LEXEME_TEXT, at, at);
    while (tests_macros(word) && at->kind != TOKEN_END) {
        bool asks = at->kind == TOKEN_NAME && slice_equal(at->symbol->text, SLICE("defined"));
        if (at->kind == TOKEN_NAME && !asks)
            use_macro(scanner, at->symbol->text, token_span(at));
        at = asks ? add_lexeme(scanner, LEXEME_KEYWORD, at, at) : add_token(scanner, at);
    }
    return at;
}

static void scan_line(Scanner *scanner, const BosTokens *line)
{
    const BosToken *at = line->items;
    if (is_skipped(scanner, at->spot.position))
        at = add_lexeme(scanner, LEXEME_TEXT, at, &VECTOR_LAST(line) - 1);
    else if (at->kind == '#')
        at = add_directive(scanner, at);
    while (at->kind != TOKEN_END)
        at = add_token(scanner, at);
}

/* Ends the line with TOKEN_END. The name of an included file is one string, whatever it holds. */
static void take_line(BosLexer *lexer, BosToken *ahead, BosTokens *line)
{
    Heap *heap = lexer->file->compilation->heap;
    line->count = 0;
    do {
        VECTOR_PUSH(heap, line, *ahead);
        Slice name;
        if (line->count == 2 && line->items->kind == '#' && bos_is_named(ahead, "include") &&
            bos_lex_file_name(lexer, &name))
            VECTOR_PUSH(heap, line,
                        (BosToken){.kind = TOKEN_STRING,
                                   .length = (uint32_t)name.length + 2,
                                   .spot.position = source_position(lexer->source, name.bytes - 1)});
        bos_lex(lexer, ahead);
    } while (!ahead->starts_line);
    VECTOR_PUSH(heap, line, (BosToken){.kind = TOKEN_END});
}

/* The predefined macros are in no file, so they have values but no definitions. */
static void scan_source(Scanner *scanner, BosSymbols *symbols, const Source *source)
{
    CobFile quiet = {.compilation = scanner->indexer->file->compilation, .abandoned = true};
    BosLexer lexer = {&quiet, symbols, source, source->text.bytes, 0};
    bool predefined = strcmp(source->path, BOS_PREDEFINED) == 0;
    BosTokens line = {0};
    BosToken ahead;
    scanner->source = source;
    scanner->done_to = source->base;
    for (bos_lex(&lexer, &ahead); ahead.kind != TOKEN_END;) {
        take_line(&lexer, &ahead, &line);
        if (!predefined)
            scan_line(scanner, &line);
        else if (line.count > 3 && line.items[2].kind == TOKEN_NAME)
            describe_macro(scanner, &line.items[2]);
    }
    if (!predefined)
        add_comments(scanner, source->base + source->length);
    VECTOR_FREE(scanner->indexer->heap, &line);
}

static int compare_counts(const void *first, const void *second)
{
    const BosCount *a = first;
    const BosCount *b = second;
    return (a->position > b->position) - (a->position < b->position);
}

void bos_index_text(BosIndexer *indexer, BosSymbols *symbols)
{
    Scanner scanner = {.indexer = indexer, .index = indexer->index};
    qsort(indexer->counts.items, indexer->counts.count, sizeof(BosCount), compare_counts);
    VECTOR_EACH (const Use, use, &indexer->index->uses)
        if (index_symbol_at(indexer->index, use->symbol)->kind != SYMBOL_COMMAND)
            add_named(&scanner, use->span);
    VECTOR_EACH (const CobOrigin, origin, &indexer->file->origins)
        if (origin->macro.length)
            use_macro(&scanner, origin->macro, cob_span(origin->spot));
    for (uint32_t i = 0; i < indexer->sources.count; i++)
        scan_source(&scanner, symbols, indexer->sources.items[i]);
}
