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

/* The first place from `at` to `last` that holds `unit`, or last + 1. Looks at four units at a time. */
static size_t find_unit(const uint16_t *units, size_t at, size_t last, uint16_t unit)
{
    const uint64_t ones = 0x0001000100010001U;
    for (; at + 3 <= last; at += 4) {
        uint64_t four;
        memcpy(&four, units + at, sizeof four);
        four ^= unit * ones;
        if ((four - ones) & ~four & ones << 15)
            break;
    }
    while (at <= last && units[at] != unit)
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
    for (size_t at = from; (at = find_unit(haystack.units, at, last, needle.units[0])) <= last; at++) {
        if (haystack.units[at + needle.length - 1] != needle.units[needle.length - 1])
            continue;
        if (needle.length <= 2 || matches_at(haystack.units + at, needle))
            return (int32_t)at;
        compared += needle.length;
        if (compared / 64 > at - from + needle.length)
            return find_by_hash(haystack, needle, at);
    }
    return -1;
}
