/* A table's items. */
#include "vm/store/table.h"

#include "vm/store/keys.h"

static __attribute__((noinline)) void make_room(Heap *heap, Table *table, size_t count)
{
    if (table->skipped) {
        table->items = memmove(table->items - table->skipped, table->items, table->count * sizeof(Value));
        table->capacity += table->skipped;
        table->skipped = 0;
        /* Or a queue would move all its items at each step. */
        if (count <= INT32_MAX / 2)
            count += table->count / 2;
    }
    VECTOR_RESERVE(heap, table, count);
}

static __attribute__((noinline)) void shorten(Heap *heap, Table *table, uint32_t count)
{
    if (table->index)
        keys_drop_from(heap, table, count);
    while (table->count > count)
        value_release(heap, table->items[--table->count]);
}

void table_resize(Heap *heap, Table *table, size_t count)
{
    if (UNLIKELY(count <= table->count)) {
        if (count < table->count)
            shorten(heap, table, (uint32_t)count);
        return;
    }
    if (count > table->capacity)
        make_room(heap, table, count);
    memset(table->items + table->count, 0, (count - table->count) * sizeof(Value));
    table->count = (uint32_t)count;
}

void table_clear(Heap *heap, Table *table)
{
    table_free_items(heap, table);
    if (table->index)
        keys_free(heap, table->index);
    *table = (Table){.hidden_at = table->hidden_at};
}

void table_remove(Heap *heap, Table *table, uint32_t item)
{
    if (item >= table->count)
        return;
    if (table->index)
        keys_note_removal(heap, table, item);
    value_release(heap, table->items[item]);
    uint32_t later = --table->count - item;
    if (later <= item) {
        memmove(table->items + item, table->items + item + 1, later * sizeof(Value));
        return;
    }
    table->items = memmove(table->items + 1, table->items, item * sizeof(Value));
    table->capacity--;
    table->skipped++;
}
