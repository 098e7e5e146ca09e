"""A real Redis Cluster of three shards, whose slots a test moves one step at a time."""

from itertools import combinations

from redis.crc import key_slot

from stack.ports import HOST

from .concurrency import wait_until
from .redis_servers import documented_acl_line, wait_for_copy

RANGES = [(0, 5460), (5461, 10922), (10923, 16383)]
PASSWORD = "for-the-cluster"


class Cluster:
    """A `tag` is what stands in a key's braces, such as an event's id."""

    def __init__(self, servers):
        self._servers = servers
        self.nodes = [self._start_node() for _ in RANGES]
        for epoch, (node, slots) in enumerate(zip(self.nodes, RANGES, strict=True), 1):
            node.ask("CLUSTER", "SET-CONFIG-EPOCH", epoch)
            node.ask("CLUSTER", "ADDSLOTSRANGE", *slots)
        for one, other in combinations(self.nodes, 2):
            _introduce(one, other)
        wait_until(lambda: all(_is_whole(node) for node in self.nodes), "the cluster to form")

    def url(self, scheme, *nodes):
        return f"{scheme}://onsale:{PASSWORD}@{','.join(node.address for node in nodes)}"

    def first_owner(self, tag):
        """Returns the node that had the tag's slot at the start."""
        slot = slot_of(tag)
        return self.nodes[sum(slot > last for _, last in RANGES)]

    def add_replica(self, primary):
        replica = self._start_node()
        for node in self.nodes:
            _introduce(replica, node)
        wait_until(lambda: _is_whole(replica))
        wait_until(lambda: all(_id_of(replica) in n.ask("CLUSTER", "NODES") for n in self.nodes))
        replica.ask("CLUSTER", "REPLICATE", _id_of(primary))
        wait_for_copy(primary, replica)
        return replica

    def _start_node(self):
        return self._servers.start_node(documented_acl_line("onsale", PASSWORD))


class SlotMove:
    """Begins to move a tag's slot, as `redis-cli --cluster reshard` would."""

    def __init__(self, tag, source, target):
        self._slot, self._source, self._target = slot_of(tag), source, target
        target.ask("CLUSTER", "SETSLOT", self._slot, "IMPORTING", _id_of(source))
        source.ask("CLUSTER", "SETSLOT", self._slot, "MIGRATING", _id_of(target))

    def carry(self, *keys):
        """Moves these keys, or with none given, all that are left."""
        if keys := keys or self._source.ask("CLUSTER", "GETKEYSINSLOT", self._slot, 1000):
            self._source.ask("MIGRATE", HOST, self._target.port, "", 0, 10000, "KEYS", *keys)

    def finish(self):
        self.carry()
        for node in (self._target, self._source):
            node.ask("CLUSTER", "SETSLOT", self._slot, "NODE", _id_of(self._target))


def slot_of(tag):
    return key_slot(tag.encode())


def _id_of(node):
    return node.ask("CLUSTER", "MYID")


def _introduce(one, other):
    one.ask("CLUSTER", "MEET", HOST, other.port, other.bus_port)


def _is_whole(node):
    state = node.ask("CLUSTER", "INFO")
    return "cluster_state:ok" in state and "cluster_slots_ok:16384" in state
