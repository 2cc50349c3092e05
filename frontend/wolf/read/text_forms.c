/* Commands whose operands simply fill their numbers. */
#include "frontend/wolf/read/text.h"

/* In a form's numbers: the operand that a capture holds. */
#define GOT(capture) (INT32_MIN + (capture))

typedef struct Form {
    WolfCode code;
    const char *pattern;
    uint32_t count;
    int32_t numbers[7];
} Form;

/* An effect's record is (target and kind, frames, first, last, a, b, c). */
#define FRAMES "{[|(}${]|)}フレーム"
#define EFFECT(pattern, count, ...) \
    { \
        WOLF_EFFECT, pattern, count, \
        { \
            __VA_ARGS__ \
        } \
    }
#define PICTURE_EFFECT(kind, text, frames, a, b, c) \
    EFFECT("$~$" text, 7, WOLF_EFFECT_OF(0, kind), GOT(frames + 1), GOT(0), GOT(1), GOT(a + 1), GOT(b + 1), \
           c + 1 ? GOT(c + 1) : 0), \
        EFFECT("$" text, 7, WOLF_EFFECT_OF(0, kind), GOT(frames), GOT(0), GOT(0), GOT(a), GOT(b), \
               c + 1 ? GOT(c) : 0)
#define SOUND(field, value) WOLF_PACK(WOLF_SOUND_##field, value)

static const Form forms[] = {
    {WOLF_REPEAT, "[$]回", 1, {GOT(0)}},
    {WOLF_WAIT, "$フレーム", 1, {GOT(0)}},
    {WOLF_SET_TILES,
     "[レイヤー$/X$/Y$]から[横$/縦$]をチップ[$]で上書き",
     6,
     {GOT(0), GOT(1), GOT(2), GOT(3), GOT(4), GOT(5)}},
    {WOLF_SET_TILESET, "[$]番", 1, {GOT(0)}},
    {WOLF_ERASE, "このEv($フレーム)", 2, {WOLF_THIS_EVENT, GOT(0)}},
    {WOLF_ERASE, "Ev$($フレーム)", 2, {GOT(0), GOT(1)}},
    {WOLF_SAVE_OR_LOAD, "{セーブ|ロード|リプレイ}:$", 2, {GOT(0), GOT(1)}},
    {WOLF_READ_SAVE, "$=セーブデータ[$]のV[$]", 4, {GOT(0), GOT(1), GOT(2), 1}},
    {WOLF_READ_SAVE, "$=セーブデータ[$]の$", 4, {GOT(0), GOT(1), GOT(2), 0}},
    {WOLF_WRITE_SAVE, "セーブデータ[$]のV[$]=$", 4, {GOT(2), GOT(0), GOT(1), 1}},
    {WOLF_WRITE_SAVE, "セーブデータ[$]の$=$", 4, {GOT(2), GOT(0), GOT(1), 0}},
    PICTURE_EFFECT(0, "[フラッシュ]R$/G$/B$" FRAMES, 5, 1, 2, 3),
    PICTURE_EFFECT(1, "[色調整]R$/G$/B$" FRAMES, 5, 1, 2, 3),
    PICTURE_EFFECT(2, "[描画座標シフト@]Xシフト$/Yシフト$" FRAMES, 5, 2, 3, -1),
    PICTURE_EFFECT(3, "[シェイク]Xシェイク$/Yシェイク$/$回" FRAMES, 5, 1, 2, 3),
    PICTURE_EFFECT(4, "[ズーム]中心X$/中心Y$/$%" FRAMES, 5, 1, 2, 3),
    PICTURE_EFFECT(5, "[点滅A(明滅)]R$/G$/B${明滅間隔|}" FRAMES, 6, 1, 2, 3),
    PICTURE_EFFECT(6, "[点滅B(自動フラッシュ)]R$/G$/B${点滅間隔|}" FRAMES, 6, 1, 2, 3),
    PICTURE_EFFECT(7, "[自動拡大縮小]横$%/縦$%/休$フレーム拡縮時間" FRAMES, 5, 1, 2, 3),
    PICTURE_EFFECT(8, "[自動パターン切替(1回)]開始パターン[$]→終了パターン[$]間隔" FRAMES, 4, 1, 2, -1),
    PICTURE_EFFECT(9, "[自動パターン切替(ループ)]開始パターン[$]→終了パターン[$]間隔" FRAMES, 4, 1, 2, -1),
    PICTURE_EFFECT(10, "[自動パターン切替(往復)]開始パターン[$]←→終了パターン[$]間隔" FRAMES, 4, 1, 2, -1),
    EFFECT("[ズーム]中心X$/中心Y$/$%" FRAMES, 7, WOLF_EFFECT_OF(2, 0), GOT(4), 0, 0, GOT(0), GOT(1), GOT(2)),
    EFFECT("[マスク機能全リセット(停止)]", 1, WOLF_MASK_RESET),
    EFFECT("[マスクを全面[表示]に塗る]", 1, WOLF_MASK_SHOW_ALL),
    EFFECT("[マスクを全面[非表示]に塗る]", 1, WOLF_MASK_HIDE_ALL),
    EFFECT("$[Zオーダー]を[$]へ変更", 5, WOLF_EFFECT_OF(0, 28), 0, GOT(0), GOT(0), GOT(1)),
    {WOLF_PARTY,
     "$人目の前に[$]を挿入",
     3,
     {WOLF_PACK(WOLF_PARTY_ACTION, 1) | WOLF_PACK(WOLF_PARTY_BY_VARIABLE, true), GOT(0), GOT(1)}},
    {WOLF_SOUND, "メモリ全解放", 1, {SOUND(ACTION, 3) | SOUND(LISTED, 2)}},
    {WOLF_SOUND, "BGM停止/処理時間:$フレーム", 2, {SOUND(LISTED, -1), GOT(0)}},
    {WOLF_SOUND, "BGS停止/処理時間:$フレーム", 2, {SOUND(LISTED, -1) | SOUND(KIND, 1), GOT(0)}},
    {WOLF_SOUND, "BGM変数[$]再生/処理時間:$フレーム", 3, {SOUND(NAMING, 1), GOT(1), GOT(0)}},
};

/* After the pictures that it is for. */
static const Form filters[] = {
    EFFECT("色相彩度明度]色$/彩$/明$", 7, WOLF_FILTER_HUE, 0, 0, 0, GOT(0), GOT(1), GOT(2)),
    EFFECT("モノトーン]青差$/赤差$", 6, WOLF_FILTER_MONOTONE, 0, 0, 0, GOT(0), GOT(1)),
    EFFECT("ぼかし]量$", 5, WOLF_FILTER_BLUR, 0, 0, 0, GOT(0)),
    EFFECT("階調反転]", 1, WOLF_FILTER_INVERT),
    EFFECT("レベル補正]元($~$)=>新($~$)", 7, WOLF_FILTER_LEVELS, GOT(3), 0, 0, GOT(0), GOT(1), GOT(2)),
};

/* After who it is, which goes in the place of the first picture. */
static const Form character_effects[] = {
    EFFECT("[フラッシュ]R$/G$/B$" FRAMES, 7, WOLF_EFFECT_OF(1, 0), GOT(4), 0, 0, GOT(0), GOT(1), GOT(2)),
    EFFECT("[シェイク]Xシェイク$/Yシェイク$/$回" FRAMES, 7, WOLF_EFFECT_OF(1, 1), GOT(4), 0, 0, GOT(0),
           GOT(1), GOT(2)),
    EFFECT("[ピクセル移動@]=>X$Y$", 6, WOLF_EFFECT_OF(1, 7), 0, 0, 0, GOT(1), GOT(2)),
    EFFECT("[移動アニメ強制]=>{OFF|ON}", 5, WOLF_EFFECT_OF(1, 8), 0, 0, 0, GOT(0)),
    EFFECT("[向き固定ON/OFF]=>{OFF|ON}", 5, WOLF_EFFECT_OF(1, 12), 0, 0, 0, GOT(0)),
};

static bool read_by_table(WolfLine *line, const Form *form, size_t count)
{
    for (; count > 0; form++, count--) {
        if ((int32_t)form->code != line->command.code || !wolf_line_is(line, form->pattern))
            continue;
        for (uint32_t i = 0; i < form->count; i++) {
            if (form->numbers[i] < GOT(WOLF_MOST_CAPTURES))
                wolf_put_operand(line, i, line->got[form->numbers[i] - GOT(0)]);
            else if (form->numbers[i] || i >= line->command.number_count)
                wolf_put(line, i, form->numbers[i]);
        }
        return true;
    }
    return false;
}

bool wolf_read_character_effect(WolfLine *line)
{
    uint32_t start = line->at;
    if (wolf_read_character(line, 2) && read_by_table(line, character_effects, COUNT_OF(character_effects)))
        return true;
    line->at = start;
    line->command.number_count = 0;
    return wolf_read_form(line);
}

#define LISTED_SOUND "{BGM|BGS|SE}#「@」{(0チャンネル)|}再生/{処理時間|遅延}:$フレーム"

/* (flags, frames, 0, 0, volume, pitch, loop, pan) */
static bool read_sound(WolfLine *line)
{
    const WolfCapture *got = line->got;
    bool panned = wolf_line_is(line, LISTED_SOUND "/パン:$");
    bool listed = panned || wolf_line_is(line, LISTED_SOUND);
    bool loops = !listed && wolf_line_is(line, "{BGM|BGS}ファイル[@]音$%周$%ル$ms再生/処理時間:$フレーム");
    if (!listed && !loops &&
        !wolf_line_is(line, "{BGM|BGS|SE}ファイル[@]音$%周$%{(0チャンネル)|}再生/遅延:$フレーム"))
        return false;
    wolf_put_bits(line, WOLF_SOUND_KIND, got[0].value);
    wolf_put_bits(line, listed ? WOLF_SOUND_LISTED : WOLF_SOUND_NAMING, listed ? got[1].value : 2);
    wolf_put_operand(line, 1, got[5]);
    if (panned)
        wolf_put_operand(line, 7, got[6]);
    if (listed)
        return true;
    wolf_put_string(line, 0, wolf_original(&line->matcher, got[1]));
    for (uint32_t i = 0; i < 2U + loops; i++)
        wolf_put_operand(line, 4 + i, got[2 + i]);
    return true;
}

static bool read_pictures(WolfLine *line, WolfCapture pictures)
{
    if (!wolf_part_is(line, pictures, "$~$") && !wolf_part_is(line, pictures, "$"))
        return false;
    wolf_put_operand(line, 2, line->got[0]);
    wolf_put_operand(line, 3, line->got[line->matcher.count - 1]);
    return true;
}

static bool read_filter(WolfLine *line)
{
    uint32_t start = line->at;
    if (!wolf_line_starts(line, "@[変換/^"))
        return false;
    if (read_pictures(line, line->got[0]) && read_by_table(line, filters, COUNT_OF(filters)))
        return true;
    line->at = start;
    line->command.number_count = 0;
    return false;
}

static bool read_mask(WolfLine *line)
{
    const WolfCapture *got = line->got;
    if (wolf_line_is(line, "[このピクチャID{をマスク対象にする|のマスク解除する}]=>ID^")) {
        int32_t kind = got[0].value ? WOLF_UNMASK_PICTURES : WOLF_MASK_PICTURES;
        if (!read_pictures(line, got[1]))
            return false;
        wolf_put(line, 0, kind);
        return true;
    }
    if (!wolf_line_is(line, "[マスクに{表示範囲(黒)|非表示範囲(白)}を追加]=>[@]X$Y$({左上|中心})"))
        return false;
    wolf_put(line, 0, got[0].value ? WOLF_MASK_HIDE : WOLF_MASK_SHOW);
    wolf_put_string(line, 0, wolf_original(&line->matcher, got[1]));
    for (uint32_t i = 0; i < 3; i++)
        wolf_put_operand(line, 4 + i, got[2 + i]);
    return true;
}

static bool read_packed(WolfLine *line)
{
    const WolfCapture *got = line->got;
    int32_t code = line->command.code;
    if (code == WOLF_PARTY &&
        wolf_line_is(
            line, "{キャラ画像の隊列を前に詰める|パーティ全員の画像を消去|仲間全員を主人公の位置にワープ}")) {
        wolf_put_bits(line, WOLF_PARTY_ACTION, 4);
        wolf_put_bits(line, WOLF_PARTY_SPECIAL, got[0].value);
    } else if (code == WOLF_TINT && wolf_line_is(line, "{|(フラッシュ)}R#G#B#/$フレーム")) {
        for (uint32_t i = 0; i < 3; i++)
            wolf_put_bits(line, WOLF_NTH(WOLF_TINT_COLOUR, i), got[1 + i].value);
        wolf_put_bits(line, WOLF_TINT_FLASHES, got[0].value);
        wolf_put_operand(line, 1, got[4]);
    } else if (code == WOLF_SHAKE && wolf_line_is(line, "強さ#速度#{縦揺れ|横揺れ|シェイク停止}" FRAMES)) {
        wolf_put_bits(line, WOLF_SHAKE_POWER, got[0].value % 16 - 1);
        wolf_put_bits(line, WOLF_SHAKE_SPEED, got[1].value % 16 - 1);
        wolf_put_bits(line, WOLF_SHAKE_KIND, got[2].value);
        wolf_put_operand(line, 1, got[4]);
    } else if (code == WOLF_SET_TRANSITION && wolf_line_is(line, "[@]#フレーム{|(ウェイト有り)}")) {
        wolf_put_bits(line, WOLF_TRANSITION_FRAMES, got[1].value);
        wolf_put_bits(line, WOLF_TRANSITION_WAITS, got[2].value);
        wolf_put(line, 0, wolf_part_is(line, got[0], "#:^") ? got[0].value : WOLF_NONE);
    } else {
        return code == WOLF_EFFECT ? read_filter(line) || read_mask(line)
                                   : code == WOLF_SOUND && read_sound(line);
    }
    return true;
}

static bool is_for_the_host_alone(int32_t code)
{
    return code != WOLF_REPEAT && code != WOLF_WAIT && code != WOLF_SET_TILES && code != WOLF_SET_TILESET &&
           code != WOLF_ERASE && (code < WOLF_SAVE_OR_LOAD || code > WOLF_WRITE_SAVE);
}

bool wolf_read_form(WolfLine *line)
{
    if (read_by_table(line, forms, COUNT_OF(forms)) || read_packed(line))
        return true;
    if (!is_for_the_host_alone(line->command.code) || wolf_line_has(line, "★エラー!"))
        return false;
    /* The text does not give the record's numbers, so the host gets the text. */
    wolf_line_is(line, "^");
    wolf_put_string(line, 0, wolf_name(line, line->got[0]));
    return true;
}
