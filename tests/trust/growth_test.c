/* Memory grows in step with a script's length. Time is not tested here, as it varies from run to run. */
#include "tests/fuzz/playback.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum {
    SHORT = 100,
    TIMES_LONGER = 8
};

typedef struct Gauge {
    Playback playback; /* first, as the host's one user pointer must serve both */
    size_t total;      /* of all requests, so that copying the same thing again and again shows too */
} Gauge;

static void *allocate(void *user, void *block, size_t old_size, size_t new_size)
{
    (void)old_size;
    ((Gauge *)user)->total += new_size;
    if (new_size)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

/* Each ` in `piece` stands for the number of that repetition. */
static size_t bytes_to_build(const char *before, const char *piece, const char *after, int count)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Buffer text = {0};
    buffer_append(heap, &text, slice_of(before));
    for (int i = 0; i < count; i++) {
        for (const char *at = piece; *at; at++) {
            if (*at == '`')
                buffer_format(heap, &text, "%d", i);
            else
                VECTOR_PUSH(heap, &text, *at);
        }
    }
    buffer_append(heap, &text, slice_of(after));
    Bundle bundle = bundle_parse(heap, buffer_slice(&text));
    Gauge gauge = {.playback = *playback_new(heap, &bundle)};
    gauge.playback.host.user = &gauge;
    gauge.playback.host.allocate = allocate;
    ModvmProgram *program = playback_link(&gauge.playback, playback_compile(&gauge.playback));
    cr_assert_not_null(program, "%s", buffer_finish(heap, &gauge.playback.messages).bytes);
    modvm_program_free(program);
    heap_destroy(heap);
    return gauge.total;
}

Test(growth, memory_grows_in_step_with_the_script)
{
    static const char *const shapes[][3] = {
        {"@@ a.bos\nCreate(a) {\n", "if (a == `) a = 2;\n", "}\n"},
        {"@@ a.bos\n", "#define M` `\nstatic-var s`;\nF`() { s` = M`; }\n", ""},
        {"@@ a.erm\nZVSE2\n!?PI;\n", "!!if&v1=`;\n!!VRi^n`^:+1;\n!!en;\n", ""},
        {"@@ a.erm\nZVSE2\n", "!?FU(Step`);\n!!FU(Step0)&x1=`:P;\n", ""},
        {"@@ a.qsps\n# start\n", ":l`\nif v` = 1: jump 'l`'\n", "---\n"},
        {"@@ a.qsps\n", "# l`\nact 'a': gs 'l0', `\n---\n", ""},
        {"@@ a.wolf\n", "■回数付きループ [ 2 ]回\n■変数操作: V` += 1 + 0\n◇ループここまで◇◇\n", ""}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        size_t small = bytes_to_build(shapes[i][0], shapes[i][1], shapes[i][2], SHORT);
        size_t large = bytes_to_build(shapes[i][0], shapes[i][1], shapes[i][2], SHORT * TIMES_LONGER);
        /* Vectors double, so a fair result may be twice the ratio. */
        cr_expect(small < large && large < small * TIMES_LONGER * 2, "%s took %zu bytes, then %zu",
                  shapes[i][1], small, large);
    }
}
