package io.jfabric.fabtests;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the code to the dependencies in docs/architecture.md. */
class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("/standin/")
                    && !location.contains("/benchmarks/")
                    && !location.contains("/examples/"))
            .importPackages("io.jfabric");

    @Test
    void modulesUseOnlyThoseBelowThem() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture()
                .layer("api")
                .definedBy("io.jfabric", "io.jfabric.spi")
                .layer("os")
                .definedBy("io.jfabric.os..")
                .layer("bufpool")
                .definedBy("io.jfabric.bufpool..")
                .layer("hmem")
                .definedBy("io.jfabric.hmem..")
                .layer("util")
                .definedBy("io.jfabric.core..", "io.jfabric.provider..", "io.jfabric.transport")
                .layer("shm")
                .definedBy("io.jfabric.shm..")
                .layer("efa")
                .definedBy("io.jfabric.efa..")
                .layer("fabtests")
                .definedBy("io.jfabric.fabtests..")
                .layer("runtime")
                .definedBy("io.jfabric.runtime..")
                .layer("conformance")
                .definedBy("io.jfabric.conformance..")
                .whereLayer("conformance")
                .mayOnlyAccessLayers("api", "hmem")
                .whereLayer("runtime")
                .mayOnlyAccessLayers("api", "os", "hmem")
                .whereLayer("api")
                .mayNotAccessAnyLayer()
                .whereLayer("os")
                .mayNotAccessAnyLayer()
                .whereLayer("bufpool")
                .mayOnlyAccessLayers("os")
                .whereLayer("hmem")
                .mayOnlyAccessLayers("api", "os")
                .whereLayer("util")
                .mayOnlyAccessLayers("api", "os", "bufpool", "hmem")
                .whereLayer("shm")
                .mayOnlyAccessLayers("api", "os", "bufpool", "hmem", "util")
                .whereLayer("efa")
                .mayOnlyAccessLayers("api", "os", "bufpool", "hmem", "util", "shm")
                .whereLayer("fabtests")
                .mayOnlyAccessLayers("api", "os", "hmem", "conformance", "efa", "runtime")
                .check(CLASSES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"provider", "shm", "efa", "runtime", "fabtests"})
    void aModulesPackagesHaveNoCycle(String module) {
        slices().matching("io.jfabric." + module + ".(*)..")
                .should()
                .beFreeOfCycles()
                .check(CLASSES);
    }

    @Test
    void theEfaEnginesPackagesDependOneWay() {
        String engine = "io.jfabric.efa.protocol";
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("engine")
                .definedBy(engine)
                .layer("send")
                .definedBy(engine + ".send")
                .layer("receive")
                .definedBy(engine + ".receive")
                .layer("access")
                .definedBy(engine + ".access")
                .layer("transfer")
                .definedBy(engine + ".transfer")
                .layer("peer")
                .definedBy(engine + ".peer")
                .layer("memory")
                .definedBy(engine + ".memory")
                .whereLayer("send")
                .mayOnlyAccessLayers("access", "transfer", "peer", "memory")
                .whereLayer("receive")
                .mayOnlyAccessLayers("transfer", "peer", "memory")
                .whereLayer("access")
                .mayOnlyAccessLayers("transfer", "peer", "memory")
                .whereLayer("transfer")
                .mayOnlyAccessLayers("peer", "memory")
                .whereLayer("peer")
                .mayOnlyAccessLayers("memory")
                .whereLayer("memory")
                .mayNotAccessAnyLayer()
                .check(CLASSES);
    }

    @Test
    void providersUseOnlyTheSeamOfProvUtil() {
        noClasses()
                .that()
                .resideOutsideOfPackages("io.jfabric.core..", "io.jfabric.provider..", "io.jfabric.transport")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.jfabric.core.*..")
                .check(CLASSES);
    }

    @Test
    void onlyUtilOsMakesRestrictedCalls() {
        Set<String> restricted = Set.of(
                "reinterpret", "downcallHandle", "upcallStub", "libraryLookup", "withTargetLayout", "loadLibrary");
        noClasses()
                .that()
                .resideOutsideOfPackage("io.jfabric.os..")
                .should()
                .accessTargetWhere(DescribedPredicate.<JavaAccess<?>>describe(
                        "restricted",
                        access -> restricted.contains(access.getName())
                                && access.getTargetOwner().getPackageName().startsWith("java.lang")))
                .check(CLASSES);
    }

    @Test
    void nothingUsesTheJdksInternalsOrThreadLocals() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("sun..", "jdk.internal..")
                .orShould()
                .dependOnClassesThat()
                .areAssignableTo(ThreadLocal.class)
                .check(CLASSES);
    }
}
