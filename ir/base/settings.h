/* Options by name. They come from the command line, a mod's modvm.yaml or a host, all as text. */
#ifndef MODVM_IR_BASE_SETTINGS_H
#define MODVM_IR_BASE_SETTINGS_H

#include "ir/base/slice.h"

typedef struct Setting {
    const char *name, *value; /* a switch has the value "" */
} Setting;

typedef struct Settings {
    const Setting *items;
    uint32_t count;
} Settings;

/* The last value given under `name`, or NULL. */
const char *settings_find(Settings settings, const char *name);
/* Each value under `name` in order, then NULL. Start `cursor` at 0. */
const char *settings_next(Settings settings, const char *name, uint32_t *cursor);

typedef enum OptionUse {
    OPTION_COMPILE, /* read by a front end; what matters later must be recorded in the module */
    OPTION_RUN,     /* read by a game model */
    OPTION_REQUEST  /* `run` passes it, in command-line order, to the dialect's request hook */
} OptionUse;

typedef enum OptionValue {
    OPTION_SWITCH,
    OPTION_TEXT,
    OPTION_FILE,   /* a file that the user lets us read */
    OPTION_FOLDER, /* a folder that the user lets us read */
    OPTION_LIBRARY /* a folder that is also walked; its scripts reach grouping as libraries */
} OptionValue;

typedef struct Option {
    const char *name; /* "linear-scale", for --linear-scale */
    char letter;      /* 'D', for -D; or 0 */
    OptionUse use;
    OptionValue value;
    const char *placeholder, *help;
    /* Optional. Returns NULL for a good value, else what a good one looks like. */
    const char *(*check)(const char *value);
} Option;

/* Checks for a whole number from 0, and from 1. */
const char *check_count(const char *value);
const char *check_positive(const char *value);

/* The option of this name in a table that ends with one that has none; or NULL. The table may be NULL. */
const Option *option_among(const Option *table, const char *name);

static inline bool option_names_path(const Option *option)
{
    return option->value != OPTION_SWITCH && option->value != OPTION_TEXT;
}

typedef struct Limits {
    uint64_t file_size;      /* --max-file-size */
    uint64_t nesting;        /* --max-nesting: blocks, expressions, includes, macro expansion */
    uint64_t call_depth;     /* --max-call-depth */
    uint64_t memory;         /* --max-memory: of one VM */
    uint64_t compile_memory; /* --max-compile-memory: of one compilation or program */
    uint64_t fuel;           /* --fuel, for the whole run; or FUEL_FOR_EACH_TURN */
} Limits;

/* With no --fuel, each request, frame and day has fuel of its own. */
#define FUEL_FOR_EACH_TURN UINT64_MAX

enum {
    /* A level may take 1 KiB of C stack, over all the functions that recurse for it. */
    DEFAULT_NESTING = 256,
    GREATEST_NESTING = 1000
};

#endif
