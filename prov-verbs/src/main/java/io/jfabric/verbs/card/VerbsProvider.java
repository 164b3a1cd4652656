package io.jfabric.verbs.card;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.net.DeviceProvider;
import io.jfabric.net.device.Card;
import io.jfabric.os.Log;
import io.jfabric.spi.Setting;
import io.jfabric.verbs.port.PortChoice;
import io.jfabric.verbs.port.Survey;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** InfiniBand and RoCE cards, with shared memory for the peers on this host. */
public final class VerbsProvider extends DeviceProvider {
    /** Discovery runs again and again, and a fault is worth one warning. */
    private final Set<String> warnings = ConcurrentHashMap.newKeySet();

    /** Makes the provider, for the service loader. */
    public VerbsProvider() {
        super(VerbsAddress.FORMAT);
    }

    /** Above efa, which offers TCP where it has no card. The names' order puts shm first. */
    @Override
    public int rank() {
        return 0;
    }

    @Override
    public List<Setting<?>> settings() {
        return Stream.of(super.settings(), PortChoice.SETTINGS, VerbsSettings.ALL)
                .flatMap(List::stream)
                .toList();
    }

    @Override
    protected boolean usesSharedMemory(Map<String, String> settings) {
        return VerbsSettings.SHM.get(settings);
    }

    @Override
    protected List<Card> cards(Hints hints, List<String> absent) {
        if (!hints.fabricName().map(VerbsAddress.FORMAT::equalsIgnoreCase).orElse(true)) {
            throw new FabricException(Errno.ENODATA, "its only fabric is " + VerbsAddress.FORMAT);
        }
        Survey survey = new Survey(hints.settings());
        if (survey.usable().isEmpty()) {
            survey.faults().stream()
                    .map(fault -> String.valueOf(fault.getMessage()))
                    .filter(warnings::add)
                    .forEach(message -> new Log("io.jfabric.verbs").log(Level.WARNING, message));
            throw survey.reason();
        }
        return survey.usable().stream().<Card>map(VerbsCard::new).toList();
    }
}
