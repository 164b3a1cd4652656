package io.jfabric.efa.card;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Emulator;
import io.jfabric.standin.Toolchain;
import io.jfabric.verbs.Abi;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AbiTest {
    private static final String NEWER_THAN_DEBIAN_12 = ".*(CAPS_RDMA_WRITE|UNSOLICITED).*|FLAGS|SL";

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyFigureIsThatOfTheHeaders(boolean debian) throws IllegalAccessException {
        String include = debian
                ? Toolchain.includeOption("infiniband/efadv.h")
                : "-isystem" + Emulator.prefix().resolve("include");
        String program = AbiCheck.program(Abi.class, "infiniband/verbs.h", "")
                + AbiCheck.program(EfaAbi.class, "infiniband/efadv.h", debian ? NEWER_THAN_DEBIAN_12 : "");
        assertThat(program).contains("offsetof(struct ibv_qp_ex, wr_complete) == ", "sizeof(struct efadv_ah_attr) == ");
        assertThat(Toolchain.compile(program, include, "-fsyntax-only", "-xc", "-"))
                .isEmpty();
    }
}
