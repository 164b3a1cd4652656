package io.jfabric.core.endpoint;

import io.jfabric.Statistics;
import io.jfabric.core.completion.EntryRing;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.PeerTable;
import io.jfabric.core.operation.PeerTrafficEvent;
import io.jfabric.management.EndpointMXBean;
import io.jfabric.management.OperationStatus;
import io.jfabric.management.PeerStatus;
import io.jfabric.os.monitor.Monitor;
import io.jfabric.os.monitor.Subject;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongBiFunction;
import java.util.stream.Collectors;

/** An endpoint as JMX and the flight recorder see it. A {@code DOMAIN} endpoint has no lock, so this only glances. */
final class EndpointBean implements EndpointMXBean, Subject {
    private final RdmEndpoint endpoint;
    private final EndpointSetup setup;
    private final PeerTable peers;
    private final PendingReport pending;

    EndpointBean(RdmEndpoint endpoint, EndpointSetup setup, PeerTable peers, PendingReport pending) {
        this.endpoint = endpoint;
        this.setup = setup;
        this.peers = peers;
        this.pending = pending;
    }

    @Override
    public String type() {
        return "Endpoint";
    }

    @Override
    public void tick() {
        pending.tick();
    }

    @Override
    public List<Class<?>> periodicEvents() {
        return List.of(StatisticsEvent.class, PeerTrafficEvent.class);
    }

    @Override
    public void record(Class<?> event) {
        if (event == StatisticsEvent.class) {
            StatisticsEvent.record(peers.id, this, statistics());
        } else {
            Monitor.glance(peers::all).forEach(DefaultPeerState::recordTraffic);
        }
    }

    private Statistics statistics() {
        return Monitor.glance(endpoint::readStatistics);
    }

    @Override
    public String getAddress() {
        return endpoint.address().toString();
    }

    @Override
    public String getProvider() {
        return setup.info().providerName();
    }

    @Override
    public long getPendingOperations() {
        return statistics().pendingOperations();
    }

    @Override
    public long getUnexpectedMessages() {
        return statistics().unexpectedMessages();
    }

    @Override
    public long getArrivingMessages() {
        return statistics().arrivingMessages();
    }

    @Override
    public long getDiscardedMessages() {
        return statistics().discardedMessages();
    }

    @Override
    public long getRefusedPosts() {
        return statistics().refusedPosts();
    }

    @Override
    public long getStagedBytes() {
        return statistics().stagedBytes();
    }

    @Override
    public long getRegisteredBytes() {
        return statistics().registeredBytes();
    }

    @Override
    public long getUnreadCompletions() {
        EntryRing transmit = setup.transmitQueue().entries();
        EntryRing receive = setup.receiveQueue().entries();
        return (long) transmit.size() + (receive == transmit ? 0 : receive.size());
    }

    @Override
    public int getPeerCount() {
        return peers.size();
    }

    @Override
    public Map<String, Long> getProtocolOperations() {
        return byProtocol(Statistics::operations);
    }

    @Override
    public Map<String, Long> getProtocolBytes() {
        return byProtocol(Statistics::bytes);
    }

    private Map<String, Long> byProtocol(ToLongBiFunction<Statistics, String> count) {
        Statistics now = statistics();
        return now.protocols().stream().collect(Collectors.toMap(name -> name, name -> count.applyAsLong(now, name)));
    }

    @Override
    public List<PeerStatus> peers(int limit) {
        return Monitor.glance(peers::all).stream()
                .map(DefaultPeerState::status)
                .sorted(Comparator.comparingInt(PeerStatus::pendingOperations)
                        .thenComparingLong(peer -> peer.bytesSent() + peer.bytesRead())
                        .reversed()
                        .thenComparingInt(PeerStatus::index))
                .limit(limit)
                .toList();
    }

    @Override
    public List<OperationStatus> oldestOperations(int limit) {
        return Monitor.glance(() -> pending.operations(limit));
    }

    @Override
    public List<OperationStatus> oldestUnexpected(int limit) {
        return Monitor.glance(() -> pending.unexpected(limit));
    }
}
