/*
 * A nonce must never come twice. Drawn afresh each time, 96 bits are safe for 2^32 messages, which
 * a crowd can ask for in a day. So each process counts up from a random start instead. Two runs
 * overlap with a chance of about processes * messages / 2^96: 2^-36 for a million and a trillion.
 */
#include "common/tokens/cipher.h"

#include <openssl/evp.h>
#include <openssl/modes.h>
#include <sodium.h>
#include <string.h>

#include "common/core/random.h"

#define BLOCK_SIZE 16

static void encrypt_block(const unsigned char in[BLOCK_SIZE], unsigned char out[BLOCK_SIZE],
                          const void *aes)
{
    ASSERT(EVP_EncryptUpdate((EVP_CIPHER_CTX *)aes, out, &(int){0}, in, BLOCK_SIZE));
}

/* OpenSSL's GCM is used directly: through EVP, looking up parameters by name doubles its cost. */
void cipher_set_key(struct cipher *cipher, const unsigned char key[KEY_SIZE])
{
    EVP_CIPHER_CTX_free(cipher->aes);
    CRYPTO_gcm128_release(cipher->gcm);
    cipher->aes = EVP_CIPHER_CTX_new();
    ASSERT(cipher->aes && EVP_EncryptInit_ex(cipher->aes, EVP_aes_256_ecb(), NULL, key, NULL));
    cipher->gcm = CRYPTO_gcm128_new(cipher->aes, encrypt_block);
    ASSERT(cipher->gcm);
    random_bytes(cipher->last_nonce, sizeof cipher->last_nonce);
}

/* Returns the size of the contents. */
static size_t begin(struct cipher *cipher, const unsigned char *message, size_t size)
{
    ASSERT(size >= CIPHER_HEAD_SIZE + CIPHER_TAG_SIZE);
    CRYPTO_gcm128_setiv(cipher->gcm, message + CIPHER_LABEL_SIZE, CIPHER_NONCE_SIZE);
    ASSERT(CRYPTO_gcm128_aad(cipher->gcm, message, CIPHER_LABEL_SIZE) == 0);
    return size - CIPHER_HEAD_SIZE - CIPHER_TAG_SIZE;
}

void cipher_seal(struct cipher *cipher, unsigned char *message, size_t size)
{
    unsigned char *contents = message + CIPHER_HEAD_SIZE;

    sodium_increment(cipher->last_nonce, CIPHER_NONCE_SIZE);
    memcpy(message + CIPHER_LABEL_SIZE, cipher->last_nonce, CIPHER_NONCE_SIZE);
    size_t contents_size = begin(cipher, message, size);

    ASSERT(CRYPTO_gcm128_encrypt(cipher->gcm, contents, contents, contents_size) == 0);
    CRYPTO_gcm128_tag(cipher->gcm, contents + contents_size, CIPHER_TAG_SIZE);
}

bool cipher_open(struct cipher *cipher, unsigned char *message, size_t size)
{
    unsigned char *contents = message + CIPHER_HEAD_SIZE;
    size_t contents_size = begin(cipher, message, size);

    return CRYPTO_gcm128_decrypt(cipher->gcm, contents, contents, contents_size) == 0 &&
           CRYPTO_gcm128_finish(cipher->gcm, contents + contents_size, CIPHER_TAG_SIZE) == 0;
}
