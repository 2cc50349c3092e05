/* Lowering a location when it is first needed. The material is a list of facts, then each text as its units
 * lie in memory; it is never stored. */
#include "frontend/qsp/catalogue.h"
#include "frontend/qsp/lower/lower.h"
#include "ir/code/parts.h"

typedef struct Supply {
    QspCatalogue catalogue;
    Limits limits;
    bool names_locals;
} Supply;

/* One walk writes the material and reads it. */
typedef struct Material {
    IrModule *module;
    Heap *heap;
    Writer *writer; /* NULL when reading */
    Reader reader;
    uint32_t next_text;
} Material;

static uint64_t walk_number(Material *material, uint64_t number)
{
    if (!material->writer)
        return read_unsigned(&material->reader);
    write_unsigned(material->writer, number);
    return number;
}

static Slice walk_bytes(Material *material, Slice bytes)
{
    if (material->writer)
        VECTOR_PUSH(material->module->heap, &material->module->material, bytes);
    return material->module->material.items[material->next_text++];
}

static void walk_text(Material *material, Units *text)
{
    if (!walk_number(material, text->length != 0))
        return;
    Slice bytes = walk_bytes(material, qsp_key(*text));
    *text = (Units){(const void *)bytes.bytes, bytes.length / sizeof *text->units};
}

static void walk_code(Material *material, QspCode *code)
{
    walk_text(material, &code->text);
    code->position = (Position)walk_number(material, code->position);
    code->first_line = (uint32_t)walk_number(material, code->first_line);
    if (walk_number(material, code->source != NULL) && !material->writer)
        code->source = sources_locate(&material->module->sources, code->position).source;
}

static void walk_listing(Material *material, QspListing *listing)
{
    QspLocation *location = &listing->location;
    walk_text(material, &location->name);
    walk_code(material, &location->description);
    walk_code(material, &location->code);
    location->position = (Position)walk_number(material, location->position);
    location->actions.count = (uint32_t)walk_number(material, location->actions.count);
    if (!material->writer && location->actions.count)
        location->actions.items = HEAP_ARRAY(material->heap, QspBaseAction, location->actions.count);
    VECTOR_EACH (QspBaseAction, action, &location->actions) {
        walk_text(material, &action->name);
        walk_text(material, &action->image);
        walk_code(material, &action->code);
        action->position = (Position)walk_number(material, action->position);
    }
    if (walk_number(material, listing->foreign.bytes != NULL))
        listing->foreign = walk_bytes(material, listing->foreign);
    listing->length = (uint32_t)walk_number(material, listing->length);
    listing->is_called = walk_number(material, listing->is_called);
    listing->first_function = (uint32_t)walk_number(material, listing->first_function);
}

static void walk_settings(Material *material, Supply *supply)
{
    supply->catalogue.kind = (QspUnitKind)walk_number(material, supply->catalogue.kind);
    supply->catalogue.legacy = walk_number(material, supply->catalogue.legacy);
    supply->limits.nesting = walk_number(material, supply->limits.nesting);
    supply->names_locals = walk_number(material, supply->names_locals);
}

void qsp_defer_lowering(Compilation *compilation, const QspCatalogue *catalogue)
{
    IrModule *module = compilation->module;
    Material material = {
        .module = module, .heap = compilation->heap, .writer = &(Writer){.heap = compilation->heap}};
    walk_bytes(&material, SLICE(""));
    walk_settings(&material, &(Supply){*catalogue, compilation->limits, module->names_locals});
    VECTOR_EACH (QspListing, listing, &catalogue->listings)
        walk_listing(&material, listing);
    module->material.items[0] = buffer_slice(&material.writer->buffer);
}

static Supply *read_material(IrModule *outline)
{
    Heap *heap = outline->heap;
    Material material = {outline, heap, NULL, {.data = outline->material.items[0]}, 1};
    Supply *supply = HEAP_NEW(heap, Supply);
    supply->catalogue = (QspCatalogue){.heap = heap, .module = outline};
    walk_settings(&material, supply);
    VECTOR_RESERVE(heap, &supply->catalogue.listings, outline->parts.count);
    for (uint32_t i = 0; i < outline->parts.count; i++) {
        QspListing listing = {0};
        walk_listing(&material, &listing);
        *qsp_list_location(&supply->catalogue, &listing.location, &(bool){false}) = listing;
    }
    return supply;
}

static void fix_number(const QspUnit *unit, const QspRoutine *routine, IrOperand function, uint32_t place)
{
    ir_function(unit->compilation->module, function)->number = routine->listing->first_function + place + 1;
}

/* The function that DESC calls. */
static void lower_description(QspUnit *unit, QspRoutine *routine)
{
    IrModule *module = unit->compilation->module;
    IrOperand function = ir_add_function(module, routine->name, routine->description->position);
    fix_number(unit, routine, function, QSP_DESCRIPTION_FUNCTION);
    ir_function(module, function)->registers[IR_CLASS_REFERENCE].results = 1;
    QspLowering lowering;
    qsp_begin_function(&lowering, unit, function);
    ir_command(&lowering.builder, routine->description->position);
    IrOperand text = qsp_lower_whole(&lowering, routine->description).operand;
    QSP_EMIT(&lowering, IR_RETURN, text);
    ir_end(&lowering.builder);
}

/* As in QSP_GAME_SECTION, for a location that is written as a function and needs no root to catch a GOTO. */
static void write_direct_entry(Writer *entry, const QspRoutine *routine)
{
    Heap *heap = entry->heap;
    Buffer parameters = {0};
    if (routine->counts_arguments)
        VECTOR_PUSH(heap, &parameters, QSP_ARGUMENT_COUNT);
    for (int references = 0; references < 2; references++)
        VECTOR_EACH (QspLocal *const, argument, &routine->arguments)
            if (((*argument)->type != QSP_NUMBER) == references)
                VECTOR_PUSH(heap, &parameters, (char)((*argument)->item * 4 + (int)(*argument)->type));
    write_unsigned(entry, routine->listing->first_function + QSP_DIRECT_FUNCTION + 1U);
    write_slice(entry, buffer_slice(&parameters));
}

/* Gives the part's data. */
static Slice lower_location(QspUnit *unit, QspRoutine *routine)
{
    VECTOR_EACH (QspRoutine *const, each, &unit->routines)
        qsp_analyse_routine(unit, *each);
    qsp_function_of(unit, routine, false);
    bool enters = unit->kind == QSP_UNIT_GAME && routine->direct && routine->result &&
                  !qsp_reach(unit, routine)->leaves;
    if (enters || (routine->direct && routine->is_called))
        qsp_function_of(unit, routine, true);
    if (routine->description)
        lower_description(unit, routine);
    Writer data = {.heap = unit->heap};
    if (enters) {
        write_direct_entry(&data, routine);
    } else {
        write_unsigned(&data, 0);
        write_slice(&data, SLICE(""));
    }
    if (qsp_merits_quick_function(unit, routine)) {
        fix_number(unit, routine, qsp_lower_quick_function(unit, routine), QSP_QUICK_FUNCTION);
        write_unsigned(&data, routine->listing->first_function + QSP_QUICK_FUNCTION + 1U);
    }
    qsp_lower_pending(unit);
    return buffer_slice(&data.buffer);
}

/* A location that cannot be lowered fails when it is entered or described. */
static void lower_refusal(QspUnit *unit, QspRoutine *routine, const Diagnostic *fault)
{
    IrModule *module = unit->compilation->module;
    for (int describes = 0; describes < 2; describes++) {
        IrOperand function = ir_add_function(module, routine->name, fault->position);
        fix_number(unit, routine, function, describes ? QSP_DESCRIPTION_FUNCTION : QSP_GENERAL_FUNCTION);
        ir_function(module, function)->registers[IR_CLASS_RAW].parameters = !describes;
        ir_function(module, function)->registers[IR_CLASS_REFERENCE].results = (uint32_t)describes;
        QspLowering lowering;
        qsp_begin_function(&lowering, unit, function);
        ir_command(&lowering.builder, fault->position);
        qsp_builtin_effect(&lowering, "refuse_nesting", IR_OPERANDS(ir_text(module, fault->message)));
        ir_end(&lowering.builder);
    }
}

Slice qsp_supply(IrSupplier *supplier, Heap *scratch, uint32_t part)
{
    IrModule *outline = supplier->outline;
    if (!supplier->state)
        supplier->state = read_material(outline);
    Supply *supply = supplier->state;
    Compilation compilation = {.heap = scratch,
                               .module = ir_module_create(scratch, outline->dialect),
                               .diagnostics.heap = scratch,
                               .limits = supply->limits};
    compilation.module->names_locals = supply->names_locals;
    QspUnit unit;
    QspRoutine *routine =
        qsp_read_location(&unit, &compilation, &supply->catalogue, &supply->catalogue.listings.items[part]);
    qsp_keep_summary(&unit, routine);
    Slice data = SLICE("");
    if (unit.too_deep) {
        const Diagnostic *fault = compilation.diagnostics.list.items;
        while (fault->severity != SEVERITY_ERROR)
            fault++;
        lower_refusal(&unit, routine, fault);
    } else {
        data = lower_location(&unit, routine);
    }
    return ir_write_part(scratch, outline, &outline->parts.items[part], compilation.module,
                         QSP_FIXED_FUNCTIONS, data);
}
