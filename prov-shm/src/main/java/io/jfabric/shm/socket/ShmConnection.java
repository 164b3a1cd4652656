package io.jfabric.shm.socket;

import io.jfabric.os.Descriptor;
import io.jfabric.os.EventFd;
import io.jfabric.os.Heap;
import io.jfabric.os.OsException;
import io.jfabric.os.SharedMemory;
import io.jfabric.os.UnixSocket;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.LoanWord;
import io.jfabric.shm.layout.WakeWord;
import io.jfabric.shm.ring.ProtocolViolation;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One side of a link's socket, and the mappings that came through it. Its port's monitor guards all changes. */
public abstract sealed class ShmConnection permits Incoming, Outgoing {
    final Port port;
    final UnixSocket socket;

    /** The peer's regions. */
    public final MappedRegions regions;

    /** Whether the peer is of this process's user, and so could read all of its memory anyway. */
    boolean isOfThisUser;

    /** Whether its socket is left unwatched for a while. */
    boolean readsLater;

    private final Set<Window> windows = new HashSet<>();
    /** The peer's own event, once it has sent that. Until then, its socket thread passes wake-ups on. */
    private volatile @Nullable EventFd peersEvent;

    private boolean sentOwnEvent;

    /** Whether the peer has yet to be told of a recall. The endpoint's guard protects it. */
    private boolean owesRecall;

    private volatile boolean ended;
    private volatile @Nullable String refusal;

    ShmConnection(Port port, UnixSocket socket, int missesPerReplacement) {
        regions = new MappedRegions(this, missesPerReplacement);
        this.port = port;
        this.socket = socket;
    }

    /** Acts on a message. The file that came with it is closed afterwards. */
    abstract void handle(ControlMessage message, @Nullable Descriptor file);

    /** Returns the message that asks for one of the peer's regions. */
    abstract ControlMessage requestFor(long key);

    /** Answers the question in the link's {@link LoanWord}, if this side is to. */
    void answerLoan() {}

    /** Returns the word by which this side asks for a wake-up. */
    abstract WakeWord ownWakeWord();

    /** Returns the word by which the peer does, or {@code null} if there is no link yet. */
    abstract @Nullable WakeWord peersWakeWord();

    /** Acts on the end of the socket. */
    abstract void onEnd();

    /** Lets go of the link, before that is unmapped. */
    void onClose() {}

    /** Tells whether the socket has ended. The mappings stay until {@link #close}. */
    public final boolean hasEnded() {
        return ended;
    }

    /** Returns why one side cut the link off, or {@code null} if neither did. */
    public final @Nullable String refusal() {
        return refusal;
    }

    /** Reads all that the socket holds. */
    final void read() {
        synchronized (port) {
            try {
                while (!ended && readOne()) {}
            } catch (OsException e) {
                if (port.ungreeted.contains(this)) {
                    port.readLater(this, e);
                } else {
                    refuse(String.valueOf(e.getMessage()));
                }
            } catch (ProtocolViolation e) {
                refuse(String.valueOf(e.getMessage()));
            }
        }
    }

    /** A greeting stays in the socket until its link has been mapped, since that may already hold messages. */
    private boolean readOne() {
        if (!port.ungreeted.contains(this)) {
            return take(socket.receive(ControlMessage.MAX_BYTES));
        }
        Heap.checkRoom();
        boolean taken = take(socket.peek(ControlMessage.MAX_BYTES));
        if (taken && !ended) {
            socket.skip();
        }
        return taken;
    }

    private boolean take(UnixSocket.@Nullable Received received) {
        if (received == null) {
            return false;
        }
        try (Descriptor file = received.file()) {
            if (received.isHangUp()) {
                end();
                return false;
            }
            if (received.bytes().remaining() == ControlMessage.WAKE_UP_BYTES) {
                port.wake();
                sentOwnEvent = sentOwnEvent || trySend(new ControlMessage.WakeEvent(), port.event.descriptor());
                return true;
            }
            if (received.bytes().remaining() == ControlMessage.RECALL_BYTES) {
                acknowledgeRecall();
                return true;
            }
            if (received.bytes().remaining() == ControlMessage.QUESTION_BYTES) {
                answerLoan();
                return true;
            }
            ControlMessage message = ControlMessage.decode(received.bytes());
            switch (message) {
                case ControlMessage.Refusal(String reason) -> {
                    refusal = reason;
                    end();
                }
                case ControlMessage.WakeEvent() -> keepEvent(file);

                default -> handle(message, file);
            }
            return true;
        }
    }

    private void keepEvent(@Nullable Descriptor file) {
        try {
            if (file != null && peersEvent == null) {
                peersEvent = EventFd.copyOf(file);
            }
        } catch (OsException noDescriptorLeft) {
            // wake-ups keep going through the socket
        }
    }

    /** The peer may have missed what was published without a fence, so it is woken to look again. */
    private void acknowledgeRecall() {
        WakeWord word = peersWakeWord();
        if (word != null && word.acknowledge()) {
            wakeUp();
        }
    }

    /** Asks the peer to wake this side when it next publishes, and tells whether that can be relied on. */
    public final boolean askForWakeUp() {
        WakeWord.Answer answer = ownWakeWord().ask();
        owesRecall |= answer == WakeWord.Answer.MUST_RECALL;
        owesRecall = owesRecall && !socket.sendBlanks(ControlMessage.RECALL_BYTES);
        return answer == WakeWord.Answer.RELIABLE;
    }

    /** Tells whether the peer has yet to answer that request. */
    public final boolean isAskingForWakeUp() {
        return ownWakeWord().isAsking();
    }

    /** Sends a message, unless there is no room or the peer has gone, which reading will find. */
    final boolean trySend(ControlMessage message, @Nullable Descriptor file) {
        try {
            return socket.send(message.encode(), file);
        } catch (OsException e) {
            return false;
        }
    }

    /** Does the same with a copy of a file through which nothing can be written, if there is a file and such a copy can be made. */
    final boolean trySendReadOnly(ControlMessage message, @Nullable Descriptor file) {
        try (Descriptor copy = file == null ? null : SharedMemory.reopenReadOnly(file)) {
            return copy != null && trySend(message, copy);
        } catch (OsException e) {
            return false;
        }
    }

    /** Maps a region's file of some length, in a window of one of few sizes, so that address ranges are reused. */
    final Window openRegion(Descriptor file, long size, boolean writable) {
        return openWindow(file, size, Long.highestOneBit(2 * size - 1), writable);
    }

    /** Maps a file of the link's own, which both sides write. */
    final Window openWindow(@Nullable Descriptor file, long size) {
        return openWindow(file, size, size, true);
    }

    /** Maps the start of a file, which has at least {@code minSize} bytes, in a window that may be longer. */
    private Window openWindow(@Nullable Descriptor file, long minSize, long windowSize, boolean writable) {
        if (file == null) {
            throw new ProtocolViolation("a memory file is missing");
        }
        checkedSize(file, minSize);
        Window window = new Window(file, windowSize, writable);
        windows.add(window);
        return window;
    }

    static long checkedSize(Descriptor file, long minSize) {
        long size = SharedMemory.sealedSize(file);
        if (size < minSize) {
            throw new ProtocolViolation("a memory file is not sealed, or has fewer than " + minSize + " bytes");
        }
        return size;
    }

    /** Closes one of this connection's windows early. */
    final void unmap(Window window) {
        synchronized (port) {
            windows.remove(window);
        }
        window.close();
    }

    /** Wakes the threads that sleep on the peer's endpoint. */
    public final void wakeUp() {
        EventFd event = peersEvent;
        if (event != null) {
            event.signal();
        } else {
            boolean _ = socket.sendBlanks(ControlMessage.WAKE_UP_BYTES); // with no room, an earlier one is unread
        }
    }

    /** Cuts the link off, and tells the peer and the log why. */
    public final void refuse(String reason) {
        synchronized (port) {
            if (!ended) {
                port.warn("refused a peer: " + reason);
                trySend(new ControlMessage.Refusal(reason), null);
                refusal = reason;
                end();
            }
        }
    }

    private void end() {
        ended = true;
        port.socketLoop.forget(socket.descriptor());
        socket.close();
        onEnd();
    }

    /** Closes the socket and the mappings. Closing again does nothing. */
    public final void close() {
        synchronized (port) {
            ended = true;
            port.socketLoop.forget(socket.descriptor());
            socket.close();
            EventFd event = peersEvent;
            if (event != null) {
                event.close();
            }

            onClose();
            windows.forEach(Window::close);
            port.connections.remove(this);
            port.ungreeted.remove(this);
            port.unadmitted.remove(this);
        }
    }
}
