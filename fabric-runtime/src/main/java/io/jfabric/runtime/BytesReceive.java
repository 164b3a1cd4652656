package io.jfabric.runtime;

import io.jfabric.Endpoint;
import io.jfabric.Envelope;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import org.jspecify.annotations.Nullable;

/** A receive that makes its own buffer. It probes until a message is there, and then claims that and receives it. */
final class BytesReceive implements Receive {
    /** Which messages a receive accepts. */
    record Filter(@Nullable Peer peer, long tag, long ignore) {
        Filter {
            tag &= ~ignore;
        }
    }

    final Filter filter;
    private final int maxByteCount;
    private final Envelope claim = new Envelope();
    private byte @Nullable [] bytes;

    BytesReceive(Filter filter, int maxByteCount) {
        this.filter = filter;
        this.maxByteCount = maxByteCount;
    }

    @Override
    public @Nullable Peer from() {
        return filter.peer();
    }

    @Override
    public boolean tryOn(Endpoint endpoint, long context) {
        if (bytes == null) {
            Transfer wanted =
                    new Transfer().peer(filter.peer()).tag(filter.tag()).ignore(filter.ignore());
            if (!endpoint.claim(wanted, claim)) {
                return endpoint.tryProbe(wanted.context(context));
            }
            bytes = allocate();
        }
        return endpoint.tryReceiveClaimed(
                claim, new Transfer().add(Memory.wrap(bytes)).context(context));
    }

    /** A message for which there is no room is received into nothing, which ends it on both sides. */
    private byte[] allocate() {
        try {
            return new byte[claim.byteCount() <= maxByteCount ? (int) claim.byteCount() : 0];
        } catch (OutOfMemoryError e) {
            return new byte[0];
        }
    }

    /** Returns the buffer, or {@code null} while no message has been claimed. */
    byte @Nullable [] bytes() {
        return bytes;
    }

    /** Says why the message has been cut. */
    FabricException tooLong() {
        String limit = claim.byteCount() > maxByteCount ? "the limit of " + maxByteCount : "what the heap has room for";
        return new FabricException(
                Errno.ETRUNC, "a message of " + claim.byteCount() + " bytes was dropped, being over " + limit);
    }
}
