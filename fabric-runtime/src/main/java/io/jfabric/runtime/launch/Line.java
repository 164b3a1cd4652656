package io.jfabric.runtime.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jfabric.os.noise.Handshake;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.List;

/** An encrypted connection between rank 0 and another rank, which carries short texts. */
final class Line implements AutoCloseable {
    private static final byte[] PROLOGUE = "jfabric job 2".getBytes(US_ASCII);
    private static final int GREETING_MILLIS = 5000;

    private final Socket socket;
    private final DataInputStream in;
    private final DataOutputStream out;
    private final Handshake.Keys keys;

    /** Shakes hands, or closes the socket and throws. A {@link ProtocolException} says that the other end has another key. */
    Line(Socket socket, byte[] key, boolean calls) throws IOException {
        this.socket = socket;
        try {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(GREETING_MILLIS);
            in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
            Handshake handshake = new Handshake(PROLOGUE, key);
            if (calls) {
                greet(handshake);
            }
            if (handshake.read(in.readNBytes(Handshake.OVERHEAD)) == null) {
                throw new ProtocolException("the other end has another key");
            }
            if (!calls) {
                greet(handshake);
            }
            keys = handshake.split();
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    /** Connects to a listener. */
    static Line to(InetAddress host, int port, byte[] key) throws IOException {
        Socket socket = new Socket(java.net.Proxy.NO_PROXY);
        socket.connect(new InetSocketAddress(host, port), GREETING_MILLIS); // which closes the socket if it fails
        return new Line(socket, key, true);
    }

    private void greet(Handshake handshake) throws IOException {
        out.write(handshake.write(new byte[0]));
        out.flush();
    }

    InetAddress localAddress() {
        return socket.getLocalAddress();
    }

    boolean leavesHost() {
        return !socket.getInetAddress().isLoopbackAddress()
                && !socket.getInetAddress().equals(localAddress());
    }

    synchronized void send(List<String> texts) throws IOException {
        for (String text : texts) {
            byte[] sealed = keys.sending().seal(text.getBytes(UTF_8));
            out.writeShort(sealed.length);
            out.write(sealed);
        }
        out.flush();
    }

    /** Sends a text to a rank that may have gone. */
    void offer(String text) {
        try {
            send(List.of(text));
        } catch (IOException gone) {
            // so it needs no telling
        }
    }

    /** Waits for the text that follows the handshake. */
    String receiveFirst() throws IOException {
        return receive(GREETING_MILLIS);
    }

    /** Waits for a text, for some milliseconds or with 0 for ever. */
    String receive(int millis) throws IOException {
        socket.setSoTimeout(millis);
        byte[] text = keys.receiving().open(in.readNBytes(in.readUnsignedShort()));
        if (text == null) {
            throw new ProtocolException("a message was altered on the way");
        }
        return new String(text, UTF_8);
    }

    /** Tells whether the other end, which is due to send nothing, has gone. */
    boolean hasHungUp() {
        try {
            var _ = receive(1);
        } catch (IOException e) {
            return !(e instanceof SocketTimeoutException);
        }
        return true;
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
