package io.jfabric.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Hints;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Partner;
import io.jfabric.standin.Toolchain;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The providers on which a fault is tried. */
enum Fabrics {
    SHM(Hints.rdm().provider("shm")),
    EFA_SOFT(Hints.rdm()
            .provider("efa")
            .fabric("efa-soft")
            .set("FI_EFA_ENABLE_SHM_TRANSFER", "0")
            .set("FI_EFA_AUTH_KEY", "the tests' key")),
    EFA_SOFT_WITH_SHM(Hints.rdm().provider("efa").fabric("efa-soft").set("FI_EFA_AUTH_KEY", "the tests' key"));

    static final int MIB = 1 << 20;

    @SuppressWarnings("ImmutableEnumChecker") // it is
    final Hints hints;

    Fabrics(Hints hints) {
        this.hints = hints;
    }

    /** Sends both ways at the size of each path. */
    static void talk(Partner one, Partner other) {
        for (long size : new long[] {8, 20_000, 3 * MIB}) {
            one.transfer(other, Message.tagged(size, size));
            other.transfer(one, Message.tagged(size + 1, size).in(MemoryKind.ALLOCATED));
        }
    }

    /** Returns what starts a child through some commands, or skips the test if they do not work here. */
    static Consumer<ProcessBuilder> through(String commands) {
        List<String> words = List.of(commands.split(" ", -1));
        try {
            ProcessBuilder probe = new ProcessBuilder(new ArrayList<>(words));
            probe.command().add("true");
            Toolchain.require(probe.start().onExit().join().exitValue() == 0, "the right to run '" + commands + "'");
        } catch (IOException e) {
            Toolchain.require(false, words.getFirst());
        }
        return launch -> launch.command().addAll(0, words);
    }

    static void run(String... command) throws IOException {
        assertThat(new ProcessBuilder(command)
                        .inheritIO()
                        .redirectInput(ProcessBuilder.Redirect.PIPE)
                        .start()
                        .onExit()
                        .join()
                        .exitValue())
                .isZero();
    }
}
