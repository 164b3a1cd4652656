package io.jfabric.conformance;

import static java.util.Objects.requireNonNull;

import io.jfabric.Threading;
import io.jfabric.conformance.harness.SpareChild;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** Tells JUnit the variants of a {@link Rule}, and gives each to its test. */
final class RuleRunner implements TestTemplateInvocationContextProvider {
    @Override
    public boolean supportsTestTemplate(ExtensionContext context) {
        return true;
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
        Method test = context.getRequiredTestMethod();
        Rule rule = requireNonNull(test.getAnnotation(Rule.class));
        return (context.getEnclosingTestClasses().stream()
                                .anyMatch(suite -> suite.isAnnotationPresent(ProviderConformance.OneProcess.class))
                        ? Stream.of(false)
                        : Stream.of(true, false))
                .flatMap(two -> Stream.of(Threading.values())
                        .<TestTemplateInvocationContext>map(
                                threading -> new Invocation(rule, test.getName(), two, threading)))
                .limit(rule.once() ? 1 : Long.MAX_VALUE);
    }

    private record Invocation(Rule rule, String method, boolean twoProcesses, Threading threading)
            implements TestTemplateInvocationContext, ParameterResolver {
        @Override
        public String getDisplayName(int index) {
            String words = method.replaceAll("(?=[A-Z])", " ").toLowerCase(Locale.ROOT);
            return rule.value() + " " + words + " (" + (twoProcesses ? "apart, " : "together, ") + threading + ")";
        }

        @Override
        public List<Extension> getAdditionalExtensions() {
            return List.of(this);
        }

        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == Variant.class;
        }

        @Override
        public Variant resolveParameter(ParameterContext parameter, ExtensionContext context) {
            ProviderConformance suite = context.getRequiredTestInstances()
                    .findInstance(ProviderConformance.class)
                    .orElseThrow();
            SpareChild spare = context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .getOrComputeIfAbsent(SpareChild.class);
            return new Variant(suite, rule, twoProcesses, threading, spare);
        }
    }
}
