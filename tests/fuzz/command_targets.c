#include "tests/fuzz/command_targets.h"

#include "ir/base/stored/bytes.h"
#include "runtime/cli/command.h"
#include "tests/support/files.h"
#include "tests/support/wrap.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SMALLEST_ENVELOPE = 28,
    CHECKSUM_SIZE = 8
};

/* fuzz.mk gives the command's main() this name. */
int command_main(int count, char **arguments);

/* Each peer answers at once. */
WRAP(bool, system_run_program, Heap *heap, const char *const *words, uint32_t seconds, ProgramRun *run)
{
    *run = (ProgramRun){
        .cpu_nanoseconds = seconds, .output = SLICE("1"), .errors = slice_copy(heap, slice_of(*words))};
    return true;
}

WRAP(SystemFunction, system_find_function, const char *library, const char *symbol, const char **problem)
{
    *problem = *library ? library : symbol;
    return NULL;
}

/* The length and the checksum are mended, so that damage reaches the code behind them. */
WRAP(const char *, envelope_open, Heap *heap, const Envelope *envelope, Slice file, Reader *body)
{
    if (file.length < SMALLEST_ENVELOPE)
        return real_envelope_open(heap, envelope, file, body);
    Writer writer = {.heap = heap};
    buffer_append(heap, &writer.buffer, (Slice){file.bytes, file.length - CHECKSUM_SIZE});
    Slice mended = envelope_end(&writer);
    const char *fault = real_envelope_open(heap, envelope, mended, body);
    /* A module goes on borrowing from the file itself. */
    if (!fault && body->data.length)
        body->data.bytes = file.bytes + (body->data.bytes - mended.bytes);
    return fault;
}

static void require(bool condition, const char *what)
{
    if (!condition) {
        perror(what);
        abort();
    }
}

typedef struct Visit {
    const char *root;
    int origin; /* the working folder before it */
} Visit;

/* A file whose path would lead out of the scratch folder is left out. */
static Visit enter_bundle(Heap *heap, const Bundle *bundle)
{
    Visit visit = {make_temporary_folder(heap), open(".", O_RDONLY)};
    require(visit.root && visit.origin >= 0 && chdir(visit.root) == 0, "a scratch folder");
    for (const char *const *name = WORDS("HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"); *name;
         name++)
        setenv(*name, visit.root, 1);
    require(write_whole_file(heap, "work/.keep", SLICE("")) && chdir("work") == 0, visit.root);
    VECTOR_EACH (const BundleFile, file, &bundle->files)
        if (!strstr(file->path, ".."))
            write_whole_file(heap, slice_format(heap, "./%s", file->path).bytes, file->bytes);
    return visit;
}

static void leave_bundle(Visit visit)
{
    require(fchdir(visit.origin) == 0, "the working folder");
    close(visit.origin);
    remove_tree(visit.root);
}

static const char *path_for(Heap *heap, const Bundle *bundle, const char *word)
{
    bool is_first = strcmp(word, FIRST_FILE) == 0;
    if (!is_first && strcmp(word, LAST_FILE) != 0)
        return word;
    const char *path =
        bundle->files.count ? bundle->files.items[is_first ? 0 : bundle->files.count - 1].path : "..";
    return slice_format(heap, "./%s", strstr(path, "..") ? "none" : path).bytes;
}

static int call_command(Heap *heap, const Bundle *bundle, const char *const *given, const char *input)
{
    bool only_compiles = strcmp(*given, "check") == 0 || strcmp(*given, "build") == 0;
    const char *const *lists[] = {WORDS("modvm"), given,
                                  WORDS("--max-compile-memory=64M", "--max-file-size=1M"),
                                  only_compiles ? WORDS("-j1") : WORDS("--fuel=200K", "--max-memory=16M")};
    VECTOR(char *) words = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const char *const *word = lists[i]; *word; word++)
            VECTOR_PUSH(heap, &words,
                        (char *)slice_copy(heap, slice_of(path_for(heap, bundle, *word))).bytes);
    VECTOR_PUSH(heap, &words, NULL);
    require(write_whole_file(heap, "../in", slice_of(input ? input : "")) && freopen("../in", "r", stdin),
            "the input");
    return command_main((int)words.count - 1, words.items);
}

CommandRun command_run(Heap *heap, const Bundle *bundle, CommandRun run)
{
    Visit visit = enter_bundle(heap, bundle);
    run.exit = call_command(heap, bundle, run.words, run.input);
    if (run.output_path)
        run.output = read_whole_file(heap, run.output_path);
    leave_bundle(visit);
    return run;
}

static void try_words(Playback *playback, const char *const *words)
{
    command_run(playback->heap, playback->bundle, (CommandRun){.words = words});
}

/* Each line of the last file is a word. They are only parsed, since they could name any file to write. */
static void try_arguments(Playback *playback)
{
    Heap *heap = playback->heap;
    if (!playback->bundle->files.count)
        return;
    VECTOR(char *) words = {0};
    char *text = (char *)slice_copy(heap, VECTOR_LAST(&playback->bundle->files).bytes).bytes;
    const char *name = strsep(&text, "\n");
    while (text)
        VECTOR_PUSH(heap, &words, strsep(&text, "\n"));
    Visit visit = enter_bundle(heap, playback->bundle);
    for (const Command *const *command = commands; *command; command++)
        if (words.count && strcmp((*command)->name, name) == 0)
            invocation_parse(&(Invocation){.heap = heap,
                                           .command = *command,
                                           .workspace = {.heap = heap, .access = access_new(heap, NULL)}},
                             (int)words.count, words.items);
    leave_bundle(visit);
}

static void try_settings(Playback *playback)
{
    try_words(playback, WORDS("check", "."));
}

static void try_test_file(Playback *playback)
{
    try_words(playback, WORDS("test", LAST_FILE));
}

static void try_baseline(Playback *playback)
{
    try_words(playback, WORDS("check", ".", "--baseline", LAST_FILE));
}

static void try_peers(Playback *playback)
{
    try_words(playback,
              WORDS("bench", FIRST_FILE, "--peers", LAST_FILE, "--json=figures.json", "--svg=chart.svg"));
}

static void try_figures(Playback *playback)
{
    try_words(playback, WORDS("bench", FIRST_FILE, "--compare", LAST_FILE, "--json=figures.json"));
}

static void try_old_module(Playback *playback)
{
    try_words(playback, WORDS("run", LAST_FILE, "--frames=3", "--save=again.snapshot"));
}

static void try_old_snapshot(Playback *playback)
{
    try_words(playback, WORDS("run", FIRST_FILE, "--load", LAST_FILE, "--frames=3", "--save=again.snapshot"));
}

/* The last file holds the bytes that a save spells in hexadecimal. */
static void try_saved_game(Playback *playback)
{
    Heap *heap = playback->heap;
    Bundle bundle = bundle_copy(heap, playback->bundle);
    Slice bytes = bundle.files.count ? VECTOR_LAST(&bundle.files).bytes : SLICE("");
    Buffer digits = {0};
    for (size_t i = 0; i < bytes.length; i++)
        buffer_format(heap, &digits, "%02x", (unsigned char)bytes.bytes[i]);
    VECTOR_PUSH(heap, &bundle.files, (BundleFile){"slot.sav", buffer_finish(heap, &digits)});
    command_run(heap, &bundle,
                (CommandRun){WORDS("play", FIRST_FILE), .input = "load slot.sav\n1\nsave again.sav\n2\n"});
}

/* A cache serves only the program and the folder that wrote it. So the last file is a mask, which flips bits
 * of the cache that a first build leaves. */
static void try_cache(Playback *playback)
{
    Heap *heap = playback->heap;
    const Bundle *bundle = playback->bundle;
    const char *const *words = WORDS("build", ".", "-o", "../built", "--cache", "../cache");
    Slice mask = bundle->files.count ? VECTOR_LAST(&bundle->files).bytes : SLICE("");
    Visit visit = enter_bundle(heap, bundle);
    call_command(heap, bundle, words, NULL);
    Slices paths = paths_matching(heap, "../cache/*");
    VECTOR_EACH (const Slice, path, &paths) {
        Slice cache = read_whole_file(heap, path->bytes);
        for (size_t i = 0; i < cache.length && i < mask.length; i++)
            ((unsigned char *)cache.bytes)[i] ^= (unsigned char)mask.bytes[i];
        write_whole_file(heap, path->bytes, cache);
    }
    call_command(heap, bundle, words, NULL);
    leave_bundle(visit);
}

const Target command_targets[] = {{"arguments", try_arguments, LAST_TEXT},
                                  {"settings", try_settings, LAST_TEXT},
                                  {"test-file", try_test_file, LAST_TEXT},
                                  {"baseline", try_baseline, LAST_TEXT},
                                  {"peers", try_peers, LAST_TEXT},
                                  {"figures", try_figures, LAST_TEXT},
                                  {"old-module", try_old_module, LAST_BYTES},
                                  {"old-snapshot", try_old_snapshot, LAST_BYTES},
                                  {"saved-game", try_saved_game, LAST_BYTES},
                                  {"cache", try_cache, LAST_BYTES},
                                  {0}};
