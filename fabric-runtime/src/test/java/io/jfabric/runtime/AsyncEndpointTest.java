package io.jfabric.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.AtomicOperator;
import io.jfabric.CompletionLevel;
import io.jfabric.Datatype;
import io.jfabric.Domain;
import io.jfabric.EndpointOption;
import io.jfabric.Errno;
import io.jfabric.Fabric;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AsyncEndpointTest {
    private static final int LARGE = 1 << 20;

    @AutoClose
    private final Domain domain = Domain.open(Fabric.require(Ranks.TCP.set("FI_EFA_TX_SIZE", "2")));

    private final AddressVector peers = domain.openAddressVector();

    @AutoClose
    private final AsyncEndpoint a = AsyncEndpoint.open(domain, peers, 3);

    @AutoClose
    private final AsyncEndpoint b = AsyncEndpoint.open(domain, peers);

    private final Peer toA = peers.insert(a.endpoint().address());
    private final Peer toB = peers.insert(b.endpoint().address());
    private final Memory large = Memory.wrap(new byte[LARGE]);

    /** Two that the provider takes, and three that wait. */
    private List<Request> fillTheQueue() {
        return IntStream.range(0, 5)
                .mapToObj(i -> a.sendAsync(toB, large, 0, LARGE - i))
                .toList();
    }

    private long receiveOne() throws InterruptedException {
        return b.receive(toA, Memory.wrap(new byte[LARGE]), 0, LARGE).byteCount();
    }

    private static void awaitParking(Thread thread) {
        while (thread.getState() != Thread.State.WAITING) {
            LockSupport.parkNanos(100_000);
        }
    }

    @Test
    void manyVirtualThreadsEachGetTheirOwnAnswer() throws Exception {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Long>> answers = LongStream.range(0, 2000)
                    .mapToObj(id -> threads.submit(() -> {
                        long[] answer = new long[1];
                        // The receive comes first: a send that is out of credit waits for it.
                        Request receive = b.receiveTaggedAsync(null, id, Memory.wrap(answer), 0, 8);
                        a.sendTagged(toB, id, Memory.wrap(new long[] {-id}), 0, 8);
                        assertThat(receive.get().source()).contains(toA);
                        return answer[0];
                    }))
                    .toList();
            for (int id = 0; id < answers.size(); id++) {
                assertThat(answers.get(id).get()).isEqualTo(-id);
            }
        }
    }

    @Test
    void theQueueKeepsItsOrderAndItsBoundAndHoldsUpNoOtherPeer() throws Exception {
        List<Request> sends = fillTheQueue();
        assertThat(a.sendAsync(toB, large, 0, 1).exceptionNow()).isInstanceOf(RejectedExecutionException.class);
        assertThat(a.send(toA, large, 0, 1).byteCount()).isOne();
        FutureTask<Result> blocked = new FutureTask<>(() -> a.send(toB, large, 0, LARGE - 5));
        awaitParking(Thread.startVirtualThread(blocked));
        for (int i = 0; i <= 5; i++) {
            assertThat(receiveOne()).isEqualTo(LARGE - i);
        }
        sends.forEach(Request::join);
        assertThat(blocked.get().byteCount()).isEqualTo(LARGE - 5);
    }

    @Test
    void onlyWhatHasNotStartedCanBeCancelled() throws Exception {
        List<Request> sends = fillTheQueue();
        assertThat(sends.get(0).cancel(true)).isFalse();
        assertThat(sends.get(3).cancel(true)).isTrue();
        assertThat(sends.get(3).ended().toCompletableFuture()).isCompletedExceptionally();
        assertThat(b.receiveAsync(null, Memory.NONE, 0, 0))
                .failsWithin(Duration.ofMinutes(1))
                .withThrowableThat()
                .withMessageContaining("was cut");
        assertThat(List.of(receiveOne(), receiveOne(), receiveOne()))
                .containsExactly(LARGE - 1L, LARGE - 2L, LARGE - 4L);

        Request receive = b.receiveAsync(null, large, 0, LARGE);
        assertThat(receive.cancel(true)).isTrue();
        assertThat(receive).isCancelled();
        a.send(toB, large, 0, 7);
        assertThat(receiveOne()).isEqualTo(7);
    }

    @Test
    void aRequestThatIsGivenUpSaysWhenItsBufferIsFree() throws Exception {
        Request send = a.sendAsync(toB, large, 0, LARGE);
        send.completeExceptionally(new TimeoutException());
        assertThat(send.ended().toCompletableFuture()).isNotDone();
        assertThat(receiveOne()).isEqualTo(LARGE);
        assertThat(send.ended().toCompletableFuture().get().byteCount()).isEqualTo(LARGE);

        Request receive = b.receiveAsync(null, large, 0, LARGE);
        receive.completeExceptionally(new TimeoutException());
        assertThat(receive.ended().toCompletableFuture()).isCompletedExceptionally();
    }

    @Test
    void anInterruptEndsAReceiveAndASendThatWaits() throws Exception {
        FutureTask<Boolean> task = new FutureTask<>(() -> {
            assertThatThrownBy(() -> a.receive(null, large, 0, 8)).isInstanceOf(InterruptedException.class);
            assertThatThrownBy(() -> a.send(toB, large, 0, LARGE)).isInstanceOf(InterruptedException.class);
            return Thread.interrupted();
        });
        Thread thread = Thread.startVirtualThread(task);
        for (String pending : List.of("receive of", "send of")) {
            while (!a.endpoint().dump().contains(pending)) {
                LockSupport.parkNanos(100_000);
            }
            thread.interrupt();
        }
        assertThat(task.get()).isFalse();
        a.sendTagged(toB, 1, large, 0, 0);
        b.receiveTagged(toA, 1, large, 0, 0);
        a.send(toB, large, 0, 7);
        assertThat(receiveOne()).isEqualTo(7);
    }

    @Test
    void aMessageOfUnknownSizeComesInAnArrayOfThatSize() throws Exception {
        Request early = b.receiveBytesAsync(null, 0, -1, LARGE);
        Request withdrawn = b.receiveBytesAsync(null, 0, -1, LARGE);
        assertThat(withdrawn.cancel(false)).isTrue();
        a.sendTagged(toB, 7, Memory.wrap(new byte[] {1, 2, 3}), 0, 3);
        assertThat(early.get().bytes()).containsExactly(1, 2, 3);
        assertThat(early.get().sourceAddress()).contains(a.endpoint().address());

        Request tooLong = a.sendTaggedAsync(toB, 8, large, 0, LARGE);
        Request fits = a.sendTaggedAsync(toB, 9, large, 0, LARGE - 1);
        assertThatThrownBy(() -> b.receiveBytes(toA, 0, -1, LARGE - 1))
                .hasMessageContaining("over the limit of " + (LARGE - 1));
        assertThat(b.receiveBytes(toA, 9, 0, LARGE - 1).bytes()).hasSize(LARGE - 1);
        assertThat(tooLong.get().byteCount() + fits.get().byteCount()).isEqualTo(2 * LARGE - 1);
        assertThatThrownBy(() -> fits.get().bytes()).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aReplyThatComesAfterItsTimeOutIsDropped() throws Exception {
        byte[] reply = new byte[1];
        assertThatThrownBy(() -> a.receiveReply(toB, 1, Memory.wrap(reply), 0, 1, Duration.ofMillis(1)))
                .isInstanceOfSatisfying(
                        FabricException.class, e -> assertThat(e.errno()).isEqualTo(Errno.ETIMEDOUT));
        assertThat(a.receiveReplyAsync(toB, 2, large, 0, LARGE).cancel(false)).isTrue();
        b.sendTagged(toA, 1, Memory.wrap(new byte[] {1}), 0, 1);
        b.sendTagged(toA, 2, large, 0, LARGE);
        assertThat(reply).containsExactly(0);
        b.sendTagged(toA, 3, Memory.wrap(new byte[] {3}), 0, 1);
        a.receiveReply(toB, 3, Memory.wrap(reply), 0, 1, Duration.ofMinutes(1));
        assertThat(reply).containsExactly(3);
        assertThat(a.endpoint().statistics().unexpectedMessages()).isZero();
    }

    @Test
    void aSendIsCancelledAndAPeerIsDisconnectedWithAllThatIsQueued() {
        List<Request> sends = fillTheQueue();
        assertThat(sends.getFirst().cancelSend()).isTrue();
        assertThatThrownBy(sends.getFirst()::get).hasMessageContaining("cancelled");
        Request directed = a.receiveBytesAsync(toB, 0, -1, 8);
        a.disconnect(toB);
        assertThatThrownBy(directed::get).hasMessageContaining("disconnected");
        sends.stream().skip(1).forEach(send -> assertThatThrownBy(send::get).hasMessageContaining("disconnected"));
    }

    @Test
    void aDepartureGoesToTheErrorHandler() throws Exception {
        CompletableFuture<Address> gone = new CompletableFuture<>();
        try (AsyncEndpoint server =
                AsyncEndpoint.open(domain, peers, builder -> builder.option(EndpointOption.REPORT_DEPARTURES, true))) {
            server.onError(failure -> gone.complete(failure.sourceAddress().orElseThrow()));
            a.sendTagged(peers.insert(server.endpoint().address()), 1, Memory.NONE, 0, 0);
            a.close();
            assertThat(gone.get()).isEqualTo(a.endpoint().address());
        }
    }

    /** A stage that calls {@code System.exit} waits for the shutdown hook in just this way. */
    @Test
    void closingDoesNotWaitForAStageThatWaitsForTheCloser() throws Exception {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> closed = new CompletableFuture<>();
        Request other = b.receiveTaggedAsync(null, 2, Memory.NONE, 0, 0);
        CompletableFuture<Void> stage = b.receiveTaggedAsync(null, 1, Memory.NONE, 0, 0)
                .thenRun(() -> {
                    entered.complete(null);
                    closed.join();
                });
        a.sendTagged(toB, 1, Memory.NONE, 0, 0);
        entered.get();
        b.close();
        assertThatThrownBy(other::get).hasMessageContaining("closed");
        closed.complete(null);
        stage.get();
    }

    @Test
    void readsWritesAndAtomicsReachARegion() throws Exception {
        RemoteRegion region = b.endpoint().share(domain.allocate(8), RemoteAccess.READ, RemoteAccess.WRITE);
        long[] values = {40, 0};
        Memory memory = Memory.wrap(values);
        a.post(
                toB,
                (on, context) -> on.tryWrite(new Transfer()
                        .peer(toB)
                        .add(memory, 0, 8)
                        .addRemote(region, 0, 8)
                        .level(CompletionLevel.DELIVERY)
                        .context(context)));
        a.post(
                toB,
                (on, context) ->
                        on.tryFetchAtomic(toB, region, 0, Datatype.INT64, AtomicOperator.SUM, 2, memory, 8, context));
        a.readAsync(toB, region, 0, memory, 0, 8).join();
        assertThat(values).containsExactly(42, 40);
        assertThat(a.write(toB, region, 0, memory, 0, 8).byteCount()).isEqualTo(8);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void closingItOrItsDomainEndsEveryRequest(boolean wholeDomain) throws Exception {
        List<Request> sends = fillTheQueue();
        (wholeDomain ? domain : a).close();
        for (Request send : sends) {
            assertThatThrownBy(send::join).hasCauseInstanceOf(FabricException.class);
        }
        assertThatThrownBy(() -> a.sendAsync(toB, large, 0, 1)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void misuseIsRefusedRatherThanHanging() throws Exception {
        try (Arena arena = Arena.ofConfined()) {
            assertThatThrownBy(() -> a.sendAsync(toB, Memory.wrap(arena.allocate(8)), 0, 8))
                    .hasMessageContaining("confined");
        }
        CompletableFuture<Void> stage = b.receiveAsync(null, large, 0, 8)
                .thenRun(() -> assertThatThrownBy(this::receiveOne).hasMessageContaining("own thread"));
        a.send(toB, large, 0, 8);
        while (!stage.isDone()) { // a thread that joins could run the stage itself
            LockSupport.parkNanos(100_000);
        }
        stage.join();
    }
}
