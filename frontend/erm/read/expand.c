/* Replaces the names in one command: functions, and in ERM 2 also constants and locals. */
#include "frontend/erm/read/reader.h"

#include "ir/base/text/path.h"
#include "ir/base/text/text.h"

enum {
    LONGEST_CODE_EXCERPT = 100
};

typedef enum NameSetting {
    IN_COMMAND,
    IN_STRING,
    AS_INDEX_IN_STRING /* %z(name) */
} NameSetting;

static void put(ErmReader *reader, Slice text)
{
    buffer_append(reader->heap, &reader->expanded, text);
}

static void put_letter(ErmReader *reader, char letter)
{
    VECTOR_PUSH(reader->heap, &reader->expanded, letter);
}

static void put_number(ErmReader *reader, int32_t number)
{
    char digits[11];
    size_t start = sizeof digits;
    uint32_t rest = number < 0 ? 0 - (uint32_t)number : (uint32_t)number;
    do {
        digits[--start] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (number < 0)
        digits[--start] = '-';
    put(reader, (Slice){digits + start, sizeof digits - start});
}

static void add_anchor(ErmReader *reader, uint32_t offset, const char *at, bool verbatim)
{
    VECTOR_PUSH(reader->heap, &reader->anchors,
                (ErmAnchor){offset, erm_source_position(reader, at), verbatim});
}

/* What is put next stands for the source from `start` to `end`. */
static void begin_replacement(ErmReader *reader, const char *start, const char *end)
{
    add_anchor(reader, reader->expanded.count, reader->copied_to, true);
    put(reader, slice_between(reader->copied_to, start));
    add_anchor(reader, reader->expanded.count, start, false);
    reader->copied_to = end;
}

Position erm_position(ErmReader *reader, const char *at)
{
    uint32_t offset = (uint32_t)(at - reader->text.bytes);
    const ErmAnchor *anchors = reader->anchors.items;
    while (anchors[reader->anchor].offset > offset)
        reader->anchor--;
    while (reader->anchor + 1 < reader->anchors.count && anchors[reader->anchor + 1].offset <= offset)
        reader->anchor++;
    const ErmAnchor *anchor = &anchors[reader->anchor];
    return anchor->position + (anchor->verbatim ? offset - anchor->offset : 0);
}

static bool is_constant_letter(char letter)
{
    return (letter >= 'A' && letter <= 'Z') || ascii_is_digit(letter) || letter == '_';
}

static bool is_small(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

bool erm_is_constant_name(Slice name)
{
    for (size_t i = 0; i < name.length; i++)
        if (!is_constant_letter(name.bytes[i]))
            return false;
    return name.length && name.bytes[0] >= 'A' && name.bytes[0] <= 'Z';
}

static bool is_function_name(Slice name)
{
    for (size_t i = 0; i < name.length; i++)
        if (!is_constant_letter(name.bytes[i]) && !is_small(name.bytes[i]))
            return false;
    return is_small(ascii_lower(name.bytes[0]));
}

static bool is_local_name(Slice name)
{
    if (name.bytes[0] == '@' || name.bytes[0] == '-')
        return true;
    return is_small(name.bytes[0]) &&
           (!memchr(name.bytes, '_', name.length) || memchr(name.bytes, '[', name.length));
}

bool erm_find_constant(ErmReader *reader, Slice name, Position position, int32_t *value)
{
    ErmProgram *program = reader->program;
    erm_note_name(reader, ERM_NAME_CONSTANT, name, NULL);
    const MapEntry *found = map_find(&program->constants, name);
    if (found) {
        *value = (int32_t)found->number;
        return true;
    }
    ErmUnknownConstant *unknown =
        MAP_OBJECT(reader->heap, &program->unknown_constants, name, ErmUnknownConstant);
    if (!unknown->trap)
        *unknown = (ErmUnknownConstant){name, erm_add_load_trap(reader, ERM_FAULT_UNKNOWN_CONSTANT, position),
                                        program->quiet};
    reader->tainted = true;
    return false;
}

static uint32_t line_at(ErmReader *reader, const char *at)
{
    for (; reader->counted_to < at; reader->counted_to++)
        reader->line += *reader->counted_to == '\n';
    return reader->line;
}

static void put_escaped(ErmReader *reader, Slice text, NameSetting setting)
{
    if (setting == IN_COMMAND)
        put_letter(reader, '^');
    for (size_t i = 0; i < text.length; i++) {
        char letter = text.bytes[i];
        if (letter == ';' || letter == '^' || letter == '%')
            put(reader, letter == ';' ? SLICE("%\\:") : letter == '^' ? SLICE("%\\\"") : SLICE("%%"));
        else if (letter != '\r')
            put_letter(reader, letter);
    }
    if (setting == IN_COMMAND)
        put_letter(reader, '^');
}

static Slice code_excerpt(const ErmReader *reader, const char *at)
{
    Location location =
        sources_locate(&reader->program->compilation->module->sources, erm_source_position(reader, at));
    return slice_cut(location.line_text, LONGEST_CODE_EXCERPT);
}

static void put_constant(ErmReader *reader, Slice name, NameSetting setting)
{
    int32_t value = 0;
    if (slice_equal(name, SLICE("FILE")))
        put_escaped(reader, path_name(slice_of(reader->source->path)), setting);
    else if (slice_equal(name, SLICE("CODE")))
        put_escaped(reader, code_excerpt(reader, name.bytes), setting);
    else if (slice_equal(name, SLICE("LINE")))
        put_number(reader, (int32_t)line_at(reader, name.bytes));
    else if (erm_find_constant(reader, name, erm_source_position(reader, name.bytes - 1), &value))
        put_number(reader, value);
    else
        put_number(reader, 0);
}

static void put_local(ErmReader *reader, Slice name, NameSetting setting)
{
    ErmLocalUse use;
    if (!erm_use_local(reader, name, erm_source_position(reader, name.bytes - 1), &use)) {
        put_letter(reader, 't'); /* as ERA does */
        return;
    }
    if (use.absent)
        return;
    if (setting == IN_STRING && (use.letter || use.through_pointer))
        put_letter(reader, '%');
    if (use.letter)
        put_letter(reader, use.letter);
    if (use.through_pointer)
        put_letter(reader, 'y');
    put_number(reader, use.number);
}

/* `start` is the '(' or the '%' before it. Returns where to go on. */
static const char *expand_name(ErmReader *reader, const char *start, NameSetting setting)
{
    const char *open = start + (setting == IN_STRING);
    const char *close = open + 1;
    while (close != reader->end && *close != ')' && *close != '(' && *close != '\n' && *close != '\r')
        close++;
    Position position = erm_source_position(reader, open);
    if (close == reader->end || *close != ')') {
        erm_load_fault(reader, ERM_FAULT_SYNTAX, position, "this '(' is not closed");
        return open + 1;
    }
    Slice name = slice_between(open + 1, close);
    begin_replacement(reader, start, close + 1);
    if (name.length && reader->second_edition && is_local_name(name)) {
        put_local(reader, name, setting);
    } else if (reader->second_edition && erm_is_constant_name(name)) {
        put_constant(reader, name, setting);
    } else if (name.length && (!reader->second_edition || is_function_name(name))) {
        erm_note_name(reader, ERM_NAME_FUNCTION, name, NULL);
        put_number(reader, erm_name_function(reader->program, name));
    } else {
        erm_load_fault(
            reader, ERM_FAULT_SYNTAX, position,
            "'(%.*s)' is not a name: use (CONSTANT), (FunctionName), (function_name) or (localName)",
            SLICE_FORMAT(name));
        put_number(reader, ERM_FAULTY_NAME);
    }
    return close + 1;
}

static const char *expand_percent(ErmReader *reader, const char *at)
{
    if (at[1] == '(')
        return expand_name(reader, at, IN_STRING);
    if (is_small(ascii_lower(at[1])) && !strchr("sSiIT", at[1]) && at[2] == '(')
        return expand_name(reader, at + 2, AS_INDEX_IN_STRING);
    return at + 1 + (at[1] == '%');
}

static const char *find_end(const ErmReader *reader, const char *at, bool in_string)
{
    for (; at != reader->end; at++) {
        at += strcspn(at, in_string ? "^" : "^;");
        if (at == reader->end || *at == ';')
            break;
        in_string ^= *at == '^';
    }
    return at;
}

const char *erm_command_end(const ErmReader *reader, const char *at)
{
    return find_end(reader, at, false);
}

/* `at` is just after the opening caret. Returns what follows the closing one. */
static const char *expand_string(ErmReader *reader, const char *at)
{
    for (;;) {
        at += strcspn(at, "^%\r\n");
        /* Where a caret is missing, the names in the rest of the file are no part of this command. */
        if (*at == '\n' && at > reader->ends_after)
            reader->ends_after = find_end(reader, at, true);
        if (at == reader->end || (*at == '\n' && reader->ends_after == reader->end))
            return reader->end;
        if (*at == '^')
            return at + 1;
        if (*at == '\r' && at[1] == '\n')
            begin_replacement(reader, at, at + 1);
        at = *at == '%' ? expand_percent(reader, at) : at + 1;
    }
}

static void warn_of_odd_space(ErmReader *reader, const char *at)
{
    erm_report(reader->program, SEVERITY_WARNING, ERM_FAULT_ODD_SPACE, erm_source_position(reader, at),
               "this is a no-break or wide space, which the game does not take for a blank; retype it");
}

static const char *expand_high_byte(ErmReader *reader, const char *at, bool *warned)
{
    size_t length = text_odd_blank_in_bytes(slice_between(at, reader->end));
    if (!length)
        return at + 1;
    if (!*warned)
        warn_of_odd_space(reader, at);
    *warned = true;
    begin_replacement(reader, at, at + length);
    put_letter(reader, ' ');
    return at + length;
}

static void finish_text(ErmReader *reader, const char *start, const char *end)
{
    add_anchor(reader, reader->expanded.count, reader->copied_to, true);
    reader->text = slice_between(start, end);
    if (reader->copied_to != start) {
        put(reader, slice_between(reader->copied_to, end));
        reader->text = slice_copy(reader->heap, buffer_slice(&reader->expanded));
    }
    reader->cursor = erm_cursor(reader->text);
}

const char *erm_expand(ErmReader *reader, const char *start, bool is_trigger)
{
    reader->expanded.count = reader->anchors.count = reader->anchor = 0;
    reader->copied_to = reader->ends_after = start;
    bool warned = false;
    const char *at = start;
    while (at != reader->end && *at != ';') {
        if (*at == '(')
            at = expand_name(reader, at, IN_COMMAND);
        else if (*at == '^')
            at = expand_string(reader, at + 1);
        else if (*at & 0x80)
            at = expand_high_byte(reader, at, &warned);
        else if (*at == '!' && is_trigger)
            break;
        else
            at++;
    }
    finish_text(reader, start, at);
    return at;
}

static void skip_spaces(ErmReader *reader, ErmCursor *cursor)
{
    erm_skip_blanks(cursor);
    if (text_odd_blank_in_bytes(slice_between(cursor->at, cursor->end)))
        warn_of_odd_space(reader, cursor->at);
    while (text_odd_blank_in_bytes(slice_between(cursor->at, cursor->end))) {
        cursor->at += text_odd_blank_in_bytes(slice_between(cursor->at, cursor->end));
        erm_skip_blanks(cursor);
    }
}

/* "(NAME)", or no bytes. */
static Slice scan_constant_name(ErmCursor *cursor)
{
    if (!erm_take(cursor, '('))
        return (Slice){0};
    const char *start = cursor->at;
    while (is_constant_letter(erm_peek(cursor, 0)))
        cursor->at++;
    return erm_take(cursor, ')') ? slice_between(start, cursor->at - 1) : (Slice){0};
}

static bool scan_constant_value(ErmReader *reader, ErmCursor *cursor, int32_t *value)
{
    const char *start = cursor->at;
    if (erm_peek(cursor, 0) == '(') {
        Slice other = scan_constant_name(cursor);
        if (other.bytes)
            erm_find_constant(reader, other, erm_source_position(reader, start), value);
        return other.bytes != NULL;
    }
    if (!erm_take(cursor, '-'))
        erm_take(cursor, '+');
    while (ascii_is_digit(erm_peek(cursor, 0)))
        cursor->at++;
    int64_t number = 0;
    bool good = slice_to_integer(slice_between(start, cursor->at), INT32_MIN, INT32_MAX, &number);
    *value = (int32_t)number;
    return good;
}

const char *erm_read_constant(ErmReader *reader, const char *at)
{
    ErmCursor cursor = {at, reader->end};
    Slice name = scan_constant_name(&cursor);
    skip_spaces(reader, &cursor);
    bool good = name.bytes && erm_take(&cursor, '=');
    skip_spaces(reader, &cursor);
    int32_t value = 0;
    if (!good || !scan_constant_value(reader, &cursor, &value) || !erm_take(&cursor, ';')) {
        erm_load_fault(
            reader, ERM_FAULT_CONSTANT, erm_source_position(reader, cursor.at),
            "a constant is defined as !#DC(NAME) = 5; or !#DC(NAME) = (OTHER); with a 32-bit value");
        return cursor.at;
    }
    erm_note_name(reader, ERM_NAME_DEFINITION, name, NULL);
    bool added = false;
    MapEntry *entry = map_add(reader->heap, &reader->program->constants, name, &added);
    if (added)
        entry->number = value;
    else if (entry->number != value && !reader->tainted)
        erm_load_fault(reader, ERM_FAULT_CONSTANT, erm_source_position(reader, at),
                       "the constant '%.*s' is already defined as %d", SLICE_FORMAT(name),
                       (int)entry->number);
    return cursor.at;
}
