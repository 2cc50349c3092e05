#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_getaffinity() */
#include "runtime/system/system.h"

#include <pthread.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

enum {
    THREAD_STACK_SIZE = 8 << 20,
    MOST_THREADS = 256
};

typedef struct ThreadWork {
    void (*work)(void *context);
    void *context;
} ThreadWork;

uint32_t system_core_count(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (uint32_t)CPU_COUNT(&allowed);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

static void *run_thread(void *argument)
{
    const ThreadWork *work = argument;
    work->work(work->context);
    return NULL;
}

void system_run_threads(uint32_t count, void (*work)(void *context), void *context)
{
    ThreadWork shared = {work, context};
    pthread_t threads[MOST_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    uint32_t started = 0;
    while (started + 1 < count && started < MOST_THREADS &&
           pthread_create(&threads[started], &attributes, run_thread, &shared) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    work(context);
    while (started)
        pthread_join(threads[--started], NULL);
}

uint64_t system_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
