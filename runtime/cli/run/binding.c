/* --bind NAME=LIBRARY:SYMBOL:SIGNATURE */
#include "runtime/cli/run/session.h"

typedef struct Binding {
    Slice routine, library, symbol, signature;
} Binding;

/* Takes what follows the last colon off `text`; empty if there is none. */
static Slice take_last_field(Slice *text)
{
    size_t start = text->length;
    while (start && text->bytes[start - 1] != ':')
        start--;
    Slice field = slice_after(*text, start ? start : text->length);
    text->length = start ? start - 1 : 0;
    return field;
}

/* From the right, since a library's path may hold a colon. */
static Binding parse_binding(const char *text)
{
    size_t equals = strcspn(text, "=");
    Binding binding = {.routine = {text, equals},
                       .library = slice_of(text + equals + (text[equals] != '\0'))};
    binding.signature = take_last_field(&binding.library);
    binding.symbol = take_last_field(&binding.library);
    return binding;
}

const char *binding_check(const char *text)
{
    Binding binding = parse_binding(text);
    bool whole =
        binding.routine.length && binding.library.length && binding.symbol.length && binding.signature.length;
    return whole ? NULL : "NAME=LIBRARY:SYMBOL:SIGNATURE, such as 'DIALECT:abs=libc.so.6:abs:i(i)'";
}

const char *binding_routine(Heap *heap, const char *text)
{
    return slice_copy(heap, parse_binding(text).routine).bytes;
}

ModvmStatus binding_apply(Heap *heap, ModvmVm *vm, const char *text)
{
    Binding binding = parse_binding(text);
    const char *routine = slice_copy(heap, binding.routine).bytes;
    const char *problem = NULL;
    SystemFunction function = system_find_function(slice_copy(heap, binding.library).bytes,
                                                   slice_copy(heap, binding.symbol).bytes, &problem);
    if (!function) {
        display_error("cannot bind '%s': %s", routine, problem);
        return MODVM_MISUSE;
    }
    return modvm_bind(vm, routine, function, binding.signature.bytes);
}
