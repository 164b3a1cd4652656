package io.jfabric.net;

import static io.jfabric.conformance.harness.Message.plain;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.AllocationHint;
import io.jfabric.AtomicOperator;
import io.jfabric.CompletionLevel;
import io.jfabric.Datatype;
import io.jfabric.Errno;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.TransferFlag;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.os.Linux;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is registered, copied and mapped, by the test device's own counts. */
class MemoryTest {
    @AutoClose
    private final Testbed testbed = new Testbed();

    private final FaultyNetwork network = new FaultyNetwork(1);
    private final Node initiator = testbed.open(network.hints().set("FI_EFA_MR_MAX_CACHED_COUNT", "4"));
    private final Node target = testbed.open(network.hints());
    private final Peer peer = initiator.peer(target);
    private final RemoteRegion region = target.share(MemoryKind.NATIVE, Net.MIB);

    @BeforeEach
    void shakeHands() {
        initiator.transfer(target, plain(1, 8).at(CompletionLevel.DELIVERY));
        testbed.settle();
        network.packets.clear();
        network.registrations = 100;
    }

    @Test
    void anInjectedWriteIsOneRdmaWriteAndNoRegistration() {
        int size = (int) initiator.domain().info().limit(Limit.RMA_INJECT_SIZE);
        Buffer source = initiator.buffer(MemoryKind.NATIVE, size);
        for (int i = 1; i <= 50; i++) {
            source.fill(i);
            initiator.post(e -> e.tryWrite(new Transfer()
                    .peer(peer)
                    .add(source.memory())
                    .addRemote(region, 0, size)
                    .with(TransferFlag.INJECT)));
            source.clear();
            assertThat(initiator.next().success().byteCount()).isEqualTo(size);
            initiator.post(
                    e -> e.tryInjectWrite(peer, region, 0, source.fill(50).memory(), 0, size));
        }
        testbed.settle();
        target.at(region, buffer -> buffer.check(0, size, 50));
        assertThat(List.of(network.writes, network.registrations, network.packets.size()))
                .containsExactly(100, 100, 0);
    }

    @Test
    void accessesOfNoBytesRegisterNothing() {
        initiator.post(e -> e.tryWrite(peer, region, 0, Memory.NONE, 0, 0, 0));
        initiator.post(e -> e.tryRead(peer, region, 0, Memory.NONE, 0, 0, 0));
        initiator.successes(2);
        assertThat(network.registrations).isEqualTo(100);
    }

    private void write(Memory source) {
        initiator.post(e -> e.tryWrite(peer, region, 0, source, 0, source.byteSize(), 0));
        initiator.next().success();
    }

    @Test
    void aBufferIsRegisteredOnceAndTheCacheIsBounded() {
        int before = network.liveRegistrations;
        Memory source = initiator.allocate(Net.MIB);
        write(source);
        write(source);
        assertThat(List.of(network.registrations, network.writes)).containsExactly(101, 2);
        IntStream.range(0, 20).forEach(_ -> write(initiator.allocate(Net.MIB)));
        assertThat(network.liveRegistrations).isEqualTo(before + 4);
    }

    @Test
    void aRegistrationDiesWithItsMemory() {
        int before = network.liveRegistrations;
        try (Arena arena = Arena.ofShared()) {
            write(Memory.wrap(arena.allocate(Net.MIB)));
        }
        write(Memory.wrap(ByteBuffer.allocateDirect(Net.MIB)));
        System.gc();
        testbed.driveUntil("the registrations to end", () -> network.liveRegistrations == before);
    }

    @Test
    void memoryThatTheCardRefusesIsCopied() {
        Buffer source = initiator.buffer(MemoryKind.NATIVE, Net.MIB).fill(1);
        Buffer copy = initiator.buffer(MemoryKind.NATIVE, Net.MIB);
        network.registers = memory -> !List.of(source.memory(), copy.memory()).contains(memory);
        write(source.memory());
        initiator.post(e -> e.tryRead(peer, region, 0, copy.memory(), 0, Net.MIB, 0));
        initiator.next().success();
        copy.check(1);
        assertThat(network.reads).as("reads of 64 KiB").isEqualTo(16);
    }

    @Test
    void anEndpointThatCanRegisterNothingSaysSo() {
        network.registers = _ -> false;
        Node node = testbed.open(network.hints());
        node.send(target, plain(1, 8));
        assertThat(node.next().failure(Errno.ENOMEM).message()).contains("ulimit -l");
    }

    @Test
    void cardMemoryIsGrantedWhileThereIsSome() {
        MemoryRegion onCard = target.domain().allocate(FaultyNetwork.CARD_MEMORY, AllocationHint.DEVICE_NIC_MEM);
        assertThat(onCard.appliedHint()).contains(AllocationHint.DEVICE_NIC_MEM);
        assertThat(target.domain().allocate(8, AllocationHint.DEVICE_NIC_MEM).appliedHint())
                .isEmpty();

        RemoteRegion counter = target.endpoint().share(onCard, RemoteAccess.values());
        initiator.post(e ->
                e.tryFetchAtomic(peer, counter, 0, Datatype.INT64, AtomicOperator.SUM, 7, initiator.allocate(8), 0, 0));
        initiator.next().success();
        assertThat(onCard.segment().get(JAVA_LONG, 0)).isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void bothPoolsAreWholePagesAndLeftOutOfAForkOnRequest(boolean forkSafe) throws IOException {
        List<MemorySegment> chunks = new ArrayList<>();
        network.registers = memory -> chunks.add(memory.segment());
        Node node = testbed.open(network.hints().set("FI_EFA_FORK_SAFE", String.valueOf(forkSafe)));
        node.post(e -> e.tryRead(node.peer(target), region, 0, Memory.wrap(new byte[Net.MIB]), 0, Net.MIB, 0));
        node.next().success();

        assertThat(chunks).hasSizeGreaterThanOrEqualTo(2);
        for (MemorySegment chunk : chunks) {
            assertThat((chunk.address() | chunk.byteSize()) % Linux.pageSize()).isZero();
            assertThat(flagsOfMapping(chunk.address()).contains(" dc ")).isEqualTo(forkSafe);
        }
    }

    private static String flagsOfMapping(long address) throws IOException {
        return Pattern.compile("(?ms)^([0-9a-f]+)-([0-9a-f]+) .*?^VmFlags:(.*?)$")
                .matcher(Files.readString(java.nio.file.Path.of("/proc/self/smaps")))
                .results()
                .filter(found -> Long.parseUnsignedLong(found.group(1), 16) <= address
                        && address < Long.parseUnsignedLong(found.group(2), 16))
                .findFirst()
                .orElseThrow()
                .group(3);
    }
}
