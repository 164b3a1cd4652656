package io.jfabric.management;

import java.util.List;

/** The connections of the agent, or those of the Netty transport and the streams, under the name {@code io.jfabric:type=Streams,id=N}. */
public interface StreamsMXBean {
    /** Returns the number of streams that are connected. */
    int getOpenStreams();

    /** Returns how many of those take shared memory or a card now. */
    int getMovedStreams();

    /** Returns the number of streams that have been closed without ever having been busy, and so have never moved. */
    long getClosedBeforeBusy();

    /** Returns at most some of the connected streams, those with the most bytes first. */
    List<StreamStatus> streams(int limit);
}
