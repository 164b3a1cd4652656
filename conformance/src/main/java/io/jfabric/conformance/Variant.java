package io.jfabric.conformance;

import io.jfabric.Threading;
import io.jfabric.conformance.harness.SpareChild;

/** The circumstances of one run of a test. */
record Variant(ProviderConformance suite, Rule rule, boolean twoProcesses, Threading threading, SpareChild spare) {}
