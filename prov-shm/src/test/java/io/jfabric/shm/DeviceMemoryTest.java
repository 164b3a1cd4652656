package io.jfabric.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.DeviceId;
import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.conformance.harness.Child;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Partner;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.hmem.Hmem;
import io.jfabric.standin.Gpu;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Device memory between two processes. The counts are the stand-in's, and are not checked on a real GPU. */
@ParameterizedClass
@EnumSource(Gpu.class)
@Tag("slow")
class DeviceMemoryTest {
    @AutoClose
    private final Testbed testbed = new Testbed();

    private final Gpu gpu;
    private final String name;
    private final DeviceId device;
    private final Node sender;
    private long seed;

    DeviceMemoryTest(Gpu gpu) {
        this.gpu = gpu;
        name = gpu.install();
        device = new DeviceId(name, 0);
        sender = testbed.open(Shm.HINTS);
    }

    private void transfer(String from, Partner receiver, String to) {
        try (Iov source = new Iov(device, from)) {
            transfer(source, receiver, to);
        }
    }

    private void transfer(Iov source, Partner receiver, String to) {
        source.fill(++seed).send(sender, receiver.address());
        receive(receiver, name, to, seed, source.transfer.byteCount());
        sender.next().success();
    }

    private static void receive(Partner receiver, String name, String shape, long seed, long size) {
        receiver.run(node -> {
            try (Iov target = new Iov(new DeviceId(name, 0), shape)) {
                Outcome outcome = target.receive(node);
                long placed = Math.min(size, target.transfer.byteCount());
                assertThat(outcome.errno()).as(outcome.message()).isEqualTo(placed < size ? Errno.ETRUNC : null);
                assertThat(List.of(outcome.byteCount(), outcome.discardedBytes()))
                        .containsExactly(placed, size - placed);
                target.check(seed, placed);
            }
        });
    }

    private void assertCount(Partner where, String count, long expected) {
        Gpu counted = gpu;
        if (gpu.isStandIn()) {
            assertThat(where.<Long>call(_ -> counted.count(count))).as(count).isEqualTo(expected);
        }
    }

    @Test
    void anyMixArrivesAtAnySizeWholeOrTruncated() {
        Child receiver = testbed.spawn(Shm.HINTS);
        transfer("h16 d4000", receiver, "d100 h3916");
        for (int size : new int[] {1, 2, 41, 4096, 16384, 16385, 131_073, Shm.MIB, 64 * Shm.MIB}) {
            List<String> shapes = List.of(
                    "d" + size,
                    "h" + size / 7 + " d" + (size - size / 7),
                    "d" + size / 3 + " h" + (size - size / 3),
                    "d" + size / 5 + " d" + (size - size / 5),
                    "h" + size);
            for (int from = 0; from < shapes.size(); from++) {
                try (Iov source = new Iov(device, shapes.get(from))) {
                    for (String to : size > Shm.MIB ? List.of(shapes.get((3 + from) % shapes.size())) : shapes) {
                        transfer(source, receiver, to);
                    }
                    transfer(source, receiver, "d" + size / 2);
                    transfer(source, receiver, "h" + size / 4 + " d" + size / 3);
                }
            }
        }
    }

    @Test
    void aHostHeaderWithASmallDevicePayloadCostsOneCopyOnEachSide() {
        Child receiver = testbed.spawn(Shm.HINTS);
        try (Iov source = new Iov(device, "h16 d4000").fill(1)) {
            long before = gpu.isStandIn() ? gpu.count("copies_out") : 0;
            source.send(sender, receiver.address());
            sender.next().success();
            assertCount(sender, "copies_out", before + 1);
            receive(receiver, name, "h16 d4000", 1, 4016);
            assertCount(receiver, "copies_in", 1);
        }
    }

    @Test
    void deviceToDeviceIsOneCopyFromAHandleThatIsOpenedOnce() {
        Child receiver = testbed.spawn(Shm.HINTS);
        try (Iov source = new Iov(device, "d9000000")) {
            IntStream.range(0, 3).forEach(_ -> transfer(source, receiver, "d9000000"));
        }
        assertCount(receiver, "opens", 1);
        assertCount(receiver, "copies_across", 3);
        assertCount(receiver, "copies_in", 0);
        sender.close();
        Gpu counted = gpu;
        receiver.run(node -> node.testbed()
                .driveUntil("the import to close", () -> !counted.isStandIn() || counted.count("imports") == 0));
    }

    @Test
    void anAddressThatIsAllocatedAgainGivesTheNewBytes() {
        Child receiver = testbed.spawn(Shm.HINTS);
        Set<Long> pointers = new HashSet<>();
        for (int round = 0; round < 4; round++) {
            try (Iov source = new Iov(device, "d4000000")) {
                pointers.add(source.transfer.buffers().get(0).devicePointer());
                transfer(source, receiver, "d4000000");
            }
            Shm.transfer(sender, receiver, round, Shm.MIB);
        }
        assertThat(pointers).hasSizeLessThan(4);
        assertCount(receiver, "opens", 4);
        assertCount(receiver, "imports", 1);
    }

    @Test
    void smallAllocationsOfOnePoolAreToldApart() {
        Child receiver = testbed.spawn(Shm.HINTS);
        try (Iov first = new Iov(device, "d20000");
                Iov second = new Iov(device, "d20000")) {
            transfer(first, receiver, "d20000");
            transfer(second, receiver, "d20000");
        }
        transfer("d30000", receiver, "d30000");
        assertCount(receiver, "copies_across", 3);
    }

    @Test
    void aHandleStaysGoodWhenItsNeighboursInThePoolAreFreed() {
        Child exporter = testbed.spawn(Shm.HINTS);
        String interfaceName = name;
        exporter.run(node -> node.keep("source", new Iov(new DeviceId(interfaceName, 0), "d20000").fill(5)));
        for (int round = 0; round < 2; round++) {
            Child receiver = testbed.spawn(Shm.HINTS);
            Address target = receiver.address();
            exporter.run(node -> node.kept("source", Iov.class).send(node, target));
            receive(receiver, name, "d20000", 5, 20_000);
            assertCount(receiver, "copies_across", 1);
            exporter.run(_ -> IntStream.range(0, 9)
                    .forEach(_ ->
                            Hmem.allocate(new DeviceId(interfaceName, 0), 8).close()));
        }
    }

    @Test
    void whatTheApplicationHasJustCopiedToTheDeviceIsWhatIsSent() {
        Child receiver = testbed.spawn(Shm.HINTS);
        try (Iov source = new Iov(device, "d100000").fill(0)) {
            for (int round = 1; round < 4; round++) {
                Memory memory = source.transfer.buffers().get(0);
                if (gpu == Gpu.CUDA) {
                    Gpu.copyAsApplication(
                            memory.devicePointer() + source.transfer.buffers().byteOffset(0),
                            Payload.bytes(round, 100_000));
                } else {
                    source.fill(round);
                }
                source.send(sender, receiver.address());
                receive(receiver, name, "d100000", round, 100_000);
                sender.next().success();
            }
        }
    }

    @Test
    void theHandleCacheIsBounded() {
        Child receiver = testbed.spawn(Shm.HINTS);
        List<Iov> sources =
                Stream.generate(() -> new Iov(device, "d20000")).limit(140).toList();
        sources.forEach(source -> transfer(source, receiver, "d20000"));
        transfer(sources.getFirst(), receiver, "d20000");
        sources.forEach(Iov::close);
        assertCount(receiver, "imports", 128);
    }

    @Test
    void aSourceMayBeOverwrittenAsSoonAsItsSendCompletes() {
        int size = 256 * Shm.MIB;
        Child receiver = testbed.spawn(Shm.HINTS);
        String interfaceName = name;
        receiver.run(node -> {
            Iov target = node.keep("target", new Iov(new DeviceId(interfaceName, 0), "d" + size));
            node.post(endpoint -> endpoint.tryReceive(target.transfer));
        });
        try (Iov source = new Iov(device, "d" + size).fill(1)) {
            source.send(sender, receiver.address());
            sender.next().success();
            source.fill(2);
            receiver.run(node -> node.kept("target", Iov.class)
                    .check(1, node.next().success().byteCount()));
        }
    }

    @Test
    void withoutIpcTheBytesGoThroughTheHostAndOneLineSaysSo() {
        Child receiver = testbed.spawn(Shm.HINTS, launch -> launch.environment().put("STAND_IN_NO_IPC", "1"));
        transfer("d1000000", receiver, "d1000000");
        transfer("d2000000", receiver, "d2000000");
        assertCount(receiver, "copies_across", 0);
        testbed.driveUntil("the log", () -> !gpu.isStandIn() || receiver.log().contains("IPC failed"));
        assertThat(receiver.log().split("IPC failed", -1)).hasSizeLessThan(3);
    }

    @Test
    void aHandleThatNamesItsProcessIsOpenedToo() {
        Child exporter = testbed.spawn(Shm.HINTS, launch -> launch.environment().put("STAND_IN_OPAQUE_IPC", "1"));
        Child receiver = testbed.spawn(Shm.HINTS);
        Address target = receiver.address();
        String interfaceName = name;
        exporter.run(node ->
                new Iov(new DeviceId(interfaceName, 0), "d100000").fill(7).send(node, target));
        receive(receiver, name, "d100000", 7, 100_000);
        assertCount(receiver, "copies_across", 1);
    }

    @Test
    void newThreadsAndVirtualOnesNeedNoContextAndAreLeftWithNone() throws Exception {
        Node receiver = testbed.open(Shm.HINTS);
        try (Iov source = new Iov(device, "d100000");
                MemoryRegion region =
                        sender.domain().register(source.transfer.buffers().get(0))) {
            source.transfer.clear().add(region);
            for (Thread.Builder kind : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
                FutureTask<Long> task = new FutureTask<>(() -> {
                    transfer(source, receiver, "d100003");
                    transfer(source, receiver, "h100003");
                    long[] context = {0};
                    if (gpu == Gpu.CUDA) {
                        gpu.call("cuCtxGetCurrent", (Object) context);
                    }
                    return context[0];
                });
                kind.start(task);
                assertThat(task.get()).isZero();
            }
        }
    }

    @Test
    void aFalsePointerFailsThatOperationAlone() {
        Node receiver = testbed.open(Shm.HINTS);
        Memory invented = Memory.device(device, 4096, Shm.MIB);
        assertThatIllegalStateException()
                .isThrownBy(() -> sender.endpoint().tryInject(sender.peer(receiver), invented, 0, 8));
        Shm.send(sender, receiver.address(), 1, invented);
        Shm.receive(receiver, 1, receiver.allocate(Shm.MIB));
        sender.next().failure(Errno.EFAULT);
        receiver.next().failure(Errno.EREMOTEIO);
        Shm.send(sender, receiver.address(), 2, sender.allocate(8));
        Shm.receive(receiver, 2, invented);
        receiver.next().failure(Errno.EFAULT);
        sender.next().success();
        transfer("d8", receiver, "d8");
    }

    @Test
    void hostTrafficLoadsNoDriverAndNoJnaAndStartsNoThread(@TempDir Path directory) throws IOException {
        Path classes = directory.resolve("classes");
        Child plain = testbed.spawn(Shm.HINTS.need(Capability.TAGGED));
        Child withHmem =
                testbed.spawn(Shm.HINTS.need(Capability.TAGGED, Capability.HMEM), "-Xlog:class+load:file=" + classes);
        for (int size : new int[] {8, Shm.MIB}) {
            Shm.transfer(plain, withHmem, 1, size);
            Shm.transfer(withHmem, plain, 2, size);
        }
        assertThat(withHmem.<Integer>call(_ -> Thread.activeCount())).isEqualTo(plain.call(_ -> Thread.activeCount()));
        assertThat(Files.readString(Path.of("/proc/" + withHmem.handle().pid() + "/maps")))
                .doesNotContain("libcuda", "libze");
        assertThat(Files.readString(classes)).contains("IoCursor").doesNotContain("com.sun.jna");

        withHmem.run(_ -> Hmem.interfaces());
        assertCount(withHmem, "contexts", 0);
        plain.run(node -> assertThatIllegalStateException()
                .isThrownBy(() -> Shm.receive(node, 1, Memory.device(DeviceId.cuda(0), 4096, 8)))
                .withMessageContaining("HMEM"));
    }

    @Test
    void aFreedAllocationIsLetGoAlthoughItsOwnerStaysAndSendsNoMore() {
        Child receiver = testbed.spawn(Shm.HINTS);
        transfer("d4000000", receiver, "d4000000");
        assertCount(receiver, "opens", 1);
        Gpu counted = gpu;
        receiver.run(node -> node.testbed()
                .driveUntil("the import to close", () -> !counted.isStandIn() || counted.count("imports") == 0));
        transfer("d4000000", receiver, "d4000000");
    }
}
