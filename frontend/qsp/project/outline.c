/* Reads a .qproj, and puts a game's files in its order. */
#include "frontend/qsp/project/lists.h"

#include "ir/base/text/path.h"
#include "ir/base/text/text.h"

#include <expat.h>
#include <stdio.h>

enum {
    LONGEST_DECLARATION = 256,
    LONGEST_ENCODING = 64
};

typedef struct OutlineReader {
    Heap *heap;
    XML_Parser parser;
    const Source *source;
    QspOutline outline;
    Slices folders;      /* of each open element: the editor's folder that it is in */
    const char *element; /* the one in hand */
    const char **attributes;
    const char *problem;
    bool lacks_memory;
} OutlineReader;

bool qsp_is_outline_path(const char *path)
{
    return slice_ends_with_caseless(slice_of(path), SLICE(".qproj"));
}

Slice qsp_file_stem_for(Heap *heap, Slice name)
{
    Slice stem = slice_copy(heap, slice_trim(name));
    for (char *letter = (char *)stem.bytes; *letter; letter++)
        if (strchr("$#<>:\"/\\|?*", *letter))
            *letter = '_';
    return stem;
}

Slice qsp_outline_key(Heap *heap, Slice name)
{
    Buffer key = {0};
    text_append_lower(heap, &key, qsp_file_stem_for(heap, name));
    return buffer_finish(heap, &key);
}

static XML_Parser create_parser(Heap *heap, const char *encoding, void *context)
{
    XML_Parser parser = XML_ParserCreate(encoding);
    if (!parser)
        heap_exhaust(heap);
    XML_SetUserData(parser, context);
    return parser;
}

static void note_encoding(void *context, const char *version, const char *encoding, int standalone)
{
    (void)version, (void)standalone;
    if (encoding)
        snprintf(context, LONGEST_ENCODING, "%s", encoding);
}

/* expat knows few encodings, so it is asked only for the name. */
static const Source *add_source(Compilation *compilation, File file)
{
    char encoding[LONGEST_ENCODING] = "UTF-8";
    XML_Parser parser = create_parser(compilation->heap, NULL, encoding);
    XML_SetXmlDeclHandler(parser, note_encoding);
    XML_Parse(parser, file.bytes.bytes,
              file.bytes.length < LONGEST_DECLARATION ? (int)file.bytes.length : LONGEST_DECLARATION, false);
    XML_ParserFree(parser);
    if (text_knows_encoding(encoding))
        return compilation_add_text(compilation, file, encoding);
    diagnose(&compilation->diagnostics, SEVERITY_ERROR, "text-encoding",
             compilation_file_position(compilation, file.path),
             "this file declares the encoding '%s', which is unknown; save it as UTF-8", encoding);
    return NULL;
}

static Position current_position(const OutlineReader *reader)
{
    XML_Index offset = XML_GetCurrentByteIndex(reader->parser);
    return reader->source->base + (offset < 0 ? 0 : (uint32_t)offset);
}

static Slice name_attribute(const OutlineReader *reader)
{
    for (const char **attribute = reader->attributes; *attribute; attribute += 2)
        if (strcmp(*attribute, "name") == 0)
            return slice_copy(reader->heap, slice_trim(slice_of(attribute[1])));
    return SLICE("");
}

static void add_element(void *context)
{
    OutlineReader *reader = context;
    Slice folder = reader->folders.count ? VECTOR_LAST(&reader->folders) : SLICE("");
    Slice name = name_attribute(reader);
    bool is_location = strcmp(reader->element, "Location") == 0;
    if (is_location && !name.length) {
        reader->problem = "this Location has no name";
    } else if (is_location) {
        bool added;
        MapEntry *place =
            map_add(reader->heap, &reader->outline.places, qsp_outline_key(reader->heap, name), &added);
        if (added)
            place->number = reader->outline.entries.count;
        VECTOR_PUSH(reader->heap, &reader->outline.entries,
                    (QspOutlineEntry){name, folder, current_position(reader)});
    }
    VECTOR_PUSH(reader->heap, &reader->folders, strcmp(reader->element, "Folder") == 0 ? name : folder);
}

/* No jump may leave expat, which holds memory of its own. */
static void open_element(void *context, const char *element, const char **attributes)
{
    OutlineReader *reader = context;
    reader->element = element;
    reader->attributes = attributes;
    reader->lacks_memory = !heap_protect(reader->heap, add_element, reader);
    if (reader->lacks_memory || reader->problem)
        XML_StopParser(reader->parser, false);
}

static void close_element(void *context, const char *element)
{
    OutlineReader *reader = context;
    (void)element;
    reader->folders.count -= reader->folders.count != 0;
}

/* Its entities could make a small file a huge one. */
static void refuse_document_type(void *context, const char *name, const char *system, const char *public,
                                 int has_definitions)
{
    OutlineReader *reader = context;
    (void)name, (void)system, (void)public;
    if (!has_definitions)
        return;
    reader->problem = "it has a DOCTYPE with definitions of its own";
    XML_StopParser(reader->parser, false);
}

QspOutline qsp_read_outline(Compilation *compilation, File file)
{
    OutlineReader reader = {.heap = compilation->heap};
    if (!(reader.source = add_source(compilation, file)))
        return (QspOutline){0};
    Slice text = reader.source->text;
    reader.parser = create_parser(reader.heap, "UTF-8", &reader);
    XML_SetElementHandler(reader.parser, open_element, close_element);
    XML_SetStartDoctypeDeclHandler(reader.parser, refuse_document_type);
    XML_Parse(reader.parser, text.bytes, text.length < INT32_MAX ? (int)text.length : INT32_MAX, true);
    enum XML_Error error = XML_GetErrorCode(reader.parser);
    Position position = current_position(&reader);
    XML_ParserFree(reader.parser);
    if (reader.lacks_memory || error == XML_ERROR_NO_MEMORY)
        heap_exhaust(reader.heap);
    if (error == XML_ERROR_NONE)
        return reader.outline;
    diagnose(&compilation->diagnostics, SEVERITY_ERROR, "qsp-project", position,
             "this list of locations cannot be read: %s",
             reader.problem ? reader.problem : XML_ErrorString(error));
    return (QspOutline){0};
}

/* The locations of one source file. */
typedef struct Part {
    const QspLocation *first;
    uint32_t count;
    bool is_listed;
    const struct Part *rival; /* the file of the same name that is taken instead */
} Part;

typedef struct Arrangement {
    Compilation *compilation;
    Heap *heap;
    QspOutline outline;
    VECTOR(Part) parts;
    Part **chosen; /* for each entry, or NULL */
} Arrangement;

static Slice path_of(const Part *part)
{
    return slice_of(part->first->code.source->path);
}

static void divide_into_parts(Arrangement *arrangement, const QspGame *game)
{
    VECTOR_EACH (const QspLocation, location, &game->locations) {
        if (location == game->locations.items || location->code.source != location[-1].code.source)
            VECTOR_PUSH(arrangement->heap, &arrangement->parts, (Part){.first = location});
        VECTOR_LAST(&arrangement->parts).count++;
    }
}

static bool is_in_folder(Heap *heap, const Part *part, Slice folder)
{
    return slice_equal(qsp_outline_key(heap, path_name(path_folder(path_of(part)))),
                       qsp_outline_key(heap, folder));
}

/* Of two files of one name, the one in the editor's folder is taken, or else the first. */
static void choose_by_file_name(Arrangement *arrangement, Part *part)
{
    Heap *heap = arrangement->heap;
    const MapEntry *place =
        map_find(&arrangement->outline.places, qsp_outline_key(heap, path_stem(path_of(part))));
    if (!place)
        return;
    Part **chosen = &arrangement->chosen[place->number];
    Slice folder = arrangement->outline.entries.items[place->number].folder;
    part->is_listed = true;
    if (*chosen && (is_in_folder(heap, *chosen, folder) || !is_in_folder(heap, part, folder))) {
        part->rival = *chosen;
        return;
    }
    if (*chosen)
        (*chosen)->rival = part;
    *chosen = part;
}

static Slice key_of(Heap *heap, const QspLocation *location)
{
    return qsp_outline_key(heap, qsp_to_utf8(heap, location->name));
}

static void choose_by_location(Arrangement *arrangement, Part *part)
{
    const MapEntry *place = map_find(&arrangement->outline.places, key_of(arrangement->heap, part->first));
    if (!part->is_listed && place && !arrangement->chosen[place->number]) {
        arrangement->chosen[place->number] = part;
        part->is_listed = true;
    }
}

static void add_part(Heap *heap, QspGame *game, const Part *part)
{
    for (uint32_t i = 0; i < part->count; i++)
        VECTOR_PUSH(heap, &game->locations, part->first[i]);
}

static void report_absent(const Arrangement *arrangement, const QspGame *game)
{
    Heap *heap = arrangement->heap;
    Map present = {0};
    VECTOR_EACH (const QspLocation, location, &game->locations)
        map_add(heap, &present, key_of(heap, location), NULL);
    VECTOR_EACH (const MapEntry, place, &arrangement->outline.places.entries) {
        const QspOutlineEntry *entry = &arrangement->outline.entries.items[place->number];
        if (!arrangement->chosen[place->number] && !map_find(&present, place->key))
            diagnose(&arrangement->compilation->diagnostics, SEVERITY_WARNING, "qsp-project-list",
                     entry->position, "no file has the location '%.*s'%s", SLICE_FORMAT(entry->name),
                     place->number ? "" : ", so another one starts the game");
    }
}

void qsp_follow_outline(Compilation *compilation, const char *path, QspGame *game)
{
    Heap *heap = compilation->heap;
    File file;
    if (!compilation_read(compilation, path, NO_POSITION, &file))
        return;
    Arrangement arrangement = {compilation, heap, qsp_read_outline(compilation, file), {0}, NULL};
    if (compilation->diagnostics.counts[SEVERITY_ERROR])
        return;
    arrangement.chosen = HEAP_ARRAY(heap, Part *, arrangement.outline.entries.count + 1);
    divide_into_parts(&arrangement, game);
    VECTOR_EACH (Part, part, &arrangement.parts)
        choose_by_file_name(&arrangement, part);
    VECTOR_EACH (Part, part, &arrangement.parts)
        choose_by_location(&arrangement, part);

    QspGame ordered = {0};
    for (uint32_t i = 0; i < arrangement.outline.entries.count; i++)
        if (arrangement.chosen[i])
            add_part(heap, &ordered, arrangement.chosen[i]);
    Slice name = path_name(slice_of(path));
    VECTOR_EACH (const Part, part, &arrangement.parts) {
        if (part->rival) {
            diagnose(&compilation->diagnostics, SEVERITY_WARNING, "qsp-project-list", part->first->position,
                     "this file is left out, since %.*s means '%s'", SLICE_FORMAT(name),
                     path_of(part->rival).bytes);
        } else if (!part->is_listed) {
            diagnose(&compilation->diagnostics, SEVERITY_WARNING, "qsp-project-list", part->first->position,
                     "this file is left out, since %.*s does not list it", SLICE_FORMAT(name));
        }
    }
    *game = ordered;
    report_absent(&arrangement, game);
}
