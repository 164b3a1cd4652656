package io.jfabric.shm.send;

import io.jfabric.hmem.IoCursor;
import io.jfabric.os.Window;
import io.jfabric.provider.Meter;
import io.jfabric.provider.TransportHost;
import io.jfabric.shm.layout.PutWord;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.ring.RingReader;
import io.jfabric.shm.socket.MappedRegions;
import io.jfabric.shm.socket.Outgoing;

/** Copies the part of a message that the receiver asks for straight into its allocated region. */
final class PutServer {
    private final PutWord word;
    private final MappedRegions regions;
    private final Meter sent;

    PutServer(Outgoing connection, TransportHost host) {
        sent = host.meter("shm.sent-by-mapping");
        word = connection.link().put();
        regions = new MappedRegions(connection);
    }

    /**
     * Acts on the payload of a {@link Records#PUT}, and tells whether the receiver may be waiting for that. What is not
     * copied here, it copies itself.
     */
    boolean serve(long request, IoCursor source, int count) {
        long ticket = Window.get(request);
        long target = regions.find(Window.get(request + Long.BYTES), Window.get(request + 2 * Long.BYTES), count);
        if (target == RingReader.NONE || !word.tryTake(ticket)) {
            return false;
        }
        boolean copied = false;
        try {
            source.read(Window.MEMORY, target, count);
            copied = true;
            sent.add(count);
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            // the receiver's own try meets the same failure, which is then reported
        } finally {
            word.end(ticket, copied);
        }
        return true;
    }
}
