/* No-break and wide spaces in a text game. The engine takes them for letters, so those that stand in code are
 * made ordinary as the file is read: the game then does the same from its source as when it is built. Those
 * in text stay. */
#include "frontend/qsp/read/parser.h"

#include "frontend/qsp/contract.h"
#include "ir/base/text/text.h"

enum {
    /* Each level is looked through once more. */
    DEEPEST_MENDED = 16
};

typedef struct Mender {
    Compilation *compilation;
    Heap *heap;
    uint32_t depth;
} Mender;

static void mend_code(Mender *mender, Units code);

static bool has_odd_blank(Units text)
{
    bool found = false;
    for (size_t i = 0; i < text.length; i++)
        found |= text_is_odd_blank(text.units[i]);
    return found;
}

/* All the text here is the reader's own, or a copy. */
static uint16_t *writable(Units text)
{
    return (uint16_t *)text.units;
}

static Units copy_of(Heap *heap, Units text)
{
    return (Units){heap_copy(heap, text.units, text.length * sizeof *text.units), text.length};
}

static void mend_format(Mender *mender, Units text)
{
    for (const uint16_t *opening; (opening = qsp_find_opening(text));) {
        text = qsp_between(opening + 2, qsp_end(text));
        const uint16_t *closing = qsp_find_pair(text, '>');
        if (!closing)
            return;
        mend_code(mender, qsp_between(text.units, closing));
        text = qsp_between(closing + 2, qsp_end(text));
    }
}

/* Whether DYNAMIC or DYNEVAL ends the text, but for blanks and an opening bracket. */
static bool leads_to_code(Units before)
{
    before = qsp_trim(before);
    if (before.length && qsp_end(before)[-1] == '(')
        before = qsp_trim((Units){before.units, before.length - 1});
    uint16_t word[sizeof "$DYNEVAL"];
    size_t length = 0;
    for (; length < COUNT_OF(word) && length < before.length &&
           !qsp_is_delimiter(*(qsp_end(before) - length - 1));
         length++)
        word[COUNT_OF(word) - length - 1] = qsp_upper(*(qsp_end(before) - length - 1));
    Units name = {word + COUNT_OF(word) - length, length};
    qsp_take_prefix(&name, false);
    return qsp_equal(name, QSP_UNITS("DYNAMIC")) || qsp_equal(name, QSP_UNITS("DYNEVAL"));
}

/* `text` is what stands between the quotes. */
static void mend_string(Mender *mender, Units text, uint16_t quote, bool is_code)
{
    Units value = qsp_undouble(mender->heap, text, quote);
    (is_code ? mend_code : mend_format)(mender, value);
    for (size_t from = 0, to = 0; from < value.length; to += 1U + (value.units[from++] == quote))
        writable(text)[to] = value.units[from];
}

bool qsp_reads_as_code(const Compilation *compilation, Units text)
{
    Compilation outer = *compilation;
    outer.heap = heap_create_child(compilation->heap);
    Compilation scratch = compilation_scratch(&outer);
    QspUnit unit;
    qsp_unit_begin(&unit, &scratch, QSP_UNIT_FRAGMENT,
                   scratch.engine && strcmp(scratch.engine, QSP_ENGINE_LEGACY) == 0);
    qsp_add_routine(&unit, QSP_FRAGMENT, SLICE(""), (QspCode){.text = text});
    qsp_parse(&unit);
    bool acts = false;
    VECTOR_EACH (QspStatement *, statement, &unit.statements) {
        const QspExpression *shown = (*statement)->kind == QSP_SHOW ? (*statement)->value : NULL;
        acts |= shown ? shown->calls || shown->kind == QSP_FORMAT || shown->kind == QSP_LITERAL_TEXT
                      : (*statement)->kind != QSP_MARK;
    }
    bool is_code = acts && !scratch.diagnostics.counts[SEVERITY_TRAP] && !unit.too_deep;
    heap_destroy(outer.heap);
    return is_code;
}

/* Braces hold code for later, but may hold HTML or prose too. */
static void mend_braces(Mender *mender, Units text, bool is_code)
{
    Units mended = copy_of(mender->heap, text);
    mend_code(mender, mended);
    if (!qsp_equal(mended, text) && (is_code || qsp_reads_as_code(mender->compilation, mended)))
        memcpy(writable(text), mended.units, text.length * sizeof *text.units);
}

const uint16_t *qsp_find_closing(Units text)
{
    const uint16_t *end = qsp_end(text);
    uint16_t opening = text.units[0];
    if (opening == '{') {
        const uint16_t *closing = qsp_find_sign(text, '}');
        return closing ? closing : end;
    }
    const uint16_t *at = text.units + 1;
    while (end - (at = qsp_find_units(qsp_between(at, end), opening, opening)) > 1 && at[1] == opening)
        at += 2;
    return at;
}

static void mend_code(Mender *mender, Units code)
{
    const uint16_t *end = qsp_end(code);
    const uint16_t *stretch = code.units; /* since the last string */
    mender->depth++;
    for (uint16_t *at = writable(code); at < end; at++) {
        if (text_is_odd_blank(*at))
            *at = ' ';
        if (*at != '{' && !qsp_is_quote(*at))
            continue;
        Units inside = qsp_between(at + 1, qsp_find_closing(qsp_between(at, end)));
        if (qsp_end(inside) == end)
            break;
        if (mender->depth < DEEPEST_MENDED && has_odd_blank(inside)) {
            bool is_code = leads_to_code(qsp_between(stretch, at));
            if (*at == '{')
                mend_braces(mender, inside, is_code);
            else
                mend_string(mender, inside, *at, is_code);
        }
        at += inside.length + 1;
        stretch = at + 1;
    }
    mender->depth--;
}

size_t qsp_mend_blanks(Compilation *compilation, Units text, bool is_code)
{
    if (!has_odd_blank(text))
        return text.length;
    Mender mender = {.compilation = compilation, .heap = heap_create_child(compilation->heap)};
    Units before = copy_of(mender.heap, text);
    (is_code ? mend_code : mend_format)(&mender, text);
    size_t same = 0;
    while (same < text.length && text.units[same] == before.units[same])
        same++;
    heap_destroy(mender.heap);
    return same;
}
