#include "ecosystems/pypi/settings.h"

#include "core/base/clock.h"
#include "core/base/url.h"
#include "core/syntax/toml.h"

#include <string.h>

#define INDEX_LIMIT 64
#define CLAIM_LIMIT 1000
#define LONGEST_AGE (100 * 365 * UW_DAY)

/* An address stays usable without a user and password that are variables. The caller owns it. */
static char *without_variable_login(const char *url)
{
    const char *scheme_end = strstr(url, "://");
    const char *start = scheme_end != NULL ? scheme_end + strlen("://") : url;
    const char *sign = memrchr(start, '@', strcspn(start, "/"));
    if (sign == NULL || memchr(start, '$', (size_t)(sign - start)) == NULL)
        return g_strdup(url);
    return g_strdup_printf("%.*s%s", (int)(start - url), url, sign + 1);
}

/* Why an address cannot be asked, or NULL. */
static const char *fault_of(const char *url, bool from_user)
{
    if (!from_user && strchr(url, '$') != NULL)
        return "this index's address uses a variable, which a repository may not read; "
               "give the address itself";
    g_autofree char *host = uw_url_host(url);
    return host != NULL ? NULL : "this index is no http or https URL, so it cannot be asked";
}

static void append_index(UwPypiFile *file, size_t offset, UwPypiIndex index)
{
    UwPypiProject *project = file->project;
    index.name = uw_pypi_keep(project->reader, index.name);
    index.url = uw_pypi_keep(project->reader, index.url);
    index.from_user = project->is_user;
    if (project->settings.indexes->len < INDEX_LIMIT)
        g_ptr_array_add(project->settings.indexes, g_memdup2(&index, sizeof index));
    else
        uw_pypi_file_gap(file, offset,
                         "only the first " G_STRINGIFY(INDEX_LIMIT) " indexes are asked");
}

void uw_pypi_add_index(UwPypiFile *file, size_t offset, const char *name, const char *url,
                       UwPypiIndexRole role)
{
    bool from_user = file->project->is_user;
    g_autofree char *usable = from_user || !url ? g_strdup(url) : without_variable_login(url);
    const char *fault = url != NULL ? fault_of(usable, from_user) : NULL;
    if (fault != NULL)
        uw_pypi_file_gap(file, offset, fault);
    append_index(file, offset, (UwPypiIndex){name, usable, role, .unusable = fault != NULL});
}

void uw_pypi_add_index_table(UwPypiFile *file, const UwNode *table, UwPypiIndexRole role)
{
    const char *name = uw_node_get_text(table, "name"), *url = uw_node_get_text(table, "url");
    bool is_default = name != NULL && g_ascii_strcasecmp(name, "pypi") == 0;
    uw_pypi_add_index(file, table->span.start, name, url != NULL || is_default ? url : "", role);
}

void uw_pypi_add_indexes(UwPypiFile *file, const char *words, UwPypiIndexRole role)
{
    g_auto(GStrv) each = g_strsplit_set(words != NULL ? words : "", " \t\r\n", -1);
    for (char **word = each; *word != NULL; word++) {
        char *sign = *word + strcspn(*word, "=:");
        bool named = *sign == '=';
        if (named)
            *sign = '\0';
        if (**word != '\0')
            uw_pypi_add_index(file, 0, named ? *word : NULL, named ? sign + 1 : *word, role);
    }
}

void uw_pypi_note_links(UwPypiFile *file)
{
    uw_gaps_note(file->project->reader->reading->gaps, file->path,
                 "versions that only a flat list of files (--find-links) offers are not looked at");
}

static void add_flat_index(UwPypiFile *file, const char *name, const UwNode *table)
{
    uw_pypi_note_links(file);
    append_index(file, table->span.start,
                 (UwPypiIndex){name, .role = UW_PYPI_INDEX_EXPLICIT, .unusable = true});
}

/* Seconds, or -1. The managers refuse months and years, so `m` is minutes. */
static gint64 parse_duration(const char *text)
{
    static const char units[] = "wdhms";
    static const gint64 lengths[] = {7 * UW_DAY, UW_DAY, UW_HOUR, UW_MINUTE, 1};
    g_autofree char *lower = g_ascii_strdown(text, -1);
    gint64 total = -1;
    for (char *at = lower + (*lower == 'p'); *(at += strspn(at, " ,t")) != '\0';) {
        if (!g_ascii_isdigit(*at))
            return -1;
        double count = g_ascii_strtod(at, &at);
        at += strspn(at, " ");
        const char *unit = strchr(units, *at != '\0' ? *at : 'd');
        if (unit == NULL || g_str_has_prefix(at, "mo"))
            return -1;
        total = MAX(total, 0) + (gint64)MIN(count * (double)lengths[unit - units], LONGEST_AGE);
        total = MIN(total, LONGEST_AGE);
        at += strspn(at, G_CSET_a_2_z);
    }
    return total;
}

void uw_pypi_set_age(UwPypiFile *file, size_t offset, const char *text)
{
    if (text == NULL || *text == '\0' || strcmp(text, "false") == 0)
        return;
    UwPypiProject *project = file->project;
    gint64 cutoff = uw_clock_parse(text);
    gint64 age = cutoff != 0 ? MAX(uw_context_now(project->reader->reading->context) - cutoff, 0)
                             : parse_duration(text);
    if (age < 0)
        uw_pypi_file_gap(file, offset, "the release age is no date or duration, such as `7 days`");
    project->settings.minimum_age = MAX(project->settings.minimum_age, age);
}

void uw_pypi_read_age(UwPypiFile *file, const UwNode *value)
{
    if (value != NULL)
        uw_pypi_set_age(file, value->span.start, value->text);
}

void uw_pypi_set_strategy(UwPypiProject *project, const char *name)
{
    if (name != NULL && *name != '\0' && project->settings.strategy == UW_PYPI_USUAL_ORDER)
        project->settings.strategy =
            g_str_has_prefix(name, "unsafe-") ? UW_PYPI_ALL_INDEXES : UW_PYPI_FIRST_INDEX;
}

static void read_uv_index(UwPypiFile *file, const UwNode *index)
{
    bool is_main = uw_node_is_true(uw_node_get(index, "default"));
    bool is_explicit = uw_node_is_true(uw_node_get(index, "explicit"));
    bool is_flat = g_strcmp0(uw_node_get_text(index, "format"), "flat") == 0;
    if (is_flat)
        add_flat_index(file, uw_node_get_text(index, "name"), index);
    else if (is_explicit)
        uw_pypi_add_index_table(file, index, UW_PYPI_INDEX_EXPLICIT);
    else
        uw_pypi_add_index_table(file, index, is_main ? UW_PYPI_INDEX_MAIN : UW_PYPI_INDEX_EXTRA);
    /* It still switches the default off. */
    if (is_main && (is_flat || is_explicit))
        append_index(file, index->span.start,
                     (UwPypiIndex){.role = UW_PYPI_INDEX_MAIN, .unusable = true});
}

void uw_pypi_read_uv_settings(UwPypiFile *file, const UwNode *table)
{
    UW_NODE_EACH (index, uw_node_get(table, "index"))
        read_uv_index(file, index);
    const UwNode *const places[] = {table, uw_node_get(table, "pip")};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        const UwNode *main = uw_node_get(places[i], "index-url");
        if (uw_node_text(main) != NULL)
            uw_pypi_add_index(file, main->span.start, NULL, main->text, UW_PYPI_INDEX_MAIN);
        UW_NODE_EACH (extra, uw_node_get(places[i], "extra-index-url"))
            if (extra->text != NULL)
                uw_pypi_add_index(file, extra->span.start, NULL, extra->text, UW_PYPI_INDEX_EXTRA);
        if (uw_node_get(places[i], "find-links") != NULL)
            uw_pypi_note_links(file);
        file->project->settings.no_index |= uw_node_is_true(uw_node_get(places[i], "no-index"));
        uw_pypi_set_strategy(file->project, uw_node_get_text(places[i], "index-strategy"));
        uw_pypi_read_age(file, uw_node_get(places[i], "exclude-newer"));
    }
}

void uw_pypi_read_poetry_settings(UwPypiFile *file, const UwNode *root)
{
    uw_pypi_read_age(file, uw_node_at(root, "solver", "min-release-age"));
}

void uw_pypi_read_pdm_source(UwPypiFile *file, const char *name, const UwNode *table)
{
    UwPypiProject *project = file->project;
    const char *url = uw_node_get_text(table, "url");
    if (g_strcmp0(uw_node_get_text(table, "type"), "find_links") == 0)
        add_flat_index(file, name, table);
    else if (url != NULL) /* else another file gives it */
        uw_pypi_add_index(file, table->span.start, name, url,
                          g_strcmp0(name, "pypi") == 0 ? UW_PYPI_INDEX_MAIN : UW_PYPI_INDEX_EXTRA);
    UW_NODE_EACH (pattern, name != NULL ? uw_node_get(table, "include_packages") : NULL) {
        UwPypiEntry claim = {.name = uw_pypi_keep_name(project->reader, pattern->text),
                             .index = uw_pypi_keep(project->reader, name)};
        if (claim.name != NULL && project->claims->len < CLAIM_LIMIT)
            g_ptr_array_add(project->claims, g_memdup2(&claim, sizeof claim));
        else
            uw_pypi_file_gap(file, pattern->span.start,
                             "not one of at most " G_STRINGIFY(CLAIM_LIMIT) " patterns of names");
    }
}

void uw_pypi_read_pdm_settings(UwPypiFile *file, const UwNode *root)
{
    const UwNode *sources = uw_node_get(root, "pypi");
    if (sources != NULL)
        uw_pypi_read_pdm_source(file, "pypi", sources);
    UW_NODE_EACH (source, sources)
        if (source->kind == UW_NODE_MAP)
            uw_pypi_read_pdm_source(file, source->key, source);
    uw_pypi_read_age(file, uw_node_at(root, "strategy", "exclude-newer"));
}

void uw_pypi_read_settings_file(UwPypiProject *project)
{
    static const struct {
        const char *manager, *name;
        void (*read)(UwPypiFile *file, const UwNode *root);
    } files[] = {
        {"uv", "uv.toml", uw_pypi_read_uv_settings},
        {"poetry", "poetry.toml", uw_pypi_read_poetry_settings},
        {"pdm", "pdm.toml", uw_pypi_read_pdm_settings},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const char *path = strcmp(project->manager, files[i].manager) == 0
                               ? uw_pypi_find_file(project->reader, project->root, files[i].name)
                               : NULL;
        g_auto(UwPypiFile) file = {0};
        g_autoptr(UwDocument) document =
            path != NULL ? uw_pypi_file_load(&file, project, path, uw_toml_read) : NULL;
        if (document != NULL)
            files[i].read(&file, document->root);
    }
}
