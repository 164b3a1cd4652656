package io.jfabric;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest {
    private static final Address WHOLE =
            Address.of("efa", new byte[] {0, -1}, "host:1".getBytes(US_ASCII), new byte[] {7});

    @Property(seed = "1", tries = 300)
    void bothFormsKeepEveryPart(
            @ForAll @Size(min = 1, max = 255) byte[] identity,
            @ForAll @Size(max = 255) byte[] route,
            @ForAll @Size(max = 255) byte[] secret) {
        Address address = Address.of("x-1", identity, route, secret);
        for (Address copy : List.of(Address.fromBytes(address.toBytes()), Address.parse(address.toText()))) {
            assertThat(copy).isEqualTo(address).hasSameHashCodeAs(address);
            assertThat(copy.identity()).isEqualTo(identity);
            assertThat(copy.route()).isEqualTo(route);
            assertThat(copy.secret()).isEqualTo(secret);
        }
        assertThat(address.toText()).matches("[A-Za-z0-9._:/@+-]+");
    }

    @Test
    void theFormsAreThoseThatUsersHaveStored() {
        assertThat(WHOLE.toText()).isEqualTo("efa://+00ff/host:1@+07");
        assertThat(HexFormat.of().formatHex(WHOLE.toBytes())).isEqualTo("01036566610200ff06686f73743a310107");
        assertThat(Address.parse("efa://+00ff/host:1@+07").toBytes()).isEqualTo(WHOLE.toBytes());
        assertThat(Address.fromBytes(HexFormat.of().parseHex("010373686d06736f6c7665720000"))
                        .toText())
                .isEqualTo("shm://solver");
    }

    @Test
    void onlyFormatAndIdentityDecideEquality() {
        assertThat(WHOLE)
                .isEqualTo(Address.parse("efa://+00ff"))
                .isNotEqualTo(Address.parse("shm://+00ff"))
                .isNotEqualTo(Address.parse("efa://+00fe/host:1@+07"));
    }

    @Test
    void logsNeverShowTheSecret() {
        assertThat(WHOLE).hasToString("efa://+00ff/host:1");
        assertThatThrownBy(() -> Address.parse("efa://a b@hunter2")).message().doesNotContain("hunter2");
    }

    @Test
    void spaceAndTheCaseOfTheFormatDoNotMatter() {
        assertThat(Address.parse(" SHM://Solver\r\n").toText()).isEqualTo("shm://Solver");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "solver", "shm://", "shm://+0", "shm://a/", "1x://a", "shm://a/b/c"})
    void otherTextIsRefused(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> Address.parse(text));
    }

    @Test
    void bytesThatAreShortLongOrNewerAreRefused() {
        byte[] bytes = WHOLE.toBytes();
        for (int length = 0; length < bytes.length; length++) {
            byte[] cut = Arrays.copyOf(bytes, length);
            assertThatThrownBy(() -> Address.fromBytes(cut)).hasMessageContaining("cut short");
        }
        assertThatThrownBy(() -> Address.fromBytes(Arrays.copyOf(bytes, bytes.length + 1)))
                .hasMessageContaining("stray");
        bytes[0] = 2;
        assertThatThrownBy(() -> Address.fromBytes(bytes)).hasMessageContaining("later jfabric");
    }
}
