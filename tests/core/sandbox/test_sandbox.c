/* Real sandboxes: what a command can reach, and where it is stopped. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/sandbox/probe.h"
#include "core/sandbox/sandbox.h"
#include "tests/support/test.h"

#include <netinet/in.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    UwContext *context;
    UwSandbox *sandbox;
    UwLayer *layer;
} Box;

static Box box_open(void)
{
    g_autoptr(GError) error = NULL;
    Box box = {uw_test_context()};
    const UwSandboxFacts *facts = uw_sandbox_probe(box.context, &error);
    g_assert_no_error(error);
    box.sandbox = uw_sandbox_new(box.context, &error);
    g_assert_no_error(error);
    box.sandbox->overlays = facts->overlays;
    g_autoptr(UwTree) tree = uw_test_tree("a.txt", "one\n", "lib/b.txt", "two\n");
    box.layer = uw_layer_new(box.sandbox->scratch, tree, NULL, &error);
    g_assert_no_error(error);
    return box;
}

static void box_close(Box *box)
{
    g_autofree char *scratch = g_strdup(box->sandbox->scratch->path);
    uw_layer_free(box->layer);
    uw_sandbox_free(box->sandbox);
    uw_context_free(box->context);
    g_assert_false(g_file_test(scratch, G_FILE_TEST_EXISTS));
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Box, box_close)

static UwOutput *run(const Box *box, UwJob job)
{
    g_autoptr(GError) error = NULL;
    job.tree = job.tree ?: box->layer;
    UwOutput *output = uw_sandbox_run(box->sandbox, &job, &error);
    g_assert_no_error(error);
    return output;
}

static void assert_says(const Box *box, UwJob job, const char *expected)
{
    g_autoptr(UwOutput) output = run(box, job);
    g_autofree char *log = uw_text_dup(output->log);
    g_assert_cmpstr(g_strchomp(log), ==, expected);
}

static const struct Script {
    const char *name, *script, *says;
} scripts[] = {
    {"/sandbox/has-the-tree", "pwd; cat a.txt lib/b.txt", "/repo\none\ntwo"},
    {"/sandbox/merges-both-streams", "echo a; echo b >&2; echo c >/dev/stderr", "a\nb\nc"},
    {"/sandbox/has-no-input", "cat; echo done", "done"},
    {"/sandbox/has-a-fixed-environment", "env | cut -d= -f1 | sort | xargs",
     "CI HOME LANG PATH PWD SHELL TZ USER"},
    {"/sandbox/shows-no-outer-environment", "cat /proc/*/environ 2>&- | grep -ac UPWRIGHT_HOME",
     "0"},
    {"/sandbox/is-not-root", "id -un; grep -E '^(CapEff|NoNewPrivs|Seccomp):' /proc/self/status",
     "sandbox\nCapEff:\t0000000000000000\nNoNewPrivs:\t1\nSeccomp:\t2"},
    {"/sandbox/inherits-no-descriptor", "ls /proc/self/fd | xargs", "0 1 2 3"},
    {"/sandbox/sees-only-its-processes", "echo /proc/[0-9]*", "/proc/1 /proc/2"},
    {"/sandbox/has-only-loopback", "grep : /proc/net/dev | grep -c ' lo:'; wc -l </proc/net/route",
     "1\n1"},
    {"/sandbox/has-one-home", "ls -A /home /tmp | xargs", "/home: sandbox /tmp:"},
    {"/sandbox/writes-in-few-places",
     "for d in / /dev /dev/shm /etc /upwright /repo /tmp ~; do touch $d/x 2>&- && echo $d; done",
     "/dev/shm\n/repo\n/tmp\n/home/sandbox"},
    {"/sandbox/makes-no-namespace", "unshare -U true 2>&- || echo refused", "refused"},
};

static void check_script(const void *data)
{
    const struct Script *row = data;
    g_auto(Box) box = box_open();
    assert_says(&box, (UwJob){{row->script}}, row->says);
}

static const struct Ending {
    const char *name, *script;
    int exit;
    const char *limit;
} endings[] = {
    {"/sandbox/ends/with-a-status", "exit 7", 7},
    {"/sandbox/ends/by-a-signal", "kill -TERM $$", 143},
    {"/sandbox/ends/without-the-program", "no-such-program", 127},
    {"/sandbox/ends/with-its-script", "sleep 600 & setsid sleep 600 &", 0},
    {"/sandbox/limits/output", "yes", 137, "output"},
    {"/sandbox/limits/processes", "for i in $(seq 40); do sleep 600 & done; wait", 137,
     "processes"},
    {"/sandbox/limits/memory",
     "for i in 1 2 3 4; do dd if=/dev/zero bs=20M count=1 | sleep 600 & done; wait", 137, "memory"},
    {"/sandbox/limits/file-size", "head -c 5M /dev/zero >big", 153, "file size"},
    {"/sandbox/limits/disk", "for i in $(seq 200); do head -c 1M /dev/zero >$i; sleep 0.05; done",
     137, "disk"},
};

static void check_ending(const void *data)
{
    const struct Ending *row = data;
    g_auto(Box) box = box_open();
    box.sandbox->limits = (UwLimits){30, 64 * UW_MIB, 4 * UW_MIB, 8 * UW_MIB, UW_MIB};
    g_autoptr(UwOutput) output = run(&box, (UwJob){{row->script, .timeout_seconds = 60}});
    g_assert_cmpstr(output->limit, ==, row->limit);
    g_assert_cmpint(output->exit, ==, row->exit);
    g_assert_false(output->timed_out);
}

static void test_time_limit(void)
{
    g_auto(Box) box = box_open();
    g_autoptr(UwOutput) output =
        run(&box, (UwJob){{"trap '' TERM INT; sleep 600", .timeout_seconds = 1}});
    g_assert_true(output->timed_out);
    g_assert_false(uw_output_passed(output));
}

static void test_long_log(void)
{
    g_auto(Box) box = box_open();
    g_autoptr(UwOutput) output = run(&box, (UwJob){{"echo first; yes | head -c 30M; echo last"}});
    g_autofree char *log = uw_text_dup(output->log);
    g_assert_true(uw_output_passed(output));
    g_assert_true(g_str_has_prefix(log, "first\n") && g_str_has_suffix(log, "last\n"));
    g_assert_cmpuint(strlen(log), <, 17 * UW_MIB);
}

static char *outside_file(void)
{
    g_autofree char *folder = uw_test_folder();
    char *path = g_build_filename(folder, "outside.txt", NULL);
    g_assert_true(g_file_set_contents(path, "outside", -1, NULL));
    return path;
}

static void test_outside_file(void)
{
    g_auto(Box) box = box_open();
    g_autofree char *path = outside_file();
    g_autofree char *script = g_strdup_printf(
        "cat %s 2>&- || echo absent; ln -s %s link; ln -s $(dirname %s) folder; mkfifo pipe", path,
        path, path);
    assert_says(&box, (UwJob){{script}}, "absent");
    const char *const paths[] = {"link", "folder/outside.txt", "pipe", "../x", path};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        g_assert_null(uw_layer_read(box.layer, paths[i], UW_MIB, NULL));
}

static void test_private_toolchain(void)
{
    g_auto(Box) box = box_open();
    g_autofree char *path = outside_file();
    g_autofree char *folder = g_path_get_dirname(path);
    chmod(folder, 0700);
    g_autoptr(GPtrArray) toolchain = g_ptr_array_new();
    g_ptr_array_add(toolchain, path);
    g_autofree char *script = g_strdup_printf("touch %s 2>&- || cat %s", path, path);
    assert_says(&box, (UwJob){{script}, .toolchain = toolchain}, "outside");
}

static void test_reports_and_helpers(void)
{
    g_auto(Box) box = box_open();
    g_autoptr(UwTree) helpers = uw_test_tree("tool", "help");
    const UwCommand command = {
        "R=" UW_SANDBOX_REPORTS " H=" UW_SANDBOX_HELPERS "; ls $R; mkdir $R/d; cp $H/tool $R/d/r;"
        "ln -s /etc/passwd $R/link; touch $H/x 2>&- || echo $PWD $GIVEN",
        "lib",
        UW_STRV("GIVEN=a=b"),
        helpers,
    };
    assert_says(&box, (UwJob){command}, "/repo/lib a=b");
    g_autoptr(UwOutput) output = run(&box, (UwJob){command});
    g_autofree char *report = uw_test_read(output->reports, "d/r");
    g_assert_cmpstr(report, ==, "help");
    g_assert_cmpuint(uw_tree_paths(output->reports)->len, ==, 1);
}

static void test_missing_folder(void)
{
    g_auto(Box) box = box_open();
    g_autoptr(UwOutput) output = run(&box, (UwJob){{"true", "gone"}});
    g_assert_false(uw_output_passed(output));
}

static void test_sealed(void)
{
    g_auto(Box) box = box_open();
    assert_says(&box, (UwJob){{"exec cat a.txt"}, .sealed = true}, "one");
    g_autoptr(UwOutput) output = run(&box, (UwJob){{"touch ran; true"}, .sealed = true});
    g_assert_false(uw_output_passed(output));
    g_assert_null(uw_layer_read(box.layer, "ran", UW_MIB, NULL));
}

static void assert_holds(const UwLayer *layer, const char *path, const char *expected)
{
    g_autoptr(GBytes) bytes = uw_layer_read(layer, path, UW_MIB, NULL);
    g_autofree char *text = bytes != NULL ? uw_text_dup(bytes) : NULL;
    g_assert_cmpstr(text, ==, expected);
}

static void check_stack(const void *overlays)
{
    g_auto(Box) box = box_open();
    if (overlays != NULL && !box.sandbox->overlays) {
        g_test_skip("skipped: this machine has no overlays");
        return;
    }
    box.sandbox->overlays = overlays != NULL;
    g_autoptr(UwLayer) middle = uw_sandbox_stack(box.sandbox, box.layer, NULL);
    assert_says(&box, (UwJob){{"rm -r lib; mkdir lib; echo new >lib/c.txt"}, middle}, "");
    g_autoptr(UwLayer) top = uw_sandbox_stack(box.sandbox, middle, NULL);
    assert_says(&box, (UwJob){{"rm a.txt; mkdir -p x/y; chmod 0 x; ls lib"}, top}, "c.txt");
    assert_holds(top, "a.txt", NULL);
    assert_holds(top, "lib/b.txt", NULL);
    assert_holds(top, "lib/c.txt", "new\n");
    assert_holds(middle, "a.txt", "one\n");
    assert_holds(box.layer, "lib/b.txt", "two\n");
    assert_holds(box.layer, "lib/c.txt", NULL);
}

static void test_sweep(void)
{
    g_auto(Box) box = box_open();
    g_autofree char *parent = g_path_get_dirname(box.sandbox->scratch->path);
    g_autofree char *abandoned = g_build_filename(parent, "abandoned", NULL);
    g_assert_cmpint(mkdir(abandoned, 0700), ==, 0);
    g_autoptr(UwSandbox) other = uw_sandbox_new(box.context, NULL);
    g_assert_false(g_file_test(abandoned, G_FILE_TEST_EXISTS));
    assert_holds(box.layer, "a.txt", "one\n");
}

/* A server on loopback that answers each request with the head that it got. */
typedef struct {
    int socket;
    guint16 port;
    GThread *thread;
    int visits;
} Echo;

static void *serve_echo(void *data)
{
    Echo *echo = data;
    for (int client; (client = accept4(echo->socket, NULL, NULL, SOCK_CLOEXEC)) >= 0;
         close(client)) {
        g_atomic_int_inc(&echo->visits);
        char head[4096] = "";
        size_t size = 0;
        while (strstr(head, "\r\n\r\n") == NULL && size + 1 < sizeof head &&
               read(client, head + size, 1) == 1)
            size++;
        send(client, head, size, MSG_NOSIGNAL);
    }
    return NULL;
}

/* Without `listening`, it only holds the port, where connections are refused. */
static Echo *echo_new(bool listening)
{
    Echo *echo = g_new0(Echo, 1);
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    echo->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    g_assert_no_errno(bind(echo->socket, (struct sockaddr *)&address, sizeof address));
    getsockname(echo->socket, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    echo->port = ntohs(address.sin_port);
    if (listening)
        listen(echo->socket, SOMAXCONN);
    echo->thread = g_thread_new("echo", serve_echo, echo);
    return echo;
}

static void echo_free(Echo *echo)
{
    shutdown(echo->socket, SHUT_RDWR);
    g_thread_join(echo->thread);
    close(echo->socket);
    g_free(echo);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Echo, echo_free)

#define PROXY "${http_proxy##*:}"

/* OPEN and DEAD are on the list, and SHUT is not. Each stands for "127.0.0.1:PORT". */
static const struct Request {
    const char *name, *port, *request, *answer, *denied, *unreachable;
    bool offline;
} requests[] = {
    {"/sandbox/network/none-for-a-check", "${OPEN#*:}", "GET /\r\n\r\n", "", .offline = true},
    {"/sandbox/network/listed-loopback-port", "${OPEN#*:}", "GET /\r\n\r\n", "GET /"},
    {"/sandbox/network/other-loopback-port", "${SHUT#*:}", "GET /\r\n\r\n", ""},
    {"/sandbox/network/tunnel", PROXY, "CONNECT $OPEN HTTP/1.1\r\n\r\nearly\r\n\r\n",
     "HTTP/1.1 200 Connected early"},
    {"/sandbox/network/plain-request", PROXY,
     "GET http://$OPEN/a?b HTTP/1.1\r\nProxy-Connection: x\r\nConnection: keep-alive\r\nA: "
     "b\r\n\r\n",
     "GET /a?b HTTP/1.1 A: b Connection: close"},
    {"/sandbox/network/denied-tunnel", PROXY, "CONNECT $SHUT HTTP/1.1\r\n\r\n",
     "HTTP/1.1 403 Denied by the sandbox Connection: close", .denied = "SHUT"},
    {"/sandbox/network/denied-behind-a-user-name", PROXY,
     "GET http://$OPEN@$SHUT/ HTTP/1.1\r\n\r\n",
     "HTTP/1.1 403 Denied by the sandbox Connection: close", .denied = "SHUT"},
    {"/sandbox/network/nonsense", PROXY, "\r\n\r\n",
     "HTTP/1.1 403 Denied by the sandbox Connection: close"},
    {"/sandbox/network/registry-down", PROXY, "CONNECT $DEAD HTTP/1.1\r\n\r\n",
     "HTTP/1.1 502 Bad Gateway Connection: close", .unreachable = "DEAD"},
};

static char **name_echo(char **environment, const char *name, const Echo *echo, GPtrArray *urls)
{
    g_autofree char *address = g_strdup_printf("127.0.0.1:%u", echo->port);
    if (urls != NULL)
        g_ptr_array_add(urls, g_strconcat("http://", address, "/registry", NULL));
    return g_environ_setenv(environment, name, address, true);
}

static void check_request(const void *data)
{
    const struct Request *row = data;
    g_auto(Box) box = box_open();
    g_autoptr(Echo) open = echo_new(true);
    g_autoptr(Echo) shut = echo_new(true);
    g_autoptr(Echo) dead = echo_new(false);
    g_autoptr(GPtrArray) urls = uw_strings_new();
    g_auto(GStrv) environment = name_echo(NULL, "OPEN", open, urls);
    environment = name_echo(name_echo(environment, "DEAD", dead, urls), "SHUT", shut, NULL);
    g_autofree char *script = g_strdup_printf(
        "bash -c 'exec 3<>/dev/tcp/127.0.0.1/%s && printf \"%s\" >&3 && cat <&3' 2>/dev/null |"
        "tr -d '\r' | xargs",
        row->port, row->request);
    const UwNetwork network = {urls};
    const UwJob job = {{script, .environment = (const char *const *)environment},
                       .network = row->offline ? NULL : &network};
    g_autoptr(UwOutput) output = run(&box, job);

    g_autofree char *log = uw_text_dup(output->log);
    g_assert_cmpstr(g_strchomp(log), ==, row->answer);
    g_assert_cmpint(g_atomic_int_get(&shut->visits), ==, 0);
    g_assert_cmpstr(uw_each_at(output->denied, 0), ==,
                    row->denied != NULL ? g_environ_getenv(environment, row->denied) : NULL);
    if (row->unreachable == NULL)
        g_assert_null(output->unreachable);
    else
        g_assert_nonnull(
            strstr(output->unreachable, g_environ_getenv(environment, row->unreachable)));
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(scripts, check_script);
    UW_TEST_ADD(requests, check_request);
    UW_TEST_ADD(endings, check_ending);
    g_test_add_func("/sandbox/limits/time", test_time_limit);
    g_test_add_func("/sandbox/keeps-both-ends-of-a-long-log", test_long_log);
    g_test_add_func("/sandbox/has-no-outside-file", test_outside_file);
    g_test_add_func("/sandbox/mounts-a-private-toolchain", test_private_toolchain);
    g_test_add_func("/sandbox/has-reports-and-helpers", test_reports_and_helpers);
    g_test_add_func("/sandbox/a-missing-folder-fails-the-command", test_missing_folder);
    g_test_add_func("/sandbox/sealed-starts-nothing", test_sealed);
    g_test_add_data_func("/sandbox/stacks/overlays", "", check_stack);
    g_test_add_data_func("/sandbox/stacks/copies", NULL, check_stack);
    g_test_add_func("/sandbox/sweeps-only-abandoned-folders", test_sweep);
    return g_test_run();
}
