#include "core/package.h"

#include <string.h>

/* The packed form is a run of NUL-terminated fields, empty for NULL: these, then for each release
 * those, its date, and whether it is undescribed. An empty version ends it. */
static const size_t package_fields[] = {
    offsetof(UwPackage, latest),     offsetof(UwPackage, tags),
    offsetof(UwPackage, deprecated), offsetof(UwPackage, successor),
    offsetof(UwPackage, repository),
};
static const size_t release_fields[] = {
    offsetof(UwRelease, version), offsetof(UwRelease, withdrawn), offsetof(UwRelease, runtime),
    offsetof(UwRelease, archive), offsetof(UwRelease, integrity), offsetof(UwRelease, name),
    offsetof(UwRelease, peers),
};

UwPackage *uw_package_new(void)
{
    UwPackage *package = g_atomic_rc_box_new0(UwPackage);
    package->releases = g_array_new(false, true, sizeof(UwRelease));
    package->strings = g_string_chunk_new(1024);
    package->held_bytes = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    return package;
}

const char *uw_package_keep(UwPackage *package, const char *text)
{
    return text != NULL ? g_string_chunk_insert(package->strings, text) : NULL;
}

UwRelease *uw_package_add(UwPackage *package, const char *version)
{
    UwRelease release = {.version = uw_package_keep(package, version)};
    g_array_append_val(package->releases, release);
    return uw_package_at(package, package->releases->len - 1);
}

static void pack_fields(GString *out, const void *record, const size_t *fields, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *text = G_STRUCT_MEMBER(const char *, record, fields[i]);
        g_string_append_c(g_string_append(out, text != NULL ? text : ""), '\0');
    }
}

GBytes *uw_package_pack(const UwPackage *package)
{
    GString *out = g_string_new(NULL);
    pack_fields(out, package, package_fields, G_N_ELEMENTS(package_fields));
    for (size_t i = 0; i < package->releases->len; i++) {
        const UwRelease *release = uw_package_at(package, i);
        if (*release->version == '\0')
            continue;
        pack_fields(out, release, release_fields, G_N_ELEMENTS(release_fields));
        g_string_append_len(out, (const char *)&release->published, sizeof release->published);
        g_string_append_c(out, release->undescribed ? 1 : 0);
    }
    return g_string_free_to_bytes(g_string_append_c(out, '\0'));
}

static bool unpack_fields(const char **at, const char *end, void *record, const size_t *fields,
                          size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *stop = *at < end ? memchr(*at, '\0', (size_t)(end - *at)) : NULL;
        if (stop == NULL)
            return false;
        if (stop > *at)
            G_STRUCT_MEMBER(const char *, record, fields[i]) = *at;
        *at = stop + 1;
    }
    return true;
}

bool uw_package_unpack(UwPackage *package, GBytes *packed, GError **error)
{
    g_ptr_array_add(package->held_bytes, g_bytes_ref(packed));
    size_t size = 0;
    const char *at = g_bytes_get_data(packed, &size);
    const char *end = size > 0 ? at + size : at;
    bool whole = unpack_fields(&at, end, package, package_fields, G_N_ELEMENTS(package_fields));
    while (whole && at < end && *at != '\0') {
        UwRelease release = {0};
        whole = unpack_fields(&at, end, &release, release_fields, G_N_ELEMENTS(release_fields)) &&
                (size_t)(end - at) > sizeof release.published;
        if (!whole)
            break;
        memcpy(&release.published, at, sizeof release.published);
        at += sizeof release.published;
        release.undescribed = *at++ != 0;
        g_array_append_val(package->releases, release);
    }
    return (whole && end - at == 1) ||
           uw_fail(error, UW_ERROR_MALFORMED, "delete Upwright's cache folder",
                   "a cached registry answer is damaged");
}

UwRelease *uw_package_tagged(const UwPackage *package, const char *tag)
{
    size_t length = strlen(tag);
    const char *line = package->tags;
    while (line != NULL && (strncmp(line, tag, length) != 0 || line[length] != ' ')) {
        line = strchr(line, '\n');
        line = line != NULL ? line + 1 : NULL;
    }
    if (line == NULL)
        return NULL;
    g_autofree char *version = g_strndup(line + length + 1, strcspn(line + length + 1, "\n"));
    for (size_t i = 0; i < package->releases->len; i++)
        if (strcmp(uw_package_at(package, i)->version, version) == 0)
            return uw_package_at(package, i);
    return NULL;
}

UwPackage *uw_package_ref(UwPackage *package)
{
    return g_atomic_rc_box_acquire(package);
}

static void clear_package(void *data)
{
    UwPackage *package = data;
    g_array_unref(package->releases);
    g_string_chunk_free(package->strings);
    g_ptr_array_unref(package->held_bytes);
}

void uw_package_unref(UwPackage *package)
{
    g_atomic_rc_box_release_full(package, clear_package);
}
