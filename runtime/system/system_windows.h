/* What the Windows files share. */
#ifndef MODVM_RUNTIME_SYSTEM_SYSTEM_WINDOWS_H
#define MODVM_RUNTIME_SYSTEM_SYSTEM_WINDOWS_H

#include "runtime/system/system.h"

#define WIN32_LEAN_AND_MEAN
#define NOGDI
#include <windows.h>
#undef SEVERITY_ERROR /* a name of ours too */

enum {
    LONGEST_WIDE_PATH = 4200
};

/* Both end their result with a NUL. */
wchar_t *windows_widen(Heap *heap, const char *text);
char *windows_narrow(Heap *heap, const wchar_t *text);
/* With forward slashes, and no \\?\ before it. */
const char *windows_narrow_path(Heap *heap, const wchar_t *wide);
/* Sets errno from the last error of the system, and returns false. */
bool windows_fail(void);

/* In units of 100 ns. */
static inline uint64_t ticks_of(FILETIME time)
{
    return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

#endif
