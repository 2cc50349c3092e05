/* The dialects that have a screen of their own in `modvm play`. */
#include "runtime/cli/play.h"

const Screen *const screens[] = {
    NULL,
};
