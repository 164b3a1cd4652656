package io.jfabric.bufpool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoolGeometryTest {
    @Property(seed = "1")
    void aChunkIsTheSmallestThatHoldsTheMinimumAndOffersAllThatFit(
            @ForAll @IntRange(min = 1, max = 1 << 20) int objectSize,
            @ForAll @IntRange(max = 13) int alignmentBits,
            @ForAll @IntRange(max = 21) int allocationBits,
            @ForAll @IntRange(min = 1, max = 5000) int minCount) {
        PoolGeometry geometry = PoolGeometry.derive(objectSize, 1 << alignmentBits, 1 << allocationBits, minCount);
        long entry = geometry.entrySize();
        assertThat(entry).isBetween((long) objectSize, objectSize + (1L << alignmentBits) - 1);
        assertThat(entry % (1 << alignmentBits)).isZero();
        assertThat(geometry.allocationAlignment()).isEqualTo(1 << Math.max(alignmentBits, allocationBits));
        assertThat(geometry.allocationSize() % geometry.allocationAlignment()).isZero();
        assertThat(geometry.allocationSize() - entry * minCount).isBetween(0L, geometry.allocationAlignment() - 1L);
        assertThat(geometry.allocationSize() - entry * geometry.chunkCount()).isBetween(0L, entry - 1);
    }

    @ParameterizedTest
    @CsvSource({"32,128,4096", "8192,16,131072"})
    void theCountFollowsTheSize(int objectSize, int count, long bytes) {
        PoolGeometry geometry = BufferPool.builder(objectSize)
                .alignment(32)
                .allocationAlignment(4096)
                .build()
                .geometry();
        assertThat(geometry.chunkCount()).isEqualTo(count);
        assertThat(geometry.allocationSize()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({"0,8,8,1,object size", "8,3,8,1,alignment", "8,8,24,1,allocation alignment", "8,8,8,0,chunk count"})
    void aBadFigureIsNamed(int size, int alignment, int allocation, int count, String named) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PoolGeometry.derive(size, alignment, allocation, count))
                .withMessageContaining("the " + named);
    }
}
