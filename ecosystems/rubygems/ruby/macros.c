/* The calls with which a gem declares things: `attr_reader`, `include`, `private` and their like.
 */
#include "ecosystems/rubygems/ruby/reader.h"

#include <string.h>

typedef struct {
    UwRubyPlace at;
    TSNode node, block; /* the block may be null */
    TSNode receiver;    /* null for none, and for `self` */
    const char *name;   /* through `send` too */
    GArray *arguments;  /* TSNode */
} Call;

static TSNode argument(const Call *call, unsigned index)
{
    return index < call->arguments->len ? g_array_index(call->arguments, TSNode, index)
                                        : (TSNode){0};
}

static const char *word(const Call *call, TSNode node)
{
    return uw_ruby_word(call->at.reader->strings, call->at.file->syntax, node);
}

/* The names among the arguments, from `first`. If one is computed, `side` is open. */
static GPtrArray *words(const Call *call, unsigned first, UwRubySide *side)
{
    GPtrArray *names = g_ptr_array_new();
    for (unsigned i = first; i < call->arguments->len; i++) {
        TSNode node = argument(call, i);
        node = uw_syntax_is(node, "splat_argument") ? uw_syntax_child(node, 0) : node;
        bool is_list = g_str_has_suffix(uw_syntax_type(node), "array");
        for (unsigned j = 0; j < (is_list ? ts_node_named_child_count(node) : 1); j++) {
            TSNode each = is_list ? ts_node_named_child(node, j) : node;
            if (word(call, each) != NULL)
                g_ptr_array_add(names, (void *)word(call, each));
            else if (side != NULL && !uw_syntax_is(each, "pair") && !uw_syntax_is(each, "comment"))
                uw_ruby_open(call->at, side, "computes the names of methods");
        }
    }
    return names;
}

static void define(const Call *call, UwRubySide *side, const char *name, UwRubyMethod method)
{
    method.is_private = side == call->at.target && *call->at.visibility == UW_RUBY_PRIVATE;
    uw_ruby_define(call->at, side, name, method);
}

static void add_attributes(const Call *call, UwRubySide *side)
{
    g_autoptr(GPtrArray) names = words(call, 0, side);
    UW_EACH (const char, name, names) {
        const char *variable = uw_ruby_say(call->at.reader, "@%s", name);
        if (!g_str_has_suffix(call->name, "_writer"))
            define(call, side, name, (UwRubyMethod){UW_RUBY_READER, .variable = variable});
        if (!g_str_has_suffix(call->name, "_reader") && strcmp(call->name, "attr") != 0)
            define(call, side, uw_ruby_say(call->at.reader, "%s=", name),
                   (UwRubyMethod){UW_RUBY_WRITER});
    }
}

static void read_attributes(const Call *call)
{
    add_attributes(call, call->at.target);
}

static void read_class_attributes(const Call *call)
{
    add_attributes(call, &call->at.target->space->self);
    add_attributes(call, &call->at.target->space->instance);
}

/* A copy that `side` has for itself, so that changing it leaves its ancestors alone. */
static UwRubyMethod *own_method(const Call *call, UwRubySide *side, const char *name)
{
    UwRubyMethod *method = g_hash_table_lookup(side->methods, name);
    if (method != NULL)
        return method;
    method = uw_ruby_find(side, name);
    return uw_ruby_define(call->at, side, name, (UwRubyMethod){UW_RUBY_LOOSE, .original = method});
}

static void read_visibility(const Call *call)
{
    bool is_function = strcmp(call->name, "module_function") == 0;
    UwRubyVisibility visibility = is_function                              ? UW_RUBY_MODULE_FUNCTION
                                  : g_str_has_prefix(call->name, "public") ? UW_RUBY_PUBLIC
                                                                           : UW_RUBY_PRIVATE;
    UwRubyPlace at = call->at;
    UwRubySpace *space = at.target->space;
    at.target = g_str_has_suffix(call->name, "_class_method") ? &space->self : at.target;
    if (call->arguments->len == 0)
        *at.visibility = visibility;
    at.visibility = &visibility;
    for (unsigned i = 0; i < call->arguments->len; i++)
        uw_ruby_walk(at, argument(call, i));
    g_autoptr(GPtrArray) names = words(call, 0, NULL);
    UW_EACH (const char, name, names) {
        UwRubyMethod *method = own_method(call, at.target, name);
        if (is_function)
            uw_ruby_define(at, &space->self, name, *method)->is_private = false;
        method->is_private = visibility != UW_RUBY_PUBLIC;
    }
}

void uw_ruby_alias(UwRubyPlace at, TSNode code, const char *name, const char *original)
{
    UwRubyMethod *method = original != NULL ? uw_ruby_find(at.target, original) : NULL;
    UwRubyMethod alias = {UW_RUBY_LOOSE, .node = code, .original = method,
                          .original_name = original};
    if (method != NULL) {
        alias.is_private = method->is_private;
        alias.mark = method->mark;
    }
    if (name != NULL)
        uw_ruby_define(at, at.target, name, alias);
    else
        uw_ruby_open(at, at.target, "computes the names of methods");
}

static void read_alias(const Call *call)
{
    uw_ruby_alias(call->at, call->node, word(call, argument(call, 0)),
                  word(call, argument(call, 1)));
}

static void read_removal(const Call *call)
{
    g_autoptr(GPtrArray) names = words(call, 0, NULL);
    UW_EACH (const char, name, call->at.in_method ? NULL : names)
        g_hash_table_remove(call->at.target->methods, name);
}

static void read_delegators(const Call *call)
{
    UwRubySide *side = call->at.target;
    bool is_single = strstr(call->name, "single") != NULL;
    UW_EACH (const char, name, side->space->self.foreign)
        is_single |= g_str_has_suffix(name, "SingleForwardable") && !strstr(call->name, "instance");
    side = is_single ? &side->space->self : side;
    bool is_renamed = g_str_has_suffix(call->name, "delegator") && call->arguments->len > 2;
    g_autoptr(GPtrArray) names = words(call, is_renamed ? 2 : 1, side);
    UW_EACH (const char, name, names)
        define(call, side, name, (UwRubyMethod){UW_RUBY_LOOSE});
}

/* Active Support's `delegate :a, to: :b`, and Forwardable's `delegate [:a] => :b`. */
static void read_delegate(const Call *call)
{
    TSNode to = uw_ruby_option(call->at.file->syntax, call->node, "to");
    TSNode prefix = uw_ruby_option(call->at.file->syntax, call->node, "prefix");
    const char *start = word(call, uw_syntax_is(prefix, "true") ? to : prefix);
    for (unsigned i = 0; ts_node_is_null(to) && i < call->arguments->len; i++) {
        TSNode *pair = &g_array_index(call->arguments, TSNode, i);
        *pair = uw_syntax_is(*pair, "pair") ? uw_syntax_field(*pair, "key") : *pair;
    }
    g_autoptr(GPtrArray) names = words(call, 0, call->at.target);
    UW_EACH (const char, name, names)
        define(call, call->at.target,
               start != NULL ? uw_ruby_say(call->at.reader, "%s_%s", start, name) : name,
               (UwRubyMethod){UW_RUBY_LOOSE});
}

static void read_forwarding(const Call *call)
{
    uw_ruby_open(call->at, call->at.target, "passes unknown methods on");
}

static void read_definition(const Call *call)
{
    UwRubySide *side = strstr(call->name, "singleton") != NULL ? call->at.self : call->at.target;
    const char *name = word(call, argument(call, 0));
    if (name == NULL)
        uw_ruby_open(call->at, side, "computes the names of methods");
    else if (ts_node_is_null(call->block))
        define(call, side, name, (UwRubyMethod){UW_RUBY_LOOSE});
    else
        uw_ruby_read_method(call->at, side, name, call->block);
}

static void read_deprecation(const Call *call)
{
    /* `deprecate :old, :new, 2030, 1` names the successor second. */
    bool has_date = uw_syntax_is(argument(call, 2), "integer");
    for (unsigned i = 0; i < (has_date ? 1 : call->arguments->len); i++) {
        TSNode node = argument(call, i);
        const char *name =
            word(call, uw_syntax_is(node, "pair") ? uw_syntax_field(node, "key") : node);
        if (name != NULL && !uw_syntax_is(node, "string") && uw_ruby_find(call->at.target, name))
            uw_ruby_deprecate(call->at, own_method(call, call->at.target, name), call->node);
    }
}

static void read_constants(const Call *call)
{
    GHashTable *constants = call->at.self->space->constants;
    bool adds = strcmp(call->name, "autoload") == 0 || strcmp(call->name, "const_set") == 0;
    if (adds && word(call, argument(call, 0)) == NULL)
        uw_ruby_open(call->at, &call->at.self->space->self, "computes the names of constants");
    for (unsigned i = 0; i < (adds ? 1 : call->arguments->len); i++) {
        const char *name = word(call, argument(call, i));
        UwRubyMethod *constant = name != NULL ? g_hash_table_lookup(constants, name) : NULL;
        bool is_top = call->at.self->space == call->at.reader->root;
        if (name == NULL || !g_ascii_isupper(*name) || strchr(name, ':') != NULL ||
            (constant == NULL && is_top))
            continue;
        if (constant == NULL) {
            constant = uw_ruby_hold(call->at.reader, &(UwRubyMethod){UW_RUBY_VALUE, call->at},
                                    sizeof *constant);
            g_hash_table_insert(constants, (void *)name, constant);
        }
        constant->is_private |= strcmp(call->name, "private_constant") == 0;
        if (strcmp(call->name, "deprecate_constant") == 0)
            uw_ruby_deprecate(call->at, constant, call->node);
    }
}

/* `owner` is NULL where the code does not show what takes the module. */
static void mix(const Call *call, UwRubySpace *owner, TSNode node)
{
    UwRubyPlace at = call->at;
    UwRubySpace *module = uw_ruby_resolve(at, node);
    bool extends = strcmp(call->name, "extend") == 0;
    UwRubySpace *here = at.target->space;
    GPtrArray *gained = extends ? here->hooks : here->instance.bases;
    if (at.in_hook && module != NULL && (owner == NULL || owner == here)) {
        g_ptr_array_add(gained, &module->instance);
        return;
    }
    if (owner == NULL) {
        if (module != NULL)
            module->instance.is_lent = true;
        return;
    }
    UwRubySide *side = extends                           ? &owner->self
                       : ts_node_is_null(call->receiver) ? at.target
                                                         : &owner->instance;
    if (module != NULL)
        g_ptr_array_insert(side->bases, 0, &module->instance);
    else if (uw_ruby_is_constant(node))
        g_ptr_array_add(side->foreign, (void *)uw_ruby_text(at, node));
    else if (!at.in_method)
        uw_ruby_open(at, side, "computes a module to mix in");
}

static void read_mixin(const Call *call)
{
    UwRubyPlace at = call->at;
    bool is_ruby = g_strv_contains(UW_STRV("include", "extend", "prepend"), call->name);
    UwRubySpace *owner = !ts_node_is_null(call->receiver) ? uw_ruby_resolve(at, call->receiver)
                         : at.in_method || at.in_block    ? NULL
                                                          : at.target->space;
    for (unsigned i = 0; i < call->arguments->len; i++)
        mix(call, is_ruby ? owner : NULL, argument(call, i));
}

static void read_class_eval(const Call *call)
{
    UwRubyPlace at = call->at;
    bool refines = strcmp(call->name, "refine") == 0;
    TSNode owner = refines ? argument(call, 0) : call->receiver;
    TSNode body = uw_syntax_field(call->block, "body");
    UwRubySpace *space = uw_ruby_resolve(at, owner);
    bool is_here = ts_node_is_null(owner) || (at.in_hook && !uw_ruby_is_constant(owner));
    if (ts_node_is_null(call->block) && (is_here || space != NULL)) {
        uw_ruby_open(at, is_here ? at.target : &space->instance, "evaluates a string as code");
    } else if (is_here) {
        at.in_method = false;
        uw_ruby_walk(at, body);
    } else {
        /* The methods go to some class of another gem's, for which Object stands. */
        uw_ruby_walk_body(at, space != NULL ? space : at.reader->root, body);
    }
}

static void read_instance_eval(const Call *call)
{
    UwRubyReader *reader = call->at.reader;
    const UwRubyMethod receiver = {UW_RUBY_VALUE, call->at, call->receiver};
    g_ptr_array_add(reader->evaluators, uw_ruby_hold(reader, &receiver, sizeof receiver));
    bool is_text = call->arguments->len > 0 && !uw_syntax_is(argument(call, 0), "block_argument");
    call->at.self->reads_files |= is_text && ts_node_is_null(call->receiver);
}

static void read_concern(const Call *call)
{
    UwRubyPlace at = call->at;
    TSNode body = uw_syntax_field(call->block, "body");
    at.in_hook = true;
    if (strcmp(call->name, "class_methods") == 0)
        uw_ruby_walk_body(at, uw_ruby_declare(at.reader, at.target->space, "ClassMethods"), body);
    else
        uw_ruby_walk(at, body);
}

/* `option :a` may well define `a`. */
static void guess_macro(const Call *call)
{
    UwRubySpace *space = call->at.target->space;
    for (unsigned i = 0; i < call->arguments->len; i++) {
        TSNode node = argument(call, i);
        if (uw_syntax_is(node, "pair") && word(call, uw_syntax_field(node, "key")) != NULL &&
            strcmp(word(call, uw_syntax_field(node, "key")), "as") == 0)
            node = uw_syntax_field(node, "value");
        const char *name = uw_syntax_is(node, "simple_symbol") ? word(call, node) : NULL;
        for (const char *const *end = UW_STRV("", "=", "?"); name != NULL && *end != NULL; end++) {
            const char *full = uw_ruby_say(call->at.reader, "%s%s", name, *end);
            const UwRubyMethod guess = {UW_RUBY_LOOSE, .is_guess = true};
            uw_ruby_define(call->at, &space->instance, full, guess);
            uw_ruby_define(call->at, &space->self, full, guess);
        }
    }
}

typedef enum {
    ANY_RECEIVER = 1 << 0,
    WALKS = 1 << 1, /* it reads its own arguments and block */
} Traits;

static const struct Macro {
    const char *const *names;
    void (*read)(const Call *call);
    Traits traits;
} macros[] = {
    {UW_STRV("attr", "attr_reader", "attr_writer", "attr_accessor"), read_attributes},
    {UW_STRV("mattr_reader", "mattr_writer", "mattr_accessor", "cattr_reader", "cattr_writer",
             "cattr_accessor", "thread_mattr_accessor"),
     read_class_attributes},
    {UW_STRV("public", "private", "protected", "module_function", "private_class_method",
             "public_class_method"),
     read_visibility, WALKS},
    {UW_STRV("alias_method"), read_alias},
    {UW_STRV("remove_method", "undef_method"), read_removal},
    {UW_STRV("def_delegator", "def_delegators", "def_instance_delegator", "def_instance_delegators",
             "def_single_delegator", "def_single_delegators"),
     read_delegators},
    {UW_STRV("delegate", "instance_delegate"), read_delegate},
    {UW_STRV("delegate_missing_to"), read_forwarding},
    {UW_STRV("define_method", "define_singleton_method"), read_definition, WALKS},
    {UW_STRV("deprecate", "rubygems_deprecate"), read_deprecation},
    {UW_STRV("autoload", "const_set", "private_constant", "deprecate_constant"), read_constants},
    {UW_STRV("include", "extend", "prepend", "helper", "helpers", "register"), read_mixin,
     ANY_RECEIVER},
    {UW_STRV("class_eval", "module_eval", "class_exec", "module_exec", "refine"), read_class_eval,
     ANY_RECEIVER | WALKS},
    {UW_STRV("instance_eval", "instance_exec"), read_instance_eval, ANY_RECEIVER},
    {UW_STRV("included", "prepended", "class_methods"), read_concern, WALKS},
};

static const struct Macro *find_macro(const char *name)
{
    for (size_t i = 0; name != NULL && i < G_N_ELEMENTS(macros); i++)
        if (g_strv_contains(macros[i].names, name))
            return &macros[i];
    return NULL;
}

/* Moves the call into the class that its receiver names. False if that is none. */
static bool place_call(Call *call)
{
    UwRubyPlace *at = &call->at;
    bool is_singleton = uw_syntax_equals(at->file->syntax, call->receiver, "singleton_class");
    UwRubySpace *space = is_singleton ? at->self->space : uw_ruby_resolve(*at, call->receiver);
    if (space != NULL) {
        at->self = &space->self;
        at->target = is_singleton ? &space->self : &space->instance;
    } else if (at->in_method && at->self == &at->self->space->self) {
        at->target = &at->self->space->instance;
    }
    if (is_singleton)
        call->receiver = (TSNode){0};
    /* What an instance's method calls, it calls on something that is not known here. */
    return space != NULL || (ts_node_is_null(call->receiver) &&
                             (!at->in_method || at->self == &at->self->space->self));
}

void uw_ruby_read_call(UwRubyPlace at, TSNode node)
{
    bool is_bare = uw_syntax_is(node, "identifier");
    if (is_bare && at.in_method)
        return;
    g_autoptr(GArray) arguments = uw_syntax_children(uw_syntax_field(node, "arguments"));
    Call call = {at,
                 node,
                 uw_syntax_field(node, "block"),
                 uw_syntax_field(node, "receiver"),
                 uw_ruby_text(at, is_bare ? node : uw_syntax_field(node, "method")),
                 arguments};
    if (uw_syntax_is(call.receiver, "self"))
        call.receiver = (TSNode){0};
    if (call.name != NULL && g_strv_contains(UW_STRV("send", "__send__"), call.name) &&
        (call.name = word(&call, argument(&call, 0))) != NULL)
        g_array_remove_index(arguments, 0);
    const struct Macro *macro = find_macro(call.name);
    if (macro != NULL && (place_call(&call) || macro->traits & ANY_RECEIVER)) {
        call.at.self = macro->read == read_instance_eval ? at.self : call.at.self;
        macro->read(&call);
        if (macro->traits & WALKS)
            return;
    } else if (at.in_hook ? !uw_ruby_is_constant(call.receiver)
                          : !at.in_method && at.nest->outer && ts_node_is_null(call.receiver)) {
        guess_macro(&call);
    }
    uw_ruby_walk(at, call.receiver);
    for (unsigned i = 0; i < arguments->len; i++)
        uw_ruby_walk(at, argument(&call, i));
    /* A hook such as `on_load` runs its block in another class; a loop does not. */
    at.in_block |= call.name == NULL || !g_str_has_prefix(call.name, "each");
    uw_ruby_walk(at, call.block);
}
