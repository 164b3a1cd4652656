package io.jfabric.bufpool;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.os.Linux;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class BufferPoolTest {
    private static List<PooledBuffer> acquireAll(BufferPool pool) {
        return Stream.generate(pool::tryAcquire).takeWhile(Objects::nonNull).toList();
    }

    @ParameterizedTest
    @EnumSource
    void everyBackingGrowsToItsCapWithAlignedBuffersThatDoNotOverlap(Backing backing) {
        try (BufferPool pool = BufferPool.builder(1000)
                .alignment(256)
                .allocationAlignment(1 << 14)
                .maxEntries(40)
                .backing(backing)
                .build()) {
            List<PooledBuffer> all = acquireAll(pool);
            assertThat(all).hasSize(pool.maxEntries()).hasSizeGreaterThanOrEqualTo(40);
            all.forEach(buffer -> buffer.slice().fill((byte) buffer.index()));
            for (PooledBuffer buffer : all) {
                assertThat(buffer.slice().toArray(JAVA_BYTE)).hasSize(1000).containsOnly((byte) buffer.index());
                assertThat(buffer.slice().address() % 256).isZero();
                assertThat(buffer.chunk().address() % (1 << 14)).isZero();
                assertThat(pool.get(buffer.index())).isSameAs(buffer);
            }
            pool.release(all.get(3));
            assertThat(pool.tryAcquire()).isSameAs(all.get(3));
            all.forEach(pool::release);
        }
    }

    @Test
    void aDoubleOrForeignReleaseIsAnError() {
        try (BufferPool pool = BufferPool.builder(8).build();
                BufferPool other = BufferPool.builder(8).build()) {
            PooledBuffer buffer = pool.tryAcquire();
            assertThatIllegalArgumentException().isThrownBy(() -> other.release(buffer));
            pool.release(buffer);
            assertThatIllegalStateException().isThrownBy(() -> pool.release(buffer));
            assertThat(pool.lentCount()).isZero();
        }
    }

    @Test
    void closingFreesTheMemoryAndReportsLeaksUnlessTrackingIsOff() {
        BufferPool tracked = BufferPool.builder(8).build();
        PooledBuffer leaked = tracked.tryAcquire();
        assertThatIllegalStateException().isThrownBy(tracked::close).withMessageContaining("1 buffers");
        assertThatIllegalStateException().isThrownBy(() -> leaked.chunk().get(JAVA_BYTE, 0));
        assertThatIllegalStateException().isThrownBy(tracked::tryAcquire);

        BufferPool untracked = BufferPool.builder(8).trackLeaks(false).build();
        assertThat(untracked.tryAcquire()).isNotNull();
        assertThatCode(untracked::close).doesNotThrowAnyException();
    }

    @Test
    void theHookSeesEachChunkOnceAndItsFailureLeavesThePoolAsItWas() {
        List<String> calls = new ArrayList<>();
        ChunkHook hook = new ChunkHook() {
            @Override
            public long register(MemorySegment chunk) {
                calls.add("register");
                if (calls.size() == 1) {
                    throw new IllegalStateException("no room");
                }
                return calls.size();
            }

            @Override
            public void unregister(MemorySegment chunk, long registration) {
                calls.add("unregister " + registration);
            }
        };
        try (BufferPool pool = BufferPool.builder(64)
                .minChunkCount(2)
                .maxEntries(4)
                .hook(hook)
                .trackLeaks(false)
                .build()) {
            assertThatThrownBy(pool::tryAcquire).hasMessage("no room");
            assertThat(pool.capacity()).isZero();
            assertThat(acquireAll(pool)).extracting(PooledBuffer::registration).containsExactly(2L, 2L, 3L, 3L);
        }
        assertThat(calls).containsExactly("register", "register", "register", "unregister 2", "unregister 3");
    }

    @ParameterizedTest
    @CsvSource({"FORK_SAFE_PAGES,true", "PAGES,false"})
    void onlyAForkSafePoolIsLeftOutOfChildren(Backing backing, boolean excluded) throws IOException {
        try (BufferPool pool =
                BufferPool.builder(100).backing(backing).trackLeaks(false).build()) {
            MemorySegment chunk = pool.tryAcquire().chunk();
            assertThat(chunk.address() % Linux.pageSize()).isZero();
            assertThat(chunk.byteSize() % Linux.pageSize()).isZero();
            assertThat(flagsAt(chunk.address()).contains("dc")).isEqualTo(excluded);
            assertThat(flagsAt(chunk.address() + chunk.byteSize() - 1).contains("dc"))
                    .isEqualTo(excluded);
        }
    }

    /** Returns the kernel's flags for the mapping at an address, in which {@code dc} means "do not copy on fork". */
    private static List<String> flagsAt(long address) throws IOException {
        boolean inside = false;
        for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
            Matcher range = Pattern.compile("^([0-9a-f]+)-([0-9a-f]+) ").matcher(line);
            if (range.find()) {
                inside = Long.parseUnsignedLong(range.group(1), 16) <= address
                        && address < Long.parseUnsignedLong(range.group(2), 16);
            } else if (inside && line.startsWith("VmFlags:")) {
                return List.of(line.split(" "));
            }
        }
        throw new AssertionError("not mapped");
    }
}
