/* Outbound HTTPS: libcurl's multi interface on the loop. Connections are reused. */
#pragma once

#include <curl/curl.h>

#include "common/core/check.h"

/* Runs exactly once, never from inside transfer_start(). The handle is freed after it. */
typedef void transfer_callback(void *context, CURL *handle, CURLcode result);

/* A handle that gives up after this long, follows no redirect, and checks certificates. */
MUST_CHECK CURL *transfer_new(const char *url, int64_t timeout_ms);
/* Takes the handle over. Callers bound how many they start. */
void transfer_start(CURL *handle, transfer_callback *callback, void *context);
/* For CURLOPT_WRITEFUNCTION, with a struct buffer as CURLOPT_WRITEDATA. Fails past a megabyte. */
size_t transfer_collect(char *data, size_t size, size_t count, void *buffer);
