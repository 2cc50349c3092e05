/* The settings that the library itself reads, and the checking of all settings. */
#include "ir/base/text/text.h"
#include "runtime/core/objects.h"

#include <stdio.h>

enum {
    MEBIBYTE = 1 << 20
};

/* A whole number, with an optional K, M or G that multiplies it by a power of `thousand`. */
static bool parse_amount(const char *value, int64_t thousand, int64_t lowest, int64_t highest,
                         uint64_t *amount)
{
    Slice digits = slice_of(value);
    const char *suffix = digits.length ? strchr("kmg", ascii_lower(value[digits.length - 1])) : NULL;
    digits.length -= suffix != NULL;
    int64_t number;
    if (!slice_to_integer(digits, 0, highest, &number))
        return false;
    for (size_t power = suffix ? 4 - strlen(suffix) : 0; power; power--)
        if (__builtin_mul_overflow(number, thousand, &number))
            return false;
    *amount = (uint64_t)number;
    return number >= lowest && number <= highest;
}

static const char *check_size(const char *value)
{
    uint64_t size;
    return parse_amount(value, 1024, 1, INT64_MAX, &size) ? NULL
                                                          : "a number of bytes, such as 500K, 64M or 2G";
}

static const char *check_fuel(const char *value)
{
    uint64_t fuel;
    return parse_amount(value, 1000, 0, INT64_MAX, &fuel) ? NULL
                                                          : "a number such as 5000 or 20G, or 0 for no limit";
}

static const char *check_nesting(const char *value)
{
    uint64_t depth;
    return parse_amount(value, 1000, 1, GREATEST_NESTING, &depth) ? NULL : "a number from 1 to 1000";
}

static const char *check_call_depth(const char *value)
{
    uint64_t depth;
    return parse_amount(value, 1000, 1, 100000000, &depth) ? NULL : "a number from 1 to 100M";
}

static const char *check_seed(const char *value)
{
    int64_t seed;
    return slice_to_integer(slice_of(value), INT64_MIN, INT64_MAX, &seed) ? NULL : "a whole number";
}

static const char *check_level(const char *value)
{
    return strlen(value) == 1 && strchr("012", value[0]) ? NULL : "0, 1 or 2";
}

static const char *check_encoding(const char *value)
{
    return text_knows_encoding(value) ? NULL : "an encoding that iconv knows, such as CP1251, CP932 or GBK";
}

static const char *check_file_encoding(const char *value)
{
    char name[64];
    size_t length = strcspn(value, "=");
    snprintf(name, sizeof name, "%.*s", (int)length, value);
    return value[length] && text_knows_encoding(name) ? NULL
                                                      : "an encoding and a path, as in UTF-8=intro.txt";
}

static const char *check_dialect(const char *value)
{
    return dialect_named(slice_of(value)) ? NULL : "a dialect's name";
}

static const char *check_engine(const char *value)
{
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        if (frontend_engine((*dialect)->frontend, slice_of(value)))
            return NULL;
    return "an engine's name";
}

static const char *check_emit(const char *value)
{
    for (const Dialect *const *dialect = dialects; *dialect; dialect++)
        if ((*dialect)->frontend->emits && strcmp((*dialect)->frontend->emits, value) == 0)
            return NULL;
    return "a format that a game loads";
}

static void add_choice(Choices *choices, const char *name)
{
    size_t used = strlen(choices->text);
    if (name)
        snprintf(choices->text + used, sizeof choices->text - used, "%s%s", used ? ", " : "; choose from ",
                 name);
}

Choices option_choices(const char *option)
{
    Choices choices = {""};
    for (const Dialect *const *dialect = dialects; *dialect; dialect++) {
        const Frontend *frontend = (*dialect)->frontend;
        add_choice(&choices, strcmp(option, "dialect") == 0 ? frontend->name : NULL);
        add_choice(&choices, strcmp(option, "emit") == 0 ? frontend->emits : NULL);
        for (const char *const *engine = frontend->engines; engine && *engine; engine++)
            add_choice(&choices, strcmp(option, "engine") == 0 ? *engine : NULL);
    }
    return choices;
}

const Dialect *take_dialect(Slice *name)
{
    const char *colon = slice_find(*name, SLICE(":"));
    const Dialect *dialect = colon ? dialect_named(slice_between(name->bytes, colon)) : NULL;
    if (dialect)
        *name = slice_after(*name, (size_t)(colon - name->bytes) + 1);
    return dialect;
}

bool is_silenced(Settings settings, const char *code, const char *file)
{
    size_t length = strlen(code);
    const char *value;
    for (uint32_t cursor = 0; (value = settings_next(settings, "silence", &cursor));)
        if (strncmp(value, code, length) == 0 &&
            (!value[length] || (value[length] == ' ' && text_equal(value + length + 1, file))))
            return true;
    return false;
}

static bool is_qualified(Slice name)
{
    return take_dialect(&name) && name.length;
}

bool split_link(const char *link, Slice *left, Slice *right)
{
    for (const char *equals = link; (equals = strchr(equals, '=')); equals++) {
        *left = slice_between(link, equals);
        *right = slice_of(equals + 1);
        if (is_qualified(*right))
            return is_qualified(*left);
    }
    return false;
}

static const char *check_link(const char *value)
{
    Slice left;
    Slice right;
    return split_link(value, &left, &right) ? NULL : "two qualified names, as in DIALECT:NAME=DIALECT:NAME";
}

static const char *check_qualified(const char *value)
{
    return is_qualified(slice_of(value)) ? NULL : "a qualified name, as in DIALECT:NAME";
}

const Option common_options[] = {
    {"dialect", 0, OPTION_COMPILE, OPTION_TEXT, "NAME", "read named files as this dialect", check_dialect},
    {"engine", 0, OPTION_COMPILE, OPTION_TEXT, "NAME", "behave as this engine; give one for each dialect",
     check_engine},
    {"encoding", 0, OPTION_COMPILE, OPTION_TEXT, "NAME", "the encoding of text that declares none (UTF-8)",
     check_encoding},
    {"file-encoding", 0, OPTION_COMPILE, OPTION_TEXT, "NAME=PATH", "the encoding of one file",
     check_file_encoding},
    {"include", 'I', OPTION_COMPILE, OPTION_FOLDER, "FOLDER",
     "let scripts read this folder, and look for includes in it", NULL},
    {"emit", 0, OPTION_COMPILE, OPTION_TEXT, "FORMAT", "make the files that the game loads", check_emit},
    {"output", 0, OPTION_COMPILE, OPTION_TEXT, "FOLDER", "where emitted files will go", NULL},
    {"output-file", 0, OPTION_COMPILE, OPTION_TEXT, "FILE",
     "where the module, or the one emitted file, will go", NULL},
    {"strict", 0, OPTION_COMPILE, OPTION_SWITCH, NULL,
     "report faults that the game meets only on reaching them", NULL},
    {"silence", 0, OPTION_COMPILE, OPTION_TEXT, "CODE", "leave out the warnings that have this code", NULL},
    {"bind", 0, OPTION_COMPILE, OPTION_TEXT, "NAME", "compile a routine as a call to the outside",
     check_qualified},
    {"optimise", 'O', OPTION_RUN, OPTION_TEXT, "LEVEL",
     "0 switches the passes off, and 2 runs them on every routine that is called", check_level},
    {"debug", 'g', OPTION_COMPILE, OPTION_SWITCH, NULL,
     "keep the scripts' text in a module, for errors and traces", NULL},
    {"link", 0, OPTION_RUN, OPTION_TEXT, "A=B", "make two names one variable, or calls of A run B",
     check_link},
    {"observe", 0, OPTION_RUN, OPTION_SWITCH, NULL, "let a tool watch each command", NULL},
    {"count", 0, OPTION_RUN, OPTION_SWITCH, NULL, "count instructions as they run", NULL},
    {"keep-going", 0, OPTION_RUN, OPTION_SWITCH, NULL, "report an error, and go on as the game would", NULL},
    {"world", 0, OPTION_RUN, OPTION_FILE, "FILE", "the game's state at the start, as YAML", NULL},
    {"seed", 0, OPTION_RUN, OPTION_TEXT, "N", "seed the random generator (0)", check_seed},
    {"start", 0, OPTION_RUN, OPTION_TEXT, "NAME", "the location or event to start in", NULL},
    {"fuel", 0, OPTION_RUN, OPTION_TEXT, "N",
     "stop after N commands in all; 0 is no limit (1500M for each frame or request)", check_fuel},
    {"max-memory", 0, OPTION_RUN, OPTION_TEXT, "SIZE", "the memory of one VM (1G)", check_size},
    {"max-call-depth", 0, OPTION_RUN, OPTION_TEXT, "N", "how deep calls may nest (10000)", check_call_depth},
    {"max-file-size", 0, OPTION_COMPILE, OPTION_TEXT, "SIZE", "the size of one file (256M)", check_size},
    {"max-nesting", 0, OPTION_COMPILE, OPTION_TEXT, "N",
     "how deep blocks, expressions and macros may nest (256)", check_nesting},
    {"max-compile-memory", 0, OPTION_COMPILE, OPTION_TEXT, "SIZE",
     "the memory for compiling one program (2G)", check_size},
    {0}};

const Option *option_named(const char *name)
{
    const Option *option = option_among(common_options, name);
    for (const Dialect *const *dialect = dialects; !option && *dialect; dialect++)
        option = option_among((*dialect)->frontend->options, name);
    return option;
}

static void read_limit(const ModvmSetting *setting, Limits *limits)
{
    const struct {
        const char *name;
        int64_t thousand;
        uint64_t *limit;
    } amounts[] = {
        {"max-file-size", 1024, &limits->file_size},           {"max-nesting", 1000, &limits->nesting},
        {"max-call-depth", 1000, &limits->call_depth},         {"max-memory", 1024, &limits->memory},
        {"max-compile-memory", 1024, &limits->compile_memory}, {"fuel", 1000, &limits->fuel}};
    for (size_t i = 0; i < COUNT_OF(amounts); i++)
        if (strcmp(setting->name, amounts[i].name) == 0)
            parse_amount(setting->value, amounts[i].thousand, 0, INT64_MAX, amounts[i].limit);
}

ModvmStatus tools_check_settings(const ModvmHost *host, Limits *limits)
{
    *limits = (Limits){.file_size = (uint64_t)256 * MEBIBYTE,
                       .nesting = DEFAULT_NESTING,
                       .call_depth = 10000,
                       .memory = (uint64_t)1024 * MEBIBYTE,
                       .compile_memory = (uint64_t)2048 * MEBIBYTE,
                       .fuel = FUEL_FOR_EACH_TURN};
    for (uint32_t i = 0; host && i < host->setting_count; i++) {
        const ModvmSetting *setting = &host->settings[i];
        if (!setting->name || !setting->value)
            return host_refuse(host, MODVM_MISUSE, "usage", NULL, "a setting has a null name or value");
        const Option *option = option_named(setting->name);
        if (!option)
            return host_refuse(host, MODVM_MISUSE, "usage", NULL, "there is no setting '%s'", setting->name);
        const char *wanted = option->check ? option->check(setting->value) : NULL;
        if (wanted) {
            Choices choices = option_choices(setting->name);
            return host_refuse(host, MODVM_MISUSE, "usage", NULL, "--%s needs %s, not '%s'%s", setting->name,
                               wanted, setting->value, choices.text);
        }
        read_limit(setting, limits);
    }
    return MODVM_OK;
}
