package io.jfabric.core.endpoint;

import io.jfabric.Statistics;
import io.jfabric.core.Meter;
import io.jfabric.management.EndpointMXBean;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;

/** The flight recorder's event of an endpoint's counters. It is also recorded when the endpoint opens and closes. */
@Name("io.jfabric.EndpointStatistics")
@Label("Endpoint Statistics")
@Category("jfabric")
@Period("1 s")
@StackTrace(false)
final class StatisticsEvent extends Event {
    @Label("Endpoint Id")
    long endpointId;

    @Label("Address")
    String address = "";

    @Label("Peers")
    int peers;

    @Label("Pending Operations")
    long pendingOperations;

    @Label("Unexpected Messages")
    long unexpectedMessages;

    @Label("Unread Completions")
    long unreadCompletions;

    @Label("Refused Posts")
    long refusedPosts;

    @Label("Discarded Messages")
    long discardedMessages;

    @Label("Staged")
    @DataAmount
    long stagedBytes;

    @Label("Registered")
    @DataAmount
    long registeredBytes;

    @Label("Operations")
    @Description("The operations that this endpoint has begun, apart from receives")
    long operations;

    @Label("Bytes")
    @Description("The bytes of those operations")
    @DataAmount
    long bytes;

    static void record(long id, EndpointMXBean endpoint, Statistics statistics) {
        StatisticsEvent event = new StatisticsEvent();
        event.endpointId = id;
        event.address = endpoint.getAddress();
        event.peers = endpoint.getPeerCount();
        event.pendingOperations = statistics.pendingOperations();
        event.unexpectedMessages = statistics.unexpectedMessages();
        event.unreadCompletions = endpoint.getUnreadCompletions();
        event.refusedPosts = statistics.refusedPosts();
        event.discardedMessages = statistics.discardedMessages();
        event.stagedBytes = statistics.stagedBytes();
        event.registeredBytes = statistics.registeredBytes();
        for (String protocol : statistics.protocols()) {
            if (!protocol.contains(Meter.RECEIVED)) {
                event.operations += statistics.operations(protocol);
                event.bytes += statistics.bytes(protocol);
            }
        }
        event.commit();
    }
}
