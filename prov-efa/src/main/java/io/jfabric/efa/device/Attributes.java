package io.jfabric.efa.device;

/**
 * What a card can do.
 *
 * @param fabricName also the format of its addresses
 * @param packetSize the longest packet
 * @param maxRdmaSize the longest read or write
 * @param readThreshold the message size from which it is best for the receiver to read
 * @param pinsMemory whether a registration costs in proportion to its length
 * @param isConnected whether it notices a peer's end by itself, and both sides then start afresh on the next contact
 * @param version what the handshake says of it
 */
public record Attributes(
        String fabricName,
        String domainName,
        int packetSize,
        boolean reads,
        boolean writes,
        int maxRdmaSize,
        long readThreshold,
        boolean pinsMemory,
        boolean isConnected,
        int version) {}
