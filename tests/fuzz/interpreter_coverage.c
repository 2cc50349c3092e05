/* gcc compiles the interpreter, and calls this from each of its blocks. libFuzzer no longer takes that call
 * itself, but it steers by any counters that it finds in this section. */
#include "tests/support/wrap.h"

#include <stdint.h>

enum {
    COUNTERS = 1 << 15
};

static uint8_t counters[COUNTERS] __attribute__((used, section("__libfuzzer_extra_counters")));

/* A call is at least four bytes long. */
WRAP(void, __sanitizer_cov_trace_pc, void)
{
    counters[(uintptr_t)__builtin_return_address(0) / 4 % COUNTERS]++;
}
