/* Conversion, comparison and arithmetic where types are known only at run time. Tuples nest no deeper than
 * DEEPEST_TUPLE, which bounds the recursion here. */
#include "runtime/qsp/model/model.h"

#include "ir/code/arithmetic.h"

enum {
    /* Tuples share their parts, so a small one in memory can take long to walk. */
    LARGEST_TUPLE = 1 << 24,
    GREATEST_OVERDRAFT = 1 << 29,
    LONGEST_NUMBER = 11,
    WORK_OF_A_NEW_VALUE = 8
};

static const Tuple empty_tuple = {.depth = 1};

static Value empty_tuple_value(void)
{
    return (uintptr_t)&empty_tuple | VALUE_TUPLE << 1;
}

const Tuple *qsp_items(Value value)
{
    const Tuple *tuple = value_tuple(value);
    return tuple ? tuple : &empty_tuple;
}

static bool is_number(Value value)
{
    return value_kind(value) == VALUE_INTEGER;
}

static Value refuse_large_tuple(Model *model)
{
    return vm_fail(model->vm, "limit-tuple", "a tuple is past the limit of %d items in all, or of %d levels",
                   LARGEST_TUPLE, DEEPEST_TUPLE);
}

Value qsp_make_tuple(Model *model, const Value *items, size_t count)
{
    if (!count)
        return empty_tuple_value();
    vm_charge(model->vm, WORK_OF_A_NEW_VALUE / 2 + count);
    Value tuple = tuple_from_values(model->heap, items, count);
    if (tuple != NO_VALUE && value_tuple(tuple)->size <= LARGEST_TUPLE)
        return tuple;
    value_release(model->heap, tuple);
    return refuse_large_tuple(model);
}

bool qsp_is_of_type(Value value, QspType type)
{
    ValueKind kind = value == NO_VALUE ? VALUE_STRING : value_kind(value);
    return (int)kind == (int)type + VALUE_INTEGER;
}

Value qsp_value_as(Value value, QspType type)
{
    if (value != NO_VALUE && qsp_is_of_type(value, type))
        return value;
    if (type == QSP_NUMBER)
        return integer_value(0);
    return type == QSP_TEXT ? empty_string_value() : empty_tuple_value();
}

static void append_tuple(Model *model, UnitBuffer *text, const Tuple *tuple)
{
    Heap *heap = model->heap;
    VECTOR_PUSH(heap, text, '[');
    for (uint32_t i = 0; i < tuple->count; i++) {
        Value item = tuple->items[i];
        uint16_t digits[LONGEST_NUMBER];
        if (i)
            VECTOR_PUSH(heap, text, ',');
        if (value_tuple(item))
            append_tuple(model, text, value_tuple(item));
        else if (is_number(item))
            qsp_append(heap, text, (Units){digits, units_from_integer(value_integer(item), digits)});
        else
            qsp_append_quoted(heap, text, value_units(item));
    }
    VECTOR_PUSH(heap, text, ']');
}

Value qsp_to_text(Model *model, Value value)
{
    if (value_kind(value) == VALUE_STRING)
        return value_retain(value);
    if (!value_tuple(value))
        return string_join(model->heap, &value, 1);
    UnitBuffer buffer = {0};
    append_tuple(model, &buffer, value_tuple(value));
    vm_charge(model->vm, buffer.count);
    Value text = string_from_units(model->heap, qsp_buffer_units(&buffer));
    VECTOR_FREE(model->heap, &buffer);
    return text;
}

bool qsp_to_number(Model *model, Value value, int32_t *number)
{
    while (qsp_items(value)->count == 1)
        value = qsp_items(value)->items[0];
    *number = value_integer(value);
    if (value_kind(value) != VALUE_STRING)
        return qsp_items(value)->count == 0;
    qsp_charge_scan(model, value_string(value)->length);
    return qsp_text_to_number(value_units(value), qsp_state(model)->legacy, number);
}

void qsp_convert_alike(Model *model, Value *a, Value *b)
{
    if (is_number(*a) == is_number(*b))
        return;
    Value *text = is_number(*a) ? b : a;
    Value *other = is_number(*a) ? a : b;
    int32_t number;
    if (qsp_to_number(model, *text, &number))
        value_replace(model->heap, text, integer_value(number));
    else
        value_replace(model->heap, other, qsp_to_text(model, *other));
}

static Value mismatch(Model *model, Value value)
{
    if (value_tuple(value))
        return vm_fail(model->vm, "qsp-type-mismatch",
                       "type mismatch: a number is needed, and this is a tuple");
    Heap *scratch = heap_create_child(model->heap);
    vm_fail(model->vm, "qsp-type-mismatch", "type mismatch: a number is needed, and this is the text '%s'",
            qsp_excerpt(scratch, value_units(value)));
    heap_destroy(scratch);
    return NO_VALUE;
}

Value qsp_convert_value(Model *model, Value value, QspType type)
{
    int32_t number;
    if (type == QSP_TEXT)
        return qsp_to_text(model, value);
    if (type == QSP_TUPLE)
        return value_tuple(value) ? value_retain(value) : qsp_make_tuple(model, &value, 1);
    return qsp_to_number(model, value, &number) ? integer_value(number) : mismatch(model, value);
}

BUILTIN(qsp_do_to_number)
{
    return qsp_convert_value(model, arguments[0], QSP_NUMBER);
}

BUILTIN(qsp_do_to_text)
{
    return qsp_to_text(model, arguments[0]);
}

BUILTIN(qsp_do_to_tuple)
{
    return qsp_convert_value(model, arguments[0], QSP_TUPLE);
}

/* What can be passed to another dialect or to C. */
BUILTIN(qsp_do_to_scalar)
{
    return is_number(arguments[0]) ? arguments[0] : qsp_to_text(model, arguments[0]);
}

BUILTIN(qsp_do_truth)
{
    Value value = arguments[0];
    return integer_value(value_integer(value) || value_string(value)->length || qsp_items(value)->count);
}

/* Fuel is tested between commands, and one comparison of shared tuples or one sort could run for days. */
static bool is_overdrawn(Model *model)
{
    if (LIKELY(model->vm->fuel > -GREATEST_OVERDRAFT))
        return false;
    if (!qsp_failed(model))
        vm_fail(model->vm, "limit-fuel", "this command alone went far past the limit of fuel (--fuel)");
    return true;
}

static int order_of(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* A number and a text compare as numbers if the text is one, and otherwise as texts. */
static int compare_number_with_text(Model *model, int32_t number, Value text)
{
    int32_t other;
    if (qsp_to_number(model, text, &other))
        return order_of(number, other);
    uint16_t digits[LONGEST_NUMBER];
    size_t length = units_from_integer(number, digits);
    Units units = value_units(text);
    for (size_t i = 0; i < length && i < units.length; i++)
        if (digits[i] != units.units[i])
            return order_of(digits[i], units.units[i]);
    return order_of((int64_t)length, (int64_t)units.length);
}

/* Beside a tuple, any other value counts as a tuple of one. */
static int compare_items(Model *model, Value a, Value b)
{
    const Tuple *left = value_tuple(a);
    const Tuple *right = value_tuple(b);
    uint32_t left_count = left ? left->count : 1;
    uint32_t right_count = right ? right->count : 1;
    for (uint32_t i = 0; i < left_count && i < right_count; i++) {
        vm_charge(model->vm, 1);
        int order = qsp_compare(model, left ? left->items[i] : a, right ? right->items[i] : b);
        if (order)
            return order;
    }
    return order_of(left_count, right_count);
}

int qsp_compare(Model *model, Value a, Value b)
{
    if (a == b || is_overdrawn(model))
        return 0;
    if (value_tuple(a) || value_tuple(b))
        return compare_items(model, a, b);
    if (is_number(a))
        return is_number(b) ? order_of(value_integer(a), value_integer(b))
                            : compare_number_with_text(model, value_integer(a), b);
    if (is_number(b))
        return -compare_number_with_text(model, value_integer(b), a);
    uint32_t shorter =
        value_string(a)->length < value_string(b)->length ? value_string(a)->length : value_string(b)->length;
    vm_charge(model->vm, shorter / 4);
    return order_of(string_compare(a, b), 0);
}

BUILTIN(qsp_do_compare)
{
    return integer_value(qsp_compare(model, arguments[0], arguments[1]));
}

bool qsp_identical(Model *model, Value a, Value b)
{
    if (a == b || is_number(a) || is_number(b))
        return a == b;
    if (is_overdrawn(model))
        return true;
    const Tuple *left = value_tuple(a);
    const Tuple *right = value_tuple(b);
    if (!left || !right) {
        qsp_charge_text(model,
                        value_string(a)->length == value_string(b)->length ? value_string(a)->length : 0);
        return !left && !right && string_equal(a, b);
    }
    bool same = left->count == right->count;
    for (uint32_t i = 0; same && i < left->count; i++) {
        vm_charge(model->vm, 1);
        same = qsp_identical(model, left->items[i], right->items[i]);
    }
    return same;
}

static Value join_two(Model *model, Value a, Value b)
{
    vm_charge(model->vm, WORK_OF_A_NEW_VALUE);
    qsp_charge_text(model, (size_t)value_string(a)->length + value_string(b)->length);
    return string_join(model->heap, (const Value[]){a, b}, 2);
}

/* The divisor is not 0. */
static Value combine_numbers(int32_t left, int32_t right, char sign)
{
    if (sign == '+')
        return integer_value(wrapping_add(left, right));
    if (sign == '-')
        return integer_value(wrapping_subtract(left, right));
    return integer_value(sign == '*' ? wrapping_multiply(left, right) : wrapping_divide(left, right));
}

static Value add_scalars(Model *model, Value *a, Value *b)
{
    qsp_convert_alike(model, a, b);
    return is_number(*a) ? integer_value(wrapping_add(value_integer(*a), value_integer(*b)))
                         : join_two(model, *a, *b);
}

static Value combine_scalars(Model *model, Value *a, Value *b, char sign)
{
    if (is_overdrawn(model))
        return NO_VALUE;
    if (sign == '+')
        return add_scalars(model, a, b);
    int32_t left;
    int32_t right;
    bool left_fits = qsp_to_number(model, *a, &left);
    if (!left_fits || !qsp_to_number(model, *b, &right))
        return mismatch(model, left_fits ? *b : *a);
    return right || sign != '/' ? combine_numbers(left, right, sign)
                                : vm_fail(model->vm, "qsp-division-by-zero", "division by zero");
}

static Value tuple_of_table(Model *model, Table *items)
{
    Value tuple = qsp_failed(model) ? NO_VALUE : qsp_make_tuple(model, items->items, items->count);
    table_clear(model->heap, items);
    return tuple;
}

/* The usual case, a number with a tuple of numbers; or nothing, where a conversion or a fault may come. */
static Value combine_plainly(Model *model, const Tuple *tuple, Value number, bool on_left, char sign)
{
    if (!is_number(number) || is_overdrawn(model))
        return NO_VALUE;
    for (uint32_t i = 0; i < tuple->count; i++)
        if (!is_number(tuple->items[i]) ||
            (sign == '/' && !value_integer(on_left ? number : tuple->items[i])))
            return NO_VALUE;
    vm_charge(model->vm, tuple->count);
    Value result = qsp_make_tuple(model, tuple->items, tuple->count);
    Tuple *copy = value_object(result);
    for (uint32_t i = 0; copy && i < copy->count; i++)
        copy->items[i] = combine_numbers(value_integer(on_left ? copy->items[i] : number),
                                         value_integer(on_left ? number : copy->items[i]), sign);
    return result;
}

/* Arithmetic goes to each item of a tuple, the left one's first. The operands are owned, since the engine
 * keeps a conversion for the items that follow: [1, 'a'] + '' is [1, 'a0']. */
static Value combine(Model *model, Value *a, Value *b, char sign)
{
    bool on_left = value_tuple(*a) != NULL;
    const Tuple *tuple = value_tuple(on_left ? *a : *b);
    if (!tuple)
        return combine_scalars(model, a, b, sign);
    Value plain = combine_plainly(model, tuple, on_left ? *b : *a, on_left, sign);
    if (plain != NO_VALUE)
        return plain;
    vm_charge(model->vm, WORK_OF_A_NEW_VALUE * (1 + (uint64_t)tuple->count));
    Table results = {0};
    Table converted = {0};
    bool keeps_items = !on_left && sign == '+';
    table_resize(model->heap, &results, tuple->count);
    for (uint32_t i = 0; i < tuple->count && !qsp_failed(model); i++) {
        Value item = value_retain(tuple->items[i]);
        Value result = combine(model, on_left ? &item : a, on_left ? b : &item, sign);
        table_set(model->heap, &results, i, result);
        if (keeps_items)
            table_set(model->heap, &converted, i, item);
        else
            value_release(model->heap, item);
    }
    if (keeps_items)
        value_replace(model->heap, b, tuple_of_table(model, &converted));
    return tuple_of_table(model, &results);
}

static Value calculate(Model *model, const Value *arguments, char sign)
{
    if ((uint64_t)qsp_items(arguments[0])->size * qsp_items(arguments[1])->size > LARGEST_TUPLE)
        return refuse_large_tuple(model);
    Value a = value_retain(arguments[0]);
    Value b = value_retain(arguments[1]);
    Value result = combine(model, &a, &b, sign);
    value_release(model->heap, a);
    value_release(model->heap, b);
    return result;
}

BUILTIN(qsp_do_add)
{
    if (is_number(arguments[0]) && is_number(arguments[1]))
        return integer_value(wrapping_add(value_integer(arguments[0]), value_integer(arguments[1])));
    return calculate(model, arguments, '+');
}

BUILTIN(qsp_do_subtract)
{
    return calculate(model, arguments, '-');
}

BUILTIN(qsp_do_multiply)
{
    return calculate(model, arguments, '*');
}

BUILTIN(qsp_do_divide)
{
    return calculate(model, arguments, '/');
}

BUILTIN(qsp_do_concatenate)
{
    if (!value_tuple(arguments[0]) && !value_tuple(arguments[1]))
        return join_two(model, arguments[0], arguments[1]);
    const Tuple *left = value_tuple(arguments[0]);
    const Tuple *right = value_tuple(arguments[1]);
    size_t left_count = left ? left->count : 1;
    size_t right_count = right ? right->count : 1;
    size_t size = (left_count + right_count + 1) * sizeof(Value);
    Value *items = heap_allocate(model->heap, size);
    memcpy(items, left ? left->items : &arguments[0], left_count * sizeof *items);
    memcpy(items + left_count, right ? right->items : &arguments[1], right_count * sizeof *items);
    Value spliced = qsp_make_tuple(model, items, left_count + right_count);
    heap_free(model->heap, items, size);
    return spliced;
}

BUILTIN(qsp_do_tuple)
{
    return qsp_make_tuple(model, arguments, count);
}

BUILTIN(qsp_do_item)
{
    const Tuple *tuple = qsp_items(arguments[0]);
    uint32_t index = (uint32_t)value_integer(arguments[1]);
    return index < tuple->count ? value_retain(tuple->items[index]) : NO_VALUE;
}

/* What the last of several targets gets: its item, or a tuple of all those that are left. */
BUILTIN(qsp_do_last_share)
{
    const Tuple *tuple = qsp_items(arguments[0]);
    uint32_t index = (uint32_t)value_integer(arguments[1]);
    if (index >= tuple->count || index + 1 == tuple->count)
        return qsp_do_item(model, arguments, count);
    return qsp_make_tuple(model, tuple->items + index, tuple->count - index);
}

BUILTIN(qsp_do_val)
{
    int32_t number;
    return integer_value(qsp_to_number(model, arguments[0], &number) ? number : 0);
}

BUILTIN(qsp_do_isnum)
{
    Value value = arguments[0];
    while (qsp_items(value)->count == 1)
        value = qsp_items(value)->items[0];
    int32_t number;
    bool converts = qsp_to_number(model, value, &number);
    /* Blank text converts to 0, but only 5.7 calls it a number. */
    return integer_value(is_number(value) ||
                         (converts && (qsp_state(model)->legacy || qsp_trim(value_units(value)).length)));
}

BUILTIN(qsp_do_len)
{
    uint16_t digits[LONGEST_NUMBER];
    if (is_number(arguments[0]))
        return integer_value((int32_t)units_from_integer(value_integer(arguments[0]), digits));
    return integer_value((int32_t)(value_string(arguments[0])->length + qsp_items(arguments[0])->count));
}
