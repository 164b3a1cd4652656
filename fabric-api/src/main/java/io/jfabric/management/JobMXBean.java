package io.jfabric.management;

import java.util.List;

/** This process's membership of a job, under the name {@code io.jfabric:type=Job,id=N}. */
public interface JobMXBean {
    /** Returns this process's rank. */
    int getRank();

    /** Returns the number of ranks. */
    int getSize();

    /** Returns the {@linkplain EndpointMXBean#getAddress address} of the application's endpoint. */
    String getApplicationEndpoint();

    /** Returns that of the communicators' endpoint. In both, a peer's index is its rank. */
    String getCommunicatorEndpoint();

    /** Returns the number of collectives that this rank has begun, including those of the library itself. */
    long getCollectives();

    /** Says what each thread that is blocked in a communicator waits for. */
    List<String> waits();

    /**
     * Says what a tag and an ignore mask of the communicators' endpoint stand for; or nothing if the library uses them itself.
     * Only a message of the application's, and no part of a collective, has a tag that is not negative.
     */
    String explainTag(long tag, long ignore);
}
