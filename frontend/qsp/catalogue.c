/* Locations by name, and what one location may know of another. */
#include "frontend/qsp/catalogue.h"

QspListing *qsp_list_location(QspCatalogue *catalogue, const QspLocation *location, bool *added)
{
    Heap *heap = catalogue->heap;
    Units key = qsp_fold(heap, location->name);
    uint32_t index = map_index(&catalogue->names, map_add(heap, &catalogue->names, qsp_key(key), added));
    qsp_free_folded(heap, key);
    if (*added)
        VECTOR_PUSH(heap, &catalogue->listings, (QspListing){.location = *location, .is_called = true});
    return &catalogue->listings.items[index];
}

QspListing *qsp_find_listing(const QspCatalogue *catalogue, Heap *scratch, Units name)
{
    Units key = qsp_fold(scratch, qsp_trim(name));
    const MapEntry *entry = map_find(&catalogue->names, qsp_key(key));
    qsp_free_folded(scratch, key);
    return entry ? &catalogue->listings.items[map_index(&catalogue->names, entry)] : NULL;
}

static QspRoutine routine_of(Heap *heap, QspListing *listing)
{
    const QspLocation *location = &listing->location;
    return (QspRoutine){.kind = QSP_LOCATION,
                        .name = qsp_to_utf8(heap, location->name),
                        .position = location->position,
                        .location = location,
                        .listing = listing,
                        .code = location->code,
                        .foreign = listing->foreign,
                        .is_called = listing->is_called};
}

static QspRoutine *summary_of(const QspCatalogue *catalogue, QspListing *listing)
{
    if (!listing->summary) {
        QspRoutine summary = routine_of(catalogue->heap, listing);
        summary.is_elsewhere = true;
        listing->summary = heap_copy(catalogue->heap, &summary, sizeof summary);
    }
    return listing->summary;
}

QspRoutine *qsp_find_location(QspUnit *unit, Units name)
{
    QspListing *listing = unit->catalogue ? qsp_find_listing(unit->catalogue, unit->heap, name) : NULL;
    return listing ? summary_of(unit->catalogue, listing) : NULL;
}

void qsp_parse_and_summarise(QspUnit *unit)
{
    qsp_parse(unit);
    for (uint32_t i = 0; i < unit->routines.count && !unit->too_deep; i++)
        qsp_summarise(unit, unit->routines.items[i]);
}

QspRoutine *qsp_read_location(QspUnit *unit, Compilation *compilation, QspCatalogue *catalogue,
                              QspListing *listing)
{
    qsp_show_sources(catalogue->module, &listing->location);
    qsp_unit_begin(unit, compilation, catalogue->kind, catalogue->legacy);
    unit->catalogue = catalogue;
    QspRoutine *routine = qsp_add_routine(unit, QSP_LOCATION, SLICE(""), listing->location.code);
    *routine = routine_of(unit->heap, listing);
    qsp_parse_and_summarise(unit);
    return routine;
}

static QspLocal *copy_local(Heap *heap, const QspLocal *local)
{
    QspLocal copy = {.type = local->type, .special = true, .item = local->item};
    return heap_copy(heap, &copy, sizeof copy);
}

/* `summary` has all that is known without parsing. It changes at once, as memory may run out. */
static void copy_summary(Heap *heap, QspRoutine *summary, const QspRoutine *routine)
{
    QspRoutine copy = *summary;
    copy.summarised = true;
    copy.own_reach = routine->own_reach;
    copy.direct = routine->direct && routine->is_called;
    copy.counts_arguments = routine->counts_arguments;
    copy.writes_arguments = routine->writes_arguments;
    copy.may_omit_result = routine->may_omit_result;
    copy.result = routine->result ? copy_local(heap, routine->result) : NULL;
    VECTOR_EACH (QspLocal *const, argument, &routine->arguments)
        VECTOR_PUSH(heap, &copy.arguments, copy_local(heap, *argument));
    VECTOR_EACH (QspRoutine *const, each, &routine->callees) {
        QspRoutine *callee = *each;
        if (!callee->is_elsewhere) {
            callee = HEAP_NEW(heap, QspRoutine);
            *callee = (QspRoutine){.kind = (*each)->kind, .code.text.length = (*each)->code.text.length};
            copy_summary(heap, callee, *each);
        }
        VECTOR_PUSH(heap, &copy.callees, callee);
    }
    *summary = copy;
}

void qsp_keep_summary(QspUnit *unit, const QspRoutine *routine)
{
    QspRoutine *summary = summary_of(unit->catalogue, routine->listing);
    if (!summary->summarised)
        copy_summary(unit->catalogue->heap, summary,
                     unit->too_deep ? &(QspRoutine){.own_reach = qsp_any_reach} : routine);
}

void qsp_summarise_elsewhere(QspUnit *unit, QspRoutine *summary)
{
    Compilation outer = *unit->compilation;
    outer.heap = heap_create_child(unit->heap);
    Compilation scratch = compilation_scratch(&outer);
    QspUnit own;
    qsp_keep_summary(&own, qsp_read_location(&own, &scratch, unit->catalogue, summary->listing));
    heap_destroy(outer.heap);
}
