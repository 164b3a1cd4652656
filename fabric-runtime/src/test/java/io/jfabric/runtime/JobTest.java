package io.jfabric.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.Transfer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobTest {
    @TempDir
    Path directory;

    static final class Joiner {
        public static void main(String[] arguments) {
            try (Job job = Job.join()) {
                IO.println(job);
            } catch (FabricException e) {
                IO.println(e.getMessage());
            }
        }
    }

    private Job join(int rank, int size, Duration timeout) {
        return Job.builder().directory(directory, rank, size).timeout(timeout).join();
    }

    @Test
    void withNoLauncherItIsAJobOfOne() {
        try (Job job = Job.join()) {
            assertThat(job).hasToString("rank 0 of 1 on shm");
            assertThat(job.peer(0).address()).isEqualTo(job.endpoint().address());
            assertThat(job.world().allreduce(2.5, Reduction.SUM)).isEqualTo(2.5);
        }
    }

    @Test
    void theAddressVectorIsInRankOrderAndNoFileIsLeft() {
        List<Job> jobs = Ranks.together(4, rank -> () -> join(rank, 4, Duration.ofMinutes(1)));
        for (Job job : jobs) {
            assertThat(job.addressVector().size()).isEqualTo(4);
            jobs.forEach(
                    other -> assertThat(job.addressVector().get(other.rank()).address())
                            .isEqualTo(other.endpoint().address()));
        }
        jobs.forEach(Job::close);
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aRankThatNeverComesIsNamedAndStaleFilesFoolNobody() {
        Duration brief = Duration.ofSeconds(1);
        List<Job> crashed = Ranks.together(3, rank -> () -> join(rank, 3, Duration.ofMinutes(1)));
        Ranks.together(
                2,
                rank -> () -> assertThatThrownBy(() -> join(2 * rank, 3, brief))
                        .hasMessageContaining("rank 1 of 3 did not join within 1.0 s"));
        assertThatThrownBy(() -> join(2, 3, Duration.ofMillis(100))).hasMessageContaining("rank 0 of 3");
        Ranks.together(3, rank -> () -> join(rank, 3, Duration.ofMinutes(1))).forEach(Job::close);
        crashed.forEach(Job::close);
    }

    @ParameterizedTest
    @CsvSource({
        "SLURM_STEP_NUM_TASKS=4, SLURM_PROCID is not set",
        "OMPI_COMM_WORLD_SIZE=4, neither PMI_FD nor PMIx",
        "FI_JOB_DIR=x FI_JOB_SIZE=2, FI_JOB_RANK is not set",
        "FI_JOB_DIR=x FI_JOB_SIZE=2 FI_JOB_RANK=2, has no rank 2",
        "PMI_FD=1 PMI_RANK=0 PMI_SIZE=2, not an open socket",
        "PMIX_NAMESPACE=a FI_JOB_PMIX=libabsent.so, libabsent.so cannot be loaded"
    })
    void aLauncherThatCannotBeUsedIsExplained(String variables, String explanation) throws IOException {
        Map<String, String> environment = Stream.of(variables.split(" "))
                .collect(Collectors.toMap(pair -> pair.split("=", -1)[0], pair -> pair.split("=", -1)[1]));
        assertThat(Launch.java(Joiner.class, environment).start().inputReader().readAllAsString())
                .contains(explanation);
    }

    @Test
    void aWildcardReceiveNeverTakesACollectivesMessage() {
        try (Ranks ranks = new Ranks(3, Ranks.SHM)) {
            ranks.run(job -> {
                assertThat(job.endpoint()
                                .tryReceiveTagged(new Transfer().ignore(-1).add(Memory.wrap(new long[9]))))
                        .isTrue();
                assertThat(job.world().allreduce(job.rank(), Reduction.SUM)).isEqualTo(3);
                assertThat(job.completions().poll(_ -> {}, 1)).isZero();
                assertThat(job.dump()).contains("receive of 72 bytes from anyone");
                var unsent = job.world().startReceive(new long[3], 0, 5);
                assertThat(job.dump()).containsPattern("receive of 24 bytes .*, tag 5 in the world");
                unsent.cancel();
            });
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRankInABarrierStillSendsWhatItHasPosted(boolean tcp) {
        try (Ranks ranks = new Ranks(2, tcp ? Ranks.TCP : Ranks.SHM)) {
            ranks.run(job -> {
                Memory array = Memory.wrap(new byte[8 << 20]);
                if (job.rank() == 0) {
                    assertThat(job.endpoint().trySend(job.peer(1), array, 0, array.byteSize(), 0))
                            .isTrue();
                } else {
                    Thread.sleep(50); // so that the other is asleep
                    assertThat(job.async()
                                    .receive(null, array, 0, array.byteSize())
                                    .byteCount())
                            .isEqualTo(8 << 20);
                }
                job.world().barrier();
            });
        }
    }
}
