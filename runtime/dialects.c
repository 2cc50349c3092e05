/* The list of dialects. */
#include "runtime/cob/cob.h"
#include "runtime/erm/model/model.h"
#include "runtime/qsp/qsp.h"
#include "runtime/wolf/wolf.h"

const Dialect *const dialects[] = {
    &cob_dialect, &erm_dialect, &qsp_dialect, &wolf_dialect, NULL,
};
