package io.jfabric.net.tcp;

import io.jfabric.Capability;
import io.jfabric.Hints;
import io.jfabric.net.DeviceProvider;
import io.jfabric.net.device.Card;
import io.jfabric.spi.Setting;
import java.util.List;
import java.util.stream.Stream;

/** TCP alone, for every peer. Its endpoints can be reached from other hosts. */
public final class TcpProvider extends DeviceProvider {
    /** Makes the provider, for the service loader. */
    public TcpProvider() {
        super("tcp");
    }

    /** Below any other, including one that has this name. */
    @Override
    public int rank() {
        return -3;
    }

    @Override
    public List<Setting<?>> settings() {
        return Stream.concat(super.settings().stream(), TcpCard.SETTINGS.stream())
                .toList();
    }

    @Override
    protected List<Card> cards(Hints hints, List<String> absent) {
        return hints.isOnCard() ? List.of() : TcpCard.find(hints.need(Capability.REMOTE_COMM), absent);
    }
}
