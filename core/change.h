/* A change: something to do about one package, or about several that move together. */
#pragma once

#include "core/inventory.h"
#include "core/package.h"

/* Most severe last. */
typedef enum {
    UW_RISK_UNKNOWN,
    UW_RISK_LOW,
    UW_RISK_MODERATE,
    UW_RISK_HIGH,
    UW_RISK_CRITICAL,
    UW_RISK_MALICIOUS,
} UwRisk;

/* One flaw, with its aliases merged. */
typedef struct {
    char *id;
    GPtrArray *aliases; /* strings */
    GPtrArray *symbols; /* strings: the flawed functions, qualified as its source spells them */
    char *summary;      /* outside text; may be NULL */
    UwRisk risk;
    gint64 published;
} UwAdvisory;

/* A newer version that was passed over. */
typedef struct {
    char *version;
    char *reason;
} UwHeld;

/* One package going from one version to another. Its strings and lists are owned. */
typedef struct {
    char *name;
    char
        *from; /* the lowest of its dependencies' versions; where none is pinned, a range's floor */
    char *to;
    bool is_from_given;      /* the user named `from` */
    GPtrArray *dependencies; /* UwDependency, borrowed from the inventory: all that move */
    UwPackage *package;
    const UwRelease *target; /* in `package` */
    /* Strings: the versions now locked that an advisory of this change affects. None may remain. */
    GPtrArray *vulnerable;
} UwMove;

typedef enum {
    UW_CHANGE_SECURITY,
    UW_CHANGE_UPGRADE,
} UwChangeKind;

typedef struct {
    char *id; /* "npm/zod/4.1.5"; valid in a git ref, and unique in a scan */
    UwChangeKind kind;
    const UwEcosystem *ecosystem;
    GPtrArray *moves; /* UwMove; the first names the change */
    bool breaking;
    int priority;          /* 1 is most urgent */
    GPtrArray *advisories; /* UwAdvisory, borrowed from the scan: those it fixes, worst first */
    GPtrArray *held;       /* UwHeld, borrowed from the scan, newest first */
} UwChange;

UwChange *uw_change_new(const UwEcosystem *ecosystem);
/* Borrowed from the change. Takes a reference to `package`. */
UwMove *uw_change_add_move(UwChange *change, const char *name, const char *from, UwPackage *package,
                           const UwRelease *target);
/* The name that the target is published under, where that is not the move's own; else NULL. */
const char *uw_move_new_name(const UwMove *move);
/* The first move. */
const UwMove *uw_change_lead(const UwChange *change);
bool uw_change_moves(const UwChange *change, const char *name);
void uw_change_free(UwChange *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwChange, uw_change_free)

const char *uw_change_kind_name(UwChangeKind kind);
const char *uw_risk_name(UwRisk risk);
