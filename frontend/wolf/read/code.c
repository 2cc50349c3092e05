/* Event code: [code][numbers,strings]<depth>(1,2)("a","b"), and for a route (flags,[step,1],[step]). */
#include "frontend/wolf/index/index.h"

typedef struct CodeLine {
    WolfProject *project;
    const char *at, *end;
} CodeLine;

static bool take(CodeLine *line, char byte)
{
    if (line->at == line->end || *line->at != byte)
        return false;
    line->at++;
    return true;
}

static bool take_number(CodeLine *line, int32_t *number)
{
    bool negative = take(line, '-');
    const char *start = line->at;
    const char *at = start;
    int64_t value = 0;
    for (; at < line->end && ascii_is_digit(*at) && value <= UINT32_MAX; at++)
        value = value * 10 + (*at - '0');
    line->at = at;
    *number = (int32_t)(uint32_t)(negative ? -value : value);
    return line->at > start && value <= (negative ? -(int64_t)INT32_MIN : (int64_t)UINT32_MAX);
}

static bool take_count(CodeLine *line, uint8_t *count)
{
    int32_t number;
    bool taken = take_number(line, &number) && number >= 0 && number <= UINT8_MAX;
    *count = (uint8_t)number;
    return taken;
}

static Slice unescape(WolfProject *project, Slice text)
{
    if (!text.length || !memchr(text.bytes, '<', text.length))
        return text;
    char *result = HEAP_ARRAY(project->heap, char, text.length + 1);
    Slice original = text;
    size_t length = 0;
    while (text.length) {
        bool line_break = slice_starts_with(text, SLICE("<\\n>"));
        bool quote = slice_starts_with(text, SLICE("<dqrt>"));
        result[length++] = (char)(line_break ? '\n' : quote ? '"' : text.bytes[0]);
        text = slice_after(text, line_break ? 4 : quote ? 6 : 1);
    }
    return wolf_note_copy(project, (Slice){result, length}, original);
}

/* Older editors leave quotes inside a string as they are, so one ends only before a comma or at the end. */
static bool take_string(CodeLine *line, bool last, Slice *text)
{
    if (!take(line, '"'))
        return false;
    Slice rest = slice_between(line->at, line->end);
    const char *end = slice_find(rest, last ? SLICE("\")") : SLICE("\",\""));
    if (last && slice_ends_with(rest, SLICE("\")")))
        end = line->end - 2;
    if (!end)
        return false;
    *text = unescape(line->project, slice_between(line->at, end));
    line->at = end + 1;
    return true;
}

static bool take_route(CodeLine *line, WolfCommand *command)
{
    WolfRoute route = {0};
    if (!take_number(line, &route.flags))
        return false;
    while (take(line, ',')) {
        WolfStep step = {0};
        if (!take(line, '[') || !take_number(line, &step.code))
            return false;
        for (size_t count = 0; take(line, ','); count++) {
            int32_t number;
            if (!take_number(line, &number))
                return false;
            if (count < COUNT_OF(step.numbers))
                step.numbers[count] = number;
        }
        if (!take(line, ']'))
            return false;
        VECTOR_PUSH(line->project->heap, &route.steps, step);
    }
    command->route = wolf_add_route(line->project, route);
    return take(line, ')');
}

static bool take_command(CodeLine *line, WolfCommand *command)
{
    Heap *heap = line->project->heap;
    int32_t depth;
    if (!take(line, '[') || !take_number(line, &command->code) || !take(line, ']') || !take(line, '[') ||
        !take_count(line, &command->number_count) || !take(line, ',') ||
        !take_count(line, &command->string_count) || !take(line, ']') || !take(line, '<') ||
        !take_number(line, &depth) || !take(line, '>') || !take(line, '('))
        return false;
    if (command->number_count)
        command->numbers = HEAP_ARRAY(heap, int32_t, command->number_count);
    for (uint32_t i = 0; i < command->number_count; i++)
        if ((i && !take(line, ',')) || !take_number(line, &command->numbers[i]))
            return false;
    if (!take(line, ')') || !take(line, '('))
        return false;
    if (command->string_count)
        command->strings = HEAP_ARRAY(heap, Slice, command->string_count);
    for (uint32_t i = 0; i < command->string_count; i++)
        if ((i && !take(line, ',')) ||
            !take_string(line, i + 1 == command->string_count, &command->strings[i]))
            return false;
    return take(line, ')') && (!take(line, '(') || take_route(line, command)) && line->at == line->end;
}

void wolf_read_code(WolfProject *project, WolfScript *script, Slice *text)
{
    Position start = source_position(script->source, text->bytes);
    for (Slice line; wolf_next_line(text, &line);) {
        line = text_trim(line);
        if (slice_equal(line, SLICE(WOLF_CODE_END)))
            return;
        if (!line.length)
            continue;
        CodeLine code = {project, line.bytes, line.bytes + line.length};
        WolfCommand command = {.position = source_position(script->source, line.bytes),
                               .end = source_span(script->source, line).end};
        script->has_code = true;
        if (take_command(&code, &command)) {
            wolf_settle_code(&command);
            VECTOR_PUSH(project->heap, &script->commands, command);
            continue;
        }
        script->faulty = true;
        diagnose_span(&project->compilation->diagnostics, SEVERITY_ERROR, "wolf-code",
                      source_span(script->source, slice_between(code.at, code.end)),
                      "this event code cannot be read from here on; a line looks like "
                      "'[121][4,0]<0>(1600010,5,0,0)()'");
    }
    script->faulty = true;
    wolf_report(project, SEVERITY_ERROR, "wolf-code", start, "this event code has no " WOLF_CODE_END " line");
}
