#include "client/socket/proxy.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SPACE " \t\r\n"

/* Matched like no_proxy. */
#define THIS_MACHINE "localhost,127.0.0.0/8,0.0.0.0,::1,::"

enum {
    ADDRESS_BITS = 128,
    IPV4_BITS = 32,
};

static const char *port_of(const plw_url *url)
{
    const char *usual = url->is_secure ? "443" : "80";
    return *url->authority.port ? url->authority.port : usual;
}

static const char *get_variable(const char *name, const char *capitalized)
{
    const char *value = getenv(name);
    value = value && *value ? value : getenv(capitalized);
    return value ? value + strspn(value, SPACE) : "";
}

/* An IPv4 address becomes one of IPv6. Gives how many bits the text's own kind has, or zero. */
static unsigned parse_address(const char *text, struct in6_addr *out)
{
    struct in_addr ipv4;
    if (inet_pton(AF_INET6, text, out) == 1)
        return ADDRESS_BITS;
    if (!inet_aton(text, &ipv4))
        return 0;
    *out = (struct in6_addr){.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(&out->s6_addr[(ADDRESS_BITS - IPV4_BITS) / 8], &ipv4, sizeof ipv4);
    return IPV4_BITS;
}

/* `range` is an address, or one with a prefix length such as 10.0.0.0/8. */
static bool is_in_range(const struct in6_addr *address, char *range)
{
    struct in6_addr first;
    unsigned bits = parse_address(strsep(&range, "/"), &first);
    char *end = "";
    unsigned long length = range ? strtoul(range, &end, 10) : bits;
    if (bits == 0 || length > bits || end == range || *end)
        return false;
    for (unsigned bit = 0; bit < length + ADDRESS_BITS - bits; bit++) {
        if ((address->s6_addr[bit / 8] ^ first.s6_addr[bit / 8]) & (0x80 >> bit % 8))
            return false;
    }
    return true;
}

static size_t length_without_last_dot(const char *name)
{
    size_t length = strlen(name);
    return length - (length > 0 && name[length - 1] == '.');
}

static bool is_in_domain(const char *host, const char *domain)
{
    domain += strspn(domain, "*.");
    size_t host_length = length_without_last_dot(host), length = length_without_last_dot(domain);
    if (length == 0 || length > host_length)
        return false;
    const char *suffix = host + host_length - length;
    return strncasecmp(suffix, domain, length) == 0 && (suffix == host || suffix[-1] == '.');
}

static bool matches_entry(const plw_url *url, const char *text, size_t length)
{
    plw_authority entry;
    /* An IPv6 address with no brackets has no port. */
    if (!plw_authority_parse(text, length, &entry)) {
        snprintf(entry.host, sizeof entry.host, "%.*s", (int)length, text);
        entry.port[0] = '\0';
    }
    if (*entry.port && strcmp(entry.port, port_of(url)) != 0)
        return false;
    if (strcmp(entry.host, "*") == 0)
        return true;
    struct in6_addr address;
    return parse_address(url->authority.host, &address) > 0
               ? is_in_range(&address, entry.host)
               : is_in_domain(url->authority.host, entry.host);
}

static bool is_listed(const plw_url *url, const char *list)
{
    for (size_t length; *(list += strspn(list, "," SPACE)); list += length) {
        length = strcspn(list, "," SPACE);
        if (matches_entry(url, list, length))
            return true;
    }
    return false;
}

/* Undoes percent-encoding. */
static bool read_credentials(const char *text, const char *end, plw_proxy *out)
{
    size_t size = 0;
    for (; text < end && size < sizeof out->credentials - sizeof ":"; size++) {
        bool is_escape = end - text >= 3 && *text == '%' && isxdigit((unsigned char)text[1]) &&
                         isxdigit((unsigned char)text[2]);
        long byte = is_escape ? strtol((char[]){text[1], text[2], '\0'}, NULL, 16) : *text;
        out->credentials[size] = (char)byte;
        text += is_escape ? 3 : 1;
    }
    if (size > 0 && !strchr(out->credentials, ':'))
        out->credentials[size] = ':';
    return text == end;
}

static plw_status parse_setting(const char *text, plw_proxy *out, plw_error *error)
{
    static const char scheme[] = "http://";
    if (strncasecmp(text, scheme, strlen(scheme)) == 0)
        text += strlen(scheme);
    const char *at_sign = strrchr(text, '@'), *host = at_sign ? at_sign + 1 : text;
    size_t length = strcspn(host, "/" SPACE);
    const char *rest = host + length + (host[length] == '/');
    if (strstr(text, "://") || rest[strspn(rest, SPACE)] ||
        !plw_authority_parse(host, length, &out->first_hop) ||
        (at_sign && !read_credentials(text, at_sign, out)))
        return plw_fail(error, PLW_ERROR_INVALID_ARGUMENT,
                        "https_proxy must be of the form http://[USER:PASSWORD@]HOST:PORT; to go "
                        "without it, put the server's host in no_proxy");
    if (!*out->first_hop.port)
        snprintf(out->first_hop.port, sizeof out->first_hop.port, "80");
    return PLW_OK;
}

plw_status plw_proxy_choose(const plw_url *url, plw_proxy *out, plw_error *error)
{
    *out = (plw_proxy){.first_hop = url->authority};
    snprintf(out->first_hop.port, sizeof out->first_hop.port, "%s", port_of(url));
    const char *setting = get_variable("https_proxy", "HTTPS_PROXY");
    /* Without TLS, the proxy would see the token. */
    if (!url->is_secure || !*setting || is_listed(url, THIS_MACHINE) ||
        is_listed(url, get_variable("no_proxy", "NO_PROXY")))
        return PLW_OK;
    out->setting = setting;
    return parse_setting(setting, out, error);
}
