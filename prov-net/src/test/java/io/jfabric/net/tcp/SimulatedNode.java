package io.jfabric.net.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Capability;
import io.jfabric.Completion;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionLevel;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.FailedCompletion;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.ServiceName;
import io.jfabric.Statistics;
import io.jfabric.Threading;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.net.DeviceProvider;
import io.jfabric.net.device.Card;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/** One life of a program in a history: a real endpoint on a simulated process, and all that it has been told. */
final class SimulatedNode implements CompletionHandler {
    static final int LONGEST = 200_000;
    static final long CAP = 256 << 10;
    private static final int RECEIVES = 3;
    private static final MemorySegment BYTES = Arena.global().allocate(LONGEST + History.MAX_MESSAGES);

    static {
        Payload.fill(BYTES, 1);
    }

    final SimulatedProcess process;
    final Address address;
    final Endpoint endpoint;
    long computesUntil;
    long receivesFrom;
    boolean ended;
    boolean killed;
    private final History history;
    private final Domain domain;
    private final AddressVector peers;
    private final CompletionQueue queue;
    private final Memory nativeSource = Memory.wrap(BYTES);
    private final Queue<Memory> inboxes = new ArrayDeque<>();
    private final Map<Long, Memory> posted = new HashMap<>();
    private long receives;

    SimulatedNode(History history, SimulatedWorld world, int host, boolean named) {
        this.history = history;
        InetAddress ip = InetAddress.ofLiteral("192.0.2." + (host + 1));
        process = new SimulatedProcess(world, ip);
        Card card = new TcpCard("simulated", ip, false, _ -> process);
        DeviceProvider provider = new DeviceProvider("simulated") {
            @Override
            protected List<Card> cards(Hints hints, List<String> absent) {
                return List.of(card);
            }
        };
        Hints hints = Hints.rdm()
                .need(Capability.TAGGED)
                .threading(Threading.DOMAIN)
                .set("FI_EFA_AUTH_KEY", "simulated")
                .set("FI_EFA_SOFT_TIMEOUT", "3")
                .set("FI_EFA_SOFT_ENCRYPT", history.encrypts ? "auto" : "off")
                .set("FI_UNEXPECTED_BYTES", Long.toString(CAP));
        domain = provider.open(
                provider.getInfo(named ? hints.source(new ServiceName(ip.getHostAddress(), "7000")) : hints)
                        .getFirst());
        peers = domain.openAddressVector();
        queue = domain.openCompletionQueue(64);
        endpoint = domain.endpoint().bind(peers).bind(queue).enable();
        address = endpoint.address();
        for (int i = 0; i < RECEIVES; i++) {
            inboxes.add(History.INBOXES.get(host * RECEIVES + i));
        }
    }

    boolean runs() {
        return !ended && process.world.now >= Math.max(computesUntil, process.stoppedUntil);
    }

    Peer peer(Address other) {
        return peers.find(other).orElseGet(() -> peers.insert(other));
    }

    /** A message's tag and context are its number, and its bytes start at that offset. */
    boolean trySend(History.Message message, CompletionLevel level, boolean fromArray) {
        Peer peer = peer(message.address);
        if (message.isInject) {
            return endpoint.tryInjectTagged(peer, message.id, nativeSource, message.id, message.size);
        }
        Transfer send =
                new Transfer().peer(peer).tag(message.id).context(message.id).level(level);
        return endpoint.trySendTagged(
                fromArray
                        ? send.add(Memory.wrap(
                                BYTES.asSlice(message.id, message.size).toArray(JAVA_BYTE)))
                        : send.add(nativeSource, message.id, message.size));
    }

    /** Returns a count of the work. */
    int poll() {
        while (process.world.now >= receivesFrom && !inboxes.isEmpty()) {
            posted.put(--receives, inboxes.peek());
            assertThat(endpoint.tryReceiveTagged(
                            new Transfer().ignore(-1).add(inboxes.remove()).context(receives)))
                    .isTrue();
        }
        return endpoint.progress() + queue.poll(this, 64);
    }

    @Override
    public void onCompletion(Completion done) {
        if (done.context() > 0) {
            history.sendEnded(done.context(), true);
            return;
        }
        Memory inbox = posted.remove(done.context());
        assertThat(inbox.segment().asSlice(0, done.byteCount()).mismatch(BYTES.asSlice(done.tag(), done.byteCount())))
                .as("the first wrong byte")
                .isEqualTo(-1);
        inboxes.add(inbox);
        history.received(this, done.tag(), done.byteCount(), -done.context());
    }

    @Override
    public void onError(FailedCompletion failure) {
        assertThat(failure.errno()).as(failure.message()).isNotEqualTo(Errno.EPROTO);
        if (failure.context() < 0) {
            inboxes.add(posted.remove(failure.context()));
        } else if (failure.tag() != 0) {
            history.sendEnded(failure.tag(), false);
        } else {
            history.covered(this, failure.sourceAddress().orElseThrow());
        }
    }

    boolean hasOnlyReceives() {
        Statistics now = endpoint.statistics();
        return now.pendingOperations() == posted.size() && now.unexpectedMessages() == 0 && now.stagedBytes() == 0;
    }

    void end(boolean kill) {
        ended = true;
        killed = kill;
        if (kill) {
            process.kill();
        }
        endpoint.close();
        if (!kill) {
            queue.poll(this, Integer.MAX_VALUE);
        }
        domain.close();
    }
}
