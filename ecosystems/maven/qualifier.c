/* What the words of a version mean by custom. Maven itself knows only their order. */
#include "ecosystems/maven/version.h"

#include <string.h>

#define DIGITS "0123456789"
#define SHORTEST_HASH 7
#define SHORTEST_DATE 6

typedef enum {
    WORD_FLAVOUR,  /* names a line of releases: `android`, `redhat` */
    WORD_PLATFORM, /* likewise, together with the number after it: `jre8`, `groovy-4.0` */
    WORD_UNSTABLE,
    WORD_NEUTRAL,
} WordKind;

typedef struct {
    const char *text;
    size_t length;
    WordKind kind;
} Word;

static const struct {
    WordKind kind;
    const char *const *words;
} meanings[] = {
    {WORD_UNSTABLE, UW_STRV("alpha", "beta", "milestone", "rc", "cr", "snapshot", "ea", "eap",
                            "preview", "pre", "prerelease", "pr", "dev", "nightly", "canary",
                            "experimental", "unstable", "draft", "edr", "pfd", "prd", "test")},
    {WORD_NEUTRAL, UW_STRV("final", "ga", "release", "stable", "sp", "sr", "sec", "patch", "fix",
                           "hotfix", "build", "rev", "update", "incubating", "incubator", "lts")},
    {WORD_PLATFORM, UW_STRV("jre", "jdk", "java", "groovy", "scala", "kotlin", "hadoop", "spark",
                            "ee", "jakarta", "spring", "boot")},
};

static WordKind kind_of(const char *text, size_t length)
{
    if (length == 1)
        return strchr("abmABM", *text) != NULL && g_ascii_isdigit(text[1]) ? WORD_UNSTABLE
                                                                           : WORD_NEUTRAL;
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
        for (const char *const *word = meanings[i].words; *word != NULL; word++)
            if (g_ascii_strncasecmp(text, *word, length) == 0 && (*word)[length] == '\0')
                return meanings[i].kind;
    return WORD_FLAVOUR;
}

/* The length of a commit's hash that fills the part at `text`, as in `1.2-g3fa9c01`; else 0. */
static size_t hash_length(const char *text)
{
    size_t prefix = *text == 'v' || *text == 'g';
    size_t length = strspn(text + prefix, DIGITS "abcdef_");
    return length >= SHORTEST_HASH && !g_ascii_isalnum(text[prefix + length]) ? prefix + length : 0;
}

/* Moves `word`, which starts out empty at the start of `version`, to the next one. */
static bool next_word(const char *version, Word *word)
{
    const char *at = word->text + word->length;
    while (*at != '\0') {
        size_t hash = at > version && !g_ascii_isalnum(at[-1]) ? hash_length(at) : 0;
        if (hash == 0 && g_ascii_isalpha(*at))
            break;
        at += MAX(hash, 1);
    }
    size_t length = 0;
    while (g_ascii_isalpha(at[length]))
        length++;
    *word = (Word){at, length, length > 0 ? kind_of(at, length) : WORD_NEUTRAL};
    if (word->kind == WORD_PLATFORM) {
        word->length += strspn(at + length, DIGITS ".-_");
        while (!g_ascii_isalnum(at[word->length - 1]))
            word->length--;
    }
    return length > 0;
}

/* A deployed snapshot ends in `-20240131.235959-7`. */
static bool is_timestamped(const char *version)
{
    for (const char *at = strchr(version, '-'); at != NULL; at = strchr(at + 1, '-'))
        if (strspn(at + 1, DIGITS) == 8 && at[9] == '.' && strspn(at + 10, DIGITS) == 6 &&
            at[16] == '-')
            return true;
    return false;
}

bool uw_maven_version_is_stable(const char *version)
{
    for (Word word = {version}; next_word(version, &word);)
        if (word.kind == WORD_UNSTABLE)
            return false;
    return uw_maven_version_is_valid(version) && !is_timestamped(version);
}

static bool next_flavour(const char *version, Word *word)
{
    while (next_word(version, word))
        if (word->kind == WORD_FLAVOUR || word->kind == WORD_PLATFORM)
            return true;
    return false;
}

static bool is_date(const char *version)
{
    return strspn(version, DIGITS) >= SHORTEST_DATE;
}

bool uw_maven_version_succeeds(const char *from, const char *to)
{
    if (is_date(to) && !is_date(from))
        return false;
    Word old = {from}, new = {to};
    for (;;) {
        bool old_has_more = next_flavour(from, &old), new_has_more = next_flavour(to, &new);
        if (!old_has_more || !new_has_more)
            return old_has_more == new_has_more;
        if (old.length != new.length || g_ascii_strncasecmp(old.text, new.text, old.length) != 0)
            return false;
    }
}
