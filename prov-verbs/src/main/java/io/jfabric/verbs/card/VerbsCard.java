package io.jfabric.verbs.card;

import io.jfabric.Address;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Nic;
import io.jfabric.core.Failures;
import io.jfabric.net.device.Attributes;
import io.jfabric.net.device.Attributes.Trait;
import io.jfabric.net.device.Card;
import io.jfabric.os.OsException;
import io.jfabric.verbs.Topology;
import io.jfabric.verbs.Verbs;
import io.jfabric.verbs.port.Survey;
import io.jfabric.verbs.port.VerbsPort;
import java.util.Optional;

/** A port, as a card. */
record VerbsCard(VerbsPort port) implements Card {
    /** Room for 8 KiB behind any header. */
    static final int PACKET_SIZE = (8 << 10) + 256;

    /** Where a message no longer goes unasked, and so has to wait for its receiver in any case. */
    private static final int READ_THRESHOLD = (64 << 10) + 1;

    @Override
    public Attributes attributes() {
        return Attributes.of(VerbsAddress.FORMAT, port.name(), PACKET_SIZE)
                .with(Trait.RDMA_READ, Trait.RDMA_WRITE, Trait.CONNECTED, Trait.PINS_MEMORY)
                .withDataSize(Integer.BYTES)
                .withMaxRdmaSize(port.limits().messageSize())
                .withReadThreshold(READ_THRESHOLD);
    }

    @Override
    public void checkAddress(Address address) {
        var _ = VerbsAddress.of(address);
    }

    @Override
    public Optional<Nic> nic(Hints hints) {
        return Optional.of(new Topology(new Verbs().sysfs())
                .describe(port.card(), port.limits().queuePairs(), hints));
    }

    @Override
    public Context openContext(Info info) {
        VerbsSettings settings = VerbsSettings.read(info.settings(), port.limits());
        try {
            return new VerbsContext(this, settings);
        } catch (OsException e) {
            throw refusal("a domain", e);
        }
    }

    FabricException refusal(String what, OsException cause) {
        return new FabricException(
                Failures.cannot("", cause).errno(),
                "cannot open " + what + " on " + port.name() + ": " + cause.getMessage(),
                Survey.remedyFor(cause),
                cause);
    }
}
