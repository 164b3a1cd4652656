package io.jfabric.fabtests.doctor;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jfabric.fabtests.control.Twin;
import io.jfabric.fabtests.doctor.Finding.Status;
import io.jfabric.os.CallScratch;
import io.jfabric.os.ProcessMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.List;

/**
 * Finds out whether one process may read another's memory, as shm does for large messages. A child reads its parent,
 * which the kernel allows only if it also lets unrelated processes of one user read each other.
 */
public final class KernelCopy {
    /** The hidden option of {@code doctor} that makes it such a child. */
    public static final String OPTION = "--read-parent";

    private static final String CHECK = "kernel copies";
    private static final long WORD = 0x6a66616272696321L;
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    /** A child's exit status is this plus the error number, and so differs from that of a JVM which has failed. */
    private static final int FIRST_STATUS = 64;

    private KernelCopy() {}

    /** Reads the word at an address of the parent, and returns the exit status. */
    public static int readParent(long address) {
        try (CallScratch scratch = new CallScratch()) {
            int parent = (int) ProcessHandle.current().parent().orElseThrow().pid();
            return FIRST_STATUS + ProcessMemory.verify(scratch, parent, address, WORD);
        }
    }

    static Finding check() {
        int errno = runChild() - FIRST_STATUS;
        if (errno < 0) {
            return new Finding(
                    CHECK,
                    Status.WARNING,
                    "a second JVM failed, so they were not tried",
                    "check the limits on processes, memory and open files");
        }
        if (errno == 0) {
            return Finding.ok(CHECK, "process_vm_readv is allowed");
        }
        return new Finding(
                CHECK,
                Status.WARNING,
                "process_vm_readv is denied (error " + errno
                        + "), so shm copies large messages twice, and only while their sender makes progress",
                "allow it (sysctl kernel.yama.ptrace_scope=0; in a container, docker run --cap-add SYS_PTRACE or a seccomp profile that has it), or send from memory of Domain.allocate");
    }

    private static int runChild() {
        try (Arena arena = Arena.ofConfined()) {
            List<String> command = Twin.command();
            command.addAll(List.of(
                    "doctor", OPTION + "=" + arena.allocateFrom(JAVA_LONG, WORD).address()));
            Process child = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
            try {
                return child.waitFor(PATIENCE) ? child.exitValue() : 0;
            } finally {
                child.destroyForcibly();
            }
        } catch (IOException e) {
            return 0;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return 0;
        }
    }
}
