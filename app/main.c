/* Finds the command, runs it, and turns its answer into output and an exit code. */
#include "app/commands.h"
#include "app/show/remarks.h"
#include "core/base/interrupt.h"
#include "core/base/terminal.h"
#include "core/document.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>

enum {
    EXIT_DONE,
    EXIT_NO,
    EXIT_FAILED,
    EXIT_GAPS
};

static const UwVerb *const verbs[] = {&uw_verb_scan,  &uw_verb_impact, &uw_verb_diff,
                                      &uw_verb_fix,   &uw_verb_verify, &uw_verb_run,
                                      &uw_verb_doctor};

static void print_overview(FILE *stream)
{
    uw_print(stream, UW_STYLE_PLAIN,
             "Upwright upgrades dependencies, mends the code that they break, and proves it.\n\n");
    uw_print(stream, UW_STYLE_BOLD, "usage:");
    uw_print(stream, UW_STYLE_PLAIN, " upwright COMMAND [ARGUMENT...]\n\n");
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        uw_print(stream, UW_STYLE_PLAIN, "  %-8s %s\n", verbs[i]->name, verbs[i]->summary);
    uw_print(stream, UW_STYLE_PLAIN,
             "\nEach takes --help and --json. Exit codes: 0 done, 1 the answer is no, 2 could not "
             "run,\n3 something could not be checked. Start with `upwright scan`.\n");
}

static const UwVerb *find_verb(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        if (g_strcmp0(verbs[i]->name, name) == 0)
            return verbs[i];
    return NULL;
}

static bool dispatch(char **words, UwArguments *arguments, UwSession *session, GError **error)
{
    const UwVerb *verb = find_verb(words[0]);
    if (verb == NULL) {
        arguments->json = g_strv_contains((const char *const *)words, "--json");
        return uw_fail(error, UW_ERROR_USAGE, "`upwright --help` lists the commands",
                       "there is no command `%s`", words[0]);
    }
    if (!uw_arguments_parse(arguments, verb, words, error))
        return false;
    if (!arguments->help)
        return uw_session_start(session, error) && verb->run(session, error) &&
               uw_interrupt_check(error);
    arguments->json = false;
    uw_arguments_print_help(verb);
    return true;
}

static void print_document(UwSession *session, const GError *error)
{
    json_t *body = session->document != NULL ? g_steal_pointer(&session->document) : json_object();
    if (error != NULL)
        json_object_set_new(body, "error",
                            json_pack("{so so}", "message", uw_json_string(error->message), "hint",
                                      uw_json_string(uw_error_hint(error))));
    session->document = uw_document_complete(body, session->gaps);
    uw_show_json(session->document, session->written);
}

static int run(char **words)
{
    g_auto(UwArguments) arguments = {0};
    g_auto(UwSession) session = {&arguments, .gaps = uw_gaps_new()};
    g_autoptr(GError) error = NULL;
    dispatch(words, &arguments, &session, &error);
    uw_progress_clear();
    if (uw_interrupt_signal() != 0) {
        uw_print(stderr, UW_STYLE_PLAIN, "interrupted\n");
        return EXIT_FAILED;
    }
    if (arguments.json)
        print_document(&session, error);
    uw_show_remarks(
        session.gaps,
        error == NULL && !arguments.json && !arguments.sarif && !arguments.diff ? stdout : stderr);
    if ((fflush(stdout) != 0 || ferror(stdout)) && error == NULL && errno != EPIPE)
        uw_fail_errno(&error, "cannot write the output");
#ifndef __SANITIZE_ADDRESS__
    /* The process ends now, and would spend a tenth of a large scan's time on freeing these. */
    session.scan = NULL;
    session.document = NULL;
#endif
    if (error == NULL)
        return session.says_no ? EXIT_NO : session.gaps->gaps->len > 0 ? EXIT_GAPS : EXIT_DONE;
    uw_print_error(error);
    return EXIT_FAILED;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_FAILED;
    }
    if (g_strv_contains(UW_STRV("--help", "-h", "help"), argv[1])) {
        if (find_verb(argv[2]) != NULL)
            uw_arguments_print_help(find_verb(argv[2]));
        else
            print_overview(stdout);
        return EXIT_DONE;
    }
    if (g_strv_contains(UW_STRV("--version", "-V"), argv[1])) {
        uw_print(stdout, UW_STYLE_PLAIN, "upwright " UW_VERSION "\n");
        return EXIT_DONE;
    }
#ifdef M_TOP_PAD
    mallopt(M_TOP_PAD, 8 << 20); /* grow the heap in few steps */
#endif
    /* A closed pipe must not end the program before it has cleaned up. */
    signal(SIGPIPE, SIG_IGN);
    uw_interrupt_catch();
    int status = run(argv + 1);
    /* Dying of the signal tells a shell's loop to stop too. */
    if (uw_interrupt_signal() != 0) {
        fflush(stdout);
        signal(uw_interrupt_signal(), SIG_DFL);
        raise(uw_interrupt_signal());
    }
    return status;
}
