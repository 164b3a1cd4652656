package io.jfabric;

import org.jspecify.annotations.Nullable;

/**
 * A typed option of an endpoint ({@code fi_setopt}). A provider may define its own, and refuses those that it does not
 * know with {@link Errno#ENOPROTOOPT}.
 *
 * @param name the option's name
 * @param type the class of its values
 * @param <T> the type of its values
 */
public record EndpointOption<T>(String name, Class<T> type) {
    /**
     * The fewest free bytes that a multi-receive buffer must have to take more messages
     * ({@code FI_OPT_MIN_MULTI_RECV}). With fewer, the buffer is released. The default is 64.
     */
    public static final EndpointOption<Long> MIN_MULTI_RECEIVE = new EndpointOption<>("MIN_MULTI_RECEIVE", Long.class);

    /**
     * The completion level of operations that do not set their own ({@code op_flags}). The default is {@code INJECT}.
     */
    public static final EndpointOption<CompletionLevel> COMPLETION_LEVEL =
            new EndpointOption<>("COMPLETION_LEVEL", CompletionLevel.class);

    /** Whether a network provider may use shared memory to reach peers on the same host. By default it does. */
    public static final EndpointOption<Boolean> SHARED_MEMORY_PERMITTED =
            new EndpointOption<>("SHARED_MEMORY_PERMITTED", Boolean.class);

    /**
     * How many times a network card resends a packet to a receiver that is not ready ({@code FI_OPT_EFA_RNR_RETRY}).
     * The value is from 0 to 7, where 7 means that the card retries for ever.
     */
    public static final EndpointOption<Long> RNR_RETRY = new EndpointOption<>("RNR_RETRY", Long.class);

    /**
     * Whether the endpoint reports that a peer has gone, even if no operation with that peer is pending. Only peers
     * with which there has been contact are reported. The default is {@code false}.
     *
     * <p>The report is an error entry in the receive completion queue. It has the flag
     * {@link CompletionFlag#DEPARTURE}, context 0 and the peer's {@linkplain FailedCompletion#sourceAddress address}.
     * It comes after the peer's last message has been received or stored as unexpected. There is no report if the same
     * address has made contact again by then.
     */
    public static final EndpointOption<Boolean> REPORT_DEPARTURES =
            new EndpointOption<>("REPORT_DEPARTURES", Boolean.class);

    /**
     * Whether the endpoint {@linkplain Statistics#discardedMessages discards} the unexpected messages of senders that
     * have gone as soon as a new sender would otherwise have to wait for room, and without an error entry. The messages
     * of the sender that left first are discarded first. The default is {@code false}.
     */
    public static final EndpointOption<Boolean> DISCARD_DEPARTED =
            new EndpointOption<>("DISCARD_DEPARTED", Boolean.class);

    /** The traffic class of the endpoint's packets. The default is {@link TrafficClass#BEST_EFFORT}. */
    public static final EndpointOption<TrafficClass> TRAFFIC_CLASS =
            new EndpointOption<>("TRAFFIC_CLASS", TrafficClass.class);

    // Written out, since linking a record's own would add milliseconds to every program's start.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof EndpointOption<?> option && name.equals(option.name) && type.equals(option.type);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return name;
    }
}
