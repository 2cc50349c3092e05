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
    return NUMBER_FROM("find-name", ir_integer(database), ir_integer((int32_t)level), type_number,
                       ir_text(lowering->module, name), ir_integer(required));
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

/* A count, a name or a name's number; or nothing, if the command asks for none of them. */
static IrOperand lower_question(WolfLowering *lowering)
{
    const WolfCommand *command = lowering->command;
    IrOperand database = ir_integer(BITS(WOLF_CELL_DATABASE));
    for (WolfLevel level = WOLF_ROW_LEVEL; level <= WOLF_FIELD_LEVEL; level++)
        if (is_special(command, level, WOLF_ASK_COUNT))
            return NUMBER_FROM("count", database, ir_integer((int32_t)level), lower_type(lowering));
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

static void lower_read(WolfLowering *lowering)
{
    WolfVariable target = wolf_variable(lowering, WOLF_CELL_VALUE, BITS(WOLF_CELL_INDIRECT));
    IrOperand value = lower_question(lowering);
    if (value.kind != IR_ABSENT) {
        transfer(lowering, &target, value, ir_is_reference(value));
        return;
    }
    WolfVariable cell = lower_cell(lowering);
    if (target.is_number && BITS(WOLF_CELL_ASSIGNMENT) == WOLF_ASSIGN) {
        value = wolf_destination(lowering, &target);
        wolf_read_into(lowering, &cell, value);
    } else {
        value = (target.is_text     ? wolf_read_string
                 : target.is_number ? wolf_read_number
                                    : wolf_read_value)(lowering, &cell);
    }
    transfer(lowering, &target, value, cell.is_text);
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
    IrOperand value = of_y || is_special(command, WOLF_ROW_LEVEL, WOLF_ASK_COUNT)
                          ? NUMBER_FROM("array-size", array, ir_integer(of_y))
                          : NUMBER_FROM("array-cell", array, wolf_operand(lowering, WOLF_ROW_LEVEL),
                                        wolf_operand(lowering, WOLF_FIELD_LEVEL));
    transfer(lowering, &target, value, false);
}

static void lower_array_write(WolfLowering *lowering, IrOperand array, IrOperand x, IrOperand y)
{
    bool uses_old = BITS(WOLF_CELL_ASSIGNMENT) != WOLF_ASSIGN;
    WolfVariable cell = {.storage = WOLF_IN_STORE,
                         .is_number = true,
                         .operand = uses_old ? NUMBER_FROM("array-cell", array, x, y)
                                             : ir_new_raw(lowering->builder),
                         .cself = WOLF_NONE};
    lower_write(lowering, cell);
    DO("set-array-cell", array, x, y, cell.operand);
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
        lower_array_write(lowering, array, x, y);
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
