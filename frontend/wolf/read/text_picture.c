/* The text of picture commands. */
#include "frontend/wolf/read/text.h"

enum {
    SHOWN_OF_LETTERS = 16
};

static bool put_or_unchanged(WolfLine *line, uint32_t index, WolfCapture part)
{
    if (wolf_part_is(line, part, "同値"))
        wolf_put(line, index, WOLF_UNCHANGED);
    else if (wolf_part_is(line, part, "$"))
        wolf_put_operand(line, index, line->got[0]);
    else
        return false;
    return true;
}

static void read_range_end(WolfLine *line, uint32_t index)
{
    if (!wolf_line_starts(line, "~$_^") && !wolf_line_starts(line, "~$^"))
        return;
    wolf_put_operand(line, index, line->got[0]);
    wolf_put_bits(line, WOLF_DRAW_RANGE, true);
}

#define THEN_A_PLACE "{X:|相対X:|[左上X:|相対[左上X:}^"

static bool read_source(WolfLine *line)
{
    WolfPictureSource source = WOLF_IMAGE;
    if (wolf_line_is(line, "ファイル($)" THEN_A_PLACE))
        source = WOLF_IMAGE_VARIABLE;
    else if (wolf_line_is(line, "文字列[^]" THEN_A_PLACE))
        source = WOLF_LETTERS;
    else if (wolf_line_is(line, "ウィンドウ「@」サイズ[$,$]" THEN_A_PLACE))
        source = WOLF_WINDOW;
    else if (wolf_line_is(line, "ウィンドウ($)サイズ[$,$]" THEN_A_PLACE))
        source = WOLF_WINDOW_VARIABLE;
    else if (!wolf_line_is(line, "ファイル「@」" THEN_A_PLACE))
        return false;
    if (source == WOLF_IMAGE_VARIABLE || source == WOLF_WINDOW_VARIABLE)
        wolf_put_operand(line, WOLF_DRAW_VARIABLE, line->got[0]);
    else
        wolf_put_string(line, 0,
                        source == WOLF_LETTERS ? wolf_contents(line, line->got[0])
                                               : wolf_original(&line->matcher, line->got[0]));
    if (source == WOLF_LETTERS &&
        text_character_count(wolf_original(&line->matcher, line->got[0])) == SHOWN_OF_LETTERS)
        wolf_line_warn(line, "wolf-cut-short",
                       "the editor shows only 16 characters of a picture's text; copy the event's code to "
                       "keep all of it");
    /* The text does not show how an image is divided. */
    const WolfCapture one = {.value = 1};
    wolf_put_operand(line, WOLF_DRAW_WIDTH, source >= WOLF_WINDOW ? line->got[1] : one);
    wolf_put_operand(line, WOLF_DRAW_HEIGHT, source >= WOLF_WINDOW ? line->got[2] : one);
    wolf_put_bits(line, WOLF_DRAW_SOURCE, (int32_t)source);
    line->at = line->got[line->matcher.count - 2].start;
    return true;
}

static bool read_place(WolfLine *line)
{
    if (!wolf_line_starts(line, "{|相対}X:$Y:$/$($)フレーム^") &&
        !wolf_line_starts(line, "{|相対}[左上X:$Y:$+右上@]/$($)フレーム^"))
        return false;
    wolf_put_bits(line, WOLF_DRAW_RELATIVE, line->got[0].value);
    wolf_put_operand(line, WOLF_DRAW_X, line->got[1]);
    wolf_put_operand(line, WOLF_DRAW_Y, line->got[2]);
    wolf_put_operand(line, WOLF_DRAW_FRAMES, line->got[line->matcher.count - 3]);
    wolf_put_operand(line, WOLF_DRAW_DELAY, line->got[line->matcher.count - 2]);
    return true;
}

static bool read_zoom(WolfLine *line, WolfCapture zoom)
{
    if (wolf_part_is(line, zoom, "同値")) {
        wolf_put(line, WOLF_DRAW_ZOOM, WOLF_UNCHANGED);
        return true;
    }
    if (wolf_part_is(line, zoom, "$x$%")) {
        wolf_put_bits(line, WOLF_DRAW_ZOOM_FORM, 3);
        wolf_put_operand(line, WOLF_DRAW_ZOOM_Y, line->got[1]);
    } else if (!wolf_part_is(line, zoom, "$%")) {
        return false;
    }
    wolf_put_operand(line, WOLF_DRAW_ZOOM, line->got[0]);
    return true;
}

static bool read_colour(WolfLine *line)
{
    bool unchanged = wolf_line_is(line, "カラー同値");
    if (!unchanged && !wolf_line_is(line, "カラーR[$]G[$]B[$]"))
        return false;
    wolf_put_bits(line, WOLF_DRAW_COLOURING, unchanged ? 1 : 2);
    for (uint32_t i = 0; i < 3 && !unchanged; i++)
        wolf_put_operand(line, WOLF_DRAW_RED + i, line->got[i]);
    return true;
}

static bool read_looks(WolfLine *line)
{
    if (!wolf_line_starts(line, "/パターン@/透@/{通常|加算|減算|乗算|表示形式:同値}^"))
        return false;
    WolfCapture opacity = line->got[1];
    wolf_put_bits(line, WOLF_DRAW_BLENDING, line->got[2].value == 4 ? 15 : line->got[2].value);
    if (!put_or_unchanged(line, WOLF_DRAW_PATTERN, line->got[0]) ||
        !put_or_unchanged(line, WOLF_DRAW_OPACITY, opacity))
        return false;
    /* A freely shaped picture has neither angle nor zoom. */
    wolf_put(line, WOLF_DRAW_ZOOM, 100);
    if (wolf_line_is(line, "/角@/拡@/{カラー}^")) {
        WolfCapture zoom = line->got[1];
        line->at = line->got[2].start;
        if (!put_or_unchanged(line, WOLF_DRAW_ANGLE, line->got[0]) || !read_zoom(line, zoom))
            return false;
    }
    return read_colour(line);
}

bool wolf_read_picture(WolfLine *line)
{
    if (!wolf_line_is(line, "{表示|移動|消去|[ディレイ内容リセット]}:${~|/|[|X:|相対}^") &&
        !wolf_line_is(line, "{表示|移動|消去|[ディレイ内容リセット]}:${}"))
        return false;
    int32_t action = line->got[0].value;
    wolf_put_bits(line, WOLF_DRAW_ACTION, action);
    wolf_put_operand(line, WOLF_DRAW_FIRST, line->got[1]);
    line->at = line->got[2].start;
    if (action == WOLF_DRAW_SHOW) {
        if (!wolf_line_starts(line, "[{左上|中心|左下|右上|右下|中央上|中央下|}@]^"))
            return false;
        wolf_put_bits(line, WOLF_DRAW_ANCHOR, line->got[0].value % 7);
    }
    read_range_end(line, action == WOLF_DRAW_ERASE          ? 5
                         : action == WOLF_DRAW_FORGET_DELAY ? 2
                                                            : WOLF_DRAW_LAST);
    if (action == WOLF_DRAW_FORGET_DELAY)
        return wolf_line_is(line, "");
    if (action != WOLF_DRAW_ERASE)
        return (action == WOLF_DRAW_MOVE || read_source(line)) && read_place(line) && read_looks(line);
    if (!wolf_line_is(line, "/$($)フレーム"))
        return false;
    wolf_put_operand(line, 2, line->got[0]);
    wolf_put_operand(line, 3, line->got[1]);
    return true;
}
