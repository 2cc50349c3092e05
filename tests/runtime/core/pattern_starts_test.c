/* Skipping to a pattern's literal starts must find what PCRE2 finds alone. */
#include "runtime/core/patterns/starts.h"

#include "ir/base/text/text.h"

#include <criterion/criterion.h>

#define PCRE2_CODE_UNIT_WIDTH 16
#include <pcre2.h>

typedef struct Text {
    uint16_t units[256];
    size_t length;
} Text;

static void append(Text *text, const char *utf8)
{
    text->length += text_to_units(slice_of(utf8), text->units + text->length);
}

static PatternStarts starts_of(const char *utf8)
{
    Text pattern = {0};
    append(&pattern, utf8);
    return pattern_starts_of((Units){pattern.units, pattern.length});
}

Test(pattern_starts, are_the_literals_of_each_branch)
{
    PatternStarts starts = starts_of("(?C)(\\[т:\\d+|sellers?|ab+c)x");
    cr_assert_eq(starts.count, 3);
    cr_expect_eq(starts.items[0].length, 3);
    cr_expect_eq(starts.items[0].units[1], u'т');
    cr_expect_eq(starts.items[1].length, 6);
    cr_expect_eq(starts.items[2].length, 2);
    static const char *const unknown[] = {"",      "a|",   "a*",     "(a)?b", "a(?i)|b",
                                          "(?i)a", "\\da", "a(?#)*", "^a"};
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        cr_expect_eq(starts_of(unknown[i]).count, 0, "%s", unknown[i]);
}

static uint32_t draw(uint32_t *state, size_t count)
{
    *state = *state * 1664525 + 1013904223;
    return (*state >> 16) % (uint32_t)count;
}

/* Where the match starts and ends, as one number. */
static size_t match_from(const pcre2_code *code, const Text *text, size_t start, pcre2_match_data *match)
{
    if (pcre2_match(code, text->units, text->length, start, 0, match, NULL) < 0)
        return SIZE_MAX;
    return pcre2_get_ovector_pointer(match)[0] << 16 | pcre2_get_ovector_pointer(match)[1];
}

Test(pattern_starts, never_pass_over_a_match)
{
    static const char *const parts[] = {
        "a",   "a",   "b",   "b",   "ab",   "я",     "😀",    "\\|",       "\\(",
        "|",   "|",   "(",   ")",   ")",    "(?:",   "(?C)", "*",         "+",
        "?",   "{0}", "{2}", ".",   "[|(]", "[])|]", "(?i)", "(?x) ",     "(?#)",
        "\\E", "\\Q", "\\G", "\\K", "(?<=", "(?!",   "\\c|", "(*ACCEPT)", "[[:alpha:]|]"};
    static const char *const letters[] = {"a", "b", "A", "B", "я", "😀", "|", "(", "-", "-----------------"};
    pcre2_match_data *match = pcre2_match_data_create(32, NULL);
    uint32_t state = 1;
    uint32_t tried = 0;
    for (int round = 0; round < 60000; round++) {
        Text pattern = {0};
        for (uint32_t count = 1 + draw(&state, 7); count; count--)
            append(&pattern, parts[draw(&state, COUNT_OF(parts))]);
        int error;
        size_t offset;
        pcre2_code *code = pcre2_compile(pattern.units, pattern.length, PCRE2_UTF, &error, &offset, NULL);
        PatternStarts starts =
            code ? pattern_starts_of((Units){pattern.units, pattern.length}) : (PatternStarts){0};
        for (int i = 0; starts.count && i < 10; i++, tried++) {
            Text text = {0};
            for (uint32_t count = draw(&state, 12); count; count--)
                append(&text, letters[draw(&state, COUNT_OF(letters))]);
            size_t first = pattern_starts_find(&starts, (Units){text.units, text.length}, 0);
            size_t found = first == text.length ? SIZE_MAX : match_from(code, &text, first, match);
            cr_assert_eq(found, match_from(code, &text, 0, match), "in round %d", round);
        }
        pcre2_code_free(code);
    }
    pcre2_match_data_free(match);
    cr_expect_gt(tried, 10000);
}
