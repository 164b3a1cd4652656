package io.jfabric.net.device;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.Limit;
import io.jfabric.Ordering;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/**
 * What a card can do. A provider's capabilities, limits and orderings follow from this. It is immutable, so each
 * {@code with} method returns a changed copy.
 */
public final class Attributes {
    /** The least that a card's packets must hold, which is the longest atomic with its header. */
    public static final int MIN_PACKET_SIZE = 8360;

    private static final int MAX_PACKET_SIZE = 64 << 10;
    private static final long MAX_MEDIUM_PACKETS = 15;

    /** What a card may have. */
    public enum Trait {
        /** It runs {@linkplain Request.Kind#READ reads}. Otherwise the engine asks for the bytes in packets. */
        RDMA_READ,

        /** It runs {@linkplain Request.Kind#WRITE writes}. Otherwise the engine sends the bytes in packets. */
        RDMA_WRITE,

        /**
         * The packets on a path arrive in the order of their posts, its reads run in that order, and no request is
         * {@linkplain Device.Listener#refused refused}. The provider then keeps every {@link Ordering} but {@code READ_AFTER_SEND} and
         * {@code WRITE_AFTER_SEND}. To do so, it starts most long accesses only when the one before has ended.
         */
        ORDERED,

        /**
         * It notices by itself when a path ends, on both sides, and the next contact then has a new path. Otherwise the engine sends
         * empty packets to the silent peers that it waits for, and the device reports a loss when a request fails.
         */
        CONNECTED,

        /** A registration costs in proportion to its length, so the engine bounds the bytes that it keeps registered. */
        PINS_MEMORY,

        /** It reaches no other host, so the provider lacks {@link Capability#REMOTE_COMM}. */
        LOCAL_ONLY
    }

    private final String fabricName;
    private final String domainName;
    private final int packetSize;
    private final Set<Trait> traits;
    private final int dataSize;
    private final int maxRdmaSize;
    private final long readThreshold;
    private final int mediumLimit;

    private Attributes(
            String fabricName,
            String domainName,
            int packetSize,
            Set<Trait> traits,
            int dataSize,
            int maxRdmaSize,
            long readThreshold,
            int mediumLimit) {
        this.fabricName = fabricName;
        this.domainName = domainName;
        this.packetSize = packetSize;
        this.traits = traits;
        this.dataSize = dataSize;
        this.maxRdmaSize = maxRdmaSize;
        this.readThreshold = readThreshold;
        this.mediumLimit = mediumLimit;
    }

    /**
     * Describes a card that has no trait.
     *
     * @param fabricName also the {@linkplain Address#format() format} of its addresses
     * @param domainName tells it from the provider's other cards
     * @param packetSize the longest packet, from {@link #MIN_PACKET_SIZE} to 65,536 bytes
     */
    public static Attributes of(String fabricName, String domainName, int packetSize) {
        check("the packet size", packetSize, MIN_PACKET_SIZE, MAX_PACKET_SIZE);
        return new Attributes(fabricName, domainName, packetSize, Set.of(), Long.BYTES, 1 << 30, 1 << 20, 0);
    }

    /** Gives the card some more traits. */
    public Attributes with(Trait... more) {
        Set<Trait> all = EnumSet.noneOf(Trait.class);
        all.addAll(traits);
        Collections.addAll(all, more);
        return new Attributes(
                fabricName, domainName, packetSize, all, dataSize, maxRdmaSize, readThreshold, mediumLimit);
    }

    /** States the bytes of {@linkplain Request#data() data} that a write can carry, which become {@link Limit#DATA_SIZE}. The default is 8. */
    public Attributes withDataSize(int bytes) {
        check("the data size", bytes, 0, Long.BYTES);
        return new Attributes(
                fabricName, domainName, packetSize, traits, bytes, maxRdmaSize, readThreshold, mediumLimit);
    }

    /** States the longest read or write, which is at least a packet. The default is 1 GiB. */
    public Attributes withMaxRdmaSize(int bytes) {
        check("the longest read or write", bytes, packetSize, Integer.MAX_VALUE);
        return new Attributes(fabricName, domainName, packetSize, traits, dataSize, bytes, readThreshold, mediumLimit);
    }

    /** States the size from which a message is best read by its receiver, if the card reads. The default is 1 MiB. */
    public Attributes withReadThreshold(long bytes) {
        check("the read threshold", bytes, 1, Long.MAX_VALUE);
        return new Attributes(fabricName, domainName, packetSize, traits, dataSize, maxRdmaSize, bytes, mediumLimit);
    }

    /** States a length, of at most 15 packets, up to which a message is best sent before its receive has matched. By default, the engine's settings decide. */
    public Attributes withMediumLimit(int bytes) {
        check("the medium limit", bytes, 0, MAX_MEDIUM_PACKETS * packetSize);
        return new Attributes(fabricName, domainName, packetSize, traits, dataSize, maxRdmaSize, readThreshold, bytes);
    }

    private static void check(String what, long bytes, long least, long most) {
        if (bytes < least || bytes > most) {
            throw new IllegalArgumentException(
                    what + " must be from " + least + " to " + most + " bytes, not " + bytes);
        }
    }

    /** Tells whether the card has a trait. */
    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /** Returns the fabric's name. */
    public String fabricName() {
        return fabricName;
    }

    /** Returns the card's name. */
    public String domainName() {
        return domainName;
    }

    /** Returns the longest packet. */
    public int packetSize() {
        return packetSize;
    }

    /** Returns the bytes of completion data. */
    public int dataSize() {
        return dataSize;
    }

    /** Returns the longest read or write. */
    public int maxRdmaSize() {
        return maxRdmaSize;
    }

    /** Returns the shortest message for its receiver to read. */
    public long readThreshold() {
        return readThreshold;
    }

    /** Returns the length up to which a message is best sent before its receive has matched, or 0. */
    public int mediumLimit() {
        return mediumLimit;
    }
}
