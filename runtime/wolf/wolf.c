#include "runtime/wolf/wolf.h"

#include "frontend/wolf/project/project.h"
#include "ir/base/text/text.h"
#include "runtime/wolf/model/model.h"

/* Leaves `found` empty where the module has no such variable. Returns false if it is not of this shape. */
static bool find_variable(const Code *code, Slice name, IrVariableKind kind, uint32_t fewest,
                          StoreVariable *found)
{
    const StoreVariable *variable = code_find_variable(code, name);
    if (variable)
        *found = *variable;
    return variable ? variable->kind == kind && variable->count >= fewest : fewest == 0;
}

static bool find_variables(Heap *heap, WolfProgram *program)
{
    const Code *code = program->code;
    const WolfGame *game = &program->game;
    uint32_t inputs = WOLF_INPUTS * (game->events.count + 1);
    bool good = find_variable(code, SLICE(WOLF_ARGUMENTS), IR_VARIABLE_CELLS, inputs, &program->arguments) &&
                find_variable(code, SLICE(WOLF_EVENT_TEXTS), IR_VARIABLE_SLOTS, inputs, &program->texts) &&
                find_variable(code, SLICE(WOLF_SELVES), IR_VARIABLE_CELLS,
                              WOLF_SELF_COUNT * (wolf_map_event_count(game) + 1), &program->selves) &&
                find_variable(code, SLICE(WOLF_CALLER), IR_VARIABLE_CELLS, 1, &program->caller) &&
                find_variable(code, SLICE(WOLF_OTHERS), IR_VARIABLE_TABLE, 1, &program->others) &&
                find_variable(code, SLICE(WOLF_STRINGS), IR_VARIABLE_SLOTS, 0, &program->strings);
    for (int bank = 0; bank < WOLF_BANK_COUNT; bank++)
        good &= find_variable(code, slice_format(heap, WOLF_BANK, bank), IR_VARIABLE_CELLS, 0,
                              &program->banks[bank]);
    program->locals = HEAP_ARRAY(heap, StoreVariable, game->events.count);
    for (uint32_t event = 0; event < game->events.count; event++)
        good &= find_variable(code, slice_format(heap, WOLF_LOCALS, event), IR_VARIABLE_CELLS,
                              WOLF_CSELF_COUNT - WOLF_FIRST_LOCAL, &program->locals[event]);
    return good;
}

static void index_events(Heap *heap, WolfProgram *program)
{
    int32_t first_paste = WOLF_NONE;
    for (uint32_t i = 0; i < program->game.events.count; i++) {
        const WolfEvent *event = &program->game.events.items[i];
        if (event->name.length) {
            uint16_t *units = HEAP_ARRAY(heap, uint16_t, event->name.length);
            Slice key = {(const char *)units, text_to_units(event->name, units) * sizeof *units};
            map_add(heap, &program->event_names, key, NULL)->number = i;
        }
        if (event->trigger == WOLF_AUTOMATIC)
            VECTOR_PUSH(heap, &program->automatic, i);
        else if (event->trigger == WOLF_PARALLEL || event->trigger == WOLF_ALWAYS)
            VECTOR_PUSH(heap, &program->parallel, i);
        if (event->pasted && first_paste == WOLF_NONE)
            first_paste = (int32_t)i;
    }
    program->first_event = first_paste != WOLF_NONE     ? first_paste
                           : program->automatic.count   ? (int32_t)program->automatic.items[0]
                           : program->game.events.count ? 0
                                                        : WOLF_NONE;
}

static const char *prepare(Heap *heap, Prepared *prepared)
{
    if (prepared->codes.count != 1)
        return "WOLF events call each other by id and name, so all of them must be compiled as one program";
    WolfProgram *program = HEAP_NEW(heap, WolfProgram);
    program->code = prepared->codes.items[0];
    if (!wolf_game_read(heap, ir_section(program->code->module, WOLF_SECTION), &program->game) ||
        program->game.events.count > program->code->routine_count || !find_variables(heap, program))
        return "the module's WOLF data is damaged, or was written by another version of modvm; build it "
               "again";
    index_events(heap, program);
    wolf_prepare_conditions(program);
    prepared->data = program;
    return NULL;
}

static void create(Model *model, const YamlNode *world, Diagnostics *diagnostics)
{
    const WolfProgram *program = model->prepared->data;
    WolfState *state = model->state;
    state->model = model;
    state->vm = model->vm;
    state->program = program;
    state->game = &program->game;
    state->parallel = HEAP_ARRAY(model->heap, WolfRunner, program->parallel.count);
    state->clock.subject = program->first_event;
    wolf_begin_game(state);
    wolf_read_world(state, world, diagnostics);
}

const Dialect wolf_dialect = {
    .frontend = &wolf_frontend,
    .about = {.title = "WOLF RPG Editor",
              .example = "shop.wolf --frames 60 --print wolf:V1-0",
              .screen = &wolf_screen},
    .builtins = wolf_builtins,
    .first_call_starts = true,
    .state_size = sizeof(WolfState),
    .prepare = prepare,
    .create = create,
    .request = wolf_request,
    .next_task = wolf_next_task,
    .task_stopped = wolf_task_stopped,
    .abandon = wolf_abandon,
    .find_routine = wolf_find_routine,
    .begin_call = wolf_begin_call,
    .end_call = wolf_end_call,
    .names = &wolf_names,
    .archive = wolf_archive,
    .load_version1 = wolf_load_version1,
};
