/* A struct tls is OpenSSL's SSL under a name that needs no header of OpenSSL. */
#include "common/redis/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <string.h>

static SSL_CTX *shared_context(void)
{
    static SSL_CTX *context;
    static char no_passphrase[] = ""; /* or an encrypted key would prompt on the terminal */

    if (context)
        return context;
    context = SSL_CTX_new(TLS_client_method());
    ASSERT(context && SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION));
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_default_passwd_cb_userdata(context, no_passphrase);
    /* Replies carry their own lengths, so a cut connection cannot pass for a whole one. */
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    return context;
}

/* Also empties the thread's queue of errors, which libpq and libcurl share. */
static const char *take_reason(void)
{
    unsigned long error = ERR_get_error();
    const char *reason =
        ERR_SYSTEM_ERROR(error) ? strerror(ERR_GET_REASON(error)) : ERR_reason_error_string(error);

    ERR_clear_error();
    return reason ? reason : "no reason given";
}

static const char *file_fault(const char *wanted, const char *path)
{
    static char fault[512];

    snprintf(fault, sizeof fault, "must name a PEM file of %s, but %s gives: %s", wanted, path,
             take_reason());
    return fault;
}

const char *tls_trust(const char *ca_path)
{
    if (!*ca_path) {
        ASSERT(SSL_CTX_set_default_verify_paths(shared_context()));
        return NULL;
    }
    if (!SSL_CTX_load_verify_file(shared_context(), ca_path))
        return file_fault("certificates", ca_path);
    return NULL;
}

const char *tls_use_certificate(const char *path)
{
    if (!SSL_CTX_use_certificate_chain_file(shared_context(), path))
        return file_fault("a certificate", path);
    return NULL;
}

const char *tls_use_key(const char *path)
{
    if (!SSL_CTX_use_PrivateKey_file(shared_context(), path, SSL_FILETYPE_PEM) ||
        !SSL_CTX_check_private_key(shared_context()))
        return file_fault("the certificate's own key, with no passphrase", path);
    return NULL;
}

struct tls *tls_new(int fd, const char *name)
{
    SSL *ssl = SSL_new(shared_context());

    ASSERT(ssl && SSL_set_fd(ssl, fd));
    SSL_set_connect_state(ssl);
    SSL_set_hostflags(ssl, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    /* SNI is for host names alone. */
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), name) ||
        (*name && SSL_set1_host(ssl, name) && SSL_set_tlsext_host_name(ssl, name)))
        return (struct tls *)ssl;
    ERR_clear_error();
    SSL_free(ssl);
    return NULL;
}

void tls_free(struct tls *tls)
{
    SSL_free((SSL *)tls);
}

static SSL *begin_step(struct tls *tls)
{
    ERR_clear_error();
    errno = 0;
    return (SSL *)tls;
}

static ssize_t end_step(const SSL *ssl, int result, const char **cause)
{
    static char text[256];
    int system_error = errno;

    if (result > 0)
        return result;
    int error = SSL_get_error(ssl, result);
    long verdict = SSL_get_verify_result(ssl);

    if (error == SSL_ERROR_WANT_READ)
        return IO_WANTS_READ;
    if (error == SSL_ERROR_WANT_WRITE)
        return IO_WANTS_WRITE;
    const char *reason = take_reason();

    if (verdict != X509_V_OK)
        snprintf(text, sizeof text,
                 "its certificate is refused: %s; see ONSALE_REDIS_CA_FILE and "
                 "ONSALE_REDIS_TLS_NAME",
                 X509_verify_cert_error_string(verdict));
    else if (error == SSL_ERROR_SSL)
        snprintf(text, sizeof text, "TLS failed: %s", reason);
    else
        snprintf(text, sizeof text, "%s",
                 system_error ? strerror(system_error) : "the server closed the connection");
    *cause = text;
    return IO_BROKEN;
}

ssize_t tls_shake_hands(struct tls *tls, const char **cause)
{
    SSL *ssl = begin_step(tls);

    return end_step(ssl, SSL_do_handshake(ssl), cause);
}

ssize_t tls_read(struct tls *tls, void *data, size_t capacity, const char **cause)
{
    SSL *ssl = begin_step(tls);

    return end_step(ssl, SSL_read(ssl, data, (int)least_size(capacity, INT_MAX)), cause);
}

ssize_t tls_write(struct tls *tls, const void *data, size_t size, const char **cause)
{
    SSL *ssl = begin_step(tls);

    return end_step(ssl, SSL_write(ssl, data, (int)least_size(size, INT_MAX)), cause);
}
