package io.jfabric.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Errno;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Threading;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Plays random sends and receives against a plain reference matcher. */
class MatchingModelTest {
    private static final int SENDERS = 3;
    private static final int[] EDGES = {0, 1, 8, 40, 41, 256, 4096, 4097, 16384, 16385, 40_000, 600_000};

    private record Send(int sender, boolean tagged, long tag, int size, long seed) {}

    private record Receive(int sender, boolean tagged, long tag, long ignore, Transfer buffers, long context) {
        boolean accepts(Send send) {
            return tagged == send.tagged && (sender < 0 || sender == send.sender) && ((tag ^ send.tag) & ~ignore) == 0;
        }
    }

    private final List<Send> unexpected = new ArrayList<>();
    private final List<Receive> posted = new ArrayList<>();
    private final Map<Receive, Send> matches = new LinkedHashMap<>();
    private final List<Node> nodes = new ArrayList<>();
    private Random random;
    private long nextContext;

    @Property(seed = "1", tries = 60)
    void everyReceiveGetsWhatTheReferenceGivesIt(
            @ForAll long seed, @ForAll Threading threading, @ForAll boolean tinyStore, @ForAll boolean noPull) {
        random = new Random(seed);
        Stream.of(unexpected, posted, nodes).forEach(List::clear);
        matches.clear();
        Hints hints = Shm.HINTS
                .threading(threading)
                .set("FI_UNEXPECTED_BYTES", tinyStore ? "0" : "")
                .set("FI_SHM_DISABLE_CMA", String.valueOf(noPull));
        try (Testbed testbed = new Testbed()) {
            IntStream.range(0, SENDERS).forEach(_ -> nodes.add(testbed.open(hints)));
            nodes.forEach(receiver()::peer);
            for (int step = 0; step < 40; step++) {
                if (random.nextBoolean()) {
                    sendBurst(random.nextInt(SENDERS));
                } else {
                    IntStream.rangeClosed(0, random.nextInt(5)).forEach(_ -> receive(random.nextInt(4) > 0, false));
                }
            }
            while (!unexpected.isEmpty()) {
                receive(unexpected.getFirst().tagged, true);
            }
            matches.forEach(this::check);
            testbed.settle();
            nodes.forEach(node -> assertThat(node.unread()).isEmpty());
        }
    }

    /** It sends to itself too. */
    private Node receiver() {
        return nodes.getFirst();
    }

    /** Only one sender's messages have an order, so a burst ends with a marker that shows them all to have arrived. */
    private void sendBurst(int sender) {
        Node node = nodes.get(sender);
        for (int left = 1 + random.nextInt(5); left > 0; left--) {
            boolean tagged = random.nextInt(4) > 0;
            Send send = new Send(sender, tagged, tagged ? randomTag() : 0, randomSize(), nextContext++);
            Transfer transfer = scatter(node, Payload.bytes(send.seed, send.size));
            transfer.peer(node.peer(receiver())).tag(send.tag).data(send.seed).context(send.seed);
            node.post(endpoint -> tagged ? endpoint.trySendTagged(transfer) : endpoint.trySend(transfer));
            posted.stream()
                    .filter(receive -> receive.accepts(send))
                    .findFirst()
                    .ifPresentOrElse(receive -> pair(receive, send), () -> unexpected.add(send));
        }
        Shm.transfer(node, receiver(), -1, 0);
    }

    private void receive(boolean tagged, boolean anything) {
        int sender = anything || random.nextBoolean() ? -1 : random.nextInt(SENDERS);
        long ignore = anything ? Long.MAX_VALUE : random.nextBoolean() ? 0 : randomTag();
        Transfer transfer = scatter(receiver(), new byte[randomSize()]);
        Receive receive = new Receive(sender, tagged, tagged ? randomTag() : 0, ignore, transfer, nextContext++);
        transfer.peer(sender < 0 ? null : receiver().peers().get(sender))
                .tag(receive.tag)
                .ignore(ignore)
                .context(receive.context);
        receiver().post(endpoint -> tagged ? endpoint.tryReceiveTagged(transfer) : endpoint.tryReceive(transfer));
        unexpected.stream()
                .filter(receive::accepts)
                .findFirst()
                .ifPresentOrElse(send -> pair(receive, send), () -> posted.add(receive));
    }

    private void pair(Receive receive, Send send) {
        posted.remove(receive);
        unexpected.remove(send);
        matches.put(receive, send);
    }

    private void check(Receive receive, Send send) {
        Outcome outcome = receiver().next(receive.context);
        int room = (int) receive.buffers.byteCount();
        int placed = Math.min(room, send.size);
        assertThat(outcome.errno()).isEqualTo(placed < send.size ? Errno.ETRUNC : null);
        assertThat(List.of(outcome.data(), outcome.tag(), outcome.byteCount(), outcome.discardedBytes()))
                .containsExactly(send.seed, send.tag, (long) placed, (long) send.size - placed);
        assertThat(outcome.source()).isEqualTo(send.sender);
        assertThat(Arrays.mismatch(gather(receive.buffers), Arrays.copyOf(Payload.bytes(send.seed, placed), room)))
                .isEqualTo(-1);
        assertThat(nodes.get(send.sender).next(send.seed).success().byteCount()).isEqualTo(send.size);
    }

    private long randomTag() {
        return random.nextInt(4) | (long) random.nextInt(2) << 62;
    }

    private int randomSize() {
        int edge = EDGES[random.nextInt(EDGES.length)];
        return random.nextBoolean() ? edge : random.nextInt(edge + 1);
    }

    /** Spreads bytes over buffers of random kinds, each with a zero byte on either side. */
    private Transfer scatter(Node node, byte[] bytes) {
        Transfer transfer = new Transfer();
        int at = 0;
        for (int left = random.nextBoolean() ? 1 : 1 + random.nextInt(8); left > 0; left--) {
            int length = left == 1 ? bytes.length - at : random.nextInt(bytes.length - at + 1);
            Memory memory = switch (random.nextInt(8)) {
                case 0 -> node.domain().allocate(length + 2);
                case 1, 2 -> Memory.wrap(new byte[length + 2]);
                default -> node.allocate(length + 2);
            };
            MemorySegment.copy(bytes, at, memory.segment(), JAVA_BYTE, 1, length);
            transfer.add(memory, 1, length);
            at += length;
        }
        return transfer;
    }

    private static byte[] gather(Transfer transfer) {
        ByteBuffer all = ByteBuffer.allocate((int) transfer.byteCount());
        for (int i = 0; i < transfer.buffers().size(); i++) {
            byte[] guarded = transfer.buffers().get(i).segment().toArray(JAVA_BYTE);
            assertThat(guarded[0] | guarded[guarded.length - 1]).isZero();
            all.put(guarded, 1, guarded.length - 2);
        }
        return all.array();
    }
}
