package io.jfabric.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.AddressVector;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.Fabric;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Time-outs and interrupts, against a peer that has stalled in the middle of a message. */
@ParameterizedClass
@ValueSource(strings = {"shm", "tcp"})
class GivingUpTest {
    private static final int SIZE = 16 << 20;
    private static final Duration SHORT = Duration.ofMillis(100);

    @AutoClose
    private final Domain domain;

    @AutoClose
    private final AsyncEndpoint client;

    private final CompletionQueue queue;
    private final Endpoint server;
    private final Peer toServer;
    private final Peer toClient;
    private final byte[] message = new byte[SIZE];

    GivingUpTest(String provider) throws InterruptedException {
        domain = Domain.open(
                Fabric.require(provider.equals("tcp") ? Ranks.TCP : Hints.rdm().provider(provider)));
        AddressVector peers = domain.openAddressVector();
        queue = domain.openCompletionQueue(8);
        server = domain.endpoint().bind(peers).bind(queue).enable();
        client = AsyncEndpoint.open(domain, peers);
        toServer = peers.insert(server.address());
        toClient = peers.insert(client.endpoint().address());
        new Random(1).nextBytes(message);
        send(99, new byte[1]);
        serve(client.receiveBytesAsync(toServer, 99, 0, 1));
    }

    private void send(long tag, byte[] bytes) {
        assertThat(server.trySendTagged(toClient, tag, Memory.wrap(bytes), 0, bytes.length, 0))
                .isTrue();
    }

    private Result serve(Request request) throws InterruptedException {
        while (!request.isDone()) {
            queue.await(_ -> {}, 8, Duration.ofMillis(1));
        }
        return request.join();
    }

    private void awaitUnexpected(long count) {
        while (client.endpoint().statistics().unexpectedMessages() != count) {
            Thread.onSpinWait();
        }
    }

    private static void interrupt(Callable<?> call) throws InterruptedException {
        FutureTask<?> task = new FutureTask<>(call);
        Thread caller = Thread.startVirtualThread(task);
        assertThat(caller.join(SHORT)).isFalse();
        caller.interrupt();
        caller.join();
        assertThat(task.exceptionNow()).isInstanceOf(InterruptedException.class);
    }

    @Test
    void messagesWhoseReceivesGiveUpGoToTheNextInTheirOrder() throws Exception {
        byte[] second = Arrays.copyOf(message, SIZE - 1);
        send(1, message);
        send(1, second);
        awaitUnexpected(2);
        Request one = client.receiveBytesAsync(null, 0, -1, SIZE);
        interrupt(() -> client.receiveTagged(null, 1, Memory.wrap(new byte[SIZE]), 0, SIZE));
        assertThatThrownBy(one.orTimeout(1, TimeUnit.MILLISECONDS)::join).hasCauseInstanceOf(TimeoutException.class);
        assertThat(one.ended()).isCompletedExceptionally();

        assertThat(Arrays.equals(
                        serve(client.receiveBytesAsync(null, 1, 0, SIZE)).bytes(), message))
                .isTrue();
        assertThat(Arrays.equals(
                        serve(client.receiveBytesAsync(null, 1, 0, SIZE)).bytes(), second))
                .isTrue();
        assertThat(client.endpoint().statistics().stagedBytes()).isLessThan(SIZE);
    }

    @Test
    void aReplyThatStallsTimesOutAndIsDropped() throws Exception {
        send(1, message);
        awaitUnexpected(1);
        byte[] inbox = new byte[SIZE];
        assertThatExceptionOfType(FabricException.class)
                .isThrownBy(() -> client.receiveReply(toServer, 1, Memory.wrap(inbox), 0, SIZE, SHORT))
                .matches(e -> e.errno() == Errno.ETIMEDOUT);
        Arrays.fill(inbox, (byte) 0);
        while (client.endpoint().statistics().pendingOperations() > 0) {
            queue.await(_ -> {}, 8, Duration.ofMillis(1));
        }
        assertThat(Arrays.equals(inbox, new byte[SIZE])).isTrue();
        assertThat(client.endpoint().statistics().unexpectedMessages()).isZero();
        assertThat(client.endpoint().statistics().stagedBytes()).isLessThan(SIZE);
    }

    @Test
    void anInterruptEndsEveryCallThatWaitsForThePeer() throws Exception {
        Memory buffer = Memory.wrap(Arena.ofAuto().allocate(SIZE));
        RemoteRegion region =
                server.share(domain.register(Memory.wrap(Arena.ofAuto().allocate(SIZE))), RemoteAccess.values());
        interrupt(() -> client.send(toServer, buffer, 0, SIZE));
        interrupt(() -> client.read(toServer, region, 0, buffer, 0, SIZE));
        interrupt(() -> client.write(toServer, region, 0, buffer, 0, SIZE));
        assertThat(serve(client.writeAsync(toServer, region, 0, buffer, 0, SIZE))
                        .byteCount())
                .isEqualTo(SIZE);
    }

    @Test
    void ofManyWaitingReceivesOfUnknownSizeOneProbesAndTheOldestIsServed() throws Exception {
        List<Request> waiting = Stream.generate(() -> client.receiveBytesAsync(null, 7, 0, 8))
                .limit(100)
                .toList();
        Request ofAnyTag = client.receiveBytesAsync(null, 0, -1, 8);
        assertThat(client.endpoint().statistics().pendingOperations()).isEqualTo(2);
        assertThat(waiting.get(0).cancel(false) && waiting.get(2).cancel(false)).isTrue();
        for (Request next : List.of(waiting.get(1), waiting.get(3))) {
            send(7, new byte[] {7});
            assertThat(serve(next).bytes()).containsExactly(7);
        }
        client.close();
        assertThat(waiting).allMatch(Request::isDone);
        assertThat(ofAnyTag).isCompletedExceptionally();
    }
}
