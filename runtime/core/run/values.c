/* Values and text as they cross between a dialect, the host and another dialect. */
#include "ir/base/text/text.h"
#include "ir/code/arithmetic.h"
#include "runtime/core/runtime.h"

enum {
    LONGEST_SHOWN_VALUE = 4096
};

const char *model_encoding(const Model *model)
{
    const char *encoding = settings_find(model->settings, "encoding");
    return encoding ? encoding : model->prepared->encoding;
}

static bool is_ascii(Units text)
{
    uint16_t all = 0;
    for (size_t i = 0; i < text.length; i++)
        all |= text.units[i];
    return all < 0x80;
}

/* What to do with bytes that do not decode. Those that are let through are shown as \xNN. */
typedef enum Leniency {
    REFUSE_ANY,
    ALLOW_CUTS, /* a script cut a character in two; more than that means a wrong --encoding */
    ALLOW_ANY
} Leniency;

/* A cut leaves at most three bytes of one character, and a string has two ends. */
static bool is_only_cut(Heap *heap, Slice bytes, const char *encoding)
{
    Buffer unused = {0};
    uint32_t cuts = 0;
    uint32_t stray = 0;
    bool only_cut = true;
    while (only_cut) {
        size_t good = text_convert(heap, &unused, bytes, encoding, NULL);
        if (good == bytes.length)
            break;
        stray = good ? 1 : stray + 1;
        cuts += stray == 1;
        only_cut = cuts <= 2 && stray <= 3 && (stray == 1 || (bytes.bytes[good] & 0xC0) == 0x80);
        bytes = slice_after(bytes, good + 1);
    }
    VECTOR_FREE(heap, &unused);
    return only_cut;
}

#define ENCODING_ADVICE "name the scripts' encoding with --encoding, such as CP1251 or GBK"

static bool decode_bytes(Model *model, Slice bytes, Leniency leniency, Buffer *output)
{
    const char *encoding = model_encoding(model);
    const char *spelling = encoding ? encoding : "UTF-8";
    size_t decoded = text_convert(model->heap, output, bytes, encoding, NULL);
    if (decoded == bytes.length)
        return true;
    bool is_cut = is_only_cut(model->heap, bytes, encoding);
    if (leniency == REFUSE_ANY || (leniency == ALLOW_CUTS && !is_cut)) {
        vm_fail(model->vm, "text-encoding",
                "this text cannot be shown: its byte 0x%02X is not valid %s; " ENCODING_ADVICE,
                (unsigned char)bytes.bytes[decoded], spelling);
        return false;
    }
    if (leniency == ALLOW_CUTS)
        model_warn(
            model, "text-encoding",
            "this text holds part of a character, shown as \\xNN; if it is not in %s, " ENCODING_ADVICE,
            spelling);
    else if (!is_cut && !model->vm->task)
        model_warn(model, "text-encoding", "bytes that are not valid %s are shown as \\xNN; " ENCODING_ADVICE,
                   spelling);
    text_show(model->heap, output, slice_after(bytes, decoded), encoding);
    return true;
}

static bool text_to_utf8(Model *model, Value text, Leniency leniency, Buffer *output)
{
    Units units = value_units(text);
    vm_charge(model->vm, units.length / 2);
    if (value_kind(text) == VALUE_INTEGER) {
        buffer_format(model->heap, output, "%d", value_integer(text));
        return true;
    }
    if (!model->prepared->dialect->text_is_bytes || is_ascii(units)) {
        text_append_units(model->heap, output, units);
        return true;
    }
    Buffer bytes = {0};
    string_append_bytes(model->heap, &bytes, text);
    bool good = decode_bytes(model, buffer_slice(&bytes), leniency, output);
    VECTOR_FREE(model->heap, &bytes);
    return good;
}

bool model_text_to_utf8(Model *model, Value text, Buffer *output)
{
    return text_to_utf8(model, text, REFUSE_ANY, output);
}

Value model_text_from_utf8(Model *model, Slice text)
{
    if (!model->prepared->dialect->text_is_bytes)
        return string_from_utf8(model->heap, text);
    const char *encoding = model_encoding(model);
    if (!encoding)
        return string_from_bytes(model->heap, text);
    Buffer bytes = {0};
    bool whole = text_convert(model->heap, &bytes, text, NULL, encoding) == text.length;
    Value string =
        whole ? string_from_bytes(model->heap, buffer_slice(&bytes))
              : vm_fail(model->vm, "text-encoding", "the text '%.*s' cannot be written in %s (--encoding)",
                        SLICE_FORMAT(text), encoding);
    VECTOR_FREE(model->heap, &bytes);
    return string;
}

void model_print_utf8(Model *model, Slice text)
{
    enum {
        PRINTING_WORK = 50
    };
    const ModvmHost *callbacks = &model->runtime->host.callbacks;
    vm_charge(model->vm, PRINTING_WORK + text.length);
    HostVisit visit = runtime_leave_for_host(model->runtime, false);
    if (callbacks->print && text.length)
        callbacks->print(callbacks->user, text.bytes, text.length);
    runtime_return_from_host(model->runtime, visit);
}

bool model_print(Model *model, Value text)
{
    Buffer utf8 = {0};
    bool good = text_to_utf8(model, text, ALLOW_CUTS, &utf8);
    if (good)
        model_print_utf8(model, buffer_slice(&utf8));
    VECTOR_FREE(model->heap, &utf8);
    return good;
}

static void show_value(Model *model, Value value, Buffer *output)
{
    Heap *heap = model->heap;
    const Tuple *tuple = value_tuple(value);
    Units units = value_units(value);
    units.length = units.length < LONGEST_SHOWN_VALUE ? units.length : LONGEST_SHOWN_VALUE;
    if (tuple) {
        buffer_append(heap, output, SLICE("["));
        for (uint32_t i = 0; i < tuple->count && output->count < LONGEST_SHOWN_VALUE; i++) {
            buffer_append(heap, output, i ? SLICE(",") : SLICE(""));
            show_value(model, tuple->items[i], output);
        }
        buffer_append(heap, output, SLICE("]"));
    } else if (value_kind(value) == VALUE_INTEGER) {
        buffer_format(heap, output, "%d", value_integer(value));
    } else if (model->prepared->dialect->text_is_bytes) {
        char bytes[LONGEST_SHOWN_VALUE];
        for (size_t i = 0; i < units.length; i++)
            bytes[i] = (char)units.units[i];
        text_show(heap, output, (Slice){bytes, units.length}, model_encoding(model));
    } else {
        text_append_units(heap, output, units);
    }
}

const char *model_show(Model *model, Value value)
{
    Runtime *runtime = model->runtime;
    Buffer *output = &runtime->shown[runtime->shown_turn++ % COUNT_OF(runtime->shown)];
    output->count = 0;
    show_value(model, value, output);
    return buffer_finish(model->heap, output).bytes;
}

static bool convert_for_host(Model *model, Value value, Leniency leniency, Buffer *texts, ModvmValue *result)
{
    if (value_kind(value) <= VALUE_INTEGER) {
        number_to_host(value, result);
        return true;
    }
    uint32_t start = texts->count;
    if (value_tuple(value))
        buffer_append(model->heap, texts, slice_of(model_show(model, value)));
    else if (!text_to_utf8(model, value, leniency, texts))
        return false;
    *result = (ModvmValue){.kind = MODVM_TEXT, .length = texts->count - start};
    VECTOR_PUSH(model->heap, texts, '\0');
    return true;
}

bool value_to_host(Model *model, Value value, Buffer *texts, ModvmValue *result)
{
    return convert_for_host(model, value, ALLOW_CUTS, texts, result);
}

ModvmStatus value_hand_out(Model *model, Value value, ModvmValue *result)
{
    Buffer *text = &model->runtime->handed_out;
    text->count = 0;
    if (!convert_for_host(model, value, ALLOW_ANY, text, result)) {
        runtime_report_error(model->runtime, model, NULL);
        return MODVM_FAILED;
    }
    result->text = result->kind == MODVM_TEXT ? text->items : NULL;
    return MODVM_OK;
}

bool value_from_host_slowly(Model *model, const ModvmValue *given, Value *value)
{
    if (given->kind == MODVM_TEXT) {
        *value = model_text_from_utf8(model, (Slice){given->text, given->length});
        return *value != NO_VALUE;
    }
    if (given->kind == MODVM_FLOAT && !(given->real >= -0x1p31F && given->real < 0x1p31F)) {
        *value = vm_fail(model->vm, "usage", "%g is beyond a 32-bit whole number", given->real);
        return false;
    }
    if (given->kind == MODVM_FLOAT)
        *value =
            integer_value(ir_evaluate(IR_FLOAT_TO_INTEGER, (const int32_t[]){float_to_bits(given->real)}));
    else
        *value = NO_VALUE;
    return true;
}

bool value_translate(Model *from, Model *to, Value value, Value *result)
{
    for (const Tuple *tuple; (tuple = value_tuple(value));)
        value = tuple->count ? tuple->items[0] : NO_VALUE;
    if (value_kind(value) != VALUE_STRING ||
        from->prepared->dialect->text_is_bytes == to->prepared->dialect->text_is_bytes) {
        *result = value_retain(value);
        return true;
    }
    Buffer utf8 = {0};
    *result =
        model_text_to_utf8(from, value, &utf8) ? model_text_from_utf8(to, buffer_slice(&utf8)) : NO_VALUE;
    VECTOR_FREE(from->heap, &utf8);
    return *result != NO_VALUE;
}
