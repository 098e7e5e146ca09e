/*
 * The map is read from each node on connecting, and then from the nodes in turn: once a second, or
 * four times while a shard is out of reach, which is how a promoted replica is found. The URL's
 * hosts are dialled only while no node answers.
 */
#include "common/redis/shards.h"

#include "common/core/clock.h"
#include "common/core/loop.h"
#include "common/core/metrics.h"
#include "common/redis/url.h"

#define MAX_NODES 256
#define TICK_MS 250
#define CALM_READ_PERIOD_MS 1000
#define SPARE_NODE_MS 5000 /* how long a node with no slot keeps its link */

static struct node {
    struct link link;
    size_t slot_count;
    int64_t wanted_at;
} nodes[MAX_NODES];

static size_t node_count; /* no node past these was ever used */
static struct node *owners[SLOT_COUNT];
static struct link_kind node_kind;
static int64_t read_at;

static struct metric unreachable = {"onsale_redis_shards_unreachable",
                                    .help = "Shards of the Redis Cluster that do not answer."};
METRIC_STARTS_AT_ZERO(unreachable, NULL)

static struct node *node_at(const struct endpoint *endpoint)
{
    struct node *node = NULL;
    struct node *vacant = NULL;

    for (size_t i = 0; i < node_count && !node; i++) {
        if (link_leads_to(&nodes[i].link, endpoint))
            node = &nodes[i];
        else if (nodes[i].link.state == LINK_CLOSED)
            vacant = &nodes[i];
    }
    if (!node) {
        if (!vacant && node_count == MAX_NODES)
            return NULL;
        node = vacant ? vacant : &nodes[node_count++];
        link_open(&node->link, &node_kind, endpoint);
    }
    node->wanted_at = clock_steady_ms();
    return node;
}

static void assign(int64_t slot, struct node *node)
{
    if (owners[slot])
        owners[slot]->slot_count--;
    owners[slot] = node;
    node->slot_count++;
}

/* Each range is {first slot, last slot, {primary's host, port, …}, replicas…}. */
static void on_map(void *context, const struct redis_reply *ranges)
{
    const struct link *source = context;

    for (size_t i = 0; i < redis_count(ranges); i++) {
        const struct redis_reply *range = redis_item(ranges, i);
        int64_t first = greatest(redis_integer(redis_item(range, 0)), 0);
        int64_t last = least(redis_integer(redis_item(range, 1)), SLOT_COUNT - 1);
        struct endpoint endpoint;

        if (!redis_endpoint(redis_item(range, 2), source->endpoint.host, &endpoint))
            continue;
        struct node *node = node_at(&endpoint);

        for (int64_t slot = first; node && slot <= last; slot++)
            assign(slot, node);
    }
    node_kind.on_change(); /* a node that was ready may have its first slots now */
}

static void read_map(struct link *link)
{
    struct redis_command *command = redis_command("CLUSTER");

    redis_add(command, "SLOTS");
    link_ask(link, command, on_map, link);
    read_at = clock_steady_ms();
}

static void read_map_from_next_node(void)
{
    static size_t turn;

    for (size_t tried = 0; tried < node_count; tried++) {
        struct link *link = &nodes[turn++ % node_count].link;

        if (link_is_ready(link)) {
            read_map(link);
            return;
        }
    }
}

static void dial_url_hosts(void)
{
    for (size_t i = 0; i < redis_url.host_count; i++)
        node_at(&redis_url.hosts[i]);
}

static void tick(UNUSED void *context)
{
    int64_t now = clock_steady_ms();
    bool is_cut_off = !shards_any_is_ready();
    int lost = 0;

    if (is_cut_off)
        dial_url_hosts();
    for (struct node *node = nodes; node < nodes + node_count; node++) {
        bool is_busy = link_is_ready(&node->link) && node->link.waiting_count;

        if (node->slot_count)
            lost += !link_is_ready(&node->link);
        else if (!is_busy && now - node->wanted_at > SPARE_NODE_MS)
            link_close(&node->link);
    }
    metric_set(&unreachable, NULL, lost);
    if (is_cut_off || lost || now - read_at >= CALM_READ_PERIOD_MS)
        read_map_from_next_node();
}

void shards_start(const struct link_kind *kind)
{
    node_kind = *kind;
    node_kind.greet = read_map;
    dial_url_hosts();
    loop_every(TICK_MS, tick, NULL);
}

bool shards_any_is_ready(void)
{
    for (size_t i = 0; i < node_count; i++) {
        if (nodes[i].slot_count && link_is_ready(&nodes[i].link))
            return true;
    }
    return false;
}

struct link *shard_at(size_t index)
{
    for (size_t i = 0; i < node_count; i++) {
        if (nodes[i].slot_count && index-- == 0)
            return &nodes[i].link;
    }
    return NULL;
}

struct link *shard_of(unsigned slot)
{
    return owners[slot] ? &owners[slot]->link : NULL;
}

struct link *shards_follow(const struct redirect *redirect)
{
    struct node *node = node_at(&redirect->to);

    if (node && redirect->is_for_good)
        assign(redirect->slot, node);
    return node ? &node->link : NULL;
}
