package io.jfabric.fabtests.pingpong;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.Address;
import io.jfabric.efa.interop.Libfabric;
import io.jfabric.fabtests.control.ControlChannel;
import io.jfabric.fabtests.control.TestFailure;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** {@code fi_pingpong}'s control connection. The client speaks first, except that the server gives its name first. */
public final class Control {
    private static final int FI_FORMAT_UNSPEC = 0;
    private static final int FI_ADDR_EFA = 12;
    private static final int MAX_NAME = 1024;
    private static final int COUNT_BYTES = 10;

    private final boolean client;
    private final DataInputStream in;
    private final OutputStream out;

    /** Speaks over a channel on which nothing has been said. */
    public Control(ControlChannel channel) {
        client = channel.isClient();
        in = channel.input();
        out = channel.output();
    }

    boolean isClient() {
        return client;
    }

    /** A name goes with its length, in network order, and its format, in the host's. */
    Address exchange(Address own) throws IOException {
        boolean raw = own.format().equals("efa");
        byte[] name = raw ? Libfabric.rawAddress(own) : own.toBytes();
        int format = raw ? FI_ADDR_EFA : FI_FORMAT_UNSPEC;
        byte[] message = ByteBuffer.allocate(2 * Integer.BYTES + name.length)
                .putInt(name.length)
                .putInt(Integer.reverseBytes(format))
                .put(name)
                .array();
        if (!client) {
            send(message);
        }
        int length = in.readInt();
        if (Integer.reverseBytes(in.readInt()) != format || length < 0 || length > MAX_NAME) {
            throw new TestFailure("the other side is on another fabric; only fabric efa reaches C libfabric");
        }
        byte[] theirs = in.readNBytes(length);
        if (client) {
            send(message);
        }
        try {
            return raw ? Libfabric.address(theirs) : Address.fromBytes(theirs);
        } catch (IllegalArgumentException e) {
            throw new TestFailure("the other side's address is not valid: " + e.getMessage());
        }
    }

    /** Waits for the other side, before a size. */
    void sync() throws IOException {
        converse("q\0", "a\0");
    }

    /** Ends a size. The server is told the client's count, and does not check it. */
    void count(long acknowledged) throws IOException {
        if (client) {
            send(Arrays.copyOf(Long.toString(acknowledged).getBytes(US_ASCII), COUNT_BYTES));
            expect("cnt ok\0");
        } else {
            in.skipNBytes(COUNT_BYTES);
            send("cnt ok\0".getBytes(US_ASCII));
        }
    }

    private void converse(String question, String answer) throws IOException {
        if (!client) {
            expect(question);
        }
        send((client ? question : answer).getBytes(US_ASCII));
        if (client) {
            expect(answer);
        }
    }

    private void send(byte[] bytes) throws IOException {
        out.write(bytes);
        out.flush();
    }

    private void expect(String text) throws IOException {
        if (!new String(in.readNBytes(text.length()), US_ASCII).equals(text)) {
            throw new TestFailure("the other side has gone, or is out of step; give both the same -S");
        }
    }
}
