#include "frontend/erm/read/events.h"

#include <criterion/criterion.h>

Test(erm_events, triggers_have_the_games_ids_and_are_spelt_back)
{
    static const struct {
        const char *text;
        int32_t id;
    } known[] = {{"FU7", 7},
                 {"FU-3", -3},
                 {"TM100", 30099},
                 {"HE155", 30255},
                 {"BA53", 30353},
                 {"CM5", 30319},
                 {"PI", 30370},
                 {"HM-1", 30400},
                 {"HL0", 30601},
                 {"MF1", 30801},
                 {"OB63", 0x4003F000},
                 {"$OB63/39", 0x4803F028},
                 {"OB3/4/1", 0x14040003},
                 {"$LE3/4/0", 0x28040003}};
    Heap *heap = heap_create(NULL, NULL, 0);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        int32_t id = 0;
        cr_assert(erm_event_from_text(heap, &(Map){0}, slice_of(known[i].text), &id), "%s", known[i].text);
        cr_expect_eq(id, known[i].id, "%s", known[i].text);
        Buffer spelt = {0};
        erm_spell_event(heap, &spelt, id);
        cr_expect_str_eq(buffer_finish(heap, &spelt).bytes, known[i].text);
    }
    heap_destroy(heap);
}

Test(erm_events, names_and_refusals)
{
    Heap *heap = heap_create(NULL, NULL, 0);
    Map names = {0};
    erm_add_event_names(heap, &names);
    int32_t id = 0;
    cr_expect(erm_event_from_text(heap, &names, SLICE("!?FU(OnEveryDay);"), &id) && id == 77018);
    cr_expect(erm_event_from_text(heap, &names, SLICE("OnHeroGainLevel"), &id) && id == 30600);
    static const char *const refused[] = {"",        "FU0",   "TM101", "BA2",     "$BA0",
                                          "OB1/2/2", "LE1/2", "HE1/2", "FU(None)"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        cr_expect_not(erm_event_from_text(heap, &names, slice_of(refused[i]), &id), "%s", refused[i]);
    heap_destroy(heap);
}
