package io.jfabric.verbs;

import io.jfabric.Hints;

/** Hints for the ports of {@link VerbsCards}. */
final class Cards {
    /** A peer that has gone without a word is given up on sooner than usual. */
    static final Hints ANY = Hints.rdm()
            .provider("verbs")
            .set("FI_VERBS_ENABLE_SHM_TRANSFER", "0")
            .set("FI_VERBS_CONNECT_TIMEOUT", "10s");

    private Cards() {}

    static Hints on(String port) {
        return ANY.set("FI_VERBS_DEVICE_NAME", port);
    }
}
