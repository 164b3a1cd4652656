package io.jfabric.spark.transfer;

import io.jfabric.Capability;
import io.jfabric.Hints;
import java.util.Locale;

/** The fabrics that blocks can take, best first. */
public enum FabricPath {
    SHM(Hints.rdm().provider("shm")),
    CARD(Hints.rdm().onCard());

    @SuppressWarnings("ImmutableEnumChecker") // hints are immutable
    final Hints hints;

    FabricPath(Hints hints) {
        this.hints = hints.need(Capability.MSG, Capability.TAGGED, Capability.DIRECTED_RECV);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
