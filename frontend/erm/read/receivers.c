#include "frontend/erm/read/receivers.h"

#include "frontend/erm/contract.h"

#include <stdlib.h>

/* The letters are those of WoG 3.59 and of ERA together, and those of common plugins: PA, QU and MA:W.
 */
static const ErmReceiver standard_receivers[] = {
    {"AI", ERM_SELECT_NOTHING, "D! M:* S:3 W:*"},
    {"BA", ERM_SELECT_NOTHING, "A B D E H:1 M:2 O P Q S"},
    {"BF", ERM_SELECT_NOTHING, "C! M! O!"},
    {"BG", ERM_SELECT_NOTHING, "A C D E H N Q S V X"},
    {"BU", ERM_SELECT_NOTHING, "C D:1 E:1 G M! O:1 R! S! T V!"},
    {"CD", ERM_SELECT_NOTHING, "A:2 B0:3 B1:3 B3:3 B! D E:2 M N:1 P"},
    {"CI", ERM_SELECT_NOTHING, "I L"},
    {"CM", ERM_SELECT_NOTHING, "A D F H I M P R S T"},
    {"DG", ERM_SELECT_NOTHING, "G P R"},
    {"FC", ERM_SELECT_NOTHING, "C T U"},
    {"HD", ERM_SELECT_NOTHING, "C M P T"},
    {"HL", ERM_SELECT_NOTHING, "R S"},
    {"LD", ERM_SELECT_NOTHING, "L! T! U!"},
    {"MA", ERM_SELECT_NOTHING,
     "A:1 B:1 C:2 D:1 E:1 F:1 G:1 H:1 I:1 L:1 M:1 N:1 O:1 P:1 R:1 S:1 U:1 V:1 W:1 X:1"},
    {"MF", ERM_SELECT_NOTHING, "D E F N W"},
    {"MM", ERM_SELECT_NOTHING, "D M S"},
    {"MP", ERM_SELECT_NOTHING, "C N:* P! R S"},
    {"MR", ERM_SELECT_NOTHING, "D F M N S"},
    {"OW", ERM_SELECT_NOTHING, "A:1 C D:1 G:1 H! I:1 K:2 N:* O:1 R:2 S:1 T:1 V:1 W:*"},
    {"QW", ERM_SELECT_NOTHING, "A:3"},
    {"RD", ERM_SELECT_NOTHING, "C:1 F:1 I M:1 O! S!"},
    {"TL", ERM_SELECT_NOTHING, "C! E T:1"},
    {"UN", ERM_SELECT_NOTHING,
     "A:* B:1 C! D:3 E! F G:* H! I! J0:2 J1:1 J2:1 J4:1 J5:1 J6:2 J7:2 J10:1 J11:1 J! K:1 L! M:1 N:* O! P:* "
     "Q! "
     "R! S! T:3 U:2 V W! X"},
    {"UX", ERM_SELECT_NOTHING, "G:* K:* M:* S:* T:*"},
    {"VC", ERM_SELECT_NOTHING, "B! C! E! N! W! Y!"},

    {"BH", ERM_SELECT_ID, "C! M N Q!"},
    {"BM", ERM_SELECT_ID, "A B C! D E F G:1 H I J K! L M! N O P Q! R S T U:1 V! Z"},
    {"CE", ERM_SELECT_ID, "B:1 C:1 D! E F H M N Q R U!"},
    {"CO", ERM_SELECT_ID, "A3:2 A4:1 A! B:* D E H N P:* S:1 T X:1"},
    {"DL", ERM_SELECT_ID, "A! C! E! H! N! P! S!"},
    {"EA", ERM_SELECT_ANY, "A:* B:1 C D! E F:* H:* L M O! P R S:* T:* U"},
    {"GE", ERM_SELECT_ID, "B:1 D! E F H M N Q R Z!"},
    {"HO", ERM_SELECT_ID, "D! E! H R! S!"},
    {"IP", ERM_SELECT_ID, "D F! M! R! S! V! W!"},
    {"MW", ERM_SELECT_ID, "A:1 C! E M! P!"},
    {"SS", ERM_SELECT_ID, "A C:1 D:1 E:1 F H:1 I:1 L N O P S W X"},

    {"EX", ERM_SELECT_ANY, "A C! E N R T"},
    {"HE", ERM_SELECT_ANY,
     "A2:2 A1:1 A! B:1 C0:2 C1:2 C2! C:2 D! E F G H:1 I K! L! M:1 N O P R:1 S:1 T! U V:* W X Y:1 Z"},
    {"HT", ERM_SELECT_ANY, "P:1 T V:2 W:2"},

    {"CA", ERM_SELECT_TOWN, "B3:2 B! G:* H:1 I! M:2 N O P R S T U"},
    {"AR", ERM_SELECT_SQUARE, "G:1 M V X"},
    {"CB", ERM_SELECT_SQUARE, "A:* G:1 M R:1 T V"},
    {"CH", ERM_SELECT_SQUARE, "A B S"},
    {"DW", ERM_SELECT_SQUARE, "G:1 M:1 O"},
    {"FR", ERM_SELECT_SQUARE, "B"},
    {"GD", ERM_SELECT_SQUARE, "B N T"},
    {"GR", ERM_SELECT_SQUARE, "F G:1 O"},
    {"KT", ERM_SELECT_SQUARE, "N S"},
    {"LE", ERM_SELECT_SQUARE, "A:* B:* C:1 D! E F G:1 I L M N:1 O P R:1 S:* U X Z!"},
    {"LN", ERM_SELECT_SQUARE, "B N"},
    {"ML", ERM_SELECT_SQUARE, "B"},
    {"MN", ERM_SELECT_SQUARE, "M:1 O R"},
    {"MO", ERM_SELECT_SQUARE, "A B:1 G M O R U"},
    {"MT", ERM_SELECT_SQUARE, "N"},
    {"OB", ERM_SELECT_SQUARE, "B! C D! E! H M:2 R! S! T U"},
    {"PA", ERM_SELECT_SQUARE, "A:* B:* C:1 E F G:1 M N:* O P R:1 S:* U X"},
    {"PM", ERM_SELECT_SQUARE, "P:1 S V"},
    {"PO", ERM_SELECT_SQUARE, "B:1 C! H N O S T V:1"},
    {"QU", ERM_SELECT_SQUARE, "D M:1 N Q:1 R V:*"},
    {"SC", ERM_SELECT_SQUARE, "L P S T"},
    {"SG", ERM_SELECT_SQUARE, "M"},
    {"SK", ERM_SELECT_SQUARE, "A N S"},
    {"SP", ERM_SELECT_SQUARE, "N S"},
    {"SR", ERM_SELECT_SQUARE, "S"},
    {"ST", ERM_SELECT_SQUARE, "N"},
    {"SW", ERM_SELECT_SQUARE, "B N"},
    {"SY", ERM_SELECT_SQUARE, "O P"},
    {"TR", ERM_SELECT_SQUARE, "E G P T V"},
    {"UR", ERM_SELECT_SQUARE, "S"},
    {"WG", ERM_SELECT_SQUARE, "A B R S"},
    {"WH", ERM_SELECT_SQUARE, "S"},
    {"WM", ERM_SELECT_SQUARE, "B"},
    {"WT", ERM_SELECT_SQUARE, "A S"},

    /* Receivers that are compiled; these are the commands that they leave to the game. */
    {"DO", ERM_SELECT_ANY, ""},
    {"FU", ERM_SELECT_ID, "D!"},
    {"IF", ERM_SELECT_NOTHING, "B! F! N! P!"},
    {"MC", ERM_SELECT_ID, ""},
    {"SN", ERM_SELECT_NOTHING, "A! B! D! E! F! H:* K! L! O! P! R! S"},
    {"TM", ERM_SELECT_ID, ""},
    {"VR", ERM_SELECT_ID, ""},
};

static bool is_capital(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

static void add_receiver(ErmReceivers *table, const ErmReceiver *receiver)
{
    table->capitals[receiver->letters[0] - 'A'][receiver->letters[1] - 'A'] = receiver;
}

void erm_receivers_start(ErmReceivers *table)
{
    *table = (ErmReceivers){0};
    for (size_t i = 0; i < COUNT_OF(standard_receivers); i++)
        add_receiver(table, &standard_receivers[i]);
}

const ErmReceiver *erm_find_receiver(const ErmReceivers *table, uint32_t letters)
{
    char first = (char)(letters >> 8);
    char second = (char)letters;
    return is_capital(first) && is_capital(second) ? table->capitals[first - 'A'][second - 'A'] : NULL;
}

int32_t erm_command_traits(const ErmReceiver *receiver, char letter, const int32_t *first, uint32_t count)
{
    if (!is_capital(letter))
        return -1;
    uint32_t all_but_last = count ? count - 1 : 0;
    for (const char *word = strchr(receiver->commands, letter); word; word = strchr(word + 1, letter)) {
        const char *rest = word + 1;
        if (ascii_is_digit(*rest) && (!first || strtol(rest, NULL, 10) != *first))
            continue;
        rest += strspn(rest, "0123456789");
        if (*rest != ':')
            return *rest == '!' ? ERM_TRAIT_ACTION : 0;
        uint32_t keys = rest[1] == '*' ? ERM_MOST_KEYS : (uint32_t)(rest[1] - '0');
        return (int32_t)(keys < all_but_last ? keys : all_but_last);
    }
    return -1;
}

static bool well_formed(Slice commands)
{
    const char *at = commands.bytes + strspn(commands.bytes, " ");
    while (is_capital(*at)) {
        at += 1 + strspn(at + 1, "0123456789");
        if (*at == '!')
            at++;
        else if (*at == ':' && (at[1] == '*' || (at[1] >= '0' && at[1] <= '0' + ERM_MOST_KEYS)))
            at += 2;
        at += strspn(at, " ");
    }
    return at == commands.bytes + commands.length && commands.length <= 1000;
}

static void complain(Compilation *compilation, const YamlNode *node, const char *message)
{
    diagnose(&compilation->diagnostics, SEVERITY_ERROR, erm_fault_codes[ERM_FAULT_DATA_FILE], node->position,
             "%s", message);
}

static bool read_selector(Compilation *compilation, const YamlNode *node, ErmSelector *selector)
{
    static const char *const names[] = {"none", "id", "square", "town", "any"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (node->kind == YAML_NODE_SCALAR && slice_equal(node->text, slice_of(names[i]))) {
            *selector = (ErmSelector)i;
            return true;
        }
    }
    complain(compilation, node, "a selector is none, id, square, town or any");
    return false;
}

static void extend_receiver(ErmReceivers *table, Compilation *compilation, const YamlNode *node)
{
    static const char *const keys[] = {"selector", "commands", NULL};
    Slice name = node->key->text;
    if (name.length != 2 || !is_capital(name.bytes[0]) || !is_capital(name.bytes[1])) {
        complain(compilation, node->key, "a receiver's name is two capital letters");
        return;
    }
    if (!yaml_tree_keys(node, keys, &compilation->diagnostics))
        return;
    const YamlNode *commands = yaml_tree_find(node, "commands");
    if (!commands || commands->kind != YAML_NODE_SCALAR || !well_formed(commands->text)) {
        complain(compilation, commands ? commands : node->key,
                 "'commands' is a line of up to 1000 bytes, of words such as A, B:1, C2:* and D!, with at "
                 "most 4 keys");
        return;
    }
    const ErmReceiver *known = erm_find_receiver(table, ERM_RECEIVER(name.bytes[0], name.bytes[1]));
    ErmReceiver *receiver = HEAP_NEW(compilation->heap, ErmReceiver);
    *receiver = known ? *known : (ErmReceiver){{name.bytes[0], name.bytes[1]}, ERM_SELECT_ANY, ""};
    const YamlNode *selector = yaml_tree_find(node, "selector");
    if (selector && !read_selector(compilation, selector, &receiver->selector))
        return;
    receiver->commands =
        slice_format(compilation->heap, "%s %s", commands->text.bytes, receiver->commands).bytes;
    add_receiver(table, receiver);
}

void erm_receivers_extend(ErmReceivers *table, Compilation *compilation, const YamlNode *root)
{
    if (!yaml_tree_expect(root, YAML_NODE_MAP, &compilation->diagnostics))
        return;
    VECTOR_EACH (YamlNode *const, node, &root->children)
        extend_receiver(table, compilation, *node);
}
