package io.jfabric.benchmarks.scale;

import io.jfabric.Capability;
import io.jfabric.Domain;
import io.jfabric.Fabric;
import io.jfabric.Hints;

/** Sends one message and exits; with an argument, only exits. */
final class FirstMessage {
    private FirstMessage() {}

    static void main(String[] arguments) {
        if (arguments.length == 0) {
            try (Domain domain = Domain.open(Fabric.require(Hints.rdm().need(Capability.TAGGED)))) {
                PolledEndpoint endpoint = new PolledEndpoint(domain);
                endpoint.deliver(endpoint.meet(endpoint), endpoint, 8);
            }
        }
    }
}
