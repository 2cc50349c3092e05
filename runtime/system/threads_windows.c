#include "runtime/system/system_windows.h"

#include <process.h>

enum {
    MOST_THREADS = 64, /* each reserves the main thread's 8 MiB of stack */
    BILLION = 1000000000
};

typedef struct Callback {
    void (*function)(void *context);
    void *context;
} Callback;

uint32_t system_core_count(void)
{
    SYSTEM_INFO machine;
    GetSystemInfo(&machine);
    return machine.dwNumberOfProcessors;
}

static unsigned WINAPI run_thread(void *argument)
{
    const Callback *work = argument;
    work->function(work->context);
    return 0;
}

void system_run_threads(uint32_t count, void (*work)(void *context), void *context)
{
    Callback shared = {work, context};
    HANDLE threads[MOST_THREADS];
    uint32_t started = 0;
    while (started + 1 < count && started < MOST_THREADS &&
           (threads[started] = (HANDLE)_beginthreadex(NULL, 0, run_thread, &shared, 0, NULL)))
        started++;
    work(context);
    while (started--) {
        WaitForSingleObject(threads[started], INFINITE);
        CloseHandle(threads[started]);
    }
}

uint64_t system_nanoseconds(void)
{
    LARGE_INTEGER now, rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    return (uint64_t)(now.QuadPart / rate.QuadPart * BILLION +
                      now.QuadPart % rate.QuadPart * BILLION / rate.QuadPart);
}
