package io.jfabric.net;

import io.jfabric.Hints;
import io.jfabric.net.device.Card;
import java.util.List;

/** The engine on a {@link FaultyNetwork}, which is the domain that the hints must name. */
public final class FaultyProvider extends DeviceProvider {
    public FaultyProvider() {
        super("faulty");
    }

    @Override
    protected List<Card> cards(Hints hints, List<String> absent) {
        absent.add("no such network");
        return hints.domainName().map(FaultyNetwork.ALL::get).stream()
                .<Card>map(network -> network)
                .toList();
    }
}
