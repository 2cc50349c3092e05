/* The text form of a game: "# name" opens a location and "--" closes it. */
#include "frontend/qsp/read/parser.h"

typedef struct TextReader {
    Compilation *compilation;
    Heap *heap;
    const Source *source;
    uint16_t *at, *end; /* `at` is the start of a line */
    uint32_t line;
    bool told_of_blanks;
} TextReader;

/* The source as UTF-16, with every line end a CRLF. */
static UnitBuffer widen(Heap *heap, const Source *source)
{
    Units plain = qsp_from_utf8(heap, source->text);
    UnitBuffer text = {.items = HEAP_ARRAY(heap, uint16_t, plain.length + source->line_starts.count + 1)};
    for (size_t i = 0; i < plain.length; i++) {
        if (plain.units[i] == '\n' && (i == 0 || plain.units[i - 1] != '\r'))
            text.items[text.count++] = '\r';
        text.items[text.count++] = plain.units[i];
    }
    heap_free(heap, (void *)plain.units, (source->text.length + 1) * sizeof(uint16_t));
    return text;
}

static Position line_position(const TextReader *reader, uint32_t line)
{
    return reader->source->base + reader->source->line_starts.items[line];
}

static void warn(TextReader *reader, uint32_t line, const char *code, const char *message)
{
    diagnose(&reader->compilation->diagnostics, SEVERITY_WARNING, code, line_position(reader, line), "%s",
             message);
}

static bool looking_at(const TextReader *reader, Units prefix)
{
    return qsp_starts_with(qsp_between(reader->at, reader->end), prefix);
}

static bool at_location_end(const TextReader *reader)
{
    return reader->at == reader->end || looking_at(reader, QSP_UNITS("--"));
}

static void skip_line(TextReader *reader)
{
    while (reader->at < reader->end) {
        if (*reader->at++ == '\n') {
            reader->line++;
            return;
        }
    }
}

/* `text` starts on `line`. */
static void mend_blanks(TextReader *reader, Units text, uint32_t line, bool is_code)
{
    size_t first = qsp_mend_blanks(reader->compilation, text, is_code);
    if (first >= text.length || reader->told_of_blanks)
        return;
    for (size_t i = 0; i < first; i++)
        line += text.units[i] == '\n';
    warn(reader, line, "qsp-wide-space",
         "a no-break or wide space in code is read as an ordinary one; other QSP tools take it for a letter");
    reader->told_of_blanks = true;
}

/* Passes a line of code, and the lines that its quotes and braces run over. */
static void skip_code_line(TextReader *reader)
{
    uint16_t quote = 0;
    uint32_t braces = 0;
    uint32_t first_line = reader->line;
    while (reader->at < reader->end) {
        uint16_t unit = *reader->at++;
        if (unit == '\n') {
            reader->line++;
            if (!quote && !braces)
                return;
        } else if (quote) {
            quote = unit == quote ? 0 : quote;
        } else if (qsp_is_quote(unit)) {
            quote = unit;
        } else if (unit == '{') {
            braces++;
        } else if (unit == '}' && braces) {
            braces--;
        }
    }
    if (quote || braces)
        warn(reader, first_line, "qsp-unclosed-text",
             "a quote or brace here is never closed, so the rest of the file belongs to this line");
}

/* Code up to the location's end, or to a line that starts with `terminator`. */
static QspCode read_code(TextReader *reader, Units terminator)
{
    QspCode code = {{reader->at, 0}, reader->source, reader->line, line_position(reader, reader->line)};
    while (!at_location_end(reader) && !looking_at(reader, terminator))
        skip_code_line(reader);
    code.text = qsp_between(code.text.units, reader->at);
    if (code.text.length && code.text.units[code.text.length - 1] == '\n')
        code.text.length -= QSP_LINE_BREAK.length;
    mend_blanks(reader, code.text, code.first_line, true);
    return code;
}

static void skip_spaces(TextReader *reader)
{
    while (reader->at < reader->end &&
           (*reader->at == ' ' || *reader->at == '\t' || text_is_odd_blank(*reader->at)))
        reader->at++;
}

static bool take(TextReader *reader, Units word)
{
    if (!looking_at(reader, word))
        return false;
    reader->at += word.length;
    skip_spaces(reader);
    return true;
}

static bool read_quoted(TextReader *reader, UnitBuffer *text)
{
    if (reader->at == reader->end || !qsp_is_quote(*reader->at))
        return false;
    uint16_t quote = *reader->at++;
    uint32_t start = text->count;
    uint32_t line = reader->line;
    while (reader->at < reader->end) {
        uint16_t unit = *reader->at++;
        if (unit == quote && (reader->at == reader->end || *reader->at != quote)) {
            mend_blanks(reader, qsp_after(qsp_buffer_units(text), start), line, false);
            skip_spaces(reader);
            return true;
        }
        reader->at += unit == quote;
        reader->line += unit == '\n';
        VECTOR_PUSH(reader->heap, text, unit);
    }
    return false;
}

/* A base action's lines are written one tab in, even inside its strings. */
static Units unindent(Heap *heap, Units code)
{
    UnitBuffer plain = {0};
    for (size_t i = 0; i < code.length; i++)
        if (code.units[i] != '\t' || (i > 0 && code.units[i - 1] != '\n'))
            VECTOR_PUSH(heap, &plain, code.units[i]);
    return qsp_buffer_units(&plain);
}

/* base action = "ACT" string ["," string] ":" lines "END" */
static bool read_base_action(TextReader *reader, QspLocation *location)
{
    UnitBuffer name = {0};
    UnitBuffer image = {0};
    Position position = line_position(reader, reader->line);
    if (!read_quoted(reader, &name) || (take(reader, QSP_UNITS(",")) && !read_quoted(reader, &image)) ||
        !take(reader, QSP_UNITS(":")) || location->actions.count == QSP_MOST_ACTIONS)
        return false;
    skip_line(reader);
    QspCode code = read_code(reader, QSP_UNITS("END"));
    code.text = unindent(reader->heap, code.text);
    VECTOR_PUSH(reader->heap, &location->actions,
                (QspBaseAction){qsp_buffer_units(&name), qsp_buffer_units(&image), code, position});
    return true;
}

static void read_base_line(TextReader *reader, QspLocation *location, UnitBuffer *description)
{
    uint32_t line = reader->line;
    bool understood = true;
    if (take(reader, QSP_UNITS("ACT"))) {
        understood = read_base_action(reader, location);
    } else if (qsp_is_quote(*reader->at) || take(reader, QSP_UNITS("*PL"))) {
        read_quoted(reader, description);
        qsp_append(reader->heap, description, QSP_LINE_BREAK);
    } else if (take(reader, QSP_UNITS("*P"))) {
        understood = read_quoted(reader, description);
    } else {
        skip_spaces(reader);
        Units rest = qsp_skip_blanks(qsp_between(reader->at, reader->end));
        skip_code_line(reader);
        if (rest.units < reader->at && rest.units[0] != '!')
            warn(reader, line, "qsp-base-section",
                 "this line is ignored: a base section holds only *P, *PL and ACT, in capitals and in column "
                 "1");
        return;
    }
    if (!understood)
        diagnose(&reader->compilation->diagnostics, SEVERITY_ERROR, "qsp-base-section",
                 line_position(reader, line),
                 "a base section takes *P 'text', and up to %d of ACT 'name'[, 'image']: with its END",
                 QSP_MOST_ACTIONS);
    if (!at_location_end(reader))
        skip_line(reader);
}

static void read_base_section(TextReader *reader, QspLocation *location)
{
    UnitBuffer description = {0};
    qsp_append(reader->heap, &description, location->description.text);
    location->description.position = line_position(reader, reader->line);
    skip_line(reader);
    while (!at_location_end(reader) && !looking_at(reader, QSP_UNITS("! END BASE")))
        read_base_line(reader, location, &description);
    if (!at_location_end(reader))
        skip_line(reader);
    location->description.text = qsp_buffer_units(&description);
}

static Units read_name(TextReader *reader)
{
    reader->at++;
    skip_spaces(reader);
    const uint16_t *start = reader->at;
    skip_line(reader);
    const uint16_t *end = reader->at;
    while (end > start && (qsp_is_blank(end[-1]) || text_is_odd_blank(end[-1])))
        end--;
    return qsp_between(start, end);
}

static QspLocation read_location(TextReader *reader)
{
    QspLocation location = {.position = line_position(reader, reader->line)};
    location.name = read_name(reader);
    location.code = read_code(reader, QSP_UNITS("! BASE"));
    if (at_location_end(reader))
        return location;
    if (qsp_trim(location.code.text).length)
        warn(reader, location.code.first_line, "qsp-base-section",
             "what stands between a location's name and its '! BASE' line is ignored");
    read_base_section(reader, &location);
    location.code = read_code(reader, QSP_UNITS("--"));
    return location;
}

void qsp_read_text(Compilation *compilation, File file, QspGame *game)
{
    const Source *source = compilation_add_text(compilation, file, NULL);
    if (!source)
        return;
    Heap *heap = compilation->heap;
    if (memchr(source->text.bytes, '\0', source->text.length)) {
        diagnose(&compilation->diagnostics, SEVERITY_ERROR, "text-encoding", source->base,
                 "this file holds NUL characters; if it is UTF-16 without a mark, give --encoding UTF-16LE");
        return;
    }
    if (source->line_starts.count == 1 && slice_find(slice_trim(source->text), SLICE("\r"))) {
        diagnose(&compilation->diagnostics, SEVERITY_ERROR, "qsp-line-ends", source->base,
                 "the lines of this file end with CR alone; save it with LF or CRLF line ends");
        return;
    }
    UnitBuffer text = widen(heap, source);
    TextReader reader = {compilation, heap, source, text.items, text.items + text.count, 0, false};
    while (reader.at < reader.end) {
        if (*reader.at == '#')
            VECTOR_PUSH(heap, &game->locations, read_location(&reader));
        skip_line(&reader);
    }
}
