package io.jfabric.conformance;

import io.jfabric.Capability;

/** Marks a test of the kit, which is run in each {@link Variant}. */
@java.lang.annotation.Target(java.lang.annotation.ElementType.METHOD)
@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
@org.junit.jupiter.api.TestTemplate
@org.junit.jupiter.api.extension.ExtendWith(RuleRunner.class)
@interface Rule {
    /** The rule of the contract that the test holds a provider to. */
    String value();

    /** What the test needs beyond what its class does. */
    Capability[] needs() default {};

    /** Whether the test is run in one variant only: {@code SAFE}, and across two processes if that is possible. */
    boolean once() default false;
}
