package io.jfabric.shm;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.CompletionHandler;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Testbed;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On the short path a receive is its own completion, and stays in its line for reuse. */
class LentReceiveTest {
    @AutoClose
    private final Testbed testbed = new Testbed();

    private final Node sender = testbed.open(Shm.HINTS);
    private final Node receiver = testbed.open(Shm.HINTS);
    private final Endpoint endpoint = receiver.endpoint();
    private final List<Long> seen = new ArrayList<>();

    @BeforeEach
    void meet() {
        sender.transfer(receiver, Message.tagged(0, 8));
        receiver.setPaused(true);
    }

    private void post(long id) {
        assertThat(endpoint.tryReceiveTagged(id, Memory.NONE, 0, 0, id)).isTrue();
    }

    private void send(long id) {
        sender.post(e -> e.tryInjectTagged(sender.peer(receiver), id, Memory.NONE, 0, 0));
    }

    private void pollOne(CompletionHandler handler) {
        testbed.driveUntil("a message", () -> receiver.queue().poll(handler, 1) == 1);
    }

    /** Each handler takes the next messages itself, so more receives are lent at once than the line has places. */
    private void nest(long id, int waiting) {
        LongStream.range(0, waiting).forEach(i -> post(1000 * id + i));
        for (long i = 0; i < waiting; i++) {
            long expected = 1000 * id + i;
            boolean nests = i == waiting - 1 && id < 40;
            send(expected);
            pollOne(done -> {
                if (nests) {
                    nest(id + 1, waiting);
                }
                assertThat(List.of(done.context(), done.tag())).containsOnly(expected);
                seen.add(expected);
            });
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 16, 17})
    void aCompletionStaysValidWhileItsHandlerGoesRoundTheLine(int waiting) {
        nest(1, waiting);
        assertThat(seen).hasSize(40 * waiting).doesNotHaveDuplicates();
        assertThat(endpoint.statistics().pendingOperations()).isZero();
    }

    @Test
    void aHandlerMayCloseTheEndpointWithMessagesLeft() {
        LongStream.of(1, 2, 3).forEach(this::post);
        LongStream.of(1, 2, 3).forEach(this::send);
        pollOne(_ -> endpoint.close());
        receiver.setPaused(false);
        receiver.next(2).failure(Errno.ECANCELED);
        receiver.next(3).failure(Errno.ECANCELED);
        assertThat(receiver.unread()).isEmpty();
    }

    @Test
    void aLargeBufferIsLetGoOnceItsHandlerHasReturned() {
        WeakReference<Memory> buffer = postArray();
        send(1);
        pollOne(_ -> {});
        System.gc();
        assertThat(buffer.get()).isNull();
    }

    private WeakReference<Memory> postArray() {
        Memory memory = Memory.wrap(new byte[Shm.MIB]);
        assertThat(endpoint.tryReceiveTagged(1, memory, 0, Shm.MIB, 1)).isTrue();
        return new WeakReference<>(memory);
    }

    @Test
    void aBusySenderLeavesAnotherItsTurn() {
        Node other = testbed.open(Shm.HINTS);
        receiver.setPaused(false);
        other.transfer(receiver, Message.tagged(0, 8));
        receiver.setPaused(true);
        post(1);
        send(1);
        pollOne(_ -> {});

        post(2);
        other.post(e -> e.tryInjectTagged(other.peer(receiver), 2, Memory.NONE, 0, 0));
        for (int round = 0; round < 20; round++) {
            post(1);
            send(1);
            pollOne(done -> seen.add(done.context()));
        }
        assertThat(seen).contains(2L);
    }
}
