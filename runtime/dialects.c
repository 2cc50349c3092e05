/* The list of dialects. */
#include "runtime/cob/cob.h"
#include "runtime/erm/model/model.h"
#include "runtime/qsp/qsp.h"
#include "runtime/wolf/wolf.h"

const Dialect *const dialects[] = {
    &cob_dialect, &erm_dialect, &qsp_dialect, &wolf_dialect, NULL,
};

const Dialect *dialect_named(Slice name)
{
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        if (slice_equal_caseless(name, slice_of((*dialect)->frontend->name)))
            return *dialect;
    return NULL;
}

ToolsDialect tools_describe(const Dialect *dialect)
{
    ToolsDialect about = dialect->about;
    about.name = dialect->frontend->name;
    about.options = dialect->frontend->options;
    return about;
}
