package io.jfabric;

/**
 * How a network should treat an endpoint's packets ({@code tclass}). It is only a hint, and a network that has a single
 * class ignores it.
 */
public enum TrafficClass {
    /** The network's usual treatment. */
    BEST_EFFORT,
    /** Priority over other traffic. This suits an endpoint that sends few and small messages. */
    LOW_LATENCY
}
