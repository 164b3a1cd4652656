package io.jfabric.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.jfabric.Address;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.Fabric;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.ServiceName;
import io.jfabric.conformance.harness.Child;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.os.Linux;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How endpoints find and lose each other. */
class ContactTest {
    @AutoClose
    private final Testbed testbed = new Testbed();

    private final Hints named = Shm.HINTS.source(ServiceName.local("test-" + Long.toHexString(Linux.randomLong())));

    @Test
    void anInjectOutlivesASenderThatExitsBeforeTheReceiverHasPolled() {
        Node receiver = testbed.open(Shm.HINTS);
        receiver.setPaused(true);
        Address target = receiver.address();
        Child sender = testbed.spawn(Shm.HINTS);
        sender.run(node ->
                node.post(e -> e.tryInjectTagged(node.peer(target), 1, Payload.fill(node.allocate(99), 1), 0, 99)));
        sender.exit();
        receiver.setPaused(false);
        Memory memory = receiver.allocate(99);
        receiver.post(e -> e.tryReceiveTagged(receiver.peer(sender), 1, memory, 0, 99, 0));
        receiver.next().success();
        Payload.check(memory, 1);
    }

    @Test
    void aSendToNobodyFailsAndALaterOwnerOfTheNameIsReached() {
        Node sender = testbed.open(Shm.HINTS);
        Shm.send(sender, Fabric.require(named).source().orElseThrow(), 1, Memory.NONE);
        assertThat(sender.next().failure(Errno.ECONNREFUSED).message()).contains("no endpoint has the address");
        Shm.transfer(sender, testbed.open(named), 2, 8);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRestartUnderTheSameNameFailsTheSendInFlightAndTakesNewTraffic(boolean inDirectory, @TempDir Path directory) {
        String setting = inDirectory ? directory.toString() : "";
        Hints serverHints = named.set("FI_SHM_DIR", setting);
        Node client = testbed.open(Shm.HINTS.set("FI_SHM_DIR", setting));
        Child server = testbed.spawn(serverHints);
        assertThat(catchThrowableOfType(FabricException.class, () -> testbed.open(serverHints))
                        .errno())
                .isEqualTo(Errno.EADDRINUSE);
        Shm.send(client, server.address(), 1, client.allocate(16 * Shm.MIB));
        server.kill();
        Node successor = testbed.open(serverHints);
        client.next().failure(Errno.ECONNRESET);
        Shm.transfer(client, successor, 2, Shm.MIB);
    }

    @Test
    void aDirectoryIsLeftEmptyAndMustExist(@TempDir Path directory) {
        testbed.open(Shm.HINTS.set("FI_SHM_DIR", directory.toString())).close();
        assertThat(directory).isEmptyDirectory();
        assertThatThrownBy(() -> testbed.open(Shm.HINTS.set("FI_SHM_DIR", directory + "/none")))
                .hasMessageContainingAll("FI_SHM_DIR", "not a directory");
    }

    @Test
    void aDeathFailsThatPeersWorkAndNoOther() {
        Node node = testbed.open(Shm.HINTS);
        Node bystander = testbed.open(Shm.HINTS);
        Child victim = testbed.spawn(Shm.HINTS);
        Shm.send(node, victim.address(), 1, node.allocate(Shm.MIB));
        node.post(e -> e.tryReceiveTagged(node.peer(victim), 2, Memory.NONE, 0, 0, 2));
        node.post(e -> e.tryReceiveTagged(node.peer(bystander), 3, Memory.NONE, 0, 0, 3));
        Shm.receive(node, 4, Memory.NONE);
        victim.kill();
        node.next(1).failure(Errno.ECONNRESET);
        node.next(2).failure(Errno.ECONNRESET);
        Shm.send(bystander, node.address(), 3, Memory.NONE);
        Shm.send(bystander, node.address(), 4, Memory.NONE);
        assertThat(node.successes(2)).extracting(Outcome::context).containsExactly(3L, 4L);
    }

    @Test
    void aSenderKilledInMidStreamFailsTheReceive() {
        Node receiver = testbed.open(Shm.HINTS);
        Address target = receiver.address();
        Child sender = testbed.spawn(Shm.HINTS);
        sender.run(node -> {
            node.setPaused(true);
            Shm.send(node, target, 1, Memory.wrap(new byte[8 * Shm.MIB]));
        });
        Shm.transfer(testbed.open(Shm.HINTS), receiver, 2, 8);
        Shm.receive(receiver, 1, receiver.allocate(8 * Shm.MIB));
        testbed.settle();
        sender.kill();
        receiver.next().failure(Errno.ECONNRESET);
    }

    @Test
    void threeHundredPeersAreHeardAlsoAfterTheirLinksHaveBeenParked() {
        Node hub = testbed.open(Shm.HINTS);
        Node host = testbed.open(Shm.HINTS);
        Peer target = host.peer(hub);
        List<Endpoint> senders = Stream.generate(() -> host.domain()
                        .endpoint()
                        .bind(host.peers())
                        .bind(host.queue())
                        .enable())
                .limit(300)
                .toList();
        host.setPaused(true);
        for (int round = 0; round < 3; round++) {
            for (Endpoint sender : senders) {
                Shm.receive(hub, round, Memory.NONE);
                long tag = round;
                testbed.driveUntil("room", () -> sender.tryInjectTagged(target, tag, Memory.NONE, 0, 0));
            }
            assertThat(hub.successes(300)).hasSize(300);
            IntStream.range(0, 30_000).forEach(_ -> hub.endpoint().progress());
        }
    }
}
