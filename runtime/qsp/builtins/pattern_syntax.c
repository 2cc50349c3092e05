/* Translates a regular expression from the Perl syntax of Oniguruma, the engine's library, to that of PCRE2.
 * In both, only LF ends a line for the dot.
 *
 * Callouts count the steps of a match. One stands wherever matching can resume after a failure, and a few
 * more break up long plain stretches. */
#include "runtime/qsp/model/model.h"

enum {
    DEEPEST_GROUP = 200,
    MOST_STACKED_REPEATS = 200,
    LONGEST_UNCOUNTED = 8
};

typedef struct Translator {
    Heap *heap;
    Units rest;
    UnitBuffer *output;
    const char *problem;
    bool legacy;
    bool extended; /* (?x) */
    bool is_behind;
    bool has_names, has_numbered_references;
    uint32_t depth, stacked_repeats;
    uint32_t uncounted; /* atoms since the last callout */
} Translator;

typedef enum Atom {
    ATOM_CHARACTER,
    ATOM_SET,
    ATOM_GROUP,
    ATOM_BRANCHING, /* it may match in several ways, or take any number of characters */
    ATOM_ASSERTION  /* it cannot be repeated */
} Atom;

static bool translate_branches(Translator *translator, bool looks_behind);

static void refuse(Translator *translator, const char *problem)
{
    if (!translator->problem)
        translator->problem = problem;
    translator->rest = (Units){0};
}

static uint16_t peek(const Translator *translator, size_t ahead)
{
    return ahead < translator->rest.length ? translator->rest.units[ahead] : 0;
}

static bool is_one_of(uint16_t unit, const char *signs)
{
    return unit && unit < 128 && strchr(signs, unit);
}

static bool is_letter(uint16_t unit)
{
    return (unit | 32) >= 'a' && (unit | 32) <= 'z';
}

static Units take(Translator *translator, size_t count)
{
    Units taken = {translator->rest.units, count < translator->rest.length ? count : translator->rest.length};
    translator->rest = qsp_after(translator->rest, taken.length);
    return taken;
}

static bool skip(Translator *translator, Units text)
{
    return qsp_starts_with(translator->rest, text) && take(translator, text.length).length;
}

static void emit(Translator *translator, Units text)
{
    qsp_append(translator->heap, translator->output, text);
}

static void insert(Translator *translator, uint32_t place, Units text)
{
    UnitBuffer *output = translator->output;
    size_t moved = output->count - place;
    emit(translator, text);
    memmove(output->items + place + text.length, output->items + place, moved * sizeof *text.units);
    memcpy(output->items + place, text.units, text.length * sizeof *text.units);
}

static bool replace(Translator *translator, Units old, Units replacement)
{
    bool found = skip(translator, old);
    if (found)
        emit(translator, replacement);
    return found;
}

static bool keep(Translator *translator, Units text)
{
    return replace(translator, text, text);
}

/* To the end, where there is no `ending`. */
static size_t distance_to(const Translator *translator, uint16_t ending)
{
    size_t length = 0;
    while (length < translator->rest.length && peek(translator, length) != ending)
        length++;
    return length;
}

static size_t end_of_digits(const Translator *translator, size_t from)
{
    while (ascii_is_digit(peek(translator, from)))
        from++;
    return from;
}

static void keep_through(Translator *translator, uint16_t ending)
{
    emit(translator, take(translator, distance_to(translator, ending) + 1));
}

static void emit_callout(Translator *translator)
{
    emit(translator, QSP_UNITS("(?C)"));
    translator->uncounted = 0;
}

/* The next character, standing for itself. */
static Atom translate_literal(Translator *translator)
{
    uint16_t unit = peek(translator, 0);
    if (unit < 128 && !is_letter(unit) && !ascii_is_digit(unit))
        emit(translator, QSP_UNITS("\\"));
    bool is_pair = (unit & 0xFC00) == 0xD800 && (peek(translator, 1) & 0xFC00) == 0xDC00;
    emit(translator, take(translator, 1 + is_pair));
    return ATOM_CHARACTER;
}

/* Letter case, blanks, hyphens and underscores do not matter in a property's name. */
static bool is_property(Units written, const char *name)
{
    for (size_t i = 0; i < written.length; i++)
        if (!is_one_of(written.units[i], " -_") && (!*name || (written.units[i] | 32) != *name++))
            return false;
    return !*name;
}

static void emit_property(Translator *translator, Units name, bool negated, bool in_class)
{
    static const struct {
        const char *name, *spelling; /* with no spelling, it is the POSIX class of that name */
    } renamed[] = {
        {"blank", NULL},      {"graph", NULL},           {"print", NULL},
        {"digit", "Nd"},      {"word", "Xwd"},           {"alnum", "Xan"},
        {"punct", "P"},       {"cntrl", "Cc"},           {"xdigit", "AHex"},
        {"letter", "L"},      {"uppercaseletter", "Lu"}, {"lowercaseletter", "Ll"},
        {"mark", "M"},        {"number", "N"},           {"decimalnumber", "Nd"},
        {"punctuation", "P"}, {"symbol", "S"},           {"separator", "Z"},
    };
    Units opening = negated ? QSP_UNITS("\\P{") : QSP_UNITS("\\p{");
    Units closing = QSP_UNITS("}");
    const char *spelling = NULL;
    for (size_t i = 0; i < COUNT_OF(renamed) && !spelling; i++) {
        if (!is_property(name, renamed[i].name))
            continue;
        spelling = renamed[i].spelling ? renamed[i].spelling : renamed[i].name;
        if (!renamed[i].spelling) {
            opening = qsp_after(negated ? QSP_UNITS("[[:^") : QSP_UNITS("[[:"), in_class);
            closing = in_class ? QSP_UNITS(":]") : QSP_UNITS(":]]");
        }
    }
    emit(translator, opening);
    if (!spelling)
        emit(translator, name);
    for (; spelling && *spelling; spelling++)
        VECTOR_PUSH(translator->heap, translator->output, (uint16_t)*spelling);
    emit(translator, closing);
}

/* property = ("p" | "P") (letter | "{" ["^"] name "}") */
static Atom translate_property(Translator *translator, bool in_class)
{
    bool negated = take(translator, 1).units[0] == 'P';
    if (!skip(translator, QSP_UNITS("{"))) {
        emit_property(translator, take(translator, 1), negated, in_class);
        return ATOM_SET;
    }
    negated ^= skip(translator, QSP_UNITS("^"));
    emit_property(translator, take(translator, distance_to(translator, '}')), negated, in_class);
    if (!skip(translator, QSP_UNITS("}")))
        refuse(translator, "a \\p{ is never closed");
    return ATOM_SET;
}

/* What follows a backslash, where it means the same in a class and outside one. */
static Atom translate_escape(Translator *translator, bool in_class)
{
    uint16_t letter = peek(translator, 0);
    if (is_one_of(letter, "pP"))
        return translate_property(translator, in_class);
    if (translator->rest.length <= (letter == 'c')) {
        refuse(translator, "it ends in the middle of an escape");
    } else if (is_one_of(letter, "xo") && peek(translator, 1) == '{') {
        emit(translator, QSP_UNITS("\\"));
        keep_through(translator, '}');
    } else if (is_one_of(letter, "x01234567")) {
        refuse(translator, "the engine reads this escape as a byte, which is only part of a character; "
                           "write a character's code as in \\x{41}");
    } else if (is_one_of(letter, "dDsSwWabcefnrt")) {
        emit(translator, QSP_UNITS("\\"));
        emit(translator, take(translator, 1 + (letter == 'c')));
    } else {
        translate_literal(translator);
    }
    return is_one_of(letter, "dDsSwW") ? ATOM_SET : ATOM_CHARACTER;
}

static bool translate_posix_class(Translator *translator)
{
    if (replace(translator, QSP_UNITS("[:punct:]"), QSP_UNITS("\\p{P}\\p{S}")))
        return true;
    if (!qsp_starts_with(translator->rest, QSP_UNITS("[:")))
        return false;
    size_t end = 2 + (peek(translator, 2) == '^');
    while (is_letter(peek(translator, end)))
        end++;
    bool is_class = peek(translator, end) == ':' && peek(translator, end + 1) == ']';
    if (is_class)
        emit(translator, take(translator, end + 2));
    return is_class;
}

/* What follows a '['. A hyphen after a set stands for itself. */
static Atom translate_class(Translator *translator)
{
    keep(translator, QSP_UNITS("^"));
    keep(translator, QSP_UNITS("]"));
    Atom last = ATOM_CHARACTER;
    while (translator->rest.length && !keep(translator, QSP_UNITS("]"))) {
        if (translate_posix_class(translator))
            last = ATOM_SET;
        else if (skip(translator, QSP_UNITS("\\")))
            last = translate_escape(translator, true);
        else if (last == ATOM_SET || !keep(translator, QSP_UNITS("-")))
            last = translate_literal(translator);
    }
    return ATOM_SET;
}

/* reference = digits | ("k" | "g") ("<" name ">" | "'" name "'"); \k matches a group's text, \g calls it. */
static Atom translate_reference(Translator *translator)
{
    bool is_bare = ascii_is_digit(peek(translator, 0));
    bool is_numbered = is_bare || is_one_of(peek(translator, 2), "-+123456789");
    uint16_t closing = peek(translator, 1) == '<' ? '>' : '\'';
    translator->has_numbered_references |= is_numbered;
    if (!is_numbered || peek(translator, 0) == 'g') {
        emit(translator, QSP_UNITS("\\"));
        emit(translator, take(translator, 2));
        keep_through(translator, closing);
        return ATOM_BRANCHING;
    }
    emit(translator, QSP_UNITS("\\g{"));
    take(translator, is_bare ? 0 : 2);
    emit(translator, take(translator, end_of_digits(translator, 1)));
    if (!is_bare && !skip(translator, (Units){&closing, 1}))
        refuse(translator, "a reference to a group is never closed");
    emit(translator, QSP_UNITS("}"));
    return ATOM_BRANCHING;
}

/* In 5.9 a line also ends before the CR of a CRLF. */
static Atom emit_line_end(Translator *translator, Units anchor)
{
    if (translator->is_behind)
        refuse(translator, "a look-behind cannot hold the end of a line");
    if (!translator->legacy)
        emit(translator, QSP_UNITS("(?=(?:\\r(?=\\n))?"));
    emit(translator, anchor);
    if (!translator->legacy)
        emit(translator, QSP_UNITS(")"));
    return ATOM_ASSERTION;
}

/* \Q text [\E]. Its last character is an atom, so `start` moves there. */
static Atom translate_quotation(Translator *translator, uint32_t *start)
{
    Atom atom = ATOM_ASSERTION;
    while (translator->rest.length && !skip(translator, QSP_UNITS("\\E"))) {
        if (++translator->uncounted > LONGEST_UNCOUNTED)
            emit_callout(translator);
        *start = translator->output->count;
        atom = translate_literal(translator);
    }
    return atom;
}

/* What follows a backslash outside a class. */
static Atom translate_escaped_atom(Translator *translator, uint32_t *start)
{
    uint16_t letter = peek(translator, 0);
    if (is_one_of(letter, "123456789") || (is_one_of(letter, "kg") && is_one_of(peek(translator, 1), "<'")))
        return translate_reference(translator);
    if (skip(translator, QSP_UNITS("Q")))
        return translate_quotation(translator, start);
    if (skip(translator, QSP_UNITS("Z")))
        return emit_line_end(translator, QSP_UNITS("\\Z"));
    if (replace(translator, QSP_UNITS("O"), QSP_UNITS("(?s:.)")))
        return ATOM_SET;
    if (is_one_of(letter, "yY"))
        refuse(translator, "modvm has no \\y or \\Y");
    if (!is_one_of(letter, "AbBGKzNRX"))
        return translate_escape(translator, false);
    emit(translator, QSP_UNITS("\\"));
    emit(translator, take(translator, 1));
    return is_one_of(letter, "NRX") ? ATOM_BRANCHING : ATOM_ASSERTION;
}

/* A group's branches and its ')'. */
static Atom translate_inside(Translator *translator, bool looks_behind)
{
    if (++translator->depth > DEEPEST_GROUP)
        refuse(translator, "its groups nest too deeply");
    bool extended = translator->extended;
    bool branches = translate_branches(translator, looks_behind);
    translator->extended = extended;
    translator->depth--;
    if (!keep(translator, QSP_UNITS(")")))
        refuse(translator, "a '(' is never closed");
    return branches ? ATOM_BRANCHING : ATOM_GROUP;
}

/* options = {"i" | "m" | "s" | "x" | "-"} (")" | ":" branches ")") */
static Atom translate_options(Translator *translator)
{
    bool before = translator->extended;
    bool has_any = false;
    for (bool on = true; is_one_of(peek(translator, 0), "imsx-"); has_any = true) {
        on &= peek(translator, 0) != '-';
        if (skip(translator, QSP_UNITS("x")))
            translator->extended = on;
        else
            emit(translator, take(translator, 1));
    }
    if (has_any && keep(translator, QSP_UNITS(")")))
        return ATOM_ASSERTION;
    if (!keep(translator, QSP_UNITS(":")))
        refuse(translator, "there is no such kind of group");
    Atom atom = translate_inside(translator, false);
    translator->extended = before;
    return atom;
}

/* What follows a '(?'. */
static Atom translate_special_group(Translator *translator)
{
    if (keep(translator, QSP_UNITS("=")) || keep(translator, QSP_UNITS("!"))) {
        if (translator->is_behind)
            refuse(translator, "a look-behind cannot hold a look-ahead");
        translate_inside(translator, false);
        return ATOM_ASSERTION;
    }
    if (keep(translator, QSP_UNITS("<=")) || keep(translator, QSP_UNITS("<!"))) {
        /* Inside one more group, branches must be of one length, as the engine asks. */
        emit(translator, QSP_UNITS("(?:"));
        bool was_behind = translator->is_behind;
        translator->is_behind = true;
        translate_inside(translator, true);
        translator->is_behind = was_behind;
        emit(translator, QSP_UNITS(")"));
        return ATOM_ASSERTION;
    }
    uint16_t sign = peek(translator, 0);
    if (sign == '&' || ascii_is_digit(peek(translator, is_one_of(sign, "+-")))) {
        translator->has_numbered_references |= sign != '&';
        keep_through(translator, ')');
        return ATOM_BRANCHING;
    }
    if (!is_one_of(sign, "<'(>"))
        return translate_options(translator);
    translator->has_names |= is_one_of(sign, "<'");
    emit(translator, take(translator, 1));
    if (sign == '(')
        keep_through(translator, ')');
    else if (sign != '>')
        keep_through(translator, sign == '<' ? '>' : '\'');
    return translate_inside(translator, false);
}

/* The length of the repeat that comes next, less any '?' or '+' after it; or 0. */
static size_t repeat_length(const Translator *translator)
{
    if (peek(translator, 0) != '{' || !ascii_is_digit(peek(translator, 1)))
        return is_one_of(peek(translator, 0), "*+?");
    size_t end = end_of_digits(translator, 1);
    if (peek(translator, end) == ',')
        end = end_of_digits(translator, end + 1);
    return peek(translator, end) == '}' ? end + 1 : 0;
}

/* Whether the next repeat is more than an exact count. */
static bool has_range(const Translator *translator)
{
    return peek(translator, 0) != '{' || peek(translator, end_of_digits(translator, 1)) == ',';
}

/* Classes that games often write, and that PCRE2 matches much faster in another spelling. */
static bool translate_common_class(Translator *translator)
{
    if (peek(translator, 0) != '[' || peek(translator, 1) != '\\' ||
        !is_one_of(peek(translator, 2), "dDsSwW"))
        return false;
    if (peek(translator, 3) == ']') {
        emit(translator, (Units){take(translator, 4).units + 1, 2});
        return true;
    }
    bool is_anything = peek(translator, 3) == '\\' &&
                       peek(translator, 4) == (peek(translator, 2) ^ ('s' ^ 'S')) &&
                       peek(translator, 5) == ']';
    if (is_anything) {
        take(translator, 6);
        emit(translator, QSP_UNITS("\\p{Any}"));
    }
    return is_anything;
}

static Atom translate_atom(Translator *translator, uint32_t *start)
{
    if (repeat_length(translator)) {
        refuse(translator, "a repeat has nothing before it");
        return ATOM_ASSERTION;
    }
    if (skip(translator, QSP_UNITS("\\")))
        return translate_escaped_atom(translator, start);
    if (translate_common_class(translator))
        return ATOM_SET;
    if (keep(translator, QSP_UNITS("[")))
        return translate_class(translator);
    if (keep(translator, QSP_UNITS("(?")))
        return translate_special_group(translator);
    if (keep(translator, QSP_UNITS("(")))
        return translate_inside(translator, false);
    if (skip(translator, QSP_UNITS("$")))
        return emit_line_end(translator, QSP_UNITS("$"));
    if (keep(translator, QSP_UNITS("^")))
        return ATOM_ASSERTION;
    return keep(translator, QSP_UNITS(".")) ? ATOM_SET : translate_literal(translator);
}

static void skip_comments(Translator *translator)
{
    for (;;) {
        if (skip(translator, QSP_UNITS("(?#"))) {
            while (translator->rest.length && peek(translator, 0) != ')')
                take(translator, 1 + (peek(translator, 0) == '\\'));
            if (!skip(translator, QSP_UNITS(")")))
                refuse(translator, "a comment is never closed");
        } else if (translator->extended && peek(translator, 0) == '#') {
            take(translator, distance_to(translator, '\n'));
        } else if (translator->extended && is_one_of(peek(translator, 0), " \t\r\n\f")) {
            take(translator, 1);
        } else {
            return;
        }
    }
}

/* The next repeat, made to take its fewest. */
static void translate_shortest_repeat(Translator *translator)
{
    Units repeat = take(translator, repeat_length(translator));
    take(translator, peek(translator, 0) == '?');
    if (!is_one_of(peek(translator, 0), "|)"))
        refuse(translator, "a look-behind must be of one length");
    Units fewest = repeat.units[0] == '+' ? QSP_UNITS("1") : QSP_UNITS("0");
    if (repeat.units[0] == '{')
        for (fewest = (Units){repeat.units + 1, 0}; ascii_is_digit(fewest.units[fewest.length]);)
            fewest.length++;
    emit(translator, QSP_UNITS("{"));
    emit(translator, fewest);
    emit(translator, QSP_UNITS("}"));
}

/* Any number of repeats, each of all that is before it from `start` on. */
static void translate_repeats(Translator *translator, uint32_t start)
{
    for (bool first = true; repeat_length(translator); first = false) {
        if (!first) {
            insert(translator, start, QSP_UNITS("(?:"));
            emit(translator, QSP_UNITS(")"));
        }
        emit(translator, take(translator, repeat_length(translator)));
        emit(translator, take(translator, is_one_of(peek(translator, 0), "?+")));
        emit_callout(translator);
        skip_comments(translator);
        if (!first && ++translator->stacked_repeats > MOST_STACKED_REPEATS)
            refuse(translator, "it has too many repeats of repeats");
    }
}

/* A look-behind must be of one length, but if it is just a repeated character the engine cuts it short. */
static void translate_branch(Translator *translator, bool shortens)
{
    emit_callout(translator);
    skip_comments(translator);
    while (translator->rest.length && !is_one_of(peek(translator, 0), "|)")) {
        if (++translator->uncounted > LONGEST_UNCOUNTED)
            emit_callout(translator);
        uint32_t start = translator->output->count;
        Atom atom = translate_atom(translator, &start);
        skip_comments(translator);
        bool repeats = repeat_length(translator) != 0;
        shortens &= repeats && atom <= ATOM_SET && has_range(translator);
        if (repeats && atom == ATOM_ASSERTION)
            refuse(translator, "only what takes characters can be repeated");
        else if (shortens)
            translate_shortest_repeat(translator);
        else if (repeats)
            translate_repeats(translator, start);
        else if (atom == ATOM_BRANCHING)
            emit_callout(translator);
        skip_comments(translator);
    }
}

/* Tells whether there are several. */
static bool translate_branches(Translator *translator, bool looks_behind)
{
    bool several = false;
    translate_branch(translator, looks_behind);
    for (; keep(translator, QSP_UNITS("|")); several = true)
        translate_branch(translator, looks_behind);
    return several;
}

const char *qsp_translate_pattern(Heap *heap, UnitBuffer *output, Units pattern, bool legacy)
{
    Translator translator = {.heap = heap, .rest = pattern, .output = output, .legacy = legacy};
    translate_branches(&translator, false);
    if (translator.rest.length)
        refuse(&translator, "a ')' has no '('");
    /* Where any group has a name, only those that have one are kept and numbered. */
    if (translator.has_names)
        insert(&translator, 0, QSP_UNITS("(?n)"));
    if (translator.has_names && translator.has_numbered_references)
        refuse(&translator, "where groups have names, a reference cannot use a number");
    return translator.problem;
}
