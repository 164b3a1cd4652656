package io.jfabric.verbs;

import io.jfabric.Hints;
import io.jfabric.standin.VerbsCards;

/** Hints for the ports of {@link VerbsCards}. */
final class Cards {
    /** The build hides a machine's own cards from all tests. */
    static final Hints ALL_PROVIDERS = Hints.rdm().set("FI_VERBS_DEVICE_NAME", "all");

    static final Hints ANY = ALL_PROVIDERS.provider("verbs").set("FI_VERBS_ENABLE_SHM_TRANSFER", "0");

    private Cards() {}

    static Hints on(String port) {
        return ANY.set("FI_VERBS_DEVICE_NAME", port);
    }
}
