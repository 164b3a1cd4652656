package io.jfabric.runtime.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Toolchain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The compiler checks the binding's constants and layouts against the real header. */
class PmixHeaderTest {
    @Test
    void theBindingAgreesWithTheHeader() throws IOException {
        Optional<Path> include;
        try (Stream<Path> libraries = Files.list(Path.of("/usr/lib"))) {
            include = Stream.concat(
                            Stream.of(Path.of("/usr/include")),
                            libraries.map(library -> library.resolve("pmix2/include")))
                    .filter(directory -> Files.exists(directory.resolve("pmix.h")))
                    .findFirst();
        }
        Toolchain.require(include.isPresent(), "the header pmix.h");
        StringBuilder source = new StringBuilder("#include <stddef.h>\n#include <pmix.h>\n");
        Stream.of(
                        "sizeof(pmix_proc_t) == " + PmixLibrary.PROC_BYTES,
                        "offsetof(pmix_proc_t, rank) == " + PmixLibrary.PROC_RANK,
                        "sizeof(pmix_info_t) == " + PmixLibrary.INFO_BYTES,
                        "offsetof(pmix_info_t, value) == " + PmixLibrary.INFO_VALUE,
                        "sizeof(pmix_value_t) == " + PmixLibrary.VALUE_BYTES,
                        "offsetof(pmix_value_t, data) == " + PmixLibrary.VALUE_DATA,
                        "(int) (PMIX_RANK_WILDCARD) == " + PmixLibrary.PMIX_RANK_WILDCARD,
                        "PMIX_BOOL == " + PmixLibrary.PMIX_BOOL,
                        "PMIX_STRING == " + PmixLibrary.PMIX_STRING,
                        "PMIX_INT == " + PmixLibrary.PMIX_INT,
                        "PMIX_UINT32 == " + PmixLibrary.PMIX_UINT32,
                        "PMIX_GLOBAL == " + PmixLibrary.PMIX_GLOBAL)
                .forEach(fact -> source.append("_Static_assert(" + fact + ", \"" + fact + "\");\n"));
        assertThat(Toolchain.compile(
                        source.toString(), "-isystem", include.orElseThrow().toString(), "-fsyntax-only", "-xc", "-"))
                .isEmpty();
    }
}
