package io.jfabric.efa.card;

import java.lang.reflect.Field;
import java.util.Locale;

/** Holds a class of sizes, offsets and constants to the C headers of rdma-core. */
final class AbiCheck {
    private AbiCheck() {}

    /**
     * Returns a program that compiles only if the figures are right. A nested class stands for a structure.
     *
     * @param skipped matches the names that the headers are too old for
     */
    static String program(Class<?> abi, String header, String skipped) throws IllegalAccessException {
        StringBuilder program = new StringBuilder("#include <stddef.h>\n#include <" + header + ">\n");
        for (Field constant : abi.getDeclaredFields()) {
            if (!constant.getName().matches(skipped)) {
                check(program, constant.getName(), constant);
            }
        }
        for (Class<?> struct : abi.getDeclaredClasses()) {
            String name = "struct "
                    + struct.getSimpleName().replaceAll("(?<=.)(?=[A-Z])", "_").toLowerCase(Locale.ROOT);
            for (Field field : struct.getDeclaredFields()) {
                String path = field.getName().replace("__", ".").toLowerCase(Locale.ROOT);
                if (!field.getName().matches(skipped)) {
                    check(program, expression(name, path), field);
                }
            }
        }
        return program.toString();
    }

    private static String expression(String struct, String path) {
        if (path.equals("sizeof")) {
            return "sizeof(" + struct + ")";
        }
        String origin = struct.equals("struct verbs_context") ? "offsetof(" + struct + ", context) - " : "";
        return origin + "offsetof(" + struct + ", " + path + ")";
    }

    private static void check(StringBuilder program, String expression, Field ours) throws IllegalAccessException {
        ours.setAccessible(true);
        String relation =
                expression.equals("sizeof(struct ibv_port_attr)") ? "<=" : "=="; // it has grown, and is only filled in
        program.append("_Static_assert(%s %s %d, \"%1$s\");%n".formatted(expression, relation, ours.getInt(null)));
    }
}
