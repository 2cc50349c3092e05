/* "Name(1, -2)", as --call and --fire take it in every dialect. */
#include "runtime/names.h"

bool call_read(Model *model, Slice text, bool (*knows)(Model *model, Slice name, void *found), void *found,
               CallText *call)
{
    *call = (CallText){.name = text, .is_closed = true};
    if (knows(model, text, found))
        return true;
    call->is_closed = slice_ends_with(text, SLICE(")"));
    while (call->name.length-- > 0) {
        if (text.bytes[call->name.length] != '(' || !knows(model, call->name, found))
            continue;
        text.length -= call->is_closed;
        call->arguments = slice_trim(slice_after(text, call->name.length + 1));
        return true;
    }
    return false;
}

Slice call_take_text(CallText *call)
{
    Slice list = call->arguments;
    const char *end = list.bytes + list.length;
    const char *close =
        slice_starts_with(list, SLICE("\"")) ? slice_find(slice_after(list, 1), SLICE("\"")) : NULL;
    const char *comma = slice_find(close ? slice_between(close, end) : list, SLICE(","));
    call->arguments = slice_trim(slice_between(comma ? comma + 1 : end, end));
    return close ? slice_between(list.bytes + 1, close)
                 : slice_trim(slice_between(list.bytes, comma ? comma : end));
}

bool call_take_number(CallText *call, int64_t highest, int32_t *number)
{
    CallText after = *call;
    int64_t wide;
    if (!call->arguments.length || call->arguments.bytes[0] == '"' ||
        !slice_to_integer(call_take_text(&after), INT32_MIN, highest, &wide))
        return false;
    *number = (int32_t)(uint32_t)wide;
    *call = after;
    return true;
}
