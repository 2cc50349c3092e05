#include "ir/base/lock.h"

#ifdef _WIN32
#include <windows.h>
#define ACQUIRE(lock) AcquireSRWLockExclusive((SRWLOCK *)(lock))
#define RELEASE(lock) ReleaseSRWLockExclusive((SRWLOCK *)(lock))
#else
#define ACQUIRE(lock) pthread_mutex_lock(lock)
#define RELEASE(lock) pthread_mutex_unlock(lock)
#endif

void lock_acquire(Lock *lock)
{
    ACQUIRE(lock);
}

void lock_release(Lock *lock)
{
    RELEASE(lock);
}
