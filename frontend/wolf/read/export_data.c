/* Text exports of databases, tilesets and the game's settings. */
#include "frontend/wolf/read/export.h"

#define CSV_END "<<--CSV_END-->>"
#define ROW_NAME "<<!--DATANAME--!>>"

/* The editor writes commas and line breaks in a name as marks, and doubles a string's quotes. */
static Slice cell_text(Heap *heap, Slice text, bool quoted)
{
    static const char *const marks[][2] = {
        {"\"\"", "\""}, {"\r\n", "\n"}, {"<<COMMA>>", ","}, {"<<\\n>>", "\n"}};
    size_t plain = slice_starts_with(text, SLICE(ROW_NAME)) ? sizeof ROW_NAME - 1 : 0;
    while (plain < text.length && text.bytes[plain] != '"' && text.bytes[plain] != '\r' &&
           text.bytes[plain] != '<')
        plain++;
    if (plain == text.length)
        return text;
    Slice original = text;
    Buffer result = {0};
    while (text.length) {
        size_t mark = !quoted;
        while (mark < COUNT_OF(marks) && !slice_starts_with(text, slice_of(marks[mark][0])))
            mark++;
        VECTOR_PUSH(heap, &result, mark < COUNT_OF(marks) ? marks[mark][1][0] : text.bytes[0]);
        text = slice_after(text, mark < COUNT_OF(marks) ? strlen(marks[mark][0]) : 1);
    }
    return result.count == original.length ? original : buffer_slice(&result);
}

static bool ends_a_cell(char byte)
{
    return byte == ',' || byte == '\n' || byte == '\r';
}

/* Takes one cell and its comma. Returns false at the end of a row, and takes that. */
static bool next_cell(WolfExport *export, Slice *cell)
{
    const char *at = export->rest.bytes;
    const char *end = at + export->rest.length;
    Slice line;
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    if (at == end || *at == '\n' || *at == '\r') {
        wolf_next_line(&export->rest, &line);
        return false;
    }
    const char *start = at;
    bool quoted = *at == '"';
    for (at += quoted;
         at < end && !(quoted ? *at == '"' && (at + 1 == end || ends_a_cell(at[1])) : ends_a_cell(*at));)
        at += quoted && *at == '"' && at[1] == '"' && at + 2 < end ? 2 : 1;
    *cell = cell_text(export->project->heap, slice_between(start + quoted, at), quoted);
    at += quoted && at < end;
    export->rest = slice_between(at + (at < end && *at == ','), end);
    return true;
}

static void add_cell(WolfExport *export, WolfField *field, Slice cell, const char *at)
{
    int64_t number = field->initial;
    if (field->is_text) {
        VECTOR_PUSH(export->project->heap, &field->texts, cell);
        return;
    }
    if (cell.length && !slice_to_integer(text_trim(cell), ANY_NUMBER, &number))
        wolf_export_error(export, at, "the field '%.*s' holds whole numbers", SLICE_FORMAT(field->name));
    VECTOR_PUSH(export->project->heap, &field->numbers, (int32_t)number);
}

static void read_row(WolfExport *export, WolfType *type)
{
    const char *start = export->rest.bytes;
    Slice name = SLICE("");
    uint32_t count = 0;
    bool blank = true;
    Slice cell;
    for (const char *at = start; next_cell(export, &cell); at = export->rest.bytes, blank = false) {
        if (slice_starts_with(cell, SLICE(ROW_NAME)))
            name = slice_after(cell, sizeof ROW_NAME - 1);
        else if (count++ < type->fields.count)
            add_cell(export, &type->fields.items[count - 1], cell, at);
    }
    if (blank)
        return;
    if (count != type->fields.count && (type->fields.count || count > 1))
        wolf_export_error(export, start, "this row has %u cells, but its type has %u fields", count,
                          type->fields.count);
    VECTOR_PUSH(export->project->heap, &type->row_names, name);
}

static void read_rows(WolfExport *export, WolfType *type)
{
    const char *start = export->key.bytes;
    for (Slice heading; next_cell(export, &heading);)
        continue;
    while (export->rest.length && !slice_starts_with(export->rest, SLICE(CSV_END)))
        read_row(export, type);
    if (!export->rest.length)
        wolf_export_error(export, start, "this block has no " CSV_END " line");
    else if (type->row_names.count > WOLF_MOST_ROWS)
        wolf_export_error(export, start, "a type has at most %d rows", WOLF_MOST_ROWS);
    else if ((uint32_t)type->row_count < type->row_names.count)
        type->row_count = (int32_t)type->row_names.count;
}

static WolfField *field_numbered(Heap *heap, WolfType *type, uint32_t index)
{
    while (type->fields.count <= index)
        VECTOR_PUSH(heap, &type->fields, (WolfField){0});
    return &type->fields.items[index];
}

/* `counted` says that ITEM_NUM has fixed how many fields there are. */
static void read_field_key(WolfExport *export, WolfType *type, bool counted)
{
    Heap *heap = export->project->heap;
    uint32_t limit = counted ? type->fields.count : WOLF_MOST_FIELDS;
    uint32_t index;
    if (wolf_key_indexes(export, "DATATYPE_", "", limit, &index))
        field_numbered(heap, type, index)->is_text =
            wolf_export_number(export, ANY_NUMBER) >= WOLF_FIRST_TEXT_POSITION;
    else if (wolf_key_indexes(export, "ITEMNAME", "", limit, &index))
        field_numbered(heap, type, index)->name = cell_text(heap, export->value, false);
    else if (wolf_key_indexes(export, "DEFAULT_VAL_", "", type->fields.count, &index))
        type->fields.items[index].initial = wolf_export_number(export, ANY_NUMBER);
}

void wolf_export_types(WolfExport *export)
{
    static const WolfExportKey keys[] = {{"DATANAME_LOAD_TYPE", offsetof(WolfType, naming), ANY_NUMBER},
                                         {"DATA_NUM", offsetof(WolfType, row_count), 0, WOLF_MOST_ROWS},
                                         {NULL, 0, 0, 0}};
    WolfProject *project = export->project;
    int32_t database = wolf_database_of(export->source->path);
    project->game.databases[database].loaded = true;
    WolfType *type = NULL;
    bool counted = false;
    bool lacks_rows = false;
    bool from_editor = false;
    while (wolf_export_next(export)) {
        from_editor |= wolf_key_is(export, "NUMDATA_TYPE_NUM");
        if (wolf_key_is(export, "TYPE_ID")) {
            type = wolf_type_numbered(project, database, wolf_export_number(export, 0, WOLF_MOST_TYPES - 1));
            if (type->declared)
                wolf_export_error(export, export->value.bytes,
                                  "the %s database already has a type of this number",
                                  wolf_database_noun(database));
            *type =
                (WolfType){.declared = true, .position = source_position(export->source, export->key.bytes)};
            counted = false;
            lacks_rows = true;
            export->tally->found++;
        } else if (wolf_export_count(export, "TYPE_NUM") || !type || wolf_export_field(export, keys, type)) {
            continue;
        } else if (wolf_key_is(export, "TYPENAME")) {
            type->name = export->value;
        } else if (wolf_key_is(export, "DATANAME_LOAD_NAME")) {
            type->naming_type = export->value;
        } else if (wolf_key_is(export, "ITEM_NUM")) {
            int32_t count = wolf_export_number(export, 0, WOLF_MOST_FIELDS);
            if (count)
                field_numbered(project->heap, type, (uint32_t)count - 1);
            counted = true;
        } else if (wolf_key_is(export, "<<--CSV_START-->>")) {
            read_rows(export, type);
            lacks_rows = false;
        } else {
            read_field_key(export, type, counted);
        }
    }
    /* A type written by hand needs no rows. The editor writes that key of its own before the name. */
    export->tally->last_is_cut |= lacks_rows && (from_editor || !type->name.bytes);
}

void wolf_export_tilesets(WolfExport *export)
{
    static const WolfExportKey keys[] = {{"TILE_FILE_NUM", offsetof(WolfTileset, automatic_count), 0, 255},
                                         {NULL, 0, 0, 0}};
    WolfGame *game = &export->project->game;
    WolfTileset *tileset = NULL;
    bool from_editor = false;
    while (wolf_export_next(export)) {
        from_editor |= wolf_key_is(export, "TILE_FILE_0");
        if (wolf_key_is(export, "TILESET_NAME")) {
            VECTOR_PUSH(export->project->heap, &game->tilesets, (WolfTileset){.automatic_count = 32});
            tileset = &VECTOR_LAST(&game->tilesets);
            export->tally->found++;
        } else if (tileset && wolf_key_is(export, "[--PASSAGE_FLAG_START--]")) {
            wolf_export_numbers(export, &tileset->passage);
        } else if (tileset && wolf_key_is(export, "[--TAG_START--]")) {
            wolf_export_numbers(export, &tileset->tags);
        } else if (!wolf_export_count(export, "TILESET_NUM") && tileset) {
            wolf_export_field(export, keys, tileset);
        }
    }
    export->tally->last_is_cut |= tileset && !tileset->tags.count && (from_editor || !tileset->passage.count);
}

void wolf_export_settings(WolfExport *export)
{
    static const WolfExportKey keys[] = {
        {"TILE_SIZE", offsetof(WolfSettings, tile_size), 1, UINT8_MAX},
        {"DISPLAY_SIZE_WIDTH", offsetof(WolfSettings, screen_width), 1, UINT16_MAX},
        {"DISPLAY_SIZE_HEIGHT", offsetof(WolfSettings, screen_height), 1, UINT16_MAX},
        {"DISPLAY_SIZE_SCALE", offsetof(WolfSettings, screen_scale), ANY_NUMBER},
        {"GAME_FPS", offsetof(WolfSettings, frame_rate), 1, UINT8_MAX},
        {"CHARA_MOVE_DIRECTION", offsetof(WolfSettings, directions), ANY_NUMBER},
        {"CHARA_MOVE_UNIT", offsetof(WolfSettings, whole_steps), ANY_NUMBER},
        {"CHARA_COLLISION_TYPE", offsetof(WolfSettings, square_hero), ANY_NUMBER},
        {"GAME_LANGUAGE", offsetof(WolfSettings, language), ANY_NUMBER},
        {NULL, 0, 0, 0}};
    WolfSettings *settings = &export->project->game.settings;
    bool whole = false;
    bool from_editor = false;
    while (wolf_export_next(export)) {
        /* Nothing counts the settings. The editor's start with the one key, and the other is the last that
         * matters. */
        from_editor |= wolf_key_is(export, "PRO_FLAG");
        whole |= from_editor ? wolf_key_is(export, "GAME_LANGUAGE") : export->value.length > 0;
        uint32_t speed;
        if (wolf_key_indexes(export, "PLAYER_SPEED_", "", WOLF_SPEEDS, &speed))
            settings->hero_speeds[speed] = wolf_export_number(export, ANY_NUMBER);
        else if (wolf_key_indexes(export, "EVENT_SPEED_", "", WOLF_SPEEDS, &speed))
            settings->event_speeds[speed] = wolf_export_number(export, ANY_NUMBER);
        else
            wolf_export_field(export, keys, settings);
    }
    export->tally->found += whole;
}
