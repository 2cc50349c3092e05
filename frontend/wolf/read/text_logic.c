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

/* Reads "OP a BIN b" into the flags, or gives WOLF_NONE. */
static int32_t read_right_side(WolfLine *line)
{
    int32_t assignment = WOLF_ASSIGN_ANGLE;
    int32_t binary = WOLF_PLUS;
    if (wolf_line_is(line, WOLF_ASSIGNMENTS SUM))
        assignment = wolf_assignment(line->got[0]);
    else if (wolf_line_is(line, "={sin[x1000]←角度[x10]|cos[x1000]←角度[x10]|√[x1000]}=" SUM))
        assignment = WOLF_ASSIGN_SINE + line->got[0].value;
    else if (!wolf_line_is(line, "={角度[x10]←傾き}X:${Y:}$"))
        return WOLF_NONE;
    if (assignment != WOLF_ASSIGN_ANGLE)
        binary = line->got[2].value == WOLF_OPERATOR_COUNT ? WOLF_BIT_AND : line->got[2].value;
    return assignment << 8 | binary << 12 | wolf_put_pointer(line, 1, line->got[1], WOLF_A_INDIRECT) |
           wolf_put_pointer(line, 2, line->got[3], WOLF_B_INDIRECT);
}

/* In the order in which they are tried: a variable's name could swallow the second half of a range. */
typedef enum TargetForm {
    TARGET_POINTER_RANGE,
    TARGET_RANGE,
    TARGET_ONE,
    TARGET_CELL,
    TARGET_POINTER_CELL
} TargetForm;

static int32_t put_target(WolfLine *line, TargetForm form, const WolfCapture *target)
{
    if (form >= TARGET_CELL) {
        wolf_put(line, 0, WOLF_AT_CHANGEABLE);
        for (uint32_t i = 0; i < 3; i++)
            wolf_put_operand(line, 4 + i, target[i]);
        return form == TARGET_POINTER_CELL ? WOLF_X_INDIRECT : 0;
    }
    int32_t flags = wolf_put_pointer(line, 0, target[0], WOLF_X_INDIRECT);
    if (form == TARGET_ONE)
        return flags;
    wolf_put_operand(line, 4, target[1]);
    int64_t further = (int64_t)target[1].value - target[0].value;
    wolf_put(line, 4, further < 0 || further > INT32_MAX ? WOLF_NONE : (int32_t)further);
    return flags | WOLF_RANGE | (form == TARGET_POINTER_RANGE ? WOLF_X_INDIRECT : 0);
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
    int32_t options = (line->got[0].value + 1) % 4;
    uint32_t start = line->at;
    for (size_t attempt = 0; attempt < 2 * COUNT_OF(forms); attempt++) {
        TargetForm form = (TargetForm)(attempt / 2);
        const char *pattern = forms[form][attempt % 2];
        line->at = start;
        if (!pattern || (form == TARGET_RANGE && !wolf_line_has(line, "~")) || !wolf_line_is(line, pattern))
            continue;
        WolfCapture target[3] = {line->got[0], line->got[1], line->got[2]};
        line->at = line->got[line->matcher.count - (pattern[strlen(pattern) - 1] == '^' ? 2 : 4)].start;
        int32_t flags = read_right_side(line);
        if (flags == WOLF_NONE)
            continue;
        flags |= put_target(line, form, target);
        wolf_put(line, 3, flags | options);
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

/* Gives the flags that say what the source is, or WOLF_NONE. */
static int32_t read_text_source(WolfLine *line, WolfCapture source)
{
    if (wolf_part_is(line, source, "\"^\"")) {
        put_quoted(line, 0, line->got[0]);
        return WOLF_FROM_TEXT;
    }
    int32_t kind = WOLF_FROM_VARIABLE;
    if (wolf_part_is(line, source, "位置[$]の文字列"))
        kind = WOLF_FROM_POINTER;
    else if (wolf_part_is(line, source, "キーボード入力${バイト|文字}{[キャンセル可]|}{[書き換え]|}"))
        kind = WOLF_FROM_KEYBOARD | !line->got[2].value << 12 | !line->got[3].value << 13;
    else if (!wolf_part_is(line, source, "$"))
        return WOLF_NONE;
    wolf_put_operand(line, 2, line->got[0]);
    return kind;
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
    int32_t flags = wolf_put_pointer(line, 0, line->got[0], WOLF_X_INDIRECT);
    WolfCapture source = line->got[2];
    line->at = source.start;
    if (operation == WOLF_TEXT_REPLACE || operation == WOLF_TEXT_SUBSTITUTE ||
        operation == WOLF_TEXT_CUT_TO) {
        if (!wolf_line_is(line, "\"@\"{→}\"^\"") && !wolf_line_is(line, "${→|/|}\"^\""))
            return false;
        source.end = line->got[1].start;
        put_quoted(line, 1, line->got[2]);
    }
    int32_t kind = read_text_source(line, source);
    wolf_put(line, 1, flags | kind | operation % 16 << 8 | operation / 16 << 18);
    return kind != WOLF_NONE;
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
        wolf_put(line, 0, (int32_t)count + 1);
        wolf_put_operand(line, 1 + 3 * count, line->got[1]);
        wolf_put_operand(line, 2 + 3 * count, line->got[2]);
        wolf_put(line, 3 + 3 * count, line->got[3].value);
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
        /* The record has 24 bits for the left side. */
        WolfCapture left = line->got[1];
        if (left.literal || left.value >= 1 << 24)
            left.fault = "the left side of a string test must be a string variable";
        wolf_put_operand(line, 1 + count, left);
        wolf_put(line, 1 + count, left.value | variable << 24 | line->got[3].value << 28);
        rights[count] = variable ? line->got[2] : (WolfCapture){0};
        if (!variable)
            put_quoted(line, count, line->got[2]);
    }
    wolf_put(line, 0, (int32_t)count);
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
        wolf_put(line, 0, (int32_t)count + 1);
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

typedef struct Arguments {
    WolfCapture numbers[WOLF_INPUTS], texts[WOLF_INPUTS];
    int32_t number_count, text_count, flags;
} Arguments;

static bool is_text_variable(WolfCapture operand)
{
    return !operand.literal && wolf_address_is_text(wolf_address(operand.value));
}

static void read_number_arguments(WolfLine *line, const WolfEvent *callee, Arguments *arguments)
{
    bool counted = callee && callee->text_count > 0;
    int32_t most = counted ? callee->number_count : WOLF_INPUTS;
    uint32_t end = line->at;
    bool in_caption = false;
    while (arguments->number_count < most) {
        bool operand = TAKE_ARGUMENT(line, "$");
        if (!operand && !TAKE_ARGUMENT(line, "#:@")) {
            /* While a number is still due, what is not one is more of the last caption. */
            if (in_caption && callee && arguments->number_count < callee->number_count &&
                TAKE_ARGUMENT(line, "@"))
                continue;
            break;
        }
        if (is_text_variable(line->got[0]) && !counted)
            break;
        arguments->numbers[arguments->number_count++] = line->got[0];
        in_caption = !operand;
        end = line->at;
    }
    line->at = end;
}

static void read_text_arguments(WolfLine *line, const WolfEvent *callee, Arguments *arguments)
{
    int32_t most = callee && callee->text_count > 0 ? callee->text_count : WOLF_INPUTS;
    for (; arguments->text_count < most && !wolf_line_is(line, ""); arguments->text_count++) {
        int32_t index = arguments->text_count;
        uint32_t start = line->at;
        if (TAKE_ARGUMENT(line, "$") && !line->got[0].literal) {
            arguments->texts[index] = line->got[0];
            continue;
        }
        line->at = start;
        /* The last string takes any slashes that are left. */
        if (!(index + 1 < most ? TAKE_ARGUMENT(line, "@") : take_argument(line, NULL, "/@")))
            return;
        wolf_put_string(line, 1 + (uint32_t)index, wolf_unquoted(line, line->got[0], 1));
        arguments->flags |= WOLF_CALL_TEXT_LITERAL << index;
    }
}

static bool read_arguments(WolfLine *line, const WolfCapture *result)
{
    line->command.numbers = line->numbers;
    line->command.strings = line->strings;
    int32_t index = wolf_callee(line->project, NULL, &line->command);
    const WolfEvent *callee = index == WOLF_NONE ? NULL : &line->project->game.events.items[index];
    Arguments arguments = {0};
    read_number_arguments(line, callee, &arguments);
    read_text_arguments(line, callee, &arguments);
    uint32_t next = 2;
    for (int32_t i = 0; i < arguments.number_count; i++)
        wolf_put_operand(line, next++, arguments.numbers[i]);
    for (int32_t i = 0; i < arguments.text_count; i++)
        wolf_put_operand(line, next++, arguments.texts[i]);
    if (result)
        wolf_put_operand(line, next, *result);
    wolf_put(line, 1,
             arguments.number_count | arguments.text_count << 4 | arguments.flags |
                 (result ? WOLF_CALL_RESULT : 0));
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
