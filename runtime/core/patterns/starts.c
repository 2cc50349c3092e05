#include "runtime/core/patterns/starts.h"

/* It knows the plain part of PCRE2's syntax, and gives up at the rest. */
typedef struct Scanner {
    Units pattern;
    size_t at;
    PatternStarts starts;
    bool gave_up;
} Scanner;

static bool read_branches(Scanner *scanner);

static bool at_end(const Scanner *scanner)
{
    return scanner->gave_up || scanner->at >= scanner->pattern.length;
}

static uint16_t peek(const Scanner *scanner, size_t ahead)
{
    return scanner->at + ahead < scanner->pattern.length ? scanner->pattern.units[scanner->at + ahead] : 0;
}

static bool is_one_of(uint16_t unit, const char *signs)
{
    return unit && unit < 128 && strchr(signs, unit);
}

static bool skip(Scanner *scanner, const char *text)
{
    size_t length = 0;
    for (; text[length]; length++)
        if (peek(scanner, length) != text[length])
            return false;
    scanner->at += length;
    return true;
}

static void skip_callouts(Scanner *scanner)
{
    while (skip(scanner, "(?C)"))
        continue;
}

static bool may_repeat_never(const Scanner *scanner)
{
    return is_one_of(peek(scanner, 0), "*?{");
}

/* \G depends on where a search starts. The others change how what follows them is read. */
static void skip_unit(Scanner *scanner)
{
    bool is_escape = peek(scanner, 0) == '\\';
    scanner->gave_up |= is_escape && is_one_of(peek(scanner, 1), "GQEc");
    scanner->at += 1U + is_escape;
}

/* What follows a '['. */
static void skip_class(Scanner *scanner)
{
    skip(scanner, "^");
    skip(scanner, "]");
    while (!at_end(scanner) && !skip(scanner, "]")) {
        scanner->gave_up |= peek(scanner, 0) == '[';
        skip_unit(scanner);
    }
}

/* Options set in one branch hold in the next, and verbs and recursion have rules of their own. */
static void skip_rest_of_branch(Scanner *scanner)
{
    for (uint32_t depth = 0; !at_end(scanner) && (depth || !is_one_of(peek(scanner, 0), "|)"));) {
        if (skip(scanner, "[")) {
            skip_class(scanner);
        } else if (skip(scanner, "(?C)")) {
            continue;
        } else if (skip(scanner, "(")) {
            depth++;
            scanner->gave_up |=
                peek(scanner, 0) == '*' || (peek(scanner, 0) == '?' && !is_one_of(peek(scanner, 1), ":=!<>"));
        } else {
            depth -= peek(scanner, 0) == ')';
            skip_unit(scanner);
        }
    }
}

/* Takes a character that stands for itself. */
static bool take_literal(Scanner *scanner, uint16_t *unit)
{
    bool is_escape = peek(scanner, 0) == '\\';
    *unit = peek(scanner, is_escape);
    bool is_literal = is_escape ? is_one_of(*unit, " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~")
                                : *unit && !is_one_of(*unit, "^$.[|()?*+{") && (*unit & 0xF800) != 0xD800;
    scanner->at += is_literal ? 1U + is_escape : 0;
    return is_literal;
}

static bool read_literals(Scanner *scanner)
{
    PatternStart start = {0};
    uint16_t unit;
    while (start.length < LONGEST_PATTERN_START && take_literal(scanner, &unit) &&
           !may_repeat_never(scanner)) {
        start.units[start.length++] = unit;
        skip_callouts(scanner);
    }
    if (!start.length || scanner->starts.count == MOST_PATTERN_STARTS)
        return false;
    scanner->starts.items[scanner->starts.count++] = start;
    return true;
}

/* branch = ("(" branches ")" | literal {literal}) anything */
static bool read_branch(Scanner *scanner)
{
    skip_callouts(scanner);
    bool known = skip(scanner, "(?:") || skip(scanner, "(")
                     ? read_branches(scanner) && skip(scanner, ")") && !may_repeat_never(scanner)
                     : read_literals(scanner);
    if (known)
        skip_rest_of_branch(scanner);
    return known && !scanner->gave_up;
}

static bool read_branches(Scanner *scanner)
{
    do {
        if (!read_branch(scanner))
            return false;
    } while (skip(scanner, "|"));
    return true;
}

PatternStarts pattern_starts_of(Units pattern)
{
    Scanner scanner = {.pattern = pattern};
    return read_branches(&scanner) ? scanner.starts : (PatternStarts){0};
}

static bool starts_at(const PatternStart *start, Units text, size_t at)
{
    size_t same = 0;
    while (same < start->length && at + same < text.length && text.units[at + same] == start->units[same])
        same++;
    return same == start->length;
}

enum {
    BLOCK = 16
};

/* By its first and last units, with no early exit, which compilers turn into vector instructions. */
static bool may_start_in_block(const PatternStart *start, const uint16_t *block)
{
    const uint16_t *ends = block + start->length - 1;
    uint16_t first = start->units[0];
    uint16_t last = start->units[start->length - 1];
    uint16_t found = 0;
    for (size_t i = 0; i < BLOCK; i++)
        found |= (uint16_t)(-(block[i] == first) & -(ends[i] == last));
    return found;
}

size_t pattern_starts_find(const PatternStarts *starts, Units text, size_t from)
{
    for (; from < text.length; from += BLOCK) {
        bool is_whole = text.length - from >= BLOCK + LONGEST_PATTERN_START;
        size_t end = from + BLOCK;
        for (const PatternStart *start = starts->items; start < starts->items + starts->count; start++) {
            if (is_whole && !may_start_in_block(start, text.units + from))
                continue;
            for (size_t at = from; at < end; at++)
                end = starts_at(start, text, at) ? at : end;
        }
        if (end < from + BLOCK)
            return end;
    }
    return text.length;
}
