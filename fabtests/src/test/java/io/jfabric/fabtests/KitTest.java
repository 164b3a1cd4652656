package io.jfabric.fabtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Hints;
import io.jfabric.conformance.Kit;
import io.jfabric.conformance.ProviderConformance;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The conformance kit catches what it is meant to. */
class KitTest {
    private static List<Kit.Result> run(BrokenProvider.Fault fault, String rule) {
        List<Kit.Result> results = new ArrayList<>();
        @ProviderConformance.OneProcess
        class Suite extends ProviderConformance {
            @Override
            protected Hints hints() {
                return Hints.rdm().provider("broken").fabric(fault.name());
            }

            @Override
            protected Duration patience() {
                return fault == BrokenProvider.Fault.NONE ? super.patience() : Duration.ofMillis(500);
            }
        }
        Kit.run(new Suite(), rule::equals, results::add);
        return results;
    }

    @ParameterizedTest
    @CsvSource({
        "REORDERS, M5, the length of",
        "DROPS, C1, waited",
        "COMPLETES_EARLY, C7, before the peer has run",
        "IGNORES_BOUNDS, M4, expected"
    })
    void aBrokenProviderFailsTheRuleThatASoundOnePasses(BrokenProvider.Fault fault, String rule, String complaint) {
        assertThat(run(BrokenProvider.Fault.NONE, rule))
                .isNotEmpty()
                .allMatch(result -> result.status() == Kit.Status.PASSED);
        assertThat(run(fault, rule))
                .anyMatch(result -> result.status() == Kit.Status.FAILED
                        && result.cause().getMessage().matches("(?s).*(" + complaint + "|ETRUNC).*"));
    }

    @Test
    void libfabricsFunctionalTestsAreRulesOfTheContract() throws Exception {
        String contract = Files.readString(Path.of("../docs/contract.md"));
        assertThat(Stream.of(FunctionalCheck.values()).flatMap(check -> check.rules().stream()))
                .allMatch(rule -> contract.contains("**" + rule + (rule.length() == 1 ? "1**" : "**")));
        assertThat(Run.fabtests("fi_loopback -p shm -v").success())
                .anyMatch(line -> line.startsWith("PASSED A8"))
                .noneMatch(line -> line.startsWith("PASSED M"));
    }
}
