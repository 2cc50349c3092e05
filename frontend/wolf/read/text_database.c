/* The text of database commands, in the spellings of each version. */
#include "frontend/wolf/read/text.h"

/* In the order of WolfAssignment, then the two spellings of 2.x. */
#define OPERATORS "{=|+=|-=|*=|/=|%=|引上げ|引下げ|下限|上限}"
#define DATABASES "{可変|システム|ユーザ|XY配列}"

static void put_operator(WolfLine *line, WolfCapture capture)
{
    wolf_put_bits(line, WOLF_CELL_ASSIGNMENT, capture.value - (capture.value > WOLF_ASSIGN_LOWER ? 2 : 0));
}

static void put_name(WolfLine *line, WolfLevel level, WolfCapture part)
{
    Slice name = wolf_name(line, part);
    if (name.length >= 2 && name.bytes[0] == '"' && name.bytes[name.length - 1] == '"')
        name = (Slice){name.bytes + 1, name.length - 2};
    wolf_put(line, level, WOLF_NONE);
    wolf_put_string(line, 1 + level, name);
    wolf_put_bits(line, WOLF_NTH(WOLF_CELL_NAMED, level), true);
}

static void put_part(WolfLine *line, WolfLevel level, WolfCapture part)
{
    if (part.is_name)
        put_name(line, level, part);
    else
        wolf_put_operand(line, level, part);
}

/* The editor shows a name's number beside it, which tells where it belongs when there is no schema. */
static void put_hint(WolfLine *line, WolfLevel level, WolfCapture hint, const char *pattern, uint32_t capture)
{
    if (wolf_is_named(&line->command, level) && wolf_part_is(line, hint, pattern))
        wolf_put(line, level, line->got[capture].value);
}

static void put_cell(WolfLine *line, bool hinted)
{
    WolfCapture hint = line->got[3];
    for (uint32_t level = WOLF_TYPE_LEVEL; level <= WOLF_FIELD_LEVEL; level++)
        put_part(line, level, line->got[level]);
    if (!hinted)
        return;
    put_hint(line, WOLF_TYPE_LEVEL, hint, "#:^", 0);
    put_hint(line, WOLF_ROW_LEVEL, hint, "@:#:^", 1);
    put_hint(line, WOLF_FIELD_LEVEL, hint, "^:#", 1);
}

/* A number or a name, and beside it in parentheses the other. A name may hold parentheses of its own. */
static WolfCapture without_hint(WolfLine *line, WolfCapture part)
{
    if (!wolf_part_is(line, part, "&(#)") && !wolf_part_is(line, part, "&(?)") &&
        !wolf_part_is(line, part, "&(@)"))
        wolf_part_is(line, part, "&");
    return line->got[0];
}

static void put_hinted(WolfLine *line, WolfLevel level, WolfCapture part)
{
    put_part(line, level, without_hint(line, part));
    put_hint(line, level, part, "^(#)", 1);
}

/* 2.24 quotes no names, but sets off the colons that are not theirs. */
#define IS_CELL(line, rest) \
    ((wolf_line_has(line, " : ") && wolf_line_is(line, "&_:_&_:_&]" rest)) || \
     wolf_line_is(line, "&:&:&]" rest))

static bool read_question(WolfLine *line)
{
    if (wolf_line_is(line, "@の{データ数|項目数|内容数}]")) {
        wolf_put(line, line->got[1].value ? WOLF_FIELD_LEVEL : WOLF_ROW_LEVEL, WOLF_ASK_COUNT);
        put_hinted(line, WOLF_TYPE_LEVEL, line->got[0]);
        return true;
    }
    bool of_type = wolf_line_is(line, "@の{タイプ名|タイプ番号}]");
    if (!of_type && !wolf_line_is(line, "@{)}_{データ|項目}@の{データ|項目}{名|番号}]"))
        return false;
    bool asks_number = line->got[line->matcher.count - 1].value;
    WolfLevel level = of_type ? WOLF_TYPE_LEVEL : WOLF_ROW_LEVEL + line->got[2].value;
    WolfCapture part = line->got[of_type ? 0 : 3];
    if (!of_type)
        put_hinted(line, WOLF_TYPE_LEVEL,
                   (WolfCapture){.start = line->got[0].start, .end = line->got[1].end});
    part = without_hint(line, part);
    wolf_put(line, WOLF_ROW_LEVEL, WOLF_ASK_NAME);
    wolf_put(line, WOLF_FIELD_LEVEL, WOLF_ASK_NAME);
    if (asks_number)
        put_name(line, level, part);
    else
        put_part(line, level, part);
    return asks_number || !part.is_name;
}

bool wolf_read_database_read(WolfLine *line)
{
    if (!wolf_line_starts(line, "(" DATABASES "):$" OPERATORS DATABASES "{DB|}[^"))
        return false;
    wolf_put_bits(line, WOLF_CELL_READ, true);
    wolf_put_bits(line, WOLF_CELL_DATABASE, line->got[3].value);
    put_operator(line, line->got[2]);
    wolf_put_pointer(line, WOLF_CELL_VALUE, line->got[1], WOLF_CELL_INDIRECT);
    bool hinted = IS_CELL(line, "(^)");
    uint32_t start = line->at;
    if (!hinted && wolf_line_starts(line, "{タイプ|配列}^") && read_question(line))
        return true;
    line->at = start;
    if (!hinted && !IS_CELL(line, ""))
        return false;
    put_cell(line, hinted);
    return true;
}

static bool read_clearing(WolfLine *line)
{
    bool one_row =
        wolf_line_is(line, "タイプ@:データ&を初期化]") || wolf_line_is(line, "配列@:X列&のX1列を0リセット]");
    if (!one_row && !wolf_line_is(line, "タイプ@を初期化]") && !wolf_line_is(line, "配列@を削除]"))
        return false;
    if (one_row)
        put_part(line, WOLF_ROW_LEVEL, line->got[1]);
    put_hinted(line, WOLF_TYPE_LEVEL, line->got[0]);
    wolf_put(line, one_row ? WOLF_FIELD_LEVEL : WOLF_ROW_LEVEL, WOLF_CLEAR);
    return true;
}

bool wolf_read_database_write(WolfLine *line)
{
    bool of_array = wolf_line_starts(line, "(XY配列):XY配列{DB|}[^");
    if (!of_array && !wolf_line_starts(line, "{(可変)|}:{可変DB|DB|}[^"))
        return false;
    wolf_put_bits(line, WOLF_CELL_DATABASE, of_array ? WOLF_XY_ARRAYS : WOLF_CHANGEABLE);
    if (read_clearing(line))
        return true;
    bool hinted = IS_CELL(line, "(@)" OPERATORS "_^");
    if (!hinted && !IS_CELL(line, OPERATORS "^"))
        return false;
    WolfCapture value = line->got[line->matcher.count - 1];
    put_operator(line, line->got[line->matcher.count - 2]);
    put_cell(line, hinted);
    /* What would not be printed so as a number, such as 007, is a string. */
    Slice text = wolf_name(line, value);
    if (!(text.length > 1 && text.bytes[0] == '0') && wolf_part_is(line, value, "$") &&
        !(line->got[0].literal && line->got[0].fault)) {
        /* For a field of strings, where +5 and wide digits stay as they are. */
        wolf_put_string(line, 0, line->got[0].literal ? text : SLICE(""));
        wolf_put_pointer(line, WOLF_CELL_VALUE, line->got[0], WOLF_CELL_INDIRECT);
        return true;
    }
    wolf_put_bits(line, WOLF_CELL_TEXT, true);
    wolf_put_string(line, 0, wolf_unquoted(line, value, 2));
    return true;
}

/* Whichever way it is put, the order stands after the count. */
static bool read_order(WolfLine *line)
{
    if (!wolf_bits(&line->command, WOLF_CELL_IN_COLUMN)) {
        if (!wolf_line_starts(line, "@データを項目[&]^"))
            return false;
        put_part(line, WOLF_FIELD_LEVEL, line->got[1]);
    }
    if (!wolf_line_is(line, "^{昇順|降順}^"))
        return false;
    wolf_put_bits(line, WOLF_CELL_DESCENDING, line->got[1].value);
    return true;
}

#define COUNTED "@{の直前に|から|へデータ|へ項目}[$]^"

bool wolf_read_row_edit(WolfLine *line)
{
    bool of_array = wolf_line_starts(line, "XY配列{DB|}[^");
    if (!of_array && !wolf_line_starts(line, "可変{DB|}[^"))
        return false;
    bool in_column = of_array && wolf_line_is(line, "&:$:$]" COUNTED);
    if (!in_column && !wolf_line_is(line, "&:&]" COUNTED))
        return false;
    wolf_put_bits(line, WOLF_CELL_DATABASE, of_array ? WOLF_XY_ARRAYS : WOLF_CHANGEABLE);
    wolf_put_bits(line, WOLF_CELL_IN_COLUMN, in_column);
    for (uint32_t level = WOLF_TYPE_LEVEL; level <= (in_column ? WOLF_FIELD_LEVEL : WOLF_ROW_LEVEL); level++)
        put_part(line, level, line->got[level]);
    wolf_put_operand(line, WOLF_CELL_VALUE, line->got[line->matcher.count - 2]);
    line->at = line->got[line->matcher.count - 1].start;
    return line->command.code != WOLF_SORT_ROWS || read_order(line);
}
