package io.jfabric.efa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.CompletionLevel;
import io.jfabric.DeviceId;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.EndpointOption;
import io.jfabric.Errno;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.TrafficClass;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.Child;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.efa.interop.Libfabric;
import io.jfabric.hmem.Hmem;
import io.jfabric.standin.Emulator;
import io.jfabric.standin.Gpu;
import io.jfabric.standin.Jvm;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What real cards, and the libraries that come with them, insist on. */
@Tag("slow")
class CardTest {
    static final Hints HINTS = Hints.rdm().provider("efa").fabric("efa");

    @AutoClose
    private final Testbed testbed = new Testbed();

    @TempDir
    private Path network;

    private Child spawn(String... knobs) {
        return testbed.spawn(HINTS, Emulator.on(network, knobs));
    }

    private String tracing() {
        return "EFA_EMULATOR_TRACE=" + network.resolve("trace");
    }

    private long traced(String event) throws IOException {
        return Files.readAllLines(network.resolve("trace")).stream()
                .filter(line -> line.contains(" " + event))
                .count();
    }

    @Test
    void anEndpointOpensOnRdmaCore59() {
        Child node = spawn("EFA_EMULATOR_MIN_CQ_ATTR=56");
        node.transfer(node, Message.plain(1, 8));
    }

    @ParameterizedTest
    @CsvSource({"0xefa0,0xefa1,0", "0xefa1,0xefa0,0", "0xefa0,0xefa0,1", "0xefa1,0xefa3,1"})
    void theFirstGenerationReadsOnlyFromItsOwn(String from, String to, int byDevice) {
        Child sender = spawn("EFA_EMULATOR_RDMA=read", "EFA_EMULATOR_PART_ID=" + from);
        Child receiver = spawn("EFA_EMULATOR_RDMA=read", "EFA_EMULATOR_PART_ID=" + to);
        sender.transfer(receiver, Message.plain(1, 8).at(CompletionLevel.DELIVERY));
        receiver.transfer(sender, Message.plain(2, 8));
        sender.transfer(receiver, Message.plain(3, 2 * Efa.MIB));
        RemoteRegion region = receiver.share(MemoryKind.NATIVE, Efa.MIB);
        receiver.at(region, buffer -> buffer.fill(4));
        sender.run(node -> {
            Buffer copy = node.buffer(MemoryKind.NATIVE, Efa.MIB);
            node.post(e -> e.tryRead(node.peer(region.owner()), region, 0, copy.memory(), 0, Efa.MIB, 0));
            node.next().success();
            copy.check(4);
            assertThat(Efa.uses(node, "efa.long-read") + Efa.uses(node, "efa.rdma-access"))
                    .isEqualTo(2L * byDevice);
        });
    }

    @Test
    void theLimitOnQueuePairsIsNamed() {
        spawn("EFA_EMULATOR_MAX_QP=1")
                .run(node -> assertThatThrownBy(() -> node.testbed().open(HINTS))
                        .hasMessageContaining("queue pairs for all processes of this host, which is 1")
                        .hasMessageContaining("FI_EFA_SHARE_QUEUE_PAIRS"));
    }

    @Test
    void aDomainsEndpointsShareOneContextAndTheirAddressHandles() throws IOException {
        Child far = spawn();
        Child near = spawn(tracing());
        long opened = traced("open");
        Address target = far.address();
        near.run(node -> {
            for (int i = 0; i < 3; i++) {
                Endpoint another = node.domain()
                        .endpoint()
                        .bind(node.peers())
                        .bind(node.queue())
                        .enable();
                node.post(_ -> another.trySend(node.peer(target), Memory.NONE, 0, 0, 0));
                node.next().success();
            }
        });
        assertThat(List.of(traced("open") - opened, traced("create_ah"))).containsExactly(0L, 1L);
    }

    /** Each client is on a card of its own, and leaves without a word. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aServerOutlivesMoreHostsThanItHasAddressHandles(boolean disconnects) {
        Child server = spawn("EFA_EMULATOR_MAX_AH=8");
        Child clients = spawn("EFA_EMULATOR_CARDS=32");
        for (int card = 0; card < 32; card++) {
            clients.reopen(HINTS.domain("efa_" + card + "-rdm"));
            visit(clients, server, disconnects);
        }
        assertThat(server.log()).doesNotContain("WARNING", "too many handles");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aServerOutlivesAThousandOwnersOfOneQueuePair(boolean disconnects) {
        Child server = spawn();
        Address target = server.address();

        Child clients = spawn("EFA_EMULATOR_RQ_DEPTH=16", "EFA_EMULATOR_SQ_DEPTH=16");

        for (int i = 0; i < 1100; i++) {
            Address client = clients.call(node -> {
                Endpoint passing = node.keep(
                        "passing",
                        node.domain()
                                .endpoint()
                                .bind(node.peers())
                                .bind(node.queue())
                                .enable());
                node.post(_ -> passing.trySend(node.peer(target), Memory.NONE, 0, 0, 0));
                node.next().success();
                return passing.address();
            });
            server.run(node -> {
                node.post(e -> e.tryReceive(Memory.NONE, 0, 0, 0));
                node.next().success();
                if (disconnects) {
                    node.endpoint().disconnect(node.peer(client));
                }
            });
            clients.run(node -> node.kept("passing", Endpoint.class).close());
        }
    }

    private static void visit(Child client, Child server, boolean disconnects) {
        client.transfer(server, Message.plain(1, 8));
        server.transfer(client, Message.plain(2, 8));
        Address address = client.address();
        if (disconnects) {
            server.run(node -> node.endpoint().disconnect(node.peer(address)));
        }
        server.settle();
    }

    @Test
    void aPeerWhoseAddressHandleHasGoneIsStillToldThatItIsCutOff() {
        Child server = spawn();
        Child client = spawn();
        client.transfer(server, Message.plain(1, 8));
        server.transfer(client, Message.plain(2, 8));
        client.setPaused(true);
        Address address = client.address();
        server.run(node -> node.endpoint().disconnect(node.peer(address)));
        server.settle();
        client.send(server, Message.plain(3, 8).at(CompletionLevel.DELIVERY));
        server.settle();
        client.setPaused(false);
        client.next().failure(Errno.EPROTO);
        assertThat(server.log()).doesNotContain("not known");
    }

    @ParameterizedTest
    @CsvSource({"1,1,efa.rdma-access", "0,0,efa.rdma-access", "1,0,efa.packet-access", "0,1,efa.packet-access"})
    void writesWithDataArriveWhicheverSideTakesThemWithoutAReceive(int initiators, int targets, String path) {
        Child initiator = spawn("FI_EFA_USE_UNSOLICITED_WRITE_RECV=" + initiators);
        Child target = spawn("FI_EFA_USE_UNSOLICITED_WRITE_RECV=" + targets);
        RemoteRegion region = target.share(MemoryKind.NATIVE, 8);
        initiator.run(node -> {
            Transfer write = new Transfer()
                    .peer(node.peer(region.owner()))
                    .add(node.allocate(8))
                    .addRemote(region, 0, 8)
                    .data(7);
            node.post(e -> e.tryWrite(write));
            node.next().success();
            assertThat(Efa.uses(node, path)).isOne();
        });
        assertThat(target.next().success().data()).isEqualTo(7);
    }

    @Test
    void writesWithDataWaitForATargetThatDoesNotPoll() {
        Child initiator = spawn();
        Child target = spawn("EFA_EMULATOR_RQ_DEPTH=16");
        RemoteRegion region = target.share(MemoryKind.NATIVE, 8);
        initiator.transfer(target, Message.plain(1, 8));
        target.transfer(initiator, Message.plain(2, 8));
        target.setPaused(true);
        int count = 2000;
        initiator.run(node -> {
            Transfer write = new Transfer()
                    .peer(node.peer(region.owner()))
                    .add(node.allocate(8))
                    .addRemote(region, 0, 8)
                    .data(7);
            IntStream.range(0, count).forEach(_ -> node.post(e -> e.tryWrite(write)));
            node.testbed().settle();
            assertThat(node.unread()).hasSizeLessThan(count / 2);
        });
        target.setPaused(false);
        target.run(node -> node.successes(count));
    }

    @ParameterizedTest
    @CsvSource({"1,sl=8", "0,sl=0"})
    void theLowLatencyClassIsAskedForAndNotInsistedOn(int offered, String level) throws IOException {
        Child node = spawn(tracing(), "EFA_EMULATOR_SERVICE_LEVELS=" + offered);
        node.run(own -> own.domain()
                .endpoint()
                .bind(own.peers())
                .bind(own.queue())
                .option(EndpointOption.TRAFFIC_CLASS, TrafficClass.LOW_LATENCY)
                .enable());
        assertThat(Files.readAllLines(network.resolve("trace")))
                .filteredOn(line -> line.contains("create_qp"))
                .hasSize(2)
                .last()
                .asString()
                .contains(level);
    }

    /** The stand-in, like a card, cannot register a GPU's memory by its address. Without a dma-buf, the bytes go through the host. */
    @ParameterizedTest
    @CsvSource({"CUDA,true", "LEVEL_ZERO,true", "CUDA,false"})
    void deviceMemoryIsRegisteredAsADmaBuf(Gpu gpu, boolean cardTakesThem) {
        String name = gpu.install();
        String knob = cardTakesThem ? "EFA_EMULATOR_CARDS=1" : "EFA_EMULATOR_NO_DMABUF=1";
        Child target = spawn(knob);
        Child initiator = spawn(knob);
        RemoteRegion region = target.call(node -> {
            node.keep("neighbour", Hmem.allocate(new DeviceId(name, 0), 8));
            long pointer = Hmem.allocate(new DeviceId(name, 0), 30_000).memory().devicePointer() + 5000;
            Memory part = Memory.device(new DeviceId(name, 0), pointer, 20_000);
            if (gpu == Gpu.CUDA) {
                Gpu.copyAsApplication(pointer, Payload.bytes(3, 20_000));
            } else {
                Hmem.copy(Memory.wrap(Payload.bytes(3, 20_000)), 0, part, 0, 20_000);
            }
            return node.endpoint().share(node.domain().register(part), RemoteAccess.READ);
        });
        initiator.run(node -> {
            Buffer copy = node.buffer(MemoryKind.NATIVE, 20_000);
            node.post(e -> e.tryRead(node.peer(region.owner()), region, 0, copy.memory(), 0, 20_000, 0));
            node.next().success();
            copy.check(3);
            assertThat(Efa.uses(node, "efa.rdma-access")).isEqualTo(cardTakesThem && gpu.isStandIn() ? 1 : 0);
        });
    }

    @Test
    void discoveryListsTheCardBesideAGpuFirst() throws IOException {
        Path sysfs = network.resolve("sys");
        for (int card = 0; card < 2; card++) {
            String bus = card == 0 ? "10" : "a0";
            Path bridge = sysfs.resolve("devices/pci0000:" + bus);
            Path gpu = Files.createDirectories(bridge.resolve(card == 0 ? "0000:10:1c.0" : "0000:a0:1d.0"));
            Files.createSymbolicLink(
                    Files.createDirectories(sysfs.resolve("bus/pci/devices")).resolve(gpu.getFileName()), gpu);
            Files.createSymbolicLink(
                    Files.createDirectories(sysfs.resolve("class/infiniband/efa_" + card))
                            .resolve("device"),
                    Files.createDirectories(bridge.resolve("0000:" + bus + ":1b.0")));
        }
        List<String> names =
                Stream.of(Gpu.values()).filter(Gpu::isStandIn).map(Gpu::install).toList();
        spawn("EFA_EMULATOR_CARDS=2", "SYSFS_PATH=" + sysfs)
                .run(_ -> names.forEach(name -> assertThat(Fabric.getInfo(HINTS.near(new DeviceId(name, 1))))
                        .map(info -> info.nic().orElseThrow().pciAddress().orElseThrow())
                        .containsExactly("0000:a0:1b.0", "0000:10:1b.0")));
    }

    /** Opens a second endpoint on a node's queue pair and queue. */
    private static Address openPartner(Child child) {
        return child.call(node -> node.keep(
                        "partner",
                        node.domain()
                                .endpoint()
                                .bind(node.peers())
                                .bind(node.queue())
                                .enable())
                .address());
    }

    @Test
    void twoEndpointsShareAQueuePairAndNotTheirMessages() {
        Child shared = spawn("EFA_EMULATOR_MAX_QP=1", "FI_EFA_SHARE_QUEUE_PAIRS=1", "EFA_EMULATOR_REORDER=1");
        Address second = openPartner(shared);
        Child other = spawn();
        for (int size : new int[] {8, 50_000, 2 * Efa.MIB}) {
            Message message = Message.plain(1, size);
            shared.run(
                    node -> node.post(_ -> node.kept("partner", Endpoint.class).tryReceive(message.incoming(node))));
            other.transfer(shared, Message.plain(2, size));
            other.run(node -> {
                message.send(node, message.outgoing(node, second));
                node.next(1).success();
            });
            shared.run(node -> {
                node.next(1).success();
                message.checkBytes(node);
            });
            shared.transfer(other, Message.plain(3, size));
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Libfabric.rawAddress(second))
                .withMessageContaining("FI_EFA_SHARE_QUEUE_PAIRS");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEndpointThatClosesIsMissedWhileItsQueuePairLivesOn(boolean hadContact) {
        Child shared = spawn("FI_EFA_SHARE_QUEUE_PAIRS=1");
        Address second = openPartner(shared);
        Child other = spawn();
        if (hadContact) {
            other.run(node -> {
                node.post(e -> e.trySend(node.peer(second), Memory.NONE, 0, 0, 0));
                node.next().success();
            });
            shared.settle();
        }
        shared.run(node -> node.kept("partner", Endpoint.class).close());
        other.run(node -> {
            node.post(e -> e.tryReceive(node.peer(second), Memory.NONE, 0, 0, 0));
            node.next().failure(Errno.ECONNRESET);
        });
        other.transfer(shared, Message.plain(1, 8));
    }

    @Test
    void theLastMessagesOfAPeerArriveAlthoughTheFailureOfAnAnswerOvertakesThem() {
        Child receiver = spawn("EFA_EMULATOR_ERRORS_FIRST=1");
        Child sender = spawn();
        Address target = receiver.address();
        receiver.setPaused(true);
        sender.run(node -> {
            IntStream.range(0, 100).forEach(_ -> node.post(e -> e.trySend(node.peer(target), Memory.NONE, 0, 0, 0)));
            node.successes(100);
        });
        sender.exit();
        receiver.run(node -> {
            node.endpoint().progress(); // which reads one batch, and answers it
            Thread.sleep(200);
            node.setPaused(false);
            IntStream.range(0, 100).forEach(_ -> node.post(e -> e.tryReceive(Memory.NONE, 0, 0, 0)));
            node.successes(100);
        });
    }

    /** Injects to an address, with no poll, and exits without closing. */
    static final class Leaver {
        public static void main(String[] arguments) {
            Domain domain = Domain.open(Fabric.require(HINTS));
            AddressVector peers = domain.openAddressVector();
            Endpoint endpoint = domain.endpoint()
                    .bind(peers)
                    .bind(domain.openCompletionQueue(4))
                    .enable();
            Peer peer = peers.insert(Address.parse(arguments[0]));
            int accepted = 0;
            while (accepted < 100 && endpoint.tryInject(peer, Memory.NONE, 0, 0)) {
                accepted++;
            }
            IO.println(accepted);
            System.exit(0);
        }
    }

    /** Starts one whose injects cannot all be delivered while the receiver is paused, and returns their number with it. */
    private Map.Entry<Process, Integer> leaveInjectsFor(Child receiver) throws IOException {
        ProcessBuilder launch = Jvm.of(
                        Leaver.class, List.of(), receiver.address().toText())
                .redirectError(ProcessBuilder.Redirect.PIPE);
        Emulator.on(network).accept(launch);
        receiver.setPaused(true);
        Process sender = launch.start();
        int accepted = Integer.parseInt(sender.inputReader().readLine());
        assertThat(accepted).isGreaterThan(16);
        return Map.entry(sender, accepted);
    }

    /** On a machine that is too busy for the receiver to answer in time, the warning is as good. */
    @Test
    void theExitWaitsForInjectsThatThePeerHasHadNoRoomFor() throws Exception {
        Child receiver = spawn("EFA_EMULATOR_RQ_DEPTH=16");
        Map.Entry<Process, Integer> sender = leaveInjectsFor(receiver);
        int accepted = sender.getValue();
        Thread.sleep(300);
        receiver.setPaused(false);
        if (!sender.getKey().errorReader().readAllAsString().contains("may not have arrived")) {
            receiver.run(node -> {
                IntStream.range(0, accepted).forEach(_ -> node.post(e -> e.tryReceive(Memory.NONE, 0, 0, 0)));
                node.successes(accepted);
            });
        }
    }

    @Test
    void theExitWarnsOfInjectsThatAStalledPeerNeverTakes() throws Exception {
        Process sender = leaveInjectsFor(spawn("EFA_EMULATOR_RQ_DEPTH=16")).getKey();
        assertThat(sender.errorReader().readAllAsString()).contains("may not have arrived");
        assertThat(sender.waitFor()).isZero();
    }

    @Test
    void closingReportsTheInjectsThatAStalledPeerHasNoRoomFor() {
        Child receiver = spawn("EFA_EMULATOR_RQ_DEPTH=16");
        Child sender = spawn();
        Address target = receiver.address();
        receiver.setPaused(true);
        sender.run(node -> {
            Peer peer = node.peer(target);
            int accepted = 0;
            while (accepted < 100 && node.endpoint().tryInject(peer, Memory.NONE, 0, 0)) {
                accepted++;
            }
            assertThat(accepted).isGreaterThan(16);
            node.endpoint().close();
            assertThat(node.next().failure(Errno.ETIMEDOUT).sourceAddress()).isEqualTo(target);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theCardLetsGoOfABufferWhoseArenaClosesAlthoughItsSenderDoesNotPoll(boolean confined) {
        Child sender = spawn();
        Child receiver = spawn();
        sender.transfer(receiver, Message.plain(1, 8).at(CompletionLevel.DELIVERY));
        receiver.transfer(sender, Message.plain(2, 8));
        Address target = receiver.address();
        sender.setPaused(true);
        sender.run(node -> {
            try (Arena arena = confined ? Arena.ofConfined() : Arena.ofShared()) {
                Memory source = Payload.fill(Memory.wrap(arena.allocate(2 * Efa.MIB)), 3);
                node.post(e -> e.trySend(node.peer(target), source, 0, source.byteSize(), 3));
                assertThat(Efa.uses(node, "efa.long-read")).isOne();
            }
        });
        receiver.receive(Message.plain(3, 2 * Efa.MIB));
        receiver.settle();
        sender.setPaused(false);
        receiver.next().failure(Errno.EREMOTEIO);
        sender.next().failure(Errno.EFAULT);
        sender.transfer(receiver, Message.plain(4, 2 * Efa.MIB));
    }
}
