/* Patterns come from mods, so matching follows every way at once and never backtracks. */
#include "runtime/cli/mod.h"

#include <utf8proc.h>

enum {
    LONGEST_PATH = 4096
};

/* reached[i]: the pattern so far can match the first i bytes of the path. */
typedef struct Match {
    const char *path;
    size_t length;
    bool reached[LONGEST_PATH + 1];
} Match;

static size_t lower_character(const char *text, int32_t *character)
{
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, character);
    *character = size > 0 ? utf8proc_tolower(*character) : (unsigned char)text[0];
    return size > 0 ? (size_t)size : 1;
}

static void match_folders(Match *match)
{
    bool open = false;
    for (size_t i = 0; i <= match->length; i++) {
        match->reached[i] |= open && match->path[i - 1] == '/';
        open |= match->reached[i];
    }
}

static void match_run(Match *match, bool crosses_folders)
{
    for (size_t i = 0; i < match->length; i++)
        match->reached[i + 1] |= match->reached[i] && (crosses_folders || match->path[i] != '/');
}

/* Returns whether any way is left. */
static bool match_character(Match *match, int32_t wanted)
{
    bool any = false;
    match->reached[match->length] = false;
    for (size_t i = match->length; i-- > 0;) {
        if (!match->reached[i])
            continue;
        match->reached[i] = false;
        int32_t character;
        size_t size = lower_character(match->path + i, &character);
        if (wanted == '?' ? character != '/' && (match->path[i] & 0xC0) != 0x80 : character == wanted)
            any = match->reached[i + size] = true;
    }
    return any;
}

bool glob_matches(const char *pattern, const char *path)
{
    Match match = {.path = path, .length = strlen(path), .reached = {true}};
    if (match.length > LONGEST_PATH)
        return false;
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
            pattern += lower_character(pattern, &character);
            if (!match_character(&match, character))
                return false;
        }
    }
    for (size_t i = 0; i <= match.length; i++)
        if (match.reached[i] && (path[i] == '/' || path[i] == '\0'))
            return true;
    return false;
}
