#include "core/syntax/schema.h"
#include "core/syntax/yaml.h"
#include "tests/support/test.h"

typedef struct {
    bool flag;
    int count;
    char *word;
    GPtrArray *words;
    const UwNode *node;
} Record;

static const UwField inner_fields[] = {{"count", UW_FIELD_COUNT, offsetof(Record, count)}, {0}};
static const UwField fields[] = {
    {"flag", UW_FIELD_BOOLEAN, offsetof(Record, flag)},
    {"word", UW_FIELD_STRING, offsetof(Record, word)},
    {"words", UW_FIELD_STRINGS, offsetof(Record, words)},
    {"inner", UW_FIELD_SECTION, 0, inner_fields},
    {"node", UW_FIELD_NODE, offsetof(Record, node)},
    {0},
};

static const struct Case {
    const char *name, *text, *expected; /* the record, or the message */
    const char *hint;
} cases[] = {
    {"/schema/empty-keeps-defaults", "", "1 7 <usual> [] 0"},
    {"/schema/null-keeps-defaults", "flag:\nword: ~\ninner:", "1 7 <usual> [] 0"},
    {"/schema/every-kind", "flag: False\nword: ''\nwords: [a, 1]\ninner: {count: 0}\nnode: [x, y]",
     "0 0 <> [a,1] 2"},
    {"/schema/one-string-is-a-list", "words: a", "1 7 <usual> [a] 0"},
    {"/schema/unknown-key", "flag: true\nFlag: true", "line 2: there is no setting `Flag`",
     "the settings here are flag, word, words, inner, node"},
    {"/schema/unknown-section", "\n\nother:\n  a: 1", "line 3: there is no setting `other`",
     "the settings here are flag, word, words, inner, node"},
    {"/schema/unknown-inner-key", "inner:\n  flag: true", "line 2: there is no setting `flag`",
     "the settings here are count"},
    {"/schema/key-twice", "word: a\nword: b", "line 1: `word` must be given only once"},
    {"/schema/yes-is-no-boolean", "flag: yes", "line 1: `flag` must be true or false"},
    {"/schema/negative", "inner: {count: -1}",
     "line 1: `count` must be a whole number from 0 to 1000000"},
    {"/schema/unit", "inner: {count: 3 days}",
     "line 1: `count` must be a whole number from 0 to 1000000"},
    {"/schema/list-for-string", "word: [a]", "line 1: `word` must be a string"},
    {"/schema/map-for-list", "words: {a: b}", "line 1: `words` must be a list of strings"},
    {"/schema/list-in-list", "words:\n- a\n- [b]", "line 3: this must be a string"},
    {"/schema/no-map", "- a", "line 1: this must be a map of `key: value` lines"},
};

static void check_case(const void *data)
{
    const struct Case *c = data;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = uw_text_bytes(c->text);
    g_autoptr(UwDocument) document = uw_yaml_read(text, NULL);
    g_autoptr(GPtrArray) words = uw_strings_new();
    Record record = {true, 7, g_strdup("usual"), words};
    bool read = uw_schema_read(text, document->root, fields, &record, &error);
    g_autofree char *word = record.word;
    g_autofree char *joined = uw_strings_join(words, ",");
    g_autofree char *shown =
        g_strdup_printf("%d %d <%s> [%s] %u", record.flag, record.count, word ? word : "", joined,
                        record.node != NULL ? record.node->count : 0);
    g_assert_cmpstr(read ? shown : error->message, ==, c->expected);
    g_assert_cmpstr(read ? NULL : uw_error_hint(error), ==, c->hint);
}

UW_TEST_MAIN(cases, check_case)
