package io.jfabric.efa;

import io.jfabric.Hints;
import io.jfabric.efa.device.Card;
import java.util.List;

/** The efa provider on a {@link FaultyNetwork}, which is the domain that the hints must name. */
public final class FaultyProvider extends EfaProvider {
    @Override
    public String name() {
        return "faulty";
    }

    @Override
    protected List<Card> cards(Hints hints, List<String> absent) {
        absent.add("no such network");
        return hints.domainName().map(FaultyNetwork.ALL::get).stream()
                .<Card>map(network -> network)
                .toList();
    }

    @Override
    int firstMessageId(Card card) {
        return ((FaultyNetwork) card).firstMessageId;
    }
}
