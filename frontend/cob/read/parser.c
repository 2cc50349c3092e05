/* Declarations, and the resolving of names. */
#include "frontend/cob/read/parser.h"

#include "frontend/cob/read/preprocessor.h"

enum {
    LONGEST_HYPHENATED = 64
};

bool bos_expected_with(BosParser *parser, const char *what, const char *advice)
{
    const BosToken *token = parser->at;
    /* A macro such as SPEED may have the name of a word. */
    if (parser->file->lacks_header &&
        (bos_may_be_lost(token) || (bos_word(token) && token->symbol != token->symbol->folded)))
        return false;
    if (token->kind == TOKEN_STRAY)
        return cob_report(parser->file, SEVERITY_ERROR, "cob-syntax", token->spot,
                          "%s is not part of BOS; outside comments it has only ASCII letters and marks",
                          bos_describe(parser->heap, token));
    return cob_report(parser->file, SEVERITY_ERROR, "cob-syntax", token->spot, "expected %s, not %s%s", what,
                      bos_describe(parser->heap, token), advice);
}

bool bos_expected(BosParser *parser, const char *what)
{
    return bos_expected_with(parser, what, "");
}

bool bos_expect(BosParser *parser, char mark)
{
    if (bos_match(parser, mark))
        return true;
    /* What is missing belongs to the end of the line before. */
    if (parser->at->starts_line && parser->at->kind != TOKEN_STRAY) {
        const BosToken *last = parser->at - 1;
        return cob_report(parser->file, SEVERITY_ERROR, "cob-syntax", last->spot, "expected '%c' after %s",
                          mark, bos_describe(parser->heap, last));
    }
    return bos_expected_with(parser, (const char[]){'\'', mark, '\'', '\0'}, bos_advice(parser, mark));
}

bool bos_expect_word(BosParser *parser, BosWord word)
{
    return bos_match_word(parser, word) ||
           bos_expected(parser, slice_format(parser->heap, "'%s'", bos_words[word]).bytes);
}

bool bos_hyphen_follows(const BosToken *part)
{
    return part[1].kind == '-' && !part[1].after_blank &&
           (part[2].kind == TOKEN_NAME || part[2].kind == TOKEN_NUMBER) && !part[2].after_blank;
}

const BosToken *bos_take_name(BosParser *parser, bool declared)
{
    const BosToken *first = parser->at++;
    if (!(declared || parser->hyphens) || !bos_hyphen_follows(first))
        return first;
    BosToken joined = *first;
    Buffer text = {0};
    buffer_append(parser->heap, &text, first->symbol->text);
    for (const BosToken *last = first; bos_hyphen_follows(last) && text.count < LONGEST_HYPHENATED;) {
        last += 2;
        VECTOR_PUSH(parser->heap, &text, '-');
        buffer_append(parser->heap, &text, bos_token_text(last));
        BosSymbol *symbol = bos_intern(parser->heap, &parser->symbols, buffer_slice(&text));
        if (declared || symbol->folded->piece || symbol->folded->cell || symbol->folded->local ||
            symbol->folded->sound) {
            joined.symbol = symbol;
            joined.spot = cob_spot_through(first->spot, last->spot);
            parser->at = last + 1;
        }
    }
    VECTOR_FREE(parser->heap, &text);
    parser->hyphens = true;
    return joined.symbol == first->symbol ? first : heap_copy(parser->heap, &joined, sizeof joined);
}

const BosToken *bos_expect_new_name(BosParser *parser, const char *what)
{
    if (parser->at->kind != TOKEN_NAME)
        return bos_expect_name(parser, what);
    return bos_take_name(parser, true);
}

const BosToken *bos_expect_name(BosParser *parser, const char *what)
{
    if (parser->at->kind == TOKEN_NAME)
        return bos_take_name(parser, false);
    bos_expected(parser, what);
    return NULL;
}

void bos_recover(BosParser *parser)
{
    while (parser->at->kind != TOKEN_END && parser->at->kind != '{' && parser->at->kind != '}' &&
           !bos_match(parser, ';'))
        parser->at++;
}

static bool within_limit(BosParser *parser, uint32_t count, uint32_t limit, const BosToken *name,
                         const char *what)
{
    if (count < limit)
        return true;
    cob_report(parser->file, SEVERITY_ERROR, "cob-limit", name->spot,
               "there are more %s than the limit of %u", what, limit);
    parser->file->abandoned = true;
    return false;
}

static void report_repeat(BosParser *parser, const BosToken *name, const char *what)
{
    cob_report(parser->file, SEVERITY_WARNING, "cob-redeclared", name->spot,
               "the %s '%.*s' is declared twice; the name means the first", what,
               SLICE_FORMAT(name->symbol->text));
}

void bos_declare_local(BosParser *parser, const BosToken *name, bool parameter)
{
    BosSymbol *symbol = name->symbol->folded;
    BOS_INDEX(parser->file, name, name, parameter ? SYMBOL_PARAMETER : SYMBOL_LOCAL, USE_DEFINE);
    if (symbol->local)
        report_repeat(parser, name, "local");
    if ((symbol->local && !parameter) ||
        !within_limit(parser, parser->locals.count, COB_MOST_LOCALS, name, "locals in this script"))
        return;
    VECTOR_PUSH(parser->heap, &parser->locals, symbol);
    if (!symbol->local)
        symbol->local = parser->locals.count;
}

void bos_emit_variable(BosParser *parser, const BosToken *name, bool store)
{
    uint32_t local = name->symbol->folded->local;
    if (!store)
        BOS_INDEX(parser->file, name, name, SYMBOL_VARIABLE, USE_READ);
    if (local)
        bos_emit(parser, store ? COB_POP_LOCAL : COB_PUSH_LOCAL, (int32_t)local - 1, 0, name->spot);
    else
        bos_emit(parser, store ? COB_POP_STATIC : COB_PUSH_STATIC, (int32_t)name->symbol->index, 0,
                 name->spot);
}

/* A repeated piece keeps its place, so that the numbers of those after it stay as they were written. */
static void declare_global(BosParser *parser, const BosToken *name, bool piece)
{
    Slices *names = piece ? &parser->file->pieces : &parser->file->statics;
    uint32_t *number = piece ? &name->symbol->folded->piece : &name->symbol->folded->cell;
    BOS_INDEX(parser->file, name, name, piece ? SYMBOL_PIECE : SYMBOL_VARIABLE, USE_DEFINE);
    if (*number)
        report_repeat(parser, name, piece ? "piece" : "static");
    if ((*number && !piece) || !within_limit(parser, names->count, piece ? COB_MOST_PIECES : COB_MOST_STATICS,
                                             name, piece ? "pieces" : "statics"))
        return;
    VECTOR_PUSH(parser->heap, names, name->symbol->text);
    if (!*number)
        *number = names->count;
}

/* globals = ("piece" | "static-var") name {"," name} ";" */
static bool parse_globals(BosParser *parser, bool piece)
{
    if (!piece && !(bos_expect(parser, '-') && bos_expect_word(parser, WORD_VAR)))
        return false;
    do {
        const BosToken *name = bos_expect_new_name(parser, piece ? "a piece's name" : "a variable's name");
        if (!name)
            return false;
        declare_global(parser, name, piece);
    } while (bos_match(parser, ','));
    return bos_expect(parser, ';');
}

static bool parse_parameters(BosParser *parser)
{
    if (bos_match(parser, ')'))
        return true;
    do {
        const BosToken *name = bos_expect_new_name(parser, "a parameter's name");
        if (!name)
            return false;
        bos_declare_local(parser, name, true);
    } while (bos_match(parser, ','));
    return bos_expect(parser, ')');
}

static void begin_script(BosParser *parser, Slice name, BosSymbol *folded, CobSpot spot)
{
    CobFile *file = parser->file;
    VECTOR_PUSH(parser->heap, &file->scripts,
                (CobScript){.name = name, .spot = spot, .start = file->code.count});
    if (!folded->script)
        folded->script = file->scripts.count;
    bos_emit(parser, COB_MAKE_LOCALS, 0, 0, spot);
}

/* All locals are made first: a `var` within a loop would otherwise grow the engine's stack on every turn. */
static void end_script(BosParser *parser, CobSpot spot)
{
    CobFile *file = parser->file;
    CobScript *script = &VECTOR_LAST(&file->scripts);
    if (VECTOR_LAST(&file->code).opcode != COB_RETURN || parser->last_target == file->code.count) {
        bos_emit(parser, COB_PUSH_CONSTANT, 0, 0, spot);
        bos_emit(parser, COB_RETURN, 0, 0, spot);
    }
    script->end = file->code.count;
    file->code.items[script->start].first = (int32_t)parser->locals.count;
    for (uint32_t i = 0; file->compilation->module->names_locals && i < parser->locals.count; i++)
        VECTOR_PUSH(file->compilation->heap, &script->local_names,
                    slice_copy(file->compilation->heap, parser->locals.items[i]->text));
    while (parser->locals.count)
        VECTOR_POP(&parser->locals)->local = 0;
}

/* script = name "(" [name {"," name}] ")" statement */
static void parse_script(BosParser *parser)
{
    const BosToken *name = parser->at;
    parser->at += 2;
    if (name->symbol->folded->script)
        cob_report(
            parser->file, SEVERITY_WARNING, "cob-redeclared", name->spot,
            "the script '%.*s' is defined twice; calls here and TA find the first, and Spring the last",
            SLICE_FORMAT(name->symbol->text));
    begin_script(parser, name->symbol->text, name->symbol->folded, name->spot);
    BOS_INDEX(parser->file, open, REGION_ROUTINE, name);
    if (!parse_parameters(parser))
        bos_recover(parser);
    VECTOR_LAST(&parser->file->scripts).parameters = parser->locals.count;
    bos_parse_statement(parser);
    end_script(parser, parser->at[-1].spot);
    BOS_INDEX(parser->file, close, parser->at - 1);
}

static bool skip_assignment(BosParser *parser)
{
    cob_report(parser->file, SEVERITY_WARNING, "cob-outside-script", parser->at->spot,
               "an assignment outside any script never runs; move it into Create()");
    uint32_t length = parser->file->code.count;
    BOS_INDEX(parser->file, name, parser->at, SYMBOL_VARIABLE, USE_WRITE);
    parser->at += 2;
    bool good = bos_parse_expression(parser) && bos_expect(parser, ';');
    parser->file->code.count = length;
    return good;
}

static bool parse_declaration(BosParser *parser)
{
    const BosToken *token = parser->at;
    if (parser->file->lacks_header && bos_skip_lost_declaration(parser))
        return true;
    if (token->kind == TOKEN_NAME && token[1].kind == '(') {
        parse_script(parser);
        return true;
    }
    if (token->kind == TOKEN_NAME && token[1].kind == '=')
        return skip_assignment(parser);
    if (bos_match_word(parser, WORD_PIECE) || bos_match_word(parser, WORD_STATIC))
        return parse_globals(parser, bos_word(token) == WORD_PIECE);
    if (bos_match_word(parser, WORD_SOUND))
        return bos_parse_sounds(parser);
    return bos_match(parser, ';') || bos_expected(parser, "'piece', 'static-var' or a script");
}

/* After a stray '}', the rest of a script would give an error on every line. */
static void skip_to_declaration(BosParser *parser)
{
    for (const BosToken *at = parser->at; at->kind != TOKEN_END; parser->at = ++at) {
        BosWord word = bos_word(at);
        bool script = at->kind == TOKEN_NAME && !word && at[1].kind == '(';
        if (at->starts_line && (word == WORD_PIECE || word == WORD_STATIC || script))
            return;
    }
}

static void offer_names(Suggestion *suggestion, const Slices *names)
{
    VECTOR_EACH (const Slice, name, names)
        suggestion_offer(suggestion, *name);
}

/* For a name that is not a value here, but is known as something else. NULL for any other. */
static const char *explain_value_name(const BosParser *parser, const BosSymbol *symbol)
{
    int32_t index;
    if (symbol->folded->script)
        return "; it is a script, and a call has no value: pass the answer through a static-var";
    if (!cob_value_index(symbol->text, &index) ||
        !slice_equal(symbol->text, slice_of(cob_value(index)->name)))
        return NULL;
    return slice_format(parser->heap,
                        "; include the header that defines it, often exptype.h, or add '#define %s %d'",
                        symbol->text.bytes, index)
        .bytes;
}

static void report_unknown(BosParser *parser, const CobInstruction *instruction, BosSymbol *symbol)
{
    CobFile *file = parser->file;
    if (symbol->reported || file->abandoned || file->lacks_header)
        return;
    symbol->reported = true;
    Suggestion suggestion = {.typed = symbol->text};
    const char *code = "cob-unknown-piece", *what = "a piece of this unit";
    if (instruction->opcode == COB_START || instruction->opcode == COB_CALL) {
        code = "cob-unknown-script", what = "a script of this unit";
        VECTOR_EACH (const CobScript, script, &file->scripts)
            suggestion_offer(&suggestion, script->name);
    } else if (instruction->opcode == COB_PUSH_STATIC || instruction->opcode == COB_POP_STATIC) {
        code = "cob-unknown-name";
        what = instruction->opcode == COB_POP_STATIC ? "a variable" : "a variable, a piece or a macro";
        VECTOR_EACH (const MapEntry, entry, &parser->symbols.map.entries)
            if (((const BosSymbol *)entry->pointer)->macro)
                suggestion_offer(&suggestion, entry->key);
        offer_names(&suggestion, &file->statics);
    }
    if (instruction->opcode != COB_POP_STATIC && cob_opcodes[instruction->opcode].operands != COB_COUNTED)
        offer_names(&suggestion, &file->pieces);
    const char *advice = instruction->opcode == COB_PUSH_STATIC ? explain_value_name(parser, symbol) : NULL;
    cob_report(file, SEVERITY_ERROR, code, instruction->spot, "'%.*s' is not %s%s",
               SLICE_FORMAT(symbol->text), what,
               advice ? advice : suggestion_text(parser->heap, &suggestion));
}

static void resolve_name(BosParser *parser, CobInstruction *instruction)
{
    CobOperands operands = cob_opcodes[instruction->opcode].operands;
    bool piece = operands == COB_PIECE || operands == COB_PIECE_AXIS;
    if (!piece && operands != COB_COUNTED && instruction->opcode != COB_PUSH_STATIC &&
        instruction->opcode != COB_POP_STATIC)
        return;
    BosSymbol *symbol = parser->symbols.map.entries.items[instruction->first].pointer;
    const BosSymbol *folded = symbol->folded;
    if (instruction->opcode == COB_PUSH_STATIC && !folded->cell && folded->piece) {
        instruction->opcode = COB_PUSH_CONSTANT;
        piece = true;
    }
    uint32_t number = operands == COB_COUNTED ? folded->script : folded->cell;
    instruction->first = (int32_t)(piece ? folded->piece : number) - 1;
    if (instruction->first < 0)
        report_unknown(parser, instruction, symbol);
}

/* A routine that is linked to the outside needs no body here. */
static void declare_foreign(BosParser *parser, CobSpot spot)
{
    VECTOR_EACH (const Slice, name, &parser->file->compilation->foreign) {
        BosSymbol *folded = bos_intern(parser->heap, &parser->symbols, *name)->folded;
        if (!folded->script) {
            begin_script(parser, *name, folded, spot);
            end_script(parser, spot);
        }
    }
}

bool cob_parse(CobFile *file, File source)
{
    Compilation *compilation = file->compilation;
    const Source *text = compilation_add_bytes(compilation, source, NULL);
    if (!text)
        return false;
    BosParser parser = {.file = file, .heap = compilation->heap};
    bos_start_index(file);
    BosTokens tokens = bos_preprocess(file, &parser.symbols, text);
    bos_read_axes(&parser);
    VECTOR_RESERVE(parser.heap, &file->code, tokens.count / 2);
    for (parser.at = parser.unclosed_to = tokens.items; parser.at->kind != TOKEN_END && !file->abandoned;)
        if (!parse_declaration(&parser))
            skip_to_declaration(&parser);
    VECTOR_FREE(parser.heap, &tokens);
    BOS_INDEX(file, finish, &parser.symbols);
    declare_foreign(&parser, (CobSpot){.position = text->base});
    VECTOR_EACH (CobInstruction, instruction, &file->code)
        resolve_name(&parser, instruction);
    if (compilation->diagnostics.counts[SEVERITY_ERROR] == 0)
        bos_follow_previous(file, source.path, parser.literals.items,
                            parser.literals.count || parser.disputed);
    return compilation->diagnostics.counts[SEVERITY_ERROR] == 0;
}
