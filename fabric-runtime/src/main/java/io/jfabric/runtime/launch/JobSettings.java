package io.jfabric.runtime.launch;

import io.jfabric.spi.Setting;

/** The settings by which the ranks of a job find each other. */
public final class JobSettings {
    public static final Setting<String> DIRECTORY =
            Setting.text("FI_JOB_DIR", "", "A directory that all ranks share, for a job without a launcher.");
    public static final Setting<String> RANK =
            Setting.text("FI_JOB_RANK", "", "This process's rank in such a job, from 0.");
    public static final Setting<String> SIZE = Setting.text("FI_JOB_SIZE", "", "The number of ranks in such a job.");
    public static final Setting<String> PMIX_LIBRARY = Setting.text(
            "FI_JOB_PMIX",
            "",
            "The PMIx library, for a job under Open MPI's mpirun. By default it is the launcher's own.");

    public static final Setting<Long> PORT = Setting.size(
            "FI_JOB_PORT",
            0,
            0,
            65_535,
            "The port of rank 0 under torchrun or a plain srun. 0 works one out from the job's id.");
    public static final Setting<String> KEY = Setting.text(
            "FI_JOB_KEY",
            "",
            "The secret with which the ranks of such a job meet. By default it is in ~/.jfabric/job-key.");

    private JobSettings() {}
}
