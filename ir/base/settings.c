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
