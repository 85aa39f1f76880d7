#include "core/sandbox/proxy.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/sandbox/wire.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define FIRST_PORT 3128
#define MOST_CONNECTIONS 128 /* at once; as many again may wait */
#define MOST_DENIED 100

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

typedef struct {
    char *address; /* "HOST:PORT" */
    guint16 port;
    bool loopback;
    bool is_shut; /* only its gate leads to it */
} Target;

/* With neither a target nor a gate, it is the proxy's own port, where the request names one. */
typedef struct {
    UwFd socket;
    const Target *target;
    const UwGate *gate;
} Door;

struct UwProxy {
    UwWire wire;
    GPtrArray *targets, *doors;
    guint16 port;
    GThread *acceptor;
    GThreadPool *workers;
};

static void free_target(Target *target)
{
    g_free(target->address);
    g_free(target);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, free_target)

static Door *new_door(int socket, const Door *like)
{
    return g_memdup2(&(Door){socket, like->target, like->gate}, sizeof(Door));
}

static void free_door(Door *door)
{
    uw_fd_close(&door->socket);
    g_free(door);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Door, free_door)

static Target *parse_target(const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL);
    if (uri == NULL || g_uri_get_host(uri) == NULL)
        return NULL;
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(uri), -1);
    int usual = strcmp(g_uri_get_scheme(uri), "https") == 0 ? 443 : 80;
    struct in_addr four;
    Target *target = g_new0(Target, 1);
    target->port = (guint16)(g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : usual);
    target->address = strchr(host, ':') != NULL ? g_strdup_printf("[%s]:%u", host, target->port)
                                                : g_strdup_printf("%s:%u", host, target->port);
    target->loopback = strcmp(host, "localhost") == 0 || strcmp(host, "::1") == 0 ||
                       (inet_pton(AF_INET, host, &four) == 1 && ntohl(four.s_addr) >> 24 == 127);
    return target;
}

static const Target *loopback_at(const UwProxy *proxy, guint16 port)
{
    UW_EACH (const Target, target, proxy->targets)
        if (target->loopback && target->port == port)
            return target;
    return NULL;
}

UwProxy *uw_proxy_new(const UwNetwork *network, UwLaunch *launch)
{
    UwProxy *proxy = g_new(UwProxy, 1);
    *proxy = (UwProxy){
        .wire = {network, .stop = -1, .denied = uw_strings_new()},
        .targets = g_ptr_array_new_with_free_func((GDestroyNotify)free_target),
        .doors = g_ptr_array_new_with_free_func((GDestroyNotify)free_door),
        .port = FIRST_PORT,
    };
    UW_EACH (const char, url, network->urls) {
        Target *target = parse_target(url);
        if (target == NULL)
            continue;
        target->is_shut = network->only_gates && uw_gates_find(network->gates, url) != NULL;
        g_ptr_array_add(proxy->targets, target);
    }
    while (loopback_at(proxy, proxy->port) != NULL)
        proxy->port++;
    g_autofree char *url = g_strdup_printf("http://127.0.0.1:%u", proxy->port);
    uw_launch_add(launch, "--setenv", "http_proxy", url, "--setenv", "HTTP_PROXY", url);
    uw_launch_add(launch, "--setenv", "https_proxy", url, "--setenv", "HTTPS_PROXY", url);
    const char *direct = "localhost,127.0.0.1,::1";
    uw_launch_add(launch, "--setenv", "no_proxy", direct, "--setenv", "NO_PROXY", direct);
    return proxy;
}

static void relay(const UwProxy *proxy, int client, int server)
{
    const int ends[] = {client, server};
    struct pollfd waits[3] = {{client, POLLIN}, {server, POLLIN}};
    char buffer[64 * UW_KIB];
    while (waits[1].fd >= 0 && uw_wire_await(&proxy->wire, waits, 2)) {
        for (int from = 0; from < 2; from++) {
            if (waits[from].revents == 0)
                continue;
            ssize_t size = recv(ends[from], buffer, sizeof buffer, MSG_DONTWAIT);
            if (size == 0) {
                shutdown(ends[1 - from], SHUT_WR);
                waits[from].fd = -1;
            } else if (size < 0
                           ? errno != EAGAIN
                           : !uw_wire_send(&proxy->wire, ends[1 - from], buffer, (size_t)size)) {
                return;
            }
        }
    }
}

/* A socket that belongs to `curl`, or -1. */
static int dial(UwProxy *proxy, CURL *curl, const Target *target)
{
    g_autofree char *url = g_strconcat("http://", target->address, NULL);
    if (target->is_shut) {
        uw_wire_fail(&proxy->wire, target->address,
                     "a program asked it directly, where no credential is added");
        return -1;
    }
    uw_wire_aim(&proxy->wire, curl, url);
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(curl, CURLOPT_HTTPPROXYTUNNEL, 1L);
    CURLcode result = curl_easy_perform(curl);
    curl_socket_t server = CURL_SOCKET_BAD;
    if (result == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_ACTIVESOCKET, &server);
    else if (result != CURLE_ABORTED_BY_CALLBACK)
        uw_wire_fail(&proxy->wire, target->address, curl_easy_strerror(result));
    return server;
}

static const Target *admit(UwProxy *proxy, const char *url)
{
    g_autoptr(Target) wanted = parse_target(url);
    if (wanted == NULL)
        return NULL;
    UW_EACH (const Target, target, proxy->targets)
        if (strcmp(target->address, wanted->address) == 0)
            return target;
    g_autofree char *shown = uw_text_one_line(wanted->address, 260);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&proxy->wire.lock);
    if (proxy->wire.denied->len < MOST_DENIED)
        uw_strings_add_once(proxy->wire.denied, shown);
    return NULL;
}

/* The head as the server should get it. It asks for the connection to be closed, because the
 * client's next request on it may be for another host. */
static char *head_for_server(char **words, char **lines)
{
    const char *path = strchr(words[1] + strlen("http://"), '/');
    GString *head = g_string_new(NULL);
    g_string_printf(head, "%s %s %s\r\n", words[0], path != NULL ? path : "/", words[2]);
    for (char **line = lines + 1; *line != NULL && **line != '\0'; line++)
        if (g_ascii_strncasecmp(*line, "connection:", strlen("connection:")) != 0 &&
            g_ascii_strncasecmp(*line, "proxy-", strlen("proxy-")) != 0)
            g_string_append_printf(head, "%s\r\n", *line);
    return g_string_free(g_string_append(head, "Connection: close\r\n\r\n"), false);
}

static void serve_request(UwProxy *proxy, CURL *curl, int client)
{
    g_autoptr(GString) request = g_string_new(NULL);
    size_t length = uw_wire_read_head(&proxy->wire, client, request);
    if (length == 0)
        return;
    g_autofree char *head = g_strndup(request->str, length);
    g_auto(GStrv) lines = g_strsplit(head, "\r\n", -1);
    g_auto(GStrv) words = g_strsplit(lines[0], " ", -1);
    bool whole = g_strv_length(words) == 3;
    bool tunnel = whole && strcmp(words[0], "CONNECT") == 0;
    g_autofree char *url = whole ? g_strconcat(tunnel ? "http://" : "", words[1], NULL) : NULL;
    const Target *target = whole && g_str_has_prefix(url, "http://") ? admit(proxy, url) : NULL;
    int server = target != NULL ? dial(proxy, curl, target) : -1;
    if (server < 0) {
        uw_wire_answer(&proxy->wire, client,
                       target != NULL ? "502 Bad Gateway\r\nConnection: close"
                                      : "403 Denied by the sandbox\r\nConnection: close");
        return;
    }
    g_autofree char *passed = tunnel ? g_strdup("") : head_for_server(words, lines);
    g_string_prepend(g_string_erase(request, 0, (gssize)length), passed);
    if (tunnel)
        uw_wire_answer(&proxy->wire, client, "200 Connected");
    if (uw_wire_send(&proxy->wire, server, request->str, request->len))
        relay(proxy, client, server);
}

static void serve(void *data, void *proxy)
{
    g_autoptr(Door) client = data;
    g_autoptr(CURL) curl = curl_easy_init();
    setsockopt(client->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (client->gate != NULL) {
        uw_wire_forward(&((UwProxy *)proxy)->wire, curl, client->gate, client->socket);
        return;
    }
    if (client->target == NULL) {
        serve_request(proxy, curl, client->socket);
        return;
    }
    int server = dial(proxy, curl, client->target);
    if (server >= 0)
        relay(proxy, client->socket, server);
}

static void *accept_all(void *data)
{
    UwProxy *proxy = data;
    g_autofree struct pollfd *waits = g_new(struct pollfd, proxy->doors->len + 1);
    for (unsigned i = 0; i < proxy->doors->len; i++)
        waits[i] = (struct pollfd){((Door *)proxy->doors->pdata[i])->socket, POLLIN};
    while (uw_wire_await(&proxy->wire, waits, proxy->doors->len)) {
        UW_EACH (const Door, door, proxy->doors) {
            g_auto(UwFd) client = accept4(door->socket, NULL, NULL, SOCK_CLOEXEC);
            if (client >= 0 && g_thread_pool_unprocessed(proxy->workers) < MOST_CONNECTIONS)
                g_thread_pool_push(proxy->workers, new_door(g_steal_fd(&client), door), NULL);
        }
    }
    return NULL;
}

static bool open_door(UwProxy *proxy, UwLaunch *launch, guint16 port, Door door, GError **error)
{
    int socket = uw_launch_listen(launch, port, error);
    if (socket >= 0)
        g_ptr_array_add(proxy->doors, new_door(socket, &door));
    return socket >= 0;
}

bool uw_proxy_start(UwProxy *proxy, UwLaunch *launch, GError **error)
{
    proxy->wire.stop = eventfd(0, EFD_CLOEXEC);
    if (proxy->wire.stop < 0)
        return uw_fail_errno(error, "cannot start the proxy");
    if (!open_door(proxy, launch, proxy->port, (Door){0}, error))
        return false;
    UW_EACH (const Target, target, proxy->targets)
        if (loopback_at(proxy, target->port) == target &&
            !open_door(proxy, launch, target->port, (Door){.target = target}, error))
            return false;
    UW_EACH (const UwGate, gate, proxy->wire.network->gates)
        if (!open_door(proxy, launch, gate->port, (Door){.gate = gate}, error))
            return false;
    proxy->workers = g_thread_pool_new(serve, proxy, MOST_CONNECTIONS, false, NULL);
    proxy->acceptor = g_thread_new("proxy", accept_all, proxy);
    return true;
}

static void stop(UwProxy *proxy)
{
    if (proxy->acceptor == NULL)
        return;
    eventfd_write(proxy->wire.stop, 1);
    g_thread_join(g_steal_pointer(&proxy->acceptor));
    g_thread_pool_free(proxy->workers, false, true);
}

void uw_proxy_finish(UwProxy *proxy, UwOutput *output)
{
    stop(proxy);
    UW_EACH (const char, address, proxy->wire.denied)
        uw_strings_add_once(output->denied, address);
    uw_strings_sort(output->denied);
    output->unreachable = g_steal_pointer(&proxy->wire.unreachable);
}

void uw_proxy_free(UwProxy *proxy)
{
    stop(proxy);
    uw_fd_close(&proxy->wire.stop);
    g_ptr_array_unref(proxy->doors);
    g_ptr_array_unref(proxy->targets);
    g_ptr_array_unref(proxy->wire.denied);
    g_free(proxy->wire.unreachable);
    g_free(proxy);
}
