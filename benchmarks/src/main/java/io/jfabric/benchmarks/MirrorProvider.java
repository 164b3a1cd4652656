package io.jfabric.benchmarks;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Memory;
import io.jfabric.RemoteAccess;
import io.jfabric.efa.EfaProvider;
import io.jfabric.efa.device.Attributes;
import io.jfabric.efa.device.Card;
import io.jfabric.efa.device.Device;
import io.jfabric.efa.device.Identity;
import io.jfabric.efa.device.Origin;
import io.jfabric.efa.device.Path;
import io.jfabric.efa.device.Registration;
import io.jfabric.efa.device.WorkRequest;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;

/** The efa provider on a device that costs nothing: it hands each packet back to its sender, where it lies. */
public final class MirrorProvider extends EfaProvider {
    static final String NAME = "mirror";

    /** Makes the provider, for the service loader. */
    public MirrorProvider() {}

    @Override
    public String name() {
        return NAME;
    }

    @Override
    protected List<Card> cards(Hints hints, List<String> absent) {
        return hints.fabricName().equals(Optional.of(NAME)) ? List.of(new Mirror()) : List.of();
    }

    private static final class Mirror implements Card, Device, Origin, Path {
        private final Address address = Address.of(NAME, new Identity(0, 0, 0, 1).toBytes());
        private final Queue<WorkRequest> posted = new ArrayDeque<>();

        @Override
        public Attributes attributes() {
            return new Attributes(NAME, NAME, 8928, false, false, 0, Long.MAX_VALUE, false, true, 0);
        }

        @Override
        public Context openContext(Info info) {
            return this::open;
        }

        private Device open(Setup setup) {
            return this;
        }

        @Override
        public Address address() {
            return address;
        }

        @Override
        public Path pathTo(Address peer) {
            return this;
        }

        @Override
        public Path owner(int connectionId) {
            return this;
        }

        @Override
        public Path latestOwner() {
            return this;
        }

        @Override
        public Registration register(Memory memory, Set<RemoteAccess> access) {
            return new Registration(memory, 0, 0, () -> {});
        }

        @Override
        public boolean post(WorkRequest request) {
            return posted.add(request);
        }

        @Override
        public void flush(boolean more) {}

        @Override
        public int poll(Listener listener) {
            int count = posted.size();
            for (int i = 0; i < count; i++) {
                WorkRequest packet = posted.remove();
                listener.received(this, requireNonNull(packet.local).segment, packet.offset, packet.length);
                listener.finished(packet, null);
            }
            return count;
        }

        @Override
        public long prepareToSleep() {
            return 0;
        }

        @Override
        public boolean isSending() {
            return false;
        }

        @Override
        public void close() {}
    }
}
