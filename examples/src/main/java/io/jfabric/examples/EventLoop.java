package io.jfabric.examples;

import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.WaitObject;
import io.jfabric.runtime.Job;
import io.jfabric.runtime.Reduction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/**
 * One thread serves a channel of its own and the fabric, and sleeps while both are idle. Numbers come slowly through a
 * pipe, which stands for a socket. Each rank forwards its numbers to the next rank, and adds up those that it gets.
 */
public final class EventLoop {
    private static final int NUMBERS = 100;
    private static final long TAG = 1;

    private final Job job;
    private final long[] heard = new long[NUMBERS];
    private int received;
    private int forwarded;

    private EventLoop(Job job) {
        this.job = job;
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        try (Job job = Job.join()) {
            Pipe pipe = Pipe.open();
            Thread.ofPlatform().daemon().start(() -> produce(pipe.sink()));
            long sum = new EventLoop(job).run(pipe.source());
            if (sum != NUMBERS * (NUMBERS + 1) / 2) {
                throw new IllegalStateException(job + " has a sum of " + sum);
            }

            long loops = job.world().allreduce(1, Reduction.SUM);
            if (job.rank() == 0) {
                IO.println("eventloop: " + loops + " ranks have forwarded " + NUMBERS + " numbers each");
            }
        }
    }

    private static void produce(Pipe.SinkChannel sink) {
        try {
            for (int number = 1; number <= NUMBERS; number++) {
                LockSupport.parkNanos(1_000_000);
                sink.write(ByteBuffer.wrap(new byte[] {(byte) number}));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private long run(Pipe.SourceChannel source) throws IOException {
        Memory memory = Memory.wrap(heard);
        for (long at = 0; at < memory.byteSize(); at += Long.BYTES) {
            while (!job.endpoint().tryReceiveTagged(TAG, memory, at, Long.BYTES, 0)) {}
        }
        try (Selector selector = Selector.open();
                WaitObject wait = job.completions().openWaitObject()) {
            source.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            wait.channel().register(selector, SelectionKey.OP_READ);
            while (true) {
                forward(source);
                received += job.completions().poll(_ -> {}, NUMBERS);
                if (received == NUMBERS && forwarded == NUMBERS) {
                    return LongStream.of(heard).sum();
                }
                if (wait.tryWait()) { // false means that the queue needs another poll first
                    selector.select(_ -> {});
                }
            }
        }
    }

    private void forward(Pipe.SourceChannel source) throws IOException {
        Peer next = job.peer((job.rank() + 1) % job.size());
        for (ByteBuffer number = ByteBuffer.allocate(1); source.read(number.clear()) > 0; forwarded++) {
            Memory message = Memory.wrap(new long[] {number.get(0)});
            while (!job.endpoint().tryInjectTagged(next, TAG, message, 0, Long.BYTES)) {}
        }
    }
}
