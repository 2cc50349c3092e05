/* The walk over each event's commands, and its blocks. */
#include "frontend/wolf/index/index.h"

static Slice text_between(const Source *source, Position start, Position end)
{
    return source->text.bytes ? (Slice){source->text.bytes + (start - source->base), end - start}
                              : (Slice){0};
}

static bool is_inside(const Index *index, RegionKind kind)
{
    return index->regions.items[index->open_region - 1].kind == kind;
}

/* Each arm is a group inside its branch. A mark that closes nothing is passed over. */
static void end_blocks(const WolfIndexer *indexer, Position previous_end)
{
    const WolfCommand *command = indexer->command;
    Index *index = indexer->index;
    if ((wolf_is_arm(command->code) || command->code == WOLF_END_BRANCH) && is_inside(index, REGION_GROUP))
        index_close(index, previous_end);
    if ((command->code == WOLF_END_BRANCH && is_inside(index, REGION_BRANCH)) ||
        (command->code == WOLF_END_LOOP && is_inside(index, REGION_LOOP)))
        index_close(index, command->end);
}

static void start_block(const WolfIndexer *indexer)
{
    int32_t code = indexer->command->code;
    if (wolf_opens_loop(code) || wolf_opens_branch(code))
        index_open(indexer->index, wolf_opens_loop(code) ? REGION_LOOP : REGION_BRANCH, 0,
                   indexer->command->position);
    else if (wolf_is_arm(code) && is_inside(indexer->index, REGION_BRANCH))
        index_open(indexer->index, REGION_GROUP, 0, indexer->command->position);
}

static void index_command(WolfIndexer *indexer)
{
    const WolfCommand *command = indexer->command;
    Slice head = wolf_number_place(indexer, WOLF_HEAD_PLACE);
    Slice name = wolf_command_name(command);
    if (command->code == WOLF_COMMENT) {
        wolf_mark(indexer, LEXEME_COMMENT, indexer->line);
        return;
    }
    wolf_mark(indexer, LEXEME_KEYWORD, head);
    if (name.length)
        index_use(indexer->index, USE_CALL, index_symbol(indexer->index, SYMBOL_COMMAND, 0, name, name),
                  wolf_place_span(indexer, head));
    /* An arm repeats its branch's test for the reader alone. */
    if (wolf_is_arm(command->code) && command->from_text)
        wolf_mark(
            indexer, LEXEME_TEXT,
            text_trim(slice_between(head.bytes + head.length, indexer->line.bytes + indexer->line.length)));
    if (!wolf_number_place(indexer, WOLF_FAULT_PLACE).bytes) {
        wolf_add_uses(indexer);
        return;
    }
    /* Of a line that cannot be read, only the variables are sure. */
    for (uint32_t i = 0; i < command->number_count; i++) {
        Slice place = wolf_number_place(indexer, i);
        if (place.length && !wolf_is_literal(command, i))
            index_use(indexer->index, USE_READ, wolf_variable_symbol(indexer, command->numbers[i], place),
                      wolf_place_span(indexer, place));
    }
}

static void index_body(WolfIndexer *indexer, uint32_t number)
{
    indexer->body = &indexer->project->bodies.items[number];
    const WolfScript *script = indexer->body->script;
    Index *index = indexer->index;
    index->open_region = indexer->regions[number];
    WolfCommand header = {.position = script->position, .end = script->position};
    indexer->command = &header;
    indexer->line =
        text_between(script->source, script->position,
                     script->commands.count ? script->commands.items[0].position : script->position);
    wolf_add_trigger_uses(indexer);
    Position end = script->position;
    VECTOR_EACH (const WolfCommand, command, &script->commands) {
        indexer->command = command;
        indexer->line = text_between(script->source, command->position, command->end);
        end_blocks(indexer, end);
        start_block(indexer);
        index_command(indexer);
        wolf_add_command_lexemes(indexer);
        end = command->end;
    }
    while (!is_inside(index, REGION_ROUTINE))
        index_close(index, end);
    index->open_region = 0;
    indexer->command = NULL;
}

void wolf_index(WolfProject *project)
{
    WolfIndexer indexer = {.project = project,
                           .heap = project->heap,
                           .index = project->compilation->index,
                           .routines = HEAP_ARRAY(project->heap, uint32_t, project->bodies.count),
                           .regions = HEAP_ARRAY(project->heap, uint32_t, project->bodies.count)};
    wolf_define_symbols(&indexer);
    for (uint32_t i = 0; i < project->bodies.count; i++)
        if (indexer.regions[i])
            index_body(&indexer, i);
    wolf_add_other_lexemes(&indexer);
}
