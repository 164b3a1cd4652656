package io.jfabric.benchmarks;

import io.jfabric.Address;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Memory;
import io.jfabric.RemoteAccess;
import io.jfabric.net.DeviceProvider;
import io.jfabric.net.device.Attributes;
import io.jfabric.net.device.Card;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Path;
import io.jfabric.net.device.Registration;
import io.jfabric.net.device.Request;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;

/** The engine on a device that costs nothing: it hands each packet back to its sender, where it lies. */
public final class MirrorProvider extends DeviceProvider {
    static final String NAME = "mirror";

    /** Makes the provider, for the service loader. */
    public MirrorProvider() {
        super(NAME);
    }

    @Override
    protected List<Card> cards(Hints hints, List<String> absent) {
        return hints.fabricName().equals(Optional.of(NAME)) ? List.of(new Mirror()) : List.of();
    }

    private static final class Mirror implements Card, Device, Path {
        private final Address address = Address.of(NAME, new byte[1]);
        private final Queue<Request> posted = new ArrayDeque<>();

        @Override
        public Attributes attributes() {
            return Attributes.of(NAME, NAME, 8928).with(Attributes.Trait.CONNECTED);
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
        public Registration register(Memory memory, Set<RemoteAccess> access) {
            return new Registration(memory, 0, 0, () -> {});
        }

        @Override
        public boolean post(Request request) {
            return posted.add(request);
        }

        @Override
        public int poll(Listener listener) {
            int count = posted.size();
            for (int i = 0; i < count; i++) {
                Request packet = posted.remove();
                listener.received(this, packet.local().segment(), packet.offset(), packet.length());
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
