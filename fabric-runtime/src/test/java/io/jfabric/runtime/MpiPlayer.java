package io.jfabric.runtime;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.runtime.MpiScript.Access;
import io.jfabric.runtime.MpiScript.Kind;
import io.jfabric.runtime.MpiScript.Mode;
import io.jfabric.runtime.MpiScript.Step;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plays one rank's lines of some {@link MpiScript}s, as {@code player.c} does under MPI. Its buffers are of several kinds. */
@SuppressWarnings({"EnumOrdinal", "MustBeClosedChecker"}) // as in the scripts, whose ends close the arenas
final class MpiPlayer {
    private static final List<Reducer> REDUCERS = Stream.<Reducer>concat(
                    Stream.of(Reduction.values()).limit(7),
                    Stream.of(
                            Reducer.MIN_WITH_LOCATION,
                            Reducer.MAX_WITH_LOCATION,
                            Reducer.ofLongs((earlier, later) -> earlier != 0 ? earlier : later)))
            .toList();
    private static final List<AtomicOperator> OPERATORS = List.of(
            AtomicOperator.SUM,
            AtomicOperator.PRODUCT,
            AtomicOperator.MIN,
            AtomicOperator.MAX,
            AtomicOperator.BITWISE_AND,
            AtomicOperator.BITWISE_OR,
            AtomicOperator.BITWISE_XOR);

    private final List<String> seen = new ArrayList<>();
    private final Communicator world;
    private final Map<Integer, Values> buffers = new TreeMap<>();
    private final Map<Integer, Communicator> communicators = new HashMap<>();
    private final Map<Integer, Graph> graphs = new HashMap<>();
    private final Map<Integer, Runnable> waits = new HashMap<>();
    private Arena confined = Arena.ofConfined();
    private PrimitiveIterator.OfInt numbers;
    private Window window;
    private Values windowsBuffer;

    private MpiPlayer(Communicator world) {
        this.world = world;
    }

    static List<String> play(Job job, List<String> lines) {
        MpiPlayer player = new MpiPlayer(job.world());
        String own = job.rank() + " ";
        lines.stream().filter(line -> line.startsWith(own)).forEach(player::play);
        player.confined.close();
        return player.seen;
    }

    /** Takes a file of scripts and the prefix of the outputs. With a rank and a size, it plays each of several files in a job of its own. */
    public static void main(String[] arguments) throws IOException {
        if (arguments.length == 2) {
            try (Job job = Job.join()) {
                Files.write(Path.of(arguments[1] + job.rank()), play(job, Files.readAllLines(Path.of(arguments[0]))));
            }
            return;
        }
        for (String file : List.of(arguments).subList(2, arguments.length)) {
            String outcome = "no error";
            try (Job job = Job.builder()
                    .directory(Path.of(file + ".job"), Integer.parseInt(arguments[0]), Integer.parseInt(arguments[1]))
                    .join()) {
                var _ = play(job, Files.readAllLines(Path.of(file)));
            } catch (FabricException e) {
                outcome = e.getMessage();
            }
            Files.writeString(Path.of(file + "." + arguments[0]), outcome);
        }
    }

    private int next() {
        return numbers.nextInt();
    }

    private int[] nextList() {
        return IntStream.range(0, next()).map(_ -> next()).toArray();
    }

    private Communicator nextCommunicator() {
        return communicators.getOrDefault(next(), world);
    }

    private Values nextView() {
        return buffers.get(next()).strided(next(), next(), next(), next());
    }

    private void play(String line) {
        numbers = Stream.of(line.split(" ", -1))
                .skip(1)
                .mapToInt(Integer::parseInt)
                .iterator();
        Step step = Step.values()[next()];
        switch (step) {
            case BUFFER -> fill(next(), MpiScript.TYPES.get(next()), next(), next());
            case FORGET -> {
                Values buffer = buffers.get(next());
                buffer.memory()
                        .segment()
                        .asSlice((long) next() * buffer.type().byteSize())
                        .fill((byte) 0);
            }
            case END -> end();
            case SEND -> send(Mode.values()[next()], nextCommunicator(), next(), nextView(), next(), next());
            case RECEIVE -> receive(Mode.values()[next()], nextCommunicator(), next(), nextView(), next(), next());
            case SEND_RECEIVE -> {
                Communicator ranks = nextCommunicator();
                Values outgoing = nextView();
                Values incoming = nextView();
                Status status = new Status();
                ranks.sendReceive(outgoing, next(), next(), incoming, next(), next(), status);
                report(status);
            }
            case WAIT -> waits.remove(next()).run();
            case COLLECTIVE -> collective(Kind.values()[next()], next(), next());
            case WINDOW -> openWindow(nextCommunicator(), next());
            case ACCESS ->
                access(Access.values()[next()], next(), next(), OPERATORS.get(next()), nextView(), nextView());
            default -> make(step, next(), nextCommunicator(), nextList(), nextList());
        }
    }

    private void fill(int slot, Datatype type, int count, int seed) {
        long byteSize = (long) count * type.byteSize();
        MemorySegment bytes = switch (seed % 3) {
            case 0 -> MemorySegment.ofArray(new long[count + 1]).asSlice(0, byteSize);
            case 1 -> Arena.ofAuto().allocate(byteSize, Long.BYTES);
            default -> confined.allocate(byteSize, Long.BYTES);
        };
        long state = seed;
        for (int i = 0; i < count; i++) {
            state = state * 6364136223846793005L + 1442695040888963407L;
            int value = (int) (state >>> 33) % 19 - 9;
            switch (type) {
                case INT8 -> bytes.set(JAVA_BYTE, i, (byte) value);
                case INT32 -> bytes.setAtIndex(JAVA_INT, i, value);
                case INT64 -> bytes.setAtIndex(JAVA_LONG, i, value);
                case FLOAT -> bytes.setAtIndex(JAVA_FLOAT, i, value);
                default -> bytes.setAtIndex(JAVA_DOUBLE, i, value);
            }
        }
        buffers.put(slot, Values.of(Memory.wrap(bytes), type));
    }

    private void end() {
        buffers.forEach((slot, buffer) -> seen.add("buffer " + slot + " has "
                + Arrays.hashCode(buffer.memory().segment().toArray(JAVA_BYTE))));
        buffers.clear();
        communicators.values().forEach(Communicator::close);
        communicators.clear();
        confined.close();
        confined = Arena.ofConfined();
        seen.add("end of script " + next());
    }

    private void report(Status status) {
        seen.add(status.source() == Communicator.NO_RANK ? "nothing" : status.toString());
    }

    private static PendingRequest persistent(Supplier<PendingRequest> call) {
        PersistentRequest request = PersistentRequest.of(call);
        request.start();
        return request;
    }

    private void keep(int slot, Runnable wait) {
        if (slot < 0) {
            wait.run();
        } else {
            waits.put(slot, wait);
        }
    }

    private void send(Mode mode, Communicator ranks, int slot, Values data, int to, int tag) {
        if (slot < 0 && mode == Mode.PLAIN) {
            ranks.send(data, to, tag);
        } else if (slot < 0 && mode == Mode.SYNCHRONOUS) {
            ranks.sendSynchronous(data, to, tag);
        } else {
            keep(
                    slot,
                    (switch (mode) {
                                case SYNCHRONOUS -> ranks.startSendSynchronous(data, to, tag);
                                case PERSISTENT -> persistent(() -> ranks.startSend(data, to, tag));
                                default -> ranks.startSend(data, to, tag);
                            })::await);
        }
    }

    private void receive(Mode mode, Communicator ranks, int slot, Values data, int from, int tag) {
        Status status = new Status();
        Message message = mode == Mode.MATCHED ? ranks.probeMatched(from, tag) : null;
        if (message != null) {
            report(message.status());
        } else if (mode == Mode.PROBED) {
            ranks.probe(from, tag, status);
            report(status);
        }
        if (slot < 0 && message != null) {
            assertThat(message.receive(data)).isEqualTo(message.status().count(data.type()));
            report(message.status());
        } else if (slot < 0 && mode != Mode.PERSISTENT) {
            ranks.receive(data, from, tag, status);
            report(status);
        } else {
            PendingRequest request = message != null
                    ? message.startReceive(data)
                    : mode == Mode.PERSISTENT
                            ? persistent(() -> ranks.startReceive(data, from, tag))
                            : ranks.startReceive(data, from, tag);
            keep(slot, () -> report(request.await()));
        }
    }

    private void make(Step step, int slot, Communicator parent, int[] one, int[] other) {
        Communicator made;
        if (step == Step.SPLIT) {
            made = parent.split(one[0] < 0 ? Communicator.UNDEFINED : one[0], one[1]);
        } else if (step == Step.CREATE) {
            made = parent.create(
                    parent.group().include(one).union(parent.group().exclude(other)));
        } else {
            graphs.put(
                    slot,
                    step == Step.GRAPH
                            ? parent.graph(one, other)
                            : parent.grid(one, new boolean[] {other[0] == 1, other[1] == 1})
                                    .neighbours());
            made = graphs.get(slot).communicator();
        }
        communicators.put(slot, made);
        seen.add("rank " + Math.max(-1, made.rank()) + " of " + made.size());
    }

    private void collective(Kind kind, int communicator, int slot) {
        Communicator all = communicators.getOrDefault(communicator, world);
        Graph graph = graphs.get(communicator);
        Reducer how = REDUCERS.get(next());
        int root = next();
        var _ = next(); // the views show that a call is in place
        Values from = nextView();
        Values to = nextView();
        Parts sources = Parts.of(from, nextList(), nextList());
        Parts targets = Parts.of(to, nextList(), nextList());
        switch (kind) {
            case BARRIER -> call(slot, all::barrier, all::startBarrier);
            case BROADCAST -> call(slot, () -> all.broadcast(to, root), () -> all.startBroadcast(to, root));
            case REDUCE ->
                call(slot, () -> all.reduce(from, to, how, root), () -> all.startReduce(from, to, how, root));
            case ALLREDUCE -> call(slot, () -> all.allreduce(from, to, how), () -> all.startAllreduce(from, to, how));
            case SCAN -> call(slot, () -> all.scan(from, to, how), () -> all.startScan(from, to, how));
            case EXSCAN ->
                call(slot, () -> all.exclusiveScan(from, to, how), () -> all.startExclusiveScan(from, to, how));
            case REDUCE_SCATTER ->
                call(slot, () -> all.reduceScatter(from, to, how), () -> all.startReduceScatter(from, to, how));
            case REDUCE_SCATTERV ->
                call(slot, () -> all.reduceScatterv(sources, to, how), () -> all.startReduceScatterv(sources, to, how));
            case GATHER -> call(slot, () -> all.gather(from, to, root), () -> all.startGather(from, to, root));
            case GATHERV ->
                call(slot, () -> all.gatherv(from, targets, root), () -> all.startGatherv(from, targets, root));
            case SCATTER -> call(slot, () -> all.scatter(from, to, root), () -> all.startScatter(from, to, root));
            case SCATTERV ->
                call(slot, () -> all.scatterv(sources, to, root), () -> all.startScatterv(sources, to, root));
            case ALLGATHER -> call(slot, () -> all.allgather(from, to), () -> all.startAllgather(from, to));
            case ALLGATHERV ->
                call(slot, () -> all.allgatherv(from, targets), () -> all.startAllgatherv(from, targets));
            case ALL_TO_ALL -> call(slot, () -> all.allToAll(from, to), () -> all.startAllToAll(from, to));
            case ALL_TO_ALLV ->
                call(slot, () -> all.allToAllv(sources, targets), () -> all.startAllToAllv(sources, targets));
            case NEAR_ALLGATHER -> call(slot, () -> graph.allgather(from, to), () -> graph.startAllgather(from, to));
            case NEAR_ALLGATHERV ->
                call(slot, () -> graph.allgatherv(from, targets), () -> graph.startAllgatherv(from, targets));
            case NEAR_ALL_TO_ALL -> call(slot, () -> graph.allToAll(from, to), () -> graph.startAllToAll(from, to));
            case NEAR_ALL_TO_ALLV ->
                call(slot, () -> graph.allToAllv(sources, targets), () -> graph.startAllToAllv(sources, targets));
        }
    }

    private void call(int slot, Runnable blocking, Supplier<PendingRequest> starting) {
        if (slot < 0) {
            blocking.run();
        } else {
            waits.put(slot, starting.get()::await);
        }
    }

    /** The buffer's length chooses the kind of window. One with memory of its own starts and ends as a copy of the buffer. */
    private void openWindow(Communicator ranks, int slot) {
        windowsBuffer = buffers.get(slot);
        long count = windowsBuffer.count();
        boolean isOneHost;
        try (Communicator near = ranks.splitByHost()) {
            isOneHost = near.size() == ranks.size();
        }
        window = count % 3 == 0 && isOneHost
                ? ranks.allocateSharedWindow(count, windowsBuffer.type())
                : count % 3 == 1
                        ? ranks.allocateWindow(count, windowsBuffer.type())
                        : ranks.createWindow(Values.of(
                                Memory.wrap(MemorySegment.ofArray(new long[(int) count + 1])
                                        .asSlice(0, windowsBuffer.byteSize())),
                                windowsBuffer.type()));
        window.values().unpack(windowsBuffer.memory(), 0);
        window.fence();
    }

    private void access(Access call, int rank, int index, AtomicOperator operator, Values values, Values results) {
        MemorySegment words = values.memory().segment().asSlice(values.byteOffset());
        MemorySegment result = results.memory().segment().asSlice(results.byteOffset());
        switch (call) {
            case FENCE -> window.fence();
            case LOCK -> window.lock(rank);
            case LOCK_SHARED -> window.lockShared(rank);
            case UNLOCK -> window.unlock(rank);
            case FREE -> {
                window.fence();
                window.values().pack(windowsBuffer.memory(), 0);
                window.close();
            }
            case PUT -> window.put(values, rank, index);
            case GET -> window.get(values, rank, index);
            case ACCUMULATE -> window.accumulate(values, operator, rank, index);
            case GET_ACCUMULATE -> window.getAndAccumulate(values, results, operator, rank, index);
            case FETCH ->
                result.set(JAVA_LONG, 0, window.fetchAndApply(words.get(JAVA_LONG, 0), operator, rank, index));
            case SWAP ->
                result.set(
                        JAVA_LONG,
                        0,
                        window.compareAndSwap(words.getAtIndex(JAVA_LONG, 1), words.get(JAVA_LONG, 0), rank, index));
        }
    }
}
