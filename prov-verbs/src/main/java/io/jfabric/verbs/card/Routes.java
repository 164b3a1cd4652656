package io.jfabric.verbs.card;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jfabric.os.OsException;
import io.jfabric.verbs.Abi;
import io.jfabric.verbs.Struct;
import io.jfabric.verbs.port.Gid;
import io.jfabric.verbs.port.VerbsPort;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Describes the way from a port to a peer, as an {@code ibv_ah_attr}. */
final class Routes {
    private static final int HOP_LIMIT = 255;

    private final VerbsContext context;
    private final Gid own;

    Routes(VerbsContext context) {
        this.context = context;
        own = context.port.gid().orElseThrow();
    }

    /** Fills in a structure at an offset, or throws an {@link OsException}. */
    void describe(VerbsAddress peer, Struct target, int at) {
        VerbsPort port = context.port;
        byte[] gid = Gid.bytesOf(peer.gid());
        target.setShort(at + Abi.IbvAhAttr.DLID, peer.lid())
                .setByte(at + Abi.IbvAhAttr.SL, context.settings.serviceLevel())
                .setByte(at + Abi.IbvAhAttr.PORT_NUM, port.number());
        boolean isInSubnet = Arrays.equals(gid, 0, Long.BYTES, Gid.bytesOf(own.address()), 0, Long.BYTES);
        if (port.needsRouteHeader() || !isInSubnet) {
            MemorySegment.copy(gid, 0, target.bytes(), JAVA_BYTE, at + Abi.IbvAhAttr.GRH__DGID, gid.length);
            target.setByte(at + Abi.IbvAhAttr.IS_GLOBAL, 1)
                    .setByte(at + Abi.IbvAhAttr.GRH__SGID_INDEX, ownIndex())
                    .setByte(at + Abi.IbvAhAttr.GRH__HOP_LIMIT, HOP_LIMIT)
                    .setByte(at + Abi.IbvAhAttr.GRH__TRAFFIC_CLASS, context.settings.trafficClass());
        }
    }

    /** An interface that has gone down and up may have its address at another index. */
    private int ownIndex() {
        return Gid.tableOf(
                        context.verbs,
                        context.pointer,
                        context.port.number(),
                        context.port.limits().gids())
                .stream()
                .filter(gid ->
                        gid.address().equals(own.address()) && gid.type() == own.type() && gid.netdev() == own.netdev())
                .findFirst()
                .orElseThrow(
                        () -> new OsException("finding the GID " + own.address().getHostAddress(), OsException.ENOENT))
                .index();
    }
}
