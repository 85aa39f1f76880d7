/* What a deprecation mark says to use instead, in any language. Pure. */
#pragma once

#include "core/base/text.h"

typedef enum {
    UW_ARGUMENTS_SHOWN, /* as an example: `b(x)` */
    UW_ARGUMENTS_TYPES, /* to pick an overload: `{@link #b(int)}` */
    UW_ARGUMENTS_EXACT, /* as code that replaces the call: `ReplaceWith("b(x)")` */
} UwArgumentsKind;

/* Strings are owned, and may be NULL. */
typedef struct {
    char *name;      /* dotted, however the language joins names: "b", "Client.b" */
    char *arguments; /* between its call brackets, without spaces; NULL if it has none */
    UwArgumentsKind arguments_kind;
    char *rival;  /* another name that the mark offers as well */
    bool advises; /* it says what to do, even if that takes more than a name */
} UwAdvice;

/* `mark` is a comment's tag or paragraph, an annotation, or the call that warns; `name` is what it
 * marks. A name is given only where the mark says that it is the whole replacement. */
UwAdvice uw_mark_read(const char *mark, const char *name);
/* Whether any text seems to say what to do instead of something. */
bool uw_prose_advises(const char *text);
void uw_advice_clear(UwAdvice *advice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwAdvice, uw_advice_clear)
