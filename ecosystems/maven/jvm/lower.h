/* What the lowerings of Java (java.c) and Kotlin (kotlin*.c) share. A class's name, a variable and
 * a method are all values. A declared type stands for whatever is stored under it, as it does for
 * the compiler. */
#pragma once

#include "core/graph.h"
#include "core/syntax/source.h"

#define UW_NO_NODE ((TSNode){0})

typedef struct UwJvmCode UwJvmCode;

typedef struct {
    const char *type;
    UwTerm *(*lower)(UwJvmCode at, TSNode node);
} UwJvmRow;

typedef struct {
    const char *mode; /* starts the key of each module */
    const UwJvmRow
        *rows;         /* ends with {0}; other syntax has its children lowered, and they escape */
    GHashTable *index; /* of the rows; made on first use */
} UwJvmDialect;

/* A place in a file. Any of the terms but the first three may be NULL. */
struct UwJvmCode {
    const UwSyntax *syntax;
    UwGraph *graph;
    UwJvmDialect *dialect;
    UwTerm *file, *scope;
    UwTerm *methods;       /* the scope without the variables */
    UwTerm *owner;         /* that takes the declarations here as its members */
    UwTerm *class, *self;  /* the class around it, and `this` */
    UwTerm *parent, *base; /* that class's superclass, and `super` */
    UwTerm *next;          /* the scope that takes the variable which is being declared */
    UwTerm *function;
    const char *handled; /* the exceptions that are caught or passed on here, between spaces */
    bool may_suspend;
    unsigned depth;
};

void uw_java_lower(const UwSyntax *syntax, UwGraph *graph);
void uw_kotlin_lower(const UwSyntax *syntax, UwGraph *graph);

/* `package` is the node that names the file's own, or the null node. */
UwJvmCode uw_jvm_start(const UwSyntax *syntax, UwGraph *graph, UwJvmDialect *dialect,
                       TSNode package);
UwTerm *uw_jvm_lower(UwJvmCode at, TSNode node);
/* For rows: lowers the children and gives nothing, the last of them, or any; or does nothing. */
UwTerm *uw_jvm_lower_all(UwJvmCode at, TSNode node);
UwTerm *uw_jvm_lower_last(UwJvmCode at, TSNode node);
UwTerm *uw_jvm_lower_any(UwJvmCode at, TSNode node);
UwTerm *uw_jvm_lower_block(UwJvmCode at, TSNode node);
/* The statements of a block whose scope `at` has just entered. */
UwTerm *uw_jvm_lower_statements(UwJvmCode at, TSNode node);
UwTerm *uw_jvm_skip(UwJvmCode at, TSNode node);
UwTerm *uw_jvm_lower_name(UwJvmCode at, TSNode node);

/* An identifier without its backquotes. It lives as long as the graph. */
const char *uw_jvm_word(UwJvmCode at, TSNode node);
/* Whether a local variable or a parameter of that name has been declared. */
bool uw_jvm_is_variable(UwJvmCode at, const char *name);
/* Whether a name is spelt as a class's is, and not as a constant's. */
bool uw_jvm_is_class_name(const char *name);
UwTerm *uw_jvm_term(UwJvmCode at, TSNode node, UwTerm term);
UwTerm *uw_jvm_join(UwJvmCode at, TSNode node, UwTerm *one, UwTerm *other);
UwTerm *uw_jvm_member(UwJvmCode at, TSNode node, UwTerm *of, const char *name, UwTermFlags flags);
UwTerm *uw_jvm_part(UwJvmCode at, TSNode node, UwTerm *of, UwMemberRole role);
UwTerm *uw_jvm_list(UwJvmCode at, TSNode node, UwTerm *element);
UwTerm *uw_jvm_literal(UwJvmCode at, TSNode node, const char *type);
/* A string, which may name a class for reflection. */
UwTerm *uw_jvm_string(UwJvmCode at, TSNode node);

/* A `switch` or `when` at `node` that must cover every case of `subject`. */
void uw_jvm_exhaust(UwJvmCode at, TSNode node, UwTerm *subject);

UwJvmCode uw_jvm_enter(UwJvmCode at);
/* Makes `receiver` one of the objects whose members have bare names. */
UwJvmCode uw_jvm_receive(UwJvmCode at, UwTerm *receiver);
/* Adds a member to the owner, or where there is none a variable to the scope. */
UwTerm *uw_jvm_declare(UwJvmCode at, TSNode node, const char *name, UwTerm *value);
/* `parts` are the identifiers; `alias` may be the null node. */
void uw_jvm_import(UwJvmCode at, const GArray *parts, bool is_wildcard, TSNode alias);
/* What `object.name` is if `object` may be a package's name; else NULL. */
UwTerm *uw_jvm_qualified(UwJvmCode at, TSNode object, TSNode name);
/* A value of `class`, whose last name is at `name`. The children of `arguments` are types. */
UwTerm *uw_jvm_instance(UwJvmCode at, TSNode name, UwTerm *class, TSNode arguments);
/* Has `value` checked against `type`. Returns what a variable of that type holds. */
UwTerm *uw_jvm_typed(UwJvmCode at, TSNode node, UwTerm *type, UwTerm *value);
void uw_jvm_declare_type_variable(UwJvmCode at, TSNode name, UwTerm *bound);

/* Each returns the place inside: of a new class, whose members it declares, or function. */
UwJvmCode uw_jvm_enter_class(UwJvmCode at, TSNode name);
UwJvmCode uw_jvm_enter_function(UwJvmCode at, TSNode name);
/* Makes `type`, a value of a class, a base of the class that `at` is in. */
void uw_jvm_inherit(UwJvmCode at, TSNode node, UwTerm *type, bool is_abstract);
/* Adds a parameter to `function`, and gives what it holds. `type` is NULL where it is inferred. */
UwTerm *uw_jvm_parameter(UwJvmCode at, UwTerm *function, TSNode name, UwTerm *type);
/* Declares a method without parameters that gives `value`. */
void uw_jvm_declare_getter(UwJvmCode at, const char *name, UwTerm *value);

/* What the methods of the runtime's collections, streams and futures do with their contents
 * (containers.c). */
bool uw_jvm_is_container(const char *type);
bool uw_jvm_is_container_method(const char *name);
/* The result of `use`, a call of `method` or that member itself, in case its owner is one of them.
 */
UwTerm *uw_jvm_follow(UwJvmCode at, TSNode node, UwTerm *method, UwTerm *use);
