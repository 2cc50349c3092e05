/* Databases (a .project file of names, and a .dat file of cells), TileSetData.dat and Game.dat. */
#include "frontend/wolf/read/binary.h"

#include "ir/base/text/path.h"

enum {
    PACKED_DATABASE = 0xC4,
    TYPE_MARK = -2,
    FIRST_NUMBER_POSITION = 1000,
    FIRST_WIDE_TILESET = 210
};

static void read_schema(WolfBinary *schema, WolfType *type)
{
    type->declared = true;
    wolf_binary_string(schema, &type->name);
    WOLF_BINARY_ITEMS(schema, &type->fields, wolf_binary_count(schema, 4, WOLF_MOST_FIELDS));
    VECTOR_EACH (WolfField, field, &type->fields)
        wolf_binary_string(schema, &field->name);
    WOLF_BINARY_ITEMS(schema, &type->row_names, wolf_binary_count(schema, 4, WOLF_MOST_ROWS));
    VECTOR_EACH (Slice, name, &type->row_names)
        wolf_binary_string(schema, name);
    wolf_binary_string(schema, NULL);
    wolf_binary_skip_items(schema, 1);
    wolf_binary_skip_strings(schema);
    for (uint32_t count = wolf_binary_count(schema, 4, UINT32_MAX); count > 0; count--)
        wolf_binary_skip_strings(schema);
    for (uint32_t count = wolf_binary_count(schema, 4, UINT32_MAX); count > 0; count--)
        wolf_binary_skip_items(schema, 4);
    for (uint32_t i = 0, count = wolf_binary_count(schema, 4, UINT32_MAX); i < count; i++) {
        int32_t initial = wolf_binary_number(schema);
        if (i < type->fields.count)
            type->fields.items[i].initial = initial;
    }
}

/* A row holds its numbers, then its strings; a field's position says which of them it is. */
typedef struct Layout {
    WolfField *fields[2][WOLF_MOST_FIELDS + 1]; /* each list ends with NULL */
    uint32_t counts[2];
} Layout;

static void read_layout(WolfBinary *binary, WolfType *type, Layout *layout)
{
    VECTOR_EACH (WolfField, field, &type->fields) {
        uint32_t position = read_word32(&binary->bytes);
        field->is_text = position >= WOLF_FIRST_TEXT_POSITION;
        position -= field->is_text ? WOLF_FIRST_TEXT_POSITION : FIRST_NUMBER_POSITION;
        if (reader_require(&binary->bytes, position < WOLF_MOST_FIELDS))
            layout->fields[field->is_text][position] = field;
        layout->counts[field->is_text]++;
    }
    for (int kind = 0; kind < 2; kind++)
        for (uint32_t i = 0; i < layout->counts[kind]; i++)
            reader_require(&binary->bytes, layout->fields[kind][i] != NULL);
}

static void read_cells(WolfBinary *binary, WolfType *type)
{
    reader_require(&binary->bytes, wolf_binary_number(binary) == TYPE_MARK);
    type->naming = wolf_binary_number(binary);
    type->fields.count = wolf_binary_count(binary, 4, type->fields.count);
    if (type->naming >= WOLF_NAMED_BY_A_TYPE_NAME)
        wolf_binary_string(binary, &type->naming_type);
    Layout layout = {0};
    read_layout(binary, type, &layout);
    uint32_t rows = read_word32(&binary->bytes);
    if (!reader_require(&binary->bytes, rows <= WOLF_MOST_ROWS && rows * type->fields.count <=
                                                                      reader_remaining(&binary->bytes) / 4))
        return;
    type->row_count = (int32_t)rows;
    VECTOR_EACH (WolfField, field, &type->fields) {
        if (field->is_text)
            WOLF_BINARY_ITEMS(binary, &field->texts, rows);
        else
            WOLF_BINARY_ITEMS(binary, &field->numbers, rows);
    }
    for (uint32_t row = 0; row < rows; row++) {
        for (WolfField **field = layout.fields[0]; *field; field++)
            (*field)->numbers.items[row] = wolf_binary_number(binary);
        for (WolfField **field = layout.fields[1]; *field; field++)
            wolf_binary_string(binary, &(*field)->texts.items[row]);
    }
}

void wolf_binary_types(WolfBinary *binary)
{
    WolfProject *project = binary->project;
    Slice path = slice_of(binary->path);
    Slice name = slice_format(project->heap, "%.*s.project", SLICE_FORMAT(path_stem(path)));
    File file;
    if (!compilation_read(project->compilation, path_join(project->heap, path_folder(path), name),
                          NO_POSITION, &file))
        return;
    if (wolf_binary_header(binary) == PACKED_DATABASE)
        wolf_binary_unpack(binary);

    WolfBinary schema = {
        .project = project, .path = file.path, .bytes = {.data = file.bytes}, .utf8 = binary->utf8};
    WolfDatabase database = {.loaded = true};
    WOLF_BINARY_ITEMS(&schema, &database.types, wolf_binary_count(&schema, 4, WOLF_MOST_TYPES));
    Position position = project->compilation->index
                            ? compilation_file_position(project->compilation, file.path)
                            : NO_POSITION;
    VECTOR_EACH (WolfType, type, &database.types) {
        type->position = position;
        read_schema(&schema, type);
    }
    if (!wolf_binary_finish(&schema))
        return;
    reader_require(&binary->bytes, read_word32(&binary->bytes) == database.types.count);
    VECTOR_EACH (WolfType, type, &database.types)
        read_cells(binary, type);
    if (wolf_binary_finish(binary))
        project->game.databases[wolf_database_of(binary->path)] = database;
}

static void read_tileset(WolfBinary *binary, WolfTileset *tileset, uint8_t version)
{
    tileset->automatic_count = version >= FIRST_WIDE_TILESET ? 32 : 16;
    for (int32_t name = 0; name <= tileset->automatic_count; name++)
        wolf_binary_string(binary, NULL);
    wolf_binary_expect(binary, 0xFF);
    WOLF_BINARY_ITEMS(binary, &tileset->tags, wolf_binary_count(binary, 1, UINT32_MAX));
    VECTOR_EACH (int32_t, tag, &tileset->tags)
        *tag = read_byte(&binary->bytes);
    wolf_binary_expect(binary, 0xFF);
    WOLF_BINARY_ITEMS(binary, &tileset->passage, wolf_binary_count(binary, 4, UINT32_MAX));
    VECTOR_EACH (int32_t, flags, &tileset->passage)
        *flags = wolf_binary_number(binary);
}

void wolf_binary_tilesets(WolfBinary *binary)
{
    WolfGame *game = &binary->project->game;
    uint8_t version = wolf_binary_header(binary);
    WOLF_BINARY_ITEMS(binary, &game->tilesets, wolf_binary_count(binary, 64, UINT32_MAX));
    VECTOR_EACH (WolfTileset, tileset, &game->tilesets)
        read_tileset(binary, tileset, version);
    wolf_binary_finish(binary);
}

/* Each version has added settings at the end of the lists, so one that is missing keeps its default. */
static void take_byte(Slice bytes, size_t index, int32_t *setting)
{
    if (index < bytes.length)
        *setting = (uint8_t)bytes.bytes[index];
}

static void read_words(Reader *words, WolfSettings *settings)
{
    read_word16(words);
    for (int speed = 0; speed < WOLF_SPEEDS && reader_remaining(words) >= 4; speed++) {
        settings->hero_speeds[speed] = read_word16(words);
        settings->event_speeds[speed] = read_word16(words);
    }
    /* Until 2.20 the screen was always 20 tiles by 15. */
    bool sized = reader_remaining(words) >= 8;
    read_word16(words);
    settings->screen_width = sized ? read_word16(words) : 20 * settings->tile_size;
    settings->screen_height = sized ? read_word16(words) : 15 * settings->tile_size;
    settings->version = sized ? read_word16(words) : 210;
}

void wolf_binary_settings(WolfBinary *binary)
{
    WolfSettings *settings = &binary->project->game.settings;
    read_bytes(&binary->bytes, 10);
    Slice bytes = read_bytes(&binary->bytes, wolf_binary_count(binary, 1, UINT32_MAX));
    take_byte(bytes, 0, &settings->tile_size);
    take_byte(bytes, 2, &settings->directions);
    take_byte(bytes, 4, &settings->frame_rate);
    take_byte(bytes, 8, &settings->whole_steps);
    take_byte(bytes, 9, &settings->square_hero);
    take_byte(bytes, 17, &settings->language);
    wolf_binary_skip_strings(binary);
    read_bytes(&binary->bytes, 8);
    Reader words = {.data = read_bytes(&binary->bytes, 2 * (size_t)wolf_binary_count(binary, 2, UINT32_MAX))};
    read_words(&words, settings);
    reader_require(&binary->bytes, settings->tile_size && settings->frame_rate && settings->screen_width &&
                                       settings->screen_height);
    wolf_binary_finish(binary);
}
