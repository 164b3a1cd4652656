package io.jfabric.runtime.launch;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.List;

/** A connection between rank 0 and another rank, which carries short texts. */
final class Line implements AutoCloseable {
    private final Socket socket;
    private final DataInputStream in;
    private final DataOutputStream out;

    Line(Socket socket) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    }

    synchronized void send(List<String> texts) throws IOException {
        for (String text : texts) {
            out.writeUTF(text);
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

    /** Waits for a text, for some milliseconds or with 0 for ever. */
    String receive(int millis) throws IOException {
        socket.setSoTimeout(millis);
        return in.readUTF();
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
