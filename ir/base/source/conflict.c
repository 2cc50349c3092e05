#include "ir/base/source/conflict.h"

/* What follows `start` on the next line that begins with it, and moves `rest` past that. NULL bytes if there
 * is none. */
static Slice next_line(Slice text, Slice *rest, Slice start)
{
    for (const char *at; (at = slice_find(*rest, start));) {
        *rest = slice_between(at + start.length, text.bytes + text.length);
        if (at != text.bytes && at[-1] != '\n')
            continue;
        const char *end = slice_find(*rest, SLICE("\n"));
        return end ? slice_between(rest->bytes, end) : *rest;
    }
    return (Slice){0};
}

/* git names a branch or a commit after the sign. A banner such as ">>>>>>> Title <<<<<<<" is no mark. */
static const char *find_mark(Slice text, Slice sign)
{
    Slice rest = text;
    for (Slice label; (label = next_line(text, &rest, sign)).bytes;)
        if (!slice_find(label, SLICE("<<")) && !slice_find(label, SLICE(">>")))
            return label.bytes - sign.length;
    return NULL;
}

static bool has_divider(Slice text)
{
    Slice rest = text;
    for (Slice more; (more = next_line(text, &rest, SLICE("======="))).bytes;)
        if (!slice_trim(more).length)
            return true;
    return false;
}

/* People rule off comments with such signs too, so one mark alone counts only in git's own words. */
const char *conflict_find(Slice text)
{
    const char *opening = find_mark(text, SLICE("<<<<<<< "));
    Slice rest = opening ? slice_between(opening, text.bytes + text.length) : text;
    const char *closing = find_mark(rest, SLICE(">>>>>>> "));
    if (opening)
        return closing || has_divider(rest) || slice_starts_with(rest, SLICE("<<<<<<< HEAD")) ? opening
                                                                                              : NULL;
    return closing && has_divider(slice_between(text.bytes, closing)) ? closing : NULL;
}

bool conflict_report(const Source *source, Diagnostics *diagnostics)
{
    const char *mark = conflict_find(source->text);
    if (mark)
        diagnose(
            diagnostics, SEVERITY_ERROR, "merge-conflict", source_position(source, mark),
            "this is git's mark of a merge conflict; keep one side of each conflict, and delete the marks");
    return mark != NULL;
}
