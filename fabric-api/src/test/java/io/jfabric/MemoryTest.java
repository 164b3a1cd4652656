package io.jfabric;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class MemoryTest {
    @Test
    void aBufferIsWrappedFromItsPositionToItsLimit() {
        ByteBuffer buffer =
                ByteBuffer.allocateDirect(10).put(3, (byte) 7).position(3).limit(8);
        Memory memory = Memory.wrap(buffer.asReadOnlyBuffer());
        assertThat(memory.byteSize()).isEqualTo(5);
        assertThat(memory.isReadOnly()).isTrue();
        assertThat(memory.segment().get(JAVA_BYTE, 0)).isEqualTo((byte) 7);
    }

    @Test
    void memoryDiesWithItsArena() {
        Memory memory;
        try (Arena arena = Arena.ofConfined()) {
            memory = Memory.wrap(arena.allocate(8));
            assertThat(memory.isAlive()).isTrue();
        }
        assertThat(memory.isAlive()).isFalse();
    }

    @Test
    void aTransferAddsUpItsBuffersAndRefusesARangeOutsideOne() {
        Memory memory = Memory.wrap(new double[4]);
        Transfer transfer =
                new Transfer().add(memory).add(memory, 1, 2).add(memory, 32, 0).data(0);
        assertThatThrownBy(() -> transfer.add(memory, 31, 2)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(transfer.byteCount()).isEqualTo(34);
        assertThat(transfer.buffers().size()).isEqualTo(3);
        assertThat(transfer.hasData()).isTrue();
        assertThat(transfer.clear().hasData()).isFalse();
        assertThat(transfer.byteCount()).isZero();
    }
}
