package io.jfabric.fabtests.control;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A connection between the two sides, on which each in turn gives a line of text and takes the other's. */
public final class ControlChannel implements AutoCloseable {
    private static final Duration CLIENT_PATIENCE = Duration.ofSeconds(10);
    private static final int RETRY_MILLIS = 50;
    private static final String ABORT = "!";

    private final Socket socket;
    private final boolean client;
    private final @Nullable Partner partner;
    private final DataInputStream in;
    private final DataOutputStream out;
    private boolean failed;

    private ControlChannel(Socket socket, boolean client, @Nullable Partner partner) throws IOException {
        this.socket = socket;
        this.client = client;
        this.partner = partner;
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    }

    /** Waits for one client. */
    public static ControlChannel serve(String address, int port) {
        try (ServerSocket server = new ServerSocket(port, 1, InetAddress.getAllByName(address)[0])) {
            return new ControlChannel(server.accept(), false, null);
        } catch (IOException e) {
            throw cannotListen(address, port, e);
        }
    }

    /** Starts the other side with the same arguments, and waits for it. Port 0 is any free one. */
    public static ControlChannel pair(String address, int port, List<String> arguments) {
        try (ServerSocket server = new ServerSocket(port, 1, InetAddress.getAllByName(address)[0])) {
            server.setSoTimeout(RETRY_MILLIS);
            Partner partner = new Partner(arguments, server.getLocalPort());
            while (true) {
                try {
                    return new ControlChannel(server.accept(), false, partner);
                } catch (SocketTimeoutException e) {
                    if (!partner.isAlive()) {
                        throw new TestFailure("the second process did not start: "
                                + partner.failure().orElse("it ended"));
                    }
                }
            }
        } catch (IOException e) {
            throw cannotListen(address, port, e);
        }
    }

    private static TestFailure cannotListen(String address, int port, IOException e) {
        return new TestFailure("cannot listen on " + address + " port " + port + " (" + e.getMessage()
                + "); choose another with -s or -b=PORT");
    }

    /** Connects to a server, which has ten seconds to appear. */
    public static ControlChannel connect(String host, int port) {
        InetSocketAddress server = new InetSocketAddress(host, port);
        if (server.isUnresolved()) {
            throw new TestFailure("there is no host named '" + host + "'");
        }
        long start = System.nanoTime();
        while (true) {
            try {
                return connectOnce(server);
            } catch (IOException e) {
                if (System.nanoTime() - start > CLIENT_PATIENCE.toNanos()) {
                    throw new TestFailure("no server at " + host + " port " + port + " (" + e.getMessage()
                            + "); start the same test there without a HOST");
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(RETRY_MILLIS));
            }
        }
    }

    private static ControlChannel connectOnce(InetSocketAddress server) throws IOException {
        Socket socket = new Socket();
        try {
            socket.connect(server, (int) CLIENT_PATIENCE.toMillis());
            if (socket.getLocalSocketAddress().equals(server)) {
                throw new ConnectException("Connection refused"); // TCP can connect a free local port to itself
            }
            return new ControlChannel(socket, true, null);
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    /** Returns the address at which the other side has reached this one. */
    public InetAddress localAddress() {
        return socket.getLocalAddress();
    }

    /** Reads bytes, for a test that has a control protocol of libfabric's. */
    public byte[] read(int length) {
        byte[] bytes = new byte[length];
        try {
            in.readFully(bytes);
            return bytes;
        } catch (IOException e) {
            throw gone();
        }
    }

    /** Writes bytes, for such a test. */
    public void write(byte[] bytes) {
        try {
            out.write(bytes);
            out.flush();
        } catch (IOException e) {
            throw gone();
        }
    }

    /** Writes bytes before or after hearing the other side, and returns what it has heard. */
    public byte[] converse(byte[] bytes, Supplier<byte[]> hear, boolean speaksFirst) {
        byte[] heard = speaksFirst ? null : hear.get();
        write(bytes);
        return heard == null ? hear.get() : heard;
    }

    /** Returns the failure for a channel that has ended. */
    public static TestFailure gone() {
        return new TestFailure("the other side has gone; see what it printed");
    }

    /** Tells whether this side is the one that sends first. */
    public boolean isClient() {
        return client;
    }

    /** Gives the other side a line, and returns the line that it gives at the same point. */
    public String exchange(String line) {
        try {
            write(line);
            String answer = in.readUTF().replaceAll("\\p{Cntrl}", "?");
            if (answer.startsWith(ABORT)) {
                failed = true;
                throw new TestFailure("the other side failed: " + answer.substring(ABORT.length()));
            }
            return answer;
        } catch (IOException e) {
            throw gone();
        }
    }

    private void write(String line) throws IOException {
        out.writeUTF(line);
        out.flush();
    }

    /** Tells the other side of a failure here, and returns the failure to report: that side's, if it came first. */
    public RuntimeException explain(RuntimeException failure) {
        if (failed) {
            return failure;
        }
        failed = true;
        boolean peerWent = failure instanceof FabricException e
                && (e.errno() == Errno.ECONNRESET || e.errno() == Errno.ECONNREFUSED);
        try {
            write(ABORT + failure.getMessage());
            socket.setSoTimeout(peerWent ? 1000 : 1);
            String last = in.readUTF().replaceAll("\\p{Cntrl}", "?");
            return peerWent && last.startsWith(ABORT)
                    ? new TestFailure("the other side failed: " + last.substring(ABORT.length()))
                    : failure;
        } catch (IOException nothingToAdd) {
            return failure;
        }
    }

    @Override
    public void close() {
        try (socket;
                partner) {
            Optional<String> failure = partner == null || failed ? Optional.empty() : partner.failure();
            if (failure.isPresent()) {
                throw new TestFailure("the second process failed: " + failure.get());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
