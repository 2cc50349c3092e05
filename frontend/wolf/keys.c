#include "frontend/wolf/keys.h"

static const struct {
    const char *name;
    int32_t key;
} names[] = {{"down", WOLF_KEY_DOWN},
             {"left", WOLF_KEY_LEFT},
             {"right", WOLF_KEY_RIGHT},
             {"up", WOLF_KEY_UP},
             {"down-left", 1},
             {"down-right", 3},
             {"up-left", 7},
             {"up-right", 9},
             {"confirm", WOLF_KEY_CONFIRM},
             {"ok", WOLF_KEY_CONFIRM},
             {"enter", WOLF_KEY_CONFIRM},
             {"space", WOLF_KEY_CONFIRM},
             {"z", WOLF_KEY_CONFIRM},
             {"cancel", WOLF_KEY_CANCEL},
             {"esc", WOLF_KEY_CANCEL},
             {"escape", WOLF_KEY_CANCEL},
             {"x", WOLF_KEY_CANCEL},
             {"sub", WOLF_KEY_SUB},
             {"shift", WOLF_KEY_SUB},
             {"wait", WOLF_KEY_NONE}};

static bool is_separator(char byte)
{
    return byte == ',' || byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r';
}

static bool read_key(Slice word, int32_t *key)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        *key = names[i].key;
        if (slice_equal_caseless(word, slice_of(names[i].name)))
            return true;
    }
    int64_t number = 0;
    bool good = slice_to_integer(word, 0, WOLF_KEY_LAST, &number);
    *key = (int32_t)number;
    return good && number != 5 && (number <= WOLF_KEY_SUB || number >= WOLF_KEY_KEYBOARD);
}

bool wolf_next_press(Slice *list, WolfPress *press)
{
    while (list->length && is_separator(list->bytes[0]))
        *list = slice_after(*list, 1);
    size_t length = 0;
    while (length < list->length && !is_separator(list->bytes[length]))
        length++;
    const char *star = length ? memchr(list->bytes, '*', length) : NULL;
    int64_t times = 1;
    if (star && !slice_to_integer(slice_between(star + 1, list->bytes + length), 1, INT32_MAX, &times))
        return false;
    if (!read_key((Slice){list->bytes, star ? (size_t)(star - list->bytes) : length}, &press->key))
        return false;
    press->times = (int32_t)times;
    *list = slice_after(*list, length);
    return true;
}

const char *wolf_check_keys(const char *list)
{
    Slice rest = slice_of(list);
    for (WolfPress press; wolf_next_press(&rest, &press);)
        continue;
    return rest.length
               ? "a list of up, down, left, right, confirm, cancel, sub, wait or key codes, each with an "
                 "optional count: right*3,confirm"
               : NULL;
}
