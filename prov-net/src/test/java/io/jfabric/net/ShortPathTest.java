package io.jfabric.net;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.CompletionHandler;
import io.jfabric.CompletionLevel;
import io.jfabric.Counted;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteRegion;
import io.jfabric.Threading;
import io.jfabric.Transfer;
import io.jfabric.TransferFlag;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * Plays one seeded script twice, and compares all that the program sees. The short forms, with a poll that finds the
 * messages itself, take the short path wherever they can. Transfers of two buffers, with progress made before the
 * poll, never do.
 */
class ShortPathTest {
    private static final int SLOT = 320;
    private static final int STEPS = 120;
    private static final long MARKER = -1;
    private static final int[] SIZES = {0, 1, 8, 8, 8, 16, 40, 41, 256, 300};

    enum Way {
        SHORT,
        GENERAL
    }

    /** What a program sees. */
    record Seen(List<String> received, List<Outcome> started, List<Long> counts, String bytes) {}

    @Property(seed = "1", tries = 48)
    void theShortAndTheGeneralPathGiveTheSameEntries(
            @ForAll long seed, @ForAll boolean shm, @ForAll Threading threading, @ForAll boolean arrays) {
        Hints hints = (shm ? Hints.rdm().provider("shm") : Net.TCP).threading(threading);
        Seen expected = play(Way.GENERAL, hints, seed, arrays);
        assertThat(expected.received()).isNotEmpty();
        assertThat(play(Way.SHORT, hints, seed, arrays)).isEqualTo(expected);
    }

    private static Seen play(Way way, Hints hints, long seed, boolean arrays) {
        try (Testbed testbed = new Testbed()) {
            return new Play(testbed, way, hints, seed, arrays).run();
        }
    }

    private static final class Play {
        private final Testbed testbed;
        private final Way way;
        private final Random random;
        private final Node sender;
        private final Node receiver;
        private final Memory source;
        private final Memory targets;
        private final RemoteRegion region;
        private final List<Outcome> received = new ArrayList<>();
        private final CompletionHandler handler = Outcome.recorder(this::take);
        private int markers;

        Play(Testbed testbed, Way way, Hints hints, long seed, boolean arrays) {
            this.testbed = testbed;
            this.way = way;
            random = new Random(seed);
            sender = testbed.open(hints, Node.Setup.counting(Counted.SEND, Counted.READ, Counted.WRITE));
            receiver = testbed.open(hints, Node.Setup.counting(Counted.RECEIVE));
            source = Payload.fill(arrays ? Memory.wrap(new byte[2 * SLOT]) : sender.allocate(2 * SLOT), seed);
            targets = arrays ? Memory.wrap(new byte[2 * STEPS * SLOT]) : receiver.allocate(2 * STEPS * SLOT);
            region = receiver.share(random.nextBoolean() ? MemoryKind.ALLOCATED : MemoryKind.NATIVE, 2 * SLOT);
            receiver.peer(sender);
            receiver.setPaused(true);
        }

        Seen run() {
            for (int step = 0; step < STEPS; step++) {
                int size = SIZES[random.nextInt(SIZES.length)];
                switch (random.nextInt(8)) {
                    case 0, 1, 2 -> receive(step, size);
                    case 3, 4, 5 -> send(step, size);
                    case 6 -> access(step, size);
                    default -> catchUp();
                }
            }
            catchUp();
            drive(() -> sender.endpoint().statistics().pendingOperations() == 0);
            testbed.settle();
            return new Seen(
                    received.stream()
                            .map(outcome ->
                                    outcome.toString().replace(sender.address().toString(), "sender"))
                            .toList(),
                    sender.unread().stream()
                            .sorted(Comparator.comparingLong(Outcome::context))
                            .toList(),
                    List.of(
                            receiver.counter().value(),
                            receiver.counter().errors(),
                            sender.counter().value()),
                    HexFormat.of().formatHex(targets.segment().toArray(JAVA_BYTE)));
        }

        /** Some handlers post, and some throw. */
        private void take(Outcome outcome) {
            received.add(outcome);
            markers += outcome.context() == MARKER ? 1 : 0;
            if (outcome.context() % 5 == 0) {
                assertThat(receiver.endpoint().tryReceiveTagged(STEPS, Memory.NONE, 0, 0, 1))
                        .isTrue();
            }
            if (outcome.context() % 7 == 0) {
                throw new ArithmeticException();
            }
        }

        private void drive(BooleanSupplier condition) {
            testbed.driveUntil("the receiver", () -> {
                try {
                    if (way != Way.SHORT) {
                        receiver.endpoint().progress();
                    }
                    receiver.queue().poll(handler, 3);
                } catch (ArithmeticException thrownByTheHandler) {
                    return false;
                }
                return condition.getAsBoolean();
            });
        }

        /** Waits until the receiver has seen all that was sent, so that its next post meets the same state in each play. */
        private void catchUp() {
            int wanted = markers + 1;
            receiver.post(e -> e.tryReceiveTagged(MARKER, Memory.NONE, 0, 0, MARKER));
            sender.post(e -> e.tryInjectTagged(sender.peer(receiver), MARKER, Memory.NONE, 0, 0));
            drive(() -> markers == wanted);
        }

        private static Transfer halves(Memory memory, long at, int size, long context) {
            return new Transfer()
                    .context(context)
                    .add(memory, at, size / 2)
                    .add(memory, at + size / 2, size - size / 2);
        }

        private void receive(int step, int size) {
            long tag = random.nextLong(-1, 2);
            long at = (long) step * SLOT;
            Peer from = random.nextBoolean() ? receiver.peer(sender) : null;
            Transfer transfer = halves(targets, at, size, step).peer(from).tag(tag);
            receiver.post(e -> {
                if (way != Way.SHORT) {
                    return tag < 0 ? e.tryReceive(transfer) : e.tryReceiveTagged(transfer);
                }
                if (from == null) {
                    return tag < 0
                            ? e.tryReceive(targets, at, size, step)
                            : e.tryReceiveTagged(tag, targets, at, size, step);
                }
                return tag < 0
                        ? e.tryReceive(from, targets, at, size, step)
                        : e.tryReceiveTagged(from, tag, targets, at, size, step);
            });
        }

        private void send(int step, int size) {
            long tag = random.nextLong(-1, 2);
            boolean injects = random.nextBoolean();
            boolean hasData = random.nextInt(4) == 0;
            Peer to = sender.peer(receiver);
            Transfer transfer = way == Way.SHORT
                    ? new Transfer().context(step).add(source, step, size)
                    : halves(source, step, size, step);
            transfer.peer(to).tag(tag);
            if (hasData) {
                transfer.data(step);
            }
            sender.post(e -> {
                if (way == Way.SHORT && !hasData) {
                    if (injects) {
                        return tag < 0
                                ? e.tryInject(to, source, step, size)
                                : e.tryInjectTagged(to, tag, source, step, size);
                    }
                    return tag < 0
                            ? e.trySend(to, source, step, size, step)
                            : e.trySendTagged(to, tag, source, step, size, step);
                }
                if (injects) {
                    return tag < 0 ? e.tryInject(transfer) : e.tryInjectTagged(transfer);
                }
                return tag < 0 ? e.trySend(transfer) : e.trySendTagged(transfer);
            });
        }

        /** Writes, and reads the bytes back. */
        private void access(int step, int size) {
            catchUp();
            Peer to = sender.peer(receiver);
            long back = (long) (STEPS + step) * SLOT;
            Transfer write = halves(source, step, size, step).peer(to).addRemote(region, step, size);
            Transfer read = halves(targets, back, size, STEPS + step).peer(to).addRemote(region, step, size);
            if (random.nextBoolean()) {
                sender.post(e -> way == Way.SHORT
                        ? e.tryInjectWrite(to, region, step, source, step, size)
                        : e.tryInjectWrite(write));
            } else {
                sender.post(e ->
                        way == Way.SHORT ? e.tryWrite(to, region, step, source, step, size, step) : e.tryWrite(write));
            }
            sender.post(e -> e.tryWrite(new Transfer()
                    .context(MARKER)
                    .peer(to)
                    .addRemote(region, 0, 0)
                    .level(CompletionLevel.DELIVERY)
                    .with(TransferFlag.FENCE)));
            drive(() -> sender.endpoint().statistics().pendingOperations() == 0);
            sender.post(e -> way == Way.SHORT
                    ? e.tryRead(to, region, step, targets, back, size, STEPS + step)
                    : e.tryRead(read));
            drive(() -> sender.endpoint().statistics().pendingOperations() == 0);
        }
    }
}
