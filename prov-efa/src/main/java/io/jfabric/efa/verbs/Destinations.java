package io.jfabric.efa.verbs;

import io.jfabric.Address;
import io.jfabric.bufpool.index.KeyedQueues;
import io.jfabric.efa.device.Identity;
import io.jfabric.efa.device.Origin;
import io.jfabric.efa.device.Owners;
import io.jfabric.efa.device.Path;
import io.jfabric.efa.packet.Header;
import io.jfabric.efa.packet.MalformedPacket;
import io.jfabric.os.OsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The address handles of one endpoint, one for each host, and the queue pairs there that it has dealt with. */
final class Destinations {
    /** A queue pair's owner, as a work request names it. */
    record Destination(Address address, long handle, int queuePair, int key) implements Path {}

    private record Host(long handle, int number) {}

    private final Resources resources;
    private final long domain;
    private final Map<Identity, Host> hosts = new HashMap<>();
    private final List<Owners<Destination>> origins = new ArrayList<>();
    private final KeyedQueues originByNumbers = new KeyedQueues();
    private final Header header = new Header();

    Destinations(Resources resources, long domain) {
        this.resources = resources;
        this.domain = domain;
    }

    /** Returns the owners of a queue pair, or throws an {@link OsException}. */
    Owners<Destination> at(Identity peer) {
        Host host = hosts.computeIfAbsent(new Identity(peer.gidHigh(), peer.gidLow(), 0, 0), this::newHost);
        Owners<Destination> known = find(host.number(), peer.queuePair());
        if (known != null) {
            return known;
        }
        originByNumbers.add(host.number(), peer.queuePair(), origins.size());
        origins.add(new Owners<>(id -> new Destination(
                Address.of(VerbsCard.FABRIC, peer.withConnectionId(id).toBytes()),
                host.handle(),
                peer.queuePair(),
                id)));
        return origins.getLast();
    }

    private Host newHost(Identity host) {
        try (Arena arena = Arena.ofConfined()) {
            Struct wanted = new Struct(arena, Abi.IbvAhAttr.SIZEOF)
                    .setByte(Abi.IbvAhAttr.PORT_NUM, Verbs.PORT)
                    .setByte(Abi.IbvAhAttr.IS_GLOBAL, 1)
                    .setLong(Abi.IbvAhAttr.GRH__DGID, host.gidHigh())
                    .setLong(Abi.IbvAhAttr.GRH__DGID + Long.BYTES, host.gidLow());
            long handle = resources.own(
                    resources.verbs.get("ibv_create_ah").create(domain, wanted.address(), 0, 0), "ibv_destroy_ah");
            Struct answer = new Struct(arena, Abi.EfadvAhAttr.SIZEOF);
            resources.verbs.get("efadv_query_ah").require(handle, answer.address(), answer.size(), 0);
            return new Host(handle, answer.getShort(Abi.EfadvAhAttr.AHN));
        }
    }

    /** Returns the owners of the queue pair that a completion names, or {@code null}. */
    @Nullable
    Owners<Destination> find(int handleNumber, int queuePair) {
        int index = originByNumbers.first(handleNumber, queuePair);
        return index == KeyedQueues.NONE ? null : origins.get(index);
    }

    /** Returns the origin of a stranger's packet. Until it has had our handshake, a peer puts its address in each. */
    Origin introducedBy(MemorySegment bytes, long offset, int length) {
        try {
            header.read(bytes, offset, length);
            if (header.type.isRequest() && header.has(Header.RAW_ADDRESS)) {
                return at(new Identity(header.gidHigh, header.gidLow, header.queuePair, header.connectionId));
            }
        } catch (MalformedPacket | OsException cannotBeAnswered) { // which the engine counts and logs
        }
        return Origin.UNKNOWN;
    }
}
