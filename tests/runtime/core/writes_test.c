/* A tool that follows the writes misses no change, and is given few names beside. */
#include "tests/fuzz/playback.h"

#include <criterion/criterion.h>

enum {
    STEPS_OF_A_CASE = 40
};

typedef struct Follower {
    Heap *heap;
    ModvmVm *vm;
    const char *title;
    uint32_t steps_to_check;
    Map given;         /* since the last step */
    Map values, older; /* each listed name to a hash of its value, at this step and the last */
    uint64_t given_count, checked_count;
} Follower;

static void note_before(void *user, const char *name)
{
    Follower *follower = user;
    map_add(follower->heap, &follower->given, slice_of(name), NULL);
}

static void note_after(void *user, const char *name, ToolsRank rank)
{
    (void)rank;
    ((Follower *)user)->given_count++;
    note_before(user, name);
}

static void note_value(void *user, const char *name)
{
    Follower *follower = user;
    ModvmValue value;
    modvm_get(follower->vm, name, &value);
    map_add(follower->heap, &follower->values, slice_of(name), NULL)->number =
        value.kind == MODVM_TEXT    ? (int64_t)hash_bytes(value.text, value.length)
        : value.kind == MODVM_FLOAT ? (int64_t)hash_bytes(&value.real, sizeof value.real)
                                    : value.integer;
}

static void expect_given(Follower *follower, const Map *these, const Map *those)
{
    VECTOR_EACH (const MapEntry, entry, &these->entries) {
        const MapEntry *other = map_find(those, entry->key);
        if (other && other->number == entry->number)
            continue;
        follower->checked_count++;
        if (!map_find(&follower->given, entry->key))
            cr_expect_fail("%s: the change of %s was missed", follower->title, entry->key.bytes);
    }
}

static void take_step(void *user, const ToolsStep *step)
{
    Follower *follower = user;
    (void)step;
    bool is_whole = tools_list_written(follower->vm);
    if (follower->steps_to_check) {
        map_free(follower->heap, &follower->older);
        follower->older = follower->values;
        follower->values = (Map){0};
        modvm_list(follower->vm, MODVM_LIST_VARIABLES, note_value, follower);
        if (!is_whole) {
            expect_given(follower, &follower->values, &follower->older);
            expect_given(follower, &follower->older, &follower->values);
        }
        if (--follower->steps_to_check == 0)
            modvm_set_fuel(follower->vm, 0);
    }
    map_free(follower->heap, &follower->given);
}

static Follower follow(Heap *parent, const Bundle *bundle, uint32_t steps_to_check)
{
    Follower follower = {
        .heap = heap_create_child(parent), .title = bundle->title, .steps_to_check = steps_to_check};
    ToolsFollower hooks = {note_before, note_after, &follower};
    Playback *playback = playback_new(follower.heap, bundle);
    playback_set(playback, "observe", "");
    ModvmProgram *program = playback_link(playback, playback_compile(playback));
    if ((follower.vm = playback_new_vm(playback, program))) {
        tools_observe(follower.vm, take_step, &follower);
        tools_follow_writes(follower.vm, &hooks);
        playback_start(playback, follower.vm);
    }
    modvm_vm_free(follower.vm);
    modvm_program_free(program);
    heap_destroy(follower.heap);
    return follower;
}

Test(writes, no_case_changes_a_variable_unannounced)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Bundles bundles = bundles_of_cases(heap);
    uint64_t checked = 0;
    VECTOR_EACH (const Bundle, bundle, &bundles)
        checked += follow(heap, bundle, STEPS_OF_A_CASE).checked_count;
    cr_expect_gt(checked, 500);
    heap_destroy(heap);
}

Test(writes, filling_an_array_gives_a_few_names_for_each_item)
{
    static const char *const scripts[] = {
        "@@ a.qsps\n# start\nloop i = 0 while i < 300 step i += 1: cell[i] = i + 1\n---\n",
        "@@ a.erm\nZVSE2\n!?PI;\n!!re i/1/300;\n!!VRvi:Si;\n!!en;\n",
    };
    Heap *heap = heap_create(NULL, NULL, 0);
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        Bundle bundle = bundle_parse(heap, slice_of(scripts[i]));
        uint64_t count = follow(heap, &bundle, 0).given_count;
        cr_expect(count >= 300 && count < 3000, "%s gave %d names", scripts[i], (int)count);
    }
    heap_destroy(heap);
}
