package io.jfabric;

/**
 * A typed option of an endpoint ({@code fi_setopt}). A provider may define its own, and refuses those that it does not
 * know with {@link Errno#ENOPROTOOPT}.
 *
 * @param name the option's name
 * @param type the class of its values
 * @param <T> the type of its values
 */
public record EndpointOption<T>(String name, Class<T> type) {
    /** The least room with which a multi-receive buffer is kept ({@code FI_OPT_MIN_MULTI_RECV}). The default is 64. */
    public static final EndpointOption<Long> MIN_MULTI_RECEIVE = new EndpointOption<>("MIN_MULTI_RECEIVE", Long.class);

    /** The level of operations that do not name their own ({@code op_flags}). The default is {@code INJECT}. */
    public static final EndpointOption<CompletionLevel> COMPLETION_LEVEL =
            new EndpointOption<>("COMPLETION_LEVEL", CompletionLevel.class);

    /** Whether a network provider may reach this host's peers by shared memory, as it does by default. */
    public static final EndpointOption<Boolean> SHARED_MEMORY_PERMITTED =
            new EndpointOption<>("SHARED_MEMORY_PERMITTED", Boolean.class);

    /**
     * How often a card resends to a receiver that is not ready, from 0 to 7 for ever ({@code FI_OPT_EFA_RNR_RETRY}).
     */
    public static final EndpointOption<Long> RNR_RETRY = new EndpointOption<>("RNR_RETRY", Long.class);

    /**
     * Whether the receive queue gets an error entry when a peer with which there has been contact goes, even if nothing is
     * pending for it. The entry has the flag {@link CompletionFlag#DEPARTURE}, context 0 and the peer's
     * {@linkplain FailedCompletion#sourceAddress address}, and comes after the peer's last message has been received or stored. It lapses if that address has made contact again by then. The default is no.
     */
    public static final EndpointOption<Boolean> REPORT_DEPARTURES =
            new EndpointOption<>("REPORT_DEPARTURES", Boolean.class);

    /**
     * Whether the unexpected messages of senders that have gone are {@linkplain Statistics#discardedMessages discarded},
     * oldest sender first, when they would otherwise keep a new sender waiting. The default is no.
     */
    public static final EndpointOption<Boolean> DISCARD_DEPARTED =
            new EndpointOption<>("DISCARD_DEPARTED", Boolean.class);

    /** The class of the endpoint's packets. The default is {@link TrafficClass#BEST_EFFORT}. */
    public static final EndpointOption<TrafficClass> TRAFFIC_CLASS =
            new EndpointOption<>("TRAFFIC_CLASS", TrafficClass.class);

    @Override
    public String toString() {
        return name;
    }
}
