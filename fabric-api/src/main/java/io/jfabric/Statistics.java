package io.jfabric;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * An immutable snapshot of what one endpoint has done since it was enabled, and of what it currently holds.
 *
 * <p>Traffic is counted for each <em>protocol</em>, which is a way in which the provider moves bytes. An operation is
 * counted at the endpoint that chose its protocol. Each provider's documentation lists its protocols.
 */
public final class Statistics {
    private record Traffic(long operations, long bytes) {}

    private final Map<String, Traffic> traffic;
    private final long refusedPosts;
    private final long pendingOperations;
    private final long unexpectedMessages;
    private final long arrivingMessages;
    private final long discardedMessages;
    private final long stagedBytes;
    private final long registeredBytes;

    private Statistics(Builder builder) {
        traffic = Collections.unmodifiableMap(new TreeMap<>(builder.traffic));
        refusedPosts = builder.refusedPosts;
        pendingOperations = builder.pendingOperations;
        unexpectedMessages = builder.unexpectedMessages;
        arrivingMessages = builder.arrivingMessages;
        discardedMessages = builder.discardedMessages;
        stagedBytes = builder.stagedBytes;
        registeredBytes = builder.registeredBytes;
    }

    /** Returns a builder in which every count is zero. This is for providers. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns the names of the protocols that have been used, in alphabetical order. */
    public Set<String> protocols() {
        return traffic.keySet();
    }

    /** Returns the number of operations that have used a protocol. */
    public long operations(String protocol) {
        return trafficOf(protocol).operations();
    }

    /** Returns the payload bytes of the operations that have used a protocol. */
    public long bytes(String protocol) {
        return trafficOf(protocol).bytes();
    }

    private Traffic trafficOf(String protocol) {
        return traffic.getOrDefault(protocol, new Traffic(0, 0));
    }

    /** Returns how often a {@code try} method has returned {@code false}. */
    public long refusedPosts() {
        return refusedPosts;
    }

    /** Returns the number of operations that have not ended, not counting injects. */
    public long pendingOperations() {
        return pendingOperations;
    }

    /** Returns the number of messages that have arrived and are waiting for a matching receive. */
    public long unexpectedMessages() {
        return unexpectedMessages;
    }

    /** Returns the number of messages that have matched a receive, and whose bytes are still on their way. */
    public long arrivingMessages() {
        return arrivingMessages;
    }

    /**
     * Returns the number of unexpected messages that were dropped because their senders had gone or were disconnected.
     */
    public long discardedMessages() {
        return discardedMessages;
    }

    /** Returns the bytes that the endpoint holds in buffers of its own: unexpected messages, and packets. */
    public long stagedBytes() {
        return stagedBytes;
    }

    /** Returns the bytes of the regions that are shared, and of the buffers that are registered with a device. */
    public long registeredBytes() {
        return registeredBytes;
    }

    /** Returns all figures on one line. */
    @Override
    public String toString() {
        StringBuilder text =
                new StringBuilder(pendingOperations + " pending, " + unexpectedMessages + " unexpected, " + refusedPosts
                        + " refused, " + stagedBytes + " bytes staged, " + registeredBytes + " bytes registered");
        text.append(discardedMessages == 0 ? "" : ", " + discardedMessages + " discarded");
        traffic.forEach((name, count) ->
                text.append("; " + name + " " + count.operations() + " (" + count.bytes() + " bytes)"));
        return text.toString();
    }

    /** Builds a snapshot from the counts of an endpoint's parts. Every method adds to the current count. */
    public static final class Builder {
        private final Map<String, Traffic> traffic = new HashMap<>();
        private long refusedPosts;
        private long pendingOperations;
        private long unexpectedMessages;
        private long arrivingMessages;
        private long discardedMessages;
        private long stagedBytes;
        private long registeredBytes;

        private Builder() {}

        /** Adds the traffic of a protocol. */
        public Builder traffic(String protocol, long operations, long bytes) {
            if (operations > 0) {
                traffic.merge(
                        protocol,
                        new Traffic(operations, bytes),
                        (a, b) -> new Traffic(a.operations() + b.operations(), a.bytes() + b.bytes()));
            }
            return this;
        }

        /** Adds refused posts. */
        public Builder refusedPosts(long count) {
            refusedPosts += count;
            return this;
        }

        /** Adds pending operations. */
        public Builder pendingOperations(long count) {
            pendingOperations += count;
            return this;
        }

        /** Adds unexpected messages. */
        public Builder unexpectedMessages(long count) {
            unexpectedMessages += count;
            return this;
        }

        /** Adds arriving messages. */
        public Builder arrivingMessages(long count) {
            arrivingMessages += count;
            return this;
        }

        /** Adds discarded messages. */
        public Builder discardedMessages(long count) {
            discardedMessages += count;
            return this;
        }

        /** Adds staged bytes. */
        public Builder stagedBytes(long count) {
            stagedBytes += count;
            return this;
        }

        /** Adds registered bytes. */
        public Builder registeredBytes(long count) {
            registeredBytes += count;
            return this;
        }

        /** Returns the snapshot. */
        public Statistics build() {
            return new Statistics(this);
        }
    }
}
