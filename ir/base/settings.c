#include "ir/base/settings.h"

const char *settings_next(Settings settings, const char *name, uint32_t *cursor)
{
    while (*cursor < settings.count) {
        const Setting *setting = &settings.items[(*cursor)++];
        if (strcmp(setting->name, name) == 0)
            return setting->value;
    }
    return NULL;
}

const char *settings_find(Settings settings, const char *name)
{
    for (uint32_t i = settings.count; i-- > 0;)
        if (strcmp(settings.items[i].name, name) == 0)
            return settings.items[i].value;
    return NULL;
}

const Option *option_among(const Option *table, const char *name)
{
    for (; table && table->name; table++)
        if (strcmp(table->name, name) == 0)
            return table;
    return NULL;
}

const char *check_count(const char *value)
{
    int64_t count;
    return slice_to_integer(slice_of(value), 0, INT32_MAX, &count) ? NULL : "a whole number, 0 or more";
}

const char *check_positive(const char *value)
{
    int64_t count;
    return slice_to_integer(slice_of(value), 1, INT32_MAX, &count) ? NULL : "a whole number, 1 or more";
}
