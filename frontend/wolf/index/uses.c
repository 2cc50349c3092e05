/* What each command reads, writes and calls. */
#include "frontend/wolf/index/index.h"
#include "frontend/wolf/read/escape.h"

#define BITS(bits) wolf_bits(indexer->command, bits)

typedef enum Access {
    READS = 1,
    WRITES = 2,
    CHANGES = READS | WRITES
} Access;

enum {
    LONGEST_LISTED_RANGE = 100 /* a longer one counts as its two ends and a computed use */
};

static void use(WolfIndexer *indexer, Access access, uint32_t symbol, Slice place)
{
    for (UseKind kind = USE_READ; kind <= USE_WRITE; kind++)
        if (access & (kind == USE_READ ? READS : WRITES))
            index_use(indexer->index, kind, symbol, wolf_place_span(indexer, place));
}

static void use_computed(WolfIndexer *indexer, Access access, SymbolKind symbol_kind, Slice prefix,
                         Slice place)
{
    for (UseKind kind = USE_READ; kind <= USE_WRITE; kind++)
        if (access & (kind == USE_READ ? READS : WRITES))
            index_computed_use(indexer->index, kind, symbol_kind, prefix, wolf_place_span(indexer, place));
}

/* One index of a cell: `item` is WOLF_NONE where it is computed. */
static void use_data(WolfIndexer *indexer, Access access, int32_t database, int32_t type, WolfLevel level,
                     int32_t item, Slice place)
{
    if (item == WOLF_NONE || (level != WOLF_TYPE_LEVEL && type == WOLF_NONE))
        use_computed(indexer, access, SYMBOL_DATA, wolf_data_prefix(indexer, database, type, level), place);
    else
        use(indexer, access, wolf_data_symbol(indexer, database, type, level, item, SLICE("")), place);
}

static void use_address(WolfIndexer *indexer, Access access, int32_t number, Slice place)
{
    WolfAddress address = wolf_address(number);
    if (address.region != WOLF_CELL) {
        use(indexer, access, wolf_variable_symbol(indexer, number, place.bytes ? place : SLICE("")), place);
        return;
    }
    WolfCell cell = wolf_cell_at(address);
    const int32_t items[] = {cell.type, cell.row, cell.field};
    for (WolfLevel level = WOLF_TYPE_LEVEL; level <= WOLF_FIELD_LEVEL; level++)
        use_data(indexer, access, cell.database, cell.type, level, items[level], place);
}

static void use_number(WolfIndexer *indexer, Access access, uint32_t index)
{
    if (wolf_is_literal(indexer->command, index))
        return;
    Slice place = wolf_number_place(indexer, index);
    wolf_mark(indexer, LEXEME_NAME, place);
    use_address(indexer, access, wolf_number(indexer->command, index), place);
}

static void use_pointer(WolfIndexer *indexer, Access access, uint32_t index, bool indirect)
{
    use_number(indexer, indirect ? READS : access, index);
    if (indirect && wolf_is_literal(indexer->command, index))
        use_address(indexer, access, wolf_number(indexer->command, index), wolf_number_place(indexer, index));
    else if (indirect)
        use_computed(indexer, access, SYMBOL_VARIABLE, SLICE(""), wolf_number_place(indexer, index));
}

static Access access_of(int32_t assignment)
{
    return assignment >= WOLF_ASSIGN_ADD && assignment <= WOLF_ASSIGN_LOWER ? CHANGES : WRITES;
}

/* ---- Strings ---- */

/* Takes one index of an escape and the mark after it. Gives WOLF_NONE unless it is plain digits. */
static int32_t take_index(Slice *text)
{
    Slice digits = {text->bytes, wolf_plain_index_length(*text, true)};
    int64_t number;
    *text = slice_after(*text, digits.length);
    bool is_plain = text->bytes[0] != '\\' && slice_to_integer(digits, 0, WOLF_AT_EVENT_SELF - 1, &number);
    while (text->bytes[0] == '\\' && wolf_skip_escape(text))
        *text = slice_after(*text, wolf_plain_index_length(*text, true));
    *text = slice_after(*text, 1);
    return is_plain ? (int32_t)number : WOLF_NONE;
}

static void use_escape(WolfIndexer *indexer, Slice text, Slice place)
{
    WolfEscape escape;
    wolf_take_escape_start(&text, &escape);
    int32_t first = take_index(&text);
    if (escape.database == WOLF_NONE && first == WOLF_NONE)
        use_computed(indexer, READS, SYMBOL_VARIABLE, SLICE(""), place);
    else if (escape.database == WOLF_NONE)
        use(indexer, READS, wolf_variable_symbol(indexer, escape.base + first, SLICE("")), place);
    if (escape.database == WOLF_NONE || escape.database == WOLF_XY_ARRAYS)
        return;
    use_data(indexer, READS, escape.database, first, WOLF_TYPE_LEVEL, first, place);
    for (WolfLevel level = WOLF_ROW_LEVEL; text.length; level++)
        use_data(indexer, READS, escape.database, first, level, take_index(&text), place);
}

/* Gives how much of the string comes before its first escape. */
static size_t use_string(WolfIndexer *indexer, uint32_t index)
{
    Slice text = wolf_string(indexer->command, index);
    Slice place = wolf_string_place(indexer, text);
    wolf_mark(indexer, LEXEME_STRING, place);
    size_t plain = text.length;
    text = place.bytes ? place : text;
    for (size_t at = 0; at < text.length; at++) {
        Slice rest = slice_after(text, at);
        if (text.bytes[at] != '\\')
            continue;
        if (slice_starts_with(rest, SLICE("\\\\"))) {
            at++;
        } else if (wolf_skip_escape(&rest)) {
            Slice escape = slice_between(text.bytes + at, rest.bytes);
            use_escape(indexer, escape, place.bytes ? escape : place);
            plain = at < plain ? at : plain;
        }
    }
    return plain;
}

/* A label or an event, whose name may hold escapes. Returns whether it does. */
static bool use_computed_name(WolfIndexer *indexer, UseKind kind, SymbolKind symbol_kind)
{
    Slice name = wolf_string(indexer->command, 0);
    Slice place = wolf_string_place(indexer, name);
    size_t plain = use_string(indexer, 0);
    if (plain < name.length)
        index_computed_use(indexer->index, kind, symbol_kind, (Slice){name.bytes, plain},
                           wolf_place_span(indexer, place));
    else
        wolf_mark(indexer, LEXEME_NAME, place);
    return plain < name.length;
}

static void use_label(WolfIndexer *indexer)
{
    Slice name = wolf_string(indexer->command, 0);
    Slice place = wolf_string_place(indexer, name);
    bool defines = indexer->command->code == WOLF_LABEL;
    if (defines)
        wolf_mark(indexer, LEXEME_NAME, place);
    else if (use_computed_name(indexer, USE_CALL, SYMBOL_LABEL))
        return;
    uint32_t scope = indexer->regions[indexer->body - indexer->project->bodies.items];
    index_use(indexer->index, defines ? USE_DEFINE : USE_CALL,
              index_symbol(indexer->index, SYMBOL_LABEL, scope, name, name), wolf_place_span(indexer, place));
}

/* ---- Calls ---- */

/* The page that a map event calls outright, or 0. */
static uint32_t page_called(const WolfIndexer *indexer)
{
    const WolfCommand *command = indexer->command;
    const WolfBody *body = indexer->body;
    if (!body->page || command->code == WOLF_RESERVE || !wolf_is_literal(command, 1))
        return 0;
    int32_t id = wolf_number(command, 0);
    int32_t found = wolf_map_event_with_id(body->map, id == WOLF_THIS_EVENT ? body->map_event->id : id);
    uint32_t page = (uint32_t)wolf_number(command, 1);
    if (found == WOLF_NONE || page >= body->map->events.items[found].pages.count)
        return 0;
    return indexer->routines[body->map->events.items[found].pages.items[page].function];
}

static void use_event(WolfIndexer *indexer, UseKind kind)
{
    const WolfCommand *command = indexer->command;
    if (command->code == WOLF_CALL_NAMED && use_computed_name(indexer, kind, SYMBOL_ROUTINE))
        return;
    int32_t callee = wolf_callee(indexer->project, indexer->body->event, command);
    bool has_name = command->code == WOLF_CALL_NAMED || command->from_text;
    Slice name = has_name ? wolf_string(command, 0) : SLICE("");
    Slice place = has_name ? wolf_string_place(indexer, name) : wolf_number_place(indexer, 0);
    wolf_mark(indexer, LEXEME_NAME, place);
    if (!name.length)
        name = slice_format(indexer->heap, "%d", wolf_number(command, 0) - WOLF_COMMON_EVENTS);
    index_use(indexer->index, kind,
              callee == WOLF_NONE ? index_symbol(indexer->index, SYMBOL_ROUTINE, 0, name, name)
                                  : indexer->routines[callee],
              wolf_place_span(indexer, place));
}

static void use_call(WolfIndexer *indexer)
{
    const WolfCommand *command = indexer->command;
    int32_t target = wolf_number(command, 0);
    UseKind kind = command->code == WOLF_RESERVE ? USE_FIRE : USE_CALL;
    if (command->code != WOLF_CALL_NAMED && (target < WOLF_COMMON_EVENTS || target >= WOLF_AT_EVENT_SELF)) {
        Span span = wolf_place_span(indexer, wolf_number_place(indexer, 0));
        use_number(indexer, READS, 0);
        use_number(indexer, READS, 1);
        if (page_called(indexer))
            index_use(indexer->index, kind, page_called(indexer), span);
        else
            index_computed_use(indexer->index, kind, SYMBOL_ROUTINE, SLICE(""), span);
        return;
    }
    use_event(indexer, kind);
    for (uint32_t i = 2; i < wolf_after_arguments(command); i++)
        use_number(indexer, READS, i);
    for (uint32_t i = 1; i < command->string_count; i++)
        use_string(indexer, i);
    if (BITS(WOLF_CALL_RESULT))
        use_number(indexer, WRITES, wolf_after_arguments(command));
}

/* ---- Databases ---- */

/* One index of a cell, which is the command's number `index`. Gives its item, or WOLF_NONE. */
static int32_t use_index(WolfIndexer *indexer, Access access, int32_t database, int32_t type, WolfLevel level,
                         uint32_t index)
{
    const WolfCommand *command = indexer->command;
    if (index == level && wolf_is_named(command, level)) {
        Slice name = wolf_string(command, 1 + level);
        Slice place = wolf_string_place(indexer, name);
        bool is_known = level == WOLF_TYPE_LEVEL || type != WOLF_NONE;
        int32_t item = is_known ? wolf_find_name(indexer->project, database, type, level, name) : WOLF_NONE;
        wolf_mark(indexer, LEXEME_NAME, place);
        if (is_known)
            use(indexer, access, wolf_data_symbol(indexer, database, type, level, item, name), place);
        else
            use_data(indexer, access, database, type, level, item, place);
        return item;
    }
    int32_t item = wolf_is_literal(command, index) ? wolf_number(command, index) : WOLF_NONE;
    use_number(indexer, READS, index);
    if (wolf_number(command, index) >= 0)
        use_data(indexer, access, database, type, level, item, wolf_number_place(indexer, index));
    return item < 0 ? WOLF_NONE : item;
}

static void use_array(WolfIndexer *indexer, Access access)
{
    const WolfCommand *command = indexer->command;
    bool is_named = wolf_is_named(command, WOLF_TYPE_LEVEL);
    Slice name = wolf_string(command, 1 + WOLF_TYPE_LEVEL);
    Slice place = is_named ? wolf_string_place(indexer, name) : wolf_number_place(indexer, WOLF_TYPE_LEVEL);
    for (uint32_t level = is_named; level <= WOLF_FIELD_LEVEL; level++)
        use_number(indexer, READS, level);
    if (!is_named && !wolf_is_literal(command, WOLF_TYPE_LEVEL)) {
        use_computed(indexer, access, SYMBOL_DATA, SLICE("xy["), place);
        return;
    }
    wolf_mark(indexer, is_named ? LEXEME_NAME : LEXEME_NUMBER, place);
    name = is_named ? slice_format(indexer->heap, "xyN[%.*s]", SLICE_FORMAT(name))
                    : slice_format(indexer->heap, "xy[%d]", wolf_number(command, WOLF_TYPE_LEVEL));
    use(indexer, access, index_symbol(indexer->index, SYMBOL_DATA, 0, name, name), place);
}

static void use_database(WolfIndexer *indexer)
{
    const WolfCommand *command = indexer->command;
    int32_t database = BITS(WOLF_CELL_DATABASE);
    Access changes = command->code == WOLF_DATABASE ? access_of(BITS(WOLF_CELL_ASSIGNMENT)) : CHANGES;
    Access access = BITS(WOLF_CELL_READ) ? READS : changes;
    if (database == WOLF_XY_ARRAYS) {
        use_array(indexer, access);
    } else if (database < WOLF_XY_ARRAYS) {
        int32_t type = use_index(indexer, access, database, WOLF_NONE, WOLF_TYPE_LEVEL, WOLF_TYPE_LEVEL);
        use_index(indexer, access, database, type, WOLF_ROW_LEVEL, WOLF_ROW_LEVEL);
        bool is_whole = !wolf_is_named(command, WOLF_ROW_LEVEL) && wolf_number(command, WOLF_ROW_LEVEL) < 0 &&
                        wolf_number(command, WOLF_ROW_LEVEL) != WOLF_ASK_NAME;
        if (command->code == WOLF_DATABASE ? !is_whole : command->code == WOLF_SORT_ROWS)
            use_index(indexer, access, database, type, WOLF_FIELD_LEVEL, WOLF_FIELD_LEVEL);
    }
    if (BITS(WOLF_CELL_TEXT) && !BITS(WOLF_CELL_READ))
        use_string(indexer, 0);
    else
        use_pointer(indexer, BITS(WOLF_CELL_READ) ? changes : READS, WOLF_CELL_VALUE,
                    BITS(WOLF_CELL_INDIRECT));
}

/* ---- Assignments and tests ---- */

static void use_range(WolfIndexer *indexer, Access access)
{
    int32_t first = wolf_number(indexer->command, 0);
    int32_t further = wolf_number(indexer->command, 4);
    if (further <= 0 || further >= WOLF_BANK_SIZE || wolf_address(first).region == WOLF_NOWHERE)
        return;
    Slice start = wolf_number_place(indexer, 0);
    Slice end = wolf_number_place(indexer, 4);
    Slice whole =
        start.bytes && end.bytes > start.bytes ? slice_between(start.bytes, end.bytes + end.length) : end;
    wolf_mark(indexer, indexer->command->from_text ? LEXEME_NAME : LEXEME_NUMBER, end);
    use_address(indexer, access, first + further, end);
    if (further > LONGEST_LISTED_RANGE)
        use_computed(indexer, access, SYMBOL_VARIABLE, SLICE(""), whole);
    for (int32_t i = 1; i < further && further <= LONGEST_LISTED_RANGE; i++)
        use(indexer, access, wolf_variable_symbol(indexer, first + i, SLICE("")), whole);
}

static void use_set_number(WolfIndexer *indexer)
{
    const WolfCommand *command = indexer->command;
    Access access = access_of(BITS(WOLF_SUM_ASSIGNMENT));
    bool indirect = BITS(WOLF_SUM_INDIRECT);
    if (wolf_number(command, 0) == WOLF_AT_CHANGEABLE && command->number_count >= 7) {
        int32_t type =
            use_index(indexer, indirect ? READS : access, WOLF_CHANGEABLE, WOLF_NONE, WOLF_TYPE_LEVEL, 4);
        for (WolfLevel level = WOLF_ROW_LEVEL; level <= WOLF_FIELD_LEVEL; level++)
            use_index(indexer, indirect ? READS : access, WOLF_CHANGEABLE, type, level, 4 + level);
        if (indirect)
            use_computed(indexer, access, SYMBOL_VARIABLE, SLICE(""), (Slice){0});
    } else {
        use_pointer(indexer, access, 0, indirect);
        if (BITS(WOLF_SUM_RANGE))
            use_range(indexer, indirect ? READS : access);
    }
    for (uint32_t i = 1; i <= 2; i++) {
        if (!BITS(WOLF_NTH(WOLF_SUM_LITERAL, i - 1)))
            use_pointer(indexer, READS, i, BITS(WOLF_NTH(WOLF_SUM_INDIRECT, i)));
        else if (BITS(WOLF_NTH(WOLF_SUM_INDIRECT, i)))
            use_address(indexer, READS, wolf_number(command, i), wolf_number_place(indexer, i));
    }
}

static void use_set_text(WolfIndexer *indexer)
{
    const int32_t saves = WOLF_MEMBER(WOLF_TEXT_WRITE_FILE) | WOLF_MEMBER(WOLF_TEXT_WRITE_ENCRYPTED) |
                          WOLF_MEMBER(WOLF_TEXT_WRITE_BASE64);
    const int32_t edits = WOLF_MEMBER(WOLF_TEXT_APPEND) | WOLF_MEMBER(WOLF_TEXT_DELETE) |
                          WOLF_MEMBER(WOLF_TEXT_REPLACE) | WOLF_MEMBER(WOLF_TEXT_BEFORE) |
                          WOLF_MEMBER(WOLF_TEXT_AFTER) | WOLF_MEMBER(WOLF_TEXT_SUBSTITUTE) |
                          WOLF_MEMBER(WOLF_TEXT_EXTRACT_ALL) | WOLF_MEMBER(WOLF_TEXT_EXTRACT);
    int32_t number = BITS(WOLF_SET_TEXT_OPERATION) + 16 * BITS(WOLF_SET_TEXT_SIXTEENS);
    int32_t operation = number < WOLF_TEXT_OPERATION_COUNT ? WOLF_MEMBER(number) : 0;
    int32_t source = BITS(WOLF_SET_TEXT_SOURCE);
    bool reads_too = (operation & edits) || (source == WOLF_FROM_KEYBOARD && BITS(WOLF_SET_TEXT_REWRITES));
    use_pointer(indexer,
                operation & saves ? READS
                : reads_too       ? CHANGES
                                  : WRITES,
                0, BITS(WOLF_SET_TEXT_INDIRECT));
    if (source != WOLF_FROM_TEXT)
        use_pointer(indexer, wolf_text_is_cut(number) && source != WOLF_FROM_KEYBOARD ? CHANGES : READS, 2,
                    source == WOLF_FROM_POINTER);
}

static void use_tests(WolfIndexer *indexer)
{
    const WolfCommand *command = indexer->command;
    uint32_t count = (uint32_t)BITS(WOLF_BRANCH_ARMS);
    for (uint32_t test = 0; test < count && command->code == WOLF_IF_NUMBER; test++) {
        use_number(indexer, READS, 1 + 3 * test);
        if (!wolf_unpack(wolf_number(command, 3 + 3 * test), WOLF_IF_NUMBER_LITERAL))
            use_number(indexer, READS, 2 + 3 * test);
    }
    for (uint32_t test = 0; test < count && command->code == WOLF_IF_TEXT; test++) {
        int32_t packed = wolf_number(command, 1 + test);
        wolf_mark(indexer, LEXEME_NAME, wolf_number_place(indexer, 1 + test));
        use_address(indexer, READS, wolf_unpack(packed, WOLF_IF_TEXT_LEFT),
                    wolf_number_place(indexer, 1 + test));
        if (wolf_unpack(packed, WOLF_IF_TEXT_WITH_VARIABLE))
            use_number(indexer, READS, 1 + count + test);
    }
}

/* ---- Commands for the game ---- */

static void use_route(WolfIndexer *indexer, int32_t route)
{
    VECTOR_EACH (const WolfStep, step, &indexer->project->game.routes.items[route].steps) {
        Access first = step->code == WOLF_STEP_ASSIGN ? WRITES
                       : step->code == WOLF_STEP_ADD  ? CHANGES
                                                      : READS;
        use_address(indexer, first, step->numbers[0], (Slice){0});
        use_address(indexer, READS, step->numbers[1], (Slice){0});
    }
}

static void use_map(WolfIndexer *indexer)
{
    VECTOR_EACH (const WolfMap, map, &indexer->project->game.maps)
        if (map->id != WOLF_NONE && map->id == wolf_number(indexer->command, 3))
            use(indexer, READS, wolf_map_symbol(indexer, map), wolf_number_place(indexer, 3));
}

/* The set of a command's numbers that hold flags, and so are no addresses however large. */
static int32_t flags_of(const WolfCommand *command)
{
    switch (command->code) {
    case WOLF_READ_KEY:
    case WOLF_QUERY:
        return WOLF_MEMBER(1);
    case WOLF_TRANSFER:
        return WOLF_MEMBER(4);
    case WOLF_PICTURE:
        return WOLF_MEMBER(0) | WOLF_MEMBER(WOLF_BITS_NUMBER(WOLF_DRAW_COLOURING));
    case WOLF_READ_SAVE:
    case WOLF_WRITE_SAVE:
        /* The address is one in the saved game, unless a variable of this one holds it. */
        return wolf_number(command, 3) ? 0 : WOLF_MEMBER(2);
    default:
        return WOLF_MEMBER(wolf_packed_numbers(command->code)) - 1;
    }
}

static void use_game_command(WolfIndexer *indexer)
{
    const WolfCommand *command = indexer->command;
    bool is_query = command->code == WOLF_QUERY;
    bool has_target = is_query || command->code == WOLF_READ_KEY || command->code == WOLF_READ_SAVE;
    if (has_target)
        use_pointer(indexer, is_query ? access_of(BITS(WOLF_QUERY_ASSIGNMENT)) : WRITES, 0,
                    is_query && BITS(WOLF_QUERY_INDIRECT));
    for (uint32_t i = has_target; i < command->number_count && i < LINE_MOST_NUMBERS; i++)
        if (!(flags_of(command) & WOLF_MEMBER(i)))
            use_number(indexer, READS, i);
    if (command->code == WOLF_TRANSFER && wolf_number(command, 0) == WOLF_TRANSFER_HERO)
        use_map(indexer);
    use_route(indexer, command->route);
}

void wolf_add_uses(WolfIndexer *indexer)
{
    const WolfCommand *command = indexer->command;
    switch (command->code) {
    case WOLF_LABEL:
    case WOLF_JUMP:
        use_label(indexer);
        return;
    case WOLF_CALL:
    case WOLF_CALL_NAMED:
    case WOLF_RESERVE:
        use_call(indexer);
        return;
    case WOLF_DATABASE:
    case WOLF_INSERT_ROWS:
    case WOLF_REMOVE_ROWS:
    case WOLF_COPY_ROW:
    case WOLF_SORT_ROWS:
        use_database(indexer);
        return;
    case WOLF_SET_NUMBER:
        use_set_number(indexer);
        break;
    case WOLF_SET_TEXT:
        use_set_text(indexer);
        break;
    case WOLF_IF_NUMBER:
    case WOLF_IF_TEXT:
    case WOLF_CHOICE:
        use_tests(indexer);
        break;
    default:
        use_game_command(indexer);
    }
    for (uint32_t i = 0; i < command->string_count; i++)
        use_string(indexer, i);
}

/* The command in hand stands for the event's header. */
static void use_condition(WolfIndexer *indexer, const WolfCondition *condition)
{
    const int32_t numbers[] = {condition->address, condition->value};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        Slice value = slice_format(indexer->heap, "=%d", numbers[i]);
        const char *found = indexer->line.bytes ? slice_find(indexer->line, value) : NULL;
        use_address(indexer, READS, numbers[i], found ? (Slice){found + 1, value.length - 1} : (Slice){0});
    }
}

void wolf_add_trigger_uses(WolfIndexer *indexer)
{
    const WolfBody *body = indexer->body;
    if (body->page) {
        VECTOR_EACH (const WolfCondition, condition, &body->page->conditions)
            use_condition(indexer, condition);
        use_route(indexer, body->page->route);
    } else if (body->event->trigger == WOLF_AUTOMATIC || body->event->trigger == WOLF_PARALLEL) {
        use_condition(indexer, &body->event->condition);
    }
}
