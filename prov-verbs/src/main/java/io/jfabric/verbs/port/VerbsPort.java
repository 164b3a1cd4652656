package io.jfabric.verbs.port;

import io.jfabric.FabricException;
import io.jfabric.verbs.Abi;
import java.util.Optional;

/**
 * A port of a card, as it was found.
 *
 * @param name the card's name, followed by a colon and the port's number if the card has several
 * @param state an {@code IBV_PORT_} state
 * @param mtu an {@code IBV_MTU_} constant
 * @param needsRouteHeader whether even packets within the subnet must carry the GIDs
 * @param partition the index of the partition key, or -1 if none will do
 * @param obstacle why the port cannot be used
 */
public record VerbsPort(
        String card,
        int number,
        String name,
        int state,
        boolean isEthernet,
        int mtu,
        int lid,
        boolean needsRouteHeader,
        Optional<Gid> gid,
        int partition,
        Limits limits,
        Optional<FabricException> obstacle) {

    /**
     * What the card allows.
     *
     * @param requests the depth of a send queue
     * @param receives the depth of a shared receive queue
     * @param reads the reads that a queue pair may have under way
     * @param servedReads those that it can serve at once
     * @param gids the entries in the GID tables of all ports
     */
    public record Limits(
            int queuePairs,
            int requests,
            int receives,
            int completions,
            int reads,
            int servedReads,
            int messageSize,
            int gids) {}

    /** Returns the port's state, link layer, GID and MTU in words. */
    public String describe() {
        String stateName = switch (state) {
            case Abi.IBV_PORT_ACTIVE -> "active";
            case Abi.IBV_PORT_INIT -> "initializing";
            case Abi.IBV_PORT_ARMED -> "armed";
            default -> "down";
        };
        return stateName + ", " + (isEthernet ? "Ethernet" : "InfiniBand, LID " + lid) + ", "
                + gid.map(chosen -> "GID " + chosen).orElse("no GID") + ", MTU " + (128 << mtu);
    }
}
