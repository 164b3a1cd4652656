package io.jfabric.net.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Address;
import io.jfabric.CompletionLevel;
import io.jfabric.Memory;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What one seed makes three programs do, and suffer, on a simulated network; and the checks on the outcome. */
final class History {
    static final int MAX_MESSAGES = 2000;
    private static final int HOSTS = 3;
    private static final long SECOND = SimulatedWorld.SECOND;
    static final List<Memory> INBOXES = IntStream.range(0, 3 * HOSTS)
            .mapToObj(i -> i % 3 == 0
                    ? Memory.wrap(new byte[SimulatedNode.LONGEST])
                    : Memory.wrap(Arena.global().allocate(SimulatedNode.LONGEST)))
            .toList();

    static final class Message {
        int id;
        int size;
        boolean isInject;
        SimulatedNode from;
        Address address;

        /** Who had the address at the post. */
        SimulatedNode to;

        boolean ended;
        boolean failed;

        /** Whether an error has covered it, or one of the two has disconnected the other. */
        boolean excused;

        SimulatedNode receiver;
        long receive;
    }

    final boolean encrypts;

    private final Random random;
    private final SimulatedWorld world;
    private final boolean named;
    private final SimulatedNode[] nodes = new SimulatedNode[HOSTS];
    private final List<Message> messages = new ArrayList<>();
    private final List<String> trace = new ArrayList<>();
    private int work;

    History(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
        world = new SimulatedWorld(random);
        named = random.nextBoolean();
        encrypts = seed % 4 != 3;
        world.meanwhile = this::pollAll;
    }

    /** Plays the history, throws if it is wrong, and returns all that has happened. */
    List<String> play() {
        try {
            Arrays.setAll(nodes, host -> new SimulatedNode(this, world, host, named));
            int faultsInAHundred = 1 << random.nextInt(5);
            for (int step = 0; step < 80; step++) {
                if (random.nextInt(100) < faultsInAHundred) {
                    suffer(random.nextInt(HOSTS));
                } else {
                    act(nodes[random.nextInt(HOSTS)]);
                }
            }
            settle();
            check();
        } catch (AssertionError e) {
            throw new AssertionError(e.getMessage() + "\n" + String.join("\n", trace), e);
        } finally {
            Stream.of(nodes).filter(node -> !node.ended).forEach(node -> node.end(false));
        }
        assertThat(world.open).as("sockets that were never closed").isEmpty();
        note("events " + world.eventCount());
        return trace;
    }

    private void note(String what) {
        trace.add(world.now / 1000 + " us: " + what);
    }

    private int hostOf(SimulatedNode node) {
        return Arrays.asList(nodes).indexOf(node);
    }

    private void act(SimulatedNode node) {
        if (random.nextInt(3) > 0) {
            run(random.nextInt(8), (SimulatedWorld.MILLI / 10) << random.nextInt(11));
            return;
        }
        SimulatedNode to = nodes[random.nextInt(HOSTS)];
        for (int left = 1 << random.nextInt(5); left > 0 && node.runs(); left--) {
            send(node, to);
        }
    }

    private void send(SimulatedNode from, SimulatedNode to) {
        Message message = new Message();
        message.id = messages.size() + 1;
        message.size = random.nextInt(
                List.of(9, 4000, 4000, 16_000, SimulatedNode.LONGEST).get(random.nextInt(5)));
        message.isInject = message.size < 16_000 && random.nextBoolean();
        message.from = from;
        message.to = to;
        message.address = to.address;
        messages.add(message);
        CompletionLevel level = List.of(CompletionLevel.values()).get(random.nextInt(4) > 0 ? 0 : random.nextInt(3));
        if (from.trySend(message, level, random.nextBoolean())) {
            note(hostOf(from) + " sends " + message.id + " to " + hostOf(to) + ": " + message.size + " B, "
                    + (message.isInject ? "injected" : level));
        } else {
            messages.removeLast();
        }
    }

    private void suffer(int host) {
        SimulatedNode node = nodes[host];
        long time = random.nextLong(random.nextBoolean() ? SECOND : 14 * SECOND);
        int fault = random.nextInt(9);
        note("fault " + fault + " at " + host + " for " + time / 1000 + " us");
        switch (fault) {
            case 0 -> world.resetOne();
            case 1 -> {
                world.breakFor(time);
                act(node);
                run(8, time / 8);
            }
            case 2 -> {
                node.computesUntil = world.now + time;
            }
            case 3 -> {
                node.process.stoppedUntil = world.now + time;
            }
            case 4 -> {
                node.process.lacksDescriptorsUntil = world.now + time;
            }
            case 5 -> {
                node.receivesFrom = world.now + time;
            }
            case 6 -> disconnect(node, nodes[random.nextInt(HOSTS)]);
            default -> {
                node.end(!node.runs() || random.nextInt(3) == 0);
                nodes[host] = new SimulatedNode(this, world, host, named);
            }
        }
    }

    private void disconnect(SimulatedNode node, SimulatedNode other) {
        if (node.runs()) {
            note("disconnects " + hostOf(other));
            node.endpoint.disconnect(node.peer(other.address));
            covered(node, other.address);
            messages.stream()
                    .filter(message -> message.to == node && message.from.address.equals(other.address))
                    .forEach(message -> message.excused = true);
        }
    }

    private void run(int steps, long nanosEach) {
        for (int step = 0; step < steps; step++) {
            world.advance(nanosEach);
            pollAll();
        }
    }

    private void pollAll() {
        for (SimulatedNode node : nodes) {
            if (node.runs()) {
                work += node.poll();
                assertThat(node.endpoint.statistics().stagedBytes())
                        .as("staged bytes")
                        .isLessThan(32 << 20);
            }
        }
    }

    /** Runs until nothing has moved for longer than any fault or time-out lasts. */
    private void settle() {
        long start = world.now;
        long pause = SimulatedWorld.MILLI;
        for (long busyAt = world.now; world.now - busyAt < 25 * SECOND; ) {
            assertThat(world.now - start)
                    .as("the time for which the network has not come to rest")
                    .isLessThan(2000 * SECOND);
            work = 0;
            run(1, pause);
            busyAt = work > 0 ? world.now : busyAt;
            pause = work > 0 ? SimulatedWorld.MILLI : Math.min(2 * pause, SECOND / 2);
        }
    }

    void sendEnded(long id, boolean well) {
        Message message = messages.get((int) id - 1);
        note("send " + id + (well ? " has succeeded" : " has failed"));
        assertThat(message.ended).as("send %d had ended before", id).isFalse();
        message.ended = true;
        message.failed = !well;
    }

    void received(SimulatedNode node, long id, long size, long receive) {
        Message message = messages.get((int) id - 1);
        note("message " + id + " has arrived");
        assertThat(message.receiver).as("an earlier receiver of message %d", id).isNull();
        assertThat(size).isEqualTo(message.size);
        assertThat(node.address.equals(message.address))
                .as("message %d went to its address", id)
                .isTrue();
        message.receiver = node;
        message.receive = receive;
    }

    void covered(SimulatedNode from, Address to) {
        note("an error covers the sends of " + hostOf(from));
        messages.stream()
                .filter(message -> message.from == from && message.address.equals(to))
                .forEach(message -> message.excused = true);
    }

    private void check() {
        for (SimulatedNode node : nodes) {
            assertThat(node.hasOnlyReceives())
                    .as(() -> "all has ended at " + node.endpoint.dump())
                    .isTrue();
        }
        Map<List<SimulatedNode>, Long> lastReceive = new HashMap<>();
        for (Message message : messages) {
            assertThat(message.ended || message.isInject || message.from.killed)
                    .as("send %d has ended", message.id)
                    .isTrue();
            if (message.failed || message.from.killed) {
                continue;
            }
            if (message.receiver == null) {
                assertThat(message.excused || message.to.ended)
                        .as("the loss of message %d has been reported", message.id)
                        .isTrue();
            } else if (!message.excused) {
                Long before = lastReceive.put(List.of(message.from, message.receiver), message.receive);
                assertThat(before == null || before < message.receive)
                        .as("message %d is in order", message.id)
                        .isTrue();
            }
        }
    }
}
