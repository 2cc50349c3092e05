/* The text of assignments, branches and calls. */
#include "frontend/wolf/read/text.h"

#define NUMBER_TESTS "{超|以上|と同じ|以下|未満|以外|のビットを満たす}"
#define TEXT_TESTS "{と同じ|以外|を含む|が先頭にある|を含まない|が最後にある|の正規表現と一致}"
/* In the order of WolfOperator, then the spelling of 2.x. */
#define SUM "${+|-|*|/|%|ビット積|~|ビット和|排他ビット(XOR)|ビットシフト<<|論理積}$"

enum {
    MOST_TESTS = 8,
    SHOWN_OF_A_STRING = 100 /* characters, or in 2.x bytes */
};

/* Reads "OP a BIN b". */
static bool read_right_side(WolfLine *line)
{
    int32_t assignment = WOLF_ASSIGN_ANGLE;
    int32_t binary = WOLF_PLUS;
    if (wolf_line_is(line, WOLF_ASSIGNMENTS SUM))
        assignment = wolf_assignment(line->got[0]);
    else if (wolf_line_is(line, "={sin[x1000]←角度[x10]|cos[x1000]←角度[x10]|√[x1000]}=" SUM))
        assignment = WOLF_ASSIGN_SINE + line->got[0].value;
    else if (!wolf_line_is(line, "={角度[x10]←傾き}X:${Y:}$"))
        return false;
    if (assignment != WOLF_ASSIGN_ANGLE)
        binary = line->got[2].value == WOLF_OPERATOR_COUNT ? WOLF_BIT_AND : line->got[2].value;
    wolf_put_bits(line, WOLF_SUM_ASSIGNMENT, assignment);
    wolf_put_bits(line, WOLF_SUM_OPERATOR, binary);
    wolf_put_pointer(line, 1, line->got[1], WOLF_NTH(WOLF_SUM_INDIRECT, 1));
    wolf_put_pointer(line, 2, line->got[3], WOLF_NTH(WOLF_SUM_INDIRECT, 2));
    return true;
}

/* In the order in which they are tried: a variable's name could swallow the second half of a range. */
typedef enum TargetForm {
    TARGET_POINTER_RANGE,
    TARGET_RANGE,
    TARGET_ONE,
    TARGET_CELL,
    TARGET_POINTER_CELL
} TargetForm;

static void put_target(WolfLine *line, TargetForm form, const WolfCapture *target)
{
    if (form >= TARGET_CELL)
        wolf_put(line, 0, WOLF_AT_CHANGEABLE);
    else
        wolf_put_pointer(line, 0, target[0], WOLF_SUM_INDIRECT);
    for (uint32_t i = 0; form >= TARGET_CELL && i < 3; i++)
        wolf_put_operand(line, 4 + i, target[i]);
    if (form == TARGET_POINTER_CELL || form == TARGET_POINTER_RANGE)
        wolf_put_bits(line, WOLF_SUM_INDIRECT, true);
    if (form > TARGET_RANGE)
        return;
    wolf_put_operand(line, 4, target[1]);
    int64_t further = (int64_t)target[1].value - target[0].value;
    wolf_put(line, 4, further < 0 || further > INT32_MAX ? WOLF_NONE : (int32_t)further);
    wolf_put_bits(line, WOLF_SUM_RANGE, true);
}

/* The last capture of each is the rest of the line, from the assignment on. */
#define THEN WOLF_ASSIGNMENTS "^"

bool wolf_read_set_number(WolfLine *line)
{
    static const char *const forms[][2] = {
        {"V[$~$]" THEN, NULL},
        {"$~$" WOLF_ASSIGNMENTS SUM, "$~$_" THEN},
        {"$" WOLF_ASSIGNMENTS SUM, "$_" THEN},
        {"可変DB[$:$:$](@)_" THEN, "可変DB[$:$:$]" THEN},
        {"V[可変DB[$:$:$]@]_" THEN, NULL},
    };
    wolf_line_starts(line, "{[リ]|[実]|[リ実]|}^");
    wolf_put_bits(line, WOLF_SUM_OPTIONS, (line->got[0].value + 1) % 4);
    uint32_t start = line->at;
    for (size_t attempt = 0; attempt < 2 * COUNT_OF(forms); attempt++) {
        TargetForm form = (TargetForm)(attempt / 2);
        const char *pattern = forms[form][attempt % 2];
        line->at = start;
        if (!pattern || (form == TARGET_RANGE && !wolf_line_has(line, "~")) || !wolf_line_is(line, pattern))
            continue;
        WolfCapture target[3] = {line->got[0], line->got[1], line->got[2]};
        line->at = line->got[line->matcher.count - (pattern[strlen(pattern) - 1] == '^' ? 2 : 4)].start;
        if (!read_right_side(line))
            continue;
        put_target(line, form, target);
        return true;
    }
    return false;
}

static void put_quoted(WolfLine *line, uint32_t index, WolfCapture capture)
{
    Slice text = wolf_original(&line->matcher, capture);
    if (text.length >= SHOWN_OF_A_STRING && slice_ends_with(text, SLICE("...")))
        wolf_line_warn(
            line, "wolf-cut-short",
            "the editor seems to have cut this string short; copy the event's code to keep all of it");
    wolf_put_string(line, index, wolf_contents(line, capture));
}

static bool read_text_source(WolfLine *line, WolfCapture source)
{
    if (wolf_part_is(line, source, "\"^\"")) {
        put_quoted(line, 0, line->got[0]);
        return true;
    }
    bool typed = wolf_part_is(line, source, "キーボード入力${バイト|文字}{[キャンセル可]|}{[書き換え]|}");
    bool pointer = !typed && wolf_part_is(line, source, "位置[$]の文字列");
    if (!typed && !pointer && !wolf_part_is(line, source, "$"))
        return false;
    wolf_put_bits(line, WOLF_SET_TEXT_SOURCE,
                  typed     ? WOLF_FROM_KEYBOARD
                  : pointer ? WOLF_FROM_POINTER
                            : WOLF_FROM_VARIABLE);
    wolf_put_bits(line, WOLF_SET_TEXT_CANCELLABLE, typed && !line->got[2].value);
    wolf_put_bits(line, WOLF_SET_TEXT_REWRITES, typed && !line->got[3].value);
    wolf_put_operand(line, 2, line->got[0]);
    return true;
}

/* In the order of WolfTextOperation from its third, then the spellings of 2.x. */
#define TEXT_OPERATIONS \
    "{上1行コピー|上1行切出(→文カット)|1文字切出(→文カット)|ファイル内容読込|を→のファイルに出力|" \
    "→のフォルダのファイルリスト取得|から→の文字列を全消去|から文字列を置換|から指定文字まで切り出し|" \
    "の指定文字以降を切り出し|ファイル内容読込(復号化)|を→のファイルに出力(暗号化)|Base64でファイル読込|" \
    "のBase64を→ファイルにバイナリ出力|→の特殊文字を消去して格納|最後1文字切出(→文カット)|隠しコード実行|" \
    "→から指定文字まで切出(→文カット)|正規表現で置換|正規表現で()内抽出[改行区切り]|正規表現で()内抽出[" \
    "1件のみ]|" \
    "上1行切出|1文字切出|最後1文字切出}"

bool wolf_read_set_text(WolfLine *line)
{
    static const int32_t older[] = {WOLF_TEXT_CUT_LINE, WOLF_TEXT_CUT_FIRST, WOLF_TEXT_CUT_LAST};
    int32_t operation;
    if (wolf_line_is(line, "$=<" TEXT_OPERATIONS ">^"))
        operation = WOLF_TEXT_COPY_LINE + line->got[1].value;
    else if (wolf_line_is(line, "${=|+=}^"))
        operation = line->got[1].value;
    else
        return false;
    if (operation >= WOLF_TEXT_OPERATION_COUNT)
        operation = older[operation - WOLF_TEXT_OPERATION_COUNT];
    wolf_put_pointer(line, 0, line->got[0], WOLF_SET_TEXT_INDIRECT);
    WolfCapture source = line->got[2];
    line->at = source.start;
    if (operation == WOLF_TEXT_REPLACE || operation == WOLF_TEXT_SUBSTITUTE ||
        operation == WOLF_TEXT_CUT_TO) {
        if (!wolf_line_is(line, "\"@\"{→}\"^\"") && !wolf_line_is(line, "${→|/|}\"^\""))
            return false;
        source.end = line->got[1].start;
        put_quoted(line, 1, line->got[2]);
    }
    wolf_put_bits(line, WOLF_SET_TEXT_OPERATION, operation % 16);
    wolf_put_bits(line, WOLF_SET_TEXT_SIXTEENS, operation / 16);
    return read_text_source(line, source);
}

/* Matches one test of a branch, as `more` if another follows, else as `last`. */
static bool take_test(WolfLine *line, const char *more, const char *last, bool *done)
{
    *done = !wolf_line_is(line, more);
    if (*done)
        return wolf_line_is(line, last);
    line->at = line->got[4].start;
    return true;
}

#define TAKE_TEST(line, pattern, done) take_test(line, pattern "{【}#】^", pattern, done)

bool wolf_read_if_number(WolfLine *line)
{
    bool done = false;
    for (uint32_t count = 0; !done; count++) {
        if (count == MOST_TESTS || !TAKE_TEST(line, "【#】$が$" NUMBER_TESTS, &done))
            return false;
        wolf_put_bits(line, WOLF_BRANCH_ARMS, (int32_t)count + 1);
        wolf_put_operand(line, 1 + 3 * count, line->got[1]);
        wolf_put_operand(line, 2 + 3 * count, line->got[2]);
        wolf_put(line, 3 + 3 * count, WOLF_PACK(WOLF_IF_NUMBER_TEST, line->got[3].value));
    }
    return true;
}

bool wolf_read_if_text(WolfLine *line)
{
    WolfCapture rights[MOST_TESTS];
    uint32_t count = 0;
    for (bool done = false; !done; count++) {
        if (count == MOST_TESTS)
            return false;
        bool variable = !wolf_line_is(line, "【#】$が\"^");
        if (variable ? !TAKE_TEST(line, "【#】$が$" TEXT_TESTS, &done)
                     : !TAKE_TEST(line, "【#】$が\"@\"" TEXT_TESTS, &done))
            return false;
        WolfCapture left = line->got[1];
        if (left.literal || left.value > WOLF_PACK(WOLF_IF_TEXT_LEFT, -1))
            left.fault = "the left side of a string test must be a string variable";
        wolf_put_operand(line, 1 + count, left);
        wolf_put(line, 1 + count,
                 left.value | WOLF_PACK(WOLF_IF_TEXT_WITH_VARIABLE, variable) |
                     WOLF_PACK(WOLF_IF_TEXT_TEST, line->got[3].value));
        rights[count] = variable ? line->got[2] : (WolfCapture){0};
        if (!variable)
            put_quoted(line, count, line->got[2]);
    }
    wolf_put_bits(line, WOLF_BRANCH_ARMS, (int32_t)count);
    for (uint32_t i = 0; i < count; i++)
        wolf_put_operand(line, 1 + count + i, rights[i]);
    return true;
}

bool wolf_read_choice(WolfLine *line)
{
    for (uint32_t count = 0; count < WOLF_MOST_CAPTIONS; count++) {
        bool more = wolf_line_is(line, "/【#】@{/【}#】^");
        if (!more && !wolf_line_is(line, "/【#】^"))
            return false;
        wolf_put_bits(line, WOLF_BRANCH_ARMS, (int32_t)count + 1);
        wolf_put_string(line, count, wolf_padded_contents(line, line->got[1], 0, 1));
        if (!more)
            return true;
        line->at = line->got[2].start;
    }
    return false;
}

/* Matches the next argument, which has one capture or two, and moves to the slash after it. */
static bool take_argument(WolfLine *line, const char *more, const char *last)
{
    if (more && wolf_line_is(line, more))
        line->at = line->got[line->matcher.count - 2].start;
    else if (wolf_line_is(line, last))
        line->at = line->matcher.line.text.count;
    else
        return false;
    return true;
}

#define TAKE_ARGUMENT(line, pattern) take_argument(line, "/" pattern "_{/}_^", "/" pattern)

static bool is_text_variable(WolfCapture operand)
{
    return !operand.literal && wolf_address_is_text(wolf_address(operand.value));
}

/* Puts an argument after those that the call has, and counts it in the field `count`. */
static void add_argument(WolfLine *line, int32_t count, WolfCapture operand)
{
    wolf_put_operand(line, wolf_after_arguments(&line->command), operand);
    wolf_put_bits(line, count, wolf_bits(&line->command, count) + 1);
}

static void read_number_arguments(WolfLine *line, const WolfEvent *callee)
{
    bool counted = callee && callee->text_count > 0;
    int32_t most = counted ? callee->number_count : WOLF_INPUTS;
    uint32_t end = line->at;
    bool in_caption = false;
    for (int32_t count; (count = wolf_bits(&line->command, WOLF_CALL_NUMBERS)) < most;) {
        bool operand = TAKE_ARGUMENT(line, "$");
        if (!operand && !TAKE_ARGUMENT(line, "#:@")) {
            /* While a number is still due, what is not one is more of the last caption. */
            if (in_caption && callee && count < callee->number_count && TAKE_ARGUMENT(line, "@"))
                continue;
            break;
        }
        if (is_text_variable(line->got[0]) && !counted)
            break;
        add_argument(line, WOLF_CALL_NUMBERS, line->got[0]);
        in_caption = !operand;
        end = line->at;
    }
    line->at = end;
}

static void read_text_arguments(WolfLine *line, const WolfEvent *callee)
{
    int32_t most = callee && callee->text_count > 0 ? callee->text_count : WOLF_INPUTS;
    for (int32_t index = 0; index < most && !wolf_line_is(line, ""); index++) {
        uint32_t start = line->at;
        if (TAKE_ARGUMENT(line, "$") && !line->got[0].literal) {
            add_argument(line, WOLF_CALL_TEXTS, line->got[0]);
            continue;
        }
        line->at = start;
        /* The last string takes any slashes that are left. */
        if (!(index + 1 < most ? TAKE_ARGUMENT(line, "@") : take_argument(line, NULL, "/@")))
            return;
        wolf_put_string(line, 1 + (uint32_t)index, wolf_unquoted(line, line->got[0], 1));
        wolf_put_bits(line, WOLF_NTH(WOLF_CALL_TEXT_LITERAL, index), true);
        add_argument(line, WOLF_CALL_TEXTS, (WolfCapture){0});
    }
}

static bool read_arguments(WolfLine *line, const WolfCapture *result)
{
    int32_t index = wolf_callee(line->project, NULL, &line->command);
    const WolfEvent *callee = index == WOLF_NONE ? NULL : &line->project->game.events.items[index];
    wolf_put_bits(line, WOLF_CALL_RESULT, result != NULL);
    read_number_arguments(line, callee);
    read_text_arguments(line, callee);
    if (result)
        wolf_put_operand(line, wolf_after_arguments(&line->command), *result);
    return wolf_line_is(line, "");
}

static bool read_map_event_call(WolfLine *line)
{
    if (wolf_line_starts(line, "呼出MapEv{>|}^"))
        wolf_put(line, 0, WOLF_THIS_EVENT);
    else if (wolf_line_starts(line, "変数[$]のEv^") || wolf_line_starts(line, "Ev#:[^]>^") ||
             wolf_line_starts(line, "Ev#:[^]^"))
        wolf_put_operand(line, 0, line->got[0]);
    else
        return false;
    if (line->command.code == WOLF_RESERVE)
        return true;
    if (!wolf_line_is(line, "ページ[$]") && !wolf_line_is(line, "ページ$"))
        return false;
    WolfCapture page = line->got[0];
    page.value -= page.literal && page.value > INT32_MIN;
    wolf_put_operand(line, 1, page);
    return true;
}

bool wolf_read_call(WolfLine *line)
{
    bool named = line->command.code == WOLF_CALL_NAMED;
    bool has_result = wolf_line_is(line, "$={[\"|コモン|[このコモン}^");
    WolfCapture result = line->got[0];
    if (has_result)
        line->at = line->got[1].start;
    if (named) {
        if (!wolf_line_starts(line, "[\"@\"]<コモンEv@>^") && !wolf_line_starts(line, "[\"@\"]^"))
            return false;
        wolf_put_string(line, 0, wolf_original(&line->matcher, line->got[0]));
        return read_arguments(line, has_result ? &result : NULL);
    }
    /* A relative call shows the id that it comes to as well. */
    wolf_line_starts(line, "[このコモンから#]^");
    bool more = wolf_line_is(line, "コモン#:[@_]{/}^") || wolf_line_is(line, "コモン#:[@]{/}^");
    if (!more && !wolf_line_is(line, "コモン#:[^]"))
        return read_map_event_call(line);
    if (line->got[0].value < 0 || line->got[0].value >= WOLF_MOST_EVENTS)
        return false;
    wolf_put(line, 0, WOLF_COMMON_EVENTS + line->got[0].value);
    wolf_put_string(line, 0, wolf_name(line, line->got[1]));
    line->at = more ? line->got[2].start : line->matcher.line.text.count;
    return read_arguments(line, has_result ? &result : NULL);
}
