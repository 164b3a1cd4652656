package com.example.unix;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.locks.ReentrantLock;

/** A socket that has the selector watch it whenever a read or a write gets nowhere. */
final class Connection implements ByteChannel {
    private final SocketChannel socket;
    private final SelectionKey key;
    private final ReentrantLock selecting;

    Connection(SocketChannel socket, Selector selector, ReentrantLock selecting) throws IOException {
        this.socket = socket;
        this.selecting = selecting;
        key = socket.register(selector, 0, this);
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        return watchIfNone(socket.read(target), SelectionKey.OP_READ);
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        return watchIfNone(socket.write(source), SelectionKey.OP_WRITE);
    }

    private int watchIfNone(int count, int event) {
        if (count == 0 && (key.interestOpsOr(event) & event) == 0 && selecting.isLocked()) {
            key.selector().wakeup(); // a selection that is under way would not see the change
        }
        return count;
    }

    /** Keeps the selector from reporting the same event again. The endpoint will retry both directions. */
    void stopWatching() {
        try {
            key.interestOps(0);
        } catch (CancelledKeyException e) {
            // the endpoint has just closed it
        }
    }

    @Override
    public boolean isOpen() {
        return socket.isOpen();
    }

    @Override
    public void close() throws IOException {
        socket.close();
        key.selector().wakeup(); // the selector frees the descriptor
    }
}
