package io.jfabric.os;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds the numbers to the kernel's headers. aarch64 uses the generic table, which every architecture ships. */
class SyscallTest {
    private static String preprocess(String header, Syscall call) throws Exception {
        assumeTrue(
                Boolean.getBoolean("jfabric.test.requireTools") || Files.exists(Path.of("/usr/bin/cc")),
                "no C compiler");
        Process compiler = new ProcessBuilder("cc", "-E", "-P", "-include", header, "-").start();
        try (var source = compiler.outputWriter()) {
            source.write("__NR_" + call.name().toLowerCase(Locale.ROOT));
        }
        return compiler.inputReader().readAllAsString().strip();
    }

    @ParameterizedTest
    @EnumSource
    void theNumbersAreTheKernels(Syscall call) throws Exception {
        assertThat(preprocess("asm-generic/unistd.h", call)).isEqualTo(String.valueOf(call.onArm));
        assertThat(preprocess("asm/unistd.h", call)).isEqualTo(String.valueOf(Linux.IS_X86 ? call.onX86 : call.onArm));
    }
}
