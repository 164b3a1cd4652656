package io.jfabric.shm.socket;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jfabric.Address;
import io.jfabric.Domain;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Threading;
import io.jfabric.os.Descriptor;
import io.jfabric.os.OsException;
import io.jfabric.os.SharedMemory;
import io.jfabric.os.UnixSocket;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.ShmLink;
import io.jfabric.shm.ring.ProtocolViolation;
import io.jfabric.shm.ring.RingLayout;
import io.jfabric.shm.ring.RingWriter;
import io.jfabric.standin.FuzzInput;
import io.jfabric.standin.Victim;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;

/** Plays both a sender and a receiver that write anything to their rings and sockets. */
public final class LinkFuzzer implements AutoCloseable {
    private static final Domain DOMAIN =
            Domain.open(Fabric.require(Hints.rdm().provider("shm").threading(Threading.DOMAIN)));

    private final Address self = ShmAddresses.random();
    private final UnixSocket listener = UnixSocket.listen(ShmAddresses.socketName(self, null));
    private final Victim victim = new Victim(DOMAIN);
    private final UnixSocket outgoing = UnixSocket.connect(ShmAddresses.socketName(victim.endpoint.address(), null));
    private final Descriptor file = SharedMemory.create("fuzz", ShmLink.SIZE);
    private final Window ours = new Window(file, ShmLink.SIZE);
    private final RingWriter requests = new RingWriter(ours.address(), ShmLink.REQUESTS);
    private UnixSocket incoming;
    private Window theirs;
    private RingWriter replies;

    public static void fuzzerTestOneInput(byte[] bytes) {
        try (LinkFuzzer fuzzer = new LinkFuzzer()) {
            fuzzer.run(new FuzzInput(bytes));
        }
    }

    private void run(FuzzInput input) {
        input.know(victim.secrets());
        outgoing.send(new ControlMessage.Greeting(7, new ShmLink(ours.address()).placeToken(7), self).encode(), file);
        UnixSocket.Received welcome;
        while ((welcome = outgoing.receive(ControlMessage.MAX_BYTES)) == null) {
            victim.poll();
        }
        welcome.file().close();
        while (input.hasMore()) {
            switch (input.next() % 8) {
                case 0, 1, 2 -> write(requests, input);
                case 3 -> victim.post(input, self);
                case 4 -> write(accept() ? replies : requests, input);
                case 5 -> scribble(accept() ? theirs : ours, input);
                case 6 -> scribble(ours, input);
                default -> control(input.next() % 2 == 0 && accept() ? incoming : outgoing, input);
            }
            victim.poll();
        }
    }

    /** Takes the victim's own link, once it has dialled. */
    private boolean accept() {
        if (incoming == null && (incoming = listener.accept()) != null) {
            try (Descriptor link = incoming.receive(ControlMessage.MAX_BYTES).file()) {
                theirs = new Window(link, ShmLink.SIZE);
            }
            replies = new RingWriter(theirs.address(), ShmLink.REPLIES);
        }
        return incoming != null;
    }

    private void write(RingWriter ring, FuzzInput input) {
        int kind = input.next();
        long first = input.word();
        long second = input.word();
        byte[] fields = input.fields();
        int length = ring.equals(replies)
                ? Math.min(fields.length, RingLayout.INLINE)
                : fields.length + Math.floorMod(input.word(), 1 << 15);
        long payload = ring.claim(length);
        if (payload != RingWriter.FULL) {
            MemorySegment.copy(fields, 0, Window.MEMORY, JAVA_BYTE, payload, Math.min(length, fields.length));
            ring.publish(kind, first, second, payload, length);
        }
    }

    /** Overwrites one of a link's shared words, a word of one of its first slots, or one of its first stream limits. */
    private static void scribble(Window link, FuzzInput input) {
        long limits = ShmLink.REPLIES.slots() + (long) ShmLink.REPLIES.slotCount() * RingLayout.SLOT;
        long start = List.of(0L, 512L, ShmLink.REQUESTS.slots(), ShmLink.REPLIES.slots(), limits)
                .get(input.next() % 5);
        Window.set(link.address() + start + Long.BYTES * (input.next() & 63L), input.word());
    }

    private void control(UnixSocket socket, FuzzInput input) {
        int kind = input.next();
        byte[] body = kind % 16 == 6
                ? RemoteRegion.of(self, input.word() >>> 1, Set.of(RemoteAccess.values()), input.word(), 1, 1, (byte)
                                input.next())
                        .toBytes()
                : input.fields();
        ByteBuffer message = ByteBuffer.allocate(12 + body.length)
                .putInt(ControlMessage.MAGIC)
                .putInt(kind > 250 ? kind : ShmLink.VERSION)
                .putInt(kind % 16)
                .put(body);
        try {
            ControlMessage.decode(message.flip());
        } catch (ProtocolViolation refused) {
            // here too, since the victim reads its sockets on another thread and in its own time
        }
        try {
            socket.send(message.array(), input.next() % 2 == 0 ? file : null);
        } catch (OsException cutOff) {
            // as it may be
        }
    }

    @Override
    public void close() {
        outgoing.close();
        listener.close();
        if (incoming != null) {
            incoming.close();
            theirs.close();
        }
        victim.poll();
        ours.close();
        file.close();
        victim.close();
    }
}
