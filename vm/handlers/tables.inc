/* Handlers for ranges, tables and the undo log. */
/* clang-format off */

/* A range of f cells or raw registers at offset e, whose first is number c. The index is b, and the value a. */
#define IN_RAW_RANGE(base, INDEX, access) { \
        uint32_t item = (uint32_t)INDEX(ip->b) - (uint32_t)ip->c; \
        if (UNLIKELY(item >= (uint32_t)ip->f)) \
            TAKE_NEXT_JUMP(); \
        int32_t *cell = (int32_t *)((char *)(base) + ip->e) + item; \
        access; \
        SKIP_NEXT_JUMP(); \
    }
#define LOAD_CELL(name, D, INDEX) name##_##D##INDEX: IN_RAW_RANGE(vm->cells, INDEX, D(ip->a) = *cell)
#define STORE_CELL(name, S, INDEX) name##_##S##INDEX: IN_RAW_RANGE(vm->cells, INDEX, *cell = S(ip->a))
EACH_DS(LOAD_CELL, LOAD_CELL)
EACH_SS(STORE_CELL, STORE_CELL)
#define LOAD_REGISTER(name, D, INDEX) name##_##D##INDEX: IN_RAW_RANGE(frame, INDEX, D(ip->a) = *cell)
#define STORE_REGISTER(name, S, INDEX) name##_##S##INDEX: IN_RAW_RANGE(frame, INDEX, *cell = S(ip->a))
EACH_DS(LOAD_REGISTER, LOAD_REGISTER)
EACH_SS(STORE_REGISTER, STORE_REGISTER)

/* Any other range, of d items, whose first is number c. The list is its first item and the index. Here, as
 * above, cells are the VM's and never an instance's. */
#define IN_RANGE(access) { \
        uint32_t item = (uint32_t)FETCH_RAW(ip->list[1]) - (uint32_t)ip->c; \
        if (UNLIKELY(item >= (uint32_t)ip->d)) \
            TAKE_NEXT_JUMP(); \
        bool raw = (ip->list[0] & OPERAND_RAW) == OPERAND_RAW; \
        Operand place = ip->list[0] + ((Operand)item * (raw ? sizeof(int32_t) : sizeof(Value)) << 32); \
        access; \
        SKIP_NEXT_JUMP(); \
    }
LOAD: IN_RANGE(ASSIGN(ip->second, value_retain(fetch(place, vm, frame, references, (char *)vm->cells))))
STORE: IN_RANGE(assign(place, value_retain(FETCH(ip->second)), vm, frame, references, (char *)vm->cells))

/* The table is b and the item c. The loader has checked a handle that is an integer. */
#define TABLE_F vm_table(vm, F(ip->b))
#define TABLE_C vm_table(vm, C(ip->b))
#define TABLE_I (vm->tables.items + (uint32_t)ip->b)

#define PUT_INTEGER(integer) put_integer(vm, &table->items[item], integer)
/* Takes the value. */
#define PUT_VALUE(value) value_replace(vm->heap, &table->items[item], value)

/* Grows the table, which is work in proportion, and runs the instruction again. */
grow_table: {
    Table *table = (Table *)(uintptr_t)values[0];
    int32_t item = (int32_t)values[1];
    if (item < 0)
        NEXT();
    NOTE_PLACE();
    if (LIKELY(table->count == (uint32_t)item)) {
        table_extend(vm->heap, table);
        DISPATCH();
    }
    CHARGE(((uint32_t)item - table->count) / 4);
    table_resize(vm->heap, table, (size_t)item + 1);
    DISPATCH();
}

#define SET_ITEM(table_expression, item_expression, put) { \
        Table *table = (table_expression); \
        uint32_t item = (uint32_t)(item_expression); \
        if (UNLIKELY(item >= table->count)) { \
            values[0] = (uintptr_t)table; \
            values[1] = item; \
            goto grow_table; \
        } \
        put; \
        NEXT(); \
    }

#define IN_TABLE(table_expression, item_expression, access) { \
        Table *table = (table_expression); \
        uint32_t item = (uint32_t)(item_expression); \
        if (UNLIKELY(item >= table->count)) \
            TAKE_NEXT_JUMP(); \
        access; \
        SKIP_NEXT_JUMP(); \
    }

/* With a raw value, a. */
#define TABLE_GET_RAW(name, D, T, ITEM) \
    name##_##D##T##ITEM: D(ip->a) = value_integer(table_get(TABLE_##T, ITEM(ip->c))); NEXT();
#define TABLE_SET_RAW(name, S, T, ITEM) name##_##S##T##ITEM: SET_ITEM(TABLE_##T, ITEM(ip->c), PUT_INTEGER(S(ip->a)))
#define TABLE_LOAD_RAW(name, D, T, ITEM) \
    name##_##D##T##ITEM: IN_TABLE(TABLE_##T, ITEM(ip->c), D(ip->a) = value_integer(table->items[item]))
#define TABLE_STORE_RAW(name, S, T, ITEM) \
    name##_##S##T##ITEM: \
        IN_TABLE(TABLE_##T, ITEM(ip->c), PUT_INTEGER(S(ip->a)))
#define TABLE_FIND(name, D, T, ID) \
    name##_##D##T##ID: D(ip->a) = directory_find(TABLE_##T, ID(ip->c)); NEXT();
#define TABLE_LENGTH(name, D, T) name##_##D##T: D(ip->a) = (int32_t)TABLE_##T->count; NEXT();
EACH_DSS(TABLE_GET_RAW, TABLE_GET_RAW)
EACH_SSS(TABLE_SET_RAW, TABLE_SET_RAW)
EACH_DSS(TABLE_LOAD_RAW, TABLE_LOAD_RAW)
EACH_SSS(TABLE_STORE_RAW, TABLE_STORE_RAW)
EACH_DSS(TABLE_FIND, TABLE_FIND)
EACH_DS(TABLE_LENGTH, TABLE_LENGTH)

/* Tests whether the item is one of the f integers from e on. */
#define JUMP_ITEM(name, T, ITEM) \
    name##_##T##ITEM: \
        if ((uint32_t)value_integer(table_get(TABLE_##T, ITEM(ip->c))) - (uint32_t)ip->e < (uint32_t)ip->f) \
            TAKE_NEXT_JUMP(); \
        SKIP_NEXT_JUMP();
/* Tests whether the item's being the text `first` is a. */
#define JUMP_ITEM_TEXT(name, T, ITEM) name##_##T##ITEM: TEST_TEXT(table_get(TABLE_##T, ITEM(ip->c)), ip->first, ip->a)
/* Compares item c of table b with register a. */
JUMP_SAME_ITEM: JUMP_IF(value_integer(table_get(TABLE_I, ip->c)) == F(ip->a));
JUMP_OTHER_ITEM: JUMP_IF(value_integer(table_get(TABLE_I, ip->c)) != F(ip->a));
/* These two leave the sum in register e too. The second adds a to register f. */
#define TABLE_ADD(name, S, T, ITEM) \
    name##_##S##T##ITEM: \
        SET_ITEM(TABLE_##T, ITEM(ip->c), PUT_INTEGER(F(ip->e) = wrapping_add(value_integer(table->items[item]), S(ip->a))))
#define TABLE_SET_SUM(name, S) name##_##S: SET_ITEM(TABLE_I, ip->c, PUT_INTEGER(F(ip->e) = wrapping_add(F(ip->f), S(ip->a))))
/* Register e = the item + a. */
#define ITEM_SUM(name, S, T, ITEM) \
    name##_##S##T##ITEM: F(ip->e) = wrapping_add(value_integer(table_get(TABLE_##T, ITEM(ip->c))), S(ip->a)); NEXT();
EACH_SS(JUMP_ITEM, JUMP_ITEM)
EACH_SS(JUMP_ITEM_TEXT, JUMP_ITEM_TEXT)
EACH_SSS(TABLE_ADD, TABLE_ADD)
EACH_S(TABLE_SET_SUM, TABLE_SET_SUM)
EACH_SSS(ITEM_SUM, ITEM_SUM)

/* The table is the one that directory e has for the id b. */
#define FOUND_TABLE(ID) \
    vm_table(vm, directory_find(vm->tables.items + (uint32_t)ip->e, ID(ip->b)))
#define FOUND_LOAD(name, D, ID, ITEM) \
    name##_##D##ID##ITEM: IN_TABLE(FOUND_TABLE(ID), ITEM(ip->c), D(ip->a) = value_integer(table->items[item]))
#define FOUND_STORE(name, S, ID, ITEM) \
    name##_##S##ID##ITEM: \
        IN_TABLE(FOUND_TABLE(ID), ITEM(ip->c), PUT_INTEGER(S(ip->a)))
EACH_DSS(FOUND_LOAD, FOUND_LOAD)
EACH_SSS(FOUND_STORE, FOUND_STORE)

/* The table is the one whose handle is item b of table e. */
#define INNER_TABLE(ID) vm_table(vm, value_integer(table_get(vm->tables.items + (uint32_t)ip->e, ID(ip->b))))
#define INNER_LOAD(name, D, ID, ITEM) \
    name##_##D##ID##ITEM: IN_TABLE(INNER_TABLE(ID), ITEM(ip->c), D(ip->a) = value_integer(table->items[item]))
#define INNER_STORE(name, S, ID, ITEM) \
    name##_##S##ID##ITEM: IN_TABLE(INNER_TABLE(ID), ITEM(ip->c), PUT_INTEGER(S(ip->a)))
EACH_DSS(INNER_LOAD, INNER_LOAD)
EACH_SSS(INNER_STORE, INNER_STORE)

/* Stands before a loop that only stores one number at every so many items, and runs those of its rounds that are
 * sure to jump back, each for d of fuel. The loop itself runs the last. The list is the table, the index, the step,
 * the number, and what ends the loop: a limit that the index stays below if c is 1 or above if c is -1, or with 0
 * a counter that goes down to 0. */
FILL: {
    const Table *table = vm_table(vm, FETCH_RAW(ip->list[0]));
    int64_t first = FETCH_RAW(ip->list[1]);
    if ((uint64_t)first >= table->count)
        NEXT();
    int32_t step = FETCH_RAW(ip->list[2]);
    int64_t end = FETCH_RAW(ip->list[4]);
    int64_t low = ip->c < 0 && end >= 0 ? end + 1 : 0;
    int64_t high = ip->c > 0 && end < table->count ? end : table->count;
    if (first + step < low || first + step >= high || fuel < ip->d)
        NEXT();
    int64_t most = ip->c == 0 && (end - 1) * ip->d < fuel ? (end - 1) * ip->d : fuel;
    Value number = FETCH(ip->list[3]);
    Value *items = table->items;
    int64_t index = first;
    int64_t left = most;
    for (int64_t cost = ip->d; left >= cost && (uint64_t)(index + step - low) < (uint64_t)(high - low) && !(items[index] & VALUE_COUNTED); left -= cost) {
        items[index] = number;
        index += step;
    }
    fuel -= most - left;
    ASSIGN(ip->list[1], integer_value((int32_t)index));
    if (ip->c == 0)
        ASSIGN(ip->list[4], integer_value((int32_t)(end - (uint32_t)(most - left) / (uint32_t)ip->d)));
    NEXT();
}

/* With a reference, `first`, or register a when it is not needed again. */
#define TABLE_GET(name, T, ITEM) \
    name##_##T##ITEM: value_replace(vm->heap, PLACE_OF(ip->first), value_retain(table_get(TABLE_##T, ITEM(ip->c)))); NEXT();
#define TABLE_GET_TEXT(name, T, ITEM) \
    name##_##T##ITEM: { \
        Value item = table_get(TABLE_##T, ITEM(ip->c)); \
        item = value_kind(item) == VALUE_STRING ? value_retain(item) : empty_string_value(); \
        value_replace(vm->heap, PLACE_OF(ip->first), item); \
        NEXT(); \
    }
#define TABLE_SET(name, T, ITEM) name##_##T##ITEM: SET_ITEM(TABLE_##T, ITEM(ip->c), PUT_VALUE(value_retain(FETCH(ip->first))))
#define TABLE_SET_TAKING(name, T, ITEM) name##_##T##ITEM: SET_ITEM(TABLE_##T, ITEM(ip->c), PUT_VALUE(take(&REFERENCE(ip->a))))
EACH_SS(TABLE_GET, TABLE_GET)
EACH_SS(TABLE_GET_TEXT, TABLE_GET_TEXT)
EACH_SS(TABLE_SET, TABLE_SET)
EACH_SS(TABLE_SET_TAKING, TABLE_SET_TAKING)

#define TABLE_LOAD(name, T, ITEM) \
    name##_##T##ITEM: IN_TABLE(TABLE_##T, ITEM(ip->c), value_replace(vm->heap, PLACE_OF(ip->first), value_retain(table->items[item])))
#define TABLE_STORE(name, T, ITEM) \
    name##_##T##ITEM: IN_TABLE(TABLE_##T, ITEM(ip->c), PUT_VALUE(value_retain(FETCH(ip->first))))
EACH_SS(TABLE_LOAD, TABLE_LOAD)
EACH_SS(TABLE_STORE, TABLE_STORE)

/* The list is the table, the item and the parts: c in all. */
TABLE_APPEND: {
    FETCH_LIST(ip->list, ip->c);
    Table *table = vm_table(vm, value_integer(values[0]));
    int32_t item = value_integer(values[1]);
    if (UNLIKELY(item < 0))
        NEXT();
    NOTE_PLACE();
    if (UNLIKELY((uint32_t)item > table->count))
        CHARGE(((uint32_t)item - table->count) / 4);
    APPEND_TO(table_place(vm->heap, table, (uint32_t)item), values + 2, ip->c - 2)
}

#define UNDO_MARK(name, D) name##_##D: D(ip->a) = (int32_t)task->undo.count; NEXT();
#define UNDO_HIDE(name, T, MARK) name##_##T##MARK: NOTE_PLACE(); undo_hide(task, TABLE_##T, MARK(ip->c)); NEXT();
#define UNDO_TO(name, MARK) \
    name##_##MARK: \
        if (task->undo.count > (uint32_t)MARK(ip->a)) \
            undo_to(task, MARK(ip->a)); \
        NEXT();
EACH_D(UNDO_MARK, UNDO_MARK)
EACH_SS(UNDO_HIDE, UNDO_HIDE)
EACH_S(UNDO_TO, UNDO_TO)

UNDO_SAVE:
    NOTE_PLACE();
    undo_save(task, (UndoKind)ip->a, (uint32_t)ip->b);
    NEXT();

UNDO_REVEAL:
    NOTE_PLACE();
    CHARGE(task->undo.count);
    undo_reveal(task);
    NEXT_IF_FUEL();
