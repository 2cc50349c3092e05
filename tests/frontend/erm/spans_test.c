#include "frontend/erm/read/tokens.h"

#include <criterion/criterion.h>

Test(erm_spans, a_message_covers_what_starts_at_its_position)
{
    /* A text, then the part of its start that is underlined. */
    static const char *const cases[][2] = {{"!!ZZ:A;", "!!ZZ"},
                                           {"!! in a comment", "!!"},
                                           {"(gold:y):S1;", "(gold:y)"},
                                           {"Q?y1;", "Q"},
                                           {"v20000;", "v20000"},
                                           {"?y-1/2;", "?y-1"},
                                           {"d+z(text)/2;", "d+z(text)"},
                                           {"<>i^a%(b)^;", "<>i^a%(b)^"},
                                           {"-5/1;", "-5"},
                                           {"$grain$;", "$grain$"},
                                           {"^never closed;\n!!VRv1:S1;", "^never closed;"},
                                           {"(open;\n", "(open"}};
    Heap *heap = heap_create(NULL, NULL, 0);
    Sources sources = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Source *source = sources_add(heap, &sources, "a.erm", NULL, slice_of(cases[i][0]));
        Span span = erm_span_at(&sources, source->base);
        cr_expect_eq(span.start, source->base);
        cr_expect_eq(span.end - span.start, strlen(cases[i][1]), "in %s", cases[i][0]);
    }
    heap_destroy(heap);
}
