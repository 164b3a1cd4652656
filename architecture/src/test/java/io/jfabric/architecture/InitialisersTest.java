package io.jfabric.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaFieldAccess;
import io.jfabric.os.Initialisers;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** No static initialiser is left to run in the middle of traffic, when the heap may be full. */
class InitialisersTest {
    /** The classes that need no list, by the starts of their names. */
    private static final List<String> EXEMPT = List.of(
            // Discovery, settings and opening use these first.
            "spi.",
            "net.tcp.",
            "transport.",
            "efa.EfaProvider",
            "efa.card.EfaCard",
            "os.Routine",
            "runtime.launch.",
            "netty.",
            "agent.",
            // These hold a list.
            "os.Initialisers",
            "core.domain.SharedClasses",
            "net.NetDomain",
            "shm.ShmDomain",
            "verbs.card.VerbsContext",
            "efa.card.EfaContext",
            "runtime.RuntimeClasses",
            "streams.core.StreamClasses",
            // These cost too much for a program that may not need them, and are loaded after Heap.checkRoomForClasses.
            "os.noise.",
            "hmem.driver.Cuda",
            "hmem.driver.LevelZero",
            // A full heap ends an executor, a test and a tool.
            "spark.",
            "conformance.",
            "fabtests.");

    private static final List<JavaField> LISTS = ArchitectureTest.CLASSES.stream()
            .flatMap(type -> type.getFields().stream())
            .filter(field -> field.getRawType().isEquivalentTo(Initialisers.class))
            .toList();

    @Test
    void theListsNameEveryClassThatHasAnInitialiserAndNoOther() throws IllegalAccessException {
        List<String> listed = new ArrayList<>();
        for (JavaField list : LISTS) {
            Field field = list.reflect();
            field.setAccessible(true);
            listed.addAll(((Initialisers) field.get(null)).classNames());
        }
        assertThat(listed)
                .containsExactlyInAnyOrderElementsOf(ArchitectureTest.CLASSES.stream()
                        .filter(type -> type.getStaticInitializer().isPresent())
                        .map(JavaClass::getName)
                        .filter(name -> EXEMPT.stream().noneMatch(start -> name.startsWith("io.jfabric." + start)))
                        .toList());
    }

    @Test
    void everyListIsUsed() {
        assertThat(LISTS)
                .isNotEmpty()
                .allSatisfy(list -> assertThat(list.getAccessesToSelf())
                        .as(list.getFullName())
                        .anyMatch(access -> access.getAccessType() == JavaFieldAccess.AccessType.GET));
    }
}
