package io.jfabric.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.Capability;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.Fabric;
import io.jfabric.Info;
import io.jfabric.Memory;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.standin.VerbsCards;
import io.jfabric.verbs.port.Survey;
import io.jfabric.verbs.port.VerbsPort;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Finding ports, and reaching one from another, on the stand-in. */
class PortTest {
    @AutoClose
    private final Testbed testbed = new Testbed();

    @BeforeAll
    static void install() {
        VerbsCards.install();
    }

    @AfterEach
    void liftTheLimit() {
        VerbsCards.limitLockedMemory(-1);
    }

    private static VerbsPort port(String name, String setting, String value) {
        return new Survey(Map.of("FI_VERBS_DEVICE_NAME", name, setting, value))
                .ports()
                .getFirst();
    }

    @Test
    void aHostWithBothKindsOffersInfiniBandUnlessAskedOtherwise() {
        assertThat(Fabric.getInfo(Cards.ANY)).extracting(Info::domainName).containsExactly("ib_0:2", "ib_1:1");
        assertThat(Fabric.getInfo(Cards.on(" ROCE_0, roce_1 ")))
                .extracting(Info::domainName)
                .containsExactly("roce_0", "roce_1:1");
    }

    @Test
    void verbsComesAfterSharedMemoryAndBeforeTcp() {
        assertThat(Fabric.require(Cards.ALL_PROVIDERS).providerName()).isEqualTo("shm");
        assertThat(Fabric.require(Cards.ALL_PROVIDERS.need(Capability.REMOTE_COMM))
                        .providerName())
                .isEqualTo("verbs");
        assertThat(Fabric.require(Cards.ALL_PROVIDERS.onCard())
                        .nic()
                        .orElseThrow()
                        .name())
                .isEqualTo("ib_0");
    }

    @ParameterizedTest
    @CsvSource({
        "ib_0:1,port is down,cable",
        "ib_1:2,no subnet manager,opensm",
        "roce_1:2,port is down,ip link set",
        "iwarp_0,iWARP,RoCE",
        "mlx5_9,FI_VERBS_DEVICE_NAME,no InfiniBand or RoCE port"
    })
    void aPortThatCannotBeUsedSaysWhyAndWhatToDo(String port, String reason, String remedy) {
        assertThatThrownBy(() -> Fabric.require(Cards.on(port))).hasMessageContainingAll(reason, remedy);
    }

    @ParameterizedTest
    @CsvSource({
        "FI_VERBS_GID_IDX,Auto,7",
        "FI_VERBS_GID_IDX,2,2",
        "FI_VERBS_IFACE,2001:db8::/32,3",
        "FI_VERBS_IFACE,'10.0.0.0/8, 192.0.2.0/24',7",
        "FI_VERBS_IFACE,lo,7",
        "FI_VERBS_IFACE,fe80::/10,1"
    })
    void theGidIsTheBestThatTheSettingsAllow(String setting, String value, int index) {
        assertThat(port("roce_0", setting, value).gid().orElseThrow().index()).isEqualTo(index);
    }

    @ParameterizedTest
    @CsvSource({"auto,2", "0x8002,3", "0X0002,3", "2,3", "0x7fff,2", "0x8003,-1"})
    void thePartitionIsOneOfWhichThePortIsAFullMember(String key, int index) {
        assertThat(port("ib_0:2", "FI_VERBS_PKEY", key).partition()).isEqualTo(index);
    }

    @ParameterizedTest
    @CsvSource({
        "roce_0,FI_VERBS_GID_IDX,4",
        "roce_0,FI_VERBS_GID_IDX,-1",
        "roce_0,FI_VERBS_IFACE,10.0.0.0/8",
        "ib_0:2,FI_VERBS_PKEY,0x8003",
        "ib_0:2,FI_VERBS_PKEY,red"
    })
    void aSettingThatFitsNothingIsNamed(String port, String setting, String value) {
        assertThatThrownBy(() -> Fabric.require(Cards.on(port).set(setting, value)))
                .hasMessageContaining(setting);
    }

    @Test
    void aPortIsDescribedInWords() {
        assertThat(port("roce_0", "FI_VERBS_PKEY", "auto").describe())
                .isEqualTo("active, Ethernet, GID 192.0.2.21 (index 7, RoCE v2), MTU 4096");
        assertThat(port("ib_1:1", "FI_VERBS_PKEY", "auto").describe())
                .startsWith("active, InfiniBand, LID 12, GID fe80:")
                .endsWith("MTU 1024");
    }

    @ParameterizedTest
    @CsvSource({
        "ib_0:2,ib_1:1,FI_VERBS_PKEY,auto",
        "ib_0:2,ib_1:1,FI_VERBS_PKEY,0x8002",
        "roce_0,roce_1:1,FI_VERBS_IFACE,all",
        "roce_0,roce_1:1,FI_VERBS_IFACE,2001:db8::/32"
    })
    void portsWithDifferentMtusAndTablesReachEachOther(String first, String second, String setting, String value) {
        Node one = testbed.open(Cards.on(first).set(setting, value));
        Node other = testbed.open(Cards.on(second).set(setting, value));
        for (long size : new long[] {8, 8192, 1 << 20}) {
            one.transfer(other, Message.tagged(size, size));
            other.transfer(one, Message.tagged(size, size));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ib_0:2,ib_1:1,FI_VERBS_PKEY,0x8003,one partition",
        "roce_0,roce_1:1,FI_VERBS_GID_IDX,0,UDP port 4791",
        "ib_0:2,roce_0,FI_VERBS_PKEY,auto,one is on InfiniBand and one on Ethernet"
    })
    void aPeerThatCannotBeReachedFailsWithWhatToCheck(
            String first, String second, String setting, String value, String advice) {
        Node caller = testbed.open(Cards.on(first).set("FI_VERBS_CONNECT_TIMEOUT", "1s"));
        caller.send(testbed.open(Cards.on(second).set(setting, value)), Message.tagged(1, 8));
        assertThat(caller.next(1).failure(Errno.ECONNREFUSED).message()).contains(advice);
    }

    @Test
    void aLowLimitOnLockedMemoryIsNamed() {
        VerbsCards.limitLockedMemory(64 << 10);
        assertThatThrownBy(() -> Fabric.require(Cards.on("roce_0"))).hasMessageContaining("ulimit -l");
    }

    @Test
    void anEndpointTakesFewerBuffersIfItMust() {
        Node node = testbed.open(Cards.on("roce_0"));
        VerbsCards.limitLockedMemory(1 << 20);
        Endpoint second =
                node.domain().endpoint().bind(node.peers()).bind(node.queue()).enable();
        VerbsCards.limitLockedMemory(0);
        assertThatThrownBy(() -> node.domain()
                        .endpoint()
                        .bind(node.peers())
                        .bind(node.queue())
                        .enable())
                .hasMessageContaining("ulimit -l");
        VerbsCards.limitLockedMemory(-1);
        second.tryReceive(Memory.NONE, 0, 0, 2);
        node.post(e -> e.tryInject(node.peer(second.address()), Memory.NONE, 0, 0));
        node.next(2).success();
    }
}
