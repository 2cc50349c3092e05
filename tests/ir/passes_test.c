/* What each pass makes of a small function. */
#include "tests/vm/rig.h"

static void expect_code(Rig *rig, const char *expected)
{
    const char *code = rig_optimised_main(rig);
    cr_expect_str_eq(code, expected, "got:\n%s", code);
    rig_end(rig);
}

static IrOperand copy_of(IrBuilder *builder, IrOperand source)
{
    IrOperand copy = ir_new_raw(builder);
    IR_EMIT(builder, IR_MOVE, copy, source);
    return copy;
}

Test(passes, fold_constants_through_copies_and_drop_the_dead_arm)
{
    Rig rig = rig_begin();
    IrBuilder *builder = &rig.builder;
    rig_define(&rig, "main", (Signature){.raw_results = 1});
    IrOperand product = ir_binary(builder, IR_MULTIPLY, copy_of(builder, ir_integer(6)), ir_integer(7));
    IrOperand small = ir_new_label(builder);
    IR_EMIT(builder, IR_JUMP_LESS, product, ir_integer(50), small);
    RIG_NOTE(&rig, product);
    ir_bind(builder, small);
    IR_EMIT(builder, IR_RETURN, copy_of(builder, product));
    expect_code(&rig, "return 42\n");
}

Test(passes, test_a_loop_at_its_bottom_in_one_jump)
{
    Rig rig = rig_begin();
    IrBuilder *builder = &rig.builder;
    rig_define(&rig, "main", (Signature){.raw_parameters = 1});
    IrOperand counter = ir_register(IR_CLASS_RAW, 0);
    IrOperand top = ir_new_label(builder);
    IrOperand end = ir_new_label(builder);
    ir_bind(builder, top);
    ir_command(builder, NO_POSITION);
    IR_EMIT(builder, IR_JUMP_EQUAL, ir_binary(builder, IR_LESS, counter, ir_integer(9)), ir_integer(0), end);
    ir_command(builder, NO_POSITION);
    IR_EMIT(builder, IR_MOVE, counter, ir_binary(builder, IR_ADD, counter, ir_integer(2)));
    IR_EMIT(builder, IR_JUMP, top);
    ir_bind(builder, end);
    expect_code(&rig, "jump_greater_equal r0, 9, -> 3\n"
                      "r0 = add r0, 2\n"
                      "jump_less r0, 9, -> 1\n"
                      "return\n");
}

Test(passes, reuse_an_item_until_its_table_may_have_changed)
{
    Rig rig = rig_begin();
    IrBuilder *builder = &rig.builder;
    rig_define(&rig, "main", (Signature){.raw_parameters = 1, .raw_results = 1});
    IrOperand table = ir_variable(rig.module, SLICE("a"), IR_VARIABLE_TABLE, 1);
    IrOperand other = ir_variable(rig.module, SLICE("b"), IR_VARIABLE_TABLE, 1);
    IrOperand given = ir_register(IR_CLASS_RAW, 0);
    IR_EMIT(builder, IR_TABLE_SET, table, ir_integer(0), ir_integer(7));
    IR_EMIT(builder, IR_TABLE_SET, other, given, given);
    IR_EMIT(builder, IR_TABLE_SET, table, given, ir_binary(builder, IR_TABLE_GET, table, ir_integer(0)));
    IR_EMIT(builder, IR_RETURN, ir_binary(builder, IR_TABLE_GET, table, ir_integer(0)));
    expect_code(&rig, "table_set @a, 0, 7\n"
                      "table_set @b, r0, r0\n"
                      "table_set @a, r0, 7\n"
                      "r1 = table_get @a, 0\n"
                      "return r1\n");
}

Test(passes, keep_an_added_key_when_others_are_added)
{
    Rig rig = rig_begin();
    IrBuilder *builder = &rig.builder;
    rig_define(&rig, "main", (Signature){.raw_results = 1});
    IrOperand table = ir_variable(rig.module, SLICE("a"), IR_VARIABLE_TABLE, 1);
    IrOperand key = ir_text(rig.module, SLICE("x"));
    ir_binary(builder, IR_KEY_FIND, table, key);
    ir_binary(builder, IR_KEY_ADD, table, key);
    ir_binary(builder, IR_KEY_ADD, table, ir_text(rig.module, SLICE("y")));
    IR_EMIT(builder, IR_RETURN, ir_binary(builder, IR_KEY_ADD, table, key));
    expect_code(&rig, "r0 = key_add @a, \"x\"\n"
                      "r1 = key_add @a, \"y\"\n"
                      "return r0\n");
}

Test(passes, drop_a_test_whose_arm_was_dead)
{
    Rig rig = rig_begin();
    IrBuilder *builder = &rig.builder;
    rig_define(&rig, "main", (Signature){.raw_parameters = 1});
    IrOperand given = ir_register(IR_CLASS_RAW, 0);
    IrOperand end = ir_new_label(builder);
    IR_EMIT(builder, IR_JUMP_LESS, given, ir_integer(9), end);
    ir_binary(builder, IR_ADD, given, given);
    ir_bind(builder, end);
    expect_code(&rig, "return\n");
}

Test(passes, inline_a_leaf_and_reuse_registers)
{
    Rig rig = rig_begin();
    IrBuilder *builder = &rig.builder;
    IrOperand square = rig_define(&rig, "square", (Signature){.raw_parameters = 1, .raw_results = 1});
    IrOperand parameter = ir_register(IR_CLASS_RAW, 0);
    IR_EMIT(builder, IR_RETURN, ir_binary(builder, IR_MULTIPLY, parameter, parameter));
    ir_end(builder);
    rig_define(&rig, "main", (Signature){.raw_parameters = 1, .raw_results = 1});
    IrOperand once = ir_new_raw(builder);
    IrOperand twice = ir_new_raw(builder);
    ir_call(builder, square, &once, 1, &parameter, 1);
    ir_call(builder, square, &twice, 1, &once, 1);
    IR_EMIT(builder, IR_RETURN, twice);
    expect_code(&rig, "r1 = multiply r0, r0\n"
                      "r1 = multiply r1, r1\n"
                      "return r1\n");
}

/* do { gold += amount; SOMETHING } while (gold < 1000), where gold is the first item of a table. */
static void define_saving(Rig *rig, const char *builtin)
{
    IrBuilder *builder = &rig->builder;
    rig_define(rig, "main", (Signature){.raw_parameters = 1});
    IrOperand gold = ir_variable(rig->module, SLICE("GOLD"), IR_VARIABLE_TABLE, 1);
    IrOperand top = ir_new_label(builder);
    ir_bind(builder, top);
    ir_command(builder, NO_POSITION);
    IrOperand sum = ir_binary(builder, IR_ADD, ir_binary(builder, IR_TABLE_GET, gold, ir_integer(0)),
                              ir_register(IR_CLASS_RAW, 0));
    IR_EMIT(builder, IR_TABLE_SET, gold, ir_integer(0), sum);
    if (builtin)
        ir_call(builder, ir_import(rig->module, builtin), NULL, 0, IR_OPERANDS(ir_integer(1)));
    IR_EMIT(builder, IR_JUMP_LESS, ir_binary(builder, IR_TABLE_GET, gold, ir_integer(0)), ir_integer(1000),
            top);
}

Test(passes, keep_an_item_in_a_register_with_a_way_back_in)
{
    Rig rig = rig_begin();
    define_saving(&rig, NULL);
    expect_code(&rig, "r1 = table_get @GOLD, 0\n"
                      "pause -> 6\n"
                      "r1 = add r1, r0\n"
                      "table_set @GOLD, 0, r1\n"
                      "jump_less r1, 1000, -> 1\n"
                      "return\n"
                      "r1 = table_get @GOLD, 0\n"
                      "jump -> 1\n");
}

Test(passes, a_loop_sees_what_a_host_wrote_while_it_was_stopped)
{
    for (int64_t fuel = 0; fuel < 24; fuel++) {
        Rig rig = rig_begin();
        define_saving(&rig, fuel % 2 ? "note" : NULL);
        ir_end(&rig.builder);
        Model *model = rig_load(&rig, true);
        Task *task = rig_start(model, "main", (Value[]){integer_value(0)}, 1);
        vm_set_fuel(model->vm, fuel);
        cr_expect_eq(task_run(task, UINT64_MAX), TASK_READY);
        table_set(rig.heap, vm_table(model->vm, 1), 0, integer_value(5000));
        vm_set_fuel(model->vm, 100);
        cr_expect_eq(task_run(task, UINT64_MAX), TASK_FINISHED);
        cr_expect_eq(table_get(vm_table(model->vm, 1), 0), integer_value(5000));
        rig_end(&rig);
    }
}

Test(passes, read_an_item_again_only_after_a_built_in_that_may_write_it)
{
    Rig rig = rig_begin();
    define_saving(&rig, "note");
    cr_expect_not_null(strstr(rig_optimised_main(&rig), "builtin note, 1\npause -> 10\njump_less r1"));
    rig_end(&rig);
    rig = rig_begin();
    define_saving(&rig, "poke");
    cr_expect_not_null(strstr(rig_optimised_main(&rig), "builtin poke, 1\nr1 = table_get @GOLD, 0\n"));
    rig_end(&rig);
}

Test(passes, move_a_callee_s_early_exit_to_its_call)
{
    Rig rig = rig_begin();
    IrBuilder *builder = &rig.builder;
    IrOperand parameter = ir_register(IR_CLASS_RAW, 0);
    IrOperand callee = rig_define(&rig, "long", (Signature){.raw_parameters = 1});
    IrOperand end = ir_new_label(builder);
    IR_EMIT(builder, IR_JUMP_LESS, parameter, ir_integer(2), end);
    for (int i = 0; i < 30; i++)
        ir_call(builder, parameter, NULL, 0, NULL, 0);
    ir_bind(builder, end);
    ir_end(builder);
    rig_define(&rig, "main", (Signature){.raw_parameters = 1});
    ir_call(builder, callee, NULL, 0, &parameter, 1);
    expect_code(&rig, "jump_greater_equal r0, 2, -> 2\n"
                      "return\n"
                      "call f0:long, r0\n"
                      "return\n");
}

Test(passes, do_not_carry_a_cell_across_a_call)
{
    Rig rig = rig_begin();
    IrOperand cell = ir_variable(rig.module, SLICE("cell"), IR_VARIABLE_CELLS, 1);
    rig_define(&rig, "main", (Signature){.raw_results = 1});
    IrOperand before = copy_of(&rig.builder, cell);
    RIG_NOTE(&rig, before);
    IR_EMIT(&rig.builder, IR_RETURN, before);
    expect_code(&rig, "r0 = move @cell\n"
                      "builtin note, @cell\n"
                      "return r0\n");
}

Test(passes, look_a_text_up_once_in_place_of_a_chain_of_tests)
{
    Rig rig = rig_begin();
    rig_define(&rig, "main", (Signature){.reference_parameters = 1, .raw_results = 1});
    for (int32_t i = 0; i < 5; i++) {
        IrOperand next = ir_new_label(&rig.builder);
        IR_EMIT(&rig.builder, IR_JUMP_OTHER_TEXT, ir_register(IR_CLASS_REFERENCE, 0),
                ir_text(rig.module, (Slice){&"abcde"[i], 1}), next);
        IR_EMIT(&rig.builder, IR_RETURN, ir_integer(i));
        ir_bind(&rig.builder, next);
    }
    cr_expect(slice_starts_with(slice_of(rig_optimised_main(&rig)), SLICE("switch p0, ")));
    rig_end(&rig);
}

Test(passes, let_go_of_a_string_that_is_appended_to)
{
    Rig rig = rig_begin();
    IrBuilder *builder = &rig.builder;
    IrOperand table = ir_variable(rig.module, SLICE("log"), IR_VARIABLE_TABLE, 1);
    rig_define(&rig, "main", (Signature){0});
    IrOperand text = ir_new_reference(builder);
    IrOperand length = ir_new_raw(builder);
    IR_EMIT(builder, IR_TABLE_GET_TEXT, text, table, ir_integer(0));
    IR_EMIT(builder, IR_TEXT_LENGTH, length, text);
    IR_EMIT(builder, IR_TABLE_APPEND, table, ir_integer(0), length);
    expect_code(&rig, "p0 = table_get_text @log, 0\n"
                      "r0 = text_length p0\n"
                      "p0 = move nothing\n"
                      "table_append @log, 0, r0\n"
                      "return\n");
}
