package io.jfabric.net.packet;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class PlainEagerTest {
    @Property(seed = "1", tries = 200)
    void itIsTheGeneralLayoutsHeader(
            @ForAll int messageId,
            @ForAll boolean tagged,
            @ForAll long tag,
            @ForAll boolean hasData,
            @ForAll long data,
            @ForAll int connectionId) {
        Header header = new Header()
                .start(PacketType.EAGER.tagged(tagged), Header.CONNECTION_ID | (hasData ? Header.HAS_DATA : 0));
        header.messageId = messageId;
        header.tag = tag;
        header.data = data;
        header.connectionId = connectionId;
        MemorySegment general = MemorySegment.ofArray(new byte[64]);
        int length = header.write(general, 3, 60);

        MemorySegment plain = MemorySegment.ofArray(new byte[64]);
        assertThat(PlainEager.write(plain, 3, messageId, tagged, tag, hasData, data, connectionId))
                .isEqualTo(length);
        assertThat(plain.mismatch(general)).isEqualTo(-1);
        assertThat(PlainEager.lengthOf((int) PlainEager.start(general, 3, length)))
                .isEqualTo(length);
        assertThat(PlainEager.messageId(PlainEager.start(general, 3, length))).isEqualTo(messageId);
        assertThat(PlainEager.connectionId(general, 3 + length)).isEqualTo(connectionId);
    }

    @Test
    void anyOtherTypeFlagOrVersionIsLeftToTheGeneralLayout() {
        int plain = Header.firstWord(PacketType.EAGER, Header.CONNECTION_ID);
        for (int bit = 0; bit < Integer.SIZE; bit++) {
            assertThat(PlainEager.lengthOf(plain ^ 1 << bit) == PlainEager.OTHER)
                    .isEqualTo(1 << bit != Header.HAS_DATA << 16);
        }
    }
}
