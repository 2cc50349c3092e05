/* The dialects that have a screen of their own in `modvm play`. */
#include "runtime/cli/play/play.h"

extern const Screen qsp_screen;
extern const Screen wolf_screen;

const Screen *const screens[] = {
    &qsp_screen,
    &wolf_screen,
    NULL,
};
