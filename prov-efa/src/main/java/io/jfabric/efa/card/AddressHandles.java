package io.jfabric.efa.card;

import io.jfabric.net.builtin.Identity;
import io.jfabric.os.OsException;
import io.jfabric.verbs.Abi;
import io.jfabric.verbs.ProtectionDomain;
import io.jfabric.verbs.Struct;
import java.lang.foreign.Arena;
import java.util.HashMap;
import java.util.Map;

/** The address handles of a domain: one for each card of a peer, for as long as an endpoint needs it. Any thread may use them. */
final class AddressHandles implements AutoCloseable {
    /** One handle, and the number by which completions name it. */
    static final class Handle {
        final long pointer;
        final int number;
        private final Identity card;
        private int users;

        private Handle(Identity card, long pointer, int number) {
            this.card = card;
            this.pointer = pointer;
            this.number = number;
        }
    }

    final int limit;
    private final ProtectionDomain domain;
    private final Map<Identity, Handle> byCard = new HashMap<>();

    AddressHandles(ProtectionDomain domain, int limit) {
        this.domain = domain;
        this.limit = limit;
    }

    /** Returns the handle for a peer's card, which the caller must release; or throws an {@link OsException}. */
    synchronized Handle acquire(Identity peer) {
        Handle handle = byCard.computeIfAbsent(new Identity(peer.gidHigh(), peer.gidLow(), 0, 0), this::create);
        handle.users++;
        return handle;
    }

    private Handle create(Identity card) {
        if (byCard.size() >= limit) {
            throw new OsException("ibv_create_ah", OsException.ENOMEM);
        }
        try (Arena arena = Arena.ofConfined()) {
            Struct wanted = new Struct(arena, Abi.IbvAhAttr.SIZEOF)
                    .setByte(Abi.IbvAhAttr.PORT_NUM, EfaCard.PORT)
                    .setByte(Abi.IbvAhAttr.IS_GLOBAL, 1)
                    .setLong(Abi.IbvAhAttr.GRH__DGID, card.gidHigh())
                    .setLong(Abi.IbvAhAttr.GRH__DGID + Long.BYTES, card.gidLow());
            long pointer = domain.verbs.get("ibv_create_ah").create(domain.pointer, wanted.address(), 0, 0);
            Struct answer = new Struct(arena, EfaAbi.EfadvAhAttr.SIZEOF);
            domain.verbs.get("efadv_query_ah").require(pointer, answer.address(), answer.size(), 0);
            return new Handle(card, pointer, answer.getShort(EfaAbi.EfadvAhAttr.AHN));
        }
    }

    /** Ends one use of a handle, whose requests have all ended. */
    synchronized void release(Handle handle) {
        if (--handle.users == 0) {
            byCard.remove(handle.card);
            destroy(handle);
        }
    }

    /** Tells whether so many are in use that it is time to look for peers that have gone. */
    synchronized boolean isCrowded() {
        return byCard.size() >= limit / 2;
    }

    private void destroy(Handle handle) {
        domain.verbs.get("ibv_destroy_ah").call(handle.pointer);
    }

    @Override
    public synchronized void close() {
        byCard.values().forEach(this::destroy);
        byCard.clear();
    }
}
