/* Links between dialects.
 *
 * Only one dialect's code runs at a time, so a linked variable is copied to its other ends whenever control
 * leaves a dialect. That holds through any indirect access or built-in. It adds no instruction to a script,
 * but each departure reads every linked variable of that dialect. */
#include "runtime/core/runtime.h"
#include "vm/store/key.h"

static bool copy_to_others(Runtime *runtime, const LinkedVariable *changed)
{
    VECTOR_EACH (LinkedVariable, other, &runtime->links) {
        if (other == changed || other->link != changed->link)
            continue;
        Value value;
        bool good = value_translate(changed->variable.model, other->variable.model, changed->seen, &value) &&
                    variable_set(&other->variable, value);
        value_release(runtime->heap, value);
        if (!good)
            return false;
        value_replace(runtime->heap, &other->seen, variable_get(&other->variable));
    }
    return true;
}

bool runtime_publish_links(Model *model)
{
    Runtime *runtime = model->runtime;
    VECTOR_EACH (LinkedVariable, end, &runtime->links) {
        if (end->variable.model != model)
            continue;
        Value now = variable_get(&end->variable);
        bool changed = !keys_equal(now, end->seen);
        value_replace(runtime->heap, &end->seen, now);
        if (changed && !copy_to_others(runtime, end))
            return false;
    }
    return true;
}

bool runtime_publish_running(Runtime *runtime)
{
    const Task *task = runtime->vm->task;
    if (!task || model_publish(&runtime->models[task->routine->code->group]))
        return true;
    runtime_report_error(runtime, NULL, task);
    return false;
}

/* Returns the number of the variable's link. */
static uint32_t add_end(Runtime *runtime, const Variable *variable)
{
    VECTOR_EACH (const LinkedVariable, end, &runtime->links)
        if (is_same_variable(&end->variable, variable))
            return end->link;
    Value blank = variable->place.type == PLACE_TEXT ? empty_string_value() : integer_value(0);
    VECTOR_PUSH(runtime->heap, &runtime->links, (LinkedVariable){*variable, runtime->links.count, blank});
    return VECTOR_LAST(&runtime->links).link;
}

static const char *type_name(PlaceType type)
{
    return type == PLACE_TEXT ? "text" : type == PLACE_FLOAT ? "a float" : "a whole number";
}

static bool join_variables(Runtime *runtime, const Variable *left, const Variable *right)
{
    if (strcmp(type_name(left->place.type), type_name(right->place.type)) != 0) {
        vm_fail(runtime->vm, "usage", "the first holds %s and the second %s", type_name(left->place.type),
                type_name(right->place.type));
        return false;
    }
    uint32_t kept = add_end(runtime, left);
    uint32_t joined = add_end(runtime, right);
    VECTOR_EACH (LinkedVariable, end, &runtime->links)
        if (end->link == joined)
            end->link = kept;
    VECTOR_EACH (const LinkedVariable, end, &runtime->links) {
        for (const LinkedVariable *other = runtime->links.items; other < end; other++) {
            if (other->link == end->link && other->variable.model == end->variable.model) {
                vm_fail(runtime->vm, "usage", "that would join two variables of one dialect");
                return false;
            }
        }
    }
    return true;
}

typedef enum LinkKind {
    LINK_BAD,
    LINK_VARIABLES,
    LINK_ROUTINES
} LinkKind;

typedef struct Link {
    Slice left_name, right_name;
    Variable left, right;
    Target target;
} Link;

static LinkKind look_up_link(Runtime *runtime, const char *setting, Link *link)
{
    split_link(setting, &link->left_name, &link->right_name);
    bool right_is_routine = runtime_find_target(runtime, link->right_name, &link->target);
    bool left_is_variable = runtime_resolve(runtime, link->left_name, &link->left);
    /* A dialect may take any name for a variable, but two of one dialect are never joined. */
    if (right_is_routine && link->left.model == link->target.model)
        return LINK_ROUTINES;
    if (left_is_variable && runtime_resolve(runtime, link->right_name, &link->right))
        return LINK_VARIABLES;
    return right_is_routine && link->left.model ? LINK_ROUTINES : LINK_BAD;
}

static bool make_link(Runtime *runtime, const char *setting)
{
    Link link;
    LinkKind kind = look_up_link(runtime, setting, &link);
    if (kind != LINK_ROUTINES)
        return kind == LINK_VARIABLES && join_variables(runtime, &link.left, &link.right);
    Foreign *foreign = runtime_foreign(runtime, link.left_name);
    if (foreign)
        foreign->target = link.target;
    return foreign != NULL;
}

ModvmStatus runtime_make_links(Runtime *runtime, bool restored)
{
    const char *setting;
    for (uint32_t cursor = 0; (setting = settings_next(runtime->host.settings, "link", &cursor));)
        map_add(runtime->heap, &runtime->link_settings, slice_of(setting), NULL);
    VECTOR_EACH (const MapEntry, link, &runtime->link_settings.entries)
        if (!make_link(runtime, link->key.bytes))
            return RUNTIME_REFUSE(runtime, MODVM_MISUSE, "cannot link %s: %s", link->key.bytes,
                                  runtime->vm->error.items);
    for (uint32_t i = 0; restored && i < runtime->links.count; i++)
        runtime->links.items[i].seen = variable_get(&runtime->links.items[i].variable);
    /* A world may have given some of them values. */
    for (uint32_t i = 0; i < runtime->model_count; i++)
        if (!model_publish(&runtime->models[i]))
            return RUNTIME_REFUSE(runtime, MODVM_MISUSE, "cannot link: %s", runtime->vm->error.items);
    return MODVM_OK;
}

void find_unbound_links(Host *host, const Slices *images, Slices *names)
{
    Host trial = *host;
    trial.heap = heap_create_child(host->heap);
    const ModvmProgram *program = link_images(&trial, trial.heap, images, OPTIMISE_NEVER);
    Runtime *runtime = program ? runtime_create(&trial, program, false) : NULL;
    const char *setting;
    for (uint32_t cursor = 0; runtime && (setting = settings_next(host->settings, "link", &cursor));) {
        Link link;
        if (look_up_link(runtime, setting, &link) == LINK_ROUTINES &&
            !runtime_foreign(runtime, link.left_name))
            VECTOR_PUSH(host->heap, names, slice_copy(host->heap, link.left_name));
    }
    heap_destroy(trial.heap);
}
