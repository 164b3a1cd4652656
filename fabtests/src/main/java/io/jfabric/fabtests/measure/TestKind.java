package io.jfabric.fabtests.measure;

import java.util.Locale;

/** The timed tests, each named as its command. */
public enum TestKind {
    RDM_PINGPONG("Times the latency of messages."),
    RDM_TAGGED_PINGPONG("Times the latency of tagged messages."),
    RDM_CNTR_PINGPONG("Times the latency of messages that end on counters."),
    RMA_PINGPONG("Times the latency of writes."),
    RDM_BW("Times a stream of messages."),
    RDM_TAGGED_BW("Times a stream of tagged messages."),
    RDM_BW_MT("Times streams of messages, each on its own thread and endpoint."),
    RMA_BW("Times a stream of writes or reads."),
    ATOMIC_LAT("Times 64-bit fetch-and-add, one at a time.");

    private final String description;

    TestKind(String description) {
        this.description = description;
    }

    /** Returns the name of the command. */
    public String command() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns a sentence for the help. */
    public String description() {
        return description;
    }

    boolean isTagged() {
        return this == RDM_TAGGED_PINGPONG || this == RDM_TAGGED_BW;
    }

    boolean isStream() {
        return this == RDM_BW || this == RDM_TAGGED_BW || this == RDM_BW_MT || this == RMA_BW;
    }

    boolean isOneSided() {
        return this == RMA_PINGPONG || this == RMA_BW || this == ATOMIC_LAT;
    }
}
