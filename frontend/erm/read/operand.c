#include "frontend/erm/read/operand.h"

#include "frontend/erm/contract.h"

const char *const erm_mode_prefixes[ERM_EQUAL] = {
    "", "?", "d+", "d-", "d*", "d:", "d%", "d|", "d~", "d<<", "d>>", "d&"};

const IrOperation erm_mode_operations[ERM_EQUAL] = {
    [ERM_ADD] = IR_ADD,       [ERM_SUBTRACT] = IR_SUBTRACT,     [ERM_MULTIPLY] = IR_MULTIPLY,
    [ERM_DIVIDE] = IR_DIVIDE, [ERM_REMAINDER] = IR_REMAINDER,   [ERM_OR] = IR_OR,
    [ERM_AND_NOT] = IR_AND,   [ERM_SHIFT_LEFT] = IR_SHIFT_LEFT, [ERM_SHIFT_RIGHT] = IR_SHIFT_RIGHT_LOGICAL};

ErmOperand erm_index_of(const ErmOperand *operand)
{
    return (ErmOperand){.kind = operand->index_kind,
                        .number = operand->number,
                        .position = operand->position,
                        .length = operand->length,
                        .text = operand->text};
}

void erm_apply_macro(ErmOperand *operand, ErmKind kind, int32_t number)
{
    if (operand->kind == ERM_MACRO)
        operand->kind = (uint8_t)kind;
    else
        operand->index_kind = (uint8_t)kind;
    operand->number = number;
}

char erm_kind_letter(ErmKind kind)
{
    return "vwxyezF"[kind - ERM_V];
}

/* ERM_NUMBER for a letter that names no class of variables. */
static ErmKind indexed_kind(char letter)
{
    static const uint8_t kinds[128] = {
        ['v'] = ERM_V, ['w'] = ERM_W, ['x'] = ERM_X, ['y'] = ERM_Y, ['e'] = ERM_E, ['z'] = ERM_Z};
    return (unsigned char)letter < COUNT_OF(kinds) ? kinds[(unsigned char)letter] : ERM_NUMBER;
}

static bool is_quick(char letter)
{
    return letter >= 'f' && letter <= 't';
}

static const char *scan_number(ErmCursor *cursor, int32_t *number, bool sign_needs_digit)
{
    bool negative = erm_take(cursor, '-');
    bool has_sign = negative || erm_take(cursor, '+');
    if (has_sign && sign_needs_digit && !ascii_is_digit(erm_peek(cursor, 0)))
        return "a sign must be followed by digits; a variable cannot be negated this way";
    uint32_t value = 0;
    while (ascii_is_digit(erm_peek(cursor, 0)))
        value = value * 10 + (uint32_t)(*cursor->at++ - '0');
    *number = (int32_t)(negative ? 0 - value : value);
    return NULL;
}

/* Takes `opening` bytes, then the text up to `closer`. Without one it takes the rest. */
static bool scan_enclosed(ErmCursor *cursor, size_t opening, char closer, ErmOperand *operand)
{
    const char *start = cursor->at + opening;
    const char *end = memchr(start, closer, (size_t)(cursor->end - start));
    cursor->at = end ? end + 1 : cursor->end;
    operand->text = start;
    operand->length = end ? (uint32_t)(end - start) : 0;
    return end != NULL;
}

static const char *scan_macro(ErmCursor *cursor, ErmOperand *operand)
{
    ErmCursor name = *cursor;
    if (name.end - name.at > ERM_LONGEST_MACRO + 2)
        name.end = name.at + ERM_LONGEST_MACRO + 2;
    bool closed = scan_enclosed(&name, 1, '$', operand);
    cursor->at = closed ? name.at : cursor->at + 1;
    return closed ? NULL : "a macro is written $name$, with a name of at most 16 bytes";
}

/* A value with no index, or the index of `operand`. A name opens with `opener`: i^name^ or %i(name). */
static const char *scan_simple(ErmCursor *cursor, char first, char opener, ErmOperand *operand)
{
    uint8_t *kind = erm_has_index(operand->kind) ? &operand->index_kind : &operand->kind;
    if ((first == 'i' || first == 's') && erm_peek(cursor, 1) == opener) {
        *kind = first == 'i' ? ERM_NAMED_INTEGER : ERM_NAMED_TEXT;
        return scan_enclosed(cursor, 2, opener == '(' ? ')' : '^', operand) ? NULL
                                                                            : "this name is never closed";
    }
    if (is_quick(first)) {
        *kind = ERM_QUICK;
        operand->number = first - 'f' + 1;
        cursor->at++;
        return NULL;
    }
    if (first == '$') {
        *kind = ERM_MACRO;
        return scan_macro(cursor, operand);
    }
    *kind = (uint8_t)indexed_kind(first);
    cursor->at += *kind != ERM_NUMBER;
    return scan_number(cursor, &operand->number, *kind == ERM_NUMBER);
}

static ErmMode scan_modifier(ErmCursor *cursor, bool may_append)
{
    for (ErmMode mode = ERM_ADD; mode <= (may_append ? ERM_APPEND : ERM_SHIFT_RIGHT); mode++) {
        Slice sign = slice_of(erm_mode_prefixes[mode] + 1);
        if (slice_starts_with(slice_between(cursor->at, cursor->end), sign)) {
            cursor->at += sign.length;
            return mode;
        }
    }
    return ERM_ADD;
}

ErmMode erm_scan_mode(ErmCursor *cursor, bool may_append)
{
    switch (erm_peek(cursor, 0)) {
    case '?':
        cursor->at++;
        return ERM_GET;
    case 'd':
        cursor->at++;
        return scan_modifier(cursor, may_append);
    case '=':
        cursor->at++;
        return erm_take(cursor, '>') ? ERM_GREATER_EQUAL : erm_take(cursor, '<') ? ERM_LESS_EQUAL : ERM_EQUAL;
    case '<':
        cursor->at++;
        return erm_take(cursor, '=') ? ERM_LESS_EQUAL : erm_take(cursor, '>') ? ERM_NOT_EQUAL : ERM_LESS;
    case '>':
        cursor->at++;
        return erm_take(cursor, '=') ? ERM_GREATER_EQUAL : ERM_GREATER;
    default:
        return ERM_SET;
    }
}

static const char *scan_value(ErmCursor *cursor, ErmOperand *operand)
{
    operand->kind = (uint8_t)indexed_kind(erm_peek(cursor, 0));
    if (operand->kind != ERM_NUMBER) {
        cursor->at++;
        return scan_simple(cursor, erm_peek(cursor, 0), '^', operand);
    }
    operand->plus_day = erm_take(cursor, 'c');
    char first = erm_peek(cursor, 0);
    if (first == '^') {
        operand->kind = ERM_LITERAL;
        return scan_enclosed(cursor, 1, '^', operand) ? NULL : "this string is never closed";
    }
    if (first == '[') {
        operand->kind = ERM_LABEL;
        return scan_enclosed(cursor, 1, ']', operand) ? NULL : "this '[' is never closed";
    }
    return scan_simple(cursor, first, '^', operand);
}

const char *erm_scan_operand(ErmCursor *cursor, bool may_append, ErmOperand *operand)
{
    *operand = (ErmOperand){.mode = (uint8_t)erm_scan_mode(cursor, may_append)};
    erm_skip_blanks(cursor);
    const char *start = cursor->at;
    const char *fault = scan_value(cursor, operand);
    if (fault)
        return fault;
    if (operand->mode == ERM_GET && cursor->at != start && (operand->kind == ERM_NUMBER || operand->plus_day))
        return "'?' must be followed by a variable";
    erm_skip_blanks(cursor);
    return NULL;
}

/* The cursor is just after the '%'. Gives false where that is only a percent sign. */
static bool scan_interpolated_variable(ErmCursor *cursor, ErmPiece *piece)
{
    char first = erm_peek(cursor, 0);
    if (first == 'V' && is_quick(erm_peek(cursor, 1))) {
        cursor->at++;
        piece->variable = (ErmOperand){.kind = ERM_QUICK, .number = *cursor->at++ - 'f' + 1};
        return true;
    }
    if (first && strchr("VYXZEWSI", first))
        first = ascii_lower(first);
    piece->variable.kind = (uint8_t)(first == 'F' ? ERM_FLAG : indexed_kind(first));
    if (piece->variable.kind != ERM_NUMBER) {
        cursor->at++;
        first = erm_peek(cursor, 0);
    } else if (!is_quick(first) && first != '$') {
        return false;
    }
    piece->fault = scan_simple(cursor, first, '(', &piece->variable);
    return true;
}

static void scan_percent(ErmCursor *cursor, ErmPiece *piece)
{
    char first = erm_peek(cursor, 0);
    char second = erm_peek(cursor, 1);
    piece->text = SLICE("%");
    if (first == '%') {
        cursor->at++;
    } else if (first == '\\' && (second == ':' || second == '"')) {
        piece->text = second == ':' ? SLICE(";") : SLICE("^");
        cursor->at += 2;
    } else if (first == 'D' && second && strchr("dwma", second)) {
        *piece = (ErmPiece){.kind = ERM_PIECE_DATE, .text = {cursor->at + 1, 1}};
        cursor->at += 2;
    } else if (first == 'D') {
        piece->fault = "%D must be followed by d, w, m or a; write %% for a percent sign";
    } else if (first == 'G' && second == 'c') {
        piece->kind = ERM_PIECE_COLOUR;
        cursor->at += 2;
    } else if (first == 'T' && second == '(') {
        piece->kind = ERM_PIECE_TRANSLATION;
        if (!scan_enclosed(cursor, 2, ')', &piece->variable))
            piece->fault = "this %T( is never closed";
        piece->text = erm_operand_text(&piece->variable);
    } else if (scan_interpolated_variable(cursor, piece)) {
        piece->kind = ERM_PIECE_VARIABLE;
    }
}

bool erm_next_piece(ErmCursor *cursor, ErmPiece *piece)
{
    const char *start = cursor->at;
    if (start == cursor->end)
        return false;
    *piece = (ErmPiece){.kind = ERM_PIECE_LITERAL};
    if (!erm_take(cursor, '%')) {
        const char *percent = memchr(start, '%', (size_t)(cursor->end - start));
        cursor->at = percent ? percent : cursor->end;
        piece->text = slice_between(start, cursor->at);
        return true;
    }
    scan_percent(cursor, piece);
    if (piece->fault)
        piece->kind = ERM_PIECE_FAULT;
    if (piece->fault || piece->kind == ERM_PIECE_VARIABLE)
        piece->text = slice_between(start, cursor->at);
    return true;
}

ErmDatePart erm_date_part(char letter)
{
    if (letter == 'd')
        return (ErmDatePart){1, 7};
    if (letter == 'w')
        return (ErmDatePart){7, 4};
    return (ErmDatePart){letter == 'm' ? 28 : 1, 0};
}
