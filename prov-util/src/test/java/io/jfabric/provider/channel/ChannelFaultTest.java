package io.jfabric.provider.channel;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Completion;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionLevel;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Envelope;
import io.jfabric.Fabric;
import io.jfabric.FailedCompletion;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Progress;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.core.Flags;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the kit cannot try: channels that break, and peers that do not keep to the protocol. */
class ChannelFaultTest {
    private static final Address STRANGER = Address.of("trickle", new byte[] {9});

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
                assertThat(ends.put(failed.context(), failed.errno().name())).isNull();
            }
        };
        for (int polls = 0; !done.getAsBoolean(); polls++) {
            assertThat(polls).as("polls, with %s", ends).isLessThan(100_000);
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
    @ValueSource(ints = {48, 49, 95, 96, 97, 40_000, 99_999})
    void aBreakInALongMessageFailsBothSidesAndTheNextMessageGetsThrough(int breakAfter) {
        assertAMessageGetsThrough();
        ends.clear();
        TrickleProvider.last.breakAfter(breakAfter);
        Memory memory = Memory.wrap(new byte[100_000]);
        assertThat(server.tryReceiveTagged(1, memory, 0, 100_000, 1)).isTrue();
        assertThat(client.trySendTagged(toServer, 1, memory, 0, 100_000, 2)).isTrue();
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
        assertAMessageGetsThrough();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPeersEarlierChannelComesFirstInWhicheverOrderTheyAreAccepted(boolean reversed) throws IOException {
        for (int number : reversed ? List.of(2, 1) : List.of(1, 2)) {
            FramedChannel frames =
                    new FramedChannel(TrickleProvider.connect(new Scheduler(() -> {}), server.address())).widen();
            new RequestWriter(frames).hello(STRANGER, server.address(), number);
            frames.begin(Frame.EAGER, 0, 0).flags(Flags.TAGGED).tag(number);
            frames.commit();
            while (frames.flush() > 0) {}
        }
        driveUntil(() -> server.statistics().unexpectedMessages() == 2);
        Envelope first = new Envelope();
        assertThat(server.peek(new Transfer().ignore(-1), first)).isTrue();
        assertThat(first.tag()).isEqualTo(1);
    }

    @Test
    void silentCallersAreFewAndKeepNobodyOut() throws IOException {
        List<TricklePipe> callers = new ArrayList<>();
        for (int i = 0; i < Targets.MAX_NEWCOMERS + 10; i++) {
            callers.add(TrickleProvider.connect(new Scheduler(() -> {}), server.address()));
        }
        assertAMessageGetsThrough();
        assertThat(callers).filteredOn(caller -> caller.far.isOpen()).hasSizeLessThanOrEqualTo(Targets.MAX_NEWCOMERS);
    }

    @Test
    void injectsOutliveTheirEndpointBehindALongRead() {
        try (Domain served = Domain.open(Fabric.require(TrickleProvider.HINTS.progress(Progress.AUTO)))) {
            Endpoint owner = served.endpoint()
                    .bind(served.openAddressVector())
                    .bind(served.openCompletionQueue(16))
                    .enable();
            RemoteRegion region = owner.share(served.allocate(1 << 20), RemoteAccess.READ);
            Peer peer = peers.insert(owner.address());
            Memory memory = Memory.wrap(new byte[1 << 20]);
            assertThat(client.tryRead(peer, region, 0, memory, 0, 1 << 20, 1)).isTrue();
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
        assertThat(ends).containsOnly(Map.entry(1L, "ECONNRESET"));
        assertThat(server.statistics().unexpectedMessages()).isZero();
    }

    static Stream<Named<Consumer<FramedChannel>>> violations() {
        return Stream.of(
                Named.of("an unknown type", frames -> frames.begin(99, 0, 0)),
                Named.of(
                        "a long frame",
                        frames -> frames.begin(Frame.EAGER, 0, 0).length(Frame.MAX_PAYLOAD + 1)),
                Named.of("a message of no kind", frames -> frames.begin(Frame.EAGER, 0, 0)),
                Named.of(
                        "too much for an eager message",
                        frames -> frames.begin(Frame.EAGER, 0, 0)
                                .flags(Flags.TAGGED)
                                .length(Frame.MAX_PAYLOAD)),
                Named.of(
                        "a negative size",
                        frames -> frames.begin(Frame.READY_TO_SEND, 0, 1)
                                .flags(Flags.TAGGED)
                                .size(-1)),
                Named.of("bytes for no message", frames -> frames.begin(Frame.MESSAGE_DATA, 3, 1)),
                Named.of("bytes for no write", frames -> frames.begin(Frame.ACCESS_DATA, 0, 1)),
                Named.of(
                        "missing ranges",
                        frames -> frames.begin(Frame.ACCESS, 0, 1)
                                .flags(Flags.RMA | Flags.READ)
                                .size(2)),
                Named.of(
                        "an access of no kind",
                        frames -> frames.begin(Frame.ACCESS, 0, 1).flags(Flags.RMA)));
    }

    @ParameterizedTest
    @MethodSource("violations")
    void aPeerThatBreaksTheProtocolIsCutOffAlone(Consumer<FramedChannel> violation) throws IOException {
        FramedChannel frames =
                new FramedChannel(TrickleProvider.connect(new Scheduler(() -> {}), server.address())).widen();
        new RequestWriter(frames).hello(STRANGER, server.address(), 1);
        frames.begin(Frame.READY_TO_SEND, 0, 7).flags(Flags.TAGGED).size(1 << 20);
        frames.commit();
        driveUntil(() -> frames.flush() == 0 && server.statistics().unexpectedMessages() == 1);
        violation.accept(frames);
        frames.commit();
        driveUntil(() -> {
            frames.flush();
            frames.fill();
            return frames.hasEnded();
        });
        assertThat(server.statistics().unexpectedMessages()).isZero();
        assertAMessageGetsThrough();
    }
}
