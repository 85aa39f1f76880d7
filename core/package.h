/* What a registry says about a package. */
#pragma once

#include "core/base/error.h"

typedef struct UwRegistry UwRegistry;

/* The strings belong to the package (see uw_package_keep), and all but `version` may be NULL. */
typedef struct {
    const char *version; /* as the registry spells it */
    gint64 published;    /* 0 if unknown */
    const char
        *withdrawn;      /* why it is no target: "yanked", "deprecated: TEXT", "retracted: TEXT" */
    const char *runtime; /* the runtime that it needs, as the registry spells that */
    const char *archive; /* URL */
    const char *integrity; /* of the archive, as "sha512-BASE64" or "sha256-BASE64" */
    const char *name;      /* where it is not the package's, as with a Go major's path */
    /* Lines of "NAME RANGE": what must hold of the project's other packages (peers, or the exact
     * pins of one release train). */
    const char *peers;
    bool undescribed; /* the date and the rest cost a further request: see UwRegistryOps */
    const UwRegistry *registry; /* set by the look-up's caller */
} UwRelease;

/* Counted. */
typedef struct {
    GArray *releases;       /* UwRelease; the look-up's caller sorts them, oldest version first */
    const char *latest;     /* the registry's own choice, which no routine upgrade passes */
    const char *tags;       /* lines of "TAG VERSION": names that may stand in place of a range */
    const char *deprecated; /* of the whole package */
    const char *successor;  /* the name that it moved to */
    const char *repository; /* URL of its source */
    GStringChunk *strings;
    GPtrArray *held_bytes;
} UwPackage;

UwPackage *uw_package_new(void);
/* A copy of `text`, which may be NULL, that lives as long as the package. */
const char *uw_package_keep(UwPackage *package, const char *text);
/* Borrowed until the next one is added. */
UwRelease *uw_package_add(UwPackage *package, const char *version);
/* A compact form for a UwDigest to return, and its reverse, which adds to `package` and copies no
 * string. */
GBytes *uw_package_pack(const UwPackage *package);
bool uw_package_unpack(UwPackage *package, GBytes *packed, GError **error);
/* The release that `tag` names, or NULL. Borrowed. */
UwRelease *uw_package_tagged(const UwPackage *package, const char *tag);
UwPackage *uw_package_ref(UwPackage *package);
void uw_package_unref(UwPackage *package);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwPackage, uw_package_unref)

static inline UwRelease *uw_package_at(const UwPackage *package, size_t index)
{
    return &g_array_index(package->releases, UwRelease, index);
}
