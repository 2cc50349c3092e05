/* DB操作. */
#include "frontend/wolf/lower/lower.h"

static const char *const level_nouns[] = {"type", "row", "field"};

static bool is_special(const WolfCommand *command, WolfLevel level, int32_t special)
{
    return !wolf_is_named(command, level) && wolf_number(command, level) == special;
}

static void report_name(WolfLowering *lowering, int32_t type, WolfLevel level, Slice name)
{
    WolfProject *project = lowering->project;
    int32_t database = BITS(WOLF_CELL_DATABASE);
    const char *near = wolf_suggest_name(project, database, type, level, name);
    if (level == WOLF_TYPE_LEVEL)
        wolf_fault_of(lowering, name, WOLF_FAULT_UNKNOWN_NAME, "the %s database has no type '%.*s'%s",
                      wolf_database_noun(database), SLICE_FORMAT(name), near);
    else
        wolf_fault_of(lowering, name, WOLF_FAULT_UNKNOWN_NAME, "the type '%.*s' has no %s '%.*s'%s",
                      SLICE_FORMAT(wolf_type(&project->game, database, type)->name), level_nouns[level],
                      SLICE_FORMAT(name), near);
}

/* Whether a script may change the names of a type's rows. */
static bool has_live_names(const WolfProject *project, const WolfType *type)
{
    return type->name_database == WOLF_CHANGEABLE && project->renamed[type->name_type] &&
           wolf_naming_field(wolf_type(&project->game, type->name_database, type->name_type)) != WOLF_NONE;
}

/* A name whose number is known only as the game runs. What is found is noted for the next time. */
static IrOperand look_up(WolfLowering *lowering, IrOperand type, WolfLevel level, Slice name, bool required)
{
    Heap *heap = lowering->project->heap;
    IrBuilder *builder = lowering->builder;
    int32_t database = BITS(WOLF_CELL_DATABASE);
    char letter = WOLF_DATABASE_LETTERS[database];
    IrOperand index = ir_new_raw(builder);
    const IrOperand arguments[] = {ir_integer(database), ir_integer((int32_t)level), type,
                                   ir_text(lowering->module, name), ir_integer(required)};
    bool of_row = level == WOLF_ROW_LEVEL;
    if (!lowering->project->game.databases[database].loaded || (of_row && type.kind != IR_INTEGER))
        return wolf_builtin(lowering, index, "find-name", arguments, COUNT_OF(arguments));
    IrOperand table = of_row ? wolf_table(lowering, WOLF_ROWS_MET, SLICE(""))
                             : wolf_table(lowering, slice_format(heap, WOLF_FIELDS_MET, letter).bytes, name);
    IrOperand key = of_row ? ir_text(lowering->module, slice_format(heap, "%c%d %.*s", letter, type.value,
                                                                    (int)name.length, name.bytes))
                           : type;
    IrOperand miss = ir_new_label(builder);
    IrOperand known =
        ir_binary(builder, IR_TABLE_GET, table, of_row ? ir_binary(builder, IR_KEY_FIND, table, key) : key);
    EMIT(IR_SUBTRACT, index, known, ir_integer(1));
    EMIT(IR_JUMP_EQUAL, known, ir_integer(0), miss);
    IrOperand back = wolf_begin_cold(lowering, miss);
    wolf_builtin(lowering, index, "find-name", arguments, COUNT_OF(arguments));
    EMIT(IR_JUMP_LESS, index, ir_integer(0), back);
    IrOperand item = of_row ? ir_binary(builder, IR_KEY_ADD, table, key) : key;
    EMIT(IR_TABLE_SET, table, item, ir_binary(builder, IR_ADD, index, ir_integer(1)));
    wolf_end_cold(lowering, back);
    return index;
}

/* The number of a name. Unless it is `required`, one that is not there gives -1. */
static IrOperand lower_name(WolfLowering *lowering, IrOperand type_number, WolfLevel level, bool required)
{
    WolfProject *project = lowering->project;
    int32_t database = BITS(WOLF_CELL_DATABASE);
    Slice name = wolf_string(lowering->command, 1 + level);
    if (database != WOLF_CHANGEABLE && !project->game.databases[database].loaded)
        return ir_integer(0);
    const WolfType *type =
        type_number.kind == IR_INTEGER ? wolf_type(&project->game, database, type_number.value) : NULL;
    if (level == WOLF_TYPE_LEVEL || type) {
        int32_t found = wolf_find_name(project, database, type_number.value, level, name);
        bool live = level == WOLF_ROW_LEVEL && has_live_names(project, type);
        if (!live && found == WOLF_NONE && required)
            report_name(lowering, type_number.value, level, name);
        if (!live)
            return ir_integer(found);
        if (found != WOLF_NONE)
            name = wolf_row_names(&project->game, type)->items[found];
    }
    return look_up(lowering, type_number, level, name, required);
}

static IrOperand lower_index(WolfLowering *lowering, IrOperand type, WolfLevel level)
{
    if (!wolf_is_named(lowering->command, level))
        return wolf_operand(lowering, level);
    /* After a type that is not there, one fault is enough. */
    return wolf_is_constant(type, WOLF_NONE) ? type : lower_name(lowering, type, level, true);
}

static IrOperand lower_type(WolfLowering *lowering)
{
    WolfProject *project = lowering->project;
    IrOperand type = lower_index(lowering, ir_integer(0), WOLF_TYPE_LEVEL);
    const WolfType *found = wolf_type(&project->game, WOLF_CHANGEABLE, type.value);
    if (BITS(WOLF_CELL_DATABASE) != WOLF_CHANGEABLE || type.kind != IR_INTEGER || !found || found->declared)
        return type;
    if (!found->written)
        wolf_warn(lowering, "wolf-missing-database",
                  "this type of the changeable database is not among the files and nothing writes to it, so "
                  "this reads 0 or an empty string; add CDataBase.Auto.txt");
    else if (project->game.databases[WOLF_CHANGEABLE].loaded)
        wolf_warn(lowering, "wolf-missing-database",
                  "the changeable database has no type '%.*s'; one is made for this run",
                  SLICE_FORMAT(found->name));
    return type;
}

static WolfVariable lower_cell(WolfLowering *lowering)
{
    IrOperand cell[3] = {lower_type(lowering)};
    cell[WOLF_ROW_LEVEL] = lower_index(lowering, cell[0], WOLF_ROW_LEVEL);
    cell[WOLF_FIELD_LEVEL] = lower_index(lowering, cell[0], WOLF_FIELD_LEVEL);
    return wolf_variable_in_cell(lowering, BITS(WOLF_CELL_DATABASE), cell);
}

static IrOperand lower_count(WolfLowering *lowering, WolfLevel level)
{
    int32_t database = BITS(WOLF_CELL_DATABASE);
    IrOperand number = lower_type(lowering);
    const WolfType *type =
        number.kind == IR_INTEGER ? wolf_type(&lowering->project->game, database, number.value) : NULL;
    if (type && type->declared && level == WOLF_FIELD_LEVEL)
        return ir_integer((int32_t)type->fields.count);
    if (type && type->declared && database != WOLF_CHANGEABLE)
        return ir_integer(type->row_count);
    return NUMBER_FROM("count", ir_integer(database), ir_integer((int32_t)level), number);
}

/* A count, a name or a name's number; or nothing, if the command asks for none of them. */
static IrOperand lower_question(WolfLowering *lowering)
{
    const WolfCommand *command = lowering->command;
    IrOperand database = ir_integer(BITS(WOLF_CELL_DATABASE));
    for (WolfLevel level = WOLF_ROW_LEVEL; level <= WOLF_FIELD_LEVEL; level++)
        if (is_special(command, level, WOLF_ASK_COUNT))
            return lower_count(lowering, level);
    bool no_row = is_special(command, WOLF_ROW_LEVEL, WOLF_ASK_NAME);
    bool no_field = is_special(command, WOLF_FIELD_LEVEL, WOLF_ASK_NAME);
    if (!no_row && !no_field)
        return (IrOperand){0};
    WolfLevel level = no_row && no_field ? WOLF_TYPE_LEVEL : no_field ? WOLF_ROW_LEVEL : WOLF_FIELD_LEVEL;
    IrOperand type =
        level == WOLF_TYPE_LEVEL && wolf_is_named(command, level) ? ir_integer(0) : lower_type(lowering);
    if (wolf_is_named(command, level))
        return lower_name(lowering, type, level, false);
    return VALUE_FROM("name", database, ir_integer((int32_t)level), type, wolf_operand(lowering, level));
}

/* target OP= value, where either side may be a string. */
static void transfer(WolfLowering *lowering, const WolfVariable *target, IrOperand value, bool is_text)
{
    int32_t assignment = BITS(WOLF_CELL_ASSIGNMENT);
    if (assignment == WOLF_ASSIGN_ADD && (target->is_text || (is_text && !target->is_number)))
        wolf_append(lowering, target, (WolfParts){&value, 1, 1});
    else if (assignment == WOLF_ASSIGN || target->is_text)
        wolf_write(lowering, target, value);
    else
        wolf_assign(lowering, target, assignment, wolf_as_number(lowering, value), WOLF_SATURATION);
}

static void read_cell(WolfLowering *lowering, const WolfVariable *target, WolfVariable cell)
{
    IrOperand value;
    if (target->is_number && BITS(WOLF_CELL_ASSIGNMENT) == WOLF_ASSIGN) {
        value = wolf_destination(lowering, target);
        wolf_read_into(lowering, &cell, value);
    } else if (target->storage == WOLF_IN_STORE && target->is_text &&
               BITS(WOLF_CELL_ASSIGNMENT) != WOLF_ASSIGN_ADD) {
        value = target->operand;
        wolf_read_string_into(lowering, &cell, value);
    } else {
        value = (target->is_text     ? wolf_read_string
                 : target->is_number ? wolf_read_number
                                     : wolf_read_value)(lowering, &cell);
    }
    transfer(lowering, target, value, cell.is_text);
}

static void lower_read(WolfLowering *lowering)
{
    WolfVariable target = wolf_variable(lowering, WOLF_CELL_VALUE, BITS(WOLF_CELL_INDIRECT));
    IrOperand value = lower_question(lowering);
    if (value.kind != IR_ABSENT) {
        transfer(lowering, &target, value, ir_is_reference(value));
        return;
    }
    read_cell(lowering, &target, lower_cell(lowering));
}

static void lower_write(WolfLowering *lowering, WolfVariable cell)
{
    const WolfCommand *command = lowering->command;
    if (BITS(WOLF_CELL_TEXT)) {
        transfer(lowering, &cell, wolf_template(lowering, wolf_string(command, 0), WOLF_TO_STORE), true);
    } else if (wolf_is_literal(command, WOLF_CELL_VALUE) && !BITS(WOLF_CELL_INDIRECT)) {
        int32_t number = wolf_number(command, WOLF_CELL_VALUE);
        Slice digits = command->from_text ? wolf_string(command, 0)
                                          : slice_format(lowering->project->heap, "%d", number);
        transfer(lowering, &cell, cell.is_text ? ir_text(lowering->module, digits) : ir_integer(number),
                 false);
    } else {
        WolfVariable source = wolf_variable(lowering, WOLF_CELL_VALUE, BITS(WOLF_CELL_INDIRECT));
        transfer(lowering, &cell, (cell.is_number ? wolf_read_number : wolf_read_value)(lowering, &source),
                 source.is_text);
    }
}

static void lower_rows(WolfLowering *lowering)
{
    const WolfCommand *command = lowering->command;
    IrOperand type = lower_type(lowering);
    if (is_special(command, WOLF_ROW_LEVEL, WOLF_CLEAR)) {
        DO("clear-rows", type);
        return;
    }
    IrOperand row = lower_index(lowering, type, WOLF_ROW_LEVEL);
    if (command->code == WOLF_DATABASE)
        DO("clear-rows", type, row);
    else if (command->code == WOLF_SORT_ROWS)
        DO("sort-rows", type, row, wolf_operand(lowering, WOLF_CELL_VALUE),
           lower_index(lowering, type, WOLF_FIELD_LEVEL), ir_integer(BITS(WOLF_CELL_DESCENDING)));
    else
        DO(command->code == WOLF_INSERT_ROWS   ? "insert-rows"
           : command->code == WOLF_REMOVE_ROWS ? "remove-rows"
                                               : "copy-row",
           type, row, wolf_operand(lowering, WOLF_CELL_VALUE));
}

/* ---- XY配列 ---- */

static void lower_array_read(WolfLowering *lowering, IrOperand array)
{
    const WolfCommand *command = lowering->command;
    WolfVariable target = wolf_variable(lowering, WOLF_CELL_VALUE, BITS(WOLF_CELL_INDIRECT));
    bool of_y = is_special(command, WOLF_FIELD_LEVEL, WOLF_ASK_COUNT);
    if (of_y || is_special(command, WOLF_ROW_LEVEL, WOLF_ASK_COUNT)) {
        transfer(lowering, &target, NUMBER_FROM("array-size", array, ir_integer(of_y)), false);
        return;
    }
    IrOperand cell[3] = {array, wolf_operand(lowering, WOLF_ROW_LEVEL)};
    cell[WOLF_FIELD_LEVEL] = wolf_operand(lowering, WOLF_FIELD_LEVEL);
    read_cell(lowering, &target, wolf_variable_in_array(cell));
}

static void lower_array(WolfLowering *lowering)
{
    const WolfCommand *command = lowering->command;
    if (wolf_is_named(command, WOLF_ROW_LEVEL) || wolf_is_named(command, WOLF_FIELD_LEVEL)) {
        wolf_fault(lowering, WOLF_FAULT_OPERAND, "an XY array's X and Y are numbers or variables, not names");
        return;
    }
    IrOperand array = wolf_is_named(command, WOLF_TYPE_LEVEL)
                          ? ir_text(lowering->module, wolf_string(command, 1 + WOLF_TYPE_LEVEL))
                          : wolf_operand(lowering, WOLF_TYPE_LEVEL);
    if (BITS(WOLF_CELL_READ)) {
        lower_array_read(lowering, array);
        return;
    }
    IrOperand x = wolf_operand(lowering, WOLF_ROW_LEVEL);
    IrOperand y = wolf_operand(lowering, WOLF_FIELD_LEVEL);
    if (command->code != WOLF_DATABASE)
        DO(BITS(WOLF_CELL_IN_COLUMN) ? "edit-array-column" : "edit-array", array, x, y,
           ir_integer(command->code - WOLF_INSERT_ROWS), wolf_operand(lowering, WOLF_CELL_VALUE),
           ir_integer(BITS(WOLF_CELL_DESCENDING)));
    else if (is_special(command, WOLF_ROW_LEVEL, WOLF_CLEAR))
        DO("delete-array", array);
    else if (is_special(command, WOLF_FIELD_LEVEL, WOLF_CLEAR))
        DO("clear-array-column", array, x);
    else
        lower_write(lowering, wolf_variable_in_array((IrOperand[]){array, x, y}));
}

void wolf_lower_database(WolfLowering *lowering)
{
    const WolfCommand *command = lowering->command;
    if (BITS(WOLF_CELL_DATABASE) > WOLF_XY_ARRAYS)
        wolf_fault(lowering, WOLF_FAULT_UNSUPPORTED,
                   "this DB操作 has a database, number %d, that is not supported", BITS(WOLF_CELL_DATABASE));
    else if (BITS(WOLF_CELL_DATABASE) == WOLF_XY_ARRAYS)
        lower_array(lowering);
    else if (BITS(WOLF_CELL_READ))
        lower_read(lowering);
    else if (command->code != WOLF_DATABASE || is_special(command, WOLF_ROW_LEVEL, WOLF_CLEAR) ||
             is_special(command, WOLF_FIELD_LEVEL, WOLF_CLEAR))
        lower_rows(lowering);
    else
        lower_write(lowering, lower_cell(lowering));
}
