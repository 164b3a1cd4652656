package io.jfabric.os;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Toolchain;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds the numbers to the kernel's headers. aarch64 uses the generic table, which every architecture ships. */
class SyscallTest {
    private static String preprocess(String header, Syscall call) {
        String name = "__NR_" + call.name().toLowerCase(Locale.ROOT);
        return Toolchain.compile(name, "-E", "-P", "-include", header, "-").strip();
    }

    @ParameterizedTest
    @EnumSource
    void theNumbersAreTheKernels(Syscall call) {
        assertThat(preprocess("asm-generic/unistd.h", call)).isEqualTo(String.valueOf(call.onArm));
        assertThat(preprocess("asm/unistd.h", call)).isEqualTo(String.valueOf(Linux.IS_X86 ? call.onX86 : call.onArm));
    }
}
