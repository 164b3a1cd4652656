package io.jfabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.spi.Provider;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiscoveryTest {
    private record Fake(String name, int rank, Set<Capability> offered) implements Provider {
        @Override
        public List<Info> getInfo(Hints hints) {
            if (!offered.containsAll(hints.needed())) {
                throw new FabricException(Errno.ENODATA, "has only " + offered);
            }
            return List.of(Info.builder(this, name, name).capabilities(offered).build());
        }

        @Override
        public Domain open(Info info) {
            throw new UnsupportedOperationException();
        }
    }

    private final Discovery discovery = new Discovery(
            List.of(new Fake("slow", 0, Set.of(Capability.HMEM)), new Fake("fast", 9, Set.of(Capability.MSG))),
            List.of());

    private List<String> names(Hints hints) {
        return discovery.search(hints).matches().stream()
                .map(Info::providerName)
                .toList();
    }

    @Test
    void rankOrdersTheMatchesUnlessAPreferenceDoes() {
        assertThat(names(Hints.rdm())).containsExactly("fast", "slow");
        assertThat(names(Hints.rdm().prefer(Capability.HMEM))).containsExactly("slow", "fast");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"slow|slow", " SLOW , fast|fast slow", "^fast|slow", "^ fast,slow|''", "other|''", "^|fast slow"})
    void theProviderSettingSelectsOrExcludes(String filter, String expected) {
        assertThat(String.join(" ", names(Hints.rdm().set("FI_PROVIDER", filter))))
                .isEqualTo(expected);
        assertThat(String.join(" ", names(Hints.rdm().provider(filter)))).isEqualTo(expected);
    }

    @Test
    void noMatchGivesEachProvidersReason() {
        Hints hints = Hints.rdm().need(Capability.HMEM).set("provider", "^slow");
        assertThatThrownBy(() -> discovery.search(hints).best())
                .hasMessage("no provider matches: fast: has only [MSG]; slow: left out by FI_PROVIDER=^slow");
    }

    @Test
    void aMisspeltSettingIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> names(Hints.rdm().set("FI_PROVIDERS", "x")))
                .withMessageContaining("FI_PROVIDERS");
    }

    @Test
    void withNoProviderTheRemedyIsADependency() {
        assertThat(Fabric.getInfo(Hints.rdm())).isEmpty();
        assertThatThrownBy(() -> Fabric.require(Hints.rdm())).hasMessageContaining("no provider is installed");
    }

    @Test
    void hintsNeverChange() {
        Hints base = Hints.rdm().need(Capability.MSG);
        Hints more = base.need(Capability.TAGGED).threading(Threading.DOMAIN);
        assertThat(base.needed()).containsExactly(Capability.MSG);
        assertThat(base.threading()).isEqualTo(Threading.SAFE);
        assertThat(more.needed()).containsExactly(Capability.MSG, Capability.TAGGED);
    }
}
