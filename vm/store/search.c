/* Finding one text in another. */
#include "vm/store/value.h"

static bool matches_at(const uint16_t *at, Units needle)
{
    return memcmp(at, needle.units, needle.length * sizeof *at) == 0;
}

/* Rabin and Karp's rolling hash, for text so repetitive that comparing at each candidate is quadratic. */
static int32_t find_by_hash(Units haystack, Units needle, size_t from)
{
    const uint64_t prime = 4294967291U;
    const uint64_t base = 1000003;
    uint64_t wanted = 0;
    uint64_t rolling = 0;
    uint64_t outgoing = 1;
    for (size_t i = 0; i < needle.length; i++) {
        wanted = (wanted * base + needle.units[i]) % prime;
        rolling = (rolling * base + haystack.units[from + i]) % prime;
        outgoing = outgoing * base % prime;
    }
    for (size_t at = from;; at++) {
        if (rolling == wanted && matches_at(haystack.units + at, needle))
            return (int32_t)at;
        if (at + needle.length == haystack.length)
            return -1;
        rolling =
            (rolling * base + haystack.units[at + needle.length] + (prime - outgoing) * haystack.units[at]) %
            prime;
    }
}

typedef uint16_t Block __attribute__((vector_size(16)));
typedef uint8_t Flags __attribute__((vector_size(8)));

/* The first place from `at` to `last` where the needle's first and last units stand, or last + 1. */
static inline size_t find_ends(const uint16_t *units, size_t at, size_t last, Units needle)
{
    const size_t lanes = sizeof(Block) / sizeof *units;
    const uint16_t *ends = units + needle.length - 1;
    uint16_t first = needle.units[0];
    uint16_t final = needle.units[needle.length - 1];
    /* The last block overlaps the one before it, and its repeated places are shifted out. */
    while (at <= last && last + 1 >= lanes) {
        size_t start = at + lanes <= last + 1 ? at : last + 1 - lanes;
        Block heads;
        Block tails;
        memcpy(&heads, units + start, sizeof heads);
        memcpy(&tails, ends + start, sizeof tails);
        uint64_t found = (uint64_t) __builtin_convertvector((heads == first) & (tails == final), Flags);
        found = (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? found : __builtin_bswap64(found)) >>
                8 * (at - start);
        if (found)
            return at + (size_t)__builtin_ctzll(found) / 8;
        at = start + lanes;
    }
    while (at <= last && (units[at] != first || ends[at] != final))
        at++;
    return at;
}

int32_t units_find(Units haystack, Units needle, size_t from)
{
    if (from > haystack.length || needle.length > haystack.length - from)
        return -1;
    if (needle.length == 0)
        return (int32_t)from;
    size_t last = haystack.length - needle.length;
    uint64_t compared = 0;
    for (size_t at = from; (at = find_ends(haystack.units, at, last, needle)) <= last; at++) {
        if (needle.length <= 2 || matches_at(haystack.units + at, needle))
            return (int32_t)at;
        compared += needle.length;
        if (compared / 64 > at - from + needle.length)
            return find_by_hash(haystack, needle, at);
    }
    return -1;
}
