#include "ir/base/lock.h"

#ifdef _WIN32
#include <windows.h>
#define MUTEX SRWLOCK
#define OPEN SRWLOCK_INIT
#define ACQUIRE AcquireSRWLockExclusive
#define RELEASE ReleaseSRWLockExclusive
#else
#include <pthread.h>
#define MUTEX pthread_mutex_t
#define OPEN PTHREAD_MUTEX_INITIALIZER
#define ACQUIRE pthread_mutex_lock
#define RELEASE pthread_mutex_unlock
#endif

struct Lock {
    MUTEX mutex;
};

Lock *lock_create(Heap *heap)
{
    return heap_copy(heap, &(Lock){OPEN}, sizeof(Lock));
}

void lock_acquire(Lock *lock)
{
    ACQUIRE(&lock->mutex);
}

void lock_release(Lock *lock)
{
    RELEASE(&lock->mutex);
}
