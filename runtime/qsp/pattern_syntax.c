/* Rewrites the parts of a regular expression that Oniguruma, the engine's library, reads otherwise than
 * PCRE2 does. In both, only LF ends a line for the dot. */
#include "runtime/qsp/model.h"

typedef struct Rewriter {
    Heap *heap;
    Units rest;
    UnitBuffer *output;
} Rewriter;

static bool replace(Rewriter *rewriter, Units old, Units replacement)
{
    if (!qsp_starts_with(rewriter->rest, old))
        return false;
    rewriter->rest = qsp_after(rewriter->rest, old.length);
    qsp_append(rewriter->heap, rewriter->output, replacement);
    return true;
}

static bool keep(Rewriter *rewriter, Units text)
{
    return replace(rewriter, text, text);
}

static void keep_unit(Rewriter *rewriter)
{
    keep(rewriter, (Units){rewriter->rest.units, rewriter->rest.length != 0});
}

static void keep_through(Rewriter *rewriter, Units ending)
{
    while (rewriter->rest.length && !keep(rewriter, ending))
        keep_unit(rewriter);
}

static bool rewrite_escape(Rewriter *rewriter)
{
    const Units properties[][2] = {
        {QSP_UNITS("Digit}"), QSP_UNITS("Nd}")},  {QSP_UNITS("Word}"), QSP_UNITS("Xwd}")},
        {QSP_UNITS("Alnum}"), QSP_UNITS("Xan}")}, {QSP_UNITS("Punct}"), QSP_UNITS("P}")},
        {QSP_UNITS("Cntrl}"), QSP_UNITS("Cc}")},  {QSP_UNITS("XDigit}"), QSP_UNITS("AHex}")},
    };
    if (rewriter->rest.units[0] != '\\')
        return false;
    if (keep(rewriter, QSP_UNITS("\\Q"))) {
        keep_through(rewriter, QSP_UNITS("\\E"));
    } else if (keep(rewriter, QSP_UNITS("\\p{")) || keep(rewriter, QSP_UNITS("\\P{"))) {
        keep(rewriter, QSP_UNITS("^"));
        for (size_t i = 0; i < COUNT_OF(properties) && !replace(rewriter, properties[i][0], properties[i][1]);
             i++)
            continue;
    } else if (!replace(rewriter, QSP_UNITS("\\h"), QSP_UNITS("h")) &&
               !replace(rewriter, QSP_UNITS("\\H"), QSP_UNITS("H"))) {
        keep_unit(rewriter);
        keep_unit(rewriter);
    }
    return true;
}

/* What follows a '['. */
static void rewrite_class(Rewriter *rewriter)
{
    keep(rewriter, QSP_UNITS("^"));
    keep(rewriter, QSP_UNITS("]"));
    while (rewriter->rest.length && !keep(rewriter, QSP_UNITS("]"))) {
        if (keep(rewriter, QSP_UNITS("[:"))) {
            keep(rewriter, QSP_UNITS("^"));
            while (rewriter->rest.length && rewriter->rest.units[0] >= 'a' && rewriter->rest.units[0] <= 'z')
                keep_unit(rewriter);
            keep(rewriter, QSP_UNITS(":]"));
        } else if (!rewrite_escape(rewriter)) {
            keep_unit(rewriter);
        }
    }
}

/* In 5.9 a line also ends before the CR of a CRLF. */
static bool rewrite_anchor(Rewriter *rewriter)
{
    return replace(rewriter, QSP_UNITS("$"), QSP_UNITS("(?=(?:\\r(?=\\n))?$)")) ||
           replace(rewriter, QSP_UNITS("\\Z"), QSP_UNITS("(?=(?:\\r(?=\\n))?\\Z)"));
}

void qsp_rewrite_pattern(Heap *heap, UnitBuffer *output, Units pattern, bool legacy)
{
    Rewriter rewriter = {heap, pattern, output};
    VECTOR_RESERVE(heap, output, pattern.length + 1);
    while (rewriter.rest.length) {
        if (keep(&rewriter, QSP_UNITS("(?#")))
            keep_through(&rewriter, QSP_UNITS(")"));
        else if (keep(&rewriter, QSP_UNITS("[")))
            rewrite_class(&rewriter);
        else if ((legacy || !rewrite_anchor(&rewriter)) && !rewrite_escape(&rewriter))
            keep_unit(&rewriter);
    }
}
