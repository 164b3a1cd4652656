package io.jfabric.core.discovery;

import static io.jfabric.Capability.ATOMIC;
import static io.jfabric.Capability.HMEM;
import static io.jfabric.Capability.LOCAL_COMM;
import static io.jfabric.Capability.MSG;
import static io.jfabric.Capability.READ;
import static io.jfabric.Capability.RECV;
import static io.jfabric.Capability.RMA;
import static io.jfabric.Capability.SEND;
import static io.jfabric.Capability.SOURCE;
import static io.jfabric.Capability.SOURCE_ERR;
import static io.jfabric.Capability.TAGGED;
import static io.jfabric.Capability.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.Address;
import io.jfabric.Domain;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Mode;
import io.jfabric.Ordering;
import io.jfabric.Progress;
import io.jfabric.ServiceName;
import io.jfabric.Threading;
import io.jfabric.spi.Provider;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HintMatcherTest {
    private static final Provider PROVIDER = new Provider() {
        @Override
        public String name() {
            return "test";
        }

        @Override
        public List<Info> getInfo(Hints hints) {
            return List.of();
        }

        @Override
        public Domain open(Info info) {
            throw new UnsupportedOperationException();
        }
    };

    private final Info offer = Info.builder(PROVIDER, "net", "card0")
            .capabilities(EnumSet.of(MSG, TAGGED, RMA, HMEM, SEND, RECV, READ, WRITE, SOURCE, SOURCE_ERR, LOCAL_COMM))
            .modes(Set.of(Mode.MR_PROV_KEY))
            .ordering(Set.of(Ordering.SEND_AFTER_SEND))
            .threading(Threading.DOMAIN)
            .limit(Limit.INJECT_SIZE, 64)
            .build();
    private final Hints easy = Hints.rdm().tolerate(Mode.MR_PROV_KEY).threading(Threading.DOMAIN);

    private Info match(Hints hints) {
        return HintMatcher.match(offer, hints, name -> Address.parse("test://" + name));
    }

    @Test
    void withNoPrimaryAskedForAllAreEnabled() {
        assertThat(match(easy).capabilities())
                .contains(MSG, TAGGED, RMA, HMEM, SEND, READ)
                .doesNotContain(SOURCE_ERR);
    }

    @Test
    void onlyThePrimariesAndDirectionsAskedForAreEnabled() {
        assertThat(match(easy.need(TAGGED)).capabilities()).containsOnly(TAGGED, SEND, RECV, SOURCE, LOCAL_COMM);
        assertThat(match(easy.need(MSG, SEND, RMA)).capabilities())
                .containsOnly(MSG, SEND, RMA, READ, WRITE, SOURCE, LOCAL_COMM);
    }

    @Test
    void aPreferenceIsTakenWhereItExists() {
        assertThat(match(easy.need(MSG).prefer(HMEM, ATOMIC)).capabilities())
                .contains(HMEM)
                .doesNotContain(ATOMIC);
    }

    @Test
    void aRefusalGivesEveryReason() {
        Hints hints = Hints.rdm()
                .need(ATOMIC)
                .order(Ordering.WRITE_AFTER_WRITE)
                .progress(Progress.AUTO)
                .atLeast(Limit.INJECT_SIZE, 65)
                .fabric("other")
                .domain("CARD0");
        assertThatThrownBy(() -> match(hints))
                .hasMessageContainingAll(
                        "lacks ATOMIC",
                        "WRITE_AFTER_WRITE",
                        "tolerate MR_PROV_KEY",
                        "not thread-safe",
                        "no automatic progress",
                        "64, less than 65",
                        "not 'other'")
                .hasMessageNotContaining("CARD0");
    }

    @Test
    void hintsThatContradictThemselvesAreTheCallersBug() {
        assertThatIllegalArgumentException().isThrownBy(() -> match(easy.need(MSG, READ)));
        assertThatIllegalArgumentException().isThrownBy(() -> match(easy.need(SOURCE_ERR)));
    }

    @Test
    void namesBecomeAddresses() {
        Info info = match(easy.source(ServiceName.local("a")).destination(new ServiceName("h", "b")));
        assertThat(info.source()).contains(Address.parse("test://a"));
        assertThat(info.destination()).contains(Address.parse("test://h:b"));
    }

    @Test
    void preferringADirectionTakesNoOtherAway() {
        assertThat(match(easy.need(MSG).prefer(SEND)).capabilities()).contains(SEND, RECV);
    }
}
