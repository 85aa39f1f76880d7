#include "core/sandbox/wire.h"

#include "core/base/url.h"

#include <arpa/inet.h>
#include <errno.h>
#include <string.h>

#define HEAD_LIMIT (32 * UW_KIB)
#define CONNECT_SECONDS 20L

bool uw_wire_await(const UwWire *wire, struct pollfd *waits, size_t count)
{
    waits[count] = (struct pollfd){wire->stop, POLLIN};
    while (poll(waits, count + 1, -1) < 0)
        if (errno != EINTR)
            return false;
    return waits[count].revents == 0;
}

bool uw_wire_send(const UwWire *wire, int socket, const char *data, size_t size)
{
    while (size > 0) {
        ssize_t sent = send(socket, data, size, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent < 0 &&
            (errno != EAGAIN || !uw_wire_await(wire, (struct pollfd[2]){{socket, POLLOUT}}, 1)))
            return false;
        data += MAX(sent, 0);
        size -= (size_t)MAX(sent, 0);
    }
    return true;
}

bool uw_wire_answer(const UwWire *wire, int client, const char *status)
{
    g_autofree char *text = g_strdup_printf("HTTP/1.1 %s\r\n\r\n", status);
    return uw_wire_send(wire, client, text, strlen(text));
}

size_t uw_wire_read_head(const UwWire *wire, int client, GString *request)
{
    const char *end = NULL;
    while ((end = strstr(request->str, "\r\n\r\n")) == NULL) {
        char buffer[4 * UW_KIB];
        if (request->len > HEAD_LIMIT ||
            !uw_wire_await(wire, (struct pollfd[2]){{client, POLLIN}}, 1))
            return 0;
        ssize_t size = recv(client, buffer, sizeof buffer, 0);
        if (size <= 0)
            return 0;
        g_string_append_len(request, buffer, size);
    }
    return (size_t)(end - request->str) + 4;
}

/* Cloud machines hand out credentials at a link-local address, and no registry lives at one. */
static curl_socket_t open_socket(G_GNUC_UNUSED void *data, G_GNUC_UNUSED curlsocktype purpose,
                                 struct curl_sockaddr *address)
{
    struct sockaddr_in6 six = {0};
    struct sockaddr_in four = {0};
    const char *bytes = (const char *)address + offsetof(struct curl_sockaddr, addr);
    if (address->family == AF_INET6)
        memcpy(&six, bytes, sizeof six);
    else
        memcpy(&four, bytes, sizeof four);
    if (ntohl(four.sin_addr.s_addr) >> 16 == 0xa9fe || IN6_IS_ADDR_LINKLOCAL(&six.sin6_addr) ||
        IN6_IS_ADDR_V4MAPPED(&six.sin6_addr))
        return CURL_SOCKET_BAD;
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

static int is_stopping(void *wire, G_GNUC_UNUSED curl_off_t a, G_GNUC_UNUSED curl_off_t b,
                       G_GNUC_UNUSED curl_off_t c, G_GNUC_UNUSED curl_off_t d)
{
    return poll(&(struct pollfd){((UwWire *)wire)->stop, POLLIN}, 1, 0) > 0;
}

void uw_wire_aim(UwWire *wire, CURL *curl, const char *url)
{
    const UwNetwork *network = wire->network;
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_PROXY,
                     network->upstream != NULL && !uw_url_is_loopback(url) ? network->upstream
                                                                           : "");
    curl_easy_setopt(curl, CURLOPT_NOPROXY, network->no_upstream);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_stopping);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, wire);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

void uw_wire_fail(UwWire *wire, const char *address, const char *why)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&wire->lock);
    if (wire->unreachable == NULL)
        wire->unreachable = g_strdup_printf("%s (%s)", address, why);
}
