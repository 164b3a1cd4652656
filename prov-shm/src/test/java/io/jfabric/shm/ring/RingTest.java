package io.jfabric.shm.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.conformance.harness.Payload;
import io.jfabric.os.Descriptor;
import io.jfabric.os.SharedMemory;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.ShmLink;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RingTest {
    private static final RingLayout LAYOUT = new RingLayout(128, 16, 4096, 32 << 10, 0);
    private static final long SIZE = 4096 + (32 << 10);

    private static MemorySegment at(long address, int length) {
        return Window.MEMORY.asSlice(address, length);
    }

    @Property(seed = "1", tries = 100)
    void recordsComeOutWholeAndInOrderAndAnEmptyRingHasRoom(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 8192) int longest) {
        Random random = new Random(seed);
        try (Descriptor file = SharedMemory.create("test", SIZE);
                Window window = new Window(file, SIZE)) {
            RingWriter writer = new RingWriter(window.address(), LAYOUT);
            RingReader reader = new RingReader(window.address(), LAYOUT);
            Queue<Integer> lengths = new ArrayDeque<>();
            for (long written = 0, read = 0; read < 1000; ) {
                if (random.nextInt(5) < 3) {
                    int length = random.nextInt(random.nextBoolean() ? 64 : longest + 1);
                    long payload = writer.claim(length);
                    if (payload == RingWriter.FULL) {
                        assertThat(lengths).isNotEmpty();
                    } else if (random.nextInt(10) > 0) {
                        Payload.fill(at(payload, length), written);
                        writer.publish(255, written, ~written, payload, length);
                        lengths.add(length);
                        written++;
                    }
                } else if (reader.next()) {
                    assertThat(reader.length()).isEqualTo(lengths.remove());
                    assertThat(List.of(reader.first(), reader.second(), (long) reader.kind()))
                            .containsExactly(read, ~read, 255L);
                    Payload.check(at(reader.payload(), reader.length()), read++);
                    reader.advance();
                    reader.commit();
                } else {
                    assertThat(lengths).isEmpty();
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"false,524288", "true,2097152"})
    void aBusyRingWidensOnlyAsFarAsItMay(boolean wide, int span) {
        try (Descriptor file = SharedMemory.create("test", ShmLink.SIZE);
                Window window = new Window(file, ShmLink.SIZE)) {
            RingWriter writer = new RingWriter(window.address(), ShmLink.REQUESTS) {
                @Override
                protected boolean mayBeWide() {
                    return wide;
                }
            };
            RingReader reader = new RingReader(window.address(), ShmLink.REQUESTS);
            int length = 32 << 10;
            long reach = 0;
            for (int i = 0; i < 5000; i++) {
                long payload = writer.claim(length);
                reach = Math.max(reach, payload + length - window.address() - ShmLink.REQUESTS.data());
                writer.publish(1, 0, 0, payload, length);
                assertThat(reader.next()).isTrue();
                reader.advance();
                reader.commit();
            }
            assertThat(reach).isEqualTo(span);
        }
    }

    @ParameterizedTest
    @CsvSource({"-64,100", "32768,100", "32704,65", "1,100", "0,16777215"})
    void aPayloadOutsideTheRingIsAViolation(long offset, int length) {
        try (Descriptor file = SharedMemory.create("test", SIZE);
                Window window = new Window(file, SIZE)) {
            Window.set(window.address() + LAYOUT.slots() + RingLayout.PAYLOAD, offset);
            Window.set(window.address() + LAYOUT.slots(), RingLayout.header(0, 1, length));
            assertThatThrownBy(new RingReader(window.address(), LAYOUT)::next).isInstanceOf(ProtocolViolation.class);
        }
    }
}
