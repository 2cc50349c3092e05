/* Random programs of what compiled code reaches without a look-up, against a plain model: XY arrays, rows and
 * events by name, cells of a computed type, and strings that are cut where they lie. */
#include "tests/support/command.h"

enum {
    SIDE = 4, /* of everything: arrays, types, rows, names and strings */
    STATEMENTS = 30,
    ROUNDS = 40,
    PROGRAMS = 20,
    MOST_TOKENS = 4096
};

typedef enum Kind {
    TURN,
    SET_ARRAY,
    GET_ARRAY,
    DELETE_ARRAY,
    RENAME_ROW,
    FIND_ROW,
    SET_CELL,
    GET_CELL,
    CALL_BY_NAME,
    CALL_BY_ID,
    APPEND,
    COPY,
    CUT_FIRST,
    CUT_LAST,
    CUT_TO,
    KIND_COUNT
} Kind;

/* An operand is a number, or one of V10 to V13, which each hold one below SIDE. */
typedef struct Statement {
    Kind kind;
    int numbers[3];
    bool is_variable[3];
} Statement;

typedef struct Text {
    int count;
    uint8_t tokens[MOST_TOKENS];
} Text;

typedef struct Game {
    Heap *heap;
    Buffer output;
    int variables[SIDE], arrays[SIDE][SIDE][SIDE], cells[SIDE][SIDE], names[SIDE], sum, turns;
    Text texts[SIDE];
} Game;

/* As written and as shown. The first is the mark that CUT_TO looks for. */
static const char *const tokens[][2] = {{";", ";"}, {"あ", "あ"}, {"😀", "😀"}, {"\\c[2]", ""}};

static int below(uint64_t *seed, int limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((*seed >> 33) % (uint64_t)limit);
}

static void write_statement(Heap *heap, Buffer *text, const Statement *statement)
{
    /* $ is an operand, @ the same in a string, and # and & its number and its token. */
    static const char *const forms[KIND_COUNT] = {
        [TURN] = "■変数操作: V9 += 1 + 0\n■変数操作: V1#0 = V9 % 4",
        [SET_ARRAY] = "■DB書込(XY配列):XY配列[ $0:$1:$2 ] += V9",
        [GET_ARRAY] = "■DB読込(XY配列): V8 = XY配列[ $0:$1:$2 ]\n■文章:\\v[8]",
        [DELETE_ARRAY] = "■DB書込(XY配列):XY配列[配列 $0 を削除]",
        [RENAME_ROW] = "■DB書込(可変):可変DB[ 0:$0:1 ] =  new@1",
        [FIND_ROW] = "■DB読込(可変): V8 = 可変DB[タイプ0(t) データ\"new#0\"( ? )のデータ番号]\n■文章:\\v[8]",
        [SET_CELL] = "■DB書込(可変):可変DB[ $0:$1:\"count\" ] += V9",
        [GET_CELL] = "■DB読込(可変): V8 = 可変DB[ $0:$1:0 ]\n■文章:\\v[8]",
        [CALL_BY_NAME] = "■イベントの挿入[名]: V8 = [\"e@0\"] <コモンEv 1> / $1\n■文章:\\v[8]",
        [CALL_BY_ID] = ("■変数操作: コモンEv1セルフ0 = 0 + 0\n■変数操作: V8 = 500001 + 0\n■イベントの挿入: "
                        "変数[V8]のEv ページ[1]"),
        [APPEND] = "■文字列操作:S#0 += \"&1&2&1\"",
        [COPY] = ("■変数操作: V5 = 3000000 + #0\n■変数操作: V6 = 3000000 + #1\n■文字列操作:V[V5] = "
                  "位置[V6]の文字列"),
        [CUT_FIRST] = "■文字列操作:S9 =<1文字切出> S#0\n■文章:(\\s[9])\\s[#0]",
        [CUT_LAST] = ("■変数操作: V8 = 3000000 + $0\n■文字列操作:S9 =<最後1文字切出> "
                      "位置[V8]の文字列\n■文章:(\\s[9])\\s[@0]"),
        [CUT_TO] = "■文字列操作:S9 =<→から指定文字まで切出(→文カット)> S#0 → \";\"\n■文章:(\\s[9])\\s[#0]"};
    for (const char *at = forms[statement->kind]; *at; at++) {
        if (!strchr("$@#&", *at)) {
            VECTOR_PUSH(heap, text, *at);
            continue;
        }
        char sign = *at++;
        int number = statement->numbers[*at - '0'];
        if (sign == '&')
            buffer_append(heap, text, slice_of(tokens[number][0]));
        else if (sign == '#' || !statement->is_variable[*at - '0'])
            buffer_format(heap, text, "%d", number);
        else
            buffer_format(heap, text, sign == '$' ? "V1%d" : "\\v[1%d]", number);
    }
    VECTOR_PUSH(heap, text, '\n');
}

static void show_tokens(Game *game, const Text *text, int first, int end)
{
    for (; first < end; first++)
        buffer_append(game->heap, &game->output, slice_of(tokens[text->tokens[first]][1]));
}

static void cut(Game *game, Text *text, Kind kind)
{
    int first = kind == CUT_LAST && text->count ? text->count - 1 : 0;
    int end = first + (kind != CUT_TO && text->count);
    while (kind == CUT_TO && end < text->count && text->tokens[end])
        end++;
    bool found = kind != CUT_TO || end < text->count;
    buffer_append(game->heap, &game->output, found ? SLICE("(") : SLICE("(<<NotFound>>"));
    if (found) {
        show_tokens(game, text, first, end);
        end += kind == CUT_TO;
        memmove(text->tokens + first, text->tokens + end, (size_t)(text->count - end));
        text->count -= end - first;
    }
    buffer_append(game->heap, &game->output, SLICE(")"));
    show_tokens(game, text, 0, text->count);
    buffer_append(game->heap, &game->output, SLICE("\n"));
}

static int row_named(const Game *game, int name)
{
    for (int row = 0; row < SIDE; row++)
        if (game->names[row] == name + 1)
            return row;
    return -1;
}

static void show_number(Game *game, int number)
{
    buffer_format(game->heap, &game->output, "%d\n", number);
}

static void execute(Game *game, const Statement *statement)
{
    const int *numbers = statement->numbers;
    int values[3];
    for (int i = 0; i < 3; i++)
        values[i] = statement->is_variable[i] ? game->variables[numbers[i]] : numbers[i];
    Text *text = &game->texts[statement->kind == CUT_LAST ? values[0] : numbers[0]];
    switch (statement->kind) {
    case TURN:
        game->variables[numbers[0]] = ++game->turns % SIDE;
        break;
    case SET_ARRAY:
        game->arrays[values[0]][values[1]][values[2]] += game->turns;
        break;
    case GET_ARRAY:
        show_number(game, game->arrays[values[0]][values[1]][values[2]]);
        break;
    case DELETE_ARRAY:
        memset(game->arrays[values[0]], 0, sizeof game->arrays[0]);
        break;
    case RENAME_ROW:
        game->names[values[0]] = values[1] + 1;
        break;
    case FIND_ROW:
        show_number(game, row_named(game, numbers[0]));
        break;
    case SET_CELL:
        game->cells[values[0]][values[1]] += game->turns;
        break;
    case GET_CELL:
        show_number(game, game->cells[values[0]][values[1]]);
        break;
    case CALL_BY_NAME:
        show_number(game, game->sum += values[1] + values[0] + 1);
        break;
    case CALL_BY_ID:
        game->sum++;
        break;
    case APPEND:
        for (int i = 0; i < 3; i++)
            text->tokens[text->count++] = (uint8_t)numbers[1 + i % 2];
        break;
    case COPY:
        *text = game->texts[numbers[1]];
        break;
    default:
        cut(game, text, statement->kind);
    }
}

static void write_database(Scratch *scratch)
{
    Buffer text = {0};
    for (int type = 0; type < SIDE; type++)
        buffer_format(
            scratch->heap, &text,
            "TYPE_ID=%d\nTYPENAME=t\nDATANAME_LOAD_TYPE=1\nDATA_NUM=4\nITEMNAME0=count\nDATATYPE_0=1000\n"
            "ITEMNAME1=name\nDATATYPE_1=2000\n",
            type);
    scratch_write_bytes(scratch, "CDataBase.Auto.txt", buffer_slice(&text));
}

/* Gives what the program prints. */
static const char *write_program(Scratch *scratch, uint64_t seed)
{
    Heap *heap = scratch->heap;
    Statement statements[STATEMENTS] = {0};
    Buffer text = {0};
    buffer_format(heap, &text,
                  "COMMON_ID=0\nCOMMON_NAME=main\n[COMMAND_TEXT_START]\n■回数付きループ [ %d ]回\n", ROUNDS);
    for (Statement *statement = statements; statement < statements + STATEMENTS; statement++) {
        statement->kind = statement == statements ? TURN : (Kind)below(&seed, KIND_COUNT);
        for (int i = 0; i < 3; i++) {
            statement->numbers[i] = below(&seed, SIDE);
            statement->is_variable[i] = below(&seed, 2);
        }
        write_statement(heap, &text, statement);
    }
    buffer_append(heap, &text, SLICE("◇ループここまで◇◇\n[COMMAND_TEXT_END]\n"));
    for (int event = 0; event < SIDE; event++)
        buffer_format(
            heap, &text,
            "COMMON_ID=%d\nCOMMON_NAME=e%d\nVALINPUT_NUM=1\nRETURN_VAL_TARGET=10\n[COMMAND_TEXT_START]\n"
            "■変数操作: V7 += CSelf0 + %d\n■変数操作: CSelf10 = V7 + 0\n[COMMAND_TEXT_END]\n",
            event + 1, event, event + 1);
    scratch_write_bytes(scratch, "CommonEvent.dat.Auto.txt", buffer_slice(&text));
    Game *game = HEAP_NEW(heap, Game);
    game->heap = heap;
    for (int step = 0; step < ROUNDS * STATEMENTS; step++)
        execute(game, &statements[step % STATEMENTS]);
    return buffer_finish(heap, &game->output).bytes;
}

Test(wolf_generated, data_agrees_with_a_plain_model_at_each_level)
{
    static const char *const levels[] = {"-O0", "-O1", "-O2"};
    Scratch scratch = scratch_begin();
    write_database(&scratch);
    for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
        const char *expected = write_program(&scratch, seed);
        for (size_t i = 0; i < COUNT_OF(levels); i++) {
            Outcome outcome = MODVM(&scratch, "run", ".", "--call", "main", levels[i]);
            size_t same = 0;
            while (expected[same] && expected[same] == outcome.out[same])
                same++;
            cr_assert(!expected[same] && !outcome.out[same],
                      "seed %d at %s, byte %zu: '%.50s' where '%.50s' is right; %s", (int)seed, levels[i],
                      same, outcome.out + same, expected + same, outcome.err);
        }
    }
    scratch_end(&scratch);
}
