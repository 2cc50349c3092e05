/* The list that --keys gives. */
#ifndef MODVM_FRONTEND_WOLF_KEYS_H
#define MODVM_FRONTEND_WOLF_KEYS_H

#include "ir/base/slice.h"

/* The engine's own numbers. Directions are laid out as a numeric keypad is. */
typedef enum WolfKey {
    WOLF_KEY_NONE, /* a frame without a key */
    WOLF_KEY_DOWN = 2,
    WOLF_KEY_LEFT = 4,
    WOLF_KEY_RIGHT = 6,
    WOLF_KEY_UP = 8,
    WOLF_KEY_CONFIRM = 10,
    WOLF_KEY_CANCEL,
    WOLF_KEY_SUB,
    WOLF_KEY_KEYBOARD = 100, /* and upward */
    WOLF_KEY_LAST = 355
} WolfKey;

typedef struct WolfPress {
    int32_t key, times;
} WolfPress;

/* Takes the next key off the list. Gives false at the end, and at a word that is no key, which it leaves. */
bool wolf_next_press(Slice *list, WolfPress *press);
/* As Option.check. */
const char *wolf_check_keys(const char *list);

#endif
