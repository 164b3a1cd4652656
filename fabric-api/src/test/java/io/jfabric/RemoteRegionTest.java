package io.jfabric;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class RemoteRegionTest {
    private static final Address OWNER = Address.of("efa", new byte[] {1}, new byte[] {2}, new byte[] {3});
    private static final RemoteRegion REGION =
            RemoteRegion.of(OWNER, 64, Set.of(RemoteAccess.READ), 4096, 0x5eed, 0x5ec2e7, (byte) 1);

    @Property(seed = "1", tries = 200)
    void bothFormsKeepEveryPart(
            @ForAll @LongRange(min = 0) long size,
            @ForAll Set<RemoteAccess> access,
            @ForAll long base,
            @ForAll long key,
            @ForAll byte traits) {
        RemoteRegion region = RemoteRegion.of(OWNER, size, access, base, ~key, key, traits);
        for (RemoteRegion copy :
                List.of(RemoteRegion.fromBytes(region.toBytes()), RemoteRegion.parse(" " + region.toText() + "\n"))) {
            assertThat(List.of(copy.byteSize(), copy.baseAddress(), copy.deviceKey(), copy.key(), (long) copy.traits()))
                    .containsExactly(size, base, ~key, key, (long) traits);
            assertThat(Stream.of(RemoteAccess.values()).filter(copy::allows))
                    .containsExactlyInAnyOrderElementsOf(access);
            assertThat(copy.owner().toBytes()).isEqualTo(OWNER.toBytes());
        }
    }

    @Test
    void aFormThatIsCutShortOrFromALaterVersionIsRefused() {
        byte[] bytes = REGION.toBytes();
        for (int length = 0; length < bytes.length; length++) {
            byte[] part = Arrays.copyOf(bytes, length);
            assertThatThrownBy(() -> RemoteRegion.fromBytes(part)).isInstanceOf(IllegalArgumentException.class);
        }
        bytes[0] = 2;
        assertThatThrownBy(() -> RemoteRegion.fromBytes(bytes)).hasMessageContaining("version is 2");
        assertThatThrownBy(() -> RemoteRegion.parse(OWNER.toText())).hasMessageContaining("not a region");
    }

    @Test
    void aLogShowsNoKeyAndNoSecret() {
        assertThat(REGION).hasToString("RemoteRegion[64 bytes at efa://+01/+02, READ]");
    }

    @Test
    void theFormsAreThoseThatUsersHaveStored() {
        String fixed = "010205" + "0000000000001000" + "00007f0000000000" + "0000000000000011" + "8899aabbccddeeff";
        String text = "region:" + fixed + ":efa://+00ff/host:1@+07";
        byte[] bytes = HexFormat.of().parseHex(fixed + "01036566610200ff06686f73743a310107");
        Address owner = Address.of("efa", new byte[] {0, -1}, "host:1".getBytes(US_ASCII), new byte[] {7});
        RemoteRegion region = RemoteRegion.of(
                owner, 4096, Set.of(RemoteAccess.WRITE), 0x7f0000000000L, 0x11, 0x8899aabbccddeeffL, (byte) 5);

        assertThat(region.toText()).isEqualTo(text);
        assertThat(region.toBytes()).isEqualTo(bytes);
        assertThat(RemoteRegion.parse(text).toBytes()).isEqualTo(bytes);
        assertThat(RemoteRegion.fromBytes(bytes).toText()).isEqualTo(text);
    }
}
