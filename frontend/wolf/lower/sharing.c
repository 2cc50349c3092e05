/* Which events may wait, and which can be entered by two parallel events at once. CSelf is one set for each
 * event, so what such an event keeps in it across a wait is overwritten by its other caller. */
#include "frontend/wolf/project/project.h"

enum {
    MOST_ROOTS = 4 /* remembered for an event, which keeps the work in step with the project */
};

typedef struct Node {
    Indexes callees, callers;
    uint32_t roots[MOST_ROOTS], root_count;
} Node;

bool wolf_command_waits(const WolfProject *project, const WolfCommand *command)
{
    if (command->code == WOLF_WAIT)
        return wolf_number(command, 0) > 0;
    if (command->code == WOLF_READ_KEY)
        return wolf_bits(command, WOLF_READ_KEY_WAITS);
    if (command->code == WOLF_MOVE)
        return project->game.routes.items[command->route].flags & WOLF_ROUTE_WAITS;
    return command->code == WOLF_WAIT_FOR_MOVES || command->code == WOLF_CHOICE;
}

static void link_calls(WolfProject *project, Node *nodes, Indexes *waiting)
{
    for (uint32_t i = 0; i < project->bodies.count; i++) {
        const WolfBody *body = &project->bodies.items[i];
        VECTOR_EACH (const WolfCommand, command, &body->script->commands) {
            body->script->waits |= wolf_command_waits(project, command);
            if (command->code != WOLF_CALL && command->code != WOLF_CALL_NAMED)
                continue;
            int32_t callee = wolf_callee(project, body->event, command);
            if (callee == WOLF_NONE)
                continue;
            VECTOR_PUSH(project->heap, &nodes[i].callees, (uint32_t)callee);
            VECTOR_PUSH(project->heap, &nodes[callee].callers, i);
        }
        if (body->script->waits)
            VECTOR_PUSH(project->heap, waiting, i);
    }
}

static void spread_waits(WolfProject *project, const Node *nodes, Indexes *pending)
{
    while (pending->count) {
        const Node *node = &nodes[VECTOR_POP(pending)];
        VECTOR_EACH (const uint32_t, caller, &node->callers) {
            WolfScript *script = project->bodies.items[*caller].script;
            if (!script->waits)
                VECTOR_PUSH(project->heap, pending, *caller);
            script->waits = true;
        }
    }
}

static bool is_parallel(const WolfBody *body)
{
    return body->event ? body->event->trigger == WOLF_PARALLEL || body->event->trigger == WOLF_ALWAYS
                       : body->page->trigger == WOLF_PARALLEL;
}

/* The one global variable that must equal something for the event to run, or NULL. */
static const WolfCondition *state_of(const WolfBody *body)
{
    const WolfCondition *condition = NULL;
    if (body->event && body->event->trigger == WOLF_PARALLEL)
        condition = &body->event->condition;
    else if (body->page && body->page->conditions.count)
        condition = body->page->conditions.items;
    return condition && condition->test == WOLF_EQUAL &&
                   wolf_address(condition->address).region == WOLF_VARIABLE
               ? condition
               : NULL;
}

static bool can_overlap(const WolfBody *a, const WolfBody *b)
{
    if (a->page && b->page && (a->map != b->map || a->map_event == b->map_event))
        return false;
    const WolfCondition *first = state_of(a);
    const WolfCondition *second = state_of(b);
    return !first || !second || first->address != second->address || first->value == second->value;
}

static Slice name_of(WolfProject *project, const WolfBody *body)
{
    if (body->event)
        return slice_format(project->heap, "'%.*s'", SLICE_FORMAT(body->event->name));
    return slice_format(project->heap, "event %d of '%.*s'", body->map_event->id,
                        SLICE_FORMAT(body->map->name));
}

/* Returns whether the root is new to the node. */
static bool add_root(WolfProject *project, Node *node, WolfScript *script, uint32_t root)
{
    const WolfBody *bodies = project->bodies.items;
    if (node->root_count == MOST_ROOTS || (node->root_count && node->roots[node->root_count - 1] == root))
        return false;
    for (uint32_t i = 0; i < node->root_count && !script->sharers[0].bytes; i++) {
        if (can_overlap(&bodies[node->roots[i]], &bodies[root])) {
            script->sharers[0] = name_of(project, &bodies[node->roots[i]]);
            script->sharers[1] = name_of(project, &bodies[root]);
        }
    }
    node->roots[node->root_count++] = root;
    return true;
}

void wolf_find_sharing(WolfProject *project)
{
    Node *nodes = HEAP_ARRAY(project->heap, Node, project->bodies.count);
    Indexes pending = {0};
    link_calls(project, nodes, &pending);
    spread_waits(project, nodes, &pending);
    for (uint32_t root = 0; root < project->bodies.count; root++) {
        if (is_parallel(&project->bodies.items[root]))
            VECTOR_PUSH(project->heap, &pending, root);
        while (pending.count) {
            uint32_t index = VECTOR_POP(&pending);
            WolfScript *script = project->bodies.items[index].script;
            if (script->waits && add_root(project, &nodes[index], script, root))
                VECTOR_EACH (const uint32_t, callee, &nodes[index].callees)
                    VECTOR_PUSH(project->heap, &pending, *callee);
        }
    }
}
