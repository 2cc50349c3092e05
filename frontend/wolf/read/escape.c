#include "frontend/wolf/read/escape.h"

enum {
    DEEPEST_ESCAPE = 100 /* as in the engine */
};

typedef struct Start {
    const char *text;
    int32_t base, database;
} Start;

/* The last is the one whose first index is a name. */
static const Start starts[] = {{"\\cself[", WOLF_AT_CSELF, WOLF_NONE},
                               {"\\self[", WOLF_AT_SELF, WOLF_NONE},
                               {"\\v[", WOLF_AT_VARIABLE, WOLF_NONE},
                               {"\\s[", WOLF_AT_STRING, WOLF_NONE},
                               {"\\sys[", WOLF_AT_SYSTEM, WOLF_NONE},
                               {"\\sysS[", WOLF_AT_SYSTEM_STRING, WOLF_NONE},
                               {"\\cdb[", 0, WOLF_CHANGEABLE},
                               {"\\udb[", 0, WOLF_USER},
                               {"\\sdb[", 0, WOLF_SYSTEM},
                               {"\\xy[", 0, WOLF_XY_ARRAYS},
                               {"\\xyN[", 0, WOLF_XY_ARRAYS}};

bool wolf_take_escape_start(Slice *text, WolfEscape *escape)
{
    const char *at = text->bytes;
    if (text->length > 4 && at[0] == '\\' && at[1] == 'v' && ascii_is_digit(at[2]) && at[3] == '[') {
        *escape = (WolfEscape){WOLF_AT_VARIABLE + (at[2] - '0') * WOLF_BANK_SIZE, WOLF_NONE, false};
        *text = slice_after(*text, 4);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (slice_starts_with(*text, slice_of(starts[i].text))) {
            *escape = (WolfEscape){starts[i].base, starts[i].database, i + 1 == COUNT_OF(starts)};
            *text = slice_after(*text, strlen(starts[i].text));
            return true;
        }
    }
    return false;
}

size_t wolf_plain_index_length(Slice text, bool is_name)
{
    size_t count = 0;
    while (count < text.length && (is_name ? !strchr("\\:]\n", text.bytes[count])
                                           : ascii_is_digit(text.bytes[count]) || text.bytes[count] == '-'))
        count++;
    return count;
}

static bool skip_escape(Slice *text, int depth)
{
    WolfEscape escape;
    if (depth > DEEPEST_ESCAPE || !wolf_take_escape_start(text, &escape))
        return false;
    for (int indexes = escape.database == WOLF_NONE ? 1 : 3; indexes > 0; indexes--) {
        size_t before = text->length;
        bool is_name = escape.is_named && indexes == 3;
        for (*text = slice_after(*text, wolf_plain_index_length(*text, is_name));
             text->length && text->bytes[0] == '\\';
             *text = slice_after(*text, wolf_plain_index_length(*text, is_name)))
            if (!skip_escape(text, depth + 1))
                return false;
        if (text->length == before || !text->length || (text->bytes[0] != ']' && text->bytes[0] != ':'))
            return false;
        bool closed = text->bytes[0] == ']';
        *text = slice_after(*text, 1);
        if (closed)
            return true;
    }
    return false;
}

bool wolf_skip_escape(Slice *text)
{
    return skip_escape(text, 0);
}
