package io.jfabric;

/** How a network should treat an endpoint's packets ({@code tclass}). It is a wish, which a network that has one class ignores. */
public enum TrafficClass {
    /** The network's usual treatment. */
    BEST_EFFORT,
    /** Ahead of other traffic, which suits an endpoint that sends few and small messages. */
    LOW_LATENCY
}
