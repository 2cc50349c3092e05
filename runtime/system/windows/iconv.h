/* As much of POSIX's iconv as the library uses, for Windows, which has none. It does not set errno. */
#ifndef MODVM_RUNTIME_SYSTEM_WINDOWS_ICONV_H
#define MODVM_RUNTIME_SYSTEM_WINDOWS_ICONV_H

#include <stddef.h>
#include <stdint.h>

typedef intptr_t iconv_t;

iconv_t iconv_open(const char *to, const char *from);
size_t iconv(iconv_t converter, char **source, size_t *left, char **target, size_t *room);
int iconv_close(iconv_t converter);

#endif
