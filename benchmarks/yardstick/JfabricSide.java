import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.AtomicOperator;
import io.jfabric.Capability;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Datatype;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Threading;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** jfabric through its public API. Memory {@code plain} is a first program's: arrays, and the default threading. */
final class JfabricSide extends Side {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Domain domain;
    private final CompletionQueue queue;
    private final Endpoint endpoint;
    private final Peer peer;
    private final Memory out;
    private final Memory in;
    private final Memory note = Memory.wrap(Arena.global().allocate(8));
    private final @Nullable RemoteRegion remote;
    private final boolean inject;
    private final CompletionHandler handler = completion -> outstanding--;

    private JfabricSide(String[] args) throws IOException {
        super(args);
        boolean accessing = test == Test.write || test == Test.read || test == Test.fadd;
        Hints hints = Hints.rdm().need(Capability.TAGGED);
        hints = accessing ? hints.need(Capability.RMA, Capability.ATOMIC) : hints;
        hints = memory.equals("plain") ? hints : hints.threading(Threading.DOMAIN);
        hints = network
                ? hints.provider("efa").fabric("efa-soft").set("FI_EFA_ENABLE_SHM_TRANSFER", "0")
                : hints.provider("shm");
        domain = Domain.open(Fabric.require(hints));
        inject = size <= domain.info().limit(Limit.INJECT_SIZE);
        AddressVector peers = domain.openAddressVector();
        queue = domain.openCompletionQueue(2048);
        endpoint = domain.endpoint().bind(peers).bind(queue).enable();
        out = allocate();
        in = allocate();
        if (accessing) {
            Memory exposed = test == Test.read ? out : in;
            MemoryRegion region = exposed instanceof MemoryRegion own ? own : domain.register(exposed);
            remote = RemoteRegion.parse(exchange(endpoint.share(region, RemoteAccess.READ, RemoteAccess.WRITE)
                    .toText()));
            peer = peers.insert(remote.owner());
        } else {
            remote = null;
            peer = peers.insert(Address.parse(exchange(endpoint.address().toText())));
        }
    }

    public static void main(String[] args) throws Throwable {
        new JfabricSide(args).serve();
    }

    private Memory allocate() {
        return switch (memory) {
            case "shared" -> domain.allocate(room * buffers);
            case "plain" -> Memory.wrap(new byte[Math.toIntExact(room * buffers)]);
            default -> Memory.wrap(Arena.ofShared().allocate(room * buffers, 4096));
        };
    }

    @Override
    MemorySegment out() {
        return out.segment();
    }

    @Override
    MemorySegment in() {
        return in.segment();
    }

    @Override
    void postSend(long offset) {
        if (inject) {
            while (!endpoint.tryInjectTagged(peer, 1, out, offset, size)) {
                progress();
            }
            return;
        }
        while (!endpoint.trySendTagged(peer, 1, out, offset, size, 0)) {
            progress();
        }
        outstanding++;
    }

    @Override
    void postReceive(long offset) {
        while (!endpoint.tryReceiveTagged(1, in, offset, size, 0)) {
            progress();
        }
        outstanding++;
    }

    @Override
    void sendNote() {
        while (!endpoint.tryInjectTagged(peer, 1, note, 0, 1)) {
            progress();
        }
    }

    @Override
    void receiveNote() {
        while (!endpoint.tryReceiveTagged(1, note, 1, 1, 0)) {
            progress();
        }
        outstanding++;
    }

    @Override
    void postAccess() {
        if (test == Test.write && inject) {
            while (!endpoint.tryInjectWrite(peer, remote, 0, out, 0, size)) {
                progress();
            }
            return;
        }
        while (!tryAccess()) {
            progress();
        }
        outstanding++;
    }

    private boolean tryAccess() {
        return switch (test) {
            case write -> endpoint.tryWrite(peer, remote, 0, out, 0, size, 0);
            case read -> endpoint.tryRead(peer, remote, 0, in, 0, size, 0);
            default -> endpoint.tryFetchAtomic(peer, remote, 0, Datatype.INT64, AtomicOperator.SUM, 1, in, 0, 0);
        };
    }

    @Override
    void progress() {
        queue.poll(handler, 64);
    }

    @Override
    void sleepForProgress() throws InterruptedException {
        queue.await(handler, 64, PATIENCE);
    }
}
