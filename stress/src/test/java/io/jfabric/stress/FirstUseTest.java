package io.jfabric.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.AtomicOperator;
import io.jfabric.CompletionLevel;
import io.jfabric.Datatype;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteRegion;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.standin.Jvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A lambda that is first linked while the heap is full may fail for good, so a post to a known peer links none. */
class FirstUseTest {
    private static final String LOADING = "Java stack when loading ";
    private static final long[] SIZES = {0, 8, 5000, 20_000, 300_000, 3 * Fabrics.MIB};

    @ParameterizedTest
    @EnumSource(names = {"SHM", "EFA_SOFT"})
    void aPostToAKnownPeerLinksNoLambda(Fabrics fabric, @TempDir Path folder) throws Exception {
        Path log = folder.resolve("log");
        List<String> options =
                List.of("-Xlog:class+load+cause:file=" + log + ":none", "-XX:LogClassLoadingCauseFor=$$Lambda");
        Process child = Jvm.of(FirstUseTest.class, options, fabric.name()).start();
        try {
            assertThat(child.waitFor()).isZero();
        } finally {
            child.destroyForcibly();
        }
        List<String> stacks = Stream.of(Files.readString(log).split(LOADING))
                .filter(stack -> stack.contains("FirstUseTest.useEveryProtocol"))
                .toList();
        assertThat(stacks).as("the lambdas, with this test's own").isNotEmpty();
        assertThat(stacks).noneMatch(stack -> stack.contains("RdmEndpoint.try") && !stack.contains("ProgressEngine"));
    }

    public static void main(String[] arguments) {
        Fabrics fabric = Fabrics.valueOf(arguments[0]);
        try (Testbed testbed = new Testbed()) {
            Node one = testbed.open(fabric.hints);
            Node other = testbed.open(fabric.hints);
            one.transfer(other, Message.plain(0, 0).at(CompletionLevel.DELIVERY));
            testbed.settle();
            for (MemoryKind kind : List.of(MemoryKind.NATIVE, MemoryKind.HEAP, MemoryKind.ALLOCATED)) {
                useEveryProtocol(one, other, kind);
            }
        }
    }

    private static void useEveryProtocol(Node one, Node other, MemoryKind kind) {
        RemoteRegion region = other.share(kind, 3 * Fabrics.MIB);
        Memory memory = one.buffer(kind, 3 * Fabrics.MIB).memory();
        Peer peer = one.peer(other);
        for (long size : SIZES) {
            for (CompletionLevel level : CompletionLevel.values()) {
                one.transfer(other, Message.tagged(1, size).in(kind).at(level));
            }
            Message unexpected = Message.plain(2, size).in(kind);
            one.send(other, unexpected);
            one.testbed().settle();
            other.receive(unexpected);
            other.received(unexpected);
            one.sent(unexpected);

            one.post(e -> e.tryWrite(peer, region, 0, memory, 0, size, 3));
            one.next(3).success();
            one.post(e -> e.tryRead(peer, region, 0, memory, 0, size, 4));
            one.next(4).success();
        }
        RemoteRegion counter = other.share(MemoryKind.NATIVE, Long.BYTES);
        one.post(e -> e.tryFetchAtomic(peer, counter, 0, Datatype.INT64, AtomicOperator.SUM, 1, memory, 0, 5));
        one.next(5).success();
    }
}
