/* Lines and keys from the bytes of standard input, for the system files. */
#ifndef MODVM_RUNTIME_CLI_PROCESS_INPUT_H
#define MODVM_RUNTIME_CLI_PROCESS_INPUT_H

#include "runtime/cli/process/process.h"

/* Gives a byte, KEY_END_OF_INPUT, or KEY_NONE once the time is up. A negative time never is. */
typedef int (*ByteSource)(int milliseconds);

/* As system_read_line() and system_read_key(). */
bool input_read_line(Heap *heap, ByteSource source, Buffer *line);
int input_read_key(ByteSource source, int milliseconds);
/* The key that sends this one byte. */
int input_key_of(int byte);

#endif
