/* The text of commands that concern keys, characters and the map. */
#include "frontend/wolf/read/text.h"

/* Folded words that stand for a number. A list ends with one that has none. */
typedef struct Words {
    const char *text;
    int32_t number;
} Words;

static int32_t sum_of_words(const WolfLine *line, const Words *words)
{
    int32_t sum = 0;
    for (; words->text; words++)
        sum |= wolf_line_has(line, words->text) ? words->number : 0;
    return sum;
}

static int32_t first_of_words(const WolfLine *line, const Words *words)
{
    for (; words->text; words++)
        if (wolf_line_has(line, words->text))
            return words->number;
    return WOLF_QUERY_UNKNOWN;
}

#define DIRECTIONS(which) WOLF_PACK(WOLF_READ_KEY_DIRECTIONS, which)
#define BUTTON(index) WOLF_PACK(WOLF_NTH(WOLF_READ_KEY_BUTTON, index), true)

bool wolf_read_key(WolfLine *line)
{
    static const Words words[] = {{"4方向", DIRECTIONS(1)},     {"8方向", DIRECTIONS(2)},
                                  {"上(8)のみ", DIRECTIONS(3)}, {"下(2)のみ", DIRECTIONS(4)},
                                  {"左(4)のみ", DIRECTIONS(5)}, {"右(6)のみ", DIRECTIONS(6)},
                                  {"上下(8,2)", DIRECTIONS(7)}, {"左右(4,6)", DIRECTIONS(8)},
                                  {"決定(10)", BUTTON(0)},      {"キャンセル(11)", BUTTON(1)},
                                  {"サブキー(12)", BUTTON(2)},  {"X座標取得", DIRECTIONS(1)},
                                  {"Y座標取得", DIRECTIONS(2)}, {"ホイール回転取得", DIRECTIONS(3)},
                                  {"左クリック(", BUTTON(0)},   {"右クリック(", BUTTON(1)},
                                  {"中クリック(", BUTTON(2)},   {NULL, 0}};
    static const Words devices[] = {
        {"キーボード(100", WOLF_KEYBOARD}, {"パッド(30", WOLF_PAD}, {"マウス", WOLF_MOUSE}, {NULL, 0}};
    if (!wolf_line_starts(line, "{変数|}$_^"))
        return false;
    wolf_put_operand(line, 0, line->got[1]);
    wolf_put(line, 1, sum_of_words(line, words));
    wolf_put_bits(line, WOLF_READ_KEY_DEVICE, sum_of_words(line, devices));
    wolf_put_bits(line, WOLF_READ_KEY_WAITS, wolf_line_has(line, "[入力待ち"));
    wolf_put_bits(line, WOLF_READ_KEY_RELEASED, wolf_line_has(line, "[離した時のみ]"));
    wolf_put_bits(line, WOLF_READ_KEY_HELD, wolf_line_has(line, "[押し続けフレーム]"));
    if (wolf_line_is(line, "@[キーコード[$]のみ判定]@")) {
        wolf_put_bits(line, WOLF_READ_KEY_ONE, true);
        wolf_put_operand(line, 2, line->got[1]);
    }
    return true;
}

bool wolf_read_key_set(WolfLine *line)
{
    static const Words words[] = {{"決定", WOLF_KEYS_CONFIRM}, {"キャンセル", WOLF_KEYS_CANCEL},
                                  {"サブ", WOLF_KEYS_SUB},     {"↓キー", WOLF_KEYS_DOWN},
                                  {"←キー", WOLF_KEYS_LEFT},   {"→キー", WOLF_KEYS_RIGHT},
                                  {"↑キー", WOLF_KEYS_UP},     {NULL, 0}};
    if (wolf_line_has(line, "キーボード") || wolf_line_has(line, "マウス") || wolf_line_has(line, "する ]"))
        return wolf_read_form(line);
    int32_t level = wolf_line_has(line, "キー入力×") ? 2 : wolf_line_has(line, "移動時×");
    wolf_put_bits(line, WOLF_KEY_SET_KEYS, sum_of_words(line, words));
    wolf_put_bits(line, WOLF_KEY_SET_LEVEL, level);
    return true;
}

bool wolf_read_character(WolfLine *line, uint32_t index)
{
    if (wolf_line_starts(line, "主人公^"))
        wolf_put(line, index, WOLF_HERO);
    else if (wolf_line_starts(line, "{このマップイベント|呼出マップイベント|このイベント}^") ||
             wolf_line_starts(line, "このEv_^"))
        wolf_put(line, index, WOLF_THIS_EVENT);
    else if (wolf_line_starts(line, "仲間{1|2|3|4|5}^"))
        wolf_put(line, index, WOLF_HERO - 1 - line->got[0].value);
    else if (wolf_line_starts(line, "キャラ[$]_^") || wolf_line_starts(line, "Ev[$]_^") ||
             wolf_line_starts(line, "キャラ[$]^") ||
             (line->command.code != WOLF_EFFECT && wolf_line_starts(line, "Ev#[@]_^")) ||
             wolf_line_starts(line, "Ev#^"))
        wolf_put_operand(line, index, line->got[0]);
    else
        return false;
    return true;
}

static const Words character_questions[] = {
    {"ズーム反映", WOLF_QUERY_UNKNOWN},         {"X座標(標準)", WOLF_CHARACTER_X},
    {"Y座標(標準)", WOLF_CHARACTER_Y},          {"X座標(精密)", WOLF_CHARACTER_PRECISE_X},
    {"Y座標(精密)", WOLF_CHARACTER_PRECISE_Y},  {"高さ", WOLF_CHARACTER_HEIGHT},
    {"向き", WOLF_CHARACTER_DIRECTION},         {"画面X座標", WOLF_CHARACTER_SCREEN_X},
    {"画面Y座標", WOLF_CHARACTER_SCREEN_Y},     {"影グラフィック", WOLF_CHARACTER_SHADOW},
    {"タグ番号", WOLF_CHARACTER_TAG},           {"イベントID", WOLF_CHARACTER_ID},
    {"画面内にいる", WOLF_CHARACTER_ON_SCREEN}, {"ページ", WOLF_CHARACTER_PAGE},
    {"起動条件", WOLF_CHARACTER_TRIGGER},       {"接触範囲拡張X", WOLF_CHARACTER_REACH_X},
    {"接触範囲拡張Y", WOLF_CHARACTER_REACH_Y},  {"アニメパターン", WOLF_CHARACTER_PATTERN},
    {"移動中", WOLF_CHARACTER_MOVING},          {"不透明度", WOLF_CHARACTER_OPACITY},
    {"移動速度", WOLF_CHARACTER_SPEED},         {"移動頻度", WOLF_CHARACTER_FREQUENCY},
    {"すり抜け", WOLF_CHARACTER_THROUGH},       {NULL, 0}};

static const Words place_questions[] = {{"px座標", WOLF_QUERY_UNKNOWN},
                                        {"最も上にあるタイルのタグ", WOLF_PLACE_TAG},
                                        {"イベントID", WOLF_PLACE_EVENT},
                                        {"通行判定:タイル&イベント", WOLF_PLACE_BLOCKED},
                                        {"通行判定:タイル", WOLF_PLACE_WALL},
                                        {"最も上にあるチップ番号", WOLF_PLACE_CHIP},
                                        {"レイヤー1のチップ", WOLF_PLACE_LAYER_CHIP},
                                        {"レイヤー2のチップ", WOLF_PLACE_LAYER_CHIP + 1},
                                        {"レイヤー3のチップ", WOLF_PLACE_LAYER_CHIP + 2},
                                        {"レイヤー1のタグ", WOLF_PLACE_LAYER_TAG},
                                        {"レイヤー2のタグ", WOLF_PLACE_LAYER_TAG + 1},
                                        {"レイヤー3のタグ", WOLF_PLACE_LAYER_TAG + 2},
                                        {"カウンター属性", WOLF_PLACE_COUNTER},
                                        {NULL, 0}};

static const Words picture_questions[] = {{"左上X", WOLF_PICTURE_CORNERS},
                                          {"左上Y", WOLF_PICTURE_CORNERS + 1},
                                          {"右上X", WOLF_PICTURE_CORNERS + 2},
                                          {"右上Y", WOLF_PICTURE_CORNERS + 3},
                                          {"左下X", WOLF_PICTURE_CORNERS + 4},
                                          {"左下Y", WOLF_PICTURE_CORNERS + 5},
                                          {"右下X", WOLF_PICTURE_CORNERS + 6},
                                          {"右下Y", WOLF_PICTURE_CORNERS + 7},
                                          {"X座標", WOLF_PICTURE_X},
                                          {"Y座標", WOLF_PICTURE_Y},
                                          {"画像サイズ(横)", WOLF_PICTURE_WIDTH},
                                          {"画像サイズ(縦)", WOLF_PICTURE_HEIGHT},
                                          {"パターン番号", WOLF_PICTURE_PATTERN},
                                          {"不透明度", WOLF_PICTURE_OPACITY},
                                          {"角度", WOLF_PICTURE_ANGLE},
                                          {"拡大率(横)", WOLF_PICTURE_ZOOM_X},
                                          {"拡大率(縦)", WOLF_PICTURE_ZOOM_Y},
                                          {"拡大率", WOLF_PICTURE_ZOOM},
                                          {"マウス重", WOLF_PICTURE_UNDER_MOUSE},
                                          {"使用中", WOLF_PICTURE_SHOWN},
                                          {"表示完了", WOLF_PICTURE_TEXT_DONE},
                                          {NULL, 0}};

/* Those with plain numbers are for the host. */
static const Words game_questions[] = {{"現在のマップID", WOLF_GAME_MAP},
                                       {"再生中のBGM番号", 1},
                                       {"再生中のBGS番号", 2},
                                       {"BGM現在再生位置", 3},
                                       {"現在再生位置", 4},
                                       {"BGMの曲の長さ", 5},
                                       {"曲の長さ", 6},
                                       {"左クリック状態", 7},
                                       {"右クリック状態", 8},
                                       {"中クリック状態", 9},
                                       {"ホイール変化", 10},
                                       {"X座標の変化", 11},
                                       {"Y座標の変化", 12},
                                       {"マウス座標にあるEvID", 13},
                                       {"マップイベントID(", WOLF_GAME_CALLER},
                                       {"サイズ[横]", WOLF_GAME_WIDTH},
                                       {"サイズ[縦]", WOLF_GAME_HEIGHT},
                                       {"このコモンイベントID", WOLF_GAME_THIS_EVENT},
                                       {"処理中の自動", WOLF_GAME_MAIN_EVENT},
                                       {"処理中のEv行数", 19},
                                       {"マウスX座標", 20},
                                       {"マウスY座標", 21},
                                       {"タイルセット番号", WOLF_GAME_TILESET},
                                       {"マップイベント数", WOLF_GAME_EVENT_COUNT},
                                       {"[言語]", WOLF_GAME_LANGUAGE},
                                       {NULL, 0}};

static int32_t read_subject(WolfLine *line)
{
    bool precise = wolf_line_has(line, "精密");
    if (wolf_line_starts(line, "@X:$Y:${[精密]|(精密)|}の^")) {
        wolf_put_operand(line, 2, line->got[1]);
        wolf_put_operand(line, 3, line->got[2]);
        wolf_put_bits(line, WOLF_QUERY_PLACE_QUESTION, first_of_words(line, place_questions));
        wolf_put_bits(line, WOLF_QUERY_PRECISE, precise);
        return WOLF_OF_PLACE;
    }
    if (wolf_line_starts(line, "ピクチャ:$_の^")) {
        wolf_put_operand(line, 2, line->got[0]);
        wolf_put(line, 3, first_of_words(line, picture_questions));
        return WOLF_OF_PICTURE;
    }
    if (wolf_read_character(line, 2)) {
        wolf_put(line, 3, first_of_words(line, character_questions));
        return WOLF_OF_CHARACTER;
    }
    wolf_put(line, 2, first_of_words(line, game_questions));
    return WOLF_OF_GAME;
}

bool wolf_read_query(WolfLine *line)
{
    if (!wolf_line_starts(line, "{|[リ]}$" WOLF_ASSIGNMENTS "_^") || wolf_line_has(line, "★エラー!"))
        return false;
    wolf_put_bits(line, WOLF_QUERY_LIMITED, line->got[0].value);
    wolf_put_bits(line, WOLF_QUERY_ASSIGNMENT, wolf_assignment(line->got[2]));
    wolf_put_pointer(line, 0, line->got[1], WOLF_QUERY_INDIRECT);
    bool has_subject = !wolf_line_is(line, "");
    wolf_put_bits(line, WOLF_QUERY_SUBJECT, read_subject(line));
    return has_subject;
}

static bool read_destination(WolfLine *line)
{
    wolf_put(line, 3, WOLF_NONE);
    if (wolf_line_starts(line, "SysDB7-#:^") || wolf_line_starts(line, "SysDB7-[$]_^")) {
        wolf_put(line, 0, WOLF_TRANSFER_TO_LISTED);
        wolf_put_operand(line, 1, line->got[0]);
        return true;
    }
    if (wolf_line_is(line, "▲マップIDXX<$>{X:}^") || wolf_line_is(line, "▲マップID#[@]{X:}^")) {
        wolf_put_operand(line, 3, line->got[0]);
        line->at = line->got[line->matcher.count - 2].start;
    }
    if (!wolf_line_starts(line, "{▲現在のマップ|}X:$Y:$_^"))
        return false;
    wolf_put_operand(line, 1, line->got[1]);
    wolf_put_operand(line, 2, line->got[2]);
    return true;
}

bool wolf_read_transfer(WolfLine *line)
{
    static const Words transitions[] = {{"暗転なし", 1}, {"暗転有り", 2}, {NULL, 0}};
    if (!wolf_read_character(line, 0))
        return false;
    if (line->numbers[0] == WOLF_HERO || line->numbers[0] == WOLF_THIS_EVENT)
        wolf_put(line, 0, line->numbers[0] == WOLF_HERO ? WOLF_TRANSFER_HERO : WOLF_TRANSFER_THIS_EVENT);
    if (!read_destination(line))
        return false;
    wolf_put_bits(line, WOLF_TRANSFER_PRECISE, wolf_line_has(line, "[精密]"));
    wolf_put_bits(line, WOLF_TRANSFER_TRANSITION, sum_of_words(line, transitions));
    if (wolf_line_is(line, "@向き@(#)@"))
        wolf_put_operand(line, 5, line->got[2]);
    return true;
}

/* Where a pattern has alternatives first, they count up from its code. Then come its numbers. */
static const Words steps[] = {
    {"{下|左|右|上|左下|右下|左上|右上|下向|左向|右向|上向|左下向|右下向|左上向|右上向|ランダム移動|"
     "主人公に接近|"
     "主人公から離れる|一歩前進|一歩後退}",
     0},
    {"{右に1つ回転|左に1つ回転|左右ランダム回転|完全ランダム回転|主人公の方を向く|主人公の逆を向く}",
     WOLF_STEP_TURN_RIGHT},
    {"{待機時アニメON|待機時アニメOFF|移動アニメON|移動アニメOFF|向き固定ON|向き固定OFF|すり抜けON|"
     "すり抜けOFF|"
     "主人公より上ON|主人公より上OFF}",
     WOLF_STEP_OPTIONS},
    {"{半歩移動に設定|全歩移動に設定|パターン1に変更|パターン2に変更|パターン3に変更}", WOLF_STEP_HALF},
    {"{パターン4に変更|パターン5に変更}", WOLF_STEP_PATTERN_4},
    {"{移動速度|移動頻度|アニメ頻度}を設定=>$", WOLF_STEP_SPEED},
    {"{ウェイト}$フレーム", WOLF_STEP_WAIT},
    {"{ジャンプ}-右:[$]下:[$]", WOLF_STEP_JUMP},
    {"{ジャンプ}-右$下$", WOLF_STEP_JUMP},
    {"{変数設定}:[$]=[$]", WOLF_STEP_ASSIGN},
    {"{変数設定}:[$]+=[$]", WOLF_STEP_ADD},
    {"{変数設定}$+=$", WOLF_STEP_ADD},
    {"{変数設定}$=$", WOLF_STEP_ASSIGN},
    {"{グラフィック変更|不透明度設定|効果音再生}$:@", WOLF_STEP_GRAPHIC},
    {"{不透明度設定}$", WOLF_STEP_OPACITY},
    {"{イベント}Ev[$]に接近", WOLF_STEP_TO_EVENT},
    {"{Ev}$に接近", WOLF_STEP_TO_EVENT},
    {"{座標}X:[$]Y:[$]に接近", WOLF_STEP_TO_PLACE},
    {"{座標}X:$Y:$に接近", WOLF_STEP_TO_PLACE},
    {"{高さ変更}->高さ$", WOLF_STEP_HEIGHT},
    {"{X:}$,Y:$まで自動移動・短[単純]", WOLF_STEP_PATH_SIMPLE},
    {"{X:}$,Y:$まで自動移動・短[スマート]", WOLF_STEP_PATH_SMART},
    {"{X:}$,Y:$まで自動移動[大負荷]", WOLF_STEP_PATH_THOROUGH},
    {"{X:}$,Y:$にジャンプ", WOLF_STEP_JUMP_TO},
    {NULL, 0}};

static bool read_step(WolfLine *line, WolfCapture text, WolfRoute *route)
{
    for (const Words *form = steps; form->text; form++) {
        if (!wolf_part_is(line, text, form->text))
            continue;
        WolfStep step = {.code = form->number + line->got[0].value};
        for (uint32_t i = 1; i < line->matcher.count; i++) {
            if (line->got[i].fault)
                return false;
            step.numbers[i - 1] = line->got[i].value;
        }
        VECTOR_PUSH(line->project->heap, &route->steps, step);
        return true;
    }
    return false;
}

bool wolf_read_move(WolfLine *line)
{
    WolfRoute route = {0};
    while (wolf_line_starts(line, "[{ループ|スキップ|ウェイト}]^"))
        route.flags |= WOLF_MEMBER(line->got[0].value);
    if (!wolf_read_character(line, 0))
        return false;
    for (bool more = !wolf_line_is(line, ""); more;) {
        more = wolf_line_is(line, "/@_{/}_^");
        if (!more && !wolf_line_is(line, "/^"))
            return false;
        WolfCapture text = line->got[0];
        if (more)
            line->at = line->got[1].start;
        if (read_step(line, text, &route))
            continue;
        if (more || !wolf_part_is(line, text, "^.."))
            return false;
        wolf_line_warn(line, "wolf-cut-short",
                       "the editor has cut this route short; copy the event's code to keep all of its steps");
    }
    line->command.route = wolf_add_route(line->project, route);
    return true;
}

bool wolf_read_passage(WolfLine *line)
{
    static const Words words[] = {{"↓禁", WOLF_NO_DOWN},
                                  {"←禁", WOLF_NO_LEFT},
                                  {"→禁", WOLF_NO_RIGHT},
                                  {"↑禁", WOLF_NO_UP},
                                  {"主人公の上", WOLF_OVER_HERO},
                                  {"半チップ", WOLF_BY_QUARTERS},
                                  {"茂み", WOLF_THICKET},
                                  {"カウンター", WOLF_COUNTER},
                                  {"後ろだと隠れる", WOLF_HIDES_BEHIND},
                                  {"下レイヤー依存", WOLF_AS_BELOW},
                                  {NULL, 0}};
    if (wolf_line_is(line, "設定初期化")) {
        wolf_put(line, 0, WOLF_UNCHANGED);
        return true;
    }
    if (!wolf_line_starts(line, "チップ$=(^"))
        return false;
    wolf_put_operand(line, 0, line->got[0]);
    wolf_put(line, 1, sum_of_words(line, words));
    return true;
}
