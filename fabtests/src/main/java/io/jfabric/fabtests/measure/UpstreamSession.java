package io.jfabric.fabtests.measure;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionLevel;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.FailedCompletion;
import io.jfabric.Info;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.efa.interop.Libfabric;
import io.jfabric.fabtests.control.ControlChannel;
import io.jfabric.fabtests.control.TestFailure;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint that has met the other side as libfabric's own fabtests do, and that keeps to their rules for tags and for
 * synchronising. Numbers are little-endian.
 *
 * <p>The client sends an int32 0, and the server answers the same. Then each sends a block of 1,024 bytes that starts with its raw
 * address. jfabric adds a mark and its address as text further on in the block, by which two of its own find each other out.
 */
public final class UpstreamSession implements AutoCloseable, CompletionHandler {
    /** The length of the block, and the least length of a receive. */
    static final int CONTROL_BYTES = 1024;

    /** The length of an acknowledgement. */
    static final int ACK_BYTES = 4;

    private static final int MARK_OFFSET = 128;
    private static final String MARK = "jfabric ";
    private static final String GREETING = "Hello from Client!\0";
    private static final int IDLE_POLLS_PER_YIELD = 256;

    final Domain domain;
    final Endpoint endpoint;
    final Peer peer;
    final boolean client;

    /** Buffers for what is not measured. */
    final Memory controlOut = Memory.wrap(Arena.ofAuto().allocate(CONTROL_BYTES, Long.BYTES));

    final Memory controlIn = Memory.wrap(Arena.ofAuto().allocate(CONTROL_BYTES, Long.BYTES));
    long pendingSends;

    private final ControlChannel channel;
    private final CompletionQueue completions;
    private final Transfer transfer = new Transfer();
    private final boolean tagged;
    private final boolean inBand;
    private final boolean peerIsJfabric;

    // A tag is the count of its side's earlier sends.
    private long sends;
    private long receives;
    private long pendingReceives;
    private long remoteWrites;
    private long lastLength;
    private int idlePolls;
    private boolean watchesPeer;
    private boolean finishing;

    /** Opens a domain, and meets the other side. With {@code inBand}, as after {@code -E}, the sides synchronise over the fabric. */
    public UpstreamSession(Info info, ControlChannel channel, boolean tagged, boolean inBand) {
        this.channel = channel;
        this.tagged = tagged;
        this.inBand = inBand;
        client = channel.isClient();
        domain = Domain.open(info);
        try {
            AddressVector peers = domain.openAddressVector();
            completions = domain.openCompletionQueue(CONTROL_BYTES);
            endpoint = domain.endpoint().bind(peers).bind(completions).enable();
            if (Arrays.mismatch(takeTurns(Integer.BYTES), new byte[Integer.BYTES]) >= 0) {
                throw new TestFailure("the other side runs another test, or on another fabric");
            }
            write(block(endpoint.address()));
            byte[] block = read(CONTROL_BYTES);
            String text = new String(block, MARK_OFFSET, CONTROL_BYTES - MARK_OFFSET, US_ASCII).trim();
            peerIsJfabric = text.startsWith(MARK);
            peer = peers.insert(
                    peerIsJfabric
                            ? Address.parse(text.substring(MARK.length()))
                            : Libfabric.address(Arrays.copyOf(block, Libfabric.ADDRESS_BYTES)));
        } catch (RuntimeException e) {
            domain.close();
            throw e;
        }
    }

    private static byte[] block(Address own) {
        ByteBuffer block =
                ByteBuffer.allocate(CONTROL_BYTES).put(MARK_OFFSET, (MARK + own.toText()).getBytes(US_ASCII));
        try {
            block.put(Libfabric.rawAddress(own));
        } catch (IllegalArgumentException onlyJfabricCanReachIt) {
            // and that reads the text
        }
        return block.array();
    }

    /** Tells whether the other side is jfabric's, and not libfabric's. */
    public boolean peerIsJfabric() {
        return peerIsJfabric;
    }

    /** Has the client send some zeros on the socket, and the server answer with as many. Returns what has come. */
    private byte[] takeTurns(int length) {
        if (client) {
            write(new byte[length]);
        }
        byte[] answer = read(length);
        if (!client) {
            write(new byte[length]);
        }
        return answer;
    }

    private void write(byte[] bytes) {
        try {
            channel.output().write(bytes);
            channel.output().flush();
        } catch (IOException e) {
            throw gone();
        }
    }

    /** The other side may need this one's endpoint to get as far as writing. */
    private byte[] read(int length) {
        FutureTask<byte[]> read = new FutureTask<>(() -> channel.input().readNBytes(length));
        Thread.ofPlatform().daemon().start(read);
        while (!read.isDone()) {
            poll();
        }
        if (read.state() != Future.State.SUCCESS || read.resultNow().length < length) {
            throw gone();
        }
        return read.resultNow();
    }

    private static TestFailure gone() {
        return new TestFailure("the other side has gone; see what it printed");
    }

    /** Starts a send, or with no level injects it. */
    void send(Memory memory, long offset, long size, @Nullable CompletionLevel level) {
        transfer.clear().peer(peer).tag(sends++).add(memory, offset, size).level(level);
        while (!(level == null
                ? (tagged ? endpoint.tryInjectTagged(transfer) : endpoint.tryInject(transfer))
                : (tagged ? endpoint.trySendTagged(transfer) : endpoint.trySend(transfer)))) {
            poll();
        }
        pendingSends += level == null ? 0 : 1;
    }

    void postReceive(Memory memory, long offset, long size) {
        transfer.clear().peer(peer).tag(receives++).add(memory, offset, size);
        while (!(tagged ? endpoint.tryReceiveTagged(transfer) : endpoint.tryReceive(transfer))) {
            poll();
        }
        pendingReceives++;
    }

    void awaitSends() {
        while (pendingSends > 0) {
            poll();
        }
    }

    void awaitReceives() {
        while (pendingReceives > 0) {
            poll();
        }
    }

    /** A write gives no word if its peer dies instead, so a receive of the kind that the test never sends stands in. */
    void awaitRemoteWrites(long total) {
        while (!watchesPeer) {
            watchesPeer = endpoint.tryReceiveTagged(peer, 0, Memory.NONE, 0, 0, 0);
        }
        while (remoteWrites < total) {
            poll();
        }
    }

    /** With {@code -v}, libfabric checks an acknowledgement against its pattern too. */
    void acknowledge() {
        controlOut.segment().setString(0, "0123");
        sendControl(ACK_BYTES, CompletionLevel.INJECT);
    }

    void sendControl(int length, CompletionLevel level) {
        send(controlOut, 0, length, level);
        awaitSends();
    }

    /** Returns the length of the next message, which is then in {@link #controlIn}. */
    long receiveControl() {
        postReceive(controlIn, 0, CONTROL_BYTES);
        awaitReceives();
        return lastLength;
    }

    /** Returns once the other side has come here too. */
    void sync() {
        if (inBand) {
            takeTurnsInBand(0, CompletionLevel.DELIVERY);
        } else {
            var _ = takeTurns(1);
        }
    }

    /** Does the same at the end of a test. */
    void finish() {
        finishing = true;
        if (inBand) {
            takeTurnsInBand(ACK_BYTES, CompletionLevel.TRANSMIT);
        } else {
            var _ = takeTurns(Integer.BYTES);
        }
    }

    private void takeTurnsInBand(int length, CompletionLevel level) {
        if (client) {
            sendControl(length, level);
        }
        var _ = receiveControl();
        if (!client) {
            sendControl(length, level);
        }
    }

    /** Runs the test {@code rdm}, in which the client sends one greeting. Returns a line that says so. */
    public String greet() {
        MemorySegment greeting = MemorySegment.ofArray(GREETING.getBytes(US_ASCII));
        if (client) {
            controlOut.segment().copyFrom(greeting);
            sendControl(GREETING.length(), CompletionLevel.TRANSMIT);
        } else if (controlIn.segment().asSlice(0, receiveControl()).mismatch(greeting) >= 0) {
            throw new TestFailure("wrong data: the message is not the client's greeting");
        }
        return (client ? "sent: " : "received: ") + GREETING.trim();
    }

    @SuppressWarnings("ThreadPriorityCheck") // only the speed depends on it
    void poll() {
        if (completions.poll(this, CONTROL_BYTES) == 0 && ++idlePolls % IDLE_POLLS_PER_YIELD == 0) {
            Thread.yield();
        }
    }

    @Override
    public void onCompletion(Completion completion) {
        if (completion.is(CompletionFlag.REMOTE_WRITE)) {
            remoteWrites++;
        } else if (completion.is(CompletionFlag.RECEIVE)) {
            pendingReceives--;
            lastLength = completion.byteCount();
        } else {
            pendingSends--;
        }
    }

    /** The receive that watches the peer fails when that closes in good order, too. */
    @Override
    public void onError(FailedCompletion failure) {
        if (!(finishing && watchesPeer && failure.is(CompletionFlag.TAGGED))) {
            throw failure.toException();
        }
    }

    @Override
    public void close() {
        domain.close();
    }
}
