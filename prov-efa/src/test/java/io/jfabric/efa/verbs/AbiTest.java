package io.jfabric.efa.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Emulator;
import io.jfabric.standin.Toolchain;
import java.lang.reflect.Field;
import java.util.Locale;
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
        StringBuilder program = new StringBuilder("#include <stddef.h>\n#include <infiniband/efadv.h>\n");
        for (Field constant : Abi.class.getDeclaredFields()) {
            if (!debian || !constant.getName().matches(NEWER_THAN_DEBIAN_12)) {
                check(program, constant.getName(), constant);
            }
        }
        for (Class<?> struct : Abi.class.getDeclaredClasses()) {
            String name = "struct "
                    + struct.getSimpleName().replaceAll("(?<=.)(?=[A-Z])", "_").toLowerCase(Locale.ROOT);
            for (Field field : struct.getDeclaredFields()) {
                if (debian && field.getName().matches(NEWER_THAN_DEBIAN_12)) {
                    continue;
                }
                String path = field.getName().replace("__", ".").toLowerCase(Locale.ROOT);
                check(
                        program,
                        path.equals("sizeof") ? "sizeof(" + name + ")" : "offsetof(" + name + ", " + path + ")",
                        field);
            }
        }
        assertThat(program.toString()).contains("offsetof(struct ibv_qp_ex, wr_complete) == ");
        assertThat(Toolchain.compile(program.toString(), include, "-fsyntax-only", "-xc", "-"))
                .isEmpty();
    }

    private static void check(StringBuilder program, String expression, Field ours) throws IllegalAccessException {
        String relation =
                expression.equals("sizeof(struct ibv_port_attr)") ? "<=" : "=="; // it has grown, and is only filled in
        program.append("_Static_assert(%s %s %d, \"%1$s\");%n".formatted(expression, relation, ours.getInt(null)));
    }
}
