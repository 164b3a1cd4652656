package io.jfabric.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Hints;
import io.jfabric.conformance.ProviderConformance;
import io.jfabric.standin.VerbsCards;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

/** The kit on an InfiniBand port of the stand-in, with the default settings but for shared memory. */
@Tag("slow")
@ProviderConformance.OneProcess
class StandInConformanceTest extends ProviderConformance {
    @BeforeAll
    static void install() {
        VerbsCards.install();
    }

    @AfterEach
    void nothingIsLeftOnTheCard() {
        assertThat(VerbsCards.count(VerbsCards.Count.OBJECTS)).isZero();
    }

    @Override
    protected Hints hints() {
        return Cards.on("ib_0:2");
    }
}
