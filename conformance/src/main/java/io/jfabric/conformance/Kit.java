package io.jfabric.conformance;

import io.jfabric.Hints;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the conformance kit from a program, rather than as a JUnit test class. */
public final class Kit {
    /** How a test has ended. */
    public enum Status {
        /** The provider keeps the rule. */
        PASSED,
        /** The provider breaks the rule, or hangs. */
        FAILED,
        /** The provider does not advertise what the rule needs. */
        SKIPPED
    }

    /**
     * The outcome of one test.
     *
     * @param name the test's rule, what it tests, and its variant
     * @param cause why it failed or was skipped
     */
    public record Result(
            String name, Status status, @Nullable Throwable cause) {}

    private static final ScopedValue<ProviderConformance> SUITE = ScopedValue.newInstance();

    private Kit() {}

    /**
     * Runs a suite's tests on the calling thread, and passes each outcome to {@code results}. The {@code rules} filter
     * selects the tests by their rule number, such as {@code M4}.
     */
    public static void run(ProviderConformance suite, Predicate<String> rules, Consumer<Result> results) {
        PostDiscoveryFilter filter =
                test -> FilterResult.includedIf(ruleOf(test).map(rules::test).orElse(true));
        var request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(
                        suite.getClass().isAnnotationPresent(ProviderConformance.OneProcess.class)
                                ? ChosenInOneProcess.class
                                : Chosen.class))
                .filters(filter, EngineFilter.includeEngines("junit-jupiter"))
                .enableImplicitConfigurationParameters(false)
                .build();
        ScopedValue.where(SUITE, suite).run(() -> LauncherFactory.create().execute(request, new Listener(results)));
    }

    private static Optional<String> ruleOf(TestDescriptor test) {
        return test.getSource()
                .filter(MethodSource.class::isInstance)
                .map(source -> ((MethodSource) source).getJavaMethod().getAnnotation(Rule.class))
                .map(Rule::value);
    }

    private record Listener(Consumer<Result> results) implements TestExecutionListener {
        @Override
        public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            Status status = switch (result.getStatus()) {
                case SUCCESSFUL -> Status.PASSED;
                case ABORTED -> Status.SKIPPED;
                case FAILED -> Status.FAILED;
            };
            if (test.isTest() || status == Status.FAILED) {
                results.accept(new Result(
                        test.getDisplayName(), status, result.getThrowable().orElse(null)));
            }
        }
    }

    /** Stands for the caller's suite, since JUnit makes its own instances. */
    static class Chosen extends ProviderConformance {
        @Override
        protected Hints hints() {
            return SUITE.get().hints();
        }

        @Override
        protected Duration patience() {
            return SUITE.get().patience();
        }
    }

    @ProviderConformance.OneProcess
    static final class ChosenInOneProcess extends Chosen {}
}
