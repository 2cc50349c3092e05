/* The names in the databases, and the shape of a changeable database that a paste only implies. */
#include "frontend/wolf/project/project.h"

/* The names of one list, each indexed when first asked for. */
typedef struct NameIndex {
    Map exact, folded;
    uint32_t exact_count, folded_count; /* how much of the list each has seen */
    uint32_t first_free;
    bool *numbered; /* the places that scripts use by number, or NULL */
} NameIndex;

static const uint32_t most[] = {WOLF_MOST_TYPES, WOLF_MOST_ROWS, WOLF_MOST_FIELDS};

static NameIndex *index_of(WolfProject *project, int32_t database, int32_t type, WolfLevel level)
{
    int32_t key[] = {database, level == WOLF_TYPE_LEVEL ? 0 : type, level};
    return MAP_OBJECT(project->heap, &project->database_names, MAP_KEY(key), NameIndex);
}

bool wolf_name_at(const WolfGame *game, int32_t database, int32_t type_number, WolfLevel level,
                  uint32_t index, Slice *name)
{
    const WolfType *type = wolf_type(game, database, level == WOLF_TYPE_LEVEL ? (int32_t)index : type_number);
    if (!type)
        return false;
    const Slices *rows = level == WOLF_ROW_LEVEL ? wolf_row_names(game, type) : NULL;
    if (level != WOLF_TYPE_LEVEL && index >= (rows ? rows->count : type->fields.count))
        return false;
    *name = level == WOLF_TYPE_LEVEL ? type->name
            : rows                   ? rows->items[index]
                                     : type->fields.items[index].name;
    return true;
}

/* The first of equal names wins. */
static void index_name(WolfProject *project, Map *map, Slice name, uint32_t index)
{
    bool added;
    MapEntry *entry = name.length ? map_add(project->heap, map, name, &added) : NULL;
    if (entry && added)
        entry->number = index;
}

int32_t wolf_find_name(WolfProject *project, int32_t database, int32_t type, WolfLevel level, Slice name)
{
    NameIndex *index = index_of(project, database, type, level);
    Slice listed;
    for (; wolf_name_at(&project->game, database, type, level, index->exact_count, &listed);
         index->exact_count++)
        index_name(project, &index->exact, listed, index->exact_count);
    const MapEntry *entry = map_find(&index->exact, name);
    if (entry)
        return (int32_t)entry->number;
    for (; wolf_name_at(&project->game, database, type, level, index->folded_count, &listed);
         index->folded_count++)
        index_name(project, &index->folded, wolf_fold_name(project->heap, &project->folded, listed),
                   index->folded_count);
    entry = map_find(&index->folded, wolf_fold_name(project->heap, &project->folded, name));
    return entry ? (int32_t)entry->number : WOLF_NONE;
}

const char *wolf_suggest_name(WolfProject *project, int32_t database, int32_t type, WolfLevel level,
                              Slice name)
{
    Suggestion suggestion = {.typed = name};
    Slice listed;
    for (uint32_t i = 0;
         i < WOLF_MOST_FIELDS && wolf_name_at(&project->game, database, type, level, i, &listed); i++)
        suggestion_offer(&suggestion, listed);
    return suggestion_text(project->heap, &suggestion);
}

/* Follows a type to the one whose row names it shares. A chain that never ends stops where it is. */
static void find_namer(WolfProject *project, int32_t database, int32_t number)
{
    static const int32_t databases[] = {WOLF_SYSTEM, WOLF_USER, WOLF_CHANGEABLE};
    WolfType *start = wolf_type_numbered(project, database, number);
    const WolfType *type = start;
    for (int links = 0; type && links < WOLF_DATABASE_COUNT * WOLF_MOST_TYPES; links++) {
        start->name_database = database;
        start->name_type = number;
        int32_t other = type->naming % WOLF_NAMED_BY_A_TYPE_NAME / WOLF_NAMED_AS_OTHER;
        if (type->naming == WOLF_NAMED_AS_PREVIOUS) {
            number--;
        } else if (other >= 1 && other <= WOLF_DATABASE_COUNT) {
            database = databases[other - 1];
            number = type->naming < WOLF_NAMED_BY_A_TYPE_NAME
                         ? type->naming % WOLF_NAMED_AS_OTHER
                         : wolf_find_name(project, database, 0, WOLF_TYPE_LEVEL, type->naming_type);
        } else {
            return;
        }
        type = wolf_type(&project->game, database, number);
    }
}

/* The name at a place in the changeable database, which is made if need be. */
static Slice *name_place(WolfProject *project, int32_t type_number, WolfLevel level, uint32_t index)
{
    WolfType *type =
        wolf_type_numbered(project, WOLF_CHANGEABLE, level == WOLF_TYPE_LEVEL ? (int32_t)index : type_number);
    if (level == WOLF_TYPE_LEVEL)
        return &type->name;
    while (level == WOLF_ROW_LEVEL && type->row_names.count <= index)
        VECTOR_PUSH(project->heap, &type->row_names, (Slice){0});
    while (level == WOLF_FIELD_LEVEL && type->fields.count <= index)
        VECTOR_PUSH(project->heap, &type->fields, (WolfField){0});
    return level == WOLF_ROW_LEVEL ? &type->row_names.items[index] : &type->fields.items[index].name;
}

static bool is_taken(WolfProject *project, int32_t type, WolfLevel level, uint32_t index)
{
    const WolfType *listed = wolf_type(&project->game, WOLF_CHANGEABLE, (int32_t)index);
    Slice name;
    return (level == WOLF_TYPE_LEVEL && listed && listed->declared) ||
           (wolf_name_at(&project->game, WOLF_CHANGEABLE, type, level, index, &name) && name.length);
}

/* A new name goes where the editor showed it, so that it meets its number; else to the first free place. */
static int32_t create_name(WolfProject *project, int32_t type, WolfLevel level, Slice name, int32_t hint)
{
    NameIndex *index = index_of(project, WOLF_CHANGEABLE, type, level);
    uint32_t place = (uint32_t)hint;
    if (place >= most[level] || is_taken(project, type, level, place)) {
        for (place = index->first_free; place < most[level]; place++)
            if (!is_taken(project, type, level, place) && !(index->numbered && index->numbered[place]))
                break;
        index->first_free = place;
    }
    if (place >= most[level] || !name.length)
        return WOLF_NONE;
    *name_place(project, type, level, place) = name;
    index_name(project, &index->exact, name, place);
    index_name(project, &index->folded, wolf_fold_name(project->heap, &project->folded, name), place);
    return (int32_t)place;
}

/* The index that a command gives outright at a level, or WOLF_NONE. */
static int32_t index_in(WolfProject *project, const WolfCommand *command, int32_t type, WolfLevel level)
{
    if (wolf_is_named(command, level))
        return wolf_find_name(project, WOLF_CHANGEABLE, type, level, wolf_string(command, 1 + level));
    uint32_t number = (uint32_t)wolf_number(command, level);
    return number < most[level] ? (int32_t)number : WOLF_NONE;
}

static void note_number(WolfProject *project, const WolfCommand *command, int32_t type, WolfLevel level)
{
    int32_t number = wolf_is_named(command, level) ? WOLF_NONE : index_in(project, command, type, level);
    if (number == WOLF_NONE)
        return;
    NameIndex *index = index_of(project, WOLF_CHANGEABLE, type, level);
    if (!index->numbered)
        index->numbered = HEAP_ARRAY(project->heap, bool, most[level]);
    index->numbered[number] = true;
    if (level != WOLF_ROW_LEVEL)
        name_place(project, type, level, (uint32_t)number);
}

static int32_t find_or_create(WolfProject *project, const WolfCommand *command, int32_t type, WolfLevel level)
{
    int32_t found = index_in(project, command, type, level);
    if (found != WOLF_NONE || !wolf_is_named(command, level))
        return found;
    return create_name(project, type, level, wolf_string(command, 1 + level), wolf_number(command, level));
}

static bool asks_a_name(const WolfCommand *command)
{
    return wolf_number(command, WOLF_ROW_LEVEL) == WOLF_ASK_NAME ||
           wolf_number(command, WOLF_FIELD_LEVEL) == WOLF_ASK_NAME;
}

static bool moves_text(const WolfCommand *command)
{
    return wolf_bits(command, WOLF_CELL_TEXT) ||
           (!wolf_bits(command, WOLF_CELL_INDIRECT) && !wolf_is_literal(command, WOLF_CELL_VALUE) &&
            wolf_address_is_text(wolf_address(wolf_number(command, WOLF_CELL_VALUE))));
}

/* Numbers are noted before names are placed, for types and then for what is in them. */
typedef enum Pass {
    NUMBERED_TYPES,
    NAMED_TYPES,
    CONTENTS,
    PASS_COUNT
} Pass;

static void note_write(WolfProject *project, const WolfCommand *command, int32_t type)
{
    bool renames =
        command->code != WOLF_DATABASE || moves_text(command) || wolf_bits(command, WOLF_CELL_INDIRECT);
    WolfDatabase *database = &project->game.databases[WOLF_CHANGEABLE];
    for (int32_t i = 0; i < (int32_t)database->types.count; i++)
        database->types.items[i].written |= type == WOLF_NONE || type == i;
    if (type != WOLF_NONE)
        project->renamed[type] |= renames;
}

static void infer_from(WolfProject *project, const WolfBody *body, const WolfCommand *command, Pass pass)
{
    bool has_schema = project->game.databases[WOLF_CHANGEABLE].loaded;
    if (pass == NUMBERED_TYPES) {
        if (!has_schema)
            note_number(project, command, 0, WOLF_TYPE_LEVEL);
        return;
    }
    bool may_create = (!has_schema || (body->event && body->event->pasted)) && !asks_a_name(command);
    int32_t type = (may_create ? find_or_create : index_in)(project, command, 0, WOLF_TYPE_LEVEL);
    const WolfType *found = wolf_type(&project->game, WOLF_CHANGEABLE, type);
    bool writes = !wolf_bits(command, WOLF_CELL_READ);
    if (pass == CONTENTS && writes)
        note_write(project, command, type);
    if (!found || found->declared || !may_create)
        return;
    /* A command about whole rows has something else in the field's place. */
    bool has_field = command->code == WOLF_DATABASE &&
                     (wolf_is_named(command, WOLF_ROW_LEVEL) || wolf_number(command, WOLF_ROW_LEVEL) >= 0);
    WolfLevel last = has_field ? WOLF_FIELD_LEVEL : WOLF_ROW_LEVEL;
    for (WolfLevel level = WOLF_ROW_LEVEL; level <= last; level++) {
        if (pass == NAMED_TYPES) {
            note_number(project, command, type, level);
            continue;
        }
        int32_t index = find_or_create(project, command, type, level);
        if (level == WOLF_FIELD_LEVEL && index != WOLF_NONE && writes && moves_text(command))
            found->fields.items[index].is_text = true;
    }
}

void wolf_infer_schema(WolfProject *project)
{
    for (int32_t database = 0; database < WOLF_DATABASE_COUNT && !project->has_borrowed; database++)
        for (uint32_t type = 0; type < project->game.databases[database].types.count; type++)
            find_namer(project, database, (int32_t)type);
    for (Pass pass = NUMBERED_TYPES; pass < PASS_COUNT; pass++)
        VECTOR_EACH (const WolfBody, body, &project->bodies)
            VECTOR_EACH (const WolfCommand, command, &body->script->commands)
                if ((command->code == WOLF_DATABASE || command->code >= WOLF_INSERT_ROWS) &&
                    wolf_bits(command, WOLF_CELL_DATABASE) == WOLF_CHANGEABLE)
                    infer_from(project, body, command, pass);
}
