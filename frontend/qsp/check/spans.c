/* What a message underlines. The tree knows only where statements start, so the rest is found in the source
 * when there is something to report. */
#include "frontend/qsp/syntax.h"

enum {
    /* A long line may have many faults. */
    LONGEST_SEARCH = 1000
};

static Slice rest_of_line(const QspUnit *unit, Position position)
{
    Location location = sources_locate(&unit->compilation->module->sources, position);
    return location.line_text.bytes
               ? slice_cut(slice_after(location.line_text, location.offset), LONGEST_SEARCH)
               : SLICE("");
}

static bool ends_name(char byte)
{
    return qsp_is_delimiter((unsigned char)byte);
}

Span qsp_token_span(const QspUnit *unit, Position position)
{
    Slice text = rest_of_line(unit, position);
    if (!text.length)
        return (Span){position, NO_POSITION};
    char first = text.bytes[0];
    uint32_t length = 1;
    if (qsp_is_quote((unsigned char)first)) {
        for (bool open = true; length < text.length && (open || text.bytes[length] == first); length++)
            open ^= text.bytes[length] == first;
    } else if (first == '*' || !ends_name(first)) {
        while (length < text.length && !ends_name(text.bytes[length]))
            length++;
    }
    return (Span){position, position + length};
}

Span qsp_name_span(const QspUnit *unit, Position position, Units name)
{
    Slice text = rest_of_line(unit, position);
    Slice wanted = qsp_to_utf8(unit->heap, qsp_trim(name));
    for (uint32_t at = 1; wanted.length && at + wanted.length <= text.length; at++) {
        char before = text.bytes[at - 1];
        uint32_t end = at + (uint32_t)wanted.length;
        if ((qsp_is_quote((unsigned char)before) || before == '@') &&
            (end == text.length || ends_name(text.bytes[end])) &&
            slice_equal_caseless((Slice){text.bytes + at, wanted.length}, wanted))
            return (Span){position + at, position + end};
    }
    return qsp_token_span(unit, position);
}
