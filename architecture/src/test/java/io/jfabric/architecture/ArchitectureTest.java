package io.jfabric.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import io.jfabric.spi.Provider;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the code to the dependencies in docs/architecture.md. */
class ArchitectureTest {
    static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("/standin/")
                    && !location.contains("/benchmarks/")
                    && !location.contains("/examples/"))
            .importPackages("io.jfabric");

    /** Each module's package, and those that it may use beside the API. */
    private static final Map<String, String> MAY_USE = Map.ofEntries(
            Map.entry("os", ""),
            Map.entry("bufpool", "os"),
            Map.entry("hmem", "os"),
            Map.entry("core", "os bufpool hmem"),
            Map.entry("shm", "os bufpool hmem core"),
            Map.entry("net", "os bufpool hmem core shm"),
            Map.entry("transport", "os core net"),
            Map.entry("verbs", "os bufpool hmem core net"),
            Map.entry("efa", "os bufpool hmem core net verbs"),
            Map.entry("runtime", "os hmem"),
            Map.entry("streams", "os"),
            Map.entry("netty", "streams"),
            Map.entry("agent", "streams"),
            Map.entry("spark", "runtime"),
            Map.entry("conformance", "hmem"),
            Map.entry("fabtests", "os hmem conformance verbs efa runtime"));

    @Test
    void modulesUseOnlyThoseBelowThem() {
        LayeredArchitecture rule = layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture()
                .layer("api")
                .definedBy("io.jfabric", "io.jfabric.management", "io.jfabric.spi");
        for (String module : MAY_USE.keySet()) {
            rule = rule.layer(module).definedBy("io.jfabric." + module + "..");
        }
        for (String module : MAY_USE.keySet()) {
            String base = Set.of("os", "bufpool").contains(module) ? "os" : "api";
            rule = rule.whereLayer(module)
                    .mayOnlyAccessLayers(
                            (base + " " + MAY_USE.get(module)).strip().split(" ", -1));
        }
        rule.whereLayer("api").mayNotAccessAnyLayer().check(CLASSES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"core", "shm", "net", "verbs", "efa", "runtime", "streams", "fabtests"})
    void aModulesPackagesHaveNoCycle(String module) {
        slices().matching("io.jfabric." + module + ".(*)..")
                .should()
                .beFreeOfCycles()
                .check(CLASSES);
    }

    @Test
    void theEnginesPackagesDependOneWay() {
        String engine = "io.jfabric.net.protocol";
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
    void providersUseOnlyTheSeamOfTheCore() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.jfabric.core..")
                .and()
                .areNotAssignableTo(Provider.class)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.jfabric.core.*..")
                .check(CLASSES);
    }

    @Test
    void theSeamOfTheCoreDoesNotUseWhatIsBehindIt() {
        noClasses()
                .that()
                .resideInAPackage("io.jfabric.core")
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
    void onlyTheAgentUsesTheJdksInternalsAndNothingThreadLocals() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.jfabric.agent")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("sun..", "jdk.internal..")
                .orShould()
                .dependOnClassesThat()
                .areAssignableTo(ThreadLocal.class)
                .check(CLASSES);
    }
}
