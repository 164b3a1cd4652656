package io.jfabric.hmem.driver;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Gpu;
import io.jfabric.standin.Toolchain;
import java.lang.foreign.StructLayout;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Has the C compiler hold the bindings to the drivers' own headers. */
class HeaderTest {
    private static Class<?> api(Gpu gpu) {
        return gpu == Gpu.CUDA ? CudaApi.class : LevelZeroApi.class;
    }

    private static String compile(Gpu gpu, String source, String option) {
        return Toolchain.compile(
                "#include <stddef.h>\n#include <" + gpu.header() + ">\n" + source,
                Toolchain.includeOption(gpu.header()),
                option,
                "-P",
                "-xc",
                "-");
    }

    @ParameterizedTest
    @EnumSource
    void constantsAndLayoutsAreTheHeaders(Gpu gpu) throws IllegalAccessException {
        List<String> facts = new ArrayList<>();
        facts.add("sizeof(" + (gpu == Gpu.CUDA ? "CUipcMemHandle" : "ze_ipc_mem_handle_t") + ") == "
                + new Libraries.Handle().size());
        for (Field field : api(gpu).getDeclaredFields()) {
            if (field.get(null) instanceof StructLayout struct) {
                String type = struct.name().orElseThrow();
                facts.add("sizeof(" + type + ") == " + struct.byteSize());
                struct.memberLayouts()
                        .forEach(member -> member.name().ifPresent(name -> {
                            facts.add("offsetof(" + type + ", " + name + ") == " + LevelZeroApi.offset(struct, name));
                            facts.add("sizeof(((" + type + " *) 0)->" + name + ") == " + member.byteSize());
                        }));
            } else {
                facts.add(field.getName() + " == " + field.get(null));
            }
        }
        assertThat(facts).hasSizeGreaterThan(10);
        String source = facts.stream()
                .map(fact -> "_Static_assert(" + fact + ", \"\");\n")
                .collect(Collectors.joining());
        assertThat(compile(gpu, source, "-fsyntax-only")).isEmpty();
    }

    /** The header maps each plain name to the version of the function that it declares. */
    @ParameterizedTest
    @EnumSource
    void functionsHaveTheHeadersVersionsAndArgumentCounts(Gpu gpu) {
        List<Method> natives = Stream.of(api(gpu).getDeclaredMethods())
                .filter(method -> Modifier.isNative(method.getModifiers()))
                .toList();
        String names = natives.stream().map(Method::getName).collect(Collectors.joining(" "));
        String expanded = compile(gpu, names.replaceAll("_v\\d", ""), "-E").strip();
        assertThat(expanded).endsWith(names);
        for (Method method : natives) {
            Matcher declaration =
                    Pattern.compile("\\b" + method.getName() + "\\(([^)]*)\\)").matcher(expanded);
            assertThat(declaration.find()).as(method.getName()).isTrue();
            assertThat(declaration.group(1).split(",", -1)).as(method.getName()).hasSize(method.getParameterCount());
        }
    }
}
