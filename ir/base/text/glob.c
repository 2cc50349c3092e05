/* Patterns come from mods, so matching follows every way at once and never backtracks. */
#include "ir/base/text/path.h"
#include "ir/base/texts.h"

#include "ir/base/text/text.h"

enum {
    LONGEST_PATH = 4096
};

/* reached[i]: the pattern so far can match the first i bytes of the path. */
typedef struct Match {
    const char *path;
    size_t length;
    size_t first, last; /* the first is reached, and nothing beyond the last */
    bool *reached;
} Match;

static void match_folders(Match *match)
{
    for (size_t i = match->first + 1; i <= match->length; i++)
        match->reached[i] |= match->path[i - 1] == '/';
    match->last = match->length;
}

static void match_run(Match *match, bool crosses_folders)
{
    for (size_t i = match->first; i < match->length; i++)
        match->reached[i + 1] |= match->reached[i] && (crosses_folders || match->path[i] != '/');
    match->last = match->length;
}

/* Returns whether any way is left. */
static bool match_character(Match *match, int32_t wanted)
{
    size_t first = 0;
    size_t last = 0;
    for (size_t i = match->last + 1; i-- > match->first;) {
        bool goes_on = match->reached[i] && i < match->length;
        match->reached[i] = false;
        int32_t character;
        size_t size = goes_on ? text_take_lower((Slice){match->path + i, match->length - i}, &character) : 0;
        if (!size ||
            !(wanted == '?' ? character != '/' && (match->path[i] & 0xC0) != 0x80 : character == wanted))
            continue;
        first = i + size;
        last = last > first ? last : first;
        match->reached[first] = true;
    }
    match->first = first;
    match->last = last;
    return last != 0;
}

bool path_matches(const char *pattern, const char *path)
{
    bool reached[LONGEST_PATH + 1];
    Match match = {.path = path, .length = strlen(path), .reached = reached};
    if (match.length > LONGEST_PATH)
        return false;
    memset(reached, 0, match.length + 1);
    reached[0] = true;
    const char *slash = strchr(pattern, '/');
    if (!slash || slash[1] == '\0')
        match_folders(&match);
    pattern += strncmp(pattern, "./", 2) == 0 ? 2 : pattern[0] == '/';
    while (*pattern && !text_equal(pattern, "/")) {
        size_t stars = strspn(pattern, "*");
        int32_t character;
        if (stars > 1 && pattern[stars] == '/') {
            match_folders(&match);
            pattern += stars + 1;
        } else if (stars) {
            match_run(&match, stars > 1);
            pattern += stars;
        } else {
            pattern += text_take_lower((Slice){pattern, strnlen(pattern, 4)}, &character);
            if (!match_character(&match, character))
                return false;
        }
    }
    for (size_t i = 0; i <= match.length; i++)
        if (match.reached[i] && (path[i] == '/' || path[i] == '\0'))
            return true;
    return false;
}
