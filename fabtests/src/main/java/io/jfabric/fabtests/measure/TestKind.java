package io.jfabric.fabtests.measure;

import java.util.Locale;

/** The timed tests, each named as its command. */
public enum TestKind {
    RDM_PINGPONG("Times the latency of messages.", "-S 8"),
    RDM_TAGGED_PINGPONG("Times the latency of tagged messages.", "-S all -v"),
    RDM_CNTR_PINGPONG("Times the latency of messages that end on counters.", "-S l:8,4k"),
    RMA_PINGPONG("Times the latency of writes.", "-o writedata"),
    RDM_BW("Times a stream of messages.", "-S 1M --memory shared"),
    RDM_TAGGED_BW("Times a stream of tagged messages.", "-S 8 -W 256 --format csv"),
    RDM_BW_MT("Times streams of messages, each on its own thread and endpoint.", "-n 2"),
    RMA_BW("Times a stream of writes or reads.", "-o read -W 1"),
    ATOMIC_LAT("Times 64-bit fetch-and-add, one at a time.", "--memory shared");

    private final String description;
    private final String example;

    TestKind(String description, String example) {
        this.example = example;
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

    /** Returns options that show the test off. */
    public String example() {
        return example;
    }

    /** Tells whether the test sends tagged messages. */
    public boolean isTagged() {
        return this == RDM_TAGGED_PINGPONG || this == RDM_TAGGED_BW;
    }

    boolean isStream() {
        return this == RDM_BW || this == RDM_TAGGED_BW || this == RDM_BW_MT || this == RMA_BW;
    }

    boolean isOneSided() {
        return this == RMA_PINGPONG || this == RMA_BW || this == ATOMIC_LAT;
    }
}
