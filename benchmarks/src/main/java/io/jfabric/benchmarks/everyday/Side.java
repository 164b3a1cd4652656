package io.jfabric.benchmarks.everyday;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import io.jfabric.AddressVector;
import io.jfabric.Completion;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Threading;
import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/** One thread's endpoint, in a domain of its own. */
public final class Side implements CompletionHandler {
    static final int LARGEST = 1 << 20;
    private static final int WINDOW = 64;
    private static final int LINE = 64;

    final Endpoint endpoint;
    final CompletionQueue queue;
    private final AddressVector peers;
    final Memory out;
    final Memory in;
    private final boolean changing;
    private @Nullable Peer partner;
    private long turn;
    private long checksum;
    private int pending;

    /** Opens a side with native buffers or with arrays. */
    public Side(Hints hints, boolean arrays) {
        this(hints, arrays ? Variant.ARRAYS : Variant.PLAIN);
    }

    Side(Variant variant) {
        this(
                Hints.rdm().provider("shm").threading(variant == Variant.SAFE ? Threading.SAFE : Threading.DOMAIN),
                variant);
    }

    private Side(Hints hints, Variant variant) {
        Domain domain = Domain.open(Fabric.require(hints));
        peers = domain.openAddressVector();
        queue = domain.openCompletionQueue(2 * WINDOW);
        endpoint = domain.endpoint().bind(peers).bind(queue).enable();
        changing = variant == Variant.CHANGING;
        out = buffer(variant);
        in = buffer(variant);
    }

    private Memory buffer(Variant variant) {
        return variant == Variant.ARRAYS
                ? Memory.wrap(new double[LARGEST / Double.BYTES])
                : Memory.wrap(Arena.ofAuto().allocate(changing ? WINDOW * LARGEST : LARGEST, 4096));
    }

    public Peer meet(Side other) {
        partner = peers.insert(other.endpoint.address());
        return partner;
    }

    public void pingPong(boolean first, int size, int count) {
        for (int i = 0; i < count; i += 2) {
            receive(size);
            if (!first) {
                finish();
            }
            send(size);
            finish();
        }
    }

    public void stream(boolean first, int size, int count) {
        for (int i = 0; i < count; i += WINDOW) {
            for (int j = 0; j < WINDOW; j++) {
                if (first) {
                    send(size);
                } else {
                    receive(size);
                }
            }
            finish();
            if (first) {
                receive(0);
            } else {
                send(0);
            }
            finish();
        }
    }

    private long nextOffset(int size) {
        return changing ? turn++ % WINDOW * Math.max(size, LINE) : 0;
    }

    private void send(int size) {
        long offset = nextOffset(size);
        for (int at = 0; changing && at < size; at += LINE) {
            out.segment().set(JAVA_LONG, offset + at, turn);
        }
        Peer peer = requireNonNull(partner);
        while (!(size <= LINE
                ? endpoint.tryInjectTagged(peer, 1, out, offset, size)
                : endpoint.trySendTagged(peer, 1, out, offset, size, -1))) {
            queue.poll(this, WINDOW);
        }
        pending += size <= LINE ? 0 : 1;
    }

    private void receive(int size) {
        long offset = nextOffset(size);
        while (!endpoint.tryReceiveTagged(1, in, offset, size, offset)) {
            queue.poll(this, WINDOW);
        }
        pending++;
    }

    private void finish() {
        while (pending > 0) {
            queue.poll(this, WINDOW);
        }
    }

    @Override
    public void onCompletion(Completion done) {
        pending--;
        for (int at = 0; changing && done.context() >= 0 && at < done.byteCount(); at += LINE) {
            checksum += in.segment().get(JAVA_LONG, done.context() + at);
        }
    }

    @Override
    public String toString() {
        return endpoint + " has read a sum of " + checksum;
    }
}
