/* Module paths, module versions and Go's own versions. */
#pragma once

#include "core/base/macros.h"

/* How a path spells its major version. */
typedef enum {
    UW_GO_MAJOR_UNMARKED, /* v0, v1, or any +incompatible version */
    UW_GO_MAJOR_SLASH,    /* /v2 and later */
    UW_GO_MAJOR_DOT,      /* the legacy .v0 and later */
} UwGoMajorStyle;

typedef struct {
    UwGoMajorStyle style;
    size_t stem_length; /* of the path without its suffix */
    guint64 major;      /* 1 where it is unmarked */
} UwGoMajor;

/* `version`, which may be NULL, tells a legacy suffix from a name that only looks like one. */
UwGoMajor uw_go_major_of(const char *path, const char *version);
/* The path of another major version of the same project. The caller owns it. */
char *uw_go_major_path(const char *path, UwGoMajor own, guint64 major);
/* Whether a path with that suffix can have this version. */
bool uw_go_major_allows(UwGoMajor major, const char *version);

/* Whether a proxy can be asked for it. Such a path is safe in a URL. */
bool uw_go_path_is_valid(const char *path);
/* Whether one of the comma-separated globs matches the path's first elements, as for GOPRIVATE. */
bool uw_go_path_matches(const char *globs, const char *path);
/* A path or version as proxies spell it: each capital as `!` and its lower case. The caller owns
 * it. */
char *uw_go_escape(const char *text);

/* vMAJOR.MINOR.PATCH in full, as the go command writes it; not a query such as `main` or `v1`. */
bool uw_go_version_is_canonical(const char *version);
bool uw_go_version_is_incompatible(const char *version);
bool uw_go_version_is_pseudo(const char *version);

/* Whether a toolchain that meets the `go` line `floor` also meets `needed`. True if either is
 * unreadable. */
bool uw_go_supports_floor(const char *needed, const char *floor);
