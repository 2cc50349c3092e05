/* The binary form of a game: fields between CRLFs, most of them with every unit shifted down by five. */
#include "frontend/qsp/game.h"

#include "ir/base/stored/bytes.h"
#include "ir/base/text/text.h"

enum {
    SHIFT = 5,
    SURROGATES = 0xD800,
    OLD_HEADER_FIELDS = 30,
    OLD_ACTIONS = 20,
    LONGEST_SHOWN_NAME = 200
};

typedef struct BinaryReader {
    Compilation *compilation;
    Heap *heap;
    const char *path;
    uint16_t *at, *end;
    Buffer part; /* "location 'name'" */
    bool wide, old_layout, failed;
    uint16_t code_page[256]; /* of a narrow file */
} BinaryReader;

static void load_code_page(BinaryReader *reader)
{
    enum {
        UNASSIGNED = 0x98
    };
    char bytes[256];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)(i == UNASSIGNED ? ' ' : i);
    Buffer text = {0};
    text_convert(reader->heap, &text, (Slice){bytes, sizeof bytes}, "CP1251", NULL);
    Units units = qsp_from_utf8(reader->heap, buffer_slice(&text));
    reader->failed = units.length != sizeof bytes;
    if (!reader->failed)
        memcpy(reader->code_page, units.units, sizeof reader->code_page);
}

/* A wide file is decoded where it lies. */
static void load_units(BinaryReader *reader, Slice bytes)
{
    const unsigned char *data = (const unsigned char *)bytes.bytes;
    reader->wide = bytes.length >= 2 && data[1] == 0;
    size_t count = reader->wide ? bytes.length / 2 : bytes.length;
    reader->at = reader->wide ? (void *)data
                              : heap_allocate(reader->heap,
                                              heap_array_size(reader->heap, count + 1, sizeof(uint16_t)));
    reader->end = reader->at + count;
    for (size_t i = 0; (!reader->wide || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__) && i < count; i++)
        reader->at[i] = reader->wide ? (uint16_t)(data[2 * i] | data[2 * i + 1] << 8) : data[i];
    if (!reader->wide)
        load_code_page(reader);
}

static void decode(const BinaryReader *reader, uint16_t *unit, const uint16_t *end, bool coded)
{
    for (; reader->wide && coded && end - unit >= QSP_LANE_COUNT; unit += QSP_LANE_COUNT) {
        QspLanes lanes;
        memcpy(&lanes, unit, sizeof lanes);
        lanes += SHIFT;
        lanes |= (QspLanes)(lanes == 0) & SHIFT;
        memcpy(unit, &lanes, sizeof lanes);
    }
    uint16_t mask = reader->wide ? UINT16_MAX : UINT8_MAX;
    for (; unit < end; unit++) {
        if (coded)
            *unit = ((*unit + SHIFT) & mask) ? (uint16_t)((*unit + SHIFT) & mask) : SHIFT;
        if (!reader->wide)
            *unit = reader->code_page[*unit];
    }
}

static Units read_field(BinaryReader *reader, bool coded)
{
    uint16_t *start = reader->at;
    const uint16_t *end = start;
    while (reader->end - (end = qsp_find_units(qsp_between(end, reader->end), '\r', '\r')) > 1 &&
           end[1] != '\n')
        end++;
    reader->failed |= reader->end - end <= 1;
    if (reader->failed)
        return (Units){start, 0};
    reader->at += end + 2 - start;
    decode(reader, start, end, coded);
    return qsp_between(start, end);
}

static int32_t to_count(BinaryReader *reader, Units field, int32_t fewest, int32_t most)
{
    int32_t count;
    reader->failed |= !qsp_text_to_number(field, false, &count) || count < fewest || count > most;
    return reader->failed ? 0 : count;
}

static size_t length_in_utf8(Heap *heap, Units text)
{
    size_t length = 0;
    bool has_surrogate = false;
    const uint16_t *at = text.units;
    const uint16_t *end = qsp_end(text);
    while (end - at >= QSP_LANE_COUNT) {
        QspLanes lengths = {0};
        QspLanes surrogates = {0};
        /* No lane can wrap in so few steps. */
        for (int step = 0; step < UINT16_MAX / 3 && end - at >= QSP_LANE_COUNT;
             step++, at += QSP_LANE_COUNT) {
            QspLanes lanes;
            memcpy(&lanes, at, sizeof lanes);
            lengths += (QspLanes)(3 + (lanes >> 7 == 0) + (lanes >> 11 == 0));
            surrogates |= (QspLanes)(lanes >> 11 == SURROGATES >> 11);
        }
        for (int lane = 0; lane < QSP_LANE_COUNT; lane++) {
            length += lengths[lane];
            has_surrogate |= surrogates[lane] != 0;
        }
    }
    for (; at < end; at++) {
        length += qsp_utf8_length(*at);
        has_surrogate |= *at >> 11 == SURROGATES >> 11;
    }
    return has_surrogate ? qsp_to_utf8(heap, text).length : length;
}

/* Gives the text a source of its own, so that messages can show its lines; see qsp_show_sources(). */
static QspCode add_code(BinaryReader *reader, Units text, Slice within, const char *action)
{
    IrModule *module = reader->compilation->module;
    uint32_t part_length = reader->part.count;
    buffer_append(reader->heap, &reader->part, within);
    if (action) {
        buffer_append(reader->heap, &reader->part, slice_of(action));
        buffer_append(reader->heap, &reader->part, SLICE("'"));
    }
    const char *part = buffer_finish(reader->heap, &reader->part).bytes;
    reader->part.count = part_length;
    size_t length = length_in_utf8(reader->heap, text);
    const Source *source = sources_add_binary(module->heap, &module->sources, reader->path, part,
                                              length < UINT32_MAX ? (uint32_t)length : UINT32_MAX);
    return (QspCode){text, source, 0, source->base};
}

/* The source changes at once, as memory may run out. */
static void show_source(Heap *heap, QspCode code)
{
    Source *source = (Source *)code.source;
    if (!source || source->text.bytes)
        return;
    Source shown = {0};
    Buffer utf8 = {0};
    text_append_units(heap, &utf8, code.text);
    source_borrow_text(heap, &shown, slice_copy(heap, buffer_finish(heap, &utf8)));
    VECTOR_FREE(heap, &utf8);
    source->line_starts = shown.line_starts;
    source->text = shown.text;
}

void qsp_show_sources(IrModule *module, const QspLocation *location)
{
    show_source(module->heap, location->description);
    show_source(module->heap, location->code);
    VECTOR_EACH (const QspBaseAction, action, &location->actions)
        show_source(module->heap, action->code);
}

static void read_actions(BinaryReader *reader, QspLocation *location)
{
    int32_t count =
        reader->old_layout ? OLD_ACTIONS : to_count(reader, read_field(reader, true), 0, QSP_MOST_ACTIONS);
    bool listed = true;
    if (!reader->old_layout)
        VECTOR_RESERVE(reader->heap, &location->actions, count);
    for (int32_t i = 0; i < count; i++) {
        QspBaseAction action = {0};
        if (!reader->old_layout)
            action.image = read_field(reader, true);
        action.name = read_field(reader, true);
        Units code = read_field(reader, true);
        /* Players stop at the first action that has no name. */
        listed &= action.name.length != 0;
        if (!listed)
            continue;
        action.code = add_code(reader, code, SLICE(", action '"), qsp_excerpt(reader->heap, action.name));
        action.position = action.code.position;
        VECTOR_PUSH(reader->heap, &location->actions, action);
    }
}

static QspLocation read_location(BinaryReader *reader)
{
    Heap *heap = reader->heap;
    QspLocation location = {.name = read_field(reader, true)};
    reader->part.count = 0;
    buffer_append(heap, &reader->part, SLICE("location '"));
    buffer_append(heap, &reader->part, slice_cut(qsp_to_utf8(heap, location.name), LONGEST_SHOWN_NAME));
    buffer_append(heap, &reader->part, SLICE("'"));
    Units description = read_field(reader, true);
    if (description.length)
        location.description = add_code(reader, description, SLICE(", description"), NULL);
    location.code = add_code(reader, read_field(reader, true), SLICE(""), NULL);
    location.position = location.code.position;
    read_actions(reader, &location);
    return location;
}

/* Tools since 5.8 start with the date or their name. Older ones start with a version: "4.0.0 beta 1". */
static bool is_old_tool(Slice tool)
{
    return (tool.length > 1 && ascii_is_digit(tool.bytes[0]) && tool.bytes[1] == '.') ||
           slice_find(tool, SLICE("TXT2GAM 0.1."));
}

/* Gives the number of locations. */
static int32_t read_header(BinaryReader *reader, QspGame *game)
{
    Units first = read_field(reader, false);
    reader->old_layout = !qsp_equal(first, QSP_UNITS("QSPGAME"));
    /* Players ignore the password, which only guards the editor. */
    if (reader->old_layout)
        read_field(reader, true);
    const char *tool = qsp_excerpt(reader->heap, read_field(reader, false));
    if (reader->old_layout || is_old_tool(slice_of(tool)))
        game->old_tool = tool;
    for (int field = 2 + reader->old_layout; field < (reader->old_layout ? OLD_HEADER_FIELDS : 3); field++)
        read_field(reader, false);
    return to_count(reader, reader->old_layout ? first : read_field(reader, true), 1, INT32_MAX);
}

void qsp_read_binary(Compilation *compilation, File file, QspGame *game)
{
    BinaryReader *reader = HEAP_NEW(compilation->heap, BinaryReader);
    *reader = (BinaryReader){.compilation = compilation, .heap = compilation->heap, .path = file.path};
    load_units(reader, file.bytes);
    int32_t count = read_header(reader, game);
    int32_t done = 0;
    for (; done < count; done++) {
        QspLocation location = read_location(reader);
        if (reader->failed)
            break;
        VECTOR_PUSH(reader->heap, &game->locations, location);
    }
    if (!reader->failed)
        return;
    Position position = compilation_file_position(compilation, file.path);
    if (count)
        diagnose(&compilation->diagnostics, SEVERITY_ERROR, "qsp-damaged-game", position,
                 "this game is damaged or cut short in location %d of %d", done + 1, count);
    else
        diagnose(&compilation->diagnostics, SEVERITY_ERROR, "qsp-damaged-game", position,
                 "this file does not start as a binary QSP game does; a game in text form ends with .qsps");
}

bool qsp_is_binary_path(const char *path)
{
    return slice_ends_with_caseless(slice_of(path), SLICE(".qsp")) ||
           slice_ends_with_caseless(slice_of(path), SLICE(".gam"));
}

/* A library may have any name. The old layout has no mark, but starts with a count and blank fields. */
static bool has_binary_header(Slice bytes)
{
    enum {
        LONGEST_OLD_HEADER = 512
    };
    bool wide = bytes.length > 1 && !bytes.bytes[1];
    char head[LONGEST_OLD_HEADER];
    size_t length = 0;
    for (size_t i = 0; i < bytes.length && length < sizeof head; i += 1U + wide)
        head[length++] = bytes.bytes[i];
    Slice rest = {head, length};
    if (slice_starts_with(rest, SLICE("QSPGAME\r\n")))
        return true;
    if (!length || !ascii_is_digit(head[0]))
        return false;
    for (int field = 0; field < OLD_HEADER_FIELDS; field++) {
        const char *end = slice_find(rest, SLICE("\r\n"));
        if (!end || (field > 2 && end != rest.bytes))
            return false;
        rest = slice_between(end + 2, head + length);
    }
    return true;
}

void qsp_read_game(Compilation *compilation, File file, QspGame *game)
{
    if (qsp_is_binary_path(file.path) || has_binary_header(file.bytes))
        qsp_read_binary(compilation, file, game);
    else
        qsp_read_text(compilation, file, game);
}

static void write_field(Writer *writer, Units field, bool coded)
{
    for (size_t i = 0; i < field.length; i++) {
        uint16_t unit = field.units[i];
        write_word16(writer, coded ? (uint16_t)(unit == SHIFT ? -SHIFT : unit - SHIFT) : unit);
    }
    write_word16(writer, '\r');
    write_word16(writer, '\n');
}

static void write_count(Writer *writer, uint32_t count)
{
    write_field(writer, qsp_from_utf8(writer->heap, slice_format(writer->heap, "%u", count)), true);
}

Slice qsp_write_binary(Heap *heap, const QspGame *game)
{
    Writer writer = {.heap = heap};
    write_field(&writer, QSP_UNITS("QSPGAME"), false);
    /* An old game keeps the mark by which its age is known. */
    write_field(&writer, game->old_tool ? QSP_UNITS("4.0.0 (modvm)") : QSP_UNITS("modvm"), false);
    write_field(&writer, QSP_UNITS("No"), true);
    write_count(&writer, game->locations.count);
    VECTOR_EACH (const QspLocation, location, &game->locations) {
        write_field(&writer, location->name, true);
        write_field(&writer, location->description.text, true);
        write_field(&writer, location->code.text, true);
        write_count(&writer, location->actions.count);
        VECTOR_EACH (const QspBaseAction, action, &location->actions) {
            write_field(&writer, action->image, true);
            write_field(&writer, action->name, true);
            write_field(&writer, action->code.text, true);
        }
    }
    return buffer_slice(&writer.buffer);
}
