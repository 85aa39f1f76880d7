/* What Ruby and its standard library define. */
#include "core/surface.h"
#include "ecosystems/rubygems/ruby/syntax.h"

#define ENUMERABLE                                                                                \
    "all?", "any?", "collect", "count", "detect", "drop", "each_cons", "each_slice",              \
        "each_with_index", "each_with_object", "entries", "filter", "filter_map", "find",         \
        "find_all", "first", "flat_map", "grep", "group_by", "include?", "inject", "lazy", "map", \
        "max", "max_by", "min", "min_by", "none?", "partition", "reduce", "reject", "select",     \
        "sort", "sort_by", "sum", "take", "tally", "to_a", "to_h", "to_set", "uniq", "zip"

const char *const uw_ruby_universal_members[] = {"!",
                                                 "!=",
                                                 "==",
                                                 "===",
                                                 "=~",
                                                 "__dir__",
                                                 "__method__",
                                                 "__send__",
                                                 "abort",
                                                 "alias_method",
                                                 "ancestors",
                                                 "attr_accessor",
                                                 "attr_reader",
                                                 "attr_writer",
                                                 "autoload",
                                                 "binding",
                                                 "block_given?",
                                                 "catch",
                                                 "class",
                                                 "class_eval",
                                                 "clone",
                                                 "const_defined?",
                                                 "const_get",
                                                 "const_set",
                                                 "constants",
                                                 "define_method",
                                                 "define_singleton_method",
                                                 "dup",
                                                 "enum_for",
                                                 "eql?",
                                                 "equal?",
                                                 "exit",
                                                 "extend",
                                                 "fail",
                                                 "format",
                                                 "freeze",
                                                 "frozen?",
                                                 "hash",
                                                 "include",
                                                 "inspect",
                                                 "instance_eval",
                                                 "instance_exec",
                                                 "instance_methods",
                                                 "instance_of?",
                                                 "instance_variable_get",
                                                 "instance_variable_set",
                                                 "is_a?",
                                                 "itself",
                                                 "included",
                                                 "extended",
                                                 "inherited",
                                                 "prepended",
                                                 "public_instance_methods",
                                                 "public_methods",
                                                 "method_defined?",
                                                 "respond_to_missing?",
                                                 "kind_of?",
                                                 "lambda",
                                                 "loop",
                                                 "method",
                                                 "methods",
                                                 "module_function",
                                                 "nil?",
                                                 "object_id",
                                                 "p",
                                                 "pp",
                                                 "prepend",
                                                 "print",
                                                 "private",
                                                 "private_class_method",
                                                 "private_constant",
                                                 "proc",
                                                 "protected",
                                                 "public",
                                                 "public_send",
                                                 "puts",
                                                 "raise",
                                                 "rand",
                                                 "require",
                                                 "require_relative",
                                                 "respond_to?",
                                                 "send",
                                                 "singleton_class",
                                                 "sleep",
                                                 "sprintf",
                                                 "superclass",
                                                 "tap",
                                                 "then",
                                                 "throw",
                                                 "to_enum",
                                                 "to_s",
                                                 "warn",
                                                 "yield_self",
                                                 NULL};

static const struct {
    const char *const *names;
    const char *const *members;
} ambient_types[] = {
    {UW_STRV(""),
     UW_STRV(ENUMERABLE, "%", "*", "+", "-", "/", "<", "<<", "<=", "<=>", ">", ">=", "[]",
             "[]=", "call", "chomp", "clear", "close", "compact", "concat", "delete", "dig",
             "downcase", "each", "each_key", "each_pair", "each_value", "empty?", "end_with?",
             "fetch", "flatten", "gsub", "has_key?", "index", "join", "key?", "keys", "last",
             "length", "lines", "match", "match?", "merge", "merge!", "message", "name", "new",
             "pop", "push", "read", "replace", "reverse", "scan", "shift", "size", "slice", "split",
             "start_with?", "strip", "sub", "to_f", "to_i", "to_json", "to_str", "to_sym", "tr",
             "unshift", "upcase", "values", "write")},
    {UW_STRV("Enumerable"), UW_STRV(ENUMERABLE)},
    {UW_STRV("Struct", "Data"),
     UW_STRV(ENUMERABLE, "[]", "[]=", "deconstruct", "deconstruct_keys", "dig", "each", "each_pair",
             "members", "size", "values", "values_at", "with")},
    {UW_STRV("Comparable"), UW_STRV("<", "<=", ">", ">=", "between?", "clamp")},
    {UW_STRV("ArgumentError", "Exception", "IOError", "IndexError", "KeyError", "LoadError",
             "NameError", "NoMethodError", "NotImplementedError", "RangeError", "RuntimeError",
             "StandardError", "Timeout::Error", "TypeError"),
     UW_STRV("backtrace", "backtrace_locations", "cause", "detailed_message", "exception",
             "full_message", "message", "name", "set_backtrace")},
    {UW_STRV("Singleton"), UW_STRV("instance")},
    /* These give nothing that a gem's users call. */
    {UW_STRV(UW_AMBIENT_SHARED, "ActiveSupport::Autoload", "ActiveSupport::Concern", "BasicObject",
             "Forwardable", "Gem::Deprecate", "Object", "SingleForwardable", "T::Helpers",
             "T::Sig"),
     UW_STRV("class")},
};

const char *const *uw_ruby_ambient_members(const char *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ambient_types); i++)
        if (g_strv_contains(ambient_types[i].names, type))
            return ambient_types[i].members;
    return NULL;
}

bool uw_ruby_is_core(const char *constant)
{
    return g_strv_contains(UW_STRV("Array", "BasicObject", "Binding", "Class", "Comparable",
                                   "Complex", "Data", "Dir", "Encoding", "Enumerable", "Enumerator",
                                   "Errno", "Exception", "FalseClass", "Fiber", "File", "Float",
                                   "Gem", "Hash", "IO", "Integer", "Kernel", "LoadError", "Marshal",
                                   "MatchData", "Math", "Method", "Module", "NameError", "NilClass",
                                   "Numeric", "Object", "Proc", "Process", "Random", "Range",
                                   "Rational", "Regexp", "StandardError", "String", "Struct",
                                   "Symbol", "Thread", "Time", "TrueClass", "UnboundMethod"),
                           constant);
}
