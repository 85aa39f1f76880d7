#include "notice/notes/upstream.h"

#include "core/base/clock.h"
#include "core/base/path.h"
#include "core/base/url.h"
#include "core/syntax/json.h"
#include "notice/notes/files.h"
#include "notice/notes/headings.h"

#include <string.h>

#define FILE_LIMIT 8
#define PAGE_LIMIT 3
#define REPLY_LIMIT (64 * UW_MIB)
#define JSON_MEDIA "application/vnd.github+json"
#define RELEASES_TYPE "a(sss)" /* tag, date, text */
#define FILES_TYPE "a(ss)"     /* path, blob */

typedef struct {
    const UwUpstream *upstream;
    UwAsker *asker;
    const char *short_name;      /* the package's, without its scope, group or path */
    GPtrArray *files, *releases; /* GVariant */
    GError *error;               /* the first */
} Visit;

static GBytes *finish_digest(GVariantBuilder *list)
{
    g_autoptr(GVariant) value = g_variant_ref_sink(g_variant_builder_end(list));
    return g_variant_get_data_as_bytes(value);
}

static GVariant *text_at(const UwNode *map, const char *key)
{
    const char *text = uw_node_get_text(map, key);
    return g_variant_new_take_string(g_utf8_make_valid(text != NULL ? text : "", -1));
}

static GBytes *digest_releases(const UwReply *reply, GError **error)
{
    g_autoptr(UwDocument) document = uw_json_read_only(
        reply->body, UW_JSON_KEEP({"tag_name"}, {"published_at"}, {"body"}, {"draft"}), error);
    if (document == NULL)
        return NULL;
    if (!uw_node_is(document->root, UW_NODE_LIST))
        return uw_fail_null(error, UW_ERROR_MALFORMED, NULL, "the answer is no list of releases");
    GVariantBuilder list;
    g_variant_builder_init(&list, G_VARIANT_TYPE(RELEASES_TYPE));
    UW_NODE_EACH (release, document->root)
        if (!uw_node_is_true(uw_node_get(release, "draft")))
            g_variant_builder_add(&list, "(@s@s@s)", text_at(release, "tag_name"),
                                  text_at(release, "published_at"), text_at(release, "body"));
    return finish_digest(&list);
}

static GBytes *digest_tree(const UwReply *reply, GError **error)
{
    g_autoptr(UwDocument) document = uw_json_read_only(
        reply->body, UW_JSON_KEEP({"tree", UW_JSON_KEEP({"path"}, {"mode"}, {"sha"})}), error);
    if (document == NULL)
        return NULL;
    const UwNode *tree = uw_node_get(document->root, "tree");
    if (!uw_node_is(tree, UW_NODE_LIST))
        return uw_fail_null(error, UW_ERROR_MALFORMED, NULL, "the answer is no list of files");
    GVariantBuilder list;
    g_variant_builder_init(&list, G_VARIANT_TYPE(FILES_TYPE));
    UW_NODE_EACH (entry, tree) {
        const char *path = uw_node_get_text(entry, "path"), *mode = uw_node_get_text(entry, "mode");
        const char *blob = uw_node_get_text(entry, "sha");
        if (path != NULL && mode != NULL && g_str_has_prefix(mode, "100") && blob != NULL &&
            blob[strspn(blob, "0123456789abcdef")] == '\0' && uw_notes_is_file(path))
            g_variant_builder_add(&list, "(@ss)", text_at(entry, "path"), blob);
    }
    return finish_digest(&list);
}

static void fail(Visit *visit, const GError *error)
{
    if (visit->error == NULL)
        visit->error = g_error_copy(error);
}

/* `request.url` is a path below the repository's address, or a whole URL. */
static const UwReply *ask(const Visit *visit, UwRequest request)
{
    const UwSettings *settings = visit->upstream->context->settings;
    g_autofree char *path =
        g_build_path("/", "repos", visit->upstream->home->name, request.url, NULL);
    g_autofree char *url = strstr(request.url, "://") != NULL
                               ? g_strdup(request.url)
                               : uw_url_join(settings->notes_url, path);
    bool is_trusted = settings->github_token != NULL && uw_url_is_below(settings->github_url, url);
    g_autofree char *authorization =
        is_trusted ? g_strconcat("Bearer ", settings->github_token, NULL) : NULL;
    request.url = url;
    request.authorization = authorization;
    request.limit = REPLY_LIMIT;
    request.is_optional = true;
    return uw_ask(visit->asker, &request);
}

/* A package can name any repository as its own, and what is read may end up in a pull request. So
 * the token only raises the rate limit, and opens nothing. False while the asker is waiting. */
static bool is_public(Visit *visit)
{
    if (visit->upstream->context->settings->github_token == NULL)
        return true;
    const UwReply *reply = ask(visit, (UwRequest){"", JSON_MEDIA, .fresh_seconds = UW_HOUR});
    if (reply != NULL && reply->error != NULL)
        fail(visit, reply->error);
    if (reply == NULL || reply->error != NULL)
        return false;
    g_autoptr(UwDocument) document = uw_json_read(reply->body, NULL);
    const UwNode *is_private = document != NULL ? uw_node_get(document->root, "private") : NULL;
    return (uw_node_is(is_private, UW_NODE_BOOLEAN) && !uw_node_is_true(is_private)) ||
           uw_fail(&visit->error, UW_ERROR_REFUSED, NULL, "the repository is not public");
}

static GVariant *open_list(const UwReply *reply, const char *type)
{
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), reply->body, false));
}

/* The version in a tag such as "v1.2.0", "name@1.2.0" or "folder/v1.2.0", unless it is another
 * package's. */
static char *tag_version(const Visit *visit, const char *tag)
{
    const UwUpstream *upstream = visit->upstream;
    const char *repository = uw_path_name(upstream->home->name);
    bool is_top = *upstream->home->folder == '\0';
    const char *const *prefixes = UW_STRV(upstream->package, visit->short_name, "release", "rel",
                                          is_top ? repository : upstream->home->folder, "");
    for (; *prefixes != NULL; prefixes++) {
        size_t length = strlen(*prefixes);
        if (g_ascii_strncasecmp(tag, *prefixes, length) != 0)
            continue;
        const char *rest = tag + length + strspn(tag + length, "@/_-");
        char *version = strpbrk(rest, "@/") != NULL || g_str_has_suffix(rest, ".x")
                            ? NULL
                            : uw_word_version(upstream->range.versioning,
                                              &(UwWord){.text = rest, .length = strlen(rest)});
        if (version != NULL)
            return version;
    }
    return NULL;
}

static void add_text(GPtrArray *texts, GBytes *text, const char *source, const char *link,
                     const char *version, const char *date)
{
    GVariant *bytes = g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, text, true);
    g_ptr_array_add(texts, g_variant_ref_sink(
                               g_variant_new("(@aysmsmsms)", bytes, source, link, version, date)));
}

/* Returns whether the page goes back as far as the range does. */
static bool take_releases(Visit *visit, GVariant *page, char **target_tag)
{
    const UwHome *home = visit->upstream->home;
    const UwNotesRange *range = &visit->upstream->range;
    bool is_far_enough = false;
    for (size_t i = 0; i < g_variant_n_children(page); i++) {
        const char *tag = NULL, *published = NULL, *body = NULL;
        g_variant_get_child(page, i, "(&s&s&s)", &tag, &published, &body);
        g_autofree char *version = tag_version(visit, tag);
        if (version == NULL)
            continue;
        is_far_enough =
            range->from != NULL && range->versioning->compare(version, range->from) <= 0;
        if (*target_tag == NULL && range->versioning->compare(version, range->to) == 0)
            *target_tag = g_strdup(tag);
        if (!uw_notes_range_has(range, version) || *body == '\0')
            continue;
        g_autofree char *escaped = g_uri_escape_string(tag, "/@", false);
        g_autofree char *source = g_strconcat(home->name, "/releases/tag/", escaped, NULL);
        g_autofree char *link = g_strconcat(home->site, "/", source, NULL);
        g_autofree char *date = uw_heading_date(published);
        g_autoptr(GBytes) text = uw_text_bytes(body);
        add_text(visit->releases, text, source, link, version, date);
    }
    return is_far_enough;
}

/* Returns the target's tag, if a release tells it. */
static char *read_releases(Visit *visit)
{
    static const UwDigest digest = {"github-releases/1", digest_releases};
    g_autofree char *origin = uw_url_origin(visit->upstream->context->settings->notes_url);
    char *tag = NULL;
    const char *url = "releases?per_page=100";
    for (unsigned count = 0; url != NULL && count < PAGE_LIMIT; count++) {
        const UwReply *reply =
            ask(visit, (UwRequest){url, JSON_MEDIA, .fresh_seconds = UW_HOUR, .digest = &digest});
        if (reply != NULL && reply->error != NULL)
            fail(visit, reply->error);
        if (reply == NULL || reply->error != NULL)
            break;
        g_autoptr(GVariant) page = open_list(reply, RELEASES_TYPE);
        bool is_done = take_releases(visit, page, &tag) || reply->next_url == NULL ||
                       !uw_url_is_below(origin, reply->next_url);
        url = is_done ? NULL : reply->next_url;
    }
    return tag;
}

static const UwReply *ask_tree(const Visit *visit, const char *revision)
{
    static const UwDigest digest = {"github-notes-files/1/" UW_VERSION, digest_tree};
    g_autofree char *escaped = g_uri_escape_string(revision, "/", false);
    g_autofree char *path = g_strconcat("git/trees/", escaped, "?recursive=1", NULL);
    bool moves = strcmp(revision, "HEAD") == 0;
    return ask(visit, (UwRequest){path, JSON_MEDIA, .fresh_seconds = moves ? UW_HOUR : 30 * UW_DAY,
                                  .digest = &digest});
}

/* Best first. */
typedef enum {
    RANK_OWN_LOG,
    RANK_TOP_LOG,
    RANK_OTHER_LOG,
    RANK_RELEASE, /* a file that is named for one in the range */
    RANK_GUIDE,
    RANK_PATCH_RELEASE,
    RANK_NONE, /* of another package, or of other releases */
} Rank;

typedef struct {
    const char *path, *blob;
    Rank rank;
} Choice;

static bool is_documentation(const char *path)
{
    return uw_word_is(&(UwWord){.text = path, .length = strcspn(path, "/")},
                      "doc*|guide*|content|website|site|www|change*|release*|migrat*|upgrad*|news");
}

static Rank rank(const Visit *visit, const char *path, const char *revision)
{
    const UwHome *home = visit->upstream->home;
    const UwNotesRange *range = &visit->upstream->range;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *version = uw_notes_path_version(range->versioning, path);
    bool is_own = *home->folder != '\0'
                      ? strcmp(folder, home->folder) == 0
                      : g_ascii_strcasecmp(uw_path_name(folder), visit->short_name) == 0;
    bool is_top = strcmp(folder, ".") == 0, is_guide = uw_notes_role(path) == UW_NOTES_GUIDE;
    if ((!is_own && !is_top && !is_documentation(path)) ||
        (version != NULL && !uw_notes_range_has(range, version)))
        return RANK_NONE;
    if (version != NULL)
        return is_guide || g_str_has_suffix(version, ".0") ? RANK_RELEASE : RANK_PATCH_RELEASE;
    if (!is_guide)
        return is_own ? RANK_OWN_LOG : is_top ? RANK_TOP_LOG : RANK_OTHER_LOG;
    /* The default branch's guide may be about a later break. */
    bool breaks = range->from == NULL || range->versioning->is_breaking(range->from, range->to);
    return breaks && strcmp(revision, "HEAD") != 0 ? RANK_GUIDE : RANK_NONE;
}

static int compare_choices(const void *left, const void *right)
{
    const Choice *a = left, *b = right;
    return a->rank != b->rank                   ? (int)a->rank - (int)b->rank
           : strlen(a->path) != strlen(b->path) ? (int)strlen(a->path) - (int)strlen(b->path)
                                                : strcmp(a->path, b->path);
}

static void read_file(Visit *visit, const Choice *choice, const char *revision)
{
    const UwHome *home = visit->upstream->home;
    g_autofree char *path = g_strconcat("git/blobs/", choice->blob, NULL);
    const UwReply *reply = ask(
        visit, (UwRequest){path, "application/vnd.github.raw+json", .caching = UW_CACHE_FOREVER});
    if (reply != NULL && reply->error != NULL)
        fail(visit, reply->error);
    if (reply == NULL || reply->error != NULL)
        return;
    g_autofree char *source = g_strconcat(home->name, "@", revision, "/", choice->path, NULL);
    g_autofree char *link = uw_home_link(home, revision, choice->path);
    add_text(visit->files, reply->body, source, link, NULL, NULL);
}

static void read_files(Visit *visit, const UwReply *tree, const char *revision)
{
    g_autoptr(GVariant) list = open_list(tree, FILES_TYPE);
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(Choice));
    for (size_t i = 0; i < g_variant_n_children(list); i++) {
        Choice choice = {0};
        g_variant_get_child(list, i, "(&s&s)", &choice.path, &choice.blob);
        if ((choice.rank = rank(visit, choice.path, revision)) != RANK_NONE)
            g_array_append_val(choices, choice);
    }
    g_array_sort(choices, compare_choices);
    const Choice *all = (const Choice *)choices->data;
    /* Beside a package's own changelog, the repository's counts other versions. */
    for (size_t i = 0, count = 0; i < choices->len && count < FILE_LIMIT; i++)
        if (all[i].rank >= RANK_RELEASE || all[0].rank != RANK_OWN_LOG ||
            all[i].rank == RANK_OWN_LOG) {
            read_file(visit, &all[i], revision);
            count++;
        }
}

/* Most tags are "v1.2.0", so that is asked for along with the releases, which may know better. A
 * changelog on the default branch tells of old releases too. */
static void step(UwAsker *asker, void *data)
{
    Visit *visit = data;
    g_ptr_array_set_size(visit->files, 0);
    g_ptr_array_set_size(visit->releases, 0);
    g_clear_error(&visit->error);
    if (!is_public(visit))
        return;
    const char *bare = visit->upstream->range.to + (*visit->upstream->range.to == 'v');
    g_autofree char *usual = g_strconcat("v", bare, NULL);
    g_autofree char *own = g_strconcat(visit->upstream->package, "@", bare, NULL);
    bool is_top = *visit->upstream->home->folder == '\0';
    if (is_top)
        ask_tree(visit, usual);
    g_autofree char *told = read_releases(visit);
    if (uw_asker_is_waiting(asker) || visit->error != NULL)
        return;
    const char *const *revision =
        told != NULL ? UW_STRV(told, "HEAD") : UW_STRV(usual, is_top ? bare : own, "HEAD");
    const UwReply *tree = NULL;
    while ((tree = ask_tree(visit, *revision)) != NULL &&
           uw_error_is(tree->error, UW_ERROR_MISSING) && revision[1] != NULL)
        revision++;
    if (tree != NULL && tree->error != NULL)
        fail(visit, tree->error);
    else if (tree != NULL)
        read_files(visit, tree, *revision);
}

bool uw_upstream_read(const UwUpstream *upstream, GVariantBuilder *files, GVariantBuilder *releases,
                      GError **error)
{
    g_autoptr(UwAsker) asker = uw_asker_new(upstream->context->http);
    g_autofree char *name = g_strdelimit(g_strdup(upstream->package), ":", '/');
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
    g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
    Visit visit = {upstream, asker, uw_path_name(name), texts, bodies};
    uw_asker_start(asker, step, &visit);
    uw_http_wait(upstream->context->http);
    UW_EACH (GVariant, text, texts)
        g_variant_builder_add_value(files, text);
    UW_EACH (GVariant, body, bodies)
        g_variant_builder_add_value(releases, body);
    if (visit.error == NULL)
        return true;
    g_propagate_prefixed_error(error, visit.error, "%s: ", upstream->home->name);
    return false;
}
