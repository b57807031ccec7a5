#include "native/gateway/certificate.h"

#include "client/socket/tls.h"

#include <arpa/inet.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <stdio.h>
#include <string.h>

/* OpenSSL would otherwise ask at the terminal, and stop the server meanwhile. */
/* NOLINTNEXTLINE(readability-non-const-parameter): OpenSSL fixes the type. */
static int give_no_password(char *password, int size, int is_writing, void *data)
{
    (void)password, (void)size, (void)is_writing, (void)data;
    return -1;
}

static plw_status read_files(SSL_CTX *holder, const plw_tls_config *files, plw_error *error)
{
    SSL_CTX_set_default_passwd_cb(holder, give_no_password);
    if (!SSL_CTX_use_certificate_chain_file(holder, files->certificate))
        return plw_fail_invalid(error, "%s: cannot read a PEM certificate: %s", files->certificate,
                                plw_tls_reason());
    if (!SSL_CTX_use_PrivateKey_file(holder, files->key, SSL_FILETYPE_PEM) ||
        !SSL_CTX_check_private_key(holder))
        return plw_fail_invalid(error, "%s: it must be the PEM key of %s, without a password: %s",
                                files->key, files->certificate, plw_tls_reason());
    if (X509_cmp_current_time(X509_get0_notAfter(SSL_CTX_get0_certificate(holder))) < 0)
        return plw_fail_invalid(error,
                                "%s: the certificate has expired, so every client would refuse it",
                                files->certificate);
    return PLW_OK;
}

plw_status plw_certificate_load(plw_certificate *certificate, const plw_tls_config *files,
                                plw_error *error)
{
    if (!files->certificate && !files->key)
        return PLW_OK;
    if (!files->certificate || !files->key)
        return plw_fail_invalid(error,
                                "TLS needs both a certificate and its key (--tls-certificate and "
                                "--tls-key, or tls.certificate and tls.key)");
    ERR_clear_error();
    SSL_CTX *holder = SSL_CTX_new(TLS_server_method());
    plw_status status = holder ? read_files(holder, files, error) : plw_fail_memory(error);
    SSL_CTX_free(status == PLW_OK ? certificate->loaded : holder);
    if (status == PLW_OK)
        certificate->loaded = holder;
    return status;
}

/* False if it is not one that a URL can have. */
static bool write_host(const GENERAL_NAME *name, char *host, size_t capacity)
{
    if (name->type == GEN_IPADD) {
        int size = ASN1_STRING_length(name->d.iPAddress);
        int family = size == sizeof(struct in_addr) ? AF_INET : AF_INET6;
        return (family == AF_INET || size == sizeof(struct in6_addr)) &&
               inet_ntop(family, ASN1_STRING_get0_data(name->d.iPAddress), host, capacity);
    }
    if (name->type != GEN_DNS)
        return false;
    const char *text = (const char *)ASN1_STRING_get0_data(name->d.dNSName);
    int length = ASN1_STRING_length(name->d.dNSName);
    if (memchr(text, '*', length))
        return false;
    snprintf(host, capacity, "%.*s", length, text);
    return true;
}

void plw_certificate_choose_host(const plw_certificate *certificate, char *host, size_t capacity)
{
    X509 *leaf = certificate->loaded ? SSL_CTX_get0_certificate(certificate->loaded) : NULL;
    if (!leaf || X509_check_ip_asc(leaf, host, 0) == 1)
        return;
    GENERAL_NAMES *names = X509_get_ext_d2i(leaf, NID_subject_alt_name, NULL, NULL);
    for (int i = 0; i < sk_GENERAL_NAME_num(names); i++) {
        if (write_host(sk_GENERAL_NAME_value(names, i), host, capacity))
            break;
    }
    GENERAL_NAMES_free(names);
}

static int present(SSL *connection, void *data)
{
    SSL_CTX *holder = ((plw_certificate *)data)->loaded;
    STACK_OF(X509) *chain = NULL;
    SSL_CTX_get0_chain_certs(holder, &chain);
    return SSL_use_cert_and_key(connection, SSL_CTX_get0_certificate(holder),
                                SSL_CTX_get0_privatekey(holder), chain, true);
}

void plw_certificate_serve(plw_certificate *certificate, SSL_CTX *context)
{
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_cert_cb(context, present, certificate);
}

void plw_certificate_free(plw_certificate *certificate)
{
    SSL_CTX_free(certificate->loaded);
}
