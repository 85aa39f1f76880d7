#include "impact/successors.h"

#include "impact/between.h"
#include "impact/homes.h"
#include "notice/marks.h"
#include "notice/notes.h"

#include <string.h>

#define CHAIN_LIMIT 8

typedef struct {
    UwDiff *diff;
    const UwValue *value;
    const UwRenameQuery *query;
    UwSuccessors found;
    GHashTable *seen;
    bool is_refused; /* a mark asks for more than a name, so no lower source counts */
} Search;

/* How a name was reached. One release may rename what an earlier one renamed. */
typedef struct {
    const char *name;
    const UwQuote *quote; /* that began the chain; NULL at its start */
    unsigned depth;
} Link;

static void follow(Search *search, Link link);

static const char *last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot != NULL ? dot + 1 : name;
}

/* Whether `word` is the part of `name` before its last, but for letter case and punctuation. */
static bool is_qualifier(const char *name, const char *word)
{
    const char *end = last_part(name) - 1, *start = end;
    while (start > name && strchr("./", start[-1]) == NULL)
        start--;
    for (; start < end || *word != '\0'; word++) {
        while (start < end && !g_ascii_isalnum(*start))
            start++;
        if (*word == '\0' ||
            (g_ascii_isalnum(*word) &&
             (start == end || g_ascii_tolower(*start++) != g_ascii_tolower(*word))))
            return false;
    }
    return true;
}

static const char *last_word(const char *path)
{
    const char *start = path + strlen(path);
    while (start > path && strchr("./:", start[-1]) == NULL)
        start--;
    return start;
}

/* Notes keep to the customary alias of a package: `np.inf`. */
static bool is_initials(const char *name, const char *package)
{
    return last_part(name) == name + 3 && g_ascii_islower(name[1]) && name[0] == *package &&
           strchr(package + 1, name[1]) != NULL;
}

/* "Client.get" says nothing of any other `get`. */
static bool fits_owner(const Search *search, const char *name)
{
    if (strchr(name, '.') == NULL)
        return true;
    const UwValue *value = search->value;
    g_autoptr(GString) plain = g_string_new(name);
    g_string_replace(plain, ".prototype.", ".", 1);
    const char *package = strrchr(search->diff->import_name, '/');
    package = package != NULL ? package + 1 : search->diff->import_name;
    return is_qualifier(plain->str, last_word(search->query->owner)) ||
           is_qualifier(plain->str, last_word(value->label)) ||
           (value->is_module && (is_qualifier(plain->str, package) || is_initials(name, package)));
}

static bool is_name(const char *text)
{
    for (const char *c = text; *c != '\0'; c++)
        if (!g_ascii_isalnum(*c) && *c != '_' && *c != '$' && (c[1] != '\0' || !strchr("?!", *c)))
            return false;
    return *text != '\0' && !g_ascii_isdigit(*text);
}

static GArray *signatures_of(const UwDiff *diff, const UwView *view)
{
    bool is_class = diff->ecosystem->language->calls_classes &&
                    uw_view_find(view, UW_ROLE_INSTANCE, NULL).view != NULL;
    return uw_view_signatures(view, is_class ? UW_ROLE_NEW : UW_ROLE_CALL);
}

const UwMember *uw_found_mark(const UwDiff *diff, UwFound found)
{
    if (found.deprecation != NULL || found.view == NULL ||
        !diff->ecosystem->language->calls_classes)
        return found.deprecation;
    g_autoptr(GArray) signatures = signatures_of(diff, found.view);
    return uw_signatures_mark(signatures);
}

static void cite(Search *search, const UwQuote *quote, bool proves)
{
    UwSuccessors *found = &search->found;
    if (found->quote.text != NULL && (!proves || found->names->len > 0))
        return;
    uw_quote_clear(&found->quote);
    found->quote = uw_quote_copy(quote);
}

static void object(Search *search, const UwQuote *quote, const char *objection)
{
    cite(search, quote, false);
    search->found.objection = search->found.objection ?: objection;
}

/* `quote` says that `name` follows the link's. */
static void propose(Search *search, Link from, const char *name, const UwQuote *quote)
{
    UwDiff *diff = search->diff;
    const Link link = {uw_diff_say(diff, "%s", name), from.quote ?: quote, from.depth + 1};
    if (!g_hash_table_add(search->seen, (void *)link.name))
        return;
    UwFound next = uw_view_find(search->value->new, search->query->role, name);
    const UwMember *mark = uw_found_mark(diff, next);
    unsigned known = search->found.names->len;
    if ((next.view == NULL || mark != NULL) && link.depth <= CHAIN_LIMIT)
        follow(search, link);
    if (search->found.names->len > known)
        return;
    if (next.view == NULL) {
        object(search, link.quote,
               uw_diff_say(diff, "%s does not define `%s` there", diff->to, name));
    } else if (mark != NULL && (search->query->remains || mark->flags & UW_MEMBER_RAISES)) {
        object(search, link.quote, uw_diff_say(diff, "`%s` is deprecated too", name));
    } else {
        cite(search, link.quote, true);
        g_ptr_array_add(search->found.names, (void *)link.name);
    }
}

/* The target's module or namespace that `dotted` spells, in full or from the package's top. */
static const char *find_home(Search *search, const char *dotted, const char *name)
{
    UwDiff *diff = search->diff;
    const char *top = diff->new_name ?: diff->import_name, *word = last_word(top);
    size_t first = strcspn(dotted, "./");
    g_autofree char *start = g_strndup(dotted, first);
    const char *below = g_strv_contains(UW_STRV("crate", word), start)
                            ? dotted + first + (dotted[first] != '\0')
                            : dotted;
    for (const char *const *joint = UW_STRV(".", "::", "/"); *joint != NULL; joint++) {
        g_autofree char *whole = g_strjoin(".", top, *below != '\0' ? below : NULL, NULL);
        for (const char *const *form = UW_STRV(dotted, whole); *form != NULL; form++) {
            size_t kept = g_str_has_prefix(*form, top) ? strlen(top) : 0;
            g_autoptr(GString) rest = g_string_new(*form + kept);
            g_string_replace(rest, ".", *joint, 0);
            const char *home = uw_diff_say(diff, "%.*s%s", (int)kept, *form, rest->str);
            const UwView *view = uw_homes_view(diff, search->value, home);
            UwFound found =
                view != NULL ? uw_view_find(view, search->query->role, name) : (UwFound){0};
            if (found.view != NULL && uw_found_mark(diff, found) == NULL)
                return home;
        }
    }
    return NULL;
}

/* `dotted` is a successor in another module, or the module that the name has gone to. Looking there
 * reads the whole release, so it is done only for the code's own uses. */
static bool propose_elsewhere(Search *search, Link link, const char *dotted, const UwQuote *quote)
{
    UwDiff *diff = search->diff;
    const char *name = last_part(dotted);
    if (name == dotted || diff->between == NULL || search->query->is_key ||
        search->query->overloads != NULL)
        return false;
    g_autofree char *qualifier = g_strndup(dotted, name - 1 - dotted);
    const char *home = find_home(search, dotted, link.name);
    name = home != NULL ? link.name : name;
    home = home ?: find_home(search, qualifier, name);
    if (home == NULL)
        return false;
    if (g_hash_table_add(search->seen, (void *)uw_diff_say(diff, "%s %s", home, name))) {
        cite(search, link.quote ?: quote, true);
        search->found.home = search->found.names->len == 0 ? home : search->found.home;
        g_ptr_array_add(search->found.names, (void *)uw_diff_say(diff, "%s", name));
    }
    return true;
}

/* Whether the arguments that a mark shows are just the signature's own. */
static bool passes_the_same(const UwAdvice *advice, const UwSignature *signature)
{
    g_auto(GStrv) shown = g_strsplit(advice->arguments, ",", 0);
    unsigned count = g_strv_length(shown);
    if (advice->arguments_kind == UW_ARGUMENTS_SHOWN && (count == 0 || !strcmp(*shown, "...")))
        return true;
    if (signature == NULL)
        return false;
    /* An extension's receiver is a parameter that no call writes among the others. */
    const UwMember *first = uw_signature_member(signature, 0);
    unsigned skipped = advice->arguments_kind == UW_ARGUMENTS_EXACT && first && !*first->note;
    bool is_same = uw_signature_has_count(signature, count + skipped);
    for (unsigned i = 0; is_same && advice->arguments_kind != UW_ARGUMENTS_TYPES && i < count; i++)
        is_same = strcmp(shown[i] + (*shown[i] == '*'),
                         uw_signature_member(signature, i + skipped)->note) == 0;
    return is_same;
}

/* Returns whether the mark names a successor. */
static bool read_mark(Search *search, Link link, const UwMember *mark, const char *version,
                      const UwSignature *signature)
{
    UwDiff *diff = search->diff;
    g_auto(UwAdvice) advice = uw_mark_read(mark->note, link.name);
    const UwQuote own = {(char *)mark->note, (char *)uw_diff_say(diff, "%s@%s/%s:%u", diff->package,
                                                                 version, mark->file, mark->line)};
    const UwQuote *quote = link.quote ?: &own;
    const char *name = advice.name != NULL ? last_part(advice.name) : NULL;
    bool is_here = name != NULL && fits_owner(search, advice.name);
    bool fits = advice.arguments == NULL || passes_the_same(&advice, signature);
    bool may_move = name != NULL && fits && advice.rival == NULL &&
                    (!is_here || strcmp(name, link.name) == 0 ||
                     uw_view_find(search->value->new, search->query->role, name).view == NULL ||
                     strstr(mark->note, "oved to") != NULL);
    if (may_move && propose_elsewhere(search, link, advice.name, quote))
        return true;
    if (name == NULL || (is_here && strcmp(name, link.name) == 0)) {
        if (advice.advises)
            object(search, quote, "its mark asks for more than a new name");
        return false;
    }
    if (is_here && fits) {
        propose(search, link, name, quote);
        if (advice.rival != NULL)
            propose(search, link, last_part(advice.rival), quote);
    }
    if (is_here && fits && (advice.rival == NULL || search->found.names->len > 1))
        return true;
    search->is_refused = true;
    search->found.objection = NULL;
    object(search, quote,
           !fits          ? uw_diff_say(diff, "its mark passes other arguments to `%s`", name)
           : advice.rival ? uw_diff_say(diff, "its mark also offers `%s`", advice.rival)
                          : uw_diff_say(diff, "its successor `%s` is elsewhere", advice.name));
    return true;
}

/* Each overload may have a mark of its own. */
static void read_marks(Search *search, Link link, UwFound found, const char *version)
{
    const GArray *chosen = link.depth == 0 ? search->query->overloads : NULL;
    const UwMember *whole = uw_found_mark(search->diff, found);
    if (whole == NULL && chosen == NULL)
        return;
    g_autoptr(GArray) all = chosen == NULL ? signatures_of(search->diff, found.view) : NULL;
    const GArray *signatures = chosen ?: all;
    unsigned named = 0;
    for (unsigned i = 0; i < MAX(signatures->len, 1); i++) {
        const UwSignature *each =
            signatures->len > 0 ? &g_array_index(signatures, UwSignature, i) : NULL;
        bool has_own = each != NULL && *each->member->note != '\0' &&
                       (whole == NULL || each->member->role == UW_ROLE_CALL);
        if (has_own || whole != NULL)
            named += read_mark(search, link, has_own ? each->member : whole, version, each);
    }
    if (named > 0 && named < signatures->len) {
        search->is_refused = true;
        search->found.objection = "only some of its overloads name a successor";
    }
}

static bool is_in_range(const UwDiff *diff, const UwRename *rename)
{
    const UwVersioning *versioning = diff->ecosystem->versioning;
    return rename->version == NULL || (versioning->compare(diff->from, rename->version) < 0 &&
                                       versioning->compare(rename->version, diff->to) <= 0);
}

static bool fits_kind(const Search *search, const UwRename *rename)
{
    return rename->kind == UW_RENAME_SYMBOL || rename->kind == UW_RENAME_MOVE ||
           (rename->kind == UW_RENAME_KEY && !search->value->is_module);
}

/* A keyword is not dropped where a note says what to do about it, in whatever words. */
static void read_advice(Search *search, const char *name)
{
    UwDiff *diff = search->diff;
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("[`'\"]%s[`'\"]|\\b%s=", escaped, escaped);
    g_autoptr(GRegex) names_it = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    UW_EACH (const UwNotedRelease, release, names_it != NULL ? diff->noted : NULL) {
        UW_EACH (const UwNote, note, release->changes) {
            g_autofree char *text = g_strjoin(" ", note->summary, note->detail, NULL);
            if (g_regex_match(names_it, text, 0, NULL) && uw_prose_advises(text))
                object(search, &(UwQuote){note->summary, note->source},
                       "a release note may name a successor");
        }
    }
}

static void read_notes(Search *search, Link link)
{
    UW_EACH (const UwRename, rename, search->diff->renames) {
        const char *name = last_part(rename->new_name);
        if (strcmp(last_part(rename->old_name), link.name) != 0 || !fits_kind(search, rename) ||
            !is_name(name) || !is_in_range(search->diff, rename) ||
            !fits_owner(search, rename->old_name))
            continue;
        if (rename->kind != UW_RENAME_MOVE && fits_owner(search, rename->new_name))
            propose(search, link, name, &rename->quote);
        else
            propose_elsewhere(search, link, rename->new_name, &rename->quote);
    }
}

const UwMember *uw_view_synonym(const UwView *owner, const char *name)
{
    const UwShape *shape = NULL;
    for (unsigned i = 0; (shape = uw_view_shape(owner, i)) != NULL; i++) {
        unsigned count = 0;
        const UwMember *synonym = uw_shape_members(shape, UW_ROLE_SYNONYM, name, &count);
        if (count > 0)
            return synonym;
    }
    return NULL;
}

bool uw_view_has_identity(const UwView *view, UwMemberRole role)
{
    return role == UW_ROLE_TYPE || uw_view_instance(view) != NULL ||
           uw_view_find(view, UW_ROLE_CALL, NULL).view != NULL;
}

static void read_synonyms(Search *search, Link link)
{
    UwDiff *diff = search->diff;
    const UwRenameQuery *query = search->query;
    const UwView *owner = query->remains ? search->value->new : search->value->old;
    const UwView *view = uw_view_find(owner, query->role, link.name).view;
    if (view == NULL || !uw_view_has_identity(view, query->role))
        return;
    const UwMember *own = uw_view_synonym(owner, link.name);
    const char *meant = own != NULL ? own->spelling : link.name;
    g_autoptr(GPtrArray) names = uw_view_names(owner, UW_ROLE_SYNONYM);
    g_ptr_array_insert(names, 0, (void *)meant);
    UW_EACH (const char, name, names) {
        const UwMember *other = name == meant ? own : uw_view_synonym(owner, name);
        if (other == NULL || strcmp(other->spelling, meant) != 0 || !is_name(name) ||
            g_strcmp0(name, diff->ecosystem->language->default_export) == 0 ||
            (*name == '_' && *link.name != '_') ||
            uw_view_find(owner, query->role, name).view != view ||
            uw_view_find(search->value->new, query->role, name).view == NULL)
            continue;
        const UwMember *said = own ?: other;
        const char *source =
            uw_diff_say(diff, "%s@%s/%s:%u", diff->package, query->remains ? diff->to : diff->from,
                        said->file, said->line);
        propose(search, link, name, &(UwQuote){(char *)said->note, (char *)source});
        if (name == meant && search->found.names->len > 0)
            return; /* the original goes before its other aliases */
    }
}

static void read_between(Search *search, Link link)
{
    UwRenameQuery query = *search->query;
    query.name = link.name;
    UwSighting seen = uw_between_look(search->diff->between, search->diff, search->value, &query);
    if (seen.version != NULL)
        read_marks(search, link, seen.found, seen.version);
    else if (seen.is_unsure && search->value->is_keywords)
        search->found.objection =
            search->found.objection
                ?: "a release in between may name a successor, and was not read";
}

static void follow(Search *search, Link link)
{
    const UwDiff *diff = search->diff;
    const UwMemberRole role = search->query->role;
    const GPtrArray *names = search->found.names;
    const unsigned known = names->len;
    UwFound new = uw_view_find(search->value->new, role, link.name);
    read_marks(search, link, new, diff->to);
    if (search->query->overloads != NULL)
        return;
    UwFound old = uw_view_find(search->value->old, role, link.name);
    read_marks(search, link, old, diff->from);
    if (names->len == known && !search->is_refused)
        read_notes(search, link);
    if (names->len == 0 && link.depth == 0 && search->found.objection == NULL &&
        !search->query->needs_words)
        read_synonyms(search, link);
    if (names->len == known && !search->is_refused && new.view == NULL &&
        diff->between != NULL &&uw_found_mark(diff, old) == NULL)
        read_between(search, link);
}

UwSuccessors uw_successors_find(UwDiff *diff, const UwValue *value, const UwRenameQuery *query)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Search search = {diff, value, query, {g_ptr_array_new()}, seen};
    g_hash_table_add(seen, (void *)query->name);
    follow(&search, (Link){query->name});
    if (value->is_keywords && search.found.names->len == 0 && search.found.objection == NULL)
        read_advice(&search, query->name);
    if (search.is_refused)
        g_ptr_array_set_size(search.found.names, 0);
    return search.found;
}

void uw_successors_clear(UwSuccessors *successors)
{
    g_clear_pointer(&successors->names, g_ptr_array_unref);
    uw_quote_clear(&successors->quote);
}
