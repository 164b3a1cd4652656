package io.jfabric.streams.core;

import io.jfabric.streams.ring.TcpIo;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/** The way to TCP through the two streams of one of the JDK's sockets. Its buffers must have arrays, and come one at a time. */
public class StreamsTcp implements TcpIo {
    private final InputStream in;
    private final OutputStream out;

    public StreamsTcp(InputStream in, OutputStream out) {
        this.in = in;
        this.out = out;
    }

    @Override
    public boolean isBlocking() {
        return true;
    }

    @Override
    public boolean wouldThrow() {
        return false;
    }

    /** Returns what to throw for a call that has failed. */
    protected IOException failed(IOException failure) throws IOException {
        return failure;
    }

    @Override
    public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
        ByteBuffer target = targets[offset];
        try {
            int count = in.read(target.array(), target.arrayOffset() + target.position(), target.remaining());
            target.position(target.position() + Math.max(0, count));
            return count;
        } catch (IOException e) {
            throw failed(e);
        }
    }

    @Override
    public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
        ByteBuffer source = sources[offset];
        int count = source.remaining();
        try {
            out.write(source.array(), source.arrayOffset() + source.position(), count);
        } catch (IOException e) {
            throw failed(e);
        }
        source.position(source.limit());
        return count;
    }

    @Override
    public int available() throws IOException {
        return in.available();
    }
}
