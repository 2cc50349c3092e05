/* Where the parts of a command are in its line, and the lexemes. */
#include "frontend/wolf/index/index.h"

#include <stdlib.h>

static void note(WolfProject *project, Slice key, Slice place)
{
    map_add(project->heap, &project->places, key, NULL)->pointer =
        heap_copy(project->heap, &place, sizeof place);
}

static Slice noted(const WolfIndexer *indexer, Slice key)
{
    const MapEntry *entry = map_find(&indexer->project->places, key);
    return entry ? *(const Slice *)entry->pointer : (Slice){0};
}

void wolf_note_place(const WolfLine *line, uint32_t number, WolfCapture capture)
{
    if (!line->project->compilation->index)
        return;
    /* In V[…], the variable is the pointer. */
    const char *folded = line->matcher.line.text.items;
    if (capture.end > capture.start + 3 && strncmp(folded + capture.start, "V[", 2) == 0)
        capture = (WolfCapture){.start = capture.start + 2, .end = capture.end - 1};
    uint32_t key[] = {line->command.position, number, 0};
    note(line->project, MAP_KEY(key), wolf_name(line, capture));
}

Slice wolf_note_copy(WolfProject *project, Slice copy, Slice original)
{
    if (project->compilation->index)
        note(project, MAP_KEY(copy.bytes), original);
    return copy;
}

/* In [code][numbers,strings]<depth>(1,2), which has been read without fault. */
static Slice place_in_code(const WolfIndexer *indexer, uint32_t number)
{
    const char *at = indexer->line.bytes;
    if (number == WOLF_HEAD_PLACE)
        return (Slice){at + 1, strcspn(at + 1, "]")};
    if (number >= indexer->command->number_count)
        return (Slice){0};
    for (at = strchr(at, '(') + 1; number > 0; number--)
        at = strchr(at, ',') + 1;
    return (Slice){at, strcspn(at, ",)")};
}

Slice wolf_number_place(const WolfIndexer *indexer, uint32_t number)
{
    uint32_t key[] = {indexer->command->position, number, 0};
    if (indexer->command->from_text)
        return noted(indexer, MAP_KEY(key));
    return indexer->line.bytes ? place_in_code(indexer, number) : (Slice){0};
}

Slice wolf_string_place(const WolfIndexer *indexer, Slice text)
{
    if (!text.length || !indexer->line.bytes)
        return (Slice){0};
    return wolf_is_within(text, indexer->line) ? text : noted(indexer, MAP_KEY(text.bytes));
}

Span wolf_place_span(const WolfIndexer *indexer, Slice place)
{
    return wolf_span(indexer->body->script, indexer->command, place);
}

/* ---- Lexemes ---- */

void wolf_mark(WolfIndexer *indexer, LexemeKind kind, Slice place)
{
    if (place.length && wolf_is_within(place, indexer->line))
        VECTOR_PUSH(indexer->heap, &indexer->marks, (Lexeme){kind, wolf_place_span(indexer, place)});
}

static size_t blank_length(Slice text)
{
    return text.bytes[0] && strchr(" \t\r\n", text.bytes[0]) ? 1 : text_odd_blank(text);
}

static LexemeKind kind_of(char byte)
{
    bool is_letter = (byte & 0x80) || (ascii_lower(byte) >= 'a' && ascii_lower(byte) <= 'z');
    return is_letter ? LEXEME_KEYWORD : ascii_is_digit(byte) ? LEXEME_NUMBER : LEXEME_OPERATOR;
}

static Slice text_of(const Source *source, Position start, Position end)
{
    return (Slice){source->text.bytes + (start - source->base), end - start};
}

/* Japanese has no blanks between words, so a lexeme is a run of one kind of byte. */
static void add_runs(Index *index, const Source *source, Slice text)
{
    while (text.length) {
        size_t length = blank_length(text);
        if (!length) {
            LexemeKind kind = kind_of(text.bytes[length++]);
            while (length < text.length && kind_of(text.bytes[length]) == kind &&
                   !blank_length(slice_after(text, length)))
                length++;
            index_lexeme(index, kind, source_span(source, (Slice){text.bytes, length}));
        }
        text = slice_after(text, length);
    }
}

/* Of two that start together, the one of the earlier kind comes first, and wins. */
static int compare_marks(const void *first, const void *second)
{
    const Lexeme *a = first;
    const Lexeme *b = second;
    if (a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    if (a->span.end != b->span.end)
        return a->span.end > b->span.end ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

void wolf_add_command_lexemes(WolfIndexer *indexer)
{
    const Source *source = indexer->body->script->source;
    Position at = indexer->command->position;
    if (indexer->marks.count > 1)
        qsort(indexer->marks.items, indexer->marks.count, sizeof(Lexeme), compare_marks);
    VECTOR_EACH (const Lexeme, mark, &indexer->marks) {
        if (mark->span.start < at)
            continue;
        add_runs(indexer->index, source, text_of(source, at, mark->span.start));
        index_lexeme(indexer->index, mark->kind, mark->span);
        at = mark->span.end;
    }
    if (indexer->line.bytes)
        add_runs(indexer->index, source, text_of(source, at, indexer->command->end));
    indexer->marks.count = 0;
}

/* A line of an export's own, or the depth marks before a command. */
static void add_other_line(Index *index, const Source *source, Slice line)
{
    size_t key = strspn(line.bytes, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    if (key && key < line.length && line.bytes[key] == '=') {
        Slice value = text_trim(slice_after(line, key + 1));
        int64_t number;
        index_lexeme(index, LEXEME_DIRECTIVE, source_span(source, (Slice){line.bytes, key}));
        index_lexeme(index, LEXEME_OPERATOR, source_span(source, (Slice){line.bytes + key, 1}));
        index_lexeme(index,
                     slice_to_integer(value, INT32_MIN, UINT32_MAX, &number) ? LEXEME_NUMBER : LEXEME_TEXT,
                     source_span(source, value));
        return;
    }
    bool is_mark = (slice_starts_with(line, SLICE("[")) && slice_ends_with(line, SLICE("]"))) ||
                   slice_starts_with(line, SLICE("<<--")) || slice_starts_with(line, SLICE("WoditorEv"));
    index_lexeme(index, is_mark ? LEXEME_DIRECTIVE : LEXEME_TEXT, source_span(source, line));
}

static void add_other_lines(Index *index, const Source *source, Position start, Position end)
{
    Slice rest = text_of(source, start, end);
    if (text_trim(rest).length)
        for (Slice line; wolf_next_line(&rest, &line);)
            add_other_line(index, source, text_trim(line));
}

void wolf_add_other_lexemes(WolfIndexer *indexer)
{
    Index *index = indexer->index;
    index_finish(index);
    uint32_t count = index->lexemes.count;
    uint32_t next = 0;
    VECTOR_EACH (Source *, listed, &indexer->project->compilation->module->sources) {
        const Source *source = *listed;
        Position at = source->base;
        for (; next < count && index->lexemes.items[next].span.end <= source->base + source->length; next++) {
            Span span = index->lexemes.items[next].span;
            add_other_lines(index, source, at, span.start);
            at = span.end;
        }
        if (source->text.bytes)
            add_other_lines(index, source, at, source->base + source->length);
    }
}
