#include "ecosystems/maven/version.h"

#include <string.h>

/* Maven nests a list at each hyphen, always as the last item of the list before. So a flat row of
 * items, with a mark where each list opens, holds the same. The kinds are in Maven's order. */
typedef enum {
    ITEM_WORD,
    ITEM_LIST,
    ITEM_NUMBER
} ItemKind;

typedef enum {
    RANK_ALPHA,
    RANK_BETA,
    RANK_MILESTONE,
    RANK_CANDIDATE,
    RANK_SNAPSHOT,
    RANK_RELEASE,
    RANK_SERVICE_PACK,
    RANK_OTHER,
} Rank;

typedef struct {
    const char *text; /* a number's has no leading zeros */
    guint8 length, kind, rank;
} Item;

typedef struct {
    Item items[3 * UW_MAVEN_VERSION_LIMIT];
    size_t count;
} Items;

static const struct {
    const char *word;
    Rank rank;
    bool needs_number;
} ranks[] = {
    {"alpha", RANK_ALPHA},     {"a", RANK_ALPHA, true},       {"beta", RANK_BETA},
    {"b", RANK_BETA, true},    {"milestone", RANK_MILESTONE}, {"m", RANK_MILESTONE, true},
    {"rc", RANK_CANDIDATE},    {"cr", RANK_CANDIDATE},        {"snapshot", RANK_SNAPSHOT},
    {"ga", RANK_RELEASE},      {"final", RANK_RELEASE},       {"release", RANK_RELEASE},
    {"sp", RANK_SERVICE_PACK},
};

bool uw_maven_version_is_valid(const char *version)
{
    size_t length = 0;
    for (; version[length] != '\0'; length++)
        if (length == UW_MAVEN_VERSION_LIMIT ||
            (!g_ascii_isalnum(version[length]) && strchr(".-_+~", version[length]) == NULL))
            return false;
    return g_ascii_isalnum(version[0]) && version[length - 1] != '+';
}

static Rank rank_of(const char *word, size_t length)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++)
        if (g_ascii_strncasecmp(word, ranks[i].word, length) == 0 &&
            ranks[i].word[length] == '\0' &&
            (!ranks[i].needs_number || g_ascii_isdigit(word[length])))
            return ranks[i].rank;
    return RANK_OTHER;
}

/* How an item compares with the end of a version. */
static int sign_of(const Item *item)
{
    return item->kind == ITEM_WORD ? (int)item->rank - RANK_RELEASE : item->length;
}

static bool list_is_empty(const Items *row)
{
    return row->count == 0 || row->items[row->count - 1].kind == ITEM_LIST;
}

static void open_list(Items *row)
{
    while (!list_is_empty(row) && sign_of(&row->items[row->count - 1]) == 0)
        row->count--;
    row->items[row->count++] = (Item){.kind = ITEM_LIST};
}

static void add_item(Items *row, const char *start, const char *end)
{
    if (start == end || g_ascii_isdigit(*start)) {
        while (start < end && *start == '0')
            start++;
        row->items[row->count++] = (Item){start, end - start, ITEM_NUMBER};
        return;
    }
    /* `1.0.RC1` and `1.0.Final` count as if a hyphen stood before the word. */
    if (*end != '.' && *end != '-' && !list_is_empty(row))
        open_list(row);
    row->items[row->count++] = (Item){start, end - start, ITEM_WORD, rank_of(start, end - start)};
}

static void split(const char *version, Items *row)
{
    row->count = 0;
    for (const char *start = version; *start != '\0';) {
        const char *end = start;
        while (*end != '\0' && *end != '.' && *end != '-' &&
               g_ascii_isdigit(*end) == g_ascii_isdigit(*start))
            end++;
        add_item(row, start, end);
        if (*end != '.' && *end != '\0')
            open_list(row);
        start = end + (*end == '.' || *end == '-');
    }
    while (row->count > 0 && sign_of(&row->items[row->count - 1]) == 0)
        row->count--;
}

static int compare_items(const Item *a, const Item *b)
{
    if (a->kind != b->kind)
        return a->kind - b->kind;
    if (a->kind == ITEM_LIST)
        return 0;
    if (a->kind == ITEM_WORD && (a->rank != RANK_OTHER || b->rank != RANK_OTHER))
        return a->rank - b->rank;
    if (a->kind == ITEM_NUMBER && a->length != b->length)
        return a->length - b->length;
    int order = g_ascii_strncasecmp(a->text, b->text, MIN(a->length, b->length));
    return order != 0 ? order : a->length - b->length;
}

static int sign_from(const Items *row, size_t index)
{
    int sign = 0;
    for (; sign == 0 && index < row->count; index++)
        sign = sign_of(&row->items[index]);
    return (sign > 0) - (sign < 0);
}

int uw_maven_version_compare(const char *a, const char *b)
{
    bool a_is_valid = uw_maven_version_is_valid(a), b_is_valid = uw_maven_version_is_valid(b);
    if (!a_is_valid || !b_is_valid)
        return a_is_valid != b_is_valid ? a_is_valid - b_is_valid : strcmp(a, b);
    Items left, right;
    split(a, &left);
    split(b, &right);
    size_t at = 0;
    int order = 0;
    while (at < left.count && at < right.count &&
           (order = compare_items(&left.items[at], &right.items[at])) == 0)
        at++;
    /* Maven's own order has cycles: 1-rc1 < 1 < 1.x.2 < 1-rc1. Asking first on which side of their
     * common start the two lie changes only such pairs, and makes the order total. */
    int sides = sign_from(&left, at) - sign_from(&right, at);
    return sides != 0 ? sides : order;
}

static bool is_breaking(const char *from, const char *to)
{
    char *from_rest = NULL, *to_rest = NULL;
    guint64 major = g_ascii_strtoull(from, &from_rest, 10);
    if (major != g_ascii_strtoull(to, &to_rest, 10))
        return true;
    if (major > 0)
        return false;
    return *from_rest != '.' || *to_rest != '.' ||
           g_ascii_strtoull(from_rest + 1, NULL, 10) != g_ascii_strtoull(to_rest + 1, NULL, 10);
}

const UwVersioning uw_maven_versioning = {
    .is_valid = uw_maven_version_is_valid,
    .compare = uw_maven_version_compare,
    .is_stable = uw_maven_version_is_stable,
    .is_breaking = is_breaking,
    .admits = uw_maven_range_admits,
    .lowest = uw_maven_range_lowest,
    .succeeds = uw_maven_version_succeeds,
    .spelling_matters = true,
};
