package io.jfabric.net;

import io.jfabric.Hints;
import io.jfabric.net.device.Card;
import io.jfabric.net.tcp.TcpCard;
import java.util.List;
import java.util.Map;

/** TCP between hosts, and shared memory within one. */
public final class TcpAndShmProvider extends DeviceProvider {
    static final String NAME = "tcp-and-shm";

    public TcpAndShmProvider() {
        super(NAME);
    }

    @Override
    protected boolean usesSharedMemory(Map<String, String> settings) {
        return true;
    }

    @Override
    protected List<Card> cards(Hints hints, List<String> absent) {
        return TcpCard.find(hints, absent);
    }
}
