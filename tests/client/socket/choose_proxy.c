/* Prints the proxy that the native client would choose for a URL. It connects to nothing. */
#include "client/socket/proxy.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    plw_url url;
    plw_proxy proxy;
    plw_error error;
    if (plw_url_parse(argv[argc - 1], &url, &error) != PLW_OK ||
        plw_proxy_choose(&url, &proxy, &error) != PLW_OK)
        puts(error.message);
    else if (proxy.setting)
        printf("%s %s %s\n", proxy.first_hop.host, proxy.first_hop.port, proxy.credentials);
    else
        puts("direct");
    return 0;
}
