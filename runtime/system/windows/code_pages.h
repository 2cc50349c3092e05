/* Code pages as tables. write_code_pages.c writes them, and iconv_windows.c reads them. */
#ifndef MODVM_RUNTIME_SYSTEM_WINDOWS_CODE_PAGES_H
#define MODVM_RUNTIME_SYSTEM_WINDOWS_CODE_PAGES_H

#include <stdint.h>

enum {
    CODE_ROW = 256,
    NO_CODE = 0xFFFF
};

/* From one 16-bit code to another, by its high byte and then its low one. An empty row is NULL. */
typedef const uint16_t *const CodeTable[CODE_ROW];

/* A character of two bytes has the first in the high half of its code. */
typedef struct CodePage {
    const char *names; /* each followed by a space; NULL ends the list */
    CodeTable *to_unicode, *from_unicode;
} CodePage;

extern const CodePage code_pages[];

#endif
