package io.jfabric.efa;

import io.jfabric.efa.device.Card;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The efa provider on a {@link FaultyNetwork}, which is the domain that the hints must name. */
public final class FaultyProvider extends EfaProvider {
    @Override
    public String name() {
        return "faulty";
    }

    @Override
    protected List<Card> cards(
            Map<String, String> settings,
            Optional<String> fabricName,
            Optional<String> domainName,
            List<String> absent) {
        absent.add("no such network");
        return domainName.map(FaultyNetwork.ALL::get).stream()
                .<Card>map(network -> network)
                .toList();
    }

    @Override
    int firstMessageId(Card card) {
        return ((FaultyNetwork) card).firstMessageId;
    }
}
