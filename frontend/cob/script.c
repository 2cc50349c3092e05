#include "frontend/cob/script.h"

#include "ir/base/text/text.h"

enum {
    MOST_REPORTS = 100, /* of one severity in one unit */
    MOST_NOTES = 12
};

const CobOpcodeInfo cob_opcodes[COB_OPCODE_COUNT] = {
#define X(name, word, operands, pops, pushes, engines, spelling) \
    {word, COB_##operands, pops, pushes, COB_##engines, spelling},
    COB_OPCODES(X)
#undef X
};

Slice cob_show_name(const CobFile *file, Slice name)
{
    for (size_t i = 0; i < name.length; i++)
        if (name.bytes[i] & 0x80) {
            Buffer shown = {0};
            text_show(file->compilation->heap, &shown, name, file->compilation->encoding);
            return buffer_slice(&shown);
        }
    return name;
}

Position cob_site(const CobFile *file, CobSpot spot)
{
    const CobOrigin *origin = spot.origin ? &file->origins.items[spot.origin - 1] : NULL;
    return origin && origin->macro.length ? origin->site : spot.position;
}

/* A place in a .cob has no extent. */
static Span shown_span(CobSpot spot)
{
    return spot.length ? cob_span(spot) : (Span){spot.position, NO_POSITION};
}

/* A long chain keeps its innermost links and its last, which is in the main file. */
static void note_chain(CobFile *file, const char *code, CobSpot spot)
{
    Diagnostics *diagnostics = &file->compilation->diagnostics;
    for (uint32_t count = 1; spot.origin; count++) {
        const CobOrigin *origin = &file->origins.items[spot.origin - 1];
        spot = origin->spot;
        if (count >= MOST_NOTES && spot.origin)
            continue;
        if (origin->macro.length)
            diagnose_span(diagnostics, SEVERITY_NOTE, code, shown_span(spot),
                          "in the macro '%.*s', used here", SLICE_FORMAT(origin->macro));
        else
            diagnose_span(diagnostics, SEVERITY_NOTE, code, shown_span(spot), "in the file included here");
    }
}

bool cob_report(CobFile *file, Severity severity, const char *code, CobSpot spot, const char *format, ...)
{
    Diagnostics *diagnostics = &file->compilation->diagnostics;
    if (file->abandoned || file->reports[severity]++ >= MOST_REPORTS)
        return false;
    va_list arguments;
    va_start(arguments, format);
    diagnose_span_list(diagnostics, severity, code, shown_span(spot), format, arguments);
    va_end(arguments);
    note_chain(file, code, spot);
    if (file->reports[severity] == MOST_REPORTS) {
        file->abandoned = severity == SEVERITY_ERROR;
        diagnose(diagnostics, file->abandoned ? SEVERITY_ERROR : SEVERITY_NOTE,
                 file->abandoned ? "cob-limit" : code, spot.position,
                 "that is the limit of %d for one unit; the rest are not shown", MOST_REPORTS);
    }
    return false;
}

bool cob_may_nest(CobFile *file, uint32_t depth, CobSpot spot, const char *what)
{
    if (file->abandoned)
        return false;
    if (compilation_may_nest(file->compilation, depth, spot.position, what))
        return true;
    note_chain(file, "limit-nesting", spot);
    file->reports[SEVERITY_ERROR]++;
    file->abandoned = true;
    return false;
}
