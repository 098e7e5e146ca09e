#include "common/core/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/core/memory.h"

/* Under AddressSanitizer each allocation is a block of its own, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
#define BLOCK_SIZE 0
#else
#define BLOCK_SIZE 976 /* with its header, the most that glibc's malloc serves without a lock */
#endif

struct block {
    struct block *next;
    alignas(max_align_t) char data[];
};

struct hook {
    struct hook *next;
    void (*run)(void *);
    void *argument;
};

struct arena {
    char *unused;
    size_t unused_size;
    size_t size;
    struct block *blocks;
    struct hook *hooks;
    alignas(max_align_t) char first_block[];
};

struct arena *arena_create(void)
{
    struct arena *arena = memory_resize(NULL, sizeof *arena + BLOCK_SIZE);

    *arena = (struct arena){.unused = arena->first_block, .unused_size = BLOCK_SIZE};
    arena->size = sizeof *arena + BLOCK_SIZE;
    return arena;
}

void arena_destroy(struct arena *arena)
{
    for (struct hook *hook = arena->hooks; hook; hook = hook->next)
        hook->run(hook->argument);
    while (arena->blocks) {
        struct block *block = arena->blocks;

        arena->blocks = block->next;
        free(block);
    }
    free(arena);
}

size_t arena_size(const struct arena *arena)
{
    return arena->size;
}

static char *add_block(struct arena *arena, size_t size)
{
    struct block *block = memory_resize(NULL, sizeof *block + size);

    block->next = arena->blocks;
    arena->blocks = block;
    arena->size += sizeof *block + size;
    return block->data;
}

static void *take(struct arena *arena, size_t size)
{
    size_t aligned = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);

    if (aligned > arena->unused_size) {
        if (aligned > BLOCK_SIZE / 2)
            return add_block(arena, size);
        arena->unused = add_block(arena, BLOCK_SIZE);
        arena->unused_size = BLOCK_SIZE;
    }
    arena->unused += aligned;
    arena->unused_size -= aligned;
    return arena->unused - aligned;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    return memset(take(arena, size), 0, size);
}

void arena_on_destroy(struct arena *arena, void (*hook)(void *), void *argument)
{
    struct hook *added = take(arena, sizeof *added);

    *added = (struct hook){arena->hooks, hook, argument};
    arena->hooks = added;
}

char *arena_copy(struct arena *arena, const void *data, size_t size)
{
    char *copy = take(arena, size + 1);

    if (size)
        memcpy(copy, data, size);
    copy[size] = '\0';
    return copy;
}

char *arena_copy_text(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text));
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    ASSERT(size >= 0);
    arena_on_destroy(arena, free, text);
    arena->size += size;
    return text;
}
