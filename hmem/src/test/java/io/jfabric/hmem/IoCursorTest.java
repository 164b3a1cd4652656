package io.jfabric.hmem;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.DeviceId;
import io.jfabric.Memory;
import io.jfabric.standin.Gpu;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class IoCursorTest {
    private static final byte GUARD = 0x55;

    /** Some bytes cut at random, in buffers of random kinds that have a guard byte on either side. */
    private static final class Scattered implements AutoCloseable {
        final IoCursor cursor = new IoCursor();
        private final List<Memory> pieces = new ArrayList<>();
        private final List<DeviceBuffer> onDevices = new ArrayList<>();

        Scattered(byte[] bytes, Random random, List<DeviceId> devices) {
            for (int at = 0, left = 1 + random.nextInt(9); left > 0; left--) {
                int length = left == 1 ? bytes.length - at : random.nextInt(bytes.length - at + 1);
                byte[] guarded = ByteBuffer.allocate(length + 2)
                        .put(GUARD)
                        .put(bytes, at, length)
                        .put(GUARD)
                        .array();
                Memory piece = allocate(guarded.length, random.nextInt(2 + devices.size()), devices);
                Hmem.copy(Memory.wrap(guarded), 0, piece, 0, guarded.length);
                pieces.add(piece);
                cursor.add(piece, 1, length);
                at += length;
            }
        }

        private Memory allocate(int length, int kind, List<DeviceId> devices) {
            if (kind < 2) {
                return Memory.wrap(kind == 0 ? ByteBuffer.allocate(length) : ByteBuffer.allocateDirect(length));
            }
            onDevices.add(Hmem.allocate(devices.get(kind - 2), length));
            return onDevices.getLast().memory();
        }

        byte[] flatten() {
            ByteBuffer all = ByteBuffer.allocate((int) cursor.byteSize());
            for (Memory piece : pieces) {
                byte[] guarded = new byte[(int) piece.byteSize()];
                Hmem.copy(piece, 0, Memory.wrap(guarded), 0, guarded.length);
                assertThat(guarded).startsWith(GUARD).endsWith(GUARD);
                all.put(guarded, 1, guarded.length - 2);
            }
            return all.array();
        }

        @Override
        public void close() {
            onDevices.forEach(DeviceBuffer::close);
        }
    }

    @Property(seed = "1", tries = 500)
    void anySplitOfHostMemoryCopiesAsAFlatArrayDoes(@ForAll long seed) {
        compareWithFlatArrays(new Random(seed), List.of());
    }

    @Test
    void anySplitOfAnyMixCopiesAsAFlatArrayDoes() {
        String levelZero = Gpu.LEVEL_ZERO.install();
        List<DeviceId> devices =
                List.of(new DeviceId(Gpu.CUDA.install(), 0), new DeviceId(levelZero, 0), new DeviceId(levelZero, 1));
        new Random(1).longs(300).forEach(seed -> compareWithFlatArrays(new Random(seed), devices));
    }

    private static void compareWithFlatArrays(Random random, List<DeviceId> devices) {
        int bound = random.nextInt(30) == 0 ? 3 << 20 : 1 << random.nextInt(13);
        byte[] from = new byte[random.nextInt(bound)];
        byte[] to = new byte[random.nextInt(bound)];
        random.nextBytes(from);
        try (Scattered source = new Scattered(from, random, devices);
                Scattered target = new Scattered(to, random, devices)) {
            for (int way = 0; way < 3; way++) {
                int count = random.nextInt(Math.min(from.length, to.length) + 1);
                int start = random.nextInt(from.length - count + 1);
                int place = way == 2 ? 0 : random.nextInt(to.length - count + 1);
                source.cursor.seek(start);
                target.cursor.seek(place);
                MemorySegment flat = MemorySegment.ofArray(new byte[count + 3]);
                if (way == 0) {
                    source.cursor.copyTo(target.cursor, count);
                } else {
                    source.cursor.read(flat, 3, count);
                }
                if (way == 1) {
                    target.cursor.write(flat, 3, count);
                } else if (way == 2) {
                    target.cursor.fill(flat, 3, count);
                }
                System.arraycopy(from, start, to, place, count);
                assertThat(source.cursor.position()).isEqualTo(start + count);
                assertThat(Arrays.mismatch(target.flatten(), to)).isEqualTo(-1);
            }
            assertThat(Arrays.mismatch(source.flatten(), from)).isEqualTo(-1);
        }
    }

    @Test
    void aShortCopyIsAnErrorAndCopiesNothing() {
        byte[] target = new byte[3];
        IoCursor from = new IoCursor().add(Memory.wrap(new byte[] {1, 2, 3, 4}), 0, 4);
        IoCursor to = new IoCursor().add(Memory.wrap(target), 0, 3);
        assertThatThrownBy(() -> from.copyTo(to, 4)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(target).containsOnly(0);
        assertThat(from.position()).isZero();
    }

    @Test
    void aLongCopyOfNativeMemoryMakesTheChecksOfAShortOne() {
        MemorySegment open = Arena.ofAuto().allocate(8192).fill((byte) 7);
        MemorySegment closing;
        try (Arena arena = Arena.ofConfined()) {
            closing = arena.allocate(8192);
            IoCursor.read(Memory.wrap(open), 1, closing, 2, 4096);
            assertThat(closing.asSlice(2).mismatch(open)).isEqualTo(4096);

            assertThatThrownBy(() -> IoCursor.read(Memory.wrap(open), 4097, closing, 0, 4096))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> IoCursor.read(Memory.wrap(open), 0, closing, -1, 4096))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> IoCursor.read(Memory.wrap(open), 0, closing.asReadOnly(), 0, 4096))
                    .isInstanceOf(IllegalArgumentException.class);
        }
        assertThatThrownBy(() -> IoCursor.read(Memory.wrap(open), 0, closing, 0, 4096))
                .isInstanceOf(IllegalStateException.class);
    }
}
