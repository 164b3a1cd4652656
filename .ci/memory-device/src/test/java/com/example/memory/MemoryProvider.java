package com.example.memory;

import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.net.DeviceProvider;
import io.jfabric.net.device.Attributes;
import io.jfabric.net.device.Attributes.Trait;
import io.jfabric.net.device.Card;
import java.util.List;

/** Joins the endpoints of one process through its memory. */
public final class MemoryProvider extends DeviceProvider implements Card {
    static final String NAME = "memory";

    public MemoryProvider() {
        super(NAME);
    }

    @Override
    protected List<Card> cards(Hints hints, List<String> absent) {
        return List.of(this);
    }

    @Override
    public Attributes attributes() {
        return Attributes.of(NAME, "memory0", 16 << 10)
                .with(Trait.RDMA_READ, Trait.RDMA_WRITE, Trait.ORDERED, Trait.CONNECTED);
    }

    @Override
    public Card.Context openContext(Info info) {
        return MemoryDevice::open;
    }
}
