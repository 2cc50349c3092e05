/* Directives: includes and conditions. */
#include "frontend/cob/read/preprocessor.h"

#include "frontend/cob/index/index.h"
#include "frontend/cob/project/includes.h"
#include "ir/base/text/path.h"

#include <inttypes.h>

enum {
    BYTES_FOR_A_TOKEN = 128, /* of --max-file-size, for each token that expansion may make */
    INCLUDE_COST = 64
};

#define FAULT(preprocessor, spot, ...) \
    cob_report((preprocessor)->file, SEVERITY_ERROR, "cob-directive", spot, __VA_ARGS__)

bool bos_charge(BosPreprocessor *preprocessor, uint64_t tokens, CobSpot spot)
{
    CobFile *file = preprocessor->file;
    uint64_t limit = file->compilation->limits.file_size / BYTES_FOR_A_TOKEN;
    limit = limit < COB_MOST_ORIGINS ? limit : COB_MOST_ORIGINS - 1;
    preprocessor->work += tokens;
    if (preprocessor->work > limit) {
        cob_report(file, SEVERITY_ERROR, "limit-expansion", spot,
                   "macros and repeated includes make more than the limit of %" PRIu64
                   " tokens (one for every %d bytes of --max-file-size)",
                   limit, BYTES_FOR_A_TOKEN);
        file->abandoned = true;
    }
    return !file->abandoned;
}

uint32_t bos_add_origin(BosPreprocessor *preprocessor, CobSpot spot, CobSpot last, Slice macro)
{
    CobFile *file = preprocessor->file;
    CobOrigin origin = {spot, macro, cob_site(file, spot),
                        cob_span(last.origin == spot.origin ? last : spot).end};
    VECTOR_PUSH(preprocessor->heap, &file->origins, origin);
    return file->origins.count;
}

static BosToken advance(BosPreprocessor *preprocessor)
{
    BosInput *input = &preprocessor->input;
    BosToken token = input->ahead;
    bos_lex(&input->lexer, &input->ahead);
    return token;
}

static void open_source(BosPreprocessor *preprocessor, const Source *source, uint32_t origin)
{
    preprocessor->input =
        (BosInput){.lexer = {preprocessor->file, preprocessor->symbols, source, source->text.bytes, origin},
                   .condition_count = preprocessor->conditions.count};
    BOS_INDEX(preprocessor->file, source, source);
    advance(preprocessor);
}

/* Ends with TOKEN_END, placed at the last token, or at `spot` if there is none. It lasts until the next. */
static BosTokens take_line(BosPreprocessor *preprocessor, CobSpot spot)
{
    BosTokens line = preprocessor->line;
    line.count = 0;
    while (!preprocessor->input.ahead.starts_line) {
        spot = preprocessor->input.ahead.spot;
        VECTOR_PUSH(preprocessor->heap, &line, advance(preprocessor));
    }
    VECTOR_PUSH(preprocessor->heap, &line, (BosToken){.kind = TOKEN_END, .spot = spot});
    return preprocessor->line = line;
}

/* NULL where it is not to be read. */
static const Source *find_header(BosPreprocessor *preprocessor, Slice name, CobSpot spot, Span written)
{
    CobFile *file = preprocessor->file;
    Compilation *compilation = file->compilation;
    Heap *heap = preprocessor->heap;
    Slices paths = cob_include_candidates(heap, compilation->settings, preprocessor->input.lexer.source->path,
                                          preprocessor->main_file, name);
    FileStatus worst = FILE_MISSING;
    const char *worst_path = NULL;
    VECTOR_EACH (Slice, path, &paths) {
        File header;
        FileStatus status = compilation_try_read(compilation, path->bytes, &header);
        if (status == FILE_READ) {
            BOS_INDEX(file, include, header.path, written);
            bool added;
            MapEntry *entry =
                map_add(heap, &preprocessor->headers, path_normal(heap, slice_of(header.path)), &added);
            if (added && !(entry->pointer = compilation_add_bytes(compilation, header, NULL)))
                file->abandoned = true;
            bos_charge(preprocessor, INCLUDE_COST + (added ? 0 : header.bytes.length / 4), spot);
            return entry->pointer;
        }
        if (worst == FILE_MISSING) {
            worst = status;
            worst_path = path->bytes;
        }
    }
    BOS_INDEX(file, include, paths.items->bytes, written);
    file->lacks_header = true;
    bool is_news;
    map_add(heap, &preprocessor->missing, path_key(heap, name), &is_news);
    if (!bos_charge(preprocessor, INCLUDE_COST, spot) || !is_news)
        return NULL;
    if (worst == FILE_MISSING)
        cob_report(file, SEVERITY_ERROR, "cob-missing-include", spot,
                   "there is no file '%.*s' beside this one or in a folder given with -I",
                   SLICE_FORMAT(name));
    else
        compilation_report_file(compilation, worst_path, spot.position, worst);
    return NULL;
}

/* The file's name is not made of tokens, so the word `include` is still ahead. */
static void include(BosPreprocessor *preprocessor)
{
    BosLexer *lexer = &preprocessor->input.lexer;
    Slice name;
    bool named = bos_lex_file_name(lexer, &name);
    CobSpot spot = preprocessor->input.ahead.spot;
    spot = cob_spot_through(spot, (CobSpot){source_position(lexer->source, lexer->at), 0, spot.origin});
    advance(preprocessor);
    BosTokens line = take_line(preprocessor, spot);
    if (!named) {
        BosTokens expanded = bos_expand_tokens(preprocessor, line.items, line.count - 1);
        if (expanded.count != 1 || expanded.items->kind != TOKEN_STRING || expanded.items->length < 3) {
            cob_report(preprocessor->file, SEVERITY_ERROR, "cob-missing-include", spot,
                       "#include needs a file's name in plain double quotes");
            preprocessor->file->lacks_header = true;
            return;
        }
        name = (Slice){expanded.items->text + 1, expanded.items->length - 2};
    }
    if (!cob_may_nest(preprocessor->file, preprocessor->includers.count + 1, spot, "includes"))
        return;
    const Source *header = find_header(preprocessor, name, spot,
                                       named ? source_span(lexer->source, name) : cob_span(line.items->spot));
    if (header) {
        VECTOR_PUSH(preprocessor->heap, &preprocessor->includers, preprocessor->input);
        open_source(preprocessor, header, bos_add_origin(preprocessor, spot, spot, SLICE("")));
    }
}

static bool opens_condition(const BosToken *word)
{
    return bos_is_named(word, "if") || bos_is_named(word, "ifdef") || bos_is_named(word, "ifndef");
}

static bool continues_condition(const BosToken *word)
{
    return bos_is_named(word, "elif") || bos_is_named(word, "else") || bos_is_named(word, "endif");
}

static bool test_condition(BosPreprocessor *preprocessor, const BosToken *word, const BosToken *line)
{
    if (bos_is_named(word, "if") || bos_is_named(word, "elif"))
        return bos_evaluate(preprocessor, line);
    if (line->kind != TOKEN_NAME)
        return FAULT(preprocessor, line->spot, "#%s needs a macro's name", word->symbol->text.bytes);
    return (line->symbol->macro != NULL) == bos_is_named(word, "ifdef");
}

/* Returns whether the lines after this directive count. */
static bool apply_condition(BosPreprocessor *preprocessor, const BosToken *word, const BosToken *line)
{
    if (opens_condition(word)) {
        BosCondition opened = {word->spot, test_condition(preprocessor, word, line), false};
        VECTOR_PUSH(preprocessor->heap, &preprocessor->conditions, opened);
        return opened.taken;
    }
    if (preprocessor->conditions.count == preprocessor->input.condition_count)
        return !FAULT(preprocessor, word->spot, "this #%s has no #if", word->symbol->text.bytes);
    if (bos_is_named(word, "endif")) {
        preprocessor->conditions.count--;
        return true;
    }
    BosCondition *condition = &VECTOR_LAST(&preprocessor->conditions);
    if (condition->had_else)
        return FAULT(preprocessor, word->spot, "this #%s comes after #else", word->symbol->text.bytes);
    condition->had_else = bos_is_named(word, "else");
    if (condition->taken)
        return false;
    condition->taken = condition->had_else || test_condition(preprocessor, word, line);
    return condition->taken;
}

/* Stops with the word of the condition's next directive ahead; false at the file's end. */
static bool skip_branch(BosPreprocessor *preprocessor)
{
    const BosToken *ahead = &preprocessor->input.ahead;
    Position start = ahead->spot.position;
    for (uint32_t depth = 0; ahead->kind != TOKEN_END;) {
        BosToken token = advance(preprocessor);
        if (token.kind != '#' || !token.starts_line || ahead->starts_line)
            continue;
        if (depth == 0 && continues_condition(ahead)) {
            BOS_INDEX(preprocessor->file, skipped, start, token.spot.position);
            return true;
        }
        depth += opens_condition(ahead);
        depth -= bos_is_named(ahead, "endif");
    }
    BOS_INDEX(preprocessor->file, skipped, start, ahead->spot.position);
    return false;
}

static void report_line(BosPreprocessor *preprocessor, const BosToken *word, const BosToken *line)
{
    /* A missing header may have met the condition. */
    if (preprocessor->file->lacks_header && preprocessor->conditions.count)
        return;
    Buffer text = {0};
    for (; line->kind != TOKEN_END; line++) {
        if (line->after_blank)
            VECTOR_PUSH(preprocessor->heap, &text, ' ');
        buffer_append(preprocessor->heap, &text, bos_token_text(line));
    }
    cob_report(preprocessor->file, bos_is_named(word, "error") ? SEVERITY_ERROR : SEVERITY_WARNING,
               "cob-directive", word->spot, "#%s%.*s", word->symbol->text.bytes,
               SLICE_FORMAT(buffer_slice(&text)));
}

/* Returns whether the lines after it count. */
static bool apply_directive(BosPreprocessor *preprocessor, const BosToken *word, const BosToken *line)
{
    Heap *heap = preprocessor->heap;
    if (bos_is_named(word, "define")) {
        bos_define(preprocessor, line);
    } else if (opens_condition(word) || continues_condition(word)) {
        return apply_condition(preprocessor, word, line);
    } else if (bos_is_named(word, "undef")) {
        if (line->kind == TOKEN_NAME)
            line->symbol->macro = NULL;
        else
            FAULT(preprocessor, line->spot, "#undef needs a macro's name");
    } else if (bos_is_named(word, "error") || bos_is_named(word, "warning")) {
        report_line(preprocessor, word, line);
    } else if (bos_is_named(word, "pragma") && bos_is_named(line, "once")) {
        Slice path = path_normal(heap, slice_of(preprocessor->input.lexer.source->path));
        map_add(heap, &preprocessor->headers, path, NULL)->pointer = NULL;
    } else if (bos_is_named(word, "pragma")) {
        cob_report(preprocessor->file, SEVERITY_WARNING, "cob-directive", word->spot,
                   "this #pragma has no effect; the only one known is '#pragma once'");
    } else {
        FAULT(preprocessor, word->spot, "%s is not a directive", bos_describe(heap, word));
    }
    return true;
}

/* The '#' has been taken. */
static void read_directive(BosPreprocessor *preprocessor)
{
    if (preprocessor->input.ahead.starts_line)
        return;
    if (bos_is_named(&preprocessor->input.ahead, "include")) {
        include(preprocessor);
        return;
    }
    bool counts;
    do {
        BosToken word = advance(preprocessor);
        BosTokens line = take_line(preprocessor, word.spot);
        counts = apply_directive(preprocessor, &word, line.items);
    } while (!counts && skip_branch(preprocessor));
}

BosToken bos_read_file_token(BosPreprocessor *preprocessor)
{
    while (!preprocessor->file->abandoned) {
        BosToken token = advance(preprocessor);
        if (token.kind == '#' && token.starts_line) {
            read_directive(preprocessor);
            continue;
        }
        if (token.kind != TOKEN_END && bos_check_length(preprocessor->file, &token))
            return token;
        while (preprocessor->conditions.count > preprocessor->input.condition_count)
            FAULT(preprocessor, VECTOR_POP(&preprocessor->conditions).spot, "this condition has no #endif");
        if (preprocessor->includers.count == 0)
            return token;
        preprocessor->input = VECTOR_POP(&preprocessor->includers);
    }
    return (BosToken){.kind = TOKEN_END};
}

void bos_pass_plain_tokens(BosPreprocessor *preprocessor, BosTokens *output)
{
    BosInput *input = &preprocessor->input;
    const BosToken *ahead = &input->ahead;
    while (ahead->kind != '#' && ahead->kind != TOKEN_END && ahead->length <= BOS_LONGEST_TOKEN &&
           !(ahead->kind == TOKEN_NAME && ahead->symbol->macro)) {
        VECTOR_PUSH(preprocessor->heap, output, *ahead);
        bos_lex(&input->lexer, &input->ahead);
    }
}

static void define_given(Heap *heap, Buffer *text, const char *definition)
{
    size_t name_length = strcspn(definition, "=");
    const char *value = definition[name_length] ? definition + name_length + 1 : "1";
    buffer_format(heap, text, "#define %.*s %s\n", (int)name_length, definition, value);
}

/* The names that every unit starts with, and those of -D, as a text of their own. */
static const Source *add_predefinitions(CobFile *file)
{
    Compilation *compilation = file->compilation;
    Heap *heap = compilation->heap;
    Buffer text = {0};
    buffer_append(heap, &text, SLICE("#define TRUE 1\n#define FALSE 0\n#define UNKNOWN_UNIT_VALUE\n"));
    for (uint32_t extension = 0; extension < COB_EXTENSION_COUNT; extension++) {
        int32_t mount = file->profile.mounts[extension];
        buffer_append(heap, &text, SLICE("#define "));
        buffer_append(heap, &text, slice_of(cob_extensions[extension].macro));
        /* Formatting would take a tenth of a small unit's time. */
        buffer_append(heap, &text, mount == -1 ? SLICE(" -1\n") : slice_format(heap, " %d\n", mount));
    }
    uint32_t cursor = 0;
    for (const char *definition; (definition = settings_next(compilation->settings, "define", &cursor));)
        define_given(heap, &text, definition);
    return sources_add(compilation->module->heap, &compilation->module->sources, BOS_PREDEFINED, NULL,
                       buffer_slice(&text));
}

BosTokens bos_preprocess(CobFile *file, BosSymbols *symbols, const Source *source)
{
    Heap *heap = file->compilation->heap;
    BosPreprocessor preprocessor = {
        .file = file, .heap = heap, .symbols = symbols, .main_file = source->path};
    open_source(&preprocessor, source, 0);
    VECTOR_PUSH(heap, &preprocessor.includers, preprocessor.input);
    open_source(&preprocessor, add_predefinitions(file), 0);
    BosTokens tokens = {0};
    VECTOR_RESERVE(heap, &tokens, source->length < (1 << 20) ? source->length / 3 : 0);
    bos_expand_files(&preprocessor, &tokens);
    CobSpot last = tokens.count ? VECTOR_LAST(&tokens).spot : (CobSpot){.position = source->base};
    VECTOR_PUSH(heap, &tokens, (BosToken){.kind = TOKEN_END, .spot = last});
    return tokens;
}
