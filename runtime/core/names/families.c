/* Matching a name against a dialect's families. */
#include "runtime/core/runtime.h"

typedef struct Matcher {
    NamePart *parts;
    const char *end;
    bool caseless;
} Matcher;

static const char *match(const Matcher *matcher, const char *pattern, const char *at, uint32_t part);

/* Each of these gives where its match ends, or NULL. */
static const char *match_letters(const Matcher *matcher, Slice letters, const char *at)
{
    Slice text = {at, letters.length};
    bool fits = letters.length <= (size_t)(matcher->end - at) &&
                (matcher->caseless ? slice_equal_caseless(text, letters) : slice_equal(text, letters));
    return fits ? at + letters.length : NULL;
}

static const char *match_number(const Matcher *matcher, const char *rest, const char *at, uint32_t part)
{
    const char *end = at + (at < matcher->end && (*at == '-' || *at == '+'));
    while (end < matcher->end && ascii_is_digit(*end))
        end++;
    int64_t number;
    if (!slice_to_integer(slice_between(at, end), INT32_MIN, INT32_MAX, &number))
        return NULL;
    matcher->parts[part] = (NamePart){slice_between(at, end), (int32_t)number, true};
    return match(matcher, rest, end, part + 1);
}

static const char *match_text(const Matcher *matcher, const char *rest, const char *at, uint32_t part)
{
    const char *found = NULL;
    for (const char *end = *rest ? at : matcher->end; !found && end <= matcher->end; end++) {
        matcher->parts[part] = (NamePart){.text = slice_between(at, end)};
        found = match(matcher, rest, end, part + 1);
    }
    return found;
}

static const char *match_choice(const Matcher *matcher, const char *list, const char *at, uint32_t part)
{
    const char *rest = strchr(list, '}') + 1;
    const char *found = NULL;
    for (int32_t number = 0; !found && list < rest; number++) {
        Slice word = {list, strcspn(list, "|}")};
        const char *end = match_letters(matcher, word, at);
        matcher->parts[part] = (NamePart){word, number, true};
        found = end ? match(matcher, rest, end, part + 1) : NULL;
        list += word.length + 1;
    }
    return found;
}

/* What fits it is never given back: with "<#.>*.*", "12.x" is not the "x" of a "12". */
static const char *match_optional(const Matcher *matcher, const char *pattern, const char *at, uint32_t part)
{
    const char *end = match(matcher, pattern, at, part);
    for (; *pattern != '>'; pattern++) {
        bool is_wildcard = strchr("#*{", *pattern) != NULL;
        if (is_wildcard && !end)
            matcher->parts[part] = (NamePart){0};
        part += is_wildcard;
    }
    return match(matcher, pattern + 1, end ? end : at, part);
}

static const char *match(const Matcher *matcher, const char *pattern, const char *at, uint32_t part)
{
    for (; at; pattern++) {
        switch (*pattern) {
        case '\0':
            return at == matcher->end ? at : NULL;
        case '>':
            return at;
        case '<':
            return match_optional(matcher, pattern + 1, at, part);
        case '#':
            return match_number(matcher, pattern + 1, at, part);
        case '*':
            return match_text(matcher, pattern + 1, at, part);
        case '{':
            return match_choice(matcher, pattern + 1, at, part);
        case ' ':
            while (at < matcher->end && (*at == ' ' || *at == '\t'))
                at++;
            break;
        default:
            pattern += *pattern == '\\';
            at = match_letters(matcher, (Slice){pattern, 1}, at);
        }
    }
    return NULL;
}

static bool is_in_range(Name *name)
{
    for (uint32_t i = 0; i < MOST_NAME_PARTS; i++) {
        NameRange range = name->family->ranges[i];
        NamePart part = name->parts[i];
        if (!range.stride || !part.is_number)
            continue;
        if (part.number < range.lowest || part.number > range.highest)
            return false;
        name->item += (part.number - range.lowest) * range.stride;
    }
    return true;
}

/* Goes on to the next family that the text fits. `name` starts zeroed. */
static bool match_next(Model *model, Slice text, Name *name)
{
    const Names *names = model->prepared->dialect->names;
    Slice bare = names->loose ? slice_trim(text) : text;
    Matcher matcher = {name->parts, bare.bytes + bare.length, names->loose};
    for (const Family *family = name->family ? name->family + 1 : names->families; family->pattern;
         family++) {
        *name = (Name){.family = family, .text = text};
        if ((names->match ? names->match(model, name)
                          : match(&matcher, family->pattern, bare.bytes, 0) != NULL) &&
            is_in_range(name))
            return true;
    }
    return false;
}

bool name_find(Model *model, const Name *name, Place *place)
{
    *place = (Place){.family = name->family, .type = name->family->type};
    if (name->family->find)
        return name->family->find(model, name, place);
    place->owner = name->parts[0].number;
    place->item = name->parts[1].number;
    place->part = name->parts[2].number;
    return true;
}

bool names_find(Model *model, Slice text, Place *place)
{
    for (Name name = {0}; model->vm->signal != SIGNAL_FAIL && match_next(model, text, &name);)
        if (name_find(model, &name, place))
            return true;
    return false;
}

bool names_is_used(Model *model, Slice text, Suggestion *nearest)
{
    Name name = {0};
    return !match_next(model, text, &name) || !name.family->is_used ||
           name.family->is_used(model, &name, nearest);
}
