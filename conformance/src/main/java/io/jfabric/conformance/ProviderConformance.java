package io.jfabric.conformance;

import io.jfabric.Hints;
import io.jfabric.conformance.harness.Testbed;
import java.time.Duration;
import org.junit.jupiter.api.Nested;

/**
 * The conformance kit as a JUnit 5 test class. Extend it, and say which provider is meant:
 *
 * {@snippet :
 * class MyProviderTest extends ProviderConformance {
 *     protected Hints hints() {
 *         return Hints.rdm().provider("mine");
 *     }
 * }
 * }
 *
 * <p>Each test cites a rule of {@code docs/contract.md}. A test is skipped only if the provider does not advertise a
 * feature that the test needs, and also refuses hints that ask for that feature.
 */
@SuppressWarnings("ClassCanBeStatic") // JUnit's nested tests are inner classes
public abstract class ProviderConformance {
    /**
     * Marks the suite of a provider that cannot reach other processes. Both sides of every test then run in this
     * process.
     */
    @java.lang.annotation.Inherited
    @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
    @java.lang.annotation.Target(java.lang.annotation.ElementType.TYPE)
    public @interface OneProcess {}

    /** Makes the suite. Only subclasses call this. */
    protected ProviderConformance() {}

    /** Returns hints that choose the provider and its settings. The tests add capabilities and threading levels. */
    protected abstract Hints hints();

    /**
     * Returns how long a test may wait before it fails as hung. The default is 60 seconds, or the number of seconds in
     * the system property {@code jfabric.conformance.deadline}.
     */
    protected Duration patience() {
        return Testbed.PATIENCE;
    }

    @Nested
    class Discovery extends DiscoveryRules {}

    @Nested
    class Addressing extends AddressRules {}

    @Nested
    class Messages extends MessageRules {}

    @Nested
    class Tags extends TaggedRules {}

    @Nested
    class MultiReceive extends MultiReceiveRules {}

    @Nested
    class Rma extends RmaRules {}

    @Nested
    class Protection extends ProtectionRules {}

    @Nested
    class Atomics extends AtomicRules {}

    @Nested
    class Completions extends CompletionRules {}

    @Nested
    class Counters extends CounterRules {}

    @Nested
    class Waiting extends WaitingRules {}

    @Nested
    class WaitObjects extends WaitObjectRules {}

    @Nested
    class Visibility extends VisibilityRules {}

    @Nested
    class Shortage extends ShortageRules {}

    @Nested
    class Lifetime extends LifetimeRules {}

    @Nested
    class Servers extends ServerRules {}

    @Nested
    class Clients extends ClientProfiles {}
}
