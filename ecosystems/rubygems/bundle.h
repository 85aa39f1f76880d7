/* Joins what a Gemfile declares with what its lockfile holds, into one workspace. */
#pragma once

#include "core/ecosystem.h"
#include "ecosystems/rubygems/gemfile.h"
#include "ecosystems/rubygems/lockfile.h"
#include "ecosystems/rubygems/settings.h"

/* All borrowed. */
typedef struct {
    const char *manifest; /* a Gemfile, a gemspec that none uses, or a lockfile that is alone */
    const UwGemfile *gemfile;
    const char *lockfile; /* NULL without a lock */
    const UwGemLock *lock;
    const UwBundlerSettings *settings;
    GHashTable *neighbours; /* names that stand for gems of this repository; may be NULL */
} UwBundle;

void uw_bundle_add(const UwBundle *bundle, const UwReading *reading);
/* The Ruby that a version manager would choose in `folder`, or NULL. The caller owns it. */
char *uw_bundle_ruby_version(UwTree *tree, const char *folder);
