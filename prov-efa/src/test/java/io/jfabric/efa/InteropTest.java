package io.jfabric.efa;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Address;
import io.jfabric.AtomicOperator;
import io.jfabric.CompletionLevel;
import io.jfabric.Datatype;
import io.jfabric.Hints;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.Child;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Partner;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.efa.interop.Libfabric;
import io.jfabric.standin.Emulator;
import io.jfabric.standin.Garbage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Against C libfabric, on the emulator. */
@Tag("slow")
class InteropTest {
    private static final Hints HINTS = Hints.rdm().provider("efa").fabric("efa");

    /** Around the ends of the eager protocols of both sides, and of the medium and the long-CTS ones. */
    private static final int[] SIZES = {
        0,
        1,
        8760,
        8761,
        8840,
        8841,
        8904,
        8905,
        8908,
        8909,
        8928,
        8929,
        65_536,
        65_537,
        284_672,
        284_673,
        Efa.MIB - 1,
        Efa.MIB,
        Efa.MIB + 1
    };

    @AutoClose
    private final Testbed testbed = new Testbed();

    @TempDir
    private Path network;

    private CPeer c;
    private Child java;
    private int seed;
    private boolean old;

    private void open(String library, String rdma, int reorder, String... more) throws IOException {
        List<String> knobs = new ArrayList<>(
                List.of("EFA_EMULATOR_RDMA=" + rdma, "EFA_EMULATOR_REORDER=" + reorder, "EFA_EMULATOR_JITTER_US=100"));
        knobs.addAll(List.of(more));
        Consumer<ProcessBuilder> launch = Emulator.on(network, knobs.toArray(String[]::new));
        String debian =
                "/usr/lib/" + System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu/libfabric.so.1";
        old = library.equals("1.17");
        c = switch (library) {
            case "2.6" -> new CPeer(launch, "peer", "efa");
            case "1.17" -> new CPeer(launch, "env", "LD_PRELOAD=" + debian, "peer", "efa", "api=1.17");
            default -> new CPeer(launch, "env", "LD_PRELOAD=" + Emulator.olderLibfabric(library), "peer", "efa");
        };
        java = testbed.spawn(HINTS, launch);
        c.ask("insert address=" + HexFormat.of().formatHex(Libfabric.rawAddress(java.address())));
    }

    @AfterEach
    void closePeer() {
        if (c != null) {
            assertThat(java.log()).doesNotContain("WARNING");
            c.close();
        }
    }

    @ParameterizedTest
    @CsvSource({"2.6,on,0", "2.6,on,1", "2.6,off,0", "2.6,off,1", "2.6,read,1", "1.17,on,1", "1.17,off,0"})
    void messagesGoBothWays(String library, String rdma, int reorder) throws IOException {
        open(library, rdma, reorder);
        for (int size : SIZES) {
            for (int variant = 0; variant < 8; variant++) {
                toC(size, (variant & 1) != 0, (variant & 2) != 0, (variant & 4) != 0);
                fromC(
                        size,
                        (variant & 1) != 0,
                        (variant & 2) != 0,
                        (variant & 4) != 0,
                        variant % 3 == 0 ? MemoryKind.HEAP : MemoryKind.NATIVE);
            }
        }
        toC(64 * Efa.MIB, true, false, false);
        fromC(64 * Efa.MIB, true, false, false, MemoryKind.NATIVE);
    }

    /** A delivery-complete message has remote data too. */
    private void toC(int size, boolean tagged, boolean expected, boolean delivery) throws IOException {
        int pattern = ++seed;
        Address to = c.address;
        String receive = (tagged ? "trecv tag=77" : "recv") + " len=" + size + " seed=" + pattern;
        if (expected) {
            c.ask(receive);
        }
        java.run(node -> {
            Transfer send = new Transfer()
                    .peer(node.peer(to))
                    .tag(77)
                    .add(node.buffer(MemoryKind.NATIVE, size)
                            .put(0, CPeer.pattern(pattern, size))
                            .memory());
            Transfer ready = delivery ? send.level(CompletionLevel.DELIVERY).data(0xfedc_ba98L) : send;
            node.post(e -> tagged ? e.trySendTagged(ready) : e.trySend(ready));
        });
        if (!expected) {
            java.settle();
            c.ask(receive);
        }
        Map<String, String> done = c.await();
        assertThat(done).containsEntry("len", String.valueOf(size)).containsEntry("verified", "yes");
        if (expected || !old) { // 1.17 overwrites the flags of a message that was unexpected, whoever sent it
            assertThat(done.get("data")).isEqualTo(delivery ? "0xfedcba98" : null);
        }
        java.next().success();
    }

    private void fromC(int size, boolean tagged, boolean expected, boolean delivery, MemoryKind kind)
            throws IOException {
        int pattern = ++seed;
        Address from = c.address;
        Partner.Step receive = node -> {
            Transfer into = new Transfer()
                    .peer(node.peer(from))
                    .tag(77)
                    .add(node.keep("target", node.buffer(kind, size)).memory());
            node.post(e -> tagged ? e.tryReceiveTagged(into) : e.tryReceive(into));
        };
        if (expected) {
            java.run(receive);
        }
        c.ask((tagged ? "tsend tag=77" : "send") + " len=" + size + " seed=" + pattern
                + (delivery ? " delivery=1 data=0xfedcba98" : ""));
        if (!expected) {
            java.settle();
            java.run(receive);
        }
        assertThat(java.next().success())
                .extracting(Outcome::byteCount, Outcome::data)
                .containsExactly((long) size, delivery ? 0xfedc_ba98L : 0);
        java.run(node -> assertThat(
                        Arrays.mismatch(node.kept("target", Buffer.class).bytes(), CPeer.pattern(pattern, size)))
                .isEqualTo(-1));
        c.await();
    }

    @Test
    void aStrangerInCIsHeardAndItsBurstKeepsItsOrder() throws IOException {
        open("2.6", "on", 1);
        int count = 200;
        IntStream.range(0, count).forEach(i -> c.ask("send len=" + SIZES[i % 14] + " seed=" + i));
        java.run(node -> IntStream.range(0, count).forEach(i -> {
            Buffer target = node.buffer(MemoryKind.NATIVE, SIZES[i % 14]);
            node.post(e -> e.tryReceive(target.memory(), 0, SIZES[i % 14], 0));
            node.next().success();
            assertThat(target.bytes()).isEqualTo(CPeer.pattern(i, SIZES[i % 14]));
        }));
    }

    @ParameterizedTest
    @CsvSource({"on,0,1", "on,1,0", "off,0,1", "off,1,1", "read,1,1"})
    void accessesGoBothWays(String rdma, int reorder, int unsolicited) throws IOException {
        open("2.6", rdma, reorder, "EFA_EMULATOR_UNSOLICITED=" + unsolicited);
        for (int size : SIZES) {
            atC(size);
            atJava(size);
        }
        atC(64 * Efa.MIB);
        atJava(64 * Efa.MIB);
        atomics();
    }

    /** Up to 2.0, libfabric takes such writes without a receive and does not say so. 2.1 to 2.3 refuse a peer that differs. */
    @ParameterizedTest
    @ValueSource(strings = {"1.22", "2.0", "2.3"})
    void writesWithDataGoBothWaysWithOlderReleases(String library) throws IOException {
        open(library, "on", 0);
        for (int size : new int[] {8, 65_537}) {
            atC(size);
            atJava(size);
        }
    }

    private RemoteRegion regionOfC(Map<String, String> region, int size) {
        return Libfabric.region(
                c.address,
                Long.decode(region.get("addr")),
                size,
                Long.decode(region.get("key")),
                RemoteAccess.values());
    }

    private void atC(int size) throws IOException {
        Map<String, String> own = c.ask("region len=" + (size + 1));
        RemoteRegion region = regionOfC(own, size + 1);
        for (String form : size > Efa.MIB + 1 ? List.of("plain") : List.of("plain", "delivery", "data", "inject")) {
            int pattern = ++seed;
            java.run(node -> {
                Memory source = node.buffer(MemoryKind.NATIVE, size)
                        .put(0, CPeer.pattern(pattern, size))
                        .memory();
                Transfer write = new Transfer()
                        .peer(node.peer(region.owner()))
                        .add(source)
                        .addRemote(region, 1, size);
                boolean injects =
                        form.equals("inject") && size <= node.domain().info().limit(Limit.RMA_INJECT_SIZE);
                Transfer ready = form.equals("data")
                        ? write.data(9)
                        : form.equals("delivery") ? write.level(CompletionLevel.DELIVERY) : write;
                node.post(e -> injects ? e.tryInjectWrite(ready) : e.tryWrite(ready));
                node.successes(injects ? 0 : 1);
            });
            if (form.equals("data")) {
                assertThat(c.await()).containsEntry("op", "remote").containsEntry("data", "0x9");
            }
            assertThat(c.ask("check region=" + own.get("region") + " seed=" + pattern + " offset=1 len=" + size
                            + " timeout=20000"))
                    .as("%s write of %d", form, size)
                    .containsEntry("verified", "yes");
        }
        int last = seed;
        java.run(node -> {
            Buffer copy = node.buffer(size % 2 == 0 ? MemoryKind.NATIVE : MemoryKind.HEAP, size);
            node.post(e -> e.tryRead(node.peer(region.owner()), region, 1, copy.memory(), 0, size, 0));
            node.next().success();
            assertThat(Arrays.mismatch(copy.bytes(), CPeer.pattern(last, size))).isEqualTo(-1);
        });
    }

    private static String target(RemoteRegion region) {
        return " addr=" + region.baseAddress() + " key=0x" + Long.toHexString(Libfabric.key(region));
    }

    private void atJava(int size) throws IOException {
        RemoteRegion region = java.share(MemoryKind.NATIVE, size + 1L);
        for (String form : size > Efa.MIB + 1 ? List.of(" delivery=1") : List.of(" delivery=1", " data=9")) {
            int pattern = ++seed;
            c.ask("write len=" + size + " seed=" + pattern + target(region) + form);
            c.await();
            if (form.contains("data")) {
                assertThat(java.next().success())
                        .extracting(Outcome::data, Outcome::byteCount)
                        .containsExactly(9L, (long) size);
            }
            java.at(
                    region,
                    buffer -> assertThat(Arrays.mismatch(
                                    buffer.bytes(), Arrays.copyOf(CPeer.pattern(pattern, size), size + 1)))
                            .isEqualTo(-1));
        }
        c.ask("read len=" + size + " seed=" + seed + target(region));
        assertThat(c.await()).containsEntry("verified", "yes");
    }

    private void atomics() throws IOException {
        RemoteRegion ours = java.share(MemoryKind.NATIVE, 8);
        List<String> fetched = new ArrayList<>();
        for (String command : List.of(
                "add value=2 delivery=1",
                "add value=3",
                "fadd value=4",
                "cswap value=20 compare=9",
                "cswap value=1 compare=9")) {
            c.ask(command + target(ours));
            fetched.add(c.await().get("value"));
        }
        assertThat(fetched).containsExactly(null, null, "0x5", "0x9", "0x14");
        assertThat(java.bytesOf(ours).getLong()).isEqualTo(20);

        Map<String, String> own = c.ask("region len=8");
        RemoteRegion theirs = regionOfC(own, 8);
        assertThat(java.<long[]>call(node -> {
                    Peer peer = node.peer(theirs.owner());
                    long[] former = new long[3];
                    node.post(e -> e.tryInjectAtomic(peer, theirs, 0, Datatype.UINT64, AtomicOperator.SUM, 5));
                    node.post(e -> e.tryFetchAtomic(
                            peer, theirs, 0, Datatype.UINT64, AtomicOperator.SUM, 4, Memory.wrap(former), 0, 0));
                    node.post(e -> e.tryCompareAtomic(
                            peer,
                            theirs,
                            0,
                            Datatype.UINT64,
                            AtomicOperator.SWAP_IF_EQUAL,
                            20,
                            9,
                            Memory.wrap(former),
                            8,
                            0));
                    node.post(e -> e.tryFetchAtomic(
                            peer, theirs, 0, Datatype.UINT64, AtomicOperator.READ, 0, Memory.wrap(former), 16, 0));
                    node.successes(3);
                    return former;
                }))
                .containsExactly(5, 9, 20);
        assertThat(c.ask("peek region=" + own.get("region"))).containsEntry("value", "0x14");
    }

    @ParameterizedTest
    @ValueSource(ints = {8, Efa.MIB})
    void theDataPathAllocatesNothing(int size) {
        assertThat(testbed.spawn(HINTS, Emulator.on(network))
                        .<Long>call(node ->
                                Garbage.least(node.domain(), node.endpoint(), node.queue(), node.peer(node), size)))
                .isZero();
    }
}
