package io.jfabric.fabtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Info;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What users type to choose a path, and what they are told of it. */
@Tag("slow")
class ProviderChoiceTest {
    @ParameterizedTest
    @CsvSource({
        "rdm_tagged_pingpong -f efa-soft, '', shm",
        "rdm_tagged_pingpong -p TCP, '', tcp",
        "rma_bw -o read, tcp, tcp",
        "rma_bw -f efa-soft --memory shared, '', shm"
    })
    void aBenchmarkNamesThePathThatItHasTimed(String test, String providerVariable, String path) throws Exception {
        ProcessBuilder command = Run.command(test + " -S l:8,64 -I 10 -w 1 --pair --format json");
        command.environment().put("FI_PROVIDER", providerVariable);
        Run run = Run.of(command.start());
        assertThat(run.success()).hasSize(2).allMatch(line -> line.endsWith(",\"path\":\"" + path + "\"}"));
        assertThat(run.err())
                .containsExactly("fabtests: timing the path " + path + " (provider "
                        + (path.equals("tcp") ? "tcp" : "efa") + ", fabric efa-soft, domain lo)");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "tcp     | ''   | tcp",
                "''      | tcp  | tcp",
                "efa     | tcp  | ''",
                "shm,tcp | ''   | shm, tcp",
                "efa,tcp | ''   | efa, tcp",
                "''      | ^tcp | shm, efa",
                "tcp     | ^tcp | ''",
                "tcp     | ^efa | tcp",
                "shm     | tcp  | ''"
            })
    void tcpIsAProviderOfItsOwn(String hinted, String setting, String expected) {
        assertThat(Fabric.getInfo(Hints.rdm().provider(hinted).set("FI_PROVIDER", setting)).stream()
                        .filter(info -> Set.of("shm", "efa-soft").contains(info.fabricName()))
                        .map(Info::providerName)
                        .collect(Collectors.joining(", ")))
                .isEqualTo(expected);
    }

    @Test
    void eachNearMissGetsOneWarningAndOtherLibrariesVariablesGetNone() throws Exception {
        ProcessBuilder command = Run.java("-Djfabric.job.timout=1", Fabtests.class.getName(), "multinode");
        for (String name : List.of(
                "FI_SHM_DISABLE_CAM",
                "fi_provder",
                "FI_LOG_LEVEL",
                "FI_PROVIDER_PATH",
                "FI_SM2_DISABLE_CMA",
                "FI_SHM_TX_SIZE",
                "FI_EFA_CQ_SIZE",
                "FI_EFA_RX_IOV_LIMIT",
                "FI_STREAMS_SPIN")) {
            command.environment().put(name, "1");
        }
        Run run = Run.of(command.start());
        assertThat(run.status()).isZero();
        assertThat(run.err())
                .filteredOn(line -> line.startsWith("WARNING"))
                .map(line -> line.replaceFirst(".*the \\w+ (\\S+) .* mean (.*)\\?", "$1 $2"))
                .containsExactlyInAnyOrder(
                        "FI_SHM_DISABLE_CAM FI_SHM_DISABLE_CMA",
                        "fi_provder FI_PROVIDER",
                        "jfabric.job.timout jfabric.job.timeout");
    }

    @Test
    void theDoctorWarnsToo() throws Exception {
        ProcessBuilder command = Run.command("doctor");
        command.environment().put("FI_SHM_DISABLE_CAM", "1");
        assertThat(Run.of(command.start()).out())
                .filteredOn(line -> line.contains("did you mean FI_SHM_DISABLE_CMA?"))
                .hasSize(1);
    }
}
