package io.jfabric.efa;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.efa.card.EfaCard;
import io.jfabric.net.DeviceProvider;
import io.jfabric.net.device.Card;
import io.jfabric.net.tcp.TcpCard;
import io.jfabric.spi.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The efa provider: EFA cards, or TCP in their place, with shared memory for the peers on this host. */
public final class EfaProvider extends DeviceProvider {
    private static final Setting<Boolean> SHM =
            Setting.flag("FI_EFA_ENABLE_SHM_TRANSFER", true, "Reach the peers on this host through shared memory.");

    /** Makes the provider, for the service loader. */
    public EfaProvider() {
        super("efa");
    }

    /** Below shm, which suits a program that has not asked to reach other hosts. */
    @Override
    public int rank() {
        return -1;
    }

    @Override
    public List<Setting<?>> settings() {
        return Stream.of(
                        super.settings(),
                        List.<Setting<?>>of(SHM, EfaCard.UNSOLICITED_WRITES, EfaCard.SHARE_QUEUE_PAIRS),
                        TcpCard.SETTINGS)
                .flatMap(List::stream)
                .toList();
    }

    @Override
    protected boolean usesSharedMemory(Map<String, String> settings) {
        return SHM.get(settings);
    }

    @Override
    protected List<Card> cards(Hints hints, List<String> absent) {
        Optional<String> fabricName = hints.fabricName();
        List<Card> cards = new ArrayList<>();
        if (fabricName.map(EfaCard.FABRIC::equalsIgnoreCase).orElse(true)) {
            List<String> names = TcpCard.interfaces(hints.settings());
            EfaCard.Found found = EfaCard.find();
            found.cards().stream().filter(card -> EfaCard.isNamed(card, names)).forEach(cards::add);
            if (cards.isEmpty()) {
                FabricException none = found.cards().isEmpty()
                        ? found.reason()
                        : new FabricException(Errno.ENODATA, "FI_EFA_IFACE names no EFA card");
                if (fabricName.isPresent() || hints.isOnCard()) {
                    throw none;
                }
                absent.add(String.valueOf(none.getMessage()));
            }
        }
        if (!hints.isOnCard()
                && fabricName.filter(EfaCard.FABRIC::equalsIgnoreCase).isEmpty()) {
            cards.addAll(TcpCard.find(hints, absent));
        }
        return cards;
    }
}
