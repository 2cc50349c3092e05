#include "frontend/erm/read/events.h"

#include "frontend/erm/contract.h"

enum {
    LEAVING = 0x08000000,
    OBJECT_SQUARE = 0x10000000,
    EVENT_SQUARE = 0x20000000,
    OBJECT_TYPE = 0x40000000,
    MAP_EVENT = 0x50000000, /* the game uses the event's address */
    FAMILY = 0x70000000,
    LAST_HERO = ERM_HERO_COUNT - 1,
    LAST_FUNCTION = 29999,
    LOWEST_FUNCTION = -100
};

/* Triggers with one parameter, which counts up from an id. */
typedef struct TriggerRange {
    char letters[3];
    bool post;
    int32_t lowest, highest, first_id;
} TriggerRange;

static const TriggerRange ranges[] = {
    {"TM", false, 1, ERM_TIMER_COUNT, ERM_EVENT_FIRST_TIMER},
    {"HE", false, 0, LAST_HERO, 30100},
    {"BA", false, 0, 1, 30300},
    {"BA", false, 50, 54, 30350},
    {"BR", false, 0, 0, 30302},
    {"BG", false, 0, 1, 30303},
    {"MW", false, 0, 1, 30305},
    {"MR", false, 0, 2, 30307},
    {"CM", false, 0, 4, 30310},
    {"CM", false, 5, 5, 30319},
    {"AE", false, 0, 1, 30315},
    {"MM", false, 0, 1, 30317},
    {"MP", false, 0, 0, 30320},
    {"SN", false, 0, 0, 30321},
    {"MG", false, 0, 1, 30322},
    {"TH", false, 0, 1, 30324},
    {"IP", false, 0, 3, 30330},
    {"CO", false, 0, 3, 30340},
    {"GM", false, 0, 1, 30360},
    {"PI", false, 0, 0, ERM_EVENT_AFTER_INSTRUCTIONS},
    {"DL", false, 0, 0, 30371},
    {"HD", false, 0, 0, 30372},
    {"CI", false, 0, 1, 30373},
    {"FC", false, 0, 0, 30375},
    {"DG", false, 0, 0, 30376},
    {"AI", false, 0, 0, 30377},
    {"HM", false, -1, LAST_HERO, 30400},
    {"HL", false, -1, LAST_HERO, 30600},
    {"HL", true, -1, LAST_HERO, 31200},
    {"BF", false, 0, 0, 30800},
    {"MF", false, 0, 0, 30802},
    {"MF", false, 1, 1, 30801},
    {"TL", false, 0, 4, 30900},
    {"GE", false, 0, 0xFFFFFF, MAP_EVENT},
};

static const struct {
    int32_t id;
    const char *name;
} event_names[] = {
    {30300, "OnBeforeBattle"},
    {30301, "OnAfterBattle"},
    {30302, "OnCombatRound"},
    {30302, "OnBattleRound"},
    {30303, "OnBeforeBattleAction"},
    {30304, "OnAfterBattleAction"},
    {30305, "OnWanderingMonsterReach"},
    {30306, "OnWanderingMonsterDeath"},
    {30307, "OnMagicBasicResistance"},
    {30308, "OnMagicCorrectedResistance"},
    {30309, "OnDwarfMagicResistance"},
    {30310, "OnAdventureMapRightMouseClick"},
    {30311, "OnTownMouseClick"},
    {30312, "OnHeroScreenMouseClick"},
    {30313, "OnHeroesMeetScreenMouseClick"},
    {30314, "OnBattleScreenMouseClick"},
    {30315, "OnUnequipArt"},
    {30316, "OnEquipArt"},
    {30317, "OnBattleMouseHint"},
    {30318, "OnTownMouseHint"},
    {30319, "OnAdventureMapLeftMouseClick"},
    {30320, "OnMp3MusicChange"},
    {30321, "OnSoundPlay"},
    {30322, "OnBeforeAdventureMagic"},
    {30323, "OnAfterAdventureMagic"},
    {30324, "OnEnterTownHall"},
    {30325, "OnLeaveTownHall"},
    {30330, "OnBeforeBattleBeforeDataSend"},
    {30331, "OnBeforeBattleAfterDataReceived"},
    {30332, "OnAfterBattleBeforeDataSend"},
    {30333, "OnAfterBattleAfterDataReceived"},
    {30340, "OnOpenCommanderWindow"},
    {30341, "OnCloseCommanderWindow"},
    {30342, "OnAfterCommanderBuy"},
    {30343, "OnAfterCommanderResurrect"},
    {30350, "OnBeforeBattleForThisPcDefender"},
    {30351, "OnAfterBattleForThisPcDefender"},
    {30352, "OnBeforeBattleUniversal"},
    {30353, "OnAfterBattleUniversal"},
    {30360, "OnAfterLoadGame"},
    {30361, "OnBeforeSaveGame"},
    {30370, "OnAfterErmInstructions"},
    {30371, "OnCustomDialogEvent"},
    {30400, "OnHeroMove"},
    {30600, "OnHeroGainLevel"},
    {30800, "OnSetupBattlefield"},
    {30801, "OnMonsterPhysicalDamage"},
    {30900, "OnEverySecond"},
    {30901, "OnEvery2Seconds"},
    {30902, "OnEvery5Seconds"},
    {30903, "OnEvery10Seconds"},
    {30904, "OnEveryMinute"},
    {77001, "OnSavegameWrite"},
    {77002, "OnSavegameRead"},
    {77003, "OnKeyPressed"},
    {77004, "OnOpenHeroScreen"},
    {77005, "OnCloseHeroScreen"},
    {77006, "OnBattleStackObtainsTurn"},
    {77007, "OnBattleRegeneratePhase"},
    {77008, "OnAfterSaveGame"},
    {77010, "OnBeforeHeroInteraction"},
    {77011, "OnAfterHeroInteraction"},
    {77012, "OnStackToStackDamage"},
    {77013, "OnAICalcStackAttackEffect"},
    {77014, "OnChat"},
    {77015, "OnGameEnter"},
    {77016, "OnGameLeave"},
    {77018, "OnEveryDay"},
    {77019, "OnBeforeBattlefieldVisible"},
    {77020, "OnBattlefieldVisible"},
    {77021, "OnAfterTacticsPhase"},
    {77023, "OnOpenRecruitDlg"},
    {77024, "OnCloseRecruitDlg"},
    {77025, "OnRecruitDlgMouseClick"},
    {77026, "OnTownFortMouseClick"},
    {77027, "OnKingdomOverviewMouseClick"},
    {77028, "OnRecruitDlgRecalc"},
    {77029, "OnRecruitDlgAction"},
    {77030, "OnLoadHeroScreen"},
    {77031, "OnBuildTownBuilding"},
    {77032, "OnOpenTownScreen"},
    {77033, "OnCloseTownScreen"},
    {77034, "OnSwitchTownScreen"},
    {77035, "OnPreTownScreen"},
    {77036, "OnPostTownScreen"},
    {77037, "OnPreHeroScreen"},
    {77038, "OnPostHeroScreen"},
    {77039, "OnDetermineMonInfoDlgUpgrade"},
    {77040, "OnAdvMapTileHint"},
    {77040, "OnAdventureMapTileHint"},
    {77041, "OnBeforeBattleStackTurn"},
    {77042, "OnCalculateTownIncome"},
    {77043, "OnBattleReplay"},
    {77044, "OnBeforeBattleReplay"},
    {77045, "OnBeforeLocalEvent"},
    {77046, "OnAfterLocalEvent"},
    {77047, "OnWinGame"},
    {77048, "OnLoseGame"},
    {77049, "OnTransferHero"},
    {77050, "OnAfterHeroGainLevel"},
    {77051, "OnBattleActionEnd"},
    {77052, "OnAfterBuildTownBuilding"},
    {77053, "OnKeyReleased"},
    {77054, "OnBeforePlaceBattleObstacles"},
    {77055, "OnAfterPlaceBattleObstacles"},
    {77056, "OnBattleStackRegeneration"},
};

static bool spelt(const char letters[2], const char *name)
{
    return letters[0] == name[0] && letters[1] == name[1];
}

bool erm_is_trigger(const char letters[2])
{
    bool known = spelt(letters, "FU") || spelt(letters, "OB") || spelt(letters, "LE");
    for (size_t i = 0; !known && i < COUNT_OF(ranges); i++)
        known = spelt(letters, ranges[i].letters);
    return known;
}

bool erm_trigger_is_bare(const char letters[2])
{
    bool bare = false;
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (spelt(letters, ranges[i].letters))
            bare = ranges[i].highest == 0;
    return bare;
}

static const char *square_event(const ErmTrigger *trigger, int32_t family, int32_t *id)
{
    const int32_t *square = trigger->parameters;
    if (trigger->count != 3 || (uint32_t)square[0] > 1023 || (uint32_t)square[1] > 1023 ||
        (uint32_t)square[2] > 1)
        return "a square is x/y/level, with x and y in 0..1023 and a level of 0 or 1";
    *id = family + square[0] + (square[1] << 16) + (square[2] << 26) + (trigger->post ? LEAVING : 0);
    return NULL;
}

static const char *object_event(const ErmTrigger *trigger, int32_t *id)
{
    if (trigger->count >= 3)
        return square_event(trigger, OBJECT_SQUARE, id);
    int32_t subtype = trigger->count == 2 ? trigger->parameters[1] : -1;
    if ((uint32_t)trigger->parameters[0] > 0x7FFF || subtype < -1 || subtype > 0xFFE)
        return "an object is type or type/subtype, with a type in 0..32767 and a subtype in -1..4094";
    *id = OBJECT_TYPE + (trigger->parameters[0] << 12) + subtype + 1 + (trigger->post ? LEAVING : 0);
    return NULL;
}

static const char *ranged_event(Heap *heap, const ErmTrigger *trigger, int32_t *id)
{
    int32_t number = trigger->parameters[0];
    for (const TriggerRange *range = ranges; range != ranges + COUNT_OF(ranges); range++) {
        if (spelt(trigger->letters, range->letters) && range->post == trigger->post &&
            number >= range->lowest && number <= range->highest) {
            *id = range->first_id + (number - range->lowest);
            return NULL;
        }
    }
    Buffer allowed = {0};
    for (const TriggerRange *range = ranges; range != ranges + COUNT_OF(ranges); range++) {
        if (!spelt(trigger->letters, range->letters) || range->post != trigger->post)
            continue;
        buffer_format(heap, &allowed, "%s%d", allowed.count ? " or " : "", range->lowest);
        if (range->highest != range->lowest)
            buffer_format(heap, &allowed, "..%d", range->highest);
    }
    if (!allowed.count)
        return "only OB, LE and HL have a post-trigger";
    return slice_format(heap, "the number of this trigger must be %s", buffer_finish(heap, &allowed).bytes)
        .bytes;
}

const char *erm_trigger_event(Heap *heap, const ErmTrigger *trigger, int32_t *id)
{
    if (spelt(trigger->letters, "OB"))
        return object_event(trigger, id);
    if (spelt(trigger->letters, "LE"))
        return square_event(trigger, EVENT_SQUARE, id);
    if (trigger->count > 1)
        return "this trigger takes one number at most";
    if (!spelt(trigger->letters, "FU") || trigger->post)
        return ranged_event(heap, trigger, id);
    *id = trigger->parameters[0];
    return *id == 0 || *id < LOWEST_FUNCTION ? "a function's number must be positive, or in -100..-1" : NULL;
}

bool erm_event_square(int32_t id, int32_t square[3])
{
    if (id < 0 || ((id & FAMILY) != OBJECT_SQUARE && (id & FAMILY) != EVENT_SQUARE) || (id & 0xFC00))
        return false;
    square[0] = id & 1023;
    square[1] = id >> 16 & 1023;
    square[2] = id >> 26 & 1;
    return true;
}

bool erm_event_is_function(int32_t id)
{
    return id <= LAST_FUNCTION || (id >= ERM_EVENT_FIRST_NAMED && id < OBJECT_SQUARE);
}

void erm_spell_event(Heap *heap, Buffer *output, int32_t id)
{
    for (const TriggerRange *range = ranges; range != ranges + COUNT_OF(ranges); range++) {
        if (id >= range->first_id && id - range->first_id <= range->highest - range->lowest) {
            buffer_format(heap, output, "%s%s", range->post ? "$" : "", range->letters);
            if (range->highest != 0 || spelt(range->letters, "MF"))
                buffer_format(heap, output, "%d", id - range->first_id + range->lowest);
            return;
        }
    }
    const char *post = id & LEAVING ? "$" : "";
    int32_t square[3];
    if (erm_event_square(id, square)) {
        buffer_format(heap, output, "%s%s%d/%d/%d", post, id & EVENT_SQUARE ? "LE" : "OB", square[0],
                      square[1], square[2]);
    } else if (id > 0 && (id & FAMILY) == OBJECT_TYPE) {
        buffer_format(heap, output, "%sOB%d", post, id >> 12 & 0x7FFF);
        if (id & 0xFFF)
            buffer_format(heap, output, "/%d", (id & 0xFFF) - 1);
    } else {
        buffer_format(heap, output, "FU%d", id);
    }
}

void erm_add_event_names(Heap *heap, Map *names)
{
    for (size_t i = 0; i < COUNT_OF(event_names); i++)
        map_add(heap, names, slice_of(event_names[i].name), NULL)->number = event_names[i].id;
}

Slice erm_function_name(Slice text)
{
    if (text.length < 5 || !slice_starts_with(text, SLICE("FU(")) || !slice_ends_with(text, SLICE(")")))
        return (Slice){0};
    return (Slice){text.bytes + 3, text.length - 4};
}

static bool read_trigger_parameters(Slice text, ErmTrigger *trigger)
{
    while (text.length) {
        Slice digits = slice_take_until(&text, '/');
        int64_t number = 0;
        if (trigger->count == COUNT_OF(trigger->parameters) ||
            !slice_to_integer(digits, INT32_MIN, INT32_MAX, &number))
            return false;
        trigger->parameters[trigger->count++] = (int32_t)number;
    }
    return true;
}

bool erm_event_from_text(Heap *heap, const Map *names, Slice text, int32_t *id)
{
    text.length -= slice_ends_with(text, SLICE(";"));
    text = slice_after(text, slice_starts_with(text, SLICE("!")));
    ErmTrigger trigger = {.post = slice_starts_with(text, SLICE("$"))};
    text = slice_after(text, trigger.post || slice_starts_with(text, SLICE("?")));
    if (text.length >= 2 && erm_is_trigger(text.bytes) &&
        read_trigger_parameters(slice_after(text, 2), &trigger)) {
        memcpy(trigger.letters, text.bytes, 2);
        return erm_trigger_event(heap, &trigger, id) == NULL;
    }
    Slice name = erm_function_name(text);
    const MapEntry *entry = trigger.post ? NULL : map_find(names, name.bytes ? name : text);
    if (entry)
        *id = (int32_t)entry->number;
    return entry != NULL;
}
