/* The text of database commands, in the spellings of each version. */
#include "frontend/wolf/text.h"

/* In the order of WolfAssignment, then the two spellings of 2.x. */
#define OPERATORS "{=|+=|-=|*=|/=|%=|引上げ|引下げ|下限|上限}"
#define DATABASES "{可変|システム|ユーザ}"

enum {
    FLAGS = 3,
    VALUE = 4
};

static void add_flags(WolfLine *line, int32_t flags)
{
    wolf_put(line, FLAGS, (line->command.number_count > FLAGS ? line->numbers[FLAGS] : 0) | flags);
}

static void add_operator(WolfLine *line, WolfCapture capture)
{
    add_flags(line, (capture.value > WOLF_ASSIGN_LOWER ? capture.value - 2 : capture.value) << 4);
}

static void put_name(WolfLine *line, WolfLevel level, WolfCapture part)
{
    Slice name = wolf_name(line, part);
    if (name.length >= 2 && name.bytes[0] == '"' && name.bytes[name.length - 1] == '"')
        name = (Slice){name.bytes + 1, name.length - 2};
    wolf_put(line, level, WOLF_NONE);
    wolf_put_string(line, 1 + level, name);
    add_flags(line, WOLF_CELL_NAMED << level);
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
    if ((line->numbers[FLAGS] & WOLF_CELL_NAMED << level) && wolf_part_is(line, hint, pattern))
        wolf_put(line, level, line->got[capture].value);
}

static void put_cell(WolfLine *line, bool hinted)
{
    WolfCapture hint = line->got[3];
    add_flags(line, 0);
    for (uint32_t level = WOLF_TYPE_LEVEL; level <= WOLF_FIELD_LEVEL; level++)
        put_part(line, level, line->got[level]);
    if (!hinted)
        return;
    put_hint(line, WOLF_TYPE_LEVEL, hint, "#:^", 0);
    put_hint(line, WOLF_ROW_LEVEL, hint, "@:#:^", 1);
    put_hint(line, WOLF_FIELD_LEVEL, hint, "^:#", 1);
}

static bool read_question(WolfLine *line)
{
    if (wolf_line_is(line, "&(@)の{データ数|項目数|内容数}]")) {
        put_part(line, WOLF_TYPE_LEVEL, line->got[0]);
        wolf_put(line, line->got[2].value ? WOLF_FIELD_LEVEL : WOLF_ROW_LEVEL, WOLF_ASK_COUNT);
        return true;
    }
    WolfLevel level = WOLF_TYPE_LEVEL;
    WolfCapture part;
    if (wolf_line_is(line, "&(@)の{タイプ名|タイプ番号}]")) {
        part = line->got[0];
    } else if (wolf_line_is(line, "&(@)_{データ|項目}&(@)の{データ|項目}{名|番号}]")) {
        put_part(line, WOLF_TYPE_LEVEL, line->got[0]);
        level = WOLF_ROW_LEVEL + line->got[2].value;
        part = line->got[3];
    } else {
        return false;
    }
    wolf_put(line, WOLF_ROW_LEVEL, WOLF_ASK_NAME);
    wolf_put(line, WOLF_FIELD_LEVEL, WOLF_ASK_NAME);
    bool asks_number = line->got[line->matcher.count - 1].value;
    if (asks_number)
        put_name(line, level, part);
    else
        put_part(line, level, part);
    return asks_number || !part.is_name;
}

bool wolf_read_database_read(WolfLine *line)
{
    if (!wolf_line_starts(line, "(" DATABASES "):$" OPERATORS DATABASES "DB[^"))
        return false;
    add_flags(line, WOLF_CELL_READ | line->got[3].value << 8);
    add_operator(line, line->got[2]);
    add_flags(line, wolf_put_pointer(line, VALUE, line->got[1], WOLF_CELL_INDIRECT));
    bool hinted = wolf_line_is(line, "&:&:&](^)");
    uint32_t start = line->at;
    if (!hinted && wolf_line_starts(line, "タイプ^") && read_question(line))
        return true;
    line->at = start;
    if (!hinted && !wolf_line_is(line, "&:&:&]"))
        return false;
    put_cell(line, hinted);
    return true;
}

static bool read_clearing(WolfLine *line)
{
    bool one_row = wolf_line_is(line, "タイプ&(@):データ&を初期化]");
    if (!one_row && !wolf_line_is(line, "タイプ&(@)を初期化]"))
        return false;
    add_flags(line, 0);
    put_part(line, WOLF_TYPE_LEVEL, line->got[0]);
    if (one_row)
        put_part(line, WOLF_ROW_LEVEL, line->got[2]);
    wolf_put(line, one_row ? WOLF_FIELD_LEVEL : WOLF_ROW_LEVEL, WOLF_CLEAR);
    return true;
}

bool wolf_read_database_write(WolfLine *line)
{
    if (!wolf_line_starts(line, "{(可変)|}:{可変DB|DB|}[^"))
        return false;
    if (read_clearing(line))
        return true;
    bool hinted = wolf_line_is(line, "&:&:&](@)" OPERATORS "_^");
    if (!hinted && !wolf_line_is(line, "&:&:&]" OPERATORS "^"))
        return false;
    WolfCapture value = line->got[line->matcher.count - 1];
    add_operator(line, line->got[line->matcher.count - 2]);
    put_cell(line, hinted);
    /* What would not be printed so as a number, such as 007, is a string. */
    Slice text = wolf_name(line, value);
    if (!(text.length > 1 && text.bytes[0] == '0') && wolf_part_is(line, value, "$")) {
        add_flags(line, wolf_put_pointer(line, VALUE, line->got[0], WOLF_CELL_INDIRECT));
        return true;
    }
    add_flags(line, WOLF_CELL_TEXT);
    wolf_put_string(line, 0, wolf_unquoted(line, value, 2));
    return true;
}

bool wolf_read_row_edit(WolfLine *line)
{
    if (!wolf_line_is(line, "{可変DB|可変}[&:&]@{の直前に|から|へデータ}[$]@"))
        return false;
    add_flags(line, 0);
    put_part(line, WOLF_TYPE_LEVEL, line->got[1]);
    put_part(line, WOLF_ROW_LEVEL, line->got[2]);
    wolf_put_operand(line, 2, line->got[5]);
    return true;
}
