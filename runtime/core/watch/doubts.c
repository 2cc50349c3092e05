/* A headless run can be wrong in silence: the model answers 0 for what only the game knows, and a misspelt
 * name reads as 0 too. Dialects say so here, for the tools that must not trust such a run. */
#include "ir/code/body.h"
#include "ir/code/parts.h"
#include "runtime/core/runtime.h"

void tools_listen_for_doubts(ModvmVm *vm, void (*doubt)(void *user, const ToolsDoubt *doubt), void *user)
{
    vm->doubt = doubt;
    vm->doubt_user = user;
    places_forget(vm->vm->heap, &vm->vm->places);
    for (uint32_t i = 0; i < vm->model_count; i++)
        vm->models[i].doubts = doubt != NULL;
}

void model_doubt(Model *model, DoubtKind kind, const char *name, const char *advice)
{
    if (!model->doubts)
        return;
    Runtime *runtime = model->runtime;
    Buffer qualified = {0};
    buffer_format(model->heap, &qualified, "%s:%s", model->prepared->dialect->frontend->name, name);
    runtime->doubt(runtime->doubt_user,
                   &(ToolsDoubt){kind, buffer_finish(model->heap, &qualified).bytes, advice});
    VECTOR_FREE(model->heap, &qualified);
}

void model_count_invented(Model *model, const char *name)
{
    model_count_unhandled(model, name);
    model_doubt(model, DOUBT_INVENTED, name, NULL);
}

Location tools_running_place(ModvmVm *vm)
{
    Location place = {0};
    if (!vm->vm->task)
        return place;
    Heap *heap = heap_create_child(vm->heap);
    TaskFrames frames = task_frames(vm->vm->task, heap, 1);
    /* The sources of code made at run time go with the heap. */
    if (frames.count && frames.items->code->module)
        place = sources_locate(&frames.items->module->sources, frames.items->position);
    heap_destroy(heap);
    return place;
}

static bool holds_at(Units name, size_t at, Units part, uint16_t (*fold)(uint16_t unit))
{
    if (part.length > name.length - at)
        return false;
    for (size_t i = 0; i < part.length; i++)
        if (fold(name.units[at + i]) != fold(part.units[i]))
            return false;
    return true;
}

const IrModule *model_constants(Model *model)
{
    if (!model->constants) {
        IrModule *all = model->constants = ir_module_create(model->heap, "");
        VECTOR_EACH (const Code *const, code, &model->prepared->codes) {
            Heap *scratch = heap_create_child(model->heap);
            all->functions = ir_whole_outline(scratch, (*code)->module)->functions;
            ir_read_texts(all);
            heap_destroy(scratch);
        }
    }
    return model->constants;
}

/* A lone letter is not counted: a large program has them all, and could then spell anything. */
static void reach_by_part(Units name, size_t at, Units part, uint16_t (*fold)(uint16_t unit), bool *reached)
{
    if (!part.length || !holds_at(name, at, part, fold))
        return;
    size_t end = at + part.length;
    bool stands_apart =
        end == name.length ? at == 0 || ascii_is_digit(name.units[at - 1]) : ascii_is_digit(name.units[end]);
    uint16_t first = part.units[0];
    bool is_letter = first >= 0x80 || (ascii_lower((char)first) >= 'a' && ascii_lower((char)first) <= 'z');
    reached[end] |= part.length > 1 || !is_letter || stands_apart;
}

/* A pattern counts as the parts between its holes. */
static void reach_by_constants(Model *model, Units name, size_t at, uint16_t (*fold)(uint16_t unit),
                               bool *reached)
{
    VECTOR_EACH (const Units, text, &model_constants(model)->texts) {
        for (size_t start = 0, end = 0; start < text->length; start = ++end) {
            while (end < text->length && text->units[end] < IR_KEY_HOLE)
                end++;
            reach_by_part(name, at, (Units){text->units + start, end - start}, fold, reached);
        }
    }
}

bool model_can_spell(Model *model, Units name, uint16_t (*fold)(uint16_t unit))
{
    /* Whether the first n units can be spelt. */
    bool *reached = HEAP_ARRAY(model->heap, bool, name.length + 1);
    reached[0] = true;
    for (size_t at = 0; at < name.length; at++) {
        if (!reached[at])
            continue;
        reached[at + 1] |= ascii_is_digit(name.units[at]) || name.units[at] == '-';
        reach_by_constants(model, name, at, fold, reached);
    }
    bool spelt = reached[name.length];
    heap_free(model->heap, reached, name.length + 1);
    return spelt;
}

typedef struct Vetting {
    const char *name;
    bool must_be_used;
} Vetting;

static bool vet_name(Runtime *runtime, Slice name)
{
    Model *model = runtime_model_for(runtime, &name);
    Suggestion nearest = {0};
    if (!model || names_is_used(model, name, &nearest))
        return true;
    Heap *heap = heap_create_child(runtime->heap);
    model_doubt(model, DOUBT_UNUSED_NAME, name.bytes, suggestion_text(heap, &nearest));
    heap_destroy(heap);
    return false;
}

static ModvmStatus vet_variable(Runtime *runtime, void *context)
{
    const Vetting *vetting = context;
    Slice name = slice_of(vetting->name);
    Variable variable;
    if ((!vetting->must_be_used || vet_name(runtime, name)) && runtime_resolve(runtime, name, &variable)) {
        if (variable.place.kind == PLACE_OTHER && variable.place.family->read)
            value_release(runtime->heap, variable.place.family->read(variable.model, &variable.place));
        value_release(runtime->heap, variable.place.key);
    }
    runtime->vm->signal = SIGNAL_NONE;
    return MODVM_OK;
}

void tools_vet_variable(ModvmVm *vm, const char *name, bool must_be_used)
{
    runtime_enter(vm, vet_variable, &(Vetting){name, must_be_used});
}
