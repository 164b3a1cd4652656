package io.jfabric.spark.transfer;

import io.jfabric.Address;
import io.jfabric.runtime.Request;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Decides which requests a server answers, since each reply holds a buffer until its client has taken it. Clients take
 * turns, and none has more than a few buffers. If paused clients have all the buffers between them, their replies are
 * taken back and their requests refused, which leaves those to Spark's own fetch. Any thread may call this.
 */
final class ReplyScheduler {
    static final int MAX_REPLIES = (48 << 20) / BlockRequest.MAX_LENGTH;
    static final int MAX_OF_ONE_CLIENT = 4;

    private static final long PATIENCE_NANOS = 500_000_000;
    private static final Executor LATER =
            CompletableFuture.delayedExecutor(PATIENCE_NANOS, TimeUnit.NANOSECONDS, Thread::startVirtualThread);

    private static final class Client {
        final Queue<BlockRequest> waiting = new ArrayDeque<>();
        int replies;
    }

    private record Sending(Request send, long since) {}

    private final Consumer<BlockRequest> start;
    private final Consumer<BlockRequest> refuse;
    private final Map<Address, Client> clients = new HashMap<>();

    /** The clients that have a request waiting, and may have another reply. */
    private final SequencedSet<Client> turns = new LinkedHashSet<>();

    private final IdentityHashMap<BlockRequest, Sending> onTheirWay = new IdentityHashMap<>();
    private int replies;
    private boolean reclaims;

    /** Takes what starts a reply without waiting, after which {@link #ended} must follow; and what sends a refusal. */
    ReplyScheduler(Consumer<BlockRequest> start, Consumer<BlockRequest> refuse) {
        this.start = start;
        this.refuse = refuse;
    }

    synchronized void add(BlockRequest request) {
        Client client = clients.computeIfAbsent(request.replyTo(), _ -> new Client());
        client.waiting.add(request);
        offerTurn(client);
        startReplies();
    }

    /** Takes the send of a reply that has been started. */
    synchronized void sending(BlockRequest request, Request send) {
        onTheirWay.put(request, new Sending(send, System.nanoTime()));
    }

    synchronized void ended(BlockRequest request) {
        onTheirWay.remove(request);
        replies--;
        clients.computeIfPresent(request.replyTo(), (_, client) -> {
            client.replies--;
            offerTurn(client);
            return client.replies == 0 && client.waiting.isEmpty() ? null : client;
        });
        startReplies();
    }

    private void offerTurn(Client client) {
        if (client.replies < MAX_OF_ONE_CLIENT && !client.waiting.isEmpty()) {
            turns.add(client);
        }
    }

    private void startReplies() {
        while (replies < MAX_REPLIES && !turns.isEmpty()) {
            Client client = turns.removeFirst();
            BlockRequest request = client.waiting.remove();
            client.replies++;
            replies++;
            offerTurn(client);
            start.accept(request);
        }
        if (!turns.isEmpty() && !reclaims) {
            reclaims = true;
            LATER.execute(this::reclaim);
        }
    }

    /** Cancels outside the monitor, since that waits for the endpoint's thread. */
    private void reclaim() {
        Map<Request, BlockRequest> stalled = new LinkedHashMap<>();
        List<BlockRequest> refused = new ArrayList<>();
        synchronized (this) {
            long now = System.nanoTime();
            boolean isShort = !turns.isEmpty();
            onTheirWay.forEach((request, sending) -> {
                Client client = clients.get(request.replyTo());
                if (client != null && isShort && now - sending.since > PATIENCE_NANOS) {
                    stalled.put(sending.send, request);
                    refused.addAll(client.waiting);
                    client.waiting.clear();
                    turns.remove(client);
                }
            });
            reclaims = false;
            startReplies();
        }
        refused.forEach(refuse);
        stalled.forEach((send, request) -> {
            if (send.cancelSend()) {
                refuse.accept(request);
            }
        });
    }
}
