#include "frontend/cob/read/lexer.h"
#include "ir/base/text/text.h"

const char *const bos_words[WORD_COUNT] = {"",
#define WORD(name, text) text,
                                           BOS_WORDS(WORD)
#undef WORD
};

enum {
    LETTER = 1,
    DIGIT = 2,
    BLANK = 4,
    LINE_END = 8,
    MAY_BE_BLANK = 16
};

/* clang-format off */
static const uint8_t classes[256] = {
    ['A' ... 'Z'] = LETTER, ['a' ... 'z'] = LETTER, ['_'] = LETTER, ['0' ... '9'] = DIGIT,
    [' '] = BLANK, ['\t'] = BLANK, ['\v'] = BLANK, ['\f'] = BLANK, ['\n'] = BLANK | LINE_END, ['\r'] = BLANK | LINE_END,
    ['/'] = MAY_BE_BLANK, ['\\'] = MAY_BE_BLANK, [0x80 ... 0xFF] = MAY_BE_BLANK};
/* clang-format on */

static inline uint32_t class_of(char letter)
{
    return classes[(uint8_t)letter];
}

static inline bool is_line_end(char letter)
{
    return letter == '\n' || letter == '\r';
}

static BosWord find_word(Slice lower)
{
    /* A chain of comparisons with constants, which the compiler sorts out by length. */
#define WORD(name, text) \
    lower.length == sizeof(text) - 1 && !memcmp(lower.bytes, text, sizeof(text) - 1) ? WORD_##name:
    return BOS_WORDS(WORD) WORD_NONE;
#undef WORD
}

BosSymbol *bos_intern(Heap *heap, BosSymbols *symbols, Slice text)
{
    MapEntry *entry = map_add(heap, &symbols->map, text, NULL);
    if (entry->pointer)
        return entry->pointer;
    BosSymbol *symbol = entry->pointer = heap_allocate(heap, sizeof *symbol);
    *symbol = (BosSymbol){.text = entry->key, .index = map_index(&symbols->map, entry), .folded = symbol};
    char *lower = heap_allocate(heap, text.length + 1);
    for (size_t i = 0; i < text.length; i++)
        lower[i] = ascii_lower(text.bytes[i]);
    bool differs = memcmp(lower, text.bytes, text.length) != 0;
    if (differs)
        symbol->folded = bos_intern(heap, symbols, (Slice){lower, text.length});
    symbol->word = differs ? symbol->folded->word : find_word(text);
    heap_free(heap, lower, text.length + 1);
    return symbol;
}

/* Returns the name's end. */
static inline const char *take_name(BosLexer *lexer, const char *start, BosSymbol **symbol)
{
    const char *at = start;
    uint32_t hash = 0;
    for (; class_of(*at) & (LETTER | DIGIT); at++)
        hash = hash * 9 + (uint8_t)*at;
    Slice text = slice_between(start, at);
    BosSymbol **recent = &lexer->symbols->recent[hash % BOS_RECENT_SYMBOLS];
    if (!*recent || !slice_equal((*recent)->text, text))
        *recent = bos_intern(lexer->file->compilation->heap, lexer->symbols, text);
    *symbol = *recent;
    return at;
}

/* The length of a space that text pasted from a web page brings, or 0. */
static size_t odd_space_length(const char *at)
{
    return *at & 0x80 ? text_odd_blank_in_bytes((Slice){at, strnlen(at, 3)}) : 0;
}

static const char *skip_spaces(const char *at)
{
    for (size_t length; (length = *at == ' ' || *at == '\t' ? 1 : odd_space_length(at));)
        at += length;
    return at;
}

/* Past the line end that the backslash at `at` escapes, or NULL. */
static const char *skip_continuation(const char *at)
{
    at = skip_spaces(at + 1);
    if (!is_line_end(*at))
        return NULL;
    return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

static const char *skip_line_comment(const char *at, const char *end)
{
    for (;;) {
        at += strcspn(at, "\r\n\\");
        if (at >= end || is_line_end(*at))
            return at < end ? at : end;
        const char *next = *at == '\\' ? skip_continuation(at) : NULL;
        at = next ? next : at + 1;
    }
}

const char *bos_skip_comment(const char *at, const char *end)
{
    if (at[1] == '/')
        return skip_line_comment(at, end);
    for (at += 2; at < end && (at = memchr(at, '*', (size_t)(end - at))); at++)
        if (at[1] == '/')
            return at + 2;
    return NULL;
}

static CobSpot spot_between(const BosLexer *lexer, const char *start, const char *end)
{
    return (CobSpot){source_position(lexer->source, start), (uint8_t)(end - start), lexer->origin};
}

/* Past a comment, a continuation or an odd space, or NULL where there is none. */
static __attribute__((noinline)) const char *skip_rare_blank(BosLexer *lexer, const char *at, const char *end)
{
    if (at[0] == '\\')
        return skip_continuation(at);
    if (at[0] != '/')
        return odd_space_length(at) ? at + odd_space_length(at) : NULL;
    if (at[1] != '*' && at[1] != '/')
        return NULL;
    const char *next = bos_skip_comment(at, end);
    if (!next)
        cob_report(lexer->file, SEVERITY_ERROR, "cob-syntax", spot_between(lexer, at, at + 2),
                   "this comment is never closed with */");
    return next ? next : end;
}

static const char *skip_blanks(BosLexer *lexer, const char *end, bool *starts_line)
{
    uint32_t met = 0;
    const char *at = lexer->at;
    for (const char *next;; at = next) {
        for (; class_of(*at) & BLANK; at++)
            met |= class_of(*at);
        if (LIKELY(class_of(*at) != MAY_BE_BLANK) || !(next = skip_rare_blank(lexer, at, end)))
            break;
    }
    *starts_line |= (met & LINE_END) != 0;
    return at;
}

static const char *skip_string(const char *at)
{
    at += 1 + strcspn(at + 1, "\"\r\n");
    return at + (*at == '"');
}

bool bos_check_length(CobFile *file, const BosToken *token)
{
    if (LIKELY(token->length <= BOS_LONGEST_TOKEN))
        return true;
    cob_report(file, SEVERITY_ERROR, "cob-limit", token->spot,
               "this name, number or string is longer than the limit of %d bytes", BOS_LONGEST_TOKEN);
    file->abandoned = true;
    return false;
}

void bos_lex(BosLexer *lexer, BosToken *token)
{
    const char *end = lexer->source->text.bytes + lexer->source->text.length;
    bool starts_line = lexer->at == lexer->source->text.bytes;
    const char *start = skip_blanks(lexer, end, &starts_line), *at = start + 1;
    *token = (BosToken){.kind = (uint8_t)*start,
                        .starts_line = starts_line,
                        .after_blank = start != lexer->at,
                        .text = start};
    if (class_of(*start) == LETTER) {
        at = take_name(lexer, start, &token->symbol);
        token->kind = TOKEN_NAME;
    } else if (ascii_is_digit(*start) || (*start == '.' && ascii_is_digit(*at))) {
        while (class_of(*at) & (LETTER | DIGIT) || *at == '.')
            at++;
        token->kind = TOKEN_NUMBER;
    } else if (*start == '"') {
        at = skip_string(start);
        token->kind = TOKEN_STRING;
    } else if (start >= end) {
        at = end;
        token->kind = TOKEN_END;
        token->starts_line = true;
    } else if (token->kind <= ' ' || token->kind > '~') {
        while ((*at & 0xC0) == 0x80 && at - start < 4)
            at++;
        token->kind = TOKEN_STRAY;
    }
    token->length = (uint32_t)(at - start);
    token->spot = spot_between(lexer, start, at);
    lexer->at = at;
}

/* Past the name, or NULL. */
static const char *take_file_name(const char *at, Slice *name)
{
    at = skip_spaces(at);
    if (*at != '"' && *at != '<')
        return NULL;
    *name = (Slice){at + 1, strcspn(at + 1, *at == '"' ? "\"\r\n" : "<>\r\n")};
    const char *last = name->bytes + name->length;
    return name->length && *last == (*at == '"' ? '"' : '>') ? last + 1 : NULL;
}

bool bos_lex_file_name(BosLexer *lexer, Slice *name)
{
    const char *next = take_file_name(lexer->at, name);
    if (next)
        lexer->at = next;
    return next != NULL;
}

bool bos_next_include(Slice *rest, Slice *name)
{
    const char *end = rest->bytes + rest->length;
    for (const char *at = rest->bytes; at && at < end;) {
        at += strcspn(at, "#/");
        if (*at == '#') {
            at = skip_spaces(at + 1);
            const char *next = strncmp(at, "include", 7) == 0 ? take_file_name(at + 7, name) : NULL;
            if (next) {
                *rest = slice_between(next, end);
                return true;
            }
        } else {
            at = *at == '/' && (at[1] == '/' || at[1] == '*') ? bos_skip_comment(at, end) : at + 1;
        }
    }
    return false;
}

const char *bos_describe(Heap *heap, const BosToken *token)
{
    if (token->kind == TOKEN_END)
        return "the end of the file";
    if (token->kind == TOKEN_STRAY && (token->length == 1 || !(token->text[0] & 0x80)))
        return slice_format(heap, "the byte 0x%02X", (unsigned char)token->text[0]).bytes;
    Slice text = bos_token_text(token);
    return slice_format(heap, "'%.*s'", SLICE_FORMAT(text)).bytes;
}
