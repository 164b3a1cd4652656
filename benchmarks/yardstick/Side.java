import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.charset.StandardCharsets;

/** One side of a timed pair in Java. It has the arguments, the turns and the work of {@code side.h}. */
abstract class Side {
    enum Test {
        lat,
        stream,
        write,
        read,
        fadd,
        wake
    }

    private static final long PAUSE_NANOS = 300_000;
    private static final BufferedReader INPUT =
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));

    final boolean initiator;
    final boolean network;
    final Test test;
    final long size;
    final long room;
    final int window;
    final int buffers;
    final String memory;
    long outstanding;
    private int next;

    Side(String[] args) {
        initiator = args[0].equals("initiator");
        network = args[1].equals("tcp");
        test = Test.valueOf(args[2]);
        size = Long.parseLong(args[3]);
        window = Integer.parseInt(args[4]);
        buffers = Integer.parseInt(args[5]);
        memory = args[6];
        room = (size + 4095) & -4096;
    }

    /** The buffers, of {@code room * buffers} bytes each. */
    abstract MemorySegment out();

    abstract MemorySegment in();

    abstract void postSend(long offset);

    abstract void postReceive(long offset);

    abstract void sendNote();

    abstract void receiveNote();

    abstract void postAccess();

    abstract void progress();

    abstract void sleepForProgress() throws InterruptedException;

    static String exchange(String own) throws IOException {
        System.out.println(own);
        return INPUT.readLine();
    }

    final void serve() throws Throwable {
        out().fill((byte) 1);
        pin(initiator ? 0 : 1);
        for (String line; (line = INPUT.readLine()) != null; ) {
            takeTurn(Long.parseLong(line));
        }
    }

    private void takeTurn(long count) throws IOException, InterruptedException {
        boolean receives =
                test == Test.lat || test == Test.wake || (test == Test.read || test == Test.fadd) == initiator;
        if (buffers == 1 && receives) {
            in().set(JAVA_BYTE, 0, (byte) 0);
            in().set(JAVA_BYTE, size - 1, (byte) 0);
        }
        meet();
        run((count / window + 7) / 8 * window);
        long nanos = run(count);
        meet();
        if (receives && !arrived()) {
            throw new IllegalStateException("the bytes did not arrive");
        }
        System.out.println(nanos);
        if (!initiator) {
            while (!INPUT.ready()) {
                progress();
            }
            INPUT.readLine();
            System.out.println(0);
        }
    }

    private boolean arrived() {
        return test == Test.fadd
                ? in().asSlice(0, 8).mismatch(MemorySegment.ofArray(new long[1])) >= 0
                : in().get(JAVA_BYTE, 0) == 1 && in().get(JAVA_BYTE, size - 1) == 1;
    }

    private long run(long count) throws InterruptedException {
        if (test == Test.wake) {
            return wake(count);
        }
        long start = System.nanoTime();
        switch (test) {
            case lat -> pingPong(count);
            case stream -> stream(count);
            default -> accesses(count);
        }
        return System.nanoTime() - start;
    }

    private void drain() {
        while (outstanding > 0) {
            progress();
        }
    }

    private void meet() {
        receiveNote();
        if (initiator) {
            sendNote();
        }
        drain();
        if (!initiator) {
            sendNote();
        }
    }

    private void pingPong(long count) {
        for (long i = 0; i < count; i++) {
            postReceive(0);
            if (initiator) {
                postSend(0);
            }
            drain();
            if (!initiator) {
                postSend(0);
            }
        }
        drain();
    }

    private void stream(long count) {
        for (long i = 0; i < count; i += window) {
            for (int j = 0; j < window; j++) {
                if (initiator) {
                    postSend(next * room);
                } else {
                    postReceive(next * room);
                }
                next = next + 1 == buffers ? 0 : next + 1;
            }
            drain();
            if (initiator) {
                receiveNote();
            } else {
                sendNote();
            }
            drain();
        }
    }

    private void accesses(long count) {
        for (long i = 0; initiator && i < count; i += window) {
            for (int j = 0; j < window; j++) {
                postAccess();
            }
            drain();
        }
        meet();
    }

    private long wake(long count) throws InterruptedException {
        long total = 0;
        for (long i = 0; i < count; i++) {
            postReceive(0);
            if (initiator) {
                long start = System.nanoTime() + PAUSE_NANOS;
                while (System.nanoTime() < start) {}
                postSend(0);
                drain();
                total += System.nanoTime() - start;
            } else {
                while (outstanding > 0) {
                    sleepForProgress();
                }
                postSend(0);
            }
        }
        return total;
    }

    /** Pins this thread alone, as the C sides do. */
    private static void pin(int core) throws Throwable {
        Linker linker = Linker.nativeLinker();
        MethodHandle call = linker.downcallHandle(
                linker.defaultLookup().findOrThrow("sched_setaffinity"),
                FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, ADDRESS));
        if ((int) call.invokeExact(0, 8L, Arena.global().allocateFrom(JAVA_LONG, 1L << core)) != 0) {
            throw new IllegalStateException("two cores are needed");
        }
    }
}
