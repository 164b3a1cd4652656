package io.jfabric.fabtests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.RemoteRegion;
import io.jfabric.standin.Toolchain;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** efa-soft between two network namespaces of the test's own. */
@Tag("slow")
class TwoHostsTest {
    private static final List<String> UNSHARE = List.of("unshare", "--user", "--map-root-user", "--net");

    @BeforeAll
    static void needNamespaces() throws Exception {
        Process probe = new ProcessBuilder(
                        "sh",
                        "-c",
                        String.join(" ", UNSHARE)
                                + " sh -c 'ip link add one type veth && tc qdisc add dev one root tbf rate 1gbit burst 32k limit 32k'")
                .start();
        Toolchain.require(probe.waitFor() == 0, "iproute2, or the right to make a network namespace with a veth pair,");
    }

    private static Run run(String link, String line) throws Exception {
        ProcessBuilder builder = Run.command(line + " -p efa -f efa-soft");
        builder.command().addAll(0, List.of("src/test/sh/two-hosts", link));
        builder.command().addAll(0, UNSHARE);
        builder.environment().put("FI_EFA_SOFT_TIMEOUT", link.equals("cut") ? "3" : "");
        return Run.of(builder.start());
    }

    @Test
    void everySizeArrivesThoughPacketsAreLost() throws Exception {
        List<String> lines = run("lossy", "rdm_tagged_bw -S all -v -I 10 -w 0").success();
        assertThat(lines).hasSize(49).last().asString().matches("dropped [1-9]\\d*");
    }

    @Test
    void aHostThatFallsSilentIsNoticed() throws Exception {
        assertThat(run("cut", "rdm_tagged_pingpong -S l:8,64M -I 2000 -w 0").failure(1))
                .contains("has not answered for 3 s");
    }

    @Test
    void aResetConnectionFailsWhatWaitsForThePeer() throws Exception {
        assertThat(run("reset", "rdm_tagged_pingpong -S l:8,64M -I 2000 -w 0").failure(1))
                .isNotBlank()
                .doesNotContain("Exception");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCaptureHasNeitherPayloadNorKeyUnlessEncryptionIsOff(boolean byDefault, @TempDir Path directory)
            throws Exception {
        Toolchain.require(
                new ProcessBuilder("sh", "-c", "command -v tcpdump").start().waitFor() == 0, "tcpdump");
        ProcessBuilder builder = Run.java(Overheard.class.getName());
        builder.command().addAll(0, List.of("src/test/sh/overheard", directory.toString()));
        builder.command().addAll(0, List.of("unshare", "--map-user=1", "--keep-caps", "--net"));
        builder.environment().put("FI_EFA_SOFT_ENCRYPT", byDefault ? "" : "off");
        Run.of(builder.start()).success();

        RemoteRegion region = RemoteRegion.parse(Files.readString(directory.resolve("region")));
        byte[] key = ByteBuffer.allocate(Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(region.key())
                .array();
        String capture = Files.readString(directory.resolve("capture"), ISO_8859_1);
        assertThat(capture).as("the greeting").contains("jfab").hasSizeGreaterThan(1500);
        assertThat(capture.contains(Overheard.TEXT))
                .as("the payload is in the capture")
                .isEqualTo(!byDefault);
        assertThat(capture.contains(new String(key, ISO_8859_1)))
                .as("the region's key is")
                .isEqualTo(!byDefault);
        assertThat(capture.contains(new String(region.owner().secret(), ISO_8859_1)))
                .as("the address's secret is")
                .isFalse();
    }
}
