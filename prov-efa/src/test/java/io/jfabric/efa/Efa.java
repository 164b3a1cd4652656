package io.jfabric.efa;

import io.jfabric.Hints;

/** Hints for this module's tests. */
final class Efa {
    static final Hints SOFT = Hints.rdm().provider("efa").fabric("efa-soft").set("FI_EFA_ENABLE_SHM_TRANSFER", "0");
    static final int KIB = 1 << 10;
    static final int MIB = 1 << 20;

    private Efa() {}
}
