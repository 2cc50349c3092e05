#include "tests/vm/rig.h"

#include "ir/base/text/text.h"
#include "ir/code/arithmetic.h"
#include "ir/code/body.h"
#include "ir/code/image.h"
#include "ir/code/print.h"
#include "ir/code/verify.h"
#include "vm/interpret.h"

void rig_describe(Heap *heap, Buffer *output, Value value)
{
    const Tuple *tuple = value_tuple(value);
    if (value_kind(value) == VALUE_INTEGER) {
        buffer_format(heap, output, "%d", value_integer(value));
    } else if (value_kind(value) == VALUE_STRING) {
        buffer_append(heap, output, SLICE("'"));
        text_append_units(heap, output, value_units(value));
        buffer_append(heap, output, SLICE("'"));
    } else if (tuple) {
        buffer_format(heap, output, "tuple%u", tuple->count);
    } else {
        buffer_append(heap, output, SLICE("-"));
    }
}

static BUILTIN(note)
{
    for (uint32_t i = 0; i < count; i++) {
        buffer_append(model->heap, &model->notes, model->notes.count ? SLICE(" ") : SLICE(""));
        rig_describe(model->heap, &model->notes, arguments[i]);
    }
    return integer_value(++model->note_count);
}

static BUILTIN(wait_once)
{
    vm_wait(model->vm);
    return count ? value_retain(arguments[0]) : NO_VALUE;
}

static BUILTIN(fail)
{
    return vm_fail(model->vm, "test", "failed with %d", count ? value_integer(arguments[0]) : 0);
}

static BUILTIN(unwind)
{
    note(model, arguments, count);
    return vm_unwind(model->vm);
}

static BUILTIN(make_tuple)
{
    return tuple_from_values(model->vm->heap, arguments, count);
}

static BUILTIN(poke)
{
    model->vm->cells[0] = wrapping_add(model->vm->cells[0], value_integer(arguments[0]));
    table_set(model->heap, vm_table(model->vm, 1), 0, integer_value(model->vm->cells[0]));
    return NO_VALUE;
}

static BUILTIN(expect_item)
{
    Value item = table_get(vm_table(model->vm, value_integer(arguments[0])), 0);
    if (value_integer(item) != value_integer(arguments[1]))
        buffer_append(model->heap, &model->notes, SLICE(" stale"));
    return NO_VALUE;
}

const Builtin rig_builtins[] = {{"poke", poke, 1, 1, IR_CHANGES_CELLS | IR_CHANGES_TABLES, NULL},
                                {"expect", expect_item, 2, 2, IR_READS_TABLES | IR_USES_MODEL, NULL},
                                {"note", note, 0, 255, IR_USES_MODEL, NULL},
                                {"wait", wait_once, 0, 1, IR_SUSPENDS, NULL},
                                {"fail", fail, 0, 1, IR_FAILS, NULL},
                                {"unwind", unwind, 0, 1, IR_USES_MODEL | IR_SUSPENDS, NULL},
                                {"tuple", make_tuple, 0, 9, IR_PURE, NULL},
                                {0}};

Rig rig_begin(void)
{
    Rig rig = {.heap = heap_create(NULL, NULL, 0)};
    rig.module = ir_module_create(rig.heap, "test");
    return rig;
}

void rig_end(Rig *rig)
{
    heap_destroy(rig->heap);
}

IrOperand rig_declare(Rig *rig, const char *name, Signature signature)
{
    IrOperand function = ir_add_function(rig->module, slice_of(name), NO_POSITION);
    IrRegisters *registers = ir_function(rig->module, function)->registers;
    registers[IR_CLASS_RAW] =
        (IrRegisters){.parameters = signature.raw_parameters, .results = signature.raw_results};
    registers[IR_CLASS_REFERENCE] =
        (IrRegisters){.parameters = signature.reference_parameters, .results = signature.reference_results};
    return function;
}

IrOperand rig_define(Rig *rig, const char *name, Signature signature)
{
    IrOperand function = rig_declare(rig, name, signature);
    ir_begin(&rig->builder, rig->module, function);
    return function;
}

Model *rig_load(Rig *rig, bool optimise)
{
    const char *fault = ir_verify(rig->module);
    cr_assert_null(fault, "%s", fault);
    const IrModule *outline = ir_open_image(rig->heap, ir_write_image(rig->heap, rig->module));
    cr_assert_not_null(outline);
    Program *program = program_create(rig->heap, optimise ? OPTIMISE_ALWAYS : OPTIMISE_NEVER, false);
    program_add_builtins(program, program_group(program, "test"), rig_builtins);
    fault = program_add_module(program, outline);
    cr_assert_null(fault, "%s", fault);
    Model *model = HEAP_NEW(rig->heap, Model);
    model->heap = rig->heap;
    model->vm = vm_create(rig->heap, program);
    model->vm->models[0] = model;
    for (uint32_t i = 0; optimise && i < outline->functions.count; i++) {
        const Body *body = vm_body(model->vm, program->codes.items[0]->routines[i], TIER_OPTIMISED);
        cr_assert_eq(body->tier, TIER_OPTIMISED);
        if (!ir_read_body(ir_draft(rig->heap, outline), i, body->image, &fault)) {
            Buffer text = {0};
            program_print(rig->heap, &text, program);
            cr_assert_fail("after the passes, f%u %s:\n%s", i, fault, buffer_finish(rig->heap, &text).bytes);
        }
    }
    return model;
}

Task *rig_start(Model *model, const char *routine, const Value *arguments, uint32_t count)
{
    return task_create(model->vm, code_find_routine(model->vm->program->codes.items[0], slice_of(routine)),
                       arguments, count);
}

const char *rig_notes(Model *model)
{
    return buffer_finish(model->heap, &model->notes).bytes;
}

void rig_expect_notes(Rig *rig, const char *expected)
{
    ir_end(&rig->builder);
    for (int optimise = 0; optimise < 2; optimise++) {
        Model *model = rig_load(rig, optimise);
        Task *task = rig_start(model, "main", NULL, 0);
        cr_expect_eq(task_run(task, UINT64_MAX), TASK_FINISHED);
        cr_expect_str_eq(rig_notes(model), expected, "at -O%d: %s", optimise, rig_notes(model));
        task_destroy(task);
    }
    rig_end(rig);
}

const char *rig_optimised_main(Rig *rig)
{
    ir_end(&rig->builder);
    const Code *code = rig_load(rig, true)->vm->program->codes.items[0];
    const Routine *routine = code_find_routine(code, SLICE("main"));
    IrModule *draft = ir_draft(rig->heap, code->module);
    Buffer text = {0};
    ir_print_code(
        rig->heap, &text, draft,
        ir_read_body(draft, routine->index, routine->bodies[TIER_OPTIMISED]->image, &(const char *){0}));
    return buffer_finish(rig->heap, &text).bytes;
}
