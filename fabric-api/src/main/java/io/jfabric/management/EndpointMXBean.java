package io.jfabric.management;

import io.jfabric.Statistics;
import java.util.List;
import java.util.Map;

/** An open endpoint, under the name {@code io.jfabric:type=Endpoint,id=N}. Its counts are its {@link Statistics}. */
public interface EndpointMXBean {
    /** Returns the address, without its secret. */
    String getAddress();

    /** Returns the provider's name. */
    String getProvider();

    /** See {@link Statistics#pendingOperations}. */
    long getPendingOperations();

    /** See {@link Statistics#unexpectedMessages}. */
    long getUnexpectedMessages();

    /** See {@link Statistics#arrivingMessages}. */
    long getArrivingMessages();

    /** See {@link Statistics#discardedMessages}. */
    long getDiscardedMessages();

    /** See {@link Statistics#refusedPosts}. */
    long getRefusedPosts();

    /** See {@link Statistics#stagedBytes}. */
    long getStagedBytes();

    /** See {@link Statistics#registeredBytes}. */
    long getRegisteredBytes();

    /** Returns the number of entries that wait in the endpoint's completion queues. */
    long getUnreadCompletions();

    /** Returns the number of peers that the endpoint has dealings with. */
    int getPeerCount();

    /** Returns {@link Statistics#operations} for each protocol that has been used. */
    Map<String, Long> getProtocolOperations();

    /** Returns {@link Statistics#bytes} for each protocol that has been used. */
    Map<String, Long> getProtocolBytes();

    /** Returns at most some peers: first those with the most pending operations, and then those with the most bytes. */
    List<PeerStatus> peers(int limit);

    /** Returns at most some of the pending operations, oldest first. */
    List<OperationStatus> oldestOperations(int limit);

    /** Returns at most some of the messages that wait for a receive, oldest first. */
    List<OperationStatus> oldestUnexpected(int limit);
}
