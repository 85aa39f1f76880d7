/* The runtime's generic types, as far as values go into them and come out. A container stands for
 * its last type argument. What any other method does with one is not followed. */
#include "ecosystems/maven/jvm/lower.h"

#include <string.h>

typedef enum {
    OTHER,
    GIVES_NOTHING,
    GIVES_ELEMENT,
    GIVES_SAME,    /* a container of the same elements */
    GIVES_MAPPED,  /* of what its callback gives */
    GIVES_FLAT,    /* of the elements of what its callback gives */
    GIVES_ENTRIES, /* of things that hold one element each, as it does */
} Effect;

static const char *const *const methods[] = {
    [GIVES_NOTHING] =
        UW_STRV("size", "length", "isEmpty", "isNotEmpty", "isNullOrEmpty", "isPresent", "hasNext",
                "contains", "containsKey", "add", "addAll", "putAll", "clear", "count", "forEach",
                "forEachRemaining", "ifPresent", "anyMatch", "allMatch", "noneMatch", "any", "all",
                "none", "removeIf", "thenAccept", "mapToInt", "mapToLong", "mapToDouble", "sumOf",
                "joinToString", "indexOf"),
    [GIVES_ELEMENT] =
        UW_STRV("get", "getOrDefault", "getFirst", "getLast", "getValue", "next", "nextElement",
                "orElse", "orElseGet", "orElseThrow", "poll", "pop", "put", "remove", "join",
                "first", "firstOrNull", "last", "lastOrNull", "single", "singleOrNull", "find",
                "getOrNull", "getOrThrow", "await", "value", "maxByOrNull", "minByOrNull"),
    [GIVES_SAME] = UW_STRV("stream", "parallelStream", "iterator", "values", "filter", "filterNot",
                           "filterNotNull", "sorted", "sortedBy", "sortedByDescending", "distinct",
                           "distinctBy", "limit", "skip", "drop", "reversed", "subList",
                           "findFirst", "findAny", "collect", "toList", "toSet", "toArray",
                           "toTypedArray", "toMutableList", "asSequence", "orEmpty", "onEach"),
    [GIVES_MAPPED] = UW_STRV("map", "mapNotNull", "thenApply"),
    [GIVES_FLAT] = UW_STRV("flatMap", "thenCompose"),
    [GIVES_ENTRIES] = UW_STRV("entrySet", "entries"),
};

static Effect effect_of(const char *name)
{
    for (Effect effect = GIVES_NOTHING; effect < G_N_ELEMENTS(methods); effect++)
        if (g_strv_contains(methods[effect], name))
            return effect;
    return OTHER;
}

bool uw_jvm_is_container_method(const char *name)
{
    return effect_of(name) != OTHER;
}

bool uw_jvm_is_container(const char *type)
{
    const char *const *endings =
        UW_STRV("List", "Set", "Map", "Queue", "Deque", "Collection", "Iterable", "Iterator",
                "Enumeration", "Stream", "Sequence", "Optional", "Future", "Reference", "Supplier",
                "ThreadLocal", "Entry", "Array", "Lazy", "Flow", "Deferred");
    for (; *endings != NULL; endings++)
        if (g_str_has_suffix(type, *endings))
            return true;
    return false;
}

/* Hands the elements to a callback, and adds its results. Returns whether nothing else can come to
 * it. */
static bool feed(UwJvmCode at, const UwTerm *argument, UwTerm *element, UwTerm *results)
{
    UwTerm *callback = argument->stored;
    bool is_function = callback != NULL && uw_term_find(callback, UW_ROLE_RESULT, NULL) != NULL;
    if (!is_function) {
        uw_term_flow(NULL, results);
        return callback == NULL || callback->kind != UW_TERM_CALL ||
               (uw_text_find(at.syntax->text, argument->span, "->").end == 0 &&
                uw_text_find(at.syntax->text, argument->span, "{").end == 0);
    }
    UwTerm *first = uw_term_parameter(callback, 0, false),
           *second = uw_term_parameter(callback, 1, false);
    if (first != NULL)
        uw_term_flow(element, second != NULL ? second : first);
    uw_term_flow(uw_term_find(callback, UW_ROLE_RESULT, NULL), results);
    return second == NULL;
}

UwTerm *uw_jvm_follow(UwJvmCode at, TSNode node, UwTerm *method, UwTerm *use)
{
    Effect effect = method->of != NULL ? effect_of(method->name) : OTHER;
    if (effect == OTHER)
        return use;
    UwTerm *element = uw_jvm_part(at, node, method->of, UW_ROLE_ELEMENT);
    UwTerm *results = uw_jvm_term(at, node, (UwTerm){UW_TERM_JOIN});
    bool is_whole = true;
    UW_EACH (const UwTerm, argument, use->parts)
        is_whole &= feed(at, argument, element, results);
    UW_EACH (const UwTerm, argument, use->keywords != NULL ? use->keywords->parts : NULL)
        is_whole &= feed(at, argument, element, results);
    method->flags |= UW_TERM_FOLLOWED;
    if (!is_whole)
        uw_graph_escape(method->of);
    if (effect == GIVES_NOTHING || effect == GIVES_ELEMENT)
        return uw_jvm_join(at, node, use, effect == GIVES_ELEMENT ? element : NULL);
    UwTerm *inside = effect == GIVES_SAME     ? element
                     : effect == GIVES_MAPPED ? results
                     : effect == GIVES_FLAT   ? uw_jvm_part(at, node, results, UW_ROLE_ELEMENT)
                                              : uw_jvm_list(at, node, element);
    return uw_jvm_join(at, node, use, uw_jvm_list(at, node, inside));
}
