/* C functions as routines, and routines as C functions, through libffi. */
#include "runtime/core/runtime.h"

#include <ffi.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_NATIVE_PARAMETERS = 16,
    NATIVE_WORK = 20
};

typedef struct Native {
    ffi_cif interface;
    char result;
    char parameters[MOST_NATIVE_PARAMETERS];
    ffi_type *types[MOST_NATIVE_PARAMETERS];
    uint32_t count;
    bool is_plain;          /* its signature is one of plain_signatures */
    ModvmFunction function; /* a binding's, or a closure's entry */
    const char *name;       /* of a binding's routine */
    Runtime *runtime;       /* of a closure, with its routine and room for a number as text */
    ModvmHandle routine;
    char digits[12];
} Native;

typedef union NativeValue {
    ffi_sarg widened; /* libffi returns an integer as a whole register */
    int32_t integer;
    float real;
    double wide_real;
    const char *text;
} NativeValue;

static ffi_type *type_for(char letter)
{
    switch (letter) {
    case 'i':
        return &ffi_type_sint32;
    case 'f':
        return &ffi_type_float;
    case 'd':
        return &ffi_type_double;
    default:
        return letter == 's' ? &ffi_type_pointer : NULL;
    }
}

/* The commonest are called directly, since libffi takes longer than all the rest of a call. */
static const char *const plain_signatures[] = {"i()", "i(i)", "i(ii)", "i(iii)", "i(iiii)"};

static int32_t call_plainly(const Native *native, const NativeValue *passed)
{
    typedef int32_t Int;
    ModvmFunction function = native->function;
    switch (native->count) {
    case 0:
        return ((Int(*)(void))function)();
    case 1:
        return ((Int(*)(Int))function)(passed[0].integer);
    case 2:
        return ((Int(*)(Int, Int))function)(passed[0].integer, passed[1].integer);
    case 3:
        return ((Int(*)(Int, Int, Int))function)(passed[0].integer, passed[1].integer, passed[2].integer);
    default:
        return ((Int(*)(Int, Int, Int, Int))function)(passed[0].integer, passed[1].integer, passed[2].integer,
                                                      passed[3].integer);
    }
}

static bool parse_signature(const char *signature, Native *native)
{
    ffi_type *result = signature[0] == 'v' ? &ffi_type_void : type_for(signature[0]);
    if (!result || signature[1] != '(')
        return false;
    native->result = signature[0];
    const char *letter = signature + 2;
    for (; type_for(*letter) && native->count < MOST_NATIVE_PARAMETERS; letter++) {
        native->types[native->count] = type_for(*letter);
        native->parameters[native->count++] = *letter;
    }
    native->is_plain =
        native->count < COUNT_OF(plain_signatures) && strcmp(signature, plain_signatures[native->count]) == 0;
    return strcmp(letter, ")") == 0 &&
           ffi_prep_cif(&native->interface, FFI_DEFAULT_ABI, native->count, result, native->types) == FFI_OK;
}

/* A host may ask on every frame, so each is made once. `subject` is a binding's Foreign or a closure's
 * handle. */
static Native *find_native(Runtime *runtime, uintptr_t subject, ModvmFunction function, const char *signature)
{
    Native parsed = {0};
    if (parse_signature(signature, &parsed)) {
        const uint64_t key[] = {subject, (uintptr_t)function, hash_bytes(signature, strlen(signature))};
        Native *native = MAP_OBJECT(runtime->heap, &runtime->natives, MAP_KEY(key), Native);
        if (!native->result)
            parse_signature(signature, native);
        return native;
    }
    RUNTIME_REFUSE(runtime, MODVM_MISUSE,
                   "'%s' is not a signature: give v, i, f, d or s, then up to %d of i, f, d and s in "
                   "brackets, as in i(is)",
                   signature, MOST_NATIVE_PARAMETERS);
    return NULL;
}

static int32_t truncate_real(double real)
{
    return real > -2147483649.0 && real < 2147483648.0 ? (int32_t)real : INT32_MIN;
}

/* A text is left in `texts`, with its offset in `integer`, since the buffer may yet move. */
static bool pass_argument(Model *model, char letter, Value value, Buffer *texts, NativeValue *passed)
{
    if (letter == 's') {
        passed->integer = (int32_t)texts->count;
        bool good = model_text_to_utf8(model, value, texts);
        VECTOR_PUSH(model->heap, texts, '\0');
        return good;
    }
    if (value_units(value).length || value_tuple(value)) {
        vm_fail(model->vm, "host-error", "the C function takes a number, and was given '%s'",
                model_show(model, value));
        return false;
    }
    if (letter == 'f')
        passed->real = (float)value_integer(value);
    else if (letter == 'd')
        passed->wide_real = value_integer(value);
    return true;
}

static Value take_result(Model *model, char letter, const NativeValue *result)
{
    switch (letter) {
    case 'i':
        return integer_value((int32_t)result->widened);
    case 'f':
        return integer_value(truncate_real(result->real));
    case 'd':
        return integer_value(truncate_real(result->wide_real));
    case 's':
        return model_text_from_utf8(model, slice_of(result->text ? result->text : ""));
    default:
        return NO_VALUE;
    }
}

static void call_through_libffi(Native *native, NativeValue *passed, const Buffer *texts, NativeValue *result)
{
    void *addresses[MOST_NATIVE_PARAMETERS];
    for (uint32_t i = 0; i < native->count; i++) {
        addresses[i] = &passed[i];
        if (native->parameters[i] == 's')
            passed[i].text = texts->items + passed[i].integer;
    }
    ffi_call(&native->interface, native->function, result, addresses);
}

static Value call_native(void *binding, Model *model, const Value *arguments, uint32_t count)
{
    Native *native = binding;
    NativeValue passed[MOST_NATIVE_PARAMETERS];
    Buffer texts = {0};
    bool good = true;
    for (uint32_t i = 0; good && i < native->count; i++) {
        Value value = i < count ? arguments[i] : NO_VALUE;
        passed[i].integer = value_integer(value);
        if (UNLIKELY(native->parameters[i] != 'i' || value_kind(value) > VALUE_INTEGER))
            good = pass_argument(model, native->parameters[i], value, &texts, &passed[i]);
    }
    Value value = NO_VALUE;
    if (good && model_publish(model)) {
        NativeValue result = {0};
        vm_charge(model->vm, NATIVE_WORK);
        HostVisit visit = runtime_leave_for_host(model->runtime, true);
        if (native->is_plain)
            result.widened = call_plainly(native, passed);
        else
            call_through_libffi(native, passed, &texts, &result);
        runtime_return_from_host(model->runtime, visit);
        if (model->vm->signal == SIGNAL_NONE &&
            (VECTOR_LAST(&model->runtime->activations).reply == REPLY_NONE ||
             model_drop_reply(model, native->name)))
            value = take_result(model, native->result, &result);
    }
    VECTOR_FREE(model->heap, &texts);
    return value;
}

typedef struct Binding {
    const char *name, *signature;
    ModvmFunction function;
    ModvmHandle routine;
} Binding;

static ModvmStatus bind_function(Runtime *runtime, void *context)
{
    const Binding *binding = context;
    Foreign *foreign = runtime_foreign(runtime, slice_of(binding->name));
    if (!foreign || !binding->function)
        return RUNTIME_REFUSE(runtime, MODVM_MISUSE, "%s",
                              foreign ? "the function is null" : runtime->vm->error.items);
    Native *native = find_native(runtime, (uintptr_t)foreign, binding->function, binding->signature);
    if (!native)
        return MODVM_MISUSE;
    native->function = binding->function;
    native->name = foreign->name;
    foreign->call = call_native;
    foreign->binding = native;
    return MODVM_OK;
}

ModvmStatus modvm_bind(ModvmVm *vm, const char *routine, ModvmFunction function, const char *signature)
{
    return runtime_enter(vm, bind_function,
                         &(Binding){.name = routine, .signature = signature, .function = function});
}

static ModvmValue receive_argument(char letter, const void *address)
{
    if (letter == 's')
        return modvm_text(*(const char *const *)address);
    if (letter == 'i')
        return modvm_integer(*(const int32_t *)address);
    return modvm_integer(truncate_real(letter == 'f' ? *(const float *)address : *(const double *)address));
}

/* A C function cannot be resumed, so what would pause the VM fails the call. */
static ModvmValue call_to_end(const Native *native, const ModvmValue *arguments)
{
    ModvmValue value = {.kind = MODVM_NOTHING};
    ModvmStatus status = modvm_call(native->runtime, native->routine, arguments, native->count);
    if (status == MODVM_OK)
        modvm_result(native->runtime, 0, &value);
    if (status == MODVM_OUT_OF_FUEL || status == MODVM_INTERRUPTED || status == MODVM_PENDING) {
        tools_report_pause(native->runtime);
        modvm_cancel(native->runtime);
    }
    return value;
}

static const char *text_for(Native *native, ModvmValue value)
{
    if (value.kind != MODVM_INTEGER)
        return value.text ? value.text : "";
    snprintf(native->digits, sizeof native->digits, "%" PRId32, value.integer);
    return native->digits;
}

static void run_closure(ffi_cif *interface, void *result, void **addresses, void *context)
{
    Native *native = context;
    ModvmValue arguments[MOST_NATIVE_PARAMETERS];
    for (uint32_t i = 0; i < interface->nargs; i++)
        arguments[i] = receive_argument(native->parameters[i], addresses[i]);
    ModvmValue value = call_to_end(native, arguments);
    if (native->result == 'i')
        *(ffi_sarg *)result = value.integer;
    else if (native->result == 'f')
        *(float *)result = (float)value.integer;
    else if (native->result == 'd')
        *(double *)result = value.integer;
    else if (native->result == 's')
        *(const char **)result = text_for(native, value);
}

static ModvmStatus make_closure(Runtime *runtime, void *context)
{
    Binding *binding = context;
    if (binding->routine >= runtime->targets.count)
        return RUNTIME_REFUSE(runtime, MODVM_MISUSE, "%u is not a routine's handle", binding->routine);
    Native *native = find_native(runtime, binding->routine, NULL, binding->signature);
    if (!native)
        return MODVM_MISUSE;
    binding->function = native->function;
    if (native->function)
        return MODVM_OK;
    native->runtime = runtime;
    native->routine = binding->routine;
    VECTOR_RESERVE(runtime->heap, &runtime->finalisers, (size_t)runtime->finalisers.count + 1);
    void *entry;
    ffi_closure *closure = ffi_closure_alloc(sizeof *closure, &entry);
    if (closure)
        VECTOR_PUSH(runtime->heap, &runtime->finalisers, (Finaliser){ffi_closure_free, closure});
    if (!closure || ffi_prep_closure_loc(closure, &native->interface, run_closure, native, entry) != FFI_OK)
        return RUNTIME_REFUSE(runtime, MODVM_FAILED, "this system cannot make a C function at run time");
    memcpy(&native->function, &entry, sizeof entry);
    binding->function = native->function;
    return MODVM_OK;
}

ModvmStatus modvm_function(ModvmVm *vm, ModvmHandle routine, const char *signature, ModvmFunction *function)
{
    Binding binding = {.signature = signature, .routine = routine};
    ModvmStatus status = runtime_enter(vm, make_closure, &binding);
    *function = binding.function;
    return status;
}
