/* For the readers of surfaces: names that only stand for other names. */
#pragma once

#include "core/surface.h"
#include "core/syntax/source.h"

typedef struct {
    const char *name, *original; /* nothing is added if either is NULL, or if they are equal */
    const char *file;
    const UwSyntax *syntax;
    TSNode code; /* that says so */
} UwSynonym;

/* Adds a member in UW_ROLE_SYNONYM. It counts only where both names come to the same shapes. */
void uw_draft_add_synonym(UwDraft *draft, UwShapeId owner, UwSynonym synonym);
