package io.jfabric.fabtests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.jfabric.standin.Emulator;
import io.jfabric.standin.Seccomp;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class DoctorTest {
    /** Returns each finding as one line: the check, the status, the detail and the remedy. */
    private static List<String> findings(ProcessBuilder doctor, int status) throws Exception {
        Run run = Run.of(doctor.start());
        assertThat(run.err()).allMatch(line -> line.startsWith("efa-emulator: "));
        assertThat(run.status()).as("%s", run.out()).isEqualTo(status);
        return run.out().stream()
                .map(line -> {
                    JsonObject finding = JsonParser.parseString(line).getAsJsonObject();
                    assertThat(finding.get("remedy").isJsonNull())
                            .isEqualTo(finding.get("status").getAsString().equals("ok"));
                    return finding.get("check").getAsString() + " "
                            + finding.get("status").getAsString() + ": "
                            + finding.get("detail").getAsString() + " => " + finding.get("remedy");
                })
                .toList();
    }

    private static ProcessBuilder doctor() {
        return Run.command("doctor --format json");
    }

    @Test
    void aPlainHostPassesAndEachPathIsTried() throws Exception {
        List<String> findings = findings(doctor(), 0);
        assertThat(findings)
                .map(line -> line.replaceFirst(" \\w+:.*", ""))
                .contains(
                        "java",
                        "descriptors",
                        "settings",
                        "kernel copies",
                        "cores",
                        "huge pages",
                        "address",
                        "cards",
                        "locked memory",
                        "gpus",
                        "launchers");
        assertThat(findings)
                .anyMatch(line -> line.startsWith("transfer ok: shm"))
                .anyMatch(line -> line.startsWith("transfer ok: tcp"));
    }

    @Test
    void aLowLimitOnDescriptorsIsNamed() throws Exception {
        ProcessBuilder doctor = doctor();
        doctor.command().addAll(0, List.of("sh", "-c", "ulimit -n 200 && exec \"$@\"", "sh"));
        assertThat(findings(doctor, 0))
                .anyMatch(line -> line.matches("descriptors warning: .* 200 files.*ulimit -n.*"));
    }

    @Test
    void aDeniedKernelCopyIsNamedAndShmStillWorks() throws Exception {
        ProcessBuilder doctor = Run.java(
                Seccomp.class.getName(),
                Seccomp.PROCESS_VM_READV.name(),
                Fabtests.class.getName(),
                "doctor",
                "--format=json");
        assertThat(findings(doctor, 0))
                .anyMatch(line -> line.matches("kernel copies warning: process_vm_readv is denied.*seccomp.*"))
                .anyMatch(line -> line.startsWith("transfer ok: shm"));
    }

    @Test
    void aPathThatDoesNotWorkFails() throws Exception {
        ProcessBuilder doctor = Run.java(
                Seccomp.class.getName(),
                Seccomp.MEMFD_CREATE.name(),
                Fabtests.class.getName(),
                "doctor",
                "--format=json");
        assertThat(findings(doctor, 1))
                .anyMatch(line -> line.matches("transfer failed: shm: .*memfd_create.*seccomp.*"));
    }

    @Test
    void settingsThatCannotWorkFail() throws Exception {
        ProcessBuilder doctor = doctor();
        doctor.environment().putAll(Map.of("FI_SHM_DISABLE_CAM", "1", "FI_UNEXPECTED_BYTES", "\"much\""));
        assertThat(findings(doctor, 1))
                .anyMatch(line -> line.matches("settings warning: .*CAM.*FI_SHM_DISABLE_CMA.*"))
                .anyMatch(line -> line.matches("settings failed: FI_UNEXPECTED_BYTES.*\"much\".*"));
    }

    @Test
    void aCardIsTried(@TempDir Path network) throws Exception {
        ProcessBuilder doctor = doctor();
        Emulator.on(network).accept(doctor);
        assertThat(findings(doctor, 0)).anyMatch(line -> line.startsWith("transfer ok: the card efa_0"));
    }

    @ParameterizedTest
    @CsvSource({"EFA_EMULATOR_MEMLOCK=65536, ulimit -l", "EFA_EMULATOR_DIR=/proc/no/such, /dev/infiniband"})
    void aCardThatCannotBeOpenedFailsWithTheRemedy(String variable, String remedy, @TempDir Path network)
            throws Exception {
        ProcessBuilder doctor = doctor();
        Emulator.on(network, variable).accept(doctor);
        assertThat(findings(doctor, 1))
                .anyMatch(line -> line.matches("cards failed: .*efa_0 cannot be used.* => .*" + remedy + ".*"));
    }

    @ParameterizedTest
    @CsvSource({
        "FI_EFA_IFACE, address warning: .*tcp: no network interface .* => .*FI_EFA_IFACE.*",
        "FI_SHM_DIR, transfer failed: shm: .*FI_SHM_DIR is .* => .*correct that setting.*"
    })
    void aSettingThatNamesNothingIsTheCause(String setting, String finding) throws Exception {
        ProcessBuilder doctor = doctor();
        doctor.environment().put(setting, "nope0");
        assertThat(findings(doctor, 1)).anyMatch(line -> line.matches(finding));
    }
}
