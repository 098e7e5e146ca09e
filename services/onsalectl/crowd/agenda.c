#include "services/onsalectl/crowd/agenda.h"

#include <stdlib.h>

#include "common/core/memory.h"

struct appointment {
    int64_t due_us;
    struct fan *fan;
};

void agenda_add(struct agenda *agenda, struct fan *fan, int64_t due_us)
{
    if (agenda->count == agenda->capacity) {
        agenda->capacity = agenda->capacity ? 2 * agenda->capacity : 1024;
        agenda->heap = memory_resize(agenda->heap, agenda->capacity * sizeof *agenda->heap);
    }
    struct appointment *heap = agenda->heap;
    size_t hole = agenda->count++;

    for (; hole && heap[(hole - 1) / 2].due_us > due_us; hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = (struct appointment){due_us, fan};
}

struct fan *agenda_take_due(struct agenda *agenda, int64_t now_us)
{
    struct appointment *heap = agenda->heap;

    if (!agenda->count || heap[0].due_us > now_us)
        return NULL;
    struct fan *fan = heap[0].fan;
    struct appointment last = heap[--agenda->count];
    size_t hole = 0;

    for (size_t child; (child = 2 * hole + 1) < agenda->count; hole = child) {
        child += child + 1 < agenda->count && heap[child + 1].due_us < heap[child].due_us;
        if (heap[child].due_us >= last.due_us)
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = last;
    return fan;
}

void agenda_free(struct agenda *agenda)
{
    free(agenda->heap);
    *agenda = (struct agenda){0};
}
