/* Which places in compiled code ran. A copy of each watched file gets marks, which keep its line
 * numbers, and tests that have passed are run once more on the copies. So no mark can change a
 * result, and test files are measured too, which Go's own coverage leaves out. */
#pragma once

#include "core/checks.h"
#include "core/syntax/source.h"

/* A mark that runs makes the folder with its number in here. */
#define UW_TRACER_MARKS "/tmp/upwright/ran"
/* Puts the helper `program` on PATH in front of the real one. It finds tracer.sh beside itself. */
#define UW_TRACER_PRELUDE(program)                                                  \
    "install -D " UW_SANDBOX_HELPERS "/" program " /tmp/upwright/bin/" program "; " \
    "PATH=/tmp/upwright/bin:$PATH"

/* One file, being marked. */
typedef struct UwTracing UwTracing;

typedef struct {
    const char *suffix; /* of the language's files */
    const TSLanguage *(*grammar)(void);
    /* Sets marks, any one of which shows that the token ran. None where that cannot be told. */
    void (*locate)(UwTracing *tracing, const UwSyntax *syntax, TSNode token);
    /* The code of a mark, on one line. Both numbers count from 0. The caller owns it. */
    char *(*mark)(unsigned file, unsigned mark);
    /* Optional: adds what the marks need, of which there are `marks` so far. */
    void (*finish)(UwTracing *tracing, const UwSyntax *syntax, unsigned file, unsigned marks);
} UwTracer;

/* Puts `before`, the mark and `after` at the start of `span`, and `closer` at its end. */
void uw_tracing_mark(UwTracing *tracing, UwSpan span, const char *before, const char *after,
                     const char *closer);
/* Copies `text`. */
void uw_tracing_insert(UwTracing *tracing, size_t offset, const char *text);

/* A check's helpers: tracer.sh, what it needs for `watch`, and the embedded `files` under their
 * last names, less `.sh`. The caller owns the tree. */
UwTree *uw_tracer_helpers(const UwTracer *tracer, const UwWatch *watch, const char *const *files);

/* Reads one file that a check left, and may write over its text. */
typedef void (*UwTraceReader)(char *text, UwReport *report);
/* Gives each `.tests` and `.uses` file to its reader, and fills in the report's `ran`. */
void uw_tracer_read(const UwOutput *output, UwTraceReader tests, UwTraceReader uses,
                    UwReport *report);
