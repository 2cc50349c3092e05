/* Where JUMP leads. It searches the innermost running block from its top, nested lines included, and then
 * each block around that one. */
#include "frontend/qsp/catalogue.h"

QspLabel *qsp_add_label(Heap *heap, QspLabels *labels, Units name)
{
    MapEntry *entry = map_add(heap, &labels->names, qsp_key(name), NULL);
    if (!entry->pointer)
        entry->pointer = HEAP_NEW(heap, Indexes);
    Indexes *namesakes = entry->pointer;
    VECTOR_PUSH(heap, namesakes, labels->all.count);
    QspLabel *label = HEAP_NEW(heap, QspLabel);
    label->name = map_index(&labels->names, entry);
    label->text = name;
    VECTOR_PUSH(heap, &labels->all, label);
    return label;
}

static QspLabel *first_within(const QspLabels *labels, const Indexes *namesakes, const QspBlock *block)
{
    uint32_t low = 0;
    for (uint32_t high = namesakes->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (namesakes->items[middle] < block->first_label)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < namesakes->count && namesakes->items[low] < block->end_label;
    return found ? labels->all.items[namesakes->items[low]] : NULL;
}

QspLabel *qsp_find_label(const QspLabels *labels, Units name, const QspBlock *block)
{
    const MapEntry *entry = map_find(&labels->names, qsp_key(name));
    return entry ? first_within(labels, entry->pointer, block) : NULL;
}

static void report_missing(QspUnit *unit, const QspRoutine *routine, const QspStatement *jump, Units name)
{
    Suggestion suggestion = {.typed = qsp_to_utf8(unit->heap, name)};
    const QspBlock *body = routine->body;
    bool suggests = qsp_may_suggest(unit->catalogue);
    for (uint32_t i = body->first_label; suggests && i < body->end_label; i++)
        suggestion_offer(&suggestion, qsp_to_utf8(unit->heap, routine->labels->all.items[i]->text));
    static const char *const places[] = {"location", "action", "piece of code"};
    diagnose_span(&unit->compilation->diagnostics, SEVERITY_TRAP, "qsp-unknown-label",
                  qsp_name_span(unit, jump->position, jump->value->text),
                  "there is no label '%s' in this %s%s", qsp_excerpt(unit->heap, jump->value->text),
                  places[routine->kind], suggestion_text(unit->heap, &suggestion));
}

static bool encloses(const QspBlock *outer, const QspBlock *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}

static void note_crossing(const QspStatement *jump, const QspLabel *label)
{
    QspBlock *block = label->block;
    uint32_t first = jump->order < label->order ? jump->order : label->order;
    uint32_t last = jump->order < label->order ? label->order : jump->order;
    if (!block->last_crossed || first < block->first_crossed)
        block->first_crossed = first;
    if (last > block->last_crossed)
        block->last_crossed = last;
}

static void resolve(QspUnit *unit, QspRoutine *routine, QspStatement *jump)
{
    Units name = qsp_fold(unit->heap, qsp_trim(jump->value->text));
    if (!name.length)
        return;
    if (!qsp_find_label(routine->labels, name, routine->body)) {
        report_missing(unit, routine, jump, name);
        return;
    }
    for (const QspBlock *block = jump->block; !jump->label; block = block->parent)
        if (!block->unsearched)
            jump->label = qsp_find_label(routine->labels, name, block);
    routine->tangled |= !encloses(jump->label->block, jump->block);
    note_crossing(jump, jump->label);
}

void qsp_resolve_jumps(QspUnit *unit, QspRoutine *routine)
{
    VECTOR_EACH (QspStatement *, jump, &routine->jumps) {
        if ((*jump)->value->kind == QSP_LITERAL_TEXT)
            resolve(unit, routine, *jump);
        else
            routine->tangled = true;
    }
}
