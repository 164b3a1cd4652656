package io.jfabric.conformance.harness;

import io.jfabric.Address;

/** The other side of a test: a node in this process or in another. */
public sealed interface Partner permits Node, Child {
    /** Work with a result. What it captures and returns must be serializable, or a value of the fabric API. */
    @FunctionalInterface
    interface Task<T> extends java.io.Serializable {
        /** Does the work. */
        T call(Node node) throws Exception;
    }

    /** Work without a result. */
    @FunctionalInterface
    interface Step extends java.io.Serializable {
        /** Does the work. */
        void run(Node node) throws Exception;
    }

    /** Returns the address of the node's endpoint. */
    Address address();

    /** Runs a task on the node, and returns or throws as the task does. */
    <T> T call(Task<T> task);

    /** Runs a step on the node. */
    default void run(Step step) {
        boolean _ = call(node -> {
            step.run(node);
            return true;
        });
    }
}
