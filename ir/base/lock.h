/* Mutual exclusion. A lock holds nothing that needs freeing. */
#ifndef MODVM_IR_BASE_LOCK_H
#define MODVM_IR_BASE_LOCK_H

#ifdef _WIN32
/* An SRWLOCK, without the thousands of names in windows.h. */
typedef void *Lock;
#define LOCK_OPEN NULL
#else
#include <pthread.h>
typedef pthread_mutex_t Lock;
#define LOCK_OPEN PTHREAD_MUTEX_INITIALIZER
#endif

void lock_acquire(Lock *lock);
void lock_release(Lock *lock);

#endif
