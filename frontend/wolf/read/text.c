/* Command text, a line at a time: finds each line's head and hands the rest to that command's reader. */
#include "frontend/wolf/index/index.h"

typedef struct Head {
    const char *text; /* folded */
    WolfCode code;
    WolfLineReader read; /* NULL where the rest of the line means nothing */
    const char *shape;   /* an example, for the message when the rest does not fit */
} Head;

static bool read_nothing(WolfLine *line)
{
    return wolf_line_is(line, "");
}

static bool read_message(WolfLine *line)
{
    wolf_line_is(line, "^");
    wolf_put_string(line, 0, wolf_contents(line, line->got[0]));
    return true;
}

static bool read_label(WolfLine *line)
{
    if (!wolf_line_is(line, "【^】@") && !wolf_line_is(line, "「^」@"))
        return false;
    wolf_put_string(line, 0, wolf_original(&line->matcher, line->got[0]));
    return true;
}

static bool read_old_jump(WolfLine *line)
{
    if (!wolf_line_is(line, "^」に飛ぶ@"))
        return false;
    wolf_put_string(line, 0, wolf_original(&line->matcher, line->got[0]));
    return true;
}

static bool read_arm(WolfLine *line)
{
    bool of_choice = slice_ends_with((Slice){line->matcher.line.text.items, line->at}, SLICE("選択肢:"));
    if (!wolf_line_is(line, "【#】^") || line->got[0].value > WOLF_MOST_CAPTIONS)
        return false;
    wolf_put(line, 0, line->got[0].value + of_choice);
    return true;
}

static bool read_special_arm(WolfLine *line)
{
    if (!wolf_line_is(line, "{左キーの場合|右キーの場合|強制中断された場合}@"))
        return false;
    wolf_put(line, 0, WOLF_ANSWER_LEFT + line->got[0].value);
    return true;
}

/* A head comes before any other that starts as it does. */
static const Head heads[] = {
    {"▼", WOLF_COMMENT, NULL, NULL},
    {"■変数操作:", WOLF_SET_NUMBER, wolf_read_set_number, "CSelf10 = V0 + 1"},
    {"◇分岐:", WOLF_ARM, read_arm, "【1】 [ … ]の場合↓"},
    {"◇分岐終了", WOLF_END_BRANCH, NULL, NULL},
    {"■条件分岐(数値):", WOLF_IF_NUMBER, wolf_read_if_number, "【1】 CSelf10 が 5 以上"},
    {"■条件分岐(変数):", WOLF_IF_NUMBER, wolf_read_if_number, "【1】 CSelf10 が 5 以上"},
    {"■条件分岐(文字):", WOLF_IF_TEXT, wolf_read_if_text, "【1】 CSelf5 が \"a\" と同じ"},
    {"◇上記以外", WOLF_ELSE, NULL, NULL},
    {"◇ループここまで", WOLF_END_LOOP, NULL, NULL},
    {"◇選択肢:", WOLF_ARM, read_arm, "【1】 はい の場合↓"},
    {"◇キャンセルの場合", WOLF_CANCEL_ARM, NULL, NULL},
    {"◇", WOLF_SPECIAL_ARM, read_special_arm, NULL},
    {"■DB読込", WOLF_DATABASE, wolf_read_database_read, "(可変): CSelf10 = 可変DB[ 0:1:2 ]"},
    {"■DB書込", WOLF_DATABASE, wolf_read_database_write, "(可変):可変DB[ 0:1:2 ] = 5"},
    {"■可変DB書込", WOLF_DATABASE, wolf_read_database_write, ":DB[ 0:1:2 ] = 5"},
    {"■イベントの挿入[名]:", WOLF_CALL_NAMED, wolf_read_call, "[\"name\"] <コモンEv 1> / 5"},
    {"■イベントの挿入:", WOLF_CALL, wolf_read_call, "コモン1:[ name ] / 5"},
    {"■次イベントの予約:", WOLF_RESERVE, wolf_read_call, "コモン1:[ name ]"},
    {"■文章:", WOLF_MESSAGE, read_message, NULL},
    {"■文字列操作:", WOLF_SET_TEXT, wolf_read_set_text, "CSelf5 = \"text\""},
    {"■回数付きループ", WOLF_REPEAT, wolf_read_form, " [ 10 ]回"},
    {"■ループ開始へ戻る", WOLF_CONTINUE, read_nothing, NULL},
    {"■ループ開始", WOLF_LOOP, read_nothing, NULL},
    {"■ループ中断", WOLF_BREAK, read_nothing, NULL},
    {"■イベント処理中断", WOLF_RETURN, read_nothing, NULL},
    {"■ウェイト:", WOLF_WAIT, wolf_read_form, "1 フレーム"},
    {"●ラベル地点", WOLF_LABEL, read_label, " 【name】"},
    {"●ラベルに飛ぶ", WOLF_JUMP, read_label, " 【name】"},
    {"●ラベル「", WOLF_JUMP, read_old_jump, "name」に飛ぶ"},
    {"■文章選択肢:", WOLF_CHOICE, wolf_read_choice, "/ 【1】はい / 【2】いいえ"},
    {"■デバッグ文:", WOLF_DEBUG, read_message, NULL},
    {"■デバッグ文の全消去", WOLF_CLEAR_DEBUG, read_nothing, NULL},
    {"■チェックポイント", WOLF_CHECKPOINT, NULL, NULL},
    {"■【特】チェックポイント", WOLF_CHECKPOINT, NULL, NULL},
    {"■変数操作+:", WOLF_QUERY, wolf_read_query, "CSelf10 = 主人公 の X座標(標準)"},
    {"■キー入力:", WOLF_READ_KEY, wolf_read_key, "CSelf10 [通常入力] 決定(10)"},
    {"■キー入力禁止/許可:", WOLF_BAN_KEYS, wolf_read_key_set, NULL},
    {"■自動キー入力:", WOLF_PRESS_KEY, wolf_read_key_set, NULL},
    {"■場所移動:", WOLF_TRANSFER, wolf_read_transfer, "主人公 ▲マップID1[name] X:3 Y:4"},
    {"■動作指定:", WOLF_MOVE, wolf_read_move, "主人公 / 右 / 上向"},
    {"■動作完了までウェイト", WOLF_WAIT_FOR_MOVES, read_nothing, NULL},
    {"■ピクチャエフェクト:", WOLF_EFFECT, wolf_read_form, NULL},
    {"■ピクチャ以外の画像更新[停止]", WOLF_FREEZE, read_nothing, NULL},
    {"■ピクチャ以外の画像更新[再開]", WOLF_THAW, read_nothing, NULL},
    {"■ピクチャ", WOLF_PICTURE, wolf_read_picture, "消去:1 / 0(0)フレーム"},
    {"■キャラエフェクト:", WOLF_EFFECT, wolf_read_character_effect, NULL},
    {"■マップエフェクト:[シェイク]", WOLF_SHAKE, wolf_read_form, NULL},
    {"■マップエフェクト:", WOLF_EFFECT, wolf_read_form, NULL},
    {"■マスク機能:", WOLF_EFFECT, wolf_read_form, NULL},
    {"■マップチップ上書き:", WOLF_SET_TILES, wolf_read_form,
     "[ レイヤー 1 / X 0 / Y 0 ] から[ 横1 / 縦1 ] をチップ[ 32 ]で上書き"},
    {"■マップチップ通行設定:", WOLF_SET_PASSAGE, wolf_read_passage, "チップ32 = (↑禁 )"},
    {"■チップセット切り替え:", WOLF_SET_TILESET, wolf_read_form, "[1] 番"},
    {"■イベントの一時消去:", WOLF_ERASE, wolf_read_form, "このEv (0フレーム)"},
    {"■イベント処理中のEv移動ON", WOLF_ALLOW_MOVES, read_nothing, NULL},
    {"■イベント処理中のEv移動OFF", WOLF_FORBID_MOVES, read_nothing, NULL},
    {"■タイトル画面へ戻る", WOLF_TITLE, read_nothing, NULL},
    {"■ゲーム終了", WOLF_QUIT, read_nothing, NULL},
    {"■選択肢の強制中断", WOLF_STOP_CHOICE, read_nothing, NULL},
    {"■文章の強制中断", WOLF_STOP_MESSAGE, read_nothing, NULL},
    {"■サウンド:", WOLF_SOUND, wolf_read_form, NULL},
    {"■合成音声:", WOLF_SPEECH, wolf_read_form, NULL},
    {"■色調変更:", WOLF_TINT, wolf_read_form, NULL},
    {"■画面スクロール:", WOLF_SCROLL, wolf_read_form, NULL},
    {"■トランジションタイプ指定:", WOLF_SET_TRANSITION, wolf_read_form, NULL},
    {"■トランジション準備", WOLF_PREPARE_TRANSITION, read_nothing, NULL},
    {"■トランジション実行", WOLF_RUN_TRANSITION, read_nothing, NULL},
    {"■パーティ画像:", WOLF_PARTY, wolf_read_form, NULL},
    {"■データの", WOLF_SAVE_OR_LOAD, wolf_read_form, "セーブ: 1"},
    {"■セーブデータの内容読込:", WOLF_READ_SAVE, wolf_read_form, "CSelf10 = セーブデータ[1]の V0"},
    {"■セーブデータに書き込み:", WOLF_WRITE_SAVE, wolf_read_form, "セーブデータ[1]の V0 = 5"},
    {"■DBに新規データ挿入:", WOLF_INSERT_ROWS, wolf_read_row_edit,
     "可変DB[ 0:1 ] の直前に [ 2 ]個の新データを挿入"},
    {"■DBからデータを抜き取り:", WOLF_REMOVE_ROWS, wolf_read_row_edit,
     "可変DB[ 0:1 ] から [ 2 ]個のデータを抜き取り"},
    {"■DBにデータをコピー:", WOLF_COPY_ROW, wolf_read_row_edit,
     "可変DB[ 0:1 ] へ データ [ 2 ]の全内容をコピー"},
    {"■DBのデータをソート:", WOLF_SORT_ROWS, wolf_read_row_edit,
     "可変DB[ 0:1 ] から [ 5 ]データを項目[ 2 ]昇順[小→大]でソート"},
    {"■CSVファイルから", WOLF_CSV, wolf_read_form, NULL},
    {"■DBからCSVファイルに保存:", WOLF_CSV, wolf_read_form, NULL},
    {"■XY配列からCSVファイルに保存:", WOLF_CSV, wolf_read_form, NULL},
    {"■ダウンロード:", WOLF_DOWNLOAD, wolf_read_form, NULL},
    {"■[Pro]", WOLF_PRO, wolf_read_form, NULL},
};

bool wolf_line_is(WolfLine *line, const char *pattern)
{
    return wolf_match(&line->matcher, line->at, line->matcher.line.text.count, pattern);
}

bool wolf_line_starts(WolfLine *line, const char *pattern)
{
    if (!wolf_line_is(line, pattern))
        return false;
    line->at = line->got[line->matcher.count - 1].start;
    return true;
}

bool wolf_part_is(WolfLine *line, WolfCapture part, const char *pattern)
{
    return wolf_match(&line->matcher, part.start, part.end, pattern);
}

bool wolf_line_has(const WolfLine *line, const char *words)
{
    return slice_find(slice_after(buffer_slice(&line->matcher.line.text), line->at), slice_of(words)) != NULL;
}

static Position position_at(const WolfLine *line, uint32_t at)
{
    const WolfFolded *folded = &line->matcher.line;
    at += folded->text.items[at] == ' ';
    return source_position(line->script->source, folded->original.bytes + folded->origins.items[at]);
}

static WolfCapture rest_from(const WolfLine *line, uint32_t at)
{
    return (WolfCapture){.start = at, .end = line->matcher.line.text.count};
}

static void fail(WolfLine *line, const char *code, WolfCapture part, const char *message)
{
    Span span = source_span(line->script->source, wolf_name(line, part));
    if (!line->reported)
        diagnose_span(&line->project->compilation->diagnostics, SEVERITY_ERROR, code, span, "%s", message);
    wolf_note_place(line, WOLF_FAULT_PLACE, part);
    line->reported = line->script->faulty = true;
}

void wolf_line_warn(WolfLine *line, const char *code, const char *message)
{
    diagnose_span(&line->project->compilation->diagnostics, SEVERITY_WARNING, code,
                  (Span){line->command.position, line->command.end}, "%s", message);
}

void wolf_put(WolfLine *line, uint32_t index, int32_t number)
{
    wolf_set_bits(&line->command, WOLF_BITS((int32_t)index, 0, 32), number);
}

void wolf_put_operand(WolfLine *line, uint32_t index, WolfCapture operand)
{
    if (operand.fault)
        fail(line, "wolf-operand", operand, operand.fault);
    else if (operand.indirect)
        fail(line, "wolf-operand", operand, "this command cannot take V[…] here");
    wolf_put(line, index, operand.value);
    wolf_note_place(line, index, operand);
    line->command.literals |= operand.literal ? WOLF_MEMBER(index) : 0;
}

void wolf_put_bits(WolfLine *line, int32_t bits, int32_t value)
{
    wolf_set_bits(&line->command, bits, value);
}

void wolf_put_pointer(WolfLine *line, uint32_t index, WolfCapture operand, int32_t bits)
{
    wolf_put_bits(line, bits, operand.indirect);
    operand.indirect = false;
    wolf_put_operand(line, index, operand);
}

void wolf_put_string(WolfLine *line, uint32_t index, Slice text)
{
    while (line->command.string_count <= index)
        line->strings[line->command.string_count++] = SLICE("");
    line->strings[index] = text;
}

static Slice with_line_breaks(WolfProject *project, Slice text)
{
    Heap *heap = project->heap;
    if (!slice_find(text, SLICE("\\n")))
        return text;
    Buffer result = {0};
    for (size_t at = 0; at < text.length; at++) {
        char next = (char)(text.bytes[at] == '\\' && at + 1 < text.length ? text.bytes[at + 1] : '\0');
        VECTOR_PUSH(heap, &result, (char)(next == 'n' ? '\n' : text.bytes[at]));
        if (next == '\\')
            VECTOR_PUSH(heap, &result, next);
        at += next == 'n' || next == '\\';
    }
    return wolf_note_copy(project, buffer_slice(&result), text);
}

Slice wolf_contents(WolfLine *line, WolfCapture capture)
{
    return with_line_breaks(line->project, wolf_original(&line->matcher, capture));
}

/* A web page may have made the editor's spaces no-break ones. */
static Slice without_padding(Slice text, int before, int after)
{
    const Slice no_break = SLICE("\xC2\xA0");
    for (; before > 0 && (slice_starts_with(text, SLICE(" ")) || slice_starts_with(text, no_break)); before--)
        text = slice_after(text, text.bytes[0] == ' ' ? 1 : no_break.length);
    for (; after > 0 && (slice_ends_with(text, SLICE(" ")) || slice_ends_with(text, no_break)); after--)
        text.length -= text.bytes[text.length - 1] == ' ' ? 1 : no_break.length;
    return text;
}

Slice wolf_padded_contents(WolfLine *line, WolfCapture capture, int before, int after)
{
    return with_line_breaks(line->project,
                            without_padding(wolf_original(&line->matcher, capture), before, after));
}

Slice wolf_unquoted(WolfLine *line, WolfCapture capture, int before)
{
    Slice text = wolf_padded_contents(line, capture, before, 0);
    if (capture.end == line->matcher.line.text.count && slice_trim(text).length &&
        without_padding(text, 0, 1).length < text.length)
        wolf_line_warn(line, "wolf-trailing-blank",
                       "the blanks at the end of this line are part of its string; delete them if they came "
                       "with the paste");
    return text;
}

Slice wolf_name(const WolfLine *line, WolfCapture capture)
{
    const char *text = line->matcher.line.text.items;
    capture.start += capture.start < capture.end && text[capture.start] == ' ';
    capture.end -= capture.start < capture.end && text[capture.end - 1] == ' ';
    return wolf_original(&line->matcher, capture);
}

static const Head *find_head(Slice text)
{
    for (const Head *head = heads; head < heads + COUNT_OF(heads); head++)
        if (strncmp(text.bytes, head->text, 3) == 0 && slice_starts_with(text, slice_of(head->text)))
            return head;
    return NULL;
}

Slice wolf_command_name(const WolfCommand *command)
{
    if (command->code == WOLF_DATABASE && !wolf_bits(command, WOLF_CELL_READ))
        return SLICE("DB書込");
    for (const Head *head = heads; head < heads + COUNT_OF(heads); head++)
        if ((int32_t)head->code == command->code && slice_starts_with(slice_of(head->text), SLICE("■")))
            return slice_after((Slice){head->text, strcspn(head->text, ":")}, strlen("■"));
    return SLICE("");
}

bool wolf_looks_like_command(Slice line)
{
    const Head *head = line.length >= 3 ? find_head(line) : NULL;
    return head && (head->code == WOLF_REPEAT || head->code == WOLF_LABEL || head->code == WOLF_JUMP ||
                    strlen(head->text) == line.length || memchr(line.bytes, ':', line.length));
}

static void report_unknown_head(WolfLine *line, Slice text)
{
    Heap *heap = line->project->heap;
    Slice head = slice_cut((Slice){text.bytes, strcspn(text.bytes, ": [")}, 60);
    Suggestion suggestion = {.typed = head};
    for (size_t i = 0; i < COUNT_OF(heads); i++)
        suggestion_offer(&suggestion, (Slice){heads[i].text, strcspn(heads[i].text, ": [")});
    if (!slice_starts_with(text, SLICE("■")) && !slice_starts_with(text, SLICE("●")))
        fail(line, "wolf-unknown-command", rest_from(line, line->at),
             "this line is not a command: each starts with ■, ●, ◇ or ▼, as the Japanese editor prints them");
    else
        fail(line, "wolf-unknown-command", rest_from(line, line->at),
             slice_format(heap, "there is no command '%.*s'%s", SLICE_FORMAT(head),
                          suggestion_text(heap, &suggestion))
                 .bytes);
}

static void report_misfit(WolfLine *line, const Head *head)
{
    uint32_t at = line->matcher.furthest > line->at ? line->matcher.furthest : line->at;
    Slice text = buffer_slice(&line->matcher.line.text);
    const char *mark = slice_find(text, SLICE("★エラー!"));
    if (mark)
        fail(line, "wolf-operand", rest_from(line, (uint32_t)(mark - text.bytes)),
             "the editor itself has marked this operand as an error");
    else if (!head->shape)
        fail(line, "wolf-syntax", rest_from(line, at), "this is not how the editor prints this command");
    else
        fail(line, "wolf-syntax", rest_from(line, at),
             slice_format(line->project->heap,
                          "this command cannot be read from here on; it looks like '%s%s'", head->text,
                          head->shape)
                 .bytes);
}

/* Returns false for a line with nothing on it. Depth marks are skipped, since pastes lose them. */
static bool start_line(WolfLine *line, Slice text)
{
    wolf_matcher_start(line->project->heap, &line->matcher, text);
    const char *folded = line->matcher.line.text.items;
    line->at = (uint32_t)strspn(folded, " |");
    if (folded[line->at] == '-')
        line->at += 1 + (folded[line->at + 1] == ' ');
    return line->at < line->matcher.line.text.count;
}

static WolfCommand read_line(WolfLine *line)
{
    Heap *heap = line->project->heap;
    uint32_t start = line->at;
    Slice text = slice_after(buffer_slice(&line->matcher.line.text), start);
    line->reported = false;
    line->command = (WolfCommand){.position = position_at(line, start),
                                  .end = source_span(line->script->source, line->matcher.line.original).end,
                                  .from_text = true};
    if (slice_equal(slice_trim(text), SLICE("■")))
        return line->command;
    const Head *head = find_head(text);
    if (!head) {
        report_unknown_head(line, text);
        return line->command;
    }
    line->command.code = head->code;
    line->command.numbers = line->numbers;
    line->command.strings = line->strings;
    line->at += (uint32_t)strlen(head->text);
    wolf_note_place(line, WOLF_HEAD_PLACE, (WolfCapture){.start = start, .end = line->at});
    if (head->read && !head->read(line))
        report_misfit(line, head);
    size_t numbers = line->command.number_count * sizeof(int32_t);
    size_t strings = line->command.string_count * sizeof(Slice);
    line->command.numbers = numbers ? heap_copy(heap, line->numbers, numbers) : NULL;
    line->command.strings = strings ? heap_copy(heap, line->strings, strings) : NULL;
    return line->command;
}

/* Newer editors have options whose numbers no public source gives, though their words are known. */
static bool is_clearer_as_text(const WolfCommand *command)
{
    int32_t subject = wolf_bits(command, WOLF_QUERY_SUBJECT);
    if (command->code == WOLF_READ_KEY)
        return (wolf_number(command, 1) & ~WOLF_KEYS_KNOWN) != 0;
    if (command->code == WOLF_QUERY)
        return subject == WOLF_OF_PLACE
                   ? wolf_bits(command, WOLF_QUERY_PLACE_QUESTION) > WOLF_PLACE_LAYER_TAG + 2
                   : wolf_number(command, subject == WOLF_OF_GAME ? 2 : 3) > WOLF_CHARACTER_MOVING;
    if (command->code == WOLF_DATABASE)
        return wolf_bits(command, WOLF_CELL_DATABASE) >= WOLF_XY_ARRAYS;
    return command->code > WOLF_CSV && command->code < WOLF_DOWNLOAD;
}

static void clarify_code(WolfLine *line)
{
    WolfScript *script = line->script;
    bool needed = false;
    VECTOR_EACH (const WolfCommand, command, &script->commands)
        needed |= is_clearer_as_text(command);
    Slices lines = {0};
    for (Slice rest = script->text, text; needed && wolf_next_line(&rest, &text);)
        if (start_line(line, text))
            VECTOR_PUSH(line->project->heap, &lines, text);
    for (uint32_t i = 0; lines.count == script->commands.count && i < lines.count; i++)
        if (is_clearer_as_text(&script->commands.items[i]) && start_line(line, lines.items[i]) &&
            find_head(slice_after(buffer_slice(&line->matcher.line.text), line->at)))
            script->commands.items[i] = read_line(line);
}

void wolf_read_text(WolfProject *project, WolfScript *script)
{
    WolfLine line = {.project = project, .script = script, .matcher.line = project->folded};
    line.got = line.matcher.captures;
    project->folded = (WolfFolded){0};
    if (script->has_code)
        clarify_code(&line);
    for (Slice rest = script->text, text; !script->has_code && wolf_next_line(&rest, &text);)
        if (start_line(&line, text))
            VECTOR_PUSH(project->heap, &script->commands, read_line(&line));
    project->folded = line.matcher.line;
}
