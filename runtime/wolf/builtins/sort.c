/* The order of データソート, for databases and XY arrays. */
#include "runtime/wolf/model/model.h"

#include <stdlib.h>

WolfSort wolf_begin_sort(Vm *vm, int32_t first, int32_t count, int32_t end)
{
    count = wolf_within(count, 0, end > first ? end - first : 0);
    return (WolfSort){vm, first, count, HEAP_ARRAY(vm->heap, WolfSortKey, (size_t)count + 1)};
}

/* Strings go in the order of their UTF-8, where a surrogate pair comes after every other character. */
static int32_t rank_of(uint16_t unit)
{
    return (unit & 0xF800) == 0xD800 ? unit + 0x10000 : unit;
}

static int64_t compare_texts(Units a, Units b)
{
    for (size_t i = 0; i < a.length && i < b.length; i++)
        if (a.units[i] != b.units[i])
            return rank_of(a.units[i]) - rank_of(b.units[i]);
    return (int64_t)a.length - (int64_t)b.length;
}

/* An untyped field may hold both kinds. A string counts as 0 among numbers, so that the order is total. */
static int compare_keys(const void *left, const void *right)
{
    const WolfSortKey *a = left;
    const WolfSortKey *b = right;
    int64_t difference = (int64_t)value_integer(a->value) - value_integer(b->value);
    if (!difference)
        difference = compare_texts(value_units(a->value), value_units(b->value));
    if (!difference)
        return a->place - b->place;
    return difference < 0 ? -a->sign : a->sign;
}

void wolf_sort(WolfSort *sort, bool descending)
{
    for (int32_t i = 0; i < sort->count; i++) {
        sort->keys[i].place = sort->first + i;
        sort->keys[i].sign = descending ? -1 : 1;
        vm_charge(sort->vm, 16 + value_units(sort->keys[i].value).length);
    }
    qsort(sort->keys, (size_t)sort->count, sizeof *sort->keys, compare_keys);
}

void wolf_reorder(WolfSort *sort, Table *table)
{
    for (int32_t i = 0; i < sort->count; i++)
        sort->keys[i].value = table_get(table, sort->keys[i].place);
    for (int32_t i = 0; i < sort->count; i++)
        *table_place(sort->vm->heap, table, (uint32_t)(sort->first + i)) = sort->keys[i].value;
    vm_charge(sort->vm, 1 + (uint64_t)sort->count);
}

void wolf_end_sort(WolfSort *sort)
{
    heap_free(sort->vm->heap, sort->keys, ((size_t)sort->count + 1) * sizeof *sort->keys);
}
