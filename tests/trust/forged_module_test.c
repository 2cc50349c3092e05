/* A module file need not come from a front end: it may call any built-in with any values, and overwrite the
 * variables that the dialect keeps for itself. Random bytes seldom get that far, so these modules are made on
 * purpose. PROGRAMS in the environment asks for a longer run. */
#include "ir/code/body.h"
#include "ir/code/image.h"
#include "ir/code/parts.h"
#include "tests/fuzz/targets.h"

#include <criterion/criterion.h>
#include <stdlib.h>

#define SELECTOR SLICE("which")

enum {
    FORGERIES = 400, /* in one module */
    KEPT_RESULTS = 3
};

typedef struct Forger {
    IrModule *module;
    IrBuilder builder;
    const Builtin *builtins;
    uint32_t builtin_count, own_variables;
    IrOperand results[KEPT_RESULTS]; /* so that what one built-in makes can be given to another */
    uint64_t random;
} Forger;

static uint32_t below(Forger *forger, size_t limit)
{
    forger->random = forger->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return limit ? (uint32_t)((forger->random >> 33) % limit) : 0;
}

static IrOperand some_integer(Forger *forger)
{
    static const int32_t edges[] = {
        -1,      -2,      -3,       16,         99,        100,           255,
        1000,    9999,    10000,    65536,      1100000,   1600005,       2000000,
        3000000, 9100000, 15000000, 1100000000, INT32_MAX, INT32_MIN + 1, INT32_MIN};
    return ir_integer(below(forger, 3) ? (int32_t)below(forger, 1 + below(forger, 12))
                                       : edges[below(forger, COUNT_OF(edges))]);
}

static IrOperand some_reference(Forger *forger)
{
    static const char *const texts[] = {
        "", "a", "$a", "Forged", "12", "(a*)", "%v1 %z1 %(", "\\s[0]\\cself[", "яあ"};
    uint32_t choice = below(forger, COUNT_OF(texts) + KEPT_RESULTS + 1);
    if (choice < COUNT_OF(texts))
        return ir_text(forger->module, slice_of(texts[choice]));
    choice -= COUNT_OF(texts);
    return choice < KEPT_RESULTS ? forger->results[choice] : ir_no_value();
}

static void overwrite_variable(Forger *forger)
{
    uint32_t index = below(forger, forger->own_variables);
    IrVariable variable = forger->module->variables.items[index];
    IrOperand place = ir_variable(forger->module, variable.name, variable.kind, variable.count);
    if (variable.kind == IR_VARIABLE_CELLS && variable.count)
        IR_EMIT(&forger->builder, IR_MOVE, ir_item(place, below(forger, variable.count)),
                some_integer(forger));
    else if (variable.kind == IR_VARIABLE_SLOTS && variable.count)
        IR_EMIT(&forger->builder, IR_MOVE, ir_item(place, below(forger, variable.count)),
                some_reference(forger));
    else if (variable.kind == IR_VARIABLE_TABLE)
        IR_EMIT(&forger->builder, IR_TABLE_SET, place, ir_integer((int32_t)below(forger, 8)),
                below(forger, 2) ? some_integer(forger) : some_reference(forger));
}

static void call_builtin(Forger *forger)
{
    const Builtin *builtin = &forger->builtins[below(forger, forger->builtin_count)];
    IrOperand arguments[UINT8_MAX];
    uint32_t spread = builtin->most_arguments - builtin->fewest_arguments + 1U;
    uint32_t count = builtin->fewest_arguments + below(forger, 1 + below(forger, spread < 32 ? spread : 32));
    uint32_t references = below(forger, 4);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = below(forger, 4) < references ? some_reference(forger) : some_integer(forger);
    const IrOperand *result = &forger->results[below(forger, KEPT_RESULTS)];
    ir_call(&forger->builder, ir_import(forger->module, builtin->name), result, 1, arguments, count);
}

static void forge_body(Forger *forger, IrOperand function)
{
    IrBuilder *builder = &forger->builder;
    /* A unit script may have statics, and no other variable. */
    bool is_unit = strcmp(forger->module->dialect, "cob") == 0;
    IrOperand selector =
        ir_variable(forger->module, SELECTOR, is_unit ? IR_VARIABLE_INSTANCE_CELLS : IR_VARIABLE_CELLS, 1);
    ir_function(forger->module, function)->code.count = 0;
    ir_begin(builder, forger->module, function);
    ir_command(builder, NO_POSITION);
    for (uint32_t i = 0; i < KEPT_RESULTS; i++)
        forger->results[i] =
            is_unit
                ? ir_new_reference(builder)
                : ir_item(ir_variable(forger->module, SLICE("kept results"), IR_VARIABLE_SLOTS, KEPT_RESULTS),
                          i);
    for (int32_t i = 0; i < FORGERIES; i++) {
        IrOperand next = ir_new_label(builder);
        IR_EMIT(builder, IR_JUMP_NOT_EQUAL, selector, ir_integer(i), next);
        if (forger->own_variables && below(forger, 4) == 0)
            overwrite_variable(forger);
        call_builtin(forger);
        if (below(forger, 2))
            call_builtin(forger);
        ir_bind(builder, next);
    }
    ir_end(builder);
}

/* Makes an outline a module again. The functions of its parts become its own. */
static void read_functions(IrModule *module)
{
    for (uint32_t i = 0; i < module->functions.count; i++) {
        IrFunction **function = &module->functions.items[i];
        if ((*function)->body.length) {
            *function = ir_read_body(module, i, (*function)->body, &(const char *){0});
            continue;
        }
        IrBuilder builder;
        *function = HEAP_NEW(module->heap, IrFunction);
        ir_begin(&builder, module, (IrOperand){.kind = IR_FUNCTION, .index = i});
        ir_end(&builder);
    }
    module->parts.count = 0;
}

/* The bundle's module, with a new body for its routine "Forged". */
static ModvmModule *forge_module(Playback *playback, uint64_t seed)
{
    Collected file = {.heap = playback->heap};
    ModvmModule *module = playback_compile(playback);
    cr_assert_not_null(module, "%s", buffer_finish(playback->heap, &playback->messages).bytes);
    modvm_module_save(NULL, module, playback_collect, &file);
    modvm_module_free(module);
    const IrModule *outline =
        ir_whole_outline(playback->heap, ir_open_image(playback->heap, first_image(file.bytes)));
    Forger forger = {.module = (IrModule *)outline, .random = seed};
    read_functions(forger.module);
    forger.builtins = dialect_named(slice_of(forger.module->dialect))->builtins;
    while (forger.builtins[forger.builtin_count].name)
        forger.builtin_count++;
    forger.own_variables = forger.module->variables.count;

    for (uint32_t i = 0; i < forger.module->functions.count; i++)
        if (slice_find(forger.module->functions.items[i]->name, SLICE("Forged")))
            forge_body(&forger, (IrOperand){.kind = IR_FUNCTION, .index = i});
    return load_image(playback, ir_write_image(playback->heap, forger.module));
}

static void select_forgery(ModvmVm *vm, const Dialect *dialect, int32_t number)
{
    const Vm *machine = runtime_model(vm, dialect)->vm;
    const MapEntry *shared = map_find(&machine->program->groups.items[0].variables, SELECTOR);
    ModvmValue value = modvm_integer(number);
    if (shared)
        machine->cells[((const StoreVariable *)shared->pointer)->first] = number;
    else
        cr_assert_eq(modvm_set(vm, "cob:which", &value), MODVM_OK);
}

/* Gives the number of the next forgery, for a new VM, once this one has no memory left. */
static int32_t run_forgeries(Playback *playback, const Dialect *dialect, ModvmVm *vm, const char *routine,
                             int32_t number)
{

    modvm_start(vm);
    for (ModvmStatus status = MODVM_OK; number < FORGERIES && status != MODVM_NO_MEMORY; number++) {
        select_forgery(vm, dialect, number);
        modvm_set_fuel(vm, 2000);
        status = modvm_request(vm, "call", routine);
        cr_assert_neq(status, MODVM_NOT_FOUND);
        modvm_cancel(vm);
        if (number % 8 == 0)
            modvm_advance(vm, 1);
        modvm_cancel(vm);
    }
    snapshot_parts(playback->heap, vm, &(Slice){0});
    playback_finish(playback, vm);
    return number;
}

static void try_forgeries(const char *text, const char *routine)
{
    const char *wanted = getenv("PROGRAMS");
    for (uint64_t seed = wanted ? strtoull(wanted, NULL, 10) : 12; seed > 0; seed--) {
        Heap *heap = heap_create(NULL, NULL, 0);
        Bundle bundle = bundle_parse(heap, slice_of(text));
        Playback *playback = playback_new(heap, &bundle);
        playback_set(playback, "max-memory", "2M");
        ModvmProgram *program = playback_link(playback, forge_module(playback, seed));
        cr_assert_not_null(program, "%s", buffer_finish(heap, &playback->messages).bytes);
        for (int32_t next = 0; next < FORGERIES;) {
            ModvmVm *vm = playback_new_vm(playback, program);
            cr_assert_not_null(vm);
            next = run_forgeries(playback, tools_dialect(program, 0), vm, routine, next);
            modvm_vm_free(vm);
        }
        cr_expect_null(playback->broken, "seed %d: %s", (int)seed, playback->broken);
        modvm_program_free(program);
        heap_destroy(heap);
    }
}

Test(forged_modules, erm)
{
    try_forgeries(
        "@@ a.erm\nZVSE2\n!#SN:M1/4/0/1 M2/4/1/1;\n!?PI;\n!!FU(Forged):P;\n!?FU(Forged);\n!!VRi^a^:S1;\n",
        "FU(Forged)");
}

Test(forged_modules, qsp)
{
    try_forgeries("@@ a.qsps\n# start\na[2] = 1\n$a['k'] = 'b'\nact 'a': a = 1\naddobj 'a'\n---\n"
                  "# Forged\na = 2\n---\n",
                  "Forged");
}

Test(forged_modules, wolf)
{
    try_forgeries("@@ a.wolf\n[COMMON_EVENT_TEXT_OUTPUT]\nCOMMON_ID=0\nCOMMON_NAME=Forged\nTRIGGER=32\n"
                  "[COMMAND_TEXT_START]\n■DB書込(可変)：可変DB[ \"a\":3:\"a\" ] (0::0) =  7\n"
                  "■文字列操作：S0 = \"\\v[0]\"\n[COMMAND_TEXT_END]\n",
                  "Forged");
}

Test(forged_modules, total_annihilation)
{
    try_forgeries("@@ a.bos\npiece base, gun;\nstatic-var which;\nCreate() { sleep 40; }\nForged() {}\n",
                  "Forged");
}

Test(forged_modules, spring)
{
    try_forgeries("@@ --engine spring\n@@ a.bos\npiece base, gun;\nstatic-var which;\nCreate() { sleep 40; "
                  "}\nForged() {}\n",
                  "Forged");
}
