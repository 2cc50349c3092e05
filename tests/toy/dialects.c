/* runtime/dialects.c, with one dialect more. */
#include "runtime/cob/cob.h"
#include "runtime/erm/model/model.h"
#include "runtime/qsp/qsp.h"
#include "runtime/wolf/wolf.h"
#include "tests/toy/toy.h"

const Dialect *const dialects[] = {
    &cob_dialect, &erm_dialect, &qsp_dialect, &wolf_dialect, &toy_dialect, NULL,
};
