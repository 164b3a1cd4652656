package io.jfabric.fabtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Address;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code fabtests status}, on processes that each test starts. */
class StatusTest {
    /** Asks until the output has a pattern. The test's own time limit catches one that never comes. */
    private static String statusWith(Process process, String pattern) throws Exception {
        while (true) {
            assertThat(process.isAlive()).isTrue();
            Run run = Run.fabtests("status " + process.pid());
            String text = String.join("\n", run.out());
            if (Pattern.compile(pattern).matcher(text).find()) {
                run.success();
                return text;
            }
        }
    }

    private static void end(Process process) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
    }

    @Test
    void aJobThatHangsShowsBothTagsAndIsStillFoundToBeInADeadlockAfterwards(@TempDir Path directory) throws Exception {
        Path hope = Files.createFile(directory.resolve("hope"));
        Process job = Patient.under(List.of("run", "-n", "2", "--"), "tag", hope.toString())
                .start();
        try {
            assertThat(
                            statusWith(
                                    job,
                                    "(?s)waits in BARRIER.*waits to receive.* [1-9]\\d* s: receive of 64.* [1-9]\\d* s: unexpected message of 18"))
                    .containsSubsequence(
                            "rank 0 of 2",
                            "thread \"main\" waits in BARRIER of the world",
                            "rank 1 of 2",
                            "thread \"main\" waits to receive from rank 0 with tag 6 in the world",
                            "s: receive of 64 bytes from rank 0, tag 6 in the world: no message has matched",
                            "s: unexpected message of 18 bytes from rank 0, tag 7 in the world")
                    .contains("path shm, because it is on this host", "is one of the tags wrong?")
                    .doesNotContain(Patient.PAYLOAD, "from anyone");
            Files.delete(hope);
            assertThat(String.join("\n", Run.of(job).err()))
                    .contains(
                            "is in a deadlock",
                            "tag 6 in the world, while a message from rank 0 with tag 7 in the world has no receive");
        } finally {
            end(job);
        }
    }

    @Test
    @Tag("slow")
    void aRankThatWaitsForASlowOneGetsNoHintAndShowsInTheShortestRecording(@TempDir Path directory) throws Exception {
        Process job = Patient.under(List.of("run", "-n", "2", "--"), "late").start();
        try {
            String status =
                    statusWith(job, "(?s)[1-9]\\d* s: receive of 64.* [1-9]\\d* s: unexpected .* part of BROADCAST");
            assertThat(status).doesNotContain("is one of the tags wrong?");

            Path file = directory.resolve("late.jfr");
            String pid = status.replaceFirst("(?s).*process (\\d+)\\s+rank 1 of 2.*", "$1");
            String jcmd =
                    Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
            Run.of(new ProcessBuilder(jcmd, pid, "JFR.start", "duration=1s", "filename=" + file).start())
                    .success();
            Run trace;
            do {
                assertThat(job.isAlive()).isTrue();
                trace = Run.fabtests("trace -o " + directory.resolve("late.json") + " " + file);
            } while (trace.status() != 0);
            assertThat(trace.out())
                    .contains(
                            "At the end of rank 1's recording, thread \"main\" waits to receive from rank 0 with tag 6 in the world.");
        } finally {
            end(job);
        }
    }

    @Test
    void anEndpointWithoutALockShowsWhileItsThreadPollsAndKeepsItsSecret() throws Exception {
        Process patient = Run.java(Patient.class.getName(), "spin", "tcp").start();
        try {
            String whole = patient.inputReader().readLine();
            String shown = Address.parse(whole).toString();
            String secret = Pattern.compile("[^\\w-]+")
                    .splitAsStream(whole)
                    .filter(word -> !shown.contains(word))
                    .findAny()
                    .orElseThrow();
            assertThat(statusWith(patient, "endpoint"))
                    .contains(
                            "endpoint " + shown,
                            "1 pending, 1 unexpected",
                            "sent 18 B; path tcp, because this endpoint's provider",
                            "receive of 64 bytes from anyone, tag 48879 (0xbeef): no message has matched",
                            "unexpected message of 18 bytes from peer 0 (" + shown + "), tag 3")
                    .doesNotContain(secret, Patient.PAYLOAD);

            Run withAnother = Run.fabtests("status " + Integer.MAX_VALUE + " " + patient.pid());
            assertThat(withAnother.failure(1)).contains("no such process");
            assertThat(withAnother.out()).contains("process " + patient.pid());

            assertThat(new ProcessBuilder("sh", "-c", "kill -STOP " + patient.pid())
                            .start()
                            .waitFor())
                    .isZero();
            assertThat(Run.fabtests("status " + patient.pid()).failure(1)).contains("it is stopped");
        } finally {
            end(patient);
        }
    }

    @Test
    void aProcessWithoutJfabricGetsNoSignal() throws Exception {
        Process other = new ProcessBuilder("sh", "-c", "trap 'exit 3' QUIT; echo; read -r line; exit 0").start();
        try {
            other.inputReader().readLine();
            assertThat(Run.fabtests("status " + other.pid()).failure(1)).contains("neither it nor", "-javaagent");
            other.getOutputStream().close();
            assertThat(other.waitFor()).isZero();
            assertThat(Run.fabtests("status " + other.pid()).failure(1)).contains("no such process");
        } finally {
            end(other);
        }
    }
}
