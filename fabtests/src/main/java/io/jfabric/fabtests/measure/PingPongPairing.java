package io.jfabric.fabtests.measure;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.Address;
import io.jfabric.CompletionLevel;
import io.jfabric.Info;
import io.jfabric.efa.interop.Libfabric;
import io.jfabric.fabtests.control.ControlChannel;
import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.fabtests.report.Report;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** The way of {@code fi_pingpong}. The client speaks first, except that the server gives its name first. */
public final class PingPongPairing extends Pairing {
    /** The longest message. */
    public static final long MAX_SIZE = 6 << 20;

    private static final int FI_FORMAT_UNSPEC = 0;
    private static final int FI_ADDR_EFA = 12;
    private static final int MAX_NAME = 1024;
    private static final int COUNT_BYTES = 10;

    /** Makes one side. */
    public PingPongPairing(Plan plan, ControlChannel channel) {
        super(plan, channel);
    }

    /** Meets the other side, and runs the test. */
    public void run(Info info, Report report) {
        Session session = open(info);
        session.meet(exchange(session.endpoint.address()));
        sweep(new PingPong(session, MAX_SIZE), plan.sizes(), report);
        session.sendControl(bytes("fin"), CompletionLevel.TRANSMIT);
        session.awaitControl();
    }

    /** A name goes with its length, in network order, and its format, in the host's. */
    private Address exchange(Address own) {
        boolean raw = own.format().equals(Libfabric.FABRIC);
        byte[] name = raw ? Libfabric.rawAddress(own) : own.toBytes();
        int format = Integer.reverseBytes(raw ? FI_ADDR_EFA : FI_FORMAT_UNSPEC);
        byte[] ours = ByteBuffer.allocate(2 * Integer.BYTES + name.length)
                .putInt(name.length)
                .putInt(format)
                .put(name)
                .array();
        byte[] theirs = channel.converse(ours, () -> readName(format), !channel.isClient());
        try {
            return raw ? Libfabric.address(theirs) : Address.fromBytes(theirs);
        } catch (IllegalArgumentException e) {
            throw new TestFailure("the other side's address is not valid: " + e.getMessage());
        }
    }

    private byte[] readName(int format) {
        ByteBuffer head = ByteBuffer.wrap(channel.read(2 * Integer.BYTES));
        int length = head.getInt();
        if (head.getInt() != format || length < 0 || length > MAX_NAME) {
            throw new TestFailure("the other side is on another fabric; only fabric efa reaches C libfabric");
        }
        return channel.read(length);
    }

    @Override
    void prepare(Workload workload, long size) {
        ask(bytes("q"), bytes("a"));
    }

    @Override
    List<Double> conclude(Workload workload, long size) {
        ask(Arrays.copyOf(bytes(Long.toString(plan.iterationsAt(size))), COUNT_BYTES), bytes("cnt ok"));
        return List.of();
    }

    private void ask(byte[] question, byte[] answer) {
        byte[] expected = channel.isClient() ? answer : question;
        byte[] heard = channel.converse(
                channel.isClient() ? question : answer, () -> channel.read(expected.length), channel.isClient());
        if (expected.length != COUNT_BYTES
                && !Arrays.equals(heard, expected)) { // as in libfabric, the count is not checked
            throw new TestFailure("the other side is out of step; give both the same -S");
        }
    }

    private static byte[] bytes(String text) {
        return (text + "\0").getBytes(US_ASCII);
    }
}
