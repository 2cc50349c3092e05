/* libFuzzer's entry points. --target=NAME picks the target. */
#include "tests/fuzz/command_targets.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

enum {
    /* Of processor time: libFuzzer's own timeout goes by the clock, and so fires on a busy machine. */
    SECONDS_FOR_ONE_INPUT = 10
};

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *output, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static const Target *target;

static void give_up(int signal_number)
{
    (void)signal_number;
    abort();
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    Slice name = SLICE("");
    for (int i = 1; i < *count; i++)
        if (slice_starts_with(slice_of((*arguments)[i]), SLICE("--target=")))
            name = slice_of((*arguments)[i] + strlen("--target="));
    target = target_named(targets, name);
    target = target ? target : target_named(command_targets, name);
    if (!target) {
        fputs("name a target with --target=NAME; tests/fuzz/fuzz.mk lists them\n", stderr);
        exit(2);
    }
    signal(SIGPROF, give_up);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = SECONDS_FOR_ONE_INPUT}, NULL);
    const char *broken = target_try(target, (Slice){(const char *)data, size});
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    if (broken) {
        fprintf(stderr, "broken promise: %s\n", broken);
        abort();
    }
    return 0;
}

static size_t below(unsigned *seed, size_t limit)
{
    return limit ? (size_t)rand_r(seed) % limit : 0;
}

static Slice replace(Heap *heap, Slice whole, Slice part, Slice replacement)
{
    Buffer result = {0};
    buffer_append(heap, &result, slice_between(whole.bytes, part.bytes));
    buffer_append(heap, &result, replacement);
    buffer_append(heap, &result, slice_between(part.bytes + part.length, whole.bytes + whole.length));
    return buffer_finish(heap, &result);
}

static Slice some_line(Slice text, unsigned *seed)
{
    size_t start = below(seed, text.length);
    size_t end = start;
    while (start && text.bytes[start - 1] != '\n')
        start--;
    while (end < text.length && text.bytes[end++] != '\n')
        continue;
    return (Slice){text.bytes + start, end - start};
}

/* Random bytes seldom leave a script that compiles. A number at some edge does. */
static Slice with_edge_number(Heap *heap, Slice text, unsigned *seed)
{
    static const char *const edges[] = {"0",       "1",        "-1",         "31",         "32",
                                        "255",     "512",      "1000",       "65536",      "999999",
                                        "1600000", "15000000", "1100000000", "2147483647", "-2147483647",
                                        "2000000", "3000000",  "9100000",    "1000000000", "-2147483648"};
    size_t start = below(seed, text.length);
    while (start < text.length && !ascii_is_digit(text.bytes[start]))
        start++;
    size_t end = start;
    while (start && ascii_is_digit(text.bytes[start - 1]))
        start--;
    while (end < text.length && ascii_is_digit(text.bytes[end]))
        end++;
    return replace(heap, text, (Slice){text.bytes + start, end - start},
                   slice_of(edges[below(seed, COUNT_OF(edges))]));
}

static Slice with_random_change(Heap *heap, Slice bytes, size_t growth)
{
    uint8_t *changed = heap_allocate(heap, bytes.length + growth + 1);
    memcpy(changed, bytes.bytes, bytes.length);
    return (Slice){(char *)changed, LLVMFuzzerMutate(changed, bytes.length, bytes.length + growth + 1)};
}

static BundleFile *some_file(const Bundle *bundle, unsigned *seed)
{
    return &bundle->files.items[target->focus != ANY_PART ? bundle->files.count - 1
                                                          : below(seed, bundle->files.count)];
}

static bool is_binary(const BundleFile *file)
{
    return target->focus == LAST_BYTES || slice_find(file->bytes, SLICE("\0"));
}

static size_t deliver(Heap *heap, Slice result, uint8_t *output, size_t room)
{
    size_t size = result.length < room ? result.length : room;
    memcpy(output, result.bytes, size);
    heap_destroy(heap);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Slice input = slice_copy(heap, (Slice){(const char *)data, size});
    Bundle bundle = bundle_parse(heap, input);
    BundleFile *file = bundle.files.count ? some_file(&bundle, &seed) : NULL;
    size_t way = below(&seed, file && is_binary(file) ? 2 : 8);
    bool changes_all = target->focus == ANY_PART;
    if (!file || (way == 2 && changes_all))
        return deliver(heap, with_random_change(heap, input, 64), data, room);
    if (way > 4 && changes_all)
        return deliver(heap, with_edge_number(heap, input, &seed), data, room);
    if (way == 7) {
        file->bytes = with_edge_number(heap, file->bytes, &seed);
    } else if (way == 3) {
        file->bytes = replace(heap, file->bytes, some_line(file->bytes, &seed), SLICE(""));
    } else if (way == 1 && is_binary(file) && file->bytes.length) {
        /* Most binary fields are small numbers, and the fields after one must stay in their places. */
        char *byte = (char *)file->bytes.bytes + below(&seed, file->bytes.length);
        *byte = (char)(below(&seed, 2) ? below(&seed, 16) : (size_t)*byte + below(&seed, 5) - 2);
    } else {
        file->bytes = with_random_change(heap, file->bytes, 256);
    }
    return deliver(heap, bundle_write(heap, &bundle), data, room);
}

/* Puts a line of one input into a file of another. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *output, size_t room, unsigned seed)
{
    if (target->focus == LAST_BYTES)
        return 0;
    Heap *heap = heap_create(NULL, NULL, 0);
    Bundle bundle = bundle_parse(heap, (Slice){(const char *)first, first_size});
    Bundle other = bundle_parse(heap, (Slice){(const char *)second, second_size});
    if (!bundle.files.count || !other.files.count)
        return deliver(heap, SLICE(""), output, room);
    BundleFile *file = some_file(&bundle, &seed);
    const BundleFile *donor = some_file(&other, &seed);
    if (tools_classify(donor->path, donor->bytes) != tools_classify(file->path, file->bytes))
        donor = file;
    Slice place = {some_line(file->bytes, &seed).bytes, 0};
    file->bytes = replace(heap, file->bytes, place, some_line(donor->bytes, &seed));
    return deliver(heap, bundle_write(heap, &bundle), output, room);
}
