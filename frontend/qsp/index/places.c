/* Where each unit of the parser's text stands in the file. */
#include "frontend/qsp/index/index.h"

QspPlaced qsp_place_source(Heap *heap, const Source *source, Span span)
{
    const char *start = source->text.bytes + (span.start - source->base);
    Units plain = qsp_from_utf8(heap, (Slice){start, span.end - span.start});
    uint16_t *units = HEAP_ARRAY(heap, uint16_t, 2 * plain.length + 1);
    Span *places = HEAP_ARRAY(heap, Span, 2 * plain.length + 1);
    size_t count = 0;
    Position position = span.start;
    for (size_t i = 0; i < plain.length; i++) {
        if (plain.units[i] == '\n' && !source->part && (i == 0 || plain.units[i - 1] != '\r')) {
            places[count] = (Span){position, position};
            units[count++] = '\r';
        }
        places[count] = (Span){position, position + qsp_utf8_length(plain.units[i])};
        position = places[count].end;
        units[count++] = plain.units[i];
    }
    return (QspPlaced){{units, count}, places};
}

static bool is_copy_of(uint16_t copy, uint16_t original)
{
    return copy == original || copy == qsp_upper(original) || (copy == ' ' && text_is_odd_blank(original));
}

QspPlaced qsp_place_copy(Heap *heap, Units copy, QspPlaced original)
{
    Span *places = HEAP_ARRAY(heap, Span, copy.length + 1);
    Position end = qsp_placed_span(original).end;
    for (size_t i = 0, from = 0; i < copy.length; i++, from++) {
        while (from < original.text.length && !is_copy_of(copy.units[i], original.text.units[from]))
            from++;
        places[i] = from < original.text.length ? original.places[from] : (Span){end, end};
        /* A quote stands for both of a doubled one. */
        bool ends_run =
            qsp_is_quote(copy.units[i]) && (i + 1 == copy.length || copy.units[i + 1] != copy.units[i]);
        while (ends_run && from + 1 < original.text.length && original.text.units[from + 1] == copy.units[i])
            places[i].end = original.places[++from].end;
    }
    return (QspPlaced){copy, places};
}
