#include "frontend/erm/read/tokens.h"

static bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

/* From the opening byte to `closer`. Only a string goes past the end of its line. */
static void take_enclosed(ErmCursor *cursor, char closer)
{
    cursor->at++;
    while (cursor->at != cursor->end && *cursor->at != closer &&
           (closer == '^' || !is_one_of(*cursor->at, "\r\n;")))
        cursor->at++;
    erm_take(cursor, closer);
}

/* A value with no index, or an index. */
static LexemeKind take_simple(ErmCursor *cursor)
{
    char first = erm_peek(cursor, 0);
    if (first == '(' || first == '[' || first == '$' || first == '@') {
        take_enclosed(cursor, (char)(first == '(' ? ')' : first == '[' ? ']' : first));
    } else if (first >= 'f' && first <= 't') {
        cursor->at++;
        if (is_one_of(first, "is") && erm_peek(cursor, 0) == '^')
            take_enclosed(cursor, '^');
    } else {
        while (ascii_is_digit(erm_peek(cursor, 0)))
            cursor->at++;
        return LEXEME_NUMBER;
    }
    return LEXEME_NAME;
}

static void take_sign(ErmCursor *cursor)
{
    char next = erm_peek(cursor, 1);
    cursor->at += is_one_of(erm_peek(cursor, 0), "+-") && (ascii_is_digit(next) || next == '(');
}

LexemeKind erm_take_token(ErmCursor *cursor)
{
    const char *start = cursor->at;
    if (*start == '^') {
        take_enclosed(cursor, '^');
        return LEXEME_STRING;
    }
    for (int depth = 0; depth < 2 && is_one_of(erm_peek(cursor, 0), "vwxyez"); depth++)
        cursor->at++;
    bool indexed = cursor->at != start;
    if (indexed)
        take_sign(cursor);
    LexemeKind kind = take_simple(cursor);
    if (cursor->at != start)
        return indexed ? LEXEME_NAME : kind;
    cursor->at++;
    if (*start >= 'A' && *start <= 'Z')
        return LEXEME_KEYWORD;
    while (is_one_of(*start, "<>=") && is_one_of(erm_peek(cursor, 0), "<>="))
        cursor->at++;
    while (*start & 0x80 && erm_peek(cursor, 0) & 0x80)
        cursor->at++;
    return *start & 0x80 ? LEXEME_TEXT : LEXEME_OPERATOR;
}

static ErmCursor cursor_at(const Source *source, Position position)
{
    return erm_cursor(slice_after(source->text, position - source->base));
}

Slice erm_written_value(const Source *source, Position at)
{
    ErmCursor cursor = cursor_at(source, at);
    erm_scan_mode(&cursor, true);
    erm_skip_blanks(&cursor);
    erm_take(&cursor, 'c');
    const char *start = cursor.at;
    take_sign(&cursor);
    LexemeKind kind = cursor.at == cursor.end ? LEXEME_TEXT : erm_take_token(&cursor);
    bool is_value = kind == LEXEME_NAME || kind == LEXEME_NUMBER || kind == LEXEME_STRING;
    return slice_between(start, is_value ? cursor.at : start);
}

Span erm_span_at(const Sources *sources, Position position)
{
    const Source *source = sources_locate(sources, position).source;
    if (!source || position - source->base >= source->text.length)
        return (Span){position, NO_POSITION};
    ErmCursor cursor = cursor_at(source, position);
    Slice value = erm_written_value(source, position);
    if (*cursor.at == '!' && is_one_of(erm_peek(&cursor, 1), "!#?$@")) {
        cursor.at += 2;
        for (int i = 0; i < 2 && erm_is_letter(erm_peek(&cursor, 0)); i++)
            cursor.at++;
    } else if (value.length && !is_one_of(*cursor.at, "+-")) {
        cursor.at = value.bytes + value.length;
    } else {
        take_sign(&cursor);
        erm_take_token(&cursor);
    }
    /* A string that has lost its closing caret may take in the rest of the file. */
    const char *start = source->text.bytes + (position - source->base);
    size_t line = strcspn(start, "\r\n");
    size_t length = (size_t)(cursor.at - start);
    return (Span){position, position + (uint32_t)(length < line ? length : line)};
}
