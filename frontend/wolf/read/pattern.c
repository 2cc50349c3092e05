#include "frontend/wolf/read/pattern.h"

enum {
    LONGEST_NAME = 400, /* bytes; the editor shows at most forty characters of one */
    BUDGET_FOR_A_BYTE = 24,
    LEAST_BUDGET = 2000
};

/* What follows an operand's number: its name in brackets, after a colon, or in parentheses. */
typedef enum NameStyle {
    NAME_BRACKETED,
    NAME_AFTER_COLON,
    NAME_PARENTHESISED,
    NAME_NONE,
    NAME_TO_MARKS
} NameStyle;

/* The address is the base plus each number times its stride. */
typedef struct Spelling {
    const char *text;
    int32_t base;
    struct {
        int32_t stride, limit;
    } numbers[3];
    NameStyle style;
} Spelling;

#define CSELF 1, WOLF_CSELF_COUNT
#define SELF 1, WOLF_SELF_COUNT
#define CELL \
    { \
        {1000000, WOLF_MOST_TYPES}, {100, WOLF_MOST_ROWS}, \
        { \
            1, WOLF_MOST_FIELDS \
        } \
    }

static const Spelling spellings[] = {
    {"CSelf#", WOLF_AT_CSELF, {{CSELF}}, NAME_BRACKETED},
    {"V#-#", WOLF_AT_VARIABLE, {{WOLF_BANK_SIZE, WOLF_BANK_COUNT}, {1, WOLF_BANK_SIZE}}, NAME_BRACKETED},
    {"V#", WOLF_AT_VARIABLE, {{1, WOLF_BANK_SIZE}}, NAME_BRACKETED},
    {"S#", WOLF_AT_STRING, {{1, 1000000}}, NAME_BRACKETED},
    {"Sys#", WOLF_AT_SYSTEM, {{1, WOLF_BANK_SIZE}}, NAME_AFTER_COLON},
    {"SysS#", WOLF_AT_SYSTEM_STRING, {{1, WOLF_BANK_SIZE}}, NAME_BRACKETED},
    {"Self#", WOLF_AT_SELF, {{SELF}}, NAME_NONE},
    {"このEvのSelf#", WOLF_AT_SELF, {{SELF}}, NAME_NONE},
    {"このEvのセルフ変数#", WOLF_AT_SELF, {{SELF}}, NAME_NONE},
    {"このEvのセルフ#", WOLF_AT_SELF, {{SELF}}, NAME_NONE},
    {"このコモンEvセルフ変数#", WOLF_AT_CSELF, {{CSELF}}, NAME_BRACKETED},
    {"このコモンEvセルフ#", WOLF_AT_CSELF, {{CSELF}}, NAME_BRACKETED},
    {"Ev#のSelf#", WOLF_AT_EVENT_SELF, {{10, WOLF_MOST_EVENTS}, {SELF}}, NAME_NONE},
    {"Ev#のセルフ#", WOLF_AT_EVENT_SELF, {{10, WOLF_MOST_EVENTS}, {SELF}}, NAME_NONE},
    {"Ev#のセルフ変数#", WOLF_AT_EVENT_SELF, {{10, WOLF_MOST_EVENTS}, {SELF}}, NAME_NONE},
    {"コモンEv#セルフ#", WOLF_AT_EVENT_CSELF, {{100, WOLF_MOST_EVENTS}, {CSELF}}, NAME_BRACKETED},
    {"コモンEv#セルフ変数#", WOLF_AT_EVENT_CSELF, {{100, WOLF_MOST_EVENTS}, {CSELF}}, NAME_BRACKETED},
    {"コモンEv#Self#", WOLF_AT_EVENT_CSELF, {{100, WOLF_MOST_EVENTS}, {CSELF}}, NAME_BRACKETED},
    {"乱数[0~#]", WOLF_AT_RANDOM, {{1, 1000000}}, NAME_NONE},
    {"可変DB(#,#,#)", WOLF_AT_CHANGEABLE, CELL, NAME_BRACKETED},
    {"可変DB[#:#:#]", WOLF_AT_CHANGEABLE, CELL, NAME_PARENTHESISED},
    {"ユーザDB(#,#,#)", WOLF_AT_USER, CELL, NAME_BRACKETED},
    {"ユーザDB[#:#:#]", WOLF_AT_USER, CELL, NAME_PARENTHESISED},
    {"システムDB(#,#,#)", WOLF_AT_SYSTEM_DATABASE, CELL, NAME_BRACKETED},
    {"システムDB[#:#:#]", WOLF_AT_SYSTEM_DATABASE, CELL, NAME_PARENTHESISED},
    {"このEvの?", WOLF_AT_OWN_STATE, {{1, 10}}, NAME_NONE},
    {"主人公の?", WOLF_AT_PARTY_STATE, {{1, 10}}, NAME_NONE},
    {"仲間#の?", WOLF_AT_PARTY_STATE, {{10, WOLF_PARTY_SIZE}, {1, 10}}, NAME_NONE},
    {"Ev#の?", WOLF_AT_EVENT_STATE, {{10, 8000}, {1, 10}}, NAME_NONE},
    {"[#]★エラー!", 0, {{0, INT32_MAX}}, NAME_TO_MARKS},
    {"★エラー!", 0, {{0, 0}}, NAME_TO_MARKS},
};

/* What '?' stands for in a spelling. */
static const char *const character_states[] = {
    "X座標(マップ)", "Y座標(マップ)", "X座標(精密)",     "Y座標(精密)",     "高さ(ピクセル)",
    "影番号",        "方向",          "ピクセル補正値X", "ピクセル補正値Y", "キャラチップ画像"};

typedef struct Attempt {
    WolfMatcher *matcher;
    const char *text;
    uint32_t end;
} Attempt;

static bool match_from(Attempt *attempt, uint32_t at, const char *pattern, uint32_t index);

static uint32_t skip_blank(const Attempt *attempt, uint32_t at)
{
    return at < attempt->end && attempt->text[at] == ' ' ? at + 1 : at;
}

static bool is_at(const Attempt *attempt, uint32_t at, char byte)
{
    return at < attempt->end && attempt->text[at] == byte;
}

static bool is_boundary(const Attempt *attempt, uint32_t at)
{
    return at == attempt->end || (attempt->text[at] & 0xC0) != 0x80;
}

/* Takes `length` bytes of literal text, each after any blank. */
static bool take_literal(const Attempt *attempt, uint32_t *at, const char *literal, size_t length)
{
    uint32_t next = *at;
    for (size_t i = 0; i < length; i++) {
        next = skip_blank(attempt, next);
        if (!is_at(attempt, next++, literal[i]))
            return false;
    }
    *at = next;
    return true;
}

/* A number too long for 32 bits comes back as one that is just too large. */
static bool take_digits(const Attempt *attempt, uint32_t *at, int64_t *number)
{
    uint32_t start = *at;
    for (*number = 0; *at < attempt->end && ascii_is_digit(attempt->text[*at]); ++*at)
        if (*number <= UINT32_MAX)
            *number = *number * 10 + (attempt->text[*at] - '0');
    attempt->matcher->budget -= (*at - start) / 8;
    return *at > start;
}

static bool take_integer(const Attempt *attempt, uint32_t *at, WolfCapture *capture)
{
    bool negative = is_at(attempt, *at, '-');
    uint32_t next = *at + (negative || is_at(attempt, *at, '+'));
    int64_t number;
    if (!take_digits(attempt, &next, &number))
        return false;
    number = negative ? -number : number;
    if (number < INT32_MIN || number > INT32_MAX)
        capture->fault = "this number does not fit in 32 bits";
    else
        capture->value = (int32_t)number;
    capture->literal = true;
    *at = next;
    return true;
}

static bool take_state(const Attempt *attempt, uint32_t *at, int64_t *number)
{
    for (*number = 0; *number < (int64_t)COUNT_OF(character_states); ++*number)
        if (take_literal(attempt, at, character_states[*number], strlen(character_states[*number])))
            return true;
    return false;
}

static bool take_spelling(const Attempt *attempt, uint32_t *at, const Spelling *spelling,
                          WolfCapture *capture)
{
    uint32_t next = *at;
    int64_t address = spelling->base;
    bool spaced = strpbrk(spelling->text, "[(") != NULL;
    const char *fault = spelling->base ? NULL : "the editor itself has marked this operand as an error";
    int count = 0;
    for (const char *letter = spelling->text; *letter; letter++) {
        int64_t number;
        if (spaced)
            next = skip_blank(attempt, next);
        if (*letter != '#' && *letter != '?') {
            if (!is_at(attempt, next++, *letter))
                return false;
            continue;
        }
        if (!(*letter == '#' ? take_digits : take_state)(attempt, &next, &number))
            return false;
        if (number >= spelling->numbers[count].limit)
            fault = spelling->base == WOLF_AT_CSELF ? "there is no such variable: CSelf goes from 0 to 99"
                                                    : "there is no such variable: its number is too large";
        else
            address += number * spelling->numbers[count].stride;
        count++;
    }
    capture->value = (int32_t)address;
    capture->fault = fault;
    *at = next;
    return true;
}

/* Goes on from the end of a capture. */
static bool match_after(Attempt *attempt, WolfCapture capture, uint32_t end, const char *rest, uint32_t index)
{
    if (capture.indirect && !take_literal(attempt, &end, "]", 1))
        return false;
    capture.end = end;
    attempt->matcher->captures[index] = capture;
    return match_from(attempt, end, rest, index + 1);
}

/* A cut name lacks closing marks, so any may end it; but a blank after a balanced one surely does. */
static bool match_enclosed(Attempt *attempt, WolfCapture capture, uint32_t at, const char *rest,
                           uint32_t index)
{
    char opener = attempt->text[at];
    char closer = opener == '[' ? ']' : ')';
    int depth = 0;
    for (uint32_t end = at; end < attempt->end && end - at < LONGEST_NAME; end++) {
        depth += attempt->text[end] == opener;
        if (attempt->text[end] != closer)
            continue;
        if (match_after(attempt, capture, end + 1, rest, index))
            return true;
        if (--depth <= 0 && is_at(attempt, end + 1, ' '))
            break;
    }
    return false;
}

/* The name of a system variable has no closing mark at all. */
static bool match_open_name(Attempt *attempt, WolfCapture capture, uint32_t at, const char *rest,
                            uint32_t index)
{
    int depth = 0;
    for (uint32_t end = at; end <= attempt->end && end - at < LONGEST_NAME; end++) {
        bool at_blank = end == attempt->end || attempt->text[end] == ' ';
        if ((at_blank || depth <= 0) && is_boundary(attempt, end) &&
            match_after(attempt, capture, end, rest, index))
            return true;
        if (end < attempt->end)
            depth += (is_at(attempt, end, '(') || is_at(attempt, end, '[')) -
                     (is_at(attempt, end, ')') || is_at(attempt, end, ']'));
    }
    return false;
}

static bool match_name(Attempt *attempt, WolfCapture capture, uint32_t at, NameStyle style, const char *rest,
                       uint32_t index)
{
    if (style == NAME_BRACKETED && is_at(attempt, at, '['))
        return match_enclosed(attempt, capture, at, rest, index);
    if (style == NAME_TO_MARKS || (style == NAME_AFTER_COLON && is_at(attempt, at, ':')))
        return match_open_name(attempt, capture, at + (style == NAME_AFTER_COLON), rest, index);
    if (style == NAME_PARENTHESISED && is_at(attempt, skip_blank(attempt, at), '(') &&
        match_enclosed(attempt, capture, skip_blank(attempt, at), rest, index))
        return true;
    return match_after(attempt, capture, at, rest, index);
}

static bool match_operand(Attempt *attempt, uint32_t at, const char *rest, uint32_t index)
{
    at = skip_blank(attempt, at);
    WolfCapture capture = {.start = at};
    capture.indirect = take_literal(attempt, &at, "V[", 2);
    at = skip_blank(attempt, at);
    if (take_integer(attempt, &at, &capture))
        return match_after(attempt, capture, at, rest, index);
    for (const Spelling *spelling = spellings; spelling < spellings + COUNT_OF(spellings); spelling++) {
        uint32_t end = at;
        if (is_at(attempt, at, spelling->text[0]) && take_spelling(attempt, &end, spelling, &capture))
            return match_name(attempt, capture, end, spelling->style, rest, index);
    }
    return false;
}

/* A capture takes the blanks around it, so that a string keeps them. */
static bool match_text(Attempt *attempt, WolfCapture capture, bool longest, const char *rest, uint32_t index)
{
    if (!*rest)
        return match_after(attempt, capture, attempt->end, rest, index);
    for (uint32_t length = 0; length <= attempt->end - capture.start && attempt->matcher->budget > 0;
         length++) {
        uint32_t end = longest ? attempt->end - length : capture.start + length;
        if (is_boundary(attempt, end) && (*rest == '_' || !is_at(attempt, end, ' ')) &&
            match_after(attempt, capture, end, rest, index))
            return true;
    }
    return false;
}

static bool match_operand_or_name(Attempt *attempt, uint32_t at, const char *rest, uint32_t index)
{
    if (match_operand(attempt, at, rest, index))
        return true;
    at = skip_blank(attempt, at);
    WolfCapture capture = {.start = at, .is_name = true};
    for (uint32_t end = at + 1; is_at(attempt, at, '"') && end < attempt->end; end++)
        if (--attempt->matcher->budget > 0 && attempt->text[end] == '"' &&
            match_after(attempt, capture, end + 1, rest, index))
            return true;
    return match_text(attempt, capture, false, rest, index);
}

static bool match_alternatives(Attempt *attempt, uint32_t at, const char *list, uint32_t index)
{
    const char *rest = strchr(list, '}') + 1;
    WolfCapture capture = {.start = at, .literal = true};
    for (; list < rest; capture.value++) {
        size_t length = strcspn(list, "|}");
        uint32_t end = at;
        if (take_literal(attempt, &end, list, length) && match_after(attempt, capture, end, rest, index))
            return true;
        list += length + 1;
    }
    return false;
}

/* The recursion is as deep as the pattern has captures. */
static bool match_from(Attempt *attempt, uint32_t at, const char *pattern, uint32_t index)
{
    WolfMatcher *matcher = attempt->matcher;
    if (--matcher->budget <= 0)
        return false;
    for (; *pattern && !strchr("$#&@^{", *pattern); pattern++) {
        if (*pattern == '_' ? at < attempt->end && attempt->text[at] != ' '
                            : !take_literal(attempt, &at, pattern, 1))
            return false;
    }
    if (at > matcher->furthest)
        matcher->furthest = at;
    WolfCapture capture = {.start = at};
    switch (*pattern) {
    case '\0':
        matcher->count = index;
        return skip_blank(attempt, at) == attempt->end;
    case '$':
        return match_operand(attempt, at, pattern + 1, index);
    case '#':
        at = skip_blank(attempt, at);
        return take_integer(attempt, &at, &capture) && match_after(attempt, capture, at, pattern + 1, index);
    case '&':
        return match_operand_or_name(attempt, at, pattern + 1, index);
    case '{':
        return match_alternatives(attempt, at, pattern + 1, index);
    default:
        return match_text(attempt, capture, *pattern == '^', pattern + 1, index);
    }
}

void wolf_matcher_start(Heap *heap, WolfMatcher *matcher, Slice line)
{
    wolf_fold(heap, &matcher->line, line);
    matcher->furthest = 0;
    matcher->budget = LEAST_BUDGET + (int64_t)matcher->line.text.count * BUDGET_FOR_A_BYTE;
}

bool wolf_match(WolfMatcher *matcher, uint32_t start, uint32_t end, const char *pattern)
{
    Attempt attempt = {matcher, matcher->line.text.items, end};
    return match_from(&attempt, start, pattern, 0);
}

Slice wolf_original(const WolfMatcher *matcher, WolfCapture capture)
{
    const WolfFolded *line = &matcher->line;
    return slice_between(line->original.bytes + line->origins.items[capture.start],
                         line->original.bytes + line->origins.items[capture.end]);
}
