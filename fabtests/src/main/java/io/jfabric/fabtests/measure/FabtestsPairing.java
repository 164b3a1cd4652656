package io.jfabric.fabtests.measure;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.Address;
import io.jfabric.CompletionLevel;
import io.jfabric.Info;
import io.jfabric.efa.interop.Libfabric;
import io.jfabric.fabtests.control.ControlChannel;
import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.fabtests.report.Report;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/**
 * The way of libfabric's fabtests, with their defaults. Numbers are little-endian.
 *
 * <p>The client sends an int32 0, and the server answers the same. Then each sends a block of 1,024 bytes that starts with its raw
 * address. jfabric adds a mark and its address as text further on in the block, by which two of its own find each other out.
 */
public final class FabtestsPairing extends Pairing {
    /** libfabric's sizes without {@code -S}. */
    public static final List<Long> USUAL_SIZES = List.of(64L, 256L, 1L << 10, 4L << 10, 64L << 10, 1L << 20);

    private static final long USUAL_WARM_UP = 10;
    private static final int BLOCK_BYTES = 1024;
    private static final int MARK_OFFSET = 128;
    private static final String MARK = "jfabric ";
    private static final String GREETING = "Hello from Client!\0";

    private final boolean inBand;

    /** Makes one side. With {@code inBand}, as after {@code -E}, the sides synchronise over the fabric. */
    public FabtestsPairing(Plan plan, ControlChannel channel, boolean inBand) {
        super(plan.forFabtests(), channel);
        this.inBand = inBand;
    }

    private Session session() {
        return sessions().getFirst();
    }

    /** Meets the other side, and tells whether that is libfabric's. */
    public boolean meet(Info info) {
        Address own = open(info).endpoint.address();
        if (Arrays.mismatch(takeTurns(Integer.BYTES), new byte[Integer.BYTES]) >= 0) {
            throw new TestFailure("the other side runs another test, or on another fabric");
        }
        ByteBuffer ours = ByteBuffer.allocate(BLOCK_BYTES).put(MARK_OFFSET, (MARK + own.toText()).getBytes(US_ASCII));
        try {
            ours.put(Libfabric.rawAddress(own));
        } catch (IllegalArgumentException onlyJfabricCanReachIt) {
            // and that reads the text
        }
        channel.write(ours.array());
        byte[] theirs = read(BLOCK_BYTES);
        String text = new String(theirs, MARK_OFFSET, BLOCK_BYTES - MARK_OFFSET, US_ASCII).trim();
        boolean isJfabric = text.startsWith(MARK);
        session()
                .meet(
                        isJfabric
                                ? Address.parse(text.substring(MARK.length()))
                                : Libfabric.address(Arrays.copyOf(theirs, Libfabric.ADDRESS_BYTES)));
        return !isJfabric;
    }

    /** Runs the test {@code rdm}, in which the client sends one greeting. Returns a line that says so. */
    public String greet() {
        byte[] greeting = GREETING.getBytes(US_ASCII);
        if (channel.isClient()) {
            session().sendControl(greeting, CompletionLevel.TRANSMIT);
        } else if (session().receiveControl().mismatch(MemorySegment.ofArray(greeting)) >= 0) {
            throw new TestFailure("wrong data: the message is not the client's greeting");
        }
        return (channel.isClient() ? "sent: " : "received: ") + GREETING.trim();
    }

    /** Runs a timed test, for which the other side has laid out its buffers for transfers of {@code longest} bytes. */
    public void run(List<Long> sizes, long longest, Report report) {
        Workload workload = switch (plan.kind()) {
            case RDM_PINGPONG, RDM_TAGGED_PINGPONG -> new PingPong(session(), plan.bytesFor(sizes));
            case RDM_TAGGED_BW -> new MessageStream(session(), plan.bytesFor(sizes));
            case RMA_BW -> new MutualAccessStream(session(), Math.max(longest, BLOCK_BYTES), this::sync);
            default ->
                throw new TestFailure(
                        "the other side is libfabric's, which pairs only with rdm, rdm_pingpong, rdm_tagged_pingpong, rdm_tagged_bw and rma_bw");
        };
        sweep(workload, sizes, report);
        session().finishing = true;
        sync(Session.ACK_BYTES, CompletionLevel.TRANSMIT);
    }

    @Override
    void prepare(Workload workload, long size) {
        sync();
        workload.warmUpWithLibfabric(size, Objects.requireNonNullElse(plan.warmUp(), USUAL_WARM_UP));
    }

    private void sync() {
        sync(0, CompletionLevel.DELIVERY);
    }

    /** Returns once the other side has come here too. */
    private void sync(int length, CompletionLevel level) {
        if (!inBand) {
            var _ = takeTurns(Math.max(length, 1));
        } else if (channel.isClient()) {
            session().sendControl(new byte[length], level);
            session().awaitControl();
        } else {
            session().awaitControl();
            session().sendControl(new byte[length], level);
        }
    }

    private byte[] takeTurns(int length) {
        return channel.converse(new byte[length], () -> read(length), channel.isClient());
    }

    /** The other side may need this one's endpoint to get as far as writing. */
    private byte[] read(int length) {
        FutureTask<byte[]> read = new FutureTask<>(() -> channel.read(length));
        Thread.ofPlatform().daemon().start(read);
        while (!read.isDone()) {
            session().poll();
        }
        if (read.state() != Future.State.SUCCESS) {
            throw ControlChannel.gone();
        }
        return read.resultNow();
    }
}
