/* The editor's binary files. A reader that meets anything unexpected fails, and its file is reported once. */
#ifndef MODVM_FRONTEND_WOLF_READ_BINARY_H
#define MODVM_FRONTEND_WOLF_READ_BINARY_H

#include "frontend/wolf/project/project.h"
#include "ir/base/stored/bytes.h"

typedef struct WolfBinary {
    WolfProject *project;
    const char *path;
    Reader bytes;
    bool utf8; /* as 3.x writes; else Shift_JIS */
    bool unpacked;
    bool refused; /* and reported already */
    /* The strings read so far, which are decoded all at once. They must not move until then. */
    VECTOR(Slice *) strings;
} WolfBinary;

enum {
    WOLF_UTF8_MARK = 0x55
};

static inline int32_t wolf_binary_number(WolfBinary *binary)
{
    return (int32_t)read_word32(&binary->bytes);
}

/* A count of items of at least `size` bytes each. */
uint32_t wolf_binary_count(WolfBinary *binary, size_t size, uint32_t most);
void wolf_binary_expect(WolfBinary *binary, uint8_t byte);
/* `text` may be NULL, to skip the string. */
void wolf_binary_string(WolfBinary *binary, Slice *text);
/* Each skips a counted list. */
void wolf_binary_skip_strings(WolfBinary *binary);
void wolf_binary_skip_items(WolfBinary *binary, size_t size);
/* Goes on in the LZ4 block that starts here. */
void wolf_binary_unpack(WolfBinary *binary);
/* Decodes the strings, or reports the file. Returns whether what was read may be used. */
bool wolf_binary_finish(WolfBinary *binary);
/* Reads the eleven bytes that most files start with, and gives the format's version. */
uint8_t wolf_binary_header(WolfBinary *binary);

/* Fills a vector with zeroed items, which will not move. */
#define WOLF_BINARY_ITEMS(binary, vector, wanted) \
    ((vector)->capacity = (vector)->count = (wanted), \
     (vector)->items = \
         heap_allocate_zeroed((binary)->project->heap, (vector)->count, sizeof *(vector)->items))

void wolf_binary_events(WolfBinary *binary);
void wolf_binary_map(WolfBinary *binary);
void wolf_binary_types(WolfBinary *binary);
void wolf_binary_tilesets(WolfBinary *binary);
void wolf_binary_settings(WolfBinary *binary);

#endif
