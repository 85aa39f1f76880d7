#include "ecosystems/pypi/simple.h"

#include "core/base/clock.h"
#include "core/base/url.h"
#include "core/syntax/json.h"
#include "ecosystems/pypi/range.h"
#include "ecosystems/pypi/version.h"

#include <libxml/HTMLparser.h>
#include <string.h>

#define SHA256_BYTES 32

/* A wheel or a source archive. All but `name` and `url` may be NULL. */
typedef struct {
    const char *name, *url, *sha256, *requires_python, *uploaded;
    const char *yanked; /* the reason, which may be empty */
    bool has_metadata;
} File;

/* A release while its files come in. The strings are the page's. */
typedef struct {
    char *version;
    File best;
    int rank; /* of `best` */
    const char *uploaded, *requires_python;
} Draft;

typedef struct {
    GPtrArray *drafts;      /* Draft */
    GHashTable *by_version; /* the same, borrowed */
    GStringChunk *strings;
    const char *base, *api_version, *status, *reason;
    bool recognised; /* it is a project's page, even if it lists no file */
} Page;

static void free_draft(void *data)
{
    g_free(((Draft *)data)->version);
    g_free(data);
}

/* NULL for a file that pip would not install. The caller owns it. */
static char *version_of(const char *name)
{
    const char *dash = strchr(name, '-');
    if (dash != NULL && g_str_has_suffix(name, ".whl")) {
        g_autofree char *version = g_strndup(dash + 1, strcspn(dash + 1, "-"));
        return uw_pypi_is_valid(g_strdelimit(version, "_", '-')) ? g_steal_pointer(&version) : NULL;
    }
    const char *const *ending = UW_STRV(".tar.gz", ".zip", ".tar.bz2", ".tgz", ".tar.xz", ".tar");
    while (*ending != NULL && !g_str_has_suffix(name, *ending))
        ending++;
    if (*ending == NULL)
        return NULL;
    /* An old source archive has dashes in its name too. */
    g_autofree char *stem = g_strndup(name, strlen(name) - strlen(*ending));
    for (dash = strchr(stem, '-'); dash != NULL; dash = strchr(dash + 1, '-'))
        if (uw_pypi_is_valid(dash + 1))
            return g_strdup(dash + 1);
    return NULL;
}

/* How well a file shows what would be installed here. A yanked one is the last resort. */
static int rank_of(const File *file)
{
    static const struct {
        const char *part, *ending;
    } preferred[] = {
        {"", ""},
        {"-cp3", ".whl"},
        {"linux", "x86_64.whl"},
        {"manylinux", "x86_64.whl"},
        {"py3", "-none-any.whl"},
    };
    if (file->yanked != NULL)
        return 0;
    int row = G_N_ELEMENTS(preferred) - 1;
    while (!g_str_has_suffix(file->name, preferred[row].ending) ||
           strstr(file->name, preferred[row].part) == NULL)
        row--;
    return row + 1;
}

/* A release runs wherever one of its files does. */
static bool asks_less(const char *requires_python, const char *than)
{
    if (requires_python == NULL || *requires_python == '\0' || !g_strcmp0(requires_python, than))
        return false;
    if (than == NULL)
        return true;
    g_autofree char *floor = uw_pypi_lowest(requires_python), *other = uw_pypi_lowest(than);
    return uw_pypi_compare(floor, other) < 0;
}

static void add_file(Page *page, const File *file)
{
    g_autofree char *version = file->name && file->url ? version_of(file->name) : NULL;
    if (version == NULL)
        return;
    Draft *draft = g_hash_table_lookup(page->by_version, version);
    if (draft == NULL) {
        draft = g_memdup2(&(Draft){.version = g_steal_pointer(&version)}, sizeof(Draft));
        g_ptr_array_add(page->drafts, draft);
        g_hash_table_insert(page->by_version, draft->version, draft);
    }
    int rank = rank_of(file);
    if (rank < draft->rank && file->yanked != NULL)
        return;
    if (rank > 0 && draft->rank == 0)
        draft->uploaded = draft->requires_python = NULL;
    if (rank >= draft->rank) {
        draft->best = *file;
        draft->rank = rank;
    }
    if (file->uploaded && (!draft->uploaded || strcmp(file->uploaded, draft->uploaded) < 0))
        draft->uploaded = file->uploaded;
    if (asks_less(file->requires_python, draft->requires_python))
        draft->requires_python = file->requires_python;
}

static UwDocument *read_json(Page *page, GBytes *body, GError **error)
{
    const UwJsonFilter *filter = UW_JSON_KEEP(
        {"meta"}, {"project-status"},
        {"files",
         UW_JSON_KEEP({"filename"}, {"url"}, {"hashes", UW_JSON_KEEP({"sha256"})},
                      {"requires-python"}, {"upload-time"}, {"yanked"}, {"core-metadata"})});
    UwDocument *document = uw_json_read_only(body, filter, error);
    if (document == NULL)
        return NULL;
    const UwNode *files = uw_node_get(document->root, "files");
    const UwNode *status = uw_node_get(document->root, "project-status");
    page->recognised = uw_node_is(files, UW_NODE_LIST) && files->count == 0;
    page->api_version = uw_node_text(uw_node_at(document->root, "meta", "api-version"));
    page->status = uw_node_get_text(status, uw_node_get(status, "status") ? "status" : "state");
    page->reason = uw_node_get_text(status, "reason");
    UW_NODE_EACH (file, files) {
        const UwNode *yanked = uw_node_get(file, "yanked");
        const UwNode *metadata = uw_node_get(file, "core-metadata");
        add_file(page,
                 &(File){
                     .name = uw_node_get_text(file, "filename"),
                     .url = uw_node_get_text(file, "url"),
                     .sha256 = uw_node_text(uw_node_at(file, "hashes", "sha256")),
                     .requires_python = uw_node_get_text(file, "requires-python"),
                     .uploaded = uw_node_get_text(file, "upload-time"),
                     .yanked = uw_node_is_true(yanked) ? "" : uw_node_text(yanked),
                     .has_metadata = uw_node_is_true(metadata) || uw_node_is(metadata, UW_NODE_MAP),
                 });
    }
    return document;
}

/* Kept by the page; NULL if the attribute is absent. */
static char *attribute(Page *page, const xmlChar **attributes, const char *name)
{
    for (; attributes != NULL && *attributes != NULL; attributes += 2)
        if (strcmp((const char *)attributes[0], name) == 0)
            return g_string_chunk_insert(page->strings,
                                         attributes[1] ? (const char *)attributes[1] : "");
    return NULL;
}

static void read_link(Page *page, const xmlChar **attributes)
{
    char *url = attribute(page, attributes, "href");
    if (url == NULL)
        return;
    const char *hash = strstr(url, "#sha256=");
    url[strcspn(url, "#")] = '\0';
    g_autofree char *path = g_uri_unescape_segment(url, url + strcspn(url, "?"), NULL);
    const char *metadata = attribute(page, attributes, "data-core-metadata");
    const char *slash = path != NULL ? strrchr(path, '/') : NULL;
    add_file(page, &(File){
                       .name = slash != NULL ? slash + 1 : path,
                       .url = url,
                       .sha256 = hash != NULL ? hash + strlen("#sha256=") : NULL,
                       .requires_python = attribute(page, attributes, "data-requires-python"),
                       .uploaded = attribute(page, attributes, "data-upload-time"),
                       .yanked = attribute(page, attributes, "data-yanked"),
                       .has_metadata = metadata != NULL && strcmp(metadata, "false") != 0,
                   });
}

static void on_element(void *data, const xmlChar *element, const xmlChar **attributes)
{
    Page *page = data;
    const char *name = attribute(page, attributes, "name");
    if (xmlStrEqual(element, BAD_CAST "a"))
        read_link(page, attributes);
    else if (xmlStrEqual(element, BAD_CAST "base") && page->base == NULL)
        page->base = attribute(page, attributes, "href");
    else if (g_strcmp0(name, "pypi:repository-version") == 0)
        page->api_version = attribute(page, attributes, "content");
    else if (g_strcmp0(name, "pypi:project-status") == 0)
        page->status = attribute(page, attributes, "content");
    else if (g_strcmp0(name, "pypi:project-status-reason") == 0)
        page->reason = attribute(page, attributes, "content");
}

static void read_html(Page *page, GBytes *body)
{
    xmlInitParser();
    htmlParserCtxtPtr parser = htmlNewParserCtxt();
    *parser->sax = (htmlSAXHandler){.startElement = on_element};
    parser->userData = page;
    size_t size = 0;
    const char *data = g_bytes_get_data(body, &size);
    xmlFreeDoc(htmlCtxtReadMemory(parser, data, (int)MIN(size, G_MAXINT), NULL, "UTF-8",
                                  HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET));
    htmlFreeParserCtxt(parser);
    page->recognised = page->api_version != NULL;
}

static char *integrity_of(const char *hex)
{
    guchar bytes[SHA256_BYTES];
    if (hex == NULL || strspn(hex, "0123456789abcdefABCDEF") != 2 * sizeof bytes)
        return NULL;
    for (size_t i = 0; i < sizeof bytes; i++, hex += 2)
        bytes[i] = (guchar)(g_ascii_xdigit_value(hex[0]) << 4 | g_ascii_xdigit_value(hex[1]));
    g_autofree char *encoded = g_base64_encode(bytes, sizeof bytes);
    return g_strconcat("sha256-", encoded, NULL);
}

/* "WHAT: WHY", or only "WHAT", kept by the package. */
static const char *keep_reason(UwPackage *package, const char *what, const char *why)
{
    g_autofree char *text = why != NULL && *why != '\0' ? g_strconcat(what, ": ", why, NULL) : NULL;
    return uw_package_keep(package, text != NULL ? text : what);
}

static void add_release(UwPackage *package, const Draft *draft, const char *base)
{
    const File *file = &draft->best;
    bool whole = g_str_has_prefix(file->url, "https://") || g_str_has_prefix(file->url, "http://");
    g_autofree char *url = whole ? g_strdup(file->url) : uw_url_resolve(base, file->url);
    g_autofree char *integrity = integrity_of(file->sha256);
    UwRelease *release = uw_package_add(package, draft->version);
    release->published = uw_clock_parse(draft->uploaded);
    release->runtime = uw_package_keep(package, draft->requires_python);
    release->archive = uw_package_keep(package, url);
    release->integrity = uw_package_keep(package, integrity);
    release->peers = file->has_metadata ? UW_PYPI_PEERS_TO_COME : NULL;
    release->undescribed = url != NULL && (file->has_metadata || release->published == 0);
    if (file->yanked != NULL)
        release->withdrawn = keep_reason(package, "yanked", file->yanked);
}

static GBytes *pack_page(const Page *page, const char *url, GError **error)
{
    if (page->api_version != NULL && g_ascii_strtoull(page->api_version, NULL, 10) > 1)
        return uw_fail_null(error, UW_ERROR_UNSUPPORTED, NULL,
                            "the index speaks a version of the Simple API later than 1");
    bool quarantined = g_strcmp0(page->status, "quarantined") == 0;
    if (page->drafts->len == 0 && quarantined)
        return uw_fail_null(error, UW_ERROR_REFUSED, "it may be malicious; stop using it",
                            "the index has quarantined the project");
    if (page->drafts->len == 0 && page->recognised)
        return uw_fail_null(error, UW_ERROR_MISSING, NULL, "the index has no file of the project");
    if (page->drafts->len == 0)
        return uw_fail_null(error, UW_ERROR_MALFORMED,
                            "check that the index's address is that of its Simple API",
                            "the answer lists no wheel or source archive with a valid version");
    g_autoptr(UwPackage) package = uw_package_new();
    if (quarantined ||
        (page->status && g_strv_contains(UW_STRV("archived", "deprecated"), page->status)))
        package->deprecated = keep_reason(package, page->status, page->reason);
    g_autofree char *base = page->base != NULL ? uw_url_resolve(url, page->base) : NULL;
    UW_EACH (const Draft, draft, page->drafts)
        add_release(package, draft, base != NULL ? base : url);
    return uw_package_pack(package);
}

/* Static mirrors label both forms carelessly, so the first byte decides. */
static bool is_json(GBytes *body)
{
    size_t size = 0, at = uw_text_mark_length(body);
    const char *data = g_bytes_get_data(body, &size);
    while (at < size && g_ascii_isspace(data[at]))
        at++;
    return at < size && data[at] == '{';
}

static GBytes *digest_page(const UwReply *reply, GError **error)
{
    g_autoptr(GPtrArray) drafts = g_ptr_array_new_with_free_func(free_draft);
    g_autoptr(GHashTable) by_version = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(8 * UW_KIB);
    Page page = {.drafts = drafts, .by_version = by_version, .strings = strings};
    if (!is_json(reply->body)) {
        read_html(&page, reply->body);
        return pack_page(&page, reply->url, error);
    }
    g_autoptr(UwDocument) document = read_json(&page, reply->body, error);
    return document != NULL ? pack_page(&page, reply->url, error) : NULL;
}

const UwDigest uw_pypi_page_digest = {"pypi-releases/1", digest_page};
