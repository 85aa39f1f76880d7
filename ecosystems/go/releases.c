#include "ecosystems/go/releases.h"

#include "core/semver.h"
#include "ecosystems/go/module.h"
#include "ecosystems/go/protocol.h"

#include <string.h>

/* Nothing lists a project's majors. The search ends after this many absent ones in a row, since
 * projects do skip one. */
#define ABSENT_MAJORS 2
#define MAX_MAJORS 1000
#define MAX_AT_ONCE 32
/* How many of the newest versions are described in the look-up's own last round. */
#define LIKELY_TARGETS 2

/* The versions under one path. */
typedef struct {
    char *path;
    UwPackage *listed; /* sorted, oldest first */
} Line;

static void line_free(Line *line)
{
    g_free(line->path);
    uw_package_unref(line->listed);
    g_free(line);
}

static const char *version_at(const Line *line, size_t index)
{
    return uw_package_at(line->listed, index)->version;
}

static int compare_releases(const void *a, const void *b)
{
    return uw_semver_compare(((const UwRelease *)a)->version, ((const UwRelease *)b)->version);
}

/* Takes `listed`, and drops the tags of other majors, which some proxies list too. */
static Line *line_new(const char *path, UwGoMajor major, UwPackage *listed)
{
    for (unsigned i = listed->releases->len; i-- > 0;)
        if (!uw_go_major_allows(major, uw_package_at(listed, i)->version))
            g_array_remove_index_fast(listed->releases, i);
    g_array_sort(listed->releases, compare_releases);
    Line *line = g_new(Line, 1);
    *line = (Line){g_strdup(path), listed};
    return line;
}

static bool is_newer(const UwRegistryQuery *query, const char *version)
{
    return query->version == NULL || uw_semver_compare(version, query->version) > 0;
}

/* The version whose go.mod speaks for the module: the highest release, or else the highest
 * pre-release. NULL if there are only +incompatible ones, which have no go.mod. */
static const char *speaking_version(const Line *line)
{
    const char *found = NULL;
    for (size_t i = line->listed->releases->len; i-- > 0;) {
        const char *version = version_at(line, i);
        if (uw_go_version_is_incompatible(version))
            continue;
        if (uw_semver_is_stable(version))
            return version;
        found = found != NULL ? found : version;
    }
    return found;
}

typedef struct {
    const UwRegistryQuery *query;
    UwGoMajor own;
    GPtrArray *lines; /* Line: the later majors found, in rising order */
    guint64 next;     /* the first major not yet asked for */
    guint64 highest;  /* the last one known to exist */
    unsigned asked;
    bool pending;
} Search;

static bool probe(Search *search, GError **error)
{
    UwGoMajor major = search->own;
    major.major = search->next++;
    major.style = major.style == UW_GO_MAJOR_DOT ? UW_GO_MAJOR_DOT : UW_GO_MAJOR_SLASH;
    if (++search->asked > MAX_MAJORS)
        return uw_fail(error, UW_ERROR_LIMIT, "check the proxy",
                       "the proxy claims more than %d major versions", MAX_MAJORS);
    g_autofree char *path = uw_go_major_path(search->query->name, search->own, major.major);
    if (uw_go_list_is_absent(search->query, path))
        return true;
    g_autoptr(GError) failure = NULL;
    UwPackage *listed = uw_go_ask_list(search->query, path, &failure);
    if (failure != NULL) {
        g_propagate_prefixed_error(error, g_steal_pointer(&failure), "looking for %s: ", path);
        return false;
    }
    search->pending |= listed == NULL;
    Line *line = listed != NULL ? line_new(path, major, listed) : NULL;
    if (line != NULL && listed->releases->len > 0) {
        g_ptr_array_add(search->lines, line);
        search->highest = MAX(search->highest, major.major);
    } else if (line != NULL) {
        line_free(line);
    }
    return true;
}

/* Carries the search on from the major of `version`, which is known to exist. A +incompatible one
 * may have gone on under a path of the same number. */
static bool search_from(Search *search, const char *version, GError **error)
{
    UwSemver known;
    if (version != NULL && uw_go_version_is_incompatible(version) &&
        uw_semver_parse(version, &known) && known.major < G_MAXINT32) {
        search->next = MAX(search->next, known.major);
        search->highest = MAX(search->highest, known.major);
    }
    while (search->next <= search->highest + ABSENT_MAJORS)
        if (!probe(search, error))
            return false;
    return true;
}

/* A project that has had several majors probably has more: the step grows with each round. */
static void search_ahead(const Search *search)
{
    guint64 count = search->pending ? MIN(search->lines->len * 2, MAX_AT_ONCE) : 0;
    for (guint64 major = search->next; major < search->next + count; major++) {
        g_autofree char *path = uw_go_major_path(search->query->name, search->own, major);
        uw_go_list_is_absent(search->query, path);
    }
}

/* A module without tags has only the commit that the proxy takes for the latest. */
static UwPackage *ask_versions(const UwRegistryQuery *query, GError **error)
{
    g_autoptr(UwPackage) listed = uw_go_ask_list(query, query->name, error);
    if (listed == NULL || listed->releases->len > 0)
        return g_steal_pointer(&listed);
    return uw_go_ask_info(query, query->name, NULL, error);
}

/* The module's own line, and then its later majors. Those that have not arrived are left out. */
static GPtrArray *ask_lines(const UwRegistryQuery *query, GError **error)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func((GDestroyNotify)line_free);
    UwGoMajor own = uw_go_major_of(query->name, query->version);
    Search search = {query, own, lines, .next = own.major + 1, .highest = own.major};
    g_autoptr(GError) failure = NULL;
    UwPackage *listed = ask_versions(query, &failure);
    if (failure != NULL) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    Line *line = listed != NULL ? line_new(query->name, own, listed) : NULL;
    size_t count = line != NULL ? listed->releases->len : 0;
    bool searched = search_from(&search, query->version, error) &&
                    search_from(&search, count > 0 ? version_at(line, count - 1) : NULL, error);
    if (searched)
        search_ahead(&search);
    if (line != NULL)
        g_ptr_array_insert(lines, 0, line);
    return searched ? g_steal_pointer(&lines) : NULL;
}

/* A proxy that only caches lists what it has been asked for so far, and fetches the rest. */
static void add_named(const UwRegistryQuery *query, GPtrArray *lines)
{
    g_autofree char *version = g_strconcat(*query->named != 'v' ? "v" : "", query->named, NULL);
    UwSemver parsed;
    if (!uw_go_version_is_canonical(version) || uw_go_version_is_pseudo(version) ||
        !uw_semver_parse(version, &parsed))
        return;
    const UwGoMajor own = uw_go_major_of(query->name, query->version);
    const bool is_own = uw_go_major_allows(own, version);
    if (!is_own && parsed.major <= own.major)
        return;
    g_autofree char *path =
        is_own ? g_strdup(query->name) : uw_go_major_path(query->name, own, parsed.major);
    Line *line = NULL;
    UW_EACH (Line, each, lines) {
        line = strcmp(each->path, path) == 0 ? each : line;
        for (size_t i = 0; i < each->listed->releases->len; i++)
            if (strcmp(version_at(each, i), version) == 0)
                return;
    }
    g_autoptr(UwPackage) info = uw_go_ask_info(query, path, version, NULL);
    if (info == NULL || info->releases->len == 0 ||
        strcmp(uw_package_at(info, 0)->version, version) != 0)
        return;
    if (line == NULL)
        g_ptr_array_add(lines, line = line_new(path, own, uw_package_new()));
    uw_package_add(line->listed, version);
    g_array_sort(line->listed->releases, compare_releases);
}

static void ask_for_likely_targets(const UwRegistryQuery *query, const Line *line)
{
    unsigned asked = 0;
    for (size_t i = line->listed->releases->len; i-- > 0 && asked < LIKELY_TARGETS;) {
        const char *version = version_at(line, i);
        if (uw_semver_is_stable(version) && is_newer(query, version)) {
            uw_go_ask_ahead(query, line->path, version);
            asked++;
        }
    }
}

static const char *keep_reason(UwPackage *package, const char *word, const char *text)
{
    g_autofree char *brief = uw_text_one_line(text, 300);
    g_autofree char *reason = g_strconcat(word, *brief != '\0' ? ": " : "", brief, NULL);
    return uw_package_keep(package, reason);
}

/* The first word of a deprecation notice that is another module's path. */
static const char *find_successor(UwPackage *package, const char *notice, const char *own)
{
    g_auto(GStrv) words = g_strsplit_set(notice, " \t\n\"'`()[]<>,;", -1);
    for (char **word = words; *word != NULL; word++) {
        if (g_str_has_suffix(*word, "."))
            (*word)[strlen(*word) - 1] = '\0';
        const char *slash = strchr(*word, '/');
        if (slash != NULL && memchr(*word, '.', (size_t)(slash - *word)) != NULL &&
            uw_go_path_is_valid(*word) && strcmp(*word, own) != 0)
            return uw_package_keep(package, *word);
    }
    return NULL;
}

/* Whether the go.mod of a version under `path` names another module, so that `go get` refuses it.
 * A fork that is used through `replace` rightly keeps its original's name, in the version in use
 * too. */
static bool is_renamed(const UwRegistryQuery *query, const char *path, const UwGoModFile *file)
{
    if (strcmp(file->module, path) == 0)
        return false;
    if (strcmp(path, query->name) != 0 || query->version == NULL ||
        !uw_go_version_is_canonical(query->version))
        return true;
    g_autoptr(UwGoModFile) in_use = uw_go_ask_mod(query, path, query->version, NULL);
    return in_use == NULL || strcmp(in_use->module, file->module) != 0;
}

static void note_fate(const UwRegistryQuery *query, const UwGoModFile *file, UwPackage *package)
{
    if (file->deprecated != NULL) {
        g_autofree char *notice = uw_text_one_line(file->deprecated, 500);
        package->deprecated = uw_package_keep(package, *notice != '\0' ? notice : "deprecated");
        package->successor = find_successor(package, notice, query->name);
    }
    if (is_renamed(query, query->name, file) && uw_go_path_is_valid(file->module)) {
        package->successor = uw_package_keep(package, file->module);
        if (package->deprecated == NULL)
            package->deprecated = keep_reason(package, "renamed", file->module);
    }
}

static void add_release(const UwRegistryQuery *query, const Line *line, const UwGoModFile *file,
                        const char *version, UwPackage *package)
{
    bool is_own = strcmp(line->path, query->name) == 0;
    g_autofree char *archive = uw_go_archive_url(query->registry, line->path, version);
    UwRelease *release = uw_package_add(package, version);
    release->name = is_own ? NULL : uw_package_keep(package, line->path);
    release->archive = uw_package_keep(package, archive);
    release->undescribed = true;
    if (file == NULL)
        return;
    if (!is_own && file->deprecated != NULL)
        release->withdrawn = keep_reason(package, "deprecated", file->deprecated);
    UW_EACH (const UwGoRetract, retract, file->retractions)
        if (uw_semver_is_valid(retract->low) && uw_semver_compare(retract->low, version) <= 0 &&
            uw_semver_compare(version, retract->high) <= 0) {
            release->withdrawn = keep_reason(package, "retracted", retract->reason);
            break;
        }
}

static bool add_line(const UwRegistryQuery *query, const Line *line, UwPackage *package,
                     GError **error)
{
    const char *speaking = speaking_version(line);
    g_autoptr(GError) failure = NULL;
    g_autoptr(UwGoModFile) file =
        speaking != NULL ? uw_go_ask_mod(query, line->path, speaking, &failure) : NULL;
    if (failure != NULL) {
        /* The module is there: another proxy's silence on it must not be taken for an answer. */
        if (uw_error_is(failure, UW_ERROR_MISSING))
            failure->code = UW_ERROR_NETWORK;
        g_propagate_prefixed_error(error, g_steal_pointer(&failure),
                                   "reading the retractions in %s %s: ", line->path, speaking);
        return false;
    }
    bool is_own = strcmp(line->path, query->name) == 0;
    if (is_own && file != NULL)
        note_fate(query, file, package);
    if (uw_asker_is_waiting(query->asker))
        return true;

    /* For a version without a go.mod, a proxy makes up one with a single line. Once a module has a
     * real one, its +incompatible tags are older than they look. */
    bool in_use_is_incompatible =
        query->version != NULL && uw_go_version_is_incompatible(query->version);
    bool hides_incompatible = file != NULL && file->directives > 1 && !in_use_is_incompatible;
    bool in_use_is_listed = false;
    for (size_t i = 0; i < line->listed->releases->len; i++) {
        const char *version = version_at(line, i);
        in_use_is_listed |= g_strcmp0(version, query->version) == 0;
        if (!hides_incompatible || !uw_go_version_is_incompatible(version))
            add_release(query, line, file, version, package);
    }
    if (is_own && !in_use_is_listed && query->version != NULL &&
        uw_go_version_is_canonical(query->version))
        add_release(query, line, file, query->version, package);
    return true;
}

bool uw_go_look_up(const UwRegistryQuery *query, UwPackage *package, GError **error)
{
    if (!uw_go_path_is_valid(query->name))
        return uw_fail(error, UW_ERROR_MALFORMED, "correct it in go.mod",
                       "this is not a valid module path");
    g_autoptr(GPtrArray) lines = ask_lines(query, error);
    if (lines == NULL)
        return false;
    if (query->named != NULL && !uw_asker_is_waiting(query->asker))
        add_named(query, lines);
    if (lines->len > 0)
        ask_for_likely_targets(query, lines->pdata[lines->len - 1]);
    UW_EACH (const Line, line, lines)
        if (!add_line(query, line, package, error))
            return false;
    if (uw_asker_is_waiting(query->asker))
        return false;
    return package->releases->len > 0 || uw_fail(error, UW_ERROR_MISSING, "check the module's path",
                                                 "the proxy lists no version that fits this path");
}

static const char *path_of(const UwRegistryQuery *query, const UwRelease *release)
{
    return release->name != NULL ? release->name : query->name;
}

bool uw_go_describe(const UwRegistryQuery *query, UwPackage *package, UwRelease *release,
                    GError **error)
{
    const char *path = path_of(query, release);
    if (!uw_go_ask_ahead(query, path, release->version))
        return false;
    g_autoptr(UwPackage) info = uw_go_ask_info(query, path, release->version, error);
    g_autoptr(UwGoModFile) file =
        info != NULL ? uw_go_ask_mod(query, path, release->version, error) : NULL;
    if (file == NULL)
        return false;
    bool renamed = is_renamed(query, path, file);
    if (uw_asker_is_waiting(query->asker))
        return false;
    release->published = info->releases->len > 0 ? uw_package_at(info, 0)->published : 0;
    release->runtime = uw_package_keep(package, file->go);
    if (renamed && release->withdrawn == NULL)
        release->withdrawn = keep_reason(package, "its go.mod names another module", file->module);
    if (package->repository == NULL)
        package->repository = uw_package_keep(package, info->repository);
    release->undescribed = false;
    return true;
}
