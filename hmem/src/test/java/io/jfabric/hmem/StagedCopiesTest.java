package io.jfabric.hmem;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.DeviceId;
import io.jfabric.Memory;
import io.jfabric.standin.Gpu;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StagedCopiesTest {
    private static final int SIZE = 3_000_001;
    private static final int PIECE = 8900;

    private final byte[] bytes = new byte[SIZE];

    @BeforeEach
    void fill() {
        Stream.of(Gpu.values()).forEach(Gpu::install);
        new Random(1).nextBytes(bytes);
    }

    private static byte[] readInPieces(IoCursor source) {
        byte[] all = new byte[SIZE];
        for (int at = 0; at < SIZE; at += PIECE) {
            StagedCopies.read(source.seek(at), MemorySegment.ofArray(all), at, Math.min(PIECE, SIZE - at));
        }
        return all;
    }

    @ParameterizedTest
    @EnumSource
    void smallPiecesInAnyOrderMakeFewCopies(Gpu gpu) {
        try (DeviceBuffer first = Hmem.allocate(new DeviceId(gpu.install(), 0), SIZE);
                DeviceBuffer second = Hmem.allocate(new DeviceId(gpu.install(), 0), SIZE)) {
            IoCursor cursor = new IoCursor()
                    .add(first.memory(), 3, 1_500_000)
                    .add(Memory.wrap(new byte[9]), 0, 9)
                    .add(second.memory(), 0, SIZE - 1_500_009);
            List<Integer> starts = new ArrayList<>(IntStream.iterate(0, at -> at < SIZE, at -> at + PIECE)
                    .boxed()
                    .toList());
            Collections.shuffle(starts.subList(160, 175), new Random(1));
            long before = copies(gpu);
            starts.forEach(at ->
                    StagedCopies.write(cursor.seek(at), MemorySegment.ofArray(bytes), at, Math.min(PIECE, SIZE - at)));
            StagedCopies.finish(cursor);
            assertThat(Arrays.mismatch(readInPieces(cursor), bytes)).isEqualTo(-1);
            assertThat(copies(gpu) - before).isLessThan(starts.size() / 5);
        }
    }

    private static long copies(Gpu gpu) {
        return gpu.isStandIn() ? gpu.count("copies_in") + gpu.count("copies_out") : 0;
    }

    @Test
    void cudaReadsAheadOnItsOwnStreamButAfterTheApplicationsCopies() {
        try (DeviceBuffer buffer = Hmem.allocate(DeviceId.cuda(0), SIZE)) {
            Gpu.copyAsApplication(buffer.memory().devicePointer(), bytes);
            IoCursor cursor = new IoCursor().add(buffer.memory(), 0, SIZE);
            long before = Gpu.CUDA.isStandIn() ? Gpu.CUDA.count("async_copies") : 0;
            StagedCopies.read(cursor, MemorySegment.ofArray(new byte[1]), 0, 1);
            assertThat(!Gpu.CUDA.isStandIn() || Gpu.CUDA.count("async_copies") - before == StagingBuffer.SLOTS)
                    .isTrue();
            assertThat(Arrays.mismatch(readInPieces(cursor), bytes)).isEqualTo(-1);
        }
    }

    @Test
    void moreTransfersThanBuffersStillArriveAndAbandonedOnesGiveTheirsBack() {
        try (DeviceBuffer buffer = Hmem.allocate(DeviceId.cuda(0), SIZE)) {
            Hmem.copy(Memory.wrap(bytes), 0, buffer.memory(), 0, SIZE);
            List<IoCursor> cursors = Stream.generate(() -> new IoCursor().add(buffer.memory(), 0, SIZE))
                    .limit(40)
                    .toList();
            cursors.forEach(cursor -> StagedCopies.read(cursor, MemorySegment.ofArray(new byte[1]), 0, 1));
            assertThat(cursors.getLast().staging).isNull();
            assertThat(Arrays.mismatch(readInPieces(cursors.getLast()), bytes)).isEqualTo(-1);
            cursors.forEach(IoCursor::clear);
            StagedCopies.read(
                    cursors.getLast().add(buffer.memory(), 0, SIZE), MemorySegment.ofArray(new byte[1]), 0, 1);
            assertThat(cursors.getLast().staging).isNotNull();
            cursors.getLast().clear();
        }
    }

    @Test
    void aStreamIsNotUsedAfterItsContextHasBeenReset() {
        for (int round = 0; round < 2; round++) {
            try (DeviceBuffer buffer = Hmem.allocate(DeviceId.cuda(0), SIZE)) {
                Hmem.copy(Memory.wrap(bytes), 0, buffer.memory(), 0, SIZE);
                assertThat(Arrays.mismatch(readInPieces(new IoCursor().add(buffer.memory(), 0, SIZE)), bytes))
                        .isEqualTo(-1);
            }
            long[] context = new long[1];
            Gpu.CUDA.call("cuDevicePrimaryCtxRetain", context, 0);
            Gpu.CUDA.call("cuCtxPushCurrent_v2", context[0]);
            if (Gpu.CUDA.isStandIn()) {
                Gpu.CUDA.call("stand_in_reset_context");
            }
            Gpu.CUDA.call("cuCtxPopCurrent_v2", (Object) context);
        }
    }

    @Test
    void theBuffersThatOneGpuHasUsedServeAnother() {
        for (Gpu gpu : List.of(Gpu.CUDA, Gpu.LEVEL_ZERO, Gpu.CUDA)) {
            try (DeviceBuffer buffer = Hmem.allocate(new DeviceId(gpu.install(), 0), SIZE)) {
                List<IoCursor> cursors = Stream.generate(() -> new IoCursor().add(buffer.memory(), 0, SIZE))
                        .limit(32)
                        .toList();
                cursors.forEach(cursor -> StagedCopies.read(cursor, MemorySegment.ofArray(new byte[1]), 0, 1));
                assertThat(cursors).allMatch(cursor -> cursor.staging != null);
                cursors.forEach(IoCursor::clear);
            }
        }
    }
}
