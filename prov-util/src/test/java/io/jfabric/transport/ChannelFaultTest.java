package io.jfabric.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Completion;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionLevel;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Fabric;
import io.jfabric.FailedCompletion;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Progress;
import io.jfabric.Transfer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.ByteChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the kit cannot try: channels that break, and callers that are no peers. */
class ChannelFaultTest {

    private static final Transport.Listener DEAF = new Transport.Listener() {
        @Override
        public void accepted(ByteChannel channel) {}

        @Override
        public void ready(ByteChannel channel) {}
    };

    private final Domain domain = Domain.open(Fabric.require(TrickleProvider.HINTS));
    private final AddressVector peers = domain.openAddressVector();
    private final CompletionQueue completions = domain.openCompletionQueue(64);
    private final Endpoint client =
            domain.endpoint().bind(peers).bind(completions).enable();
    private final Endpoint server =
            domain.endpoint().bind(peers).bind(completions).enable();
    private final Peer toServer = peers.insert(server.address());

    /** How each operation has ended, by context. */
    private final Map<Long, String> ends = new HashMap<>();

    private String lastError;

    @AfterEach
    void close() {
        domain.close();
    }

    private void driveUntil(BooleanSupplier done) {
        CompletionHandler handler = new CompletionHandler() {
            @Override
            public void onCompletion(Completion success) {
                assertThat(ends.put(success.context(), "ok")).isNull();
            }

            @Override
            public void onError(FailedCompletion failed) {
                lastError = failed.message();
                assertThat(ends.put(failed.context(), failed.errno().name())).isNull();
            }
        };
        while (!done.getAsBoolean()) {
            assertThat(Thread.interrupted())
                    .as("the test has timed out, with %s", ends)
                    .isFalse();
            completions.poll(handler, 16);
        }
    }

    private void assertAMessageGetsThrough() {
        ends.clear();
        assertThat(server.tryReceiveTagged(99, Memory.NONE, 0, 0, 1)).isTrue();
        assertThat(client.trySendTagged(toServer, 99, Memory.NONE, 0, 0, 2)).isTrue();
        driveUntil(() -> ends.size() == 2);
        assertThat(ends).containsOnly(Map.entry(1L, "ok"), Map.entry(2L, "ok"));
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 101, 40_000, 99_999})
    void aBreakInALongMessageFailsBothSidesAndTheNextMessageGetsThrough(int breakAfter) {
        assertAMessageGetsThrough();
        ends.clear();
        TrickleProvider.last.breakAfter(breakAfter);
        Memory memory = Memory.wrap(new byte[100_000]);
        assertThat(server.tryReceiveTagged(1, memory, 0, 100_000, 1)).isTrue();
        assertThat(client.trySendTagged(new Transfer()
                        .peer(toServer)
                        .tag(1)
                        .add(memory)
                        .level(CompletionLevel.TRANSMIT)
                        .context(2)))
                .isTrue();
        driveUntil(() -> ends.size() == 2);
        assertThat(ends).containsOnly(Map.entry(1L, "ECONNRESET"), Map.entry(2L, "ECONNRESET"));
        assertAMessageGetsThrough();
    }

    @Test
    void anInjectThatTheChannelHasNotTakenFails() {
        assertAMessageGetsThrough();
        ends.clear();
        TrickleProvider.last.breakAfter(10);
        assertThat(client.tryInjectTagged(toServer, 1, Memory.NONE, 0, 0)).isTrue();
        driveUntil(() -> !ends.isEmpty());
        assertThat(ends).containsOnly(Map.entry(0L, "ECONNRESET"));
    }

    @Test
    void aCompletedSendThatThePeerHasNotTakenIsReported() {
        assertAMessageGetsThrough();
        ends.clear();
        assertThat(client.trySendTagged(toServer, 1, Memory.NONE, 0, 0, 1)).isTrue();
        client.progress();
        TrickleProvider.last.far.close();
        driveUntil(() -> ends.size() == 2);
        assertThat(ends).containsOnly(Map.entry(1L, "ok"), Map.entry(0L, "ECONNRESET"));
    }

    @Test
    void anUncheckedExceptionOfAChannelFailsItsOperations() {
        assertAMessageGetsThrough();
        ends.clear();
        TrickleProvider.last.misbehaves = true;
        assertThat(client.trySendTagged(toServer, 1, Memory.NONE, 0, 0, 1)).isTrue();
        driveUntil(() -> !ends.isEmpty());
        assertThat(ends).containsOnly(Map.entry(1L, "ECONNRESET"));
        assertThat(lastError).contains("a bug in the transport");
        assertAMessageGetsThrough();
    }

    @Test
    void noSecretCrossesAChannel() {
        TricklePipe.WRITTEN.set(new ByteArrayOutputStream());
        assertAMessageGetsThrough();
        String written = TricklePipe.WRITTEN.getAndSet(null).toString(ISO_8859_1);
        assertThat(written)
                .startsWith("jfab")
                .doesNotContain(new String(server.address().secret(), ISO_8859_1));
    }

    @Test
    void theOnlyMessageOfAPeerThatClosesReachesTheReceiveThatNamesIt() {
        Peer toClient = peers.insert(client.address());
        assertThat(server.tryReceiveTagged(toClient, 1, Memory.NONE, 0, 0, 1)).isTrue();
        assertThat(client.tryInjectTagged(toServer, 1, Memory.NONE, 0, 0)).isTrue();
        client.close();
        driveUntil(() -> ends.containsKey(1L));
        assertThat(ends).containsEntry(1L, "ok");
    }

    @Test
    void silentCallersAreFewAndKeepNobodyOut() throws IOException {
        List<TricklePipe> callers = new ArrayList<>();
        for (int i = 0; i < 2 * ChannelNetwork.MAX_BACKLOG; i++) {
            callers.add(TrickleProvider.connect(DEAF, server.address()));
        }
        assertAMessageGetsThrough();
        driveUntil(() ->
                callers.stream().filter(caller -> caller.far.isOpen()).count() <= ChannelNetwork.MAX_BACKLOG + 256);
    }

    @Test
    void injectsOutliveTheirEndpoint() {
        try (Domain served = Domain.open(Fabric.require(TrickleProvider.HINTS.progress(Progress.AUTO)))) {
            Endpoint owner = served.endpoint()
                    .bind(served.openAddressVector())
                    .bind(served.openCompletionQueue(16))
                    .enable();

            Peer peer = peers.insert(owner.address());
            Memory memory = Memory.wrap(new byte[1 << 20]);

            for (int i = 0; i < 7; i++) { // more than the pipe holds
                assertThat(client.tryInjectTagged(peer, i, memory, 0, 4096)).isTrue();
            }
            client.close();
            while (owner.statistics().unexpectedMessages() < 7) {
                LockSupport.parkNanos(100_000);
                assertThat(Thread.interrupted()).as("the test has timed out").isFalse();
            }
        }
    }

    @Test
    void aPeerWithoutTheSecretIsNotHeard() {
        Address guess = Address.of("trickle", server.address().identity(), new byte[0], new byte[] {1, 2, 4});
        AddressVector guesses = domain.openAddressVector();
        Endpoint guesser = domain.endpoint().bind(guesses).bind(completions).enable();
        assertThat(guesser.trySendTagged(new Transfer()
                        .peer(guesses.insert(guess))
                        .level(CompletionLevel.DELIVERY)
                        .context(1)))
                .isTrue();
        driveUntil(() -> !ends.isEmpty());
        assertThat(ends).containsOnly(Map.entry(1L, "ECONNREFUSED"));
        assertThat(server.statistics().unexpectedMessages()).isZero();
    }
}
