/* Allocation that cannot fail: running out of memory is fatal, here and nowhere else. */
#pragma once

#include "common/core/settings.h"

extern struct setting max_memory_setting;

/*
 * The cap is kept in four equal shares: clients' sockets and buffers, requests that handlers have,
 * caches, and the program itself with its stores' connections. No limit until the setting is
 * loaded.
 */
size_t memory_share(void);

MUST_CHECK void *memory_alloc(size_t size); /* zeroed */
MUST_CHECK void *memory_resize(void *block, size_t size);
MUST_CHECK char *memory_copy_text(const char *text);

#define memory_new(type) ((type *)memory_alloc(sizeof(type)))

/* A zeroed block with a count of owners, freed when the last lets go. For the loop's thread. */
MUST_CHECK void *shared_alloc(size_t size);
void shared_keep(const void *block);
void shared_release(void *block); /* takes NULL */
size_t shared_size(const void *block);
