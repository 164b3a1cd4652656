package io.jfabric.streams.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.streams.meeting.RingMemory;
import io.jfabric.streams.ring.Ring;
import io.jfabric.streams.ring.TcpFlow;
import io.jfabric.streams.ring.TcpIo;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** The two ends of a stream in shared memory, of which one has fallen idle. */
class RingsTest {
    private static final long RACING_NANOS = 1_000_000_000;

    /** A connection that takes all bytes, and brings none. */
    private static final class Sink implements TcpIo {
        @Override
        public boolean isBlocking() {
            return false;
        }

        @Override
        public boolean wouldThrow() {
            return false;
        }

        @Override
        public long read(ByteBuffer[] targets, int offset, int length) {
            return 0;
        }

        @Override
        public long write(ByteBuffer[] sources, int offset, int length) {
            int count = sources[offset].remaining();
            sources[offset].position(sources[offset].limit());
            return count;
        }

        @Override
        public int available() {
            return 0;
        }
    }

    private final MemorySegment forth = Arena.ofAuto().allocate(Ring.SIZE, Long.BYTES);
    private final MemorySegment back = Arena.ofAuto().allocate(Ring.SIZE, Long.BYTES);

    private static Rings open(MemorySegment inbound, MemorySegment outbound) {
        inbound.asSlice(0, Ring.PARTNER).fill((byte) 0);
        Rings rings = new Rings(new RingMemory(inbound, outbound, null, () -> {}), new TcpFlow(), new TcpFlow(), 0);
        rings.in().open();
        return rings;
    }

    private static void write(Rings rings) throws IOException {
        assertThat(rings.out().write(new Sink(), new ByteBuffer[] {ByteBuffer.allocate(8)}, 0, 1, 8))
                .isEqualTo(8);
    }

    @Test
    void emptyRingsRetire() {
        Rings first = open(back, forth);
        Rings second = open(forth, back);
        assertThat(first.tryRetire()).isTrue();
        assertThat(second.haveEnded()).isTrue();
        assertThat(second.tryRetire()).isTrue();
    }

    @Test
    void neitherEndRetiresRingsWithUnreadBytes() throws IOException {
        Rings writer = open(back, forth);
        Rings reader = open(forth, back);
        write(writer);
        assertThat(writer.tryRetire()).isFalse();
        assertThat(reader.tryRetire()).isFalse();
        assertThat(writer.in().hasEnded() || writer.out().hasEnded()).isFalse();
    }

    @Test
    void aWriteThatRacesWithTheReadersRetirementLeavesNoBytesInEndedRings() throws Exception {
        AtomicReference<Rings> idle = new AtomicReference<>();
        Thread retiring = Thread.ofPlatform().daemon().start(() -> {
            while (!Thread.interrupted()) {
                Rings reader = idle.get();
                if (reader != null) {
                    boolean _ = reader.tryRetire();
                    idle.set(null);
                }
            }
        });
        SplittableRandom random = new SplittableRandom(1);
        try {
            for (long start = System.nanoTime(); System.nanoTime() - start < RACING_NANOS; ) {
                Rings writer = open(back, forth);
                idle.set(open(forth, back));
                for (int spins = random.nextInt(8); spins > 0; spins--) {
                    Thread.onSpinWait();
                }
                write(writer);
                while (idle.get() != null && retiring.isAlive()) {
                    Thread.onSpinWait();
                }
                assertThat(writer.haveEnded())
                        .as("the rings have ended, or else the bytes are in them")
                        .isNotEqualTo(writer.out().hasUnread());
            }
        } finally {
            retiring.interrupt();
        }
    }
}
